//! The cloth solver: sheets, shells and ropes in physical units, which never cross.
//!
//! It is explicit, with as many substeps as a body's own stiffness and cells need. Contacts, ties and
//! `max_stretch` are constraints on positions in each substep. It runs after the engine's step, and
//! meets the engine's rigid and soft bodies along the paths that those took. docs/cloth.md has the method.

mod box_tree;
mod contact;
mod crossings;
mod ease_in;
mod elements;
mod exchange;
mod grouping;
mod island;
mod loads;
mod member;
mod obstacle;
mod pairing;
mod quality;
mod sleep;
mod step;
mod strain_limit;
mod surface;
mod ties;
mod touches;

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use rapier3d::parry::glamx::DVec3;

pub(super) use touches::Touch;

use super::SimulationError;
use super::engine::{Engine, Paddings};
use super::matter::{Matter, StepContext};
use super::rigid::Impact;
use super::shapes::{CollisionShapes, from_glam};
use crate::diag::Findings;
use crate::math::{Bounds, Vec3};
use crate::model::{MatterId, Model};
use crate::recording::Recording;
use contact::ContactMemory;
use exchange::{Passage, to_glams};
use grouping::Group;
use island::{Island, Part, State};
use loads::RigidLoads;
use member::{Member, is_active};
use pairing::Pairing;
use sleep::Sleep;
use touches::Touches;

pub(super) struct ClothSolver<'a> {
    model: &'a Model,
    /// `None` in a scene with no soft body.
    shapes: Option<CollisionShapes<'a>>,
    /// One for each soft body, once it has been there.
    members: Vec<Option<Member>>,
    /// Where the engine's own soft bodies were as the step began. Empty if there is no work.
    starts: Vec<Vec<DVec3>>,
    /// By each island's soft bodies, with the number of particles in each.
    islands: BTreeMap<Vec<[usize; 2]>, IslandMemory>,
    loads: RigidLoads,
    pairing: Pairing,
}

#[derive(Default)]
struct IslandMemory {
    contacts: ContactMemory,
    touches: Touches,
    paddings: Paddings,
    sleep: Sleep,
}

impl<'a> ClothSolver<'a> {
    pub fn new(model: &'a Model) -> ClothSolver<'a> {
        ClothSolver {
            model,
            shapes: (!model.soft_bodies.is_empty()).then(|| CollisionShapes::new(model)),
            members: model.soft_bodies.iter().map(|_| None).collect(),
            starts: Vec::new(),
            islands: BTreeMap::new(),
            loads: RigidLoads::default(),
            pairing: Pairing::default(),
        }
    }

    /// Those of the last step. What sleeps keeps those that it last had.
    pub fn touches(&self) -> Vec<Touch> {
        self.islands.values().flat_map(|island| island.touches.each()).collect()
    }

    /// See [`RigidLoads::relieve_supports`].
    pub fn relieve_supports(&mut self, engine: &mut Engine, impacts: &[Impact]) {
        self.loads.relieve_supports(engine, impacts);
    }

    fn update_members(&mut self, engine: &Engine, time: f64) {
        for (at, soft) in engine.soft_bodies() {
            let member = &mut self.members[at];
            if member.as_ref().is_none_or(|member| member.revision != soft.revision()) {
                *member = Some(Member::new(soft, engine.model, time, member.take()));
            }
        }
    }

    /// All that a soft body may cover in the step, with room for it to be struck.
    fn reach(&self, at: usize, passage: &Passage, engine: &Engine) -> Bounds {
        let ways = passage.start.iter().zip(&passage.end);
        let (min, max, farthest) =
            ways.fold((DVec3::MAX, DVec3::MIN, 0.0), |(min, max, farthest), (from, to)| {
                (
                    min.min(from.min(*to)),
                    max.max(from.max(*to)),
                    from.distance_squared(*to).max(farthest),
                )
            });
        let inverse_masses = self.members[at].iter().flat_map(|member| &member.inverse_masses);
        let pulls = passage
            .forces
            .iter()
            .zip(inverse_masses)
            .map(|(force, inverse)| force.length_squared() * inverse * inverse);
        let pulled = pulls.fold(0.0, f64::max).sqrt() * engine.seconds().powi(2);
        let radius = self.members[at].as_ref().map_or(0.0, |member| member.radius);
        Bounds { min: from_glam(min), max: from_glam(max) }
            .grown(farthest.sqrt() + pulled + 2.0 * radius)
    }

    /// With `only`, those bodies move and all else stands still.
    fn step_islands(
        &mut self,
        engine: &mut Engine,
        span: &Range<f64>,
        only: Option<&[usize]>,
    ) -> Result<(), SimulationError> {
        let mut earlier = std::mem::take(&mut self.islands);
        self.update_members(engine, (span.start + span.end) / 2.0);
        let mut passages: Vec<Passage> = self.members.iter().map(|_| Passage::default()).collect();
        let mut reaches = Vec::new();
        for (at, soft) in
            engine.soft_bodies().filter(|(at, _)| only.is_none_or(|only| only.contains(at)))
        {
            passages[at] =
                Passage::read(soft, std::mem::take(&mut self.starts[at]), engine, span.end);
            reaches.push((at, self.reach(at, &passages[at], engine)));
        }
        self.pairing.update(&reaches, &mut self.members, &passages, engine);
        let groups = self
            .shapes
            .as_ref()
            .map(|shapes| grouping::groups(&reaches, &self.pairing, engine, shapes));
        let padding_forces = engine.padding_forces();
        for mut group in groups.into_iter().flatten() {
            if only.is_some() {
                group.rigid.retain(|&at| engine.bodies()[at].mass.inverse_mass == 0.0);
            }
            let key: Vec<_> = group.soft.iter().map(|&at| [at, passages[at].start.len()]).collect();
            let mut memory = earlier.remove(&key).unwrap_or_default();
            if memory.sleep.sleeps(&group, &passages, engine) {
                for &[at, count] in key.iter().filter(|[at, _]| !passages[*at].forces.is_empty()) {
                    engine.set_soft_velocities(at, &vec![Vec3::zeros(); count]);
                }
            } else {
                self.step_island(&group, (&passages, span), &padding_forces, &mut memory, engine);
                group.soft.iter().try_for_each(|&at| engine.check_soft_body(at, span.end))?;
            }
            self.islands.insert(key, memory);
        }
        Ok(())
    }

    fn step_island(
        &mut self,
        group: &Group,
        (passages, span): (&[Passage], &Range<f64>),
        padding_forces: &BTreeMap<[usize; 2], f64>,
        memory: &mut IslandMemory,
        engine: &mut Engine,
    ) {
        let Some(shapes) = &self.shapes else { return };
        if let [at] = group.soft[..]
            && engine.soft_body(at).body().character.is_some()
            && group.rigid.iter().all(|&at| engine.bodies()[at].mass.inverse_mass == 0.0)
        {
            *memory = IslandMemory {
                sleep: std::mem::take(&mut memory.sleep),
                ..IslandMemory::default()
            };
            return passages[at].complete(at, engine);
        }
        let obstacles = group.rigid.iter().map(|&at| self.loads.obstacle(at, engine)).collect();
        let mut start =
            State { obstacles, memory: std::mem::take(&mut memory.contacts), ..State::default() };
        let pairs =
            group.soft.iter().flat_map(|&soft| group.rigid.iter().map(move |&rigid| [soft, rigid]));
        let mut island = Island {
            model: engine.model,
            seconds: engine.seconds(),
            sunk: pairs
                .filter(|&[soft, rigid]| engine.is_sunk_in(MatterId::SoftBody(soft), rigid))
                .collect(),
            padding_forces,
            parts: Vec::new(),
            owners: Vec::new(),
            applied: Vec::new(),
            skin_normals: Vec::new(),
            ties: Vec::new(),
            shapes,
        };
        for (at, member) in self.members.iter_mut().enumerate() {
            if let Some(member) = member.as_mut().filter(|_| group.soft.contains(&at)) {
                island.add(
                    Part {
                        at,
                        first: 0,
                        body: engine.soft_body(at).body(),
                        guards: self.pairing.guards_of(at),
                        member,
                    },
                    &passages[at],
                    &mut start,
                );
            }
        }
        island.add_ties(engine, span, &mut start);
        let ranges: Vec<_> = island.parts.iter().map(|part| (part.at, part.range())).collect();
        let seconds = island.seconds;
        let mut end = island.step(&start, |state, applied, substeps| {
            for (at, range) in &ranges {
                let particles = &mut state.particles;
                let motion =
                    [&mut particles.velocities[range.clone()], &mut applied[range.clone()]];
                passages[*at].follow(
                    &particles.inverse_masses[range.clone()],
                    seconds,
                    substeps,
                    motion,
                );
            }
        });
        let kept = end.elements.drain(..).zip(end.limits.drain(..));
        for (part, kept) in island.parts.iter_mut().zip(kept) {
            (part.member.state, part.member.limit_state) = kept;
        }
        for (at, range) in ranges {
            exchange::write(at, range.start, &passages[at], &end, engine);
        }
        end.obstacles.iter().for_each(|obstacle| self.loads.apply(obstacle, engine));
        (memory.contacts, memory.touches, memory.paddings) =
            (end.memory, end.touches, end.paddings);
    }
}

impl Matter for ClothSolver<'_> {
    fn prepare(&mut self, engine: &mut Engine, _: &StepContext) {
        self.loads.expect(engine);
        engine.set_paddings(
            self.islands.values().flat_map(|island| island.paddings.clone()).collect(),
        );
        self.starts.clear();
        if engine
            .soft_bodies()
            .enumerate()
            .any(|(index, (_, soft))| index > 0 || is_active(soft.body()))
        {
            self.starts.resize(self.members.len(), Vec::new());
            for (at, soft) in engine.soft_bodies().filter(|(_, soft)| soft.body().cloth.is_none()) {
                self.starts[at] = to_glams(&soft.positions());
            }
        }
    }

    fn advance(&mut self, engine: &mut Engine, step: &StepContext) -> Result<(), SimulationError> {
        self.shapes.iter_mut().for_each(|shapes| shapes.follow_splits(self.model, engine));
        match self.starts.is_empty() {
            true => self.islands.clear(),
            false => self.step_islands(engine, &step.span, None)?,
        }
        self.loads.withdraw_the_rest(engine);
        engine.commit();
        Ok(())
    }

    fn record(&mut self, engine: &Engine, steps: u64, recording: &mut Recording) -> io::Result<()> {
        let time = engine.model.clock.step_time(steps);
        self.shapes.iter_mut().for_each(|shapes| shapes.follow_splits(self.model, engine));
        self.update_members(engine, time);
        if let Some(shapes) = self.shapes.as_ref().filter(|_| time >= 0.0) {
            quality::measure(&mut self.members, shapes, engine, &mut recording.quality);
        }
        Ok(())
    }

    fn finish(
        &mut self,
        engine: &Engine,
        _: &mut Recording,
        findings: &mut Findings,
    ) -> io::Result<()> {
        let shortfalls =
            self.members.iter_mut().flatten().filter_map(|member| member.shortfall.take());
        shortfalls
            .chain(self.pairing.warnings.drain(..))
            .chain(engine.missed_grasps().iter().cloned())
            .for_each(|warning| findings.push(warning));
        Ok(())
    }
}
