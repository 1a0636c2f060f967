"""Times simkiln's presets, and its cloth and particles beside their peers. See `run`.

simkiln's time is the CPU time of its whole process on one thread, writing npz; particles are
recorded to memory, as their peers' are. A peer's is its set-up and loop. The engines take turns,
and each time is the median of its rounds. Ratios are to simkiln at `standard`, and to any baseline.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import scenes
import workloads
from measure import SIMKILN, bake, build, megabytes
from peers import in_mujoco, in_numba, in_numpy
from states import bake_to_arrays
from workloads import Failed, Run

Engines = dict[str, Callable[[], Run]]
WORKLOADS = [
    "drop20",
    "pile1000",
    "heap1000",
    "channels",
    "ragdolls",
    "mixed",
    "cloth32",
    *workloads.FORMULAS,
]
# An engine that takes longer than this in a round is timed only once.
PATIENCE = 10


def our_overlap(scene: scenes.Scene, binary: Path) -> Run:
    """The result is each variant's deepest overlap, as its report gives it."""
    with tempfile.TemporaryDirectory() as scratch:
        cost = bake(scene, Path(scratch), "--format", "npz", "--jobs", 1, binary=binary)
        reports = [json.loads(file.read_text()) for file in Path(scratch).glob("*/report.json")]
    return Run(cost.cpu_seconds, [np.array([report["quality"]["max_overlap"] for report in reports])])


def our_cloth(scene: scenes.Scene, binary: Path) -> Run:
    seconds, [arrays] = bake_to_arrays(scene, binary)
    return Run(seconds, [arrays["soft/sheet/position"][:, arrays["soft/sheet/triangles"].astype(int)]])


def ours(
    run: Callable[[scenes.Scene, Path], Run],
    scene: scenes.Scene,
    accuracies: list[str],
    baseline: Path | None,
) -> Engines:
    engines: Engines = {
        f"simkiln, {accuracy}": partial(run, scenes.at_accuracy(scene, accuracy), SIMKILN)
        for accuracy in accuracies
    }
    if baseline:
        engines["baseline"] = partial(run, scene, baseline)
    return engines


def stages(scene: scenes.Scene, writes: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scene.json")
        file.write_text(json.dumps(scene))
        words = [str(file), "1", *[scratch] * writes]
        seconds: dict[str, float] = json.loads(subprocess.check_output([str(build()), *words]))
    return seconds


def our_particles(scene: scenes.Scene) -> Run:
    made = stages(scene, writes=False)
    return Run(made["prepare"] + made["simulate"], [np.array([made["radius"]])])


def share_outside_the_step(scene: scenes.Scene) -> float:
    warm_memory()
    made = stages(scene, writes=True)
    return 1 - made["simulate"] / (made["prepare"] + made["simulate"] + made["write"])


def overlap(run: Run) -> str:
    return f"deepest overlap in any frame {1000 * run.results[0].max():.1f} mm"


def stretch(run: Run) -> str:
    [corners] = run.results
    lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=2), axis=-1)
    return f"peak stretch {100 * ((lengths / lengths[0]).max() - 1):.1f} %"


def contest(
    name: str, baseline: Path | None
) -> tuple[scenes.Scene | None, Engines, Engines, Callable[[Run], str]]:
    """The scene if its files are to be weighed, our engines, the peers, and the judge."""
    peers: Engines
    if name in workloads.FORMULAS:
        engines: Engines = {"simkiln": partial(our_particles, scenes.particles(name))}
        peers = {"NumPy": partial(in_numpy.particles, name), "numba": partial(in_numba.particles, name)}
        return None, engines, peers, lambda run: f"mean radius {run.results[0].mean():.6g}"
    if name == "cloth32":
        engines = ours(our_cloth, scenes.cloth(), ["draft", "standard"], baseline)
        return scenes.cloth(), engines, {"MuJoCo": in_mujoco.cloth}, stretch
    scene = {"parent_config": str(Path(__file__).absolute().with_name("speed") / name)}
    return scene, ours(our_overlap, scene, scenes.ACCURACIES, baseline), {}, overlap


def file_sizes(scene: scenes.Scene) -> str:
    sizes = []
    for title, options in [
        ("npz", ["--format", "npz"]),
        ("glb", []),
        ("glb for the web", ["--set", "gltf={tolerance: 0.001, quantize: true, compress: true}"]),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            bake(scene, Path(scratch), *options)
            sizes.append(f"{title} {megabytes(Path(scratch), f'*/*.{title[:3]}'):.2f} MB")
    return ", ".join(sizes)


def warm_memory() -> None:
    """A virtual machine hands idle pages back to its host, and whoever touches them next pays."""
    np.ones(1 << 27)


def take_turns(engines: Engines, rounds: int) -> dict[str, list[Run]]:
    """An engine that fails says so, and is left out."""
    runs: dict[str, list[Run]] = {title: [] for title in engines}
    for _ in range(rounds):
        for title, timings in list(runs.items()):
            if not timings or timings[0].cpu_seconds < PATIENCE:
                warm_memory()
                try:
                    timings.append(engines[title]())
                except Failed as failure:
                    print(f"  {title:20}failed: {failure}", flush=True)
                    del runs[title]
    return runs


def print_times(runs: dict[str, list[Run]], judge: Callable[[Run], str]) -> None:
    seconds = {
        title: statistics.median(run.cpu_seconds for run in timings) for title, timings in runs.items()
    }
    units = {"simkiln": "x", "simkiln, standard": "x", "baseline": "x baseline"}
    for title, timings in runs.items():
        ratios = [
            f"{seconds[title] / seconds[of]:7.2f} {unit}" for of, unit in units.items() if of in seconds
        ]
        print(f"  {title:20}{seconds[title]:8.3f} s{''.join(ratios)}   {judge(timings[0])}", flush=True)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"by default all: {', '.join(WORKLOADS)}")
    parser.add_argument("--baseline", type=Path, metavar="BINARY", help="another simkiln, at its defaults")
    parser.add_argument("--rounds", type=int, default=7, help="the timings of which the median is taken")
    parser.add_argument("--no-peers", action="store_true", help="times only simkiln and any baseline")
    parser.add_argument("--no-files", action="store_true", help="leaves out the cost and sizes of files")
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in WORKLOADS]:
        parser.error(f"{', '.join(unknown)}: expected some of {', '.join(WORKLOADS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> None:
    options, stage_timer = arguments(), build()
    for name in options.workloads or WORKLOADS:
        print(name, flush=True)
        if name in workloads.FORMULAS and not stage_timer:
            print("  skipped: it needs the stage timer, which is not built when SIMKILN is set")
            continue
        scene, engines, peers, judge = contest(name, options.baseline)
        print_times(take_turns(engines if options.no_peers else engines | peers, options.rounds), judge)
        if scene and not options.no_files:
            if stage_timer:
                share = statistics.median(share_outside_the_step(scene) for _ in range(options.rounds))
                print(f"  resolving, building and writing glb and npz: {100 * share:.1f} % of a variant")
            print(f"  files: {file_sizes(scene)}")


if __name__ == "__main__":
    main()
