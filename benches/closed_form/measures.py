"""Figures taken from a trajectory, in the same way for every engine."""

import numpy as np

from closed_form import geometry
from closed_form.system import System, Trajectory
from workloads import Floats


def displacement(system: System, run: Trajectory) -> float:
    """How far from its start any body ends, whether it sank, crept or fell."""
    starts = [body.position for body in system.bodies]
    return float(np.linalg.norm(run.position[-1] - starts, axis=-1).max())


def travel(system: System, run: Trajectory) -> float:
    """How far the first body ends from its start, seen from above."""
    return float(np.linalg.norm((run.position[-1, 0] - system.bodies[0].position)[:2]))


def last(seconds: float, run: Trajectory) -> slice:
    return slice(int(np.searchsorted(run.time, run.time[-1] - seconds)), None)


def energy(system: System, run: Trajectory) -> Floats:
    """The kinetic and potential energy in each frame. Heights count from z = 0."""
    masses = np.array([body.mass for body in system.bodies])
    inertias = np.array([body.inertia for body in system.bodies])
    spins = np.einsum("fbax,fbx->fba", geometry.axes_of(run.orientation), run.angular_velocity)
    per_kilogram = np.square(run.velocity).sum(axis=-1) / 2 + system.gravity * run.position[..., 2]
    total = per_kilogram @ masses + (inertias * np.square(spins)).sum(axis=(1, 2)) / 2
    for spring in system.springs:
        lengths = np.linalg.norm(run.position[:, spring.body] - spring.anchor, axis=-1)
        total += spring.stiffness * np.square(lengths - lengths[0]) / 2
    return np.array(total)


def energy_kept(system: System, run: Trajectory, at_rest: float = 0) -> float:
    """The share that is left of the energy above `at_rest`.

    It is the median of the last two seconds, since a symplectic integrator's energy swings about its
    true level, and a soft contact hides some while it lasts.
    """
    free = energy(system, run) - at_rest
    return float(np.median(free[last(2, run)]) / free[0])


def deepest_overlap(system: System, run: Trajectory) -> float:
    """In any frame. The bodies must be boxes."""
    sizes = np.array([body.size for body in system.bodies])
    frames = zip(run.position, run.orientation, strict=True)
    return max(geometry.deepest_overlap(sizes, *frame) for frame in frames)
