//! Pictures for people: an animated GIF, or a sheet of frames.

mod animation;
mod caption;
mod sheet;

use std::io;

pub use animation::write_animation;
pub use sheet::Sheet;

use crate::model::{Model, Optics};
use crate::recording::Recording;
use crate::render::{self, Camera, Picture, RenderFrame, RenderScene, Trails, View};

/// One variant as one camera sees it, overlays included.
pub struct PreviewRenderer<'a> {
    set: RenderScene<'a>,
    trails: Trails,
    pub camera: Camera,
}

impl<'a> PreviewRenderer<'a> {
    /// Without a `camera` it frames the action.
    pub fn new(
        model: &'a Model,
        recording: &'a Recording,
        camera: Option<Camera>,
        size: [usize; 2],
    ) -> io::Result<PreviewRenderer<'a>> {
        let set = RenderScene::new(model, recording)?.with_markers()?;
        let camera = match camera {
            Some(own) => Camera { optics: Optics { size, ..own.optics }, ..own },
            None => render::frame_the_action(&set, size)?,
        };
        Ok(PreviewRenderer { trails: Trails::new(&set)?, set, camera })
    }

    pub fn picture(&self, frame: usize) -> io::Result<Picture> {
        let shot = RenderFrame::new(&self.set, frame, self.camera.at(frame))?;
        let view = View::new(&shot);
        let mut picture = render::picture(&view, self.set.model.imaging.render.quality);
        self.trails.draw(&view, &mut picture);
        Ok(picture)
    }
}
