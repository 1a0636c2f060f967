//! A particle's path through one step, swept against the obstacles, and what a hit does.

use super::block::{Block, row, set_row};
use super::obstacles::{Obstacle, Obstacles, SweepHit};
use crate::math::{Bounds, Vec3};
use crate::model::{Contact, Model};
use crate::scene::Combine;

/// Hits in one step before a particle is left where it is: enough for the corner of a box.
const MOST_HITS: usize = 6;

pub(super) struct Sweeper {
    contact: Contact,
    radius: f64,
    step: f64,
    friction_combine: Combine,
    restitution_combine: Combine,
}

/// What is left of a particle's step.
struct Flight {
    start: Vec3,
    end: Vec3,
    seconds: f64,
    /// At the end of the step.
    velocity: Vec3,
    acceleration: Vec3,
    inverse_mass: f64,
    hits: usize,
}

struct Hit {
    obstacle: usize,
    touch: SweepHit,
    /// How much of the flight comes before it.
    share: f64,
    /// Where the particle then is, in contact.
    position: Vec3,
}

impl Sweeper {
    pub fn new(contact: Contact, radius: f64, model: &Model) -> Sweeper {
        let Model { friction_combine, restitution_combine, .. } = *model;
        let step = 1.0 / model.clock.steps_per_second();
        Sweeper { contact, radius, step, friction_combine, restitution_combine }
    }

    pub fn is_clear(&self, paths: Bounds, obstacles: &Obstacles) -> bool {
        self.near(obstacles, paths.grown(self.radius)).next().is_none()
    }

    /// Sweeps the particles that hit nothing that yields, and leaves the others in the block's
    /// `pushing`, to be swept in turn by [`Self::pushing`].
    pub fn among_the_immovable(&self, block: &mut Block, obstacles: &Obstacles) {
        let whole = block.swept_bounds().grown(self.radius);
        let near: Vec<&Obstacle> = self.near(obstacles, whole).map(|(_, other)| other).collect();
        block.needs_checks |= !near.is_empty();
        for at in (0..block.length).take_while(|_| !near.is_empty()) {
            let mut flight = Flight::of(block, at);
            let path = Bounds::around([flight.start, flight.end]).grown(self.radius);
            if flight.seconds == 0.0 || !near.iter().any(|obstacle| obstacle.bounds.meets(&path)) {
                continue;
            }
            let mut hit = self.first_hit(&flight, obstacles);
            while let Some(found) = hit.as_ref().filter(|hit| !obstacles.0[hit.obstacle].yields) {
                self.rebound(&mut flight, found, &obstacles.0[found.obstacle]);
                hit = self.first_hit(&flight, obstacles);
            }
            match hit {
                Some(_) => block.pushing.push(at),
                None => flight.land(block, at),
            }
        }
    }

    /// Sweeps the rest, and pushes back what they hit.
    pub fn pushing(&self, block: &mut Block, obstacles: &mut Obstacles) {
        for at in std::mem::take(&mut block.pushing) {
            let mut flight = Flight::of(block, at);
            while let Some(hit) = self.first_hit(&flight, obstacles) {
                let obstacle = &mut obstacles.0[hit.obstacle];
                let impulse = self.rebound(&mut flight, &hit, obstacle);
                obstacle.push(&hit.touch, -impulse);
            }
            flight.land(block, at);
        }
    }

    fn near<'o, 'a>(
        &self,
        obstacles: &'o Obstacles<'a>,
        region: Bounds,
    ) -> impl Iterator<Item = (usize, &'o Obstacle<'a>)> {
        let is_near = move |other: &Obstacle| {
            other.bounds.meets(&region) && other.contact.meets(&self.contact)
        };
        obstacles.0.iter().enumerate().filter(move |(_, obstacle)| is_near(obstacle))
    }

    fn first_hit(&self, flight: &Flight, obstacles: &Obstacles) -> Option<Hit> {
        let region = Bounds::around([flight.start, flight.end]).grown(self.radius);
        let mut first: Option<Hit> = None;
        for (index, obstacle) in self.near(obstacles, region).filter(|_| flight.hits < MOST_HITS) {
            obstacle.pieces_near(&region, |piece| {
                // Obstacles are held where the step leaves them, and their motion is given to the path.
                let start = if flight.hits == 0 {
                    obstacle.carried(piece, flight.start)
                } else {
                    flight.start
                };
                if let Some((share, touch, position)) =
                    self.cast(obstacle, piece, start, flight.end)
                    && first.as_ref().is_none_or(|first| {
                        (share, touch.distance) < (first.share, first.touch.distance)
                    })
                {
                    first = Some(Hit { obstacle: index, touch, share, position });
                }
            });
        }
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
    ) -> Option<(f64, SweepHit, Vec3)> {
        const MOST_ADVANCES: usize = 16;
        let (path, slack) = (end - start, 1e-3 * self.radius);
        let mut share = 0.0;
        for advance in 1.. {
            let position = start + path * share;
            let touch = obstacle.touch(piece, position)?;
            let (gap, approach) = (touch.distance - self.radius, -path.dot(&touch.normal));
            if gap >= -slack
                && gap - approach * (1.0 - share) >= -1e-6 * self.radius.min(path.norm())
            {
                return None;
            }
            if gap <= slack || advance == MOST_ADVANCES {
                return Some((share, touch, position - touch.normal * gap.min(slack)));
            }
            share += gap / approach;
        }
        None
    }

    /// Turns the flight aside at a hit, and gives the impulse that the particle received.
    fn rebound(&self, flight: &mut Flight, hit: &Hit, obstacle: &Obstacle) -> Vec3 {
        let (touch, normal) = (&hit.touch, hit.touch.normal);
        let seconds = flight.seconds * (1.0 - hit.share);
        let surface = obstacle.velocity_at(touch);
        let relative = flight.velocity - surface;
        let (pressing, closing) = (-flight.acceleration.dot(&normal), -relative.dot(&normal));

        // A bounce that gravity would undo within a step is rest.
        let restitution =
            self.restitution_combine.of(self.contact.restitution, obstacle.contact.restitution);
        let bounce = restitution * (closing - pressing * seconds);
        let is_bounce = bounce > 2.0 * pressing.max(0.0) * self.step;
        let leaving = if is_bounce { bounce - pressing * seconds } else { 0.0 };
        let push =
            ((closing + leaving) / (flight.inverse_mass + obstacle.give(touch, normal))).max(0.0);

        let sliding = relative + normal * closing;
        let along = sliding.try_normalize(1e-12).unwrap_or_default();
        let friction = self.friction_combine.of(self.contact.friction, obstacle.contact.friction);
        let to_stop = sliding.norm() / (flight.inverse_mass + obstacle.give(touch, along));
        let impulse = normal * push - along * to_stop.min(friction * push);

        flight.velocity += impulse * flight.inverse_mass;
        let mut onward = flight.velocity - surface;
        if is_bounce {
            onward -= flight.acceleration * (seconds / 2.0);
        }
        // What yields has not yet moved out of the way.
        onward -= normal * onward.dot(&normal).min(0.0);
        flight.hits += 1;
        flight.start = hit.position;
        flight.end = hit.position + onward * if flight.hits < MOST_HITS { seconds } else { 0.0 };
        flight.seconds = seconds;
        impulse
    }
}

impl Flight {
    fn of(block: &Block, at: usize) -> Flight {
        let before = block.before.as_ref().expect("a system that collides looks back");
        Flight {
            start: row(&before[0], at),
            end: row(&block.position, at),
            seconds: block.seconds[at],
            velocity: row(&block.velocity, at),
            acceleration: row(&block.acceleration, at),
            inverse_mass: block.inverse_mass[at],
            hits: 0,
        }
    }

    fn land(&self, block: &mut Block, at: usize) {
        set_row(&mut block.position, at, self.end);
        set_row(&mut block.velocity, at, self.velocity);
    }
}
