//! The drag and lift that air puts on a soft body's triangles.

use crate::math::Vec3;
use crate::scene::{Aero, AeroModel};
use crate::sim::formulas::FormulaInputs;

/// What air or water does to one particle.
#[derive(Clone, Copy, Default)]
pub(super) struct ParticleDragAndLift {
    pub force: Vec3,
    /// How fast, per second, that force takes the particle to the air's speed.
    pub rate: f64,
}

/// What a fluid did to each particle in the last step.
#[derive(Default)]
pub(super) struct PreviousFluidForces {
    forces: Vec<Vec3>,
    /// As that step began.
    velocities: Vec<Vec3>,
}

impl PreviousFluidForces {
    pub fn total(&self) -> Vec3 {
        self.forces.iter().sum()
    }

    /// The forces for the coming step.
    ///
    /// Light cloth in strong wind would overshoot the wind's own speed in one step, and explode. So
    /// the part of the force that would speed a particle up is limited. The part that its neighbours
    /// held in the last step is not, so a sail or a parachute bears its whole load.
    pub fn limit(
        &mut self,
        loads: &[ParticleDragAndLift],
        sample: FormulaInputs,
        seconds: f64,
    ) -> &[Vec3] {
        self.forces.resize(loads.len(), Vec3::zeros());
        self.velocities.truncate(loads.len());
        self.velocities.extend(&sample.velocities[self.velocities.len()..]);
        for (at, load) in loads.iter().enumerate() {
            let before = std::mem::replace(&mut self.velocities[at], sample.velocities[at]);
            let held =
                self.forces[at] - (sample.velocities[at] - before) * (sample.masses[at] / seconds);
            let share = (held.dot(&load.force) / load.force.norm_squared().max(f64::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            self.forces[at] =
                load.force * (share + (1.0 - share) / f64::max(1.0, load.rate * seconds));
        }
        &self.forces
    }
}

pub(super) fn loads(
    aero: &Aero,
    density: f64,
    triangles: &[[u32; 3]],
    sample: FormulaInputs,
    wind: &[Vec3],
) -> Vec<ParticleDragAndLift> {
    let lift = if aero.model == AeroModel::TwoSided { 0.0 } else { *aero.lift };
    let mut loads = vec![ParticleDragAndLift::default(); wind.len()];
    for corners in triangles.iter().map(|triangle| triangle.map(|corner| corner as usize)) {
        let [a, b, c] = corners.map(|at| sample.positions[at]);
        let flow: Vec3 = corners.iter().map(|&at| (wind[at] - sample.velocities[at]) / 3.0).sum();
        let (twice_area, speed) = ((b - a).cross(&(c - a)), flow.norm());
        let (Some(normal), Some(along)) =
            (twice_area.try_normalize(1e-18), flow.try_normalize(1e-9))
        else {
            continue;
        };
        // Air that moves along the normal strikes the back.
        let facing = normal.dot(&along);
        if facing > 0.0 && aero.model == AeroModel::OneSided {
            continue;
        }
        let (normal, facing) = (normal * facing.signum(), facing.abs());
        let share = 0.5 * density * (twice_area.norm() / 2.0) * speed / 3.0;
        let force =
            (along * *aero.drag + (normal - along * facing) * lift) * (share * speed * facing);
        for at in corners {
            loads[at].force += force;
            loads[at].rate += share * aero.drag.max(lift) / sample.masses[at];
        }
    }
    loads
}
