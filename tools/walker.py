"""Builds the mannequin of `samples/cape.yaml`: `python tools/walker.py samples/assets/walker.glb`.

It needs Blender's `bpy`. The mannequin is 1.75 m tall, faces -Y, and has the animations Walk and Bow.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import bpy

Point = tuple[float, float, float]
# For each bone, its angle about the world's X, Y and Z in degrees. `root` has a move in metres.
Pose = dict[str, Point]

FPS = 30
CYCLE_FRAMES = 36
# Each bone's parent, its two ends, and the radius of the body at each. Those of the left side are mirrored.
BONES: dict[str, tuple[str, Point, Point, float, float]] = {
    "hips": ("", (0, 0, 0.94), (0, 0, 1.08), 0.135, 0.11),
    "chest": ("hips", (0, 0, 1.08), (0, 0, 1.36), 0.11, 0.135),
    "neck": ("chest", (0, 0, 1.42), (0, 0, 1.58), 0.05, 0.045),
    "head": ("neck", (0, -0.01, 1.62), (0, -0.005, 1.66), 0.08, 0.09),
    "shoulder.L": ("chest", (0.04, 0, 1.41), (0.19, 0, 1.41), 0.07, 0.055),
    "arm.L": ("shoulder.L", (0.19, 0, 1.41), (0.3, 0, 1.16), 0.052, 0.04),
    "forearm.L": ("arm.L", (0.3, 0, 1.16), (0.42, -0.03, 0.9), 0.04, 0.032),
    "thigh.L": ("hips", (0.085, 0, 0.9), (0.11, 0, 0.5), 0.075, 0.055),
    "shin.L": ("thigh.L", (0.11, 0, 0.5), (0.11, 0, 0.07), 0.055, 0.04),
    "foot.L": ("shin.L", (0.11, 0, 0.05), (0.11, -0.13, 0.04), 0.045, 0.038),
}
THIGH_SWING = 22.0
LEG_LENGTH = 0.86


def both_sides() -> dict[str, tuple[str, Point, Point, float, float]]:
    bones = dict(BONES)
    for name, (parent, head, tail, *radii) in BONES.items():
        if name.endswith(".L"):
            head, tail = (-head[0], *head[1:]), (-tail[0], *tail[1:])
            bones[name.replace(".L", ".R")] = (parent.replace(".L", ".R"), head, tail, radii[0], radii[1])
    return bones


def body() -> Any:
    """Rows of balls along the bones, merged into one smooth surface."""
    for _, head, tail, first, last in both_sides().values():
        for step in range(13):
            share = step / 12
            center = [a + (b - a) * share for a, b in zip(head, tail, strict=True)]
            radius = first + (last - first) * share
            bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=radius, location=center)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    mesh = bpy.context.object
    mesh.name = mesh.data.name = "Body"
    mesh.modifiers.new("merge", "REMESH").voxel_size = 0.012
    mesh.modifiers.new("smooth", "SMOOTH").iterations = 12
    mesh.modifiers.new("thin", "DECIMATE").ratio = 0.07
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.shade_smooth()
    material = bpy.data.materials.new("Wood")
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.62, 0.42, 0.24, 1)
    mesh.data.materials.clear()
    mesh.data.materials.append(material)
    return mesh


def skeleton(mesh: Any) -> Any:
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, bones = "Rig", rig.data.edit_bones
    bones.remove(bones[0])
    for name, (parent, head, tail, *_) in both_sides().items():
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    mesh.select_set(True)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    return rig


def walk(phase: float) -> Pose:
    angle, swing = 2 * math.pi * phase, math.radians(THIGH_SWING)
    drop = LEG_LENGTH * (1 - math.cos(swing * math.sin(angle)))
    pose: Pose = {"root": (0, -4 * LEG_LENGTH * math.sin(swing) * phase, -0.7 * drop)}
    pose["chest"] = (3, 0, 6 * math.sin(angle))
    for side, sign in (("L", 1), ("R", -1)):
        forward, lift = sign * math.sin(angle), max(sign * math.cos(angle + 0.5), 0)
        pose[f"thigh.{side}"] = (-THIGH_SWING * forward - 10 * lift**2, 0, 0)
        pose[f"shin.{side}"] = (48 * lift**2, 0, 0)
        pose[f"arm.{side}"] = (14 * forward, 4 * sign, 0)
        pose[f"forearm.{side}"] = (-14 + 8 * forward, 0, 0)
    return pose


def bow(phase: float) -> Pose:
    depth = math.sin(math.pi * phase) ** 2
    return {"root": (0, 0, 0), "chest": (35 * depth, 0, 0), "neck": (15 * depth, 0, 0)}


def animate(rig: Any, name: str, pose_at: Callable[[float], Pose]) -> None:
    from mathutils import Euler, Vector

    rig.animation_data_create().action = bpy.data.actions.new(name)
    rig.animation_data.action.use_fake_user = True
    for frame in range(CYCLE_FRAMES + 1):
        pose = pose_at(frame / CYCLE_FRAMES)
        for bone in rig.pose.bones:
            axes = bone.bone.matrix_local.to_quaternion()
            turn = Euler([math.radians(part) for part in pose.get(bone.name, (0, 0, 0))]).to_quaternion()
            bone.rotation_quaternion = axes.inverted() @ turn @ axes
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            if bone.parent is None:
                bone.location = axes.inverted() @ Vector(pose["root"])
                bone.keyframe_insert("location", frame=frame)


def main(path: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS
    rig = skeleton(body())
    animate(rig, "Bow", bow)
    animate(rig, "Walk", walk)
    bpy.ops.export_scene.gltf(filepath=path, export_texcoords=False)


if __name__ == "__main__":
    main(sys.argv[1])
