"""Runs scenes with known answers in simkiln and its peers, and prints a Markdown table. See `run`.

A cell is the error, then the CPU time on one thread. The error is signed and relative where the
right value is not 0. simkiln's time is its whole process, writing npz; a peer's is its set-up and
loop. A dash marks a scene that the engine cannot express. Each translator in `closed_form` says
what it sets.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from closed_form import impacts, in_mujoco, in_pybullet, in_simkiln, mechanisms, sliding, stacks
from closed_form.case import UNITS, Case
from closed_form.system import System, Trajectory, Unsupported
from measure import build
from scenes import ACCURACIES
from workloads import Failed

Engine = Callable[[System], Trajectory]

CASES = {case.name: case for group in (impacts, stacks, sliding, mechanisms) for case in group.CASES}
PEERS: dict[str, Engine] = {"MuJoCo": in_mujoco.simulate, "PyBullet": in_pybullet.simulate}
OURS: dict[str, Engine] = {name: partial(in_simkiln.simulate, accuracy=name) for name in ACCURACIES}
ENGINES: dict[str, Engine] = {**OURS, "default": partial(in_simkiln.simulate, accuracy=None), **PEERS}
# A scene that takes longer than this many seconds is timed only once.
PATIENCE = 0.5


def rounded(number: float) -> str:
    """To two digits, with no exponent. What is under a thousandth of the printed unit shows as 0."""
    return np.format_float_positional(float(f"{round(number, 3) + 0.0:.2g}"), trim="-")


def error_text(case: Case, error: float) -> str:
    if not case.right:
        return f"{rounded(UNITS[case.unit] * error)} {case.unit}"
    percent = rounded(100 * error)
    return f"{'+' if float(percent) > 0 else ''}{percent} %"


def cell(case: Case, title: str, engine: Engine, rounds: int) -> str:
    times: list[float] = []
    try:
        while not times or (len(times) < rounds and times[0] < PATIENCE):
            runs = [engine(system) for system in case.systems]
            times.append(sum(run.cpu_seconds for run in runs))
        if not all(np.isfinite(run.position).all() for run in runs):
            raise Failed("a position is not finite")
    except Unsupported:
        return "–"
    except Failed as failure:
        print(f"{case.name}, {title}: {failure}", file=sys.stderr)
        return "failed"
    return f"{error_text(case, case.error(runs))}, {rounded(1000 * statistics.median(times))} ms"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run accuracy", description=__doc__)
    parser.add_argument("scenes", nargs="*", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument(
        "--columns",
        type=lambda names: names.split(","),
        default=[*OURS, *PEERS],
        help=f"some of {','.join(ENGINES)}. `default` writes no `accuracy` key, and must be named",
    )
    parser.add_argument("--baseline", type=Path, metavar="BINARY", help="another simkiln, at its defaults")
    parser.add_argument("--rounds", type=int, default=3, help="the timings of which the median is taken")
    options = parser.parse_args()
    for names, known in (options.scenes, list(CASES)), (options.columns, list(ENGINES)):
        if unknown := [name for name in names if name not in known]:
            parser.error(f"{', '.join(unknown)}: expected some of {', '.join(known)}")
    return options


def main() -> None:
    options = arguments()
    engines = {title: ENGINES[title] for title in options.columns}
    if engines.keys() - PEERS.keys():
        build()
    if options.baseline:
        engines["baseline"] = partial(in_simkiln.simulate, accuracy=None, binary=options.baseline)
    print(f"| Scene | Right | {' | '.join(engines)} |\n|{'---|' * (2 + len(engines))}")
    for case in (CASES[name] for name in options.scenes or CASES):
        right = f"{UNITS[case.unit] * case.right:.4g} {case.unit}" if case.right else "0"
        cells = [cell(case, title, engine, options.rounds) for title, engine in engines.items()]
        print(f"| {case.title} | {right} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
