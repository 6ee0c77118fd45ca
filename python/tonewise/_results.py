"""What solve() and evaluate() return."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class _Spectra:
    names: tuple[str, ...]
    """Of the lines."""
    objective: float
    bits: NDArray[np.int32]
    """(tone, line). With continuous loading they are rounded down."""
    power: NDArray[np.float64]
    """(tone, line), on the wire and in the unit of the budgets: watts for a scenario file."""
    fractional_bits: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)), kw_only=True)
    """(tone, line), the bits that count. With whole loading they equal `bits`."""

    def __post_init__(self) -> None:
        if self.fractional_bits.size == 0:
            object.__setattr__(self, "fractional_bits", np.asarray(self.bits, dtype=np.float64))

    @property
    def fractional_bits_per_symbol(self) -> NDArray[np.float64]:
        """Each line's rate."""
        return np.asarray(self.fractional_bits.sum(axis=0), dtype=np.float64)

    @property
    def bits_per_symbol(self) -> NDArray[np.int64]:
        """Each line's rate, rounded down."""
        return self.fractional_bits_per_symbol.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Solution(_Spectra):
    """An answer, which keeps every budget and mask, and its certificate."""

    algorithm: str
    status: str
    """certified, feasible, infeasible or not-found."""
    stopped: str
    """converged, iteration-limit or time-limit."""
    bound: float | None
    """Proved at the prices below: from below for min-power, else from above."""
    gap: float | None
    power_price: NDArray[np.float64]
    rate_price: NDArray[np.float64]
    target_share_bound: float | None
    """When infeasible: the lines with a rate price cannot all reach more than this share of their targets."""
    solve_s: float
    rounded_bound: float | None = None
    """Where the objective moves in whole steps: the last step at or under `bound`. `gap` and `status` go by this."""
    symbol_power: NDArray[np.float64] | None = None
    """(tone, line), before the precoder. Without one it equals `power`."""
    bit_loading: str = "whole"
    """The bound holds only for this kind of loading: Shannon rates can be over a bound for whole bits."""
    duality_gap: float | None = None
    """If that keeps continuous loading from being certified: the part of `gap` that no prices can close."""


class Violation(NamedTuple):
    """A limit that is broken. `amount` is a power ratio for a mask or budget, and missing bits for a target or bits."""

    kind: str
    line: int
    tone: int | None
    amount: float


@dataclass(frozen=True, eq=False)
class Evaluation(_Spectra):
    """What given spectra carry."""

    margin_db: NDArray[np.float64]
    """Per line, the least SNR margin on top of the gap; NaN for a line with no bits."""
    violations: tuple[Violation, ...]
    symbol_power: NDArray[np.float64] | None = None
    """(tone, line), before the precoder. Without one it equals `power`."""
