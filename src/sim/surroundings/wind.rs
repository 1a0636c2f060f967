//! The velocity of the air.

use crate::expr::formula::{Moment, noise};
use crate::math::Vec3;
use crate::model::Wind;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs};

/// The velocity of the air at each point.
pub(in crate::sim) fn wind(
    winds: &[Wind],
    evaluator: &mut FormulaEvaluator,
    moment: Moment,
    sample: FormulaInputs,
) -> Vec<Vec3> {
    let mut total = vec![Vec3::zeros(); sample.positions.len()];
    for wind in winds {
        let (computed, keyed) = (
            evaluator.sum(&wind.velocity, &[0, 1, 2].map(Some), moment, sample),
            wind.track.at(moment.time),
        );
        for ((total, computed), position) in total.iter_mut().zip(computed).zip(sample.positions) {
            let steady = computed + keyed;
            *total += steady;
            if wind.turbulence > 0.0 {
                // Gusts are a frozen pattern that the wind carries past (Taylor's hypothesis).
                let place = (position - steady * moment.time) / wind.turbulence_scale;
                *total += gust(&wind.gust_origins, place) * (wind.turbulence * steady.norm());
            }
        }
    }
    total
}

/// Smooth noise along each axis, from -1 to 1.
pub(super) fn gust(origins: &[Vec3; 3], place: Vec3) -> Vec3 {
    Vec3::from(origins.map(|origin| origin + place).map(|at| noise(at.x, at.y, at.z)))
}
