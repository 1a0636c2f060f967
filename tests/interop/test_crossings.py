"""The IPC Toolkit finds no edge through a triangle, in any frame of cloth that is hard to keep apart."""

import json
import os
from pathlib import Path

import ipctk
import numpy as np
import pytest
from check import run

FLOOR = {"type": "geometry", "subtype": "plane", "size": 40, "physics": "collision"}


def cotton(*operators, **keys):
    return {"type": "softbody", "preset": "cotton", "transform_operators": list(operators), **keys}


def between(start, end):
    return {"distribution_type": "range", "start": start, "end": end}


def edge_drop(**keys):
    sheet = cotton({"translate": [0, 0, 0.7]}, {"rotateX": 3}, size=[0.5, 0, 1], cells=[12, 24], **keys)
    return {"simulation_time": 1, "floor": FLOOR, "sheet": sheet}


def twist():
    """One end is tied to a bar that turns twice, and comes nearer to leave the sheet some slack."""

    def track(first, last):
        return {"keyframes": [{"time": 0, "value": first}, {"time": 1.5, "value": last}]}

    bar = {"type": "geometry", "subtype": "cube", "size": [0.01, 0.3, 0.01], "physics": "kinematic"}
    bar["animation"] = {"translate": track([0.507, 0, 0], [0.3, 0, 0]), "rotateX": track(0, 720)}
    sheet = cotton(size=[1, 0.3, 0], cells=[30, 9], pin_region=[[-1, -1, -1], [-0.499, 1, 1]])
    sheet["attach"] = {"to": "bar", "reach": 0.005}
    return {"simulation_time": 1.6, "bar": bar, "sheet": sheet}


def five_sheets():
    height, turn = "0.25 + 0.08 * $[../index]", "25 * $[../index]"
    sheet = cotton({"translate": [0, 0, height]}, {"rotateZ": turn}, size=[0.5, 0.5, 0], cells=10, count=5)
    ball = {"type": "geometry", "subtype": "sphere", "radius": 0.15, "physics": "collision"}
    return {"simulation_time": 0.8, "floor": FLOOR, "ball": ball, "sheet": sheet}


def sleeve():
    tube = {"kind": "cloth_tube", "radius": 0.08, "axis": [0, 0, 0.5], "cells": [14, 14]}
    sleeve = cotton({"translate": [0, 0, 0.2]}, {"rotateX": 20}, **tube)
    return {"simulation_time": 1, "floor": FLOOR, "sleeve": sleeve}


def random_drops():
    presets = {"distribution_type": "set", "values": ["cotton", "silk", "denim"]}
    pose = [{"translate": [0, 0, 0.45]}, {"rotateXYZ": between([0] * 3, [360] * 3)}]
    sheet = cotton(*pose, size=[0.5, 0.5, 0], cells=8) | {"preset": presets}
    sheet["initial_velocity"] = between([-1, -1, -3], [1, 1, 0])
    shapes = {"distribution_type": "set", "values": ["cube", "sphere", "cone"]}
    thing = {"type": "geometry", "subtype": shapes, "physics": "collision"}
    thing["transform_operators"] = [{"scale": 0.15}]
    return {"variants": 50, "simulation_time": 0.6, "floor": FLOOR, "thing": thing, "sheet": sheet}


def crossed_frames(scene, folder):
    """For each variant: the frames in which ipctk finds a crossing, and the count in the report."""
    (folder / "scene.json").write_text(json.dumps(scene | {"fps": 60}))
    run(os.environ["SIMKILN"], "bake", folder / "scene.json", "-o", folder / "out", "--format", "npz")
    for file in sorted(folder.glob("out/*/states.npz")):
        arrays = np.load(file)
        names = [key.removesuffix("/triangles") for key in arrays if key.endswith("/triangles")]
        points = [arrays[f"{name}/position"].astype(float) for name in names]
        firsts = np.cumsum([0] + [each.shape[1] for each in points[:-1]])
        faces = np.vstack([arrays[f"{name}/triangles"] + at for name, at in zip(names, firsts, strict=True)])
        frames = np.concatenate(points, axis=1)
        mesh = ipctk.CollisionMesh(frames[0], ipctk.edges(faces), faces)
        crossed = [at for at, frame in enumerate(frames) if ipctk.has_intersections(mesh, frame)]
        yield crossed, json.loads(file.with_name("report.json").read_text())["quality"]["crossings"]


@pytest.mark.parametrize("scene", [edge_drop, twist, five_sheets, sleeve, random_drops])
def test_no_frame_has_a_crossing(scene, tmp_path):
    assert list(crossed_frames(scene(), tmp_path)) == [([], 0)] * scene().get("variants", 1)


def test_a_cape_and_a_skirt_never_cross_their_wearer_or_each_other(tmp_path):
    sample = Path(__file__).parents[2] / "samples/cape.yaml"
    assert len(sample.read_text().splitlines()) < 40
    assert list(crossed_frames({"parent_config": str(sample)}, tmp_path)) == [([], 0)]


def test_both_find_the_crossings_of_cloth_with_no_self_contacts(tmp_path):
    [(frames, count)] = crossed_frames(edge_drop(self_contacts=False), tmp_path)
    assert frames and count > 0
