//! The surface of water in each frame. Nothing disturbs it, so it follows from the time alone.

use std::io;
use std::sync::Arc;

use crate::model::Model;
use crate::recording::{PointCache, Recording, Source, Topology, channel};

/// The recording still begins with the frames that a loop is blended into.
pub(super) fn add_surfaces(model: &Model, recording: &mut Recording) -> io::Result<()> {
    let (timeline, frames) = (&model.timeline, recording.frames);
    let first = model.clock.warmup - model.clock.lead_in();
    for (at, water) in model.environment.waters.iter().enumerate() {
        let calm = &water.surface.positions;
        let mut positions = PointCache::new(calm.len(), frames, false)?;
        for frame in first..first + frames {
            let time = timeline.time_after(timeline.steps_before(frame));
            positions.push(|points| {
                for (point, &(mut position)) in points.iter_mut().zip(calm) {
                    position[model.up.index()] = water.height(position, time);
                    *point = position.cast::<f32>().into();
                }
            })?;
        }
        let entity = &mut recording[Source::Water(at)];
        entity.set(channel::POINT_POSITIONS, positions);
        entity.set(channel::POINT_COUNT, vec![calm.len() as u32; frames]);
        entity.topology = Some(Arc::new(Topology {
            parents: (0..calm.len() as u32).collect(),
            triangles: water.surface.triangles().collect(),
            ..Topology::default()
        }));
    }
    Ok(())
}
