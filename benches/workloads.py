"""The starting states that simkiln and its peers share.

Z is up and gravity is 9.81. Bodies have density 1000 and friction 0.5, with no bounce or damping.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Each shape's bounding radius and volume, when its edge or its diameter and height are 1.
SHAPES = {"cube": (3**0.5 / 2, 1.0), "sphere": (0.5, np.pi / 6), "cylinder": (2**0.5 / 2, np.pi / 4)}

CLOTH_SIDE, CLOTH_MASS, CLOTH_SECONDS, CLOTH_FPS = 32, 0.2, 5, 30
CLOTH_PINS = [0, CLOTH_SIDE - 1]

# Particles take this many steps of this length, and every tenth is kept.
NUMBER, STEPS, STEP, EVERY = 100_000, 1000, 0.01, 10
GOLDEN_ANGLE = 2.399963229728653
FORMULAS = {
    "attractor": ["-x * abs(cos(t*0.2))", "-y * abs(cos(t*0.2))", "-z * 0.5 + 20 * tanh(sin(t + 0.31))"],
    "central": [f"-100 * {axis} / pow(x*x + y*y + z*z, 1.5)" for axis in "xyz"],
}


@dataclass
class Body:
    shape: str
    size: float
    position: list[float]
    orientation: list[float]

    @property
    def reach(self) -> float:
        return float(self.size * SHAPES[self.shape][0])

    @property
    def mass(self) -> float:
        return float(1000 * self.size**3 * SHAPES[self.shape][1])


@dataclass
class Rigid:
    variants: list[list[Body]]
    seconds: int
    fps: int


@dataclass
class Run:
    """What an engine took and made: each variant's final poses, a cloth's frames, or final positions."""

    cpu_seconds: float
    results: list[Floats]


class Failed(Exception):
    """The engine refused the scene, or blew up."""


def scattered(variant: int) -> list[Body]:
    generator = np.random.default_rng(variant)
    bodies: list[Body] = []
    for index in range(20):
        body = Body(list(SHAPES)[index % 3], generator.uniform(0.2, 0.5), [], [])
        while not body.position or any(
            np.linalg.norm(np.subtract(body.position, other.position)) <= body.reach + other.reach
            for other in bodies
        ):
            body.position = generator.uniform([-1, -1, 1], [1, 1, 4]).tolist()
        quaternion = generator.normal(size=4)
        body.orientation = (quaternion / np.linalg.norm(quaternion)).tolist()
        bodies.append(body)
    return bodies


def stacked(stagger: float) -> list[Body]:
    """100 columns of 10 boxes. Shifting every second layer joins them into one mass."""
    cells = np.array([(i, j, k) for k in range(10) for j in range(10) for i in range(10)], float)
    jitter = np.random.default_rng(0).uniform(-0.01, 0.01, cells.shape)
    centres = cells * 0.25 + [-1.125, -1.125, 0.125] + jitter
    centres[:, :2] += stagger * (cells[:, 2:] % 2)
    return [Body("cube", 0.2, centre.tolist(), [1, 0, 0, 0]) for centre in centres]


def rigid(name: str) -> Rigid:
    if name == "drop20":
        return Rigid([scattered(variant) for variant in range(100)], 2, 24)
    return Rigid([stacked({"pile1000": 0.0, "heap1000": 0.125}[name])], 5, 30)


def cloth() -> tuple[Floats, NDArray[np.int64]]:
    """The vertices and triangles of a level sheet, a metre wide."""
    side, line = CLOTH_SIDE, np.linspace(-0.5, 0.5, CLOTH_SIDE)
    cells = [i * side + j for i in range(side - 1) for j in range(side - 1)]
    halves = [(0, side, side + 1), (0, side + 1, 1)]
    triangles = [np.add(half, cell) for cell in cells for half in halves]
    return np.array([(x, y, 0) for x in line for y in line]), np.array(triangles)


def particles(number: int = NUMBER) -> tuple[Floats, Floats]:
    """Positions and velocities on a spiral, each with a row for each axis."""
    share = (np.arange(number) + 0.5) / number
    radius, angle = 5 + 5 * share, np.arange(number) * GOLDEN_ANGLE
    positions = np.array([radius * np.cos(angle), radius * np.sin(angle), 2 * share - 1])
    return positions, np.sqrt(100 / radius) * np.array([-np.sin(angle), np.cos(angle), 0 * angle])
