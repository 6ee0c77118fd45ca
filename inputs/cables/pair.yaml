# tonewise cable: two 0.5 mm copper wires in polyethylene, touching, with no shield.
wires:
  - {x_mm: -0.45, radius_mm: 0.25, insulation: &polyethylene {radius_mm: 0.45, permittivity: 2.3, loss_tangent: 0.0002}}
  - {x_mm: 0.45, radius_mm: 0.25, insulation: *polyethylene}
