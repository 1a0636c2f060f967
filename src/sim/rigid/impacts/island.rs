//! One impact: the bodies that take part, and Poisson's two phases.
//!
//! Compression stops every approach at once. Restitution then gives each contact that bounces its
//! coefficient times that impulse again. A bouncy contact that only touches is left out, and has
//! its own impact next, so that a blow runs along a row of balls as in Newton's cradle (Smith and
//! others, 2012). The island grows from the two that met, as far as the blow is felt.

use std::ops::Range;

use rapier3d::parry::glamx::{DMat3, DVec3};

use super::Impact;
use super::solver::{ConstraintRow, ImpulseBounds, ImpulseSolver, SolverBody};
use super::time_of_impact::{ImpactThresholds, StepTrajectories};
use crate::math::Vec3;
use crate::sim::collision::Manifold;
use crate::sim::engine::Engine;
use crate::sim::rigid::trajectory::StepTrajectory;
use crate::sim::shapes::{CollisionShapes, from_glam, to_glam};
use crate::sim::state::{RigidState, Wrench};

/// A solve has converged once a sweep changes no speed by more than this share of the impact's.
const TOLERANCE: f64 = 1e-4;
/// A body whose speed changes by less than this share of the impact's passes nothing on.
const PROPAGATION_THRESHOLD: f64 = 0.02;
/// `impact_iterations` is for an island of up to this many rows, such as a box on a box. A larger
/// one gets fewer by the square of its size, and stops growing once it gets under twice the fewest.
const ROWS_OF_A_SMALL_ISLAND: usize = 24;
const MIN_SWEEPS: usize = 12;
/// The engine rounds, and may take a slightly wider gap for a touch.
const MARGIN_SHARE: f64 = 1.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ImpactCause {
    Impact,
    /// An impact of a body that has had too many. Nothing bounces.
    InelasticCollapse,
    /// A joint has broken, and lasting contacts give back what they passed to it.
    JointBreak,
}

pub(super) struct ImpactIsland {
    solver: ImpulseSolver,
    /// In the solver's order. The first is the world.
    members: Vec<IslandBody>,
    /// For each body its place among those, or 0.
    places: Vec<usize>,
    contacts: Vec<ContactRows>,
    joints: Vec<JointRows>,
    /// The fastest approach in it.
    speed: f64,
    near: Vec<usize>,
}

#[derive(Default)]
struct IslandBody {
    body: usize,
    state: RigidState,
    /// Its contacts and joints are in the island.
    is_expanded: bool,
}

struct ContactRows {
    bodies: [usize; 2],
    /// Its normal's row, and any of friction.
    rows: Range<usize>,
    point: DVec3,
    normal: DVec3,
    restitution: f64,
}

struct JointRows {
    joint: usize,
    first: usize,
    /// What a unit impulse of each row gives its second body.
    wrenches: Vec<Wrench>,
}

impl ImpactIsland {
    pub fn new(bodies: usize) -> ImpactIsland {
        let (solver, places) = (ImpulseSolver::default(), vec![0; bodies]);
        ImpactIsland {
            solver,
            members: Vec::new(),
            places,
            contacts: Vec::new(),
            joints: Vec::new(),
            speed: 0.0,
            near: Vec::new(),
        }
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    fn clear(&mut self) {
        self.members.drain(..).for_each(|member| self.places[member.body] = 0);
        self.solver.bodies.clear();
        self.solver.rows.clear();
        self.contacts.clear();
        self.joints.clear();
        self.members.push(IslandBody { is_expanded: true, ..IslandBody::default() });
        self.solver.bodies.push(SolverBody::new(0.0, DMat3::ZERO));
        self.speed = 0.0;
    }

    #[allow(
        clippy::too_many_arguments,
        reason = "the broad phase is borrowed apart from the paths"
    )]
    pub fn solve(
        &mut self,
        time: f64,
        seeds: &[(usize, Wrench)],
        cause: ImpactCause,
        engine: &Engine,
        shapes: &mut CollisionShapes,
        trajectories: &[StepTrajectory],
        duration: f64,
    ) {
        self.clear();
        let mut waiting: Vec<usize> = Vec::new();
        for &(at, impulse) in seeds {
            let place = self.add_body(
                at,
                time,
                &StepTrajectories { engine, shapes, trajectories, duration },
            );
            let body = &mut self.solver.bodies[place];
            body.change = [
                to_glam(impulse.linear) * body.inverse_mass,
                body.inverse_inertia * to_glam(impulse.angular),
            ];
            self.speed = self.speed.max(self.change_of_speed(place, engine));
            waiting.push(place);
        }
        let iterations = engine.model.solver.impact_iterations;
        let sweeps = |rows: usize| {
            (iterations * ROWS_OF_A_SMALL_ISLAND.pow(2) / rows.max(ROWS_OF_A_SMALL_ISLAND).pow(2))
                .max(MIN_SWEEPS.min(iterations))
        };
        while !waiting.is_empty() {
            let known = self.solver.rows.len();
            while let Some(place) = waiting.pop() {
                if !std::mem::replace(&mut self.members[place].is_expanded, true) {
                    shapes.broad_phase.near(self.members[place].body, &mut self.near);
                    let swept = StepTrajectories { engine, shapes, trajectories, duration };
                    self.add_joints(place, time, &swept, &mut waiting);
                    self.add_contacts(place, time, cause, &swept);
                }
            }
            if self.solver.rows.len() > known {
                self.solver.solve(TOLERANCE * self.speed, sweeps(self.solver.rows.len()));
            }
            let threshold =
                (PROPAGATION_THRESHOLD * self.speed).min(ImpactThresholds::of(engine).slowest()[0]);
            let grows = sweeps(self.solver.rows.len()) > 2 * MIN_SWEEPS;
            let others =
                (0..self.members.len()).filter(|&at| grows && !self.members[at].is_expanded);
            waiting.extend(others.filter(|&at| self.change_of_speed(at, engine) > threshold));
        }
        if cause != ImpactCause::JointBreak {
            self.solver.remove_energy_gain(&self.solver.untouched());
            self.apply_restitution(sweeps(self.solver.rows.len()));
        }
    }

    fn apply_restitution(&mut self, sweeps: usize) {
        if self.contacts.iter().any(|contact| contact.restitution > 0.0) {
            let compressed = self.solver.snapshot();
            for ContactRows { rows, restitution, .. } in &self.contacts {
                self.solver
                    .raise(rows.start, (1.0 + restitution) * self.solver.rows[rows.start].impulse);
            }
            self.solver.solve(TOLERANCE * self.speed, sweeps);
            self.solver.remove_energy_gain(&compressed);
        }
    }

    fn change_of_speed(&self, place: usize, engine: &Engine) -> f64 {
        let [push, twist] = self.solver.bodies[place].change;
        push.length() + twist.length() * engine.bodies()[self.members[place].body].reach
    }

    /// Gives its place.
    fn add_body(&mut self, at: usize, time: f64, swept: &StepTrajectories) -> usize {
        if self.places[at] == 0 {
            let (state, mass) = (swept.state(at, time), &swept.engine.bodies()[at].mass);
            let column = |axis: usize| to_glam(mass.spin(&state.rotation, Vec3::ith(axis, 1.0)));
            self.solver.bodies.push(SolverBody::new(
                mass.inverse_mass,
                DMat3::from_cols(column(0), column(1), column(2)),
            ));
            self.places[at] = self.members.len();
            self.members.push(IslandBody { body: at, state, is_expanded: false });
        }
        self.places[at]
    }

    /// The row of a wrench on the second body, about `point`, with the speed that the two have along it.
    fn row(
        &self,
        places: [usize; 2],
        [linear, angular]: [DVec3; 2],
        point: DVec3,
        bound: ImpulseBounds,
    ) -> ConstraintRow {
        let [a, b] = places.map(|place| &self.members[place].state);
        let moments = [a, b].map(|state| angular + (point - to_glam(state.center)).cross(linear));
        let speed = linear.dot(to_glam(b.velocity - a.velocity))
            + moments[1].dot(to_glam(b.angular_velocity))
            - moments[0].dot(to_glam(a.angular_velocity));
        self.solver.row(places, linear, moments, speed, bound)
    }

    fn add_contacts(
        &mut self,
        place: usize,
        time: f64,
        cause: ImpactCause,
        swept: &StepTrajectories,
    ) {
        let (engine, body, near) =
            (swept.engine, self.members[place].body, std::mem::take(&mut self.near));
        let margin = engine.model.solver.contact_margin;
        for &other in &near {
            let bodies = [body.min(other), body.max(other)];
            let is_known = self.places[other] != 0 && self.members[self.places[other]].is_expanded;
            if is_known || !engine.can_collide(bodies) || engine.is_inside_plane(bodies) {
                continue;
            }
            let states = bodies.map(|at| match self.places[at] {
                0 => swept.state(at, time),
                place => self.members[place].state,
            });
            let (first, mut manifolds) = (self.contacts.len(), Vec::<Manifold>::new());
            swept.shapes.for_each_pair(
                bodies,
                || [states; 2],
                [0.0, MARGIN_SHARE * margin],
                |[a, b]| {
                    let placed = [&a.placed(&states[0]), &b.placed(&states[1])];
                    let mut manifold = Manifold::default();
                    manifold.update(placed, MARGIN_SHARE * margin, margin);
                    if !manifold.points.is_empty() {
                        manifold.reduce();
                        // The solver never settles on the many points of a ring that lands level.
                        if !manifolds.iter_mut().any(|known| known.try_merge(&manifold)) {
                            manifolds.push(manifold);
                        }
                    }
                },
            );
            for manifold in &manifolds {
                let places = bodies.map(|at| self.add_body(at, time, swept));
                self.add_manifold(manifold, bodies, places, cause, swept);
            }
            if cause == ImpactCause::JointBreak {
                let share = swept.pair_properties(bodies).load * engine.seconds()
                    / (self.contacts.len() - first) as f64;
                for contact in &self.contacts[first..] {
                    let row = &mut self.solver.rows[contact.rows.start];
                    (row.speed, row.bound) =
                        (row.speed.max(0.0), ImpulseBounds::Range([-share, f64::INFINITY]));
                }
            }
        }
        self.near = near;
    }

    fn add_manifold(
        &mut self,
        manifold: &Manifold,
        bodies: [usize; 2],
        places: [usize; 2],
        cause: ImpactCause,
        swept: &StepTrajectories,
    ) {
        let (model, pair, normal) =
            (swept.engine.model, swept.pair_properties(bodies), manifold.normal);
        let [a, b] = bodies.map(|at| model.bodies[at].contact.friction);
        let friction = if cause == ImpactCause::JointBreak {
            0.0
        } else {
            model.contact_settings.friction_combine.of(a, b)
        };
        let (threshold, (first, second)) =
            (pair.threshold(from_glam(normal)), normal.any_orthonormal_pair());
        let is_bouncy = cause == ImpactCause::Impact && pair.restitution > 0.0;
        for contact in &manifold.points {
            let point = contact.position + normal * (contact.gap / 2.0);
            let row = |along: DVec3| {
                self.row(
                    places,
                    [along, DVec3::ZERO],
                    point,
                    ImpulseBounds::Range([0.0, f64::INFINITY]),
                )
            };
            let push = row(normal);
            let is_impact = -push.speed > threshold;
            if is_bouncy && !is_impact && !pair.is_support {
                continue;
            }
            let (start, rows) = (self.solver.rows.len(), [push, row(first), row(second)]);
            self.speed = self.speed.max(-push.speed);
            self.solver.add_contact(rows, friction);
            let restitution = if is_bouncy && is_impact { pair.restitution } else { 0.0 };
            self.contacts.push(ContactRows {
                bodies,
                rows: start..self.solver.rows.len(),
                point,
                normal,
                restitution,
            });
        }
    }

    /// A mechanism takes part whole, so the bodies at their other ends are added to `waiting`.
    fn add_joints(
        &mut self,
        place: usize,
        time: f64,
        swept: &StepTrajectories,
        waiting: &mut Vec<usize>,
    ) {
        let engine = swept.engine;
        for &at in engine.joints_of(self.members[place].body) {
            let joint = &engine.model.joints[at];
            let places = engine
                .joint_ends(at)
                .map(|end| end.map_or(0, |end| self.add_body(end, time, swept)));
            if places.iter().any(|&end| end != place && end != 0 && self.members[end].is_expanded) {
                continue;
            }
            let frames = engine.joint_frames(at, |end| self.members[self.places[end]].state);
            let constraints =
                frames.constraints(joint, &engine.joint_position(at, &frames), engine.seconds());
            let (anchor, first) = (to_glam(frames.anchors()[1]), self.solver.rows.len());
            let mut wrenches: Vec<Wrench> = Vec::new();
            for constraint in &constraints {
                let bound = ImpulseBounds::Range(constraint.bounds);
                let row_of = |wrench: Wrench| {
                    self.row(places, [wrench.linear, wrench.angular].map(to_glam), anchor, bound)
                };
                // Each row is made independent of the locked ones before it, so that one sweep solves the joint.
                let (plain, mut wrench) = (row_of(constraint.wrench), constraint.wrench);
                for ((other, &theirs), earlier) in
                    self.solver.rows[first..].iter().zip(&wrenches).zip(&constraints)
                {
                    if earlier.bounds == [f64::NEG_INFINITY, f64::INFINITY] {
                        wrench += theirs
                            * -(self.solver.coupling(&plain, other)
                                / self.solver.coupling(other, other));
                    }
                }
                // The joint holds already, so only what the impact would add is stopped.
                let speed = match constraint.bounds {
                    [0.0, _] => plain.speed.max(0.0),
                    [_, 0.0] => plain.speed.min(0.0),
                    _ => 0.0,
                };
                let mut row = row_of(wrench);
                row.speed = speed;
                self.solver.rows.push(row);
                wrenches.push(wrench);
            }
            if !wrenches.is_empty() {
                self.joints.push(JointRows { joint: at, first, wrenches });
                waiting.extend(
                    places.into_iter().filter(|&end| self.solver.bodies[end].inverse_mass > 0.0),
                );
            }
        }
    }

    /// Keeps only a share of every impulse. That adds no energy if the whole adds none.
    pub fn scale(&mut self, share: f64) {
        self.solver.rows.iter_mut().for_each(|row| row.impulse *= share);
        self.solver
            .bodies
            .iter_mut()
            .for_each(|body| body.change = body.change.map(|it| it * share));
    }

    /// Each of its bodies, with its state before the impact.
    pub fn bodies(&self) -> impl Iterator<Item = (usize, &RigidState)> {
        self.members.iter().skip(1).map(|member| (member.body, &member.state))
    }

    /// For each two bodies that touch, the points where they do, each with the impulse on the second.
    pub fn contact_impulses(&self) -> impl Iterator<Item = ([usize; 2], Vec<[Vec3; 2]>)> {
        let impulse = |contact: &ContactRows| {
            let (first, second) = contact.normal.any_orthonormal_pair();
            let rows =
                self.solver.rows[contact.rows.clone()].iter().zip([contact.normal, first, second]);
            [contact.point, rows.map(|(row, along)| along * row.impulse).sum()].map(from_glam)
        };
        let pairs = self.contacts.chunk_by(|a, b| a.bodies == b.bodies);
        pairs.map(move |contacts| (contacts[0].bodies, contacts.iter().map(impulse).collect()))
    }

    /// What each joint gave its second body.
    pub fn joint_impulses(&self) -> impl Iterator<Item = (usize, Wrench)> {
        self.joints.iter().map(|JointRows { joint, first, wrenches }| {
            let each = wrenches
                .iter()
                .zip(&self.solver.rows[*first..])
                .map(|(wrench, row)| *wrench * row.impulse);
            (*joint, each.fold(Wrench::default(), |sum, wrench| sum + wrench))
        })
    }

    /// Each body that was pushed, with its state before and the change of its two velocities.
    pub fn changes(&self) -> impl Iterator<Item = (usize, RigidState, [Vec3; 2])> {
        let all = self.members.iter().zip(&self.solver.bodies);
        let pushed = all.filter(|(_, body)| body.change != [DVec3::ZERO; 2]);
        pushed.map(|(member, body)| (member.body, member.state, body.change.map(from_glam)))
    }

    pub fn impacts(&self, time: f64) -> impl Iterator<Item = Impact> {
        self.contacts.chunk_by(|a, b| a.bodies == b.bodies).filter_map(move |contacts| {
            let (mut point, mut normal, mut impulse, mut whole_impulse) =
                (DVec3::ZERO, DVec3::ZERO, 0.0, 0.0);
            for contact in contacts {
                let rows = &self.solver.rows[contact.rows.clone()];
                point += contact.point * rows[0].impulse;
                normal += contact.normal * rows[0].impulse;
                impulse += rows[0].impulse;
                whole_impulse += rows.iter().map(|row| row.impulse.abs()).sum::<f64>();
            }
            let (point, normal) =
                (from_glam(point / impulse), from_glam(normal.normalize_or(contacts[0].normal)));
            (impulse > 0.0).then_some(Impact {
                bodies: contacts[0].bodies,
                time,
                point,
                normal,
                impulse,
                whole_impulse,
            })
        })
    }
}
