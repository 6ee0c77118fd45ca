"""Optimal spectrum balancing and multi-carrier power control, with a proof.

Both functions release the GIL and may be called from any thread; calls take turns, since each uses every core.
"""

import atexit
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _problem
from ._problem import Vectoring
from ._results import Evaluation, Solution, Violation

__all__ = ["Evaluation", "Solution", "Vectoring", "Violation", "evaluate", "solve"]
__version__ = _core.version

atexit.register(_core.close)


def solve(
    gains: _problem.Source,
    noise: ArrayLike | None = None,
    budget: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    gap: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    max_bits: ArrayLike | None = None,
    objective: str | None = None,
    algorithm: str | None = None,
    search: str | None = None,
    tolerance: float | None = None,
    time_limit_s: float | None = None,
    settings: Mapping[str, object] | None = None,
    vectoring: Vectoring | None = None,
    bit_loading: str | None = None,
) -> Solution:
    """Chooses every line's bits and power on every tone.

    Powers are linear, in any one unit. Arrays broadcast, so one number serves all lines and tones.

    Args:
        gains: Power gains as (tone, receiver, transmitter), with complex values taken as amplitudes; or the path of a
            scenario file, which then supplies everything from `noise` to `max_bits`.
        noise: Per (tone, line).
        budget: Each line's total power.
        mask: The most power per (tone, line). By default none.
        gap: Per line, as a ratio: b bits need an SINR of gap * (2**b - 1). By default 1.
        weights: Per line. By default 1.
        targets: Each line's least bits per symbol. By default 0.
        max_bits: Per line, on one tone. By default 15. With continuous loading it may be np.inf, or "none".
        objective: weighted-sum (the default), max-min, min-power, proportional-fair, most-served or max-margin.
        algorithm: auto (the default), osb, isb, iwf, mipb, dsb, scale, wmmse or static.
        search: For osb: auto (the default), exhaustive or bounded.
        tolerance: The relative gap that counts as certified. By default 0.001.
        time_limit_s: By default 600.
        settings: For a scenario file, keys to override, such as {"lines[0].weight": 2}.
        vectoring: For an array of complex gains, the groups of lines that are zero-forced. Masks and budgets then bind
            the power on the wires, and the certificate is for that precoder.
        bit_loading: whole (the default), or continuous for Shannon rates, which are in `fractional_bits`.

    Raises:
        ValueError: For input that cannot be used. Impossible targets are no error: see the solution's status.
    """
    scenario = _problem.load(
        gains,
        settings,
        bit_loading,
        noise=noise,
        budget=budget,
        mask=mask,
        gap=gap,
        weights=weights,
        targets=targets,
        max_bits=max_bits,
        vectoring=vectoring,
    )
    scenario.configure(objective, algorithm, search, tolerance, time_limit_s)
    return Solution(names=tuple(scenario.names()), **scenario.solve())


def evaluate(
    gains: _problem.Source,
    noise: ArrayLike | None = None,
    budget: ArrayLike | None = None,
    *,
    power: ArrayLike | None = None,
    bits: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    gap: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    max_bits: ArrayLike | None = None,
    objective: str | None = None,
    settings: Mapping[str, object] | None = None,
    vectoring: Vectoring | None = None,
    symbol_power: ArrayLike | None = None,
    bit_loading: str | None = None,
) -> Evaluation:
    """Finds the rates, margins and violations of given spectra.

    Args:
        power: Per (tone, line). Without it, the least powers that carry `bits` are used.
        bits: Per (tone, line). Without it, each tone carries as many as it can.
        symbol_power: In place of `power`, the powers before a precoder.

    The other arguments and the errors are those of solve().
    """
    if power is None and symbol_power is None and bits is None:
        raise ValueError("evaluate needs power, bits or both")
    if power is not None and symbol_power is not None:
        raise ValueError("evaluate takes power or symbol_power, and not both")
    scenario = _problem.load(
        gains,
        settings,
        bit_loading,
        noise=noise,
        budget=budget,
        mask=mask,
        gap=gap,
        weights=weights,
        targets=targets,
        max_bits=max_bits,
        vectoring=vectoring,
    )
    scenario.configure(objective, None, None, None, None)
    names = tuple(scenario.names())
    shape = (scenario.tones(), len(names))
    value, carried, powers, margins, violations, symbols, fractional = scenario.evaluate(
        np.empty(0) if power is None else _problem.numbers("power", power, shape),
        np.empty(0) if symbol_power is None else _problem.numbers("symbol_power", symbol_power, shape),
        np.empty(0, np.int64) if bits is None else _problem.whole_numbers("bits", bits, shape),
    )
    with np.errstate(divide="ignore"):
        margin_db = np.asarray(10 * np.log10(margins), dtype=np.float64)
    broken = tuple(Violation(*entry) for entry in violations)
    return Evaluation(names, value, carried, powers, margin_db, broken, symbols, fractional_bits=fractional)
