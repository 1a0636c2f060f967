"""radiance_blender.py FOLDER: renders a camera's first frame in Cycles, unbiased, to cycles.exr there."""

import sys
from pathlib import Path

import bpy

from blender_frames import load

folder = Path(sys.argv[1])
load(folder, samples=256)
scene = bpy.context.scene
scene.frame_set(0)
cycles = scene.cycles
cycles.use_denoising = cycles.use_adaptive_sampling = False
cycles.pixel_filter_type, cycles.sample_clamp_indirect, cycles.blur_glossy = "BOX", 0, 0
cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = cycles.max_bounces = 32
scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(folder / "cycles.exr")
bpy.ops.render.render(write_still=True)
