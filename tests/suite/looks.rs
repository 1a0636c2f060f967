//! The keys of a mutable's material, in pictures, labels and files.

use crate::footage::*;
use crate::harness::*;

const SUN: &str = "simulation_time: 0\nrender: {denoise: false}\nsun: {type: light, subtype: distant, angle: 0}\n";

fn with_image(scene: &str, image: Vec<u8>, formats: &str) -> Footage {
    let folder = Folder::with_scene(&from_above(&format!("{SUN}{scene}")));
    folder.write("map.png", image);
    Footage::baked(folder, "scene.yaml", formats)
}

#[test]
fn labels_go_through_the_holes_of_a_cut_out_and_stop_at_glass_and_veils() {
    // The first lies in the floor itself, as a decal does.
    for height in [0, 1] {
        let card = |name: &str, x: i32, z: i32, look: &str| {
            format!(
                "{name}: {{type: geometry, subtype: plane, size: 2, {look}, transform_operators: [translate: [{x}, 0, {z}]]}}\n"
            )
        };
        let scene = [
            "floor: {type: geometry, subtype: plane, size: 30, color: [0.5, 0, 0], ior: 1}\n"
                .to_owned(),
            card("leaf", 0, height, "texture_path: map.png, opacity: 1, ior: 1"),
            card("pane", -3, 1, "transmission: 1"),
            card("veil", 3, 1, "opacity: 0.1"),
        ];
        let footage = with_image(
            &scene.concat(),
            rgba_png(16, |x, _| [255, 255, 255, [0, 255][x / 8]]),
            "exr,instance",
        );
        let ids = footage.ids("instance", 0);
        for (x, name) in [(45, "floor"), (17, "pane"), (83, "veil")] {
            assert_eq!(ids[30 * WIDTH + x], footage.id(name), "{name}");
        }
        assert_within(footage.channel("R", 0).at(45, 30), 0.5, 0.01);
        if height > 0 {
            assert_eq!(ids[30 * WIDTH + 55], footage.id("leaf"));
            assert_within(footage.channel("R", 0).at(55, 30), 1.0, 0.01);
        }
    }
}

#[test]
fn a_normal_map_tilts_the_surface_with_green_up_the_image() {
    let plate = "plate: {type: geometry, subtype: plane, size: 4, color: white, ior: 1, normal_path: map.png}";
    let footage = with_image(plate, rgba_png(2, |_, _| [166, 204, 222, 255]), "exr,normal");
    for (name, expected) in [("normal.X", 0.302), ("normal.Y", 0.6), ("R", 0.741)] {
        assert_within(footage.channel(name, 0).middle(), expected, 0.005);
    }
    assert_eq!(footage.floats("normal", 0)[3 * (30 * WIDTH + 50) + 2], 1.0);
}

#[test]
fn a_roughness_map_gives_the_highlight_of_the_same_number() {
    let peak = |keys: &str| {
        let plate = format!(
            "plate: {{type: geometry, subtype: plane, size: 4, color: white, metallic: 1, {keys}}}"
        );
        with_image(&plate, rgba_png(2, |_, _| [102, 102, 102, 255]), "exr")
            .channel("R", 0)
            .mean(49..51, 29..31)
    };
    assert_within(peak("roughness_path: map.png"), peak("roughness: 0.4"), 1e-3);
    // GGX's peak is 1 / (4 α²), and the light that facets send to each other adds 3 %.
    assert_within(peak("roughness: 0.4"), 1.03 / (4.0 * 0.4f64.powi(4)), 0.015);
}

#[test]
fn an_image_repeats_by_its_scale_and_is_averaged_from_afar() {
    let stripes = |scale: u32| {
        let plate = format!(
            "plate: {{type: geometry, subtype: plane, size: 8, ior: 1, texture_path: map.png, texture_scale: {scale}}}"
        );
        with_image(&plate, rgba_png(16, |x, _| [[0, 255][x / 8], 0, 0, 255]), "exr").channel("R", 0)
    };
    let near = stripes(4);
    assert!((0..4).all(|at| near.at(15 + 20 * at, 30) < 0.01 && near.at(25 + 20 * at, 30) > 0.99));
    let far = stripes(997);
    (15..85).for_each(|x| assert_within(far.at(x, 30), 0.5, 0.01));
}

#[test]
fn a_pattern_follows_its_seed_and_is_baked_into_gltf_and_usd() {
    for kind in ["checks", "stripes", "noise", "wood", "tiles"] {
        let baked = |seed: u32| {
            let plate = format!(
                "plate: {{type: geometry, subtype: plane, size: 6, pattern: {{kind: {kind}, seed: {seed}}}}}"
            );
            Footage::from_above(&format!("{SUN}{plate}"), "exr,glb,usda")
        };
        let (footage, other) = (baked(1), baked(2));
        let seen = footage.channel("R", 0);
        assert!(kind == "checks" || seen.distance(&other.channel("R", 0)) > 1e-3, "{kind}");
        let files = footage.folder.files("out/000000");
        let (_, image) = files.iter().find(|(name, _)| name.contains("image_")).unwrap();
        assert!(
            footage
                .folder
                .read("out/000000/scene.glb")
                .windows(image.len())
                .any(|bytes| bytes == image)
        );
        let plate = "plate: {type: geometry, subtype: plane, size: 6, texture_path: map.png}";
        assert_eq!(with_image(plate, image.clone(), "exr").channel("R", 0).0, seen.0, "{kind}");
    }
}

#[test]
fn each_finish_reaches_its_gltf_extension() {
    let folder = Folder::with_scene(
        "simulation_time: 0\nthing: {type: geometry, subtype: cube, opacity: 0.5, transmission: 0.25, ior: 1.75, emission: [4, 2, 0], clearcoat: 0.75, sheen: 0.5}",
    );
    folder.succeed("bake scene.yaml -o scene.gltf");
    let material = &folder.json("scene.gltf")["materials"][0];
    assert_eq!(
        (&material["alphaMode"], &material["emissiveFactor"][1]),
        (&"BLEND".into(), &0.5.into())
    );
    for (pointer, expected) in [
        ("transmission/transmissionFactor", 0.25),
        ("ior/ior", 1.75),
        ("emissive_strength/emissiveStrength", 4.0),
        ("clearcoat/clearcoatFactor", 0.75),
        ("sheen/sheenColorFactor/0", 0.5),
    ] {
        assert_eq!(
            material.pointer(&format!("/extensions/KHR_materials_{pointer}")),
            Some(&expected.into()),
            "{pointer}"
        );
    }
}

#[test]
fn what_is_cut_out_of_a_distant_image_does_not_tint_what_is_left() {
    let folder = Folder::with_scene(&from_above(
        "simulation_time: 0\nrender: {denoise: false, samples: 64}\nsky: {type: light, subtype: dome}
wall: {type: geometry, subtype: plane, size: 20, color: black, ior: 1, transform_operators: [translate: [0, 0, -0.01]]}
net: {type: geometry, subtype: plane, size: 20, texture_path: net.png, texture_scale: 1000, opacity: 1, ior: 1}",
    ));
    folder.write(
        "net.png",
        rgba_png(16, |x, _| if x < 8 { [255, 0, 0, 255] } else { [0, 255, 0, 0] }),
    );
    let footage = Footage::baked(folder, "scene.yaml", "exr");
    assert_within(footage.channel("R", 0).mean(20..40, 20..40), 0.5, 0.03);
    assert!(footage.channel("G", 0).mean(20..40, 20..40) < 1e-3);
}

#[test]
fn a_glb_with_lights_declares_the_extensions_of_its_materials() {
    let scene = "simulation_time: 0\nball: {type: geometry, subtype: sphere, transmission: 1}\nsun: {type: light, subtype: distant, count: 2}";
    let folder = Folder::with_scene(scene);
    folder.succeed("bake scene.yaml -o clip.gltf");
    let mut used: Vec<String> =
        serde_json::from_value(folder.json("clip.gltf")["extensionsUsed"].clone()).unwrap();
    used.sort();
    assert_eq!(used, ["KHR_lights_punctual", "KHR_materials_transmission", "KHR_materials_volume"]);
}
