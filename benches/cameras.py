"""Times images and labels on one thread, beside Cycles on the same GLB.

It needs bpy, and the release that `run` builds.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from measure import ROOT, bake

sys.path.append(str(ROOT / "tools"))
from blender_frames import load  # noqa: E402

LABELS = "depth,normal,instance,semantic,flow,tracks,boxes,coco,kitti"
VARIANTS, CYCLES_FRAMES, CROWD_FRAMES = 8, [0, 8, 16, 23], 5


def cycles_seconds(camera: Path) -> float:
    """CPU seconds for the clip's 24 frames at 64 samples with no denoising, from four of them."""
    load(camera, samples=64)
    scene = bpy.context.scene
    scene.render.threads_mode, scene.render.threads, scene.cycles.use_denoising = "FIXED", 1, False
    start = time.process_time()
    for frame in CYCLES_FRAMES:
        scene.frame_set(frame)
        bpy.ops.render.render()
    return (time.process_time() - start) * 24 / len(CYCLES_FRAMES)


def decibels(first: Path, second: Path) -> float:
    """The peak signal-to-noise ratio of the frames that the second folder has."""
    pairs = [
        [np.array(Image.open(path / frame.name), float) for path in (first, second)]
        for frame in second.iterdir()
    ]
    return float(10 * np.log10(255**2 / np.mean([(ours - theirs) ** 2 for ours, theirs in pairs])))


def crowd() -> str:
    shape = {"distribution_type": "set", "values": ["cube", "sphere", "cylinder", "cone", "torus"]}
    thing = {"count": 300, "type": "geometry", "subtype": shape, "physics": "rigidbody"}
    thing |= {"placement": {"region": [[-3, -3, 0], [3, 3, 3]]}, "transform_operators": [{"scale": 0.35}]}
    screen = {"screen_width": 1024, "screen_height": 1024}
    return json.dumps(
        {"parent_config": "studio", "simulation_time": CROWD_FRAMES / 30, **screen, "thing": thing}
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        movi, out = ROOT / "samples" / "movi_a.yaml", Path(scratch, "movi")
        options = ["--format", f"glb,npz,rgb,{LABELS}", "--jobs", 1]
        clips = [bake(movi, out, "--variant", at, *options).cpu_seconds for at in range(VARIANTS)]
        slowest = clips.index(max(clips))
        cycles = cycles_seconds(out / f"{slowest:06}" / "camera")
        draft = bake(
            movi, Path(scratch, "draft"), "--variant", slowest, *options, "--set", "render/quality=draft"
        )
        converged = "render={samples: 1024, bounces: 64, denoise: false}"
        frames = ["--frames", ",".join(map(str, CYCLES_FRAMES))]
        bake(
            movi,
            Path(scratch, "converged"),
            "--variant",
            slowest,
            "--format",
            "rgb",
            *frames,
            "--set",
            converged,
        )
        own, drafted, best = (
            Path(scratch, name, f"{slowest:06}", "camera", "rgb") for name in ("movi", "draft", "converged")
        )
        print(f"the slowest clip is {decibels(own, best):.1f} dB from its converged frames")
        print(f"as a draft: {draft.cpu_seconds:.2f} s and {decibels(drafted, best):.1f} dB")
        scene = Path(scratch, "crowd.json")
        scene.write_text(crowd())
        frames = ["--frames", f"0..{CROWD_FRAMES - 1}"]
        cost = bake(scene, Path(scratch, "crowd"), "--format", LABELS, "--jobs", 1, *frames)
    print(
        f"a MOVi-like clip, all layers: median {statistics.median(clips):.2f} s, slowest {max(clips):.2f} s"
    )
    print(f"the slowest in Cycles: {cycles:.0f} s, {cycles / max(clips):.0f} times as long")
    print(f"all labels for 300 objects at 1024 x 1024: {cost.cpu_seconds / CROWD_FRAMES:.2f} s a frame")


if __name__ == "__main__":
    main()
