"""Turns the arguments of solve() and evaluate() into a compiled scenario."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Source = ArrayLike | str | os.PathLike[str]


@dataclass(frozen=True)
class Vectoring:
    """Lines whose crosstalk into each other is cancelled by zero forcing. It needs complex gains."""

    groups: Sequence[Sequence[int]]
    """Each group's lines, counted from 0."""
    residual: ArrayLike = 0.0
    """Per group, the share of each crosstalk gain within it that is left."""
    upstream: bool = False
    """Then the receivers have a canceller, where downstream the transmitters have a precoder."""


def numbers(name: str, values: object, shape: tuple[int, ...]) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} must hold real numbers")
    try:
        return np.broadcast_to(array.astype(np.float64), shape)
    except ValueError:
        raise ValueError(f"{name} has shape {array.shape}, which does not fit {shape}") from None


def whole_numbers(name: str, values: object, shape: tuple[int, ...]) -> NDArray[np.int64]:
    array = numbers(name, values, shape)
    if not np.all((array == np.floor(array)) & (np.abs(array) < 2**31)):
        raise ValueError(f"{name} must hold whole numbers under 2^31")
    return array.astype(np.int64)


def _zero_force(scenario: _core.Scenario, channel: NDArray[np.generic], vectoring: object) -> None:
    if not isinstance(vectoring, Vectoring) or any(np.ndim(group) != 1 for group in vectoring.groups):
        raise ValueError("vectoring must list each group's lines, as in tonewise.Vectoring([[0, 1, 2]])")
    if channel.dtype.kind != "c":
        raise ValueError("vectoring needs complex gains: real power gains have no phases to make a precoder from")
    lines = [whole_numbers("a vectoring group", group, (len(group),)).tolist() for group in vectoring.groups]
    groups = list(zip(lines, numbers("residual", vectoring.residual, (len(lines),)).tolist(), strict=True))
    for group, tones in enumerate(scenario.zero_force(channel.astype(np.complex128), groups, vectoring.upstream)):
        if tones:
            warnings.warn(f"vectoring group {group} is switched off on its singular tones {tones}", stacklevel=5)


def _bit_limits(values: object, shape: tuple[int, ...]) -> NDArray[np.int64]:
    limits = numbers("max_bits", np.inf if isinstance(values, str) and values.lower() == "none" else values, shape)
    return whole_numbers("max_bits", np.where(limits == np.inf, _core.unlimited_bits, limits), shape)


def _from_arrays(source: object, given: Mapping[str, object], bit_loading: str) -> _core.Scenario:
    gains = np.asarray(source)
    if gains.ndim != 3 or gains.shape[1] != gains.shape[2]:
        raise ValueError(f"gains has shape {gains.shape}, and must be (tones, receivers, transmitters)")
    if "noise" not in given or "budget" not in given:
        raise ValueError("an array of gains needs noise and budget")
    if gains.dtype.kind == "c":
        gains = gains.real.astype(np.float64) ** 2 + gains.imag.astype(np.float64) ** 2
    values = {"mask": np.inf, "gap": 1, "weights": 1, "targets": 0, "max_bits": 15, **given}
    budget, gap, weights = (numbers(key, values[key], gains.shape[2:]).tolist() for key in ("budget", "gap", "weights"))
    read_targets = numbers if bit_loading.lower() == "continuous" else whole_numbers
    targets = read_targets("targets", values["targets"], gains.shape[2:]).tolist()
    max_bits = _bit_limits(values["max_bits"], gains.shape[2:]).tolist()
    noise, mask = (numbers(key, values[key], gains.shape[:2]) for key in ("noise", "mask"))
    lines = list(zip(budget, gap, weights, targets, max_bits, strict=True))
    scenario = _core.Scenario.from_arrays(numbers("gains", gains, gains.shape), noise, mask, lines, bit_loading)
    if "vectoring" in given:
        _zero_force(scenario, np.asarray(source), given["vectoring"])
    return scenario


def _plain(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()


def load(
    source: Source, settings: Mapping[str, object] | None, bit_loading: str | None, **arrays: object
) -> _core.Scenario:
    given = {key: value for key, value in arrays.items() if value is not None}
    if not isinstance(source, str | os.PathLike):
        if settings:
            raise ValueError("settings apply only to a scenario file")
        return _from_arrays(source, given, bit_loading or "whole")
    if given:
        raise ValueError(f"with a scenario file, change its keys through settings, and do not give {', '.join(given)}")
    pairs = [
        f"{key}={json.dumps(value, default=_plain, ensure_ascii=False)}" for key, value in (settings or {}).items()
    ]
    if bit_loading is not None:
        pairs.append(f"bit_loading={json.dumps(bit_loading)}")
    scenario = _core.Scenario.from_file(os.fsencode(source), pairs)
    for warning in scenario.warnings():
        warnings.warn(warning, stacklevel=3)
    return scenario
