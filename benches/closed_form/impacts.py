"""Bodies that fall and collide."""

from dataclasses import replace

import numpy as np

from closed_form.case import Case
from closed_form.measures import deepest_overlap, energy_kept, travel
from closed_form.system import GRAVITY, Body, System, Trajectory, ball, cube


def free_fall() -> Case:
    def acceleration(_: System, run: Trajectory) -> float:
        """From the distance, since a peer's first frame is not exactly at 1/30 s."""
        return float(-2 * run.position[1, 0, 2] / run.time[1] ** 2)

    system = System([ball(0.1, (0, 0, 0))], 1, floor=False)
    title = "Free fall: 2 × distance / t² in the first frame"
    return Case("free_fall", title, [system], acceleration, GRAVITY, "m/s²")


def flat_landing() -> Case:
    system = System([cube(0.2, (0, 0, 1))], 2)
    return Case("flat_landing", "Cube landing flat: movement aside", [system], travel, 0, "mm")


def heavy_drop() -> Case:
    def out_of_place(_: System, run: Trajectory) -> float:
        return float(np.linalg.norm(run.position[-1] - [(0, 0, 0.1), (0.02, 0.01, 0.3)], axis=-1).max())

    system = System([cube(0.2, (0, 0, 0.1), density=125), cube(0.2, (0.02, 0.01, 0.6), density=12500)], 4)
    title = "100 kg dropped 30 cm on 1 kg: distance from stacked"
    return Case("ratio100_dropped", title, [system], out_of_place, 0, "mm")


def cradle(name: str, title: str, gap: float) -> Case:
    def worst_velocity(_: System, run: Trajectory) -> float:
        return float(np.linalg.norm(run.velocity[-1] - ([(0, 0, 0)] * 4 + [(1, 0, 0)]), axis=-1).max())

    row = [ball(0.025, (index * (0.05 + gap), 0, 0)) for index in range(4)]
    balls = [ball(0.025, (-0.213, 0, 0), (1, 0, 0)), *row]
    system = System(balls, 1, gravity=0, friction=0, restitution=1, floor=False)
    return Case(name, f"Cradle at 1 m/s, {title}: worst velocity error", [system], worst_velocity, 0, "mm/s")


def elastic_ball() -> Case:
    def kept(system: System, run: Trajectory) -> float:
        return energy_kept(system, run, at_rest=system.bodies[0].mass * GRAVITY * 0.1)

    system = System([ball(0.1, (0, 0, 1.1))], 20, restitution=1)
    return Case("elastic_ball", "Elastic ball: energy after 20 s", [system], kept, 1, "%")


def cylinder_bounce() -> Case:
    def rise(_: System, run: Trajectory) -> float:
        """The top of the first flight, which may lie between frames. It lands at 0.45 s."""
        frame = int(np.argmax(np.where(run.time > 0.5, run.position[:, 0, 2], -np.inf)))
        return float(run.position[frame, 0, 2] + run.velocity[frame, 0, 2] ** 2 / (2 * GRAVITY) - 0.5)

    system = System([Body("cylinder", (1, 1, 1), (0, 0, 1.5))], 1.2, fps=60, restitution=0.9)
    title = "Cylinder dropped 1 m on its end, restitution 0.9: rise"
    return Case("cylinder_bounce", title, [system], rise, 0.9**2, "m")


def scattered_cubes(variant: int) -> System:
    generator, edge = np.random.default_rng(variant), 0.05
    cubes: list[Body] = []
    while len(cubes) < 20:
        x, y, z = generator.uniform([-0.1, -0.1, 0.3], [0.1, 0.1, 1]).tolist()
        if all(np.linalg.norm(np.subtract((x, y, z), other.position)) > edge * 3**0.5 for other in cubes):
            turn = generator.normal(size=4)
            cubes.append(replace(cube(edge, (x, y, z)), orientation=tuple(turn / np.linalg.norm(turn))))
    return System(cubes, 2)


def small_cubes() -> Case:
    title = "Twenty falling 5 cm cubes, ten variants: deepest overlap"
    return Case("small_cubes", title, list(map(scattered_cubes, range(10))), deepest_overlap, 0, "mm")


CASES = [
    free_fall(),
    flat_landing(),
    heavy_drop(),
    cradle("cradle", "touching", 0),
    cradle("cradle_gapped", "0.5 mm gaps", 0.0005),
    elastic_ball(),
    cylinder_bounce(),
    small_cubes(),
]
