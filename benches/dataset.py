"""Bakes 2000 variants of the MOVi-A sample: cost early and late, two threads against one, and resuming.

cargo build --release && python benches/dataset.py
"""

import tempfile
from pathlib import Path

from measure import ROOT, bake

SCENE, MANY, FEW, WINDOW = ROOT / "samples" / "movi_a.yaml", 2000, 500, 200


def milliseconds_each(folder: Path, first: int) -> float:
    times = [
        (folder / f"{index:06}" / "report.json").stat().st_mtime for index in (first, first + WINDOW - 1)
    ]
    return 1000 * (times[1] - times[0]) / (WINDOW - 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        short, long = (
            bake(SCENE, folder / str(count), "--variants", count, "--jobs", 1) for count in (100, MANY)
        )
        early, late = (milliseconds_each(folder / str(MANY), first) for first in (100, MANY - WINDOW))
        print(f"a variant takes {early:.1f} ms near 100 and {late:.1f} ms near {MANY}")
        print(f"peak memory is {short.megabytes:.1f} MB for 100 and {long.megabytes:.1f} MB for {MANY}")
        print(f"resuming {MANY} takes {bake(SCENE, folder / str(MANY), '--variants', MANY).seconds:.2f} s")
        one, two = (
            bake(SCENE, folder / f"jobs{jobs}", "--variants", FEW, "--jobs", jobs).seconds for jobs in (1, 2)
        )
        print(
            f"{FEW / one:.0f} variants a second on one thread, {FEW / two:.0f} on two: {one / two:.2f} times"
        )


if __name__ == "__main__":
    main()
