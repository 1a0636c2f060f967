"""Times simkiln beside its peers on the same starting states, with the accuracy of each. See `run`.

simkiln's time is the CPU time of its whole process on one thread, writing npz; particles are
recorded to memory, as their peers' are. A peer's is its set-up and loop. The engines take turns,
and each time is the median of its rounds.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import scenes
import workloads
from measure import ROOT, bake, megabytes
from peers import in_mujoco, in_numba, in_numpy, in_pybullet
from workloads import Run

Engines = dict[str, Callable[[], Run]]
ROUNDS = 7
# A peer that takes longer than this in a round is timed only once.
PATIENCE = 10


def bake_to_arrays(scene: scenes.Scene) -> tuple[float, list[dict[str, workloads.Floats]]]:
    with tempfile.TemporaryDirectory() as scratch:
        seconds = bake(scene, Path(scratch), "--format", "npz", "--jobs", 1).cpu_seconds
        return seconds, [dict(np.load(file)) for file in sorted(Path(scratch).glob("*/states.npz"))]


def our_rigid(scene: scenes.Scene) -> Run:
    seconds, variants = bake_to_arrays(scene)
    parts = ["rigid/position", "rigid/orientation"]
    return Run(seconds, [np.hstack([arrays[part][-1, 1:] for part in parts]) for arrays in variants])


def our_cloth() -> Run:
    seconds, [arrays] = bake_to_arrays(scenes.cloth())
    return Run(seconds, [arrays["soft/sheet/position"][:, arrays["soft/sheet/triangles"].astype(int)]])


@cache
def stage_timer() -> str:
    """Builds both programs in one go, so that they share their dependencies."""
    build = "cargo build --quiet --release --bins --bench stages --message-format json"
    made = map(json.loads, subprocess.check_output(build.split(), cwd=ROOT).splitlines())
    return str(next(own["executable"] for own in made if own.get("target", {}).get("name") == "stages"))


def stages(scene: scenes.Scene, writes: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scene.json")
        file.write_text(json.dumps(scene))
        words = [str(file), str(scene.get("variants", 1)), *[scratch] * writes]
        seconds: dict[str, float] = json.loads(subprocess.check_output([stage_timer(), *words]))
    return seconds


def our_particles(scene: scenes.Scene) -> Run:
    made = stages(scene, writes=False)
    return Run(made["prepare"] + made["simulate"], [np.array([made["radius"]])])


def share_outside_the_step(scene: scenes.Scene) -> float:
    warm_memory()
    made = stages(scene, writes=True)
    return 1 - made["simulate"] / (made["prepare"] + made["simulate"] + made["write"])


def overlap(work: workloads.Rigid, run: Run) -> str:
    deepest = max(map(in_mujoco.deepest_overlap, work.variants, run.results))
    return f"overlap {1000 * deepest:.1f} mm, mean height {np.array(run.results)[..., 2].mean():.3f} m"


def stretch(run: Run) -> str:
    [corners] = run.results
    lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=2), axis=-1)
    return f"peak stretch {100 * ((lengths / lengths[0]).max() - 1):.1f} %"


def contest(name: str) -> tuple[scenes.Scene | None, Engines, Callable[[Run], str]]:
    """The scene if its files are to be weighed, the engines with ours first, and the judge."""
    engines: Engines
    if name in workloads.FORMULAS:
        engines = {"simkiln": partial(our_particles, scenes.particles(name))}
        engines |= {"NumPy": partial(in_numpy.particles, name), "numba": partial(in_numba.particles, name)}
        return None, engines, lambda run: f"mean radius {run.results[0].mean():.6g}"
    if name == "cloth32":
        return scenes.cloth(), {"simkiln": our_cloth, "MuJoCo": in_mujoco.cloth}, stretch
    work = workloads.rigid(name)
    engines = {"simkiln": partial(our_rigid, scenes.rigid(work))}
    if name == "drop20":
        engines["MuJoCo"] = partial(in_mujoco.rigid, work, sleeps=False)
    if name == "heap1000":
        engines["PyBullet, sleeping"] = partial(in_pybullet.rigid, work)
    else:
        engines["MuJoCo, sleeping"] = partial(in_mujoco.rigid, work, sleeps=True)
    return scenes.rigid(work), engines, partial(overlap, work)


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


def main() -> None:
    stage_timer()
    for name in sys.argv[1:] or ["drop20", "pile1000", "heap1000", "cloth32", *workloads.FORMULAS]:
        scene, engines, judge = contest(name)
        runs: dict[str, list[Run]] = {title: [] for title in engines}
        for _ in range(ROUNDS):
            for title, engine in engines.items():
                if not runs[title] or runs[title][0].cpu_seconds < PATIENCE:
                    warm_memory()
                    runs[title].append(engine())
        seconds = {title: statistics.median(run.cpu_seconds for run in own) for title, own in runs.items()}
        print(name)
        for title, own in runs.items():
            ratio = seconds[title] / seconds["simkiln"]
            print(f"  {title:20}{seconds[title]:8.3f} s{ratio:7.2f} x   {judge(own[0])}", flush=True)
        if scene:
            share = statistics.median(share_outside_the_step(scene) for _ in range(ROUNDS))
            print(f"  resolving, building and writing glb and npz: {100 * share:.1f} % of a variant")
            print(f"  files: {file_sizes(scene)}")


if __name__ == "__main__":
    main()
