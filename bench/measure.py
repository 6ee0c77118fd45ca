"""Runs the benchmarks and the command, and prints Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
THREADS = sorted({1, len(os.sched_getaffinity(0))})
REPEATS = 3
Result = dict[str, Any]


def table(heading: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in [heading, *rows]]
    cells.insert(1, ["---"] * len(cells[0]))
    print("\n".join(f"| {' | '.join(row)} |" for row in cells), end="\n\n", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


@contextmanager
def busy_cores() -> Iterator[None]:
    """Keeps a spinning process on each core."""
    spin = "import os, sys\nos.sched_setaffinity(0, {int(sys.argv[1])})\nwhile True: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin, str(core)]) for core in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def benchmarks(build: Path, pattern: str, threads: int) -> dict[str, Result]:
    """The fastest repetition of each benchmark that ran."""
    command = [str(build / "tonewise_bench"), f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    command += [f"--benchmark_repetitions={REPEATS}", "--benchmark_min_time=0.2", f"--kokkos-num-threads={threads}"]
    command.append("--benchmark_enable_random_interleaving")
    fastest: dict[str, Result] = {}
    for trial in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["benchmarks"]:
        name = trial["name"].removesuffix("/real_time")
        if trial.get("error_occurred"):
            print(f"{name}: {trial['error_message']}", file=sys.stderr)
        elif trial["run_type"] == "iteration":
            trial["s"] = trial["real_time"] * SECONDS[trial["time_unit"]]
            fastest[name] = min(fastest.get(name, trial), trial, key=lambda result: result["s"])
    return fastest


def run(
    build: Path,
    name: str,
    file: Path,
    *settings: str,
    repeats: int = REPEATS,
    ranks: int = 0,
    threads: int = 0,
    output: Path | None = None,
) -> Result:
    """The fastest run's result.json, with the process's peak memory as `mb`."""
    launcher = ["mpirun", "--allow-run-as-root", "-x", "OMP_NUM_THREADS=1", "-n", str(ranks)] if ranks else []
    command = [*launcher, str(build / "tonewise"), name, str(file), "--json", "--quiet"]
    command += [word for setting in settings for word in ("--set", setting)]
    command += [f"--kokkos-num-threads={threads}"] if threads else []
    command += ["-o", str(output)] if output else []
    results = []
    for _ in range(repeats):
        with tempfile.TemporaryFile() as printed:
            process = subprocess.Popen(command, stdout=printed)
            usage = os.wait4(process.pid, 0)[2]
            printed.seek(0)
            result: Result = json.load(printed)
        results.append(result | {"mb": usage.ru_maxrss / 1024, "s": result["timing"]["solve_s"]})
    return min(results, key=lambda result: result["s"])
