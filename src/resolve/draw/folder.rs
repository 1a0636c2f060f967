//! Picking a file from a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::choice::{Picking, Split};
use super::{Drawn, Sampler, misfit};
use crate::diag::{Diagnostic, Sources};
use crate::paths;
use crate::property::{Located, OneOrMany, Text, properties};
use crate::random::hash_text;
use crate::yaml::Node;

properties! {
    /// The path of one file in a folder or its subfolders. The files are sorted by name.
    pub struct Folder with (picking: Picking) {
        /// The folder. A relative path is relative to the file that contains it.
        value: Located<Text>;
        /// The extension that a file must have, such as `png`, or an ending such as `_low.usd`.
        /// Letter case is ignored. By default every file that is not hidden matches.
        suffix: OneOrMany<Text> = [];
    }
}

/// Folder listings, read once for all variants.
#[derive(Debug, Default)]
pub struct Folders(Mutex<HashMap<Request, Arc<[String]>>>);

/// The folder, the suffixes and the bits of the slice.
type Request = (PathBuf, Vec<Arc<str>>, Option<[u64; 2]>);

impl Folder {
    pub(super) fn sample(
        &self,
        sampler: &mut Sampler,
        split: Option<&Split>,
        sources: &Sources,
        folders: &Folders,
    ) -> Drawn {
        if self.value.contains("://") {
            let hint = "nothing is downloaded: copy the files to a local folder";
            return misfit(self.value.origin, format!("`{}` is a URL", *self.value), hint);
        }
        let folder = sources.path_from(self.value.origin.span, &self.value);
        let spelt = match Path::new(&**self.value).is_absolute() {
            true => self.value.to_string(),
            false => paths::relative(sources.folder_of(sampler.origin.span), &folder),
        };
        sources.add_drawn_folder(sampler.origin.span, &spelt);
        let folder = Path::new(".").join(folder);
        let slice = self.picking.slice.map(|slice| slice.map(f64::to_bits));
        let request = (folder.clone(), self.suffix.clone(), slice);
        let mut known = folders.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = match known.get(&request) {
            Some(files) => files.clone(),
            None => known.entry(request).or_insert(self.list(&folder)?.into()).clone(),
        };
        drop(known);
        let kept = split.map(|split| self.picking.held_out(split, files.iter())).transpose()?;
        let at = self.picking.position(sampler, kept.as_ref().map_or(files.len(), Vec::len), None);
        let file = &*files[kept.map_or(at, |kept| kept[at])];
        let path = match spelt.trim_end_matches('/') {
            "." => file.to_owned(),
            folder => format!("{folder}/{file}"),
        };
        Ok(Node::new(&*path, sampler.origin))
    }

    /// The files to pick from, named from the folder down.
    fn list(&self, folder: &Path) -> Result<Vec<String>, Box<Diagnostic>> {
        let written = &*self.value;
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut files = Vec::new();
        for entry in
            walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && entry.depth() > 0 => {
                    let inner = entry.path().iter().skip(folder.iter().count());
                    files.push(
                        inner.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
                    );
                }
                Err(error) if error.depth() == 0 => {
                    let why =
                        error.io_error().map_or(String::new(), |io| format!(": {}", io.kind()));
                    let hint = "a relative path starts at the file that wrote it";
                    return misfit(
                        self.value.origin,
                        format!("cannot read the folder `{written}`{why}"),
                        hint,
                    );
                }
                _ => {}
            }
        }
        files.retain(|name| {
            self.suffix.is_empty() || self.suffix.iter().any(|s| has_suffix(name, s))
        });
        files.sort_unstable();
        if files.is_empty() {
            let text = format!("the folder `{written}` holds no file to pick");
            return misfit(self.value.origin, text, "check the folder and `suffix`");
        }
        Ok(match self.picking.kept(files.len(), |at| hash_text(&[&files[at]]))? {
            Some(kept) => kept.into_iter().map(|at| files[at].clone()).collect(),
            None => files,
        })
    }
}

/// A bare word is an extension, so `usd` does not match `a.xusd`; `_low.usd` is any ending.
fn has_suffix(name: &str, suffix: &str) -> bool {
    let suffix = suffix.trim_start_matches('*').to_lowercase();
    let ending = if suffix.contains('.') { suffix } else { format!(".{suffix}") };
    name.to_lowercase().ends_with(&ending)
}
