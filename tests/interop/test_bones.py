"""Skinned meshes play in three.js and Blender with the error that the report gives."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from check import play, run
from expected import Expected

HERE = Path(__file__).parent
THREE, BLENDER = ["node", HERE / "play_three.js"], [sys.executable, HERE / "play_blender.py"]
# What the players' own 32 bits may add, as for every other glTF.
SLACK = 1e-4

# A cloth that changes colour, a solid with creases, and a tube.
BODIES = """
simulation_time: 0.6
floor: {type: geometry, subtype: plane, physics: collision, size: 6}
sheet:
  type: softbody
  kind: cloth
  cells: 8
  pinned: [0, 8, 72]
  color: "#0000ff"
  transform_operators: [translate: [0, 2, 1]]
  events: [{name: reddens, when: t > 0.31, actions: [{change_color: "#ff0000"}]}]
block:
  type: softbody
  preset: jelly
  half_extents: 0.13
  cells: 3
  transform_operators: [{translate: [-0.5, 0, 0.4]}, {rotateXYZ: [25, 20, 0]}]
line:
  type: softbody
  kind: rope
  a: [1, 0, 1.2]
  b: [1, 0.9, 1.2]
  particles: 10
  pinned: [0]
  particle_radius: 0.03
"""


class Skinned(Expected):
    """Keeps the worst error of each soft body."""

    def __init__(self, folder):
        super().__init__(folder)
        self.errors = {}

    def surface_error(self, name, shown):
        # A cloth's vertices are its particles, in order. Others are measured to the nearest.
        errors = (
            shown - self.surface(name) if name in ("flag", "sheet") else super().surface_error(name, shown)
        )
        self.errors[name] = np.linalg.norm(errors, axis=-1).max()
        return errors


def bake(scene, folder, settings):
    options = ["--format", "glb,npz", "--set", f"gltf={json.dumps(settings)}"]
    run(os.environ["SIMKILN"], "bake", scene, "-o", folder, *options)
    skins = json.loads((folder / "000000" / "report.json").read_text())["skins"]
    return folder / "000000" / "scene.glb", {name: fit["max_error"] for name, fit in skins.items()}


def test_the_flag_with_32_bones_is_within_a_hundredth_of_its_width_and_under_200_kb(tmp_path):
    file, reported = bake(HERE.parents[1] / "samples" / "flag.yaml", tmp_path, {"bones": 32})
    assert reported["flag"] < 0.01 * 1.5
    assert file.stat().st_size < 200_000
    assert b"extensionsRequired" not in file.read_bytes()
    for player in (THREE, BLENDER):
        play(player, file, Skinned(file.parent), tmp_path, reported["flag"] + SLACK)


@pytest.mark.parametrize(
    ("settings", "players"),
    [
        ({"bones": 6}, [THREE, BLENDER]),
        ({"bones": 6, "tolerance": 0.01, "quantize": True}, [THREE, BLENDER]),
        ({"bones": 1, "quantize": True, "compress": True}, [THREE]),
    ],
)
def test_each_body_plays_with_its_reported_error(tmp_path, settings, players):
    (tmp_path / "scene.yaml").write_text(BODIES)
    file, reported = bake(tmp_path / "scene.yaml", tmp_path / "out", settings)
    worst = dict.fromkeys(["sheet", "block", "line"], 0.0)
    for player in players:
        expected = Skinned(file.parent)
        play(player, file, expected, tmp_path, max(reported.values()) + SLACK)
        worst = {name: max(error, expected.errors[name]) for name, error in worst.items()}
    assert worst["sheet"] == pytest.approx(reported["sheet"], abs=SLACK)
    for name in ("block", "line"):
        assert reported[name] / 2 < worst[name] < reported[name] + SLACK
