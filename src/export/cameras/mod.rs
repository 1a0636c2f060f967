//! Each camera's folder: images and labels, rendered and written one frame at a time.

mod boxes;
mod check;
mod coco;
mod kitti;
mod names;
mod png;
mod tracks;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

pub use check::{CLASH_HINT, check, check_pictures, check_views, clash, memory, size};
pub use coco::{COCO_OPENING, merge_coco};
pub use names::camera_folders;
pub(super) use png::write_picture;

use super::npz;
use crate::format::Format;
use crate::model::Model;
use crate::recording::Recording;
use crate::render::{self, Annotation, Camera, Instance, RenderFrame, RenderScene, View};
use boxes::BoxesFile;
use coco::CocoFile;

pub const CAMERA_FILE: &str = "camera.json";

/// Writes those of `formats` that cameras make into `folder`, and lists the files from there.
pub fn write(
    formats: &[Format],
    model: &Model,
    recording: &Recording,
    folder: &Path,
    stop: &AtomicBool,
) -> io::Result<Vec<String>> {
    if !formats.iter().any(|format| format.needs_camera()) {
        return Ok(Vec::new());
    }
    let set = RenderScene::new(model, recording)?;
    let frames = model.imaging.render.frames.among(recording.frames);
    let mut files = Vec::new();
    for (camera, name) in render::cameras(model, recording).iter().zip(camera_folders(model)) {
        let folder = Folder { path: folder.join(&name), name, files: Vec::new() };
        files.extend(
            CameraRecorder { set: &set, camera, formats, frames: &frames }.write(folder, stop)?,
        );
    }
    files.sort_unstable();
    Ok(files)
}

/// The id of each label that a tracked thing has.
pub fn classes(model: &Model) -> BTreeMap<String, u16> {
    let tracked = render::things(model).into_iter().filter(|thing| thing.class > 0);
    tracked.map(|thing| (thing.tags.label.to_string(), thing.class)).collect()
}

struct CameraRecorder<'a> {
    set: &'a RenderScene<'a>,
    camera: &'a Camera,
    formats: &'a [Format],
    frames: &'a [usize],
}

struct Folder {
    path: PathBuf,
    name: String,
    files: Vec<String>,
}

impl Folder {
    fn create(&mut self, name: &str) -> io::Result<BufWriter<File>> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        self.files.push(format!("{}/{name}", self.name));
        Ok(BufWriter::with_capacity(1 << 16, File::create(path)?))
    }
}

impl CameraRecorder<'_> {
    fn wants(&self, format: Format) -> bool {
        self.formats.contains(&format)
    }

    fn write(&self, mut folder: Folder, stop: &AtomicBool) -> io::Result<Vec<String>> {
        let mut open = |format: Format| {
            self.wants(format).then(|| folder.create(format.file_name())).transpose()
        };
        let mut boxes = open(Format::Boxes)?.map(BoxesFile::new).transpose()?;
        let mut coco = open(Format::Coco)?.map(CocoFile::new).transpose()?;
        let skips = self.set.model.imaging.labelling.skip_frames_with_no_visible_tracked_mutables;
        let is_labelled = skips || boxes.is_some() || coco.is_some() || self.wants(Format::Kitti);
        let has_frames =
            self.formats.iter().any(|own| own.needs_camera() && *own != Format::Tracks);
        let mut stems = Map::new();
        for &frame in self.frames.iter().filter(|_| has_frames) {
            if stop.load(Ordering::Relaxed) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let shot = RenderFrame::new(self.set, frame, self.camera.at(frame))?;
            let view = View::new(&shot);
            let sightings = if is_labelled { view.sightings() } else { Vec::new() };
            if skips && sightings.iter().all(|own| own.visible == 0) {
                continue;
            }
            let stem = names::stem(self.set.model, &self.camera.name, frame, self.frames.len());
            self.write_frame(&view, &sightings, &stem, &mut folder)?;
            boxes.iter_mut().try_for_each(|file| file.add(&shot, &sightings))?;
            coco.iter_mut().try_for_each(|file| file.add(&view, &sightings, &stem))?;
            stems.insert(frame.to_string(), stem.into());
        }
        boxes.map(BoxesFile::finish).transpose()?;
        coco.map(|file| file.finish(self.set.model)).transpose()?;
        if self.wants(Format::Tracks) {
            let tracks = render::tracks(self.set, self.camera, self.frames)?;
            let arrays = tracks::arrays(tracks, self.set.recording.frames);
            npz::write(&arrays, folder.create(Format::Tracks.file_name())?)?;
        }
        let mut out = folder.create(CAMERA_FILE)?;
        writeln!(out, "{}", self.describe(stems))?;
        out.flush()?;
        Ok(folder.files)
    }

    fn write_frame(
        &self,
        view: &View,
        sightings: &[Annotation],
        stem: &str,
        folder: &mut Folder,
    ) -> io::Result<()> {
        let RenderFrame { frame, pinhole, set, .. } = view.shot;
        let (width, height) = (pinhole.width, pinhole.height);
        let has_next = frame + 1 < set.recording.frames;
        for &format in self.formats {
            let mut create =
                |extension| folder.create(&format!("{}/{stem}.{extension}", format.file_name()));
            match format {
                Format::Rgb => write_picture(
                    &render::picture(view, set.model.imaging.render.quality),
                    create("png")?,
                ),
                Format::Depth => npz::write_floats(&view.depth(), &[height, width], create("npy")?),
                Format::Normal => npz::write_floats(
                    view.normals().as_flattened(),
                    &[height, width, 3],
                    create("npy")?,
                ),
                Format::Flow if has_next => {
                    let flow = view.flow(&self.camera.at(frame + 1))?;
                    npz::write_floats(flow.as_flattened(), &[height, width, 2], create("npy")?)
                }
                Format::Instance => {
                    png::write_ids(&view.instances(), [width, height], create("png")?)
                }
                Format::Semantic => {
                    png::write_ids(&view.classes(), [width, height], create("png")?)
                }
                Format::Kitti => kitti::write(view.shot, sightings, create("txt")?),
                _ => Ok(()),
            }?;
        }
        Ok(())
    }

    /// `camera.json`. `stems` has the name of each frame's files, by its number.
    fn describe(&self, stems: Map<String, Value>) -> Value {
        fn rows<const N: usize>(matrix: nalgebra::SMatrix<f64, N, N>) -> Vec<Vec<f64>> {
            // Adding zero turns -0.0 into 0.0.
            matrix.row_iter().map(|row| row.iter().map(|entry| entry + 0.0).collect()).collect()
        }
        let (RenderScene { model, recording, things, .. }, first) = (self.set, self.camera.at(0));
        let by_name = |value: &dyn Fn(usize, &Instance) -> Option<Value>| -> Map<String, Value> {
            things
                .iter()
                .enumerate()
                .filter_map(|(at, own)| Some((own.name.to_owned(), value(at, own)?)))
                .collect()
        };
        let poses =
            (0..recording.frames).map(|frame| rows(self.camera.at(frame).world_to_camera()));
        json!({
            "name": &*self.camera.name,
            "width": first.width,
            "height": first.height,
            "K": rows(first.intrinsics()),
            "near": first.clip[0],
            "far": first.clip[1],
            "fps": model.clock.fps,
            "instances": by_name(&|at, _| Some((at + 1).into())),
            "labels": by_name(&|_, own| own.tags.tracked.then(|| (&*own.tags.label).into())),
            "classes": classes(model),
            "frames": stems,
            "world_to_camera": poses.collect::<Vec<_>>(),
        })
    }
}
