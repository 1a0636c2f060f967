//! A particle's path through one step, swept against the obstacles, and what a hit does.

use super::block::{ParticleBlock, row, set_row};
use super::obstacles::{ClosestPoint, Obstacle, Obstacles};
use crate::math::{Bounds, Vec3};
use crate::model::{Contact, ContactSettings, Model};
use crate::scene::Combine;

/// Hits in one step before a particle is left where it is: enough for the corner of a box.
const MAX_HITS: usize = 6;

/// Continuous collision detection for a system's particles, each as a sphere.
pub(super) struct SphereCaster {
    contact: Contact,
    radius: f64,
    step: f64,
    friction_combine: Combine,
    restitution_combine: Combine,
}

/// What is left of a particle's step.
struct RemainingPath {
    start: Vec3,
    end: Vec3,
    seconds: f64,
    /// At the end of the step.
    velocity: Vec3,
    acceleration: Vec3,
    inverse_mass: f64,
    hits: usize,
}

struct SphereCastHit {
    obstacle: usize,
    closest: ClosestPoint,
    /// How much of the path comes before it.
    share: f64,
    /// Where the particle then is, in contact.
    position: Vec3,
}

impl SphereCaster {
    pub fn new(contact: Contact, radius: f64, model: &Model) -> SphereCaster {
        let ContactSettings { friction_combine, restitution_combine, .. } = model.contact_settings;
        let step = 1.0 / model.clock.steps_per_second();
        SphereCaster { contact, radius, step, friction_combine, restitution_combine }
    }

    pub fn is_clear(&self, paths: Bounds, obstacles: &Obstacles) -> bool {
        let mut is_clear = true;
        obstacles.near(paths.grown(self.radius), |_, other| {
            is_clear &= !other.contact.meets(&self.contact)
        });
        is_clear
    }

    /// Sweeps the particles that hit nothing movable, and leaves the others in the block's
    /// `pushing`, to be swept in turn by [`Self::cast_against_movable`].
    pub fn cast_against_immovable(&self, block: &mut ParticleBlock, obstacles: &Obstacles) {
        let mut near: Vec<Bounds> = Vec::new();
        obstacles.near(block.swept_bounds().grown(self.radius), |_, other| {
            near.extend(other.contact.meets(&self.contact).then_some(other.bounds));
        });
        let around = near.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        block.needs_checks |= !near.is_empty();
        for at in (0..block.length).take_while(|_| !near.is_empty()) {
            let mut remaining = RemainingPath::of(block, at);
            let path = Bounds::around([remaining.start, remaining.end]).grown(self.radius);
            if remaining.seconds == 0.0 || !around.meets(&path) {
                continue;
            }
            let mut hit = self.first_hit(&remaining, obstacles);
            while let Some(found) =
                hit.as_ref().filter(|hit| !obstacles.list[hit.obstacle].is_movable)
            {
                self.rebound(&mut remaining, found, &obstacles.list[found.obstacle]);
                hit = self.first_hit(&remaining, obstacles);
            }
            match hit {
                Some(_) => block.pushing.push(at),
                None => remaining.write_back(block, at),
            }
        }
    }

    /// Sweeps the rest, and pushes back what they hit.
    pub fn cast_against_movable(&self, block: &mut ParticleBlock, obstacles: &mut Obstacles) {
        for at in std::mem::take(&mut block.pushing) {
            let mut remaining = RemainingPath::of(block, at);
            while let Some(hit) = self.first_hit(&remaining, obstacles) {
                let obstacle = &mut obstacles.list[hit.obstacle];
                let impulse = self.rebound(&mut remaining, &hit, obstacle);
                obstacle.push(&hit.closest, -impulse);
            }
            remaining.write_back(block, at);
        }
    }

    fn first_hit(&self, remaining: &RemainingPath, obstacles: &Obstacles) -> Option<SphereCastHit> {
        let region = Bounds::around([remaining.start, remaining.end]).grown(self.radius);
        let mut first: Option<SphereCastHit> = None;
        obstacles.near(region, |index, obstacle| {
            if remaining.hits >= MAX_HITS || !obstacle.contact.meets(&self.contact) {
                return;
            }
            obstacle.pieces_near(&region, |piece| {
                // Obstacles are held where the step leaves them, and their motion is given to the path.
                let start = if remaining.hits == 0 {
                    obstacle.carried(piece, remaining.start)
                } else {
                    remaining.start
                };
                if let Some((share, closest, position)) =
                    self.cast(obstacle, piece, start, remaining.end)
                    && first.as_ref().is_none_or(|first| {
                        (share, closest.distance, index)
                            < (first.share, first.closest.distance, first.obstacle)
                    })
                {
                    first = Some(SphereCastHit { obstacle: index, closest, share, position });
                }
            });
        });
        first
    }

    /// Conservative advancement: a convex piece lies wholly behind the plane at its nearest point,
    /// so the ball can always go as far as that plane.
    fn cast(
        &self,
        obstacle: &Obstacle,
        piece: usize,
        start: Vec3,
        end: Vec3,
    ) -> Option<(f64, ClosestPoint, Vec3)> {
        const MAX_ADVANCES: usize = 16;
        let (path, slack) = (end - start, 1e-3 * self.radius);
        let mut share = 0.0;
        for advance in 1.. {
            let position = start + path * share;
            let closest = obstacle.closest_point(piece, position)?;
            let (gap, approach) = (closest.distance - self.radius, -path.dot(&closest.normal));
            if gap >= -slack
                && gap - approach * (1.0 - share) >= -1e-6 * self.radius.min(path.norm())
            {
                return None;
            }
            if gap <= slack || advance == MAX_ADVANCES {
                return Some((share, closest, position - closest.normal * gap.min(slack)));
            }
            share += gap / approach;
        }
        None
    }

    /// Deflects the path at a hit, and gives the impulse that the particle received.
    fn rebound(
        &self,
        remaining: &mut RemainingPath,
        hit: &SphereCastHit,
        obstacle: &Obstacle,
    ) -> Vec3 {
        let (closest, normal) = (&hit.closest, hit.closest.normal);
        let seconds = remaining.seconds * (1.0 - hit.share);
        let surface = obstacle.velocity_at(closest);
        let relative = remaining.velocity - surface;
        let (pressing, closing) = (-remaining.acceleration.dot(&normal), -relative.dot(&normal));

        // A bounce that gravity would undo within a step is rest.
        let restitution =
            self.restitution_combine.of(self.contact.restitution, obstacle.contact.restitution);
        let bounce = restitution * (closing - pressing * seconds);
        let is_bounce = bounce > 2.0 * pressing.max(0.0) * self.step;
        let leaving = if is_bounce { bounce - pressing * seconds } else { 0.0 };
        let push = ((closing + leaving)
            / (remaining.inverse_mass + obstacle.inverse_mass_along(closest, normal)))
        .max(0.0);

        let sliding = relative + normal * closing;
        let along = sliding.try_normalize(1e-12).unwrap_or_default();
        let friction = self.friction_combine.of(self.contact.friction, obstacle.contact.friction);
        let to_stop =
            sliding.norm() / (remaining.inverse_mass + obstacle.inverse_mass_along(closest, along));
        let impulse = normal * push - along * to_stop.min(friction * push);

        remaining.velocity += impulse * remaining.inverse_mass;
        let mut onward = remaining.velocity - surface;
        if is_bounce {
            onward -= remaining.acceleration * (seconds / 2.0);
        }
        // A movable obstacle has not yet moved out of the way.
        onward -= normal * onward.dot(&normal).min(0.0);
        remaining.hits += 1;
        remaining.start = hit.position;
        remaining.end =
            hit.position + onward * if remaining.hits < MAX_HITS { seconds } else { 0.0 };
        remaining.seconds = seconds;
        impulse
    }
}

impl RemainingPath {
    fn of(block: &ParticleBlock, at: usize) -> RemainingPath {
        let before =
            block.before.as_ref().expect("a system that collides keeps its previous state");
        RemainingPath {
            start: row(&before[0], at),
            end: row(&block.position, at),
            seconds: block.seconds[at],
            velocity: row(&block.velocity, at),
            acceleration: row(&block.acceleration, at),
            inverse_mass: block.inverse_mass[at],
            hits: 0,
        }
    }

    fn write_back(&self, block: &mut ParticleBlock, at: usize) {
        set_row(&mut block.position, at, self.end);
        set_row(&mut block.velocity, at, self.velocity);
    }
}
