//! How the prims of a USD stage look once they are baked, as the `gltf` crate reads them.

use crate::harness::*;
use crate::stage_files::*;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

/// A square with UVs and the material `/M`, whose surface for `context` is the shader `/M/s`.
fn square(inside: &str, context: &str, shader: &str, nodes: &str) -> Folder {
    let folder = stage(&format!(
        "def Mesh \"Q\" {{\nint[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\n\
         point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]\nrel material:binding = </M>\n\
         texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = \"vertex\")\n{inside}\n}}\n\
         def Material \"M\" {{\ntoken outputs:{context}surface.connect = </M/s.outputs:out>\n\
         def Shader \"s\" {{\ntoken outputs:out\n{shader}\n}}\n{nodes}\n}}"
    ));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[10, 20, 30]).unwrap();
    folder.write("t.png", bytes);
    folder
}

fn id(name: &str, inside: &str) -> String {
    format!("uniform token info:id = \"{name}\"\n{inside}")
}

fn node(name: &str, kind: &str, inside: &str) -> String {
    format!("def Shader \"{name}\" {{\n{}\n}}\n", id(kind, inside))
}

fn baked(folder: &Folder) -> gltf::Gltf {
    folder.succeed("bake scene.yaml -o a.glb --strict");
    gltf::Gltf::from_slice(&folder.read("a.glb")).unwrap()
}

fn surface(file: &gltf::Gltf) -> gltf::material::PbrMetallicRoughness<'_> {
    file.materials().next().unwrap().pbr_metallic_roughness()
}

fn tiling(folder: &Folder) -> serde_json::Value {
    folder.succeed("bake scene.yaml -o a.gltf --strict");
    let texture =
        &folder.json("a.gltf")["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    texture["extensions"]["KHR_texture_transform"]["scale"].clone()
}

#[test]
fn each_known_shader_gives_its_colour_and_roughness() {
    let shaders = [
        ("", "UsdPreviewSurface", "diffuseColor", "roughness"),
        ("mtlx:", "ND_UsdPreviewSurface_surfaceshader", "diffuseColor", "roughness"),
        ("mtlx:", "ND_standard_surface_surfaceshader", "base_color", "specular_roughness"),
        ("mtlx:", "ND_open_pbr_surface_surfaceshader", "base_color", "specular_roughness"),
        ("mtlx:", "ND_gltf_pbr_surfaceshader", "base_color", "roughness"),
        ("mdl:", "OmniPBR", "diffuse_color_constant", "reflection_roughness_constant"),
    ];
    for (context, kind, color, roughness) in shaders {
        let inputs = format!("color3f inputs:{color} = (1, 0, 0)\nfloat inputs:{roughness} = 0.25");
        let file = baked(&square("", context, &id(kind, &inputs), ""));
        let found = surface(&file);
        assert_eq!((found.base_color_factor(), found.roughness_factor()), (RED, 0.25), "{kind}");
    }
}

#[test]
fn images_are_tiled_as_each_kind_of_shader_says() {
    let omni = "uniform asset info:mdl:sourceAsset = @OmniPBR.mdl@\n\
                asset inputs:diffuse_texture = @t.png@\nfloat2 inputs:texture_scale = (4, 2)";
    let from = |input: &str| format!("color3f inputs:{input}.connect = </M/t.outputs:rgb>");
    let file = "asset inputs:file = @t.png@\n";
    let tiled =
        node("t", "ND_tiledimage_color3", &format!("{file}float2 inputs:uvtiling = (4, 2)"));
    let transformed = node(
        "t",
        "UsdUVTexture",
        &format!("{file}float2 inputs:st.connect = </M/x.outputs:result>"),
    ) + &node(
        "x",
        "UsdTransform2d",
        "float2 inputs:scale = (4, 2)\nfloat2 inputs:in.connect = </M/r.outputs:result>",
    ) + &node("r", "UsdPrimvarReader_float2", "string inputs:varname = \"st\"");
    let folders = [
        square("", "mdl:", omni, ""),
        square("", "mtlx:", &id("ND_standard_surface_surfaceshader", &from("base_color")), &tiled),
        square("", "", &id("UsdPreviewSurface", &from("diffuseColor")), &transformed),
    ];
    for folder in folders {
        assert_eq!(tiling(&folder), serde_json::json!([4.0, 2.0]));
    }
}

#[test]
fn metalness_comes_from_an_image() {
    let omni =
        "asset inputs:metallic_texture = @t.png@\nfloat inputs:metallic_texture_influence = 1";
    let preview = id("UsdPreviewSurface", "float inputs:metallic.connect = </M/t.outputs:r>");
    let image = node("t", "UsdUVTexture", "asset inputs:file = @t.png@");
    for folder in [square("", "mdl:", &id("OmniPBR", omni), ""), square("", "", &preview, &image)] {
        let file = baked(&folder);
        assert!(surface(&file).metallic_roughness_texture().is_some());
        assert_eq!(surface(&file).metallic_factor(), 1.0);
    }
}

#[test]
fn a_primvar_gives_its_colours() {
    let shader =
        id("UsdPreviewSurface", "color3f inputs:diffuseColor.connect = </M/r.outputs:result>");
    let reader = node("r", "UsdPrimvarReader_float3", "string inputs:varname = \"paint\"");
    for (kind, alpha) in [("color3f", ""), ("color4f", ", 1")] {
        let values =
            format!("(1, 0, 0{alpha}), (0, 1, 0{alpha}), (0, 0, 1{alpha}), (1, 1, 0{alpha})");
        let paint = format!("{kind}[] primvars:paint = [{values}] (interpolation = \"vertex\")");
        let file = baked(&square(&paint, "", &shader, &reader));
        assert_eq!(surface(&file).base_color_factor(), [1.0; 4]);
        let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
        let data = primitive.reader(|_| file.blob.as_deref());
        let colors = data.read_colors(0).unwrap().into_rgb_f32();
        for (position, color) in data.read_positions().unwrap().zip(colors) {
            assert_eq!(color[0], 1.0 - position[0]);
        }
    }
    let file = baked(&square("color3f[] primvars:paint = [(1, 0, 0)]", "", &shader, &reader));
    assert_eq!(surface(&file).base_color_factor(), RED);
}

#[test]
fn a_collection_binds_before_a_direct_binding() {
    let inside = "rel collection:all:includes = </Q>\n\
                  rel material:binding:collection:all = [</Q.collection:all>, </M/Red>]";
    let red = format!(
        "def Material \"Red\" {{\ntoken outputs:surface.connect = </M/Red/s.outputs:surface>\n{}}}",
        node("s", "UsdPreviewSurface", "color3f inputs:diffuseColor = (1, 0, 0)")
    );
    let file = baked(&square(inside, "", &id("UsdPreviewSurface", ""), &red));
    assert_eq!(surface(&file).base_color_factor(), RED);
}

#[test]
fn a_display_opacity_is_an_alpha() {
    let inside =
        "color3f[] primvars:displayColor = [(1, 0, 0)]\nfloat[] primvars:displayOpacity = [0.5]";
    let file = baked(&stage(&format!("def Cube \"A\" {{\n{inside}\n}}")));
    assert_eq!(surface(&file).base_color_factor(), [1.0, 0.0, 0.0, 0.5]);
}

#[test]
fn a_shader_node_or_input_that_is_not_read_is_named() {
    warned(&square("", "mdl:", &id("OmniGlass", ""), ""), "the shader `OmniGlass` is left out");
    let bumpy = id("UsdPreviewSurface", "float inputs:displacement = 0.1");
    warned(&square("", "", &bumpy, ""), "without its `displacement` (`/M/s`)");
    square("", "", &id("UsdPreviewSurface", "float inputs:specular = 0.5"), "").simulate();
    let noisy = id("UsdPreviewSurface", "float inputs:roughness.connect = </M/n.outputs:out>");
    warned(
        &square("", "", &noisy, &node("n", "ND_noise2d_float", "")),
        "`ND_noise2d_float` is left",
    );
}

/// For each frame, the share of a picture of the stage that shows anything.
fn covered(prims: &str) -> Vec<f64> {
    let folder = stage(prims);
    let camera = "fps: 4\nsimulation_time: 1\nscreen_width: 64\nscreen_height: 64\n\
                  set: {type: stage, path: a.usda}\n\
                  eye: {type: camera, look_at: [0, 0, 0], transform_operators: [translate: [0, -12, 0]]}";
    folder.write("scene.yaml", camera);
    folder.succeed("bake scene.yaml -o out --format instance --strict");
    let share = |bytes: Vec<u8>| {
        let ids = image::load_from_memory(&bytes).unwrap().into_luma16().into_raw();
        ids.iter().filter(|id| **id != 0).count() as f64 / ids.len() as f64
    };
    let images = folder.files("out/000000/eye/instance").into_iter();
    images.filter(|(name, _)| name.ends_with(".png")).map(|(_, bytes)| share(bytes)).collect()
}

#[test]
fn visibility_follows_its_samples() {
    let blinks = r#"token visibility.timeSamples = {0: "invisible", 6: "inherited", 12: "invisible", 24: "inherited"}"#;
    let shares = covered(&format!("def Xform \"W\" {{\n{blinks}\ndef Cube \"A\" {{}}\n}}"));
    let is_seen: Vec<bool> = shares.iter().map(|share| *share > 0.0).collect();
    assert_eq!(is_seen, [false, true, false, false, true]);
}

#[test]
fn scale_follows_its_samples() {
    let grows = |from: &str| {
        format!(
            "float3 xformOp:scale.timeSamples = {{0: ({from}), 24: (2, 2, 2)}}\n\
             uniform token[] xformOpOrder = [\"xformOp:scale\"]"
        )
    };
    let plain = covered("def Cube \"A\" {}")[0];
    let from_nothing = covered(&format!("def Cube \"A\" {{\n{}\n}}", grows("0, 0, 0")));
    assert_eq!([from_nothing[0], from_nothing[2]], [0.0, plain]);
    let from_one = covered(&format!("def Cube \"A\" {{\n{}\n}}", grows("1, 1, 1")));
    assert_eq!([from_one[0], from_one[4]], [plain, from_nothing[4]]);
    assert_eq!(from_one[4], covered("def Cube \"A\" {\ndouble size = 4\n}")[0]);
    let solid = stage(&format!("def Cube \"A\" {COLLIDER} {{\n{}\n}}", grows("1, 1, 1")));
    warned(&solid, "collides at one size");
}
