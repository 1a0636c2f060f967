"""A baked folder as a sequence."""

import json
import pathlib
from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from .scene import Arrays, Clip, Path


class Dataset(Sequence[Arrays]):
    """The sound variants of a folder that was baked with `npz`, in order of index.

    An item holds the numeric arrays of one variant, or only those in `keys`, and its `variant`.
    That is what a PyTorch `DataLoader` can collate. `clip` adds the names and the report.
    """

    def __init__(self, folder: Path, keys: Sequence[str] | None = None):
        self.folder, self._keys = pathlib.Path(folder).absolute(), keys
        manifest = self.folder / "manifest.jsonl"
        if not manifest.is_file():
            raise FileNotFoundError(f"`{manifest}` is missing: bake there, or run `simkiln index`")
        with manifest.open(encoding="utf-8") as lines:
            self.reports: list[dict[str, Any]] = []
            for report in map(json.loads, lines):
                # With a hash for each image, a large dataset's reports would fill the memory.
                report.pop("checksums", None)
                if report["status"] == "ok":
                    self.reports.append(report)
        if any("states.npz" not in report["files"] for report in self.reports):
            raise ValueError(f"`{folder}` has variants with no arrays: bake with `--format npz`")

    def __len__(self) -> int:
        return len(self.reports)

    def _file(self, at: int) -> pathlib.Path:
        return self.folder / f"{self.reports[at]['variant']:06}" / "states.npz"

    def clip(self, at: int) -> Clip:
        with np.load(self._file(at), allow_pickle=False) as archive:
            return Clip._of(dict(archive), self.reports[at])

    @overload
    def __getitem__(self, at: int) -> Arrays: ...
    @overload
    def __getitem__(self, at: slice) -> list[Arrays]: ...
    def __getitem__(self, at: int | slice) -> Arrays | list[Arrays]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        with np.load(self._file(at), allow_pickle=False) as archive:
            arrays = {key: archive[key] for key in self._keys or archive.files}
        numeric = {key: array for key, array in arrays.items() if self._keys or array.dtype.kind != "U"}
        return {**numeric, "variant": np.array(self.reports[at]["variant"])}
