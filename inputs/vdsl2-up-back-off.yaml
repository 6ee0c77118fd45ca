# Upstream power back-off makes short lines quieter, so that all arrive at about -a - b sqrt(f / 1 MHz) dBm/Hz.
profile: vdsl2-17a-up
upbo:
  - {from_hz: 3750000, to_hz: 5200000, a: 47.3, b: 21.14}
  - {from_hz: 8500000, to_hz: 12000000, a: 54, b: 16.29}
lines:
  - {name: near, count: 2, to_m: 250}
  - {name: far, count: 2, to_m: 800}
