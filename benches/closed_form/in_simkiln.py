"""A system in simkiln, with no solver setting but `accuracy`. Its cost is that of the whole process."""

import math
from pathlib import Path
from typing import Any

import numpy as np

import scenes
from closed_form.system import Body, Hinge, System, Trajectory
from measure import SIMKILN
from states import bake_to_arrays

DEGREE = math.radians(1)


def geometry(body: Body, physics: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": "geometry", "subtype": body.shape, "physics": physics}
    entry["transform_operators"] = [{"translate": body.position}, {"orient": body.orientation}]
    if physics == "rigidbody":
        entry |= {"mass": body.mass, "initial_velocity": body.velocity}
        entry["initial_angular_velocity"] = [spin / DEGREE for spin in body.angular_velocity]
    if body.rolling_friction:
        entry["rolling_friction"] = body.rolling_friction
    if body.shape == "cube":
        return entry | {"size": body.size}
    if body.shape == "cylinder":
        entry["height"] = body.size[2]
    return entry | {"radius": body.size[0] / 2}


def revolute(hinge: Hinge) -> dict[str, Any]:
    entry: dict[str, Any] = {"subtype": "revolute", "anchor": hinge.anchor, "axis": hinge.axis}
    ends = [hinge.body] if hinge.parent is None else [hinge.parent, hinge.body]
    entry |= {f"body{side}": f"body{index}" for side, index in enumerate(ends)}
    if hinge.stiffness:
        gains = {"stiffness": hinge.stiffness * DEGREE, "damping": hinge.damping * DEGREE}
        entry["motor"] = {"position": 0, **gains}
    return entry


def scene_of(system: System) -> scenes.Scene:
    scene: scenes.Scene = {"simulation_time": system.seconds, "fps": system.fps, "gravity": system.gravity}
    scene |= {"friction": system.friction, "restitution": system.restitution}
    if system.floor:
        scene["floor"] = scenes.FLOOR
    scene |= {f"static{index}": geometry(body, "collision") for index, body in enumerate(system.statics)}
    scene |= {f"body{index}": geometry(body, "rigidbody") for index, body in enumerate(system.bodies)}
    joints = [revolute(hinge) for hinge in system.hinges]
    for spring in system.springs:
        pull = {"anchor": spring.anchor, "stiffness": spring.stiffness}
        joints.append({"subtype": "spring", "body0": f"body{spring.body}", **pull})
    for weld in system.welds:
        joints.append({"subtype": "fixed", "body0": f"body{weld.body}", "break_force": weld.break_force})
    return scene | {f"joint{index}": {"type": "joint", **joint} for index, joint in enumerate(joints)}


def simulate(system: System, accuracy: str | None, binary: Path = SIMKILN) -> Trajectory:
    seconds, [arrays] = bake_to_arrays(scenes.at_accuracy(scene_of(system), accuracy), binary)
    names = [str(name) for name in arrays["rigid/names"]]
    moving = [names.index(f"body{index}") for index in range(len(system.bodies))]
    parts = ["position", "orientation", "velocity", "angular_velocity"]
    states = np.concatenate([arrays[f"rigid/{part}"][:, moving] for part in parts], axis=-1)
    return Trajectory.of_states(arrays["time"], states.astype(float), seconds)
