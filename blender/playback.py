"""Shows one variant of a bake on the scene's objects, or none.

A bake's folder has `objects.npz`, which says where the objects stood when it was made. So a variant
can be shown in a later session without evaluating the scene again.
"""

import json
import zipfile
from pathlib import Path

import bpy
import numpy as np

from . import actions, mesh_cache, roles
from .export import Export
from .matrices import Array, poses_from, scaling, transform
from .messages import Message, Refusal

OBJECTS = "objects.npz"
VARIANTS = "variants"
# How the panel words a draw, by the last key of its path.
DRAWS = {
    "restitution": "bounciness",
    "initial_velocity": "velocity",
    "initial_angular_velocity": "spin",
    "extra": "±",
}


def save_objects(export: Export, folder: Path) -> None:
    arrays: dict[str, Array] = {"frames": np.array(export.frames), "metres": np.array(export.metres_per_unit)}
    names = {mutable.obj: mutable.name for mutable in export.mutables}
    for mutable in (each for each in export.mutables if each.role in roles.SIMULATED):
        obj, sample = mutable.obj, export.samples[mutable.obj]
        # The space that its motion is stored in: its parent's for an action, and its own for a cache.
        if mutable.role == "RIGID":
            arrays[f"{mutable.name}/start"] = sample.world[0]
            space = export.samples[obj.parent].world if obj.parent else np.eye(4)[None]
        else:
            arrays[f"{mutable.name}/vertices"] = transform(sample.world[0], sample.surfaces[0].vertices)
            space = sample.world
        if (carrier := roles.carrier(obj)) in names:
            # The carrier's own animation gives way to its baked motion, which is multiplied in later.
            carried = export.samples[carrier].world
            space = carried[0] @ np.linalg.pinv(carried) @ space
            arrays[f"{mutable.name}/carrier"] = np.array(names[carrier])
        arrays[f"{mutable.name}/space"] = space
    np.savez_compressed(folder / OBJECTS, **arrays)


def variant_folder(folder: Path, variant: int) -> Path:
    return folder / VARIANTS / f"{variant:06}"


def has_variant(folder: Path, variant: int) -> bool:
    return (variant_folder(folder, variant) / "states.npz").is_file()


def folder_of(scene: bpy.types.Scene) -> Path:
    bake = scene.simkiln.bake
    beside = Path(bpy.path.abspath(bake.folder))
    return beside if beside.is_dir() else Path(bake.absolute_folder)


def blender_path(path: Path) -> str:
    """Relative if it lies under the folder of the .blend, so that the project can be moved."""
    if bpy.data.filepath and path.is_relative_to(Path(bpy.data.filepath).parent):
        return str(bpy.path.relpath(str(path)))
    return str(path)


class Variant:
    """A variant's motion in Blender's units. Reading it changes no object, so a failure leaves them be."""

    def __init__(self, folder: Path, index: int) -> None:
        self.index, self.folder = index, variant_folder(folder, index)
        try:
            report = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
            if report["status"] != "ok":
                raise Refusal(Message(f"Variant {index} failed: {' '.join(report['errors'])}"))
            self.draws = report["draws"]
            with np.load(folder / OBJECTS) as objects, np.load(self.folder / "states.npz") as states:
                self.objects = dict(objects)
                self.motions = self.read_motions(states)
                self.caches = self.write_caches(states)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise Refusal(
                Message(f"Variant {index} cannot be read: {error}. Clear, and bake again.")
            ) from error

    def read_motions(self, states: np.lib.npyio.NpzFile) -> dict[str, Array]:
        """What takes each rigid body from its first pose to that of each frame."""
        to_metres = scaling(float(self.objects["metres"]))
        positions, orientations = states["rigid/position"], states["rigid/orientation"]
        motions = {}
        for at, name in enumerate(states["rigid/names"].tolist()):
            if f"{name}/start" in self.objects:
                poses = poses_from(positions[:, at], orientations[:, at])
                motions[name] = np.linalg.inv(to_metres) @ poses @ np.linalg.inv(poses[0]) @ to_metres
        for key in self.objects:
            if key.endswith("/start") and key.removesuffix("/start") not in motions:
                raise KeyError(key.removesuffix("/start"))
        return motions

    def write_caches(self, states: np.lib.npyio.NpzFile) -> dict[str, Path]:
        caches = {}
        for name in (key.removesuffix("/vertices") for key in self.objects if key.endswith("/vertices")):
            caches[name] = self.folder / f"{name}.pc2"
            if not caches[name].is_file():
                key = "skin_position" if f"soft/{name}/skin_position" in states else "position"
                points = states[f"soft/{name}/{key}"].astype(float) / self.objects["metres"]
                vertices = mesh_cache.follow(self.objects[f"{name}/vertices"], points)
                mesh_cache.write(caches[name], transform(np.linalg.inv(self.space(name)), vertices))
        return caches

    def space(self, name: str) -> Array:
        space: Array = self.objects[f"{name}/space"]
        carrier = self.objects.get(f"{name}/carrier")
        return space if carrier is None else self.motions[str(carrier)] @ space


def show(scene: bpy.types.Scene, variant: Variant) -> list[Message]:
    bake, frames = scene.simkiln.bake, variant.objects["frames"]
    messages = hide(scene)
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        # It would override the actions.
        scene.rigidbody_world.enabled, bake.paused_rigid_bodies = False, True
    for baked in (each for each in bake.objects if each.object):
        if baked.name in variant.motions:
            start = variant.objects[f"{baked.name}/start"]
            actions.put_on(
                baked.object, variant.motions[baked.name], start, variant.space(baked.name), frames
            )
        else:
            mesh_cache.put_on(baked.object, blender_path(variant.caches[baked.name]), int(frames[0]))
    bake.variant = variant.index
    for path, value in variant.draws.items():
        *_, name, key = path.split("/")
        numbers = ", ".join(f"{number:.3g}" for number in np.ravel(value))
        bake.draws.add().text = f"{name} {DRAWS.get(key, key)}: {numbers}"
    refresh(scene)
    return messages


def hide(scene: bpy.types.Scene) -> list[Message]:
    """Restores the objects, and also any copies that were made of them since."""
    bake, messages = scene.simkiln.bake, []
    for obj in dict.fromkeys([*(each.object for each in bake.objects if each.object), *scene.objects]):
        if obj.is_editable:
            mesh_cache.take_off(obj)
            for name in actions.take_off(obj):
                text = f'The action "{name}" has your own changes, so it was kept with a fake user.'
                messages.append(Message(text, False, obj.name))
    if bake.paused_rigid_bodies and scene.rigidbody_world:
        scene.rigidbody_world.enabled = True
    bake.paused_rigid_bodies = False
    bake.draws.clear()
    return messages


def refresh(scene: bpy.types.Scene) -> None:
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
