"""sky_blender.py STAGE...: renders what each stage's camera sees of its sky to a PNG beside it."""

import sys

import bpy

for file in sys.argv[1:]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    bpy.ops.wm.usd_import(filepath=file)
    scene.camera = next(node for node in scene.objects if node.type == "CAMERA")
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 32
    scene.view_settings.view_transform, scene.render.filepath = "Standard", f"{file}.png"
    bpy.ops.render.render(write_still=True)
