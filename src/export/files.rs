//! Which files some formats make: in a variant's folder, or as a single file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::atomic::AtomicBool;
use std::{fs, io};

use walkdir::WalkDir;

use super::SkinFits;
use super::cameras::{self, CAMERA_FILE, camera_folders};
use super::writer::Companion;
use super::writers::{AnyWriter, scene_writer};
use crate::animated::{AnimatedScene, SceneSummary};
use crate::format::Format;

/// In a variant's folder. It has a folder like the variant's own for each twin.
pub const TWINS_FOLDER: &str = "twins";

/// For a file of a twin: the twin's name, and the file's path in its folder. A camera may be named
/// `twins` too, but no twin is named as a format's file is.
pub fn in_twin(name: &str) -> Option<(&str, &str)> {
    let parts = name.strip_prefix(TWINS_FOLDER)?.strip_prefix('/')?.split_once('/');
    parts.filter(|(twin, _)| Format::ALL.iter().all(|format| format.file_name() != *twin))
}

/// Writes a variant into `folder`, but for the formats that are `present` elsewhere, and gives the
/// paths of the files from there, with the fit of any skinned meshes. `progress` is told what share
/// of the images is done.
pub fn write_folder(
    formats: &[Format],
    present: &[Format],
    scene: &AnimatedScene,
    folder: &Path,
    stop: &AtomicBool,
    progress: &dyn Fn(f64),
) -> io::Result<(Vec<String>, SkinFits)> {
    let formats: Vec<Format> = formats.iter().copied().filter(|it| !present.contains(it)).collect();
    let (mut files, mut companions, mut fits) = (Vec::new(), BTreeMap::new(), SkinFits::new());
    for (format, writer) in
        formats.iter().filter_map(|&format| Some((format, scene_writer(format)?)))
    {
        let mut out = super::create(&folder.join(format.file_name()))?;
        fits.extend(writer.write_in(folder, scene, &mut out)?);
        files.push(format.file_name().to_owned());
        companions.extend(writer.companions(scene)?);
    }
    for (name, bytes) in companions {
        fs::write(folder.join(&name), bytes)?;
        files.push(name);
    }
    files.extend(cameras::write(&formats, present, scene, folder, stop, progress)?);
    Ok((files, fits))
}

/// A variant's files, each once: those of the whole scene, those of cameras, and then the rest.
pub fn in_listed_order(files: impl Iterator<Item = String>) -> Vec<String> {
    let rank = |name: &str| match format_of(name).filter(|_| !name.contains('/')) {
        Some(format) => (0, Some(format)),
        None => (if name.contains('/') { 1 } else { 2 }, None),
    };
    let ranked: BTreeSet<_> = files.map(|name| (rank(&name), name)).collect();
    ranked.into_iter().map(|(_, name)| name).collect()
}

/// The formats that made these files of a variant, in order.
pub fn formats_of(files: &[String]) -> Vec<Format> {
    let formats: BTreeSet<Format> = files.iter().filter_map(|name| format_of(name)).collect();
    formats.into_iter().collect()
}

fn format_of(name: &str) -> Option<Format> {
    let name = in_twin(name).map_or(name, |(_, inner)| inner);
    let in_camera = name.split('/').nth(1);
    let made_it = |format: &Format| match format.needs_camera() {
        true => in_camera == Some(format.file_name()),
        false => name == format.file_name(),
    };
    Format::ALL.iter().copied().find(made_it)
}

/// Whether a variant's own file of this name is a shaded picture.
pub fn is_picture(name: &str) -> bool {
    in_twin(name).is_none()
        && ["/rgb/", "/yolo/images/", "/kubric/rgba_"].iter().any(|part| name.contains(part))
}

/// Whether one of a variant's files names another that is not where it says.
pub fn has_broken_link(files: &[String], folder: &Path) -> bool {
    let writer = |name: &str| scene_writer(format_of(name)?);
    files.iter().any(|name| writer(name).is_some_and(|it| it.has_broken_link(&folder.join(name))))
}

/// Whether a variant's file of this name can be sound with no bytes in it.
pub fn may_be_empty(name: &str) -> bool {
    matches!(format_of(name).map(AnyWriter::of), Some(AnyWriter::Frame(writer)) if writer.may_be_empty())
}

/// Whether a file starts with `opening`, or is what a power cut may leave of one that did: a part
/// of it, and zeros. `None` if there is no such file, or it is empty.
pub fn opens_with(path: &Path, opening: &str) -> Option<bool> {
    let mut start = Vec::new();
    fs::File::open(path).ok()?.take(opening.len() as u64).read_to_end(&mut start).ok()?;
    let agrees = |(&found, expected): (&u8, u8)| found == expected || found == 0;
    (!start.is_empty()).then(|| start.iter().zip(opening.bytes()).all(agrees))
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
                    in_cameras.flat_map(|name| files_in(folder, name, &[writer.extension()], 1)),
                );
            }
            AnyWriter::Layout(writer) => {
                names.extend(
                    in_cameras.flat_map(|name| files_in(folder, name, writer.extensions(), 2)),
                );
            }
        }
    }
    names
}

/// The files with these extensions up to `depth` below the subfolder `name`, or `name` itself if
/// that is no folder.
fn files_in(folder: &Path, name: String, extensions: &[&str], depth: usize) -> Vec<String> {
    if !folder.join(&name).is_dir() {
        return vec![name];
    }
    let entries =
        WalkDir::new(folder.join(name)).min_depth(1).max_depth(depth).into_iter().flatten();
    let names = entries.filter_map(|entry| {
        Some(entry.path().strip_prefix(folder).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))
    });
    names
        .filter(|file| file.rsplit_once('.').is_some_and(|(_, end)| extensions.contains(&end)))
        .collect()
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
    extension
        .parse()
        .ok()
        .filter(|&format| scene_writer(format).is_some_and(|writer| writer.stands_alone()))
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
