# Three long ADSL lines from the exchange share their last kilometre with three lines from a street cabinet.
# With flat spectra the cabinet's crosstalk drowns the exchange lines.
profile: adsl-down
lines:
  - {name: exchange, count: 3, from_m: 0, to_m: 5000}
  - {name: cabinet, count: 3, from_m: 4000, to_m: 7000}
