//! The sheets, shells and ropes that the cloth solver takes, and their stiffness.

use std::f64::consts::{PI, TAU};

use super::SoftLayout;
use crate::mesh::Lattice;
use crate::scene::{self, Fabric, Named, SoftMaterial, Solver};

/// In the units of `stretch_stiffness` and `bending_stiffness`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stiffness {
    pub stretch: f64,
    pub bending: f64,
}

#[derive(Clone, Debug)]
pub struct Cloth {
    /// `None` where a spring's frequency says it.
    stretch: Option<f64>,
    bending: Option<f64>,
    /// Its mass for each metre or square metre.
    density: f64,
    spacing: f64,
}

/// Whether a body asks for more than the engine's springs give, and needs nothing that only they have.
pub(super) fn is_cloth(soft: &scene::SoftBody) -> bool {
    let is_measured = soft.preset.is_some_and(|preset| preset.is_fabric());
    (is_measured || soft.fabric.is_written() || soft.max_stretch > 0.0)
        && !soft.shape.kind.has_cells()
        && !needs_springs(soft)
}

fn needs_springs(soft: &scene::SoftBody) -> bool {
    soft.can_tear()
        || soft.ever_has("edge_plastic_yield")
        || soft.volume_preservation
        || soft.shape_matching
        || soft.solver == Solver::Fem
}

/// Its own keys over its preset's values. A frequency that is written overrides the preset too.
pub(super) fn fabric(named: &Named, soft: &scene::SoftBody, lattice: &Lattice) -> Fabric {
    let own = &soft.fabric;
    let measured = soft.preset.and_then(|preset| preset.fabric());
    let measured = measured.filter(|fabric| fabric.linear_density.is_some() == lattice.is_rope());
    let Some(measured) = measured.filter(|_| lattice.cells.is_empty()) else { return own.clone() };
    let lacks = |key: &str| {
        named.keys.get(key).is_none()
            && soft.animation.material.0.iter().all(|keyed| keyed.0 != key)
    };
    Fabric {
        thickness: own.thickness.or(measured.thickness),
        area_density: own.area_density.or(measured.area_density),
        linear_density: own.linear_density.or(measured.linear_density),
        bending_stiffness: (own.bending_stiffness)
            .or(measured.bending_stiffness.filter(|_| lacks("bend_frequency"))),
        stretch_stiffness: (own.stretch_stiffness)
            .or(measured.stretch_stiffness.filter(|_| lacks("edge_frequency"))),
    }
}

impl Cloth {
    pub(in crate::model) fn new(fabric: &Fabric, layout: &SoftLayout, mass: f64) -> Cloth {
        Cloth {
            stretch: fabric.stretch_stiffness,
            bending: fabric.bending_stiffness,
            density: mass / layout.lattice.measure().0,
            spacing: layout.spacing,
        }
    }

    /// A frequency is that of two neighbours on their edge, or of the shortest wave of bending.
    pub fn stiffness(&self, material: &SoftMaterial) -> Stiffness {
        let wave_speed = TAU * material.edge_frequency * self.spacing;
        let diffusivity = TAU * material.bend_frequency * (self.spacing / PI).powi(2);
        Stiffness {
            stretch: self.stretch.unwrap_or(self.density * wave_speed * wave_speed / 2.0),
            bending: self.bending.unwrap_or(self.density * diffusivity * diffusivity),
        }
    }

    /// Each particle has a share of the triangles or lengths that meet at it.
    pub fn masses(&self, lattice: &Lattice) -> Vec<f64> {
        let mut masses = vec![0.0; lattice.particles()];
        let mut share = |corners: &[u32], measure: f64| {
            let each = self.density * measure / corners.len() as f64;
            corners.iter().for_each(|&corner| masses[corner as usize] += each);
        };
        if lattice.is_rope() {
            let lengths = lattice.lengths(&lattice.edges);
            lattice.edges.iter().zip(lengths).for_each(|(ends, length)| share(ends, length));
        }
        for corners in lattice.surface.triangles() {
            share(&corners, lattice.surface.area_vector(corners).norm() / 2.0);
        }
        // The corner of a triangle with no area must still weigh something.
        let least = 1e-3 * masses.iter().sum::<f64>() / masses.len() as f64;
        masses.into_iter().map(|mass| mass.max(least)).collect()
    }
}
