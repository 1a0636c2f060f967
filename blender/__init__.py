"""Bakes a Blender scene with the simkiln program, and plays the motion on the scene's own objects.

A bake flows one way. `roles` finds what was marked, `sampling` evaluates it on every frame, `export`
writes that as a scene, `program` runs simkiln on it, and `playback` puts a variant on the objects.
`baking` ties those steps together for the `operators` and `panels`.
"""

import bpy

from . import baking, operators, panels, properties

CLASSES = (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.simkiln = bpy.props.PointerProperty(type=properties.ObjectSettings)
    bpy.types.Scene.simkiln = bpy.props.PointerProperty(type=properties.SceneSettings)
    bpy.app.handlers.load_pre.append(baking.before_load)
    bpy.app.handlers.save_post.append(baking.after_save)


def unregister() -> None:
    baking.cancel()
    bpy.app.handlers.save_post.remove(baking.after_save)
    bpy.app.handlers.load_pre.remove(baking.before_load)
    del bpy.types.Scene.simkiln
    del bpy.types.Object.simkiln
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
