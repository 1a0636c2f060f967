"""Finds the objects that take part, and the mistakes that show before anything is evaluated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import bpy

from .messages import Findings

SIMULATING_MODIFIERS = ("CLOTH", "SOFT_BODY")
DEFORMABLE = ("CLOTH", "SOFT")
SIMULATED = ("RIGID", *DEFORMABLE)
# A scene would read these as values where a name is meant.
KEYWORDS = {"none", "null", "true", "false", "yes", "no", "on", "off", "nan", "inf", "infinity"}


@dataclass
class Mutable:
    """An object that becomes a body, a force or a wind."""

    obj: bpy.types.Object
    role: str
    name: str
    # A collider's unmarked children collide with its settings.
    settings: bpy.types.PropertyGroup
    # The objects that add to a rigid body's shape.
    parts: list[bpy.types.Object] = field(default_factory=list)


class Names:
    """Spells names so that a scene reads none as a setting, a macro, a pattern or a number."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def add(self, wanted: str) -> str:
        stem = re.sub(r"[^\w.-]", "_", wanted)
        if not stem[:1].isalpha() or stem.lower() in KEYWORDS:
            stem = f"Object_{stem}"
        elif re.fullmatch(r"[a-z0-9_]+", stem):
            # Every key of the language is in lower case.
            stem = stem.capitalize()
        name, copies = stem, 1
        # Names become those of files, and some file systems ignore case.
        while name.casefold() in self.taken:
            copies += 1
            name = f"{stem}_{copies}"
        self.taken.add(name.casefold())
        return name


def ancestors(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while obj := obj.parent:
        yield obj


def carrier(obj: bpy.types.Object) -> bpy.types.Object:
    """The nearest rigid body above it, or None."""
    return next((each for each in ancestors(obj) if each.simkiln.role == "RIGID"), None)


def find(scene: bpy.types.Scene, names: Names, findings: Findings) -> list[Mutable]:
    found: list[Mutable] = []
    parts: dict[bpy.types.Object, list[bpy.types.Object]] = {}
    for obj in sorted(scene.objects, key=lambda obj: obj.name_full):
        marked = next((each for each in (obj, *ancestors(obj)) if each.simkiln.role != "NONE"), obj)
        role = marked.simkiln.role
        if role in ("NONE", "IGNORED") or (marked != obj and role not in ("RIGID", "COLLIDER")):
            if obj.rigid_body and obj.simkiln.role == "NONE":
                findings.warn(obj, "It is a rigid body only to Blender, so it takes no part. Mark it.")
        elif (marked != obj or role == "COLLIDER") and (body := carrier(obj)):
            parts.setdefault(body, []).append(obj)
        else:
            found.append(Mutable(obj, role, names.add(obj.name), marked.simkiln))
        if obj.rigid_body_constraint:
            findings.warn(obj, "Rigid body constraints are not baked. Add a joint to a saved scene instead.")
    for mutable in found:
        mutable.parts = parts.get(mutable.obj, [])
        check(mutable, findings)
    if not any(mutable.role in SIMULATED for mutable in found):
        findings.error(None, "Nothing would move. Mark an object as Rigid, Cloth or Soft.")
    if not any(mutable.role == "CLOTH" for mutable in found):
        for wind in (mutable for mutable in found if mutable.role == "WIND"):
            findings.warn(wind.obj, "Only cloth feels wind, and there is none.")
    return found


def check(mutable: Mutable, findings: Findings) -> None:
    obj, settings = mutable.obj, mutable.settings
    if mutable.role in SIMULATED and not obj.is_editable:
        findings.error(obj, "It is linked from another file, so it cannot take motion. Make it local.")
    if mutable.role == "FORCE":
        if not settings.target or settings.target.simkiln.role not in SIMULATED:
            findings.error(obj, "It has nothing to push. Set Target to a Rigid, Cloth or Soft object.")
        if settings.use_frames and settings.frame_end <= settings.frame_start:
            findings.error(obj, "It stops before it starts. Set Until to a later frame than From.")
    if mutable.role in DEFORMABLE:
        check_deformable(obj, findings)


def check_deformable(obj: bpy.types.Object, findings: Findings) -> None:
    settings = obj.simkiln
    if obj.type != "MESH":
        findings.error(obj, "Only a mesh can be Cloth or Soft. Convert it to one.")
        return
    if settings.pin_group and settings.pin_group not in obj.vertex_groups:
        findings.error(obj, f'It has no vertex group "{settings.pin_group}". Choose another Pin Group.')
    if settings.pin_object and not settings.pin_group:
        findings.error(obj, "Pin To needs a Pin Group, to say which vertices are held.")
    if settings.after_modifier and settings.after_modifier not in obj.modifiers:
        findings.error(obj, f'It has no modifier "{settings.after_modifier}". Choose another After Modifier.')
    for modifier in obj.modifiers[: cache_position(obj)]:
        levels = modifier.type in ("SUBSURF", "MULTIRES") and modifier.levels != modifier.render_levels
        if levels or modifier.show_viewport != modifier.show_render:
            text = f'"{modifier.name}" differs in renders, where the cache may not fit the mesh.'
            findings.warn(obj, f"{text} Give it the same levels and visibility as in the viewport.")


def cache_position(obj: bpy.types.Object) -> int:
    """How many of its modifiers act before the simulation."""
    return int(obj.modifiers.find(obj.simkiln.after_modifier)) + 1
