//! The keys and shapes of `states.npz`: SI units, the scene's own axes, quaternions w, x, y, z.

use std::sync::Arc;

use super::transposed::Transposed;
use super::{Array, Data};
use crate::animated::DeformedMesh;
use crate::math::{Vec3, place};
use crate::model::{Body, Joint, MatterId, Model};
use crate::recording::channel::{self, Channel};
use crate::recording::{Entity, Recording, Source};

/// A name as one part of a key. Keys are paths in a ZIP, and none may lead out of where that is unpacked.
pub fn in_key(name: &str) -> String {
    let is_dots = name.chars().all(|c| c == '.');
    let spell = |c: char| match is_dots || c.is_ascii_control() || "%/\\".contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.to_string(),
    };
    name.chars().map(spell).collect()
}

struct ArrayList<'a> {
    model: &'a Model,
    recording: &'a Recording,
    frames: usize,
    list: Vec<Array<'a>>,
}

pub fn arrays<'a>(model: &'a Model, recording: &'a Recording) -> Vec<Array<'a>> {
    let frames = recording.frames;
    let mut arrays = ArrayList { model, recording, frames, list: Vec::new() };
    arrays.doubles("time", &[frames], (0..frames).map(|frame| model.timeline.frame_time(frame)));
    arrays.rigid_bodies();
    (0..model.soft_bodies.len()).for_each(|at| arrays.soft_body(at));
    for (at, system) in model.particles.iter().enumerate() {
        arrays.points(
            &format!("particles/{}", in_key(&system.name)),
            &recording[MatterId::Particles(at)],
        );
    }
    (0..model.environment.waters.len()).for_each(|at| arrays.water(at));
    (0..model.forces.len()).for_each(|at| arrays.force(at));
    if !model.joints.is_empty() {
        arrays.joints();
    }
    arrays.contacts();
    arrays.list
}

impl<'a> ArrayList<'a> {
    fn add(&mut self, name: &str, shape: &[usize], data: Data<'a>) {
        self.list.push(Array::new(name, shape, data));
    }

    fn doubles(&mut self, name: &str, shape: &[usize], values: impl Iterator<Item = f64>) {
        self.add(name, shape, Data::Doubles(values.collect()));
    }

    fn vectors(&mut self, name: &str, shape: &[usize], vectors: impl Iterator<Item = Vec3>) {
        self.doubles(name, &[shape, &[3]].concat(), vectors.flat_map(<[f64; 3]>::from));
    }

    fn indices<const N: usize>(&mut self, name: &str, rows: &[[u32; N]]) {
        self.add(name, &[rows.len(), N], Data::Indices(rows.as_flattened().to_vec()));
    }

    /// One entity's channel, under the channel's name.
    fn channel(&mut self, prefix: &str, entity: &Entity, channel: Channel<Vec<Vec3>>) {
        let samples = entity.get(channel).iter().copied();
        self.vectors(&format!("{prefix}/{}", channel.name), &[self.frames], samples);
    }

    /// The same channel of several entities.
    fn side_by_side(&mut self, name: &str, channels: Transposed<'a>) {
        self.add(name, &channels.shape(self.frames), Data::Transposed(channels));
    }

    fn rigid_bodies(&mut self) {
        let (bodies, recording) = (&self.model.bodies, self.recording);
        let ids: Vec<MatterId> = (0..bodies.len()).map(MatterId::Body).collect();
        let entities: Vec<&Entity> = ids.iter().map(|&id| &recording[id]).collect();
        let names = bodies.iter().map(|body| body.name.clone()).collect();
        self.add("rigid/names", &[ids.len()], Data::Texts(names));
        if bodies.iter().any(|body| body.mount.parent.is_some()) {
            let parent = |body: &Body| {
                body.mount.parent.map(|at| bodies[at].name.clone()).unwrap_or_default()
            };
            self.add(
                "rigid/parent",
                &[ids.len()],
                Data::Texts(bodies.iter().map(parent).collect()),
            );
        }
        self.doubles("rigid/mass", &[ids.len()], bodies.iter().map(|body| body.inertia.mass));
        self.side_by_side("rigid/position", Transposed::Positions(each(&entities, channel::POSE)));
        self.side_by_side(
            "rigid/orientation",
            Transposed::Orientations(each(&entities, channel::POSE)),
        );
        for channel in [channel::VELOCITY, channel::ANGULAR_VELOCITY, channel::CONTACT_FORCE] {
            let name = format!("rigid/{}", channel.name);
            self.side_by_side(&name, Transposed::Vectors(each(&entities, channel)));
        }
        self.presence("rigid/present", &[self.frames, ids.len()], &ids);
        let (count, all) = ([ids.len()], || bodies.iter());
        self.doubles("rigid/friction", &count, all().map(|body| body.contact.friction));
        self.doubles("rigid/restitution", &count, all().map(|body| body.contact.restitution));
        self.vectors("rigid/center_of_mass", &count, all().map(|body| body.inertia.center));
        self.doubles(
            "rigid/inertia",
            &[ids.len(), 3, 3],
            all().flat_map(|body| body.inertia.tensor.iter().copied()),
        );
        self.vectors("rigid/scale", &count, all().map(|body| body.scale));
        self.add(
            "rigid/source",
            &count,
            Data::Texts(all().map(|body| body.tags.source.clone().unwrap_or_default()).collect()),
        );
    }

    fn points(&mut self, prefix: &str, entity: &'a Entity) {
        for (name, channel) in
            [("position", channel::POINT_POSITIONS), ("velocity", channel::POINT_VELOCITIES)]
        {
            let cache = entity.get(channel);
            self.add(
                &format!("{prefix}/{name}"),
                &[self.frames, cache.count(), 3],
                Data::Points(cache),
            );
        }
    }

    /// Whether each of some bodies is there, if any of them spawns, can break or has an event that removes it.
    fn presence(&mut self, name: &str, shape: &[usize], bodies: &[MatterId]) {
        let (model, recording) = (self.model, self.recording);
        let may_be_absent = |body: &MatterId| {
            matches!(*body, MatterId::Body(at) if model.bodies[at].breakable.is_some())
                || body.spawn(model).is_some()
                || body.events(model).list.iter().any(|event| event.removes)
        };
        if bodies.iter().any(may_be_absent) {
            let entities: Vec<&Entity> = bodies.iter().map(|&body| &recording[body]).collect();
            self.lifetimes(name, shape, &entities);
        }
    }

    fn lifetimes(&mut self, name: &str, shape: &[usize], entities: &[&Entity]) {
        let row = |frame| entities.iter().map(move |entity| entity.is_present(frame));
        self.add(name, shape, Data::Flags((0..self.frames).flat_map(row).collect()));
    }

    fn joints(&mut self) {
        let (joints, recording, frames) = (&self.model.joints, self.recording, self.frames);
        let count = joints.len();
        let entities: Vec<&Entity> = (0..count).map(|at| &recording[Source::Joint(at)]).collect();
        let names = joints.iter().map(|joint| joint.name.clone()).collect();
        self.add("joints/names", &[count], Data::Texts(names));
        let [coordinates, rates] =
            [channel::COORDINATES, channel::RATES].map(|it| each(&entities, it));
        for (part, name) in ["joints/position", "joints/velocity"].into_iter().enumerate() {
            let cells = (0..frames).flat_map(|frame| (0..count).map(move |at| (frame, at)));
            let value = |(frame, at): (usize, usize)| {
                joint_scalar(&joints[at], coordinates[at][frame], rates[at][frame])[part]
            };
            self.doubles(name, &[frames, count], cells.map(value));
        }
        self.side_by_side("joints/coordinates", Transposed::Coordinates(coordinates));
        self.side_by_side("joints/rates", Transposed::Coordinates(rates));
        self.side_by_side("joints/force", Transposed::Vectors(each(&entities, channel::FORCE)));
        self.side_by_side("joints/torque", Transposed::Vectors(each(&entities, channel::TORQUE)));
        self.lifetimes("joints/intact", &[frames, count], &entities);
    }

    fn contacts(&mut self) {
        let (model, contacts) = (self.model, &self.recording.contact_events);
        let rows = [contacts.len()];
        for (end, [body, time]) in [["a", "start"], ["b", "end"]].into_iter().enumerate() {
            let names = contacts.iter().map(|contact| contact.owners[end].name(model).into());
            self.add(&format!("contacts/{body}"), &rows, Data::Texts(names.collect()));
            let times = contacts.iter().map(|contact| contact.time[end]);
            self.doubles(&format!("contacts/{time}"), &rows, times);
        }
        self.vectors("contacts/point", &rows, contacts.iter().map(|contact| contact.point));
        self.vectors("contacts/normal", &rows, contacts.iter().map(|contact| contact.normal));
        self.doubles("contacts/impulse", &rows, contacts.iter().map(|contact| contact.impulse));
    }

    fn soft_body(&mut self, at: usize) {
        let (body, entity) = (&self.model.soft_bodies[at], &self.recording[MatterId::SoftBody(at)]);
        let (topology, lineage) = entity.connectivity();
        let (prefix, frames) = (format!("soft/{}", in_key(&body.name)), self.frames);
        let (key, count) = (|key: &str| format!("{prefix}/{key}"), topology.parents.len());
        self.points(&prefix, entity);
        self.indices(&key("triangles"), &topology.triangles);
        if !topology.cells.is_empty() {
            self.indices(&key("cells"), &topology.cells);
        }
        if !topology.segments.is_empty() {
            self.indices(&key("segments"), &topology.segments);
        }
        let lattice = &body.layout.lattice.surface.positions;
        let rest = |particle| place(&body.pose, lattice[lineage.root(particle) as usize]);
        self.vectors(&key("rest_position"), &[count], (0..count as u32).map(rest));
        self.add(&key("parent"), &[count], Data::Indices(lineage.parents.to_vec()));
        self.add(&key("count"), &[frames], Data::Indices(lineage.counts.to_vec()));
        let drawn = DeformedMesh::new(body, entity);
        let uvs = drawn.triangles.as_flattened().iter().flat_map(|&at| drawn.uvs[at as usize]);
        self.doubles(&key("uv"), &[drawn.triangles.len(), 3, 2], uvs);
        if DeformedMesh::is_skin(body) {
            self.indices(&key("skin_triangles"), &drawn.triangles);
            self.add(
                &key("skin_position"),
                &[frames, drawn.uvs.len(), 3],
                Data::Vertices(Arc::new(drawn)),
            );
        }
        self.add(&key("pinned"), &[count], Data::Flags(topology.pinned.clone()));
        self.channel(&prefix, entity, channel::CENTER);
        self.doubles(&key("volume"), &[frames], entity.get(channel::VOLUME).iter().copied());
        self.doubles(&key("rest_volume"), &[], std::iter::once(topology.rest_volume));
        self.presence(&key("present"), &[frames], &[MatterId::SoftBody(at)]);
    }

    fn water(&mut self, at: usize) {
        let entity = &self.recording[Source::Water(at)];
        let (prefix, points) =
            (format!("water/{}", in_key(&entity.name)), entity.get(channel::POINT_POSITIONS));
        self.add(
            &format!("{prefix}/position"),
            &[self.frames, points.count(), 3],
            Data::Points(points),
        );
        self.indices(&format!("{prefix}/triangles"), &entity.connectivity().0.triangles);
    }

    fn force(&mut self, at: usize) {
        let (force, recording) = (&self.model.forces[at], self.recording);
        for (target, &body) in force.targets.iter().enumerate() {
            let mut prefix = format!("forces/{}", in_key(&force.name));
            if force.is_on_group {
                prefix = format!("{prefix}/{}", in_key(body.name(self.model)));
            }
            for channel in [channel::FORCE, channel::TORQUE, channel::POINT, channel::IMPULSE] {
                self.channel(&prefix, &recording[Source::Force { force: at, target }], channel);
            }
        }
    }
}

fn each<'a, T>(entities: &[&'a Entity], channel: Channel<Vec<T>>) -> Vec<&'a [T]>
where
    Vec<T>: crate::recording::Storage,
{
    entities.iter().map(|entity| entity.get(channel).as_slice()).collect()
}

/// The one number that says where such a joint stands, and its rate: a length, the travel along
/// or about its only free axis, or else its whole angle of turn.
pub fn joint_scalar(joint: &Joint, coordinates: [f64; 6], rates: [f64; 6]) -> [f64; 2] {
    let along = |axis: usize| [coordinates[axis], rates[axis]];
    let mut free = (0..6).filter(|&axis| joint.dofs[axis].range.is_some());
    match (free.next(), free.next()) {
        _ if joint.link.is_some() => along(0),
        (None, _) => [0.0; 2],
        (Some(axis), None) => along(axis),
        _ => {
            let [turn, spin] = [coordinates, rates].map(|all| Vec3::from_column_slice(&all[3..]));
            // From no turn at all, the angle grows whichever way it spins.
            [turn.norm(), turn.try_normalize(1e-12).map_or(spin.norm(), |axis| axis.dot(&spin))]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Pose;

    #[test]
    fn the_scalar_is_the_one_free_coordinate_or_the_whole_turn() {
        let with = |free: &[usize]| {
            let mut joint = Joint {
                name: "joint".into(),
                bodies: [None, Some(0)],
                frames: [Pose::identity(); 2],
                dofs: Default::default(),
                link: None,
                strength: [f64::INFINITY; 2],
                collides: false,
            };
            free.iter().for_each(|&axis| joint.dofs[axis].range = Some([-9.0, 9.0]));
            joint_scalar(&joint, [1.0, 2.0, 7.0, -0.3, 0.0, 0.4], [5.0, 6.0, 8.0, 1.0, 9.0, 2.0])
        };
        assert_eq!([with(&[]), with(&[0]), with(&[3])], [[0.0; 2], [1.0, 5.0], [-0.3, 1.0]]);
        let [angle, rate] = with(&[3, 4, 5]);
        assert!((angle - 0.5).abs() < 1e-12 && (rate - 1.0).abs() < 1e-12);
    }
}
