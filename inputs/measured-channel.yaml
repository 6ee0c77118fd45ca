# Gains and noise from files, in place of the cable model. Paths are relative to this file.
channel: {file: data/gains.csv}
noise_dbm_hz: {file: data/noise.csv}
tones: {ranges: [[64, 71]]}
power_dbm: 5
solver: {tolerance: 0.02} # With only eight tones, whole bits cannot come closer to the bound.
lines: [{name: exchange}, {name: cabinet}]
