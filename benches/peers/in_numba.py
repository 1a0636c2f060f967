"""Velocity Verlet in numba, with the force written into the kernel by hand. Compiling is not timed."""

import functools
import math
import time
from typing import Any

import numba
import numpy as np

import workloads
from workloads import EVERY, NUMBER, STEP, STEPS, Floats, Run

# It divides the number of particles. One flat buffer with fixed offsets is what LLVM vectorises.
B = 400


@functools.cache
def kernel(is_central: bool) -> Any:
    def plain_force(x: float, y: float, z: float, pull: float, lift: float) -> tuple[float, float, float]:
        if is_central:
            squared = x * x + y * y + z * z
            factor = -100.0 / (squared * math.sqrt(squared))
            return factor * x, factor * y, factor * z
        return -x * pull, -y * pull, -z * 0.5 + lift

    force: Any = numba.njit(inline="always", error_model="numpy")(plain_force)

    def simulate(positions: Floats, velocities: Floats, frames: Any) -> None:
        times = np.arange(STEPS + 1) * STEP
        pulls, lifts = np.abs(np.cos(times * 0.2)), 20 * np.tanh(np.sin(times + 0.31))
        s, half = np.empty(9 * B), STEP / 2
        for first in range(0, positions.shape[1], B):
            for i in range(B):
                for k in range(3):
                    s[k * B + i], s[(3 + k) * B + i] = positions[k, first + i], velocities[k, first + i]
                s[6 * B + i], s[7 * B + i], s[8 * B + i] = force(
                    s[i], s[B + i], s[2 * B + i], pulls[0], lifts[0]
                )
            for step in range(1, STEPS + 1):
                pull, lift = pulls[step], lifts[step]
                for i in range(B):
                    hx = s[3 * B + i] + s[6 * B + i] * half
                    hy = s[4 * B + i] + s[7 * B + i] * half
                    hz = s[5 * B + i] + s[8 * B + i] * half
                    x, y, z = s[i] + hx * STEP, s[B + i] + hy * STEP, s[2 * B + i] + hz * STEP
                    fx, fy, fz = force(x, y, z, pull, lift)
                    s[i], s[B + i], s[2 * B + i] = x, y, z
                    s[3 * B + i], s[4 * B + i], s[5 * B + i] = hx + fx * half, hy + fy * half, hz + fz * half
                    s[6 * B + i], s[7 * B + i], s[8 * B + i] = fx, fy, fz
                if step % EVERY == 0:
                    for k in range(3):
                        row = frames[step // EVERY, k, first : first + B]
                        for i in range(B):
                            row[i] = s[k * B + i]

    compiled = numba.njit(error_model="numpy")(simulate)
    compiled(*workloads.particles(B), np.empty((STEPS // EVERY + 1, 3, B), np.float32))
    return compiled


def particles(name: str) -> Run:
    simulate, start = kernel(name == "central"), time.process_time()
    positions, velocities = workloads.particles()
    frames = np.empty((STEPS // EVERY + 1, 3, NUMBER), np.float32)
    frames[0] = positions
    simulate(positions, velocities, frames)
    return Run(time.process_time() - start, [np.linalg.norm(frames[-1].astype(float), axis=0)])
