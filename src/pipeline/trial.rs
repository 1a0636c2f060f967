//! The trial run that finds where bodies first break, so that they can be cut around those points.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diag::Findings;
use crate::math::Vec3;
use crate::model::{self, Files};
use crate::random::VariantKey;
use crate::scene::{Mutable, Scene};
use crate::sim;

/// By the bodies' names. Any mistake is left for the real run to report.
pub(super) fn impact_points(
    scene: &Scene,
    key: VariantKey,
    files: Files,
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
    let points = sim::first_breaks(&model).into_iter();
    points.map(|(body, point)| (model.bodies[body].name.clone(), point)).collect()
}
