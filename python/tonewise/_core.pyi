from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str
unlimited_bits: int

class Scenario:
    @staticmethod
    def from_arrays(
        gains: NDArray[np.float64],
        noise: NDArray[np.float64],
        mask: NDArray[np.float64],
        lines: list[tuple[float, float, float, float, int]],
        bit_loading: str,
    ) -> Scenario: ...
    @staticmethod
    def from_file(path: bytes, settings: list[str]) -> Scenario: ...
    def zero_force(
        self, channel: NDArray[np.complex128], groups: list[tuple[list[int], float]], upstream: bool
    ) -> list[list[int]]: ...
    def configure(
        self,
        objective: str | None,
        algorithm: str | None,
        search: str | None,
        tolerance: float | None,
        time_limit_s: float | None,
    ) -> None: ...
    def solve(self) -> dict[str, Any]: ...
    def evaluate(
        self, power: NDArray[np.float64], symbol_power: NDArray[np.float64], bits: NDArray[np.int64]
    ) -> tuple[
        float,
        NDArray[np.int32],
        NDArray[np.float64],
        list[float],
        list[tuple[str, int, int | None, float]],
        NDArray[np.float64],
        NDArray[np.float64],
    ]: ...
    def tones(self) -> int: ...
    def warnings(self) -> list[str]: ...
    def names(self) -> list[str]: ...

def close() -> None: ...
