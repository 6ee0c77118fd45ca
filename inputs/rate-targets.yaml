# A service tier is a rate target with no weight: the exchange line gets 2 Mbit/s, and the cabinet all that is left.
profile: adsl-down
lines:
  - {name: exchange, from_m: 0, to_m: 5000, min_rate_mbps: 2, weight: 0}
  - {name: cabinet, from_m: 4000, to_m: 7000}
