"""Renders a variant's GLB in Cycles, through its own camera, so that the frames match its labels.

    simkiln bake scene.yaml -o out --format glb,usdc,instance,boxes
    blender --background --python blender_frames.py -- out/000000/camera

The frames go to `cycles/` in that camera's folder, under the names that its labels have. glTF cannot hold
a sky's image, so that is taken from beside the variant's USD file, or from the folder that --skies names.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

# From Blender's world to glTF's, and from the axes of our sky's image to those of Blender's.
TO_GLTF = Matrix([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
TO_BLENDER_IMAGE = Matrix([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])


def load(folder: Path, samples: int, skies: Path | None = None) -> dict[str, Any]:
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
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.view_settings.view_transform = "Standard"
    restore_the_lens(scene, camera)
    restore_the_sizes_of_lights(scene)
    restore_the_sky(scene, folder.parent, skies)
    return camera


def restore_the_lens(scene: Any, camera: dict[str, Any]) -> None:
    (fx, _, cx), (_, fy, cy), _ = camera["K"]
    width, height, lens = camera["width"], camera["height"], scene.camera.data
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.pixel_aspect_x, scene.render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)
    lens.sensor_fit, lens.sensor_width, lens.lens = "HORIZONTAL", 36, 36 * fx / width
    lens.shift_x, lens.shift_y = ((width - 1) / 2 - cx) / width, (cy - (height - 1) / 2) / width * fx / fy
    if "aperture_radius" in camera:
        lens.dof.use_dof, lens.dof.focus_distance = True, camera["focus_distance"]
        lens.dof.aperture_fstop = lens.lens / 2000 / camera["aperture_radius"]
    if "shutter" in camera:
        scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, camera["shutter"]
    if "distortion" in camera:
        print("warning: these frames have no lens distortion, so they miss the labels", file=sys.stderr)


def restore_the_sizes_of_lights(scene: Any) -> None:
    for node in [node for node in scene.objects if "light_size" in node]:
        size, node.visible_camera = node["light_size"], False
        if "angle" in size:
            node.data.angle = size["angle"]
        elif "radius" in size:
            node.data.shadow_soft_size, node.data.use_soft_falloff = size["radius"], False
        else:
            # A spot's watts are counted as if it shone every way, and a flat light's are not.
            node.data.energy, node.data.type = node.data.energy / 4, "AREA"
            node.data.shape = "RECTANGLE" if "rect" in size else "DISK"
            node.data.size, node.data.size_y = size["rect"] if "rect" in size else [2 * size["disk"]] * 2


def restore_the_sky(scene: Any, variant: Path, skies: Path | None) -> None:
    """glTF has no dome light, so the file holds suns in its place."""
    scene.world = bpy.data.worlds.new("sky")
    tree = scene.world.node_tree
    sky: Any = (0, 0, 0)
    for dome in [node for node in scene.objects if "dome_light" in node]:
        light, own = dome["dome_light"].to_dict(), (1, 1, 1)
        image = find_the_image(light, variant, skies)
        if image:
            own = look_up(tree, image, light, tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"])
        color = [part * light["intensity"] / 1000 for part in light["color"]]
        sky = vector_math(tree, "MULTIPLY_ADD", own, color, sky)
        if "ground" in light:
            project_on_the_ground(light, image)
        for sun in dome.children:
            bpy.data.objects.remove(sun)
    connect(tree, sky if tree.nodes.get("Vector Math") else (0, 0, 0, 1), tree.nodes["Background"].inputs[0])


def find_the_image(light: dict[str, Any], variant: Path, skies: Path | None) -> Any:
    if "usd_image" not in light:
        return None
    places = [variant / light["usd_image"]] + ([skies / light["image"]] if skies and light["image"] else [])
    for path in filter(Path.exists, places):
        return bpy.data.images.load(str(path))
    print("warning: the sky has no image; bake `usdc` too, or give --skies", file=sys.stderr)
    return None


def connect(tree: Any, source: Any, socket: Any) -> None:
    if isinstance(source, bpy.types.NodeSocket):
        tree.links.new(source, socket)
    else:
        socket.default_value = source


def vector_math(tree: Any, operation: str, *operands: Any) -> Any:
    node = tree.nodes.new("ShaderNodeVectorMath")
    node.operation = operation
    for operand, socket in zip(operands, node.inputs, strict=False):
        connect(tree, operand, socket)
    return node.outputs["Vector"]


def look_up(tree: Any, image: Any, light: dict[str, Any], direction: Any) -> Any:
    """The colour that a dome's image has in a direction of the world."""
    mapping, texture = tree.nodes.new("ShaderNodeMapping"), tree.nodes.new("ShaderNodeTexEnvironment")
    for frame, (x, y, z, w) in enumerate(light["rotations"]):
        turn = TO_BLENDER_IMAGE @ Quaternion([w, x, y, z]).to_matrix().transposed() @ TO_GLTF
        rotation = mapping.inputs["Rotation"]
        rotation.default_value = turn.to_euler("XYZ", rotation.default_value)
        rotation.keyframe_insert("default_value", frame=frame)
    texture.image = image
    connect(tree, direction, mapping.inputs["Vector"])
    connect(tree, mapping.outputs["Vector"], texture.inputs["Vector"])
    return texture.outputs["Color"]


def light_from_above(image: Any) -> Any:
    """What a white surface shows that faces the top of an image."""
    width, height = image.size
    pixels = np.array(image.pixels).reshape(height, width, -1)[..., :3]
    if not image.is_float:
        pixels = np.where(pixels > 0.04045, ((pixels + 0.055) / 1.055) ** 2.4, pixels / 12.92)
    rises = np.maximum(-np.cos(np.linspace(0, math.pi, height + 1)), 0)
    return np.diff(rises**2) @ pixels.mean(axis=1)


def project_on_the_ground(light: dict[str, Any], image: Any) -> None:
    material = bpy.data.materials.new("ground")
    tree = material.node_tree
    matt, color = tree.nodes.new("ShaderNodeBsdfDiffuse"), (1, 1, 1, 1)
    if image:
        position = tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
        point = TO_GLTF.transposed() @ Vector(light["ground"]["capture_point"])
        shown = look_up(tree, image, light, vector_math(tree, "SUBTRACT", position, point))
        color = vector_math(tree, "DIVIDE", shown, light_from_above(image))
    connect(tree, color, matt.inputs["Color"])
    connect(tree, matt.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    for ground in filter(None, map(bpy.data.objects.get, light["ground"]["nodes"])):
        for slot in [slot for node in [ground, *ground.children_recursive] for slot in node.material_slots]:
            slot.link, slot.material = "OBJECT", material


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a camera's folder, in a variant that has scene.glb")
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--skies", type=Path, help="the folder that the scene's sky images are in")
    given = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    folder = given.folder.resolve()
    frames = load(folder, given.samples, given.skies and given.skies.resolve())["frames"]
    scene = bpy.context.scene
    for frame, name in frames.items():
        scene.frame_set(int(frame))
        scene.render.filepath = str(folder / "cycles" / f"{name}.png")
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
