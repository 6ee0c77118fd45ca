downstream: {xlogbands: {xlog: [{start-index: 41, stop-index: 50, group-size: 8}]}, xlogps: [160, 255]}
