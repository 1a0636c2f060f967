//! Textures and skies in each format that is read, and images that cannot be.

use std::collections::BTreeSet;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

use crate::footage::*;
use crate::harness::*;
use crate::materials::pixels_of;

const EXTENSIONS: [&str; 6] = ["exr", "hdr", "webp", "tga", "bmp", "tiff"];

/// Two rows of half-bright colour: red and green over blue and black.
fn quarters(extension: &str) -> Vec<u8> {
    let is_lit = |x: u32, y: u32, channel: u32| channel == y / 8 * 2 + x / 8;
    let pixels: DynamicImage = if ["exr", "hdr"].contains(&extension) {
        let pixel = |x, y| [0, 1, 2].map(|at| if is_lit(x, y, at) { 0.5 } else { 0.0 }).into();
        image::Rgb32FImage::from_fn(16, 16, pixel).into()
    } else {
        let pixel = |x, y| [0, 1, 2].map(|at| if is_lit(x, y, at) { 188 } else { 0 }).into();
        image::RgbImage::from_fn(16, 16, pixel).into()
    };
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::from_extension(extension).unwrap()).unwrap();
    bytes.into_inner()
}

#[track_caller]
fn assert_is_quarters(pixels: &[u8]) {
    let rgb = pixels.chunks(pixels.len() / 256).flat_map(|pixel| &pixel[..3]);
    assert!(rgb.eq(&decode_png(quarters("png")).2));
}

#[test]
fn a_folder_of_textures_in_every_format_reaches_gltf_and_usd() {
    let folder = Folder::with_scene(
        "
        simulation_time: 0
        part:
          type: geometry
          subtype: cube
          texture_path: {distribution_type: folder, value: maps, index: '$[variant]'}",
    );
    for extension in EXTENSIONS {
        folder.write(&format!("maps/a.{}", extension.to_uppercase()), quarters(extension));
    }
    folder.succeed("bake scene.yaml -o out --variants 6 --format glb,usda,usdz --strict");
    let mut drawn = BTreeSet::new();
    for variant in (0..6).map(|index| format!("out/{index:06}")) {
        let files = folder.files(&variant);
        let text = |name: &str| String::from_utf8(files[name].clone()).unwrap();
        let resolved = text("resolved.yaml").to_lowercase();
        drawn.extend(EXTENSIONS.iter().filter(|end| resolved.contains(&format!("/a.{end}"))));
        let file = gltf::Gltf::from_slice(&files["scene.glb"]).unwrap();
        assert_is_quarters(&pixels_of(&file, &file.textures().next().unwrap()));
        let (name, image) = files.iter().find(|(name, _)| name.ends_with(".png")).unwrap();
        assert_is_quarters(&decode_png(image.clone()).2);
        assert!(text("scene.usda").contains(name));
        assert!(
            zip::ZipArchive::new(Cursor::new(&files["scene.usdz"])).unwrap().by_name(name).is_ok()
        );
    }
    assert_eq!(drawn, EXTENSIONS.iter().collect());
}

#[test]
fn a_sky_in_every_format_reaches_usd() {
    for extension in EXTENSIONS {
        let folder = Folder::with_scene(&format!(
            "simulation_time: 0\nball: {{type: geometry, subtype: sphere}}
dome: {{type: light, subtype: dome, texture_path: a.{extension}, count: 2}}"
        ));
        folder.write(&format!("a.{extension}"), quarters(extension));
        folder.succeed("bake scene.yaml -o out --format usda,usdz --strict");
        let files = folder.files("out/000000");
        let (name, image) = files.iter().find(|(name, _)| name.starts_with("image_")).unwrap();
        match extension {
            "exr" | "hdr" => assert!(name.ends_with(extension) && *image == quarters(extension)),
            _ => assert_is_quarters(&decode_png(image.clone()).2),
        }
        let layer = String::from_utf8_lossy(&files["scene.usda"]);
        assert_eq!(layer.matches(&format!("inputs:texture:file = @./{name}@")).count(), 2);
        let package = zip::ZipArchive::new(Cursor::new(&files["scene.usdz"])).unwrap();
        assert_eq!(
            package.file_names().collect::<Vec<_>>(),
            ["scene.usdc", &name.replace(".hdr", ".exr")]
        );
    }
}

#[test]
fn a_sky_and_a_meshs_texture_look_the_same_in_every_format() {
    let seen = |extension: &str| {
        let folder = Folder::with_scene(&format!(
            "simulation_time: 0\nrender: {{quality: draft}}
sky: {{type: light, subtype: dome, texture_path: {{distribution_type: folder, value: maps}}}}
sign: {{type: geometry, subtype: mesh, path: a.obj}}
camera: {{type: camera, {LENS}, look_at: [0, 10, 0]}}"
        ));
        folder.write(&format!("maps/a.{extension}"), quarters(extension));
        folder.write("a.obj", "usemtl a\nv -1 10 -1\nv 1 10 -1\nv 1 10 1\nv -1 10 1\nf 1 2 3 4\n");
        folder.write("a.mtl", format!("newmtl a\nmap_Kd maps/a.{extension}"));
        let light = Footage::baked(folder, "scene.yaml --strict", "rgb").light();
        [(5, 2), (95, 2), (5, 58), (45, 25), (55, 25), (45, 35)].map(|(x, y)| light(x, y))
    };
    let expected = seen("png");
    for (at, color) in expected.iter().enumerate() {
        assert_eq!(Vec3::from(*color).imax(), at % 3, "{expected:?}");
    }
    for extension in EXTENSIONS {
        for (found, expected) in seen(extension).into_iter().zip(expected) {
            assert_near(found.into(), expected, 0.01);
        }
    }
}

#[test]
fn an_image_that_is_cut_short_is_a_warning_that_does_not_blame_its_path() {
    for extension in EXTENSIONS.into_iter().chain(["png", "jpg"]) {
        let folder = Folder::with_scene(&format!(
            "simulation_time: 0\npart: {{type: geometry, subtype: cube, texture_path: a.{extension}}}"
        ));
        let whole = quarters(extension);
        folder.write(&format!("a.{extension}"), &whole[..whole.len() - 20]);
        let said = folder.succeed("bake scene.yaml -o out.glb").err;
        assert!(said.contains(&format!("the image `a.{extension}` is left out: it is")), "{said}");
        assert!(said.contains("save it again") && !said.contains("relative path"), "{said}");
        assert_eq!(gltf::Gltf::from_slice(&folder.read("out.glb")).unwrap().images().len(), 0);
    }
}
