//! Binary USD in one package with its images.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::usd;
use crate::export::writer::{SceneWriter, SeekWrite, Writer};

pub struct UsdzWriter;

impl Writer for UsdzWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        usd::binary_size(summary)
    }
}

impl SceneWriter for UsdzWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        usd::write_package(&usd::build(scene.played())?, &usd::images(&scene.summary), out)
    }
}
