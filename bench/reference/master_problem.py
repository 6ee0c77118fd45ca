"""The linear program that mixes each tone's known loadings under the budgets and targets.

Its dual is the Lagrangian dual with the maxima taken over those loadings alone. So the value of any feasible mix is a
lower limit on the least dual bound.

Identical lines share one constraint on their total. That loses nothing, since averaging a mix over the permutations of
those lines gives each an equal part of the total.
"""

from dataclasses import dataclass

import numpy as np
from binder import Binder, Reals
from scipy import optimize, sparse  # type: ignore[import-not-found]
from searches import Loadings, Prices

# The objective pays this for each bit that a target lacks, so that the program is feasible from the start.
SHORTFALL_PRICE = 100.0
# What a mix or a power may be over its limit for rounding alone, as a share of a budget or in bits.
ROUNDING = 1e-7


def least_powers(binder: Binder, bits: Loadings) -> Reals:
    """Solves (I - diag(s) G) p = diag(s) u on each tone, and so checks the searches' word that it is feasible."""
    sinr = 2.0**bits - 1
    system = np.eye(bits.shape[1]) - sinr[:, :, None] * binder.crosstalk
    power: Reals = np.linalg.solve(system, (sinr * binder.noise)[:, :, None])[:, :, 0]
    power[bits == 0] = 0
    if not np.all((power >= 0) & (power <= binder.cap * (1 + ROUNDING))):
        raise ArithmeticError("a search returned an infeasible loading")
    return power


@dataclass(frozen=True)
class Mix:
    value: float
    """Its objective, or minus infinity if it breaks a constraint."""
    prices: Prices


class MasterProblem:
    """Holds the columns, each of which is a loading of one tone. Silence is among them from the start."""

    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self._tones = np.arange(len(binder.noise))
        self._bits = np.zeros(binder.noise.shape, np.int32)
        self._power = np.zeros(binder.noise.shape)
        self._known = {(tone, row.tobytes()) for tone, row in enumerate(self._bits)}

    def add(self, loadings: Loadings) -> None:
        keys = [(tone, row.tobytes()) for tone, row in enumerate(loadings)]
        new = np.flatnonzero([key not in self._known for key in keys])
        self._known.update(keys)
        self._tones = np.concatenate([self._tones, new])
        self._bits = np.concatenate([self._bits, loadings[new]])
        self._power = np.concatenate([self._power, least_powers(self._binder, loadings)[new]])

    def best_known(self, prices: Prices) -> tuple[Loadings, Reals]:
        """Each tone's best column at these prices, and its Lagrangian."""
        values = self._bits @ (self._binder.weights + prices.rate) - self._power @ prices.power
        order = np.lexsort((-values, self._tones))
        best = order[np.unique(self._tones[order], return_index=True)[1]]
        return self._bits[best], values[best]

    def solve(self) -> Mix:
        binder, tones, bits, power = self._binder, self._tones, self._bits, self._power
        members = (binder.kinds == np.unique(binder.kinds)[:, None]).astype(np.float64)
        kinds, columns = len(members), len(tones)

        # The unknowns are each column's share of its tone, and then each kind's shortfall.
        earnings = bits @ binder.weights
        usage = np.vstack([members @ power.T, -members @ bits.T])
        limits = np.concatenate([members.sum(axis=1), -members @ binder.targets])
        shape = (len(binder.noise), columns + kinds)
        result = optimize.linprog(
            np.concatenate([-earnings, np.full(kinds, SHORTFALL_PRICE)]),
            A_ub=np.hstack([usage, np.vstack([np.zeros((kinds, kinds)), -np.eye(kinds)])]),
            b_ub=limits,
            A_eq=sparse.csr_array((np.ones(columns), (tones, np.arange(columns))), shape=shape),
            b_eq=np.ones(len(binder.noise)),
            method="highs-ipm",
        )
        if not result.success:
            raise ArithmeticError(f"HiGHS failed: {result.message}")

        # The mix is checked and valued here, so that the lower limit does not rest on HiGHS.
        shares = np.maximum(result.x[:columns], 0)
        shares /= np.bincount(tones, shares)[tones]
        feasible = np.all(usage @ shares <= limits + ROUNDING)
        duals = np.maximum(-result.ineqlin.marginals, 0)
        prices = Prices(power=duals[:kinds][binder.kinds], rate=duals[kinds:][binder.kinds])
        return Mix(float(earnings @ shares) if feasible else -np.inf, prices)
