"""The tools that take a scenario or a study. Each does what the command of its name does."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from pathlib import Path as Folder
from tempfile import TemporaryDirectory
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._problem import Path, Scenario, ScenarioLike, Settings, source_of
from ._reports import Batch, Comparison, Export, Region, Tuning, Verification, encoded_path
from ._results import Solution
from ._waiting import Watcher, wait


def _count(name: str, value: int | None, least: int, most: int) -> int:
    """None is 0, which leaves the choice to the tool."""
    if value is not None and not least <= operator.index(value) <= most:
        raise ValueError(f"{name} ({value}) must be from {least} to {most}")
    return operator.index(value or 0)


def _names(algorithms: Sequence[str] | None) -> list[str]:
    return [name.strip() for name in algorithms.split(",")] if isinstance(algorithms, str) else list(algorithms or [])


def compare(
    scenario: ScenarioLike,
    algorithms: Sequence[str] | None = None,
    *,
    settings: Settings | None = None,
    progress: Watcher = None,
) -> Comparison:
    """Runs several algorithms on one problem, beside the proved bound.

    >>> binder = {"profile": "adsl-down", "lines": [{"to_m": 5000}, {"from_m": 4000, "to_m": 7000}]}
    >>> comparison = tonewise.compare(binder, ["osb", "static"])
    >>> comparison.objectives["static"] < comparison.objectives["osb"] <= comparison.bound
    True

    Args:
        scenario: A path, a dict, or what load() returns.
        algorithms: By default the usual ones for the kind of loading.
        settings: Keys to override, such as {"lines[0].weight": 2}.
        progress: As for solve().
    """
    return Comparison(wait(_core.compare(source_of(scenario, settings), _names(algorithms)), progress))


def region(
    scenario: ScenarioLike,
    x: str | None = None,
    y: str | None = None,
    *,
    points: int = 20,
    algorithms: Sequence[str] | None = None,
    settings: Settings | None = None,
    progress: Watcher = None,
) -> Region:
    """Traces the rate region of two lines or groups, and proves an outer bound.

    >>> binder = {"profile": "adsl-down", "lines": [{"to_m": 5000}, {"from_m": 4000, "to_m": 7000}]}
    >>> tonewise.region(binder, points=5).points["osb"].shape
    (5, 2)

    Args:
        x, y: The names of lines or groups. They may be left out if there are just two.
        points: The most for each algorithm.
        algorithms: By default osb, iwf and static.

    The other arguments are those of compare().
    """
    count = _count("points", operator.index(points), 2, _core.most_region_points)
    return Region(
        wait(_core.region(source_of(scenario, settings), x or "", y or "", _names(algorithms), count), progress)
    )


def export(
    scenario: ScenarioLike,
    *,
    breakpoints: int | None = None,
    per_group: bool = False,
    settings: Settings | None = None,
    progress: Watcher = None,
) -> Export:
    """Chooses settings that a DSLAM accepts, and finds the rates that they give.

    >>> binder = {"profile": "adsl2plus-down", "modem": "standard", "lines": [{"to_m": 1000}, {"to_m": 2000}]}
    >>> exported = tonewise.export(binder)
    >>> exported["loss"] < 0.05, exported.file("tr355.json")[0]
    (True, '{')

    Args:
        breakpoints: The most for each line. By default what equipment takes.
        per_group: Whether all the lines of a group share one profile.

    The other arguments are those of compare().
    """
    most = _count("breakpoints", breakpoints, 2, _core.most_breakpoints)
    return Export(wait(_core.export(source_of(scenario, settings), most, per_group), progress))


def tune(
    scenario: ScenarioLike,
    *,
    percentile: float | None = None,
    settings: Settings | None = None,
    progress: Watcher = None,
) -> Tuning:
    """Finds the power back-off under which static spectra do best.

    >>> binder = {"profile": "vdsl2-17a-up", "objective": "max-min", "lines": [{"to_m": 200}, {"to_m": 700}]}
    >>> tuning = tonewise.tune(binder)
    >>> tuning["objective"] > tuning["present_objective"]
    True

    Args:
        scenario: It may also be a study, as a path or a dict.
        percentile: Of a study's draws, from the worst. By default 10.

    The other arguments are those of compare().
    """
    if percentile is not None and not 0 <= percentile <= 100:
        raise ValueError(f"percentile ({percentile}) must be from 0 to 100")
    return Tuning(wait(_core.tune(source_of(scenario, settings), percentile), progress))


def verify(
    result: Solution | Path,
    *,
    inputs: Path | None = None,
    time_limit_s: float = 600,
    threads: int | None = None,
    progress: Watcher = None,
) -> Verification:
    """Checks a result and its proof again, with code that shares nothing with the solver.

    >>> solution = tonewise.solve([[[1, 0.5], [0.5, 1]]] * 2, noise=1, budget=255)
    >>> tonewise.verify(solution).verified
    True

    Args:
        result: A Solution, which is checked as it would be written, or a folder that holds one.
        inputs: Where the files that a folder's scenario names are, if they have moved.
        threads: By default one for each core.
    """
    if not time_limit_s >= 0:
        raise ValueError(f"time_limit_s ({time_limit_s}) must not be negative")
    effort = (time_limit_s, _count("threads", threads, 1, _core.most_threads))
    moved = b"" if inputs is None else encoded_path("inputs", inputs)
    if not isinstance(result, Solution):
        return Verification(wait(_core.verify(encoded_path("result", result), moved, None, *effort), progress))
    with TemporaryDirectory() as folder:
        result.write(folder)
        return Verification(
            wait(_core.verify(encoded_path("result", folder), moved, result._compiled(), *effort), progress)
        )


def batch(
    study: Path | Settings,
    output: Path | None = None,
    *,
    resume: bool = False,
    ring_depth: int = 4,
    settings: Settings | None = None,
    progress: Watcher = None,
) -> Batch:
    """Solves a study's binders: a list of scenario files, a sweep, or random draws.

    >>> _ = pathlib.Path("binder.yaml").write_text("{profile: adsl-down, lines: [{to_m: 5000}, {to_m: 3000}]}")
    >>> tonewise.batch({"scenario": "binder.yaml", "sweep": {"lines[1].to_m": [1000, 2000]}})["statuses"]
    {'certified': 2}

    Args:
        study: A path, or a dict with the same keys.
        output: The folder for the files, and for the journal that `resume` goes on from after Ctrl-C or a kill.
        ring_depth: How many large binders are in memory at once.

    The other arguments are those of compare().
    """
    if isinstance(study, Scenario):
        raise ValueError("batch needs a study, which names scenario files. For arrays, use solve_draws()")
    if resume and output is None:
        raise ValueError("batch needs an output folder to resume")
    depth = _count("ring_depth", operator.index(ring_depth), 1, _core.most_ring_depth)
    temporary = None
    if output is None:
        temporary = TemporaryDirectory()
        output = temporary.name
    text = wait(_core.batch(source_of(study, settings), encoded_path("output", output), resume, depth), progress)
    return Batch(text, Folder(output), temporary)


def channel(
    scenario: ScenarioLike, output: Path | None = None, *, complex: bool = False, settings: Settings | None = None
) -> NDArray[Any]:
    """Gives the cable's gains as (tone, receiver, transmitter), among all the lines and before any precoder.

    >>> tonewise.channel({"profile": "adsl-down", "lines": [{"to_m": 5000}, {"to_m": 3000}]}).shape
    (223, 2, 2)

    Args:
        output: A file to write them to as well: .npy, .csv, .h5 or .mat.
        complex: Whether to give amplitudes with their phases, in place of power gains.

    The other arguments are those of compare().
    """
    file = b"" if output is None else encoded_path("output", output)
    gains: NDArray[Any] = wait(_core.channel(source_of(scenario, settings), complex, file))
    return gains
