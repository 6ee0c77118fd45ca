"""Vectored binders, recomputed from the stored files with NumPy alone."""

import csv
import json

import numpy as np
import pytest
from conftest import ROOT, rows_of, settings

SPACING_HZ = 51750
SYMBOLS_MHZ = 0.048
LEVELS = {"mask_dbm_hz": -76, "noise_dbm_hz": -140, "power_dbm": -17, "gap_db": 10.75, "max_bits": 12}
MASK, NOISE = (1e-3 * 10 ** (LEVELS[key] / 10) * SPACING_HZ for key in ("mask_dbm_hz", "noise_dbm_hz"))
BUDGET, GAP = 1e-3 * 10 ** (LEVELS["power_dbm"] / 10), 10 ** (LEVELS["gap_db"] / 10)
ZERO_FORCING = {"precoder": "zero-forcing"}
BINDER = LEVELS | {
    "tones": {"ranges": [[2000, 2023]], "spacing_hz": SPACING_HZ, "symbol_rate_hz": 48000},
    "cable": "b05a",
    "lines": [{"name": f"l{n}", "to_m": 40 + 15 * n, "group": group} for n, group in enumerate("aaabbc")],
    "vectoring": [{"group": "a", **ZERO_FORCING}, {"group": "b", "residual_db": -20, **ZERO_FORCING}],
    "fext_offsets_db": {"seed": 3, "spread_db": 5},
}
TIERED = [line | {"min_rate_mbps": 0.5} for line in BINDER["lines"]]
GROUPS = [([0, 1, 2], 0), ([3, 4], 0.01)]


def scenario(tonewise, **changes):
    return tonewise.write("s.yaml", json.dumps({key: v for key, v in (BINDER | changes).items() if v is not None}))


def channel_of(tonewise, file):
    tonewise.run("channel", file, "--complex", "-o", "h.npy")
    return np.load(tonewise.folder / "h.npy")


def zero_forced(channel, upstream):
    """The gains, the noise, and what a watt of each line's symbols puts on each wire."""
    identity = np.tile(np.eye(channel.shape[1]), (len(channel), 1, 1))
    inverse = identity.astype(complex)
    for lines, _ in GROUPS:
        block = np.ix_(range(len(channel)), lines, lines)
        direct = channel[block] * np.eye(len(lines))
        inverse[block] = direct @ np.linalg.inv(channel[block]) if upstream else np.linalg.solve(channel[block], direct)
    gains = abs(inverse @ channel if upstream else channel @ inverse) ** 2
    for lines, residual in GROUPS:
        block = np.ix_(range(len(channel)), lines, lines)
        gains[block] += residual * abs(channel[block]) ** 2 * (1 - np.eye(len(lines)))
    noise = NOISE * (abs(inverse) ** 2 if upstream else identity).sum(axis=2)
    return gains, noise, identity if upstream else abs(inverse) ** 2


def snr(gains, noise, symbols):
    direct = np.einsum("knn,kn->kn", gains, symbols)
    return direct / (noise + np.einsum("knm,km->kn", gains * (1 - np.eye(gains.shape[1])), symbols)) / GAP


def rates(gains, noise, symbols):
    return SYMBOLS_MHZ * np.minimum(np.floor(np.log2(1 + snr(gains, noise, symbols))), 12).sum(axis=0)


def column(folder, name):
    return np.array([float(row[name]) for row in rows_of(folder / "tones.csv")]).reshape(-1, len(BINDER["lines"]))


def rewrite_tones(folder, change):
    rows = [change(row) for row in rows_of(folder / "tones.csv")]
    with (folder / "tones.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("direction", ["down", "up"])
@pytest.mark.parametrize("objective", ["weighted-sum", "max-min", "min-power"])
def test_the_stored_symbols_keep_to_the_wires_and_carry_their_bits(tonewise, direction, objective):
    file = scenario(tonewise, direction=direction, objective=objective, lines=TIERED)
    assert "The proof is for this zero-forcing" in tonewise.run("solve", file, "-o", "out").stdout
    gains, noise, wires = zero_forced(channel_of(tonewise, file), direction == "up")
    out = tonewise.folder / "out"
    symbols, bits = column(out, "symbol_power_w"), column(out, "bits")
    sent = np.einsum("knm,km->kn", wires, symbols)
    assert np.allclose(sent, column(out, "power_w"), rtol=1e-9, atol=0)
    assert direction == "up" or not np.allclose(sent, symbols, rtol=0.01, atol=0)
    assert sent.max() <= MASK * (1 + 1e-9) and sent.sum(axis=0).max() <= BUDGET * (1 + 1e-9)
    assert np.all(snr(gains, noise, symbols) >= (2**bits - 1) * (1 - 1e-8))
    assert bits.sum(axis=0).min() * SYMBOLS_MHZ >= 0.5
    assert tonewise.json("verify", "out")["verified"]


def test_the_planners_figures(tonewise):
    file = scenario(tonewise, power_dbm=10)  # Static spectra are then the mask.
    lines = tonewise.json("solve", file, "-o", "out")["lines"]
    channel = channel_of(tonewise, file)
    gains, noise, wires = zero_forced(channel, upstream=False)
    flat = np.full(noise.shape, MASK)
    scaled = flat.copy()
    for members, _ in GROUPS:
        scaled[:, members] /= wires.sum(axis=2)[:, members].max(axis=1, keepdims=True)
    static = rates(gains, noise, scaled)
    lost = [None] * 6
    for members, _ in GROUPS:
        for n in members:
            lost[n] = rates(gains, noise, scaled * np.isin(range(6), members))[n] - static[n]
    expected = {
        "static_rate_mbps": static,
        "unvectored_rate_mbps": rates(abs(channel) ** 2, noise, flat),
        "alone_rate_mbps": rates(abs(channel * np.eye(6)) ** 2, noise, flat),
        "lost_to_outsiders_mbps": lost,
    }
    for key, values in expected.items():
        assert [line[key] for line in lines] == pytest.approx(list(values)), key
    assert [line["vectoring_group"] for line in lines] == [*"aaabb", None] and lost[0] > 0
    assert "What vectoring gives" in (tonewise.folder / "out/report.html").read_text()


def test_evaluate_reads_either_kind_of_power(tonewise):
    file = scenario(tonewise)
    objective = tonewise.json("solve", file, "-o", "out")["objective"]
    out = tonewise.folder / "out"
    whole = (out / "tones.csv").read_text()
    for dropped in ([], ["symbol_power_w"], ["power_w", "psd_dbm_hz"]):
        (out / "tones.csv").write_text(whole)
        rewrite_tones(out, lambda row, dropped=dropped: {key: row[key] for key in row if key not in dropped})
        result = tonewise.json("evaluate", file, "--psd", out / "tones.csv", "--bits", out / "tones.csv")
        assert (result["objective"], result["violations"]) == (objective, [])
    assert tonewise.json("evaluate", file, "--bits", out / "tones.csv")["objective"] == objective

    (out / "tones.csv").write_text(whole)
    rewrite_tones(out, lambda row: row | {"power_w": float(row["power_w"]) / 4})
    done = tonewise.run("evaluate", file, "--psd", out / "tones.csv", "--json")
    assert "symbol_power_w do not give" in done.stderr and json.loads(done.stdout)["objective"] < objective


def test_verify_notices_symbols_that_are_not_what_the_wires_carry(tonewise):
    tonewise.run("solve", scenario(tonewise), "-o", "out")
    rewrite_tones(tonewise.folder / "out", lambda row: row | {"symbol_power_w": float(row["symbol_power_w"]) * 1.00001})
    assert "but the symbols put" in tonewise.run("verify", "out", status=1).stdout


@pytest.mark.parametrize("suffix", ["npy", "mat", "h5"])
def test_a_written_complex_channel_gives_the_same_answer(tonewise, suffix):
    modelled = tonewise.json("solve", scenario(tonewise))
    tonewise.run("channel", "s.yaml", "--complex", "-o", f"h.{suffix}")
    lines = [{"name": line["name"], "group": line["group"]} for line in BINDER["lines"]]
    file = scenario(tonewise, channel={"file": f"h.{suffix}"}, lines=lines, cable=None, fext_offsets_db=None)
    assert tonewise.json("solve", file)["lines"] == modelled["lines"]


def test_phases_and_the_steeper_slope_change_only_what_they_should(tonewise):
    channel = channel_of(tonewise, scenario(tonewise))
    tonewise.run("channel", scenario(tonewise, vectoring=None), "-o", "g.npy")
    assert np.allclose(abs(channel) ** 2, np.load(tonewise.folder / "g.npy"), rtol=1e-12, atol=0)
    reseeded = channel_of(tonewise, scenario(tonewise, fext_phase_seed=9))
    assert np.allclose(abs(reseeded), abs(channel), rtol=1e-12, atol=0) and not np.allclose(reseeded, channel)
    rise = abs(channel_of(tonewise, scenario(tonewise, fext_corner_hz=75e6)) / channel) ** 2
    assert np.allclose(rise[:, 0, 1], 1 + (SPACING_HZ * np.arange(2000, 2024) / 75e6) ** 2)
    assert np.allclose(rise[:, 0, 0], 1)


def test_the_other_tools_work_behind_a_precoder(tonewise):
    file = scenario(tonewise)
    compared = tonewise.json("compare", file)
    objectives = {entry["algorithm"]: entry["objective"] for entry in compared["algorithms"]}
    assert 0 < objectives["static"] < objectives["osb"] == max(objectives.values()) <= compared["upper_bound"]
    exported = tonewise.json("export", file, "-o", "exported")
    assert exported["static_objective"] == objectives["static"]
    again = tonewise.json("evaluate", file, "--psd", "exported/breakpoints.yaml")
    assert (again["objective"], again["violations"]) == (exported["objective"], [])
    tonewise.write("study.yaml", "scenario: s.yaml\nsweep: {fext_phase_seed: [3, 4]}\n")
    assert tonewise.json("batch", "study.yaml", "-o", "batch")["done"] == 2
    rows = rows_of(tonewise.folder / "batch/results.csv")
    assert sum(float(row["rate_mbps"]) for row in rows[:6]) == pytest.approx(SYMBOLS_MHZ * objectives["osb"])


def test_a_singular_tone_is_switched_off_with_a_warning(tonewise):
    channel = channel_of(tonewise, scenario(tonewise))
    channel[5, 1] = 2 * channel[5, 0]
    np.save(tonewise.folder / "h.npy", channel)
    lines = [{"group": line["group"]} for line in BINDER["lines"]]
    file = scenario(tonewise, channel={"file": "h.npy"}, lines=lines, cable=None, fext_offsets_db=None)
    assert "singular channel on tone 2005" in tonewise.run("solve", file, "-o", "out").stderr
    bits = column(tonewise.folder / "out", "bits")
    assert not bits[5, :3].any() and bits[5, 3:].any() and bits[4, :3].any()
    assert tonewise.json("verify", "out")["verified"]


@pytest.mark.parametrize(
    ("setting", "saying"),
    [
        ("vectoring[0].group=d", "is no line's group"),
        ("vectoring[1].group=a", "puts 'l0' in two groups"),
        ("vectoring[0].precoder=thp", "zero-forcing"),
        ("lines[0].fixed_psd_dbm_hz=-80", "vectoring_group: none"),
    ],
)
def test_bad_groups_are_refused(tonewise, setting, saying):
    tonewise.refuses("solve", scenario(tonewise), *settings(setting), saying=["vectoring", saying])


def test_real_gains_are_refused_with_a_precoder(tonewise):
    tonewise.run("channel", scenario(tonewise), "-o", "g.npy")
    lines = [{"group": line["group"]} for line in BINDER["lines"]]
    file = scenario(tonewise, channel={"file": "g.npy"}, lines=lines, cable=None, fext_offsets_db=None)
    tonewise.refuses("solve", file, saying=["g.npy", "phases"])


@pytest.mark.parametrize("name", ["gfast-vectored-building", "vdsl2-vectored-with-legacy"])
def test_the_examples_are_certified_and_verified(tonewise, name):
    assert tonewise.json("solve", ROOT / f"inputs/{name}.yaml", "-o", "out")["status"] == "certified"
    assert tonewise.json("verify", "out")["verified"]
