# Vectoring cancels most crosstalk within a group. The FM band is notched out, and an amateur band held low.
profile: gfast-106a
cable: b05a
vectoring: [{group: flats, residual_db: -25}]
notches:
  - {from_hz: 87500000, to_hz: 108000000}
  - {from_hz: 28000000, to_hz: 29700000, dbm_hz: -85}
lines:
  - {name: flats, count: 3, to_m: 80}
  - {name: shop, to_m: 120}
