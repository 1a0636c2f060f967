//! USD: the scene's own up axis, metres, and one time code for each frame.

mod binary;
mod cameras_and_lights;
mod estimate;
mod layer;
mod library;
mod material;
mod meshes;
mod motion;
mod overlays;
mod points;
mod text;

pub(super) use material::image_name;

use std::io::{self, Seek, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

pub use binary::write_binary;
pub use estimate::{binary_size, memory, text_size};
pub use library::images;
pub use motion::motion_layer;
pub use text::{sublayer_of, write_text};

use crate::animated::{AnimatedScene, Content, Node};
use crate::material::Image;
use crate::math::Pose;
use layer::{AttributeValue, Layer, Prim, Value};
use library::MaterialAndShapeLibrary;

/// Builds one layer.
struct UsdBuilder<'a> {
    scene: &'a AnimatedScene<'a>,
    shared: MaterialAndShapeLibrary<'a>,
    sky_name: fn(&Image) -> String,
}

pub fn build<'a>(scene: &'a AnimatedScene<'a>) -> io::Result<Layer<'a>> {
    build_with(scene, image_name)
}

fn build_with<'a>(
    scene: &'a AnimatedScene<'a>,
    sky_name: fn(&Image) -> String,
) -> io::Result<Layer<'a>> {
    let mut builder = UsdBuilder { scene, shared: MaterialAndShapeLibrary::default(), sky_name };
    let mut world = Prim::new("Xform", "World");
    // Its name is taken first, since paths into it are made as the rest is.
    world.adopt(Prim::new("Scope", library::MATERIALS));
    scene.roots.iter().for_each(|&root| _ = world.adopt(builder.prim(&scene.nodes[root])));
    builder.overlays()?.into_iter().for_each(|overlays| _ = world.adopt(overlays));
    let (materials, shapes) = builder.shared.into_prims();
    world.children[0].children = materials;
    let metadata = vec![
        ("defaultPrim", Value::token("World")),
        ("upAxis", Value::Token(format!("{:?}", scene.summary.up))),
        ("metersPerUnit", Value::Double(1.0)),
        ("startTimeCode", Value::Double(0.0)),
        ("endTimeCode", Value::Double((scene.clock.frames - 1) as f64)),
        ("timeCodesPerSecond", Value::Double(scene.clock.fps)),
        ("framesPerSecond", Value::Double(scene.clock.fps)),
    ];
    Ok(Layer { metadata, sublayer: None, prims: vec![world, shapes] })
}

/// A ZIP of the layer and its images, each stored as it is at a multiple of 64 bytes.
pub fn write_package(scene: &AnimatedScene, out: impl Write + Seek) -> io::Result<()> {
    // The layer's header is written last, and an archive's entry cannot be gone back into.
    let mut file = tempfile::tempfile()?;
    write_binary(&build_with(scene, material::name_in_package)?, io::BufWriter::new(&file))?;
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
    for image in library::all_images(&scene.summary) {
        let converted = image
            .is_radiance_hdr()
            .then(|| image.to_exr())
            .transpose()
            .map_err(io::Error::other)?;
        archive.start_file(material::name_in_package(image), options)?;
        archive.write_all(&converted.as_ref().unwrap_or(image).bytes)?;
    }
    archive.finish()?.flush()
}

impl<'a> UsdBuilder<'a> {
    /// With its content and its children.
    fn prim(&mut self, node: &'a Node<'a>) -> Prim<'a> {
        let mut prim = Prim::new("Xform", node.name);
        if let Some(instance) = self.scene.instance_of(node) {
            prim.set("string", "userProperties:label", Value::Text(instance.label.to_owned()));
            prim.set("bool", "userProperties:tracked", Value::Bool(instance.is_tracked));
        }
        match &node.content {
            Content::Group => {}
            Content::RigidMeshes(meshes) => self.rigid_meshes(&mut prim, node, meshes),
            Content::DeformedMesh(mesh) => self.deformed_mesh(&mut prim, node, mesh),
            Content::Points(points) => self.points(&mut prim, node, points),
            Content::Camera(optics) => cameras_and_lights::camera(&mut prim, optics),
            Content::Light(light) => cameras_and_lights::light(
                &mut prim,
                light,
                self.scene.summary.sky_pole(light),
                self.sky_name,
            ),
        }
        if !node.poses.is_empty() {
            key_poses(&mut prim, self.scene.local_poses(node).iter().copied());
            if let Some(scales) = &node.scales {
                prim.key(
                    "float3",
                    "xformOp:scale",
                    by_frame(scales.iter().copied().map(Value::vector)),
                );
            }
            prim.order_transforms();
        }
        node.children.iter().for_each(|&child| _ = prim.adopt(self.prim(&self.scene.nodes[child])));
        prim
    }

    fn every_frame(&self, value: impl Fn(usize) -> io::Result<Value> + 'a) -> AttributeValue<'a> {
        let times = (0..self.scene.clock.frames).map(|frame| frame as f64);
        AttributeValue::Samples(times.collect(), Box::new(value))
    }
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
