//! What acts on everything in a scene: gravity, the air, fields and water.

use super::{Field, Water, Wind};
use crate::diag::{Diagnostic, Findings};
use crate::math::Vec3;
use crate::scene::Scene;

#[derive(Clone)]
pub struct Environment {
    pub gravity: Vec3,
    pub air_density: f64,
    pub winds: Vec<Wind>,
    pub fields: Vec<Field>,
    pub waters: Vec<Water>,
}

impl Environment {
    /// With still air. Winds, fields and waters are mutables, and are added as they are compiled.
    pub(super) fn new(scene: &Scene, findings: &mut Findings) -> Environment {
        let (settings, down) = (&scene.settings, -scene.units.up_axis.vector());
        let direction = settings.gravity_direction.map_or(down, |written| {
            written.try_normalize(1e-12).unwrap_or_else(|| {
                let error = Diagnostic::error(written.origin, "`gravity_direction` points nowhere");
                findings.push(error.hint("to switch gravity off, write `gravity: 0`"));
                down
            })
        });
        Environment {
            gravity: direction * *settings.gravity,
            air_density: settings.air_density,
            winds: Vec::new(),
            fields: Vec::new(),
            waters: Vec::new(),
        }
    }

    /// The first water that may wet something with its middle at `point`, which reaches so far from there.
    pub fn water_at(&self, point: Vec3, reach: f64) -> Option<&Water> {
        self.waters.iter().find(|water| water.reaches(point, reach))
    }
}
