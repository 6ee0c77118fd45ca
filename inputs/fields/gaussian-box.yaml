# tonewise poisson: a source made from a known potential, so that the error is printed too.
size: [2, 2, 1]
nodes: 128
walls: mirror
source: {name: gaussian, sigma: 0.2}
