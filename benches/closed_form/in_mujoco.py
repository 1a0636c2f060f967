"""A system in MuJoCo, at its defaults: steps of 2 ms, Euler, the Newton solver, and no sleep.

Only what the physics asks for is set:

- Every geom has the pair's friction, since MuJoCo takes the larger. Frictionless ones have `condim` 1.
- Friction cones are elliptic where a body starts sliding or rolling, since the default pyramids
  misjudge the distance. Elsewhere they stay pyramids, with which stacks sink less.
- MuJoCo has no restitution. A bounce is a direct `solref`, with the stiffness of the default contact
  and the damping that gives the coefficient.
- Rolling friction is `condim` 6, with the coefficient times the radius.
- A spring is a tendon, and a servo is a hinge's own stiffness and damping. No joint can break.
"""

import math
import time

import mujoco
import numpy as np

from closed_form.geometry import axes_of
from closed_form.system import Body, System, Trajectory, Unsupported
from peers.in_mujoco import spaced
from workloads import Failed

# From the default time constant of 0.02 s. Stiffer contacts last too few steps to keep their energy.
BOUNCE_STIFFNESS = 1 / 0.02**2


def contact_settings(system: System) -> str:
    settings = f'friction="{system.friction} 0 0" condim="{3 if system.friction else 1}"'
    if system.restitution:
        # The damping ratio at which a linear spring gives back this share of the speed.
        decay = -math.log(system.restitution)
        damping = 2 * math.sqrt(BOUNCE_STIFFNESS) * decay / math.hypot(math.pi, decay)
        settings += f' solref="{-BOUNCE_STIFFNESS} {-damping}"'
    return settings


def geom(body: Body, system: System) -> str:
    x, y, z = (length / 2 for length in body.size)
    shapes = {"cube": ("box", [x, y, z]), "sphere": ("sphere", [x]), "cylinder": ("cylinder", [x, z])}
    kind, sizes = shapes[body.shape]
    text = f'type="{kind}" size="{spaced(sizes)}" mass="{body.mass}"'
    if body.rolling_friction:
        text += f' condim="6" friction="{system.friction} 0 {body.rolling_friction * x}"'
    return f"<geom {text}/>"


def subtrees(system: System, parent: int | None) -> str:
    """The bodies that hang from one body, or from the world. Positions are relative to the parent."""
    hinges = {hinge.body: hinge for hinge in system.hinges}
    origin = (0, 0, 0) if parent is None else system.bodies[parent].position
    text = ""
    for index, body in enumerate(system.bodies):
        hinge, joint = hinges.get(index), "<freejoint/>"
        if (hinge.parent if hinge else None) != parent:
            continue
        if hinge:
            joint = (
                f'<joint pos="{spaced(np.subtract(hinge.anchor, body.position))}" axis="{spaced(hinge.axis)}"'
                f' stiffness="{hinge.stiffness}" damping="{hinge.damping}"/>'
            )
        text += (
            f'<body name="body{index}" pos="{spaced(np.subtract(body.position, origin))}"'
            f' quat="{spaced(body.orientation)}">{joint}{geom(body, system)}<site name="centre{index}"/>'
            f"{subtrees(system, index)}</body>"
        )
    return text


def model_text(system: System) -> str:
    world, tendons = '<geom type="plane" size="0 0 1"/>' * system.floor, ""
    for body in system.statics:
        pose = f'pos="{spaced(body.position)}" quat="{spaced(body.orientation)}"'
        world += f"<body {pose}>{geom(body, system)}</body>"
    for index, spring in enumerate(system.springs):
        world += f'<site name="anchor{index}" pos="{spaced(spring.anchor)}"/>'
        ends = f'<site site="anchor{index}"/><site site="centre{spring.body}"/>'
        tendons += f'<spatial stiffness="{spring.stiffness}">{ends}</spatial>'
    slides = any(any(body.velocity) for body in system.bodies)
    return (
        f'<mujoco><option gravity="0 0 {-system.gravity}" cone="{"elliptic" if slides else "pyramidal"}"/>'
        f"<default><geom {contact_settings(system)}/></default>"
        f"<worldbody>{world}{subtrees(system, None)}</worldbody><tendon>{tendons}</tendon></mujoco>"
    )


def simulate(system: System) -> Trajectory:
    if system.welds:
        raise Unsupported("MuJoCo's constraints have no force limit")
    # Warnings would otherwise be logged to a file in the working folder.
    warnings: list[str] = []
    mujoco.set_mju_user_warning(warnings.append)

    start = time.process_time()
    model = mujoco.MjModel.from_xml_string(model_text(system))
    data = mujoco.MjData(model)
    ids = [model.body(f"body{index}").id for index in range(len(system.bodies))]
    for body_id, body in zip(ids, system.bodies, strict=True):
        if model.body_dofnum[body_id] == 6:
            # A free joint's spin is in the body's axes.
            spin = axes_of(np.array(body.orientation)) @ body.angular_velocity
            data.qvel[model.body_dofadr[body_id] :][:6] = [*body.velocity, *spin]
    steps, frames = system.frame_steps(model.opt.timestep), []
    for count in np.diff(steps, prepend=0):
        if count:
            mujoco.mj_step(model, data, nstep=int(count))
        frames.append((data.qpos.copy(), data.qvel.copy()))
    seconds = time.process_time() - start
    if warnings:
        raise Failed(warnings[0])

    states = np.empty((len(frames), len(ids), 13))
    for frame, (qpos, qvel) in zip(states, frames, strict=True):
        data.qpos[:], data.qvel[:] = qpos, qvel
        for stage in mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel:
            stage(model, data)
        for state, body_id in zip(frame, ids, strict=True):
            twist = np.empty(6)
            mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, body_id, twist, 0)
            state[:] = [*data.xpos[body_id], *data.xquat[body_id], *twist[3:], *twist[:3]]
    return Trajectory.of_states(steps * model.opt.timestep, states, seconds)
