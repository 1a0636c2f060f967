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
        /// The target position, in degrees or scene units from the starting pose.
        position: Option<Real>;
        /// The target velocity, in degrees/s or units/s.
        velocity: Option<Real>;
        /// The force per unit, or torque per degree, of error from `position`. If you set neither
        /// this nor `damping`, the motor follows its target closely under any load.
        stiffness: Option<NonNegative>;
        /// The force per unit/s, or torque per degree/s, of error from the target velocity.
        damping: Option<NonNegative>;
        /// The motor's maximum force or torque, in kg unit/s² or kg unit²/s². By default there is
        /// no limit.
        max_force: Option<NonNegative>;
    }
}

properties! {
    /// The tracks of a joint's motor.
    pub struct MotorAnimation {
        /// The motor's `position` over time.
        position: Option<TrackOf<Real>>;
        /// The motor's `velocity` over time.
        velocity: Option<TrackOf<Real>>;
    }
}

properties! {
    /// The one freedom of a hinge or a slide.
    pub struct JointAxis {
        /// The axis of rotation or sliding, in world axes at the start. By default the up axis.
        axis: Option<Located<Vector<Real>>>;
        /// The minimum and maximum position, measured from the starting pose. They are in degrees
        /// for a revolute joint, and in scene units for a prismatic one.
        limits: Option<Located<Array<Real, 2>>>;
        /// A motor that drives the joint.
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
    /// A slider, which allows no rotation.
    pub struct PrismaticJoint with (travel: JointAxis) {}
}

properties! {
    /// A ball and socket.
    pub struct SphericalJoint {
        /// The axis of its swing cone, in world axes at the start. By default the up axis.
        axis: Option<Located<Vector<Real>>>;
        /// How many degrees it may swing away from `axis`. By default there is no limit.
        limits: Option<ConeAngle>;
        /// The minimum and maximum rotation about `axis`, in degrees from the starting pose. By
        /// default there is no limit.
        #[since = 2]
        twist_limits: Option<Located<Array<Real, 2>>>;
    }
}

properties! {
    /// The far end of a rod, rope or spring.
    pub struct FarAnchor {
        /// The attachment point on `body0`, in world coordinates at the start. By default that
        /// body's origin. `anchor` is the attachment point on `body1`, or on the world.
        anchor0: Option<Length<Vector<Real>>>;
    }
}

properties! {
    /// A rod, or with `limits` a rope, between two points.
    pub struct DistanceJoint with (ends: FarAnchor) {
        /// The minimum and maximum distance. By default both are the distance at the start.
        limits: Option<Located<Array<Length<NonNegative>, 2>>>;
    }
}

properties! {
    /// A spring between two points.
    pub struct Spring with (ends: FarAnchor) {
        /// Its force per unit of extension, in kg/s².
        stiffness: Positive = 100;
        /// Its force per unit/s of extension speed, in kg/s.
        damping: NonNegative = 0;
        /// Its length with no load. By default its length at the start.
        rest_length: Option<Length<NonNegative>>;
    }
}

properties! {
    /// Joins two bodies, or one body to the world. The joint's position is that of `body1` relative
    /// to `body0`. If there is no `body1`, it is that of `body0` relative to the world.
    pub struct Joint with (kind: JointKind) {
        /// The name of a geometry with physics.
        body0: Located<Text>;
        /// The name of the second body. By default the world.
        body1: Option<Located<Text>>;
        /// The joint's location, in world coordinates at the start. By default the origin of
        /// `body1`, or of `body0` if there is no `body1`.
        anchor: Option<Length<Vector<Real>>>;
        /// The force at which the joint breaks permanently, in kg unit/s². The report lists the
        /// break as an event.
        break_force: Option<Length<Positive>>;
        /// The torque at which the joint breaks permanently, in kg unit²/s².
        break_torque: Option<Length<Length<Positive>>>;
        /// Whether its two bodies still collide. By default they collide only if the joint is a
        /// `distance` or a `spring`.
        collide: Option<Flag>;
    }
}
