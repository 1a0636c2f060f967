//! `type: geometry`.

use super::formula::{FormulaForce, PositionScope, ThreeFormulas};
use super::fracture::{Fracture, ReleaseTime};
use super::operator::Animation;
use super::{Aero, Event, Labels, Look, Placement, Placing, Shape};
use crate::property::{
    Flag, Fraction, Located, NonNegative, OneOrMany, Range, Real, Vector, Whole, keywords, numbers,
    properties,
};

/// Within what the engine's `f32` can divide by.
pub const MASSES: Range = Range::new(1e-12, Range::LARGEST);

numbers! {
    Mass: MASSES;
}

keywords! {
    /// How a geometry takes part in the simulation.
    pub enum Physics {
        Rigidbody = "rigidbody",
        Collision = "collision",
        Kinematic = "kinematic",
        Softbody = "softbody",
    }
}

properties! {
    /// What something collides with. Two things meet when each is on a layer in the other's mask.
    pub struct Layers {
        /// The collision layers that it is on.
        layers: OneOrMany<Whole<0, 31>> = [0];
        /// The layers that it collides with. An empty list means all of them.
        mask: OneOrMany<Whole<0, 31>> = [];
    }
}

properties! {
    /// A rigid shape: moving, static, keyframed or visual only.
    pub struct Geometry with (shape: Shape, body: BodyProperties) {}
}

properties! {
    /// All that a geometry says besides its shape, and so all that may be set on a body of a stage.
    pub struct BodyProperties with (placing: Placing, look: Look, labels: Labels, layers: Layers) {
        /// How it takes part in the simulation. A `rigidbody` moves freely, a `collision` body is
        /// static, and a `kinematic` body follows its `animation` and pushes others. A `softbody`
        /// is an elastic solid of the same shape, or cloth if the shape is flat, and also takes the
        /// keys of `type: softbody`. Without this key the geometry is visual only.
        physics: Option<Located<Physics>>;
        /// Its mass in kg. By default its volume times `density`.
        mass: Option<Located<Mass>>;
        /// Its density in kg/m³, used when there is no `mass`.
        density: Located<Mass> = 1000;
        /// Its friction coefficient. By default the scene's.
        friction: Option<Located<NonNegative>>;
        /// Its rolling friction coefficient. The resisting torque is the coefficient times the
        /// normal force times the distance from the centre of mass to the contact. A contact uses
        /// the larger of the two bodies' coefficients. By default the scene's.
        #[since = 2]
        rolling_friction: Option<Located<NonNegative>>;
        /// Resists spinning about a contact's normal, as `rolling_friction` resists rolling. By
        /// default the scene's.
        #[since = 2]
        spinning_friction: Option<Located<NonNegative>>;
        /// Its bounciness, from 0 for no bounce to 1 for a perfectly elastic one. By default the
        /// scene's.
        restitution: Option<Located<Fraction>>;
        /// The rate, in 1/s, at which its velocity decays. By default the scene's.
        linear_damping: Option<Located<NonNegative>>;
        /// The rate, in 1/s, at which its angular velocity decays. By default the scene's.
        angular_damping: Option<Located<NonNegative>>;
        /// Multiplies the gravity that acts on it.
        gravity_scale: Located<Real> = 1;
        /// Its starting velocity in units/s, in world axes. A component may be a formula of the
        /// starting `x`, `y` and `z`, such as "2 - x".
        initial_velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// Its starting angular velocity in degrees/s, about the world's axes.
        initial_angular_velocity: Located<Vector<Real>> = [0, 0, 0];
        /// Formula forces at its centre of mass, as `[{vec: [FX, FY, FZ]}]`. They are summed.
        forces: Located<Vec<FormulaForce>> = [];
        /// Makes air and wind act on it, including the torque that makes a leaf flutter.
        #[since = 2]
        aero: Option<Located<Aero>>;
        /// Actions to run when a condition on the body becomes true. Positions and velocities are
        /// those of its centre of mass.
        events: Vec<Event> = [];
        /// Puts it at a random pose that overlaps nothing, or puts its copies along a curve.
        placement: Option<Located<Placement>>;
        /// The time, in seconds, at which the body appears with its starting velocity. A dynamic
        /// body is first raised until it overlaps nothing.
        spawn: Option<Located<NonNegative>>;
        /// Tracks that drive its transform operators. The body must be kinematic, be visual only or
        /// have a `release`.
        animation: Option<Located<Animation>>;
        /// The time, in seconds, at which a rigid body starts to move freely. Until then it follows
        /// its `animation` or is held still, and it keeps its linear and angular velocity when
        /// released. With `event`, it waits for an event to release it.
        #[since = 2]
        release: Option<Located<ReleaseTime>>;
        /// Holds a rigid body where it starts, even in mid-air, until something that is moving
        /// touches it, a force greater than its weight acts on it, or an event wakes it.
        #[since = 2]
        asleep: Located<Flag> = false;
        /// Lets it break into shards.
        #[since = 2]
        fracture: Option<Located<Fracture>>;
        /// Makes a moving mesh collide as a set of convex pieces, which keeps its hollows open.
        /// Otherwise it collides as its convex hull. A static mesh always collides as its exact
        /// shape, and other shapes keep their hollows without this key.
        concave: Flag = false;
    }
}

impl std::ops::Deref for Geometry {
    type Target = BodyProperties;

    fn deref(&self) -> &BodyProperties {
        &self.body
    }
}

impl Geometry {
    pub fn collides(&self) -> bool {
        self.physics.is_some() || matches!(self.shape, Shape::Room(_))
    }
}

impl Layers {
    /// The layers that it is on and those that it meets, a bit for each.
    pub fn bits(&self) -> [u32; 2] {
        let bits = |layers: &[u64]| layers.iter().fold(0, |all, layer| all | 1 << layer);
        [bits(&self.layers), if self.mask.is_empty() { u32::MAX } else { bits(&self.mask) }]
    }
}
