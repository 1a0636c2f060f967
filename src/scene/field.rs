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
    /// One blow, away from the field's origin. Its `strength` is that of the whole blow: a change of
    /// velocity, an impulse, or an impulse for each unit of area.
    pub struct Explosion {
        /// When it goes off, in seconds. If an event switches it on, this counts from that event.
        time: Located<NonNegative> = 0;
        /// The seconds that the blow is spread over. At 0 it comes within one step.
        duration: NonNegative = 0;
    }
}

properties! {
    /// A push around the field's up axis, anticlockwise from above. Distance is measured from that axis.
    pub struct Vortex {
        /// A pull towards the axis, as a share of `strength`.
        inflow: Real = 0;
        /// A push along the axis, as a share of `strength`.
        updraft: Real = 0;
        /// The share of speed lost in a second inside it, which limits that speed.
        drag: NonNegative = 0;
    }
}

properties! {
    /// A pull towards the field's origin. With a negative `strength` it repels.
    pub struct Attractor {
        /// The share of speed lost in a second inside it, so that things gather and do not orbit.
        drag: NonNegative = 0;
    }
}

properties! {
    /// A push that formulas give.
    pub struct FormulaField {
        /// Its x, y and z, which `strength` multiplies. Each may use `t`, `x`, `y`, `z`, `vx`, `vy`, `vz`
        /// and `v`. All are in the field's own frame.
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
    /// The tracks of a field. Operators move, turn and scale it.
    pub struct FieldAnimation with (operators: OperatorTracks) {
        /// The strength through time. It replaces the constant `strength`.
        strength: Option<TrackOf<Real>>;
        /// Switches the field on and off. It replaces the constant `enabled`.
        enabled: Option<TrackOf<Flag>>;
    }
}

properties! {
    /// A push that fills space, and acts on every part of the rigid bodies, soft bodies and particles in it.
    pub struct Field with (kind: FieldKind, placing: Placing) {
        /// How hard it pushes, in the unit of its `mode`.
        strength: Located<Real> = 1;
        /// What `strength` measures. An `acceleration` in units/s² moves all things alike. A `force` in
        /// kg unit/s² acts on each body or particle. A `pressure` in kg/(unit s²) acts on the area that
        /// faces it, so what is light and wide flies farthest.
        mode: FieldMode = "acceleration";
        /// The distance beyond which it does nothing. By default there is none.
        radius: Option<Located<Length<Positive>>>;
        /// The distance at which `falloff` begins. Within it a vortex or an attractor fades to nothing at
        /// its middle. By default 0, or 1 m with `inverse_square`.
        core_radius: Option<Located<Length<Positive>>>;
        /// How it fades. `linear` and `smooth` reach nothing at `radius`, and `inverse_square` is a quarter
        /// at twice `core_radius`. By default `smooth` with a `radius`, and else `none`.
        falloff: Option<Located<Falloff>>;
        /// It acts only inside this box, or list of boxes, in its own frame. By default everywhere.
        region: Regions = [];
        /// The names of what it acts on. By default all that can be pushed. The name of an entry with
        /// `count` means every copy.
        targets | target: Option<OneOrMany<Located<Text>>>;
        /// How much it varies from place to place, as a share of its strength there.
        turbulence: NonNegative = 0;
        /// The length over which it varies. One near the size of the bodies spins them most.
        turbulence_scale: Length<Positive> = 0.5;
        /// Whether it acts.
        enabled: Flag = true;
        /// Tracks for `strength`, `enabled` and the operators.
        animation: FieldAnimation = {};
    }
}
