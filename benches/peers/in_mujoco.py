"""MuJoCo's cloth, at the fastest settings found."""

import time
from typing import Any

import mujoco
import numpy as np

import workloads
from workloads import CLOTH_FPS, CLOTH_MASS, CLOTH_PINS, CLOTH_SECONDS, Run


def spaced(numbers: Any) -> str:
    return " ".join(map(str, np.ravel(numbers)))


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
