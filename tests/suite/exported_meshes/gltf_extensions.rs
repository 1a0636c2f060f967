//! glTF's extensions, and the files beside it.

use super::*;

fn add_accessor(file: &mut Value, kind: &str, rows: usize, numbers: &[f32]) -> usize {
    let mut push = |list: &str, item| {
        file[list].as_array_mut().unwrap().push(item);
        file[list].as_array().unwrap().len() - 1
    };
    let (uri, length) =
        (data_uri("application/octet-stream", bytemuck::cast_slice(numbers)), 4 * numbers.len());
    let buffer = push("buffers", json!({"byteLength": length, "uri": uri}));
    let view = push("bufferViews", json!({"buffer": buffer, "byteLength": length}));
    push(
        "accessors",
        json!({"bufferView": view, "componentType": 5126, "count": rows, "type": kind}),
    )
}

#[test]
fn each_gpu_instance_is_placed_within_its_node() {
    let (mut file, half) = (brick().gltf(), 0.5f32.sqrt());
    let attributes = json!({
        "TRANSLATION": add_accessor(&mut file, "VEC3", 2, &[0.0, 0.0, 0.0, 10.0, 0.0, 0.0]),
        "ROTATION": add_accessor(&mut file, "VEC4", 2, &[0.0, 0.0, 0.0, 1.0, 0.0, half, 0.0, half]),
        "SCALE": add_accessor(&mut file, "VEC3", 2, &[1.0, 1.0, 1.0, 1.0, 1.0, 2.0]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file["nodes"] = json!([{"mesh": 0, "scale": [2, 1, 1], "extensions": extensions}]);
    let text = requiring("EXT_mesh_gpu_instancing", file);
    assert_within(mass("a.gltf", &text), 12.0 + 24.0, 1e-6);
    let reach =
        read_one("a.gltf", text).corners()[1].iter().map(|it| it.position[0]).fold(0.0, f32::max);
    assert_within(reach.into(), 2.0 * (10.0 + 6.0), 1e-6);
}

#[test]
fn a_hidden_node_and_its_children_are_neither_drawn_nor_weighed() {
    let mut file = brick().gltf();
    let visible = |is: bool| json!({"KHR_node_visibility": {"visible": is}});
    file["scenes"] = json!([{"nodes": [0, 1]}]);
    file["nodes"] = json!([
        {"mesh": 0, "extensions": visible(true)},
        {"mesh": 0, "translation": [5, 0, 0], "children": [2], "extensions": visible(false)},
        {"mesh": 0, "translation": [5, 0, 0], "extensions": visible(true)},
    ]);
    let text = requiring("KHR_node_visibility", file);
    assert_within(mass("a.gltf", &text), 6.0, 1e-6);
    assert_eq!(read_one("a.gltf", text).corners().len(), 1);
}

#[test]
fn specular_glossiness_becomes_metallic_roughness() {
    const NAME: &str = "KHR_materials_pbrSpecularGlossiness";
    let converted = |model: Value| {
        let mut file = cube(json!({"extensions": {NAME: model}}));
        let shine = data_uri("image/png", &png(&[[0, 0, 0, 51], [255, 200, 100, 255]]));
        file["images"] = json!([{"uri": "blue.png"}, {"uri": shine}]);
        file["textures"] = json!([{"source": 0}, {"source": 1}]);
        read_one("a.gltf", requiring(NAME, file))
    };
    let factors = |baked: &Baked| {
        let pbr = baked.pbr();
        (pbr.base_color_factor(), pbr.metallic_factor(), pbr.roughness_factor())
    };
    let paint = converted(json!({
        "diffuseFactor": [1, 0, 0, 0.5], "diffuseTexture": {"index": 0},
        "specularFactor": [0, 0, 0], "glossinessFactor": 0.25,
    }));
    assert_eq!(
        (factors(&paint), paint.images()),
        (([1.0, 0.0, 0.0, 0.5], 0.0, 0.75), vec![BLUE.into()])
    );
    let silver = converted(json!({"diffuseFactor": [0, 0, 0, 1]}));
    assert_eq!(factors(&silver), ([1.0; 4], 1.0, 0.0));
    let both = converted(
        json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}),
    );
    let packed = pixels_of(&both.file, &both.pbr().metallic_roughness_texture().unwrap().texture());
    assert_eq!(
        (factors(&both), &packed[1..3], packed[5]),
        (([1.0; 4], 1.0, 1.0), &[204, 0][..], 0)
    );
    let colors = &both.images()[0];
    assert!(colors[..4] == BLUE && colors[4] == 255 && packed[6] > 200, "{colors:?} {packed:?}");
}

#[test]
fn an_unlit_material_shows_its_colour_under_any_light() {
    let file = cube(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0.125, 1]},
        "extensions": {"KHR_materials_unlit": {}},
    }));
    assert_eq!(read_one("a.gltf", file.to_string()).pbr().metallic_factor(), 0.0);
    for intensity in [0, 5000] {
        let folder = Folder::with_scene(&from_above(&format!(
            "simulation_time: 0\nsun: {{type: light, subtype: distant, intensity: {intensity}}}\n\
             part: {{type: geometry, subtype: mesh, path: a.gltf}}"
        )));
        folder.write("a.gltf", file.to_string());
        let seen = Footage::baked(folder, "scene.yaml", "rgb").light()(55, 35);
        assert_near(seen.into(), [0.5, 0.25, 0.125], 0.01);
    }
}

#[test]
fn a_gltf_finds_its_files_by_a_strangers_names() {
    for uri in
        ["Maps\\RED.png", "C:\\ann\\maps\\red.png", "file:///C:/a%20b/maps/red.png", "5%20a.png"]
    {
        let mut file = cube(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        let brick = brick();
        let data =
            [bytemuck::cast_slice(&brick.points), bytemuck::cast_slice::<_, u8>(&brick.triangles)];
        (file["images"][0]["uri"], file["buffers"][0]["uri"]) = (json!(uri), json!("D:\\A.BIN"));
        let text = format!("\u{feff}{file}");
        let files = [
            ("a.bin", &data.concat()[..]),
            ("5%20a.png", &png(&[RED])),
            ("a.gltf", text.as_bytes()),
        ];
        assert_eq!(read(&[files[2], files[0], files[1]]).images(), [RED], "{uri}");
    }
}

#[test]
fn what_is_left_out_of_a_gltf_is_named() {
    let mut whole = cube(json!({"alphaMode": "BLEND"}));
    let halves = add_accessor(&mut whole, "VEC4", 8, &[0.5; 32]);
    let times = add_accessor(&mut whole, "SCALAR", 8, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let channels = json!([{"sampler": 0, "target": {"node": 0, "path": "translation"}}]);
    let animations = json!([{"samplers": [{"input": times, "output": 0}], "channels": channels}]);
    let lines = json!([{"attributes": {"POSITION": 0}, "indices": 1}, {"attributes": {"POSITION": 0}, "mode": 1}]);
    let attributes = "/meshes/0/primitives/0/attributes";
    for (pointer, key, value, words) in [
        ("", "animations", animations, "its animation is not played"),
        ("", "extensionsUsed", json!(["KHR_physics_rigid_bodies"]), "`KHR_physics_rigid_bodies`"),
        ("/meshes/0", "primitives", lines, "its lines and points"),
        (attributes, "COLOR_0", json!(halves), "the alpha of its vertex colours"),
    ] {
        let mut file = whole.clone();
        file.pointer_mut(pointer).unwrap()[key] = value;
        assert_warns(&[("a.gltf", file.to_string().as_bytes())], words);
    }
}
