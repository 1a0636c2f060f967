"""A baked folder as a sequence."""

import json
import pathlib
from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np

from .layers import LAYERS, read_layers
from .scene import Arrays, Clip, Path, _names


class Dataset(Sequence[Arrays]):
    """The sound variants of a baked folder, or those of one `split`, in order of index.

    An item holds the numeric arrays of one variant's `states.npz`, or only those in `keys`. It also has
    the `layers` of a camera, each outcome as `outcomes/NAME`, and its `variant`. That is what a PyTorch
    `DataLoader` can collate. `clip` adds the names and the report. With `twin`, all is that twin's.
    """

    def __init__(
        self,
        folder: Path,
        keys: Sequence[str] | None = None,
        *,
        layers: str | Iterable[str] = (),
        camera: str | None = None,
        split: str | None = None,
        twin: str | None = None,
    ):
        self.folder, self._keys = pathlib.Path(folder).absolute(), keys
        self._layers, self._camera, self._twin = _names(layers), camera, twin
        manifest = self.folder / "manifest.jsonl"
        if not manifest.is_file():
            raise FileNotFoundError(f"`{manifest}` is missing: bake there, or run `simkiln index`")
        with manifest.open(encoding="utf-8") as lines:
            self.reports: list[dict[str, Any]] = []
            for report in map(json.loads, lines):
                # With a hash for each image, a large dataset's reports would fill the memory.
                report.pop("checksums", None)
                if report["status"] == "ok" and split in (None, report.get("split")):
                    self.reports.append(report)
        if split is not None and not self.reports:
            raise ValueError(f"`{folder}` has no variant in the split `{split}`")
        if unknown := [layer for layer in self._layers if layer not in LAYERS]:
            raise ValueError(f"`{unknown[0]}` cannot be read as a layer: ask for {', '.join(LAYERS)}")
        for report in self.reports:
            self._check(report)

    def _check(self, report: dict[str, Any]) -> None:
        if (self._keys or not self._layers) and "states.npz" not in report["files"]:
            raise ValueError(f"`{self.folder}` has variants with no arrays: bake with `--format npz`")
        if self._twin is not None and self._twin not in report.get("twins", {}):
            raise ValueError(f"variant {report['variant']} has no twin `{self._twin}`")
        for layer in self._layers:
            # The first release did not list its formats.
            if layer not in report.get("formats", [layer]):
                raise ValueError(
                    f"variant {report['variant']} has no `{layer}`: bake with `--format {layer}`"
                )

    def __len__(self) -> int:
        return len(self.reports)

    def _variant(self, at: int) -> pathlib.Path:
        own = self.folder / f"{self.reports[at]['variant']:06}"
        return own if self._twin is None else own / "twins" / self._twin

    def _arrays(self, at: int, keys: Sequence[str] | None) -> Arrays:
        arrays = read_layers(self._variant(at), self._layers, self._camera)
        if "states.npz" in self.reports[at]["files"]:
            with np.load(self._variant(at) / "states.npz", allow_pickle=False) as archive:
                arrays.update({key: archive[key] for key in keys or archive.files})
        return arrays

    def clip(self, at: int) -> Clip:
        report = (
            self.reports[at]
            if self._twin is None
            else json.loads((self._variant(at) / "report.json").read_bytes())
        )
        return Clip._of(self._arrays(at, None), report)

    @overload
    def __getitem__(self, at: int) -> Arrays: ...
    @overload
    def __getitem__(self, at: slice) -> list[Arrays]: ...
    def __getitem__(self, at: int | slice) -> Arrays | list[Arrays]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        report, arrays = self.reports[at], self._arrays(at, self._keys)
        numeric = {key: array for key, array in arrays.items() if self._keys or array.dtype.kind != "U"}
        outcomes = (report if self._twin is None else report["twins"][self._twin]).get("outcomes", {})
        numeric.update({f"outcomes/{name}": np.array(outcome["value"]) for name, outcome in outcomes.items()})
        return {**numeric, "variant": np.array(report["variant"])}
