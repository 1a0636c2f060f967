//! Splits a step when something moves too fast for it.
//!
//! The engine turns a body by `2 atan(ω h / 2)` in a substep of length h, which at 300 rad/s is 3 %
//! short. And it sweeps fast bodies only against static ones, so two that move can pass through
//! each other. Shorter steps mend both, and are taken only while they are needed.

mod movers;
mod sweeps;

use rapier3d::prelude::PhysicsWorld;

use super::Stopped;
use super::gauge::Gauge;
use super::rigid::RigidBodies;
use crate::diag::Diagnostic;
use crate::math::Pose;
use crate::model::{Body, Model, Role};
use movers::Mover;
use sweeps::Sweeps;

/// Radians in a step of four substeps. The angle then comes out 0.1 % short.
const MOST_TURN: f64 = 0.44;
const MOST_PARTS: f64 = 1024.0;
/// Past this, the limiter in `aero` weakens the wind instead.
const MOST_PARTS_FOR_AIR: f64 = 16.0;

pub(super) struct Pace {
    /// For each body its thickness, its reach, and how far its ends stick out beyond its thickness.
    sizes: Vec<[f64; 3]>,
    /// The split in force. It falls only between frames, since each change jolts resting contacts.
    parts: u32,
    movers: Vec<Mover>,
    /// The length of a whole step, in seconds.
    step: f64,
    sweeps: Sweeps,
}

impl Pace {
    pub fn new(model: &Model) -> Pace {
        let measure = |body: &Body| {
            let longest = body.bounds(&Pose::identity()).size().max();
            let off_center = body.motion.as_ref().map_or(0.0, |_| body.inertia.center.norm());
            [body.thickness(), body.reach(), (longest - body.thickness()) / 2.0 + off_center]
        };
        let sizes = model.bodies.iter().map(measure).collect();
        let step = 1.0 / model.clock.steps_per_second();
        Pace { sizes, parts: 1, movers: Vec::new(), step, sweeps: Sweeps::new(model, step) }
    }

    /// Whether the engine must look for bodies to sweep against static ones, as of the last [`Self::parts`].
    pub fn needs_sweeps(&self) -> bool {
        self.sweeps.are_needed(&self.movers)
    }

    /// The most thicknesses that any body covers in a second, as of the last [`Self::parts`].
    pub fn briskest(&self) -> f64 {
        let shares = self.movers.iter().map(|mover| mover.distance / mover.thickness);
        shares.fold(0.0, f64::max) / self.step
    }

    pub fn relax(&mut self) {
        self.parts = 1;
    }

    /// How many equal parts the step that starts at `time` needs. Air brings the lightest cloth
    /// to its own speed `air_rate` times a second.
    pub fn parts(
        &mut self,
        rigid: &RigidBodies,
        world: &PhysicsWorld,
        time: f64,
        air_rate: f64,
    ) -> Result<u32, Stopped> {
        let (step, gauge) = (self.step, Gauge::of(world));
        let mut needed = (step * air_rate).clamp(1.0, MOST_PARTS_FOR_AIR);
        self.movers.clear();
        for (at, body, handle) in
            rigid.each().filter(|(_, body, _)| !matches!(body.role, Role::Static))
        {
            let engine = &world.bodies[handle];
            let spin = if engine.is_dynamic() { f64::from(engine.angvel().length()) } else { 0.0 };
            if spin * step / MOST_TURN > MOST_PARTS {
                let text = format!(
                    "`{}` spins at {spin:.0} rad/s at {time:.3} s, too fast to follow",
                    body.name
                );
                let hint = "check the torque on it and its inertia, or raise `steps_per_second`";
                return Err(Diagnostic::error(body.span, text).hint(hint).into());
            }
            needed = needed.max(spin * step / MOST_TURN);
            let (travel, turn) = match &body.motion {
                Some(motion) => {
                    let [now, next] = [time, time + step].map(|time| motion.at(time).pose);
                    (
                        next.translation.vector - now.translation.vector,
                        now.rotation.angle_to(&next.rotation),
                    )
                }
                None => (gauge.outward(engine.linvel()) * step, spin * step),
            };
            let [thickness, reach, arm] = self.sizes[at];
            self.movers.push(Mover {
                center: gauge.outward(engine.center_of_mass()),
                travel,
                distance: travel.norm(),
                swing: turn * arm,
                turn,
                thickness,
                reach,
            });
        }
        needed = needed.max(movers::parts_to_keep_apart(&self.movers));
        self.parts = self.parts.max(needed.min(MOST_PARTS).ceil() as u32);
        Ok(self.parts)
    }
}
