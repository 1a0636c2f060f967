//! How many substeps impulse joints need. Each acts as a spring whose stiffness is the mass of its
//! lighter link over the square of the substep. The constants keep a swinging chain's stretch under
//! 1 % at the standard accuracy, and were measured on chains of 3 to 1000 links.

use crate::model::Model;
use crate::sim::engine::RigidBody;

/// For each unit of √(joints x mass ratio). A jerk crosses one joint in a substep, and a light link
/// passes on only its own share of it.
const FOR_A_JERK: f64 = 1.0 / 8.0;
/// In an open chain, a jerk has spread out once it has crossed this many joints.
const JOINTS_IN_A_JERK: usize = 25;
/// In seconds, for each unit of √(tension / (the mass of a link x its length)). The stretch goes as the
/// square of that, times the square of the substep.
const FOR_TENSION: f64 = 0.0094;
/// In m/s². What swings in weaker gravity is still pulled by something.
const LEAST_GRAVITY: f64 = 9.81;
const MAX_TIMES_THE_SUBSTEPS: f64 = 32.0;

/// `pull` is the most that forces add to the tension, in newtons.
pub(super) fn needed(links: &[&RigidBody], joints: usize, pull: f64, model: &Model) -> usize {
    let mut masses = Vec::from_iter(links.iter().map(|link| link.mass.mass));
    masses.sort_by(|a, b| b.total_cmp(a));
    let (whole, lightest) = (masses.iter().sum::<f64>(), masses[masses.len() - 1]);
    let for_jerk =
        |joints: usize, mass: f64| FOR_A_JERK * (joints as f64 * (mass / lightest)).sqrt();
    let mut times = for_jerk(joints, whole);
    // Nothing bounds the tension in a loop, such as a bridge that is held at both ends.
    if (JOINTS_IN_A_JERK..=links.len()).contains(&joints) {
        let length = links.iter().map(|link| 2.0 * link.reach).sum::<f64>() / links.len() as f64;
        let tension = whole * model.environment.gravity.norm().max(LEAST_GRAVITY) + pull;
        let for_tension = FOR_TENSION * (tension / (lightest * length)).sqrt();
        let heaviest = masses[..JOINTS_IN_A_JERK].iter().sum();
        times = times.min(for_jerk(JOINTS_IN_A_JERK, heaviest).max(for_tension));
    }
    (times.min(MAX_TIMES_THE_SUBSTEPS) * model.solver.substeps as f64) as usize
}
