"""Vertex-animation textures in three.js, and Alembic's details in Blender. `SIMKILN` names the binary."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from expected import Expected
from usd_scene import apart

HERE = Path(__file__).parent
SCENE = """
parent_config: studio
simulation_time: 0.5
fps: 10
sheet: {type: softbody, preset: cotton, cells: CELLS, size: [1, 1, 0], pinned: [0],
  transform_operators: [translate: [0, 0, 2]]}
ball: {type: geometry, subtype: sphere, physics: rigidbody, initial_angular_velocity: [200, 0, 90],
  transform_operators: [translate: [3, 0, 2]]}
"""


def bake(folder, formats, *options, cells=6):
    (folder / "scene.yaml").write_text(SCENE.replace("CELLS", str(cells)))
    words = [
        os.environ["SIMKILN"],
        "bake",
        folder / "scene.yaml",
        "-o",
        folder,
        "--format",
        formats,
        *options,
    ]
    subprocess.run([*words, "--quiet"], check=True)
    return folder / "000000"


# The larger sheet has more vertices than a row holds.
@pytest.mark.parametrize(("cells", "seconds"), [(6, 0.5), (91, 0.1)])
def test_three_decodes_a_vat_within_its_quantization(tmp_path, cells, seconds):
    settings = ["--set", "export_only=[sheet, ball]", "--set", f"simulation_time={seconds}"]
    folder = bake(tmp_path, "vat,npz", *settings, cells=cells)
    played = json.loads(subprocess.check_output(["node", HERE / "vat_three.js", folder]))
    assert not played["problems"]
    expected, remap = Expected(folder), json.loads((folder / "vat-remap_info.json").read_text())["os-remap"]
    bound = np.linalg.norm(np.subtract(remap["Max"], remap["Min"])) / 65535 / 2 + 1e-6
    centres = expected.y_up(expected.states["rigid/position"][:, 1])
    for vertices, sheet, centre in zip(
        np.array(played["frames"]), expected.surface("sheet"), centres, strict=True
    ):
        is_ball = vertices[:, 0] > 2
        assert apart(vertices[~is_ball, :3], sheet) < bound
        assert np.abs(vertices[is_ball, :3] - centre - 0.5 * vertices[is_ball, 3:]).max() < bound + 1e-5


BLENDER = """
import sys, bpy, numpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.wm.alembic_import(filepath=sys.argv[1], as_background_job=False)
scene, ball = bpy.context.scene, bpy.data.objects["ball"].data
assert all(face.normal.dot(face.center) > 0.4 for face in ball.polygons), "its faces must look outward"
for normal, corner in zip(ball.corner_normals, ball.loops):
    assert (normal.vector - 2 * ball.vertices[corner.vertex_index].co).length < 0.01
assert numpy.ptp([it.uv for it in ball.uv_layers[0].data], axis=0).min() > 0.9 and len(ball.materials) == 1
scene.render.resolution_x, scene.render.resolution_y = 320, 200
print(*world_to_camera_view(scene, bpy.data.objects["camera"], Vector((3, 0, 2)))[:2])
"""


def test_blender_gets_alembics_normals_uvs_materials_and_camera(tmp_path):
    size = ["--set", "screen_width=320", "--set", "screen_height=200", "--frames", "0"]
    folder = bake(tmp_path, "abc,calib", *size)
    said = subprocess.check_output([sys.executable, "-c", BLENDER, folder / "scene.abc"], text=True)
    across, up = map(float, said.strip().splitlines()[-1].split())
    camera = json.loads((folder / "camera" / "camera.json").read_text())
    x, y, z = camera["K"] @ (np.array(camera["world_to_camera"][0]) @ [3, 0, 2, 1])[:3]
    assert np.allclose([320 * across - 0.5, 200 * (1 - up) - 0.5], [x / z, y / z], atol=0.01)
