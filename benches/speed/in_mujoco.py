"""MuJoCo's set-up and loop, with the states kept in memory. Its ball joints limit twist with swing."""

import time
from typing import Any

import mujoco
import numpy as np

from peers.in_mujoco import spaced
from speed.rotations import inverse, product, rotated, within
from speed.workload import Body, Joint, Settings, Variant, Workload
from workloads import Failed, Run

GRID: dict[str, list[object]] = {
    "steps_per_second": [120, 180, 240, 360, 480, 720, 960, 1440, 1920, 2880, 3840, 5760, 7680],
    # A contact's time constant, in steps. MuJoCo allows no fewer than two.
    "time_constant": [5, 3, 2],
    # The first two numbers of `solimp`, from MuJoCo's default to a much harder contact.
    "impedance": [[0.9, 0.95], [0.95, 0.99], [0.99, 0.999], [0.999, 0.9999]],
    "solver": ["Newton", "CG"],
    "tolerance": [1e-6, 1e-4, 1e-3],
    "iterations": [100, 20, 5],
    # The last is the speed at which the other engines let bodies sleep.
    "sleep_tolerance": [1e-4, 1e-2, 0.05],
}
FOR_JOINTS: dict[str, list[object]] = {"integrator": ["Euler", "implicitfast"]}
OF_CONTACTS = ["time_constant", "impedance"]
# Where a search begins. What is left out has its first value.
START: Settings = {"steps_per_second": 240}


def geoms(body: Body) -> str:
    return "".join(
        f'<geom type="{"box" if part.subtype == "cube" else part.subtype}" size="{spaced(part.sizes)}"'
        f' pos="{spaced(part.offset)}"/>'
        for part in body.parts
    )


def joint_element(joint: Joint, child: Body) -> str:
    place = f'pos="{spaced(within(child.pose, joint.anchor))}"'
    if len(joint.limits) == 1:
        return f'<joint type="ball" {place} range="0 {joint.limits[0]}"/>'
    axis = rotated(inverse(child.pose[3:]), joint.axis)
    return f'<joint {place} axis="{spaced(axis)}" range="{spaced(joint.limits)}"/>'


def body_element(variant: Variant, at: int, joints: list[Joint], parent: Joint | None = None) -> str:
    body, inner = variant.bodies[at], "<freejoint/>"
    position, rotation = body.pose[:3], body.pose[3:]
    if parent:
        base, inner = variant.bodies[parent.bodies[0]].pose, joint_element(parent, body)
        position, rotation = within(base, position), product(inverse(base[3:]), rotation)
    children = [body_element(variant, j.bodies[1], joints, j) for j in joints if j.bodies[0] == at]
    return (
        f'<body name="{at}" pos="{spaced(position)}" quat="{spaced(rotation)}">'
        f"{inner}{geoms(body)}{''.join(children)}</body>"
    )


def model_of(variant: Variant, joints: list[Joint], more: str) -> Any:
    roots = sorted(set(range(len(variant.bodies))) - {joint.bodies[1] for joint in joints})
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><compiler angle="radian"/><size memory="{max(16, len(variant.bodies))}M"/>{more}'
        '<worldbody><geom type="plane" size="0 0 1"/>'
        f"{''.join(body_element(variant, at, joints) for at in roots)}</worldbody></mujoco>"
    )


def loose_model(variant: Variant) -> Any:
    """Every body is free, so that it can be put anywhere. Those that a joint connects do not collide."""
    pairs = "".join(f'<exclude body1="{j.bodies[0]}" body2="{j.bodies[1]}"/>' for j in variant.joints)
    return model_of(variant, [], f"<contact>{pairs}</contact>")


def run(work: Workload, settings: Settings, cpu_limit: float) -> Run:
    # It would write its warnings to a file in the working folder. They are read from its data instead.
    mujoco.set_mju_user_warning(lambda _: None)
    rate = settings["steps_per_second"]
    named = {key: value for key, value in settings.items() if key not in OF_CONTACTS + ["steps_per_second"]}
    attributes = " ".join(f'{key}="{value}"' for key, value in named.items())
    options = (
        f'<option timestep="{1 / rate}" {attributes}>'
        '<flag sleep="enable"/></option><default><geom density="1000" friction="0.5"'
        f' solref="{settings["time_constant"] / rate} 1"'
        f' solimp="{spaced(settings["impedance"])} 0.001"/></default>'
    )
    start, results = time.process_time(), []
    for variant in work.variants:
        model = model_of(variant, variant.joints, options)
        data, ids = mujoco.MjData(model), [model.body(str(at)).id for at in range(len(variant.bodies))]
        frames, order = np.empty((work.frames, len(ids), 7)), np.array(ids)
        for frame in frames:
            mujoco.mj_step(model, data, nstep=rate // work.fps)
            mujoco.mj_kinematics(model, data)
            frame[:, :3], frame[:, 3:] = data.xpos[order], data.xquat[order]
            if time.process_time() - start > cpu_limit:
                raise Failed("too slow")
        if data.warning.number.any():
            raise Failed("MuJoCo warned of instability or a full buffer")
        results.append(frames)
    return Run(time.process_time() - start, results)
