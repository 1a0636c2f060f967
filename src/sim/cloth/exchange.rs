//! What an island reads from the engine, and what it hands back.
//!
//! A soft body that the engine simulates takes part as loose particles. Each follows the engine's
//! path with a constant acceleration, until a contact, a tie or its `max_stretch` moves it off.

use std::ops::Range;

use rapier3d::parry::glamx::{DMat3, DVec3};

use super::grouping::is_held_here;
use super::island::{Island, Part, State};
use super::ties::IslandTie;
use crate::math::Vec3;
use crate::sim::engine::{Anchor, Engine, SoftBodyView};
use crate::sim::shapes::{from_glam, to_glam};

/// A particle that ends nearer than this to the engine's path, in metres, has not left it.
const ROUNDING: f64 = 1e-9;

/// A soft body through the engine's step. Cloth has not moved yet.
#[derive(Default)]
pub(super) struct Passage {
    pub start: Vec<DVec3>,
    pub end: Vec<DVec3>,
    /// At the end.
    pub velocities: Vec<DVec3>,
    /// The weight and the forces on each particle of cloth. Empty for the engine's own bodies.
    pub forces: Vec<DVec3>,
}

pub(super) fn to_glams(vectors: &[Vec3]) -> Vec<DVec3> {
    vectors.iter().map(|&vector| to_glam(vector)).collect()
}

impl Passage {
    /// `before` has the positions of the engine's own body as the step began, which ends at `time`.
    pub fn read(soft: SoftBodyView, mut before: Vec<DVec3>, engine: &Engine, time: f64) -> Passage {
        let (mut end, mut velocities) = (to_glams(&soft.positions()), to_glams(&soft.velocities()));
        let (body, seconds) = (soft.body(), engine.seconds());
        if body.cloth.is_none() {
            // What tore in this step was where its parent was.
            for &parent in &soft.parents()[before.len()..] {
                before.push(before[parent as usize]);
            }
            return Passage { start: before, end, velocities, forces: Vec::new() };
        }
        let (start, gravity) = (
            end.clone(),
            to_glam(engine.model.environment.gravity) * body.properties.gravity_scale,
        );
        let mut forces: Vec<DVec3> = soft.masses().iter().map(|&mass| gravity * mass).collect();
        forces.iter_mut().zip(soft.forces()).for_each(|(sum, &force)| *sum += to_glam(force));
        let rate = body.properties.material_at(time).deformation_damping;
        if rate > 0.0 {
            damp_deformation(&start, &mut velocities, soft.masses(), -libm::expm1(-rate * seconds));
        }
        for (at, target) in soft.pin_targets(time) {
            let way = to_glam(target) - start[at as usize];
            velocities[at as usize] =
                if way.length() < 1e-3 * ROUNDING { DVec3::ZERO } else { way / seconds };
        }
        end.iter_mut().zip(&velocities).for_each(|(end, velocity)| *end += *velocity * seconds);
        Passage { start, end, velocities, forces }
    }

    /// Hands the engine a body that nothing can have moved off its way.
    pub fn complete(&self, at: usize, engine: &mut Engine) {
        for (index, (&end, &velocity)) in self.end.iter().zip(&self.velocities).enumerate() {
            engine.set_soft_particle(at, index, [end, velocity].map(from_glam));
        }
    }

    /// Gives the engine's own body the velocities and forces with which so many substeps end as the engine did.
    pub fn follow(
        &self,
        part: &[f64],
        seconds: f64,
        substeps: usize,
        [velocities, forces]: [&mut [DVec3]; 2],
    ) {
        for (at, &inverse_mass) in part.iter().enumerate().filter(|_| self.forces.is_empty()) {
            let mean = (self.end[at] - self.start[at]) / seconds;
            let change =
                (self.velocities[at] - mean) * (2.0 * substeps as f64 / (substeps - 1) as f64);
            (velocities[at], forces[at]) = match inverse_mass > 0.0 {
                true => (self.velocities[at] - change, change / (seconds * inverse_mass)),
                false => (mean, DVec3::ZERO),
            };
        }
    }
}

/// Takes that `share` of each velocity that is not the whole body's rigid motion.
fn damp_deformation(positions: &[DVec3], velocities: &mut [DVec3], masses: &[f64], share: f64) {
    let mean = |all: &[DVec3]| {
        all.iter().zip(masses).map(|(vector, mass)| *vector * *mass).sum::<DVec3>()
            / masses.iter().sum::<f64>()
    };
    let (center, velocity) = (mean(positions), mean(velocities));
    let (mut momentum, mut inertia) = (DVec3::ZERO, DMat3::ZERO);
    for ((position, own), &mass) in positions.iter().zip(velocities.iter()).zip(masses) {
        let lever = *position - center;
        momentum += lever.cross(*own - velocity) * mass;
        // A straight rope would have no inertia about its own axis.
        let outer = DMat3::from_cols(lever * lever.x, lever * lever.y, lever * lever.z);
        inertia += (DMat3::IDENTITY * (lever.length_squared() * (1.0 + 1e-9)) - outer) * mass;
    }
    let spin = inertia.inverse() * momentum;
    for (own, position) in velocities.iter_mut().zip(positions) {
        *own = own.lerp(velocity + spin.cross(*position - center), share);
    }
}

impl<'a> Island<'a> {
    pub fn add(&mut self, mut part: Part<'a>, passage: &Passage, state: &mut State) {
        let (particles, count) = (&mut state.particles, self.owners.len() + passage.start.len());
        part.first = self.owners.len() as u32;
        particles.positions.extend(&passage.start);
        particles.previous.extend(&passage.start);
        particles.velocities.extend(&passage.velocities);
        particles.inverse_masses.extend(&part.member.inverse_masses);
        particles.is_tied.resize(count, false);
        state.elements.push(std::mem::take(&mut part.member.state));
        state.limits.push(std::mem::take(&mut part.member.limit_state));
        self.applied.extend(&passage.forces);
        self.applied.resize(count, DVec3::ZERO);
        self.owners.resize(count, self.parts.len() as u32);
        if part.body.character.is_some() {
            self.skin_normals.resize(part.first as usize, DVec3::ZERO);
            self.skin_normals.extend(part.member.surface.normals(&passage.start));
        }
        self.parts.push(part);
    }

    /// Once it has all its parts and obstacles.
    pub fn add_ties(&mut self, engine: &Engine, span: &Range<f64>, state: &mut State) {
        let place = |body: usize, particle: u32| {
            self.parts
                .iter()
                .find(|part| part.at == body)
                .map(|part| (part.first + particle) as usize)
        };
        let ties = engine.ties().filter(|tie| is_held_here(tie, engine)).filter_map(|tie| {
            let first = place(tie.body, tie.particle)?;
            Some(match tie.anchor {
                Anchor::Point { body, local } => {
                    let obstacle =
                        state.obstacles.iter().position(|obstacle| obstacle.body == body)?;
                    state.particles.is_tied[first] = true;
                    IslandTie::ToObstacle { particle: first, obstacle, local: to_glam(local) }
                }
                Anchor::Skin { body, point, since } => {
                    let character = engine.soft_body(body).body().character.as_ref()?;
                    let eased =
                        [span.start, span.end].map(|time| character.eased_share(time - since));
                    IslandTie::ToSkin { particle: first, first: place(body, 0)?, point, eased }
                }
                Anchor::Particle { body, particle, length } => {
                    IslandTie::Between { ends: [first, place(body, particle)?], length }
                }
            })
        });
        self.ties = ties.collect();
    }
}

/// Hands the engine a body whose particles begin at `first` in an island that has been through the step.
pub(super) fn write(
    at: usize,
    first: usize,
    passage: &Passage,
    state: &State,
    engine: &mut Engine,
) {
    if engine.soft_body(at).body().character.is_some() {
        return passage.complete(at, engine);
    }
    let particles = &state.particles;
    for (index, &end) in passage.end.iter().enumerate() {
        let now = [particles.positions[first + index], particles.velocities[first + index]];
        let has_left =
            particles.inverse_masses[first + index] > 0.0 && now[0].distance(end) > ROUNDING;
        if has_left || !passage.forces.is_empty() {
            engine.set_soft_particle(at, index, now.map(from_glam));
        }
    }
}
