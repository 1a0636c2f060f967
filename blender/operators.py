"""The panel's buttons, which scripts call as `bpy.ops.simkiln.*`."""

import math
import time
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from . import baking, marking, playback, properties, roles
from .export import export
from .messages import Message, Refusal, post


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return bool(context.mode == "OBJECT")

    def refuse(self, context: bpy.types.Context, messages: list[Message] | None = None) -> set[str]:
        """Lists the messages in the panel, and reports the errors there, which a script gets raised."""
        if messages is not None:
            post(context.scene, messages)
        for line in context.scene.simkiln.messages:
            if line.is_error:
                self.report({"ERROR"}, f"{line.object_name}: {line.text}" if line.object_name else line.text)
        return {"CANCELLED"}


class Mark(Operator):
    """Give the selected objects a role, starting from their settings in Blender's own physics"""

    bl_idname, bl_label = "simkiln.mark", "Mark Selected"

    role: EnumProperty(name="Role", items=properties.ROLES)

    def execute(self, context: bpy.types.Context) -> set[str]:
        for obj in context.selected_editable_objects:
            marking.mark(obj, self.role)
        return {"FINISHED"}


class Adopt(Operator):
    """Mark every unmarked object that is a rigid body, cloth, soft body, collider or wind to Blender"""

    bl_idname, bl_label = "simkiln.adopt", "Mark from Blender's Physics"

    def execute(self, context: bpy.types.Context) -> set[str]:
        count = 0
        for obj in context.scene.objects:
            if obj.is_editable and obj.simkiln.role == "NONE" and (role := marking.role_in_blender(obj)):
                marking.mark(obj, role)
                count += 1
        self.report({"INFO"}, f"Objects marked: {count}")
        return {"FINISHED"}


def add_arrow(context: bpy.types.Context, role: str, location: object) -> bpy.types.Object:
    """An empty that points along +X, as the only selection."""
    arrow = bpy.data.objects.new(role.capitalize(), None)
    arrow.empty_display_type, arrow.simkiln.role = "SINGLE_ARROW", role
    arrow.location, arrow.rotation_euler = location, (0, math.pi / 2, 0)
    (context.collection if context.collection.is_editable else context.scene.collection).objects.link(arrow)
    for obj in context.selected_objects:
        obj.select_set(False)
    arrow.select_set(True)
    context.view_layer.objects.active = arrow
    return arrow


class AddForce(Operator):
    """Add an arrow that pushes the active body"""

    bl_idname, bl_label = "simkiln.add_force", "Add Force"

    def execute(self, context: bpy.types.Context) -> set[str]:
        body = context.active_object
        body = body if body and body.simkiln.role in roles.SIMULATED else None
        location = body.matrix_world.translation if body else context.scene.cursor.location
        add_arrow(context, "FORCE", location).simkiln.target = body
        return {"FINISHED"}


class AddWind(Operator):
    """Add an arrow that blows on all cloth"""

    bl_idname, bl_label = "simkiln.add_wind", "Add Wind"

    def execute(self, context: bpy.types.Context) -> set[str]:
        add_arrow(context, "WIND", context.scene.cursor.location)
        return {"FINISHED"}


class Bake(Operator):
    """Simulate the marked objects, and put the motion on them"""

    bl_idname, bl_label = "simkiln.bake", "Bake"
    bl_options = {"UNDO"}

    wait: BoolProperty(description="Return only when the bake is over", default=True, options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.wait = False
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if baking.job:
            self.report({"ERROR"}, "A bake is running. Wait for it, or cancel it.")
            return {"CANCELLED"}
        try:
            job = baking.start(context)
        except Refusal as refusal:
            return self.refuse(context, refusal.messages)
        except OSError as error:
            return self.refuse(context, [Message(f"The bake cannot be written: {error}")])
        if not self.wait:
            bpy.app.timers.register(baking.poll, first_interval=baking.POLL_SECONDS)
            return {"FINISHED"}
        try:
            while not job.run.has_ended():
                time.sleep(baking.POLL_SECONDS / 10)
        except KeyboardInterrupt:
            baking.cancel()
            raise
        return {"FINISHED"} if baking.finish(job) else self.refuse(context)


class Cancel(bpy.types.Operator):
    """Stop the bake. The objects keep the motion that they had"""

    bl_idname, bl_label = "simkiln.cancel", "Cancel"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return baking.job is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        baking.cancel()
        return {"FINISHED"}


class ShowVariant(Operator):
    """Put this variant's motion on the objects"""

    bl_idname, bl_label = "simkiln.show_variant", "Show Variant"
    bl_options = {"UNDO"}

    index: IntProperty(name="Variant", min=0)

    def execute(self, context: bpy.types.Context) -> set[str]:
        scene = context.scene
        listed = [Message(line.text, line.is_error, line.object_name) for line in scene.simkiln.messages]
        try:
            if self.index >= scene.simkiln.bake.variants:
                raise Refusal(Message(f"Variant {self.index} has not been baked."))
            variant = playback.Variant(playback.folder_of(scene), self.index)
        except Refusal as refusal:
            return self.refuse(context, [each for each in listed if not each.is_error] + refusal.messages)
        post(scene, listed + playback.show(scene, variant))
        return {"FINISHED"}


class Clear(Operator):
    """Take the baked motion off, and restore what the objects had before. Their marks stay"""

    bl_idname, bl_label = "simkiln.clear", "Clear"

    def execute(self, context: bpy.types.Context) -> set[str]:
        baking.cancel()
        post(context.scene, baking.clear(context.scene))
        return {"FINISHED"}


class SaveScene(Operator, ExportHelper):
    """Save a scene for the simkiln command, with its meshes in a folder beside it"""

    bl_idname, bl_label = "simkiln.save_scene", "Save as YAML"
    bl_options: set[str] = set()

    filename_ext = ".yaml"
    filter_glob: StringProperty(default="*.yaml", options={"HIDDEN"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.filename_ext))
        try:
            with baking.unbaked(context.scene) as messages:
                written = export(context, path, path.with_name(f"{path.stem}_meshes"))
        except Refusal as refusal:
            return self.refuse(context, refusal.messages)
        post(context.scene, messages + written.warnings)
        self.report({"INFO"}, f"Saved {path}")
        return {"FINISHED"}


class Select(Operator):
    """Select the object that this message is about"""

    bl_idname, bl_label = "simkiln.select", "Select Object"

    name: StringProperty(options={"HIDDEN"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj = context.view_layer.objects.get(self.name)
        if not obj:
            self.report({"WARNING"}, f'"{self.name}" is not in this view layer')
            return {"CANCELLED"}
        for other in context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
        return {"FINISHED"}


CLASSES = (Mark, Adopt, AddForce, AddWind, Bake, Cancel, ShowVariant, Clear, SaveScene, Select)
