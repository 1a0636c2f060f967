"""Velocity Verlet in NumPy: in place, in blocks that stay in cache, keeping only positions."""

import math
import time

import numpy as np

import workloads
from workloads import EVERY, NUMBER, STEP, STEPS, Floats, Run

BLOCK = 8192


def attractor(position: Floats, t: float, out: Floats) -> None:
    np.multiply(position[:2], -abs(math.cos(t * 0.2)), out=out[:2])
    np.multiply(position[2], -0.5, out=out[2])
    out[2] += 20 * math.tanh(math.sin(t + 0.31))


def central(position: Floats, t: float, out: Floats) -> None:
    cubed = np.einsum("ij,ij->j", position, position)
    cubed *= np.sqrt(cubed)
    np.multiply(position, np.divide(-100.0, cubed, out=cubed), out=out)


def particles(name: str) -> Run:
    force, start = {"attractor": attractor, "central": central}[name], time.process_time()
    positions, velocities = workloads.particles()
    frames = np.empty((STEPS // EVERY + 1, 3, NUMBER), np.float32)
    frames[0] = positions
    for first in range(0, NUMBER, BLOCK):
        part = slice(first, first + BLOCK)
        position, velocity = positions[:, part].copy(), velocities[:, part].copy()
        kick, scratch = np.empty_like(position), np.empty_like(position)
        force(position, 0.0, kick)
        kick *= STEP / 2
        for step in range(1, STEPS + 1):
            velocity += kick
            position += np.multiply(velocity, STEP, out=scratch)
            force(position, step * STEP, kick)
            kick *= STEP / 2
            velocity += kick
            if step % EVERY == 0:
                frames[step // EVERY, :, part] = position
    return Run(time.process_time() - start, [np.linalg.norm(frames[-1].astype(float), axis=0)])
