"""Rotations, and the overlap of boxes by a routine that no engine under test has a part in."""

import numpy as np

from workloads import Floats


def axes_of(orientation: Floats) -> Floats:
    """For each quaternion, a matrix whose rows are the body's axes."""
    unit = orientation / np.linalg.norm(orientation, axis=-1, keepdims=True)
    scalar, vector = unit[..., None, :1], unit[..., None, 1:]
    return np.array(np.eye(3) + 2 * np.cross(vector, np.cross(vector, np.eye(3)) + scalar * np.eye(3)))


def deepest_overlap(sizes: Floats, position: Floats, orientation: Floats) -> float:
    """The penetration depth among boxes and the floor in one frame, by the separating axis theorem."""
    axes = axes_of(orientation)
    half_edges = axes * sizes[..., None] / 2
    in_floor = np.abs(half_edges[..., 2]).sum(axis=1) - position[:, 2]

    a, b = np.triu_indices(len(sizes), 1)
    across_edges = np.cross(axes[a, :, None], axes[b, None, :]).reshape(-1, 9, 3)
    normals = np.concatenate([axes[a], axes[b], across_edges], axis=1)
    edges = np.concatenate([half_edges[a], half_edges[b]], axis=1)
    reach = np.abs(np.einsum("pnx,pex->pne", normals, edges)).sum(axis=-1)
    apart = np.abs(np.einsum("pnx,px->pn", normals, position[a] - position[b]))
    # Parallel edges give no axis.
    lengths = np.linalg.norm(normals, axis=-1)
    depths = np.divide(reach - apart, lengths, out=np.full_like(reach, np.inf), where=lengths > 1e-6)
    return float(max(in_floor.max(), depths.min(axis=1).max(initial=0)))
