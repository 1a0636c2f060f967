"""What the .blend keeps: the settings, the bake that is shown, and what Clear needs to undo it.

Quantities are plain SI numbers, since Blender would rescale one with a unit by the scene's unit scale.
"""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

# A .blend stores an item's position in its list, so new items go at the end.
ROLES = [
    ("NONE", "Unmarked", "Part of the rigid body or collider above it, if there is one"),
    ("RIGID", "Rigid", "Moves freely and keeps its shape"),
    ("COLLIDER", "Collider", "Stays put or follows its own animation, and pushes others"),
    ("CLOTH", "Cloth", "A sheet or shell that drapes"),
    ("SOFT", "Soft", "A closed mesh that deforms as an elastic solid"),
    ("FORCE", "Force", "Pushes one body along this object's Z axis"),
    ("WIND", "Wind", "Blows on all cloth along this object's Z axis"),
    ("IGNORED", "Ignored", "Never collides, and nor do its unmarked children"),
]
SHAPES = [
    ("MESH", "Mesh", "Its own mesh and those of its unmarked children"),
    ("BOX", "Box", "The box around those meshes"),
    ("SPHERE", "Sphere", "A true sphere as wide as that box's longest side, which rolls smoothly"),
]
SPREAD = "Each variant draws a value up to this far either side"


def presets(*names: str) -> list[tuple[str, str, str]]:
    return [(name, name.capitalize(), f"simkiln's {name} preset") for name in names]


def number(name: str, description: str, default: float = 0, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, options=set(), **more)


def vector(name: str, description: str, **limits: float) -> Any:
    return FloatVectorProperty(name=name, description=description, subtype="XYZ", options=set(), **limits)


def switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=set())


def whole(name: str, description: str, default: int, **limits: int) -> Any:
    return IntProperty(name=name, description=description, default=default, options=set(), **limits)


def give_mass(settings: Any, _context: Any) -> None:
    """A mass that a script sets would otherwise be ignored."""
    settings.use_mass = True


class Original(bpy.types.PropertyGroup):
    """An object as it was before a variant was put on it. The pointers keep its action in the file."""

    transform: StringProperty(description="Its transform channels as JSON, if they were replaced")
    rotation_mode: StringProperty()
    had_animation: BoolProperty()
    action: PointerProperty(type=bpy.types.Action)
    slot: StringProperty()
    baked_action: PointerProperty(type=bpy.types.Action)
    checksum: StringProperty(description="Of the baked action's keys, to tell whether they were edited")
    guide: PointerProperty(type=bpy.types.Object)
    mover: PointerProperty(type=bpy.types.Object, description="Being the guide's parent would not save it")
    active_constraint: StringProperty()
    modifiers: StringProperty(description="The visibility of the modifiers that were turned off, as JSON")


class ObjectSettings(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", items=ROLES, options=set())
    original: PointerProperty(type=Original)

    shape: EnumProperty(name="Shape", items=SHAPES, options=set())
    concave: switch("Keep Hollows", "While it moves, collide as convex pieces instead of as one hull")
    use_mass: switch("Set Mass", "Give its mass instead of its density")
    mass: number("Mass (kg)", "The mass of the whole body", 1, min=1e-6, update=give_mass)
    mass_spread: number("±", SPREAD, min=0)
    density: number("Density (kg/m³)", "Water has 1000", 1000, min=1e-3)
    density_spread: number("±", SPREAD, min=0)
    friction: number("Friction", "Averaged with that of what it touches", 0.5, min=0)
    friction_spread: number("±", SPREAD, min=0)
    restitution: number("Bounciness", "Averaged with that of what it touches", min=0, max=1)
    restitution_spread: number("±", SPREAD, min=0, max=1)
    rolling_friction: number("Rolling Friction", "At 0 a ball rolls for ever", min=0)
    linear_damping: number("Damping", "The rate at which it loses speed, in 1/s", min=0)
    angular_damping: number("Spin Damping", "The rate at which it loses spin, in 1/s", min=0)
    velocity: vector("Velocity (m/s)", "On the first frame, along the world's axes")
    velocity_spread: vector("±", SPREAD, min=0)
    spin: vector("Spin (°/s)", "On the first frame, about the world's axes")
    spin_spread: vector("±", SPREAD, min=0)

    fabric: EnumProperty(
        name="Fabric", items=presets("cotton", "silk", "denim", "leather", "paper"), options=set()
    )
    self_contacts: switch("Self Collision", "Keep it from passing through itself", True)
    solid: EnumProperty(name="Material", items=presets("rubber", "jelly", "clay"), options=set())
    resolution: whole("Resolution", "Cells along its longest side. More is truer and slower", 6, min=4)
    after_modifier: StringProperty(
        name="After Modifier",
        description="The last modifier that shapes what is simulated. Later ones act on the result",
    )
    pin_group: StringProperty(name="Pin Group", description="Holds the vertices that weigh 0.5 or more")
    pin_object: PointerProperty(
        type=bpy.types.Object,
        name="Pin To",
        description="A rigid body or collider that carries the pins. By default this object's motion does",
    )

    target: PointerProperty(type=bpy.types.Object, name="Target", description="The body that is pushed")
    strength: FloatProperty(name="Strength (N)", description="Along this object's Z axis", default=10)
    strength_spread: number("±", SPREAD, min=0)
    at_center: switch("At Center of Mass", "Otherwise it acts where this object is, and gives spin", True)
    use_frames: switch("Limit Frames", "Act only from one frame until another")
    frame_start: whole("From", "The frame on which it starts", 1)
    frame_end: whole("Until", "The frame on which it stops", 10)
    speed: FloatProperty(name="Speed (m/s)", description="Along this object's Z axis", default=5)
    speed_spread: number("±", SPREAD, min=0)
    turbulence: number("Turbulence", "The strength of its gusts, as a share of its speed", 0.3, min=0)
    gust_size: number("Gust Size (m)", "Gusts smaller than a flag run down it", 2, min=1e-3)


class Line(bpy.types.PropertyGroup):
    """A message or a drawn value, as the panel lists it."""

    text: StringProperty()
    is_error: BoolProperty()
    object_name: StringProperty()


class BakedObject(bpy.types.PropertyGroup):
    """`name` is that of its body in the bake, so the object itself may be renamed."""

    object: PointerProperty(type=bpy.types.Object)


class Bake(bpy.types.PropertyGroup):
    folder: StringProperty(description="From the .blend, so that the two can move together")
    absolute_folder: StringProperty(description="For a .blend that was saved elsewhere since")
    objects: CollectionProperty(type=BakedObject)
    variants: IntProperty()
    variant: IntProperty()
    draws: CollectionProperty(type=Line)
    paused_rigid_bodies: BoolProperty(description="Whether Blender's rigid body world was turned off")


class SceneSettings(bpy.types.PropertyGroup):
    variants: whole("Variants", "How many versions to bake, each with its own draws", 1, min=1, soft_max=64)
    seed: whole("Seed", "The source of all draws and gusts", 0, min=0)
    accuracy: EnumProperty(
        name="Accuracy",
        items=[
            ("draft", "Draft", "The quickest"),
            ("standard", "Standard", "For most scenes"),
            ("exact", "Exact", "For tall stacks and large ratios of mass"),
        ],
        default="standard",
        options=set(),
    )
    use_frames: switch("Limit Frames", "Bake other frames than the scene's range")
    frame_start: whole("Start", "The frame whose poses the bodies start from", 1)
    frame_end: whole("End", "The last frame that is baked", 100)
    bake: PointerProperty(type=Bake)
    messages: CollectionProperty(type=Line)


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Program",
        description="The simkiln program. By default it is looked for on the PATH",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


CLASSES = (Original, ObjectSettings, Line, BakedObject, Bake, SceneSettings, Preferences)
