"""MuJoCo at the fastest settings found for each workload. It also measures every engine's overlap."""

import time
from typing import Any

import mujoco
import numpy as np

import workloads
from workloads import CLOTH_FPS, CLOTH_MASS, CLOTH_PINS, CLOTH_SECONDS, Body, Floats, Rigid, Run

STEPS_PER_SECOND = 240
# Each shape's name here, and how many sizes it takes.
SHAPES = {"cube": ("box", 3), "sphere": ("sphere", 1), "cylinder": ("cylinder", 2)}


def spaced(numbers: Any) -> str:
    return " ".join(map(str, np.ravel(numbers)))


def model_of(bodies: list[Body], sleeps: bool) -> Any:
    parts = "".join(
        f'<body pos="{spaced(body.position)}" quat="{spaced(body.orientation)}"><freejoint/>'
        f'<geom type="{SHAPES[body.shape][0]}" size="{spaced([body.size / 2] * SHAPES[body.shape][1])}"/>'
        "</body>"
        for body in bodies
    )
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><size memory="{max(16, len(bodies))}M"/><option timestep="{1 / STEPS_PER_SECOND}"'
        f' solver="Newton" tolerance="1e-6"><flag sleep="{"enable" if sleeps else "disable"}"/></option>'
        '<default><geom density="1000" friction="0.5"/></default>'
        f'<worldbody><geom type="plane" size="0 0 1"/>{parts}</worldbody></mujoco>'
    )


def rigid(work: Rigid, sleeps: bool) -> Run:
    start, finals = time.process_time(), []
    for bodies in work.variants:
        model = model_of(bodies, sleeps)
        data = mujoco.MjData(model)
        frames = np.empty((work.seconds * work.fps, model.nq))
        for frame in frames:
            mujoco.mj_step(model, data, nstep=STEPS_PER_SECOND // work.fps)
            frame[:] = data.qpos
        finals.append(frames[-1].reshape(-1, 7))
    return Run(time.process_time() - start, finals)


def deepest_overlap(bodies: list[Body], poses: Floats) -> float:
    model = model_of(bodies, sleeps=False)
    data = mujoco.MjData(model)
    data.qpos[:] = poses.ravel()
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return float(-data.contact.dist.min(initial=0))


def cloth() -> Run:
    """An implicit membrane at 60 steps a second, the longest step that holds the sheet."""
    start, (rest, triangles) = time.process_time(), workloads.cloth()
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><size memory="500M"/><option timestep="{1 / CLOTH_FPS / 2}" solver="Newton"'
        ' tolerance="1e-6" integrator="discrete"><flag contact="disable"/></option><worldbody>'
        f'<flexcomp name="sheet" type="direct" dim="2" mass="{CLOTH_MASS}" radius="0.005"'
        f' point="{spaced(rest)}" element="{spaced(triangles)}">'
        '<elasticity young="1e6" poisson="0" thickness="0.001" elastic2d="stretch" damping="0.001"/>'
        f'<contact selfcollide="none"/><pin id="{spaced(CLOTH_PINS)}"/></flexcomp></worldbody></mujoco>'
    )
    data, free = mujoco.MjData(model), np.delete(np.arange(len(rest)), CLOTH_PINS)
    frames = np.repeat(rest[None], CLOTH_SECONDS * CLOTH_FPS + 1, axis=0)
    for frame in frames[1:]:
        mujoco.mj_step(model, data, nstep=2)
        frame[free] += data.qpos.reshape(-1, 3)
    return Run(time.process_time() - start, [frames[:, triangles]])
