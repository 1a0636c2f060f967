"""What `gltf` drops, rounds and compresses stays within its stated error in three.js and Blender."""

import json
import os
import sys
from pathlib import Path

import pytest
from check import play, run
from expected import Expected

HERE = Path(__file__).parent
THREE, BLENDER = ["node", HERE / "play_three.js"], [sys.executable, HERE / "play_blender.py"]
# The bound holds on a body, so it is measured at the farthest point of the cube, torus and ball.
REACHES = {"solid_0": 0.3 * 3**0.5, "solid_1": 0.3, "solid_2": 0.3}


@pytest.mark.parametrize(
    ("settings", "players", "meters", "share"),
    [
        ({"tolerance": 0.005}, [THREE, BLENDER], 0.0051, 0.9),
        ({"quantize": True}, [THREE, BLENDER], 0.0002, 0.8),
        ({"compress": True}, [THREE], 0.0001, 0.9),
        ({"tolerance": 0.005, "quantize": True, "compress": True}, [THREE], 0.0052, 0.45),
    ],
)
def test_a_smaller_file_plays_within_its_bound(tmp_path, settings, players, meters, share):
    for name, gltf_settings in [("plain", {}), ("small", settings)]:
        options = [
            "--format",
            "glb,gltf,npz",
            "--set",
            f"gltf={json.dumps(gltf_settings)}",
            "--set",
            "fps=120",
        ]
        run(os.environ["SIMKILN"], "bake", HERE / "scenes" / "seen.yaml", "-o", tmp_path / name, *options)
    plain, small = (tmp_path / name / "000000" / "scene.glb" for name in ("plain", "small"))
    assert small.stat().st_size < share * plain.stat().st_size
    for player, file in [(THREE, small.with_suffix(".gltf"))] + [(player, small) for player in players]:
        play(player, file, Expected(small.parent, REACHES), tmp_path, meters)
