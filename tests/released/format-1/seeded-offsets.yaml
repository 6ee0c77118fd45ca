profile: adsl-down
tones: {ranges: [[40, 42]]}
fext_offsets_db: {seed: 20, spread_db: 5}
lines:
  - {to_m: 3000, count: 2}
  - {from_m: 500, to_m: 2000}
  - {from_m: 1000, to_m: 2500}
