"""Renders a variant's GLB in Cycles, through its own camera, so that the frames match its labels.

    simkiln bake scene.yaml -o out --format glb,instance,boxes
    blender --background --python blender_frames.py -- out/000000/camera

The frames go to `cycles/` in that camera's folder, under the names that its labels have.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import bpy


def load(folder: Path, samples: int) -> dict[str, Any]:
    """Sets the scene up for the camera whose folder this is, and gives its `camera.json`."""
    camera: dict[str, Any] = json.loads((folder / "camera.json").read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    # The importer turns seconds into frames by the product of these, so they are set first.
    scene.render.fps = max(1, round(camera["fps"]))
    scene.render.fps_base = camera["fps"] / scene.render.fps
    glb = str(folder.parent / "scene.glb")
    bpy.ops.import_scene.gltf(filepath=glb, export_import_convert_lighting_mode="COMPAT")
    scene.camera = bpy.data.objects[camera["name"]]
    scene.render.resolution_x, scene.render.resolution_y = camera["width"], camera["height"]
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.view_settings.view_transform = "Standard"
    restore_the_sky(scene)
    return camera


def restore_the_sky(scene: Any) -> None:
    """glTF has no dome light, so the file holds three suns in its place."""
    sky = [0.0, 0.0, 0.0]
    for dome in [node for node in scene.objects if "dome_light" in node]:
        light = dome["dome_light"]
        sky = [old + part * light["intensity"] / 1000 for old, part in zip(sky, light["color"], strict=True)]
        for sun in dome.children:
            bpy.data.objects.remove(sun)
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = [*sky, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a camera's folder, in a variant that has scene.glb")
    parser.add_argument("--samples", type=int, default=64)
    given = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    folder = given.folder.resolve()
    frames = load(folder, given.samples)["frames"]
    scene = bpy.context.scene
    for frame, name in frames.items():
        scene.frame_set(int(frame))
        scene.render.filepath = str(folder / "cycles" / f"{name}.png")
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
