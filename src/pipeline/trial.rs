//! The trial run that finds where bodies first break, so that they can be cut around those points.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::diag::Findings;
use crate::math::Vec3;
use crate::model::{self, Files};
use crate::random::VariantKey;
use crate::scene::{Mutable, Scene};
use crate::sim;

/// By the bodies' names. Any mistake is left for the real run to report. Once `stop` is set some
/// points may be missing, and the same flag must then keep the real run from starting.
pub(super) fn impact_points(
    scene: &Scene,
    key: VariantKey,
    files: Files,
    stop: &AtomicBool,
) -> HashMap<Arc<str>, Vec3> {
    let may_need_one = |mutable: &Mutable| match mutable {
        Mutable::Geometry(geometry) => {
            geometry.fracture.as_ref().is_some_and(|it| it.awaits_impact_point())
        }
        Mutable::Stage(stage) => model::mentions_fracture(stage, files),
        _ => false,
    };
    if !scene.mutables.iter().any(|named| may_need_one(&named.mutable)) {
        return HashMap::new();
    }
    let Some(model) = model::compile(scene, key, files, &mut Findings::default()) else {
        return HashMap::new();
    };
    let points = sim::first_breaks(&model, stop).into_iter();
    points.map(|(body, point)| (model.bodies[body].name.clone(), point)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::SceneFile;

    #[test]
    fn a_stopped_trial_ends_before_the_impact_and_nothing_is_simulated_from_it() {
        let text = "
            simulation_time: 0.5
            floor: {type: geometry, subtype: plane, physics: collision}
            vase: {type: geometry, subtype: cube, physics: rigidbody, initial_velocity: [0, 0, -9],
              fracture: {pieces: 4, strength: 100, pattern: impact}, transform_operators: [translate: [0, 0, 1]]}";
        let file = SceneFile::from_text("scene.yaml", text, &[]).unwrap();
        let found = |stop: bool| file.prepare_again(0, 0, &stop.into()).scene.impact_points.len();
        assert_eq!([found(false), found(true)], [1, 0]);
        assert!(file.simulate_until(0, None, &AtomicBool::new(true)).is_err());
    }
}
