//! Particle systems.

use std::sync::Arc;

use super::{Aerodynamics, Contact, Context, Events, ForceField, Material, Tags, aero, event};
use crate::diag::{Diagnostic, Findings, Span};
use crate::expr::formula::Tape;
use crate::scene::{Named, Particles};

#[derive(Clone, Debug)]
pub struct ParticleSystem {
    pub name: Arc<str>,
    pub span: Span,
    /// Starting values, one column for each axis.
    pub position: [Vec<f64>; 3],
    pub velocity: [Vec<f64>; 3],
    pub mass: Vec<f64>,
    pub motion_model: MotionModel,
    pub gravity_scale: f64,
    pub aero: Option<Aerodynamics>,
    /// The times of the first birth and of the end of births.
    pub emission: [f64; 2],
    pub lifetime: f64,
    pub ground: Option<Ground>,
    /// `None` if they pass through every body.
    pub contact: Option<Contact>,
    pub events: Events,
    pub radius: f64,
    pub material: Material,
    pub tags: Tags,
}

/// The plane at height 0.
#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub friction: f64,
    pub stops_dead: bool,
}

/// What decides how particles move.
#[derive(Clone, Debug)]
pub enum MotionModel {
    Forces(ForceField),
    /// An offset from free flight, in metres.
    Trajectory(Tape),
    /// A velocity on top of that of free flight, in m/s.
    Flow(Tape),
}

impl ParticleSystem {
    pub fn number(&self) -> usize {
        self.mass.len()
    }

    pub fn birth(&self, particle: usize) -> f64 {
        let [start, end] = self.emission;
        start + (end - start) * particle as f64 / self.number() as f64
    }
}

pub(super) fn compile(
    named: &Named,
    particles: &Particles,
    context: Context,
    findings: &mut Findings,
) -> Option<ParticleSystem> {
    let (name, settings) = (&named.name, &context.scene.settings);
    let unit = context.scene.units.meters_per_unit;
    let number = *particles.number as usize;
    let position = context.formulas().columns(
        [name, "/position"],
        &particles.position,
        unit,
        number,
        None,
        findings,
    );
    let velocity = context.formulas().columns(
        [name, "/velocity"],
        &particles.velocity,
        unit,
        number,
        Some(&position),
        findings,
    );
    let mass = std::array::from_ref(&particles.mass);
    let [mass] =
        context.formulas().columns([name, "/mass"], mass, 1.0, number, Some(&position), findings);
    if let Some(at) = mass.iter().position(|&mass| mass <= 0.0) {
        let error = Diagnostic::error(
            particles.mass.origin,
            format!("particle {at} has a mass of {}", mass[at]),
        );
        return findings.fail(error.hint("a mass must be above 0; for none, give a `trajectory`"));
    }
    let start = particles.emit.start.unwrap_or(context.clock.step_time(0));
    if let Some(end) = particles.emit.end.filter(|end| **end < start) {
        let error = Diagnostic::error(end.origin, "the emission ends before it starts");
        findings.push(error.hint("both times are in seconds"));
    }
    let motion_model = motion_model(name, particles, context, findings)?;
    let friction = particles.friction.unwrap_or(settings.friction);
    let restitution = particles.restitution.unwrap_or(settings.restitution);
    let collides = *particles.collide && matches!(motion_model, MotionModel::Forces(_));
    Some(ParticleSystem {
        name: name.clone(),
        span: named.span,
        position,
        velocity,
        mass,
        motion_model,
        gravity_scale: particles.gravity_scale,
        aero: particles.aero.as_ref().map(|written| aero::of_particles(written, findings)),
        emission: [start, particles.emit.end.map_or(start, |end| *end)],
        lifetime: particles.lifetime.unwrap_or(f64::INFINITY),
        ground: particles.ground.then_some(Ground { friction, stops_dead: particles.stops_dead }),
        contact: collides.then(|| Contact {
            friction,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            restitution,
            layers: particles.layers.bits(),
        }),
        events: event::compile(name, &particles.events, context, findings),
        radius: particles.radius,
        material: material(particles),
        tags: Tags::new(&particles.labels, "particles"),
    })
}

fn material(particles: &Particles) -> Material {
    let Particles { color, metallic, roughness, ref finish, .. } = *particles;
    let usual = if finish.transmission.is_some_and(|share| share > 0.0) { 0.0 } else { 0.6 };
    let mut material = Material { metallic, ..Material::plain(color, roughness.unwrap_or(usual)) };
    // That of the unit sphere that each is drawn as.
    super::material::apply_finish(finish, 2.0, &mut material);
    material
}

fn motion_model(
    name: &str,
    particles: &Particles,
    context: Context,
    findings: &mut Findings,
) -> Option<MotionModel> {
    let Particles { trajectory, flow, forces, fx, fy, fz, collide, .. } = particles;
    let field = context.formulas().force_field(name, forces, [fx, fy, fz]);
    let unit = context.scene.units.meters_per_unit;
    let (motion_model, formulas) = match (trajectory, flow) {
        (None, None) => return Some(MotionModel::Forces(field)),
        (Some(path), _) => (
            MotionModel::Trajectory(context.formulas().tape([name, "/trajectory"], &**path, unit)),
            path,
        ),
        (_, Some(flow)) => {
            (MotionModel::Flow(context.formulas().tape([name, "/flow"], &**flow, unit)), flow)
        }
    };
    let others = [
        (!field.is_empty(), "forces"),
        (particles.aero.is_some(), "air"),
        (trajectory.is_some() && flow.is_some(), "a `flow`"),
        (**collide && !collide.origin.is_default(), "collisions"),
    ];
    match others.into_iter().find(|(is_given, _)| *is_given) {
        None => Some(motion_model),
        Some((_, what)) => {
            let text =
                format!("these formulas make the particles massless, so {what} cannot move them");
            findings.fail(Diagnostic::error(formulas.origin, text).hint("keep one of the two"))
        }
    }
}
