"""Compares what `simkiln check` estimates with what a bake takes, for each kind of content and output.

An estimate must never be low, and above 100 MB it must be at most three times too high. Arguments
choose contents and outputs by name. It needs NumPy, Pillow, ffmpeg, GNU time, and the release that `run`
builds. A pair that `check` refuses, such as `bop` with one label for two shapes, is listed as refused.
"""

import json
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from measure import ROOT, SIMKILN
from scenes import Scene

LARGE, MAX_RATIO = 100e6, 3
BAD_INPUT, MAY_REFUSE = 2, ["vat", "bop"]
OUTPUTS = {name: name for name in ["glb", "gltf", "npz", "parquet", "usda", "usdc", "usdz", "abc", "rgb"]}
OUTPUTS |= {"layers": "depth,normal,instance,semantic,flow", "labels": "tracks,boxes,coco,kitti"}
OUTPUTS |= {"motion": "backward_flow,object_coordinates,amodal,forces,calib,captions", "kubric": "kubric"}
OUTPUTS |= {name: name for name in ["exr", "vat", "bop", "yolo", "mp4"]}
# `yolo` needs every label to be listed.
CLASSES = ["cube", "sphere", "plane", "torus", "cloth", "cuboid", "rope", "particles", "water", "walker"]
SMALL_PICTURES = {"screen_width": 96, "screen_height": 64, "render": {"frames": "0..2", "quality": "draft"}}
CUBE = {"type": "geometry", "subtype": "cube", "size": 0.3}
SPIN = {"distribution_type": "range", "start": [-20] * 3, "end": [20] * 3}


def grid(count: int, gap: float, height: float) -> Scene:
    side = round(count**0.5)
    place = [
        f"($[index] % {side} - {side / 2}) * {gap}",
        f"($[index] // {side} - {side / 2}) * {gap}",
        height,
    ]
    return {"count": count, "transform_operators": [{"translate": place}]}


def frames(count: int) -> Scene:
    """With a step to each frame, so that many frames are quick to make."""
    return {"fps": 240, "simulation_time": (count - 1) / 240}


def bodies(count: int, length: int, gap: float = 0.6, height: float = 900, **keys: object) -> Scene:
    body = CUBE | {"physics": "rigidbody"} | grid(count, gap, height) | keys
    floor = {"type": "geometry", "subtype": "plane", "physics": "collision", "size": 400}
    return frames(length) | {"body": body, "floor": floor}


def stacked(side: int) -> list[Scene]:
    return [{"translate": [f"$[index] // {side**axis} % {side} * 0.3 + 0.15" for axis in range(3)]}]


def heap(side: int) -> Scene:
    """Each cube touches all 26 around it, which is about the most contacts that bodies can have."""
    return bodies(side**3, 4, transform_operators=stacked(side))


def tumbling(side: int) -> Scene:
    """A heap of balls that bursts and bounces, and so begins many contacts."""
    ball = {"type": "geometry", "subtype": "sphere", "radius": 0.15, "physics": "rigidbody"}
    ball_keys = {"count": side**3, "restitution": 0.8, "initial_angular_velocity": SPIN}
    clip = {"fps": 30, "simulation_time": 10, "accuracy": "standard"}
    return heap(side) | clip | {"body": ball | ball_keys | {"transform_operators": stacked(side)}}


def pyramid(size: int) -> Scene:
    wall = {"type": "geometry", "subtype": "pyramid", "pyramid_size": size, "physics": "rigidbody"}
    return bodies(1, 3) | {"wall": wall, "accuracy": "exact"}


def keyframes(count: int, keys: int) -> Scene:
    key = [{"time": at / 10, "value": [f"$[index] / 7 + {at}", at / 3, 1]} for at in range(keys)]
    return bodies(count, 3, physics="kinematic", animation={"translate": {"keyframes": key}})


def stage(folder: Path, count: int) -> Scene:
    cube = """def Xform "c{0}" {{
    def Cube "cube" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {{
        double size = 0.3
        double3 xformOp:translate = ({1}, {2}, 0.15)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }} }}\n"""
    cubes = "".join(cube.format(at, at % 90 * 0.3, at // 90 * 0.3) for at in range(count))
    (folder / "stage.usda").write_text('#usda 1.0\n(\nupAxis = "Z"\nmetersPerUnit = 1\n)\n' + cubes)
    return bodies(1, 3) | {"set": {"type": "stage", "path": "stage.usda"}}


def pendulums(count: int, length: int) -> Scene:
    pivot = grid(count, 0.6, 900.2)["transform_operators"][0]["translate"]
    joint = {"type": "joint", "subtype": "spherical", "body0": "body_$[index]", "anchor": pivot}
    return bodies(count, length, initial_velocity=[0.1, 0, 0]) | {"pin": joint | {"count": count}}


def particles(number: int, length: int, **keys: object) -> Scene:
    dust = {"type": "particles", "number": number, "position": ["random()", "random()", "1 + random()"]}
    return frames(length) | {"dust": dust | {"collide": False} | keys}


def soft(count: int, length: int, **keys: object) -> Scene:
    return frames(length) | {"soft": {"type": "softbody"} | grid(count, 2, 900) | keys}


def sheet(count: int, cells: int, length: int) -> Scene:
    return soft(count, length, preset="cotton", size=[1, 1, 0], cells=cells, self_contacts=False)


def heap_of_cloth() -> Scene:
    pose = [{"translate": [0, 0, 0.7]}, {"rotateX": 3}]
    cloth = {"type": "softbody", "preset": "cotton", "size": [0.5, 0, 1], "cells": [50, 100]}
    floor = {"type": "geometry", "subtype": "plane", "physics": "collision"}
    return {"simulation_time": 0.7, "floor": floor, "soft": cloth | {"transform_operators": pose}}


def mesh(folder: Path, suffix: str, side: int = 500, **keys: object) -> Scene:
    """A torus of twice `side` squared triangles."""
    u, v = np.meshgrid(*[np.linspace(0, 2 * np.pi, side, endpoint=False)] * 2, indexing="ij")
    reach = 1 + 0.3 * np.cos(v)
    points = np.stack([reach * np.cos(u), reach * np.sin(u), 1 + 0.3 * np.sin(v)], -1).reshape(-1, 3)
    a = np.arange(side * side).reshape(side, side)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    with (folder / f"torus.{suffix}").open("wb") as file:
        if suffix == "obj":
            np.savetxt(file, points, "v %.6f %.6f %.6f")
            np.savetxt(file, triangles + 1, "f %d %d %d")
        else:
            rows = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")])
            rows["corners"] = points[triangles]
            file.write(bytes(80) + struct.pack("<I", len(rows)) + rows.tobytes())
    return frames(3) | {"ring": {"type": "geometry", "subtype": "mesh", "path": f"torus.{suffix}"} | keys}


def filled(folder: Path, **keys: object) -> Scene:
    mesh(folder, "obj", side=200)
    return soft(1, 60, kind="volumetric", mesh="torus.obj", cell_size=0.15, **keys)


def noise(path: Path, side: int, seed: int) -> None:
    pixels = np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)
    Image.fromarray(pixels).save(path, compress_level=0)


def textures(folder: Path) -> Scene:
    for index in range(9):
        noise(folder / f"{index}.png", 2048, index)
    return bodies(9, 3, height=1, texture_path="$[index].png")


def sky(folder: Path) -> Scene:
    noise(folder / "sky.png", 4096, 0)
    dome = {"type": "light", "subtype": "dome", "texture_path": "sky.png"}
    return bodies(1, 3, height=1) | {"sky": dome}


def large_pictures(folder: Path) -> Scene:
    """Noise fills the view, which no PNG can make smaller."""
    noise(folder / "noise.png", 2048, 0)
    size = {"screen_width": 2400, "screen_height": 1600, "render": {"frames": "0..1", "quality": "draft"}}
    return bodies(1, 3, height=0, size=[12, 12, 0.3], texture_path="noise.png") | size


def shattered(body: Scene, pieces: int) -> Scene:
    """An event parts every shard at once, so that each is a body among its neighbours."""
    event = {"name": "burst", "when": "t > 0", "actions": ["break"]}
    return body | {"physics": "rigidbody", "fracture": {"pieces": pieces}, "events": [event]}


def shards(count: int, pieces: int, length: int) -> Scene:
    scene = bodies(count, length, gap=4, size=3, initial_angular_velocity=SPIN)
    return scene | {"body": shattered(scene["body"], pieces)}


def broken_mesh(folder: Path) -> Scene:
    scene = mesh(folder, "stl", side=150)
    return scene | {"ring": shattered(scene["ring"], 200)}


def characters(count: int, length: int) -> Scene:
    walker = {"type": "character", "path": str(ROOT / "samples" / "assets" / "walker.glb"), "ease_in": 0}
    return frames(length) | {"walker": walker | grid(count, 2, 0)}


def water(cells: int, length: int) -> Scene:
    sea = {"type": "water", "level": 1, "cells": cells, "waves": {"height": 0.2, "length": 4}}
    return frames(length) | {"sea": sea}


def floating(count: int) -> Scene:
    return bodies(count, 3, height=1, aero={}) | {"sea": {"type": "water", "level": 1, "size": 100}}


def twins(count: int) -> Scene:
    changes = {f"twin{index}": {"gravity": index} for index in range(count)}
    return bodies(400, 400, initial_angular_velocity=SPIN) | {"twins": changes}


def pushes(count: int, length: int) -> Scene:
    return bodies(count, length) | {"push": {"type": "force", "target": "body", "force": [1, 0, 0]}}


def pictures(width: int, height: int) -> Scene:
    """Of every frame."""
    return {"screen_width": width, "screen_height": height, "render": {"quality": "draft", "samples": 1}}


def crowd() -> Scene:
    """Many things are in view in many frames, which is what labels cost by."""
    return bodies(400, 16, gap=0.1, height=0.5, size=0.08) | pictures(320, 240)


CONTENTS: dict[str, Callable[[Path], Scene]] = {
    "bodies": lambda _: bodies(20_000, 3),
    "scenery": lambda _: bodies(30_000, 3, physics="None", color={"distribution_type": "color"}),
    "touching": lambda _: bodies(6400, 4, gap=0.3, height=0.15),
    "heap": lambda _: heap(20),
    "long": lambda _: bodies(400, 2400, initial_angular_velocity=SPIN, initial_velocity=SPIN),
    "tumbling": lambda _: tumbling(8),
    "pyramids": lambda _: pyramid(120),
    "keyframes": lambda _: keyframes(1000, 100),
    "stage": lambda folder: stage(folder, 8000),
    "compressed": lambda _: bodies(8000, 3) | {"gltf": {"compress": True}},
    "trails": lambda _: bodies(400, 200, initial_velocity=SPIN) | {"overlays": {"trails": True}},
    "arrows": lambda _: particles(200, 1000, count=2, fx="x") | {"overlays": {"forces": "individual"}},
    "joints": lambda _: pendulums(6400, 4),
    "particles": lambda _: particles(240_000, 16),
    "spilled": lambda _: particles(100_000, 140),
    "spray": lambda _: bodies(4, 3, height=1) | particles(1_000_000, 3, collide=True, lifetime=5),
    "nodes": lambda _: particles(1000, 4000),
    "systems": lambda _: particles(2, 4, count=4000),
    "cloth": lambda _: sheet(1, 200, 3),
    "flutter": lambda _: sheet(1, 30, 2000),
    "crumpled": lambda _: heap_of_cloth(),
    "cloths": lambda _: sheet(2500, 3, 3),
    "solid": lambda _: soft(1, 3, preset="jelly", size=[1, 1, 1], cells=24),
    "fem": lambda _: soft(1, 3, preset="jelly", size=[1, 1, 1], cells=16, solver="fem"),
    "ropes": lambda _: soft(50, 100, kind="rope", particles=200),
    "filled": filled,
    "skin": lambda folder: filled(folder, skin=True),
    "obj": lambda folder: mesh(folder, "obj"),
    "stl": lambda folder: mesh(folder, "stl", physics="collision"),
    "concave": lambda folder: mesh(folder, "stl", physics="rigidbody"),
    "textures": textures,
    "sky": sky,
    "pictures": large_pictures,
    "crowd": lambda _: crowd(),
    "video": lambda _: bodies(1, 60, height=1) | pictures(640, 360),
    "shards": lambda _: shards(1, 4000, 4),
    "debris": lambda _: shards(20, 50, 400),
    "broken_mesh": broken_mesh,
    "characters": lambda _: characters(40, 4),
    "walk": lambda _: characters(1, 1500),
    "water": lambda _: water(512, 4),
    "waves": lambda _: water(100, 400),
    "floating": lambda _: floating(1600),
    "twins": lambda _: twins(6),
    "bones": lambda _: water(40, 600) | {"gltf": {"bones": 16}},
    "slow_motion": lambda _: bodies(400, 12, initial_velocity=SPIN) | {"time_scale": 0.01},
    "loop": lambda _: sheet(1, 30, 1000) | {"loop": 2, "warmup": 2},
    "pushes": lambda _: pushes(400, 600),
}


def compare(folder: Path, formats: str) -> list[tuple[float, float]]:
    """The estimate and the measurement, of memory and then of disk. Empty if `check` refuses the pair."""
    words = [str(folder / "scene.json"), "--format", formats, "--jobs", "1"]
    words += ["--set", f"classes={json.dumps(CLASSES)}"] * (formats == "yolo")
    said = subprocess.run([SIMKILN, "check", *words, "--json"], capture_output=True, text=True, check=False)
    if said.returncode == BAD_INPUT and formats in MAY_REFUSE:
        return []
    said.check_returncode()
    estimate = json.loads(said.stdout)
    with tempfile.TemporaryDirectory() as output:
        # A child of this process would start from the peak of this one.
        timed = ["time", "--format=%M", f"--output={output}/peak", str(SIMKILN)]
        subprocess.run([*timed, "bake", *words, "-o", output, "--quiet"], check=True, capture_output=True)
        memory = 1024 * int(Path(output, "peak").read_text())
        disk = sum(file.stat().st_size for file in Path(output, "000000").rglob("*") if file.is_file())
    return [(estimate["memory_bytes"], memory), (estimate["output_bytes"], disk)]


def main() -> int:
    contents = [name for name in CONTENTS if name in sys.argv] or list(CONTENTS)
    outputs = [name for name in OUTPUTS if name in sys.argv] or list(OUTPUTS)
    print("| Content | Output | Memory, MB | Estimate | Disk, MB | Estimate |\n|---|---|---|---|---|---|")
    misses = 0
    for content in contents:
        with tempfile.TemporaryDirectory() as name:
            scene = {"parent_config": "studio", "accuracy": "draft"} | SMALL_PICTURES
            Path(name, "scene.json").write_text(json.dumps(scene | CONTENTS[content](Path(name))))
            for output in outputs:
                pairs = compare(Path(name), OUTPUTS[output])
                cells = [content, output] + ["refused"] * (not pairs)
                for estimate, measured in pairs:
                    misses_it = not measured <= estimate <= MAX_RATIO * max(measured, LARGE)
                    misses += misses_it
                    cells += [f"{measured / 1e6:.2f}", f"{estimate / measured:.2f} x" + " MISS" * misses_it]
                print(f"| {' | '.join(cells)} |", flush=True)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
