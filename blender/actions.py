"""Puts a rigid body's motion on its object as an action, and takes it off again."""

import hashlib
import json

import bpy
import numpy as np
from bpy_extras import anim_utils
from mathutils import Euler, Matrix

from .matrices import ROUNDING, Array, is_flat, quaternions

DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}
CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", *DELTAS)
CONSTRAINT = "simkiln"


def put_on(obj: bpy.types.Object, motion: Array, start: Array, parent: Array, frames: Array) -> None:
    """Makes its matrix_world `motion @ start` on each frame, while its parent's is `parent`."""
    space = parent @ np.array(obj.matrix_parent_inverse) if obj.parent else parent
    channels = None
    if obeys_its_action(obj) and not is_flat(space):
        channels = decomposed(np.linalg.inv(space) @ motion @ start, obj)
    if channels:
        replace_action(obj, channels, frames)
    else:
        add_guide(obj, motion, start, frames)


def obeys_its_action(obj: bpy.types.Object) -> bool:
    if obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"):
        return False
    if any(constraint.enabled for constraint in obj.constraints):
        return False
    data = obj.animation_data
    return not data or not (
        data.use_tweak_mode
        or data.nla_tracks
        or (data.action_blend_type, data.action_influence, data.action_extrapolation)
        != ("REPLACE", 1, "HOLD")
        or any(driver.data_path in CHANNELS for driver in data.drivers)
    )


def decomposed(matrices: Array, obj: bpy.types.Object) -> dict[str, Array] | None:
    """Channels in the object's rotation mode and with its signs of scale, or None if there is shear."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.where(np.array(obj.scale) < 0, -1, 1)
    scales[:, 0] *= np.sign(np.linalg.det(linear) * scales.prod(axis=1))
    rotations = linear / scales[:, None]
    if np.abs(rotations @ np.swapaxes(rotations, 1, 2) - np.eye(3)).max() > ROUNDING:
        return None
    channels = {"location": matrices[:, :3, 3], "scale": scales}
    if obj.rotation_mode == "QUATERNION":
        channels["rotation_quaternion"] = quaternions(rotations)
    elif obj.rotation_mode == "AXIS_ANGLE":
        turns = quaternions(rotations)
        sines = np.linalg.norm(turns[:, 1:], axis=1, keepdims=True)
        axes = np.where(sines > 0, turns[:, 1:] / np.where(sines > 0, sines, 1), [0, 1, 0])
        channels["rotation_axis_angle"] = np.c_[2 * np.arctan2(sines, turns[:, :1]), axes]
    else:
        angles = [Euler(obj.rotation_euler, obj.rotation_mode)]
        for rotation in rotations:
            angles.append(Matrix(rotation).to_euler(obj.rotation_mode, angles[-1]))
        channels["rotation_euler"] = np.array(angles[1:])
    return channels


def replace_action(obj: bpy.types.Object, channels: dict[str, Array], frames: Array) -> None:
    original = obj.simkiln.original
    original.transform = json.dumps({key: list(getattr(obj, key)) for key in CHANNELS})
    original.rotation_mode = obj.rotation_mode
    original.had_animation = obj.animation_data is not None
    data = obj.animation_data_create()
    original.action, original.slot = data.action, data.action_slot.identifier if data.action_slot else ""
    # A copy, so that whatever else the action animates goes on playing.
    action = data.action.copy() if data.action_slot else bpy.data.actions.new("")
    action.name, action.use_fake_user, action.use_frame_range = f"{obj.name} simkiln", False, False
    slot = action.slots[original.slot] if original.slot else action.slots.new("OBJECT", obj.name)
    curves = anim_utils.action_ensure_channelbag_for_slot(action, slot).fcurves
    replaced = {curve.data_path for curve in curves}
    for curve in [curve for curve in curves if curve.data_path in CHANNELS]:
        curves.remove(curve)
    # The channels hold the whole transform, so the deltas must add nothing.
    deltas = {
        key: np.array([none])
        for key, none in DELTAS.items()
        if key in replaced or tuple(getattr(obj, key)) != none
    }
    add_curves(curves, channels | deltas, frames)
    data.action = action
    data.action_slot = slot
    original.baked_action, original.checksum = action, checksum(action)


def add_curves(curves: bpy.types.ActionChannelbagFCurves, channels: dict[str, Array], frames: Array) -> None:
    linear = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
    for path, values in channels.items():
        for index, column in enumerate(values.T):
            curve = curves.new(path, index=index, group_name="Object Transforms")
            curve.keyframe_points.add(len(column))
            points = np.c_[frames[: len(column)], column].astype(np.float32)
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.keyframe_points.foreach_set("interpolation", [linear] * len(column))
            curve.update()


def add_guide(obj: bpy.types.Object, motion: Array, start: Array, frames: Array) -> None:
    """Has it copy an empty. That outranks its own constraints and drivers, and can carry shear."""
    mover, guide = (bpy.data.objects.new(f"{obj.name} simkiln {part}", None) for part in ("motion", "guide"))
    # About the body's own origin, so that blending two frames does not swing it round the world's.
    origin = np.eye(4)
    origin[:3, 3] = start[:3, 3]
    poses = motion @ origin
    mover.rotation_mode = "QUATERNION"
    replace_action(mover, {"location": poses[:, :3, 3], "rotation_quaternion": quaternions(poses)}, frames)
    guide.parent, guide.matrix_parent_inverse = mover, Matrix(np.linalg.inv(origin) @ start)
    original, active = obj.simkiln.original, obj.constraints.active
    original.guide, original.mover, original.active_constraint = guide, mover, active.name if active else ""
    # They are in no collection, since the constraint has them evaluated.
    constraint = obj.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.target = CONSTRAINT, guide


def checksum(action: bpy.types.Action) -> str:
    digest = hashlib.sha256()
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    for curve in (curve for bag in bags for curve in bag.fcurves):
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        digest.update(f"{curve.data_path} {len(curve.modifiers)}".encode() + points.tobytes())
    return digest.hexdigest()


def take_off(obj: bpy.types.Object) -> list[str]:
    """Returns the names of the actions that were kept with a fake user, since they hold the user's work."""
    original = obj.simkiln.original
    kept = restore_action(obj) if original.transform else []
    if guide := original.guide:
        for constraint in [each for each in obj.constraints if getattr(each, "target", None) == guide]:
            obj.constraints.remove(constraint)
        if active := obj.constraints.get(original.active_constraint):
            obj.constraints.active = active
        mover, original.guide, original.mover = original.mover, None, None
        # A duplicate of the object shares them.
        if not guide.users:
            bpy.data.objects.remove(guide)
            if mover:
                kept += take_off(mover)
                bpy.data.objects.remove(mover)
    return kept


def restore_action(obj: bpy.types.Object) -> list[str]:
    original, data = obj.simkiln.original, obj.animation_data_create()
    earlier, baked = original.action, original.baked_action
    kept = []
    # An action that the user has assigned since is set aside, like a baked one that they have edited.
    for action in dict.fromkeys([data.action, baked]):
        if action and action != earlier and checksum(action) != original.checksum:
            action.use_fake_user = True
            kept.append(action.name)
    data.use_tweak_mode = False
    data.action = earlier
    if earlier:
        data.action_slot = earlier.slots.get(original.slot)
    if not (original.had_animation or data.drivers or data.nla_tracks):
        obj.animation_data_clear()
    # If the user has chosen another mode since, Blender converts the restored rotation to it.
    chosen, obj.rotation_mode = obj.rotation_mode, original.rotation_mode
    for key, values in json.loads(original.transform).items():
        setattr(obj, key, values)
    if chosen != obj.rotation_mode:
        obj.rotation_mode = chosen
    original.transform, original.action, original.baked_action = "", None, None
    if baked and not baked.users:
        bpy.data.actions.remove(baked)
    return kept
