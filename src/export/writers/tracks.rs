//! `tracks.npz`: points of surfaces, followed through every frame.

use std::fs::File;
use std::io::{self, BufWriter};

use crate::animated::{Array, Data, SceneSummary};
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::writer::{
    CameraSequence, CameraWriter, MemoryEstimate, OpenCameraFile, Writer, open_arrays,
};
use crate::render::{self, PointTracks};

/// A point in a frame: in space, in the image, and its flag.
const POINT_BYTES: u64 = 41;

pub struct PointTracksWriter;

fn bytes_of_a_camera(summary: &SceneSummary) -> u64 {
    summary.clock.frames as u64 * summary.imaging.render.track_points * POINT_BYTES
}

impl Writer for PointTracksWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        summary.cameras.len() as u64 * bytes_of_a_camera(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        if !summary.imaging.render.track_background {
            check::anything_tracked(summary, findings);
        }
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(2 * bytes_of_a_camera(summary))
    }
}

impl CameraWriter for PointTracksWriter {
    fn begin<'a>(
        &self,
        clip: CameraSequence<'a>,
        out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>> {
        Ok(open_arrays(&PointTracksWriter, clip, out))
    }

    fn arrays(
        &self,
        CameraSequence { scene, camera, frames }: CameraSequence,
    ) -> io::Result<Option<Vec<Array<'static>>>> {
        Ok(Some(arrays(render::tracks(scene, camera, frames)?, camera.poses.len())))
    }

    /// It casts rays of its own, in the frames that get no image too.
    fn needs_frames(&self) -> bool {
        false
    }
}

fn arrays(tracks: PointTracks, frames: usize) -> Vec<Array<'static>> {
    let PointTracks { instances, queries, points, pixels, occluded } = tracks;
    let count = instances.len();
    let points = points.into_iter().flat_map(<[f64; 3]>::from).collect();
    vec![
        Array::new("points_2d", &[frames, count, 2], Data::Doubles(pixels.into_flattened())),
        Array::new("points_3d", &[frames, count, 3], Data::Doubles(points)),
        Array::new("occluded", &[frames, count], Data::Flags(occluded)),
        Array::new(
            "instance",
            &[count],
            Data::Indices(instances.iter().map(|&at| at as u32 + 1).collect()),
        ),
        Array::new(
            "query_frame",
            &[count],
            Data::Indices(queries.iter().map(|&at| at as u32).collect()),
        ),
    ]
}
