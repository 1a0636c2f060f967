"""A camera's baked files as the arrays that `Scene.simulate` gives for the same layers."""

import json
import pathlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import read_png
from .scene import Arrays

PICTURES = ["rgb", "instance", "semantic"]
FLOWS = ["flow", "backward_flow"]
ARCHIVES = ["tracks", "forces"]
LAYERS = [*PICTURES, "depth", "normal", "object_coordinates", *FLOWS, *ARCHIVES]


def _camera_folder(variant: pathlib.Path, name: str | None) -> tuple[pathlib.Path, dict[str, Any]]:
    cameras = [(path.parent, json.loads(path.read_bytes())) for path in sorted(variant.glob("*/camera.json"))]
    chosen = [camera for camera in cameras if name in (None, camera[1]["name"])]
    if len(chosen) != 1:
        names = ", ".join(repr(description["name"]) for _, description in cameras)
        raise ValueError(f"`camera` must name one of the cameras in `{variant}`: {names}")
    return chosen[0]


def _frame(folder: pathlib.Path, camera: dict[str, Any], layer: str, frame: str) -> NDArray[Any]:
    stem = camera["frames"][frame]
    if layer in PICTURES:
        return read_png(folder / layer / f"{stem}.png")
    if layer in FLOWS and int(frame) == (len(camera["world_to_camera"]) - 1 if layer == "flow" else 0):
        return np.full((camera["height"], camera["width"], 2), np.nan, np.float32)
    return np.asarray(np.load(folder / layer / f"{stem}.npy"))


def read_layers(variant: pathlib.Path, layers: Sequence[str], camera_name: str | None) -> Arrays:
    if not layers:
        return {}
    folder, camera = _camera_folder(variant, camera_name)
    frames = np.array([int(frame) for frame in camera["frames"]], np.int32)
    arrays = {
        "frames": frames,
        "K": np.array(camera["K"]),
        "world_to_camera": np.array(camera["world_to_camera"])[frames],
    }
    for layer in layers:
        if layer in ARCHIVES:
            with np.load(folder / f"{layer}.npz", allow_pickle=False) as archive:
                arrays.update({f"{layer}/{key}": array for key, array in archive.items()})
        else:
            arrays[layer] = np.array([_frame(folder, camera, layer, frame) for frame in camera["frames"]])
    return arrays
