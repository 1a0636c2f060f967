//! The arrays of `tracks.npz`.

use crate::export::arrays::{Array, Data};
use crate::render::Tracks;

pub(super) fn arrays(tracks: Tracks, frames: usize) -> Vec<Array<'static>> {
    let Tracks { things, queries, points, pixels, occluded } = tracks;
    let count = things.len();
    let points = points.into_iter().flat_map(<[f64; 3]>::from).collect();
    vec![
        Array::new("points_2d", &[frames, count, 2], Data::Doubles(pixels.into_flattened())),
        Array::new("points_3d", &[frames, count, 3], Data::Doubles(points)),
        Array::new("occluded", &[frames, count], Data::Flags(occluded)),
        Array::new(
            "instance",
            &[count],
            Data::Indices(things.iter().map(|&at| at as u32 + 1).collect()),
        ),
        Array::new(
            "query_frame",
            &[count],
            Data::Indices(queries.iter().map(|&at| at as u32).collect()),
        ),
    ]
}
