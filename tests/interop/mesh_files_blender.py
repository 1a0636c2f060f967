"""mesh_files_blender.py OUT FILE...: writes the triangles that Blender shows of each file to OUT, as JSON.

A triangle is its centre, its area vector, and the base colour, roughness and metalness at its centre.
"""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

Y_UP = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}


def load(file):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials, *bpy.data.images])
    kind = Path(file).suffix[1:].lower()
    if kind in ("gltf", "glb"):
        bpy.ops.import_scene.gltf(filepath=file)
    else:
        getattr(bpy.ops.wm, f"{kind}_import")(filepath=file, **Y_UP)
    bpy.context.view_layer.update()


def texel(image, uv):
    width, height = image.size
    pixels = np.array(image.pixels).reshape(height, width, 4)
    *rgb, _ = pixels[int(uv[1] % 1 * height), int(uv[0] % 1 * width)]
    rgb = np.array(rgb)
    if image.is_float or image.colorspace_settings.is_data:
        return rgb
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


class Triangle:
    def __init__(self, mesh, triangle):
        self.mesh, self.triangle = mesh, triangle

    def uv(self, name=""):
        layer = self.mesh.uv_layers[name or 0]
        return np.mean([layer.uv[at].vector for at in self.triangle.loops], axis=0)

    def vertex_color(self):
        if not self.mesh.color_attributes:
            return np.ones(3)
        colors = self.mesh.color_attributes[0]
        places = self.triangle.vertices if colors.domain == "POINT" else self.triangle.loops
        return np.mean([colors.data[at].color[:3] for at in places], axis=0)

    def value(self, socket):
        """Evaluates the few nodes that the importers make."""
        if not socket.is_linked:
            return np.atleast_1d(np.array(socket.default_value))[:3]
        node, output = socket.links[0].from_node, socket.links[0].from_socket
        inputs = [socket for socket in node.inputs if socket.enabled]
        match node.type:
            case "TEX_IMAGE":
                return texel(node.image, self.value(inputs[0]) if inputs[0].is_linked else self.uv())
            case "MAPPING":
                return self.value(inputs[0]) * self.value(inputs[3])[:2] + self.value(inputs[1])[:2]
            case "UVMAP" | "TEX_COORD":
                return self.uv(getattr(node, "uv_map", ""))
            case "VERTEX_COLOR":
                return self.vertex_color()
            case "MIX":
                return self.value(inputs[1]) * self.value(inputs[2])
            case "SEPARATE_COLOR":
                return self.value(inputs[0])[[list(node.outputs).index(output)]]
        raise ValueError(node.type)

    def look(self):
        material = self.mesh.materials[self.triangle.material_index] if self.mesh.materials else None
        if material is None:
            return {"color": self.vertex_color().tolist()} if self.mesh.color_attributes else {}
        nodes = {node.type: node for node in material.node_tree.nodes}
        if "BSDF_PRINCIPLED" not in nodes:
            return {"unlit": self.value(nodes["EMISSION"].inputs["Color"]).tolist()}
        inputs = {"color": "Base Color", "roughness": "Roughness", "metallic": "Metallic"}
        return {
            key: self.value(nodes["BSDF_PRINCIPLED"].inputs[name]).tolist() for key, name in inputs.items()
        }


def triangles(file):
    load(file)
    for node in bpy.data.objects:
        if node.type == "MESH":
            for triangle in node.data.loop_triangles:
                a, b, c = (
                    np.array(node.matrix_world @ node.data.vertices[at].co) for at in triangle.vertices
                )
                shape = {"center": ((a + b + c) / 3).tolist(), "area": (np.cross(b - a, c - a) / 2).tolist()}
                yield shape | Triangle(node.data, triangle).look()


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps({file: list(triangles(file)) for file in sys.argv[2:]}))
