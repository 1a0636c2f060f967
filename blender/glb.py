"""Writes sampled shapes and motion as a GLB. It takes metres with Z up, and stores glTF's Y up.

Blender's own exporter would change what collides: it drops shear, and keeps only the deformation that
bones and shape keys can express.
"""

import hashlib
import json
import struct
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .matrices import Array, moves, quaternions
from .surfaces import Surface

Json = dict[str, Any]

# From the glTF 2.0 specification.
FLOAT, UNSIGNED_INT = 5126, 5125
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def y_up(vectors: Array) -> Array:
    turned: Array = vectors[..., [0, 2, 1]] * [1, 1, -1]
    return turned


class Glb:
    def __init__(self, times: Array) -> None:
        self.times = times
        self.lists: dict[str, list[Json]] = {}
        self.roots: list[int] = []
        self.animation: Json = {"channels": [], "samplers": []}
        self.binary = bytearray()
        self.indices: dict[object, int] = {}

    def body(self, name: str, poses: Array, shapes: list[tuple[str, Surface]]) -> None:
        """`poses` are rigid, and the shapes lie in their frame. Any but a lone one is a child node."""
        turns = quaternions(poses)
        tracks = {"translation": y_up(poses[:, :3, 3]), "rotation": np.c_[y_up(turns[:, 1:]), turns[:, 0]]}
        node: Json = {"name": name, **{path: values[0].tolist() for path, values in tracks.items()}}
        if len(shapes) == 1:
            node["mesh"] = self.mesh(shapes[0][1])
        else:
            node["children"] = [self.add("nodes", {"name": n, "mesh": self.mesh(s)}) for n, s in shapes]
        self.roots.append(self.add("nodes", node))
        if moves(poses):
            for path, values in tracks.items():
                self.animate(self.roots[-1], path, values)

    def deforming_body(self, name: str, surface: Surface, vertices: Array) -> None:
        """`vertices` are in the world on each frame. Each later frame is a morph target."""
        targets = [{"POSITION": self.accessor(y_up(v - vertices[0]), VERTEX_BUFFER)} for v in vertices[1:]]
        self.roots.append(self.add("nodes", {"name": name, "mesh": self.mesh(surface, targets)}))
        self.animate(self.roots[-1], "weights", np.eye(len(vertices))[:, 1:].ravel())

    def write(self, path: Path) -> None:
        document: Json = {
            "asset": {"version": "2.0", "generator": "simkiln for Blender"},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
            "buffers": [{"byteLength": len(self.binary)}],
            **self.lists,
        }
        if self.animation["channels"]:
            document["animations"] = [self.animation]
        used = {name for each in self.lists.get("materials", []) for name in each.get("extensions", {})}
        if used:
            document["extensionsUsed"] = sorted(used)
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.binary)))
            file.write(struct.pack("<I4s", len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self.binary), b"BIN\0"))
            file.write(self.binary)

    def add(self, kind: str, item: Json) -> int:
        """An item that is there already is shared, as the mesh of linked objects is."""
        items = self.lists.setdefault(kind, [])
        index = self.indices.setdefault((kind, json.dumps(item)), len(items))
        if index == len(items):
            items.append(item)
        return index

    def accessor(self, values: Array, target: int | None = None) -> int:
        rows = values.astype("<u4" if target == INDEX_BUFFER else "<f4").reshape(len(values), -1)
        data = rows.tobytes()
        offset = self.indices.setdefault(hashlib.sha256(data).digest(), len(self.binary))
        if offset == len(self.binary):
            self.binary += data
        view = {"buffer": 0, "byteOffset": offset, "byteLength": len(data)}
        accessor = {
            "bufferView": self.add("bufferViews", view | ({"target": target} if target else {})),
            "componentType": UNSIGNED_INT if target == INDEX_BUFFER else FLOAT,
            "count": len(rows),
            "type": "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}",
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def mesh(self, surface: Surface, targets: list[Json] | None = None) -> int:
        shared: Json = {"attributes": {"POSITION": self.accessor(y_up(surface.vertices), VERTEX_BUFFER)}}
        if targets:
            shared["targets"] = targets
        primitives = []
        for index in np.unique(surface.material_indices):
            triangles = surface.triangles[surface.material_indices == index]
            primitives.append({**shared, "indices": self.accessor(triangles.ravel(), INDEX_BUFFER)})
            if index < len(surface.materials) and surface.materials[index]:
                primitives[-1]["material"] = self.add("materials", plain_material(surface.materials[index]))
        return self.add("meshes", {"primitives": primitives})

    def animate(self, node: int, path: str, values: Array) -> None:
        channel = {"sampler": len(self.animation["samplers"]), "target": {"node": node, "path": path}}
        self.animation["channels"].append(channel)
        self.animation["samplers"].append(
            {"input": self.accessor(self.times), "output": self.accessor(values)}
        )


def plain_material(material: bpy.types.Material) -> Json:
    """The values of its Principled BSDF, or else of its viewport display. Textures are left out."""
    nodes = material.node_tree.nodes if material.node_tree else []
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)

    def value(key: str, otherwise: Any) -> Any:
        return np.clip(shader.inputs[key].default_value if shader else otherwise, 0, 1).tolist()

    found: Json = {
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": [*value("Base Color", material.diffuse_color)[:3], 1],
            "metallicFactor": value("Metallic", material.metallic),
            "roughnessFactor": value("Roughness", material.roughness),
        },
    }
    if shader and (transmission := value("Transmission Weight", 0)):
        found["extensions"] = {
            "KHR_materials_transmission": {"transmissionFactor": transmission},
            "KHR_materials_ior": {"ior": max(1, shader.inputs["IOR"].default_value)},
        }
    return found
