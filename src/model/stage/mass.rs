//! The mass of a body of a stage, by the rules of UsdPhysics.

use super::PlacedStage;
use crate::asset::imported::{self, MassDistribution};
use crate::math::{Mat3, Mat4, Vec3, pose_of};
use crate::model::{Body, Inertia};

/// In kg/m³, for a collider that has neither a mass nor a density.
const USUAL_DENSITY: f64 = 1000.0;
/// UsdPhysics weighs a body with no shape as a ball of this many kg, and this radius in metres.
const SHAPELESS_MASS: f64 = 1.0;
pub(super) const SHAPELESS_RADIUS: f64 = 0.1;

/// A body's mass wins over those of its colliders, and a mass over a density.
pub(super) fn inertia(
    placed: &PlacedStage,
    source: &imported::Body,
    body: &Body,
    mass: Option<f64>,
    to_body: &Mat4,
) -> Inertia {
    let colliders = placed.colliders(source).map(Some).chain(std::iter::repeat(None));
    let center = |distribution: &MassDistribution| {
        Some(
            (to_body * distribution.world)
                .transform_point(&distribution.center_of_mass?.into())
                .coords,
        )
    };
    let tensor = |distribution: &MassDistribution| {
        let (moments, axes) = distribution.inertia?;
        let axes = (pose_of(&(to_body * distribution.world)).rotation * axes).to_rotation_matrix();
        Some(axes * Mat3::from_diagonal(&(moments * placed.meters().powi(2))) * axes.transpose())
    };
    let weighed = body.matter().zip(colliders).map(|(part, collider)| {
        let mut moments = part.solid.moments();
        let density = collider
            .and_then(|collider| collider.density)
            .map(|density| density / placed.units.meters_per_unit.powi(3));
        let mass = collider
            .and_then(|collider| collider.mass)
            .unwrap_or(density.unwrap_or(USUAL_DENSITY) * moments.volume);
        if let Some(center) = collider.and_then(|collider| center(&collider.distribution)) {
            moments.spread += spread_of(center - moments.center);
            moments.center = center;
        }
        if let Some(tensor) = collider.and_then(|collider| tensor(&collider.distribution)) {
            moments.spread = (Mat3::identity() * tensor.trace() / 2.0 - tensor) / mass;
        }
        (mass, moments)
    });
    let mass = mass.or(source.instances.is_empty().then_some(SHAPELESS_MASS));
    let mut inertia = Inertia::of_masses(&weighed.collect::<Vec<_>>(), mass);
    let Some(authored) = &source.rigid_body else { return inertia };
    if let Some(center) = center(&authored.distribution) {
        let spread = spread_of(center - inertia.center) * inertia.mass;
        inertia.tensor += Mat3::identity() * spread.trace() - spread;
        inertia.center = center;
    }
    if let Some(tensor) = tensor(&authored.distribution) {
        inertia.tensor = tensor * authored.mass.map_or(1.0, |authored| inertia.mass / authored);
    }
    inertia
}

/// What each kg adds to the second moments about a centre of mass that is authored this far from
/// that of the shapes, by the parallel axis theorem.
fn spread_of(shift: Vec3) -> Mat3 {
    shift * shift.transpose()
}
