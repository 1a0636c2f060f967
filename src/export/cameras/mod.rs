//! Each camera's folder: images and labels, rendered and written one frame at a time.

pub mod check;
mod frame;
mod in_memory;
mod names;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use serde_json::{Map, Value, json};

pub use frame::{CameraFrame, CameraSequence};
pub use in_memory::render_arrays;
pub use names::camera_folders;

use super::writers::AnyWriter;
use crate::animated::{AnimatedScene, Instance, Optics};
use crate::format::Format;
use crate::math::rows;
use crate::render::{self, RenderScene};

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
        AnyWriter::Frame(_) | AnyWriter::Layout(_) => true,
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
    let (mut sinks, mut frame_writers, mut layouts) = (Vec::new(), Vec::new(), Vec::new());
    for &format in formats {
        match AnyWriter::of(format) {
            AnyWriter::Scene(_) => {}
            AnyWriter::Camera(writer) => {
                sinks.push(writer.begin(clip, folder.create(format.file_name())?)?);
            }
            AnyWriter::Frame(writer) => frame_writers.push((format.file_name(), writer)),
            AnyWriter::Layout(writer) => layouts.push((format.file_name(), writer.begin(clip)?)),
        }
    }
    let mut stems = Map::new();
    let wants_guides = frame_writers.iter().any(|(_, writer)| writer.wants_guides());
    let write_frame = |frame: &CameraFrame| {
        for (subfolder, writer) in frame_writers.iter().filter(|(_, writer)| writer.covers(frame)) {
            let name = format!("{subfolder}/{}.{}", frame.stem, writer.extension());
            writer.write(frame, &mut folder.create(&name)?)?;
        }
        for (subfolder, layout) in &mut layouts {
            layout.add(frame, &mut |name| folder.create(&format!("{subfolder}/{name}")))?;
        }
        stems.insert(frame.index().to_string(), frame.stem.clone().into());
        sinks.iter_mut().try_for_each(|sink| sink.add(frame))
    };
    if formats.iter().any(|&format| needs_frames(format)) {
        clip.each_frame(wants_guides, stop, progress, write_frame)?;
    }
    for (subfolder, layout) in layouts {
        layout.finish(&mut |name| folder.create(&format!("{subfolder}/{name}")))?;
    }
    sinks.into_iter().try_for_each(|sink| sink.finish())?;
    Ok(stems)
}

/// `camera.json`. `stems` has the name of each frame's files, by its number.
fn describe(
    CameraSequence { scene, camera, .. }: CameraSequence,
    stems: Map<String, Value>,
) -> Value {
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
    let parent = |instance: &Instance| Some((instance.name.to_owned(), instance.parent?.into()));
    let parents: Map<_, _> = summary.instances.iter().filter_map(parent).collect();
    if !parents.is_empty() {
        description["parents"] = parents.into();
    }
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
