# tonewise echo: a 50 m tap half way along a 400 m loop.
cable: awg24
loop: [{length_m: 200}, {tap_m: 50}, {length_m: 200}]
pulse: {width_s: 5.0e-8}
duration_s: 5.0e-6
