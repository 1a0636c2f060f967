//! What a dataset calls something.

use std::sync::Arc;

use super::files::stem;
use crate::scene::Labels;

#[derive(Clone, Debug)]
pub struct Tags {
    pub tracked: bool,
    pub label: Arc<str>,
    /// The label is only its subtype or kind: neither the scene nor a file gives one.
    pub is_generic: bool,
    /// The mesh file that it is made from, without its folder, which differs from machine to machine.
    pub source: Option<Arc<str>>,
}

impl Tags {
    pub(super) fn new(labels: &Labels, kind: &str) -> Tags {
        let Labels { tracked, label } = labels;
        let is_generic = label.is_none();
        Tags {
            tracked: *tracked,
            label: label.clone().unwrap_or_else(|| kind.into()),
            is_generic,
            source: None,
        }
    }

    /// Those of something that is made from a mesh file.
    pub(super) fn of_file(labels: &Labels, path: &str) -> Tags {
        Tags {
            is_generic: false,
            source: Some(file_name(path).into()),
            ..Tags::new(labels, stem(path))
        }
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
