"""Simulating and baking a scene."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ._native import Loaded
from .simulation import Simulation, _as_json

Path = str | os.PathLike[str]
Arrays = dict[str, NDArray[Any]]


class SceneWarning(UserWarning):
    """What the command would print as a warning."""


@dataclass(frozen=True)
class Clip:
    """One variant: the arrays of `states.npz`, and what `report.json` says of it."""

    variant: int
    arrays: Arrays
    draws: dict[str, Any]
    quality: dict[str, Any]
    events: list[dict[str, Any]]
    tries: int
    outcomes: dict[str, dict[str, Any]] = field(default_factory=dict)
    split: str | None = None

    @classmethod
    def _of(cls, arrays: Arrays, report: Mapping[str, Any]) -> "Clip":
        facts = {key: report[key] for key in ["variant", "draws", "quality", "events", "tries"]}
        return cls(arrays=arrays, outcomes=report.get("outcomes", {}), split=report.get("split"), **facts)

    def __getitem__(self, key: str) -> NDArray[Any]:
        return self.arrays[key]


@dataclass(frozen=True)
class Summary:
    """What a bake did. `errors` has the messages of the variants that `failed`."""

    output: str
    baked: int
    skipped: int
    failed: list[int]
    errors: list[str]


def _warn(messages: list[list[str]]) -> None:
    for severity, text in messages:
        if severity == "warning":
            warnings.warn(text, SceneWarning, stacklevel=3)


def _names(formats: str | Iterable[str]) -> list[str]:
    return formats.split(",") if isinstance(formats, str) else list(formats)


def _bounds(variants: int | range) -> tuple[int, int]:
    chosen = range(variants) if isinstance(variants, int) else variants
    if chosen.step != 1 or not 0 <= chosen.start < chosen.stop:
        raise ValueError(f"`variants` is {variants}: give a count, or a range with a step of 1")
    return chosen.start, chosen.stop


class Scene:
    """A YAML scene, a USD or glTF stage, or a Particle Simulator file. Threads may share it, and it pickles.

    `path` may also be a mapping of the scene's entries, whose relative paths start at `folder` or
    else at the working directory. `overrides` is the command's `--set`, as in `{"box/mass": 2}`, and
    `max_memory` its `--max-memory` in bytes. A mistake raises `SceneError`.
    """

    def __init__(
        self,
        path: Path | Mapping[str, Any],
        overrides: Mapping[str, Any] | None = None,
        seed: int | None = None,
        max_memory: int | None = None,
        folder: Path | None = None,
    ):
        self._text = None
        if isinstance(path, Mapping):
            # A line for each key, so that a message can point at it.
            self._text = json.dumps(path, default=_as_json, indent=2, ensure_ascii=False)
            path = os.path.join(folder or "", "scene")
        elif folder is not None:
            raise ValueError("`folder` is for a mapping: the paths in a file start at that file")
        self.path, self.max_memory = os.fspath(path), max_memory
        self.overrides = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
        words = [f"{key}={json.dumps(value, default=_as_json)}" for key, value in self.overrides.items()]
        self._loaded = Loaded(self.path, words, max_memory, self._text)
        self._full_path = os.path.abspath(path)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._text is None:
            return Scene, (self._full_path, self.overrides, None, self.max_memory)
        folder = os.path.dirname(self._full_path)
        return Scene, (json.loads(self._text), self.overrides, None, self.max_memory, folder)

    @property
    def variants(self) -> int:
        """How many variants the scene asks for."""
        return self._loaded.count()

    def simulate(
        self,
        variant: int = 0,
        *,
        layers: str | Iterable[str] = (),
        camera: str | None = None,
        twin: str | None = None,
    ) -> Clip:
        """Runs one variant, or one of its twins, in memory and with the interpreter lock released.

        `layers` names formats of a camera, such as `rgb` and `depth`, which join the arrays.
        """
        arrays, text = self._loaded.simulate_arrays(variant, twin, _names(layers), camera)
        report = json.loads(text)
        _warn(report["messages"])
        return Clip._of(arrays, report)

    def start(self, variant: int = 0) -> Simulation:
        """Starts a variant as it is first drawn, for the caller to step."""
        running, messages = self._loaded.start(variant)
        _warn(json.loads(messages))
        return Simulation(running)

    def bake(
        self,
        output: Path | None = None,
        *,
        variants: int | Iterable[int] | None = None,
        where: str | None = None,
        formats: str | Iterable[str] | None = None,
        shard: tuple[int, int] | None = None,
        jobs: int | None = None,
        overwrite: bool = False,
        strict: bool = False,
        keep_manifest: bool = False,
    ) -> Summary:
        """As `simkiln bake`. A write that fails raises `OSError`, and a variant that fails is listed."""
        bounds, listed = None, None
        if isinstance(variants, int | range):
            bounds = _bounds(variants)
        elif variants is not None:
            listed = [int(index) for index in variants]
        request = {
            "output": output,
            "variants": bounds,
            "list": listed,
            "condition": where,
            "formats": None if formats is None else _names(formats),
            "shard": None if shard is None else f"{shard[0]}/{shard[1]}",
            "jobs": jobs,
            "overwrite": overwrite,
            "strict": strict,
            "keep_manifest": keep_manifest,
        }
        done = json.loads(self._loaded.bake(dict(request)))
        _warn(done["messages"])
        errors = [text for severity, text in done["messages"] if severity == "error"]
        return Summary(done["output"], done["baked"], done["skipped"], done["failed"], errors)
