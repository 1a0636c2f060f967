"""Four scenes, and each renderer's way to a linear picture of one."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.typing import NDArray

SCENES = {name: Path(__file__).with_name(f"{name}.yaml") for name in ("movi", "bin", "glass", "cloth")}

Picture = NDArray[np.float32]
# From a number of samples and a seed to the picture and the CPU seconds that it took.
Renderer = Callable[[int, int], tuple[Picture, float]]


def read_exr(path: Path) -> Picture:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in "RGB"]).astype(np.float32)
