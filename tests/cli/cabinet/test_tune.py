import itertools
import json

import numpy as np
import pytest
from conftest import settings

LENGTHS_M = (200, 300, 450, 600, 800, 1000)
BANDS = [(870, 1205), (1972, 2782)]
# On the bands alone, the masks keep within the budget. So each band's bits depend only on its own back-off.
SIX_LINES = {"profile": "vdsl2-17a-up", "tones": {"ranges": BANDS}, "lines": [{"to_m": m} for m in LENGTHS_M]}
GRID = list(itertools.product(np.arange(40, 81, 1.0), np.arange(0, 41, 1.0)))


def bits_on_the_grid(gains):
    """For each band, the lines' bits at each point of the grid."""
    mhz = np.concatenate([np.arange(first, last + 1) for first, last in BANDS]) * 4312.5e-6
    direct = np.einsum("knn->kn", gains)
    kl0 = (-10 * np.log10(direct) / np.sqrt(mhz)[:, None]).min(axis=0)
    limit = np.interp(mhz, [3.75, 5.2, 8.5, 10], [-51.2, -52.7, -54.8, -55.5])[:, None]
    for band in (mhz < 6, mhz > 6):
        rows = []
        for a, b in GRID:
            watts = 4.3125 * 10 ** (np.minimum(limit[band], 3.5 - a + (kl0 - b) * np.sqrt(mhz[band, None])) / 10)
            heard = 4.3125e-14 + np.einsum("knm,km->kn", gains[band] * (1 - np.eye(6)), watts)
            rows.append(np.minimum(np.floor(np.log2(1 + direct[band] * watts / heard / 10**1.295)), 15).sum(axis=0))
        yield np.array(rows)


@pytest.mark.parametrize(("objective", "combine"), [("weighted-sum", np.sum), ("max-min", np.min)])
def test_tune_is_no_worse_than_a_grid_and_its_back_off_gives_its_objective(tonewise, objective, combine):
    scenario = tonewise.write("s.yaml", json.dumps(SIX_LINES | {"objective": objective}))
    result = tonewise.json("tune", scenario, "-o", "out")
    tonewise.run("channel", scenario, "-o", "g.npy")
    first, second = bits_on_the_grid(np.load(tonewise.folder / "g.npy"))
    best = max(combine(row + second, axis=1).max() for row in first)
    assert result["present_objective"] < best <= result["objective"] <= result["optimum_objective"]
    for band in result["upbo"]:
        assert 40 <= band["a"] <= 80.95 and 0 <= band["b"] <= 40.95
        assert (round(band["a"], 2), round(band["b"], 2)) == (band["a"], band["b"])
    tonewise.write("tuned.yaml", scenario.read_text()[:-1] + f', "upbo": {json.dumps(result["upbo"])}}}')
    assert tonewise.json("solve", "tuned.yaml", "--set", "solver.algorithm=static")["objective"] == result["objective"]
    assert "upbo:" in (tonewise.folder / "out/report.html").read_text()


def test_downstream_back_off_is_no_worse_than_any_loss_alone(tonewise):
    lines = [{"to_m": 3500, "weight": 3}, {"from_m": 2500, "to_m": 3300}]
    scenario = tonewise.write("s.yaml", json.dumps({"modem": "standard", "profile": "adsl2plus-down", "lines": lines}))
    result = tonewise.json("tune", scenario)

    def static(dpbo):
        return tonewise.json("solve", scenario, *settings("solver.algorithm=static", f"dpbo={json.dumps(dpbo)}"))

    assert static(result["dpbo"])["objective"] == result["objective"] > result["present_objective"]
    assert all(static({"esel_db": esel})["objective"] <= result["objective"] for esel in range(0, 60, 5))


def test_a_study_is_tuned_for_a_percentile_of_its_draws(tonewise):
    binder = SIX_LINES | {"tones": {"ranges": [[870, 909]]}, "objective": "max-min", "fext_offsets_db": {"seed": 1}}
    tonewise.write("s.yaml", json.dumps(binder))
    study = tonewise.write("study.yaml", "scenario: s.yaml\nsweep: {fext_offsets_db.seed: [1, 2, 3, 4, 5]}\n")
    result = tonewise.json("tune", study, "--percentile", 25)
    tuned = settings("solver.algorithm=static", f"upbo={json.dumps(result['upbo'])}")
    each = [tonewise.json("solve", "s.yaml", *tuned, "--set", f"fext_offsets_db.seed={seed}") for seed in range(1, 6)]
    assert sorted(own["objective"] for own in each)[1] == result["objective"] > result["present_objective"]
    assert (result["draws"], result["percentile"]) == (5, 25)


def test_a_binder_without_knobs_is_refused(tonewise):
    scenario = tonewise.write("s.yaml", "profile: adsl-up\nlines: [{to_m: 900}]\n")
    tonewise.refuses("tune", scenario, saying=["s.yaml", "nothing to tune"])
