//! `forces.npz`: where in the image each force acts, and which way it points there.

use std::fs::File;
use std::io::{self, BufWriter};

use crate::animated::{Array, Data, Push, SceneSummary};
use crate::diag::{Diagnostic, Findings, Span};
use crate::export::writer::{CameraSequence, CameraWriter, OpenCameraFile, Writer, open_arrays};
use crate::math::Vec2;
use crate::render::PosedCamera;

/// Two arrays' headers and their places in the archive.
const PUSH_BYTES: u64 = 1000;

pub struct ForcesWriter;

impl Writer for ForcesWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        (summary.cameras.len() * summary.push_count()) as u64
            * (PUSH_BYTES + 32 * summary.clock.frames as u64)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        if summary.push_count() == 0 {
            let note =
                Diagnostic::note(Span::Nowhere, "the scene has no force, so `forces` is empty");
            findings.push(note.hint("it lists the entries with `type: force`"));
        }
    }
}

impl CameraWriter for ForcesWriter {
    fn begin<'a>(
        &self,
        clip: CameraSequence<'a>,
        out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>> {
        Ok(open_arrays(&ForcesWriter, clip, out))
    }

    fn arrays(
        &self,
        CameraSequence { scene, camera, .. }: CameraSequence,
    ) -> io::Result<Option<Vec<Array<'static>>>> {
        let (frames, mut arrays) = (camera.poses.len(), Vec::new());
        for push in scene.animated.pushes() {
            let mut add = |name: &str, read: &dyn Fn(usize) -> Option<Vec2>| {
                let values =
                    (0..frames).flat_map(|frame| read(frame).map_or([f64::NAN; 2], Into::into));
                arrays.push(Array::new(
                    &format!("{}/{name}", push.key),
                    &[frames, 2],
                    Data::Doubles(values.collect()),
                ));
            };
            add("point_2d", &|frame| camera.at(frame).project(push.points[frame]));
            add("direction_2d", &|frame| direction(&push, &camera.at(frame), frame));
        }
        Ok(Some(arrays))
    }

    fn needs_frames(&self) -> bool {
        false
    }
}

/// The way that its point would start to move in the image. `None` while it does not push.
fn direction(push: &Push, camera: &PosedCamera, frame: usize) -> Option<Vec2> {
    let point = push.points[frame];
    // A push that is shorter than a frame may show in the impulse alone.
    let along = [push.forces[frame], push.impulses[frame]]
        .into_iter()
        .find_map(|it| it.try_normalize(0.0))?;
    let step = along * 1e-6 * (point - camera.position).norm();
    (camera.project(point + step)? - camera.project(point - step)?).try_normalize(1e-9)
}
