"""Cycles' pictures of the same GLB, with a box filter and nothing that trades accuracy for less noise
but its default blur of caustics."""

import sys
import time
from pathlib import Path

import bpy

from measure import ROOT

from . import Picture, Renderer, read_exr

sys.path.append(str(ROOT / "tools"))
from blender_frames import load  # noqa: E402


def renderer(camera: Path, bounces: int) -> Renderer:
    frames = load(camera, samples=1)["frames"]
    scene, path = bpy.context.scene, camera / "cycles.exr"
    scene.frame_set(int(next(iter(frames))))
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type, cycles.sample_clamp_indirect = "BOX", 0
    cycles.diffuse_bounces = cycles.glossy_bounces = cycles.max_bounces = bounces
    # Cycles counts each glass surface as a bounce.
    if any(
        material.node_tree.nodes["Principled BSDF"].inputs["Transmission Weight"].default_value
        for material in bpy.data.materials
    ):
        cycles.glossy_bounces = cycles.transmission_bounces = cycles.max_bounces = 32
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(path)

    def render(samples: int, seed: int) -> tuple[Picture, float]:
        cycles.samples, cycles.seed = samples, seed
        start = time.process_time()
        bpy.ops.render.render(write_still=True)
        return read_exr(path), time.process_time() - start

    return render


def keep_caustics_sharp() -> None:
    """Its blur also dims them, by up to a fifth."""
    bpy.context.scene.cycles.blur_glossy = 0
