"""Triangle meshes as arrays."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from .entries import plain
from .matrices import Array


@dataclass
class Surface:
    vertices: Array
    triangles: Array
    material_indices: Array
    materials: list[bpy.types.Material]


def outward(triangles: Array, matrix: Array) -> Array:
    """The triangles wound so that they still face out after a matrix that may mirror them."""
    return triangles[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else triangles


def joined(surfaces: list[Surface]) -> Surface:
    vertices = np.cumsum([0] + [len(each.vertices) for each in surfaces])
    slots = [each.materials or [None] for each in surfaces]
    materials = np.cumsum([0] + [len(each) for each in slots])
    return Surface(
        np.concatenate([each.vertices for each in surfaces]),
        np.concatenate([each.triangles + vertices[at] for at, each in enumerate(surfaces)]),
        np.concatenate([each.material_indices + materials[at] for at, each in enumerate(surfaces)]),
        [material for each in slots for material in each],
    )


def welded(surface: Surface) -> tuple[Array, Array, Array]:
    """The vertices and triangles with no duplicate or unused vertex, and where each vertex went, or -1.

    simkiln makes the particles of such a mesh in its order, so pins can name them by index.
    """
    # Coarser than simkiln's own grid, which is 1e-7 of the size, so that it finds no more to join.
    grain = 1e-6 * np.ptp(surface.vertices, axis=0).max() or 1
    points = (np.round(surface.vertices / grain) * grain + 0).astype(np.float32)
    _, first, inverse = np.unique(points, axis=0, return_index=True, return_inverse=True)
    same = first[inverse.ravel()]
    triangles = same[surface.triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used = np.unique(triangles)
    index = np.full(len(points), -1)
    index[used] = np.arange(len(used))
    return points[used], index[triangles], index[same]


def boxes_around(points: Array, cell: float) -> list[Any]:
    """Boxes that hold the nearest corner of a grid of cells to each point, wherever that grid lies."""
    # Points that are close share a box, so that a dense mesh does not give thousands.
    step = cell / 8
    centres = np.unique(np.round(points / step), axis=0) * step
    reach = (cell + step) / 2
    return [[plain(centre - reach), plain(centre + reach)] for centre in centres]


def ply(vertices: Array, triangles: Array) -> bytes:
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        f"element face {len(triangles)}",
        "property list int int vertex_indices",
        "end_header\n",
    ]
    faces = np.c_[np.full(len(triangles), 3), triangles]
    return b"".join(
        ["\n".join(header).encode(), vertices.astype("<f4").tobytes(), faces.astype("<i4").tobytes()]
    )
