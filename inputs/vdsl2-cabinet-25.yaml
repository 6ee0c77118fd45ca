# A 25-pair VDSL2 cabinet. Each service tier is a target with no weight, and what is left goes to the best-effort lines.
profile: vdsl2-17a-down
fext_offsets_db: {seed: 1, spread_db: 7} # Real pairs lie below the 1 % worst case, each by its own amount.
solver: {time_limit_s: 60}
lines:
  - {name: gold, count: 5, to_m: 300, min_rate_mbps: 100, weight: 0}
  - {name: silver, count: 8, to_m: 600, min_rate_mbps: 50, weight: 0}
  - {name: bronze, count: 6, to_m: 1100, min_rate_mbps: 25, weight: 0}
  - {name: best-effort, count: 6, to_m: 800}
