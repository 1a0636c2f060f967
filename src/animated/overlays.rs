//! Force arrows, trails and axes as shapes in the scene's axes, for every writer to draw.

use std::f64::consts::PI;
use std::io;

use super::AnimatedScene;
use crate::math::{Bounds, Mat4, Pose, Rotation, Vec3, evenly, pose, turn};
use crate::mesh::Primitive;
use crate::model::{MatterId, Model};
use crate::recording::{ArrowKind, Entity, Point, Recording, Source, channel};

/// Scene units of arrow for each unit of force, and the longest arrow.
const ARROW_SCALE: f64 = 0.1;
const LONGEST_ARROW: f64 = 2.0;
/// A smaller force gets no arrow.
const MIN_FORCE: f64 = 0.01;
/// A trail has a point for every five steps, or for every frame if that is coarser.
const STEPS_PER_TRAIL_POINT: f64 = 5.0;
const MAX_TRAIL_POINTS: usize = 200;
pub const TRAIL_OPACITY: f32 = 0.6;
/// The most bytes for all trails. Past it, each mutable keeps an even share of its own.
const TRAIL_BUDGET: u64 = 50_000_000;

/// How many frames lie between a trail's points, and how many points it has.
pub fn trail_shape(model: &Model) -> [usize; 2] {
    let stride =
        ((STEPS_PER_TRAIL_POINT / model.clock.steps_per_frame as f64).round() as usize).max(1);
    [stride, (model.clock.frames.div_ceil(stride) + 1).min(MAX_TRAIL_POINTS)]
}

/// How many things could have a trail, and the bytes of each.
fn trail_costs(model: &Model) -> [u64; 2] {
    let bodies = model.bodies.iter().filter(|body| body.is_dynamic()).count();
    let things = bodies + model.particles.iter().map(|system| system.number()).sum::<usize>();
    let [_, points] = trail_shape(model);
    [
        things as u64 * u64::from(model.output.overlays.trails),
        (36 * points * model.clock.frames) as u64,
    ]
}

/// How many trails there can be, and the bytes of all their points. Each share is rounded up.
pub(super) fn trail_size(model: &Model) -> [u64; 2] {
    let [things, each] = trail_costs(model);
    let paths = things.min(TRAIL_BUDGET / each + model.particles.len() as u64 + 1);
    let mutables =
        model.bodies.iter().filter(|body| body.is_dynamic()).count() + model.particles.len();
    [paths.min(mutables as u64), paths * each]
}

/// A path with no gaps: before its birth a particle waits where it will appear, and after its
/// death it stays where it was last.
pub fn held(path: &[Point]) -> Vec<Point> {
    let is_alive = |point: &&Point| !point[0].is_nan();
    let mut last = path.iter().find(is_alive).copied().unwrap_or_default();
    let hold = |point: &Point| {
        last = Some(point).filter(is_alive).map_or(last, |point| *point);
        last
    };
    path.iter().map(hold).collect()
}

/// An arrow or an axis.
pub struct Marker {
    pub name: String,
    /// Its pose and size in each frame, or once if it never moves.
    pub frames: Vec<(Pose, f64)>,
    pub parts: Vec<MarkerPart>,
    pub color: Vec3,
}

/// A shape along a marker's Y.
pub struct MarkerPart {
    pub name: &'static str,
    pub primitive: Primitive,
    pub radius: f64,
    pub length: f64,
    /// That of its middle.
    pub height: f64,
}

impl MarkerPart {
    fn shaft(radius: f64, length: f64, height: f64) -> MarkerPart {
        MarkerPart { name: "cylinder", primitive: Primitive::Cylinder, radius, length, height }
    }

    /// From the unit shape to the marker's frame.
    pub fn transform(&self) -> Mat4 {
        Mat4::new_translation(&(Vec3::y() * self.height))
            * Mat4::new_nonuniform_scaling(&Vec3::new(self.radius, self.length, self.radius))
    }
}

/// The paths of some points of one mutable, with a position for each frame.
pub struct Trail {
    pub name: String,
    pub paths: Vec<Vec<Point>>,
    pub radius: f64,
    pub color: Vec3,
}

impl AnimatedScene<'_> {
    /// The force arrows and axes that the scene asks for.
    pub fn markers(&self) -> io::Result<Vec<Marker>> {
        let (model, recording) = (self.model, self.recording);
        let axes = if model.output.overlays.axes { axes(model, recording)? } else { Vec::new() };
        let entities = recording.entities().iter();
        Ok(entities.filter_map(|entity| arrow(entity, model.meters_per_unit)).chain(axes).collect())
    }

    pub fn trails(&self) -> io::Result<Vec<Trail>> {
        trails(self.model, self.recording)
    }

    /// How many frames lie between a trail's points, and how many points it has.
    pub fn trail_shape(&self) -> [usize; 2] {
        trail_shape(self.model)
    }
}

/// `None` for an entity that is no arrow, or never shows.
fn arrow(arrow: &Entity, unit: f64) -> Option<Marker> {
    let Source::Arrow { kind, .. } = arrow.source else { return None };
    let mut rotation = Rotation::identity();
    let aimed = |(at, force): (&Vec3, &Vec3)| {
        // Turning from where it last pointed keeps it from twisting about its own shaft.
        let opposite = rotation * turn(0, PI) / rotation;
        rotation = Rotation::rotation_between(&(rotation * Vec3::y()), force).unwrap_or(opposite)
            * rotation;
        rotation.renormalize();
        let size = force.norm() / unit;
        (
            pose(*at, rotation),
            if size < MIN_FORCE { 0.0 } else { (size * ARROW_SCALE).min(LONGEST_ARROW) * unit },
        )
    };
    let frames: Vec<(Pose, f64)> =
        arrow.get(channel::POINT).iter().zip(arrow.get(channel::FORCE)).map(aimed).collect();
    let color = match kind {
        ArrowKind::Resultant => [1.0, 1.0, 0.0],
        ArrowKind::Applied => [0.0, 1.0, 1.0],
        ArrowKind::Gravity => [0.0, 1.0, 0.0],
        ArrowKind::Friction => [1.0, 0.0, 1.0],
    };
    let head = MarkerPart {
        name: "cone",
        primitive: Primitive::Cone,
        radius: 0.08,
        length: 0.2,
        height: 0.9,
    };
    frames.iter().any(|(_, length)| *length > 0.0).then(|| Marker {
        name: arrow.name.to_string(),
        frames,
        parts: vec![MarkerPart::shaft(0.025, 0.8, 0.4), head],
        color: color.into(),
    })
}

/// As long as the scene is wide at its start and end, so that they do not spoil its framing.
fn axes(model: &Model, recording: &Recording) -> io::Result<Vec<Marker>> {
    let mut places = vec![Vec3::repeat(model.meters_per_unit)];
    for frame in [0, recording.frames - 1] {
        for matter in MatterId::all(model) {
            let entity = &recording[matter];
            match matter {
                MatterId::Body(_) => {
                    places.push(entity.get(channel::POSE)[frame].translation.vector)
                }
                MatterId::SoftBody(_) => places.push(entity.get(channel::CENTER)[frame]),
                MatterId::Particles(_) => {
                    let points = entity.get(channel::POINT_POSITIONS).get(frame)?;
                    let living = points.iter().filter(|point| !point[0].is_nan());
                    let Bounds { min, max } =
                        Bounds::around(living.map(|point| point.map(f64::from).into()));
                    places.extend([min, max].into_iter().filter(|corner| corner.x.is_finite()));
                }
            }
        }
    }
    let reach = 1.25 * places.iter().map(Vec3::amax).fold(0.0, f64::max);
    let marker = |(axis, name): (usize, &str)| {
        let along = Vec3::ith(axis, 1.0);
        let frames = vec![(
            pose(Vec3::zeros(), Rotation::rotation_between(&Vec3::y(), &along).unwrap_or_default()),
            1.0,
        )];
        Marker {
            name: name.to_owned(),
            frames,
            parts: vec![MarkerPart::shaft(0.002 * reach, 2.0 * reach, 0.0)],
            color: along,
        }
    };
    Ok(["x", "y", "z"].into_iter().enumerate().map(marker).collect())
}

fn trails(model: &Model, recording: &Recording) -> io::Result<Vec<Trail>> {
    let [things, each] = trail_costs(model);
    let share = |count: usize| {
        if things == 0 {
            0
        } else {
            (count as u64 * (TRAIL_BUDGET / each)).div_ceil(things) as usize
        }
    };
    let movers: Vec<usize> =
        (0..model.bodies.len()).filter(|&at| model.bodies[at].is_dynamic()).collect();
    let mut trails = Vec::new();
    for at in evenly(share(movers.len()), movers.len()).into_iter().map(|at| movers[at]) {
        let (body, poses) = (&model.bodies[at], recording[MatterId::Body(at)].get(channel::POSE));
        let paths = vec![poses.iter().map(|pose| pose.translation.vector.cast().into()).collect()];
        let color = body
            .parts
            .iter()
            .flat_map(|part| &part.materials)
            .next()
            .map_or(Vec3::repeat(0.7), |material| material.color);
        trails.push(Trail {
            name: format!("{}#trail", body.name),
            paths,
            radius: 0.04 * body.reach(),
            color,
        });
    }
    let systems = model.particles.iter().enumerate();
    for (at, system) in systems.filter(|(_, system)| share(system.number()) > 0) {
        let paths = recording[MatterId::Particles(at)]
            .get(channel::POINT_POSITIONS)
            .paths(&evenly(share(system.number()), system.number()), recording.frames)?;
        let paths = paths.iter().map(|path| held(path)).collect();
        trails.push(Trail {
            name: format!("{}#trail", system.name),
            paths,
            radius: 0.25 * system.radius,
            color: system.material.color,
        });
    }
    Ok(trails)
}
