# The 48-line cabinet with ten draws of its crosstalk. A study has one direction: give --set direction=up or down.
scenario: ../cabinet-48.yaml
random: {draws: 10}
