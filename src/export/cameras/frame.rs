//! What the writers of a camera's formats are given: its clip, and each rendered frame in turn.

use std::cell::OnceCell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::names;
use crate::render::{
    AnimatedCamera, Film, InstanceAnnotation, RenderFrame, RenderScene, RgbImage, VisibilityBuffer,
};

/// One camera through a variant.
#[derive(Clone, Copy)]
pub struct CameraSequence<'a> {
    pub scene: &'a RenderScene<'a>,
    pub camera: &'a AnimatedCamera,
    /// Those that get images.
    pub frames: &'a [usize],
}

/// One rendered frame of a camera.
pub struct CameraFrame<'a> {
    pub camera: &'a AnimatedCamera,
    pub visibility: &'a VisibilityBuffer<'a>,
    /// What its files are named, without their extensions.
    pub stem: String,
    annotations: OnceCell<Vec<InstanceAnnotation>>,
    wants_guides: bool,
    film: OnceCell<Film>,
    picture: OnceCell<RgbImage>,
}

impl CameraSequence<'_> {
    /// Renders the frames that the scene does not skip. `progress` is told what share is done.
    pub fn each_frame(
        self,
        wants_guides: bool,
        stop: &AtomicBool,
        progress: &dyn Fn(f64),
        mut visit: impl FnMut(&CameraFrame) -> io::Result<()>,
    ) -> io::Result<()> {
        let CameraSequence { scene, camera, frames } = self;
        let skips = scene.summary.imaging.labelling.skip_frames_with_no_visible_tracked_mutables;
        for (done, &index) in frames.iter().enumerate() {
            progress(done as f64 / frames.len() as f64);
            if stop.load(Ordering::Relaxed) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let posed = RenderFrame::new(scene, index, camera.at(index))?;
            let frame = CameraFrame {
                camera,
                visibility: &VisibilityBuffer::new(&posed),
                stem: names::stem(scene.summary, &camera.name, index, frames.len()),
                annotations: OnceCell::new(),
                wants_guides,
                film: OnceCell::new(),
                picture: OnceCell::new(),
            };
            if !skips || frame.annotations().iter().any(|annotation| annotation.visible > 0) {
                visit(&frame)?;
            }
        }
        Ok(())
    }

    /// From one of its frames to the next, or with a `direction` of -1 to the one before. Past its ends, it goes on as it began.
    pub fn step_from(&self, frame: usize, direction: isize) -> isize {
        let neighbour = self
            .frames
            .partition_point(|&other| other < frame)
            .checked_add_signed(direction)
            .and_then(|at| self.frames.get(at));
        direction * neighbour.map_or(self.stride(), |other| other.abs_diff(frame)) as isize
    }

    fn stride(&self) -> usize {
        self.frames.first_chunk().map_or(1, |[first, second]| second - first)
    }

    /// How many of its frames there are to a second, if they go on as the first two do.
    pub fn frame_rate(&self) -> f64 {
        self.scene.summary.clock.fps / self.stride() as f64
    }
}

impl CameraFrame<'_> {
    /// Its number in the clip.
    pub fn index(&self) -> usize {
        self.visibility.frame.index
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.camera.optics.size
    }

    /// They take rays of their own, so they are worked out only if a writer asks.
    pub fn annotations(&self) -> &[InstanceAnnotation] {
        self.annotations.get_or_init(|| self.visibility.annotations())
    }

    /// It is exposed once, for all the writers that ask.
    pub fn film(&self) -> io::Result<&Film> {
        if let Some(film) = self.film.get() {
            return Ok(film);
        }
        let film = Film::expose(self.visibility.frame, self.wants_guides)?;
        Ok(self.film.get_or_init(|| film))
    }

    pub fn picture(&self) -> io::Result<&RgbImage> {
        let film = self.film()?;
        Ok(self.picture.get_or_init(|| film.develop(self.visibility.frame)))
    }

    /// The flow to the frame that is `step` later. It is all NaN if the clip has no such frame.
    pub fn flow(&self, step: isize) -> io::Result<Vec<[f32; 2]>> {
        match self.index().checked_add_signed(step).filter(|&to| to < self.camera.poses.len()) {
            Some(to) => self.visibility.flow(to),
            None => Ok(vec![[f32::NAN; 2]; self.size().iter().product()]),
        }
    }
}
