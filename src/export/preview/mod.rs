//! Pictures for people: an animated GIF, or a sheet of frames.

mod animation;
mod caption;
mod sheet;

use std::io;

pub use animation::write_animation;
pub use sheet::Sheet;

use crate::model::{Model, Optics};
use crate::recording::Recording;
use crate::render::{self, Camera, Picture, Set, Shot, Trails, View};

/// One variant as one camera sees it, overlays included.
pub struct Reel<'a> {
    set: Set<'a>,
    trails: Trails,
    pub camera: Camera,
}

impl<'a> Reel<'a> {
    /// Without a `camera` it frames the action.
    pub fn new(
        model: &'a Model,
        recording: &'a Recording,
        camera: Option<Camera>,
        size: [usize; 2],
    ) -> io::Result<Reel<'a>> {
        let set = Set::new(model, recording)?.with_markers()?;
        let camera = match camera {
            Some(own) => Camera { optics: Optics { size, ..own.optics }, ..own },
            None => render::frame_the_action(&set, size)?,
        };
        Ok(Reel { trails: Trails::new(&set)?, set, camera })
    }

    pub fn picture(&self, frame: usize) -> io::Result<Picture> {
        let shot = Shot::new(&self.set, frame, self.camera.at(frame))?;
        let view = View::new(&shot);
        let mut picture = render::picture(&view, self.set.model.imaging.render.quality);
        self.trails.draw(&view, &mut picture);
        Ok(picture)
    }
}
