//! The files that a variant is made from, for its fingerprint.

use super::files::WrittenPath;
use crate::asset::Digest;
use crate::diag::{Diagnostic, Findings};
use crate::material::Image;

#[derive(Clone, Default)]
pub struct UsedFiles {
    /// The colour, normal and metallic-roughness images of its materials, each once.
    pub textures: Vec<Image>,
    /// The digests of its meshes, stages and skies.
    pub digests: Vec<Digest>,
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

    pub(super) fn add_image(&mut self, image: &Image) {
        if !self.textures.iter().any(|known| known.digest == image.digest) {
            self.textures.push(image.clone());
        }
    }
}
