"""Puts a soft body's motion on its object through a Mesh Cache modifier, and takes it off again."""

import json
import struct
from pathlib import Path

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from . import roles
from .matrices import Array

MODIFIER = "simkiln"


def follow(vertices: Array, points: Array) -> Array:
    """The vertices on each frame, where each moves as the point that starts nearest to it.

    A vertex of a face starts on a point. Only a loose one keeps an offset.
    """
    tree = KDTree(points.shape[1])
    for index, point in enumerate(points[0].tolist()):
        tree.insert(point, index)
    tree.balance()
    nearest = [tree.find(vertex)[1] for vertex in vertices.tolist()]
    moved: Array = points[:, nearest] + (vertices - points[0, nearest])
    return moved


def write(path: Path, vertices: Array) -> None:
    """As PC2: a version, the number of points, the first frame, the sampling rate and the frame count."""
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, vertices.shape[1], 0, 1, len(vertices))
    # Through another name, so that a full disk leaves no cache that is cut short.
    partial = path.with_suffix(".partial")
    partial.write_bytes(header + vertices.astype(np.dtype("<f4")).tobytes())
    partial.replace(path)


def put_on(obj: bpy.types.Object, path: str, first_frame: int) -> None:
    hidden = {}
    for modifier in obj.modifiers:
        if modifier.type in roles.SIMULATING_MODIFIERS:
            hidden[modifier.type] = modifier.show_viewport, modifier.show_render
            modifier.show_viewport = modifier.show_render = False
    active, position = obj.modifiers.active, roles.cache_position(obj)
    cache = obj.modifiers.new(MODIFIER, "MESH_CACHE")
    cache.cache_format, cache.filepath, cache.frame_start = "PC2", path, first_frame
    obj.modifiers.move(obj.modifiers.find(cache.name), position)
    obj.modifiers.active = active
    # By its id, which outlasts a new name.
    obj.simkiln.original.modifiers = json.dumps({"cache": cache.persistent_uid, "hidden": hidden})


def take_off(obj: bpy.types.Object) -> None:
    original = obj.simkiln.original
    if not original.modifiers:
        return
    record = json.loads(original.modifiers)
    for modifier in list(obj.modifiers):
        if modifier.type == "MESH_CACHE" and modifier.persistent_uid == record["cache"]:
            obj.modifiers.remove(modifier)
        elif modifier.type in record["hidden"]:
            modifier.show_viewport, modifier.show_render = record["hidden"][modifier.type]
    original.modifiers = ""
