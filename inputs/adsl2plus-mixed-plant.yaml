# Loops as they were built: mixed gauges, a bridged tap, and a neighbour's line that is not ours to manage.
profile: adsl2plus-down
lines:
  - name: tapped
    loop: [{length_m: 1500}, {tap_m: 80, cable: awg26}, {length_m: 400, cable: awg26}]
  - {name: thin, to_m: 2200, cable: awg26, noise_dbm_hz: -135}
  - {name: british, from_m: 800, to_m: 2500, cable: bt-dwug}
  - {name: neighbour, from_m: 1200, to_m: 2000, fixed_psd_dbm_hz: -50}
