//! Small pictures of a few variants: from their own pictures, or else simulated and drawn again.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;

use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;

use crate::batch::manifest::folder_of;
use crate::batch::report::{RESOLVED_FILE, Report, Status};
use crate::batch::{Options, PreviewOptions, preview};
use crate::export;
use crate::math::evenly;
use crate::model::PHYSICS_VERSION;
use crate::pipeline::SceneFile;

/// The longer side, in pixels.
const SIDE: u32 = 192;

pub(super) struct Thumbnail {
    pub variant: u64,
    /// Its split, and the outcomes that happened.
    pub tags: Vec<String>,
    /// `None` if it has no picture, and its scene cannot be run again.
    pub jpeg: Option<Vec<u8>>,
}

/// Of the sound ones among `count` that are evenly spaced.
pub(super) fn of_some(folder: &Path, present: &BTreeSet<u64>, count: usize) -> Vec<Thumbnail> {
    let indices = Vec::from_iter(present.iter().copied());
    let thumbnail = |variant: u64| {
        let folder = folder_of(folder, variant);
        let report = Report::read(&folder).filter(|report| report.status == Status::Ok)?;
        let happened = report
            .outcomes
            .iter()
            .filter(|(_, outcome)| outcome.value)
            .map(|(name, _)| name.clone());
        let tags = report.split.iter().map(|split| split.to_string()).chain(happened).collect();
        let picture = stored(&folder, &report).or_else(|| drawn_again(&folder, &report));
        Some(Thumbnail { variant, tags, jpeg: picture.and_then(|picture| encoded(&picture)) })
    };
    evenly(count, indices.len()).into_iter().filter_map(|at| thumbnail(indices[at])).collect()
}

fn read(path: &Path) -> Option<RgbImage> {
    Some(image::open(path).ok()?.thumbnail(SIDE, SIDE).into_rgb8())
}

/// The last frame of the first camera.
fn stored(folder: &Path, report: &Report) -> Option<RgbImage> {
    let pictures = || report.files.iter().filter(|name| export::is_picture(name));
    let first = Path::new(pictures().next()?).parent();
    read(&folder.join(pictures().rfind(|name| Path::new(name).parent() == first)?))
}

fn drawn_again(folder: &Path, report: &Report) -> Option<RgbImage> {
    if report.physics_version != PHYSICS_VERSION {
        return None;
    }
    let file =
        SceneFile::load(folder.join(RESOLVED_FILE), &["render/quality=draft".to_owned()]).ok()?;
    let scratch = tempfile::tempdir().ok()?;
    let path = scratch.path().join("last.png");
    let how = PreviewOptions {
        frames: Some("last".to_owned()),
        width: NonZeroUsize::new(2 * SIDE as usize),
        ..PreviewOptions::default()
    };
    preview(&file, &path, &Options::default(), &how, &|_| ()).ok()?;
    read(&path)
}

fn encoded(picture: &RgbImage) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 85).encode_image(picture).ok()?;
    Some(bytes)
}
