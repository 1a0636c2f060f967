//! `type: field`.

use super::Placing;
use super::formula::{Scope, ThreeFormulas};
use super::operator::OperatorTracks;
use super::soft_body::Regions;
use super::track::TrackOf;
use crate::expr::formula::Variable;
use crate::property::{
    Flag, Length, Located, NonNegative, OneOrMany, Positive, Real, Text, keywords, properties,
    tagged,
};

/// In a field: the time, and the position and velocity of what it acts on.
pub struct FieldScope;

impl Scope for FieldScope {
    fn has_variable(variable: Variable) -> bool {
        !matches!(variable, Variable::Mass | Variable::Index | Variable::Number)
    }
}

keywords! {
    /// What a field's strength measures.
    pub enum FieldMode {
        Acceleration = "acceleration",
        Force = "force",
        Pressure = "pressure",
    }
}

keywords! {
    /// How a field fades with distance.
    pub enum Falloff {
        Constant = "none",
        Linear = "linear",
        Smooth = "smooth",
        InverseSquare = "inverse_square",
    }
}

properties! {
    /// A single blast, directed away from the field's origin. `strength` is the total over the
    /// blast: a change of velocity, an impulse or an impulse per unit of area, depending on `mode`.
    pub struct Explosion {
        /// When it goes off, in seconds. If an event enables the field, the time counts from that
        /// event.
        time: Located<NonNegative> = 0;
        /// How long the blast lasts, in seconds. At 0 it takes one step.
        duration: NonNegative = 0;
    }
}

properties! {
    /// A force around the field's up axis, anticlockwise as seen from above. Distance is measured
    /// from that axis.
    pub struct Vortex {
        /// A pull towards the axis, as a fraction of `strength`.
        inflow: Real = 0;
        /// A push along the axis, as a fraction of `strength`.
        updraft: Real = 0;
        /// The rate, in 1/s, at which velocity decays inside the vortex. It limits the speed that
        /// bodies reach.
        drag: NonNegative = 0;
    }
}

properties! {
    /// A pull towards the field's origin. With a negative `strength` it repels.
    pub struct Attractor {
        /// The rate, in 1/s, at which velocity decays inside the attractor. It makes bodies gather
        /// instead of orbiting.
        drag: NonNegative = 0;
    }
}

properties! {
    /// A force field that is defined by formulas.
    pub struct FormulaField {
        /// The x, y and z components of the field, which `strength` multiplies. Each formula may
        /// use `t`, `x`, `y`, `z`, `vx`, `vy`, `vz` and `v`. All are in the field's own frame.
        vec: ThreeFormulas<FieldScope>;
    }
}

tagged! {
    /// Which way a field pushes.
    pub enum FieldKind by "subtype" {
        Explosion(Explosion) = "explosion",
        Vortex(Vortex) = "vortex",
        Attractor(Attractor) = "attractor",
        Formula(FormulaField) = "formula",
    }
}

properties! {
    /// The tracks of a field. Operator tracks move, rotate and scale the field.
    pub struct FieldAnimation with (operators: OperatorTracks) {
        /// The strength over time. It replaces the constant `strength`.
        strength: Option<TrackOf<Real>>;
        /// Switches the field on and off. It replaces the constant `enabled`.
        enabled: Option<TrackOf<Flag>>;
    }
}

properties! {
    /// A force field. It acts on every part of the rigid bodies, soft bodies and particles inside
    /// it.
    pub struct Field with (kind: FieldKind, placing: Placing) {
        /// The strength of the field, in the unit that `mode` selects.
        strength: Located<Real> = 1;
        /// What `strength` measures. An `acceleration` in units/s² is the same for light and heavy
        /// bodies. A `force` in kg unit/s² acts on each body or particle. A `pressure` in kg/(unit
        /// s²) acts on the area that faces the field, so light, wide bodies fly farthest.
        mode: FieldMode = "acceleration";
        /// The distance beyond which the field has no effect. By default there is no limit.
        radius: Option<Located<Length<Positive>>>;
        /// The distance at which `falloff` begins. Within this distance, a vortex or an attractor
        /// fades to zero at its centre. By default 0, or 1 m with `inverse_square`.
        core_radius: Option<Located<Length<Positive>>>;
        /// How the strength decreases with distance. `linear` and `smooth` reach zero at `radius`,
        /// and `inverse_square` falls to a quarter at twice `core_radius`. By default `smooth` if
        /// there is a `radius`, and otherwise `none`.
        falloff: Option<Located<Falloff>>;
        /// It acts only inside this box, or list of boxes, in its own frame. By default everywhere.
        region: Regions = [];
        /// The names of the mutables that it acts on. By default everything that can be pushed. The
        /// name of an entry with `count` means every copy.
        targets | target: Option<OneOrMany<Located<Text>>>;
        /// How much the field varies from place to place, as a fraction of its local strength.
        turbulence: NonNegative = 0;
        /// The length scale of the turbulence. Bodies spin most when it is close to their size.
        turbulence_scale: Length<Positive> = 0.5;
        /// Whether it acts.
        enabled: Flag = true;
        /// Tracks for `strength`, `enabled` and the operators.
        animation: FieldAnimation = {};
    }
}
