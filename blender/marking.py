"""Gives an object a role, starting from what Blender's own physics says of it."""

import math

import bpy

from .roles import SIMULATING_MODIFIERS

# These usually finish a surface, so by default they act on the simulated mesh.
FINISHING_MODIFIERS = {"SUBSURF", "SOLIDIFY", "BEVEL", "WEIGHTED_NORMAL", "EDGE_SPLIT", "NODES", "COLLISION"}


def role_in_blender(obj: bpy.types.Object) -> str | None:
    modifiers = {modifier.type for modifier in obj.modifiers}
    if "CLOTH" in modifiers:
        return "CLOTH"
    if "SOFT_BODY" in modifiers:
        return "SOFT"
    if body := obj.rigid_body:
        if obj.parent and obj.parent.rigid_body and obj.parent.rigid_body.collision_shape == "COMPOUND":
            return None
        return "RIGID" if body.type == "ACTIVE" and body.enabled and not body.kinematic else "COLLIDER"
    if "COLLISION" in modifiers:
        return "COLLIDER"
    return "WIND" if obj.field and obj.field.type == "WIND" else None


def mark(obj: bpy.types.Object, role: str) -> None:
    """A setting that already has a value keeps it, so marking again loses no work."""
    settings = obj.simkiln
    settings.role = role
    found: dict[str, object] = {}
    if role in ("RIGID", "COLLIDER") and obj.rigid_body:
        found = from_rigid_body(obj.rigid_body)
    elif role in ("CLOTH", "SOFT"):
        found = from_mesh(obj)
    for key, value in found.items():
        if not settings.is_property_set(key):
            setattr(settings, key, value)


def from_rigid_body(body: bpy.types.RigidBodyObject) -> dict[str, object]:
    def rate(share: float) -> float:
        """Bullet keeps (1 - share) of the speed each second. All of it has no finite rate."""
        return -math.log(max(1 - share, 1e-6))

    return {
        "use_mass": True,
        "mass": body.mass,
        "friction": body.friction,
        "restitution": body.restitution,
        "linear_damping": rate(body.linear_damping),
        "angular_damping": rate(body.angular_damping),
        "concave": body.collision_shape == "MESH",
        "shape": body.collision_shape if body.collision_shape in ("BOX", "SPHERE") else "MESH",
    }


def from_mesh(obj: bpy.types.Object) -> dict[str, object]:
    found: dict[str, object] = {}
    before = list(obj.modifiers)
    own = next((modifier for modifier in before if modifier.type in SIMULATING_MODIFIERS), None)
    if own:
        before = before[: before.index(own)]
        group = own.settings.vertex_group_mass if own.type == "CLOTH" else own.settings.vertex_group_goal
        if own.type == "CLOTH":
            found["self_contacts"] = own.collision_settings.use_self_collision
    else:
        while before and before[-1].type in FINISHING_MODIFIERS:
            before.pop()
        groups = [each.name for each in obj.vertex_groups]
        group = next((name for name in groups if name.lower() in ("pin", "pins", "pinned")), "")
    if before:
        found["after_modifier"] = before[-1].name
    if group:
        found["pin_group"] = group
    return found
