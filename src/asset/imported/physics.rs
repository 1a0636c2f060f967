//! Bodies, colliders, joints and forces, as UsdPhysics describes them.

use std::ops::Range;

use super::TransformSamples;
use crate::math::{Mat4, Pose, Rotation, Vec3};

/// A rigid body with all its shapes, or a shape that belongs to none.
#[derive(Debug)]
pub struct Body {
    pub node: usize,
    /// The world transform of its parent, unless that moves.
    pub parent_world: Option<Mat4>,
    pub rigid_body: Option<RigidBody>,
    /// Its shapes, among the scene's instances.
    pub instances: Range<usize>,
    pub filter: CollisionFilter,
    /// It is an end of one of the file's joints.
    pub is_joined: bool,
    /// The gravity of its own physics scene, as a multiple of the file's.
    pub gravity_scale: f64,
    /// The paths of the prims above it that keep another layer from moving it.
    pub instanceable_ancestors: Vec<String>,
    /// A point instancer made it, so the file has no prim at its path.
    pub is_point_instance: bool,
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.rigid_body.as_ref().is_some_and(|body| body.is_enabled && !body.is_kinematic)
    }
}

#[derive(Debug)]
pub struct RigidBody {
    pub is_enabled: bool,
    /// At all times.
    pub is_kinematic: bool,
    /// Whether it is kinematic from each time on. Empty if that never changes.
    pub kinematic_switches: Vec<(f64, bool)>,
    /// In the stage's axes.
    pub velocity: Vec3,
    /// In degrees a second.
    pub angular_velocity: Vec3,
    pub mass: Option<f64>,
    pub distribution: MassDistribution,
}

/// What a prim says of how its mass lies.
#[derive(Debug)]
pub struct MassDistribution {
    /// The prim's transform, in whose frame the rest is.
    pub world: Mat4,
    pub center_of_mass: Option<Vec3>,
    /// The principal moments, and their axes.
    pub inertia: Option<(Vec3, Rotation)>,
}

#[derive(Debug)]
pub struct Collider {
    pub approximation: String,
    pub mass: Option<f64>,
    pub density: Option<f64>,
    pub distribution: MassDistribution,
    /// Friction and restitution, if it has a physics material.
    pub material: Option<[f64; 2]>,
}

/// Two bodies pass through each other if one is in a group that the other avoids.
#[derive(Clone, Debug, Default)]
pub struct CollisionFilter {
    /// Groups are named by a prim's path.
    pub groups: Vec<String>,
    pub avoids: Vec<String>,
}

#[derive(Debug)]
pub struct Joint {
    pub path: String,
    /// `None` is the world.
    pub bodies: [Option<usize>; 2],
    /// In the world, at the start.
    pub frames: [Pose; 2],
    /// Along x, y and z, then about them. Angles are in degrees.
    pub dofs: [DegreeOfFreedom; 6],
    /// The least and the greatest distance between the frames.
    pub distance: Option<[f64; 2]>,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    pub collides: bool,
}

#[derive(Clone, Debug, Default)]
pub struct DegreeOfFreedom {
    /// `None` if it is locked.
    pub range: Option<[f64; 2]>,
    pub drive: Option<Drive>,
}

#[derive(Clone, Debug)]
pub struct Drive {
    pub position: Vec<(f64, f64)>,
    pub velocity: Vec<(f64, f64)>,
    pub stiffness: f64,
    pub damping: f64,
    pub max_force: f64,
    pub is_acceleration: bool,
}

#[derive(Debug)]
pub struct Force {
    pub path: String,
    /// An index into the scene's bodies.
    pub target: usize,
    pub force: Vec<(f64, Vec3)>,
    pub torque: Vec<(f64, Vec3)>,
    pub is_enabled: Vec<(f64, bool)>,
    /// Its frame within its target's prim. Never empty.
    pub frame: TransformSamples,
    pub is_acceleration: bool,
    pub is_in_world_axes: bool,
}
