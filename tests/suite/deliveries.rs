//! `export_only`, and what Alembic and `vat` must say. `tests/interop` plays those in Blender and three.js.

use crate::harness::*;

const SCENE: &str = "
    parent_config: studio
    simulation_time: 0.5
    ball: {count: 2, type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: ['2 * $[index]', 0, 0.6]]}
    heap: {type: geometry, subtype: pyramid, pyramid_size: 2, transform_operators: [translate: [0, 5, 0]]}
    dust: {type: particles, number: 3}";

#[test]
fn only_the_chosen_mutables_are_exported_and_all_are_simulated() {
    let folder = Folder::with_scene(SCENE);
    folder.succeed("bake scene.yaml -o all --format npz");
    folder.succeed(
        "bake scene.yaml -o out --format npz,gltf,usda,abc --set export_only=[ball,heap_0,camera]",
    );
    assert!(folder.read("out/000000/states.npz") == folder.read("all/000000/states.npz"));
    let gltf = folder.json("out/000000/scene.gltf");
    let names = gltf["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| !name.contains('#')));
    names.sort_unstable();
    assert_eq!(names, ["ball_0", "ball_1", "camera", "heap", "heap_0"]);
    for file in ["scene.usda", "scene.abc"] {
        let text =
            String::from_utf8_lossy(&folder.read(&format!("out/000000/{file}"))).into_owned();
        assert!(
            text.contains("ball_1")
                && ["floor", "heap_1", "dust"].iter().all(|name| !text.contains(name)),
            "{file}"
        );
    }
    assert!(
        folder.run("check scene.yaml --set export_only=bal").err.contains("did you mean `ball`")
    );
}

#[test]
fn vat_says_what_it_cannot_hold_and_its_files_are_mended() {
    let folder = Folder::with_scene(SCENE);
    assert!(
        folder
            .run("check scene.yaml --format vat")
            .err
            .contains("leaves out the particles of `dust`")
    );
    assert!(
        folder
            .run("check scene.yaml --format vat --set simulation_time=200")
            .err
            .contains("the limit is 8192")
    );
    let bake = "bake scene.yaml -o out --format vat,abc --set export_only=ball --strict";
    folder.succeed(bake);
    let whole = folder.files("out");
    assert_eq!(folder.json("out/000000/vat-remap_info.json")["os-remap"]["Frames"], 16);
    folder.write("out/000000/vat.png", "x");
    folder.succeed(bake);
    assert!(folder.files("out") == whole);
}

#[test]
fn a_motion_layer_leaves_alone_what_the_stage_itself_animates() {
    let folder = Folder::new();
    folder.write(
        "set.usda",
        r#"#usda 1.0
(
    upAxis = "Z"
    metersPerUnit = 1
    endTimeCode = 12
)
def Cube "Paddle" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    bool physics:kinematicEnabled = true
    double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 12: (2, 0, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Sphere "Ball" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    double3 xformOp:translate = (3, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#,
    );
    folder.succeed("bake set.usda -o motion.usda --format usd-layer");
    let layer = String::from_utf8(folder.read("motion.usda")).unwrap();
    assert!(layer.contains("\"Ball\"") && !layer.contains("Paddle"), "{layer}");
}
