//! Pictures with a polygon for each instance that shows, as Ultralytics' YOLO reads them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use crate::animated::SceneSummary;
use crate::diag::{Diagnostic, Findings, Span};
use crate::export::cameras::check;
use crate::export::writer::{
    CameraFrame, CameraSequence, CreateFile, DatasetMerger, LayoutWriter, MemoryEstimate,
    MergeInputs, OpenLayout, Writer, all_annotations, all_pixels, picture_memory,
};
use crate::export::{opens_with, png};
use crate::yaml;

const OPENING: &str = "# Written by simkiln.\n";
const DATA_FILE: &str = "data.yaml";

pub struct YoloWriter;

/// `data.yaml`, and the dataset's `yolo.yaml`.
#[derive(Default, Deserialize)]
struct DataFile {
    names: Vec<String>,
    /// The folders of pictures in each split.
    #[serde(flatten)]
    splits: BTreeMap<String, Vec<String>>,
}

impl DataFile {
    fn write(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, "{OPENING}")?;
        for (key, items) in [("names", &self.names)]
            .into_iter()
            .chain(self.splits.iter().map(|(key, items)| (&**key, items)))
        {
            // What JSON quotes, YAML reads as text.
            writeln!(out, "{}:", json!(key))?;
            items.iter().try_for_each(|item| writeln!(out, "- {}", json!(item)))?;
        }
        out.flush()
    }
}

impl Writer for YoloWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // A picture as noise, and an outline that turns at one pixel in ten.
        5 * all_pixels(summary) + 500 * all_annotations(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        if summary.imaging.labelling.classes.is_none() {
            let error = Diagnostic::error(
                Span::Nowhere,
                "`yolo` numbers its classes from 0, so it needs a list of them",
            );
            findings.push(error.hint("list every label, as in `classes: [cube, sphere]`"));
        }
        if let Some(split) = summary.split.filter(|split| !["train", "val", "test"].contains(split))
        {
            let warning = Diagnostic::warning(
                Span::Nowhere,
                format!("YOLO's trainers pass over the split `{split}`"),
            );
            findings.push(warning.hint("name the splits `train`, `val` and `test`"));
        }
        check::anything_tracked(summary, findings);
        check::images(summary, findings);
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(picture_memory(summary, false))
    }

    fn has_class_ids(&self) -> bool {
        true
    }

    fn merger(&self) -> Option<&dyn DatasetMerger> {
        Some(self)
    }
}

impl LayoutWriter for YoloWriter {
    fn extensions(&self) -> &'static [&'static str] {
        &["png", "txt", "yaml"]
    }

    fn begin<'a>(&self, clip: CameraSequence<'a>) -> io::Result<Box<dyn OpenLayout + 'a>> {
        Ok(Box::new(YoloFolder(clip.scene.summary)))
    }
}

struct YoloFolder<'a>(&'a SceneSummary<'a>);

impl OpenLayout for YoloFolder<'_> {
    fn add(&mut self, frame: &CameraFrame, create: CreateFile) -> io::Result<()> {
        png::write_picture(frame.picture()?, create(&format!("images/{}.png", frame.stem))?)?;
        let (mut out, [width, height]) =
            (create(&format!("labels/{}.txt", frame.stem))?, frame.size());
        for annotation in frame.annotations().iter().filter(|annotation| annotation.visible > 0) {
            write!(out, "{}", self.0.instances[annotation.instance].class - 1)?;
            for [x, y] in frame.visibility.visible_mask(annotation).polygon() {
                write!(out, " {:.6} {:.6}", x as f64 / width as f64, y as f64 / height as f64)?;
            }
            writeln!(out)?;
        }
        out.flush()
    }

    fn finish(self: Box<Self>, create: CreateFile) -> io::Result<()> {
        let classes = self.0.imaging.labelling.classes.iter().flat_map(|classes| classes.iter());
        // Training needs both.
        let splits = self.0.split.map_or(vec!["train", "val"], |split| vec![split]);
        let splits = splits.into_iter().map(|split| (split.to_owned(), vec!["images".to_owned()]));
        DataFile {
            names: classes.map(|class| class.to_string()).collect(),
            splits: splits.collect(),
        }
        .write(create(DATA_FILE)?)
    }
}

impl DatasetMerger for YoloWriter {
    fn file_name(&self) -> &'static str {
        "yolo.yaml"
    }

    fn part_name(&self) -> Option<&'static str> {
        Some("yolo/data.yaml")
    }

    fn is_ours(&self, path: &Path) -> Option<bool> {
        opens_with(path, OPENING)
    }

    fn merge(&self, dataset: &MergeInputs, out: BufWriter<File>) -> io::Result<()> {
        let mut whole = DataFile::default();
        for part in dataset.parts {
            let read = fs::read_to_string(dataset.folder.join(part))
                .ok()
                .and_then(|text| DataFile::deserialize(yaml::read_back(&text)?).ok());
            let damaged = || {
                io::Error::other(format!(
                    "`{part}` is missing or damaged, so its variant must be baked again"
                ))
            };
            let DataFile { names, splits } = read.ok_or_else(damaged)?;
            whole.names = names;
            for split in splits.into_keys() {
                whole
                    .splits
                    .entry(split)
                    .or_default()
                    .push(format!("{}images", part.trim_end_matches(DATA_FILE)));
            }
        }
        whole.write(out)
    }
}
