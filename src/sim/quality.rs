//! Measuring a clip's quality.

use std::collections::BTreeSet;

use rapier3d::prelude::Pose as EnginePose;

use super::Simulation;
use super::gauge::Gauge;
use super::rigid::Filters;
use super::touches::owner;
use crate::math::{Vec3, place};
use crate::model::{Body, Role, TieTarget};
use crate::recording::Owner;

impl Simulation<'_> {
    /// Takes the frame that it stands at into its quality.
    pub(super) fn measure(&mut self) {
        let (world, gauge, quality) = (&self.world, Gauge::of(&self.world), &mut self.quality);
        let dynamic = self.rigid.each().filter(|(_, body, _)| body.is_dynamic());
        let rigid = dynamic.map(|(_, body, handle)| {
            (&body.name, gauge.outward(world.bodies[handle].linvel()).norm())
        });
        let soft = self.soft.each().map(|(_, soft)| {
            (&soft.body.name, soft.velocities(world).iter().map(Vec3::norm).fold(0.0, f64::max))
        });
        for (name, speed) in rigid.chain(soft) {
            if speed > quality.max_speed {
                (quality.max_speed, quality.fastest) = (speed, Some(name.to_string()));
            }
        }
        if std::mem::take(&mut self.has_stirred) {
            self.measure_overlap(false);
        }
    }

    /// For a clip of one frame. The engine cannot be stepped after this.
    pub(super) fn measure_without_stepping(&mut self) {
        self.teams.engine.run(|| self.world.detect_collisions(&Filters(&self.model.bodies), &()));
        self.measure_overlap(true);
    }

    /// The engine finds contacts as a step begins. With `as_found` they are taken as they were then,
    /// and otherwise followed to where the bodies are now.
    pub(super) fn measure_overlap(&mut self, as_found: bool) {
        let (world, quality) = (&self.world, &mut self.quality);
        for pair in world.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let ends = [pair.collider1, pair.collider2];
            let [Some(Owner::Body(a)), Some(Owner::Body(b))] =
                ends.map(|end| owner(end, &self.soft, world))
            else {
                continue;
            };
            let [first, second] = ends.map(|end| *world.colliders[end].position());
            let mut deepest = 0.0_f32;
            for manifold in pair.manifolds() {
                let part = |whole: EnginePose, within: Option<&EnginePose>| {
                    within.map_or(whole, |within| whole * *within)
                };
                let between = part(first, manifold.subshape_pos1())
                    .inv_mul(&part(second, manifold.subshape_pos2()));
                for point in &manifold.points {
                    let now = (between * point.local_p2 - point.local_p1).dot(manifold.local_n1);
                    deepest = deepest.max(-if as_found { point.dist } else { now });
                }
            }
            let depth = f64::from(deepest) / Gauge::of(world).0;
            if depth > quality.max_overlap {
                let names = [a.min(b), a.max(b)].map(|at| self.model.bodies[at].name.to_string());
                (quality.max_overlap, quality.overlapping) = (depth, Some(names));
            }
        }
    }

    /// The bodies that are below everything that could stop them, hang from nothing, and are falling.
    pub(super) fn fallen(&self) -> Vec<String> {
        let (model, time) = (self.model, self.time());
        let Some(up) = (-model.gravity).try_normalize(1e-12) else { return Vec::new() };
        let state = |at: usize| self.rigid.state(at, &self.world, time);
        let bottom = |(at, body, _): (usize, &Body, _)| {
            let bounds = body.bounds(&state(at).pose);
            bounds.center().dot(&up) - bounds.size().dot(&up.abs()) / 2.0
        };
        let supports = self
            .rigid
            .each()
            .filter(|(_, body, _)| matches!(body.role, Role::Static | Role::Kinematic));
        let Some(lowest) = supports.map(bottom).reduce(f64::min) else { return Vec::new() };
        let held = self.held();
        let falls = |[position, velocity]: [Vec3; 2]| {
            position.dot(&up) < lowest && velocity.dot(&up) < -self.rest.speed
        };
        let rigid = self.rigid.each().filter(|&(at, body, _)| {
            !held.contains(&Owner::Body(at))
                && falls([place(&state(at).pose, body.inertia.center), state(at).velocity])
        });
        let soft = self.soft.each().filter(|&(at, soft)| {
            !held.contains(&Owner::SoftBody(at)) && falls(soft.center(&self.world))
        });
        rigid
            .map(|(_, body, _)| body.name.to_string())
            .chain(soft.map(|(_, soft)| soft.body.name.to_string()))
            .collect()
    }

    /// What cannot move freely, and all that is joined or attached to that now.
    fn held(&self) -> BTreeSet<Owner> {
        let (model, time) = (self.model, self.time());
        let fixed = self
            .rigid
            .each()
            .filter(|(_, body, _)| !body.is_dynamic())
            .map(|(at, ..)| Owner::Body(at));
        let pinned = self.soft.each().filter(|(_, soft)| !soft.body.pins.at(time).is_empty());
        let mut held: BTreeSet<_> = fixed
            .chain(pinned.map(|(at, _)| Owner::SoftBody(at)))
            .map(Some)
            .chain([None])
            .collect();
        let whole = model
            .joints
            .iter()
            .enumerate()
            .filter(|(at, _)| self.breaks.iter().all(|(broken, _)| broken != at));
        let mut links: Vec<[Option<Owner>; 2]> =
            whole.map(|(_, joint)| joint.bodies.map(|end| end.map(Owner::Body))).collect();
        for (at, soft) in self.soft.each() {
            let ends = soft.body.ties.iter().filter(|tie| tie.time.contains(&time)).map(|tie| {
                match tie.target {
                    TieTarget::Body(other) => Owner::Body(other),
                    TieTarget::SoftBody(other) => Owner::SoftBody(other),
                }
            });
            links.extend(ends.map(|end| [Some(Owner::SoftBody(at)), Some(end)]));
        }
        while let Some(at) = links.iter().position(|ends| ends.iter().any(|end| held.contains(end)))
        {
            held.extend(links.swap_remove(at));
        }
        held.into_iter().flatten().collect()
    }
}
