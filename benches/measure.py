"""What the benchmarks share: running a release build of simkiln, and what that cost."""

import json
import math
import os
import resource
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
# The variable names a binary to measure in place of a fresh build.
PREBUILT = os.environ.get("SIMKILN")
SIMKILN = Path(PREBUILT).absolute() if PREBUILT else ROOT / "target" / "release" / "simkiln"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@cache
def build() -> str | None:
    """Builds simkiln and the stage timer in one go, so that they share their dependencies.

    Returns the timer's path, or None if `SIMKILN` is set and nothing is built.
    """
    if PREBUILT:
        return None
    command = "cargo build --quiet --release --bins --bench stages --message-format json"
    made = map(json.loads, subprocess.check_output(command.split(), cwd=ROOT).splitlines())
    return str(
        next(message["executable"] for message in made if message.get("target", {}).get("name") == "stages")
    )


def megabytes(folder: Path, pattern: str) -> float:
    return sum(file.stat().st_size for file in folder.glob(pattern)) / 1e6


def bake(
    scene: Path | dict[str, Any], out: Path, *options: object, binary: Path = SIMKILN, cpu_limit: float = 0
) -> Cost:
    """A scene that is given as its entries is saved in the folder `out`."""
    if isinstance(scene, dict):
        entries, scene = scene, out / "scene.json"
        scene.write_text(json.dumps(entries))
    return run("bake", scene, "-o", out, *options, binary=binary, cpu_limit=cpu_limit)


def run(*words: object, binary: Path = SIMKILN, cpu_limit: float = 0) -> Cost:
    """With a `cpu_limit`, the process is killed after about so many seconds."""
    command = [str(part) for part in (binary.absolute(), *words, "--quiet")]
    start = time.perf_counter()
    process = subprocess.Popen(command)
    if cpu_limit:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (math.ceil(cpu_limit),) * 2)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
