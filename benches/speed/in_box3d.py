"""Box3D's set-up and loop, through `robox3d`, with the states kept in memory."""

import time
import warnings
from typing import Any

import numpy as np
import robox3d
from robox3d._ffi import ffi, lib
from robox3d.core.batch import BodyGroup

from speed.workload import Body, Joint, Settings, Workload
from workloads import Failed, Run

GRID: dict[str, list[object]] = {
    "steps_per_second": [60, 90, 120, 180, 240, 360, 480, 720, 960, 1440, 1920],
    "substeps": [1, 2, 3, 4, 6, 8, 12, 16],
    "damping_ratio": [10, 3, 1],
    # How far two bodies may move before their contact is found again. The first is Box3D's default.
    "recycle_distance": [0.05, 0.01, 0.002, 0],
    # It scales the linear slop of 5 mm, and the distance at which contacts begin.
    "length_unit": [2, 1, 0.5, 0.2],
    "continuous": [True, False],
}
FOR_JOINTS: dict[str, list[object]] = {}
# Where a search begins. What is left out has its first value.
START: Settings = {"steps_per_second": 120, "substeps": 4, "length_unit": 1}
# Box3D lowers the frequency of a contact or a joint to what its substep allows. This asks for the stiffest.
STIFFEST = 1e5
# Box3D's defaults, in m/s.
PUSH_OUT_SPEED, SLEEP_SPEED = 3, 0.05


def add_body(world: Any, body: Body) -> Any:
    made = world.create_body(body.pose[:3], np.roll(body.pose[3:], -1))
    lib.b3Body_SetSleepThreshold(made.id, SLEEP_SPEED)
    for part in body.parts:
        if part.subtype == "cube":
            made.add_box(part.sizes, part.offset, friction=0.5)
        elif part.subtype == "sphere":
            made.add_sphere(part.sizes[0], friction=0.5)
        else:
            made.add_capsule((0, 0, -part.sizes[1]), (0, 0, part.sizes[1]), part.sizes[0], friction=0.5)
    return made


def add_joint(world: Any, joint: Joint, ends: list[Any]) -> None:
    if len(joint.limits) == 2:
        world.create_revolute_joint(
            *ends, joint.anchor, joint.axis, limits=tuple(joint.limits), constraint_hertz=STIFFEST
        )
        return
    ball = lib.b3DefaultSphericalJointDef()
    ball.base.bodyIdA, ball.base.bodyIdB = (end.id for end in ends)
    world._set_joint_frames(ball.base, *ends, joint.anchor, joint.axis)
    ball.enableConeLimit, ball.coneAngle, ball.base.constraintHertz = True, joint.limits[0], STIFFEST
    lib.b3CreateSphericalJoint(world.id, ffi.addressof(ball))


def can_run(work: Workload) -> bool:
    bodies = (body for variant in work.variants for body in variant.bodies)
    return all(part.subtype != "cylinder" for body in bodies for part in body.parts)


def run(work: Workload, settings: Settings, cpu_limit: float) -> Run:
    rate, start, results = settings["steps_per_second"], time.process_time(), []
    warnings.simplefilter("error", robox3d.UnstableSimulationWarning)
    lib.b3SetLengthUnitsPerMeter(settings["length_unit"])
    for variant in work.variants:
        with robox3d.World(enable_sleep=True) as world:
            lib.b3World_SetContactTuning(world.id, STIFFEST, settings["damping_ratio"], PUSH_OUT_SPEED)
            lib.b3World_SetContactRecycleDistance(world.id, settings["recycle_distance"])
            lib.b3World_EnableContinuous(world.id, settings["continuous"])
            world.create_body((0, 0, -1), kind="static").add_box((20, 20, 1), friction=0.5)
            bodies = [add_body(world, body) for body in variant.bodies]
            for joint in variant.joints:
                add_joint(world, joint, [bodies[at] for at in joint.bodies])
            group, frames = BodyGroup(bodies), np.empty((work.frames, len(bodies), 7), np.float32)
            for frame in frames:
                try:
                    world.step_n(rate // work.fps, 1 / rate, settings["substeps"])
                except robox3d.UnstableSimulationWarning as warning:
                    raise Failed("Box3D blew up") from warning
                group.poses(frame)
                if time.process_time() - start > cpu_limit:
                    raise Failed("too slow")
        results.append(frames)
    seconds = time.process_time() - start
    return Run(seconds, [frames[..., [0, 1, 2, 6, 3, 4, 5]].astype(float) for frames in results])
