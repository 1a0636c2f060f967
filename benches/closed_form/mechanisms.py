"""Bodies on joints."""

import math
from dataclasses import replace
from functools import partial

from closed_form.case import Case
from closed_form.measures import energy_kept
from closed_form.system import GRAVITY, Body, Hinge, Spring, System, Trajectory, Weld, ball, cube


def weighing(mass: float, body: Body) -> Body:
    return replace(body, density=body.density * mass / body.mass)


def pendulum(name: str, title: str, lengths: list[float], radius: float) -> Case:
    """A chain of bobs at these distances from the pivot, let go from level."""
    bobs = [ball(radius, (length, 0, 0)) for length in lengths]
    hinges = [Hinge(0, (0, 0, 0))]
    hinges += [Hinge(index + 1, bob.position, parent=index) for index, bob in enumerate(bobs[:-1])]
    system = System(bobs, 20, fps=60, floor=False, hinges=hinges)
    hanging = -GRAVITY * sum(bob.mass * bob.position[0] for bob in bobs)
    return Case(name, f"{title}: energy after 20 s", [system], partial(energy_kept, at_rest=hanging), 1, "%")


def spring() -> Case:
    bob = weighing(1, ball(0.5, (0, 0, 0), (1, 0, 0)))
    system = System([bob], 5, fps=60, gravity=0, floor=False, springs=[Spring(0, (-3, 0, 0), 400)])
    return Case("spring", "Undamped spring at 3.2 Hz: energy after 5 s", [system], energy_kept, 1, "%")


def servo() -> Case:
    def sag(_: System, run: Trajectory) -> float:
        x, _y, z = run.position[-1, 0]
        return math.atan2(-z, x)

    load, degree = cube(0.2, (1, 0, 0)), math.radians(1)
    # The stiffness at which the load's torque is met at one degree.
    stiffness = load.mass * GRAVITY * math.cos(degree) / degree
    hinge = Hinge(0, (0, 0, 0), stiffness=stiffness, damping=10 / degree)
    system = System([load], 3, floor=False, hinges=[hinge])
    return Case("servo", "Servo holding 8 kg at 1 m: sag", [system], sag, degree, "°")


def weak_joint() -> Case:
    def speed(_: System, run: Trajectory) -> float:
        return float(run.velocity[-1, 1, 1])

    tile = weighing(30, Body("cube", (1, 0.1, 1), (0, 0, 0)))
    shot = weighing(400, ball(0.3, (0, -2, 0), (0, 12, 0)))
    system = System([tile, shot], 0.5, gravity=0, floor=False, welds=[Weld(0, break_force=10)])
    right = 12 * shot.mass / (shot.mass + tile.mass)
    return Case("weak_joint", "Ball through a tile on a 10 N joint: speed", [system], speed, right, "m/s")


CASES = [
    pendulum("pendulum", "Pendulum of 1 m", [1], 0.05),
    pendulum("short_pendulum", "Pendulum of 10 cm", [0.1], 0.01),
    pendulum("double_pendulum", "Double pendulum of 1 m links", [1, 2], 0.05),
    spring(),
    servo(),
    weak_joint(),
]
