# A street cabinet 2 km from the exchange, with VDSL2 17a and 35b. Eight ADSL2+ lines from the exchange pass through it.
modem: standard
direction: both
objective: most-served
fext_offsets_db: {seed: 1, spread_db: 7} # Keyed by each line's pair number.
lines: {file: data/cabinet-48.csv}
tiers: # Net rates.
  - {group: gold, min_rate_mbps: {down: 100, up: 20}}
  - {group: silver, min_rate_mbps: {down: 50, up: 10}}
  - {group: bronze, min_rate_mbps: {down: 25, up: 3}}
  - {group: exchange, min_rate_mbps: {down: 8, up: 0.8}}
