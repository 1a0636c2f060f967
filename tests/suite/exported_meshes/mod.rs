//! Meshes as exporters and editors write them. Each must give the clean file's result, a warning for
//! what is left out, or a refusal that names the line.

mod gltf_extensions;
mod obj;
mod stl;

use serde_json::{Value, json};

use crate::footage::*;
use crate::harness::*;
use crate::materials::{cube, data_uri, pixels_of, png};
use crate::shapes::Shape;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const MTL: &str = "newmtl paint\nKd 1 1 1\nNs 250\nmap_Kd -s 4 2 1 -o 0.5 0 0 maps/red.png\n";

fn brick() -> Shape {
    Shape::cuboid([0.0; 3], [1.0, 2.0, 3.0])
}

fn painted_brick() -> String {
    format!("mtllib a.mtl\no brick\nusemtl paint\n{}", brick().obj())
}

/// A scene of the first file, with the others and two images beside it.
fn folder_of(files: &[(&str, &[u8])], keys: &str) -> Folder {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 0\nup_axis: Y\npart: {{type: geometry, subtype: mesh, path: {}, {keys}}}",
        files[0].0
    ));
    folder.write("maps/red.png", png(&[RED]));
    folder.write("blue.png", png(&[BLUE]));
    files.iter().for_each(|(name, content)| folder.write(name, content));
    folder
}

struct Baked {
    bytes: Vec<u8>,
    file: gltf::Gltf,
    json: Value,
    warnings: String,
}

/// One corner of a triangle, as the `gltf` crate reads it.
#[derive(Clone, Copy, Debug)]
struct Corner {
    position: [f32; 3],
    normal: Option<[f32; 3]>,
    uv: [f32; 2],
    color: Option<[f32; 3]>,
}

impl Baked {
    fn of(folder: &Folder) -> Baked {
        let (clip, mut out) = (folder.clip(), std::io::Cursor::new(Vec::new()));
        clip.write(simkiln::Format::Glb, &mut out).unwrap();
        let bytes = out.into_inner();
        Baked {
            file: gltf::Gltf::from_slice(&bytes).unwrap(),
            json: serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap(),
            warnings: clip
                .warnings()
                .messages()
                .iter()
                .map(|it| it.message.clone() + "\n")
                .collect(),
            bytes,
        }
    }

    /// The corners of each primitive.
    fn corners(&self) -> Vec<Vec<Corner>> {
        let corners = |primitive: gltf::Primitive| {
            let reader = primitive.reader(|_| self.file.blob.as_deref());
            let corner = |at: u32| Corner {
                position: reader.read_positions().unwrap().nth(at as usize).unwrap(),
                normal: reader.read_normals().and_then(|mut all| all.nth(at as usize)),
                uv: reader.read_tex_coords(0).unwrap().into_f32().nth(at as usize).unwrap(),
                color: reader.read_colors(0).and_then(|all| all.into_rgb_f32().nth(at as usize)),
            };
            reader.read_indices().unwrap().into_u32().map(corner).collect()
        };
        self.file.meshes().flat_map(|mesh| mesh.primitives()).map(corners).collect()
    }

    fn pbr(&self) -> gltf::material::PbrMetallicRoughness<'_> {
        self.file.materials().next().unwrap().pbr_metallic_roughness()
    }

    /// The pixels of each primitive's colour texture.
    fn images(&self) -> Vec<Vec<u8>> {
        let primitives = self.file.meshes().flat_map(|mesh| mesh.primitives());
        let textures =
            primitives.map(|it| it.material().pbr_metallic_roughness().base_color_texture());
        textures
            .map(|it| it.map_or(Vec::new(), |it| pixels_of(&self.file, &it.texture())))
            .collect()
    }
}

/// Files that give no warning.
#[track_caller]
fn read(files: &[(&str, &[u8])]) -> Baked {
    let baked = Baked::of(&folder_of(files, ""));
    assert_eq!(baked.warnings, "", "{}", String::from_utf8_lossy(files[files.len() - 1].1));
    baked
}

#[track_caller]
fn read_obj(obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> Baked {
    read(&[("a.obj", obj.as_ref()), ("a.mtl", mtl.as_ref())])
}

#[track_caller]
fn read_one(name: &str, content: impl AsRef<[u8]>) -> Baked {
    read(&[(name, content.as_ref())])
}

#[track_caller]
fn assert_warns(files: &[(&str, &[u8])], words: &str) -> Baked {
    let baked = Baked::of(&folder_of(files, ""));
    assert!(baked.warnings.contains(words), "no {words} in: {}", baked.warnings);
    assert_eq!(baked.warnings.lines().count(), 1, "{}", baked.warnings);
    baked
}

fn mass(name: &str, content: impl AsRef<[u8]>) -> f64 {
    folder_of(&[(name, content.as_ref())], "physics: rigidbody, density: 1").simulate().mass("part")
}

/// The text in each way that an editor may save it.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        marked.clone().into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t").into(),
        text.replace(' ', "  ").replace('\n', " \n\n\t").into(),
        text.trim_end().into(),
        format!("{text}\x1a\0\0").into(),
    ]
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn every_text_format_is_read_however_an_editor_saves_it() {
    let ply = String::from_utf8(brick().ply("ascii")).unwrap();
    for (name, text) in [("a.obj", brick().obj()), ("a.stl", brick().text_stl()), ("a.ply", ply)] {
        let clean = read_one(name, &text).bytes;
        let commented = text.replace("0\n", "0 # é\n# a line of its own\n");
        let others = [text.to_uppercase().into(), latin1(&commented), commented.into()];
        for (at, file) in saved(&text).into_iter().chain(others).enumerate() {
            assert!(read_one(name, file).bytes == clean, "{name} {at}");
        }
    }
    let clean = read_obj(painted_brick(), MTL).bytes;
    for (at, (obj, mtl)) in saved(&painted_brick()).into_iter().zip(saved(MTL)).enumerate() {
        assert!(read_obj(obj, mtl).bytes == clean, "{at}");
    }
}

/// A square of two faces, with more in its header and on each vertex and face.
fn ply(
    [comments, of_vertex, of_face]: [&str; 3],
    vertex: &str,
    [first, second]: [&str; 2],
) -> String {
    let properties = |all: &str| -> String {
        all.split_terminator(", ").map(|property| format!("property {property}\n")).collect()
    };
    format!(
        "ply\nformat ascii 1.0\n{comments}element vertex 4\n{}{}element face 2\n{}{}end_header\n\
         0 0 0 {vertex}\n1 0 0 {vertex}\n0 1 0 {vertex}\n1 1 0 {vertex}\n3 0 1 2 {first}\n3 2 1 3 {second}\n",
        properties("float x, float y, float z"),
        properties(of_vertex),
        properties("list uchar int vertex_indices"),
        properties(of_face),
    )
}

const RGBA: &str = "uchar red, uchar green, uchar blue, uchar alpha";

#[test]
fn vertex_and_face_colours_are_as_written() {
    let floats = "float diffuse_red, float diffuse_green, float diffuse_blue";
    for (name, text) in [
        ("a.ply", ply(["", RGBA, ""], "255 0 0 255", [""; 2])),
        ("a.ply", ply(["", floats, ""], "1 0 0", [""; 2])),
        ("a.ply", ply(["", "", RGBA], "", ["255 0 0 255", "0 0 255 255"])),
        ("a.obj", TRIANGLE.replace('\n', " 1 0 0\n") + "f 1 2 3"),
        ("a.obj", TRIANGLE.replace('\n', " 255 0 0 255\n") + "f 1 2 3"),
    ] {
        let baked = read_one(name, &text);
        assert_eq!(baked.corners()[0][2].color, Some([1.0, 0.0, 0.0]), "{text}");
        assert_eq!(baked.pbr().base_color_factor(), [1.0; 4], "{text}");
    }
}

#[test]
fn a_soft_body_says_that_it_has_no_vertex_colours() {
    let folder =
        folder_of(&[("a.ply", ply(["", RGBA, ""], "255 0 0 255", [""; 2]).as_bytes())], "");
    folder
        .write("scene.yaml", "simulation_time: 0\na: {type: softbody, kind: trimesh, mesh: a.ply}");
    assert!(Baked::of(&folder).warnings.contains("its vertex colours are left out"));
}

#[test]
fn each_face_of_a_ply_has_its_own_image() {
    let comments = "comment no end_header yet\ncomment TextureFile Maps\\red.png\ncomment texturefile \"blue.png\"\n";
    let header = [comments, "", "list uchar float texcoord, int texnumber"];
    let baked = read_one("a.ply", ply(header, "", ["6 0 0 1 0 0 1 1", "6 0 1 1 0 0.5 0.25 0"]));
    assert_eq!(baked.images(), [RED, BLUE]);
    let Corner { position, uv, .. } = baked.corners()[0][2];
    assert_eq!((position, uv), ([1.0, 1.0, 0.0], [0.5, 0.75]));
    let baked = read_one("a.ply", ply(header, "", ["0 -1", "6 0 0 1 0 0 1 1"]));
    assert_eq!(baked.images(), [&[][..], &BLUE]);
}

#[test]
fn a_ply_may_hold_strips() {
    let faces = ply([""; 3], "", [""; 2]);
    let strips =
        faces.replace("face 2", "tristrips 1").replace("3 0 1 2 \n3 2 1 3", "5 0 1 2 3 -1");
    let positions =
        read_one("a.ply", strips).corners()[0].iter().map(|it| it.position).collect::<Vec<_>>();
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    assert_eq!(positions, [a, b, c, b, d, c]);
}

#[test]
fn a_mesh_with_no_uvs_has_the_image_upright_on_each_side() {
    // glTF is Y-up in any scene, and the others are as the scene is.
    for (name, content, scene_up, up) in [
        ("a.obj", brick().obj(), "Y", 1),
        ("a.stl", brick().text_stl(), "Z", 2),
        ("a.gltf", brick().gltf().to_string(), "Z", 1),
        ("a.usda", brick().usda("metersPerUnit = 1\nupAxis = \"Z\""), "Y", 2),
    ] {
        let folder = folder_of(&[(name, content.as_bytes())], "texture_path: blue.png");
        let scene = String::from_utf8(folder.read("scene.yaml")).unwrap();
        folder.write("scene.yaml", scene.replace("up_axis: Y", &format!("up_axis: {scene_up}")));
        let corners = Baked::of(&folder).corners().concat();
        assert_eq!(corners.len(), 36);
        for [a, b, c] in corners.as_chunks().0 {
            let [first, second] = [b, c].map(|it| [0, 1].map(|at| it.uv[at] - a.uv[at]));
            // Half of the image, and not mirrored: v runs down it.
            assert_eq!(first[0] * second[1] - first[1] * second[0], -1.0, "{name}");
            let is_wall = [b, c].iter().any(|it| it.position[up] != a.position[up]);
            let is_upright = |it: &&Corner| it.uv[1] == f32::from(it.position[up] == 0.0);
            assert!(!is_wall || [a, b, c].iter().all(is_upright), "{name}: {a:?}");
        }
    }
}

fn requiring(extension: &str, mut file: Value) -> String {
    (file["extensionsUsed"], file["extensionsRequired"]) = (json!([extension]), json!([extension]));
    file.to_string()
}

#[test]
fn what_is_left_out_of_an_stl_or_ply_is_named() {
    let (square, stl) = (ply([""; 3], "", [""; 2]), brick().text_stl());
    let edges = square.replace("end_header", "element edge 1\nproperty int vertex1\nend_header");
    for (name, content, words) in [
        ("a.stl", stl.replace("endsolid part\n", "").into(), "no `endsolid` follows line 85"),
        ("a.stl", brick().binary_stl().repeat(2), "what follows the 12 facets"),
        ("a.ply", ply(["", RGBA, ""], "1 2 3 128", [""; 2]).into(), "the alpha"),
        ("a.ply", ply(["", "", "int texnumber"], "", ["0", "1"]).into(), "its image 1"),
        ("a.ply", (edges + "0").into(), "its `edge` elements"),
        ("a.ply", (square + "3 0 1 3").into(), "the numbers after"),
    ] {
        assert_warns(&[(name, &content)], words);
    }
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let (square, stl) = (ply([""; 3], "", [""; 2]), brick().text_stl());
    let obj = |more: &str| format!("# a remark\r\n{TRIANGLE}{more}");
    let binary = brick().ply("binary_big_endian");
    for (name, content, words) in [
        ("a.obj", obj("f 1 2 4\n").into(), "line 5: the face names vertex 4, and there are 3"),
        (
            "a.obj",
            obj("vt 0 0\nf 1/1 2/2 3/1\n").into(),
            "line 6: the face names texture coordinate 2",
        ),
        ("a.obj", obj("f 0 1 2\n").into(), "line 5: the vertices of a face count from 1"),
        ("a.obj", obj("f 1 2 -4\n").into(), "line 5: `-4` counts back past the start"),
        ("a.obj", obj("f 1 \\\n2 3\nf 1 2 x\n").into(), "line 7: `x` is not a corner"),
        ("a.obj", obj("f 1 2").into(), "line 5: it is cut short"),
        ("a.obj", obj("v 1 2\n").into(), "line 5: `v` needs three numbers"),
        (
            "a.obj",
            obj("v 0,5 1 2\n").into(),
            "line 5: `0,5` is not a number; write it with a decimal point",
        ),
        ("a.obj", obj("v 0 0 -1.#INF\nf 1 2 4\n").into(), "line 5: the vertex is not a finite"),
        (
            "a.stl",
            stl.replacen("vertex 0 2 0", "vertex 0 2", 1).into(),
            "line 5: a vertex needs three",
        ),
        ("a.stl", stl.replacen("vertex 0 2 0\n", "", 1).into(), "line 7: a facet needs three"),
        (
            "a.stl",
            stl.replacen("endfacet", "", 1).into(),
            "line 9: `facet` has no place in a facet",
        ),
        ("a.stl", stl[..stl.find("endloop").unwrap()].into(), "line 6: it is cut short"),
        ("a.stl", brick().binary_stl()[..300].into(), "it counts 12 facets and holds 4"),
        ("a.ply", square.replace("float y", "flaot y").into(), "line 5: `flaot` is not a type"),
        ("a.ply", square.replace("1 1 0", "1 one 0").into(), "line 13: `one` is not a number"),
        ("a.ply", square.replace("2 1 3", "2 1 4").into(), "line 15: the face names vertex 4"),
        ("a.ply", binary[..binary.len() - 20].to_vec(), "face 11 of 12: it is cut short"),
        (
            "a.gltf",
            requiring("ACME_voxels", brick().gltf()).into(),
            "needs the extension `ACME_voxels`",
        ),
    ] {
        let scene = folder_of(&[(name, &content)], "");
        let said =
            simkiln::SceneFile::load(scene.path("scene.yaml"), &[]).unwrap().variant(0).err();
        let said = said.unwrap_or_else(|| panic!("not refused: {words}")).to_string();
        assert!(said.contains(words), "no {words} in {said}");
    }
}
