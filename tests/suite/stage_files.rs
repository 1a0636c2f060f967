//! USD stages as other tools save them: their text, their composition, and what is wrong with them.

use crate::harness::*;

pub const BODY: &str = r#"(apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])"#;
pub const COLLIDER: &str = r#"(apiSchemas = ["PhysicsCollisionAPI"])"#;

/// Six lines of header: metres, Z up, and one second in 24 time codes.
pub fn layer(prims: &str) -> String {
    let range = "startTimeCode = 0; endTimeCode = 24";
    format!("#usda 1.0\n(\nupAxis = \"Z\"\nmetersPerUnit = 1\n{range}\n)\n{prims}\n")
}

pub fn stage(prims: &str) -> Folder {
    let folder =
        Folder::with_scene("simulation_time: 1\nfps: 24\nset: {type: stage, path: a.usda}");
    folder.write("a.usda", layer(prims));
    folder
}

pub fn at(position: [f64; 3]) -> String {
    let [x, y, z] = position;
    format!(
        "double3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    )
}

/// Simulates a scene that must warn in these words.
#[track_caller]
pub fn warned(folder: &Folder, words: &str) -> States {
    let clip = folder.clip();
    assert!(clip.warnings().to_string().contains(words), "no `{words}` in {}", clip.warnings());
    States::of(&clip)
}

#[track_caller]
fn assert_refused(folder: &Folder, words: &str) {
    let outcome = folder.run("check scene.yaml");
    assert!(outcome.code == 2 && outcome.err.contains(words), "no `{words}` in {}", outcome.err);
}

#[test]
fn text_is_read_however_it_was_saved() {
    let with = |inside: &str| layer(&format!("def Cube \"A\" {BODY} {{\n{inside}\n}}"));
    let clean = with("double size = 0.5");
    let beside = |line: &str| with(&format!("double size = 0.5\n{line}")).into_bytes();
    let forms = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', " \n").into_bytes(),
        clean.replace("#usda 1.0", "#usda 1.1").into_bytes(),
        [clean.as_bytes(), b"# caf\xe9\n"].concat(),
        with("double size = .5").into_bytes(),
        with("double size = 5.e-1").into_bytes(),
        beside("float whole = 2."),
        beside("// it's a \"comment"),
        beside("uniform pathExpression collection:c:membershipExpression = \"/A//\""),
        beside("uint[] counts = [1, 2]"),
        beside("float3 float2 = (1, 2, 3)\nfloat3[] color4 = [(1, 2, 3)]"),
    ];
    for form in forms {
        let folder = stage("");
        folder.write("a.usda", &form);
        assert_within(folder.simulate().mass("A"), 125.0, 1e-12);
    }
}

#[test]
fn a_refusal_names_the_layer_the_line_and_the_cause() {
    let mistakes = [
        ("double size 2", "line 8: "),
        ("double size = big", "line 8: failed to parse f64 from 'big'"),
        ("double size = 2 $", "line 8: `$` cannot stand here"),
        ("double3 xformOp:translate = (1, 2)", "line 8: expected 3 numbers in brackets, found 2"),
        ("asset image = @a.png", "line 8: this `@` is never closed"),
        ("def Cube \"B\" {", "the `{` of line 7 is not closed"),
        ("rel other = </a}>", "line 8: `/a}` is no name or path"),
        (
            "double x.spline = {\n0: 1,\n2: 3; post wavy,\n}",
            "line 10: `2 3 ; post wavy` is no entry",
        ),
        ("double x.spline = {\n0: 1,\n}\ndouble size = big", "line 11: "),
    ];
    for (inside, words) in mistakes {
        let prims = format!("def Cube \"A\" {{\n{inside}\n}}");
        assert_refused(&stage(&prims), words);
        let folder = stage("def \"B\" (references = @parts/b.usda@</A>) {}");
        folder.write("parts/b.usda", layer(&prims));
        assert_refused(&folder, "in `parts/b.usda`, line ");
        assert_refused(&folder, words);
    }
    assert_refused(&stage(&"def \"A\" {".repeat(100_000)), "nested more than 256 deep");
}

#[test]
fn a_reference_may_have_backslashes() {
    let folder = stage(r#"def "A" (references = @.\parts\b.usda@</B>) {}"#);
    folder.write("parts/b.usda", layer(&format!("def Cube \"B\" {BODY} {{}}")));
    assert_within(folder.simulate().mass("A"), 8000.0, 1e-12);
}

#[test]
fn a_missing_layer_is_a_warning() {
    let cube = format!("def Cube \"A\" {BODY} {{}}\n");
    for (arc, word) in [("payload", "payload"), ("references", "reference")] {
        let folder = stage(&format!("{cube}def Xform \"Deco\" ({arc} = @gone.usd@) {{}}"));
        let words = format!("the {word} `gone.usd` of `/Deco` is left out");
        assert_within(warned(&folder, &words).mass("A"), 8000.0, 1e-12);
    }
    let folder = stage("");
    folder.write("a.usda", layer(&cube).replace("upAxis", "subLayers = [@gone.usda@]\nupAxis"));
    warned(&folder, "the sublayer `gone.usda` is left out");
}

#[test]
fn a_mesh_is_what_lies_under_the_default_prim() {
    let folder = Folder::with_scene(
        "simulation_time: 0\nm: {type: geometry, subtype: mesh, path: a.usda, physics: rigidbody}",
    );
    let prims = "def Xform \"World\" {\ndef Cube \"Box\" {\ndouble size = 0.1\n}\n}\ndef Cube \"WorldGround\" {}";
    folder.write("a.usda", layer(prims).replace("upAxis", "defaultPrim = \"World\"\nupAxis"));
    assert_within(warned(&folder, "such as `/WorldGround`").mass("m"), 1.0, 1e-6);
}

#[test]
fn a_time_range_of_hours_is_a_warning() {
    let folder = stage("");
    let text = layer(&format!("def Cube \"A\" {BODY} {{}}"));
    folder.write("a.usda", text.replace("= 24", "= 1000000; timeCodesPerSecond = 60"));
    let said = folder.succeed("check a.usda").err;
    assert!(said.contains("authored time range is 500001 frames"), "{said}");
    folder.succeed("check a.usda --set simulation_time=5 --strict");
}

#[test]
fn a_layer_warns_of_the_cloth_and_bodies_that_it_leaves_out() {
    let folder = stage(&format!("def Cube \"Box\" {BODY} {{}}"));
    let flag = "flag: {type: softbody, kind: cloth, cells: 2}\n";
    let ball = body("ball", [9.0, 0.0, 0.0], "subtype: sphere");
    folder.write("scene.yaml", format!("set: {{type: stage, path: a.usda}}\n{flag}{ball}"));
    let said = folder.succeed("check scene.yaml --format usd-layer").err;
    assert!(said.contains("and leaves out `ball`, `flag`\n"), "{said}");
    let said = folder.succeed("check scene.yaml --format usd-layer --set export_only=set").err;
    assert!(!said.contains("leaves out"), "{said}");
}

#[test]
fn a_layer_moves_a_body_within_an_instance() {
    let folder = stage("def Xform \"Inst\" (instanceable = true; references = @b.usda@</B>) {}");
    folder.write("b.usda", layer(&format!("def Xform \"B\" {{\ndef Cube \"Box\" {BODY} {{}}\n}}")));
    folder.succeed("bake scene.yaml -o motion.usda --format usd-layer --strict");
    let text = String::from_utf8(folder.read("motion.usda")).unwrap();
    assert!(text.contains("over \"Inst\" (instanceable = false)"), "{text}");
    folder.write(
        "scene.yaml",
        "simulation_time: 1\nset: {type: stage, path: motion.usda, overrides: {Box: {physics: kinematic}}}",
    );
    assert_near(folder.simulate().position("Box"), [0.0, 0.0, -4.905], 1e-4);
}

#[test]
fn nothing_that_changes_motion_or_looks_is_dropped_without_a_word() {
    let mesh = |inside: &str| {
        format!(
            "def Mesh \"M\" {{\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n\
             point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n{inside}\n}}"
        )
    };
    let body = |inside: &str| format!("def Cube \"B\" {BODY} {{\n{inside}\n}}\n");
    let material = |inside: &str| {
        format!("def Material \"P\" (apiSchemas = [\"PhysicsMaterialAPI\"]) {{\n{inside}\n}}")
    };
    let slides = "double xformOp:translateX.timeSamples = {0: 0, 24: 1}\nuniform token[] xformOpOrder = [\"xformOp:translateX\"]";
    let bound = "rel material:binding:physics = </P>";
    let group = "def PhysicsCollisionGroup \"G\" {\nrel collection:colliders:includes = </B/C>\n}";
    let cases = [
        (
            mesh(
                "point3f[] points.timeSamples = {0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 9: [(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)]}",
            ),
            "keeps its first shape (`/M`)",
        ),
        (mesh("uniform token subdivisionScheme = \"catmullClark\""), "its control mesh"),
        (mesh("rel material:binding = </Gone>"), "`/Gone` is bound, and is not in the stage"),
        (body("double size.timeSamples = {0: 1, 9: 2}"), "the change of `size` over time"),
        (body(slides), "its time samples only say where it starts"),
        (body(&format!("def Cube \"C\" {{\n{slides}\n}}")), "a shape within its rigid body"),
        (body("def Camera \"C\" {}"), "takes from the rigid body above it"),
        (
            body(
                "def Cube \"C\" {\ntoken visibility.timeSamples = {0: \"inherited\", 9: \"invisible\"}\n}",
            ),
            "keep the visibility that they start with",
        ),
        (
            body(bound)
                + &material(
                    "float physics:staticFriction = 1\nfloat physics:dynamicFriction = 0.5",
                ),
            "a static friction above the dynamic one",
        ),
        (
            body(&format!("def Cube \"C\" {COLLIDER} {{\n{bound}\n}}")) + &material(""),
            "have its first physics material",
        ),
        (body(&format!("def Cube \"C\" {COLLIDER} {{}}")) + group, "only some shapes of a body"),
        (body("") + "def SphereLight \"L\" {}\ndef DomeLight \"D\" {}", "(`/L` and 1 more)"),
        (body("") + "def Volume \"V\" {}", "its `Volume` prims are left out"),
    ];
    for (prims, words) in cases {
        warned(&stage(&prims), words);
    }
    stage(&body("double size.timeSamples = {0: 1, 9: 1}")).simulate();
}

#[test]
fn a_reference_to_a_prim_that_does_not_exist_is_a_warning() {
    let cube = format!("def Cube \"A\" {BODY} {{}}\n");
    for (layer_name, prim) in [("", "/Nope"), ("@b.usda@", "/Nope"), ("@b.usda@", "/A/Nope")] {
        let folder = stage(&format!("{cube}def \"Deco\" (references = {layer_name}<{prim}>) {{}}"));
        folder.write("b.usda", layer(&cube));
        warned(
            &folder,
            &format!("the reference of `/Deco` is left out: there is no prim `{prim}`"),
        );
    }
}
