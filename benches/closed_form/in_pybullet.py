"""A system in PyBullet, at its defaults: 240 steps a second, 50 solver iterations, and no sleep.

Only what the physics asks for is set:

- The default damping and joint motors are off, and inertias are those of the true shapes.
- Each body has the square root of the pair's friction and restitution, since Bullet multiplies them.
- Free bodies are in maximal coordinates, which is faster and on most scenes more accurate than the
  default of a multibody each. Hinged bodies are links of one multibody.
- Rolling friction is the coefficient times the radius, over the floor's friction, by which Bullet
  multiplies it.
- A spring's force and a servo's torque are applied from Python in each step, which counts as cost.
- A joint that breaks is a constraint capped at that force, and removed once it reaches the cap.
"""

import math
import time

import numpy as np
import pybullet as bullet

from closed_form.system import Body, Hinge, System, Trajectory

SHAPES = {"cube": bullet.GEOM_BOX, "sphere": bullet.GEOM_SPHERE, "cylinder": bullet.GEOM_CYLINDER}
STEP = 1 / 240
BASE, UNTURNED = -1, (0, 0, 0, 1)
# A body's id, and a link's index in it.
Handle = tuple[int, int]


def shape_of(body: Body) -> int:
    halves = [length / 2 for length in body.size]
    return int(bullet.createCollisionShape(SHAPES[body.shape], halves[0], halves, body.size[2]))


def set_material(handle: Handle, system: System) -> None:
    friction, restitution = math.sqrt(system.friction), math.sqrt(system.restitution)
    bullet.changeDynamics(*handle, lateralFriction=friction, restitution=restitution)
    bullet.changeDynamics(*handle, linearDamping=0, angularDamping=0)


def add_body(body: Body, mass: float, maximal: bool) -> Handle:
    turn = np.roll(body.orientation, -1)
    body_id = bullet.createMultiBody(
        mass, shape_of(body), -1, body.position, turn, useMaximalCoordinates=maximal
    )
    bullet.resetBaseVelocity(body_id, body.velocity, body.angular_velocity)
    return body_id, BASE


def add_tree(system: System) -> dict[int, Handle]:
    """All hinged bodies, as links on one fixed base. A link's frame lies at its hinge."""
    hinges, count = system.hinges, len(system.hinges)
    bodies = [system.bodies[hinge.body] for hinge in hinges]
    centres = [np.subtract(system.bodies[hinge.body].position, hinge.anchor) for hinge in hinges]
    links: dict[int | None, int] = {hinge.body: index + 1 for index, hinge in enumerate(hinges)}
    links[None] = 0
    anchors = [(0, 0, 0), *(hinge.anchor for hinge in hinges)]
    body_id = bullet.createMultiBody(
        linkMasses=[body.mass for body in bodies],
        linkCollisionShapeIndices=[-1] * count,
        linkVisualShapeIndices=[-1] * count,
        linkPositions=[np.subtract(hinge.anchor, anchors[links[hinge.parent]]) for hinge in hinges],
        linkOrientations=[UNTURNED] * count,
        linkInertialFramePositions=centres,
        linkInertialFrameOrientations=[UNTURNED] * count,
        linkParentIndices=[links[hinge.parent] for hinge in hinges],
        linkJointTypes=[bullet.JOINT_REVOLUTE] * count,
        linkJointAxis=[hinge.axis for hinge in hinges],
    )
    set_material((body_id, BASE), system)
    # Each joint starts with a motor that brakes it.
    bullet.setJointMotorControlArray(body_id, range(count), bullet.VELOCITY_CONTROL, forces=[0] * count)
    return {hinge.body: (body_id, index) for index, hinge in enumerate(hinges)}


def build(system: System) -> list[Handle]:
    bullet.setGravity(0, 0, -system.gravity)
    # Only a multibody can be constrained to the world.
    maximal = not system.welds
    fixed = [add_body(body, 0, maximal) for body in system.statics]
    if system.floor:
        plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
        fixed.append((bullet.createMultiBody(0, plane, useMaximalCoordinates=maximal), BASE))
    links = add_tree(system) if system.hinges else {}
    handles = [links.get(at) or add_body(body, body.mass, maximal) for at, body in enumerate(system.bodies)]
    for handle in fixed + handles:
        set_material(handle, system)
    for handle, body in zip(handles, system.bodies, strict=True):
        # An inertia that is given without the mass freezes the body.
        bullet.changeDynamics(*handle, mass=body.mass, localInertiaDiagonal=body.inertia.tolist())
        if body.rolling_friction:
            lever = body.rolling_friction * body.size[0] / 2
            bullet.changeDynamics(*handle, rollingFriction=lever / math.sqrt(system.friction))
    return handles


def add_welds(system: System, handles: list[Handle]) -> dict[int, float]:
    """Each constraint, with the force at which it is to be removed."""
    welds = {}
    for weld in system.welds:
        centre, origin = system.bodies[weld.body].position, (0, 0, 0)
        constraint_id = bullet.createConstraint(
            *handles[weld.body], -1, -1, bullet.JOINT_FIXED, origin, origin, centre
        )
        bullet.changeConstraint(constraint_id, maxForce=weld.break_force)
        welds[constraint_id] = weld.break_force
    return welds


def drive(hinge: Hinge, handle: Handle) -> None:
    angle, speed, *_ = bullet.getJointState(*handle)
    torque = -hinge.stiffness * angle - hinge.damping * speed
    bullet.setJointMotorControl2(*handle, bullet.TORQUE_CONTROL, force=torque)


def step(system: System, handles: list[Handle], welds: dict[int, float]) -> None:
    for hinge in system.hinges:
        if hinge.stiffness:
            drive(hinge, handles[hinge.body])
    for spring in system.springs:
        centre = state_of(handles[spring.body])[:3]
        slack = math.dist(system.bodies[spring.body].position, spring.anchor) / math.dist(
            centre, spring.anchor
        )
        force = spring.stiffness * (1 - slack) * np.subtract(spring.anchor, centre)
        bullet.applyExternalForce(*handles[spring.body], force, centre, bullet.WORLD_FRAME)
    bullet.stepSimulation()
    for constraint_id, limit in list(welds.items()):
        # A capped force may be rounded to just under its cap.
        if math.hypot(*bullet.getConstraintState(constraint_id)[:3]) > 0.999 * limit:
            bullet.removeConstraint(constraint_id)
            del welds[constraint_id]


def state_of(handle: Handle) -> list[float]:
    body_id, link = handle
    if link == BASE:
        position, turn = bullet.getBasePositionAndOrientation(body_id)
        velocity, spin = bullet.getBaseVelocity(body_id)
    else:
        position, turn, *_, velocity, spin = bullet.getLinkState(body_id, link, 1, computeForwardKinematics=1)
    return [*position, turn[3], *turn[:3], *velocity, *spin]


def simulate(system: System) -> Trajectory:
    bullet.connect(bullet.DIRECT)
    try:
        start, handles = time.process_time(), build(system)
        welds, steps, frames = add_welds(system, handles), system.frame_steps(STEP), []
        for count in np.diff(steps, prepend=0):
            for _ in range(int(count)):
                step(system, handles, welds)
            frames.append([state_of(handle) for handle in handles])
        seconds = time.process_time() - start
    finally:
        bullet.disconnect()
    return Trajectory.of_states(steps * STEP, np.array(frames), seconds)
