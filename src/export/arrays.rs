//! A recording as named arrays: SI units, the scene's own axes, quaternions w, x, y, z.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use super::states::{Part, States};
use crate::drawing::{Changes, DeformedMesh, Look};
use crate::math::{Vec3, place};
use crate::model::{Force, Joint, Model, SoftBody};
use crate::recording::{
    Applied, BodyState, ContactEvent, Frames, JointState, MatterId, Point, Points, Recording,
    SoftRecording,
};

/// One array of `states.npz`.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    name: String,
    shape: Vec<usize>,
    pub(super) data: Data<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Data<'a> {
    Doubles(Vec<f64>),
    States(States<'a>),
    /// What is large is not copied, and may be on disk.
    Points(&'a Frames),
    /// The vertices that are drawn for a soft body.
    Drawn(Arc<DeformedMesh<'a>>),
    Indices(Vec<u32>),
    Flags(Vec<bool>),
    Texts(Vec<Arc<str>>),
}

impl Data<'_> {
    /// One frame of points. Empty for other data.
    pub fn frame(&self, frame: usize) -> io::Result<Cow<'_, [Point]>> {
        match self {
            Data::Points(frames) => frames.get(frame),
            Data::Drawn(drape) => {
                Ok(drape.frame(frame)?[0].iter().map(|at| at.cast().into()).collect())
            }
            _ => Ok(Cow::default()),
        }
    }
}

impl<'a> Array<'a> {
    pub(super) fn new(name: &str, shape: &[usize], data: Data<'a>) -> Array<'a> {
        Array { name: name.to_owned(), shape: shape.to_vec(), data }
    }

    /// Its key, such as `rigid/position`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length along each axis. The last axis runs fastest.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its items as numbers, with true as 1. Empty for an array of text.
    ///
    /// # Errors
    /// When it is so large that it was recorded on disk, and reading that fails.
    pub fn numbers(&self) -> io::Result<Vec<f64>> {
        Ok(match &self.data {
            Data::Doubles(values) => values.clone(),
            Data::States(states) => states.tiles().flatten().collect(),
            Data::Points(_) | Data::Drawn(_) => {
                let mut numbers = Vec::with_capacity(self.shape.iter().product());
                for frame in 0..self.shape[0] {
                    numbers.extend(
                        self.data.frame(frame)?.as_flattened().iter().copied().map(f64::from),
                    );
                }
                numbers
            }
            Data::Indices(values) => values.iter().copied().map(f64::from).collect(),
            Data::Flags(values) => values.iter().copied().map(f64::from).collect(),
            Data::Texts(_) => Vec::new(),
        })
    }

    /// Its items as text. Empty for an array of numbers.
    pub fn texts(&self) -> Vec<&str> {
        match &self.data {
            Data::Texts(texts) => texts.iter().map(|text| &**text).collect(),
            _ => Vec::new(),
        }
    }
}

/// A name as one part of a key. Keys are paths in a ZIP, and none may lead out of where that is unpacked.
fn in_key(name: &str) -> String {
    let is_dots = name.chars().all(|c| c == '.');
    let spell = |c: char| match is_dots || c.is_ascii_control() || "%/\\".contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.to_string(),
    };
    name.chars().map(spell).collect()
}

struct Arrays<'a> {
    list: Vec<Array<'a>>,
    frames: usize,
}

pub fn arrays<'a>(model: &Model, recording: &'a Recording) -> Vec<Array<'a>> {
    let frames = recording.frames;
    let mut arrays = Arrays { list: Vec::new(), frames };
    arrays.doubles("time", &[frames], (0..frames).map(|frame| model.clock.frame_time(frame)));
    arrays.rigid(model, &recording.bodies);
    let changes = Changes::new(model, recording);
    let bodies: Vec<MatterId> = (0..model.bodies.len()).map(MatterId::Body).collect();
    arrays.presence("rigid/present", &[frames, bodies.len()], &bodies, model, &changes);
    for (at, (soft, recorded)) in model.soft_bodies.iter().zip(&recording.soft_bodies).enumerate() {
        arrays.soft(soft, recorded);
        let key = format!("soft/{}/present", in_key(&soft.name));
        arrays.presence(&key, &[frames], &[MatterId::SoftBody(at)], model, &changes);
    }
    for (system, points) in model.particles.iter().zip(&recording.particles) {
        arrays.points(&format!("particles/{}", in_key(&system.name)), points);
    }
    for (force, applied) in model.forces.iter().zip(&recording.forces) {
        arrays.force(force, model, applied);
    }
    if !model.joints.is_empty() {
        arrays.joints(&model.joints, &recording.joints);
    }
    arrays.contacts(model, &recording.contact_events);
    arrays.list
}

impl<'a> Arrays<'a> {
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

    fn rigid(&mut self, model: &Model, bodies: &'a [Vec<BodyState>]) {
        let count = bodies.len();
        let names = model.bodies.iter().map(|body| body.name.clone()).collect();
        self.add("rigid/names", &[count], Data::Texts(names));
        self.doubles("rigid/mass", &[count], model.bodies.iter().map(|body| body.inertia.mass));
        for (name, part) in [
            ("rigid/position", Part::Position),
            ("rigid/orientation", Part::Orientation),
            ("rigid/velocity", Part::Velocity),
            ("rigid/angular_velocity", Part::AngularVelocity),
        ] {
            let shape = [self.frames, count, part.width()];
            self.add(name, &shape, Data::States(States { bodies, frames: self.frames, part }));
        }
    }

    fn points(&mut self, prefix: &str, points: &'a Points) {
        let shape = [self.frames, points.count(), 3];
        self.add(&format!("{prefix}/position"), &shape, Data::Points(&points.positions));
        self.add(&format!("{prefix}/velocity"), &shape, Data::Points(&points.velocities));
    }

    /// Whether each of some bodies is there, if any of them spawns or has an event that removes it.
    fn presence(
        &mut self,
        name: &str,
        shape: &[usize],
        owners: &[MatterId],
        model: &Model,
        changes: &Changes,
    ) {
        let may_be_absent = |owner: &MatterId| {
            owner.spawn(model).is_some()
                || owner.events(model).list.iter().any(|event| event.removes)
        };
        if owners.iter().any(may_be_absent) {
            let flags = (0..self.frames).flat_map(|frame| {
                owners.iter().map(move |&owner| changes.look(owner, 0, frame) != Look::Absent)
            });
            self.add(name, shape, Data::Flags(flags.collect()));
        }
    }

    fn joints(&mut self, joints: &[Joint], recorded: &[Vec<JointState>]) {
        let (frames, count) = (self.frames, joints.len());
        let state = |frame: usize, joint: usize| -> JointState {
            recorded.get(joint).and_then(|states| states.get(frame)).copied().unwrap_or_default()
        };
        let cells = || (0..frames).flat_map(|frame| (0..count).map(move |joint| (frame, joint)));
        let states = || cells().map(|(frame, joint)| state(frame, joint));
        let names = joints.iter().map(|joint| joint.name.clone()).collect();
        self.add("joints/names", &[count], Data::Texts(names));
        let (shape, wide) = ([frames, count], [frames, count, 6]);
        for (part, name) in ["joints/position", "joints/velocity"].into_iter().enumerate() {
            let scalar =
                |(frame, joint): (usize, usize)| state(frame, joint).scalar(&joints[joint])[part];
            self.doubles(name, &shape, cells().map(scalar));
        }
        self.doubles("joints/coordinates", &wide, states().flat_map(|state| state.position));
        self.doubles("joints/rates", &wide, states().flat_map(|state| state.velocity));
        self.vectors("joints/force", &shape, states().map(|state| state.force));
        self.vectors("joints/torque", &shape, states().map(|state| state.torque));
        let intact = states().map(|state| state.is_intact).collect();
        self.add("joints/intact", &shape, Data::Flags(intact));
    }

    fn contacts(&mut self, model: &Model, contacts: &[ContactEvent]) {
        let rows = [contacts.len()];
        for (end, [body, time]) in [["a", "start"], ["b", "end"]].into_iter().enumerate() {
            let names = contacts.iter().map(|contact| contact.owners[end].name(model).into());
            self.add(&format!("contacts/{body}"), &rows, Data::Texts(names.collect()));
            self.doubles(
                &format!("contacts/{time}"),
                &rows,
                contacts.iter().map(|contact| contact.time[end]),
            );
        }
        self.vectors("contacts/point", &rows, contacts.iter().map(|contact| contact.point));
        self.vectors("contacts/normal", &rows, contacts.iter().map(|contact| contact.normal));
        self.doubles("contacts/impulse", &rows, contacts.iter().map(|contact| contact.impulse));
    }

    fn soft(&mut self, body: &SoftBody, soft: &'a SoftRecording) {
        let SoftRecording {
            points,
            lineage,
            triangles,
            cells,
            segments,
            pinned,
            center,
            volume,
            rest_volume,
        } = soft;
        let (prefix, frames) = (format!("soft/{}", in_key(&body.name)), self.frames);
        let key = |key: &str| format!("{prefix}/{key}");
        self.points(&prefix, points);
        self.indices(&key("triangles"), triangles);
        if !cells.is_empty() {
            self.indices(&key("cells"), cells);
        }
        if !segments.is_empty() {
            self.indices(&key("segments"), segments);
        }
        let particles = || 0..points.count() as u32;
        let rest = particles()
            .map(|own| body.layout.lattice.surface.positions[lineage.root(own) as usize]);
        self.vectors(
            &key("rest_position"),
            &[points.count()],
            rest.map(|local| place(&body.pose, local)),
        );
        self.add(&key("parent"), &[points.count()], Data::Indices(lineage.parents.clone()));
        self.add(&key("count"), &[frames], Data::Indices(lineage.counts.clone()));
        if DeformedMesh::is_skin(body) {
            let drape = DeformedMesh::new(body, soft);
            self.indices(&key("skin_triangles"), &drape.triangles);
            self.add(
                &key("skin_position"),
                &[frames, drape.uvs.len(), 3],
                Data::Drawn(Arc::new(drape)),
            );
        }
        self.add(&key("pinned"), &[pinned.len()], Data::Flags(pinned.clone()));
        self.vectors(&key("center"), &[frames], center.iter().copied());
        self.doubles(&key("volume"), &[frames], volume.iter().copied());
        self.doubles(&key("rest_volume"), &[], std::iter::once(*rest_volume));
    }

    fn force(&mut self, force: &Force, model: &Model, by_target: &[Vec<Applied>]) {
        for (&target, applied) in force.targets.iter().zip(by_target) {
            let mut prefix = format!("forces/{}", in_key(&force.name));
            if force.is_on_group {
                prefix = format!("{prefix}/{}", in_key(&model.bodies[target].name));
            }
            let shape = [self.frames];
            self.vectors(&format!("{prefix}/force"), &shape, applied.iter().map(|a| a.force));
            self.vectors(&format!("{prefix}/torque"), &shape, applied.iter().map(|a| a.torque));
            self.vectors(&format!("{prefix}/point"), &shape, applied.iter().map(|a| a.point));
        }
    }
}
