# tonewise cable: an insulated wire off the centre of its shield.
shield: {radius_mm: 2}
wires: [{x_mm: 0.5, y_mm: 0, radius_mm: 0.4, insulation: {radius_mm: 0.7, permittivity: 2.3}}]
grid: 256
