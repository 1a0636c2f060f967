"""play_blender.py FILE REQUEST OUT: plays a glTF file in Blender and writes what it evaluates to.

REQUEST and OUT are JSON, as `check.py` describes. Blender's Z-up axes are turned back to glTF's.
"""

import json
import sys
from functools import cache
from pathlib import Path

import bpy
import numpy as np


def load(file, fps):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # The importer turns seconds into frames at the scene's rate, so that is set first.
    bpy.context.scene.render.fps = round(fps)
    # It multiplies by the base, where the rest of Blender divides.
    bpy.context.scene.render.fps_base = fps / round(fps)
    bpy.ops.import_scene.gltf(filepath=str(file), export_import_convert_lighting_mode="COMPAT")


def pose(node):
    (x, y, z), q, _ = node.matrix_world.decompose()
    return [x, z, -y, q.w, q.x, q.z, -q.y]


@cache
def meshes_under(root):
    """Blender searches all objects for each call. Clear the cache before loading another file."""
    return [node for node in [root, *root.children_recursive] if node.type == "MESH"]


def shown_meshes(root):
    return [node for node in meshes_under(root) if node.matrix_world.determinant() != 0]


def shown_colors(root):
    shaders = (node.active_material.node_tree.nodes["Principled BSDF"] for node in shown_meshes(root))
    return [shader.inputs["Base Color"].default_value[:3] for shader in shaders]


def shown_vertices(root, graph):
    shown = [np.empty((0, 3))]
    for node in shown_meshes(root):
        matrix = np.array(node.matrix_world)
        vertices = node.evaluated_get(graph).data.vertices
        local = np.empty(3 * len(vertices), np.float32)
        vertices.foreach_get("co", local)
        shown.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    x, y, z = np.concatenate(shown).T
    return np.stack([x, z, -y], axis=1).tolist()


def main():
    file, request, out = map(Path, sys.argv[1:])
    request = json.loads(request.read_text())
    load(file, request["fps"])
    nodes = bpy.data.objects
    frames = []
    for frame in range(request["frames"]):
        bpy.context.scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        frames.append(
            {
                "poses": [pose(nodes[name]) for name in request["posed"]],
                "vertices": [shown_vertices(nodes[name], graph) for name in request["deformed"]],
                "colors": [shown_colors(nodes[name]) for name in request["posed"] + request["deformed"]],
            }
        )
    problems = [
        f"{node.name} is shaded flat"
        for name in request["smooth"]
        for node in meshes_under(nodes[name])
        if not all(face.use_smooth for face in node.data.polygons)
    ]
    out.write_text(json.dumps({"frames": frames, "problems": problems}))


if __name__ == "__main__":
    main()
