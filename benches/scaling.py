"""Bakes ten times the bodies, links, frames, cloth particles, particles and variants, and compares the cost.

It needs NumPy, and the release that `run` builds. The first argument sets the number of rounds, and a second
keeps only the cases with that word in their names.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import scenes
from measure import Cost, bake

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 3
WORD = sys.argv[2] if len(sys.argv) > 2 else ""


def bodies(count: int, **settings: object) -> scenes.Scene:
    """One to the square metre, whatever their number."""
    reach = 0.5 * count**0.5
    shape = {"distribution_type": "set", "values": ["cube", "cylinder", "sphere"]}
    body = {"count": count, "type": "geometry", "subtype": shape, "physics": "rigidbody"}
    body |= {"placement": {"region": [[-reach, -reach, 0], [reach, reach, 2]]}}
    body |= {"transform_operators": [{"scale": 0.25}]}
    return {"simulation_time": 2, "floor": {**scenes.FLOOR, "size": 4000}, "body": body, **settings}


def chain(links: int) -> scenes.Scene:
    """It hangs by one end and is let go from the side. Each link is 10 cm long."""
    link = {"count": links, "type": "geometry", "subtype": "capsule", "radius": 0.02, "height": 0.05}
    link |= {"transform_operators": [{"translate": ["0.1 * $[index] + 0.05", 0, 0]}, {"rotateY": 90}]}
    ball = {"type": "joint", "subtype": "spherical", "body0": "link_0", "anchor": [0, 0, 0]}
    pin = {"count": links - 1, "next": "$[index] + 1", "body0": "link_$[index]", "body1": "link_$[next]"}
    return {
        "simulation_time": 2,
        "link": link | {"physics": "rigidbody"},
        "top": ball,
        "pin": ball | pin | {"anchor": ["0.1 * $[next]", 0, 0]},
    }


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
    "links, a short chain": (20, chain),
    "links, a long chain": (100, chain),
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
        if WORD not in name:
            continue
        small, large, shared = quickest([(scene(count), 1), (scene(10 * count), 1), (scene(10 * count), 2)])
        print(
            f"{count:7} {name:21}{small.cpu_seconds:6.2f} s {small.megabytes:5.0f} MB; ten times:"
            f"{large.cpu_seconds / small.cpu_seconds:5.1f} x the time,"
            f"{large.megabytes:5.0f} MB,"
            f"{large.seconds / shared.seconds:5.2f} x as fast on two threads",
            flush=True,
        )
    if WORD in "posts":
        alone, among = quickest([(dust(0), 1), (dust(1000), 1)])
        print(f"1000 far posts: {among.cpu_seconds / alone.cpu_seconds:.2f} x the time without them")


if __name__ == "__main__":
    main()
