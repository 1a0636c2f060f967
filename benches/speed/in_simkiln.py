"""simkiln's whole process on one thread, writing npz."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from measure import bake
from speed.workload import Settings, Workload, poses
from workloads import Failed, Run

GRID: dict[str, list[object]] = {
    "steps_per_second": [60, 90, 120, 180, 240, 360, 480, 720, 960, 1440],
    "substeps": [1, 2, 3, 4, 6, 8, 12, 16],
    "contact_margin": [0.00025, 0.0005, 0.001, 0.002, 0.005],
    "impact_iterations": [5, 20, 100, 500],
    # The second is Box3D's default.
    "sleep_speed": [0.005, 0.05],
}
FOR_JOINTS: dict[str, list[object]] = {"reduced_coordinates": [True, False]}
# Where a search begins. What is left out has its first value.
START: Settings = {"steps_per_second": 120, "substeps": 4, "contact_margin": 0.0005, "impact_iterations": 20}


def run(work: Workload, settings: Settings, cpu_limit: float) -> Run:
    options = ["--format", "npz", "--jobs", 1, "--set", f"solver={json.dumps(settings)}"]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            cost = bake(work.file, Path(scratch), *options, cpu_limit=cpu_limit)
        except subprocess.CalledProcessError as error:
            raise Failed(f"simkiln exited with {error.returncode}") from error
        files = sorted(Path(scratch).glob("*/states.npz"))
        return Run(cost.cpu_seconds, [poses(np.load(file))[1:] for file in files])
