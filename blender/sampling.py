"""Evaluates the objects on every frame as Blender shows them, whatever moves or deforms them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np

from . import roles
from .matrices import Array, transform
from .messages import Findings
from .roles import Mutable
from .surfaces import Surface, outward

PIN_WEIGHT = 0.5


@dataclass
class Sample:
    # One for each frame, in Blender's units.
    world: Array
    # Its own mesh, if it has one, and then what it instances.
    surfaces: list[Surface] = field(default_factory=list)
    # The vertices of the first surface, on those frames on which they differ from its own.
    deformed: dict[int, Array] = field(default_factory=dict)
    pinned: Array = field(default_factory=lambda: np.zeros(0, int))
    # A force's strength or a wind's speed on each frame, since they can be keyed.
    amounts: list[float] = field(default_factory=list)


Samples = dict[bpy.types.Object, Sample]


@contextmanager
def setting(owner: object, key: str, value: object) -> Iterator[None]:
    before = getattr(owner, key)
    if before != value:
        setattr(owner, key, value)
    try:
        yield
    finally:
        if before != value:
            setattr(owner, key, before)


def sample(context: bpy.types.Context, mutables: list[Mutable], frames: range, findings: Findings) -> Samples:
    """Objects that Blender does not evaluate are left out, with a warning."""
    scene = context.scene
    role_of = {part: "PART" for mutable in mutables for part in mutable.parts}
    role_of |= {mutable.obj: mutable.role for mutable in mutables}
    parents = [mutable.obj.parent for mutable in mutables if mutable.role == "RIGID" and mutable.obj.parent]
    role_of = dict.fromkeys(parents, "PARENT") | role_of
    with ExitStack() as stack:
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        if scene.rigidbody_world:
            stack.enter_context(setting(scene.rigidbody_world, "enabled", False))
        for obj, role in role_of.items():
            stack.enter_context(setting(obj, "hide_viewport", False))
            for at, modifier in enumerate(obj.modifiers if role in roles.DEFORMABLE else ()):
                if at >= roles.cache_position(obj) or modifier.type in roles.SIMULATING_MODIFIERS:
                    stack.enter_context(setting(modifier, "show_viewport", False))
        scene.frame_set(frames[0])
        samples = first_frame(context.evaluated_depsgraph_get(), role_of, len(frames), findings)
        watched = {obj for obj, each in samples.items() if each.surfaces and may_deform(obj)}
        for at, frame in enumerate(frames):
            scene.frame_set(frame)
            depsgraph = context.evaluated_depsgraph_get()
            for obj, each in samples.items():
                evaluated = obj.evaluated_get(depsgraph)
                each.world[at] = evaluated.matrix_world
                if role_of[obj] in ("FORCE", "WIND"):
                    each.amounts.append(
                        obj.simkiln.strength if role_of[obj] == "FORCE" else obj.simkiln.speed
                    )
                if obj in watched and not record_vertices(evaluated, each, at):
                    watched.remove(obj)
                    each.deformed.clear()
                    findings.warn(
                        obj, f"Its vertex count changes on frame {frame}. It keeps its first shape."
                    )
    return samples


def may_deform(obj: bpy.types.Object) -> bool:
    if obj.type != "MESH":
        return False
    return bool(obj.modifiers or obj.data.shape_keys or obj.data.animation_data or obj.parent)


def record_vertices(evaluated: bpy.types.Object, each: Sample, at: int) -> bool:
    """False if they are not the vertices of the first frame."""
    vertices, first = read(evaluated.data.vertices, "co", np.float32, 3), each.surfaces[0].vertices
    if vertices.shape != first.shape:
        return False
    if not np.array_equal(vertices, first):
        each.deformed[at] = vertices
    return True


def first_frame(
    depsgraph: bpy.types.Depsgraph, role_of: dict[bpy.types.Object, str], frames: int, findings: Findings
) -> Samples:
    samples: Samples = {}
    for obj, role in role_of.items():
        evaluated = obj.evaluated_get(depsgraph)
        if not evaluated.is_evaluated:
            findings.warn(obj, "Its collection is excluded or disabled in viewports, so it takes no part.")
            continue
        samples[obj] = each = Sample(np.empty((frames, 4, 4)))
        if obj.type == "MESH" and role not in ("PARENT", "FORCE", "WIND"):
            each.surfaces.append(surface(evaluated))
        if role in roles.DEFORMABLE and obj.simkiln.pin_group:
            each.pinned = members(evaluated.data, obj.vertex_groups[obj.simkiln.pin_group].index)
    # Blender also lists the mesh that a curve or a text makes as an instance of it.
    for instance in depsgraph.object_instances:
        if not instance.is_instance or instance.object.type != "MESH":
            continue
        owner = instance.parent.original
        if owner in samples and role_of[owner] in ("RIGID", "COLLIDER", "PART"):
            found = surface(instance.object)
            within = np.linalg.pinv(np.array(instance.parent.matrix_world)) @ np.array(instance.matrix_world)
            found.vertices = transform(within, found.vertices)
            found.triangles = outward(found.triangles, within)
            samples[owner].surfaces.append(found)
    return samples


def read(items: bpy.types.bpy_prop_collection, key: str, kind: type, width: int) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(key, values)
    return values.reshape(-1, width)


def surface(evaluated: bpy.types.Object) -> Surface:
    mesh = evaluated.data
    return Surface(
        read(mesh.vertices, "co", np.float32, 3),
        read(mesh.loop_triangles, "vertices", np.int32, 3),
        read(mesh.loop_triangles, "material_index", np.int32, 1)[:, 0],
        [slot.material and slot.material.original for slot in evaluated.material_slots],
    )


def members(mesh: bpy.types.Mesh, group: int) -> Array:
    def is_held(vertex: bpy.types.MeshVertex) -> bool:
        return any(each.group == group and each.weight >= PIN_WEIGHT for each in vertex.groups)

    return np.array([vertex.index for vertex in mesh.vertices if is_held(vertex)], int)
