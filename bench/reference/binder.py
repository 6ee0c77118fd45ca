"""Turns a benchmark case into the normalised problem, by the formulas of docs/plant.md and docs/proofs/method.md."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml  # type: ignore[import-untyped]
from numpy.typing import NDArray

Reals = NDArray[np.float64]

TERMINATION_OHM = 100.0
MOST_BITS = 20

# The published RLCG fit of 24 AWG cable, per kilometre.
R0_OHM = 174.55888
SKIN_EFFECT = 0.053073481
L0_H = 617.29539e-6
L_INFINITY_H = 478.97099e-6
TRANSITION_HZ = 553760.0
TRANSITION_EXPONENT = 1.1529766
CAPACITANCE_F = 50e-9
G0_S = 234.87476e-15
CONDUCTANCE_EXPONENT = 1.38

# A case must state all of these and nothing else, so that no default and no feature is missed in silence.
CASE_KEYS = {
    "direction",
    "tones",
    "cable",
    "fext_db",
    "gap_db",
    "noise_dbm_hz",
    "max_bits",
    "power_dbm",
    "mask_dbm_hz",
    "lines",
}
LINE_KEYS = {"from_m", "to_m", "weight", "min_rate_mbps"}


@dataclass(frozen=True)
class Binder:
    """Powers are in units of a line's budget. A receiver's gains and noise are times its gap, over its direct gain."""

    crosstalk: Reals
    """(tone, receiver, transmitter), with a zero diagonal."""
    noise: Reals
    """(tone, line)"""
    cap: float
    """The most power of a line on one tone: the lesser of its mask and its budget."""
    max_bits: int
    weights: Reals
    targets: Reals
    """In bits per symbol."""
    kinds: NDArray[np.int32]
    """Identical lines have the same kind. Kinds count from 0."""


def insertion_gain(frequency_hz: Reals, length_km: float) -> Reals:
    """The power gain of a uniform 24 AWG line between resistive ends, from its ABCD matrix."""
    resistance = (R0_OHM**4 + SKIN_EFFECT * frequency_hz**2) ** 0.25
    transition = (frequency_hz / TRANSITION_HZ) ** TRANSITION_EXPONENT
    inductance = (L0_H + L_INFINITY_H * transition) / (1 + transition)
    j_omega = 2j * np.pi * frequency_hz
    series = resistance + j_omega * inductance
    shunt = G0_S * frequency_hz**CONDUCTANCE_EXPONENT + j_omega * CAPACITANCE_F
    impedance = np.sqrt(series / shunt) / TERMINATION_OHM
    exponent = np.sqrt(series * shunt) * length_km
    gain: Reals = np.abs(np.cosh(exponent) + np.sinh(exponent) * (impedance + 1 / impedance) / 2) ** -2.0
    return gain


def power_gains(case: dict[str, Any], frequency_hz: Reals) -> Reals:
    """The direct gains and the far-end crosstalk, as (tone, receiver, transmitter)."""
    spans_km = [(line["from_m"] / 1000, line["to_m"] / 1000) for line in case["lines"]]
    coupling_per_km = 10 ** (case["fext_db"] / 10) * (frequency_hz / 1e6) ** 2
    gains = np.zeros((len(frequency_hz), len(spans_km), len(spans_km)))
    for n, (victim_from, victim_to) in enumerate(spans_km):
        for m, (source_from, source_to) in enumerate(spans_km):
            shared_km = min(victim_to, source_to) - max(victim_from, source_from)
            path_km = {"down": victim_to - source_from, "up": source_to - victim_from}[case["direction"]]
            if shared_km > 0:
                gains[:, n, m] = insertion_gain(frequency_hz, path_km) * (1 if n == m else coupling_per_km * shared_km)
    return gains


def read_case(path: Path) -> Binder:
    case = yaml.safe_load(path.read_text())
    unmodelled = (set(case) ^ CASE_KEYS).union(*(set(line) - LINE_KEYS for line in case.get("lines", [])))
    if unmodelled:
        raise ValueError(f"{path}: these keys are missing, or are not modelled here: {', '.join(sorted(unmodelled))}")
    if case["cable"] != "awg24":
        raise ValueError(f"{path}: the only cable that is modelled here is awg24")
    if not 1 <= case["max_bits"] <= MOST_BITS:
        raise ValueError(f"{path}: max_bits must be from 1 to {MOST_BITS}")
    tones, lines = case["tones"], case["lines"]
    indices = [index for first, last in tones["ranges"] for index in range(first, last + 1)]
    gains = power_gains(case, np.array(indices, dtype=np.float64) * tones["spacing_hz"])

    def share_of_budget(psd_dbm_hz: float) -> float:
        return float(10 ** ((psd_dbm_hz - case["power_dbm"]) / 10) * tones["spacing_hz"])

    scale = 10 ** (case["gap_db"] / 10) / np.einsum("knn->kn", gains)
    distinct = [line for n, line in enumerate(lines) if line not in lines[:n]]
    targets = [math.ceil(round(line.get("min_rate_mbps", 0) * 1e6) / tones["symbol_rate_hz"]) for line in lines]
    return Binder(
        crosstalk=scale[:, :, None] * gains * (1 - np.eye(len(lines))),
        noise=scale * share_of_budget(case["noise_dbm_hz"]),
        cap=1.0 if case["mask_dbm_hz"] == "none" else min(1.0, share_of_budget(case["mask_dbm_hz"])),
        max_bits=case["max_bits"],
        weights=np.array([line.get("weight", 1) for line in lines], dtype=np.float64),
        targets=np.array(targets, dtype=np.float64),
        kinds=np.array([distinct.index(line) for line in lines], dtype=np.int32),
    )
