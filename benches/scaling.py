"""Bakes ten times the bodies, frames, cloth particles, particles and variants, and compares the cost.

It needs NumPy, and the release that `run` builds. An argument sets the number of rounds.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import scenes
from measure import Cost, bake

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 3


def bodies(count: int, **settings: object) -> scenes.Scene:
    """One to the square metre, whatever their number."""
    reach = 0.5 * count**0.5
    shape = {"distribution_type": "set", "values": ["cube", "cylinder", "sphere"]}
    body = {"count": count, "type": "geometry", "subtype": shape, "physics": "rigidbody"}
    body |= {"placement": {"region": [[-reach, -reach, 0], [reach, reach, 2]]}}
    body |= {"transform_operators": [{"scale": 0.25}]}
    return {"simulation_time": 2, "floor": {**scenes.FLOOR, "size": 4000}, "body": body, **settings}


def dust(posts: int) -> scenes.Scene:
    """Particles land on a floor, far from some posts."""
    position = ["4 * random() - 2", "4 * random() - 2", "0.1 + random()"]
    post = {
        "count": posts,
        "type": "geometry",
        "subtype": "cube",
        "size": [0.1, 0.1, 1],
        "physics": "collision",
    }
    post |= {"transform_operators": [{"translate": ["50 + $[../index] % 40", "$[../index] // 40", 0.5]}]}
    particles = {"type": "particles", "number": 20_000, "radius": 0.01, "position": position}
    return {
        "simulation_time": 2,
        "fps": 5,
        "floor": {**scenes.FLOOR, "size": 20},
        "dust": particles,
        "post": post,
    }


CASES: dict[str, tuple[int, Callable[[int], scenes.Scene]]] = {
    "bodies": (1000, bodies),
    "frames": (600, lambda frames: bodies(100, simulation_time=frames / 30)),
    "cloth particles": (1024, lambda number: scenes.cloth(round(number**0.5))),
    "particles": (100_000, lambda number: scenes.particles("attractor", number)),
    "variants": (100, lambda variants: bodies(20, variants=variants)),
}


def cost(scene: scenes.Scene, jobs: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        return bake(scene, Path(scratch), "--format", "glb,npz", "--jobs", jobs)


def quickest(bakes: list[tuple[scenes.Scene, int]]) -> list[Cost]:
    """Of several rounds, since a busy machine or disk only ever adds time."""
    rounds = [[cost(scene, jobs) for scene, jobs in bakes] for _ in range(ROUNDS)]
    return [min(repeats, key=lambda run: run.seconds) for repeats in zip(*rounds, strict=True)]


def main() -> None:
    for name, (count, scene) in CASES.items():
        small, large, shared = quickest([(scene(count), 1), (scene(10 * count), 1), (scene(10 * count), 2)])
        print(
            f"{count:7} {name:16}{small.cpu_seconds:6.2f} s {small.megabytes:5.0f} MB; ten times:"
            f"{large.cpu_seconds / small.cpu_seconds:5.1f} x the time,"
            f"{large.megabytes:5.0f} MB,"
            f"{large.seconds / shared.seconds:5.2f} x as fast on two threads",
            flush=True,
        )
    alone, among = quickest([(dust(0), 1), (dust(1000), 1)])
    print(f"1000 far posts: {among.cpu_seconds / alone.cpu_seconds:.2f} x the time of particles without them")


if __name__ == "__main__":
    main()
