"""Times a wall that a ball smashes against as many loose boxes, and the cutting of ten times the pieces.

It needs NumPy, and the release that `run` builds. An argument sets the number of rounds.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import scenes
from measure import ROOT, bake

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 3
PIECES = 500
SECONDS = 3
WALL = {"subtype": "cube", "size": [4, 0.2, 2.5], "transform_operators": [{"translate": [0, 0, 1.25]}]}
VASE = {"subtype": "mesh", "path": str(ROOT / "samples" / "assets" / "vase.obj")}


def breakable(shape: scenes.Scene, pieces: int, strength: float = 3e6) -> scenes.Scene:
    fracture = {"pieces": pieces, "strength": strength}
    return {"type": "geometry", "physics": "rigidbody", "density": 2300, "fracture": fracture, **shape}


def smashed(strength: float) -> scenes.Scene:
    ball = {"type": "geometry", "subtype": "sphere", "radius": 0.4, "physics": "rigidbody", "density": 7800}
    ball |= {"initial_velocity": [0, 15, 0], "transform_operators": [{"translate": [0, -1.5, 1.2]}]}
    return {
        "simulation_time": SECONDS,
        "floor": {**scenes.FLOOR, "size": 400},
        "wall": breakable(WALL, PIECES, strength),
        "ball": ball,
    }


def loose_boxes() -> scenes.Scene:
    """Each has the volume of a shard. They fall into a heap about as wide as the wall's rubble."""
    box = {"count": PIECES, "type": "geometry", "subtype": "cube", "size": 0.16, "physics": "rigidbody"}
    box |= {"placement": {"region": [[-2, -1, 0], [2, 1, 2.5]]}}
    return {"simulation_time": SECONDS, "floor": {**scenes.FLOOR, "size": 400}, "box": box}


def cost(scene: scenes.Scene) -> tuple[float, int]:
    """The least CPU time of the rounds, and how many different speeds its bodies had at once at the most."""
    times = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            times.append(bake(scene, Path(scratch), "--format", "npz", "--jobs", 1).cpu_seconds)
            spins = np.load(Path(scratch) / "000000" / "states.npz")["rigid/angular_velocity"]
    return min(times), max(len(np.unique(frame, axis=0)) for frame in spins)


def main() -> None:
    loose, _ = cost(loose_boxes())
    print(f"{PIECES} loose boxes: {loose:.2f} s")
    for strength in (3e6, 1e5):
        seconds, moving = cost(smashed(strength))
        print(
            f"a wall of {strength:.0e} Pa: {seconds:.2f} s, {seconds / loose:.1f} x, in {moving} fragments",
            flush=True,
        )
    for name, shape in (("wall", WALL), ("vase", VASE)):
        few, many = (
            cost({"simulation_time": 0, "it": breakable(shape, n)})[0] for n in (PIECES, 10 * PIECES)
        )
        print(
            f"cutting the {name} in {PIECES}: {few:.3f} s; ten times the pieces: {many / few:.1f} x",
            flush=True,
        )


if __name__ == "__main__":
    main()
