//! The motion of a USD stage's bodies, as a text layer over that stage.

use std::io;
use std::path::Path;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::diag::{Diagnostic, Findings, Span, listed};
use crate::export::writer::{MemoryEstimate, SceneWriter, SeekWrite, Writer};
use crate::export::{SkinFits, usd};

pub struct UsdOverrideLayerWriter;

impl Writer for UsdOverrideLayerWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::text_size(summary)
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(usd::memory(summary))
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        if let Some(name) = summary.dynamic_point_instance() {
            let text = format!("`usd-layer` does not move point instances, such as `{name}`");
            findings.push(
                Diagnostic::warning(Span::Nowhere, text).hint("write `usdc` for the whole scene"),
            );
        }
        let stages = summary.source_stages();
        if stages != 1 {
            let text = format!("`usd-layer` lies over one USD stage, and the scene has {stages}");
            findings.push(
                Diagnostic::error(Span::Nowhere, text).hint("write `usdc` for the whole scene"),
            );
        } else if let left_out @ [first, ..] = &summary.simulated_besides_stage_bodies()[..] {
            let text = format!(
                "`usd-layer` moves only the stage's rigid bodies, and leaves out {}",
                listed(left_out.iter().map(|instance| instance.name))
            );
            let hint = "write `usdc` for the whole scene, or name the stage in `export_only`";
            findings.push(Diagnostic::warning(first.span, text).hint(hint));
        }
    }
}

impl SceneWriter for UsdOverrideLayerWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_text(&usd::motion_layer(scene.played(), None)?, out)
    }

    fn write_in(
        &self,
        folder: &Path,
        scene: &AnimatedScene,
        out: &mut dyn SeekWrite,
    ) -> io::Result<SkinFits> {
        usd::write_text(&usd::motion_layer(scene.played(), Some(folder))?, out)?;
        Ok(SkinFits::new())
    }

    fn has_broken_link(&self, path: &Path) -> bool {
        usd::sublayer_of(path).is_some_and(|stage| !path.with_file_name("").join(stage).exists())
    }

    fn other_extensions(&self) -> &'static [&'static str] {
        &["usda", "usd"]
    }
}
