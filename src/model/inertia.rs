//! A body's mass and how it is spread, from those of its parts.

use super::body::Part;
use crate::math::{Mat3, Vec3};
use crate::mesh::Moments;

/// Mass and how it is spread, in the body's frame.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    pub mass: f64,
    pub center: Vec3,
    /// About the centre of mass.
    pub tensor: Mat3,
}

impl Inertia {
    /// Of parts, each with its density. With a `mass`, those only say how it is shared.
    pub(super) fn of<'a>(
        parts: impl Iterator<Item = (&'a Part, f64)>,
        mass: Option<f64>,
    ) -> Inertia {
        let weighed = |(part, density): (&Part, f64)| {
            let moments = part.solid.moments();
            (moments.volume * density, moments)
        };
        Inertia::of_masses(&parts.map(weighed).collect::<Vec<_>>(), mass)
    }

    /// Of several that are in one frame.
    pub fn joined(parts: &[Inertia]) -> Inertia {
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        let center: Vec3 = parts.iter().map(|part| part.center * (part.mass / mass)).sum();
        let about_center = |part: &Inertia| {
            let lever = part.center - center;
            part.tensor
                + (Mat3::identity() * lever.norm_squared() - lever * lever.transpose()) * part.mass
        };
        Inertia { mass, center, tensor: parts.iter().map(about_center).sum() }
    }

    /// From each part's mass and how that lies.
    pub(super) fn of_masses(parts: &[(f64, Moments)], mass: Option<f64>) -> Inertia {
        let total: f64 = parts.iter().map(|(part_mass, _)| part_mass).sum();
        let center: Vec3 =
            parts.iter().map(|(part_mass, moments)| moments.center * (part_mass / total)).sum();
        let about_center = |(part_mass, moments): &(f64, Moments)| {
            (moments.spread + (moments.center - center) * (moments.center - center).transpose())
                * (part_mass / total)
        };
        let (spread, mass): (Mat3, f64) =
            (parts.iter().map(about_center).sum(), mass.unwrap_or(total));
        Inertia { mass, center, tensor: (Mat3::identity() * spread.trace() - spread) * mass }
    }
}
