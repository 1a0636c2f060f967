"""Holds what a USD reader shows against the arrays.

A reader is a function from a file to a `Stage`. `pose(name)` is a position and a quaternion (w
first), `points(name)` the world points shown under a mutable, and `colors(name)` their colours.
All are in glTF's axes.
"""

import sys
from pathlib import Path

import numpy as np
from expected import TOLERANCE_METERS, Expected, alive, corners
from scipy.spatial import KDTree


def rigid_error(stage, expected, frame):
    turns = expected.states["rigid/orientation"][frame]
    turns = np.concatenate([turns[..., :1], expected.y_up(turns[..., 1:])], axis=-1)
    wanted = corners(expected.y_up(expected.states["rigid/position"][frame]), turns)
    poses = np.array([stage.pose(name) for name in expected.states["rigid/names"]]).reshape(-1, 7)
    return np.linalg.norm(corners(poses[:, :3], poses[:, 3:]) - wanted, axis=-1).max(initial=0)


def apart(shown, wanted):
    if not len(shown) or not len(wanted):
        return 0.0 if len(shown) == len(wanted) else np.inf
    return max(KDTree(a).query(b)[0].max() for a, b in [(shown, wanted), (wanted, shown)])


def check_colors(stage, expected, frame):
    present = expected.states.get("rigid/present")
    if present is not None:
        counts = [
            len(stage.colors(name)) if at in expected.parents or not present[frame, at] else 0
            for at, name in enumerate(expected.states["rigid/names"])
        ]
        expected.check_presence(frame, counts, present[frame])
    for event in expected.events:
        if event["name"] == "reddens" and "particle" not in event:
            color = (1, 0, 0) if expected.states["time"][frame] >= event["time"] else (0, 0, 1)
            assert stage.colors(event["mutable"]) in ([color], []), f"{event['mutable']} in frame {frame}"


def check(read):
    folder = Path(sys.argv[1])
    expected, worst = Expected(folder), 0.0
    surfaces = {name: expected.surface(name) for name in expected.soft}
    clouds = {name: expected.points("particles", name) for name in expected.groups("particles/")}
    for file in ["scene.usda", "scene.usdc", "scene.usdz"]:
        stage = read(folder / file, expected)
        for frame in range(len(expected.states["time"]) - expected.blended):
            stage.go_to(frame)
            errors = [rigid_error(stage, expected, frame)]
            errors += [apart(stage.points(name), points[frame]) for name, points in surfaces.items()]
            for name, points in clouds.items():
                shown, living = stage.points(name), points[frame][alive(points[frame])]
                assert shown.shape == living.shape, f"{file}: {name} shows {len(shown)} of {len(living)}"
                errors.append(np.abs(shown - living).max(initial=0))
            assert np.max(errors) < TOLERANCE_METERS, f"{file} is {errors} m off in frame {frame}"
            worst = max(worst, *errors)
            check_colors(stage, expected, frame)
    print(f"usda, usdc and usdz within {1000 * worst:.4f} mm")
