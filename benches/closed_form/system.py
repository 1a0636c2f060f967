"""A mechanical system and its recorded motion, in no engine's terms.

Units are SI, with angles in radians. Z is up, and quaternions are w, x, y, z.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from workloads import Floats

Vector = tuple[float, float, float]
Shape = Literal["cube", "sphere", "cylinder"]

GRAVITY = 9.81
VOLUMES: dict[Shape, float] = {"cube": 1, "sphere": math.pi / 6, "cylinder": math.pi / 4}


@dataclass(frozen=True)
class Body:
    """A uniform solid. `size` is that of its bounding box, and a cylinder stands along its own z."""

    shape: Shape
    size: Vector
    position: Vector
    orientation: tuple[float, ...] = (1, 0, 0, 0)
    density: float = 1000
    velocity: Vector = (0, 0, 0)
    angular_velocity: Vector = (0, 0, 0)
    # The resisting torque, over the normal force times the radius. Only for spheres.
    rolling_friction: float = 0

    @property
    def mass(self) -> float:
        return self.density * VOLUMES[self.shape] * math.prod(self.size)

    @property
    def inertia(self) -> Floats:
        """The principal moments about the centre."""
        divisors = {"cube": (12, 12, 12), "sphere": (20, 20, 20), "cylinder": (16, 16, 12)}[self.shape]
        spread = self.mass * np.square(self.size) / divisors
        return np.array(spread.sum() - spread)


@dataclass(frozen=True)
class Hinge:
    """Joins a body to an earlier one, or to the world. Both start at rest and unrotated, and touch nothing.

    With a stiffness it is a servo that holds the starting angle.
    """

    body: int
    anchor: Vector
    parent: int | None = None
    axis: Vector = (0, 1, 0)
    stiffness: float = 0
    damping: float = 0


@dataclass(frozen=True)
class Spring:
    """Joins a body's centre to a point in the world. It is undamped, and starts at its rest length."""

    body: int
    anchor: Vector
    stiffness: float


@dataclass(frozen=True)
class Weld:
    """Fixes a body to the world until it breaks."""

    body: int
    break_force: float


@dataclass(frozen=True)
class System:
    """`friction` and `restitution` are those of every pair. The floor is the plane z = 0."""

    bodies: list[Body]
    seconds: float
    fps: int = 30
    gravity: float = GRAVITY
    friction: float = 0.5
    restitution: float = 0
    floor: bool = True
    statics: list[Body] = field(default_factory=list)
    hinges: list[Hinge] = field(default_factory=list)
    springs: list[Spring] = field(default_factory=list)
    welds: list[Weld] = field(default_factory=list)

    def frame_steps(self, step: float) -> Floats:
        """The step nearest to each frame, so that a peer keeps its own step whatever the frame rate."""
        return np.array(np.round(np.arange(round(self.seconds * self.fps) + 1) / self.fps / step))


@dataclass(frozen=True)
class Trajectory:
    """The moving bodies' states, by frame and then by body, in world axes, and what making them cost."""

    time: Floats
    position: Floats
    orientation: Floats
    velocity: Floats
    angular_velocity: Floats
    cpu_seconds: float

    @staticmethod
    def of_states(time: Floats, states: Floats, cpu_seconds: float) -> "Trajectory":
        """Each state is 13 numbers, in the order of the fields."""
        position, orientation, velocity, angular_velocity = np.split(states, [3, 7, 10], axis=-1)
        return Trajectory(time, position, orientation, velocity, angular_velocity, cpu_seconds)


class Unsupported(Exception):
    """The engine has no way to express the system."""


def cube(edge: float, position: Vector, density: float = 1000) -> Body:
    return Body("cube", (edge, edge, edge), position, density=density)


def ball(radius: float, position: Vector, velocity: Vector = (0, 0, 0)) -> Body:
    return Body("sphere", (2 * radius, 2 * radius, 2 * radius), position, velocity=velocity)
