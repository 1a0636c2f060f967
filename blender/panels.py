"""The simkiln tab of the 3D viewport's sidebar."""

import textwrap

import bpy

from . import baking, properties, roles

# A label does not wrap, so text is cut by about the pixels that one character takes.
CHARACTER_WIDTH = 7
LISTED_LINES = 12
VARIANT_BUTTONS = 24


class Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "simkiln"


class BakePanel(Panel):
    bl_idname, bl_label = "SIMKILN_PT_bake", "Bake"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.simkiln
        layout.prop(settings, "accuracy")
        pair(layout, settings, "variants", "seed")
        frames(layout, settings)
        row = layout.row(align=True)
        row.scale_y = 1.5
        if baking.job:
            share = baking.job.run.progress
            row.progress(factor=share, text=f"Baking, {share:.0%}")
            row.operator("simkiln.cancel", text="", icon="CANCEL")
        else:
            row.operator("simkiln.bake", icon="PHYSICS")
            row.operator("simkiln.clear", icon="TRASH")
        if settings.bake.variants > 1:
            variants(layout, settings.bake)
        messages(layout, context)
        layout.operator("simkiln.save_scene", icon="EXPORT")


class ObjectPanel(Panel):
    bl_idname, bl_label = "SIMKILN_PT_object", "Object"

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, context.active_object
        grid = layout.grid_flow(row_major=True, columns=4, even_columns=True, align=True)
        for role, label, _ in properties.ROLES:
            grid.operator(
                "simkiln.mark", text=label, depress=bool(obj and obj.simkiln.role == role)
            ).role = role
        layout.operator("simkiln.adopt")
        row = layout.row(align=True)
        row.operator("simkiln.add_force", icon="FORCE_FORCE")
        row.operator("simkiln.add_wind", icon="FORCE_WIND")
        if not obj:
            return
        settings = obj.simkiln
        if settings.role == "FORCE":
            layout.prop(settings, "target")
            varied(layout, settings, "strength")
            layout.prop(settings, "at_center")
            frames(layout, settings)
        elif settings.role == "WIND":
            varied(layout, settings, "speed")
            layout.prop(settings, "turbulence")
            layout.prop(settings, "gust_size")
        elif settings.role in ("COLLIDER", *roles.SIMULATED):
            shape(layout, obj)
            body(layout, settings)


def pair(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup, first: str, second: str) -> None:
    row = layout.row(align=True)
    row.prop(settings, first)
    row.prop(settings, second)


def varied(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup, key: str) -> None:
    split = layout.split(factor=0.68, align=True)
    split.column(align=True).prop(settings, key)
    split.column(align=True).prop(settings, f"{key}_spread")


def frames(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    layout.prop(settings, "use_frames")
    if settings.use_frames:
        pair(layout, settings, "frame_start", "frame_end")


def shape(layout: bpy.types.UILayout, obj: bpy.types.Object) -> None:
    settings = obj.simkiln
    if settings.role in roles.DEFORMABLE:
        for key in ("fabric", "self_contacts") if settings.role == "CLOTH" else ("solid", "resolution"):
            layout.prop(settings, key)
        layout.prop_search(settings, "after_modifier", obj, "modifiers")
        layout.prop_search(settings, "pin_group", obj, "vertex_groups")
        layout.prop(settings, "pin_object")
        return
    if settings.role == "RIGID":
        layout.prop(settings, "shape")
    if settings.role == "COLLIDER" or settings.shape == "MESH":
        layout.prop(settings, "concave")


def body(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    varied(layout, settings, "friction")
    if settings.role != "CLOTH":
        varied(layout, settings, "restitution")
    if settings.role == "COLLIDER":
        return
    layout.prop(settings, "use_mass")
    if settings.use_mass or settings.role == "RIGID":
        varied(layout, settings, "mass" if settings.use_mass else "density")
    varied(layout, settings, "velocity")
    if settings.role == "RIGID":
        varied(layout, settings, "spin")
        layout.prop(settings, "rolling_friction")
        layout.prop(settings, "angular_damping")
    layout.prop(settings, "linear_damping")


def variants(layout: bpy.types.UILayout, bake: bpy.types.PropertyGroup) -> None:
    box = layout.box()
    row = box.row(align=True)
    row.operator("simkiln.show_variant", text="", icon="TRIA_LEFT").index = (bake.variant - 1) % bake.variants
    row.label(text=f"  Variant {bake.variant}")
    row.operator("simkiln.show_variant", text="", icon="TRIA_RIGHT").index = (
        bake.variant + 1
    ) % bake.variants
    grid = box.grid_flow(row_major=True, columns=8, even_columns=True, align=True)
    first = bake.variant - bake.variant % VARIANT_BUTTONS
    for index in range(first, min(first + VARIANT_BUTTONS, bake.variants)):
        grid.operator("simkiln.show_variant", text=str(index), depress=index == bake.variant).index = index
    column = box.column(align=True)
    for line in bake.draws[:LISTED_LINES]:
        column.label(text=line.text)
    if not bake.draws:
        column.label(text="Give a value a ± to vary it.", icon="INFO")
    count_the_rest(column, len(bake.draws))


def messages(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    lines = context.scene.simkiln.messages
    pixels = context.region.width / (context.preferences.system.ui_scale or 1)
    # The icon and the margins take the room of about ten characters.
    width = max(20, int(pixels / CHARACTER_WIDTH) - 10)
    for line in lines[:LISTED_LINES]:
        column = layout.box().column(align=True)
        if line.object_name:
            column.operator(
                "simkiln.select", text=line.object_name, icon="OBJECT_DATA"
            ).name = line.object_name
        column.alert = line.is_error
        for at, text in enumerate(textwrap.wrap(line.text, width)):
            column.label(text=text, icon="BLANK1" if at else "CANCEL" if line.is_error else "ERROR")
    count_the_rest(layout, len(lines))


def count_the_rest(layout: bpy.types.UILayout, lines: int) -> None:
    if lines > LISTED_LINES:
        layout.label(text=f"And {lines - LISTED_LINES} more")


CLASSES = (BakePanel, ObjectPanel)
