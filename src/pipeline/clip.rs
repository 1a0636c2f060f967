//! A simulated variant, as the library gives it.

use std::borrow::Cow;
use std::io::{self, Seek, Write};
use std::sync::atomic::AtomicBool;

use crate::animated::{self, AnimatedScene, Array};
use crate::diag::Diagnostics;
use crate::export;
use crate::format::Format;
use crate::model::Model;
use crate::recording::{Fired, Outcome, Quality, Recording};
use crate::resolve::Resolved;
use crate::threads::{self, ThreadPool};

/// A simulated variant.
pub struct Clip {
    pub(super) model: Model,
    pub(super) recording: Recording,
    pub(super) warnings: Diagnostics,
    pub(super) resolved: Resolved,
}

impl Clip {
    /// The figures by which it is judged.
    pub fn quality(&self) -> &Quality {
        &self.recording.quality
    }

    /// How many times it was drawn, which is 1 unless `require` turned some down.
    pub fn tries(&self) -> u64 {
        self.resolved.key.tries()
    }

    /// What each draw gave, by its path.
    pub fn draws(&self) -> serde_json::Map<String, serde_json::Value> {
        self.resolved.draws_as_json()
    }

    /// Its warnings and notes, those from before it was simulated included.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The arrays that `states.npz` holds.
    pub fn arrays(&self) -> Vec<Array<'_>> {
        animated::arrays(&self.model, &self.recording)
    }

    /// What became of each of the scene's `outcomes`, in the order that they are written.
    pub fn outcomes(&self) -> Vec<(String, Outcome)> {
        self.recording.outcomes(&self.model).into_iter().collect()
    }

    /// Which of the scene's `splits` it is in.
    pub fn split(&self) -> Option<&str> {
        self.model.output.split.as_deref()
    }

    /// Renders some of a camera's formats in memory, for the frames that `render/frames` picks.
    ///
    /// A format with a file for each frame gives one array of its own name, with the frames as its first
    /// axis. `exr` gives `radiance`, `albedo` and `shading_normal`. `tracks`, `forces` and `boxes` give
    /// several, as in `tracks/points_2d`. `frames`, `K` and `world_to_camera` are always there. A frame that
    /// has no flow is NaN. Without a name, the camera is the scene's first.
    ///
    /// # Errors
    /// When there is no such camera, a format is only made as files, or `stop` is set.
    pub fn render(
        &self,
        camera: Option<&str>,
        formats: &[Format],
        stop: &AtomicBool,
    ) -> Result<Vec<Array<'static>>, Diagnostics> {
        let scene = AnimatedScene::new(&self.model, &self.recording);
        let pool =
            ThreadPool::current_or_new(threads::available()).unwrap_or(ThreadPool::SINGLE_THREAD);
        pool.run(|| export::render_arrays(&scene, camera, formats, stop))
    }

    /// The events that fired, in order.
    pub fn events(&self) -> Vec<Fired> {
        self.recording.fired(&self.model)
    }

    /// The files that belong beside one of this format, each with its name: the images of a `usda`
    /// or `usdc`, and the contacts of a `parquet`.
    ///
    /// # Errors
    /// When a table is too large for its format.
    pub fn companions(&self, format: Format) -> io::Result<Vec<(String, Cow<'_, [u8]>)>> {
        export::companions(format, &AnimatedScene::new(&self.model, &self.recording))
    }

    /// Writes it in one format.
    ///
    /// # Errors
    /// When `out` fails, the clip is too large for the format, or the format is one of a camera's,
    /// which only `bake` writes.
    pub fn write(&self, format: Format, out: impl Write + Seek) -> io::Result<()> {
        export::write(format, &AnimatedScene::new(&self.model, &self.recording), out)
    }
}
