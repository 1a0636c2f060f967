"""Images and labels, read by NumPy, Pillow, pycocotools and Blender. `SIMKILN` names the binary."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from scipy import ndimage

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
MIXED = HERE / "scenes" / "seen.yaml"


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL, **options)


def bake(scene, out, *options):
    run(os.environ["SIMKILN"], "bake", scene, "-o", out, *options)


def test_pycocotools_decodes_the_masks_of_the_id_images(tmp_path):
    for shard in ["1/2", "0/2"]:
        options = ["--variants", 3, "--shard", shard, "--frames", "0..:10"]
        bake(MIXED, tmp_path, "--format", "rgb,instance,semantic,coco", *options)
    coco = COCO(tmp_path / "coco.json")
    assert len(coco.imgs) == 3 * 2 * 3
    assert {"cloth", "rope", "particles", "torus"} <= {category["name"] for category in coco.cats.values()}
    for image in coco.imgs.values():
        picture = tmp_path / image["file_name"]
        assert Image.open(picture).size == (image["width"], image["height"])
        ids, classes = (
            np.array(Image.open(picture.parents[1] / layer / picture.name))
            for layer in ("instance", "semantic")
        )
        annotations = coco.imgToAnns[image["id"]]
        assert {annotation["instance"] for annotation in annotations} == set(ids[classes > 0])
        for annotation in annotations:
            mask = coco.annToMask(annotation).astype(bool)
            assert np.array_equal(mask, ids == annotation["instance"])
            assert set(classes[mask]) == {annotation["category_id"]}
            rows, columns = np.nonzero(mask)
            assert annotation["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
            assert annotation["area"] == mask.sum()


@pytest.mark.parametrize("camera", ["wide", "tall"])
def test_blender_sees_the_same_depth_and_much_the_same_picture(tmp_path, camera):
    bake(MIXED, tmp_path, "--format", "glb,depth,normal,instance,rgb", "--frames", "3,last")
    folder = tmp_path / "000000" / camera
    run(sys.executable, HERE / "depth_blender.py", folder, env={**os.environ, "PYTHONPATH": ROOT / "tools"})
    run(sys.executable, ROOT / "tools" / "blender_frames.py", "--", folder, "--samples", 8)
    for name in json.loads((folder / "camera.json").read_text())["frames"].values():
        ours, theirs = np.load(folder / "depth" / f"{name}.npy"), np.load(folder / f"blender_{name}.npy")
        ids = np.array(Image.open(folder / "instance" / f"{name}.png")).astype(int)
        # An edge is where the id changes, or the depth bends by more than a centimetre.
        inside = ndimage.maximum_filter(ids, 3) == ndimage.minimum_filter(ids, 3)
        inside &= ndimage.maximum_filter(np.abs(ndimage.laplace(ours)), 3) < 0.01
        assert len(set(ids[inside])) >= 5 and inside.mean() > 0.4
        assert np.abs(ours - theirs)[inside].max() < 0.001
        # On the edges too, so the two are lined up to well within a pixel.
        assert (np.abs(ours - theirs) > 0.01).mean() < 0.002
        pictures = [
            np.array(Image.open(folder / renderer / f"{name}.png"), float)[..., :3]
            for renderer in ("rgb", "cycles")
        ]
        assert np.abs(pictures[0] - pictures[1]).mean() < 6
