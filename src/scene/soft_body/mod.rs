//! `type: softbody`.

mod fabric;
mod material;
mod pins;
mod preset;

pub use fabric::Fabric;
pub use material::{PlasticFlow, SoftMaterial};
pub use pins::{Attachment, Pins, Region, Regions, SoftAnimation};
pub use preset::{Preset, with_preset};

use super::formula::{FormulaForce, PositionScope, ThreeFormulas};
use super::geometry::Mass;
use super::{Aero, Event, Labels, Layers, Look, Placement, Placing};
use crate::property::{
    Flag, Fraction, Length, Located, NonNegative, OneOrMany, Positive, Range, Real, Spread, Text,
    Vector, Whole, keywords, numbers, properties,
};
use pins::ParticleIndex;

numbers! {
    Dominance: Range::new(-127.0, 127.0);
    Small: Range::new(0.001, Range::LARGEST);
}

keywords! {
    /// How a soft body's particles are laid out.
    pub enum SoftKind {
        Cuboid = "cuboid",
        Sphere = "sphere",
        Cloth = "cloth",
        ClothTube = "cloth_tube",
        Rope = "rope",
        Volumetric = "volumetric",
        Trimesh = "trimesh",
    }
}

keywords! {
    /// What a cell resists with.
    pub enum CellModel {
        Volume = "volume",
        Corotational = "corotational",
        NeoHookean = "neo_hookean",
    }
}

keywords! {
    /// What solves a soft body's elasticity.
    pub enum Solver {
        Constraints = "constraints",
        Fem = "fem",
    }
}

/// The keys whose defaults are lengths, and so in metres.
pub const SOFT_LENGTH_KEYS: [&str; 6] =
    ["half_extents", "size", "radius", "axis", "b", "cell_size"];

properties! {
    /// The keys that lay out a soft body's particles.
    pub struct SoftShape {
        /// Its layout. A `cuboid` and a `volumetric` are solids made of cells, a `sphere` and a
        /// `trimesh` are hollow shells, a `cloth` and a `cloth_tube` are sheets, and a `rope` is a line.
        kind: SoftKind = "cuboid";
        /// Half of a cuboid's size along each axis.
        half_extents: Length<Spread<Positive>> = [0.5, 0.5, 0.5];
        /// A cloth's extent. The two components that are not zero name its plane, so `[1, 1, 0]` is
        /// horizontal when Z is up.
        size: Located<Length<Vector<NonNegative>>> = [1, 0, 1];
        /// The number of cells along each axis of a cuboid. A cloth uses the first two numbers. For
        /// a `cloth_tube`, the first is the number of particles around it and the second is the
        /// number of cells along it.
        cells: Located<OneOrMany<Whole<0, 100_000>>> = [4, 4, 4];
        /// The radius of a `sphere` or a `cloth_tube`.
        radius: Length<Small> = 0.5;
        /// How many times a sphere's triangles are each split into four, starting from 20
        /// triangles.
        subdivisions: Whole<0, 6> = 2;
        /// A `cloth_tube` runs from its origin to this point.
        axis: Length<Vector<Real>> = [0, 1, 0];
        /// Where a rope starts.
        a: Length<Vector<Real>> = [0, 0, 0];
        /// Where a rope ends.
        b: Length<Vector<Real>> = [0, (-1), 0];
        /// How many particles a rope has.
        particles: Located<Whole<2, { u32::MAX as u64 }>> = 16;
        /// The shape of a `volumetric` or a `trimesh`: a mesh file, or a basic shape such as `torus`.
        mesh: Option<Located<Text>>;
        /// Scales `mesh` so that its longest side has this length.
        fit: Option<Length<Positive>>;
        /// The edge length of the cells that fill a `volumetric` body. Smaller cells follow the
        /// shape more closely, and are slower.
        cell_size: Located<Length<Small>> = 0.25;
        /// Renders a `volumetric` body's mesh instead of its cells. The mesh deforms with the
        /// cells.
        skin: Flag = false;
        /// Whether the skin collides in place of the cells. If you omit this key, the skin does
        /// collide, unless you set `particle_radius` above 0. The skin of a geometry with
        /// `physics: softbody` collides by default even then.
        skin_collision: Flag = false;
        /// The collision radius of a particle, which is how far the body stays from what it
        /// touches. A rope is also rendered with this radius. At 0 the radius is automatic: half
        /// the particle spacing, or 5 % to 25 % of the spacing with a `preset`, and at most 0.5 mm
        /// except for a rope. Cloth and rope use half their `thickness` instead, if they have one.
        /// A solid made by `physics: softbody` uses 0.5 % of `cell_size`.
        particle_radius: Length<NonNegative> = 0;
    }
}

properties! {
    /// A body that bends and stretches: particles joined by springs or elastic cells, laid out in
    /// the mutable's own frame.
    pub struct SoftBody with (shape: SoftShape, material: SoftMaterial, fabric: Fabric, placing: Placing, look: Look, labels: Labels, layers: Layers) {
        /// A named material, whose values the body's own keys override. A preset also scales `mass`
        /// and `young_modulus` to the body's size.
        preset: Option<Preset>;
        /// How a cell resists deformation. `volume` uses springs, which are cheap to simulate. The
        /// other two are elastic solids whose stiffness is `young_modulus`.
        cell_model: CellModel = "volume";
        /// The solver for the body's elasticity. `fem` is more accurate for stiff solids, and about
        /// ten times slower.
        solver: Solver = "constraints";
        /// The mass of the whole body in kg.
        mass: Located<Mass> = 1;
        /// The most that an edge may stretch, as a fraction of its rest length. 0 means no limit.
        max_stretch: NonNegative = 0;
        /// The indices of the pinned particles, where -1 is the last. In a cloth, particle
        /// `i * (cells[1] + 1) + j` is i cells along the first axis and j cells along the second,
        /// from the minimum corner.
        pinned: OneOrMany<Located<ParticleIndex>> = [];
        /// Pins the particles inside a box, `[[x, y, z], [x, y, z]]` in the body's own frame, or
        /// inside any of a list of boxes.
        pin_region: Regions = [];
        /// Attaches particles to other bodies. An attachment pulls on both bodies.
        attach: OneOrMany<Located<Attachment>> = [];
        /// Tracks for `pinned`, for material values and for the transform operators. The operators
        /// move the pinned particles.
        animation: SoftAnimation = {};
        /// Keeps the volume that its surface encloses.
        volume_preservation: Flag = false;
        /// Pulls it back towards the shape that it started in.
        shape_matching: Flag = false;
        /// Lets its edges resist only stretching, so that it folds and crumples freely.
        tension_only: Flag = false;
        /// Makes its surface collide with itself. The cloth presets turn this on.
        self_contacts: Flag = false;
        /// Makes a closed surface a container, so a body that starts inside it stays inside.
        /// Otherwise the surface acts as a solid, and pushes such a body out.
        oriented: Flag = false;
        /// Its friction coefficient.
        friction: NonNegative = 0.5;
        /// The rate, in 1/s, at which each particle's velocity decays.
        linear_damping: NonNegative = 0;
        /// Multiplies the gravity that acts on it.
        gravity_scale: Real = 1;
        /// Lets it stop being simulated once it is still.
        can_sleep: Flag = true;
        /// Extra substeps for this body and everything that it touches. More substeps make it
        /// stiffer, and take longer.
        solver_iterations: Whole<0, 64> = 0;
        /// Extra solver iterations in each substep. They apply to a body that rapier simulates, and
        /// not to cloth.
        pgs_iterations: Located<Whole<0, 64>> = 3;
        /// Its starting velocity in units/s, in world axes. A component may be a formula of the
        /// starting `x`, `y` and `z` of its origin.
        initial_velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// Formula forces on each of its particles, which are summed. In these formulas, `mass` is
        /// the mass of one particle.
        forces: Vec<FormulaForce> = [];
        /// Makes air and wind act on it.
        aero: Option<Aero>;
        /// Actions to run when a condition on the body becomes true. Positions and velocities are
        /// those of its centre of mass.
        events: Vec<Event> = [];
        /// Puts it at a random pose that overlaps nothing.
        placement: Option<Located<Placement>>;
        /// The time, in seconds, at which the body appears with its starting velocity. A dynamic
        /// body is first raised until it overlaps nothing.
        spawn: Option<Located<NonNegative>>;
        /// The minimum fraction of its impact speed with which the body rebounds. The value is
        /// combined with the other body's, and elasticity may make the rebound faster. At 0 the
        /// body rebounds by elasticity alone.
        restitution: Fraction = 0;
        /// In a contact, a body is never pushed by one of lower dominance. A rigid body has 0.
        dominance: Dominance = 0;
    }
}

impl SoftKind {
    pub fn has_cells(self) -> bool {
        matches!(self, SoftKind::Cuboid | SoftKind::Volumetric)
    }
}

impl SoftBody {
    /// Its cells are elastic solids, and it has no edges.
    pub fn is_elastic(&self) -> bool {
        self.shape.kind.has_cells() && self.cell_model != CellModel::Volume
    }

    /// Whether a material value is ever above zero.
    pub fn ever_has(&self, key: &str) -> bool {
        match self.animation.material.0.iter().find(|(name, _)| *name == key) {
            Some((_, track)) => track.values().any(|value| value > 0.0),
            None => self.material.clone().number(key).is_some_and(|value| *value > 0.0),
        }
    }

    pub fn can_tear(&self) -> bool {
        self.ever_has("tear_strain") || self.ever_has("tear_force")
    }

    pub fn material_at(&self, time: f64) -> SoftMaterial {
        let mut material = self.material.clone();
        for (key, track) in &self.animation.material.0 {
            material.number(key).into_iter().for_each(|value| *value = track.at(time));
        }
        material
    }
}
