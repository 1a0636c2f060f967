"""materials_blender.py make FILE | describe FILE OUT: writes a GLB of four materials, or says as JSON
what Blender finds in the materials of a glTF or USD file."""

import hashlib
import json
import sys
from pathlib import Path

import bpy
import numpy as np


def add_cube(name, values):
    """A cube with two UV sets and a new material. Returns that material's tree and its shader."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=(2 * len(bpy.data.objects), 0, 0))
    mesh, material = bpy.context.object.data, bpy.data.materials.new(name)
    for corner in mesh.uv_layers.new(name="Detail").uv:
        corner.vector = corner.vector.yx * 0.5
    mesh.materials.append(material)
    material.use_backface_culling = True
    shader = material.node_tree.nodes["Principled BSDF"]
    for key, value in values.items():
        shader.inputs[key].default_value = value
    return material.node_tree, shader


def add_checker(tree, shader, name, alpha):
    image = bpy.data.images.new(name, 2, 2, alpha=True)
    image.pixels = [1, 0, 0, 1, 0, 0, 1, alpha, 0, 1, 0, alpha, 1, 1, 0, 1]
    image.pack()
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    return node


def make(file):
    add_cube("Clear glass", {"Transmission Weight": 1, "IOR": 1.33, "Roughness": 0.05})
    add_cube("Lamp", {"Emission Color": (1, 0.5, 0.25, 1), "Emission Strength": 6, "Coat Weight": 0.5})

    tree, shader = add_cube("Leaf", {})
    texture = add_checker(tree, shader, "leaf", alpha=0)
    texture.extension = "EXTEND"
    # Blender's exporter takes 1 - (alpha < cutoff) for a mask.
    below, kept = (tree.nodes.new("ShaderNodeMath") for _ in range(2))
    below.operation, below.inputs[1].default_value = "LESS_THAN", 0.3
    kept.operation, kept.inputs[0].default_value = "SUBTRACT", 1
    tree.links.new(texture.outputs["Alpha"], below.inputs[0])
    tree.links.new(below.outputs[0], kept.inputs[1])
    tree.links.new(kept.outputs[0], shader.inputs["Alpha"])

    tree, shader = add_cube("Tiles", {"Sheen Weight": 1, "Sheen Tint": (0.2, 0.4, 0.6, 1)})
    texture = add_checker(tree, shader, "tiles", alpha=1)
    texture.extension, texture.interpolation = "MIRROR", "Closest"
    uvs, mapping = tree.nodes.new("ShaderNodeUVMap"), tree.nodes.new("ShaderNodeMapping")
    uvs.uv_map = "Detail"
    for key, value in {"Location": (0.1, 0.2, 0), "Rotation": (0, 0, 0.5), "Scale": (4, 3, 1)}.items():
        mapping.inputs[key].default_value = value
    tree.links.new(uvs.outputs[0], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], texture.inputs["Vector"])
    bpy.ops.export_scene.gltf(filepath=file)


def rounded(values):
    return (np.round(np.array(values, float), 4) + 0.0).tolist()


def describe_input(socket):
    """Its value, or the whole graph that is connected to it."""
    if not socket.is_linked:
        return rounded(socket.default_value)
    link = socket.links[0]
    return {"output": link.from_socket.name, **describe_node(link.from_node)}


def describe_node(node):
    found = {"type": node.type}
    for key in ("operation", "blend_type", "extension", "interpolation", "uv_map"):
        if hasattr(node, key):
            found[key] = getattr(node, key)
    if node.type == "TEX_IMAGE":
        found["pixels"] = hashlib.sha256(np.array(node.image.pixels).tobytes()).hexdigest()
    for socket in node.inputs:
        if socket.enabled and (socket.is_linked or socket.type in ("VALUE", "VECTOR", "RGBA")):
            found[socket.identifier] = describe_input(socket)
    return found


def describe_material(material):
    (shader,) = (node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    uv_sets = set()
    for mesh in bpy.data.meshes:
        for face in mesh.polygons:
            if mesh.materials[face.material_index] == material:
                for corner in face.loop_indices:
                    uv_sets.add(
                        tuple(rounded([part for uvs in mesh.uv_layers for part in uvs.uv[corner].vector]))
                    )
    return {**describe_node(shader), "culls": material.use_backface_culling, "uvs": sorted(uv_sets)}


def main():
    verb, file, *out = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if verb == "make":
        return make(file)
    (bpy.ops.import_scene.gltf if file.endswith(".glb") else bpy.ops.wm.usd_import)(filepath=file)
    Path(out[0]).write_text(json.dumps({each.name: describe_material(each) for each in bpy.data.materials}))


if __name__ == "__main__":
    main()
