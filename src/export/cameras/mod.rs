//! Each camera's folder: images and labels, rendered and written one frame at a time.

pub mod check;
mod names;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

pub use names::camera_folders;

use super::writer::{CameraFrame, CameraSequence};
use super::writers::AnyWriter;
use crate::animated::{AnimatedScene, Instance, Optics};
use crate::format::Format;
use crate::render::{self, RenderFrame, RenderScene, VisibilityBuffer};

pub const CAMERA_FILE: &str = "camera.json";

/// Writes those of `formats` that cameras make into `folder`, and lists the files from there.
/// The formats that are `present` have been written before.
pub fn write(
    formats: &[Format],
    present: &[Format],
    animated: &AnimatedScene,
    folder: &Path,
    stop: &AtomicBool,
    progress: &dyn Fn(f64),
) -> io::Result<Vec<String>> {
    if !formats.iter().any(|format| format.needs_camera()) {
        return Ok(Vec::new());
    }
    let scene = &RenderScene::new(animated)?;
    let frames = &scene.summary.imaging.render.frames.among(animated.clock.frames);
    let mut files = Vec::new();
    let cameras = render::cameras(animated);
    for (at, (camera, name)) in cameras.iter().zip(camera_folders(scene.summary)).enumerate() {
        let mut folder = CameraFolder { path: folder.join(&name), name, files: Vec::new() };
        let clip = CameraSequence { scene, camera, frames };
        let progress = &|share| progress((at as f64 + share) / cameras.len() as f64);
        let stems = write_camera(formats, clip, &mut folder, stop, progress)?;
        // One that lists the frames stays, since these formats may have rendered none.
        if !present.iter().any(|&format| needs_frames(format)) {
            let mut out = folder.create(CAMERA_FILE)?;
            writeln!(out, "{}", describe(clip, stems))?;
            out.flush()?;
        }
        files.extend(folder.files);
    }
    Ok(files)
}

struct CameraFolder {
    path: PathBuf,
    name: String,
    files: Vec<String>,
}

impl CameraFolder {
    fn create(&mut self, name: &str) -> io::Result<BufWriter<File>> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        self.files.push(format!("{}/{name}", self.name));
        super::create(&path)
    }
}

fn needs_frames(format: Format) -> bool {
    match AnyWriter::of(format) {
        AnyWriter::Scene(_) => false,
        AnyWriter::Camera(writer) => writer.needs_frames(),
        AnyWriter::Frame(_) => true,
    }
}

/// Gives the name of each frame's files, by its number.
fn write_camera(
    formats: &[Format],
    clip: CameraSequence,
    folder: &mut CameraFolder,
    stop: &AtomicBool,
    progress: &dyn Fn(f64),
) -> io::Result<Map<String, Value>> {
    let (mut sinks, mut frame_writers) = (Vec::new(), Vec::new());
    for &format in formats {
        match AnyWriter::of(format) {
            AnyWriter::Scene(_) => {}
            AnyWriter::Camera(writer) => {
                sinks.push(writer.begin(clip, folder.create(format.file_name())?)?);
            }
            AnyWriter::Frame(writer) => frame_writers.push((format.file_name(), writer)),
        }
    }
    let CameraSequence { scene, camera, frames } = clip;
    let labelling = &scene.summary.imaging.labelling;
    let mut stems = Map::new();
    let wants_guides = frame_writers.iter().any(|(_, writer)| writer.wants_guides());
    let renders = formats.iter().any(|&format| needs_frames(format));
    for (done, &index) in frames.iter().enumerate().filter(|_| renders) {
        progress(done as f64 / frames.len() as f64);
        if stop.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let posed = RenderFrame::new(scene, index, camera.at(index))?;
        let visibility = VisibilityBuffer::new(&posed);
        let stem = names::stem(scene.summary, &camera.name, index, frames.len());
        let frame = CameraFrame::new(camera, &visibility, stem, wants_guides);
        if labelling.skip_frames_with_no_visible_tracked_mutables
            && frame.annotations().iter().all(|annotation| annotation.visible == 0)
        {
            continue;
        }
        for (subfolder, writer) in frame_writers.iter().filter(|(_, writer)| writer.covers(&frame))
        {
            let name = format!("{subfolder}/{}.{}", frame.stem, writer.extension());
            writer.write(&frame, &mut folder.create(&name)?)?;
        }
        sinks.iter_mut().try_for_each(|sink| sink.add(&frame))?;
        stems.insert(index.to_string(), frame.stem.into());
    }
    sinks.into_iter().try_for_each(|sink| sink.finish())?;
    Ok(stems)
}

/// `camera.json`. `stems` has the name of each frame's files, by its number.
fn describe(
    CameraSequence { scene, camera, .. }: CameraSequence,
    stems: Map<String, Value>,
) -> Value {
    fn rows<const N: usize>(matrix: nalgebra::SMatrix<f64, N, N>) -> Vec<Vec<f64>> {
        // Adding zero turns -0.0 into 0.0.
        matrix.row_iter().map(|row| row.iter().map(|entry| entry + 0.0).collect()).collect()
    }
    let (summary, optics) = (scene.summary, &camera.optics);
    let id = |(instance, id): (&Instance, usize)| (instance.name.to_owned(), id.into());
    let label = |instance: &Instance| (instance.name.to_owned(), instance.label.into());
    let poses = (0..camera.poses.len()).map(|frame| rows(camera.at(frame).world_to_camera()));
    let mut description = json!({
        "name": &*camera.name,
        "width": optics.size[0],
        "height": optics.size[1],
        "K": rows(optics.intrinsics()),
        "near": optics.clip[0],
        "far": optics.clip[1],
        "fps": summary.clock.fps,
        "instances": summary.instances.iter().zip(1..).map(id).collect::<Map<_, _>>(),
        "labels": summary.tracked().map(label).collect::<Map<_, _>>(),
        "classes": summary.classes(),
        "frames": stems,
        "world_to_camera": poses.collect::<Vec<_>>(),
    });
    for (key, value) in lens_details(optics) {
        description[key] = value;
    }
    description
}

/// What a camera has beyond a pinhole's.
fn lens_details(optics: &Optics) -> impl Iterator<Item = (&'static str, Value)> {
    let details = [
        ("distortion", optics.distortion.map(|lens| lens.coefficients().into())),
        ("f_stop", optics.lens.map(|lens| lens.f_stop.into())),
        ("focus_distance", optics.lens.map(|lens| lens.focus_distance.into())),
        ("aperture_radius", optics.lens.map(|lens| lens.aperture_radius().into())),
        ("shutter", (optics.shutter > 0.0).then(|| optics.shutter.into())),
    ];
    details.into_iter().filter_map(|(key, value)| Some((key, value?)))
}
