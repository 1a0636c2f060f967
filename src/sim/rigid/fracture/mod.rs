//! Fracture. A whole, and each fragment of it, moves as one rigid body. The loads on it are followed
//! through its bonds, and it is split where those have broken. docs/fracture.md has the method.

mod breakable;
mod history;
mod loads;
mod stress;

use std::collections::{BTreeMap, BTreeSet};

use super::joint_loads::JointLoads;
use crate::math::{Pose, Vec3};
use crate::model::Model;
use crate::sim::engine::Engine;
use crate::sim::state::{RigidState, Wrench};
use breakable::{Breakable, Damage, Loaded, SPEED_OF_SOUND};
use history::LoadHistory;
use loads::{Load, LoadSource};

pub(in crate::sim) struct Fractures<'a> {
    model: &'a Model,
    /// In the order of the model's.
    breakables: Vec<Breakable<'a>>,
    /// For each whole or fragment that has several shards.
    histories: BTreeMap<usize, LoadHistory>,
    /// Each step in which shards came off a whole: that whole, and the time.
    pub breaks: Vec<(usize, f64)>,
}

/// An impact's impulses, in the world.
pub(super) struct Blow<'b> {
    pub time: f64,
    pub contacts: Vec<([usize; 2], Vec<[Vec3; 2]>)>,
    /// What each joint gave its second body.
    pub joints: Vec<(usize, Wrench)>,
    pub state_of: &'b dyn Fn(usize) -> RigidState,
}

/// A fragment, and the sets of shards that it parts into.
pub(super) type Split = (usize, Vec<Vec<usize>>);

fn in_frame(frame: &Pose, source: LoadSource, points: Vec<Vec3>, wrench: Wrench) -> Load {
    let turned = |vector: Vec3| frame.inverse_transform_vector(&vector);
    let points = points
        .into_iter()
        .map(|point| frame.inverse_transform_point(&point.into()).coords)
        .collect();
    Load {
        source,
        points,
        wrench: Wrench { linear: turned(wrench.linear), angular: turned(wrench.angular) },
    }
}

/// On one of two bodies, from the impulses on the second, each times `rate`.
fn contact_load(
    at: usize,
    frame: &Pose,
    (bodies, impulses): ([usize; 2], &[[Vec3; 2]]),
    rate: f64,
) -> Option<Load> {
    let (origin, end) = (impulses.first()?[0], bodies.iter().position(|&body| body == at)?);
    let sum = impulses.iter().fold(Wrench::default(), |sum, [point, impulse]| {
        sum + Wrench::of_force(*impulse).shifted(point - origin)
    });
    let points = impulses.iter().map(|[point, _]| *point).collect();
    (sum != Wrench::default()).then(|| {
        in_frame(
            frame,
            LoadSource::Contact(bodies[1 - end]),
            points,
            sum * (rate * [-1.0, 1.0][end]),
        )
    })
}

/// On one end of a joint, from the wrench on its second.
fn joint_load(
    at: usize,
    frame: &Pose,
    (joint, wrench): (usize, Wrench),
    state_of: &dyn Fn(usize) -> RigidState,
    engine: &Engine,
) -> Option<Load> {
    let end = engine.joint_ends(joint).iter().position(|&body| body == Some(at))?;
    let anchors = engine.joint_frames(joint, state_of).anchors();
    let wrench = wrench.shifted(anchors[1] - anchors[end]) * [-1.0, 1.0][end];
    Some(in_frame(frame, LoadSource::Joint(joint), vec![anchors[end]], wrench))
}

impl<'a> Fractures<'a> {
    pub fn new(model: &'a Model) -> Fractures<'a> {
        Fractures {
            model,
            breakables: model
                .fractures
                .iter()
                .map(|fracture| Breakable::new(model, fracture))
                .collect(),
            histories: model
                .fractures
                .iter()
                .map(|fracture| (fracture.whole, LoadHistory::default()))
                .collect(),
            breaks: Vec::new(),
        }
    }

    fn place_of(&self, body: usize) -> usize {
        self.model.fractures.partition_point(|fracture| fracture.whole < self.model.whole_of(body))
    }

    /// Whether a body is a whole or a fragment that can still part.
    pub(super) fn can_part(&self, at: usize) -> bool {
        self.histories.contains_key(&at)
    }

    /// Where a whole first cracked, in its own frame.
    pub fn first_crack(&self, whole: usize) -> Option<Vec3> {
        self.breakables[self.place_of(whole)].first_crack
    }

    /// How long an impulse takes between two bodies, by Hertz's theory.
    fn impact_seconds(&self, [at, other]: [usize; 2], impulse: f64, engine: &Engine) -> f64 {
        let [ours, theirs] = [at, other].map(|body| &engine.bodies()[body]);
        let mass = (ours.mass.inverse_mass + theirs.mass.inverse_mass).recip();
        let modulus =
            self.breakables[self.place_of(at)].fracture.density * SPEED_OF_SOUND * SPEED_OF_SOUND;
        let radius = [ours, theirs]
            .iter()
            .filter(|it| it.mass.inverse_mass > 0.0)
            .map(|it| it.reach)
            .fold(f64::MAX, f64::min);
        2.87 * libm::pow(mass.powi(3) / (radius * modulus * modulus * impulse), 0.2)
    }

    /// What an impact does to one of the bodies in it: the share of it that the body bears, and its parts.
    pub(super) fn strike(
        &mut self,
        at: usize,
        blow: &Blow,
        engine: &Engine,
    ) -> Option<(f64, Split)> {
        let frame = engine.frame_of_whole(at, &(blow.state_of)(at));
        let contacts = blow
            .contacts
            .iter()
            .filter_map(|(bodies, impulses)| contact_load(at, &frame, (*bodies, impulses), 1.0));
        let joints = blow
            .joints
            .iter()
            .filter_map(|&joint| joint_load(at, &frame, joint, blow.state_of, engine));
        let mut loads = self.histories.get_mut(&at)?.add_blow(blow.time, contacts.chain(joints));
        let strongest = loads
            .iter()
            .max_by(|a, b| a.wrench.linear.norm().total_cmp(&b.wrench.linear.norm()))?;
        let other = if let LoadSource::Contact(other) = strongest.source { other } else { at };
        let duration = self.impact_seconds([at, other], strongest.wrench.linear.norm(), engine);
        self.histories.get_mut(&at)?.blow_ends.get_or_insert(blow.time + duration);
        // Hertz's pulse peaks at 1.84 times its mean.
        loads.iter_mut().for_each(|load| load.wrench = load.wrench * (1.84 / duration));
        let (place, reach) = (self.place_of(at), engine.bodies()[at].reach);
        let breakable = &mut self.breakables[place];
        let bound: f64 = loads.iter().map(|load| breakable.bound(load.wrench, reach)).sum();
        (duration.is_normal() && bound > 1.0).then_some(())?;
        let loaded = Loaded {
            at,
            loads: &loads,
            frame,
            spin: Vec3::zeros(),
            duration,
            state_of: blow.state_of,
        };
        let cracks = breakable.cracks;
        match breakable.load(&loaded, engine) {
            // Hertz's force grows as the time to the power 3/2, and so its impulse as the force to the 5/3.
            Damage::Parts(parts, share) => Some((libm::pow(share, 5.0 / 3.0), (at, parts))),
            Damage::Holds(_) => {
                self.histories.get_mut(&at)?.solved.take_if(|_| breakable.cracks > cracks);
                None
            }
        }
    }

    /// Takes in the lasting contacts of the last step, and gives the fragments whose loads may have changed.
    pub(super) fn note_contacts(&mut self, engine: &Engine) -> BTreeSet<usize> {
        let is_awake = |at: usize, history: &LoadHistory| {
            let body = &engine.bodies()[at];
            body.is_present
                && !body.is_held_asleep
                && (body.has_moved || !engine.is_free(at) || history.solved.is_none())
        };
        let awake = self.histories.iter().filter(|(at, history)| is_awake(**at, history));
        let mut all: BTreeMap<usize, Vec<Load>> = awake.map(|(&at, _)| (at, Vec::new())).collect();
        let (rate, state_of) = (engine.seconds().recip(), |at: usize| engine.bodies()[at].state);
        let frame_of = |at: usize| engine.frame_of_whole(at, &state_of(at));
        for contact in engine.contacts().iter().filter(|contact| contact.force > 0.0) {
            let Some(bodies) = contact.bodies() else { continue };
            for at in bodies {
                let load = || {
                    contact_load(
                        at,
                        &frame_of(at),
                        (bodies, &engine.contact_impulses(contact)),
                        rate,
                    )
                };
                all.get_mut(&at).into_iter().for_each(|loads| loads.extend(load()));
            }
        }
        let note = |(at, loads): (usize, Vec<Load>)| {
            self.histories.get_mut(&at)?.add_contacts(loads, engine.seconds());
            Some(at)
        };
        all.into_iter().filter_map(note).collect()
    }

    /// The splits that lasting loads make in some fragments. `forces` has those at points of wholes.
    pub(super) fn bear(
        &mut self,
        fragments: BTreeSet<usize>,
        joints: &JointLoads,
        forces: &[(usize, Vec3, Wrench)],
        engine: &Engine,
    ) -> Vec<Split> {
        let (rate, state_of) = (engine.seconds().recip(), |at: usize| engine.bodies()[at].state);
        let mut splits = Vec::new();
        for at in fragments {
            let Some(history) = self.histories.get(&at) else { continue };
            let (mut loads, frame) = (history.contacts(), engine.frame_of_whole(at, &state_of(at)));
            let of_joint = |&joint: &usize| {
                joint_load(
                    at,
                    &frame,
                    (joint, joints.steady_impulse(joint) * rate),
                    &state_of,
                    engine,
                )
            };
            loads.extend(engine.joints_of(at).iter().filter_map(of_joint));
            for (number, &(_, point, wrench)) in
                forces.iter().enumerate().filter(|(_, force)| force.0 == at)
            {
                loads.push(Load {
                    points: vec![point],
                    ..in_frame(&frame, LoadSource::Force(number), Vec::new(), wrench)
                });
            }
            loads.extend(self.body_forces(at, &frame, engine));
            let spin = frame.inverse_transform_vector(&state_of(at).angular_velocity);
            let loaded = Loaded {
                at,
                loads: &loads,
                frame,
                spin,
                duration: f64::INFINITY,
                state_of: &state_of,
            };
            splits.extend(self.bear_loads(&loaded, engine).map(|parts| (at, parts)));
        }
        splits
    }

    /// Those on single shards, and the weight of a fragment that does not fall with it.
    fn body_forces(&self, at: usize, frame: &Pose, engine: &Engine) -> Vec<Load> {
        let center = |shard: usize| self.model.bodies[shard].center_in_whole();
        let load = |source, point, wrench| Load {
            points: vec![point],
            ..in_frame(frame, source, Vec::new(), wrench)
        };
        let pushed = engine.shard_forces().filter(|(shard, _)| engine.fragment_of(*shard) == at);
        let mut loads = Vec::from_iter(
            pushed.map(|(shard, wrench)| load(LoadSource::Shard(shard), center(shard), wrench)),
        );
        if !engine.is_free(at) && !engine.definition(at).is_dynamic() {
            let masses = engine
                .shards_in(at)
                .iter()
                .map(|&shard| (self.model.bodies[shard].inertia.mass, center(shard)));
            let (mass, moment) = masses.fold((0.0, Vec3::zeros()), |sum, (mass, center)| {
                (sum.0 + mass, sum.1 + center * mass)
            });
            loads.push(load(
                LoadSource::Weight,
                moment / mass,
                Wrench::of_force(self.model.environment.gravity * mass),
            ));
        }
        loads
    }

    /// Its stress is found again only if the loads have changed by enough to break it.
    fn bear_loads(&mut self, loaded: &Loaded, engine: &Engine) -> Option<Vec<Vec<usize>>> {
        let (place, body, definition) =
            (self.place_of(loaded.at), &engine.bodies()[loaded.at], engine.definition(loaded.at));
        let (breakable, history) =
            (&mut self.breakables[place], self.histories.get_mut(&loaded.at)?);
        let center = definition.center_in_whole();
        let about_center =
            |load: &Load| (load.source, load.wrench.shifted(load.points[0] - center));
        let wrenches: BTreeMap<LoadSource, Wrench> =
            loaded.loads.iter().map(about_center).collect();
        if let Some((known, spin, ratio)) = &history.solved {
            let change = |source: &LoadSource| {
                let [now, before] =
                    [&wrenches, known].map(|all| all.get(source).copied().unwrap_or_default());
                breakable.bound(now - before, body.reach)
            };
            let sources =
                wrenches.keys().chain(known.keys().filter(|source| !wrenches.contains_key(source)));
            let whirl = (loaded.spin - spin).norm()
                * (loaded.spin + spin).norm()
                * body.reach
                * body.mass.mass;
            let of_spin = if engine.is_free(loaded.at) {
                breakable.bound(Wrench::of_force(Vec3::x() * whirl), body.reach)
            } else {
                0.0
            };
            (ratio + sources.map(change).sum::<f64>() + of_spin > 1.0).then_some(())?;
        }
        match breakable.load(loaded, engine) {
            Damage::Parts(parts, _) => Some(parts),
            Damage::Holds(ratio) => {
                history.solved = Some((wrenches, loaded.spin, ratio));
                None
            }
        }
    }

    /// Breaks every bond of a whole, and gives the splits that this makes.
    pub(super) fn shatter(&mut self, whole: usize, engine: &Engine) -> Vec<Split> {
        let is_its =
            |at: &usize| self.model.whole_of(*at) == whole && engine.bodies()[*at].is_present;
        let (fragments, place) =
            (Vec::from_iter(self.histories.keys().copied().filter(is_its)), self.place_of(whole));
        let splits = fragments
            .into_iter()
            .map(|at| (at, self.breakables[place].shatter(engine.shards_in(at))));
        splits.filter(|(_, parts)| parts.len() > 1).collect()
    }

    /// Carries out a split in the step that ends at `time`. See [`Engine::split`] for what it gives.
    pub(super) fn split(
        &mut self,
        (at, parts): Split,
        time: f64,
        engine: &mut Engine,
    ) -> Vec<(usize, Vec3)> {
        let (whole, mut shards) = (self.model.whole_of(at), parts.concat());
        shards.sort_unstable();
        self.histories.remove(&at);
        let can_part = |part: &&Vec<usize>| {
            part.len() > 1 && part.iter().any(|&shard| self.model.bodies[shard].is_dynamic())
        };
        self.histories.extend(Vec::from_iter(
            parts.iter().filter(can_part).map(|part| (part[0], LoadHistory::default())),
        ));
        let mut of_this_step =
            self.breaks.iter().rev().take_while(|known| known.1 == time.max(0.0));
        if !of_this_step.any(|known| known.0 == whole) {
            self.breaks.push((whole, time.max(0.0)));
        }
        let index = &self.breakables[self.place_of(whole)].index;
        engine.split(
            at,
            parts,
            |point| index.nearest(point, |shard| shards.binary_search(&shard).is_ok()),
            time,
        )
    }
}
