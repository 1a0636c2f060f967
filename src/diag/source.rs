//! The texts a scene came from, and places in them.

use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u16);

#[cfg(test)]
impl FileId {
    pub const FIRST: FileId = FileId(0);
}

/// A place in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Span {
    /// A key or value, numbered in the order its file is read.
    Node(FileId, u32),
    /// A byte offset, for text that could not be read as a tree.
    Offset(FileId, u32),
    /// Written nowhere: a default, or a problem outside the scene.
    Nowhere,
}

impl Span {
    pub fn file(self) -> Option<FileId> {
        match self {
            Span::Node(file, _) | Span::Offset(file, _) => Some(file),
            Span::Nowhere => None,
        }
    }
}

/// What made a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginKind {
    Written,
    /// The result of an expression, or text with macros filled in.
    Computed,
    /// The result of a draw.
    Drawn,
    /// Computed from a draw or from the variant's index.
    Derived,
}

impl OriginKind {
    /// Whether the value can differ between variants.
    pub fn by_chance(self) -> bool {
        matches!(self, OriginKind::Drawn | OriginKind::Derived)
    }
}

/// How a value came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Where it is written, or the draw or expression that made it.
    pub span: Span,
    /// The macro that brought it to where it is used.
    pub via: Span,
    pub kind: OriginKind,
}

impl Origin {
    pub const DEFAULT: Origin = Origin::at(Span::Nowhere);

    pub const fn at(span: Span) -> Origin {
        Origin { span, via: Span::Nowhere, kind: OriginKind::Written }
    }

    pub fn with_kind(span: Span, kind: OriginKind) -> Origin {
        Origin { kind, ..Origin::at(span) }
    }

    pub fn is_default(&self) -> bool {
        self.span == Span::Nowhere
    }
}

impl From<Span> for Origin {
    fn from(span: Span) -> Origin {
        Origin::at(span)
    }
}

/// A value that is checked in a later stage, and so keeps its origin.
#[derive(Clone, Copy, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub origin: Origin,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// One text: a file, a built-in parent or a command-line value.
#[derive(Debug)]
pub struct Source {
    /// The name shown in messages.
    pub name: String,
    pub text: String,
    /// Where its relative paths start. `None` for a built-in parent.
    pub folder: Option<PathBuf>,
    /// Finds the bytes of a numbered node. Supplied by the reader, which alone knows the format.
    pub locate: fn(&str, u32) -> Option<Range<usize>>,
}

#[derive(Debug, Default)]
pub struct Sources {
    list: Vec<Source>,
    /// What `path_from` has answered, so that the viewer knows which files to watch.
    named: Mutex<BTreeSet<PathBuf>>,
    /// Each folder that files are drawn from, as those files' paths spell it, and where they start.
    drawn_folders: Mutex<BTreeSet<(PathBuf, PathBuf)>>,
}

impl Sources {
    /// Keeps file ids within their 16 bits, with room for the parents of any real scene.
    pub const LIMIT: usize = 60_000;

    pub fn add(&mut self, source: Source) -> FileId {
        self.list.push(source);
        FileId(u16::try_from(self.list.len() - 1).expect("callers stay under Sources::LIMIT"))
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.list[usize::from(file.0)]
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|source| source.text.as_str())
    }

    pub fn is_built_in(&self, span: Span) -> bool {
        span.file().is_some_and(|file| self.get(file).folder.is_none())
    }

    /// Where the relative paths of a span's file start.
    pub fn folder_of(&self, span: Span) -> &Path {
        span.file().and_then(|file| self.get(file).folder.as_deref()).unwrap_or(Path::new(""))
    }

    pub fn set_folder(&mut self, file: FileId, folder: PathBuf) {
        self.list[usize::from(file.0)].folder = Some(folder);
    }

    /// Says that the draw at `span` gives paths that begin with `folder`.
    pub fn add_drawn_folder(&self, span: Span, folder: &str) {
        let mut drawn = self.drawn_folders.lock().unwrap_or_else(PoisonError::into_inner);
        drawn.insert((folder.into(), self.folder_of(span).to_owned()));
    }

    /// The file that `path` names if it leads into a folder that files are drawn from.
    pub fn drawn_file(&self, path: &str) -> Option<PathBuf> {
        let drawn = self.drawn_folders.lock().unwrap_or_else(PoisonError::into_inner);
        let leading =
            drawn.iter().filter(|(folder, _)| folder == "." || Path::new(path).starts_with(folder));
        leading.map(|(_, start)| start.join(path)).find(|file| file.is_file())
    }

    /// `path` as seen from the file that wrote it. A macro in another file may have made it from a
    /// drawn path, which starts at the draw's file.
    pub fn path_from(&self, span: Span, path: &str) -> PathBuf {
        let beside = self.folder_of(span).join(path);
        let path = self.drawn_file(path).filter(|_| !beside.exists()).unwrap_or(beside);
        self.named.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        path
    }

    /// Every path that has been looked for, whether or not a file is there.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub(super) fn bytes(&self, span: Span) -> Option<(&Source, Range<usize>)> {
        let source = self.get(span.file()?);
        let range = match span {
            Span::Node(_, node) => (source.locate)(&source.text, node)?,
            Span::Offset(_, offset) => {
                let start = source.text.floor_char_boundary(offset as usize);
                let next = source.text[start..].chars().next().filter(|&c| c != '\n');
                start..start + next.map_or(0, char::len_utf8)
            }
            Span::Nowhere => return None,
        };
        Some((source, range))
    }
}
