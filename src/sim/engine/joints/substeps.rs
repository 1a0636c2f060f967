//! How many substeps impulse joints need. Each acts as a spring whose stiffness is the mass of its
//! lighter link over the square of the substep. The constants keep a swinging chain's stretch under
//! 1 % at the standard accuracy, and were measured on chains of 3 to 1000 links.

use crate::model::Model;
use crate::sim::engine::RigidBody;

/// For each unit of √(joints x mass ratio). A jerk crosses one joint in a substep, and a light link
/// passes on only its own share of it.
const FOR_A_JERK: f64 = 1.0 / 8.0;
/// A jerk has spread out once it has crossed this many joints, so more do not count.
const JOINTS_IN_A_JERK: usize = 25;
/// In seconds, for each unit of √(mass ratio x gravity / the length of a link). The stretch under the
/// whole weight goes as the square of that, times the square of the substep.
const FOR_THE_WEIGHT: f64 = 0.0094;
/// In m/s². What swings in weaker gravity is still pulled by something.
const LEAST_GRAVITY: f64 = 9.81;
const MAX_TIMES_THE_SUBSTEPS: f64 = 32.0;

pub(super) fn needed(links: &[&RigidBody], joints: usize, model: &Model) -> usize {
    let mut masses = Vec::from_iter(links.iter().map(|link| link.mass.mass));
    masses.sort_by(|a, b| b.total_cmp(a));
    let ratio = |count: usize| masses.iter().take(count).sum::<f64>() / masses[masses.len() - 1];
    let jerk = FOR_A_JERK * (joints.min(JOINTS_IN_A_JERK) as f64 * ratio(JOINTS_IN_A_JERK)).sqrt();
    let length = links.iter().map(|link| 2.0 * link.reach).sum::<f64>() / links.len() as f64;
    let gravity = model.environment.gravity.norm().max(LEAST_GRAVITY);
    let weight = FOR_THE_WEIGHT * (ratio(masses.len()) * gravity / length).sqrt();
    (jerk.max(weight).min(MAX_TIMES_THE_SUBSTEPS) * model.solver.substeps as f64) as usize
}
