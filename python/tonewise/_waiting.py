"""Waits for the compiled half's work, and passes on its progress and warnings."""

from __future__ import annotations

import select
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from . import _core

LOOK_INTERVAL_MS = 50
FIRST_BAR_S = 0.5
BAR_CELLS = 10
ERASE_TO_END = "\x1b[K"


class Progress(NamedTuple):
    """What a `progress` callback is given. An exception that it raises ends the run."""

    stage: str
    elapsed_s: float
    stage_done: float
    objective: float | None
    bound: float | None


Watcher = Callable[[Progress], object] | bool | None


class _Bar:
    """One line on stderr, once a run has taken a moment."""

    def __init__(self) -> None:
        self._next_s = time.monotonic() + FIRST_BAR_S
        self._drawn = False

    def __call__(self, now: Progress) -> None:
        if time.monotonic() < self._next_s:
            return
        self._next_s = time.monotonic() + 2 * LOOK_INTERVAL_MS / 1000
        figures = [
            f"{name} {value:.7g}"
            for name, value in (("best", now.objective), ("bound", now.bound))
            if value is not None
        ]
        filled = "#" * round(BAR_CELLS * min(max(now.stage_done, 0), 1))
        line = f"[{filled:.<{BAR_CELLS}}] {now.elapsed_s:.0f} s {', '.join([now.stage, *figures])}"
        print(f"\r{line[: shutil.get_terminal_size().columns - 1]}{ERASE_TO_END}", end="", file=sys.stderr, flush=True)
        self._drawn = True

    def erase(self) -> None:
        if self._drawn:
            print(f"\r{ERASE_TO_END}", end="", file=sys.stderr, flush=True)
        self._drawn = False


def warn(message: str) -> None:
    """The warning points at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def wait(task: _core.Task, progress: Watcher = False) -> Any:
    """Returns the task's result. On Ctrl-C, or an exception from the callback, it first cancels the work."""
    bar = _Bar()
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    show = bar if progress is True else progress
    pipe = select.poll()
    pipe.register(task.descriptor(), select.POLLIN)
    try:
        done = False
        while not done:
            done = bool(pipe.poll(LOOK_INTERVAL_MS))
            if _core.closed():
                if threading.current_thread().daemon:
                    threading.Event().wait()  # It has no whole result to go on with, and will be ended.
                raise RuntimeError("the interpreter is shutting down")
            steps, messages = task.take_news()
            for message in messages:
                bar.erase()
                warn(message)
            for step in steps:
                if callable(show):
                    show(Progress(*step))
    except BaseException:
        if task.cancel() and not _core.closed():
            pipe.poll()
        raise
    finally:
        bar.erase()
    return task.result()
