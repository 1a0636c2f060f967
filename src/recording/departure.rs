//! When the bodies of one clip first move otherwise than those of the same names in another.

use std::collections::HashMap;
use std::io;

use indexmap::IndexMap;

use super::{Entity, Point, Recording, channel};
use crate::model::{MatterId, Model};

/// In metres. It is well above the rounding by which two runs differ, and well below what can be seen.
const TOLERANCE: f64 = 1e-4;

/// For each body of either, the time of the first frame in which some point of it is elsewhere, or in
/// which only one of them has it. `None` if there is no such frame among those that both clips have.
pub fn departures(clips: [(&Model, &Recording); 2]) -> io::Result<IndexMap<String, Option<f64>>> {
    let by_name = clips.map(|(model, _)| {
        HashMap::<_, _>::from_iter(MatterId::all(model).map(|id| (id.name(model), id)))
    });
    let ([(model, original), (other_model, other)], mut times) = (clips, IndexMap::new());
    let names =
        clips.into_iter().flat_map(|(model, _)| MatterId::all(model).map(|id| id.name(model)));
    for name in names {
        if times.contains_key(name) {
            continue;
        }
        let mut time = Some(0.0);
        if let [Some(&ours), Some(&theirs)] = by_name.each_ref().map(|ids| ids.get(name)) {
            let reach = match ours {
                MatterId::Body(at) if model.bodies[at].solids().next().is_some() => {
                    model.bodies[at].reach()
                }
                _ => 0.0,
            };
            time = None;
            for frame in 0..original.frames {
                // A twin may have another frame rate or time scale.
                let now = model.timeline.frame_time(frame);
                let exact = other_model.timeline.playback_time(now) * other_model.clock.fps;
                let is_shared =
                    (exact - exact.round()).abs() < 1e-6 && (exact.round() as usize) < other.frames;
                if is_shared
                    && differ(
                        [(&original[ours], frame), (&other[theirs], exact.round() as usize)],
                        reach,
                    )?
                {
                    time = Some(now);
                    break;
                }
            }
        }
        times.insert(name.to_owned(), time);
    }
    Ok(times)
}

fn differ(sides: [(&Entity, usize); 2], reach: f64) -> io::Result<bool> {
    match sides.map(|(entity, frame)| entity.is_present(frame)) {
        [true, true] => {}
        [ours, theirs] => return Ok(ours != theirs),
    }
    if let [Some(ours), Some(theirs)] =
        sides.map(|(entity, frame)| Some(entity.find(channel::POSE)?[frame]))
    {
        let (shift, turn) = (
            ours.translation.vector - theirs.translation.vector,
            (ours.rotation / theirs.rotation).imag(),
        );
        return Ok(shift.norm() + 2.0 * turn.norm() * reach > TOLERANCE);
    }
    let [Some(ours), Some(theirs)] =
        sides.map(|(entity, frame)| Some(entity.find(channel::POINT_POSITIONS)?.get(frame)))
    else {
        return Ok(true);
    };
    let is_apart = |(ours, theirs): (&Point, &Point)| {
        let squared: f32 = ours.iter().zip(theirs).map(|(a, b)| (a - b) * (a - b)).sum();
        f64::from(squared) > TOLERANCE * TOLERANCE || ours[0].is_nan() != theirs[0].is_nan()
    };
    // A tear adds points, which follow their parents until then.
    Ok(ours?.iter().zip(theirs?.iter()).any(is_apart))
}
