//! Continuous collision detection, and the impacts that it finds between rigid bodies.
//!
//! The engine sees only pairs within the contact margin, so whatever closes faster passes through
//! its step unhindered. Afterwards each body's path through the step is searched for times of
//! impact. The earliest is solved, for all that touches there at once, the paths go on with the new
//! velocities, and are searched again. So nothing tunnels, and each bounce has its true speed and normal.

mod axis_cache;
mod breaking;
mod island;
mod solver;
mod time_of_impact;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::fracture::Fractures;
use super::joint_loads::JointLoads;
use super::trajectory::StepTrajectory;
use crate::math::Vec3;
use crate::model::Model;
use crate::sim::engine::Engine;
use crate::sim::matter::StepContext;
use crate::sim::shapes::CollisionShapes;
use crate::sim::state::{RigidState, Wrench};
use axis_cache::AxisCache;
use island::ImpactIsland;
use time_of_impact::{IMMINENT, ImpactThresholds, StepTrajectories};

/// What a large island's solve leaves over is the engine's to absorb, up to this share of the
/// impact's speed. Following it through a heap would cost more than all the rest.
const RESIDUAL_SPEED_SHARE: f64 = 0.15;
/// Nor may it cross more contact margins than this in a step.
const RESIDUAL_MARGINS: f64 = 2.0;
/// A body that has had one impact in a step for each so many `impact_iterations` bounces no more,
/// and after twice as many is left to the engine. A ball that is pinched has infinitely many.
const ITERATIONS_FOR_AN_IMPACT: usize = 16;
const MIN_IMPACTS: usize = 4;

/// What two bodies gave each other in one impact.
pub(in crate::sim) struct Impact {
    pub bodies: [usize; 2],
    pub time: f64,
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    /// Along the normals, and with friction too.
    pub impulse: f64,
    pub whole_impulse: f64,
}

pub(super) struct ImpactResolver<'a> {
    model: &'a Model,
    pub shapes: CollisionShapes<'a>,
    pub fractures: Fractures<'a>,
    /// Those of the last step.
    pub log: Vec<Impact>,
    trajectories: Vec<StepTrajectory>,
    ccd_states: Vec<BodyCcdState>,
    queue: BinaryHeap<Reverse<QueuedImpact>>,
    /// The time at which the paths start, and how long they are.
    start: f64,
    duration: f64,
    axes: AxisCache,
    island: ImpactIsland,
    near: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct BodyCcdState {
    /// Its path is other than standing still where the broad phase has it.
    is_moving: bool,
    is_placed: bool,
    has_impulse: bool,
    /// How often its path was changed and searched again, which outdates what was found before.
    version: u32,
    impacts: usize,
}

/// Impacts come in order of time, and then of their bodies.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedImpact {
    /// The bits of a time that is not negative sort as it does.
    time: u64,
    bodies: [usize; 2],
    versions: [u32; 2],
}

impl<'a> ImpactResolver<'a> {
    pub fn new(engine: &Engine<'a>) -> ImpactResolver<'a> {
        let count = engine.bodies().len();
        ImpactResolver {
            model: engine.model,
            shapes: CollisionShapes::new(engine.model),
            fractures: Fractures::new(engine.model),
            log: Vec::new(),
            trajectories: vec![StepTrajectory::default(); count],
            ccd_states: vec![BodyCcdState::default(); count],
            queue: BinaryHeap::new(),
            start: 0.0,
            duration: 0.0,
            axes: AxisCache::default(),
            island: ImpactIsland::new(count),
            near: Vec::new(),
        }
    }

    /// For bodies that already touch as they appear, which the engine would stop dead.
    pub fn resolve_at_start(
        &mut self,
        bodies: &[usize],
        engine: &mut Engine,
        loads: &mut JointLoads,
        step: &StepContext,
    ) {
        (self.start, self.duration) = (step.span.start, 0.0);
        self.axes.advance_to(self.start);
        for (at, body) in engine.present_bodies() {
            let state =
                engine.kinematic_states(at, &step.span).map_or(body.state, |[start, _]| start);
            self.begin(at, StepTrajectory::steady(state), true, engine);
        }
        bodies.iter().for_each(|&at| self.search(at, 0.0, 0.0, |_| true, engine));
        self.run(engine, loads);
    }

    /// For the step that the engine has just taken.
    pub fn resolve(&mut self, engine: &mut Engine, loads: &mut JointLoads, step: &StepContext) {
        (self.start, self.duration) = (step.span.start, engine.seconds());
        self.axes.advance_to(self.start);
        for (at, body) in engine.present_bodies() {
            let BodyCcdState { is_moving, is_placed, .. } = self.ccd_states[at];
            if body.has_moved || is_moving || !is_placed {
                self.begin(at, StepTrajectory::of(at, engine), body.has_moved, engine);
            }
        }
        let thresholds = ImpactThresholds::of(engine);
        let is_fast: Vec<bool> = (0..self.ccd_states.len())
            .map(|at| {
                self.ccd_states[at].is_moving
                    && engine.bodies()[at].is_present
                    && 2.0 * self.top_speed(at) > thresholds.slowest_for(&engine.bodies()[at])
            })
            .collect();
        for at in (0..is_fast.len()).filter(|&at| is_fast[at]) {
            self.search(at, 0.0, 0.0, |other| other > at || !is_fast[other], engine);
        }
        while let Some(joint) = loads.most_overloaded(engine) {
            let excess = loads.break_joint(joint, engine);
            self.undo_excess_impulse(joint, excess, engine, loads);
        }
        self.run(engine, loads);
    }

    fn begin(&mut self, at: usize, trajectory: StepTrajectory, is_moving: bool, engine: &Engine) {
        self.trajectories[at] = trajectory;
        self.ccd_states[at] =
            BodyCcdState { is_moving, is_placed: true, ..BodyCcdState::default() };
        self.place(at, 0.0, engine);
    }

    fn top_speed(&self, at: usize) -> f64 {
        let trajectory = &self.trajectories[at];
        let squared = trajectory
            .velocity(0.0)
            .norm_squared()
            .max(trajectory.velocity(self.duration).norm_squared());
        squared.sqrt() + trajectory.spin() * self.shapes.arm(at)
    }

    fn place(&mut self, at: usize, from: f64, engine: &Engine) {
        let (trajectory, left) = (&self.trajectories[at], self.duration - from);
        let swing = (trajectory.spin() * left).min(2.0) * self.shapes.arm(at);
        let margin = engine.model.solver.contact_margin
            + swing
            + trajectory.acceleration.norm() * left * left / 8.0;
        self.shapes.place(
            at,
            &trajectory.at(from, &engine.bodies()[at].mass),
            trajectory.center(self.duration),
            margin,
        );
    }

    fn swept<'p>(&'p self, engine: &'p Engine) -> StepTrajectories<'p> {
        StepTrajectories {
            engine,
            shapes: &self.shapes,
            trajectories: &self.trajectories,
            duration: self.duration,
        }
    }

    /// Queues a body's first impact with each other that `counts`. `leftover` is the speed at which
    /// lasting contacts may close without one.
    fn search(
        &mut self,
        at: usize,
        from: f64,
        leftover: f64,
        counts: impl Fn(usize) -> bool,
        engine: &Engine,
    ) {
        let mut near = std::mem::take(&mut self.near);
        self.shapes.broad_phase.near(at, &mut near);
        for bodies in
            near.iter().filter(|&&other| counts(other)).map(|&other| [at.min(other), at.max(other)])
        {
            let ImpactResolver { shapes, trajectories, duration, axes, .. } = self;
            let swept = StepTrajectories { engine, shapes, trajectories, duration: *duration };
            if let Some(time) = swept.first_impact(bodies, from, leftover, axes) {
                let versions = bodies.map(|body| self.ccd_states[body].version);
                self.queue.push(Reverse(QueuedImpact { time: time.to_bits(), bodies, versions }));
            }
        }
        self.near = near;
    }

    fn run(&mut self, engine: &mut Engine, loads: &mut JointLoads) {
        let most =
            (engine.model.solver.impact_iterations / ITERATIONS_FOR_AN_IMPACT).max(MIN_IMPACTS);
        while let Some(Reverse(QueuedImpact { time, bodies, versions })) = self.queue.pop() {
            let free = bodies.map(|at| (engine.bodies()[at].mass.inverse_mass > 0.0).then_some(at));
            let free = free.into_iter().flatten();
            let count = free.clone().map(|at| self.ccd_states[at].impacts).min().unwrap_or(0);
            if versions != bodies.map(|at| self.ccd_states[at].version) || count >= 2 * most {
                continue;
            }
            if time == IMMINENT.to_bits() {
                engine.expect_impact(bodies);
            } else {
                free.clone().for_each(|at| self.ccd_states[at].impacts += 1);
                let seeds = free.map(|at| (at, Wrench::default())).collect::<Vec<_>>();
                let cause = if count < most {
                    island::ImpactCause::Impact
                } else {
                    island::ImpactCause::InelasticCollapse
                };
                self.solve(f64::from_bits(time), &seeds, cause, engine, loads);
            }
        }
        for at in 0..self.ccd_states.len() {
            if std::mem::take(&mut self.ccd_states[at].has_impulse) {
                let state = self.trajectories[at].at(self.duration, &engine.bodies()[at].mass);
                engine.set_state(at, state, true);
            }
        }
    }

    /// Takes back what a joint passed beyond its strength, as if it had been spread over the step.
    fn undo_excess_impulse(
        &mut self,
        joint: usize,
        excess: Wrench,
        engine: &mut Engine,
        loads: &mut JointLoads,
    ) {
        let time = self.duration / 2.0;
        let frames = engine.joint_frames(joint, |at| self.swept(engine).state(at, time));
        let ends = engine.joint_ends(joint).into_iter().zip([excess, -excess]).zip(frames.states);
        let seed = |((end, impulse), state): ((Option<usize>, Wrench), RigidState)| {
            let at = end.filter(|&at| engine.is_free(at))?;
            Some((at, impulse.shifted(frames.anchors()[1] - state.center)))
        };
        self.solve(
            time,
            &ends.filter_map(seed).collect::<Vec<_>>(),
            island::ImpactCause::JointBreak,
            engine,
            loads,
        );
    }

    /// Solves what touches the `seeds` at `time`. Each comes with an impulse from outside.
    fn solve(
        &mut self,
        time: f64,
        seeds: &[(usize, Wrench)],
        cause: island::ImpactCause,
        engine: &mut Engine,
        loads: &mut JointLoads,
    ) {
        loop {
            let ImpactResolver { island, shapes, trajectories, duration, .. } = self;
            island.solve(time, seeds, cause, engine, shapes, trajectories, *duration);
            // A joint that this would overload breaks first, and passes none of it.
            let load_ratios = island
                .joint_impulses()
                .map(|(joint, impulse)| (joint, loads.load_ratio(joint, impulse, engine)));
            let overloaded = load_ratios
                .filter(|entry| entry.1 > 1.0 && cause != island::ImpactCause::JointBreak);
            match overloaded.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((joint, _)) => _ = loads.break_joint(joint, engine),
                None => break,
            }
        }
        let splits = if cause == island::ImpactCause::JointBreak {
            Vec::new()
        } else {
            self.find_splits(time, engine)
        };
        self.island
            .joint_impulses()
            .for_each(|(joint, impulse)| loads.add_impact_impulse(joint, impulse));
        self.log.extend(self.island.impacts(self.start + time));
        let (thresholds, mut changed) = (ImpactThresholds::of(engine), Vec::new());
        for (at, state, change) in self.island.changes() {
            self.trajectories[at].apply_velocity_change(time, state, change);
            let ccd_state = &mut self.ccd_states[at];
            (ccd_state.has_impulse, ccd_state.is_moving) = (true, true);
            let body = &engine.bodies()[at];
            if 2.0 * (change[0].norm() + change[1].norm() * body.reach)
                > thresholds.slowest_for(body)
            {
                ccd_state.version += 1;
                changed.push(at);
            }
        }
        changed.extend(self.split_in_flight(splits, time, engine));
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&at| engine.bodies()[at].is_present);
        changed.iter().for_each(|&at| self.place(at, time, engine));
        let leftover = (RESIDUAL_SPEED_SHARE * self.island.speed())
            .min(RESIDUAL_MARGINS * thresholds.slowest()[0]);
        for &at in &changed {
            self.search(
                at,
                time,
                leftover,
                |other| other > at || changed.binary_search(&other).is_err(),
                engine,
            );
        }
    }
}
