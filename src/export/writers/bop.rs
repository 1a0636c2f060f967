//! One scene of the BOP benchmark, with its models: millimetres, and OpenCV's axes.

use std::collections::{BTreeMap, HashMap};
use std::io;

use ::png::ColorType;
use serde_json::{Map, Value, json};

use crate::animated::{Instance, SceneSummary};
use crate::diag::{Diagnostic, Findings};
use crate::export::cameras::check;
use crate::export::object_model::{MILLIMETRES, ObjectModel};
use crate::export::png;
use crate::export::writer::{
    CameraFrame, CameraSequence, CreateFile, LayoutWriter, MemoryEstimate, OpenLayout, Writer,
    all_annotations, all_pixels, picture_memory, write_json,
};
use crate::format::Format;
use crate::math::{Vec3, rows};
use crate::render::{InstanceAnnotation, Mask};

/// An annotation's pose and counts as JSON values, which are held until the clip's end.
const JSON_BYTES: u64 = 4000;
/// Above every class id.
const FIRST_SHARD_ID: usize = 100_000;

pub struct BopWriter;

/// A shard has a shape of its own, so it cannot share the model of its class.
fn object_id(summary: &SceneSummary, at: usize) -> usize {
    let instance = &summary.instances[at];
    if instance.parent.is_some() { FIRST_SHARD_ID + at + 1 } else { instance.class.into() }
}

/// The tracked instances that have one shape all the time, each with its index.
fn objects<'a>(summary: &'a SceneSummary) -> impl Iterator<Item = (usize, &'a Instance<'a>)> {
    summary
        .instances
        .iter()
        .enumerate()
        .filter(|&(at, instance)| instance.is_tracked && summary.keeps_its_shape(at))
}

impl Writer for BopWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // Two masks that compress to a fiftieth, each with a header and a line in the report.
        let masks = all_pixels(summary) * summary.tracked().count() as u64 / 25
            + 1500 * all_annotations(summary);
        let models = ObjectModel::TRIANGLE_BYTES * summary.estimate().counts.mesh_triangles
            + 200_000 * summary.classes().len() as u64;
        51 * all_pixels(summary) / 10 + masks + models * summary.cameras.len() as u64
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::anything_tracked(summary, findings);
        check::images(summary, findings);
        check::no_distortion(Format::Bop, summary, findings);
        let mut tracked =
            summary.instances.iter().enumerate().filter(|(_, instance)| instance.is_tracked);
        if let Some((_, instance)) = tracked.find(|&(at, _)| !summary.keeps_its_shape(at)) {
            let text =
                format!("`bop` has only rigid models, so it gives no pose for `{}`", instance.name);
            findings.push(
                Diagnostic::warning(instance.span, text)
                    .hint("write `tracked: false`; it is still drawn, and hides others"),
            );
        }
        let mut first_of_class = HashMap::new();
        for (at, instance) in objects(summary).filter(|(_, it)| it.parent.is_none()) {
            let first = *first_of_class.entry(instance.label).or_insert(at);
            if !summary.has_same_shape(first, at) {
                let (other, label) = (summary.instances[first].name, instance.label);
                let text = format!(
                    "`bop` has one model for each label, and `{other}` and `{}` are `{label}` in two shapes",
                    instance.name
                );
                return findings.push(
                    Diagnostic::error(instance.span, text)
                        .hint("give each shape and size a `label` of its own")
                        .by_chance(),
                );
            }
        }
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate {
            resident: JSON_BYTES * all_annotations(summary),
            transient: picture_memory(summary, false),
        }
    }

    fn has_class_ids(&self) -> bool {
        true
    }
}

impl LayoutWriter for BopWriter {
    fn extensions(&self) -> &'static [&'static str] {
        &["png", "json", "ply"]
    }

    fn begin<'a>(&self, clip: CameraSequence<'a>) -> io::Result<Box<dyn OpenLayout + 'a>> {
        Ok(Box::new(BopScene {
            summary: clip.scene.summary,
            cameras: Map::new(),
            poses: Map::new(),
            counts: Map::new(),
        }))
    }
}

/// Each map has an entry for every frame so far.
struct BopScene<'a> {
    summary: &'a SceneSummary<'a>,
    cameras: Map<String, Value>,
    poses: Map<String, Value>,
    counts: Map<String, Value>,
}

fn in_millimetres(vector: Vec3) -> [f64; 3] {
    (vector * MILLIMETRES).into()
}

impl OpenLayout for BopScene<'_> {
    fn add(&mut self, frame: &CameraFrame, create: CreateFile) -> io::Result<()> {
        let (index, camera) = (frame.index(), &frame.visibility.frame.camera);
        png::write_picture(frame.picture()?, create(&format!("rgb/{index:06}.png"))?)?;
        let (depth, depth_scale) = quantized_depth(&frame.visibility.depth());
        png::write_ids(&depth, frame.size(), create(&format!("depth/{index:06}.png"))?)?;
        let view = json!({
            "cam_K": rows(camera.optics.intrinsics()).concat(),
            "cam_R_w2c": rows(camera.turn).concat(),
            "cam_t_w2c": in_millimetres(camera.in_camera_space(Vec3::zeros())),
            "depth_scale": depth_scale,
        });
        let (mut poses, mut counts) = (Vec::new(), Vec::new());
        let annotations =
            frame.annotations().iter().filter(|it| self.summary.keeps_its_shape(it.instance));
        for (at, annotation) in annotations.enumerate() {
            let (whole, visible) = (
                frame.visibility.amodal_mask(annotation.instance),
                frame.visibility.visible_mask(annotation),
            );
            for (folder, mask) in [("mask", whole), ("mask_visib", visible)] {
                write_mask(&mask, create(&format!("{folder}/{index:06}_{at:06}.png"))?)?;
            }
            poses.push(json!({
                "cam_R_m2c": rows(camera.turn * annotation.pose.rotation.to_rotation_matrix()).concat(),
                "cam_t_m2c": in_millimetres(camera.in_camera_space(annotation.pose.translation.vector)),
                "obj_id": object_id(self.summary, annotation.instance),
            }));
            counts.push(pixel_counts(frame, annotation));
        }
        for (map, entry) in [
            (&mut self.cameras, view),
            (&mut self.poses, poses.into()),
            (&mut self.counts, counts.into()),
        ] {
            map.insert(index.to_string(), entry);
        }
        Ok(())
    }

    fn finish(self: Box<Self>, create: CreateFile) -> io::Result<()> {
        let mut models = Map::new();
        let by_id: BTreeMap<usize, usize> =
            objects(self.summary).map(|(at, _)| (object_id(self.summary, at), at)).collect();
        for (id, instance) in by_id {
            let model = ObjectModel::new(self.summary.visible_parts(instance));
            model.write_ply(create(&format!("models/obj_{id:06}.ply"))?)?;
            let size = model.size;
            let facts = json!({
                "diameter": model.diameter(),
                "min_x": -size.x / 2.0, "min_y": -size.y / 2.0, "min_z": -size.z / 2.0,
                "size_x": size.x, "size_y": size.y, "size_z": size.z,
            });
            models.insert(id.to_string(), facts);
        }
        let files = [
            ("scene_camera", self.cameras),
            ("scene_gt", self.poses),
            ("scene_gt_info", self.counts),
            ("models/models_info", models),
        ];
        files
            .into_iter()
            .try_for_each(|(name, map)| write_json(&map.into(), create(&format!("{name}.json"))?))
    }
}

/// With the millimetres in a unit: a tenth, as in BOP's own synthetic sets, or the power of ten that reaches far enough.
fn quantized_depth(metres: &[f32]) -> (Vec<u16>, f64) {
    let farthest = f64::from(metres.iter().copied().fold(0.0, f32::max)) * MILLIMETRES;
    let mut unit = 0.1;
    while farthest / unit > f64::from(u16::MAX) {
        unit *= 10.0;
    }
    (
        metres
            .iter()
            .map(|&depth| (f64::from(depth) * MILLIMETRES / unit).round() as u16)
            .collect(),
        unit,
    )
}

fn write_mask(mask: &Mask, out: impl io::Write) -> io::Result<()> {
    let bytes = Vec::from_iter(mask.to_image().into_iter().map(|is_set| u8::from(is_set) * 255));
    png::write_bytes(&bytes, ColorType::Grayscale, &[], mask.image_size, out)
}

/// As BOP's toolkit does, the whole of an object includes what lies up to an image's size outside it.
fn pixel_counts(frame: &CameraFrame, annotation: &InstanceAnnotation) -> Value {
    let (all, whole_box) = frame.visibility.frame.extended_silhouette(annotation.instance);
    let visible_box = annotation.pixels.map(|ends| ends.map(|end| end.map(|at| at as i64)));
    let with_size = |ends: Option<[[i64; 2]; 2]>| {
        ends.filter(|_| annotation.visible > 0).map_or([-1; 4], |[min, max]| {
            [min[0], min[1], max[0] - min[0] + 1, max[1] - min[1] + 1]
        })
    };
    json!({
        "bbox_obj": with_size(whole_box),
        "bbox_visib": with_size(visible_box),
        "px_count_all": all,
        "px_count_valid": annotation.whole,
        "px_count_visib": annotation.visible,
        "visib_fract": annotation.visible as f64 / all.max(1) as f64,
    })
}
