"""Quaternions with w first, along the last axis."""

import numpy as np

from workloads import Floats


def inverse(rotation: Floats) -> Floats:
    return np.append(rotation[0], -rotation[1:])


def product(a: Floats, b: Floats) -> Floats:
    return np.append(a[0] * b[0] - a[1:] @ b[1:], a[0] * b[1:] + b[0] * a[1:] + np.cross(a[1:], b[1:]))


def rotated(rotation: Floats, vector: Floats) -> Floats:
    twice = 2 * np.cross(rotation[..., 1:], vector)
    return np.asarray(vector + rotation[..., :1] * twice + np.cross(rotation[..., 1:], twice))


def within(pose: Floats, point: Floats) -> Floats:
    """A point of the world in a body's frame."""
    return rotated(inverse(pose[3:]), point - pose[:3])
