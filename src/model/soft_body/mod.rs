//! Soft bodies, checked for everything that would make the engine abort, panic or collapse.

mod attachments;
mod layout;
mod lints;

use std::sync::Arc;

pub use attachments::{Attachment, AttachmentTarget};
pub(super) use layout::MOST_PARTICLES;
pub use layout::SoftLayout;

use super::files::stem;
use super::{Compiler, Contact, Events, ForceField, Material, Motion, Tags};
use crate::diag::Span;
use crate::math::{Bounds, Pose, Vec3};
use crate::property::AsKeyword;
use crate::scene::{self, Named, Track};

const EARTH_GRAVITY: f64 = 9.81;

#[derive(Clone, Debug)]
pub struct SoftBody {
    pub name: Arc<str>,
    pub span: Span,
    pub layout: SoftLayout,
    pub pose: Pose,
    pub velocity: Vec3,
    pub mass: f64,
    /// The particles that are held, in order.
    pub pins: Track<Arc<[u32]>>,
    /// What carries the pins, if they move.
    pub motion: Option<Motion>,
    pub attachments: Vec<Attachment>,
    pub contact: Contact,
    /// One for each patch of its surface.
    pub materials: Vec<Material>,
    pub forces: ForceField,
    pub events: Events,
    pub tags: Tags,
    /// The step at which it appears, if it is not there from the start.
    pub spawn: Option<u64>,
    /// The keys that go to the engine as they are written.
    pub properties: scene::SoftBody,
}

impl SoftBody {
    pub fn bounds(&self) -> Bounds {
        self.layout.hull().bounds(&self.pose)
    }
}

impl Compiler<'_> {
    pub(super) fn soft_body(&mut self, named: &Named, soft: &scene::SoftBody) -> Option<SoftBody> {
        let layout = SoftLayout::of(named, soft, self.scene, self.files);
        let layout = layout.map_err(|error| self.findings.push(*error)).ok()?;
        let tracks = &soft.animation.operators.0;
        let motion = self.motion(&soft.placing, tracks);
        let start = motion.at(self.clock.step_time(0));
        self.check_position(named, &start)?;
        soft.animation
            .material
            .0
            .iter()
            .for_each(|(_, track)| self.clock.check_track(track, self.findings));
        let file = layout.asset.clone().zip(soft.shape.mesh.as_ref());
        file.iter().for_each(|(asset, path)| self.credit(path, asset.digest, &asset.omissions));
        let (mass, properties) = fitted(named, soft, &layout);
        let body = SoftBody {
            name: named.name.clone(),
            span: named.span,
            pose: start.pose,
            velocity: self.initial_velocity(&named.name, &soft.initial_velocity, &start.pose),
            mass,
            pins: self.pins(named, soft, &layout),
            motion: (!tracks.is_empty()).then_some(motion),
            attachments: Vec::new(),
            contact: Contact {
                friction: soft.friction,
                rolling_friction: 0.0,
                spinning_friction: 0.0,
                restitution: 0.0,
                layers: soft.layers.bits(),
            },
            materials: match &layout.asset {
                Some(asset) => self.materials(named, &soft.look, &asset.materials),
                None => vec![self.material(&soft.look)],
            },
            forces: self.force_field(&named.name, &soft.forces, [&None; 3]),
            events: self.events(&named.name, &soft.events),
            tags: Tags::new(
                &soft.labels,
                file.map_or(soft.shape.kind.word(), |(_, path)| stem(path)),
            ),
            spawn: self.clock.spawn_step(soft.spawn, self.findings),
            layout,
            properties,
        };
        lints::check(named, &body, self.findings);
        Some(body)
    }
}

/// The mass and keys of a body, with those that its preset fits to its size.
fn fitted(named: &Named, soft: &scene::SoftBody, layout: &SoftLayout) -> (f64, scene::SoftBody) {
    let (mut mass, mut keys) = (*soft.mass, soft.clone());
    if let Some(proportions) = soft.preset.map(|preset| preset.proportions()) {
        let (measure, dimension) = layout.lattice.measure();
        if soft.mass.origin.is_default() {
            mass = measure * proportions.densities[dimension];
        }
        if named.keys.get("young_modulus").is_none() && soft.is_elastic() {
            let section = libm::cbrt(measure * measure);
            keys.material.young_modulus = mass * EARTH_GRAVITY / section / proportions.sag;
        }
    }
    (mass, keys)
}
