//! The postprocess stage: what is worked out from a recording once the simulation is over.
//!
//! Nothing here can change how things moved.

mod aim;
mod arrows;
mod formula_forces;
mod idle_forces;
mod looping;
mod water;

use std::io;

pub use formula_forces::{on_point, on_soft_body};

use crate::diag::Findings;
use crate::model::Model;
use crate::recording::{Recording, Source, channel};
use looping::CrossFade;

/// `recording` still begins with the frames that a loop is blended into. The result does not.
pub fn postprocess(
    model: &Model,
    mut recording: Recording,
    findings: &mut Findings,
) -> io::Result<Recording> {
    let (clock, lead_in) = (&model.clock, model.clock.lead_in());
    water::add_surfaces(model, &mut recording)?;
    arrows::add(model, &mut recording)?;
    let mut looped = (clock.looped > 0).then(|| looping::looped(&recording, clock)).transpose()?;
    recording.frames -= lead_in;
    recording.entities_mut().iter_mut().for_each(|entity| entity.start_at(lead_in));
    for (at, mounted) in model.cameras_and_lights.iter().enumerate() {
        let poses = aim::poses(mounted, model, &recording)?;
        if let Some(looped) = &mut looped {
            let blended = CrossFade::new(poses.len(), 0, clock).poses(&poses);
            looped[Source::CameraOrLight(at)].set(channel::POSE, blended);
        }
        recording[Source::CameraOrLight(at)].set(channel::POSE, poses);
    }
    idle_forces::check(model, &recording, findings);
    recording.looped = looped.map(Box::new);
    Ok(recording)
}
