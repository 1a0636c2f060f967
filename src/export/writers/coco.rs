//! COCO's instance labels: a file for each camera of each variant, and those joined into one.
//!
//! Each annotation and image is on a line of its own, so joining needs no memory for the dataset.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::writer::{
    CameraFrame, CameraSequence, CameraWriter, DatasetMerger, MergeInputs, OpenCameraFile, Writer,
    all_annotations, mask_bytes,
};
use crate::export::{opens_with, rle};

/// How each of our COCO files starts.
const COCO_OPENING: &str = r#"{"info":{"description":"simkiln"},"licenses":[],"annotations":["#;

pub struct CocoWriter;

impl Writer for CocoWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        500 * all_annotations(summary) + mask_bytes(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::instance_ids(summary, findings);
        check::anything_tracked(summary, findings);
    }

    fn has_class_ids(&self) -> bool {
        true
    }

    fn merger(&self) -> Option<&dyn DatasetMerger> {
        Some(self)
    }
}

impl CameraWriter for CocoWriter {
    fn begin<'a>(
        &self,
        clip: CameraSequence<'a>,
        mut out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>> {
        write!(out, "{COCO_OPENING}")?;
        Ok(Box::new(CocoFile {
            summary: clip.scene.summary,
            out,
            annotations: 0,
            images: Vec::new(),
        }))
    }
}

impl DatasetMerger for CocoWriter {
    fn file_name(&self) -> &'static str {
        "coco.json"
    }

    fn is_ours(&self, path: &Path) -> Option<bool> {
        opens_with(path, COCO_OPENING)
    }

    fn merge(&self, dataset: &MergeInputs, out: BufWriter<File>) -> io::Result<()> {
        merge(dataset.folder, dataset.parts, out)
    }
}

struct CocoFile<'a> {
    summary: &'a SceneSummary<'a>,
    out: BufWriter<File>,
    annotations: u64,
    images: Vec<Value>,
}

impl OpenCameraFile for CocoFile<'_> {
    fn add(&mut self, frame: &CameraFrame) -> io::Result<()> {
        let (annotations, image) = (frame.annotations(), self.images.len() + 1);
        let size = frame.size();
        for (annotation, [min, max]) in annotations.iter().filter_map(|it| Some((it, it.pixels?))) {
            let (instance, id) =
                (&self.summary.instances[annotation.instance], annotation.instance as u16 + 1);
            self.annotations += 1;
            let fields = json!({
                "id": self.annotations,
                "image_id": image,
                "category_id": instance.class,
                "bbox": [min[0], min[1], max[0] - min[0] + 1, max[1] - min[1] + 1],
                "area": annotation.visible,
                "iscrowd": 0,
                "segmentation": rle::encode(&frame.visibility.visible_mask(annotation)),
                "name": instance.name,
                "instance": id,
            });
            row(&mut self.out, self.annotations, &instance.with_parent(fields))?;
        }
        let file_name = format!("rgb/{}.png", frame.stem);
        self.images.push(json!({
            "id": image, "file_name": file_name, "width": size[0], "height": size[1],
            "variant": self.summary.variant, "frame": frame.visibility.frame.index,
        }));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        write!(self.out, "\n],\"images\":[")?;
        self.images.iter().zip(1..).try_for_each(|(image, at)| row(&mut self.out, at, image))?;
        let mut categories: BTreeMap<u16, String> =
            self.summary.classes().into_iter().map(|(label, id)| (id, label)).collect();
        let listed =
            self.summary.imaging.labelling.classes.iter().flat_map(|classes| classes.iter());
        categories.extend((1..=u16::MAX).zip(listed.map(|label| label.to_string())));
        close(self.out, &categories)
    }
}

/// `number` counts from 1.
fn row(out: &mut impl Write, number: u64, value: &Value) -> io::Result<()> {
    write!(out, "{}\n{value}", if number > 1 { "," } else { "" })
}

fn close(mut out: impl Write, categories: &BTreeMap<u16, String>) -> io::Result<()> {
    write!(out, "\n],\"categories\":[")?;
    for ((id, name), number) in categories.iter().zip(1..) {
        row(&mut out, number, &json!({ "id": id, "name": name, "supercategory": name }))?;
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

/// Joins the files that `parts` names, each by its path from `top`, and numbers their rows anew.
fn merge(top: &Path, parts: &[String], mut out: impl Write) -> io::Result<()> {
    let (mut annotations, mut images, mut categories) = (0, 0, BTreeMap::new());
    write!(out, "{COCO_OPENING}")?;
    for part in parts {
        let before = images;
        each_row(&top.join(part), |section, mut value| {
            match section {
                0 => {
                    annotations += 1;
                    value["id"] = annotations.into();
                    value["image_id"] = (before + value["image_id"].as_u64().unwrap_or(0)).into();
                    return row(&mut out, annotations, &value);
                }
                1 => images += 1,
                _ => {
                    let name = value["name"].as_str().unwrap_or_default().to_owned();
                    categories.insert(value["id"].as_u64().unwrap_or(0) as u16, name);
                }
            }
            Ok(())
        })?;
    }
    write!(out, "\n],\"images\":[")?;
    images = 0;
    for part in parts {
        let folder = part.rsplit_once('/').map_or("", |(folder, _)| folder);
        each_row(&top.join(part), |section, mut value| {
            if section != 1 {
                return Ok(());
            }
            images += 1;
            value["id"] = images.into();
            value["file_name"] =
                format!("{folder}/{}", value["file_name"].as_str().unwrap_or_default()).into();
            row(&mut out, images, &value)
        })?;
    }
    close(out, &categories)
}

/// Gives each row with the number of its list: annotations, images, categories.
fn each_row(path: &Path, mut visit: impl FnMut(usize, Value) -> io::Result<()>) -> io::Result<()> {
    let changed = || {
        io::Error::other(format!(
            "`{}` is missing or damaged, so its variant must be baked again",
            path.display()
        ))
    };
    let mut lines = BufReader::new(File::open(path).map_err(|_| changed())?).lines();
    if lines.next().transpose()?.as_deref() != Some(COCO_OPENING) {
        return Err(changed());
    }
    let mut section = 0;
    for line in lines {
        match line?.trim_end_matches(',') {
            end if end.starts_with(']') => section += 1,
            text => visit(
                section,
                serde_json::from_str(text).map(Value::Object).map_err(|_| changed())?,
            )?,
        }
    }
    if section == 3 { Ok(()) } else { Err(changed()) }
}
