//! Every channel as a NumPy array.

use std::io;

use crate::animated::{AnimatedScene, SceneSummary};
use crate::export::npz;
use crate::export::writer::{SceneWriter, SeekWrite, Writer};

pub struct NpzWriter;

impl Writer for NpzWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        summary.channel_bytes()
    }
}

impl SceneWriter for NpzWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        npz::write(&scene.arrays(), out)
    }
}
