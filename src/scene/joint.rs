//! `type: joint`.

use super::track::TrackOf;
use crate::property::{
    Array, Flag, Length, Located, NonNegative, Positive, Range, Real, Text, Vector, numbers,
    properties, tagged,
};

numbers! {
    ConeAngle: Range::new(0.0, 180.0);
}

tagged! {
    /// What a joint lets its bodies do.
    pub enum JointKind by "subtype" {
        Fixed(FixedJoint) = "fixed",
        Revolute(RevoluteJoint) = "revolute",
        Prismatic(PrismaticJoint) = "prismatic",
        Spherical(SphericalJoint) = "spherical",
        Distance(DistanceJoint) = "distance",
        Spring(Spring) = "spring",
    }
}

properties! {
    /// Holds two bodies as one.
    pub struct FixedJoint {}
}

properties! {
    /// What drives a joint. Give it a `position` or a `velocity`, here or as a track.
    pub struct Motor {
        /// Where to be, in degrees or units from the start.
        position: Option<Real>;
        /// How fast to move, in degrees/s or units/s.
        velocity: Option<Real>;
        /// The force or torque for each unit or degree that it is from `position`. With neither this
        /// nor `damping`, it follows its target closely whatever the load.
        stiffness: Option<NonNegative>;
        /// The force or torque for each unit/s or degree/s that it is from its velocity.
        damping: Option<NonNegative>;
        /// The most that it can give, in kg unit/s² or kg unit²/s². By default there is no limit.
        max_force: Option<NonNegative>;
    }
}

properties! {
    /// The tracks of a joint's motor.
    pub struct MotorAnimation {
        /// The motor's `position` through time.
        position: Option<TrackOf<Real>>;
        /// The motor's `velocity` through time.
        velocity: Option<TrackOf<Real>>;
    }
}

properties! {
    /// The one freedom of a hinge or a slide.
    pub struct JointAxis {
        /// What it turns about or slides along, in world axes at the start. By default the up axis.
        axis: Option<Located<Vector<Real>>>;
        /// The least and the greatest position, in degrees or units from the start.
        limits: Option<Located<Array<Real, 2>>>;
        /// Drives it.
        motor: Option<Located<Motor>>;
        /// Tracks for the motor's `position` and `velocity`.
        animation: MotorAnimation = {};
    }
}

properties! {
    /// A hinge.
    pub struct RevoluteJoint with (travel: JointAxis) {}
}

properties! {
    /// A slide that does not turn.
    pub struct PrismaticJoint with (travel: JointAxis) {}
}

properties! {
    /// A ball and socket.
    pub struct SphericalJoint {
        /// The middle of its cone, in world axes at the start. By default the up axis.
        axis: Option<Located<Vector<Real>>>;
        /// How many degrees it may swing away from `axis`. By default any way.
        limits: Option<ConeAngle>;
        /// The least and the greatest turn about `axis`, in degrees from the start. By default any.
        #[since = 2]
        twist_limits: Option<Located<Array<Real, 2>>>;
    }
}

properties! {
    /// The far end of a rod, rope or spring.
    pub struct FarAnchor {
        /// Its point on `body0`, in world coordinates at the start. By default that body's origin.
        /// `anchor` is then its point on `body1`, or in the world.
        anchor0: Option<Length<Vector<Real>>>;
    }
}

properties! {
    /// A rod, or with `limits` a rope, between two points.
    pub struct DistanceJoint with (ends: FarAnchor) {
        /// The least and the greatest distance. By default both are the distance at the start.
        limits: Option<Located<Array<Length<NonNegative>, 2>>>;
    }
}

properties! {
    /// A spring between two points.
    pub struct Spring with (ends: FarAnchor) {
        /// Its force for each unit of stretch, in kg/s².
        stiffness: Positive = 100;
        /// Its force for each unit/s of stretching, in kg/s.
        damping: NonNegative = 0;
        /// Its length with no load. By default its length at the start.
        rest_length: Option<Length<NonNegative>>;
    }
}

properties! {
    /// Joins two bodies, or one to the world. Positions are those of `body1` as seen from `body0`,
    /// or with no `body1` those of `body0`.
    pub struct Joint with (kind: JointKind) {
        /// The name of a geometry with physics.
        body0: Located<Text>;
        /// The name of the other. By default the world.
        body1: Option<Located<Text>>;
        /// Where it is, in world coordinates at the start. By default the origin of the last body named.
        anchor: Option<Length<Vector<Real>>>;
        /// It breaks for good under this force, in kg unit/s². The report lists that as an event.
        break_force: Option<Length<Positive>>;
        /// It breaks under this torque, in kg unit²/s².
        break_torque: Option<Length<Length<Positive>>>;
        /// Whether its two bodies still collide. By default only those of a `distance` or a `spring` do.
        collide: Option<Flag>;
    }
}
