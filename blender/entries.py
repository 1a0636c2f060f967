"""Turns the panel's settings into a scene's keys, and those into YAML."""

import json
from typing import Any

import bpy
import numpy as np

from .matrices import Array, changes
from .messages import Findings
from .roles import Mutable

Entry = dict[str, Any]


def plain(values: Any) -> Any:
    """Numbers with the seven digits that Blender keeps, so that 0.1 is not written 0.10000000149."""
    if np.ndim(values):
        return [plain(value) for value in values]
    return float(f"{values:.7g}") + 0.0


def between(start: Any, end: Any) -> Any:
    start, end = plain(start), plain(end)
    return start if start == end else {"distribution_type": "range", "start": start, "end": end}


def varied(settings: bpy.types.PropertyGroup, key: str, least: float = -np.inf, most: float = np.inf) -> Any:
    """A setting, as a draw if it has a spread."""
    value, spread = np.array(getattr(settings, key)), np.array(getattr(settings, f"{key}_spread"))
    return between(np.maximum(value - spread, least), np.minimum(value + spread, most))


def track(times: Array, values: list[Any]) -> Entry:
    return {"keyframes": [{"time": t, "value": v} for t, v in zip(times.tolist(), values, strict=True)]}


def body_keys(mutable: Mutable, findings: Findings) -> Entry:
    settings, role = mutable.settings, mutable.role
    keys = {"friction": varied(settings, "friction", 0)}
    if role != "CLOTH":
        keys["restitution"] = varied(settings, "restitution", 0, 1)
    if role == "COLLIDER":
        return keys
    if settings.use_mass or role == "RIGID":
        key = "mass" if settings.use_mass else "density"
        keys[key] = varied(settings, key)
        if getattr(settings, f"{key}_spread") >= getattr(settings, key):
            findings.error(mutable.obj, f"Its {key} could be drawn as 0 or less. Make its ± smaller.")
    optional = {
        "initial_velocity": varied(settings, "velocity"),
        "linear_damping": plain(settings.linear_damping),
    }
    if role == "RIGID":
        optional["initial_angular_velocity"] = varied(settings, "spin")
        optional["angular_damping"] = plain(settings.angular_damping)
        optional["rolling_friction"] = plain(settings.rolling_friction)
    return keys | {key: value for key, value in optional.items() if value not in (0, [0, 0, 0])}


def directed(key: str, amounts: Array, spread: float, directions: Array, times: Array) -> Entry:
    """A force or a wind's velocity on each frame. One draw serves all three axes, to keep its direction."""

    def vector(amount: float, direction: Array) -> Any:
        if not spread:
            return plain(amount * direction)
        return [f"({plain(amount)} + $[extra]) * {part}" for part in plain(direction)]

    keys: Entry = {"extra": between(-spread, spread)} if spread else {}
    if changes(amounts) or changes(directions):
        values = [vector(*pair) for pair in zip(amounts, directions, strict=True)]
        return keys | {"animation": {key: track(times, values)}}
    return keys | {key: vector(amounts[0], directions[0])}


def to_yaml(entries: Entry) -> tuple[str, list[tuple[str, ...]]]:
    """The text, and the keys that lead to each of its lines."""
    lines: list[tuple[str, tuple[str, ...]]] = []

    def flow(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def write(mapping: Entry, path: tuple[str, ...]) -> None:
        indent = "  " * len(path)
        for key, value in mapping.items():
            here = (*path, key)
            if key == "keyframes":
                lines.append((f"{indent}{key}:", here))
                lines.extend((f"{indent}- {flow(each)}", here) for each in value)
            elif isinstance(value, dict) and value:
                lines.append((f"{indent}{key}:", here))
                write(value, here)
            else:
                lines.append((f"{indent}{key}: {flow(value)}", here))

    write(entries, ())
    return "".join(f"{text}\n" for text, _ in lines), [path for _, path in lines]
