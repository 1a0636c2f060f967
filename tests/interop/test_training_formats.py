"""The formats that trainers read, each through readers that are not ours. `SIMKILN` names the binary."""

import io
import json
import os
import subprocess
from pathlib import Path

import av
import cv2
import numpy as np
import pycocotools.mask
import pytest
import supervision
import tifffile
import webdataset
import yaml
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

SAMPLES = Path(__file__).parent.parent.parent / "samples"
DRAFT = ["--set", "render/quality=draft"]


def simkiln(*words):
    subprocess.run([os.environ["SIMKILN"], *map(str, words), "--quiet"], check=True)


def pixels(path):
    return np.array(Image.open(path))


def load(path):
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def dominoes(tmp_path_factory):
    out = tmp_path_factory.mktemp("dominoes")
    simkiln("bake", SAMPLES / "dominoes.yaml", "-o", out, "--variants", 6)
    more = ["--format", "mp4,rgb", "--frames", "0..:10", *DRAFT]
    simkiln("bake", SAMPLES / "dominoes.yaml", "-o", out, "--where", "outcomes/hit and variant < 3", *more)
    return out


@pytest.fixture(scope="module")
def bins(tmp_path_factory):
    out = tmp_path_factory.mktemp("bins")
    simkiln(
        "bake",
        SAMPLES / "bop_bin.yaml",
        "-o",
        out,
        "--format",
        "bop,yolo,instance,amodal,calib,kitti,boxes",
        *DRAFT,
    )
    return out


@pytest.fixture(scope="module")
def movi(tmp_path_factory):
    out = tmp_path_factory.mktemp("movi")
    formats = "kubric,npz,depth,instance,flow,backward_flow,object_coordinates"
    simkiln("bake", SAMPLES / "movi_f.yaml", "-o", out, "--variant", 0, "--format", formats, *DRAFT)
    return out / "000000" / "camera"


def test_pyav_decodes_the_pictures_at_their_rate(dominoes, tmp_path):
    camera = dominoes / "000002" / "twins" / "gone" / "camera"
    with av.open(camera / "video.mp4") as video:
        assert video.streams.video[0].average_rate == 3
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)], float)
    pictures = np.array([pixels(path) for path in sorted(camera.glob("rgb/*.png"))], float)
    assert frames.shape == pictures.shape == (10, 256, 384, 3)
    assert 10 * np.log10(255**2 / np.mean((frames - pictures) ** 2)) > 35
    # A wrong colour matrix would shift the mat's yellow by more than ten.
    is_yellow = ndimage.binary_erosion(pictures[0, ..., 1] - pictures[0, ..., 2] > 120, iterations=3)
    assert np.abs((frames - pictures)[0, is_yellow].mean(axis=0)).max() < 4
    options = ["--variant", 2, "--format", "mp4", "--frames", "0..:10", "--jobs", 1, *DRAFT]
    simkiln("bake", SAMPLES / "dominoes.yaml", "-o", tmp_path, *options)
    assert (tmp_path / camera.relative_to(dominoes) / "video.mp4").read_bytes() == (
        camera / "video.mp4"
    ).read_bytes()


def test_webdataset_reads_each_variant_with_its_twins_as_one_sample(dominoes, tmp_path):
    simkiln("pack", dominoes, "-o", tmp_path, "--per-shard", 4)
    shards = sorted(map(str, tmp_path.glob("*.tar")))
    samples = {int(sample["__key__"]): sample for sample in webdataset.WebDataset(shards, shardshuffle=False)}
    assert sorted(samples) == list(range(6))
    for index, sample in samples.items():
        report = json.loads(sample["report.json"])
        assert Path(sample["__url__"]).name == f"{report['split']}-{index // 4:06}.tar"
        assert report["outcomes"]["hit"]["value"] == (index % 2 == 0)
        assert (
            ("camera.video.mp4" in sample) == ("twins.heavy.camera.video.mp4" in sample) == (index in (0, 2))
        )
        assert "domino_2" not in np.load(io.BytesIO(sample["twins.gone.states.npz"]))["rigid/names"]
        assert (b"never touches the yellow mat" in sample["captions.txt"]) == (index % 2 == 1)


def read_ply(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    vertices, faces = (int(line.split()[2]) for line in header.splitlines() if line.startswith(b"element"))
    points = np.frombuffer(body, [("at", "<f4", 3), ("normal", "<f4", 3), ("color", "u1", 3)], vertices)
    triangles = np.frombuffer(body, [("count", "u1"), ("corners", "<i4", 3)], faces, points.nbytes)
    return points["at"].astype(float), triangles["corners"]


def rasterized(corners, shape):
    """The pixels whose centres may lie in a triangle, given rounding, and those whose centres surely do."""
    centres = np.dstack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])))
    near, within = np.zeros(shape, bool), np.zeros(shape, bool)
    for triangle in corners:
        (left, top), (right, bottom) = (
            np.maximum(triangle.min(0), 0).astype(int),
            triangle.max(0).astype(int) + 2,
        )
        edges, box = np.roll(triangle, -1, 0) - triangle, np.s_[top:bottom, left:right]
        sides = np.cross(
            edges / np.linalg.norm(edges, axis=1)[:, None], centres[box][..., None, :] - triangle
        )
        depth = np.maximum(sides.min(-1), (-sides).min(-1))
        near[box] |= depth > -0.01
        within[box] |= depth > 0.01
    return near, within


def test_bop_models_under_their_poses_cover_their_masks(bins):
    scene = bins / "000001" / "camera" / "bop"
    ((image, camera),) = load(scene / "scene_camera.json").items()
    poses, counts = (load(scene / name)[image] for name in ["scene_gt.json", "scene_gt_info.json"])
    K, name = np.reshape(camera["cam_K"], (3, 3)), f"{int(image):06}"
    depth = pixels(scene / "depth" / f"{name}.png") * camera["depth_scale"]
    assert len(poses) >= 8
    for at, (pose, count) in enumerate(zip(poses, counts, strict=True)):
        points, triangles = read_ply(scene / "models" / f"obj_{pose['obj_id']:06}.ply")
        facts = load(scene / "models" / "models_info.json")[str(pose["obj_id"])]
        assert np.allclose(
            [points.min(0), -points.max(0)], [facts[f"min_{axis}"] for axis in "xyz"], atol=1e-3
        )
        assert facts["diameter"] == pytest.approx(pdist(points).max(), abs=1e-3)
        R, t = np.reshape(pose["cam_R_m2c"], (3, 3)), np.array(pose["cam_t_m2c"])
        projected = cv2.projectPoints(points, cv2.Rodrigues(R)[0], t, K, None)[0][:, 0]
        whole, visible = (pixels(scene / kind / f"{name}_{at:06}.png") > 0 for kind in ["mask", "mask_visib"])
        near, within = rasterized(projected[triangles], whole.shape)
        assert within.sum() > 500 and whole[within].all() and near[whole].all() and whole[visible].all()
        assert (count["px_count_valid"], count["px_count_visib"]) == (whole.sum(), visible.sum())
        if visible.any():
            assert tuple(count["bbox_visib"]) == cv2.boundingRect(visible.astype(np.uint8))
            rows, columns = np.nonzero(visible)
            seen = np.c_[columns, rows, np.ones(len(rows))] @ np.linalg.inv(K).T * depth[visible, None]
            assert (np.abs((seen - t) @ R) < points.max(0) + 0.1).all()


def test_supervision_reads_yolo_boxes_and_masks(bins):
    lists = yaml.safe_load((bins / "yolo.yaml").read_text())
    assert lists["names"] == ["bracket", "hexagon", "tee"] and len(lists["train"] + lists.get("val", [])) == 2
    images = bins / lists["train"][0]
    camera = images.parent.parent
    dataset = supervision.DetectionDataset.from_yolo(
        str(images), str(images.with_name("labels")), str(bins / "yolo.yaml"), force_masks=True
    )
    ((path, _, found),) = dataset
    ids = pixels(camera / "instance" / Path(path).name)
    things = [thing for thing in load(camera / "boxes.json")["frames"][0]["things"] if thing["box_2d"]]
    assert [dataset.classes[at] for at in found.class_id] == [thing["label"] for thing in things]
    assert np.allclose(found.xyxy, np.array([thing["box_2d"] for thing in things]) + [0, 0, 1, 1], atol=0.01)
    lines = next(images.with_name("labels").iterdir()).read_text().splitlines()
    for mask, line, thing in zip(found.mask, lines, things, strict=True):
        own, corners = (
            ids == thing["id"],
            np.array(line.split()[1:], np.float32).reshape(-1, 2) * np.float32([640, 480]),
        )
        assert cv2.contourArea(corners) == pytest.approx(own.sum(), abs=0.5)
        # Its rasterizer draws the outline too, seams included, with a line one pixel wide.
        beyond = mask & ~ndimage.binary_dilation(own, np.ones((3, 3)))
        assert mask[own].all() and not ndimage.binary_erosion(beyond, np.ones((2, 2))).any()


def test_amodal_masks_are_bops_and_calib_projects_kitti_boxes(bins):
    camera = bins / "000000" / "camera"
    (path,) = camera.glob("amodal/*.json")
    for at, thing in enumerate(load(path)):
        whole = pixels(camera / "bop" / "mask" / f"{int(path.stem):06}_{at:06}.png") > 0
        assert (
            np.array_equal(pycocotools.mask.decode(thing["segmentation"]), whole)
            and thing["area"] == whole.sum()
        )
    lines = (line.split(":") for line in (camera / "calib" / f"{path.stem}.txt").read_text().splitlines())
    calib = {name: np.array(numbers.split(), float).reshape(3, -1) for name, numbers in lines}
    for thing in load(camera / "boxes.json")["frames"][0]["things"]:
        corners = (
            np.c_[thing["box_3d"]["corners"], np.ones(8)] @ calib["Tr_velo_to_cam"].T @ calib["R0_rect"].T
        )
        projected = np.c_[corners, np.ones(8)] @ calib["P2"].T
        projected = projected[:, :2] / projected[:, 2:]
        if thing["box_2d"]:
            assert (projected.min(0) <= thing["box_2d"][:2]).all() and (
                projected.max(0) >= thing["box_2d"][2:]
            ).all()


def test_backward_flow_undoes_forward_flow_where_both_are_seen(movi):
    checked = 0
    for frame in range(23):
        forward, backward = (
            np.load(movi / f"flow/{frame:04}.npy"),
            np.load(movi / f"backward_flow/{frame + 1:04}.npy"),
        )
        here, there = (np.load(movi / f"object_coordinates/{at:04}.npy") for at in (frame, frame + 1))
        ids, later = (pixels(movi / f"instance/{at:04}.png").astype(np.float32) for at in (frame, frame + 1))
        to = np.mgrid[:256, :256] + forward.transpose(2, 0, 1)[::-1]

        def sampled(image, to=to):
            planes = np.atleast_3d(image).transpose(2, 0, 1)
            return np.dstack([ndimage.map_coordinates(plane, to, order=1, cval=np.nan) for plane in planes])

        # The same point of the same thing, away from the edges across which blending means nothing.
        is_smooth = (
            sum(np.abs(ndimage.correlate1d(backward, [1, -2, 1], axis)).max(-1) for axis in (0, 1)) < 0.1
        )
        is_seen = (sampled(later)[..., 0] == ids) & (np.abs(sampled(there) - here).max(-1) < 2e-3)
        is_seen &= sampled(is_smooth.astype(float))[..., 0] > 0.999
        assert np.linalg.norm(forward + sampled(backward), axis=-1)[is_seen].max() < 0.05
        checked += is_seen.mean() / 23
    assert checked > 0.7


def test_kubrics_files_follow_its_conventions(movi):
    folder, frame = movi / "kubric", 5
    metadata, ranges = load(folder / "metadata.json"), load(folder / "data_ranges.json")

    def words(layer):
        return cv2.imread(str(folder / f"{layer}_{frame:05}.png"), cv2.IMREAD_UNCHANGED)[..., ::-1] / 65535

    for theirs, ours, sign in [("forward_flow", "flow", 1), ("backward_flow", "backward_flow", -1)]:
        flow = (
            words(theirs)[..., :2] * (ranges[theirs]["max"] - ranges[theirs]["min"]) + ranges[theirs]["min"]
        )
        assert np.abs(flow - sign * np.load(movi / ours / f"{frame:04}.npy")[..., ::-1]).max() < 0.01
    assert pixels(folder / f"rgba_{frame:05}.png").shape == (256, 256, 4)

    camera, segmentation = metadata["camera"], pixels(folder / f"segmentation_{frame:05}.png")
    shares = (np.dstack(np.meshgrid(np.arange(256), np.arange(256))) + 0.5) / 256
    rays = np.dstack([shares, np.ones((256, 256))]) @ np.linalg.inv(camera["K"]).T
    distance = tifffile.imread(folder / f"depth_{frame:05}.tiff")
    own = rays / np.linalg.norm(rays, axis=-1, keepdims=True) * distance[..., None]
    turn = Rotation.from_quat(camera["quaternions"][frame], scalar_first=True)
    world = own @ turn.as_matrix().T + camera["positions"][frame]
    is_floor = (segmentation == 0) & (distance < 40)
    assert (
        np.abs(world[is_floor, 2]).max() < 1e-3
        and np.abs(2 * words("normal")[is_floor] - 1 - [0, 0, 1]).max() < 1e-3
    )
    assert camera["focal_length"] / camera["sensor_width"] == pytest.approx(35 / 32)

    assert len(metadata["instances"]) == metadata["metadata"]["num_instances"] > 10
    for id, instance in enumerate(metadata["instances"], 1):
        rows, columns = np.nonzero(segmentation == id)
        assert instance["visibility"][frame] == len(rows)
        if len(rows):
            box = instance["bboxes"][instance["bbox_frames"].index(frame)]
            assert np.allclose(
                np.multiply(box, 256), [rows.min(), columns.min(), rows.max() + 1, columns.max() + 1]
            )
            corners = np.array(instance["bboxes_3d"][frame])
            placed = corners[0] + words("object_coordinates")[rows, columns] @ (
                corners[[1, 2, 4]] - corners[0]
            )
            assert np.abs(placed - world[rows, columns]).max() < 2e-3
    assert any(
        -1 in event["instances"] and event["frame"] > 0
        for event in load(folder / "events.json")["collisions"]
    )


def test_a_poke_lands_on_its_target_and_its_twin_is_twice_as_hard(tmp_path):
    simkiln(
        "bake",
        SAMPLES / "pokes.yaml",
        "-o",
        tmp_path,
        "--format",
        "npz,forces,amodal",
        "--frames",
        9,
        "--strict",
    )
    for variant in sorted(tmp_path.glob("0*")):
        x, y = np.load(variant / "camera" / "forces.npz")["poke/point_2d"][9]
        (target,) = (
            thing for thing in load(variant / "camera/amodal/0009.json") if thing["name"] == "object_0"
        )
        assert ndimage.binary_dilation(pycocotools.mask.decode(target["segmentation"]), iterations=2)[
            round(y), round(x)
        ]
        own, harder = (
            np.load(path / "states.npz")["forces/poke/impulse"].sum(0)
            for path in (variant, variant / "twins/harder")
        )
        assert np.linalg.norm(own) == pytest.approx(
            0.1 * load(variant / "report.json")["draws"]["newtons"], rel=1e-4
        )
        assert np.allclose(harder, 2 * own)
