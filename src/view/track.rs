//! One body or particle through time: its motion and each force on it, in SI units.

use std::io;

use super::bake_result::Physics;
use super::balance::{
    Force, Kind, contact_and_friction, contact_and_surroundings, mean_acceleration, remainder, sum,
};
use crate::math::{Pose, Vec3, place};
use crate::model::{AttachmentTarget, MatterId, MotionModel, Role};
use crate::postprocess::{on_point, on_soft_body};
use crate::recording::{ContactEvent, PointCache, Recording, Source, channel};

/// Its vectors are NaN in the frames in which it is absent.
#[derive(Default)]
pub(super) struct Track {
    pub particle: Option<usize>,
    /// `None` if forces do not move it.
    pub mass: Option<f64>,
    /// Where its centre of mass is drawn, which at the end of a `loop` is not where it was.
    pub drawn: Vec<Vec3>,
    /// As in the arrays.
    pub position: Vec<Vec3>,
    pub velocity: Vec<Vec3>,
    pub acceleration: Vec<Vec3>,
    pub angular_velocity: Option<Vec<Vec3>>,
    pub forces: Vec<Force>,
}

impl Physics {
    /// One track for a body, or one for each of these particles of a system.
    pub fn tracks(&self, owner: MatterId, particles: &[usize]) -> io::Result<Vec<Track>> {
        match owner {
            MatterId::Body(at) => Ok(vec![self.rigid(at)]),
            MatterId::SoftBody(at) => Ok(vec![self.soft(at)?]),
            MatterId::Particles(at) => self.particles(at, particles),
        }
    }

    fn rigid(&self, at: usize) -> Track {
        let Physics { model, recording, .. } = self;
        let (body, owner) = (&model.bodies[at], MatterId::Body(at));
        let (entity, played) = (&recording[owner], &recording.played()[owner]);
        let (poses, velocities) = (entity.get(channel::POSE), entity.get(channel::VELOCITY));
        let local_center = if body.is_dynamic() { body.inertia.center } else { Vec3::zeros() };
        let center = |pose: &Pose| place(pose, local_center);
        let spins = entity.get(channel::ANGULAR_VELOCITY).iter().copied();
        let mut track = Track {
            drawn: self.while_there(owner, played.get(channel::POSE).iter().map(center)),
            position: self.while_there(owner, poses.iter().map(|pose| pose.translation.vector)),
            velocity: self.while_there(owner, velocities.iter().copied()),
            angular_velocity: Some(self.while_there(owner, spins)),
            ..Track::default()
        };
        let Role::Dynamic(dynamics) = body.role else { return self.steered(track) };
        let mass = body.inertia.mass;
        track.forces =
            self.weight_and_damping(&track, mass, dynamics.gravity_scale, dynamics.linear_damping);
        self.add_applied(&mut track, owner, &Vec::from_iter(poses.iter().map(center)));
        let path = poses.iter().zip(velocities).map(|(pose, velocity)| [center(pose), *velocity]);
        track.forces.extend(numbered(on_point(
            &body.forces,
            (&model.timeline, 0),
            [0, 1],
            mass,
            path,
        )));
        let mut attachments = model.soft_bodies.iter().flat_map(|soft| &soft.attachments);
        let is_held = model.joints.iter().any(|joint| joint.bodies.contains(&Some(at)))
            || attachments.any(|attachment| attachment.target == AttachmentTarget::Body(at));
        self.balanced_body(track, owner, mass, is_held.then_some("contact, joints"))
    }

    /// Adds the force mutables on a body whose centre of mass was simulated at `centers`.
    fn add_applied(&self, track: &mut Track, owner: MatterId, centers: &[Vec3]) {
        let parent = Some(self.recording[owner].id);
        for force in self.recording.entities().iter().filter(|other| other.parent == parent) {
            let Source::Force { .. } = force.source else { continue };
            let points = force.get(channel::POINT).iter().zip(centers);
            let levers = points.map(|(point, center)| point - center);
            let points = Some(levers.zip(&track.drawn).map(|(lever, at)| at + lever).collect());
            let vectors = force.get(channel::FORCE).clone();
            track.forces.push(Force { points, ..Force::new(&*force.name, Kind::Applied, vectors) });
        }
    }

    fn soft(&self, at: usize) -> io::Result<Track> {
        let (body, owner) = (&self.model.soft_bodies[at], MatterId::SoftBody(at));
        let vectors = |recording: &Recording, channel| {
            let samples: &Vec<Vec3> = recording[owner].get(channel);
            self.while_there(owner, samples.iter().copied())
        };
        let mut track = Track {
            drawn: vectors(self.recording.played(), channel::CENTER),
            position: vectors(&self.recording, channel::CENTER),
            velocity: vectors(&self.recording, channel::VELOCITY),
            ..Track::default()
        };
        let (entity, keys) = (&self.recording[owner], &body.properties);
        let (topology, _) = entity.connectivity();
        let mass = topology.masses.iter().sum();
        track.forces =
            self.weight_and_damping(&track, mass, keys.gravity_scale, keys.linear_damping);
        self.add_applied(&mut track, owner, entity.get(channel::CENTER).as_slice());
        track.forces.extend(numbered(on_soft_body(
            &body.forces,
            (&self.model.timeline, 0),
            entity,
        )?));
        track.forces.push(Force::new("air", Kind::Drag, entity.get(channel::AIR_FORCE).clone()));
        let is_held = !body.attachments.is_empty() || topology.pinned.contains(&true);
        Ok(self.balanced_body(track, owner, mass, is_held.then_some("contact, pins")))
    }

    fn particles(&self, at: usize, chosen: &[usize]) -> io::Result<Vec<Track>> {
        let Physics { model, recording, .. } = self;
        let (system, owner) = (&model.particles[at], MatterId::Particles(at));
        let paths = |frames: &PointCache| {
            let widen = |path: Vec<[f32; 3]>| {
                path.iter().map(|point| point.map(f64::from).into()).collect()
            };
            io::Result::<Vec<Vec<Vec3>>>::Ok(
                frames.paths(chosen, recording.frames)?.into_iter().map(widen).collect(),
            )
        };
        let drawn = paths(recording.played()[owner].get(channel::POINT_POSITIONS))?;
        let motions = paths(recording[owner].get(channel::POINT_POSITIONS))?
            .into_iter()
            .zip(paths(recording[owner].get(channel::POINT_VELOCITIES))?);
        let track = |((&index, drawn), (position, velocity))| {
            let mut track =
                Track { particle: Some(index), drawn, position, velocity, ..Track::default() };
            let MotionModel::Forces(field) = &system.motion_model else {
                return self.steered(track);
            };
            let mass = system.mass[index];
            track.forces = self.weight_and_damping(&track, mass, system.gravity_scale, 0.0);
            let path = track.position.iter().zip(&track.velocity).map(|(p, v)| [*p, *v]);
            track.forces.extend(numbered(on_point(
                field,
                (&model.timeline, 0),
                [index, system.number()],
                mass,
                path,
            )));
            let has_obstacles =
                system.contact.is_some() && MatterId::bodies(model).next().is_some();
            let unknown = self.surroundings(owner, system.aero.is_some());
            if has_obstacles || system.ground.is_some() || !unknown.is_empty() {
                let left = remainder(&track.forces, mass, &track.velocity, &model.timeline);
                let is_grounded = |frame: usize| {
                    unknown.is_empty()
                        && system.ground.is_some()
                        && track.position[frame][model.up.index()] <= 0.0
                };
                track.forces.extend(contact_and_friction(
                    &format!("contact{unknown}"),
                    left,
                    model.up.vector(),
                    is_grounded,
                ));
            }
            track.moved_by_its_forces(mass)
        };
        Ok(chosen.iter().zip(drawn).zip(motions).map(track).collect())
    }

    fn while_there(&self, owner: MatterId, values: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
        let entity = &self.recording[owner];
        let masked =
            |(frame, value)| if entity.is_present(frame) { value } else { Vec3::repeat(f64::NAN) };
        values.enumerate().map(masked).collect()
    }

    fn weight_and_damping(
        &self,
        track: &Track,
        mass: f64,
        gravity_scale: f64,
        damping: f64,
    ) -> Vec<Force> {
        let weight =
            vec![self.model.environment.gravity * (mass * gravity_scale); track.velocity.len()];
        let drag = track.velocity.iter().map(|velocity| velocity * (-damping * mass)).collect();
        vec![Force::new("gravity", Kind::Gravity, weight), Force::new("damping", Kind::Drag, drag)]
    }

    /// For what follows keyframes or a formula, whatever acts on it.
    fn steered(&self, track: Track) -> Track {
        Track { acceleration: mean_acceleration(&track.velocity, &self.model.timeline), ..track }
    }

    /// What else is in the remainder, since its force is not recorded. Each has a comma before it.
    fn surroundings(&self, owner: MatterId, has_aero: bool) -> String {
        let environment = &self.model.environment;
        let kinds = [
            (", fields", environment.fields.iter().any(|field| field.acts_on(owner))),
            (", air", has_aero),
            (", water", !environment.waters.is_empty()),
        ];
        let acts = |(_, acts): &(&str, bool)| *acts && owner.can_be_pushed(&self.model);
        kinds.into_iter().filter(acts).map(|(name, _)| name).collect()
    }

    /// `held` names the remainder of a body that more than contacts act on.
    fn balanced_body(
        &self,
        mut track: Track,
        owner: MatterId,
        mass: f64,
        held: Option<&str>,
    ) -> Track {
        let (timeline, up) = (&self.model.timeline, self.model.up.vector());
        let has_aero = matches!(owner, MatterId::Body(at) if self.model.bodies[at].aero.is_some());
        let unknown = self.surroundings(owner, has_aero);
        let contacts =
            self.recording.contact_events.iter().filter(|contact| contact.owners.contains(&owner));
        let contacts: Vec<_> =
            contacts.map(|contact| (contact.time, self.is_level(contact, owner))).collect();
        let is_on_level_ground = |frame: usize| {
            let [from, to] = [frame.max(1) - 1, frame.max(1)].map(|end| timeline.frame_time(end));
            let mut now =
                contacts.iter().filter(|([start, end], _)| *start <= to && *end >= from).peekable();
            held.is_none()
                && unknown.is_empty()
                && now.peek().is_some()
                && now.all(|(_, is_level)| *is_level)
        };
        let left = remainder(&track.forces, mass, &track.velocity, timeline);
        // A rigid body's contact force is recorded, so the rest of the remainder is from its surroundings.
        let recorded = self.recording[owner].find(channel::CONTACT_FORCE);
        if let (Some(name), Some(contact), None) = (unknown.strip_prefix(", "), recorded, held) {
            track.forces.extend(contact_and_surroundings(name, &left, contact));
            return track.moved_by_its_forces(mass);
        }
        track.forces.extend(contact_and_friction(
            &format!("{}{unknown}", held.unwrap_or("contact")),
            left,
            up,
            is_on_level_ground,
        ));
        track.moved_by_its_forces(mass)
    }

    /// Whether `owner` met the level top of a static body, so that the normal stays as it began.
    fn is_level(&self, contact: &ContactEvent, owner: MatterId) -> bool {
        let up = self.model.up.index();
        let MatterId::Body(other) = contact.owners[usize::from(contact.owners[0] == owner)] else {
            return false;
        };
        let other = &self.model.bodies[other];
        let below_top = other.bounds(&other.pose).max[up] - contact.point[up];
        matches!(other.role, Role::Static)
            && contact.normal[up].abs() > 1.0 - 1e-6
            && below_top <= 0.01 * other.reach()
    }
}

impl Track {
    /// Drops the forces that never act, and takes its acceleration from the rest.
    fn moved_by_its_forces(mut self, mass: f64) -> Track {
        self.forces.retain(|force| force.vectors.iter().any(|vector| vector.norm() > 0.0));
        let acceleration = (0..self.velocity.len()).map(|frame| sum(&self.forces, frame) / mass);
        Track { mass: Some(mass), acceleration: acceleration.collect(), ..self }
    }
}

/// Formula forces have no names, so they go by their places in the list.
fn numbered(forces: Vec<Vec<Vec3>>) -> impl Iterator<Item = Force> {
    let named = |(at, vectors)| Force::new(format!("formula {}", at + 1), Kind::Applied, vectors);
    forces.into_iter().enumerate().map(named)
}
