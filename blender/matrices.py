"""Arithmetic on stacks of 4 x 4 matrices, in double precision, which mathutils lacks."""

from typing import Any

import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

Array = NDArray[Any]

# Blender's transforms are single precision, so a relative difference under this is rounding.
ROUNDING = 1e-5


def scaling(factor: float) -> Array:
    return np.diag([factor, factor, factor, 1.0])


def transform(matrices: Array, points: Array) -> Array:
    moved: Array = points @ np.swapaxes(matrices[..., :3, :3], -1, -2) + matrices[..., None, :3, 3]
    return moved


def rigid_part(matrices: Array) -> Array:
    """The translation and the nearest rotation, by polar decomposition. A mirror is left to the X axis."""
    linear = matrices[..., :3, :3].copy()
    linear[..., 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)[..., None]
    left, _, right = np.linalg.svd(linear)
    # A flat matrix has no handedness, so its decomposition may still come out mirrored.
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    poses = matrices.copy()
    poses[..., :3, :3] = left @ right
    return poses


def is_flat(matrices: Array) -> bool:
    return bool((np.linalg.matrix_rank(matrices[..., :3, :3]) < 3).any())


def changes(values: Array) -> bool:
    """Whether any frame differs from the first."""
    return bool(np.abs(values - values[0]).max(initial=0) > ROUNDING * np.abs(values[0]).max(initial=0))


def moves(matrices: Array) -> bool:
    return changes(matrices[:, :3, :3]) or bool((matrices[:, :3, 3] != matrices[0, :3, 3]).any())


def quaternions(poses: Array) -> Array:
    """As w, x, y, z, each on the side of the one before, so that blending them turns the short way."""
    turns = np.array([Matrix(pose[:3, :3]).to_quaternion() for pose in poses], float)
    flips = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1)
    turns[1:] *= np.cumprod(flips)[:, None]
    return turns


def poses_from(positions: Array, orientations: Array) -> Array:
    """Orientations are w, x, y, z."""
    unit = orientations.astype(float) / np.linalg.norm(orientations, axis=1, keepdims=True)
    scalar, axis = unit[:, None, :1], unit[:, None, 1:]
    twice = 2 * np.cross(axis, np.eye(3))
    poses = np.tile(np.eye(4), (len(positions), 1, 1))
    poses[:, :3, :3] = np.swapaxes(np.eye(3) + scalar * twice + np.cross(axis, twice), 1, 2)
    poses[:, :3, 3] = positions
    return poses
