"""depth_blender.py FOLDER: saves the depth that Cycles sees from a camera as `blender_<frame>.npy`."""

import sys
from pathlib import Path

import bpy
import numpy as np

from blender_frames import load

folder = Path(sys.argv[1])
camera = load(folder, samples=1)
scene = bpy.context.scene
scene.cycles.filter_width, scene.cycles.use_denoising = 0.01, False
scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"

material = bpy.data.materials.new("depth")
nodes = material.node_tree.nodes
depth = nodes.new("ShaderNodeCameraData").outputs["View Z Depth"]
material.node_tree.links.new(depth, nodes["Material Output"].inputs["Surface"])
bpy.context.view_layer.material_override = material

for frame, name in camera["frames"].items():
    scene.frame_set(int(frame))
    scene.render.filepath = str(folder / f"blender_{name}.exr")
    bpy.ops.render.render(write_still=True)
    pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels)
    np.save(folder / f"blender_{name}.npy", pixels.reshape(camera["height"], camera["width"], 4)[::-1, :, 0])
