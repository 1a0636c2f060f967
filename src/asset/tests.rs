//! What survives the read of each format.

use base64::Engine;
use serde_json::{Value, json};

use super::imported::{Geometry, Influence, Interpolation, Keyframes, Transform};
use super::*;
use crate::math::{Mat4, Vec3};

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn import(name: &str, text: &str) -> ImportedScene {
    let folder = folder_of(&[(name, text)]);
    let path = folder.path().join(name);
    Assets::default().import(&path, reader_for(&path).unwrap()).unwrap()
}

fn shift(x: f64, y: f64, z: f64) -> Mat4 {
    Mat4::new_translation(&Vec3::new(x, y, z))
}

/// A triangle whose last corner follows the elbow of an arm, which an animation raises.
fn arm() -> Value {
    let floats = |values: &[f32]| bytemuck::cast_slice::<f32, u8>(values).to_vec();
    let binds = [shift(0.0, -1.0, 0.0), shift(-2.0, -1.0, 0.0)].map(|bind| bind.cast::<f32>());
    let weights = [1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
    let data = [
        (floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 1.0, 0.0]), 5126, "VEC3", 3),
        ([0, 1, 0, 0].repeat(3), 5121, "VEC4", 3),
        (floats(&weights), 5126, "VEC4", 3),
        (floats(&[binds[0].as_slice(), binds[1].as_slice()].concat()), 5126, "MAT4", 2),
        (floats(&[0.0, 0.5]), 5126, "SCALAR", 2),
        (floats(&[2.0, 0.0, 0.0, 2.0, 3.0, 0.0]), 5126, "VEC3", 2),
    ];
    let (mut buffers, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (bytes, component, kind, count)) in data.into_iter().enumerate() {
        let text = base64::prelude::BASE64_STANDARD.encode(&bytes);
        let uri = format!("data:application/octet-stream;base64,{text}");
        buffers.push(json!({"byteLength": bytes.len(), "uri": uri}));
        views.push(json!({"buffer": at, "byteLength": bytes.len()}));
        accessors.push(
            json!({"bufferView": at, "componentType": component, "type": kind, "count": count}),
        );
    }
    (accessors[0]["min"], accessors[0]["max"]) = (json!([0, 0, 0]), json!([2, 1, 0]));
    let attributes = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    json!({
        "asset": {"version": "2.0"},
        "buffers": buffers, "bufferViews": views, "accessors": accessors,
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [
            {"name": "shoulder", "translation": [0, 1, 0], "children": [1]},
            {"name": "elbow", "translation": [2, 0, 0]},
            {"name": "sleeve", "mesh": 0, "skin": 0},
        ],
        "meshes": [{"primitives": [{"attributes": attributes}]}],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": 3}],
        "animations": [{
            "name": "raise",
            "samplers": [{"input": 4, "output": 5, "interpolation": "STEP"}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        }],
    })
}

#[test]
fn a_gltf_keeps_its_hierarchy_and_names() {
    let scene = import("a.gltf", &arm().to_string());
    assert_eq!([1, 2].map(|node| scene.path_of(node)), ["/shoulder/elbow", "/sleeve"]);
    assert_eq!(scene.nodes[1].local.matrix(), shift(2.0, 0.0, 0.0));
    assert_eq!(scene.nodes[1].world, shift(2.0, 1.0, 0.0));
}

#[test]
fn a_skin_is_kept_and_follows_any_pose() {
    let scene = import("a.gltf", &arm().to_string());
    assert_eq!(scene.skins[0].joints, [0, 1]);
    assert_eq!(scene.skins[0].inverse_bind_matrices[1], shift(-2.0, -1.0, 0.0));
    let middle = Influence(vec![(0, 0.5), (1, 0.5)]);
    assert_eq!(scene.meshes[0].submeshes[0].influences[1], middle);
    let heights = |pose: &[Mat4]| -> Vec<f64> {
        let surfaces = scene.posed_surfaces(&scene.instances[0], pose);
        surfaces[0].positions.iter().map(|point| point.y).collect()
    };
    let mut pose = scene.rest_pose();
    assert_eq!(heights(&pose), [0.0, 0.0, 1.0]);
    pose[1] = shift(2.0, 5.0, 0.0);
    assert_eq!(heights(&pose), [0.0, 2.0, 5.0]);
}

#[test]
fn a_gltf_animation_is_kept_and_a_damaged_one_is_reported() {
    let mut file = arm();
    let scene = import("a.gltf", &file.to_string());
    let (clip, channel) = (&scene.clips[0], &scene.clips[0].channels[0]);
    assert_eq!((&*clip.name, channel.node), ("raise", 1));
    assert_eq!((channel.interpolation, &channel.times[..]), (Interpolation::Step, &[0.0, 0.5][..]));
    let steps = vec![Vec3::new(2.0, 0.0, 0.0), Vec3::new(2.0, 3.0, 0.0)];
    assert_eq!(channel.keyframes, Keyframes::Translation(steps));

    file["animations"][0]["samplers"][0]["output"] = json!(0);
    let scene = import("a.gltf", &file.to_string());
    assert!(scene.clips.is_empty() && scene.omissions[0].contains("animation 0 is left out"));
}

const DOOR: &str = r#"#usda 1.0
(
    timeCodesPerSecond = 10
    startTimeCode = 0
    endTimeCode = 10
)
def Xform "House" {
    double3 xformOp:translate = (1, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Xform "Door" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
        double3 xformOp:translate = (0, 2, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        float physics:mass = 3
        def Cube "Leaf" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {}
    }
    def Sphere "Lamp" {
        double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 10: (0, 0, 4)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Marker" {}
    def PhysicsRevoluteJoint "Hinge" {
        rel physics:body1 = </House/Door>
    }
}
"#;

#[test]
fn a_stage_keeps_its_hierarchy_time_samples_bodies_and_joints() {
    let scene = import("a.usda", DOOR);
    let paths: Vec<String> = (0..scene.nodes.len()).map(|node| scene.path_of(node)).collect();
    assert_eq!(
        paths,
        ["/House", "/House/Door", "/House/Door/Leaf", "/House/Lamp", "/House/Marker"]
    );
    assert_eq!(scene.nodes[1].local, Transform::Matrix(shift(0.0, 2.0, 0.0)));
    assert_eq!(scene.nodes[2].world, shift(1.0, 2.0, 0.0));
    assert_eq!(scene.world_samples(3).last(), Some(&(1.0, shift(1.0, 0.0, 4.0))));
    assert!(scene.world_samples(1).is_empty());
    let door = &scene.bodies[0];
    assert_eq!((door.node, door.rigid_body.as_ref().unwrap().mass), (1, Some(3.0)));
    let [leaf] = &scene.instances[door.instances.clone()] else { panic!("it has one shape") };
    assert!(
        leaf.node == 2 && leaf.collider.is_some() && matches!(leaf.geometry, Geometry::Basic(..))
    );
    assert_eq!(scene.joints[0].bodies, [None, Some(0)]);
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn an_obj_keeps_the_names_of_its_objects() {
    let scene = import("a.obj", &format!("{TRIANGLE}o front\nf 1 2 3\no back\nf 3 2 1\n"));
    let names: Vec<&str> = scene.instances.iter().map(|at| &*scene.nodes[at.node].name).collect();
    assert_eq!(names, ["front", "back"]);
}

#[test]
fn files_that_other_files_name_are_listed_even_if_they_are_missing() {
    let mut gltf = arm();
    gltf["buffers"][0]["uri"] = json!("lost%20buffer.bin");
    let folder = folder_of(&[
        ("a.obj", &format!("mtllib a.mtl\nusemtl red\n{TRIANGLE}f 1 2 3\n")),
        ("a.mtl", "newmtl red\nmap_Kd lost.png\n"),
        ("a.gltf", &gltf.to_string()),
        ("a.usda", "#usda 1.0\n(subLayers = [@./door.usda@])\n"),
        ("b.usda", "#usda 1.0\ndef \"b\" (references = @./lost.usda@) {}\n"),
        ("door.usda", DOOR),
    ]);
    let (assets, root) = (Assets::default(), folder.path().canonicalize().unwrap());
    let is_read = ["a.obj", "a.gltf", "a.usda", "b.usda"]
        .map(|name| assets.mesh(&root.join(name), UpAxis::Y).is_ok());
    assert_eq!(is_read, [true, false, true, false]);
    let expected = "a.gltf|a.mtl|a.obj|a.usda|b.usda|door.usda|lost buffer.bin|lost.png|lost.usda";
    assert_eq!(assets.paths(), expected.split('|').map(|name| root.join(name)).collect::<Vec<_>>());
}

#[test]
fn idle_assets_are_evicted_oldest_first_and_held_ones_never() {
    // Each counts as just under 32 MiB, so eight fit in the budget.
    let (folder, assets) = (tempfile::tempdir().unwrap(), Assets::default());
    let path = |at: usize| folder.path().join(format!("{at}.png"));
    image::GrayImage::new(2048, 1600).save(path(0)).unwrap();
    (1..30).for_each(|at| _ = std::fs::copy(path(0), path(at)).unwrap());
    let read = |files: std::ops::Range<usize>| {
        let lease = Lease::new(&assets);
        for at in files {
            lease.hold(&path(at), false);
            assets.image(&path(at), ColorSpace::Srgb).unwrap();
        }
        lease
    };
    let cached =
        || (0..30).filter(|&at| assets.images[0].peek(&path(at)).is_some()).collect::<Vec<_>>();

    let held = read(0..1);
    (1..20).for_each(|at| drop(read(at..at + 1)));
    assert!(cached().into_iter().eq([0].into_iter().chain(11..20)), "{:?}", cached());
    drop(held);
    // The files of the last variant stay for the next, though they pass the budget.
    drop(read(15..30));
    assert!((15..30).all(|at| cached().contains(&at)));
    drop(read(29..30));
    assert!(cached().into_iter().eq(21..30), "{:?}", cached());
}
