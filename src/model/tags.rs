//! What a dataset calls something.

use std::sync::Arc;

use crate::scene::Labels;

#[derive(Clone, Debug)]
pub struct Tags {
    pub tracked: bool,
    pub label: Arc<str>,
}

impl Tags {
    pub(super) fn new(labels: &Labels, kind: &str) -> Tags {
        let Labels { tracked, label } = labels;
        Tags { tracked: *tracked, label: label.clone().unwrap_or_else(|| kind.into()) }
    }
}
