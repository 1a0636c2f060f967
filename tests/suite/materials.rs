//! What a mesh file says of its materials comes out again, as the `gltf` crate reads it.

use base64::Engine;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use serde_json::{Value, json};

use crate::footage::*;
use crate::harness::*;
use crate::shapes::Shape;

const RIGID: &str = "type: geometry, subtype: mesh, path: a.gltf";

/// One row of pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

fn red_and_blue() -> Vec<u8> {
    png(&[[[255, 0, 0, 255]; 8], [[0, 0, 255, 255]; 8]].concat())
}

pub fn data_uri(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind};base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

/// A unit cube whose first UV set is its x and z, and whose second is its z and twice its x.
/// Texture 0 repeats, 1 is mirrored and 2 is clamped.
pub fn cube(material: Value) -> Value {
    let shape = Shape::cuboid([0.0; 3], [1.0; 3]);
    let mut file = shape.gltf();
    let sets = [|at: &[f32; 3]| [at[0], at[2]], |at: &[f32; 3]| [at[2], 2.0 * at[0]]];
    for (set, uv) in sets.into_iter().enumerate() {
        let uvs: Vec<[f32; 2]> = shape.points.iter().map(uv).collect();
        let uri = data_uri("application/octet-stream", bytemuck::cast_slice(&uvs));
        let mut push = |list: &str, item: Value| file[list].as_array_mut().unwrap().push(item);
        push("buffers", json!({"byteLength": 64, "uri": uri}));
        push("bufferViews", json!({"buffer": 1 + set, "byteLength": 64}));
        push(
            "accessors",
            json!({"bufferView": 2 + set, "componentType": 5126, "count": 8, "type": "VEC2"}),
        );
        file["meshes"][0]["primitives"][0]["attributes"][format!("TEXCOORD_{set}")] =
            json!(2 + set);
    }
    file["meshes"][0]["primitives"][0]["material"] = json!(0);
    file["materials"] = json!([material]);
    file["images"] = json!([{"uri": data_uri("image/png", &red_and_blue())}]);
    file["samplers"] =
        json!([{"wrapS": 33648, "magFilter": 9728}, {"wrapS": 33071, "wrapT": 33071}]);
    file["textures"] =
        json!([{"source": 0}, {"source": 0, "sampler": 0}, {"source": 0, "sampler": 1}]);
    file
}

/// No value in it is glTF's default.
fn everything() -> Value {
    let plain = json!({"index": 0, "texCoord": 0});
    let transform = json!({"offset": [0.25, 0.5], "rotation": 0.5, "scale": [3.0, 2.0]});
    json!({
        "name": "Frosted glass",
        "doubleSided": true,
        "alphaMode": "MASK",
        "alphaCutoff": 0.25,
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.5, 0.25, 1.0, 0.75],
            "metallicFactor": 0.25,
            "roughnessFactor": 0.5,
            "baseColorTexture": {"index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform": transform}},
            "metallicRoughnessTexture": plain,
        },
        "normalTexture": {"index": 1, "texCoord": 0, "scale": 0.5},
        "occlusionTexture": {"index": 2, "texCoord": 1, "strength": 0.75},
        "emissiveTexture": plain,
        "emissiveFactor": [1.0, 0.5, 0.0],
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4.0},
            "KHR_materials_ior": {"ior": 1.25},
            "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": plain},
            "KHR_materials_volume": {
                "thicknessFactor": 0.5, "attenuationDistance": 2.0, "attenuationColor": [0.5, 1.0, 1.0],
                "thicknessTexture": plain,
            },
            "KHR_materials_specular": {
                "specularFactor": 0.5, "specularColorFactor": [2.0, 1.0, 1.0],
                "specularTexture": plain, "specularColorTexture": plain,
            },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.75, "clearcoatRoughnessFactor": 0.25,
                "clearcoatTexture": plain, "clearcoatRoughnessTexture": plain,
                "clearcoatNormalTexture": {"index": 0, "texCoord": 0, "scale": 2.0},
            },
            "KHR_materials_sheen": {
                "sheenColorFactor": [0.0, 0.5, 0.0], "sheenRoughnessFactor": 0.5,
                "sheenColorTexture": plain, "sheenRoughnessTexture": plain,
            },
            "KHR_materials_unlit": {},
        },
    })
}

fn scene_of(keys: &str, file: &Value) -> Folder {
    let folder = Folder::with_scene(&format!("simulation_time: 0\nup_axis: Y\npart: {{{keys}}}"));
    folder.write("a.gltf", file.to_string());
    folder
}

/// The output as the `gltf` crate reads it, and as JSON.
fn baked(folder: &Folder) -> (gltf::Gltf, Value) {
    folder.succeed("bake scene.yaml -o out.glb");
    let bytes = folder.read("out.glb");
    let json = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    (gltf::Gltf::from_slice(&bytes).unwrap(), json)
}

pub fn pixels_of(file: &gltf::Gltf, texture: &gltf::Texture) -> Vec<u8> {
    let gltf::image::Source::View { view, .. } = texture.source().source() else {
        panic!("no view")
    };
    decode_png(file.blob.as_ref().unwrap()[view.offset()..][..view.length()].to_vec()).2
}

/// The position and both UV sets of each vertex of the first primitive.
fn vertices(file: &gltf::Gltf) -> Vec<([f32; 3], [[f32; 2]; 2])> {
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| file.blob.as_deref());
    let [first, second] = [0, 1].map(|set| reader.read_tex_coords(set).unwrap().into_f32());
    reader.read_positions().unwrap().zip(first.zip(second).map(Into::into)).collect()
}

#[track_caller]
fn assert_uvs_follow_positions(file: &gltf::Gltf, tolerance: f32) {
    for ([x, _, z], sets) in vertices(file) {
        let misses = sets.as_flattened().iter().zip([x, z, z, 2.0 * x]).map(|(a, b)| (a - b).abs());
        assert!(misses.fold(0.0, f32::max) <= tolerance, "{sets:?} at x {x}, z {z}");
    }
}

#[test]
fn all_of_a_gltf_material_comes_out_again() {
    let (file, json) = baked(&scene_of(RIGID, &cube(everything())));
    assert_eq!(json["materials"], json!([everything()]));
    assert_eq!((file.extensions_used().count(), file.extensions_required().count()), (9, 0));
    assert_eq!((file.textures().len(), file.images().len()), (3, 1));
    let material = file.materials().next().unwrap();
    let mirrored = material.normal_texture().unwrap().texture().sampler();
    assert_eq!(
        [mirrored.wrap_s(), mirrored.wrap_t()],
        [WrappingMode::MirroredRepeat, WrappingMode::Repeat]
    );
    assert_eq!(mirrored.mag_filter(), Some(MagFilter::Nearest));
    let clamped = material.occlusion_texture().unwrap().texture().sampler();
    assert_eq!(clamped.wrap_t(), WrappingMode::ClampToEdge);
    assert_uvs_follow_positions(&file, 0.0);
}

#[test]
fn the_scene_replaces_only_what_it_writes() {
    let folder =
        scene_of(&format!("{RIGID}, color: [0, 1, 0], roughness: 0.125"), &cube(everything()));
    let mut expected = everything();
    expected["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.0, 1.0, 0.0, 0.75]);
    expected["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.125);
    assert_eq!(baked(&folder).1["materials"], json!([expected]));
}

#[test]
fn a_soft_body_keeps_its_meshs_material_and_uv_sets() {
    for (keys, tolerance) in [
        ("kind: trimesh", 1e-6),
        ("kind: volumetric, cell_size: 0.4, skin: true", 1e-5),
        // Its cells stand off the mesh, by less than their size, and the second set doubles that.
        ("kind: volumetric, cell_size: 0.2", 0.4),
    ] {
        let folder =
            scene_of(&format!("type: softbody, mesh: a.gltf, {keys}"), &cube(everything()));
        let (file, json) = baked(&folder);
        assert_eq!(json["materials"], json!([everything()]), "{keys}");
        assert_uvs_follow_positions(&file, tolerance);
    }
}

#[test]
fn a_thickness_times_its_nodes_scale_grows_with_the_body() {
    let glass = json!({"extensions": {"KHR_materials_volume": {"thicknessFactor": 0.25}}});
    let soft = "type: softbody, kind: trimesh, mesh: a.gltf";
    for (keys, size) in [(RIGID, 0.1), (RIGID, 10.0), (soft, 0.1), (soft, 10.0)] {
        for quantize in [false, true] {
            let folder = scene_of(&format!("{keys}, fit: {size}"), &cube(glass.clone()));
            folder.succeed(&format!(
                "bake scene.yaml -o out.gltf --set simulation_time=0.1 --set gltf/quantize={quantize}"
            ));
            let json: Value = serde_json::from_slice(&folder.read("out.gltf")).unwrap();
            let node =
                json["nodes"].as_array().unwrap().iter().find(|node| node["mesh"] == 0).unwrap();
            let written =
                &json["materials"][0]["extensions"]["KHR_materials_volume"]["thicknessFactor"];
            let thickness = written.as_f64().unwrap() * node["scale"][0].as_f64().unwrap_or(1.0);
            assert!((thickness / (0.25 * size) - 1.0).abs() < 1e-5, "{keys} {size}: {thickness}");
        }
    }
}

#[test]
fn a_soft_bodys_clearcoat_normals_come_with_a_flat_base_map_for_their_tangents() {
    let coat = json!({"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": 0}});
    let file = cube(json!({"extensions": {"KHR_materials_clearcoat": coat}}));
    let (file, _) = baked(&scene_of("type: softbody, kind: trimesh, mesh: a.gltf", &file));
    assert_eq!(file.materials().next().unwrap().normal_texture().unwrap().scale(), 0.0);
}

#[test]
fn usd_holds_all_that_a_preview_surface_can() {
    let source = scene_of(RIGID, &cube(everything()));
    source.succeed("bake scene.yaml -o a.usdz");
    source.write(
        "scene.yaml",
        "simulation_time: 0\nup_axis: Y\npart: {type: geometry, subtype: mesh, path: a.usdz}",
    );
    let ((file, json), expected) = (baked(&source), everything());
    for pointer in [
        "/name",
        "/alphaMode",
        "/alphaCutoff",
        "/emissiveFactor",
        "/normalTexture/scale",
        "/occlusionTexture/strength",
        "/occlusionTexture/texCoord",
        "/pbrMetallicRoughness/baseColorFactor",
        "/pbrMetallicRoughness/metallicFactor",
        "/pbrMetallicRoughness/roughnessFactor",
        "/extensions/KHR_materials_emissive_strength",
        "/extensions/KHR_materials_ior",
        "/extensions/KHR_materials_clearcoat/clearcoatFactor",
        "/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor",
    ] {
        assert_eq!(json["materials"][0].pointer(pointer), expected.pointer(pointer), "{pointer}");
    }
    let transform = &json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]
        ["KHR_texture_transform"];
    for (pointer, value) in
        [("/offset/0", 0.25), ("/offset/1", 0.5), ("/rotation", 0.5), ("/scale/0", 3.0)]
    {
        assert_within(transform.pointer(pointer).unwrap().as_f64().unwrap(), value, 1e-5);
    }
    let normals = file.materials().next().unwrap().normal_texture().unwrap().texture();
    assert_eq!(normals.sampler().wrap_s(), WrappingMode::MirroredRepeat);
    assert_eq!(file.images().len(), 1);
    assert_uvs_follow_positions(&file, 0.0);
}

#[test]
fn separate_usd_maps_are_packed_into_gltfs_channels() {
    let map = |name: &str, more: &str| {
        format!(
            "def Shader \"{name}\" {{\nuniform token info:id = \"UsdUVTexture\"\n\
             asset inputs:file = @./{name}/map.png@\nfloat outputs:r\n{more}\n}}\n"
        )
    };
    let inverted = "float4 inputs:scale = (-1, -1, -1, 1)\nfloat4 inputs:bias = (1, 1, 1, 0)";
    let direct_x = "float3 outputs:rgb\nfloat4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)";
    let maps = [map("gloss", inverted), map("metal", ""), map("holes", ""), map("bumps", direct_x)]
        .concat();
    let folder = Folder::with_scene("simulation_time: 0\npart: {type: stage, path: a.usda}");
    folder.write(
        "a.usda",
        format!(
            "#usda 1.0\ndef Cube \"box\" {{\nrel material:binding = </Steel>\n}}\n\
             def Material \"Steel\" {{\ntoken outputs:surface.connect = </Steel/surface.outputs:surface>\n\
             def Shader \"surface\" {{\nuniform token info:id = \"UsdPreviewSurface\"\ntoken outputs:surface\n\
             float inputs:roughness.connect = </Steel/gloss.outputs:r>\n\
             normal3f inputs:normal.connect = </Steel/bumps.outputs:rgb>\n\
             float inputs:metallic.connect = </Steel/metal.outputs:r>\n\
             float inputs:opacity.connect = </Steel/holes.outputs:r>\n}}\n{maps}}}\n"
        ),
    );
    // Only their folders tell the images apart.
    folder.write("gloss/map.png", png(&[[55, 0, 0, 255], [155, 0, 0, 255]]));
    folder.write("bumps/map.png", png(&[[140, 100, 250, 255]]));
    folder.write("metal/map.png", png(&[[30, 0, 0, 255]]));
    folder.write("holes/map.png", png(&[[70, 0, 0, 255]]));
    let (file, _) = baked(&folder);
    let material = file.materials().next().unwrap();
    assert_eq!((material.name(), material.alpha_mode()), (Some("Steel"), AlphaMode::Blend));
    let pbr = material.pbr_metallic_roughness();
    let packed = pixels_of(&file, &pbr.metallic_roughness_texture().unwrap().texture());
    assert_eq!([&packed[1..3], &packed[5..7]], [[200, 30], [100, 30]]);
    assert_eq!(
        pixels_of(&file, &material.normal_texture().unwrap().texture())[..3],
        [140, 155, 250]
    );
    assert_eq!(pixels_of(&file, &pbr.base_color_texture().unwrap().texture()), [255, 255, 255, 70]);
}

#[test]
fn an_mtl_gives_its_name_opacity_emission_and_tiling() {
    let folder = Folder::with_scene(
        "simulation_time: 0\npart: {type: geometry, subtype: mesh, path: a.obj}",
    );
    folder.write("a.obj", "mtllib a.mtl\nusemtl lamp\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write(
        "a.mtl",
        "newmtl lamp\nd 0.5\nKe 4 2 0\nmap_Kd -s 2 3 1 -clamp on a.png\nmap_d holes.png\n",
    );
    folder.write("a.png", png(&[[10, 20, 30, 255]]));
    folder.write("holes.png", png(&[[70, 70, 70, 255]]));
    let (file, json) = baked(&folder);
    let material = file.materials().next().unwrap();
    assert_eq!((material.name(), material.alpha_mode()), (Some("lamp"), AlphaMode::Blend));
    assert_eq!(material.pbr_metallic_roughness().base_color_factor()[3], 0.5);
    assert_eq!(material.emissive_factor(), [1.0, 0.5, 0.0]);
    let texture = material.pbr_metallic_roughness().base_color_texture().unwrap().texture();
    assert_eq!(texture.sampler().wrap_s(), WrappingMode::ClampToEdge);
    assert_eq!(pixels_of(&file, &texture), [10, 20, 30, 70]);
    folder.write("holes.png", png(&[[255, 255, 255, 40]]));
    let (masked, _) = baked(&folder);
    assert_eq!(pixels_of(&masked, &masked.textures().next().unwrap()), [10, 20, 30, 40]);
    let json = &json["materials"][0];
    assert_eq!(json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
    let transform =
        &json["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"];
    assert_eq!(
        [&transform["scale"], &transform["offset"]],
        [&json!([2.0, 3.0]), &json!([0.0, -2.0])]
    );
}

#[test]
fn a_texture_in_a_format_that_gltf_cannot_hold_becomes_a_png() {
    let folder = Folder::with_scene(
        "simulation_time: 0\npart: {type: geometry, subtype: cube, texture_path: a.tga}",
    );
    // One pixel in true colour, as blue, green and red.
    folder.write("a.tga", [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10]);
    let (file, json) = baked(&folder);
    assert_eq!(json["images"][0]["mimeType"], "image/png");
    assert_eq!(pixels_of(&file, &file.textures().next().unwrap()), [10, 20, 30]);
}

#[test]
fn what_cannot_be_kept_is_named_in_a_warning() {
    let material = json!({
        "emissiveTexture": {"index": 0, "texCoord": 99},
        "occlusionTexture": {"index": 9},
        "alphaMode": "BLND",
        "pbrMetallicRoughness": {"metallicFactor": 7},
        "extensions": {"KHR_materials_iridescence": {"iridescenceFactor": 1}, "KHR_materials_ior": {"ior": "high"}},
    });
    let said = scene_of(RIGID, &cube(material)).succeed("bake scene.yaml -o out.glb").err;
    for words in [
        "`KHR_materials_iridescence`",
        "texture 0 is left out",
        "no such image",
        "`BLND`",
        "clamped",
        "\"high\"",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
}

#[test]
fn a_picture_follows_transforms_uv_sets_and_wrap_modes() {
    // The colours at the middles of the four quarters of the cube's top, along x.
    let stripes = |texture: usize, uv_set: usize, scale: f64| -> String {
        let transform = json!({"KHR_texture_transform": {"scale": [scale, 1]}});
        let info = json!({"index": texture, "texCoord": uv_set, "extensions": transform});
        let material =
            json!({"pbrMetallicRoughness": {"baseColorTexture": info, "metallicFactor": 0}});
        let folder = Folder::with_scene(&from_above(&format!(
            "simulation_time: 0\nsky: {{type: light, subtype: dome}}\n\
             part: {{{RIGID}, transform_operators: [translate: [-2, 2, -4], scale: [4, 4, 4]]}}"
        )));
        folder.write("a.gltf", cube(material).to_string());
        let light = Footage::baked(folder, "scene.yaml", "rgb").light();
        [35, 45, 55, 65]
            .map(|x| if light(x, 20)[0] > light(x, 20)[2] { 'r' } else { 'b' })
            .iter()
            .collect()
    };
    assert_eq!(stripes(0, 0, 1.0), "rrbb");
    assert_eq!([0, 1, 2].map(|texture| stripes(texture, 0, 2.0)), ["rbrb", "rbbr", "rbbb"]);
    assert_eq!(stripes(0, 1, 1.0), "rrrr");
}

#[test]
fn a_change_to_an_emissive_image_changes_the_fingerprint() {
    let fingerprint = |folder: &Folder| {
        folder.succeed("bake scene.yaml -o out --format npz --overwrite");
        folder.json("out/000000/report.json")["fingerprint"].clone()
    };
    let mut file = cube(json!({"emissiveTexture": {"index": 0}}));
    file["images"][0]["uri"] = json!("glow.png");
    let folder = scene_of(RIGID, &file);
    let [first, second] = [10, 20].map(|red| {
        folder.write("glow.png", png(&[[red, 0, 0, 255]]));
        fingerprint(&folder)
    });
    assert_ne!(first, second);
}
