//! Soft bodies, checked for everything that would make the engine abort, panic or collapse.

mod attachments;
mod cloth;
mod effort;
mod layout;
mod lints;

use std::sync::Arc;

pub use attachments::{Attachment, AttachmentTarget};
pub(super) use attachments::{check_attachments, compile_attachments};
pub use cloth::{Cloth, Stiffness};
pub(super) use effort::check_modulus;
pub(super) use layout::MAX_PARTICLES;
pub use layout::SoftLayout;

use super::files::asset_map;
use super::{
    Character, Contact, Context, Events, ForceField, Material, Motion, Tags, UsedFiles, body,
    event, material, motion,
};
use crate::diag::{Findings, Span};
use crate::math::{Bounds, Mat3, Pose, Vec3};
use crate::property::AsKeyword;
use crate::scene::{self, Fabric, Named, Track};

const EARTH_GRAVITY: f64 = 9.81;

#[derive(Clone, Debug)]
pub struct SoftBody {
    pub name: Arc<str>,
    pub span: Span,
    pub layout: SoftLayout,
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub mass: f64,
    /// `None` if the engine simulates it.
    pub cloth: Option<Cloth>,
    /// What its pins follow, if it is a character.
    pub character: Option<Arc<Character>>,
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
    /// How each particle moves at the start.
    pub fn start_velocities(&self) -> Vec<Vec3> {
        let points = &self.layout.lattice.surface.positions;
        let center = points.iter().sum::<Vec3>() / points.len() as f64;
        let spin = |at: &Vec3| self.angular_velocity.cross(&(self.pose.rotation * (at - center)));
        points.iter().map(|at| self.velocity + spin(at)).collect()
    }

    pub fn bounds(&self) -> Bounds {
        self.layout.hull().bounds(&self.pose)
    }
}

pub(super) fn compile(
    named: &Named,
    soft: &scene::SoftBody,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Option<SoftBody> {
    let layout = SoftLayout::of(named, soft, context.scene, context.files);
    let mut layout = layout.map_err(|error| findings.push(*error)).ok()?;
    let fabric = cloth::fabric(named, soft, &layout.lattice);
    if cloth::is_cloth(soft) && soft.shape.particle_radius == 0.0 {
        // A rope is drawn with its radius, and so needs one.
        let unwritten = if layout.lattice.is_rope() { layout.particle_radius } else { 0.0 };
        layout.particle_radius = fabric.thickness.map_or(unwritten, |thickness| thickness / 2.0);
    }
    let tracks = &soft.animation.operators.0;
    let motion = motion::compile(&soft.placing, tracks, &context.clock, findings);
    let start = motion.at(context.clock.step_time(0));
    body::check_position(named, &start, findings)?;
    soft.animation
        .material
        .0
        .iter()
        .for_each(|(_, track)| context.clock.check_track(track, findings));
    let file = layout.asset.clone().zip(soft.shape.mesh.as_ref());
    if let Some((asset, path)) = &file {
        let mut omissions = asset.omissions.clone();
        if asset.mesh.surfaces.iter().any(|surface| !surface.colors.is_empty()) {
            omissions.push("its vertex colours are left out of a soft body".to_owned());
        }
        used.add_asset(path, asset.digest, &omissions, findings);
    }
    let (mass, properties) = fitted(named, soft, &fabric, &layout);
    let body = SoftBody {
        name: named.name.clone(),
        span: named.span,
        pose: start.pose,
        velocity: context.formulas().initial_velocity(
            &named.name,
            &soft.initial_velocity,
            &start.pose,
            findings,
        ),
        angular_velocity: Vec3::zeros(),
        mass,
        cloth: cloth::is_cloth(soft).then(|| Cloth::new(&fabric, &layout, mass)),
        character: None,
        pins: attachments::pins(
            named,
            soft,
            &layout,
            &context.scene.units,
            &context.clock,
            findings,
        ),
        motion: (!tracks.is_empty()).then_some(motion),
        attachments: Vec::new(),
        contact: Contact {
            friction: soft.friction,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            restitution: soft.restitution,
            layers: soft.layers.bits(),
        },
        materials: materials(named, soft, &layout, context, used, findings),
        forces: context.formulas().force_field(&named.name, &soft.forces, [&None; 3]),
        events: event::compile(&named.name, &soft.events, context, findings),
        tags: match file {
            Some((_, path)) => Tags::of_file(&soft.labels, path),
            None => Tags::new(&soft.labels, soft.shape.kind.word()),
        },
        spawn: context.clock.spawn_step(soft.spawn, findings),
        layout,
        properties,
    };
    lints::check(named, &body, findings);
    Some(body)
}

/// The mass and keys of a body, with those that its preset fits to its size.
fn fitted(
    named: &Named,
    soft: &scene::SoftBody,
    fabric: &Fabric,
    layout: &SoftLayout,
) -> (f64, scene::SoftBody) {
    let (mut mass, mut keys) = (*soft.mass, soft.clone());
    let (measure, dimension) = layout.lattice.measure();
    let proportions = soft.preset.map(|preset| preset.proportions());
    let density = [fabric.linear_density, fabric.area_density, None][dimension]
        .or(proportions.as_ref().map(|proportions| proportions.densities[dimension]));
    if let Some(density) = density.filter(|_| soft.mass.origin.is_default()) {
        mass = measure * density;
    }
    if let Some(proportions) = proportions
        && named.keys.get("young_modulus").is_none()
        && soft.is_elastic()
    {
        let section = libm::cbrt(measure * measure);
        keys.material.young_modulus = mass * EARTH_GRAVITY / section / proportions.sag;
    }
    (mass, keys)
}

fn materials(
    named: &Named,
    soft: &scene::SoftBody,
    layout: &SoftLayout,
    context: Context,
    used: &mut UsedFiles,
    findings: &mut Findings,
) -> Vec<Material> {
    let look = material::WrittenLook::load(named, &soft.look, context, used, findings);
    let lattice = &layout.lattice;
    let is_sheet = lattice.cells.is_empty() && !lattice.is_rope();
    let thickness = if is_sheet { 0.0 } else { SOFT_THICKNESS };
    let Some(asset) = &layout.asset else { return look.over(&[None], thickness, used, findings) };
    let fitted = asset_map(asset, soft.shape.fit, &context.scene.units, context.scene.dialect);
    let map = Mat3::from_diagonal(&layout.scale) * fitted;
    let placed = |material: &Option<Material>| Some(material.clone()?.transformed(&map));
    look.over(&Vec::from_iter(asset.materials.iter().map(placed)), thickness, used, findings)
}

/// In metres. glTF needs a thickness to tell a solid from a sheet, but only rasterizers read its value.
const SOFT_THICKNESS: f64 = 0.1;
