"""One row of the table: what is simulated, what is measured, and the right value."""

from collections.abc import Callable
from dataclasses import dataclass

from closed_form.system import System, Trajectory

# How many of each printed unit make the SI one.
UNITS = {"m": 1, "mm": 1000, "m/s": 1, "mm/s": 1000, "m/s²": 1, "%": 100, "°": 57.29577951308232}


@dataclass(frozen=True)
class Case:
    """With several systems, the error is the worst of them and the cost is their sum."""

    name: str
    title: str
    systems: list[System]
    measure: Callable[[System, Trajectory], float]
    right: float
    unit: str

    def error(self, runs: list[Trajectory]) -> float:
        """Signed, and a share of the right value unless that is 0."""
        errors = [self.measure(*pair) - self.right for pair in zip(self.systems, runs, strict=True)]
        return max(errors, key=abs) / (self.right or 1)
