//! The energy that rigid bodies gain, and that nothing accounts for.
//!
//! Bodies that have touched or are joined trade energy, so they are balanced as one group. What
//! another group loses cannot hide a gain.

use disjoint::DisjointSet;

use super::impacts::Impact;
use super::joint_loads::JointLoads;
use crate::diag::{Diagnostic, Findings};
use crate::model::{Link, Model};
use crate::recording::Quality;
use crate::sim::engine::Engine;
use crate::sim::joint_frames::JointFrames;

/// A gain is large from this share of what the group has to go by: its greatest kinetic energy, and
/// its weight times its size.
const LARGE_GAIN_SHARE: f64 = 0.1;
/// What the smallest and the slowest bodies count as, in metres and m/s. Less would not be seen.
const MIN_SIZE: f64 = 0.02;
const MIN_SPEED: f64 = 0.1;
/// Impulse joints may stretch by this share of their mechanism's length, and spring back.
const JOINT_STRETCH: f64 = 0.01;

pub(super) struct EnergyAudit {
    groups: DisjointSet,
    /// By body. A group's is that of its root.
    energies: Vec<IslandEnergy>,
    /// The greatest gain, and the greatest that is large.
    greatest: Option<UnexplainedEnergy>,
    large: Option<UnexplainedEnergy>,
}

#[derive(Clone, Copy, Default)]
struct IslandEnergy {
    /// Since its energy, less the work done on it, was least.
    rise: f64,
    /// What its weight and its mass make of its sizes and the least speed.
    scale: f64,
    peak_kinetic: f64,
    /// These three are of the step that is being accounted for.
    kinetic: f64,
    /// Soft bodies do work that cannot be told.
    has_unknown_work: bool,
    /// The body that gained most, and how much.
    top_gainer: Option<(f64, usize)>,
}

#[derive(Clone, Copy)]
struct UnexplainedEnergy {
    joules: f64,
    body: usize,
    time: f64,
}

impl EnergyAudit {
    pub fn new(engine: &Engine) -> EnergyAudit {
        let lengths = mechanism_lengths(engine);
        let energy = |at: usize| {
            let body = &engine.bodies()[at];
            let size = body.reach.max(MIN_SIZE).max(lengths[at] * JOINT_STRETCH / LARGE_GAIN_SHARE);
            let height = engine.gravity_on(at).norm() * size;
            IslandEnergy {
                scale: body.mass.mass * (height + MIN_SPEED * MIN_SPEED / 2.0),
                ..IslandEnergy::default()
            }
        };
        let all = 0..engine.bodies().len();
        EnergyAudit {
            groups: DisjointSet::with_len(all.len()),
            energies: all.map(energy).collect(),
            greatest: None,
            large: None,
        }
    }

    fn energy_of(&mut self, at: usize) -> &mut IslandEnergy {
        &mut self.energies[self.groups.root_of(at)]
    }

    /// Joins two free bodies' groups, or else credits the free one with the most work that a
    /// kinematic one can have done by `impulse`.
    fn note_interaction(
        &mut self,
        ends: [Option<usize>; 2],
        impulse: impl Fn() -> f64,
        engine: &Engine,
    ) {
        let is_free = |at: &usize| engine.bodies()[*at].mass.inverse_mass > 0.0;
        match ends.map(|end| end.filter(is_free)) {
            [Some(a), Some(b)] => {
                let roots = [a, b].map(|at| self.groups.root_of(at));
                if self.groups.join(a, b) {
                    let other =
                        self.energies[roots[usize::from(self.groups.root_of(a) == roots[0])]];
                    let merged = self.energy_of(a);
                    merged.rise += other.rise;
                    merged.scale += other.scale;
                    merged.peak_kinetic += other.peak_kinetic;
                }
            }
            [Some(at), None] | [None, Some(at)] => {
                let driver = ends
                    .into_iter()
                    .flatten()
                    .find(|&end| end != at)
                    .map(|end| &engine.bodies()[end]);
                if let Some(driver) = driver.filter(|driver| driver.has_moved) {
                    let body = &engine.bodies()[at];
                    let reach = (body.state.center - driver.state.center).norm() + body.reach;
                    self.energy_of(at).rise -= impulse() * driver.state.top_speed(reach);
                }
            }
            [None, None] => {}
        }
    }

    /// A fragment goes on with the energy of the body that it came from, and of all that struck that.
    pub fn note_split(&mut self, [parent, fragment]: [usize; 2], engine: &Engine) {
        self.note_interaction([Some(parent), Some(fragment)], || 0.0, engine);
    }

    /// Takes in the step that ended at `time`. What particles give comes between steps.
    pub fn add_step(&mut self, engine: &Engine, impacts: &[Impact], loads: &JointLoads, time: f64) {
        for contact in engine.contacts().iter().filter(|contact| contact.force > 0.0) {
            if let Some(ends) = contact.bodies() {
                self.note_interaction(ends.map(Some), || engine.contact_impulse(contact), engine);
            }
        }
        impacts.iter().for_each(|impact| {
            self.note_interaction(impact.bodies.map(Some), || impact.whole_impulse, engine)
        });
        (0..engine.model.joints.len()).for_each(|at| self.account_for_joint(at, engine, loads));
        let moved = || engine.dynamic_bodies().filter(|(_, body)| body.has_moved);
        for (at, body) in moved() {
            let (start, end) = (&body.start, &body.state);
            let force = body.applied.linear + engine.gravity_on(at) * body.mass.mass;
            let turn = (start.angular_velocity + end.angular_velocity) * (engine.seconds() / 2.0);
            let kinetic = body.mass.kinetic_energy(end);
            let gain = kinetic
                - body.mass.kinetic_energy(start)
                - force.dot(&(end.center - start.center))
                - body.applied.angular.dot(&turn);
            let energy = self.energy_of(at);
            energy.rise += gain;
            energy.kinetic += kinetic;
            energy.has_unknown_work |= body.is_held_by_soft;
            energy.top_gainer =
                energy.top_gainer.filter(|top_gainer| top_gainer.0 >= gain).or(Some((gain, at)));
        }
        for (at, _) in moved() {
            self.end_step(at, time);
        }
    }

    fn account_for_joint(&mut self, at: usize, engine: &Engine, loads: &JointLoads) {
        let (joint, impulse) = (&engine.model.joints[at], loads.impulse(at));
        let moves = |end: &usize| engine.bodies()[*end].has_moved && engine.is_free(*end);
        let Some(body) = engine.joint_ends(at).into_iter().flatten().find(moves) else { return };
        if !engine.is_intact(at) && impulse == Default::default() {
            return;
        }
        let before = engine.joint_frames(at, |end| engine.bodies()[end].start);
        let after = engine.joint_frames(at, |end| engine.bodies()[end].state);
        let lever = engine.bodies()[body].reach;
        self.note_interaction(
            engine.joint_ends(at),
            || impulse.linear.norm() + impulse.angular.norm() / lever,
            engine,
        );
        let energy = self.energy_of(body);
        if let Some(Link::Spring { length, stiffness, .. }) = joint.link {
            let stored =
                |frames: &JointFrames| stiffness * (frames.line().1 - length).powi(2) / 2.0;
            energy.rise += stored(&after) - stored(&before);
        }
        for axis in (0..6).filter(|&axis| joint.dofs[axis].motor.is_some()) {
            let [from, to] = [before, after].map(|frames| engine.joint_position(at, &frames)[axis]);
            let rates = [before, after].map(|frames| frames.rates(joint)[axis].abs());
            let rate = ((to - from).abs() / engine.seconds()).max(rates[0]).max(rates[1]);
            let unit = after.unit_wrench(axis);
            energy.rise -= rate
                * (unit.linear.dot(&impulse.linear) + unit.angular.dot(&impulse.angular)).abs();
            // A motor that jumps to its target starts and stops within a step, and leaves no impulse.
            energy.has_unknown_work |=
                (to - from).abs() > 2.0 * rates[0].max(rates[1]) * engine.seconds();
        }
    }

    fn end_step(&mut self, at: usize, time: f64) {
        let energy = self.energy_of(at);
        let Some((_, body)) = energy.top_gainer.take() else { return };
        energy.peak_kinetic = energy.peak_kinetic.max(std::mem::take(&mut energy.kinetic));
        energy.rise =
            if std::mem::take(&mut energy.has_unknown_work) { 0.0 } else { energy.rise.max(0.0) };
        let gain = UnexplainedEnergy { joules: energy.rise, body, time };
        let is_large = gain.joules > LARGE_GAIN_SHARE * (energy.peak_kinetic + energy.scale);
        for (record, counts) in
            [(&mut self.greatest, gain.joules > 0.0), (&mut self.large, is_large)]
        {
            if counts && record.is_none_or(|known| gain.joules > known.joules) {
                *record = Some(gain);
            }
        }
    }

    pub fn report(&self, model: &Model, quality: &mut Quality, findings: &mut Findings) {
        if let Some(UnexplainedEnergy { joules, body, .. }) = self.greatest {
            (quality.energy_gain, quality.gaining) =
                (joules, Some(model.bodies[body].name.to_string()));
        }
        if let Some(UnexplainedEnergy { joules, body, time }) = self.large {
            let body = &model.bodies[body];
            let joules: f64 = format!("{joules:.2e}").parse().unwrap_or(joules);
            let text = format!(
                "`{}` and what it touches gain {joules} J by {time:.2} s, which no force, motor or kinematic body accounts for",
                body.name
            );
            let hint = "bodies that start overlapping are pushed apart: part them, or use `placement` or \
                        `settle`. Otherwise raise `accuracy`";
            findings.push(Diagnostic::warning(body.span, text).hint(hint));
        }
    }
}

/// For each body, the summed widths of all the free bodies that joints connect it with, itself included.
fn mechanism_lengths(engine: &Engine) -> Vec<f64> {
    let (mut sets, mut lengths) =
        (DisjointSet::with_len(engine.bodies().len()), vec![0.0; engine.bodies().len()]);
    for joint in &engine.model.joints {
        if let [Some(a), Some(b)] = joint.bodies.map(|end| end.filter(|&at| engine.is_free(at))) {
            sets.join(a, b);
        }
    }
    engine.dynamic_bodies().for_each(|(at, body)| lengths[sets.root_of(at)] += 2.0 * body.reach);
    (0..lengths.len()).map(|at| lengths[sets.root_of(at)]).collect()
}
