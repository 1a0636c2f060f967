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
}

impl Tags {
    pub(super) fn new(labels: &Labels, kind: &str) -> Tags {
        let Labels { tracked, label } = labels;
        let is_generic = label.is_none();
        Tags { tracked: *tracked, label: label.clone().unwrap_or_else(|| kind.into()), is_generic }
    }

    /// Those of something that is made from a mesh file.
    pub(super) fn of_file(labels: &Labels, path: &str) -> Tags {
        Tags { is_generic: false, ..Tags::new(labels, stem(path)) }
    }
}
