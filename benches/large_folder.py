"""The time and memory of `pack` and `stats`, for 1000 variants and for 100,000.

It needs the release that `run` builds, and 3 GB of disk.
"""

import tempfile
from pathlib import Path

from measure import bake, run

SCENE = {
    "simulation_time": 0.1,
    "outputs": ["npz"],
    "splits": {"train": 0.9, "test": 0.1},
    "outcomes": {"far": {"body": "ball", "when": "x > 0.05"}},
    "ball": {
        "type": "geometry",
        "subtype": "sphere",
        "physics": "rigidbody",
        "initial_velocity": {"distribution_type": "range", "start": [0, 0, 0], "end": [1, 1, 1]},
    },
}


def main() -> None:
    for count in [1000, 100_000]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            bake(SCENE, folder, "--variants", count)
            for name, cost in [
                ("pack", run("pack", folder, "-o", folder / "shards")),
                ("stats", run("stats", folder)),
            ]:
                print(f"{name} of {count}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
