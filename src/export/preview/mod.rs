//! Pictures for people: an animated GIF, or a sheet of frames.

mod animation;
mod caption;
mod sheet;

use std::io;

pub use animation::write_animation;
pub use sheet::ContactSheet;

use super::cameras::check;
use crate::animated::AnimatedScene;
use crate::diag::Findings;
use crate::render::{
    self, AnimatedCamera, Film, RenderFrame, RenderScene, RgbImage, TrailOverlay, VisibilityBuffer,
};

/// One variant as one camera sees it, overlays included.
pub struct PreviewRenderer<'a> {
    scene: RenderScene<'a>,
    trails: TrailOverlay,
    camera: AnimatedCamera,
}

impl<'a> PreviewRenderer<'a> {
    /// Through the camera of this name, or else the first. With no camera it frames the action.
    pub fn new(
        animated: &'a AnimatedScene<'a>,
        camera: Option<&str>,
        size: [usize; 2],
    ) -> io::Result<PreviewRenderer<'a>> {
        let scene = RenderScene::new(animated)?.with_markers()?;
        let is_wanted = |other: &AnimatedCamera| camera.is_none_or(|name| *name == *other.name);
        let camera = match render::cameras(animated).into_iter().find(is_wanted) {
            Some(camera) => AnimatedCamera { optics: camera.optics.resized(size), ..camera },
            None => render::frame_the_action(&scene, size)?,
        };
        Ok(PreviewRenderer { trails: TrailOverlay::new(&scene)?, scene, camera })
    }

    /// Warns of images that cannot be drawn, and if none of these frames shows anything.
    pub fn check(&self, frames: &[usize], findings: &mut Findings) -> io::Result<()> {
        check::images(self.scene.summary, findings);
        check::views(self.scene.animated, std::slice::from_ref(&self.camera), frames, findings)
    }

    pub fn picture(&self, index: usize) -> io::Result<RgbImage> {
        let frame = RenderFrame::new(&self.scene, index, self.camera.at(index))?;
        let visibility = VisibilityBuffer::new(&frame);
        let mut picture = Film::expose(&frame, false)?.develop(&frame);
        self.trails.draw(&visibility, &mut picture);
        Ok(picture)
    }
}
