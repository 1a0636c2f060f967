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
        /// A cloth's extent. The two components that are not zero name its plane, so
        /// `[1, 1, 0]` lies level when Z is up.
        size: Located<Length<Vector<NonNegative>>> = [1, 0, 1];
        /// How many cells along each axis of a cuboid. A cloth takes the first two, and a
        /// `cloth_tube` takes them as particles around and cells along.
        cells: Located<OneOrMany<Whole<0, 100_000>>> = [4, 4, 4];
        /// The radius of a `sphere` or a `cloth_tube`.
        radius: Length<Small> = 0.5;
        /// How often a sphere's 20 triangles are each cut in four.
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
        /// The edge of the cells that fill a `volumetric`. Smaller is truer to the shape, and slower.
        cell_size: Located<Length<Small>> = 0.25;
        /// Draws a `volumetric` as its mesh, carried by the cells, in place of the cells themselves.
        skin: Flag = false;
        /// Makes the skin collide, in place of the cells.
        skin_collision: Flag = false;
        /// The thickness of a particle, and so how far the body stays from what it touches. 0 is
        /// half the spacing of the particles. A rope is drawn with this radius.
        particle_radius: Length<NonNegative> = 0;
    }
}

properties! {
    /// A body that bends and stretches: particles joined by springs or elastic cells, laid out in
    /// the mutable's own frame.
    pub struct SoftBody with (shape: SoftShape, material: SoftMaterial, fabric: Fabric, placing: Placing, look: Look, labels: Labels, layers: Layers) {
        /// A familiar material, which the body's own keys override. A preset also fits `mass` and
        /// `young_modulus` to the body's size.
        preset: Option<Preset>;
        /// What a cell resists with. `volume` is cheap springs, and the other two are elastic
        /// solids set by `young_modulus`.
        cell_model: CellModel = "volume";
        /// What solves the elasticity. `fem` is truer for stiff solids and about ten times slower.
        solver: Solver = "constraints";
        /// The mass of the whole body in kg.
        mass: Located<Mass> = 1;
        /// No edge grows by more than this share of its length. 0 is off.
        max_stretch: NonNegative = 0;
        /// The indices of the particles that are held. In a cloth, particle `i * (cells[1] + 1) + j`
        /// is i cells along the first axis from the least corner. -1 is the last.
        pinned: OneOrMany<Located<ParticleIndex>> = [];
        /// Holds the particles inside a box, `[[x, y, z], [x, y, z]]` in the body's own frame, or
        /// inside any of a list of boxes.
        pin_region: Regions = [];
        /// Ties particles to other bodies, which they pull on in turn.
        attach: OneOrMany<Located<Attachment>> = [];
        /// Tracks for the operators, which move the pins, for `pinned`, and for material values.
        animation: SoftAnimation = {};
        /// Keeps the volume that its surface encloses.
        volume_preservation: Flag = false;
        /// Pulls it back towards the shape that it started in.
        shape_matching: Flag = false;
        /// Lets its edges resist only stretching, so that it folds and crumples freely.
        tension_only: Flag = false;
        /// Makes its surface collide with itself. The presets of cloth do by default.
        self_contacts: Flag = false;
        /// Makes a closed surface a container, which keeps what starts inside it in. Otherwise it
        /// is a solid, which pushes that out.
        oriented: Flag = false;
        /// Its friction coefficient.
        friction: NonNegative = 0.5;
        /// The share of each particle's speed lost in a second.
        linear_damping: NonNegative = 0;
        /// How much of the scene's gravity it feels.
        gravity_scale: Real = 1;
        /// Lets it stop being simulated once it is still.
        can_sleep: Flag = true;
        /// Substeps added for it and all that it touches. More is stiffer and slower.
        solver_iterations: Whole<0, 64> = 0;
        /// Solver passes added inside each substep, for a body that rapier simulates.
        pgs_iterations: Located<Whole<0, 64>> = 3;
        /// Its starting velocity in units/s, in world axes. A component may be a formula of the
        /// starting `x`, `y` and `z` of its origin.
        initial_velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// Formula forces on each of its particles, whose own mass `mass` then is. They are summed.
        forces: Vec<FormulaForce> = [];
        /// Makes it feel the air and any wind.
        aero: Option<Aero>;
        /// What happens when its centre of mass meets a condition.
        events: Vec<Event> = [];
        /// Puts it at a random pose that overlaps nothing.
        placement: Option<Located<Placement>>;
        /// It is absent until this many seconds into the clip. Then it appears with its starting
        /// velocity, raised clear of whatever is in its place.
        spawn: Option<Located<NonNegative>>;
        /// The least share of its speed with which it rebounds, combined with that of what it meets.
        /// Its elasticity may give it more. At 0 it has only its elasticity.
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
