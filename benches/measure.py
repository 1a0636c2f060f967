"""What the benchmarks share: running a release build of simkiln, and what that cost."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
SIMKILN = ROOT / "target" / "release" / "simkiln"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def megabytes(folder: Path, pattern: str) -> float:
    return sum(file.stat().st_size for file in folder.glob(pattern)) / 1e6


def bake(scene: Path | dict[str, Any], out: Path, *options: object) -> Cost:
    """A scene that is given as its entries is saved in the folder `out`."""
    if isinstance(scene, dict):
        entries, scene = scene, out / "scene.json"
        scene.write_text(json.dumps(entries))
    command = [str(part) for part in (SIMKILN, "bake", scene, "-o", out, "--quiet", *options)]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
