"""Brackets the least Lagrangian dual bound of a binder."""

from dataclasses import dataclass

import numpy as np
from binder import Binder
from master_problem import MasterProblem, least_powers
from searches import Prices, Searches

# The limits are brought this close, in weighted bits per symbol.
WIDTH = 0.002
# The share of that width which the branch and bound may leave unproved.
SLACK_SHARE = 0.25
WARM_UP_ROUNDS = 12
QUICK_KICKS = 10
# A thorough local search makes this many kicks on each tone, times the square of the number of lines.
THOROUGH_KICKS = 5
# Where nothing can be proved, the search ends when this many thorough searches in a row have gained nothing.
PATIENCE = 3
MOST_ROUNDS = 1000


@dataclass(frozen=True)
class Limits:
    lower: float
    """The value of a feasible mix of loadings."""
    upper: float
    """The dual function at that mix's prices, or infinity if the branch and bound gave up."""


def warm_up(binder: Binder, master: MasterProblem) -> None:
    """Adds first columns at rough prices, which it finds by raising the power price of each line that overspends."""
    tones, lines = binder.noise.shape
    # In water-filling, a line's budget is worth 1 / ln 2 bits for each tone that it uses.
    prices = Prices(power=np.full(lines, tones / np.log(2)), rate=(binder.targets > 0).astype(np.float64))
    loadings = np.zeros((tones, lines), np.int32)
    for seed in range(WARM_UP_ROUNDS):
        loadings = Searches(binder, prices).local(loadings, QUICK_KICKS, seed)
        master.add(loadings)
        spent = least_powers(binder, loadings).sum(axis=0)
        mean_spent = (np.bincount(binder.kinds, spent) / np.bincount(binder.kinds))[binder.kinds]
        prices = Prices(prices.power * np.clip(mean_spent, 0.5, 2), prices.rate)


def least_dual_bound(binder: Binder, most_boxes: int) -> Limits:
    """Each round tries a quick local search, a thorough one and the branch and bound, until one finds new columns."""
    tones, lines = binder.noise.shape
    master = MasterProblem(binder)
    warm_up(binder, master)
    provable, fruitless = True, 0
    for seed in range(MOST_ROUNDS):
        mix = master.solve()
        prices = mix.prices
        searches = Searches(binder, prices)
        constant = float(prices.power.sum() - prices.rate @ binder.targets)
        for kicks in (QUICK_KICKS, THOROUGH_KICKS * lines**2):
            master.add(searches.local(master.best_known(prices)[0], kicks, seed))
            settled = constant + master.best_known(prices)[1].sum() <= mix.value + WIDTH * SLACK_SHARE
            if not settled:
                break
        fruitless = fruitless + 1 if settled else 0
        if settled and provable:
            loadings, maxima = searches.exact(master.best_known(prices)[0], WIDTH * SLACK_SHARE / tones, most_boxes)
            if constant + maxima <= mix.value + WIDTH:
                return Limits(mix.value, constant + maxima)
            master.add(loadings)
            provable = bool(np.isfinite(maxima))
        if not provable and fruitless >= PATIENCE:
            return Limits(mix.value, np.inf)
    raise ArithmeticError(f"no convergence in {MOST_ROUNDS} rounds; the rate targets may be impossible")
