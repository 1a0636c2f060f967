//! How the bodies of a USD stage move and what they weigh, by the rules of UsdGeom and UsdPhysics.

use crate::harness::*;
use crate::stage_files::*;

const WEIGHED: &str =
    r#"(apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;
const WEIGHTLESS: &str = "def PhysicsScene \"S\" {\nfloat physics:gravityMagnitude = 0\n}\n";

fn animated(operator: &str, samples: &str) -> String {
    format!(
        "double xformOp:{operator}.{samples}\nuniform token[] xformOpOrder = [\"xformOp:{operator}\"]\n"
    )
}

fn top_speed(states: &States, name: &str) -> f64 {
    (0..=states.last).map(|frame| states.velocity_at(name, frame).norm()).fold(0.0, f64::max)
}

#[test]
fn whole_number_samples_are_interpolated() {
    let turning = animated("rotateZ", "timeSamples = {0: 0, 12: 45.0, 24: 90}");
    let states = stage(&format!("def Cube \"A\" {COLLIDER} {{\n{turning}}}")).simulate();
    for frame in [6, 18] {
        assert_within(
            states.rotation_at("A", frame).angle().to_degrees(),
            3.75 * frame as f64,
            1e-6,
        );
    }
}

#[test]
fn a_spline_is_followed() {
    let cases = [
        ("0: 0; post linear, 24: 10; post held,", [2.5, 5.0, 7.5]),
        ("0: 1; post held, 12: 3; post held", [1.0, 3.0, 3.0]),
        // 3 s² - 2 s³
        ("bezier, 0: 0; post curve (8, 0), 24: 1; pre (8, 0)", [0.15625, 0.5, 0.84375]),
        // s - 2 s² + s³, times 24
        ("hermite, 0: 0; post curve (1), 24: 0; pre (0)", [3.375, 3.0, 1.125]),
        ("post: linear, 0: 0; post linear, 4: 2", [3.0, 6.0, 9.0]),
        ("pre: sloped(2), 20: 0", [-28.0, -16.0, -4.0]),
        ("post: loop repeat, 0: 0; post linear, 5: 5", [6.0, 12.0, 18.0]),
        ("post: loop reset, 0: 0; post linear, 5: 5", [1.0, 2.0, 3.0]),
        ("post: loop oscillate, 0: 0; post linear, 5: 5", [4.0, 2.0, 2.0]),
        ("0: 0; post linear, 10: 10 & 0; post linear, 20: 10", [6.0, 2.0, 8.0]),
    ];
    for (spline, expected) in cases {
        let moving = animated("translateX", &format!("spline = {{{spline}}}"));
        let states = stage(&format!("def Cube \"A\" {{\n{moving}}}")).simulate();
        let found = Vec3::from([6, 12, 18].map(|frame| states.position_at("A", frame).x));
        assert!((found - Vec3::from(expected)).norm() < 1e-4, "{spline}: {found:?}");
    }
}

#[test]
fn a_reset_undoes_the_operators_before_it() {
    let prims = format!(
        "def Xform \"S\" {{\n{}def Cube \"A\" {{\ndouble3 xformOp:translate = (0, 1, 0)\n\
         double3 xformOp:translate:b = (0, 0, 2)\n\
         uniform token[] xformOpOrder = [\"xformOp:translate\", \"!resetXformStack!\", \"xformOp:translate:b\"]\n}}\n}}",
        at([5.0, 0.0, 0.0])
    );
    assert_near(stage(&prims).simulate().position("A"), [0.0, 0.0, 2.0], 1e-12);
}

#[test]
fn a_body_is_let_go_and_taken_up_as_its_samples_say() {
    let body = |switches: &str, inside: &str| {
        format!(
            "def Cube \"A\" {BODY} {{\nbool physics:kinematicEnabled.timeSamples = {{{switches}}}\n{inside}}}\n"
        )
    };
    let fall = |seconds: f64| -9.81 * seconds * seconds / 2.0;
    let dropped = stage(&body("0: true, 6: false", "")).simulate();
    assert_near(dropped.position_at("A", 6), [0.0; 3], 1e-9);
    assert_near(dropped.position("A"), [0.0, 0.0, fall(0.75)], 1e-5);
    let carried = animated("translateX", "timeSamples = {0: 0, 12: 1}");
    let thrown = stage(&body("0: 1, 12: 0", &carried)).simulate();
    assert_near(thrown.position("A"), [2.0, 0.0, fall(0.5)], 1e-4);
    let caught = stage(&body("0: 0, 12: 1", "")).simulate();
    assert_near(caught.position_at("A", 6), [0.0, 0.0, fall(0.25)], 1e-5);
    assert_near(caught.position("A"), [0.0; 3], 1e-9);
    // While it is held it bears any load, and then both fall.
    let load = format!("def Cube \"B\" {BODY} {{\n{}}}", at([0.0, 0.0, 2.1]));
    let loaded = stage(&(body("0: 1, 12: 0", "") + &load)).simulate();
    assert_near(loaded.position_at("B", 12), [0.0, 0.0, 2.0], 2e-3);
    assert_near(loaded.position("A"), [0.0, 0.0, fall(0.5)], 0.01);
    assert_near(loaded.position("B"), [0.0, 0.0, 2.0 + fall(0.5)], 0.01);
    let weld = "def PhysicsFixedJoint \"J\" {\nrel physics:body1 = </A>\n}";
    warned(&stage(&(body("0: 1, 12: 0", "") + weld)), "`A` has a joint, so it is never kinematic");
}

#[test]
fn what_moves_carries_a_joint_without_a_collider() {
    let kinematic = "(apiSchemas = [\"PhysicsRigidBodyAPI\"]) {\nbool physics:kinematicEnabled = 1";
    for (kind, head) in [("Sphere", kinematic), ("Xform", kinematic), ("Xform", "{")] {
        let prims = format!(
            "def {kind} \"Hand\" {head}\n{}}}\ndef Cube \"Load\" {BODY} {{\n{}}}\n\
             def PhysicsFixedJoint \"J\" {{\nrel physics:body0 = </Hand>\nrel physics:body1 = </Load>\n\
             point3f physics:localPos0 = (0, 0, -3)\n}}",
            animated("translateX", "timeSamples = {0: 0, 24: 3}"),
            at([0.0, 0.0, -3.0])
        );
        assert_near(stage(&prims).simulate().position("Load"), [3.0, 0.0, -3.0], 2e-3);
    }
}

/// A 10 cm cube, half a metre from a hinge at the origin.
fn pendulum(schemas: &str, inside: &str) -> String {
    format!(
        "def Cube \"Bar\" {BODY} {{\ndouble size = 0.1\n{}}}\n\
         def PhysicsRevoluteJoint \"Hinge\" (apiSchemas = [{schemas}]) {{\nrel physics:body1 = </Bar>\n\
         uniform token physics:axis = \"Y\"\npoint3f physics:localPos1 = (-0.5, 0, 0)\n{inside}\n}}\n",
        at([0.5, 0.0, 0.0])
    )
}

#[test]
fn a_root_with_no_shape_and_a_drive_with_no_gains_leave_a_swing_as_it_is() {
    let free = stage(&pendulum("", "")).simulate();
    assert_within(top_speed(&free, "Bar"), 9.81f64.sqrt(), 0.02);
    let idle = pendulum("\"PhysicsDriveAPI:angular\"", "float drive:angular:physics:damping = 0");
    assert_eq!(stage(&idle).simulate().position("Bar"), free.position("Bar"));
    let root = "def Xform \"Root\" (apiSchemas = [\"PhysicsRigidBodyAPI\"]) {}\n\
                def PhysicsFixedJoint \"Weld\" {\nrel physics:body1 = </Root>\n}";
    let rooted = stage(&(pendulum("", "rel physics:body0 = </Root>") + root)).simulate();
    assert_near(rooted.position("Bar"), free.position("Bar").into(), 2e-3);
    assert_within(rooted.mass("Root"), 1.0, 1e-12);
}

#[test]
fn joint_frames_that_start_apart_throw_nothing() {
    let cube =
        |name: &str, x: f64| format!("def Cube \"{name}\" {BODY} {{\n{}}}\n", at([x, 0.0, 0.0]));
    for kind in ["Fixed", "Revolute", "Prismatic", "Spherical"] {
        for first in ["", "rel physics:body0 = </A>"] {
            let prims = |position: &str, rotation: &str| {
                format!(
                    "{WEIGHTLESS}{}{}def Physics{kind}Joint \"J\" {{\n{first}\nrel physics:body1 = </B>\n\
                     point3f physics:localPos0 = ({position})\nquatf physics:localRot0 = ({rotation})\n}}",
                    cube("A", 0.0),
                    cube("B", 5.0)
                )
            };
            let far = warned(&stage(&prims("5, 2, 0", "0.8, 0, 0.6, 0")), "`J` start ");
            let near = stage(&prims("5, 0.0005, 0", "1, 0, 0, 0")).simulate();
            for states in [far, near] {
                assert!(top_speed(&states, "B") < 1e-3, "{kind}: {}", top_speed(&states, "B"));
                assert_near(states.position("B"), [5.0, 0.0, 0.0], 1e-3);
            }
        }
    }
}

#[test]
fn a_joint_that_starts_outside_its_limits_is_a_warning() {
    let limits = "float physics:lowerLimit = 20\nfloat physics:upperLimit = 40";
    let said = stage(&pendulum("", limits)).succeed("check scene.yaml").err;
    assert!(said.contains("`Hinge` starts 20.0 degrees outside its limits"), "{said}");
    let rope = "j: {type: joint, subtype: distance, body0: a, anchor: [0, 0, 0], limits: [0, 1]}";
    let folder = Folder::with_scene(&(body("a", [3.0, 0.0, 0.0], "subtype: cube") + rope));
    assert!(folder.succeed("check scene.yaml").err.contains("starts 2.000 m outside its limits"));
}

#[test]
fn a_centre_of_mass_that_is_moved_adds_to_the_inertia() {
    let mass = "float physics:mass = 6\npoint3f physics:centerOfMass = (0.4, 0, 0)";
    let unit = |schemas: &str, inside: &str| format!("{schemas} {{\ndouble size = 1\n{inside}\n}}");
    let above = |schemas: &str, inside: &str, shape: String| {
        format!(
            "def Xform \"B\" (apiSchemas = [\"PhysicsRigidBodyAPI\"{schemas}]) {{\n{inside}\ndef Cube \"C\" {shape}\n}}"
        )
    };
    let bodies = [
        format!("def Cube \"B\" {}", unit(WEIGHED, mass)),
        above(", \"PhysicsMassAPI\"", mass, unit(COLLIDER, "")),
        above("", "", unit(r#"(apiSchemas = ["PhysicsCollisionAPI", "PhysicsMassAPI"])"#, mass)),
    ];
    for prims in bodies {
        let folder = stage(&format!("{WEIGHTLESS}{prims}"));
        let twist = b"\ntwist: {type: force, target: B, torque: [0, 0, 1]}";
        folder.write("scene.yaml", [&folder.read("scene.yaml")[..], twist].concat());
        assert_within(1.0 / folder.simulate().spin("B").z, 1.96, 1e-4);
    }
}

#[test]
fn a_mass_counts_only_under_its_schema() {
    let folder =
        stage(&format!("def Cube \"B\" {BODY} {{\ndouble size = 1\nfloat physics:mass = 6\n}}"));
    assert_within(warned(&folder, "`physics:mass` on a prim without").mass("B"), 1000.0, 1e-12);
}

#[test]
fn a_body_falls_and_collides_in_its_own_physics_scene() {
    let scenes = "def PhysicsScene \"Earth\" {}\ndef PhysicsScene \"Moon\" {\nfloat physics:gravityMagnitude = 1.62\n}\n";
    let lunar = format!("def Cube \"A\" {BODY} {{\nrel physics:simulationOwner = </Moon>\n}}\n");
    assert_near(
        stage(&format!("{scenes}{lunar}")).simulate().position("A"),
        [0.0, 0.0, -0.81],
        1e-5,
    );
    let both = stage(&format!("{scenes}{lunar}def Cube \"B\" {BODY} {{}}")).simulate();
    assert_near(both.position("A"), [0.0, 0.0, -0.81], 1e-5);
    assert_near(both.position("B"), [0.0, 0.0, -4.905], 1e-5);
}

#[test]
fn a_material_that_is_bound_to_a_collection_gives_its_friction() {
    let puck = |name: &str, y: f64| {
        format!(
            "def Cube \"{name}\" {BODY} {{\nvector3f physics:velocity = (2, 0, 0)\n{}}}\n",
            at([0.0, y, 1.0])
        )
    };
    let prims = format!(
        "def Xform \"W\" {{\nrel collection:ice:includes = </W>\nrel collection:ice:excludes = </W/B>\n\
         rel material:binding:collection:physics:ice = [</W.collection:ice>, </Ice>]\n\
         def Plane \"Floor\" {COLLIDER} {{}}\n{}{}}}\n\
         def Material \"Ice\" (apiSchemas = [\"PhysicsMaterialAPI\"]) {{\nfloat physics:dynamicFriction = 0\n}}",
        puck("A", 0.0),
        puck("B", 5.0)
    );
    let states = stage(&prims).simulate();
    assert_within(states.position("A").x, 2.0, 1e-3);
    // The mean of the scene's 0.5 and the floor's 0.
    assert_within(states.position("B").x, 4.0 / (2.0 * 0.25 * 9.81), 0.02);
}

fn instancer(inside: &str, prototype: &str) -> String {
    format!(
        "def PointInstancer \"PI\" {{\nrel prototypes = </PI/Kinds/Box>\n{inside}\n\
         over \"Kinds\" {{\ndef Cube \"Box\" {prototype}\n}}\n}}"
    )
}

#[test]
fn each_point_instance_is_a_body() {
    let points = "int[] protoIndices = [0, 0]\npoint3f[] positions = [(10, 0, 1), (20, 0, 1)]\n\
                  float3[] scales = [(1, 1, 1), (1, 1, 0.5)]\nvector3f[] velocities = [(0, 0, 0), (0, 3, 0)]";
    let folder = stage(&instancer(points, &format!("{BODY} {{}}")));
    let states = folder.simulate();
    assert_eq!(states.names, ["Box_0", "Box_1"]);
    assert_near(states.position("Box_0"), [10.0, 0.0, -3.905], 1e-5);
    assert_near(states.position("Box_1"), [20.0, 3.0, -3.905], 1e-5);
    assert_within(states.mass("Box_0"), 8000.0, 1e-12);
    assert_within(states.mass("Box_1"), 4000.0, 1e-12);
    let said = folder.succeed("bake scene.yaml -o out --format usd-layer").err;
    assert!(said.contains("does not move point instances"), "{said}");
}

#[test]
fn point_instances_follow_their_samples_within_limits() {
    let moving = "int[] protoIndices = [0]\npoint3f[] positions.timeSamples = {0: [(0, 0, 0)], 24: [(4, 0, 0)]}";
    let raised = format!("{{\n{}}}", at([0.0, 0.0, 1.0]));
    let states = stage(&instancer(moving, &raised)).simulate();
    assert_near(states.position_at("Box_0", 12), [2.0, 0.0, 1.0], 1e-6);
    let crowd = format!("int[] protoIndices = {:?}", vec![0; 20_001]);
    let folder = stage(&(instancer(&crowd, "{}") + "\ndef Cube \"A\" {}"));
    assert_eq!(warned(&folder, "past 20000 prims").names, ["A"]);
    let circular = instancer(moving, "{}").replace("</PI/Kinds/Box>", "</PI>");
    assert!(stage(&circular).run("check scene.yaml").err.contains("part of its own prototype"));
}
