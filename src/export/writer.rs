//! What a row of the table of outputs must be able to do.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use super::SkinFits;
pub use super::cameras::{CameraFrame, CameraSequence};
use crate::animated::{AnimatedScene, Array, Optics, SceneSummary, Table};
use crate::diag::Findings;
use crate::material::Slot;
use crate::render::Film;

pub trait SeekWrite: Write + Seek {}
impl<T: Write + Seek> SeekWrite for T {}

/// A file that belongs beside another: its name and its bytes.
pub type Companion<'a> = (String, Cow<'a, [u8]>);

/// What every writer tells before anything is simulated.
pub trait Writer: Sync {
    /// The most bytes that its files take for one variant. A size that does not follow from the
    /// format is an upper bound on what `benches/estimates.py` measures.
    fn size(&self, summary: &SceneSummary) -> u64;

    /// Says what it cannot hold, or would leave out.
    fn check(&self, _summary: &SceneSummary, _findings: &mut Findings) {}

    /// Says what it cannot hold that only the simulation could show.
    fn check_result(&self, _scene: &AnimatedScene, _findings: &mut Findings) {}

    /// What it needs besides the recording and one rendered frame.
    fn memory(&self, _summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::default()
    }

    /// Whether its files hold class ids, which must then agree across a dataset.
    fn has_class_ids(&self) -> bool {
        false
    }

    /// How the files of all variants are joined into one, if they are.
    fn merger(&self) -> Option<&dyn DatasetMerger> {
        None
    }
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct MemoryEstimate {
    /// Held for as long as the variant is written.
    pub resident: u64,
    /// Held for a while, and never together with another writer's.
    pub transient: u64,
}

impl MemoryEstimate {
    pub fn transient(transient: u64) -> MemoryEstimate {
        MemoryEstimate { resident: 0, transient }
    }
}

/// Writes one file for a variant.
pub trait SceneWriter: Writer {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()>;

    /// For a file that will lie in `folder`, and so can name other files by relative paths. It gives
    /// what the report says of any meshes that it skinned.
    fn write_in(
        &self,
        _folder: &Path,
        scene: &AnimatedScene,
        out: &mut dyn SeekWrite,
    ) -> io::Result<SkinFits> {
        self.write(scene, out).map(|()| SkinFits::new())
    }

    /// Whether its file at `path` names another that is not where it says, as after a move.
    fn has_broken_link(&self, _path: &Path) -> bool {
        false
    }

    fn companions<'a>(&self, _scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
        Ok(Vec::new())
    }

    /// Those of its companions that are not named by their content.
    fn fixed_companions(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether its file is of use without its fixed companions, and so may be asked for as a single file.
    fn stands_alone(&self) -> bool {
        true
    }

    /// What a single file of it may end in, besides its own names, if it alone is asked for.
    fn other_extensions(&self) -> &'static [&'static str] {
        &[]
    }
}

/// Writes a file for each frame of each camera.
pub trait FrameWriter: Writer {
    fn extension(&self) -> &'static str;

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()>;

    /// Whether a frame in which nothing is seen gets an empty file.
    fn may_be_empty(&self) -> bool {
        false
    }

    /// Whether it reads the film's albedo and normal.
    fn wants_guides(&self) -> bool {
        false
    }

    /// Whether this frame gets a file.
    fn covers(&self, _frame: &CameraFrame) -> bool {
        true
    }
}

/// Writes one file for each camera.
pub trait CameraWriter: Writer {
    fn begin<'a>(
        &self,
        clip: CameraSequence<'a>,
        out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>>;

    /// What its file holds, if that is arrays that take no rendered frame.
    fn arrays(&self, _clip: CameraSequence) -> io::Result<Option<Vec<Array<'static>>>> {
        Ok(None)
    }

    /// Whether its sink wants the rendered frames.
    fn needs_frames(&self) -> bool {
        true
    }
}

/// A camera's file while it is being written.
pub trait OpenCameraFile {
    fn add(&mut self, frame: &CameraFrame) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// Writes a folder of many kinds of file for each camera.
pub trait LayoutWriter: Writer {
    /// Those of the files that it writes. Any other file in its folder is the user's.
    fn extensions(&self) -> &'static [&'static str];

    fn begin<'a>(&self, clip: CameraSequence<'a>) -> io::Result<Box<dyn OpenLayout + 'a>>;
}

/// A camera's folder of one layout while it is being written.
pub trait OpenLayout {
    fn add(&mut self, frame: &CameraFrame, create: CreateFile) -> io::Result<()>;

    fn finish(self: Box<Self>, create: CreateFile) -> io::Result<()>;
}

/// Makes a file, by its path in a layout's folder.
pub type CreateFile<'a> = &'a mut dyn FnMut(&str) -> io::Result<BufWriter<File>>;

/// Joins the files of one format into one for the whole dataset.
pub trait DatasetMerger {
    /// In the dataset's folder.
    fn file_name(&self) -> &'static str;

    /// What the path of each of its parts ends in, if that is not the format's own file.
    fn part_name(&self) -> Option<&'static str> {
        None
    }

    /// Whether simkiln wrote the file at `path`. `None` if there is nothing there to lose.
    fn is_ours(&self, path: &Path) -> Option<bool>;

    fn merge(&self, dataset: &MergeInputs, out: BufWriter<File>) -> io::Result<()>;
}

/// An output folder, as a merger sees it.
pub struct MergeInputs<'a> {
    pub folder: &'a Path,
    /// The format's file in each variant, as a path from the folder.
    pub parts: &'a [String],
    /// Makes a table with a row for each variant's report.
    pub reports: &'a dyn Fn() -> Table,
}

pub fn pixels(optics: &Optics) -> u64 {
    (optics.size[0] * optics.size[1]) as u64
}

/// The decoded images that pictures need, and the largest camera's film.
pub fn picture_memory(summary: &SceneSummary, wants_guides: bool) -> u64 {
    let surfaces = summary.images(Slot::is_rendered).into_iter().map(|image| image.memory());
    let skies = summary.skies().map(|(.., image)| image.sky_memory());
    let films = summary.cameras.iter().map(|camera| Film::memory(camera.optics.size, wants_guides));
    surfaces.chain(skies).chain(films.max()).sum()
}

/// How many frames get images.
pub fn imaged_frames(summary: &SceneSummary) -> u64 {
    summary.imaging.render.frames.among(summary.clock.frames).len() as u64
}

/// In all the images of all cameras.
pub fn all_pixels(summary: &SceneSummary) -> u64 {
    imaged_frames(summary)
        * summary.cameras.iter().map(|camera| pixels(&camera.optics)).sum::<u64>()
}

/// All the images' masks once compressed, even those of a fine spray of particles.
pub fn mask_bytes(summary: &SceneSummary) -> u64 {
    all_pixels(summary) / 4
}

/// The most that all the images of all cameras can have.
pub fn all_annotations(summary: &SceneSummary) -> u64 {
    imaged_frames(summary) * (summary.cameras.len() * summary.tracked().count()) as u64
}

/// For a camera's file that is the arrays of `writer`.
pub fn open_arrays<'a>(
    writer: &'static dyn CameraWriter,
    clip: CameraSequence<'a>,
    out: BufWriter<File>,
) -> Box<dyn OpenCameraFile + 'a> {
    Box::new(ArraysFile { writer, clip, out })
}

struct ArraysFile<'a> {
    writer: &'static dyn CameraWriter,
    clip: CameraSequence<'a>,
    out: BufWriter<File>,
}

impl OpenCameraFile for ArraysFile<'_> {
    fn add(&mut self, _: &CameraFrame) -> io::Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        super::npz::write(&self.writer.arrays(self.clip)?.unwrap_or_default(), self.out)
    }
}

/// A line of JSON as a whole file.
pub fn write_json(value: &serde_json::Value, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "{value}")?;
    out.flush()
}
