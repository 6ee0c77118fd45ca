# No profile: the tones, the cable and the mask are all spelt out.
tones: {ranges: [[10, 99], [150, 199]], spacing_hz: 8625, symbol_rate_hz: 8000}
cable: {r_ohm_per_km: 280, l_h_per_km: 0.6e-3, c_f_per_km: 50.0e-9, g_s_per_km: 1.0e-6}
power_dbm: 14.5
mask_dbm_hz: [[80000, -40], [900000, -45], [1800000, -60]] # [Hz, dBm/Hz]
lines:
  - {to_m: 3000, weight: 2}
  - {from_m: 2000, to_m: 3500}
