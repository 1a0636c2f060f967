"""The CPU time in which simkiln, Box3D and MuJoCo reach each of two accuracies. See `run`.

Each engine runs at its settings in speed/fastest.json, which `--search` improves. The engines take
turns, and each time is the median of its rounds.
"""

import argparse
import json
import statistics
from types import ModuleType

from measure import build
from speed import in_box3d, in_mujoco, in_simkiln, judge, workload
from speed.search import Search
from speed.workload import Settings, Workload

ENGINES = {"simkiln": in_simkiln, "Box3D": in_box3d, "MuJoCo": in_mujoco}
FASTEST = workload.FOLDER / "fastest.json"
# An engine that takes longer than this many seconds is timed only once.
SLOW = 5
# Far longer than any stored settings take, in seconds.
ENDLESS = 3600

# By accuracy and then by engine. An engine is missing if it did not reach that accuracy.
Found = dict[str, dict[str, Settings]]


def engines_for(work: Workload) -> dict[str, ModuleType]:
    return {title: it for title, it in ENGINES.items() if it is not in_box3d or in_box3d.can_run(work)}


def improve(work: Workload, found: Found, titles: list[str], patience: float) -> None:
    for title, engine in engines_for(work).items():
        if title in titles:
            search, start = Search(engine, work, patience), engine.START
            for accuracy in judge.ACCURACIES:
                known = found.setdefault(accuracy, {})
                if start := search.find(accuracy, known.pop(title, start or engine.START)):
                    known[title] = start


def compare(work: Workload, accuracy: str, found: dict[str, Settings], rounds: int) -> None:
    runs = {title: [ENGINES[title].run(work, settings, ENDLESS)] for title, settings in found.items()}
    for _ in range(1, rounds):
        for title in (title for title in found if runs[title][0].cpu_seconds < SLOW):
            runs[title].append(ENGINES[title].run(work, found[title], ENDLESS))
    seconds = {title: statistics.median(run.cpu_seconds for run in each) for title, each in runs.items()}
    for title in engines_for(work):
        result = "no settings are known that reach it"
        if title in found:
            error = judge.errors(work, runs[title][0])[accuracy]
            verdict = "" if error < judge.ACCURACIES[accuracy] else ", WHICH MISSES: search again"
            ratio = seconds[title] / seconds.get("simkiln", float("nan"))
            result = f"{seconds[title]:7.2f} s {ratio:6.2f} x   {1000 * error:.2f} mm{verdict}"
        print(f"{work.file.stem:10}{accuracy:16}{title:9}{result}", flush=True)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run rigid", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"by default all: {', '.join(judge.HEIGHTS)}")
    parser.add_argument("--rounds", type=int, default=5, help="the timings of which the median is taken")
    parser.add_argument("--search", action="append", default=[], choices=ENGINES, help="may be repeated")
    parser.add_argument("--patience", type=float, default=30, help="the most seconds for a run of a search")
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in judge.HEIGHTS]:
        parser.error(f"{', '.join(unknown)}: expected some of {', '.join(judge.HEIGHTS)}")
    return options


def main() -> None:
    options = arguments()
    build()
    fastest: dict[str, Found] = json.loads(FASTEST.read_text())
    for name in options.workloads or judge.HEIGHTS:
        work, found = workload.load(name), fastest.setdefault(name, {})
        if options.search:
            improve(work, found, options.search, options.patience)
            FASTEST.write_text(json.dumps(fastest, indent=1) + "\n")
        for accuracy in judge.ACCURACIES if options.rounds else []:
            compare(work, accuracy, found.get(accuracy, {}), options.rounds)


if __name__ == "__main__":
    main()
