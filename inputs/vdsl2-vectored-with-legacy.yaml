# A vectored VDSL2 cabinet. Two old modems cannot join the group, so their crosstalk is not cancelled.
profile: vdsl2-17a-down
fext_offsets_db: {seed: 1, spread_db: 7}
vectoring: [{group: cabinet, precoder: zero-forcing}]
solver: {tolerance: 0.01}
lines:
  - {name: near, vectoring_group: cabinet, count: 4, to_m: 300}
  - {name: middle, vectoring_group: cabinet, count: 4, to_m: 550}
  - {name: far, vectoring_group: cabinet, count: 2, to_m: 900}
  - {name: legacy, count: 2, to_m: 450, min_rate_mbps: 30, weight: 0}
