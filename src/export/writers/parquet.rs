//! The rigid states and the contacts as tables, and the dataset's reports as one more.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use crate::animated::{AnimatedScene, GeometrySummary, SceneSummary};
use crate::export::opens_with;
use crate::export::parquet::write_table;
use crate::export::writer::{
    Companion, DatasetMerger, MemoryEstimate, MergeInputs, SceneWriter, SeekWrite, Writer,
};

/// How a Parquet file starts and ends.
const MAGIC: &str = "PAR1";
const CONTACTS_FILE: &str = "contacts.parquet";

/// The schemas and statistics of both tables.
const SCHEMA_BYTES: u64 = 8000;
/// Thirteen numbers that do not compress, and the columns that do.
const ROW_BYTES: u64 = 130;
/// A row's cells, the encoder's copy of a column, and the file.
const ROW_MEMORY: u64 = 550;

pub struct ParquetWriter;

/// Those of both tables.
fn rows(summary: &SceneSummary) -> u64 {
    let is_rigid =
        |geometry: &GeometrySummary| matches!(geometry, GeometrySummary::RigidMeshes { .. });
    let rigid = summary.instances.iter().map(|instance| instance.geometry).filter(is_rigid);
    (rigid.count() * summary.clock.frames) as u64 + summary.estimate().contact_events
}

impl Writer for ParquetWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        SCHEMA_BYTES + ROW_BYTES * rows(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(ROW_MEMORY * rows(summary))
    }

    fn merger(&self) -> Option<&dyn DatasetMerger> {
        Some(self)
    }
}

impl SceneWriter for ParquetWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        write_table(&scene.state_table(), out)
    }

    fn companions<'a>(&self, scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
        let mut bytes = Vec::new();
        write_table(&scene.contact_table(), &mut bytes)?;
        Ok(vec![(CONTACTS_FILE.to_owned(), bytes.into())])
    }

    fn fixed_companions(&self) -> &'static [&'static str] {
        &[CONTACTS_FILE]
    }
}

impl DatasetMerger for ParquetWriter {
    fn file_name(&self) -> &'static str {
        "manifest.parquet"
    }

    /// A table of ours names its writer just before its end. One that has lost its end can be read
    /// by no one.
    fn is_ours(&self, path: &Path) -> Option<bool> {
        let is_ours = |bytes: Vec<u8>| {
            let is_whole = bytes.len() > MAGIC.len() && bytes.ends_with(MAGIC.as_bytes());
            !is_whole || bytes.windows(7).rev().any(|word| word == b"simkiln")
        };
        Some(opens_with(path, MAGIC)? && fs::read(path).is_ok_and(is_ours))
    }

    fn merge(&self, dataset: &MergeInputs, out: BufWriter<File>) -> io::Result<()> {
        write_table(&(dataset.reports)(), out)
    }
}
