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
    /// A rigid shape: moving, static, keyframed or only drawn.
    pub struct Geometry with (shape: Shape, body: BodyProperties) {}
}

properties! {
    /// All that a geometry says besides its shape, and so all that may be set on a body of a stage.
    pub struct BodyProperties with (placing: Placing, look: Look, labels: Labels, layers: Layers) {
        /// How it takes part. A `rigidbody` moves freely, `collision` stays put, and `kinematic`
        /// follows its `animation` and pushes others. A `softbody` is an elastic solid of its shape, or
        /// cloth if that is flat, and also takes the keys of `type: softbody`. Without this key it is
        /// only drawn.
        physics: Option<Located<Physics>>;
        /// Its mass in kg. By default its volume times `density`.
        mass: Option<Located<Mass>>;
        /// Its density in kg/m³, used when there is no `mass`.
        density: Located<Mass> = 1000;
        /// Its friction coefficient. By default the scene's.
        friction: Option<Located<NonNegative>>;
        /// Resists rolling, with a torque of this times the normal force times the lever from the
        /// centre of mass. The larger of two touching bodies' is used. By default the scene's.
        #[since = 2]
        rolling_friction: Option<Located<NonNegative>>;
        /// Resists spinning about a contact's normal, as `rolling_friction` resists rolling. By
        /// default the scene's.
        #[since = 2]
        spinning_friction: Option<Located<NonNegative>>;
        /// Its bounciness, from none at 0 to a full bounce at 1. By default the scene's.
        restitution: Option<Located<Fraction>>;
        /// The share of its speed lost in a second. By default the scene's.
        linear_damping: Option<Located<NonNegative>>;
        /// The share of its spin lost in a second. By default the scene's.
        angular_damping: Option<Located<NonNegative>>;
        /// How much of the scene's gravity it feels.
        gravity_scale: Located<Real> = 1;
        /// Its starting velocity in units/s, in world axes. A component may be a formula of the
        /// starting `x`, `y` and `z`, such as "2 - x".
        initial_velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// Its starting spin in degrees/s, about the world's axes.
        initial_angular_velocity: Located<Vector<Real>> = [0, 0, 0];
        /// Formula forces at its centre of mass, as `[{vec: [FX, FY, FZ]}]`. They are summed.
        forces: Located<Vec<FormulaForce>> = [];
        /// Makes it feel the air and any wind, with the torque that makes a leaf flutter.
        #[since = 2]
        aero: Option<Located<Aero>>;
        /// What happens when its centre of mass meets a condition.
        events: Vec<Event> = [];
        /// Puts it at a random pose that overlaps nothing, or puts its copies along a curve.
        placement: Option<Located<Placement>>;
        /// It is absent until this many seconds into the clip. Then it appears with its starting
        /// velocity, raised clear of whatever is in its place.
        spawn: Option<Located<NonNegative>>;
        /// Tracks that drive its operators, if it is kinematic, is only drawn or has a `release`.
        animation: Option<Located<Animation>>;
        /// A rigid body follows its `animation`, or holds still, until this many seconds into the clip.
        /// Then it goes on freely with the speed and spin that it has. With `event`, it waits for an
        /// event to release it.
        #[since = 2]
        release: Option<Located<ReleaseTime>>;
        /// Holds a rigid body where it starts, even in mid-air, until something touches it, a force
        /// greater than its weight acts on it, or an event wakes it.
        #[since = 2]
        asleep: Located<Flag> = false;
        /// Lets it break into shards.
        #[since = 2]
        fracture: Option<Located<Fracture>>;
        /// Keeps a moving mesh's hollows open, by cutting it into convex pieces once. Without it the mesh
        /// collides as its hull. A static mesh is always exact, and other shapes keep their hollows anyway.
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
