# A distribution point unit in the basement serves twelve flats with G.fast, all in one zero-forcing group.
# At these frequencies the precoder adds much power of its own, and that must meet the mask too.
profile: gfast-212a
cable: b05a
fext_offsets_db: {seed: 1, spread_db: 7}
vectoring: [{group: flats, precoder: zero-forcing}]
solver: {tolerance: 0.005}
lines:
  - {name: ground-floor, group: flats, count: 3, to_m: 30}
  - {name: second-floor, group: flats, count: 3, to_m: 60}
  - {name: fifth-floor, group: flats, count: 3, to_m: 100}
  - {name: annex, group: flats, count: 3, to_m: 170}
