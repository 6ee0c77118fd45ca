# tonewise poisson: a ball at 1 V over a dielectric slab, in an earthed box.
size: [1, 1, 1]
nodes: 65
walls: 0
conductors:
  - {centre: [0.5, 0.5, 0.55], radius: 0.15, potential: 1}
dielectrics:
  - {from: [0, 0, 0], to: [1, 1, 0.25], permittivity: 4}
