# Upstream, the short line's modem is close to the exchange and drowns the long one. Here the worse rate is made the best.
profile: adsl-up
objective: max-min
solver: {tolerance: 0.01} # One bit is 0.4 % of so low a rate.
lines:
  - {name: short, to_m: 1000}
  - {name: long, to_m: 4500}
