//! What each joint carries, and its breaking.
//!
//! A multibody has no constraint forces to read. But whatever changed a body's momentum, and was
//! neither a force nor a contact, was its joints. So a body with one joint gives that joint's
//! impulse, and then the next body has one fewer unknown: inverse dynamics, from the leaves inward.

use crate::math::Vec3;
use crate::model::Model;
use crate::recording::{Recording, Source, channel};
use crate::sim::engine::Engine;
use crate::sim::matter::StepContext;
use crate::sim::state::Wrench;

pub(super) struct JointLoads {
    /// What each gave its second body in the last step, about that one's anchor. A sleeping
    /// joint keeps what it last gave, less any impact.
    impulses: Vec<Wrench>,
    /// The part of that which came in impacts.
    impact_impulses: Vec<Wrench>,
    /// The joints that broke, each with the time.
    pub breaks: Vec<(usize, f64)>,
    time: f64,
}

impl JointLoads {
    pub fn new(model: &Model) -> JointLoads {
        let impulses = vec![Wrench::default(); model.joints.len()];
        JointLoads { impact_impulses: impulses.clone(), impulses, breaks: Vec::new(), time: 0.0 }
    }

    pub fn begin(&mut self, engine: &Engine, step: &StepContext) {
        self.time = step.span.end.max(0.0);
        self.impact_impulses.fill(Wrench::default());
        for (at, impulse) in self.impulses.iter_mut().enumerate() {
            if !engine.is_intact(at) {
                *impulse = Wrench::default();
            }
        }
    }

    pub fn impulse(&self, joint: usize) -> Wrench {
        self.impulses[joint] + self.impact_impulses[joint]
    }

    /// The part of it that lasts.
    pub fn steady_impulse(&self, joint: usize) -> Wrench {
        self.impulses[joint]
    }

    pub fn add_impact_impulse(&mut self, joint: usize, impulse: Wrench) {
        self.impact_impulses[joint] += impulse;
    }

    /// Its load with `more`, as a share of what breaks it.
    pub fn load_ratio(&self, joint: usize, more: Wrench, engine: &Engine) -> f64 {
        let (impulse, [force, torque]) =
            (self.impulse(joint) + more, engine.model.joints[joint].strength);
        (impulse.linear.norm() / force).max(impulse.angular.norm() / torque) / engine.seconds()
    }

    /// Of those past their strength, the one that reached it first.
    pub fn most_overloaded(&self, engine: &Engine) -> Option<usize> {
        let breakable = (0..self.impulses.len())
            .filter(|&at| engine.is_intact(at) && engine.model.joints[at].can_break());
        let load_ratios = breakable.map(|at| (at, self.load_ratio(at, Wrench::default(), engine)));
        load_ratios
            .filter(|entry| entry.1 > 1.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|entry| entry.0)
    }

    /// Takes it out, and gives what it passed beyond its strength.
    pub fn break_joint(&mut self, joint: usize, engine: &mut Engine) -> Wrench {
        let (passed, load_ratio) =
            (self.impulse(joint), self.load_ratio(joint, Wrench::default(), engine));
        let excess = passed * (1.0 - 1.0 / load_ratio.max(1.0));
        self.add_impact_impulse(joint, -excess);
        self.breaks.push((joint, self.time));
        engine.remove_joint(joint);
        excess
    }

    /// Works out the impulses of the step that the engine has just taken.
    pub fn measure(&mut self, engine: &Engine) {
        let (model, bodies) = (engine.model, engine.bodies());
        let moves = |end: &usize| bodies[*end].has_moved && engine.is_free(*end);
        let is_awake =
            |at: usize| engine.is_intact(at) && engine.joint_ends(at).iter().flatten().any(moves);
        let mut is_unknown: Vec<bool> = (0..model.joints.len()).map(is_awake).collect();
        if !is_unknown.contains(&true) {
            return;
        }
        // What a soft body does to a rigid one is not known.
        let is_accounted =
            |at: &usize| moves(at) && bodies[*at].is_joined && !bodies[*at].is_held_by_soft;
        let mut left: Vec<Wrench> =
            (0..bodies.len())
                .map(|at| {
                    if is_accounted(&at) { residual_impulse(at, engine) } else { Wrench::default() }
                })
                .collect();
        let mut leaves: Vec<usize> = (0..bodies.len()).filter(is_accounted).collect();
        // Where joints close a loop, the engine's own impulses are taken: first a spring's.
        let mut guesses: Vec<usize> =
            (0..model.joints.len()).filter(|&at| is_unknown[at]).collect();
        guesses.sort_by_key(|&at| (engine.is_impulse_joint(at), model.joints[at].link.is_some()));
        loop {
            let lever = |at: usize, end: usize| mean_lever(at, end, engine);
            let (at, impulse) = if let Some(leaf) = leaves.pop() {
                let mut unknown = engine.joints_of(leaf).iter().filter(|&&joint| is_unknown[joint]);
                let (Some(&at), None) = (unknown.next(), unknown.next()) else { continue };
                let end = usize::from(engine.joint_ends(at)[1] == Some(leaf));
                (at, left[leaf].shifted(-lever(at, end)) * [-1.0, 1.0][end])
            } else if let Some(at) = guesses.pop() {
                if !is_unknown[at] {
                    continue;
                }
                (at, engine.steady_joint_impulse(at))
            } else {
                return;
            };
            if !std::mem::take(&mut is_unknown[at]) {
                continue;
            }
            self.impulses[at] = impulse;
            for (end, body) in engine.joint_ends(at).into_iter().enumerate() {
                if let Some(body) = body.filter(is_accounted) {
                    left[body] += impulse.shifted(lever(at, end)) * [1.0, -1.0][end];
                    leaves.push(body);
                }
            }
        }
    }

    pub fn record(&self, engine: &Engine, recording: &mut Recording) {
        let frame = recording.frames;
        for (at, joint) in engine.model.joints.iter().enumerate() {
            let frames = engine.joint_frames(at, |end| engine.bodies()[end].state);
            let Wrench { linear, angular } = self.impulse(at) * (1.0 / engine.seconds());
            let entity = &mut recording[Source::Joint(at)];
            entity.note_presence(frame, engine.is_intact(at));
            entity.push(channel::COORDINATES, engine.joint_position(at, &frames));
            entity.push(channel::RATES, frames.rates(joint));
            entity.push(channel::FORCE, linear);
            entity.push(channel::TORQUE, angular);
        }
    }
}

/// The change in a body's momentum that neither forces, contacts nor damping account for.
fn residual_impulse(at: usize, engine: &Engine) -> Wrench {
    let (body, seconds) = (&engine.bodies()[at], engine.seconds());
    let mut end = body.mass.momentum(&body.state);
    end.linear *= 1.0 + seconds * body.dampings[0];
    end.angular *= 1.0 + seconds * body.dampings[1];
    let forces = body.applied + Wrench::of_force(engine.gravity_on(at) * body.mass.mass);
    end - body.mass.momentum(&body.start) - forces * seconds - body.contact_impulse
}

/// From the centre of mass at one end of a joint to its second anchor, in the middle of the step.
fn mean_lever(joint: usize, end: usize, engine: &Engine) -> Vec3 {
    let before = engine.joint_frames(joint, |body| engine.bodies()[body].start);
    let after = engine.joint_frames(joint, |body| engine.bodies()[body].state);
    [before, after]
        .iter()
        .map(|frames| (frames.anchors()[1] - frames.states[end].center) / 2.0)
        .sum()
}
