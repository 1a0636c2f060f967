//! `type: wind`, and the `aero` that lets a body or particles feel it.

use super::formula::{ThreeFormulas, WindScope};
use super::track::TrackOf;
use crate::property::{
    Anything, Length, Located, NonNegative, Positive, Real, Vector, keywords, properties,
};

properties! {
    /// The tracks of a wind.
    pub struct WindAnimation {
        /// The velocity over time. It is added to the mutable's own `velocity`.
        velocity: Option<TrackOf<Length<Vector<Real>>>>;
    }
}

properties! {
    /// Moving air, which acts on the bodies and particles that have `aero`. Several winds add up.
    pub struct Wind {
        /// Its velocity in units/s. A component may be a formula of `t`, `x`, `y` and `z`.
        velocity: ThreeFormulas<WindScope> = [0, 0, 0];
        /// The strength of its gusts, as a fraction of its speed.
        turbulence: NonNegative = 0;
        /// The length of a gust.
        turbulence_scale: Length<Positive> = 2;
        /// A track for `velocity`.
        animation: WindAnimation = {};
    }
}

keywords! {
    /// Which forces air puts on a triangle.
    pub enum AeroModel {
        TwoSidedLiftDrag = "two_sided_lift_drag" | "V_TwoSidedLiftDrag",
        TwoSided = "two_sided" | "V_TwoSided",
        OneSided = "one_sided",
    }
}

properties! {
    /// Drag and lift on each face of a rigid or soft body, and drag on particles.
    pub struct Aero {
        /// Which forces act. `two_sided` is drag alone, and `one_sided` ignores the back faces of a
        /// soft body.
        model: AeroModel = "two_sided_lift_drag";
        /// The coefficient of the force along the flow. The default becomes 0.47 for a rigid sphere
        /// and for particles.
        drag | kDG: Located<NonNegative> = 1;
        /// The coefficient of the force across the flow. The default becomes 2 for a rigid body.
        lift | kLF: Located<NonNegative> = 0.5;
        /// Bullet's anchor hardness, which is often mistaken for the density of air. Setting it is
        /// an error.
        anchor_hardness | kAHR: Option<Located<Anything>>;
    }
}
