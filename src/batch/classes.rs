//! Sees to it that no two labels of a dataset share a class id, though they never meet in a variant.

use std::collections::HashMap;

use super::BakeError;
use super::report::Report;
use crate::export::{CLASH_HINT, clash};

#[derive(Default)]
pub(super) struct Classes(HashMap<u16, String>);

impl Classes {
    pub fn add(&mut self, report: &Report) -> Result<(), BakeError> {
        for (label, &id) in &report.classes {
            let first = self.0.entry(id).or_insert_with(|| label.clone());
            if first != label {
                return Err(BakeError::input(clash([first, label], id), CLASH_HINT));
            }
        }
        Ok(())
    }
}
