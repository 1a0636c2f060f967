"""The sample's character against the skinning of Blender and three.js. `SIMKILN` names the binary."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from usd_scene import apart

HERE = Path(__file__).parent
WALKER = HERE.parents[1] / "samples/assets/walker.glb"
FRAMES = 37

# Keeps one animation, and writes the character again in each form, with its vertices as Blender has them.
BLENDER = """
import sys, bpy, numpy as np
source, clip, out = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps, scene.frame_start, scene.frame_end = 30, 0, 36
bpy.ops.import_scene.gltf(filepath=source, disable_bone_shape=True)
rig, body = bpy.data.objects["Rig"], bpy.data.objects["Body"]
rig.animation_data.action = bpy.data.actions[clip]
frames = []
for frame in range(37):
    scene.frame_set(frame)
    posed = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    frames.append([posed.matrix_world @ vertex.co for vertex in posed.data.vertices])
np.save(f"{out}/blender.npy", frames)
for name, has_rig in (("skeleton", True), ("cache", False)):
    bpy.ops.wm.usd_export(filepath=f"{out}/{name}.usdc", export_animation=True, export_armatures=has_rig)
"""


def played(folder, path, keys=""):
    scene = folder / "scene.yaml"
    scene.write_text(f"simulation_time: 1.2\nhero: {{type: character, path: '{path}', {keys}}}")
    subprocess.run(
        [os.environ["SIMKILN"], "bake", scene, "-o", folder / "out.npz", "--overwrite"], check=True
    )
    return np.load(folder / "out.npz")["soft/hero/position"]


def worst(ours, theirs):
    assert len(ours) == len(theirs) == FRAMES
    assert np.ptp(ours, axis=0).max() > 0.3
    return max(apart(a, b) for a, b in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("clip", ["Walk", "Bow"])
def test_gltf_usdskel_and_point_caches_move_as_in_blender(tmp_path, clip):
    subprocess.run([sys.executable, "-c", BLENDER, WALKER, clip, tmp_path], check=True, capture_output=True)
    expected = np.load(tmp_path / "blender.npy")
    for path, keys in ((WALKER, f"clip: {clip}"), ("skeleton.usdc", ""), ("cache.usdc", "")):
        assert worst(played(tmp_path, path, keys), expected) < 1e-4, path


def test_a_skin_moves_as_in_three_between_its_keyframes(tmp_path):
    request = {"fps": 30 / 0.7, "frames": FRAMES, "posed": [], "deformed": ["Body"], "clip": "Walk"}
    (tmp_path / "request.json").write_text(json.dumps(request))
    files = [WALKER, tmp_path / "request.json", tmp_path / "three.json"]
    subprocess.run(["node", HERE / "play_three.js", *files], check=True)
    frames = json.loads((tmp_path / "three.json").read_text())["frames"]
    expected = np.array([frame["vertices"][0] for frame in frames])[..., [0, 2, 1]] * [1, -1, 1]
    assert worst(played(tmp_path, WALKER, "clip: Walk, speed: 0.7"), expected) < 1e-4
