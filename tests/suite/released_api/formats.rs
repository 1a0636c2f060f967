//! The released formats: their names, files and order.

use std::io::Cursor;

use simkiln::Format;

use super::DROP;
use crate::harness::load;

/// Each with its name, its file, and whether it needs a camera.
const RELEASED: [(Format, &str, &str, bool); 18] = [
    (Format::Glb, "glb", "scene.glb", false),
    (Format::Gltf, "gltf", "scene.gltf", false),
    (Format::Npz, "npz", "states.npz", false),
    (Format::Parquet, "parquet", "states.parquet", false),
    (Format::Usda, "usda", "scene.usda", false),
    (Format::Usdc, "usdc", "scene.usdc", false),
    (Format::Usdz, "usdz", "scene.usdz", false),
    (Format::UsdLayer, "usd-layer", "motion.usda", false),
    (Format::Rgb, "rgb", "rgb", true),
    (Format::Depth, "depth", "depth", true),
    (Format::Normal, "normal", "normal", true),
    (Format::Instance, "instance", "instance", true),
    (Format::Semantic, "semantic", "semantic", true),
    (Format::Flow, "flow", "flow", true),
    (Format::Tracks, "tracks", "tracks.npz", true),
    (Format::Boxes, "boxes", "boxes.json", true),
    (Format::Coco, "coco", "coco.json", true),
    (Format::Kitti, "kitti", "kitti", true),
];

#[test]
fn each_format_keeps_its_name_and_file() {
    for (format, name, file, needs_camera) in RELEASED {
        assert_eq!((format.name(), format.file_name()), (name, file));
        assert_eq!(format.needs_camera(), needs_camera, "{name}");
        assert_eq!(format.to_string(), name);
        assert_eq!(format!(" {} ", name.to_uppercase()).parse(), Ok(format));
    }
    assert_eq!("usd".parse(), Ok(Format::Usdc));
    assert!("avi".parse::<Format>().unwrap_err().contains("`glb`"));
    assert_eq!(format!("{:?}", Format::UsdLayer), "UsdLayer");
}

#[test]
fn the_formats_keep_their_order() {
    let released = RELEASED.map(|(format, ..)| format);
    let listed = Format::ALL.iter().copied().filter(|format| released.contains(format));
    assert_eq!(listed.collect::<Vec<_>>(), released);
    assert!(released.is_sorted());
}

#[test]
fn a_clip_writes_each_format_that_needs_no_camera() {
    let clip = load(DROP).simulate(0).unwrap();
    let written = |format| {
        let mut bytes = Cursor::new(Vec::new());
        clip.write(format, &mut bytes).map(|()| bytes.into_inner())
    };
    for (format, magic) in [
        (Format::Glb, "glTF"),
        (Format::Gltf, "{"),
        (Format::Npz, "PK"),
        (Format::Parquet, "PAR1"),
        (Format::Usda, "#usda"),
        (Format::Usdc, "PXR-USDC"),
        (Format::Usdz, "PK"),
    ] {
        assert!(written(format).unwrap().starts_with(magic.as_bytes()), "{format}");
    }
    for (format, .., needs_camera) in RELEASED {
        assert!(!needs_camera || written(format).is_err(), "{format}");
    }
}
