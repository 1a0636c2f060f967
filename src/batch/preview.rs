//! Previews: one variant as a GIF or a sheet of frames, or many as a sheet with a frame of each.

use std::fs::File;
use std::io::{self, BufWriter};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::schedule::Workers;
use super::staging::replace_file;
use super::{BakeError, Batch, Options, Progress, Variants};
use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::{Findings, Severity, suggestion};
use crate::export::{self, ContactSheet, PreviewRenderer};
use crate::model::{Estimate, Model};
use crate::pipeline::SceneFile;
use crate::scene::FrameChoice;

/// The longest side of a preview.
const MAX_SIDE: usize = 8192;
const GIF_WIDTH: usize = 640;
const TILE_WIDTH: usize = 400;
const TILES: usize = 12;

/// How to make a preview. Start from `PreviewOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// Which frames, as in the scene's `render/frames`. By default all of them in a GIF, twelve on a
    /// sheet, and the last of each of many variants.
    pub frames: Option<String>,
    /// The camera's name. By default the scene's first, or else one that frames the action.
    pub camera: Option<String>,
    /// The width of a frame in pixels. By default 640 in a GIF and 400 on a sheet.
    pub width: Option<NonZeroUsize>,
    /// Its height. By default that which keeps the camera's shape.
    pub height: Option<NonZeroUsize>,
    /// How many tiles a sheet has in a row.
    pub columns: Option<NonZeroUsize>,
}

/// What a preview holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Previewed {
    /// The file.
    pub output: PathBuf,
    /// How many frames or tiles. With none, no file was written.
    pub pictures: usize,
    /// The indices of the variants that failed.
    pub failed: Vec<u64>,
}

struct Previewer<'a> {
    batch: Batch<'a>,
    preview: &'a PreviewOptions,
    output: &'a Path,
    frames: Option<FrameChoice>,
    /// That of one frame.
    size: [usize; 2],
}

/// Simulates and renders to `output`, which ends in `.gif` or `.png`. Of `options`, the variants,
/// `jobs`, `strict` and `stop` count. By default it shows the first variant.
///
/// # Errors
/// When the scene or the options are at fault, or the write fails.
pub fn preview(
    file: &SceneFile,
    output: &Path,
    options: &Options,
    preview: &PreviewOptions,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Previewed, BakeError> {
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["gif", "png"].contains(&extension.as_str()) {
        let text = format!("`{}` is neither a GIF nor a PNG", output.display());
        return Err(BakeError::input(
            text,
            "end it in `.gif` for an animation, or `.png` for a sheet",
        ));
    }
    let frames = preview.frames.as_ref().map(|text| {
        let text_of_error = || format!("`{text}` is no choice of frames");
        FrameChoice::parse(text).ok_or_else(|| BakeError::input(text_of_error(), FrameChoice::HINT))
    });
    let variants =
        if options.takes_the_scenes_variants() { Variants::Only(0) } else { options.variants };
    let options = &Options { variants, ..options.clone() };
    let batch =
        Batch { file, options, formats: Some(Vec::new()), progress, told: Mutex::default() };
    let (sample, indices) = batch.first_sound_variant(matches!(variants, Variants::Only(_)))?;
    batch.refuse_to_replace_an_input(output)?;
    let model = sample.model.as_ref().expect("a sound variant has a model");
    let is_gif = extension == "gif";
    let size = frame_size(model, preview, if is_gif { GIF_WIDTH } else { TILE_WIDTH })?;
    let previewer = Previewer { batch, preview, output, frames: frames.transpose()?, size };
    if previewer.frames.as_ref().is_some_and(|choice| choice.among(model.clock.frames).is_empty()) {
        let text = format!(
            "none of these frames is in the clip, whose last is {}",
            model.clock.frames - 1
        );
        return Err(BakeError::input(text, "frames count from 0; `last` is the last"));
    }
    let workers = Workers::new(options, Estimate::of(model).memory);
    match indices.count {
        1 => workers.run_one(|| previewer.of_one(options.first_index(), is_gif)),
        _ if is_gif => Err(BakeError::input(
            "a GIF shows one variant".to_owned(),
            "pick one with `--variant`, or end the name in `.png` for a sheet of them all",
        )),
        _ => previewer.of_many(&indices, &workers),
    }
}

fn frame_size(
    model: &Model,
    preview: &PreviewOptions,
    usual: usize,
) -> Result<[usize; 2], BakeError> {
    let summary = SceneSummary::new(model);
    let cameras = || summary.cameras.iter().map(|camera| (camera.name, camera.optics.size));
    let [across, down] = match &preview.camera {
        None => cameras().next().map_or([16, 9], |(_, size)| size),
        Some(name) => {
            cameras().find(|camera| camera.0 == name).map(|camera| camera.1).ok_or_else(|| {
                let hint = suggestion(name, cameras().map(|camera| camera.0));
                BakeError::input(format!("no camera is named `{name}`"), &hint)
            })?
        }
    };
    let width = preview.width.map_or(usual.min(usual * across / down).max(1), NonZeroUsize::get);
    let kept = (width.saturating_mul(down) / across).max(1);
    within_limit([width, preview.height.map_or(kept, NonZeroUsize::get)])
}

fn within_limit([width, height]: [usize; 2]) -> Result<[usize; 2], BakeError> {
    if width.max(height) > MAX_SIDE {
        let text =
            format!("the preview would be {width} x {height}, and the limit is {MAX_SIDE} a side");
        return Err(BakeError::input(text, "lower `--size`, or ask for fewer frames or variants"));
    }
    Ok([width, height])
}

impl Previewer<'_> {
    /// Simulates a variant, and hands it to `work` with the frames to show. `None` if it failed.
    fn with_renderer<T>(
        &self,
        index: u64,
        choose: impl FnOnce(usize) -> Vec<usize>,
        work: impl FnOnce(&PreviewRenderer, &Model, &[usize]) -> Result<T, BakeError>,
    ) -> Result<Option<T>, BakeError> {
        let unwritten = |error: io::Error| BakeError::write(self.output, &error);
        let simulated = self.batch.guarded(index, || {
            self.batch.simulate(index, |again| self.batch.prepare(index, again), &[])
        });
        let Some((prepared, Some(recording))) = simulated.flatten() else { return Ok(None) };
        let Some(model) = prepared.model.as_ref().filter(|_| !prepared.findings.has_errors())
        else {
            return Ok(None);
        };
        let scene = AnimatedScene::new(model, &recording);
        let renderer =
            PreviewRenderer::new(scene.played(), self.preview.camera.as_deref(), self.size)
                .map_err(unwritten)?;
        let frames = Some(choose(recording.frames)).filter(|frames| !frames.is_empty());
        let (frames, mut findings) =
            (frames.unwrap_or(vec![recording.frames - 1]), Findings::default());
        renderer.check(&frames, &mut findings).map_err(unwritten)?;
        if self.batch.options.strict {
            findings = findings.regraded(Severity::Warning, Severity::Error);
        }
        self.batch.tell(&findings, index);
        (!findings.has_errors()).then(|| work(&renderer, model, &frames)).transpose()
    }

    fn of_one(&self, index: u64, is_gif: bool) -> Result<Previewed, BakeError> {
        let choose = |frames: usize| match &self.frames {
            Some(choice) => choice.among(frames),
            None if is_gif || frames <= TILES => (0..frames).collect(),
            None => (0..TILES).map(|tile| tile * (frames - 1) / (TILES - 1)).collect(),
        };
        let pictures = self.with_renderer(index, choose, |renderer, model, frames| {
            (self.batch.progress)(Progress::Started(frames.len() as u64));
            let picture = |frame: usize| match self.batch.is_stopped() {
                true => Err(io::ErrorKind::Interrupted.into()),
                false => {
                    renderer.picture(frame).inspect(|_| (self.batch.progress)(Progress::Advanced))
                }
            };
            if is_gif {
                return self
                    .save(|out| export::write_animation(frames, model.clock.fps, picture, out));
            }
            let mut sheet = self.sheet(frames.len())?;
            self.save(|out| {
                for (at, &frame) in frames.iter().enumerate() {
                    sheet.paste(
                        at,
                        picture(frame)?,
                        &format!("{:.2} s", model.timeline.frame_time(frame)),
                    );
                }
                sheet.write(out).map(|()| frames.len())
            })
        })?;
        let failed = if pictures.is_some() { Vec::new() } else { vec![index] };
        Ok(Previewed { output: self.output.to_owned(), pictures: pictures.unwrap_or(0), failed })
    }

    fn of_many(&self, indices: &super::Indices, workers: &Workers) -> Result<Previewed, BakeError> {
        let tiles = indices.count.min(MAX_SIDE.pow(2) as u64) as usize;
        let state = Mutex::new((self.sheet(tiles)?, Vec::new()));
        let list: Vec<u64> = indices.iter().collect();
        (self.batch.progress)(Progress::Started(indices.count));
        workers.run(indices.iter(), indices.count, |index| {
            let choose = |frames: usize| {
                self.frames.iter().filter_map(|choice| choice.among(frames).pop()).collect()
            };
            let picture = self.with_renderer(index, choose, |renderer, _, frames| {
                renderer.picture(frames[0]).map_err(|error| BakeError::write(self.output, &error))
            })?;
            let (sheet, failed) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            match picture {
                Some(picture) => sheet.paste(
                    list.partition_point(|&other| other < index),
                    picture,
                    &index.to_string(),
                ),
                None => failed.push(index),
            }
            (self.batch.progress)(Progress::Advanced);
            Ok(())
        })?;
        let (sheet, mut failed) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        failed.sort_unstable();
        let pictures = tiles - failed.len();
        if pictures > 0 {
            self.save(|out| sheet.write(out))?;
        }
        Ok(Previewed { output: self.output.to_owned(), pictures, failed })
    }

    fn sheet(&self, tiles: usize) -> Result<ContactSheet, BakeError> {
        let columns = self
            .preview
            .columns
            .map_or_else(|| ContactSheet::columns(tiles), NonZeroUsize::get)
            .min(tiles);
        within_limit(ContactSheet::size(tiles, columns, self.size))?;
        Ok(ContactSheet::new(tiles, columns, self.size))
    }

    fn save<T>(
        &self,
        write: impl FnOnce(BufWriter<File>) -> io::Result<T>,
    ) -> Result<T, BakeError> {
        replace_file(self.output, |partial| {
            std::fs::create_dir_all(partial.parent().unwrap_or(Path::new("")))?;
            let written = write(BufWriter::new(File::create(partial)?))?;
            if self.batch.is_stopped() {
                Err(io::ErrorKind::Interrupted.into())
            } else {
                Ok(written)
            }
        })
    }
}
