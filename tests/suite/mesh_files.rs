//! Reading meshes, and refusing damaged ones.

use serde_json::json;

use crate::harness::*;
use crate::shapes::Shape;

fn brick() -> Shape {
    Shape::cuboid([0.0; 3], [1.0, 2.0, 3.0])
}

fn scene_of(name: &str, content: impl AsRef<[u8]>, keys: &str) -> Folder {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 0\npart: {{type: geometry, subtype: mesh, path: {name}, physics: rigidbody, density: 1, {keys}}}"
    ));
    folder.write(name, content);
    folder
}

fn size(folder: &Folder) -> Vec3 {
    folder.succeed("bake scene.yaml -o size.glb");
    let file = gltf::Gltf::from_slice(&folder.read("size.glb")).unwrap();
    let node = file.nodes().find(|node| node.mesh().is_some()).unwrap();
    let bounds = node.mesh().unwrap().primitives().next().unwrap().bounding_box();
    let sides = Vec3::from_fn(|axis, _| (bounds.max[axis] - bounds.min[axis]).into());
    let holders = file.nodes().filter(|other| {
        other.index() == node.index() || other.children().any(|child| child.index() == node.index())
    });
    let mut maps: Vec<_> = holders
        .map(|holder| {
            (
                holder.mesh().is_none(),
                nalgebra::Matrix4::from(holder.transform().matrix()).cast::<f64>(),
            )
        })
        .collect();
    maps.sort_by_key(|(is_parent, _)| *is_parent);
    maps.iter().fold(sides, |sides, (_, map)| map.transform_vector(&sides)).abs()
}

fn files() -> Vec<(&'static str, Vec<u8>)> {
    let brick = brick();
    vec![
        ("a.obj", brick.obj().into()),
        ("a.stl", brick.text_stl().into()),
        ("b.STL", brick.binary_stl()),
        ("a.ply", brick.ply("ascii")),
        ("b.ply", brick.ply("binary_little_endian")),
        ("c.ply", brick.ply("binary_big_endian")),
        ("a.gltf", brick.gltf().to_string().into()),
        ("a.usda", brick.usda("metersPerUnit = 1").into()),
    ]
}

#[test]
fn every_format_gives_the_same_volume() {
    for (name, content) in files() {
        assert_within(scene_of(name, content, "").simulate().mass("part"), 6.0, 1e-6);
    }
}

#[test]
fn our_own_files_are_read_back() {
    let source = scene_of("a.obj", brick().obj(), "");
    for name in ["b.glb", "b.gltf", "b.usda", "b.usdc", "b.usdz"] {
        source.succeed(&format!("bake scene.yaml -o {name}"));
        let folder = scene_of(name, source.read(name), "");
        assert_within(folder.simulate().mass("part"), 6.0, 1e-6);
        assert_near(size(&folder), [1.0, 3.0, 2.0], 1e-5);
    }
}

#[test]
fn a_files_own_unit_and_up_axis_are_converted_and_fit_scales() {
    let usda = brick().usda("metersPerUnit = 0.1\nupAxis = \"Y\"");
    assert_near(size(&scene_of("a.usda", &usda, "")), [0.1, 0.2, 0.3], 1e-6);
    assert_near(size(&scene_of("a.usda", &usda, "fit: 6")), [2.0, 4.0, 6.0], 1e-5);
}

#[test]
fn node_transforms_count_and_a_mirror_stays_solid() {
    let mut file = brick().gltf();
    file["nodes"] =
        json!([{"children": [1], "scale": [2, 1, 1]}, {"mesh": 0, "scale": [-1, 1, 0.5]}]);
    assert_within(scene_of("a.gltf", file.to_string(), "").simulate().mass("part"), 6.0, 1e-6);
}

#[test]
fn quantized_positions_are_read() {
    use base64::Engine;
    let (brick, mut file) = (brick(), brick().gltf());
    let points =
        brick.points.iter().flat_map(|[x, y, z]| [x, y, z, &0.0].map(|part| (part * 85.0) as u8));
    let data = base64::engine::general_purpose::STANDARD.encode(points.collect::<Vec<_>>());
    let buffer =
        json!({"byteLength": 32, "uri": format!("data:application/octet-stream;base64,{data}")});
    file["buffers"].as_array_mut().unwrap().push(buffer);
    file["bufferViews"][0] = json!({"buffer": 1, "byteLength": 32, "byteStride": 4});
    file["accessors"][0] = json!({"bufferView": 0, "componentType": 5121, "normalized": true, "count": 8, "type": "VEC3"});
    file["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    file["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_within(
        scene_of("a.gltf", file.to_string(), "").simulate().mass("part"),
        6.0 / 27.0,
        1e-6,
    );
}

#[test]
fn a_material_its_image_and_uvs_reach_the_output_once() {
    let image = std::fs::read(root().join("tests/interop/scenes/letter.png")).unwrap();
    let obj = "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
    let folder = Folder::with_scene(
        "simulation_time: 0\npart: {type: geometry, subtype: mesh, path: a.obj, count: 30}",
    );
    folder.write("a.obj", obj);
    folder.write("a.mtl", "newmtl red\nKd 1 0 0\nmap_Kd letter.png\n");
    folder.write("letter.png", &image);
    folder.succeed("bake scene.yaml -o out --format glb,usda --strict");
    let file = gltf::Gltf::from_slice(&folder.read("out/000000/scene.glb")).unwrap();
    assert_eq!([file.meshes().len(), file.images().len()], [1, 1]);
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    assert!(primitive.get(&gltf::Semantic::TexCoords(0)).is_some());
    assert!(primitive.material().pbr_metallic_roughness().base_color_texture().is_some());
    let usda = String::from_utf8(folder.read("out/000000/scene.usda")).unwrap();
    assert_eq!(usda.matches("faceVertexIndices").count(), 1);
    let files = folder.files("out/000000");
    let (name, _) = files.iter().find(|(_, bytes)| **bytes == image).unwrap();
    assert!(usda.contains(name));
}

#[test]
fn a_soft_body_takes_any_format() {
    let folder = Folder::with_scene(
        "simulation_time: 0\njelly: {type: softbody, kind: trimesh, mesh: a.stl}",
    );
    folder.write("a.stl", brick().binary_stl());
    assert_within(folder.simulate().numbers("soft/jelly/rest_volume")[0], 6.0, 1e-5);
}

#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, why: &str) {
    let outcome = scene_of(name, content, "").run("bake scene.yaml -o out.glb");
    assert_eq!(outcome.code, 2, "{name}: {}", outcome.err);
    for part in [&format!("`{name}`"), "scene.yaml:2:", why] {
        assert!(outcome.err.contains(part), "no {part} in {}", outcome.err);
    }
    assert!(!outcome.err.contains("panicked"), "{}", outcome.err);
}

#[test]
fn empty_and_truncated_files_are_refused() {
    for (name, content) in files() {
        assert_refused(name, "", "empty");
        // An OBJ that ends between lines is only a smaller one, so it is cut within a line.
        assert_refused(name, &content[..content.len() - if name == "a.stl" { 60 } else { 5 }], "");
    }
    let source = scene_of("a.obj", brick().obj(), "");
    for name in ["b.glb", "b.usdc", "b.usdz"] {
        source.succeed(&format!("bake scene.yaml -o {name}"));
        let whole = source.read(name);
        [20, whole.len() / 2, whole.len() - 30]
            .into_iter()
            .for_each(|end| assert_refused(name, &whole[..end], ""));
    }
}

#[test]
fn mislabelled_files_are_refused() {
    assert_refused("a.obj", brick().ply("ascii"), "a PLY file");
    assert_refused("a.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    assert_refused("a.stl", brick().obj(), "");
}

#[test]
fn bad_indices_and_numbers_are_refused() {
    let [mut past, mut nan] = [brick(), brick()];
    (past.triangles[3][1], nan.points[2][1]) = (8, f32::NAN);
    for shape in [&past, &nan] {
        assert_refused("a.obj", shape.obj(), "");
        assert_refused("a.ply", shape.ply("binary_little_endian"), "");
        assert_refused("a.gltf", shape.gltf().to_string(), "");
        assert_refused("a.usda", shape.usda("").replace("NaN", "nan"), "");
    }
    assert_refused("a.stl", nan.binary_stl(), "");
}

#[test]
fn a_missing_reference_is_named() {
    let mut file = brick().gltf();
    file["buffers"][0]["uri"] = json!("gone.bin");
    assert_refused("a.gltf", file.to_string(), "gone.bin");
    assert_refused("a.usda", "#usda 1.0\ndef \"b\" (references = @gone.usda@) {}\n", "gone.usda");
}

#[test]
fn a_gltf_is_in_the_pose_that_its_weights_and_joints_give() {
    use base64::Engine;
    let mass =
        |file: &serde_json::Value| scene_of("a.gltf", file.to_string(), "").simulate().mass("part");
    let mut file = brick().gltf();
    let position = file["meshes"][0]["primitives"][0]["attributes"]["POSITION"].clone();
    let count =
        file["accessors"][position.as_u64().unwrap() as usize]["count"].as_u64().unwrap() as usize;
    let plain = mass(&file);
    let mut morphed = file.clone();
    morphed["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": position }]);
    morphed["meshes"][0]["weights"] = json!([1]);
    assert_within(mass(&morphed), 8.0 * plain, 1e-6);

    let mut push = |list: &str, value| {
        file[list].as_array_mut().unwrap().push(value);
        file[list].as_array().unwrap().len() - 1
    };
    let [joints, weights] = [[0, 0, 0, 0], [255, 0, 0, 0]].map(|row: [u8; 4]| {
        let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(row.repeat(count)));
        let buffer = push("buffers", json!({ "byteLength": 4 * count, "uri": uri }));
        let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": 4 * count }));
        push("accessors", json!({ "bufferView": view, "componentType": 5121, "normalized": row[0] > 0, "count": count, "type": "VEC4" }))
    });
    let attributes = &mut file["meshes"][0]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (json!(joints), json!(weights));
    file["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "scale": [9, 9, 9] }, { "scale": [0.5, 0.5, 0.5] }]);
    (file["scenes"], file["skins"]) = (json!([{ "nodes": [0, 1] }]), json!([{ "joints": [1] }]));
    assert_within(mass(&file), 6.0 / 8.0, 1e-6);
}

#[test]
fn ply_colours_mean_the_same_as_bytes_and_as_floats_of_either_range() {
    let ply = |kind: &str, color: &str, of_face: [&str; 2]| {
        let colors =
            ["red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
        let text = format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
             {colors}element face 1\nproperty list uchar int vertex_indices\n{}end_header\n\
             0 0 0 {color}\n1 0 0 {color}\n0 1 0 {color}\n3 0 1 2{}\n",
            of_face[0], of_face[1],
        );
        let folder = Folder::with_scene(
            "simulation_time: 0\npart: {type: geometry, subtype: mesh, path: a.ply}",
        );
        folder.write("a.ply", text);
        let said = folder.succeed("bake scene.yaml -o a.glb").err;
        (folder.read("a.glb"), said)
    };
    let (bytes, _) = ply("uchar", "255 51 0", ["", ""]);
    assert!(ply("float", "255 51 0", ["", ""]).0 == bytes);
    assert!(ply("double", "1 0.2 0", ["", ""]).0 == bytes);
    assert!(ply("uchar", "255 255 255", ["", ""]).0 != bytes);
    let of_face = ["property uchar red\nproperty uchar green\nproperty uchar blue\n", " 9 9 9"];
    assert!(ply("uchar", "255 51 0", of_face).1.contains("faces' colours are left out"));
}
