//! The files that a variant is made from, for its fingerprint.

use super::files::WrittenPath;
use crate::asset::Digest;
use crate::diag::{Diagnostic, Findings};
use crate::material::{Image, Pattern};

#[derive(Clone, Default)]
pub struct UsedFiles {
    /// The colour, normal and metallic-roughness images of its materials, each once.
    pub textures: Vec<Image>,
    /// The digests of its meshes, stages and skies.
    pub digests: Vec<Digest>,
    /// Images that were made and not read, so that each is made once.
    generated: Vec<(Recipe, Result<Image, String>)>,
}

/// All that a generated image depends on.
#[derive(Clone, PartialEq)]
pub(super) enum Recipe {
    Pattern(Pattern),
    /// The digests of a roughness map, and of the metalness map that it is packed with.
    Packed(Digest, Option<Digest>),
}

impl UsedFiles {
    /// Adds a mesh or a stage, and warns of what had to be left out of it.
    pub(super) fn add_asset(
        &mut self,
        path: &WrittenPath,
        digest: Digest,
        omissions: &[String],
        findings: &mut Findings,
    ) {
        self.digests.push(digest);
        for omission in omissions {
            let warning =
                Diagnostic::warning(path.origin, format!("in `{}`, {omission}", path.value));
            findings.push(warning.hint("the rest of the file is used"));
        }
    }

    pub(super) fn generated(
        &mut self,
        recipe: Recipe,
        make: impl FnOnce() -> Result<Image, String>,
    ) -> Result<Image, String> {
        match self.generated.iter().find(|(known, _)| *known == recipe) {
            Some((_, image)) => image.clone(),
            None => self.generated.push_mut((recipe, make())).1.clone(),
        }
    }

    pub(super) fn add_image(&mut self, image: &Image) {
        if !self.textures.iter().any(|known| known.digest == image.digest) {
            self.textures.push(image.clone());
        }
    }
}
