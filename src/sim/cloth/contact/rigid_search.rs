//! Finding what of a soft surface may touch a rigid body.

use std::collections::HashMap;

use rapier3d::parry::glamx::DVec3;

use super::candidates::SweptBoxes;
use super::coulomb::{Remembered, Terms};
use super::rigid::{RigidContact, RigidKey, within};
use crate::sim::cloth::box_tree::SimdBox;
use crate::sim::cloth::island::{Part, Particles};
use crate::sim::cloth::obstacle::Obstacle;
use crate::sim::cloth::surface::Facet;
use crate::sim::collision::ConvexShape;
use crate::sim::collision::nearest::{Nearest, to_shape};

/// One soft body and one convex piece of a rigid one.
pub(super) struct RigidSearch<'s> {
    pub part: &'s Part<'s>,
    pub particles: &'s Particles,
    pub memory: &'s HashMap<RigidKey, Remembered>,
    /// Each with its place in the island's or the search's list.
    pub obstacle: (usize, &'s Obstacle),
    pub shape: (usize, ConvexShape<'s>),
    pub piece: u32,
    pub terms: Terms,
    /// How far the two may move past each other before the next search.
    pub travel: f64,
    /// The way out of a floor that the soft body started inside.
    pub way_out: Option<DVec3>,
}

/// The nearest point to each vertex, with the shape that it was found for.
pub(super) type VertexCache = Vec<Option<(usize, Nearest)>>;

impl RigidSearch<'_> {
    pub fn run(&self, swept: &SweptBoxes, cache: &mut VertexCache, found: &mut Vec<RigidContact>) {
        let surface = &self.part.member.surface;
        let mut visit =
            |at: u32| self.visit(surface.facets[at as usize].from(self.part.first), cache, found);
        if self.way_out.is_some() {
            return (0..surface.facets.len() as u32).for_each(visit);
        }
        let [min, max] = self.shape.1.corners(&self.obstacle.1.frame.to_affine());
        let reach = self.terms.separation + self.travel;
        surface.for_each_in(
            SimdBox::new(min - swept.origin - reach, max - swept.origin + reach),
            &mut visit,
        );
    }

    fn visit(&self, facet: Facet, cache: &mut VertexCache, found: &mut Vec<RigidContact>) {
        let points = within(&self.obstacle.1.frame, &facet.corners, &self.particles.positions);
        let nearest = [0, 1, 2].map(|at| {
            let slot = &mut cache[facet.corners[at] as usize];
            slot.take_if(|(shape, _)| *shape != self.shape.0);
            slot.get_or_insert_with(|| {
                (self.shape.0, self.nearest(&facet.corners[at..=at], &points[at..=at]))
            })
            .1
        });
        let reach = self.terms.separation + self.travel;
        let clears = |from: usize| {
            let Nearest { normal, distance, .. } = nearest[from];
            points.iter().all(|&point| distance + (point - points[from]).dot(normal) > reach)
        };
        if (0..3).any(clears) {
            return;
        }
        for vertex in facet.vertices() {
            found.extend(
                self.contact(&[vertex], cache[vertex as usize].map(|(_, nearest)| nearest)),
            );
        }
        // Over the middle of a flat face, nothing comes lower than the corners.
        let is_flat =
            nearest.iter().all(|of| of.flat_reach > self.travel && of.normal == nearest[0].normal);
        if !is_flat && self.way_out.is_none() {
            found.extend(facet.edges().filter_map(|ends| self.contact(&ends, None)));
            found.extend(facet.is_triangle().then(|| self.contact(&facet.corners, None)).flatten());
        }
    }

    fn key(&self, corners: &[u32]) -> RigidKey {
        RigidKey {
            corners: corners.iter().copied().collect(),
            body: self.obstacle.1.body,
            piece: self.piece,
        }
    }

    fn nearest(&self, corners: &[u32], points: &[DVec3]) -> Nearest {
        let shape = &self.shape.1;
        if let Some(normal) = self.way_out {
            let distance = points[0].dot(normal) - shape.extent_along(normal);
            return Nearest {
                weights: [1.0, 0.0, 0.0],
                normal,
                distance,
                flat_reach: f64::INFINITY,
            };
        }
        let nearest = to_shape(points, shape, None);
        // The shortest way out of a thin plate may be through it.
        let before =
            (nearest.distance < 0.0).then(|| self.memory.get(&self.key(corners))).flatten();
        before.map_or(nearest, |before| to_shape(points, shape, Some(before.normal)))
    }

    fn contact(&self, corners: &[u32], known: Option<Nearest>) -> Option<RigidContact> {
        let Particles { positions, inverse_masses, is_tied, .. } = self.particles;
        let points = within(&self.obstacle.1.frame, corners, positions);
        let nearest = known.unwrap_or_else(|| self.nearest(corners, &points[..corners.len()]));
        // What is held inside the body cannot get out, and would only fight what holds it.
        let is_held_inside = |(&at, point): (&u32, &DVec3)| {
            (is_tied[at as usize] || inverse_masses[at as usize] == 0.0)
                && self.part.body.character.is_none()
                && to_shape(&[*point], &self.shape.1, None).distance <= 1e-3 * self.terms.separation
        };
        let can_move =
            corners.iter().any(|&at| self.terms.yields[0] * inverse_masses[at as usize] > 0.0);
        if nearest.distance > self.terms.separation + self.travel
            || !can_move && self.terms.yields[1] == 0.0
            || nearest.distance < self.terms.separation
                && corners.iter().zip(&points).any(is_held_inside)
        {
            return None;
        }
        let key = self.key(corners);
        let before = (nearest.distance < 1.1 * self.terms.separation)
            .then(|| self.memory.get(&key))
            .flatten();
        let ends = (key, self.obstacle.0, self.shape.0);
        Some(RigidContact::new(
            ends,
            (points, nearest),
            (self.terms, self.part.body.layout.spacing),
            before,
            self.particles,
        ))
    }
}
