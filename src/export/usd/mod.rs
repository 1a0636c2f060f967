//! USD: the scene's own up axis, metres, and one time code for each frame.

mod binary;
mod bodies;
mod cameras_and_lights;
mod layer;
mod library;
mod motion;
mod particles;
mod text;

use std::io::{self, Seek, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

pub use binary::write_binary;
pub use library::images;
pub use motion::motion_layer;
pub use text::write_text;

use crate::drawing::Changes;
use crate::math::Pose;
use crate::model::{Model, Tags};
use crate::recording::Recording;
use layer::{Layer, Prim, Value};
use library::Library;

struct Exporter<'a> {
    model: &'a Model,
    recording: &'a Recording,
    changes: std::rc::Rc<Changes>,
    library: Library<'a>,
}

pub fn scene<'a>(model: &'a Model, recording: &'a Recording) -> io::Result<Layer<'a>> {
    let mut exporter = Exporter {
        model,
        recording,
        changes: Changes::new(model, recording).into(),
        library: Library::new(model),
    };
    let mut world = Prim::new("Xform", "World");
    // Its name is taken first, since paths into it are made as the rest is.
    world.adopt(Prim::new("Scope", library::MATERIALS));
    exporter.rigid_bodies(&mut world);
    (0..model.soft_bodies.len()).for_each(|at| _ = world.adopt(exporter.soft_body(at)));
    (0..model.particles.len()).for_each(|at| _ = world.adopt(exporter.particles(at)));
    model.cameras_and_lights.iter().zip(&recording.cameras_and_lights).for_each(
        |(mounted, poses)| _ = world.adopt(cameras_and_lights::camera_or_light(mounted, poses)),
    );
    exporter.overlays()?.into_iter().for_each(|overlays| _ = world.adopt(overlays));
    let (materials, shapes) = exporter.library.into_prims();
    world.children[0].children = materials;
    let metadata = vec![
        ("defaultPrim", Value::token("World")),
        ("upAxis", Value::Token(format!("{:?}", model.up))),
        ("metersPerUnit", Value::Double(1.0)),
        ("startTimeCode", Value::Double(0.0)),
        ("endTimeCode", Value::Double((recording.frames - 1) as f64)),
        ("timeCodesPerSecond", Value::Double(model.clock.fps)),
        ("framesPerSecond", Value::Double(model.clock.fps)),
    ];
    Ok(Layer { metadata, sublayer: None, prims: vec![world, shapes] })
}

/// A ZIP of the layer and its images, each stored as it is at a multiple of 64 bytes.
pub fn write_package(
    layer: &Layer,
    images: &[(String, &[u8])],
    out: impl Write + Seek,
) -> io::Result<()> {
    // The layer's header is written last, and an archive's entry cannot be gone back into.
    let mut file = tempfile::tempfile()?;
    write_binary(layer, io::BufWriter::new(&file))?;
    if file.stream_position()? >= u64::from(u32::MAX) {
        return Err(io::Error::other("a USDZ cannot pass 4 GiB; write `usdc`"));
    }
    file.rewind()?;
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::DEFAULT)
        .with_alignment(64);
    let mut archive = ZipWriter::new(out);
    archive.start_file("scene.usdc", options)?;
    io::copy(&mut file, &mut archive)?;
    for (name, bytes) in images {
        archive.start_file(name, options)?;
        archive.write_all(bytes)?;
    }
    archive.finish()?.flush()
}

/// A mutable's prim.
fn tagged<'a>(name: &str, tags: &Tags) -> Prim<'a> {
    let mut prim = Prim::new("Xform", name);
    prim.set("string", "userProperties:label", Value::Text(tags.label.to_string()));
    prim.set("bool", "userProperties:tracked", Value::Bool(tags.tracked));
    prim
}

/// The time code of each frame, with a value for it.
fn by_frame(values: impl Iterator<Item = Value>) -> impl Iterator<Item = (f64, Value)> {
    (0..).map(f64::from).zip(values)
}

fn key_poses(prim: &mut Prim, poses: impl Iterator<Item = Pose> + Clone) {
    prim.key(
        "double3",
        "xformOp:translate",
        by_frame(poses.clone().map(|pose| Value::Position(pose.translation.vector))),
    );
    // USD takes the arc cosine of w, which in single precision loses turns under 0.02°.
    prim.key("quatd", "xformOp:orient", by_frame(poses.map(|pose| Value::Rotation(pose.rotation))));
}
