"""Compiles searches.cpp, and calls its per-tone searches."""

import ctypes
import functools
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from binder import Binder, Reals
from numpy.typing import NDArray

Loadings = NDArray[np.int32]
"""Bits as (tone, line)."""


@dataclass(frozen=True)
class Prices:
    """The Lagrange multipliers of each line's budget and rate target. Identical lines have the same."""

    power: Reals
    rate: Reals


class PricedBinder(ctypes.Structure):
    _fields_ = (
        ("crosstalk", ctypes.c_void_p),
        ("noise", ctypes.c_void_p),
        ("power_prices", ctypes.c_void_p),
        ("bit_prices", ctypes.c_void_p),
        ("kinds", ctypes.c_void_p),
        ("cap", ctypes.c_double),
        ("max_bits", ctypes.c_int),
        ("tones", ctypes.c_int),
    )


@functools.cache
def compiled(lines: int) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(__file__).with_suffix(".cpp"), Path(folder) / "searches.so"
        flags = ["-std=c++17", "-O3", "-march=native", "-shared", "-fPIC", f"-DLINES={lines}"]
        subprocess.run(["g++", *flags, str(source), "-o", str(target)], check=True)
        library = ctypes.CDLL(str(target))
    common = [ctypes.POINTER(PricedBinder), np.ctypeslib.ndpointer(np.int32, flags="C_CONTIGUOUS")]
    library.search_locally.argtypes = [*common, ctypes.c_int, ctypes.c_uint32]
    library.search_locally.restype = None
    library.search_exactly.argtypes = [*common, ctypes.c_double, ctypes.c_long]
    library.search_exactly.restype = ctypes.c_double
    return library


class Searches:
    """Looks for the loading of each tone that maximises its Lagrangian at these prices."""

    def __init__(self, binder: Binder, prices: Prices) -> None:
        reals = (binder.crosstalk, binder.noise, prices.power, binder.weights + prices.rate)
        # The structure holds only addresses, so this list keeps the arrays alive.
        self._arrays: list[NDArray[np.generic]] = [np.ascontiguousarray(array, np.float64) for array in reals]
        self._arrays.append(np.ascontiguousarray(binder.kinds, np.int32))
        addresses = (array.ctypes.data for array in self._arrays)
        self._binder = PricedBinder(*addresses, binder.cap, binder.max_bits, len(binder.noise))
        self._library = compiled(len(binder.kinds))

    def local(self, start: Loadings, kicks: int, seed: int) -> Loadings:
        found = start.copy()
        self._library.search_locally(self._binder, found, kicks, seed)
        return found

    def exact(self, start: Loadings, slack: float, most_boxes: int) -> tuple[Loadings, float]:
        """Also gives a bound on the sum of the maxima: at most `slack` a tone too high, or infinite if it gave up."""
        found = start.copy()
        bound: float = self._library.search_exactly(self._binder, found, slack, most_boxes)
        return found, bound
