"""Bodies that should stay where they are."""

import math

import numpy as np

from closed_form.case import Case
from closed_form.measures import displacement, last
from closed_form.system import Body, System, Trajectory, cube
from workloads import GOLDEN_ANGLE


def two_cubes() -> Case:
    def top_speed(_: System, run: Trajectory) -> float:
        return float(np.linalg.norm(run.velocity[last(1, run)], axis=-1).max())

    system = System([cube(0.2, (0, 0, 0.1)), cube(0.2, (0, 0, 0.3))], 10)
    return Case("two_cubes", "Two stacked cubes: speed after 10 s", [system], top_speed, 0, "mm/s")


def still(name: str, title: str, system: System) -> Case:
    return Case(name, f"{title}: movement in {system.seconds} s", [system], displacement, 0, "mm")


def tower(count: int) -> Case:
    cubes = [cube(0.05, (0, 0, 0.025 + 0.05 * level), density=600) for level in range(count)]
    return still(f"tower{count}", f"Tower of {count} cubes of 5 cm", System(cubes, 10))


def jenga() -> Case:
    def block(level: int, aside: float) -> Body:
        height = 0.0075 + 0.015 * level
        if level % 2:
            return Body("cube", (0.075, 0.025, 0.015), (0, aside, height), density=600)
        return Body("cube", (0.025, 0.075, 0.015), (aside, 0, height), density=600)

    blocks = [block(level, aside) for level in range(18) for aside in (-0.0255, 0, 0.0255)]
    return still("jenga", "Jenga tower of 54 blocks", System(blocks, 10, friction=0.4))


def coins() -> Case:
    def coin(level: int) -> Body:
        angle = GOLDEN_ANGLE * level
        centre = (0.0005 * math.sin(angle), 0.0005 * math.cos(angle), 0.001 + 0.002 * level)
        return Body("cylinder", (0.024, 0.024, 0.002), centre, density=8000)

    return still("coins", "Stack of ten coins", System([coin(level) for level in range(10)], 5))


def mass_ratio(ratio: int) -> Case:
    cubes = [cube(0.2, (0, 0, 0.1), density=125), cube(0.2, (0, 0, 0.3), density=125 * ratio)]
    return still(f"ratio{ratio}", f"{ratio} kg resting on 1 kg", System(cubes, 4))


CASES = [two_cubes(), tower(20), tower(40), jenga(), coins(), mass_ratio(100), mass_ratio(1000)]
