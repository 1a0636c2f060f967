"""A workload's bodies and joints as simkiln resolves its YAML, so that all engines start alike.

Z is up and gravity is 9.81. Bodies have density 1000 and friction 0.5, with no bounce or damping.
"""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from measure import SIMKILN, bake
from workloads import Floats

FOLDER = Path(__file__).parent
Settings = dict[str, Any]


@dataclass
class Part:
    subtype: str
    # A cube's three half sizes, or a radius and then half the length along Z.
    sizes: list[float]
    offset: list[float]


@dataclass
class Body:
    parts: list[Part]
    # A position, and then a quaternion with w first.
    pose: Floats


@dataclass
class Joint:
    """A revolute joint has two limits, and a spherical one the angle of its cone. All are in radians."""

    bodies: list[int]
    anchor: Floats
    axis: Floats
    limits: Floats


@dataclass
class Variant:
    bodies: list[Body]
    joints: list[Joint]


@dataclass
class Workload:
    file: Path
    variants: list[Variant]
    frames: int
    fps: int

    @property
    def has_joints(self) -> bool:
        return any(variant.joints for variant in self.variants)


def part(entry: dict[str, Any], scale: float, offset: list[float]) -> Part:
    sizes = [entry.get("radius", 0.5), entry.get("height", 1) / 2]
    if entry["subtype"] == "cube":
        sizes = [side / 2 for side in entry.get("size", [1, 1, 1])]
    sizes = sizes[:1] if entry["subtype"] == "sphere" else sizes
    return Part(entry["subtype"], [size * scale for size in sizes], offset)


def parts(entry: dict[str, Any], scale: float) -> list[Part]:
    if "parts" not in entry:
        return [part(entry, scale, [0, 0, 0])]
    unmoved = [{"translate": [0, 0, 0]}]
    return [
        part(each, scale, each.get("transform_operators", unmoved)[0]["translate"])
        for each in entry["parts"].values()
    ]


def poses(arrays: Any) -> Floats:
    """Of each body in each frame, without the floor."""
    both = [arrays["rigid/position"], arrays["rigid/orientation"]]
    return np.concatenate(both, axis=-1, dtype=float)[:, 1:]


def variant(entries: dict[str, Any], arrays: Any) -> Variant:
    names, scales = list(arrays["rigid/names"][1:]), arrays["rigid/scale"][1:, 0].tolist()
    bodies = [
        Body(parts(entries[name], scale), pose)
        for name, scale, pose in zip(names, scales, poses(arrays)[0], strict=True)
    ]
    joints = [
        Joint(
            [names.index(entry["body0"]), names.index(entry["body1"])],
            np.array(entry["anchor"], float),
            np.array(entry["axis"], float),
            np.radians(np.ravel(entry["limits"])),
        )
        for entry in map(entries.__getitem__, arrays.get("joints/names", []))
    ]
    return Variant(bodies, joints)


def load(name: str) -> Workload:
    file, variants = FOLDER / f"{name}.yaml", []
    with tempfile.TemporaryDirectory() as scratch:
        bake(file, Path(scratch), "--format", "npz", "--set", "simulation_time=0")
        for index, states in enumerate(sorted(Path(scratch).glob("*/states.npz"))):
            command = [str(SIMKILN), "resolve", "--json", "--variant", str(index), str(file)]
            entries = json.loads(subprocess.check_output(command))
            variants.append(variant(entries, np.load(states)))
    return Workload(file, variants, entries["simulation_time"] * entries["fps"], entries["fps"])
