"""Bakes a scene on one thread, and reads each variant's arrays back."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from measure import bake
from scenes import Scene
from workloads import Failed, Floats


def bake_to_arrays(scene: Scene, binary: Path) -> tuple[float, list[dict[str, Floats]]]:
    """The CPU time of the whole process, and the arrays."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            cost = bake(scene, Path(scratch), "--format", "npz", "--jobs", 1, binary=binary)
        except subprocess.CalledProcessError as error:
            raise Failed(f"simkiln exited with {error.returncode}") from error
        files = sorted(Path(scratch).glob("*/states.npz"))
        # A build without presets only warns of the key, and would be timed under a wrong title.
        if "accuracy" in scene and "solver" not in json.loads(files[0].with_name("report.json").read_text()):
            raise Failed("this simkiln has no `accuracy` setting")
        return cost.cpu_seconds, [dict(np.load(file)) for file in files]
