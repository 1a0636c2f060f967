"""A variant that its caller steps, reads and changes."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Running

Vector = NDArray[np.float64]
ZERO = (0, 0, 0)


def _as_json(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    plain = np.asarray(value).tolist()
    if plain is value:
        raise TypeError(f"a scene cannot hold a `{type(value).__name__}`")
    return plain


@dataclass(frozen=True)
class BodyState:
    """As in the arrays. The orientation is w, x, y, z, and the velocity is that of the centre of mass."""

    position: Vector
    orientation: Vector
    velocity: Vector
    angular_velocity: Vector


@dataclass(frozen=True)
class Contact:
    """Two bodies that pressed on each other in the last step, and the impulse of that step.

    `start`, `point` and `normal` are from when they met. The normal points from the first to the second.
    """

    bodies: tuple[str, str]
    start: float
    point: Vector
    normal: Vector
    impulse: float


class Simulation:
    """From `Scene.start`. Nothing is recorded, and it may run on past the scene's end.

    Numbers are in SI units and radians, along the scene's axes. A wrong name raises `SceneError`
    and changes nothing.
    """

    def __init__(self, running: Running):
        self._running = running

    def _call(self, method: str, *arguments: Any) -> Any:
        call = {method: arguments[0] if len(arguments) == 1 else arguments} if arguments else method
        return json.loads(self._running.call(json.dumps(call, default=_as_json, allow_nan=False)))

    def step(self, steps: int = 1) -> None:
        """Takes steps of `step_length`. Ctrl-C stops it after the one under way."""
        self._call("step", steps)

    @property
    def time(self) -> float:
        return float(self._call("time"))

    @property
    def step_length(self) -> float:
        return float(self._call("step_length"))

    @property
    def bodies(self) -> list[str]:
        """The names of all geometries, in the order of the arrays."""
        return list(self._call("bodies"))

    @property
    def outcomes(self) -> dict[str, float | None]:
        """When each of the scene's `outcomes` first happened, if it has by now."""
        return dict(self._call("outcomes"))

    def contacts(self) -> list[Contact]:
        return [
            Contact(
                tuple(it["bodies"]), it["start"], np.array(it["point"]), np.array(it["normal"]), it["impulse"]
            )
            for it in self._call("contacts")
        ]

    def state(self, name: str) -> BodyState:
        return BodyState(**{key: np.array(value) for key, value in self._call("state", name).items()})

    def set_pose(self, name: str, position: ArrayLike, orientation: ArrayLike | None = None) -> None:
        """Moves a rigid body at once. It keeps its velocities, and without `orientation` its turn."""
        self._call(
            "set_pose", name, position, self.state(name).orientation if orientation is None else orientation
        )

    def set_velocity(self, name: str, velocity: ArrayLike, angular_velocity: ArrayLike | None = None) -> None:
        """Without `angular_velocity` it keeps its spin."""
        spin = self.state(name).angular_velocity if angular_velocity is None else angular_velocity
        self._call("set_velocity", name, velocity, spin)

    def set_force(
        self, name: str, force: ArrayLike = ZERO, torque: ArrayLike = ZERO, point: ArrayLike | None = None
    ) -> None:
        """Both hold until they are set again, and add to the scene's own.

        The force acts at the centre of mass, or gives the torque that it has now at `point`.
        """
        self._call("set_force", name, force, torque, point)

    def joint_state(self, name: str) -> tuple[float, float]:
        """Its position and velocity."""
        position, velocity = self._call("joint_state", name)
        return position, velocity

    def set_joint_target(
        self, name: str, position: float | None = None, velocity: float | None = None
    ) -> None:
        """Aims the motor of a joint that has just one. `None` follows the scene."""
        self._call("set_joint_target", name, position, velocity)

    def pin_particle(self, name: str, particle: int) -> None:
        self._call("pin_particle", name, particle)

    def unpin_particle(self, name: str, particle: int) -> None:
        self._call("unpin_particle", name, particle)

    def softbody_center(self, name: str) -> Vector:
        return np.array(self._call("softbody_center", name))

    def softbody_particles(self, name: str) -> int:
        """How many it has. Tears add to them."""
        return int(self._call("softbody_particles", name))

    def softbody_position(self, name: str, particle: int) -> Vector:
        return np.array(self._call("softbody_position", name, particle))

    def softbody_volume(self, name: str) -> float:
        return float(self._call("softbody_volume", name))

    def softbody_rest_volume(self, name: str) -> float:
        return float(self._call("softbody_rest_volume", name))

    def has_softbody(self, name: str) -> bool:
        return bool(self._call("has_softbody", name))

    def remove_softbody(self, name: str) -> None:
        self._call("remove_softbody", name)

    def get_softbody(self, name: str) -> dict[str, Any]:
        """Its keys, with its preset's values and every default filled in."""
        return dict(json.loads(self._call("get_softbody", name)))

    def set_softbody(self, name: str, keys: Mapping[str, Any]) -> None:
        """Builds it anew from these keys, at rest in its first shape."""
        self._call("set_softbody", name, json.dumps(keys, default=_as_json))

    def patch_softbody(self, name: str, keys: Mapping[str, Any]) -> None:
        """Changes some keys. It moves on undisturbed unless they change its shape."""
        self._call("patch_softbody", name, json.dumps(keys, default=_as_json))
