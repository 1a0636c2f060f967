"""Simulating and baking a scene."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Loaded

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

    @classmethod
    def _of(cls, arrays: Arrays, report: Mapping[str, Any]) -> "Clip":
        facts = {key: report[key] for key in ["variant", "draws", "quality", "events", "tries"]}
        return cls(arrays=arrays, **facts)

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


def _as_json(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()


def _bounds(variants: int | range) -> tuple[int, int]:
    chosen = range(variants) if isinstance(variants, int) else variants
    if chosen.step != 1 or not 0 <= chosen.start < chosen.stop:
        raise ValueError(f"`variants` is {variants}: give a count, or a range with a step of 1")
    return chosen.start, chosen.stop


class Scene:
    """A YAML scene, a USD stage or a Particle Simulator file. Threads may share it, and it pickles.

    `overrides` is the command's `--set`, as in `{"box/mass": 2}`, and `max_memory` its
    `--max-memory` in bytes. A mistake raises `SceneError`.
    """

    def __init__(
        self,
        path: Path,
        overrides: Mapping[str, Any] | None = None,
        seed: int | None = None,
        max_memory: int | None = None,
    ):
        self.path, self.max_memory = os.fspath(path), max_memory
        self.overrides = {**(overrides or {}), **({} if seed is None else {"seed": seed})}
        words = [f"{key}={json.dumps(value, default=_as_json)}" for key, value in self.overrides.items()]
        self._loaded, self._full_path = Loaded(self.path, words, max_memory), os.path.abspath(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (self._full_path, self.overrides, None, self.max_memory)

    @property
    def variants(self) -> int:
        """How many variants the scene asks for."""
        return self._loaded.count()

    def simulate(self, variant: int = 0) -> Clip:
        """Runs one variant in memory, with the interpreter lock released."""
        arrays, text = self._loaded.simulate_arrays(variant)
        report = json.loads(text)
        _warn(report["messages"])
        return Clip._of(arrays, report)

    def bake(
        self,
        output: Path | None = None,
        *,
        variants: int | range | None = None,
        formats: str | Iterable[str] | None = None,
        shard: tuple[int, int] | None = None,
        jobs: int | None = None,
        overwrite: bool = False,
        strict: bool = False,
        keep_manifest: bool = False,
    ) -> Summary:
        """As `simkiln bake`. A write that fails raises `OSError`, and a variant that fails is listed."""
        names = formats.split(",") if isinstance(formats, str) else formats
        request = {
            "output": output,
            "variants": None if variants is None else _bounds(variants),
            "formats": None if names is None else list(names),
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
