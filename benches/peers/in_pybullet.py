"""PyBullet with plain rigid bodies that may sleep, at 240 steps a second."""

import time

import numpy as np
import pybullet as bullet

from workloads import Body, Rigid, Run

STEPS_PER_SECOND = 240
# Bullet multiplies the friction of the two sides.
FRICTION = 0.5**0.5
SHAPES = {"cube": bullet.GEOM_BOX, "sphere": bullet.GEOM_SPHERE, "cylinder": bullet.GEOM_CYLINDER}


def build(bodies: list[Body]) -> list[int]:
    bullet.resetSimulation()
    bullet.setGravity(0, 0, -9.81)
    bullet.setPhysicsEngineParameter(fixedTimeStep=1 / STEPS_PER_SECOND, deterministicOverlappingPairs=1)
    plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
    bullet.changeDynamics(
        bullet.createMultiBody(0, plane, useMaximalCoordinates=True), -1, lateralFriction=FRICTION
    )
    shapes = {
        (shape, size): bullet.createCollisionShape(SHAPES[shape], size / 2, [size / 2] * 3, size)
        for shape, size in sorted({(body.shape, body.size) for body in bodies})
    }
    handles = []
    for body in bodies:
        shape, turn = shapes[body.shape, body.size], np.roll(body.orientation, -1)
        handle = bullet.createMultiBody(body.mass, shape, -1, body.position, turn, useMaximalCoordinates=True)
        bullet.changeDynamics(handle, -1, lateralFriction=FRICTION, linearDamping=0, angularDamping=0)
        bullet.changeDynamics(handle, -1, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING)
        handles.append(handle)
    return handles


def rigid(work: Rigid) -> Run:
    bullet.connect(bullet.DIRECT)
    start, finals = time.process_time(), []
    for bodies in work.variants:
        handles, frames = build(bodies), []
        for _ in range(work.seconds * work.fps):
            for _ in range(STEPS_PER_SECOND // work.fps):
                bullet.stepSimulation()
            frames.append([bullet.getBasePositionAndOrientation(handle) for handle in handles])
        finals.append(np.array([[*position, *np.roll(turn, 1)] for position, turn in frames[-1]]))
    seconds = time.process_time() - start
    bullet.disconnect()
    return Run(seconds, finals)
