"""usd_blender.py FOLDER: plays a variant's USD files in Blender."""

import bpy
import numpy as np
from play_blender import meshes_under, pose, shown_colors
from usd_scene import check


def shown_points(root, graph):
    """Those of an object and all under it, in glTF's axes."""
    shown = [np.empty((0, 3))]
    for node in [root, *root.children_recursive]:
        matrix, data = np.array(node.matrix_world), node.evaluated_get(graph).data
        if data is not None and np.linalg.det(matrix) != 0 and "position" in data.attributes:
            positions = data.attributes["position"].data
            local = np.empty(3 * len(positions), np.float32)
            positions.foreach_get("vector", local)
            shown.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(shown)[:, [0, 2, 1]] * [1, 1, -1]


class Stage:
    def __init__(self, file, expected):
        meshes_under.cache_clear()
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = round(expected.fps)
        bpy.context.scene.render.fps_base = round(expected.fps) / expected.fps
        bpy.ops.wm.usd_import(filepath=str(file), merge_parent_xform=False, support_scene_instancing=False)
        self.nodes = {
            node.get("name") or node.name: node for node in bpy.data.objects if "label" in node.keys()
        }
        self.clouds = {node.name: node for node in bpy.data.objects if node.type == "POINTCLOUD"}
        self.is_z_up = expected.is_z_up

    def go_to(self, frame):
        bpy.context.scene.frame_set(frame)
        self.graph = bpy.context.evaluated_depsgraph_get()

    def pose(self, name):
        if self.is_z_up:
            return pose(self.nodes[name])
        # Blender turns the root upright, and leaves what is under it in the file's own axes.
        matrix = bpy.data.objects["World"].matrix_world.inverted() @ self.nodes[name].matrix_world
        position, turn, _ = matrix.decompose()
        return [*position, *turn]

    def points(self, name):
        return shown_points(self.nodes.get(name) or self.clouds[name], self.graph)

    def colors(self, name):
        return shown_colors(self.nodes[name])


if __name__ == "__main__":
    check(Stage)
