"""Bodies that slide and roll."""

import cmath
import math
from dataclasses import replace

import numpy as np

from closed_form.case import Case
from closed_form.measures import travel
from closed_form.system import GRAVITY, Body, System, Trajectory, ball, cube


def sliding_block() -> Case:
    system = System([Body("cube", (0.2, 0.2, 0.1), (0, 0, 0.05), velocity=(3, 0, 0))], 1.5)
    right = 3**2 / (2 * system.friction * GRAVITY)
    return Case("slide", "Block sliding at 3 m/s: stopping distance", [system], travel, right, "m")


def slide_on_corners(system: System) -> float:
    """Integrates Coulomb's law in the complex plane, for a square slab with equal loads on its corners.

    The pressure under a rigid face is indeterminate, and a contact manifold puts it on the corners.
    Spread evenly, it would shorten the slide by a tenth.
    """
    [slab], step = system.bodies, 1e-4
    position, velocity, angle, spin = 0j, complex(slab.velocity[0]), 0.0, slab.angular_velocity[2]
    limit, inertia = system.friction * slab.mass * system.gravity / 4, float(slab.inertia[2])
    for _ in range(round(system.seconds / step)):
        arms = [cmath.rect(slab.size[0] / 2**0.5, angle + math.pi * (k / 2 + 0.25)) for k in range(4)]
        forces = [cmath.rect(-limit, cmath.phase(velocity + 1j * spin * arm)) for arm in arms]
        torque = sum((arm.conjugate() * force).imag for arm, force in zip(arms, forces, strict=True))
        velocity, spin = velocity + step * sum(forces) / slab.mass, spin + step * torque / inertia
        position, angle = position + step * velocity, angle + step * spin
    return abs(position)


def spin_slide() -> Case:
    slab = Body("cube", (1, 1, 0.2), (0, 0, 0.1), velocity=(1, 0, 0))
    system = System([replace(slab, angular_velocity=(0, 0, math.radians(1200)))], 1)
    title = "Slab spinning as it slides: distance in 1 s"
    return Case("spin_slide", title, [system], travel, slide_on_corners(system), "m")


def seams() -> Case:
    def worst_change(_: System, run: Trajectory) -> float:
        """Of the whole vector, so that a hop counts as a snag does. Soft contacts settle first."""
        return float(np.linalg.norm(run.velocity - run.velocity[0], axis=-1)[run.time > 0.05].max())

    tiles = [Body("cube", (0.5, 2, 0.2), (0.5 * index, 0, -0.1)) for index in range(12)]
    bodies = [replace(cube(0.1, (0, 0.5, 0.05)), velocity=(3, 0, 0)), ball(0.05, (0, -0.5, 0.05), (3, 0, 0))]
    system = System(bodies, 1.7, fps=60, friction=0, floor=False, statics=tiles)
    title = "Box and ball at 3 m/s over flush tiles: change of velocity"
    return Case("seams", title, [system], worst_change, 0, "mm/s")


def rolling_ball() -> Case:
    radius, coefficient = 0.1, 0.05
    rolling = replace(ball(radius, (0, 0, radius), (1, 0, 0)), angular_velocity=(0, 1 / radius, 0))
    system = System([replace(rolling, rolling_friction=coefficient)], 5)
    # The torque's work over the distance is the kinetic energy, 7/10 m v².
    right = 0.7 / (coefficient * GRAVITY)
    return Case("rolling", "Ball under rolling friction: stopping distance", [system], travel, right, "m")


CASES = [sliding_block(), spin_slide(), seams(), rolling_ball()]
