# tonewise echo: several loops as one batch, with an open far end unless they say otherwise.
cable: awg26
load_ohm: open
pulse: {width_s: 3.0e-8}
duration_s: 5.0e-6
loops:
  - {name: sound, loop: [{length_m: 400}]}
  - {name: corroded-joint, loop: [{length_m: 150}, {series_ohm: 40}, {length_m: 250}]}
  # Water raises the capacitance gradually, over 30 m.
  - name: wet
    loop:
      - {length_m: 220}
      - {length_m: 30, taper_to: &wet {r_ohm_per_km: 600, l_h_per_km: 5.5e-4, c_f_per_km: 1.1e-7}}
      - {length_m: 50, cable: *wet}
      - {length_m: 100}
  # The wires touch after the pulse has passed, and before its echo comes back.
  - {name: intermittent, loop: [{length_m: 100}, {shunt_ohm: [[1.5e-6, open], [2.0e-6, 20]]}, {length_m: 300}]}
