//! The export stage: an animated scene to files.
//!
//! `writers/` has a file for each format. The other folders are the encoders that those share.

mod alembic;
mod cameras;
mod color_terms;
mod ffmpeg;
mod files;
mod gltf;
mod kubric_metadata;
mod merged_mesh;
mod npz;
mod object_model;
mod parquet;
mod png;
mod preflight;
mod preview;
mod rle;
mod usd;
mod vertex_animation;
mod writer;
mod writers;

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

pub use cameras::check::{CLASH_HINT, clash};
pub use cameras::render_arrays;
pub use files::{
    TWINS_FOLDER, claimed_files, formats_of, has_broken_link, in_listed_order, in_twin, is_picture,
    may_be_empty, opens_with, single_file_companions, single_file_extensions, single_file_format,
    write_folder,
};
pub use gltf::{SkinFits, spare_bones};
pub use preflight::{check, check_result, has_class_ids, memory, size};
pub use preview::{ContactSheet, PreviewRenderer, write_animation};
pub use writer::{Companion, DatasetMerger, MergeInputs};

use crate::animated::AnimatedScene;
use crate::format::Format;
use writers::{scene_writer, writer};

/// Writes a format that is one file for the whole variant.
pub fn write(format: Format, scene: &AnimatedScene, mut out: impl Write + Seek) -> io::Result<()> {
    single_file_writer(format)?.write(scene, &mut out)
}

/// Like `write`, for a file whose place is known.
pub fn write_file(format: Format, scene: &AnimatedScene, path: &Path) -> io::Result<SkinFits> {
    let folder = path.parent().unwrap_or(Path::new(""));
    std::fs::create_dir_all(folder)?;
    single_file_writer(format)?.write_in(folder, scene, &mut create(path)?)
}

fn single_file_writer(format: Format) -> io::Result<&'static dyn writer::SceneWriter> {
    let many = || format!("`{format}` is many files, so it is baked to a folder");
    scene_writer(format).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, many()))
}

/// The files that belong beside one of this format.
pub fn companions<'a>(format: Format, scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
    scene_writer(format).map_or(Ok(Vec::new()), |writer| writer.companions(scene))
}

/// What joins this format's files into one for the dataset, if anything does.
pub fn merger(format: Format) -> Option<&'static dyn DatasetMerger> {
    writer(format).merger()
}

pub fn create(path: &Path) -> io::Result<BufWriter<File>> {
    Ok(BufWriter::with_capacity(1 << 16, File::create(path)?))
}
