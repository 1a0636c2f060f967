//! The time of impact of two bodies, by Newton's method on the gaps of their nearest points.

use rapier3d::parry::glamx::DVec3;

use super::axis_cache::AxisCache;
use crate::math::Vec3;
use crate::sim::collision::{Manifold, box_axis, seam_height, separation};
use crate::sim::engine::{CLOSED_GAP_SHARE, Engine, RigidBody};
use crate::sim::rigid::trajectory::StepTrajectory;
use crate::sim::shapes::{CollisionShapes, ConvexPiece, from_glam};
use crate::sim::state::RigidState;

/// The time of an impact that is within the margin as the step ends, and will come in the next.
pub(super) const IMMINENT: f64 = f64::MAX;
/// The share of the slowest impact at which a pair that can bounce still does.
const SLOWEST_BOUNCE: f64 = 0.05;
/// A speed that the forces give within this many steps is rest. Bounces would otherwise never end.
const STEPS_OF_REST: f64 = 1.5;
/// In m/s². A contact that holds up its bodies against more than this is a support: a blow passes
/// through it without a bounce.
const SUPPORT_ACCELERATION: f64 = 1.0;
/// The least and the most that a pair may turn between two samples, in radians.
const TURN_BETWEEN_SAMPLES: [f64; 2] = [0.05, 0.3];
/// Edges that slide across each other meet sooner than that turn shows. In heaps of falling cubes, this
/// many times the samples cut the deepest overlap by a third, for a tenth more time.
const OVERSAMPLING: f64 = 4.0;
const MAX_SAMPLES: usize = 512;

/// The speeds from which an approach is an impact.
#[derive(Clone, Copy)]
pub(super) struct ImpactThresholds {
    /// What is slower cannot cross the margin in a step, so the engine catches it.
    slow: f64,
    seconds: f64,
}

/// What decides whether, and how, two bodies bounce.
pub(super) struct PairProperties {
    pub restitution: f64,
    pub is_support: bool,
    /// The engine's force between them, in the last step.
    pub load: f64,
    /// The second's, less the first's.
    acceleration: Vec3,
    gravity: Vec3,
    thresholds: ImpactThresholds,
}

impl ImpactThresholds {
    pub fn of(engine: &Engine) -> ImpactThresholds {
        ImpactThresholds {
            slow: engine.model.solver.contact_margin / engine.seconds(),
            seconds: engine.seconds(),
        }
    }

    /// For a body that does not bounce itself, and one that does.
    pub fn slowest(self) -> [f64; 2] {
        [self.slow, SLOWEST_BOUNCE * self.slow]
    }

    pub fn slowest_for(self, body: &RigidBody) -> f64 {
        self.slowest()[usize::from(body.restitution > 0.0)]
    }
}

impl PairProperties {
    fn least_threshold(&self) -> f64 {
        self.thresholds.slowest()[usize::from(self.restitution > 0.0 && !self.is_support)]
    }

    pub fn threshold(&self, normal: Vec3) -> f64 {
        // In the engine a rolling body falls for most of each step, and is lifted at the next.
        let pull = match self.is_support {
            true => self.gravity.dot(&normal).abs(),
            false if self.restitution > 0.0 => -self.acceleration.dot(&normal),
            false => 0.0,
        };
        self.least_threshold().max(STEPS_OF_REST * pull * self.thresholds.seconds)
    }
}

/// Every body's path through the step.
pub(super) struct StepTrajectories<'p> {
    pub engine: &'p Engine<'p>,
    pub shapes: &'p CollisionShapes<'p>,
    pub trajectories: &'p [StepTrajectory],
    pub duration: f64,
}

/// Two bodies from some time to the end of the step.
struct TimeOfImpactQuery {
    bodies: [usize; 2],
    pair: PairProperties,
    from: f64,
    states: [RigidState; 2],
    spins: [f64; 2],
    /// The second's velocity less the first's, at the end.
    last_velocity: Vec3,
    /// No slower approach counts.
    floor: f64,
}

impl StepTrajectories<'_> {
    pub fn state(&self, at: usize, time: f64) -> RigidState {
        self.trajectories[at].at(time, &self.engine.bodies()[at].mass)
    }

    pub fn pair_properties(&self, [a, b]: [usize; 2]) -> PairProperties {
        let (model, [first, second]) =
            (self.engine.model, [a, b].map(|at| &self.engine.bodies()[at]));
        let load =
            if first.mass.inverse_mass > 0.0 { first.load_from(b) } else { second.load_from(a) };
        let combine = model.contact_settings.restitution_combine;
        PairProperties {
            restitution: combine.of(first.restitution, second.restitution),
            is_support: load * (first.mass.inverse_mass + second.mass.inverse_mass)
                > SUPPORT_ACCELERATION,
            acceleration: self.trajectories[b].acceleration - self.trajectories[a].acceleration,
            gravity: model.environment.gravity,
            thresholds: ImpactThresholds::of(self.engine),
            load,
        }
    }

    /// The first from `from` on. A support may close at `leftover` without one.
    pub fn first_impact(
        &self,
        bodies: [usize; 2],
        from: f64,
        leftover: f64,
        axes: &mut AxisCache,
    ) -> Option<f64> {
        let [a, b] = bodies.map(|at| &self.trajectories[at]);
        let [velocity, last_velocity] =
            [from, self.duration].map(|time| b.velocity(time) - a.velocity(time));
        let spins = [a.spin(), b.spin()];
        let swing = spins[0] * self.shapes.arm(bodies[0]) + spins[1] * self.shapes.arm(bodies[1]);
        let speed = velocity.norm_squared().max(last_velocity.norm_squared()).sqrt() + swing;
        if speed <= ImpactThresholds::of(self.engine).slowest()[1] {
            return None;
        }
        let pair = self.pair_properties(bodies);
        let floor = leftover * if pair.is_support { 1.0 } else { SLOWEST_BOUNCE };
        // A ball has one point of contact with each piece, and the engine has that one.
        let is_held = from == 0.0 && pair.is_support && self.shapes.is_ball_on_a_piece(bodies);
        if is_held
            || speed <= pair.least_threshold().max(floor)
            || !self.engine.can_collide(bodies)
            || self.engine.is_inside_plane(bodies)
        {
            return None;
        }
        let (states, left) = (bodies.map(|at| self.state(at, from)), self.duration - from);
        let margin =
            self.engine.model.solver.contact_margin + pair.acceleration.norm() * left * left / 8.0;
        let query = TimeOfImpactQuery { bodies, pair, from, states, spins, last_velocity, floor };
        let ends = || bodies.map(|at| self.state(at, self.duration));
        let mut first: Option<f64> = None;
        self.shapes.for_each_pair(
            bodies,
            || [states, ends()],
            [(spins[0] + spins[1]) * left, margin],
            |pieces| {
                let until = first.unwrap_or(IMMINENT);
                let axis = axes.of((bodies, pieces.map(|piece| piece.index)));
                first = self
                    .impact_of(pieces, &query, until, axis)
                    .map(|time| time.min(until))
                    .or(first);
            },
        );
        first
    }

    /// No later than `until`. `axis` is the normal that the two last had, or zero.
    fn impact_of(
        &self,
        pieces: [&ConvexPiece; 2],
        query: &TimeOfImpactQuery,
        until: f64,
        axis: &mut DVec3,
    ) -> Option<f64> {
        let TimeOfImpactQuery { bodies, pair, spins, .. } = query;
        let margin = self.engine.model.solver.contact_margin;
        let seam = seam_height(pieces[0].thickness.min(pieces[1].thickness), false, margin);
        let swings = [0, 1].map(|end| spins[end] * pieces[end].arm);
        // A corner that is not in the manifold swings out by less than the margin between two samples.
        let bow = swings[0] * spins[0] + swings[1] * spins[1];
        let [least, most] = TURN_BETWEEN_SAMPLES.map(|turn| turn * (swings[0] + swings[1]) / bow);
        let stride = if bow > 0.0 {
            (2.0 * margin / bow).sqrt().clamp(least, most) / OVERSAMPLING
        } else {
            f64::INFINITY
        };
        let (mut time, mut states) = (query.from, query.states);
        for _ in 0..MAX_SAMPLES {
            let (left, velocity) = (self.duration - time, states[1].velocity - states[0].velocity);
            let top_speed = velocity.norm().max(query.last_velocity.norm()) + swings[0] + swings[1];
            let shapes = [&pieces[0].placed(&states[0]), &pieces[1].placed(&states[1])];
            let closing_along = |normal: DVec3| {
                let normal = from_glam(normal);
                (-velocity.dot(&normal)).max(-query.last_velocity.dot(&normal)).max(0.0)
                    + swings[0]
                    + swings[1]
            };
            // Along such an axis the two stay apart, or touch and close too slowly for an impact.
            let rules_out = |(normal, gap): (DVec3, f64)| {
                let closing = closing_along(normal);
                let least_gap = gap - closing * left;
                least_gap > margin
                    || least_gap > -seam && closing <= pair.least_threshold().max(query.floor)
            };
            let known = (*axis != DVec3::ZERO).then(|| (*axis, separation(shapes, *axis)));
            if known.is_some_and(rules_out) {
                return None;
            }
            if known.is_none_or(|(_, gap)| gap.abs() > margin)
                && let Some((normal, _)) = box_axis(shapes).filter(|&found| rules_out(found))
            {
                *axis = normal;
                return None;
            }
            let mut manifold = Manifold::starting_from(*axis);
            manifold.update(shapes, margin + top_speed * left, margin);
            *axis = manifold.normal;
            let (normal, closing) = (from_glam(*axis), closing_along(*axis));
            if manifold.separation - closing * left > margin {
                return None;
            }
            let threshold = pair.threshold(normal).max(query.floor);
            let pull = (-pair.acceleration.dot(&normal)).max(0.0);
            let mut wait = match manifold.points.is_empty() {
                true => {
                    (manifold.separation.max(0.0)
                        + 2.0 * manifold.slop.max(CLOSED_GAP_SHARE * margin))
                        / closing
                }
                false => stride.max(manifold.separation / closing),
            };
            let mut ends_touching = false;
            for point in &manifold.points {
                let at = from_glam(point.position);
                let speed = (states[0].velocity_at(at)
                    - states[1].velocity_at(at + normal * point.gap))
                .dot(&normal);
                let is_closed = point.gap <= CLOSED_GAP_SHARE * margin;
                if is_closed && speed > threshold {
                    return Some(time);
                }
                if speed + pull * left > threshold {
                    ends_touching |=
                        point.gap - (speed + (pull + bow) * left / 2.0) * left <= margin;
                    if !is_closed {
                        wait = wait.min(
                            2.0 * point.gap
                                / (speed + (speed * speed + 2.0 * pull * point.gap).sqrt()),
                        );
                    }
                }
            }
            if left <= 0.0 || wait >= left && !ends_touching {
                return ends_touching.then_some(IMMINENT);
            }
            let then = time;
            time = (time + wait).min(self.duration);
            if time > until {
                return None;
            }
            states = [0, 1].map(|end| {
                let mass = &self.engine.bodies()[bodies[end]].mass;
                self.trajectories[bodies[end]].later((then, &states[end]), time, mass)
            });
        }
        None
    }
}
