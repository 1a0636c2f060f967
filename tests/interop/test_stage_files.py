"""usd-core and simkiln agree on where the prims of a stage are, what they weigh, and how they look."""

import os
import subprocess

import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

HEADER = '#usda 1.0\n(\nupAxis = "Z"\nmetersPerUnit = 1\nstartTimeCode = 0\nendTimeCode = 24\n)\n'
BODY = '(apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])'
CODES = range(25)


def written(folder, prims, name="a.usda"):
    (folder / name).write_text(HEADER + prims + "\n")
    return Usd.Stage.Open(str(folder / name))


def run(folder, file, *options):
    command = [os.environ["SIMKILN"], "bake", file, "-o", "out", "--set", "fps=24", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def bake(folder, file="a.usda", formats="npz,usda"):
    """The arrays, the baked stage, and the warnings."""
    done = run(folder, file, "--format", formats)
    assert done.returncode == 0, done.stderr
    out = folder / "out/000000"
    return dict(np.load(out / "states.npz")), Usd.Stage.Open(str(out / "scene.usda")), done.stderr


def track(states, name, key="position"):
    return states[f"rigid/{key}"][:, states["rigid/names"].tolist().index(name)]


def origins(prim):
    return np.array([UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(at)[3] for at in CODES])[:, :3]


def drawn_bounds(stage, code):
    """Around the corners of all cubes and meshes that are visible."""
    found = []
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        shape = UsdGeom.Gprim(prim)
        if shape and shape.ComputeVisibility(code) != "invisible":
            corners = [Gf.Range3d((-1, -1, -1), (1, 1, 1)).GetCorner(at) for at in range(8)]
            points = UsdGeom.Mesh(prim).GetPointsAttr().Get(code) if UsdGeom.Mesh(prim) else corners
            matrix = np.array(shape.ComputeLocalToWorldTransform(code))
            found.extend(np.array(points) @ matrix[:3, :3] + matrix[3, :3])
    return np.array([np.min(found, axis=0), np.max(found, axis=0)])


def ordered(*operators):
    return "uniform token[] xformOpOrder = [" + ", ".join(f'"{name}"' for name in operators) + "]\n"


@pytest.mark.parametrize(
    "spline",
    [
        "0: 0; post linear, 24: 10; post held",
        "0: 1; post held, 7: 2 & 5; post linear, 20: 0",
        "bezier, 2: 0; post curve (3, 2), 14: 4; pre (6, -0.5); post curve (2, 1), 22: 1; pre (1, 0)",
        "bezier, 0: 0; post curve (30, 0.1), 23: 4; pre (20, 0)",
        "hermite, 0: 0; post curve (1), 24: 3; pre (-0.5)",
        "pre: linear, post: linear, 8: 0; post curve (2, 0.5), 16: 4; pre (2, -1)",
        "pre: sloped(0.5), post: sloped(-1), 8: 0; post linear, 16: 4",
        *(
            f"pre: loop {mode}, post: loop {mode}, 9.5: 1; post curve (1, 2), 13.7: 3; pre (2, 0)"
            for mode in ["repeat", "reset", "oscillate"]
        ),
    ],
)
def test_a_spline_has_the_same_values(tmp_path, spline):
    inside = f"double xformOp:translateX.spline = {{{spline}}}\n{ordered('xformOp:translateX')}"
    stage = written(tmp_path, f'def Cube "A" {{\n{inside}}}')
    # A curve is followed in straight pieces.
    np.testing.assert_allclose(
        track(bake(tmp_path)[0], "A"), origins(stage.GetPrimAtPath("/A")), atol=1e-3, rtol=0
    )


def test_a_spline_in_a_binary_layer_is_named(tmp_path):
    inside = (
        f"double xformOp:translateX.spline = {{0: 0; post linear, 9: 1}}\n{ordered('xformOp:translateX')}"
    )
    written(tmp_path, f'def Cube "A" {{\n{inside}}}').Export(str(tmp_path / "a.usdc"))
    assert "a spline in a binary layer" in bake(tmp_path, "a.usdc")[2]


@pytest.mark.parametrize("file", ["a.usda", "a.usdc"])
@pytest.mark.parametrize(
    "inside",
    [
        "float xformOp:rotateZ.timeSamples = {0: 0, 24: 90}\n" + ordered("xformOp:rotateZ"),
        "float3 xformOp:scale.timeSamples = {0: (1, 1, 1), 24: (1, 2, 3)}\n" + ordered("xformOp:scale"),
        'token visibility.timeSamples = {0: "invisible", 6: "inherited", 12: "invisible", 18: "inherited"}\n',
        "double3 xformOp:translate = (0, 1, 0)\ndouble3 xformOp:translate:b = (0, 0, 2.)\n"
        + ordered("xformOp:translate", "!resetXformStack!", "xformOp:translate:b"),
        'uniform pathExpression collection:c:membershipExpression = "/W//" // A comment\n',
    ],
)
def test_the_same_is_drawn_in_each_frame(tmp_path, inside, file):
    moved = "double3 xformOp:translate = (5, 0, .5)\n" + ordered("xformOp:translate")
    stage = written(
        tmp_path, f'def Cube "Still" {{}}\ndef Xform "W" {{\n{moved}def Cube "A" {{\n{inside}}}\n}}'
    )
    stage.GetRootLayer().Export(str(tmp_path / "a.usdc"))
    _, baked, warnings = bake(tmp_path, file)
    assert "warning" not in warnings
    for code in CODES:
        np.testing.assert_allclose(drawn_bounds(baked, code), drawn_bounds(stage, code), atol=1e-4)


@pytest.mark.parametrize("file", ["a.usda", "a.usdc"])
def test_point_instances_stand_in_the_same_places(tmp_path, file):
    stage = written(
        tmp_path,
        f"""def PointInstancer "PI" (inactiveIds = [1]) {{
            rel prototypes = [</PI/Kinds/Box>, </PI/Kinds/Ball>]
            int[] protoIndices = [1, 0, 0]
            point3f[] positions.timeSamples = {{
                0: [(1, 0, 0), (2, 0, 0), (3, 0, 0)], 24: [(1, 4, 0), (2, 0, 0), (3, 0, 8)]
            }}
            quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0.5, 0.5, 0.5, 0.5)]
            float3[] scales = [(1, 1, 1), (1, 1, 1), (2, 2, 2)]
            float xformOp:rotateZ = 30
            {ordered("xformOp:rotateZ")}
            def Scope "Kinds" {{
                def Cube "Box" {{
                    double3 xformOp:translate = (0, 0, 1)
                    {ordered("xformOp:translate")}
                }}
                def Sphere "Ball" {{}}
            }}
        }}""",
    )
    stage.GetRootLayer().Export(str(tmp_path / "a.usdc"))
    states, instancer = bake(tmp_path, file)[0], UsdGeom.PointInstancer.Get(stage, "/PI")
    assert states["rigid/names"].tolist() == ["Ball_0", "Box_2"]
    for code in CODES:
        world = instancer.ComputeLocalToWorldTransform(code)
        local = instancer.ComputeInstanceTransformsAtTime(code, code)
        wanted = [(matrix * world).ExtractTranslation() for matrix in local]
        np.testing.assert_allclose(states["rigid/position"][code], wanted, atol=1e-4)


def unit_cube(_):
    shape = UsdPhysics.RigidBodyAPI.MassInformation()
    shape.volume, shape.inertia = 1, Gf.Matrix3f(1 / 6)
    shape.centerOfMass, shape.localPos, shape.localRot = Gf.Vec3f(0), Gf.Vec3f(0), Gf.Quatf(1)
    return shape


@pytest.mark.parametrize(
    ("on_body", "on_shape", "schema"),
    [
        ("float physics:mass = 6\npoint3f physics:centerOfMass = (0.4, 0, 0)", "", ', "PhysicsMassAPI"'),
        ("", "float physics:mass = 6\npoint3f physics:centerOfMass = (0, 0.3, 0)", ', "PhysicsMassAPI"'),
        ("float physics:density = 30", "", ', "PhysicsMassAPI"'),
        ("float physics:mass = 6", "float physics:density = 30", ""),
    ],
)
def test_a_body_has_the_same_mass_and_inertia(tmp_path, on_body, on_shape, schema):
    stage = written(
        tmp_path,
        f'def Xform "B" (apiSchemas = ["PhysicsRigidBodyAPI"{schema}]) {{\n{on_body}\n'
        f'def Cube "C" (apiSchemas = ["PhysicsCollisionAPI"{schema}]) {{\n'
        f"double size = 1\n{on_shape}\n}}\n}}",
    )
    twist = "twist: {type: force, target: B, torque: [0, 0, 1]}"
    (tmp_path / "s.yaml").write_text(f"simulation_time: 1\nset: {{type: stage, path: a.usda}}\n{twist}")
    mass, moments, _, axes = UsdPhysics.RigidBodyAPI.Get(stage, "/B").ComputeMassProperties(unit_cube)
    about_z = np.dot(np.square(axes.GetInverse().Transform(Gf.Vec3f(0, 0, 1))), moments)
    states = bake(tmp_path, "s.yaml")[0]
    found = [states["rigid/mass"][0], 1 / track(states, "B", "angular_velocity")[-1, 2]]
    np.testing.assert_allclose(found, [mass, about_z], rtol=1e-4)


def colour_of(prim):
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")[0]
    shader = material.ComputeSurfaceSource("mtlx")[0] or material.ComputeSurfaceSource("mdl")[0]
    inputs = filter(None, map(shader.GetInput, ["diffuseColor", "base_color", "diffuse_color_constant"]))
    return next(inputs).Get()


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("rel material:binding:collection:c = [</W.collection:c>, </Red>]", ""),
        ("rel material:binding:collection:c = [</W.collection:c>, </Red>]", "rel material:binding = </Blue>"),
        (
            "rel material:binding = </Green>\n"
            "rel material:binding:collection:c = [</W.collection:c>, </Red>]",
            "",
        ),
        ("rel material:binding:preview = </Green>", "rel material:binding = </Blue>"),
        (
            "rel material:binding:collection:c = [</W.collection:c>, </Green>] "
            '(bindMaterialAs = "strongerThanDescendants")',
            "rel material:binding = </Blue>",
        ),
    ],
)
def test_the_same_material_is_bound(tmp_path, outer, inner):
    materials = [
        ("Red", "", "UsdPreviewSurface", "diffuseColor = (1, 0, 0)"),
        ("Green", "mtlx:", "ND_standard_surface_surfaceshader", "base_color = (0, 1, 0)"),
        ("Blue", "mdl:", "OmniPBR", "diffuse_color_constant = (0, 0, 1)"),
    ]
    prims = "".join(
        f'def Material "{name}" {{\ntoken outputs:{context}surface.connect = </{name}/s.outputs:out>\n'
        f'def Shader "s" {{\nuniform token info:id = "{kind}"\ncolor3f inputs:{colour}\n'
        "token outputs:out\n}\n}\n"
        for name, context, kind, colour in materials
    )
    stage = written(
        tmp_path,
        f'{prims}def Xform "W" (apiSchemas = ["MaterialBindingAPI", "CollectionAPI:c"]) {{\n{outer}\n'
        f"rel collection:c:includes = </W/A>\n"
        f'def Cube "A" (apiSchemas = ["MaterialBindingAPI"]) {{\n{inner}\n}}\n}}',
    )
    baked = bake(tmp_path)[1]
    (mesh,) = filter(UsdGeom.Mesh, baked.Traverse(Usd.TraverseInstanceProxies()))
    assert colour_of(mesh) == colour_of(stage.GetPrimAtPath("/W/A"))


def test_joints_and_scenes_have_the_same_bodies(tmp_path):
    stage = written(
        tmp_path,
        f"""def PhysicsScene "Earth" {{}}
        def PhysicsScene "Moon" {{
            float physics:gravityMagnitude = 1.62
        }}
        def Cube "Rock" {BODY} {{
            rel physics:simulationOwner = </Moon>
        }}
        def Xform "Hand" (apiSchemas = ["PhysicsRigidBodyAPI"]) {{
            bool physics:kinematicEnabled = 1
            double3 xformOp:translate.timeSamples = {{0: (0, 0, 0), 24: (3, 0, 0)}}
            {ordered("xformOp:translate")}
        }}
        def Cube "Load" {BODY} {{}}
        def PhysicsFixedJoint "J" {{
            rel physics:body0 = </Hand>
            rel physics:body1 = </Load>
        }}""",
    )
    parsed, states = UsdPhysics.UsdPhysicsLoadStageFromPrimRange(stage, ["/"]), bake(tmp_path)[0]
    (joint,) = parsed[UsdPhysics.ObjectType.FixedJoint][1]
    carried = origins(stage.GetPrimAtPath(joint.body0))
    np.testing.assert_allclose(track(states, joint.body1.name), carried, atol=2e-3)
    bodies = dict(zip(*parsed[UsdPhysics.ObjectType.RigidBody], strict=True))
    scenes = dict(zip(*parsed[UsdPhysics.ObjectType.Scene], strict=True))
    (owner,) = bodies[Sdf.Path("/Rock")].simulationOwners
    np.testing.assert_allclose(
        -track(states, "Rock", "velocity")[-1, 2], scenes[owner].gravityMagnitude, 1e-5
    )


def test_the_motion_layer_moves_a_body_within_an_instance(tmp_path):
    written(tmp_path, f'def Xform "B" {{\ndef Cube "Box" {BODY} {{}}\n}}', "b.usda")
    written(tmp_path, 'def Xform "Inst" (instanceable = true; references = @b.usda@</B>) {}')
    states = bake(tmp_path, formats="npz,usda,usd-layer")[0]
    layer = Usd.Stage.Open(str(tmp_path / "out/000000/motion.usda"))
    assert track(states, "Box")[-1, 2] < -4
    np.testing.assert_allclose(origins(layer.GetPrimAtPath("/Inst/Box")), track(states, "Box"), atol=1e-4)


def test_a_mesh_is_what_a_reference_brings_in(tmp_path):
    far = "double3 xformOp:translate = (9, 0, 0)\n" + ordered("xformOp:translate")
    asset = written(tmp_path, f'def Xform "W" {{\ndef Cube "A" {{}}\n}}\ndef Cube "B" {{\n{far}}}', "b.usda")
    asset.SetDefaultPrim(asset.GetPrimAtPath("/W"))
    asset.Save()
    stage = written(tmp_path, 'def "M" (references = @b.usda@) {}')
    (tmp_path / "s.yaml").write_text("simulation_time: 0\nm: {type: geometry, subtype: mesh, path: b.usda}")
    np.testing.assert_allclose(
        drawn_bounds(bake(tmp_path, "s.yaml")[1], 0), drawn_bounds(stage, 0), atol=1e-6
    )


@pytest.mark.parametrize("arc", ["payload", "references"])
def test_a_stage_opens_without_a_missing_file(tmp_path, arc):
    stage = written(tmp_path, f'def Cube "A" {{}}\ndef Xform "Deco" ({arc} = @gone.usd@) {{}}')
    _, baked, warnings = bake(tmp_path)
    assert len(stage.GetCompositionErrors()) == warnings.count("`gone.usd`") == 1
    np.testing.assert_allclose(drawn_bounds(baked, 0), drawn_bounds(stage, 0), atol=1e-6)


def test_a_damaged_path_in_a_referenced_binary_layer_is_refused(tmp_path):
    asset = written(tmp_path, 'def Cube "B" (inherits = </Q_Q>) {}', "b.usda")
    asset.GetRootLayer().Export(str(tmp_path / "b.usdc"))
    binary = (tmp_path / "b.usdc").read_bytes()
    assert binary.count(b"Q_Q") == 1
    (tmp_path / "b.usdc").write_bytes(binary.replace(b"Q_Q", b"Q}Q"))
    (tmp_path / "a.usda").write_text(HEADER + 'def "A" (references = @b.usdc@</B>) {}')
    done = run(tmp_path, "a.usda")
    assert done.returncode == 2 and "in `b.usdc`, `/Q}Q` is no name or path" in done.stderr
