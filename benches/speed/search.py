"""Finds an engine's fastest settings for each accuracy, by a best-first search of its grid.

Every engine gets the same number of runs, once a higher step rate alone has reached the accuracy or failed.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType

from speed import judge
from speed.workload import Settings, Workload
from workloads import Failed

RUNS_FOR_AN_ACCURACY = 24
# A run that misses an accuracy is ranked by the time that it would probably take to reach it.
MISS_FACTOR, MISS_POWER = 1.25, 1.2

# A place in the grid: an index for each setting. The first is that of the step rate.
Place = tuple[int, ...]


@dataclass
class Trial:
    seconds: float
    # For each accuracy, the error as a share of what it allows.
    shares: dict[str, float]

    def rank(self, accuracy: str) -> float:
        share = self.shares[accuracy]
        return self.seconds if share < 1 else float(self.seconds * MISS_FACTOR * share**MISS_POWER)


class Search:
    def __init__(self, engine: ModuleType, work: Workload, patience: float) -> None:
        """No run may take over `patience` seconds."""
        self.engine, self.work, self.patience = engine, work, patience
        rates = [rate for rate in engine.GRID["steps_per_second"] if rate % work.fps == 0]
        grid = engine.GRID | {"steps_per_second": rates} | (engine.FOR_JOINTS if work.has_joints else {})
        self.grid: dict[str, list[object]] = grid
        self.trials: dict[Place, Trial] = {}

    def settings(self, place: Place) -> Settings:
        return {key: values[at] for (key, values), at in zip(self.grid.items(), place, strict=True)}

    def neighbours(self, place: Place) -> Iterator[Place]:
        """One notch away in one setting, or in the step rate and the next setting the other way."""
        moves = [{axis: by} for axis in range(len(place)) for by in (-1, 1)] + [{0: -1, 1: 1}, {0: 1, 1: -1}]
        for move in moves:
            there = tuple(at + move.get(axis, 0) for axis, at in enumerate(place))
            if all(0 <= at < len(values) for at, values in zip(there, self.grid.values(), strict=True)):
                yield there

    def run(self, place: Place, cpu_limit: float) -> None:
        try:
            run = self.engine.run(self.work, self.settings(place), cpu_limit)
        except Failed:
            self.trials[place] = Trial(math.inf, dict.fromkeys(judge.ACCURACIES, math.inf))
            return
        errors = judge.errors(self.work, run)
        shares = {name: errors[name] / most for name, most in judge.ACCURACIES.items()}
        self.trials[place] = Trial(run.cpu_seconds, shares)

    def fastest(self, accuracy: str) -> Place | None:
        reached = [place for place, trial in self.trials.items() if trial.shares[accuracy] < 1]
        return min(reached, key=lambda place: self.trials[place].seconds, default=None)

    def climb(self, accuracy: str, start: Place) -> None:
        """Raises the step rate until the accuracy is reached, or a run fails."""
        for rate in range(start[0], len(self.grid["steps_per_second"])):
            place = (rate, *start[1:])
            if place not in self.trials:
                self.run(place, self.patience)
            if self.trials[place].shares[accuracy] < 1 or self.trials[place].seconds == math.inf:
                return

    def find(self, accuracy: str, start: Settings) -> Settings | None:
        """`None` if no run reached the accuracy."""
        first = tuple(values.index(start.get(key, values[0])) for key, values in self.grid.items())
        self.climb(accuracy, first)
        for _ in range(RUNS_FOR_AN_ACCURACY):
            finished = [place for place, trial in self.trials.items() if trial.seconds < math.inf]
            ranked = sorted(finished, key=lambda place: self.trials[place].rank(accuracy))
            near = (there for place in ranked for there in self.neighbours(place))
            if (untried := next((there for there in near if there not in self.trials), None)) is None:
                break
            best = self.fastest(accuracy)
            self.run(untried, self.patience if best is None else self.trials[best].seconds)
        best = self.fastest(accuracy)
        return None if best is None else self.settings(best)
