"""Lenses against OpenCV, and pictures, read by OpenEXR, against Cycles'. `SIMKILN` names the binary."""

import json
import os
import sys
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import pytest
import yaml
from PIL import Image
from test_cameras import HERE, MIXED, ROOT, bake, run

LENSES = [
    [-0.28, 0.09, 0.001, -0.002, -0.01],
    [0.2, 0.05, -0.004, 0.003],
    [0.4, -0.1, 0.002, -0.001, 0.01, 0.7, -0.05, 0.02, 0.003, 0.001, 0.002, -0.001, 0.02, -0.03],
]


def read_exr(path, names="RGB"):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in names])


@pytest.mark.parametrize("distortion", LENSES)
def test_opencv_projects_points_onto_our_labels(tmp_path, distortion):
    lens = {"screen_width": 320, "screen_height": 240, "fx": 260, "fy": 251, "cx": 151.3, "cy": 127.9}
    lens |= {"distortion": distortion, "f_stop": 1, "focus_distance": 2, "shutter": 1}
    options = ["--set", f"wide/camera_parameters={json.dumps(lens)}", "--frames", 5]
    bake(MIXED, tmp_path, "--format", "tracks,depth,instance,flow", *options)
    folder = tmp_path / "000000" / "wide"
    camera, tracks = json.loads((folder / "camera.json").read_text()), np.load(folder / "tracks.npz")
    model = np.array(camera["K"]), np.array(camera["distortion"])

    def projected(points, frame):
        pose = np.array(camera["world_to_camera"][frame])
        return cv2.projectPoints(np.float64(points), cv2.Rodrigues(pose[:3, :3])[0], pose[:3, 3], *model)[0][
            :, 0
        ]

    for frame, seen in enumerate(~tracks["occluded"].astype(bool)):
        assert seen.sum() > 10
        assert (
            np.abs(
                projected(tracks["points_3d"][frame][seen], frame) - tracks["points_2d"][frame][seen]
            ).max()
            < 0.01
        )

    floor = np.array(Image.open(folder / "instance" / "0005.png")) == camera["instances"]["floor"]
    pixels = np.float64(np.argwhere(floor)[:, ::-1])
    rays = cv2.undistortPointsIter(pixels[:, None], *model, None, None, (cv2.TERM_CRITERIA_COUNT, 200, 0))[
        :, 0
    ]
    own = np.c_[rays, np.ones(len(rays))] * np.load(folder / "depth" / "0005.npy")[floor][:, None]
    pose = np.array(camera["world_to_camera"][5])
    world = (own - pose[:3, 3]) @ pose[:3, :3]
    # Put exactly on the floor, each must still land in its own pixel, and then where the flow says.
    world[:, 2] = 0
    assert len(world) > 10_000 and np.abs(projected(world, 5) - pixels).max() < 0.01
    assert np.abs(projected(world, 6) - pixels - np.load(folder / "flow" / "0005.npy")[floor]).max() < 0.01


def assert_cycles_agrees(out):
    folder = out / "000000" / "camera"
    run(
        sys.executable, HERE / "radiance_blender.py", folder, env={**os.environ, "PYTHONPATH": ROOT / "tools"}
    )
    ours, theirs = read_exr(folder / "exr" / "0000.exr"), read_exr(folder / "cycles.exr")
    ids = np.array(Image.open(folder / "instance" / "0000.png"))
    assert len(np.unique(ids)) > 4
    for at in np.unique(ids):
        assert np.allclose(ours[ids == at].mean(axis=0), theirs[ids == at].mean(axis=0), rtol=0.03), at
    blocks = [np.minimum(picture, 1).reshape(8, 8, -1, 8, 3).mean(axis=(1, 3)) for picture in (ours, theirs)]
    assert np.abs(blocks[0] - blocks[1]).max() < 0.04


def test_cycles_gives_each_thing_the_same_radiance_under_every_kind_of_light(tmp_path):
    bake(HERE / "scenes" / "lit.yaml", tmp_path, "--format", "glb,usdc,exr,instance")
    assert_cycles_agrees(tmp_path)
    normals = read_exr(tmp_path / "000000/camera/exr/0000.exr", ["normal.X", "normal.Y", "normal.Z"])
    assert np.allclose(normals[-1], [0, 0, 1], atol=1e-5)


def test_cycles_shows_the_same_photographed_sky_on_the_ground(tmp_path):
    import bpy

    sky = Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world", "courtyard.exr")
    scene = yaml.safe_load((HERE / "scenes" / "lit.yaml").read_text())["simkiln"]
    scene = {
        name: entry
        for name, entry in scene.items()
        if not isinstance(entry, dict) or entry.get("type") != "light"
    }
    scene["sky"] = {"type": "light", "subtype": "dome", "texture_path": str(sky), "ground": "floor"}
    scene["sky"]["transform_operators"] = [{"rotateZ": 70}]
    scene["floor"]["size"], scene["render"]["samples"] = 900, 128
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    bake(tmp_path / "scene.json", tmp_path / "out", "--format", "glb,usdc,exr,instance")
    assert_cycles_agrees(tmp_path / "out")
