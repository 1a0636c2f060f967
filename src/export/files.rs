//! Which files some formats make: in a variant's folder, or as a single file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::{fs, io};

use super::cameras::{self, CAMERA_FILE, camera_folders};
use super::writer::Companion;
use super::writers::{AnyWriter, scene_writer};
use crate::animated::{AnimatedScene, SceneSummary};
use crate::format::Format;

/// Writes a variant into `folder`. It gives the paths from there of the formats' files, and the
/// companions that are still to be written, by name.
pub fn write_folder<'a>(
    formats: &[Format],
    scene: &AnimatedScene<'a>,
    folder: &Path,
    stop: &AtomicBool,
) -> io::Result<(Vec<String>, Vec<Companion<'a>>)> {
    let (mut files, mut companions) = (Vec::new(), BTreeMap::new());
    for (format, writer) in
        formats.iter().filter_map(|&format| Some((format, scene_writer(format)?)))
    {
        writer.write(scene, &mut super::create(&folder.join(format.file_name()))?)?;
        files.push(format.file_name().to_owned());
        companions.extend(writer.companions(scene)?);
    }
    files.extend(cameras::write(formats, scene, folder, stop)?);
    Ok((files, companions.into_iter().collect()))
}

/// The files in a variant's folder that writing these formats could replace. A variant with no
/// `summary` has no cameras.
pub fn claimed_files(
    formats: &[Format],
    summary: Option<&SceneSummary>,
    folder: &Path,
) -> Vec<String> {
    let renders = formats.iter().any(|format| format.needs_camera());
    let cameras = summary.filter(|_| renders).map(camera_folders).unwrap_or_default();
    let mut names: Vec<String> =
        cameras.iter().map(|camera| format!("{camera}/{CAMERA_FILE}")).collect();
    for &format in formats {
        let in_cameras = cameras.iter().map(|camera| format!("{camera}/{}", format.file_name()));
        match AnyWriter::of(format) {
            AnyWriter::Scene(writer) => {
                let companions = writer.fixed_companions().iter().copied();
                names.extend([format.file_name()].into_iter().chain(companions).map(str::to_owned));
            }
            AnyWriter::Camera(_) => names.extend(in_cameras),
            AnyWriter::Frame(writer) => {
                names.extend(
                    in_cameras.flat_map(|name| frames_in(folder, name, writer.extension())),
                );
            }
        }
    }
    names
}

/// The files with this extension in the subfolder `name`, or `name` itself if that is no folder.
fn frames_in(folder: &Path, name: String, extension: &str) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder.join(&name)) else { return vec![name] };
    let files = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let frames =
        files.filter(|file| file.rsplit_once('.').is_some_and(|(_, end)| end == extension));
    frames.map(|frame| format!("{name}/{frame}")).collect()
}

/// The format of the one file that `output` names, if it names one.
pub fn single_file_format(output: &Path, asked: Option<&[Format]>) -> Option<Format> {
    let extension = output.extension()?.to_str()?;
    if let Some(&[only]) = asked
        && let Some(writer) = scene_writer(only)
        && writer.other_extensions().iter().any(|other| extension.eq_ignore_ascii_case(other))
    {
        return Some(only);
    }
    extension.parse().ok().filter(|format: &Format| !format.needs_camera())
}

/// The formats that a file's extension is enough to ask for.
pub fn single_file_extensions() -> impl Iterator<Item = &'static str> {
    let ends_in_its_name = |format: &&Format| {
        !format.needs_camera() && format.file_name().ends_with(&format!(".{format}"))
    };
    Format::ALL.iter().filter(ends_in_its_name).map(|format| format.name())
}

/// Only those that are named by their content. A fixed name might be that of a user's file.
pub fn single_file_companions<'a>(
    format: Format,
    scene: &AnimatedScene<'a>,
) -> io::Result<Vec<Companion<'a>>> {
    let fixed = scene_writer(format).map_or(&[][..], |writer| writer.fixed_companions());
    let mut companions = super::companions(format, scene)?;
    companions.retain(|(name, _)| !fixed.contains(&name.as_str()));
    Ok(companions)
}
