# tonewise cable: four wires in a shield. Opposite wires make a pair.
shield: {radius_mm: 1.5}
wires:
  - {x_mm: 0.64, y_mm: 0, radius_mm: 0.25, insulation: &polyethylene {radius_mm: 0.45, permittivity: 2.3}}
  - {x_mm: 0, y_mm: 0.64, radius_mm: 0.25, insulation: *polyethylene}
  - {x_mm: -0.64, y_mm: 0, radius_mm: 0.25, insulation: *polyethylene}
  - {x_mm: 0, y_mm: -0.64, radius_mm: 0.25, insulation: *polyethylene}
pair: [0, 2]
