//! USD stages with UsdPhysics.

use crate::harness::*;

const GROUND: &str = r#"def Cube "Ground" (apiSchemas = ["PhysicsCollisionAPI"]) {
    double size = 2000
    double3 xformOp:translate = (0, -1000, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#;

/// A 20 cm cube, in a stage of centimetres with Y up.
fn cube(name: &str, at: [f64; 3], schemas: &str, inside: &str) -> String {
    let [x, y, z] = at;
    format!(
        "def Cube \"{name}\" (apiSchemas = [\"PhysicsCollisionAPI\", \"PhysicsRigidBodyAPI\"{schemas}]) {{\n\
         double size = 20\ndouble3 xformOp:translate = ({x}, {y}, {z})\n\
         uniform token[] xformOpOrder = [\"xformOp:translate\"]\n{inside}\n}}\n"
    )
}

fn stage(prims: &str, scene: &str) -> Folder {
    let folder = Folder::with_scene(&format!("up_axis: Y\nsimulation_time: 1\n{scene}"));
    let metadata = "upAxis = \"Y\"\nmetersPerUnit = 0.01\ntimeCodesPerSecond = 10\nstartTimeCode = 0\nendTimeCode = 20";
    folder.write("a.usda", format!("#usda 1.0\n(\n{metadata}\n)\n{prims}\n"));
    folder
}

fn run(prims: &str) -> States {
    stage(prims, "set: {type: stage, path: a.usda}").simulate()
}

#[test]
fn gravity_velocities_and_mass_are_the_stages() {
    let scene = "def PhysicsScene \"Scene\" {\nvector3f physics:gravityDirection = (1, 0, 0)\nfloat physics:gravityMagnitude = 200\n}\n";
    let thrown = "vector3f physics:velocity = (0, 0, 300)\nvector3f physics:angularVelocity = (0, 90, 0)\nfloat physics:mass = 7";
    let states = run(&[
        scene.to_owned(),
        cube("A", [0.0; 3], ", \"PhysicsMassAPI\"", thrown),
        cube("B", [0.0, 100.0, 0.0], ", \"PhysicsMassAPI\"", "float physics:density = 0.002"),
        cube("C", [0.0, 200.0, 0.0], "", ""),
    ]
    .concat());
    assert_near(states.position("A"), [1.0, 0.0, 3.0], 2e-3);
    assert_within(states.spin("A").y, std::f64::consts::FRAC_PI_2, 1e-3);
    assert_near(Vec3::from(["A", "B", "C"].map(|name| states.mass(name))), [7.0, 16.0, 8.0], 1e-4);
}

#[test]
fn a_stage_on_its_own_runs_for_its_time_range() {
    let folder = stage(&(GROUND.to_owned() + "\n" + &cube("A", [0.0, 100.0, 0.0], "", "")), "");
    folder.succeed("bake a.usda -o a.npz --strict");
    assert_eq!(folder.array::<f64>("a.npz", "time").last(), Some(&2.0));
    let positions: Vec<f64> = folder.array("a.npz", "rigid/position");
    assert_within(positions[positions.len() - 2], 0.1, 1e-3);
    let before = folder.read("a.usda");
    assert_eq!(folder.run("bake a.usda -o a.usda").code, 2);
    assert_eq!(folder.read("a.usda"), before);
}

#[test]
fn overrides_and_forces_reach_its_prims_and_its_axes_turn() {
    let folder = stage(&cube("A", [0.0, 100.0, 0.0], "", ""), "");
    folder.write("scene.yaml", "simulation_time: 1\ngravity: 0\nset: {type: stage, path: a.usda, overrides: {/A: {mass: 2}}}\npush: {type: force, target: A, force: [4, 0, 0]}");
    assert_near(folder.simulate().position("A"), [1.0, 0.0, 1.0], 2e-3);
    let outcome =
        folder.run("check scene.yaml --set set/overrides={B:{}}".replace(":{", ":\t{").as_str());
    assert!(outcome.err.contains("no body named `B`"), "{}", outcome.err);
}

#[test]
fn groups_and_filtered_pairs_let_bodies_through() {
    let group = |name: &str, member: &str, avoids: &str| {
        format!(
            "def PhysicsCollisionGroup \"{name}\" {{\nrel collection:colliders:includes = </{member}>\nrel physics:filteredGroups = </{avoids}>\n}}\n"
        )
    };
    let states = run(&[
        GROUND.to_owned() + "\n",
        cube("Rests", [0.0, 10.0, 0.0], "", ""),
        cube(
            "Paired",
            [0.0, 50.0, 0.0],
            ", \"PhysicsFilteredPairsAPI\"",
            "rel physics:filteredPairs = </Rests>",
        ),
        cube("Grouped", [100.0, 10.0, 0.0], "", ""),
        group("Ghosts", "Grouped", "Floors"),
        group("Floors", "Ground", "Ghosts"),
    ]
    .concat());
    assert_within(states.position("Paired").y, 0.1, 1e-3);
    assert_within(states.position("Rests").y, 0.1, 1e-3);
    assert!(states.position("Grouped").y < -4.0);
}

#[test]
fn a_material_gives_its_friction() {
    let material = "def Material \"Ice\" (apiSchemas = [\"PhysicsMaterialAPI\"]) {\nfloat physics:dynamicFriction = 0.1\n}\n";
    let puck = cube(
        "A",
        [0.0, 10.0, 0.0],
        "",
        "rel material:binding:physics = </Ice>\nvector3f physics:velocity = (500, 0, 0)",
    );
    // The ground has the scene's 0.5.
    assert_within(
        run(&format!("{GROUND}\n{material}{puck}")).velocity("A").x,
        5.0 - 0.3 * 9.81,
        0.01,
    );
}

#[test]
fn a_kinematic_body_follows_its_samples() {
    let keys = "bool physics:kinematicEnabled = 1\ndouble3 xformOp:translate.timeSamples = {0: (0, 0, 0), 20: (400, 0, 0)}";
    assert_near(run(&cube("A", [0.0; 3], "", keys)).position("A"), [2.0, 0.0, 0.0], 1e-6);
}

#[test]
fn joints_have_limits_and_drives() {
    let slide = |name: &str, x: f64, schemas: &str, keys: &str| {
        format!(
            "{}def PhysicsPrismaticJoint \"{name}Slide\" (apiSchemas = [{schemas}]) {{\nrel physics:body1 = </{name}>\n\
         point3f physics:localPos0 = ({x}, 0, 0)\nuniform token physics:axis = \"Y\"\n{keys}\n}}\n",
            cube(name, [x, 0.0, 0.0], "", "")
        )
    };
    let drive = "float drive:linear:physics:targetPosition = 50\nfloat drive:linear:physics:stiffness = 7848\nfloat drive:linear:physics:damping = 500";
    let states = run(&(slide(
        "A",
        0.0,
        "",
        "float physics:lowerLimit = -30\nfloat physics:upperLimit = 30",
    ) + &slide("B", 100.0, "\"PhysicsDriveAPI:linear\"", drive)));
    assert_near(states.position("A"), [0.0, -0.3, 0.0], 1e-3);
    // 8 kg sag by 1 cm on that spring.
    assert_near(states.position("B"), [1.0, 0.49, 0.0], 1e-3);
}

#[test]
fn a_force_prim_follows_its_samples() {
    let force = "def Xform \"Push\" (apiSchemas = [\"PhysxForceAPI\"]) {\ntoken physxForce:mode = \"force\"\n\
                 vector3f physxForce:force.timeSamples = {0: (0, 0, 0), 10: (1600, 0, 0)}\n}";
    assert_near(run(&cube("A", [0.0; 3], "", force)).velocity("A"), [1.0, -9.81, 0.0], 5e-3);
}

#[test]
fn a_schema_that_is_not_simulated_is_named() {
    let clip = stage(
        &cube("A", [0.0; 3], ", \"PhysxVehicleAPI\"", ""),
        "set: {type: stage, path: a.usda}",
    )
    .clip();
    assert!(clip.warnings().to_string().contains("`PhysxVehicleAPI` is not simulated"));
}

fn joint(kind: &str, schemas: &str, inside: &str) -> String {
    format!(
        "def Physics{kind}Joint \"J\" (apiSchemas = [{schemas}]) {{\nrel physics:body1 = </A>\n{inside}\n}}\n"
    )
}

const WEIGHTLESS: &str = "def PhysicsScene \"S\" {\nfloat physics:gravityMagnitude = 0\n}\n";

fn spun(spin: &str, joint: &str) -> Vec3 {
    let body = cube("A", [0.0; 3], "", &format!("vector3f physics:angularVelocity = ({spin})"));
    let clip =
        stage(&format!("{WEIGHTLESS}{body}{joint}"), "set: {type: stage, path: a.usda}").clip();
    let warnings = clip.warnings().to_string();
    assert_eq!(warnings.contains("warning"), joint.contains("coneAngle"), "{warnings}");
    States::of(&clip).turn("A").map(f64::to_degrees)
}

#[test]
fn limits_and_drives_mean_what_the_schema_says() {
    let cone = joint(
        "Spherical",
        "",
        "float physics:coneAngle0Limit = 10\nfloat physics:coneAngle1Limit = 60",
    );
    assert_within(spun("0, 0, 100", &cone).z, 10.0, 0.05);
    assert_within(spun("0, 100, 0", &cone).y, 60.0, 0.05);
    assert_within(
        spun("300, 0, 0", &joint("Revolute", "", "float physics:lowerLimit = 0")).x,
        300.0,
        0.01,
    );
    assert_within(
        spun("400, 0, 0", &joint("Revolute", "", "float physics:upperLimit = 200")).x,
        200.0,
        0.03,
    );
    let limits = ["rotY", "rotZ"].map(|axis| {
        format!("float limit:{axis}:physics:low = -45\nfloat limit:{axis}:physics:high = 45\n")
    });
    let drive = "float drive:rotY:physics:targetPosition = 30\nfloat drive:rotY:physics:stiffness = 5000\nfloat drive:rotY:physics:damping = 300";
    let schemas = r#""PhysicsLimitAPI:rotY", "PhysicsLimitAPI:rotZ", "PhysicsDriveAPI:rotY""#;
    assert_within(spun("0, 0, 0", &joint("", schemas, &(limits.concat() + drive))).y, 30.0, 0.01);
    let leash =
        joint("", r#""PhysicsLimitAPI:distance""#, "float limit:distance:physics:high = 100");
    assert_near(
        run(&(cube("A", [0.0; 3], "", "") + &leash)).position("A"),
        [0.0, -1.0, 0.0],
        0.005,
    );
}

#[test]
fn nested_bodies_share_mass_as_the_schema_says() {
    let inner = |inside: &str| cube("B", [50.0, 0.0, 0.0], "", inside);
    let outer = |inside: &str| {
        cube(
            "A",
            [0.0; 3],
            r#", "PhysicsMassAPI""#,
            &format!("float physics:density = 0.002\n{inside}"),
        )
    };
    assert_within(run(&outer(&inner("bool physics:rigidBodyEnabled = 0"))).mass("A"), 32.0, 1e-6);
    assert_within(run(&outer(&inner(""))).mass("B"), 8.0, 1e-6);
    let collider = r#"def Cube "C" (apiSchemas = ["PhysicsCollisionAPI", "PhysicsMassAPI"]) {
        point3f physics:centerOfMass = (40, 0, 0)
    }"#;
    let body = format!(
        "def Xform \"A\" (apiSchemas = [\"PhysicsRigidBodyAPI\"]) {{\nvector3f physics:angularVelocity = (0, 180, 0)\n{collider}\n}}"
    );
    assert_near(run(&format!("{WEIGHTLESS}{body}")).position("A"), [0.8, 0.0, 0.0], 0.002);
}

#[test]
fn a_strong_binding_wins_and_the_newer_cylinder_collides() {
    let material = |name: &str, friction: f64| {
        format!(
            "def Material \"{name}\" (apiSchemas = [\"PhysicsMaterialAPI\"]) {{\nfloat physics:dynamicFriction = {friction}\n}}\n"
        )
    };
    let floor = r#"def Cylinder_1 "F" (apiSchemas = ["PhysicsCollisionAPI"]) {
        token axis = "Y"
        double radiusTop = 300
        double radiusBottom = 300
    }"#;
    let slider = cube(
        "A",
        [0.0, 11.0, 0.0],
        "",
        "vector3f physics:velocity = (100, 0, 0)\nrel material:binding:physics = </Rubber>",
    );
    let world = format!(
        "def Xform \"W\" {{\nrel material:binding:physics = </Ice> (bindMaterialAs = \"strongerThanDescendants\")\n{floor}\n{slider}}}"
    );
    assert_near(
        run(&(material("Ice", 0.0) + &material("Rubber", 1.0) + &world)).position("A"),
        [1.0, 0.11, 0.0],
        0.005,
    );
}

#[test]
fn a_damaged_name_or_path_is_refused_and_does_not_hang() {
    let in_metadata = ["inherits", "specializes", "references", "payload"]
        .map(|arc| format!("def Cube \"b\" ({arc} = </a}}>\n) {{}}"));
    let others = [
        r#"def Cube "a}" {}"#,
        r#"def Cube "." {}"#,
        "def Cube \"b\" {\nuniform token[] xformOpOrder = [\"xformOp:scale}\"]\n}",
        "def PhysicsJoint \"b\" {\nrel physics:body0 = </a}b>\n}",
        "def Xform \"b\" (references = @other.usda@</c>\n) {}",
        "def Xform \"b\" (references = @arc.usda@</c>\n) {}",
        "def Xform \"b\" (references = @root.usda@\n) {}",
    ];
    for prims in in_metadata.iter().map(String::as_str).chain(others) {
        let folder = stage(prims, "set: {type: stage, path: a.usda}");
        folder.write("other.usda", "#usda 1.0\ndef Xform \"c\" {\ndef Cube \"d}\" {}\n}\n");
        folder.write("arc.usda", "#usda 1.0\ndef Xform \"c\" (inherits = </a}>\n) {}\n");
        folder.write("root.usda", "#usda 1.0\n(\ndefaultPrim = \"a}\"\n)\n");
        let checked = folder.run("check scene.yaml");
        assert!(
            checked.code == 2 && checked.err.contains("that USD allows"),
            "{prims}: {}",
            checked.err
        );
    }
}
