"""Every command, option, key and built-in name of release 0.1 is still accepted. Lists here may grow, but not shrink.

What each of them does is tested elsewhere.
"""

import h5py
import numpy as np
import pytest
from conftest import TWO_LINES, settings

SCENARIO = """
profile: vdsl2-17a-up
direction: up
tones: {ranges: [[870, 875], [880, 885]], spacing_hz: 4312.5, symbol_rate_hz: 4000}
cable: awg24
fext_db: -45
fext_offsets_db: {seed: 1, spread_db: 7}
vectoring: [{group: pair, residual_db: -25}]
gap_db: 12
noise_dbm_hz: [[1.0e+6, -140], [5.0e+6, -135]]
max_bits: 8
power_dbm: 10
mask_dbm_hz: {breakpoints: [[1.0e+6, -50], [5.0e+6, -55]], interpolation: log}
notches: [{from_hz: 3750000, to_hz: 3755000, dbm_hz: -80}]
upbo: [{from_hz: 3.0e+6, to_hz: 5.0e+6, a: 47.3, b: 21.14}]
objective: weighted-sum
solver: {algorithm: auto, search: auto, tolerance: 0.01, time_limit_s: 600, precision: double, memory_mb: 8}
lines:
  - {name: twin, count: 2, group: pair, from_m: 0, to_m: 300, weight: 2, min_rate_mbps: 0.004}
  - name: own
    loop: [{length_m: 200, cable: awg26}, {tap_m: 5}, {length_m: 90}]
    cable: cat5
    power_dbm: 9
    mask_dbm_hz: -52
    noise_dbm_hz: {file: noise.txt}
    gap_db: 10
    max_bits: 6
    notches: [{from_hz: 3810000, to_hz: 3820000}]
  - {name: alien, to_m: 400, fixed_psd_dbm_hz: -90}
"""
SMALL = TWO_LINES + "tones: {ranges: [[33, 40]]}\nmax_bits: 8\n"
STUDY = """
scenarios: [small.yaml]
sweep: {gap_db: [10, 12]}
random:
  seed: 1
  draws: 2
  vary: {"lines[0].to_m": {uniform: [4500, 5000]}, fext_db: {normal: [-45, 1]}, cable: {choice: [awg24, awg26]}}
"""
FIELD_SOLVER = "solver: {method: multigrid, precision: double, tolerance: 1.0e-6, max_iterations: 500}\n"
CROSS_SECTION = """
wires:
  - {x_mm: -0.5, y_mm: 0, radius_mm: 0.25, conductivity_s_per_m: 5.8e+7}
  - {x_mm: 0.5, radius_mm: 0.25, insulation: {radius_mm: 0.45, permittivity: 2.3, loss_tangent: 0.0002}}
shield: {radius_mm: 1.2, thickness_mm: 0.1, conductivity_s_per_m: 3.5e+7}
permittivity: 1.1
loss_tangent: 0.0001
pair: [0, shield]
grid: 64
"""
BOX = """
size: [1, 1]
nodes: [33, 33]
walls: {x: [0, 1], y: mirror}
source: 1
permittivity: 2
conductors:
  - {centre: [0.5, 0.5], radius: 0.6, outside: true, potential: 0}
  - {from: [0.4, 0.6], to: [0.6, 0.7], potential: 1}
dielectrics:
  - {centre: [0.3, 0.3], radius: 0.1, permittivity: 4}
  - {from: [0.6, 0.2], to: [0.8, 0.4], permittivity: 3}
"""
LOOP = """
cable: awg24
loop: [{length_m: 60, cable: awg26, taper_to: awg24}, {tap_m: 30, end_ohm: short}, {length_m: 40}]
source_ohm: 100
load_ohm: open
pulse: {width_s: 1.0e-7}
duration_s: 1.0e-6
threshold_v: 0.001
solver: {degree: 4, element_m: 10, max_steps: 100000}
"""

COMMAND_LINES = [
    "solve scenario.yaml -o out --quiet --kokkos-num-threads=1",
    "solve small.yaml --output out -q --set gap_db=10 --set lines[*].weight=2",
    "compare small.yaml -o out --algorithms osb,iwf",
    "region small.yaml -o out --x near --y far --points 3 --algorithms osb",
    "export small.yaml -o out --breakpoints 4 --per-group",
    "evaluate small.yaml -o out --psd psd.txt --bits bits.txt",
    "batch study.yaml -o out --resume --ring-depth 2",
    "cable cross-section.yaml -o out",
    "poisson box.yaml -o out",
    "echo loop.yaml -o out",
]
NAMES = {
    "profile": "adsl-down adsl-up adsl2plus-down vdsl2-17a-down vdsl2-17a-up gfast-106a gfast-212a",
    "cable": "awg24 awg26 bt-dwug b05a cat5 t05u t05b t05h",
    "direction": "down up",
    "objective": "weighted-sum max-min min-power",
    "solver.algorithm": "auto osb isb dsb scale mipb iwf static",
    "solver.search": "auto exhaustive bounded",
    "solver.precision": "double single",
    "solver.memory_mb": "auto",
    "mask_dbm_hz": "none",
}
SCENARIO_SETTINGS = [
    "cable={r_ohm_per_km: 100, l_h_per_km: 0.5e-3, c_f_per_km: 50e-9, g_s_per_km: 0}",
    "cable={model: rlcg, r0_ohm_per_km: 179, a: 0.036, l0_h_per_km: 695e-6, l_inf_h_per_km: 585e-6, fm_hz: 1e6, b: 1.2,"
    " c_inf_f_per_km: 55e-9, c0_f_per_km: 1e-9, ce: 0.1, g0_s_per_km: 0.5e-9, ge: 1.03}",
    "cable={model: tno, z_inf_ohm: 98, eta: 0.69, rs_ohm_per_m: 0.17, ql: 2.15, qh: 0.86, qx: 0.5, qy: 0.72, qc: 0,"
    " phi: 0.001}",
    "cable={model: wires, l_h_per_km: 0.5e-3, c_f_per_km: 40e-9, loss_tangent: 0, eddy_order: 1, metals: ["
    "{radius_mm: 0.25, conductivity_s_per_m: 5.8e7, carries_current: true, proximity: 1},"
    " {radius_mm: 1, thickness_mm: 0.1}]}",
    "cable={file: cable.yaml}",
    "fext_offsets_db=[[0, -3], [-6, 0]]",
    "fext_offsets_db={file: offsets.txt}",
    "mask_dbm_hz={file: psd.txt}",
    "mask_dbm_hz={breakpoints: [[1e5, -40], [2e5, -45]], interpolation: linear}",
    "lines={file: lines.txt, units: m}",
    "lines={file: lines.txt, units: ft}",
    "lines={file: lines-km.txt, units: km}",
    "channel={file: draws.npy, axes: [draw, tone, receiver, transmitter], draw: 1, units: power}",
    "channel={file: gains.txt, layout: wide, order: transmitter-first, units: amplitude}",
    "channel={file: gains.txt, layout: wide, order: receiver-first, units: loss-db}",
    "channel={file: gains-db.txt, layout: long, units: db}",
    "channel={file: arrays.h5, variable: H, frequencies: f}",
]
OTHER_SETTINGS = [
    ("poisson", "box.yaml", "solver={method: sor, omega: 1.7, precision: single}"),
    ("poisson", "box.yaml", "source={name: cosine, half_waves: [1, 2], amplitude: 2}"),
    ("poisson", "box.yaml", "source={name: gaussian, sigma: 0.2, centre: [0.5, 0.5], amplitude: 2}"),
    ("poisson", "box.yaml", "source={file: arrays.h5, variable: rho}"),
    (
        "echo",
        "loop.yaml",
        "loop=[{length_m: 30}, {shunt_ohm: 500}, {length_m: 30}, {series_ohm: [[0, 1], [1e-6, 50]]}, {length_m: 30}]",
    ),
    ("echo", "loop.yaml", "loops=[{name: a, loop: [{length_m: 50}], cable: awg26, source_ohm: 120, load_ohm: 80}]"),
]


@pytest.fixture(autouse=True)
def inputs(tonewise):
    texts = {
        "scenario.yaml": SCENARIO,
        "small.yaml": SMALL,
        "study.yaml": STUDY,
        "cross-section.yaml": CROSS_SECTION + FIELD_SOLVER,
        "box.yaml": BOX + FIELD_SOLVER,
        "loop.yaml": LOOP,
        "cable.yaml": "{r_ohm_per_km: 100, l_h_per_km: 0.5e-3, c_f_per_km: 50e-9}",
        "noise.txt": "-140\n" * 12,
        "psd.txt": "-40 -60\n" * 8,
        "bits.txt": "1 1\n" * 8,
        "offsets.txt": "0 -3\n-6 0\n",
        "lines.txt": "0 3000\n1000 2000\n",
        "lines-km.txt": "0 3\n1 2\n",
        "gains.txt": "0.5 0.001 0.001 0.5\n" * 8,
        "gains-db.txt": "".join(
            f"{k} {n} {m} {-20 if n == m else -70}\n" for k in range(8) for n in (0, 1) for m in (0, 1)
        ),
    }
    for name, text in texts.items():
        tonewise.write(name, text)
    gains = np.tile([[0.5, 0.001], [0.001, 0.5]], (8, 1, 1))
    np.save(tonewise.folder / "draws.npy", [gains] * 3)
    with h5py.File(tonewise.folder / "arrays.h5", "w") as arrays:
        arrays.update(H=gains, f=4312.5 * np.arange(33, 41), rho=np.ones((33, 33)))


@pytest.mark.parametrize("command_line", COMMAND_LINES)
def test_commands_and_their_options(tonewise, command_line):
    assert tonewise.json(*command_line.split())["format_version"] >= 1
    assert (tonewise.folder / "out/result.json").exists()


def test_the_commands_without_a_result_folder_and_the_general_options(tonewise):
    assert tonewise.json("check", "scenario.yaml", "--quiet")["scenario"]["max_bits"] == 8
    tonewise.run("channel", "small.yaml", "--output", "g.npy", "--quiet")
    assert np.load(tonewise.folder / "g.npy").shape == (8, 2, 2)
    assert tonewise.run("--version").stdout.startswith("tonewise ")
    assert all("solve" in tonewise.run(flag).stdout for flag in ("-h", "--help"))


@pytest.mark.parametrize("key", NAMES)
def test_built_in_names(tonewise, key):
    for name in NAMES[key].split():
        checked = tonewise.run("check", "small.yaml", *settings(f"{key}={name}", "lines[0].min_rate_mbps=0.004"))
        assert f"{key.split('.')[-1]}: {name}" in checked.stdout


@pytest.mark.parametrize("setting", SCENARIO_SETTINGS)
def test_the_other_forms_of_a_scenarios_keys(tonewise, setting):
    assert len(tonewise.json("solve", "small.yaml", *settings(setting))["lines"]) == 2


@pytest.mark.parametrize(("command", "file", "setting"), OTHER_SETTINGS)
def test_the_other_forms_of_a_boxs_and_a_loops_keys(tonewise, command, file, setting):
    assert setting.partition("=")[0] in tonewise.json(command, file, *settings(setting))["input"]
