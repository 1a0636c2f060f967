"""Uses the installed extension as an artist would. test_blender_extension.py runs this file."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

HERE = Path(__file__).parent
MODULE = "bl_ext.user_default.simkiln"
SIMKILN = os.environ["SIMKILN"]
TOLERANCE = 1e-4
ops = bpy.ops.simkiln


@pytest.fixture(scope="session")
def extension():
    bpy.ops.extensions.package_install_files(
        filepath=os.environ["EXTENSION"], repo="user_default", enable_on_install=True
    )
    assert Path(sys.modules[MODULE].__file__).is_relative_to(os.environ["BLENDER_USER_RESOURCES"])
    yield sys.modules[MODULE]
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types.Object, "simkiln")


@pytest.fixture(autouse=True)
def scene(extension):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.addons[MODULE].preferences.program = SIMKILN
    bpy.context.scene.frame_end = 13
    return bpy.context.scene


def add(kind, name, location, role=None, parent=None, scale=(1, 1, 1), rotation=(0, 0, 0), **options):
    make = bpy.ops.object.empty_add if kind == "empty" else getattr(bpy.ops.mesh, f"primitive_{kind}_add")
    make(**options)
    obj = bpy.context.object
    obj.name, obj.location, obj.rotation_euler, obj.scale, obj.parent = (
        name,
        location,
        rotation,
        scale,
        parent,
    )
    if role:
        ops.mark(role=role)
    return obj


def floor(size=20):
    return add("plane", "Floor", (0, 0, 0), "COLLIDER", size=size)


def configure(obj, **settings):
    for key, value in settings.items():
        setattr(obj.simkiln, key, value)
    return obj


def slide(obj, path, keys):
    for frame, value in keys.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def sheet(name, location, role="CLOTH", **options):
    """0.4 m square, with its edge at +Y in a vertex group."""
    obj = add("grid", name, location, size=0.4, x_subdivisions=5, y_subdivisions=5, **options)
    edge = [vertex.index for vertex in obj.data.vertices if vertex.co.y > 0.19]
    obj.vertex_groups.new(name="Other").add([0], 1, "REPLACE")
    obj.vertex_groups.new(name="Pin").add(edge, 1, "REPLACE")
    if role:
        ops.mark(role=role)
    return obj, edge


def played(obj, what=lambda evaluated: evaluated.matrix_world):
    scene, found = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        found.append(np.array(what(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))))
    scene.frame_set(scene.frame_start)
    return np.array(found)


def vertices(obj):
    """In metres in the world, on each frame."""
    found = played(obj, lambda each: [each.matrix_world @ vertex.co for vertex in each.data.vertices])
    return found * bpy.context.scene.unit_settings.scale_length


def folder():
    return Path(bpy.context.scene.simkiln.bake.absolute_folder)


def states():
    return np.load(folder() / "variants" / f"{bpy.context.scene.simkiln.bake.variant:06}" / "states.npz")


def rigid(key, name):
    return states()[f"rigid/{key}"][..., list(states()["rigid/names"]).index(name), :]


def assert_follows(obj, name, start):
    """`start` is where its vertices were before the bake."""
    turns, places = Rotation.from_quat(rigid("orientation", name), scalar_first=True), rigid("position", name)
    own = turns[0].inv().apply(start - places[0])
    expected = np.array([turn.apply(own) + place for turn, place in zip(turns, places, strict=True)])
    assert np.abs(expected[-1] - start).max() > 0.02, f"{obj.name} must move"
    assert np.linalg.norm(vertices(obj) - expected, axis=-1).max() < TOLERANCE, obj.name


def assert_deforms(obj, key, start):
    points = states()[key]
    distances, nearest = KDTree(points[0]).query(start)
    assert distances.max() < TOLERANCE and np.abs(points[-1] - points[0]).max() > 0.02
    assert np.linalg.norm(vertices(obj) - points[:, nearest], axis=-1).max() < TOLERANCE


def fields(struct):
    plain = [
        each.identifier
        for each in struct.bl_rna.properties
        if each.type != "COLLECTION" and not each.is_readonly
    ]
    values = {key: getattr(struct, key) for key in plain}
    return {key: repr(np.array(v).tolist() if hasattr(v, "__len__") else v) for key, v in values.items()}


def looks():
    return {
        (obj.name, slot.name): [
            (node.name, [repr(np.array(getattr(each, "default_value", 0)).tolist()) for each in node.inputs])
            for node in slot.material.node_tree.nodes
        ]
        for obj in bpy.data.objects
        for slot in obj.material_slots
    }


def everything():
    """What Clear must restore."""
    scene = bpy.context.scene
    found = {"looks": looks(), "world": scene.rigidbody_world and scene.rigidbody_world.enabled}
    for action in bpy.data.actions:
        curves = [c for layer in action.layers for bag in layer.strips[0].channelbags for c in bag.fcurves]
        keys = [(c.data_path, [tuple(point.co) for point in c.keyframe_points]) for c in curves]
        found["action", action.name] = keys, action.use_fake_user
    for obj in bpy.data.objects:
        data = obj.animation_data
        found[obj.name] = {
            "fields": {key: value for key, value in fields(obj).items() if key != "dimensions"},
            "action": data
            and (data.action and data.action.name, data.action_slot and data.action_slot.identifier),
            "stack": [(each.name, each.show_viewport, each.show_render) for each in obj.modifiers],
            "constraints": [fields(each) for each in obj.constraints],
            "rigid body": obj.rigid_body and fields(obj.rigid_body),
            "mesh": obj.type == "MESH" and [tuple(vertex.co) for vertex in obj.data.vertices],
        }
    return found


class Layout:
    """Stands in for a layout, since bpy has no windows, and checks each call against the real one."""

    def __init__(self):
        self.texts, self.buttons = [], []

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            self.texts.append(options.get("text", ""))
            if name in ("prop", "prop_search"):
                for owner, key in zip(arguments[::2], arguments[1::2], strict=True):
                    assert key in owner.bl_rna.properties
            if name != "operator":
                return self
            operator = getattr(ops, arguments[0].removeprefix("simkiln."))
            operator.get_rna_type()
            self.buttons.append((arguments[0], options.get("text"), SimpleNamespace()))
            return self.buttons[-1][2]

        return call

    def text(self):
        return " ".join(self.texts)

    def click(self, operator, text=None):
        (given,) = [given for *button, given in self.buttons if button == [f"simkiln.{operator}", text]]
        return getattr(ops, operator)(**vars(given))


def panel():
    layout = Layout()
    context = SimpleNamespace(region=SimpleNamespace(width=2000))
    for key in ("scene", "active_object", "preferences"):
        setattr(context, key, getattr(bpy.context, key))
    for each in (bpy.types.SIMKILN_PT_bake, bpy.types.SIMKILN_PT_object):
        each.draw(SimpleNamespace(layout=layout), context)
    return layout


def messages():
    return [(line.object_name, line.text) for line in bpy.context.scene.simkiln.messages]


def bake():
    assert ops.bake() == {"FINISHED"}
    assert messages() == []


def lamp_set():
    """A ball rolls into a lamp that stands in a scaled room, with a glass bulb on it."""
    room = add("empty", "Room", (0.5, 0, 0), scale=(2, 2, 2), rotation=(0, 0, 0.4))
    floor()
    lamp = add("cylinder", "Lamp", (0, 0, 0.15), "RIGID", room, radius=0.04, depth=0.3, vertices=12)
    bulb = add("ico_sphere", "Bulb", (0, 0, 0.2), parent=lamp, radius=0.06, subdivisions=1)
    glass = bpy.data.materials.new("Glass")
    glass.node_tree.nodes["Principled BSDF"].inputs["Transmission Weight"].default_value = 1
    bulb.data.materials.append(glass)
    ball = add("ico_sphere", "Ball", (0, 0, 0), "COLLIDER", radius=0.1, subdivisions=2)
    slide(ball, "location", {13: (1, 0, 0.7), 1: (0, 0, 0.7)})
    bpy.context.scene.frame_set(1)
    return lamp, bulb, ball


def test_a_set_follows_the_arrays_and_clear_restores_it():
    lamp, bulb, ball = lamp_set()
    before, paths = everything(), {obj: vertices(obj) for obj in (lamp, bulb, ball)}
    bake()
    # The ball passes over the lamp's stem, so only the bulb can have been hit.
    assert {"Ball", "Lamp"} in [
        set(pair) for pair in zip(states()["contacts/a"], states()["contacts/b"], strict=True)
    ]
    for obj, name in [(lamp, "Lamp"), (bulb, "Lamp"), (ball, "Ball")]:
        assert_follows(obj, name, paths[obj][0])
    assert lamp.animation_data.action and not lamp.constraints and not bulb.animation_data
    assert looks() == before["looks"] and np.array_equal(vertices(ball), paths[ball])
    first = vertices(lamp)
    bake()
    assert np.array_equal(vertices(lamp), first), "a second bake must start from the set, not from the first"
    panel().click("clear")
    assert everything() == before
    assert all(np.array_equal(vertices(obj), path) for obj, path in paths.items())


def test_any_transform_name_unit_and_frame_rate_follows(scene):
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = 30, 1.001, 101, 110
    scene.unit_settings.scale_length, scene.gravity = 0.1, (0, 0, -98.1)
    squashed = add("empty", "Squashed", (0, 9, 0), scale=(1, 2, 0.5), rotation=(0.2, 0, 0))
    moving = add("empty", "Moving", (0, -9, 0), scale=(-2, 2, 2))
    slide(moving, "rotation_euler", {110: (0, 0, 1), 101: (0, 0, 0)})
    names = ["gravity", "Würfel.001", "箱 $[x] *", "a/b: 'c' #", "12", "no", "set", "Set", "Brick?", "type"]
    bodies = []
    for at, name in enumerate(names):
        obj = add("cube", name, (4 * at, 0, 5), "RIGID", scale=(1, 0.5, 0.7), rotation=(0.3, 0.2, at), size=1)
        bodies.append(configure(obj, spin=(500, 700, 300 * at)))
    bodies[1].data = bodies[0].data
    for obj, mode in zip(bodies, ["QUATERNION", "AXIS_ANGLE", "ZXY"], strict=False):
        obj.rotation_mode = mode
    bodies[2].scale, bodies[3].scale = (1, -0.5, 0.7), (-1, -1, -2)
    bodies[4].delta_location, bodies[4].delta_rotation_euler = (0, 1, 2), (1, 0, 0)
    bodies[4].delta_scale = (1, 2, 1)
    bodies[5].parent, bodies[6].parent, bodies[7].parent = squashed, moving, bodies[3]
    bodies[8].constraints.new("COPY_ROTATION").target = squashed
    bodies[9].driver_add("location", 2).driver.expression = "7"
    bodies[9].modifiers.new("Array", "ARRAY")
    scene.frame_set(101)
    before, starts = everything(), [vertices(obj)[0] for obj in bodies]
    ops.bake()
    assert [name for name, _ in messages()] == ["set"], "only its parent's animation is not used"
    assert np.allclose(states()["time"], np.arange(10) * 1.001 / 30)
    spelt = {each.object: each.name for each in scene.simkiln.bake.objects}
    for obj, start in zip(bodies, starts, strict=True):
        assert_follows(obj, spelt[obj], start)
        fall = vertices(obj).mean(axis=1) - start.mean(axis=0)
        assert np.abs(fall - np.outer(states()["time"] ** 2, [0, 0, -9.81 / 2])).max() < 1e-3
    masses = dict(zip(states()["rigid/names"], states()["rigid/mass"], strict=True))
    assert [masses[spelt[bodies[at]]] for at in (2, 3, 9)] == pytest.approx([0.35, 2, 0.7], rel=1e-4)
    assert [at for at, obj in enumerate(bodies) if "simkiln" in obj.constraints] == [5, 7, 8, 9]
    ops.clear()
    assert everything() == before


def test_blenders_own_physics_is_adopted_and_restored(scene):
    ground = add("plane", "Ground", (0, 0, 0), size=9)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    ball = add("ico_sphere", "Ball", (0, 0, 0.5), radius=0.2, subdivisions=1)
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.mass, ball.rigid_body.friction, ball.rigid_body.collision_shape = 3, 0.25, "SPHERE"
    slide(ball, "color", {13: (1, 0, 0, 1), 1: (0, 0, 1, 1)})
    slide(ball, "location", {1: (0, 0, 0.5)})
    flag, edge = sheet("Flag", (2, 0, 1), role=None)
    flag.vertex_groups["Pin"].name = "Hem"
    flag.modifiers.new("Triangles", "TRIANGULATE")
    flag.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Hem"
    flag.modifiers.new("Thick", "SOLIDIFY")
    ops.adopt()
    assert [obj.simkiln.role for obj in (ground, ball, flag)] == ["COLLIDER", "RIGID", "CLOTH"]
    scene.frame_set(1)
    start, own, before = vertices(ball)[0], vertices(ball), everything()
    bake()
    at = list(states()["rigid/names"]).index("Ball")
    assert (states()["rigid/mass"][at], states()["rigid/friction"][at]) == (3, 0.25)
    assert rigid("position", "Ball")[-1, 2] == pytest.approx(np.ptp(start, axis=0).max() / 2, abs=1e-3)
    assert_follows(ball, "Ball", start)
    assert played(ball, lambda each: each.color)[-1].tolist() == [1, 0, 0, 1]
    assert np.flatnonzero(states()["soft/Flag/pinned"]).tolist() == edge
    stack = [(each.name, each.show_render) for each in flag.modifiers]
    assert stack == [("Triangles", True), ("simkiln", True), ("Cloth", False), ("Thick", True)]
    ops.clear()
    assert everything() == before and np.array_equal(vertices(ball), own)


def test_cloth_hangs_from_its_pins_and_blows_in_the_wind(scene):
    scene.frame_start, scene.frame_end = 5, 17
    flag, edge = sheet("Fahne ä", (0, 0, 1), scale=(-1, 1.5, 1), rotation=(np.pi / 2, 0, np.pi / 2))
    slide(flag, "location", {17: (0, 0.1, 1), 5: (0, 0, 1)})
    path = vertices(flag)
    panel().click("add_wind")
    configure(bpy.context.object, speed=4, turbulence=0)
    assert "Wind" in panel().text()
    bake()
    assert_deforms(flag, "soft/Fahne_ä/position", path[0])
    assert np.abs(vertices(flag) - path)[:, edge].max() < TOLERANCE
    assert vertices(flag)[-1, :6, 0].min() > 0.2, "the free edge must blow along the arrow"


def test_loose_and_doubled_vertices_do_not_shift_the_pins(scene):
    scene.unit_settings.scale_length, scene.gravity = 0.01, (0, 0, -981)
    rag = add("plane", "Rag", (0, 0, 0))
    points = [(9, 9, 9), (0, 0, 0), (1e-9, 0, 0), (20, 0, 0), (0, 20, 0), (20, 20, 0), (20, 20, 0)]
    rag.data.clear_geometry()
    rag.data.from_pydata(points, [], [(1, 3, 5), (2, 6, 4)])
    rag.vertex_groups.new(name="Pin").add([0, 4, 6], 1, "REPLACE")
    ops.mark(role="CLOTH")
    bake()
    travel = np.linalg.norm(vertices(rag)[6] - np.array(points) / 100, axis=1)
    assert travel[1:4].min() > 0.05 and travel[4:].max() < TOLERANCE


def test_undo_brings_back_a_bake_that_was_cleared():
    add("cube", "Crate", (0, 0, 3), "RIGID")
    sheet("Rag", (5, 0, 1))
    before = everything()
    bpy.ops.ed.undo_push()
    bake()
    bpy.ops.ed.undo_push()
    paths = {obj.name: vertices(obj) for obj in bpy.data.objects}
    ops.clear()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert all(np.array_equal(vertices(obj), paths[obj.name]) for obj in bpy.data.objects)
    ops.clear()
    assert everything() == before


def test_a_soft_body_lands_and_a_pinned_one_hangs():
    floor()
    jelly = add("ico_sphere", "Jelly", (0, 0, 0.25), "SOFT", scale=(1, 1, -0.8), radius=0.15, subdivisions=2)
    configure(jelly, solid="jelly", resolution=4)
    beam = add("cube", "Beam", (1, 0, 1), scale=(0.4, 0.1, 0.1), size=1)
    end = [vertex.index for vertex in beam.data.vertices if vertex.co.x < 0]
    beam.vertex_groups.new(name="pin").add(end, 1, "REPLACE")
    ops.mark(role="SOFT")
    configure(beam, solid="jelly")
    panel()
    starts = {obj: vertices(obj)[0] for obj in (jelly, beam)}
    bake()
    for obj, start in starts.items():
        assert_deforms(obj, f"soft/{obj.name}/skin_position", start)
    assert abs(vertices(jelly)[..., 2].min()) < 0.005
    assert np.abs(vertices(beam) - starts[beam])[:, end].max() < 0.005


def test_pins_ride_on_a_rigid_parent():
    pole = configure(add("cube", "Pole", (0, 0, 2), "RIGID", size=0.1), velocity=(1, 0, 2))
    flag, edge = sheet("Flag", (0, -0.3, 0), parent=pole)
    start = vertices(flag)[0]
    bake()
    assert_deforms(flag, "soft/Flag/position", start)
    held = np.c_[vertices(flag)[-1, edge], np.ones(len(edge))] @ np.linalg.inv(played(pole)[-1]).T
    assert np.abs(held[:, :3] - (start[edge] - [0, 0, 2])).max() < 1e-3


def test_cloth_is_pinned_to_a_skinned_character():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    ops.mark(role="COLLIDER")
    body = add("cube", "Body", (0, 0, 0.5), parent=rig, scale=(0.5, 0.2, 1), size=1)
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    slide(rig.pose.bones[0], "location", {13: (0.3, 0, 0), 1: (0, 0, 0)})
    cape, edge = sheet("Cape", (0, 0.11, 0.7), rotation=(np.pi / 2, 0, 0))
    configure(cape, pin_object=body)
    start, walk = vertices(cape)[0], vertices(body)[:, :1] - vertices(body)[0, 0]
    bake()
    assert_deforms(cape, "soft/Cape/position", start)
    assert np.abs(vertices(cape)[:, edge] - start[edge] - walk).max() < 1e-3 and walk[-1, 0, 0] > 0.29


def test_text_instances_and_hidden_objects_collide(scene):
    add("cube", "Hidden", (0, 0, 0), "COLLIDER", size=1).hide_viewport = True
    kit = bpy.data.collections.new("Kit")
    part = add("cube", "Part", (0, 0, 0.25), size=0.5)
    scene.collection.objects.unlink(part)
    kit.objects.link(part)
    shelf = add("empty", "Shelf", (3, 0, 0), "COLLIDER")
    shelf.instance_type, shelf.instance_collection = "COLLECTION", kit
    crate = add("cube", "Crate", (3, 0, 0.7), "RIGID", size=0.2)
    bpy.ops.object.text_add(location=(0, 0, 0.7))
    text = bpy.context.object
    text.data.body, text.data.extrude, text.data.align_x, text.data.align_y = "H", 0.1, "CENTER", "CENTER"
    ops.mark(role="RIGID")
    bake()
    assert [played(obj)[-1, 2, 3] for obj in (crate, text)] == pytest.approx([0.6, 0.6], abs=2e-3)
    assert bpy.data.objects["Hidden"].hide_viewport


@pytest.mark.parametrize("shape", ["MESH", "BOX"])
def test_a_force_pushes_along_its_arrow_from_where_it_stands(scene, shape):
    scene.use_gravity = False
    crate = add("cube", "Crate", (1, 2, 3), "RIGID", rotation=(0.3, 0.5, 0.7), size=1)
    configure(crate, use_mass=True, mass=600, shape=shape)
    panel().click("add_force")
    arrow = configure(
        bpy.context.object, strength=24, use_frames=True, frame_start=3, frame_end=5, at_center=False
    )
    arrow.location.y += 0.5
    panel()
    bake()
    # An impulse of 2 N s along X, 0.5 m along Y from the centre of a cube whose inertia is 100 kg m².
    assert rigid("velocity", "Crate")[[2, -1]] == pytest.approx(
        np.array([[0, 0, 0], [2 / 600, 0, 0]]), abs=1e-7
    )
    assert rigid("angular_velocity", "Crate")[-1] == pytest.approx([0, 0, -0.01], abs=1e-5)


def test_variants_are_one_click_apart(scene):
    scene.simkiln.variants, scene.use_gravity = 3, False
    crate = add("cube", "Crate", (0, 0, 0), "RIGID", size=1)
    configure(crate, mass=2, mass_spread=1, velocity=(0, 0, 1), velocity_spread=(0, 0, 0.5))
    ops.add_force()
    configure(bpy.context.object, strength=10, strength_spread=5).rotation_euler.z = np.pi / 4
    rag, _ = sheet("Rag", (0, 5, 0))
    configure(rag, pin_group="", velocity=(1, 0, 0), velocity_spread=(0.5, 0, 0))
    before, starts, ends = everything(), (vertices(crate)[0], vertices(rag)[0]), set()
    bake()
    for index in (2, 0, 1):
        panel().click("show_variant", str(index))
        assert_follows(crate, "Crate", starts[0])
        assert_deforms(rag, "soft/Rag/position", starts[1])
        draws = json.loads((folder() / "variants" / f"{index:06}" / "report.json").read_text())["draws"]
        mass, push = draws["set/overrides/Crate/mass"], 10 + draws["Force/extra"]
        assert 1 <= mass <= 3 and 5 <= push <= 15 and f"Crate mass: {mass:.3g}" in panel().text()
        assert rigid("velocity", "Crate")[-1, :2] == pytest.approx([push / mass * 0.5 / 2**0.5] * 2, rel=1e-4)
        ends.add(played(crate)[-1, 2, 3])
    assert len(ends) == 3 and len(bpy.data.actions) == 1 and len(rag.modifiers) == 1
    ops.clear()
    assert everything() == before


def test_a_bake_runs_in_the_background_and_can_be_cancelled(scene, extension):
    rag, _ = sheet("Rag", (0, 0, 1))
    ops.bake(wait=False)
    assert bpy.app.timers.is_registered(extension.baking.poll) and not rag.modifiers
    # bpy has no event loop to run the timer.
    while extension.baking.poll():
        time.sleep(0.01)
    bpy.app.timers.unregister(extension.baking.poll)
    shown, path = everything(), vertices(rag)
    assert path[-1, 0, 2] < 0.9
    scene.simkiln.variants = 5000
    ops.bake(wait=False)
    job = extension.baking.job
    while not job.run.progress:
        assert extension.baking.poll()
        time.sleep(0.01)
    assert job.run.progress < 1 and "Baking, " in panel().text()
    panel().click("cancel", "")
    assert job.run.process.poll() is not None and not job.folder.exists()
    assert not bpy.app.timers.is_registered(extension.baking.poll)
    assert everything() == shown and np.array_equal(vertices(rag), path)


def test_mistakes_show_in_the_panel_and_change_nothing(scene, tmp_path):
    def refused(*parts):
        before = everything()
        with pytest.raises(RuntimeError):
            ops.bake()
        assert all(part in panel().text() for part in parts), messages()
        assert everything() == before

    refused("Mark an object")
    rag, _ = sheet("Rag", (0, 0, 1))
    bake()
    rag.vertex_groups["Pin"].name = "Renamed"
    force = add("empty", "Push", (0, 0, 0), "FORCE")
    refused('no vertex group "Pin"', "nothing to push")
    panel().click("select", "Rag")
    assert bpy.context.selected_objects == [rag]
    configure(force, role="NONE")
    # Only simkiln finds this one.
    configure(rag, pin_group="", role="SOFT")
    refused("open edges")
    assert messages()[0][0] == "Rag"
    configure(rag, role="CLOTH", use_mass=True, mass_spread=2)
    refused("could be drawn as 0")
    bpy.context.preferences.addons[MODULE].preferences.program = str(tmp_path / "missing")
    refused("is not a program", "Preferences")


def test_a_saved_scene_bakes_the_same_from_the_command_line(tmp_path):
    lamp_set()
    sheet("Rag", (3, 0, 1))
    bake()
    shown = everything()
    (tmp_path / "here").mkdir()
    ops.save_scene(filepath=str(tmp_path / "here" / "my shot.yaml"))
    assert everything() == shown
    moved = (tmp_path / "here").rename(tmp_path / "farm")
    subprocess.run([SIMKILN, "bake", moved / "my shot.yaml", "-o", moved / "out.npz", "--strict"], check=True)
    for key in ("rigid/position", "soft/Rag/position"):
        assert np.array_equal(np.load(moved / "out.npz")[key], states()[key])
    glb = moved / "my shot_meshes" / "set.glb"
    assert json.loads(subprocess.check_output(["node", HERE / "validate.js", glb])) == []
    assert b"KHR_materials_transmission" in glb.read_bytes()


def test_a_blend_that_was_saved_moved_and_reopened_still_plays_and_clears(scene, tmp_path):
    scene.simkiln.variants = 2
    crate = configure(add("cube", "Crate", (0, 0, 0), "RIGID"), velocity_spread=(1, 1, 1))
    slide(crate, "location", {1: (0, 0, 3)})
    add("cube", "Held", (5, 0, 0), "RIGID").constraints.new("LIMIT_LOCATION")
    sheet("Rag", (9, 0, 1))
    (tmp_path / "first").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first" / "shot.blend"))
    before = everything()
    bake()
    paths = {obj.name: vertices(obj) for obj in scene.objects}
    bpy.ops.wm.save_mainfile()
    # Later bakes, which are not saved, must leave the saved one's files alone.
    for _ in range(3):
        bake()
    assert len(list(folder().parent.iterdir())) == 3
    moved = (tmp_path / "first").rename(tmp_path / "second")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "shot.blend"))
    objects = bpy.data.objects
    assert all(np.array_equal(vertices(objects[name]), path) for name, path in paths.items())
    objects["Crate"].name = "Renamed"
    ops.show_variant(index=1)
    assert np.abs(vertices(objects["Renamed"]) - paths["Crate"]).max() > 0.01
    objects["Renamed"].name = "Crate"
    shutil.rmtree(moved / "simkiln_shot")
    with pytest.raises(RuntimeError, match="Clear, and bake again"):
        ops.show_variant(index=0)
    ops.clear()
    assert everything() == before


def test_clear_keeps_keys_that_were_edited_and_restores_duplicates():
    crate = add("cube", "Crate", (0, 0, 3), "RIGID", rotation=(1, 2, 3))
    start = vertices(crate)
    bake()
    bpy.ops.object.duplicate()
    crate.rotation_mode = "QUATERNION"
    copy, action = bpy.context.object, crate.animation_data.action
    slide(crate, "location", {5: (7, 7, 7)})
    ops.clear()
    assert list(bpy.data.actions) == [action] and action.use_fake_user and action.name in panel().text()
    for obj in (crate, copy):
        assert not obj.animation_data and np.abs(vertices(obj) - start).max() < TOLERANCE
