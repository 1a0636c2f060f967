//! Packing an output folder as WebDataset shards: tars in which a variant's files lie together.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::checksums::{self, Compare};
use super::manifest::{self, folder_of};
use super::report::{REPORT_FILE, Report, Status};
use super::schedule::Workers;
use super::staging::{replace_file, sweep};
use super::summary::as_text;
use super::{BakeError, Options, Progress};
use crate::export;

/// The owner of every file in our tars, by which they are told from the user's.
const OWNER: &str = "simkiln";
/// What the shards of a dataset with no splits are called.
const UNSPLIT: &str = "shard";

/// How to pack a folder. Start from `PackOptions::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackOptions {
    /// How many consecutive indices a shard covers. By default 1000.
    pub per_shard: NonZeroU64,
    /// Replaces the shards that an earlier `pack` left.
    pub overwrite: bool,
    /// Once this is set, from any thread, it drops the shards under way and ends.
    pub stop: Arc<AtomicBool>,
}

impl Default for PackOptions {
    fn default() -> PackOptions {
        PackOptions {
            per_shard: NonZeroU64::new(1000).expect("it is not zero"),
            overwrite: false,
            stop: Arc::default(),
        }
    }
}

/// What packing wrote.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Packed {
    /// The folder of the shards.
    #[serde(serialize_with = "as_text")]
    pub output: PathBuf,
    /// The name of each, with how many variants it holds.
    pub shards: BTreeMap<String, u64>,
    /// The indices of the variants that are left out, since they failed when they were baked.
    pub failed: Vec<u64>,
}

/// Writes the variants of `folder` into tars in `output`. The same variants give the same bytes.
///
/// # Errors
/// When a variant is damaged, `output` holds other tars, or a write fails.
pub fn pack(
    folder: &Path,
    output: &Path,
    options: &PackOptions,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Packed, BakeError> {
    let present = manifest::baked_variants(folder)?;
    let earlier = earlier_shards(output, options.overwrite)?;
    fs::create_dir_all(output).map_err(|error| BakeError::write(output, &error))?;
    sweep(output, |name| name.ends_with(".tar"));
    let packer = Packer {
        folder,
        options,
        progress,
        done: Mutex::new(Packed { output: output.to_owned(), ..Packed::default() }),
    };
    let (size, workers) = (
        options.per_shard.get(),
        Workers::new(&Options { stop: options.stop.clone(), ..Options::default() }, 0),
    );
    let numbers = BTreeSet::from_iter(present.iter().map(|index| index / size));
    progress(Progress::Started(present.len() as u64));
    workers.run(numbers.iter().copied(), numbers.len() as u64, |number| {
        packer.write_shards(
            output,
            number,
            present.range(number * size..=(number * size).saturating_add(size - 1)).copied(),
        )
    })?;
    let mut packed = packer.done.into_inner().unwrap_or_else(PoisonError::into_inner);
    // One that is left over would repeat its variants.
    for name in earlier
        .iter()
        .filter(|name| !packed.shards.contains_key(*name) && !options.stop.load(Ordering::Relaxed))
    {
        fs::remove_file(output.join(name))
            .map_err(|error| BakeError::write(&output.join(name), &error))?;
    }
    packed.failed.sort_unstable();
    Ok(packed)
}

fn earlier_shards(output: &Path, overwrite: bool) -> Result<Vec<String>, BakeError> {
    let names = fs::read_dir(output)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let tars = Vec::from_iter(names.filter(|name| name.ends_with(".tar")));
    let is_ours = |name: &str| -> io::Result<bool> {
        let mut archive = tar::Archive::new(File::open(output.join(name))?);
        let first = archive.entries()?.next().transpose()?;
        Ok(first.is_some_and(|entry| entry.header().username_bytes() == Some(OWNER.as_bytes())))
    };
    if let Some(name) = tars.iter().find(|name| !is_ours(name).unwrap_or(false)) {
        return Err(BakeError::in_the_way(&output.join(name), "pack into another folder"));
    }
    match tars.is_empty() || overwrite {
        true => Ok(tars),
        false => Err(BakeError::input(
            format!("`{}` holds shards already", output.display()),
            "add `--overwrite` to replace them, or pack into another folder",
        )),
    }
}

struct Packer<'a> {
    folder: &'a Path,
    options: &'a PackOptions,
    progress: &'a (dyn Fn(Progress) + Sync),
    done: Mutex<Packed>,
}

impl Packer<'_> {
    /// One for each split that these variants have.
    fn write_shards(
        &self,
        output: &Path,
        number: u64,
        indices: impl Iterator<Item = u64>,
    ) -> Result<(), BakeError> {
        let done = || self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let mut by_split = BTreeMap::<Option<Arc<str>>, Vec<u64>>::new();
        for index in indices.take_while(|_| !self.options.stop.load(Ordering::Relaxed)) {
            let report = self.whole_report(index)?;
            if report.status == Status::Ok {
                by_split.entry(report.split).or_default().push(index);
            } else {
                done().failed.push(index);
                (self.progress)(Progress::Advanced);
            }
        }
        for (split, members) in by_split {
            let name = format!("{}-{number:06}.tar", split.as_deref().unwrap_or(UNSPLIT));
            replace_file(&output.join(&name), |partial| {
                let mut archive = tar::Builder::new(export::create(partial)?);
                members.iter().try_for_each(|&index| self.append(&mut archive, index))?;
                io::Write::flush(&mut archive.into_inner()?)
            })?;
            done().shards.insert(name, members.len() as u64);
        }
        Ok(())
    }

    fn whole_report(&self, index: u64) -> Result<Report, BakeError> {
        let folder = folder_of(self.folder, index);
        let damaged = |name: &str, problem: &str| {
            BakeError::input(
                format!("`{}` {problem}", folder.join(name).display()),
                "`simkiln verify` lists the damage, and says how to mend it",
            )
        };
        // A split becomes part of a file's name.
        let is_sound = |report: &Report| {
            report.status != Status::Incomplete
                && report.split.as_deref().is_none_or(crate::property::is_plain_name)
        };
        let report = Report::read(&folder)
            .filter(is_sound)
            .ok_or_else(|| damaged(REPORT_FILE, "is missing or not whole"))?;
        if let Some((name, problem)) = checksums::damaged(&folder, &report, Compare::Hashes).next()
        {
            return Err(damaged(name, &problem));
        }
        Ok(report)
    }

    /// WebDataset takes what is before the first dot as a sample's key, and the rest as a field's name.
    fn append(&self, archive: &mut tar::Builder<impl io::Write>, index: u64) -> io::Result<()> {
        if self.options.stop.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let folder = folder_of(self.folder, index);
        let report = Report::read(&folder).ok_or(io::ErrorKind::NotFound)?;
        for name in [REPORT_FILE].into_iter().chain(report.files.iter().map(String::as_str)) {
            let (file, mut header) = (File::open(folder.join(name))?, tar::Header::new_gnu());
            header.set_size(file.metadata()?.len());
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            header.set_username(OWNER)?;
            archive.append_data(
                &mut header,
                format!("{index:06}.{}", name.replace('/', ".")),
                file,
            )?;
        }
        (self.progress)(Progress::Advanced);
        Ok(())
    }
}
