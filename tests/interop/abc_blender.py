"""abc_blender.py FOLDER: plays a variant's Alembic file in Blender."""

import sys
from pathlib import Path

import bpy
import numpy as np
from expected import TOLERANCE_METERS, Expected, alive, corners
from play_blender import pose
from usd_blender import shown_points
from usd_scene import apart


def node(name):
    return bpy.data.objects[name.replace("/", "_")]


def rigid_error(expected, frame):
    turns = expected.states["rigid/orientation"][frame]
    turns = np.concatenate([turns[..., :1], expected.y_up(turns[..., 1:])], axis=-1)
    wanted = corners(expected.y_up(expected.states["rigid/position"][frame]), turns)
    nodes = [node(name) for name in expected.states["rigid/names"]]
    present = expected.presence()[frame, : len(nodes)]
    shown = [it.matrix_world.determinant() != 0 for it in nodes]
    # A node that others hang under stays, and only its own meshes go.
    for at in set(expected.parents.values()):
        own = set(nodes[at].children) - set(nodes)
        shown[at] = any(it.matrix_world.determinant() != 0 for it in own) if own else shown[at]
    assert shown == present.tolist(), f"in frame {frame}"
    poses = np.array([pose(it) for it in nodes]).reshape(-1, 7)
    return np.linalg.norm(corners(poses[:, :3], poses[:, 3:]) - wanted, axis=-1)[present].max(initial=0)


def main():
    folder = Path(sys.argv[1])
    expected, worst = Expected(folder), 0.0
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = round(expected.fps)
    bpy.context.scene.render.fps_base = round(expected.fps) / expected.fps
    bpy.ops.wm.alembic_import(filepath=str(folder / "scene.abc"), as_background_job=False)
    surfaces = {name: expected.surface(name) for name in expected.soft}
    clouds = {name: expected.points("particles", name) for name in expected.groups("particles/")}
    for frame in range(len(expected.states["time"]) - expected.blended):
        bpy.context.scene.frame_set(frame)
        graph, errors = bpy.context.evaluated_depsgraph_get(), [rigid_error(expected, frame)]
        for name, points in surfaces.items():
            is_there = expected.states.get(f"soft/{name}/present", {frame: True})[frame]
            errors.append(apart(shown_points(node(name), graph), points[frame] if is_there else []))
        for name, points in clouds.items():
            shown, living = shown_points(node(name), graph), points[frame][alive(points[frame])]
            assert shown.shape == living.shape, f"{name} shows {len(shown)} of {len(living)} in frame {frame}"
            errors.append(np.abs(shown - living).max(initial=0))
        assert np.max(errors) < TOLERANCE_METERS, f"it is {errors} m off in frame {frame}"
        worst = max(worst, *errors)
    print(f"within {1000 * worst:.4f} mm")


if __name__ == "__main__":
    main()
