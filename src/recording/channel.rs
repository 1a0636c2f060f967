//! The channels that an entity may have.

use std::marker::PhantomData;

use super::PointCache;
use crate::math::{Pose, Vec3};

/// A channel's name, and the type that holds its samples.
pub struct Channel<S> {
    pub name: &'static str,
    storage: PhantomData<fn() -> S>,
}

impl<S> Clone for Channel<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Channel<S> {}

const fn named<S>(name: &'static str) -> Channel<S> {
    Channel { name, storage: PhantomData }
}

/// That of a rigid body's own frame, a camera or a light.
pub const POSE: Channel<Vec<Pose>> = named("pose");
/// The centre of mass of a soft body or a tracer.
pub const CENTER: Channel<Vec<Vec3>> = named("center");
/// That of the centre of mass.
pub const VELOCITY: Channel<Vec<Vec3>> = named("velocity");
pub const ACCELERATION: Channel<Vec<Vec3>> = named("acceleration");
pub const ANGULAR_VELOCITY: Channel<Vec<Vec3>> = named("angular_velocity");

/// In world axes. A joint's is what it put on its second body, as the mean over the step before the frame.
pub const FORCE: Channel<Vec<Vec3>> = named("force");
/// Besides any that the force's lever gives. A joint's is about its anchor.
pub const TORQUE: Channel<Vec<Vec3>> = named("torque");
/// That of a force on a body over the time since the frame before.
pub const IMPULSE: Channel<Vec<Vec3>> = named("impulse");
/// The mean over the time since the frame before, of all contacts with their friction.
pub const CONTACT_FORCE: Channel<Vec<Vec3>> = named("contact_force");
/// Where the force acts.
pub const POINT: Channel<Vec<Vec3>> = named("point");

/// Along a joint frame's x, y and z, then about them, with whole turns counted. x is the joint's
/// axis. For a `distance` or a `spring`, the first is its length.
pub const COORDINATES: Channel<Vec<[f64; 6]>> = named("coordinates");
pub const RATES: Channel<Vec<[f64; 6]>> = named("rates");

/// A point that is not alive is NaN. A copy that a tear makes follows its parent until then.
pub const POINT_POSITIONS: Channel<PointCache> = named("point_positions");
pub const POINT_VELOCITIES: Channel<PointCache> = named("point_velocities");
/// How many points a soft body has so far. Tears add to them.
pub const POINT_COUNT: Channel<Vec<u32>> = named("point_count");
/// What a soft body's closed pieces enclose.
pub const VOLUME: Channel<Vec<f64>> = named("volume");
/// Drag and lift on a soft body, over the step before the frame.
pub const AIR_FORCE: Channel<Vec<Vec3>> = named("air_force");
