"""The error of a run in each frame: the deepest overlap, or the widest gap in a joint if that is greater.

MuJoCo's collision detection measures the overlap for every engine, from the poses alone.
"""

import mujoco
import numpy as np

from speed import in_mujoco
from speed.rotations import rotated, within
from speed.workload import Variant, Workload
from workloads import Floats, Run

# The two accuracies, each with its greatest error in metres. The first is that of the last frame.
ACCURACIES = {"at rest": 0.001, "in every frame": 0.002}
# The range in which the mean height of each workload's bodies ends, in metres, as accurate runs find it.
# A run that ends outside it has blown up, fallen over or frozen, whatever its overlap.
HEIGHTS = {
    "drop20": (0.17, 0.2),
    "pile1000": (0.99, 1.001),
    "heap1000": (0.8, 0.97),
    "channels": (0.11, 0.2),
    "ragdolls": (0.14, 0.27),
}


def joint_gaps(variant: Variant, frames: Floats) -> Floats:
    widest = np.zeros(len(frames))
    for joint in variant.joints:
        a, b = (
            frames[:, at, :3] + rotated(frames[:, at, 3:], within(variant.bodies[at].pose, joint.anchor))
            for at in joint.bodies
        )
        widest = np.maximum(widest, np.linalg.norm(a - b, axis=-1))
    return widest


def overlaps(variant: Variant, frames: Floats) -> Floats:
    model = in_mujoco.loose_model(variant)
    data, deepest = mujoco.MjData(model), np.zeros(len(frames))
    for at, frame in enumerate(frames):
        if at == 0 or (frame != frames[at - 1]).any():
            data.qpos[:] = frame.ravel()
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
        deepest[at] = -data.contact.dist.min(initial=0)
    return deepest


def errors(work: Workload, run: Run) -> dict[str, float]:
    """For each accuracy, the worst of all variants."""
    lowest, highest = HEIGHTS[work.file.stem]
    if not lowest < mean_height(run) < highest:
        return dict.fromkeys(ACCURACIES, np.inf)
    each = [
        np.maximum(overlaps(variant, frames), joint_gaps(variant, frames))
        for variant, frames in zip(work.variants, run.results, strict=True)
    ]
    worst = np.max(each, axis=0)
    return dict(zip(ACCURACIES, [float(worst[-1]), float(worst.max())], strict=True))


def mean_height(run: Run) -> float:
    return float(np.mean([frames[-1, :, 2] for frames in run.results]))
