"""Tests bench/reference, which computes the cases' bounds without tonewise.

Every binder here has four lines, so that the C++ searches are compiled once.
"""

import csv
import itertools
import sys

import numpy as np
import pytest
from conftest import BOUNDS, CASES, ROOT

sys.path.insert(0, str(ROOT / "bench" / "reference"))
import bounds
from binder import Binder, read_case
from searches import Prices, Searches

TABLE = (CASES / "bounds.csv").read_text().splitlines()
STORED = {row["case"]: row for row in csv.DictReader(TABLE[1:])}


def test_the_table_has_every_case_between_its_limits():
    assert TABLE[:2] == bounds.HEADING.splitlines()
    assert set(STORED) == {path.stem for path in CASES.glob("*.yaml")}
    for case, row in STORED.items():
        assert all(
            float(row[limit]) == pytest.approx(BOUNDS[case], abs=0.01) for limit in ("lower", "upper") if row[limit]
        )


@pytest.mark.parametrize("case", ["twins-4", "masked-4", "targets-4", "vdsl-up-4"])
def test_the_table_is_what_its_generator_gives(case):
    name, *figures = bounds.row(CASES / f"{case}.yaml", bounds.MOST_BOXES).split(",")
    _, lower, upper = map(float, figures)
    assert name == case and lower <= upper <= lower + 0.005
    assert lower <= float(STORED[case]["upper"]) and upper >= float(STORED[case]["lower"])


def test_a_search_that_runs_out_of_boxes_claims_no_upper_limit():
    _, _, lower, upper = bounds.row(CASES / "near-far-4.yaml", 3).split(",")
    assert upper == "" and float(lower) == pytest.approx(BOUNDS["near-far-4"], abs=0.02)


@pytest.mark.parametrize(("power_price", "kinds"), [(0, [0, 1, 2, 3]), (3, [0, 1, 2, 3]), (30, [0, 1, 0, 1])])
def test_the_branch_and_bound_finds_what_enumeration_does(power_price, kinds):
    tones, max_bits, cap = 200, 7, 0.5
    random = np.random.default_rng(power_price)
    crosstalk = 10 ** random.uniform(-3.5, 0, (tones, 4, 4))[:, kinds][:, :, kinds] * (1 - np.eye(4))
    noise = 10 ** random.uniform(-5, -1, (tones, 4))[:, kinds]
    weights, per_power = (random.uniform(0.3, 2, 4)[kinds] * scale for scale in (1, power_price))
    binder = Binder(crosstalk, noise, cap, max_bits, weights, np.zeros(4), np.array(kinds, np.int32))
    found, bound = Searches(binder, Prices(per_power, np.zeros(4))).exact(np.zeros((tones, 4), np.int32), 1e-9, 10**6)

    loadings = np.array(list(itertools.product(range(max_bits + 1), repeat=4)))
    sinr = 2.0 ** loadings[:, :, None] - 1
    total = 0
    for k in range(tones):
        power = np.linalg.solve(np.eye(4) - sinr * crosstalk[k], sinr * noise[k, :, None])[:, :, 0] * (loadings > 0)
        feasible = np.all((power >= 0) & (power <= cap), axis=1)
        values = np.where(feasible, loadings @ weights - power @ per_power, -np.inf)
        assert values[np.ravel_multi_index(found[k], [max_bits + 1] * 4)] == pytest.approx(values.max(), abs=1e-8)
        total += values.max()
    assert total <= bound <= total + 1e-6


def test_a_key_that_is_not_modelled_is_refused(tmp_path):
    case = tmp_path / "case.yaml"
    case.write_text((CASES / "twins-4.yaml").read_text() + "objective: max-min\n")
    with pytest.raises(ValueError, match="objective"):
        read_case(case)
