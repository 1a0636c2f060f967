"""The starting states of cloth and particles, which all engines share. Z is up and gravity is 9.81."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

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
class Run:
    """What an engine took and made: each variant's poses, a cloth's frames, or final positions."""

    cpu_seconds: float
    results: list[Floats]


class Failed(Exception):
    """The engine refused the scene, or blew up."""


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
