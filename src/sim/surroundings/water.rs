//! Water on rigid bodies: its pressure and its drag, on the part of each triangle that is under the surface.

use std::collections::HashMap;

use arrayvec::ArrayVec;

use super::hull::{Hull, Hulls, WettableSurface};
use super::implicit::ImplicitStep;
use super::load::{Flow, Load};
use super::pieces::{Piece, Pieces};
use crate::math::Vec3;
use crate::mesh::Solid;
use crate::model::{Body, Model, Water};
use crate::sim::engine::Engine;
use crate::sim::matter::StepContext;

/// The damping along a face, as a share of that across it. Without any, a floating ball spins for ever.
const SKIN_DAMPING_SHARE: f64 = 0.1;

#[derive(Default)]
pub(super) struct WaterForces(HashMap<usize, Wetting>);

/// What is kept of one body from step to step.
struct Wetting {
    reach: f64,
    /// For each of its solids, the share of the area that was wet. `None` before its first step.
    shares: Option<Vec<f64>>,
}

/// A corner of a wet triangle.
#[derive(Clone, Copy)]
struct Corner {
    lever: Vec3,
    depth: f64,
    pressure: f64,
    /// The water's velocity past it.
    relative: Vec3,
}

/// One solid in the water.
struct Immersion<'a> {
    water: &'a Water,
    hull: &'a Hull,
    surface: &'a WettableSurface,
    piece: &'a Piece,
    /// `None` while the scene settles.
    time: Option<f64>,
}

impl WaterForces {
    pub fn apply(
        &mut self,
        engine: &mut Engine,
        (pieces, hulls): (&Pieces, &Hulls),
        implicit: &mut ImplicitStep,
        step: &StepContext,
    ) {
        let (model, time) = (engine.model, step.middle().map(|moment| moment.time));
        let waters = &model.environment.waters;
        for (at, body) in model.bodies.iter().enumerate().filter(|_| !waters.is_empty()) {
            let Some(piece) = pieces.in_fluid(at, engine) else { continue };
            let first = || Wetting { reach: body.reach(), shares: None };
            let wetting = self.0.entry(at).or_insert_with(first);
            let is_near =
                waters.iter().any(|water| water.is_within(piece.state.center, wetting.reach));
            let hulls = if is_near { hulls.of(at, model) } else { &[] };
            if let Some(load) = wetting.load(body, hulls, &piece, model, time) {
                implicit.add(&piece, &load, engine);
            }
        }
    }

    pub fn forget(&mut self, at: usize) {
        self.0.remove(&at);
    }
}

impl Wetting {
    /// `None` if the body is dry.
    fn load(
        &mut self,
        body: &Body,
        hulls: &[Hull],
        piece: &Piece,
        model: &Model,
        time: Option<f64>,
    ) -> Option<Load> {
        let mut load = Load::new(1.0 / model.solver.steps_per_second);
        let wet = |(at, (hull, solid)): (usize, (&Hull, &Solid))| {
            let center = piece.state.center + piece.state.rotation * hull.center;
            let before = self.shares.as_ref().map(|shares| shares.get(at).copied().unwrap_or(0.0));
            let mut waters = model.environment.waters.iter().enumerate();
            waters.find(|(_, water)| water.reaches(center, hull.reach)).map_or(
                0.0,
                |(number, water)| {
                    let surface = hull.wettable(solid, body, (number, water));
                    let immersion = Immersion { water, hull, surface, piece, time };
                    immersion.add_to(&mut load, body.inertia.mass, before)
                },
            )
        };
        let shares: Vec<f64> = hulls.iter().zip(body.solids()).enumerate().map(wet).collect();
        self.shares.insert(shares).iter().any(|share| *share > 0.0).then_some(load)
    }
}

impl Immersion<'_> {
    /// Gives the share of its area that is wet, which was `before` in the last step.
    fn add_to(&self, load: &mut Load, mass: f64, before: Option<f64>) -> f64 {
        let Immersion { water, hull, surface, piece: Piece { state, open_share, .. }, time } =
            *self;
        let axes = state.rotation.to_rotation_matrix().into_inner();
        let corner = |point: &Vec3| {
            let lever = axes * point;
            let sample = water.sample(state.center + lever, time);
            let relative = sample.velocity - state.velocity - state.angular_velocity.cross(&lever);
            Corner { lever, depth: sample.depth, pressure: sample.pressure, relative }
        };
        let corners: Vec<Corner> = surface.points.iter().map(corner).collect();
        let lever = axes * hull.center;
        let middle = water.sample(state.center + lever, time);
        let flow = Flow {
            density: water.density,
            drag: water.coefficients.drag_of(hull.is_ball),
            lift: water.coefficients.lift,
            velocity: middle.velocity,
            acceleration: middle.acceleration,
        };
        // The lifts on a ball's faces cancel.
        let on_faces = Flow { lift: if hull.is_ball { 0.0 } else { flow.lift }, ..flow };
        let (mut share, was_wet) = (0.0, before.unwrap_or(1.0));
        for (triangle, is_cut) in &surface.triangles {
            let open = if *is_cut { *open_share } else { 1.0 };
            let wet = wet_part(triangle.map(|at| &corners[at as usize]));
            for last in 2..wet.len() {
                let part = [wet[0], wet[last - 1], wet[last]];
                share += self.add_triangle(load, part, &on_faces, [was_wet, open]) / hull.area;
            }
        }
        let carried = Flow { density: water.density * carried_share(share), ..flow };
        hull.ellipsoid.add_to(load, state, lever, mass, &carried);
        // Water that it has just come to carry takes its momentum from the body: von Kármán's slamming.
        let gained = (carried_share(share) - carried_share(before.unwrap_or(share))).max(0.0)
            * water.density;
        let relative = middle.velocity - state.velocity_at(state.center + lever);
        let slam = hull.ellipsoid.momentum(state, relative) * (gained / load.seconds);
        load.push(lever, slam);
        share
    }

    /// Gives its area. `wet` is the share of the whole solid that is, and `open` that of the triangle which
    /// the water can flow past. Pressures on the rest cancel with those on the next shard.
    fn add_triangle(
        &self,
        load: &mut Load,
        [a, b, c]: [Corner; 3],
        flow: &Flow,
        [wet, open]: [f64; 2],
    ) -> f64 {
        let area = (b.lever - a.lever).cross(&(c.lever - a.lever)) / 2.0;
        let size = area.norm();
        if size == 0.0 {
            return 0.0;
        }
        // These integrals are exact for a pressure that is linear, as that of calm water is.
        let lever = (a.lever + b.lever + c.lever) / 3.0;
        let pressure = (a.pressure + b.pressure + c.pressure) / 3.0;
        let weighted = a.lever * a.pressure + b.lever * b.pressure + c.lever * c.pressure;
        load.wrench.linear -= area * pressure;
        load.wrench.angular -= (weighted / 12.0 + lever * (0.75 * pressure)).cross(&area);

        let relative = (a.relative + b.relative + c.relative) / 3.0;
        load.add_face(lever, area * open, relative, flow);
        let (water, normal, seconds) = (self.water, area / size, load.seconds);
        let depth = (a.depth + b.depth + c.depth) / 3.0;
        let damping = water.wave_damping(self.hull.ellipsoid.beam(), depth, wet) * size * open;
        load.push(
            lever,
            (normal * normal.dot(&relative) + relative * SKIN_DAMPING_SHARE) * damping,
        );
        let stiffness = water.density * water.gravity * size;
        load.resist_along(lever, normal, (damping + stiffness * seconds) * seconds);
        load.resist(lever, damping * SKIN_DAMPING_SHARE * seconds);
        size
    }
}

/// The share of its added mass that a solid has when a share of its area is wet. A plate that lies on
/// the surface has half. One that dips an edge in has that of a strip, which goes with its width squared.
fn carried_share(wet: f64) -> f64 {
    wet * (2.0 * wet).min(1.0)
}

/// The corners of the part of a triangle that is under the surface: none, three or four.
fn wet_part(corners: [&Corner; 3]) -> ArrayVec<Corner, 4> {
    let mut wet = ArrayVec::new();
    for at in 0..3 {
        let (from, to) = (corners[at], corners[(at + 1) % 3]);
        if from.depth > 0.0 {
            wet.push(*from);
        }
        if (from.depth > 0.0) != (to.depth > 0.0) {
            let share = from.depth / (from.depth - to.depth);
            wet.push(Corner {
                lever: from.lever.lerp(&to.lever, share),
                depth: 0.0,
                pressure: 0.0,
                relative: from.relative.lerp(&to.relative, share),
            });
        }
    }
    wet
}
