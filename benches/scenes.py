"""The workloads as simkiln scenes, at its default settings unless given an accuracy."""

from typing import Any

import workloads
from workloads import EVERY, FORMULAS, GOLDEN_ANGLE, NUMBER, STEP, STEPS

Scene = dict[str, Any]

FLOOR = {"type": "geometry", "subtype": "plane", "physics": "collision", "size": 40}
ACCURACIES = ["draft", "standard", "exact"]


def at_accuracy(scene: Scene, accuracy: str | None) -> Scene:
    return {**scene, "accuracy": accuracy} if accuracy else scene


def cloth(side: int = workloads.CLOTH_SIDE) -> Scene:
    sheet = {"type": "softbody", "kind": "cloth", "size": [1, 1, 0], "cells": side - 1}
    sheet |= {"mass": workloads.CLOTH_MASS, "pinned": [0, side - 1], "max_stretch": 0.07}
    # A free body that touches nothing, which must not slow the sheet.
    ball = {"type": "geometry", "subtype": "sphere", "physics": "rigidbody"}
    bodies = {"sheet": sheet, "ball": ball | {"transform_operators": [{"translate": [5, 0, 0]}]}}
    return {"simulation_time": workloads.CLOTH_SECONDS, "fps": workloads.CLOTH_FPS, **bodies}


def particles(name: str, number: int = NUMBER) -> Scene:
    radius, angle = "(5 + 5 * (i + 0.5) / n)", f"({GOLDEN_ANGLE} * i)"
    swarm = {
        "type": "particles",
        "number": number,
        "position": [f"{radius} * cos{angle}", f"{radius} * sin{angle}", "2 * (i + 0.5) / n - 1"],
        "velocity": [f"-sqrt(100 / {radius}) * sin{angle}", f"sqrt(100 / {radius}) * cos{angle}", 0],
        "forces": [{"vec": FORMULAS[name]}],
    }
    clock = {"simulation_time": STEPS * STEP, "fps": 1 / STEP / EVERY, "steps_per_second": 1 / STEP}
    return {"gravity": 0, **clock, "swarm": swarm}
