# For tonewise batch: how much OSB gains over water-filling when each group's loop length is drawn at random.
scenario: ../adsl-near-far.yaml
sweep: {solver.algorithm: [osb, iwf]}
random:
  seed: 1
  draws: 100
  vary:
    "lines[0].to_m": {uniform: [4200, 5500]}
    "lines[1].to_m": {uniform: [5500, 7500]}
