//! What is fixed while a variant's mutables are compiled.

use super::formulas::FormulaCompiler;
use super::{Clock, Files};
use crate::random::VariantKey;
use crate::scene::Scene;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub scene: &'a Scene,
    pub key: VariantKey,
    pub clock: Clock,
    pub files: Files<'a>,
}

impl Context<'_> {
    pub fn formulas(&self) -> FormulaCompiler {
        FormulaCompiler { key: self.key, meters_per_unit: self.scene.units.meters_per_unit }
    }
}
