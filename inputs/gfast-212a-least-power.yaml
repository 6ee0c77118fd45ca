# The fewest watts that deliver the rates sold, with measured crosstalk offsets in dB (receiver by transmitter).
profile: gfast-212a
objective: min-power
cable: cat5
fext_offsets_db: [[0, -20], [-17, 0]]
lines:
  - {to_m: 50, min_rate_mbps: 500}
  - {to_m: 90, min_rate_mbps: 300}
