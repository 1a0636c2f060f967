"""What long bakes cost: syncing small variants to the disk, and drawing from a large folder of textures.

It needs NumPy, Pillow, `eatmydata`, which makes every sync return at once, and the release that `run` builds.
"""

import os
import statistics
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from measure import ROOT, bake
from scenes import Scene

ROUNDS, TEXTURES, SIDE = 5, 1000, 2048
BALL = {"type": "geometry", "subtype": "sphere", "physics": "rigidbody"}
BAKES: dict[str, tuple[Path | Scene, int]] = {
    "2000 variants of one falling ball": ({"simulation_time": 0.5, "ball": BALL}, 2000),
    "200 of `samples/movi_a.yaml`": (ROOT / "samples" / "movi_a.yaml", 200),
    "One variant of the ball": ({"simulation_time": 0.5, "ball": BALL}, 1),
}


def syncing() -> None:
    print("| Bake | Synced | Not synced |\n|---|---|---|")
    for name, (scene, variants) in BAKES.items():
        seconds: dict[str, list[float]] = {"": [], "libeatmydata.so": []}
        for _ in range(ROUNDS):
            for library, times in seconds.items():
                with tempfile.TemporaryDirectory() as folder:
                    os.sync()
                    os.environ["LD_PRELOAD"] = library
                    times.append(bake(scene, Path(folder), "--variants", variants).seconds)
                    del os.environ["LD_PRELOAD"]
        print(f"| {name} |", *(f"{statistics.median(times):.3g} s |" for times in seconds.values()))


def textures() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "textures").mkdir()
        for index in range(TEXTURES):
            stripes = np.full((SIDE, SIDE, 3), [index % 256, index // 256, 0], np.uint8)
            stripes[::2, :, 2] = 255
            Image.fromarray(stripes).save(folder / "textures" / f"{index}.png", compress_level=1)
        drawn = {"distribution_type": "folder", "value": "textures", "suffix": "png", "index": "$[variant]"}
        scene = {
            "parent_config": "studio",
            "simulation_time": 0,
            "screen_width": 64,
            "screen_height": 64,
            "outputs": ["rgb"],
            "ball": BALL | {"texture_path": drawn},
        }
        for name in ["baking", "resuming"]:
            cost = bake(scene, folder, "--variants", TEXTURES)
            print(f"{name} {TEXTURES} variants takes {cost.seconds:.3g} s and {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    syncing()
    textures()
