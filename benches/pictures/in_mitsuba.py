"""Mitsuba's pictures of the scene that Blender has open, in its LLVM variant, which is its fastest."""

import math
import time
from pathlib import Path
from typing import Any

import bpy
import mitsuba as mi
import numpy as np

from . import Picture, Renderer

mi.set_variant("llvm_ad_rgb")
Transform = mi.ScalarTransform4f
# Blender's cameras and lights face down -Z, and Mitsuba's down +Z.
TURNED = Transform().rotate([0, 1, 0], 180)


def rgb(color: Any, scale: float = 1) -> dict[str, Any]:
    return {"type": "rgb", "value": [part * scale for part in color[:3]]}


def placed(node: Any) -> Any:
    return Transform(np.array(node.matrix_world)) @ TURNED


def bsdf(material: Any) -> dict[str, Any]:
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    color, roughness = inputs["Base Color"].default_value, inputs["Roughness"].default_value
    if inputs["Transmission Weight"].default_value:
        tint = {"specular_transmittance": rgb(np.sqrt(color))}
        rough = {"type": "roughdielectric", "distribution": "ggx", "alpha": roughness**2}
        return (rough if roughness else {"type": "dielectric"}) | tint
    own = {"base_color": rgb(color), "roughness": roughness, "metallic": inputs["Metallic"].default_value}
    return {"type": "twosided", "inner": {"type": "principled", **own}}


def shape(node: Any) -> Any:
    source = node.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    source.transform(node.matrix_world)
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict(bsdf(node.material_slots[0].material))
    mesh = mi.Mesh(
        node.name, len(source.loops), len(source.loop_triangles), properties, has_vertex_normals=True
    )
    values = mi.traverse(mesh)
    values["vertex_positions"] = np.ravel([source.vertices[loop.vertex_index].co for loop in source.loops])
    values["faces"] = np.ravel([triangle.loops for triangle in source.loop_triangles]).astype(np.uint32)
    values.update()
    values["vertex_normals"] = np.ravel([normal.vector for normal in source.corner_normals])
    values.update()
    return mesh


def light(node: Any) -> dict[str, Any]:
    lamp = node.data
    if lamp.type == "SUN":
        return {"type": "directional", "to_world": placed(node), "irradiance": rgb(lamp.color, lamp.energy)}
    is_round = lamp.shape == "DISK"
    area = lamp.size * lamp.size_y * (math.pi / 4 if is_round else 1)
    return {
        "type": "disk" if is_round else "rectangle",
        "to_world": placed(node).scale([lamp.size / 2, lamp.size_y / 2, 1]),
        "emitter": {"type": "area", "radiance": rgb(lamp.color, lamp.energy / math.pi / area)},
    }


def sky(light: dict[str, Any], variant: Path) -> dict[str, Any]:
    if "usd_image" not in light:
        return {"type": "constant", "radiance": rgb(light["color"], light["intensity"] / 1000)}
    x, y, z, w = light["rotations"][0]
    turn = Transform().rotate([1, 0, 0], 90).rotate([0, 1, 0], 180 + math.degrees(2 * math.atan2(y, w)))
    return {"type": "envmap", "filename": str(variant / light["usd_image"]), "to_world": turn}


def renderer(camera: Path, bounces: int) -> Renderer:
    source = bpy.context.scene
    size = {"width": source.render.resolution_x, "height": source.render.resolution_y}
    sensor = {
        "type": "perspective",
        "fov": math.degrees(source.camera.data.angle_x),
        "to_world": placed(source.camera),
        "film": {"type": "hdrfilm", "rfilter": {"type": "box"}, **size},
        "sampler": {"type": "multijitter"},
    }
    depth = 2 + (bounces if source.cycles.max_bounces == bounces else 2 * bounces)
    parts = [shape(node) for node in source.objects if node.type == "MESH"]
    parts += [light(node) for node in source.objects if node.type == "LIGHT"]
    parts += [
        sky(node["dome_light"].to_dict(), camera.parent) for node in source.objects if "dome_light" in node
    ]
    whole = {"type": "scene", "sensor": sensor, "integrator": {"type": "path", "max_depth": depth}}
    scene = mi.load_dict(whole | {f"part_{at}": part for at, part in enumerate(parts)})

    def render(samples: int, seed: int) -> tuple[Picture, float]:
        # The first picture at each size compiles its kernel.
        if samples not in compiled:
            compiled.add(samples)
            render(samples, seed)
        start = time.process_time()
        picture = np.array(mi.render(scene, spp=samples, seed=seed))
        return picture, time.process_time() - start

    compiled: set[int] = set()
    return render
