import numpy as np
import pytest
from conftest import CASES, ROOT, rows_of, settings

INPUTS = ROOT / "inputs"


@pytest.mark.parametrize(
    ("scenario", "options", "most"),
    [
        (INPUTS / "adsl-near-far.yaml", [], 32),
        (INPUTS / "adsl-near-far.yaml", ["--per-group", "--breakpoints", 8], 8),
        (INPUTS / "rate-targets.yaml", [], 32),
        (INPUTS / "adsl-up.yaml", [], 16),
        (INPUTS / "adsl2plus-mixed-plant.yaml", [], 32),
        (INPUTS / "gfast-106a-vectored.yaml", ["--per-group"], 32),
        (CASES / "targets-4.yaml", [], 32),
        (CASES / "twins-4.yaml", [], 32),
        (CASES / "vdsl-up-4.yaml", [], 16),
    ],
    ids=lambda value: getattr(value, "stem", None),
)
def test_breakpoints_keep_every_limit_and_give_the_rates_printed(tonewise, scenario, options, most):
    result = tonewise.json("export", scenario, "-o", "out", *options)
    static_misses = any(250 * line["static_rate_mbps"] < line["target_bits_per_symbol"] for line in result["lines"])
    assert static_misses or result["static_objective"] <= result["objective"]
    assert result["objective"] <= result["upper_bound"]
    rows = rows_of(tonewise.folder / "out/breakpoints.csv")
    assert len({row["line"] for row in rows}) == (2 if "--per-group" in options else len(result["lines"]))
    for row in rows:
        level = float(row["psd_dbm_hz"])
        assert int(row["breakpoint"]) <= most and -95 <= level <= 0 and (2 * level).is_integer()
        assert float(row["frequency_hz"]) == int(row["tone"]) * result["scenario"]["tones"]["spacing_hz"]
    for name in ("out/breakpoints.csv", "out/breakpoints.yaml"):
        again = tonewise.json("evaluate", scenario, "--psd", name)
        assert again["violations"] == []
        assert [line["rate_mbps"] for line in again["lines"]] == [line["rate_mbps"] for line in result["lines"]]


def test_an_independent_reading_of_the_breakpoints_gives_the_same_rates(tonewise):
    scenario = INPUTS / "rate-targets.yaml"
    result = tonewise.json("export", scenario, "-o", "out")
    tonewise.run("channel", scenario, "-o", "g.npy")
    gains = np.load(tonewise.folder / "g.npy")
    hz = np.arange(33, 256) * 4312.5
    psd = np.column_stack([10 ** (np.interp(hz, *np.transpose(p["mask_dbm_hz"])) / 10) for p in result["breakpoints"]])
    sinr = np.einsum("knn,kn->kn", gains, psd) / (1e-14 + np.einsum("knm,km->kn", gains * (1 - np.eye(2)), psd))
    bits = np.minimum(np.floor(np.log2(1 + sinr / 10**1.295)), 15).sum(0)
    assert list(bits) == [line["bits_per_symbol"] for line in result["lines"]]
    assert result["loss"] < 0.05

    # As a mask, with static spectra that lie on it, a scenario sends just these.
    for name in ("csv", "yaml"):
        masked = settings(f"mask_dbm_hz={{file: {tonewise.folder}/out/breakpoints.{name}}}", "solver.algorithm=static")
        assert [line["bits_per_symbol"] for line in tonewise.json("solve", scenario, *masked)["lines"]] == list(bits)


def test_targets_that_breakpoints_cannot_keep_give_exit_3(tonewise):
    arguments = settings("lines[0].min_rate_mbps=9")
    assert tonewise.json("export", INPUTS / "rate-targets.yaml", *arguments, status=3)["status"] == "infeasible"
