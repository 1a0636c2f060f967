//! The engine's unit of length, which is a metre unless a soft body's cells are too small for that.
//!
//! The engine takes a tetrahedron under 1.2e-7 cubic units for a collapsed one, whatever it is told
//! of its units. So such cells are magnified, and all else with them. The factor is a power of two,
//! which rounds nothing, so rigid bodies move just as they would without it.

use rapier3d::prelude::{PhysicsWorld, Pose as EnginePose, SharedShape, Vector};

use crate::math::{Pose, Vec3};
use crate::mesh::{from_engine, from_engine_pose, to_engine, to_engine_pose};
use crate::model::SoftBody;
use crate::sim::state::Wrench;

/// In the engine's units. It leaves room for a cell to be crushed.
const MIN_CELL_VOLUME: f64 = 2e-6;
/// What the engine is told is a typical size, in metres. It grows each body's box by 4 % of that
/// before it looks for pairs, and a whole metre would pair each of a heap of parts with hundreds.
pub(super) const TYPICAL_SIZE: f64 = 0.25;

/// The engine's units in a metre. Masses and times stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct LengthScale(pub f64);

impl LengthScale {
    pub fn for_cells_of<'a>(bodies: impl IntoIterator<Item = &'a SoftBody>) -> LengthScale {
        let lattices = bodies.into_iter().map(|body| &body.layout.lattice);
        let volumes = lattices
            .flat_map(|lattice| lattice.cells.iter().map(|&cell| lattice.cell_volume(cell)));
        let smallest = volumes.fold(f64::MAX, f64::min);
        let mut factors = (0..16).map(|doublings| f64::from(1 << doublings));
        LengthScale(factors.find(|f| smallest * f * f * f >= MIN_CELL_VOLUME).unwrap_or(65536.0))
    }

    pub fn of(world: &PhysicsWorld) -> LengthScale {
        LengthScale(f64::from(world.integration_parameters.length_unit) / TYPICAL_SIZE)
    }

    /// For what grows with length: a position, a velocity, an acceleration or a force.
    pub fn to_engine(self, vector: Vec3) -> Vector {
        to_engine(vector * self.0)
    }

    pub fn to_si(self, vector: Vector) -> Vec3 {
        from_engine(vector) / self.0
    }

    pub fn length(self, meters: f64) -> f32 {
        (meters * self.0) as f32
    }

    /// For what grows with the square of length: a torque or a moment of inertia.
    pub fn moment(self, vector: Vec3) -> Vector {
        self.to_engine(vector * self.0)
    }

    pub fn wrench_to_si(self, [linear, angular]: [Vector; 2]) -> Wrench {
        Wrench { linear: self.to_si(linear), angular: self.to_si(angular) / self.0 }
    }

    pub fn pose_to_engine(self, pose: &Pose) -> EnginePose {
        EnginePose { translation: self.to_engine(pose.translation.vector), ..to_engine_pose(pose) }
    }

    pub fn pose_to_si(self, pose: &EnginePose) -> Pose {
        Pose { translation: self.to_si(pose.translation).into(), ..from_engine_pose(pose) }
    }

    pub fn shape(self, shape: SharedShape) -> SharedShape {
        if self.0 == 1.0 {
            return shape;
        }
        let scaled = shape.scale_dyn(Vector::splat(self.0 as f32), 32);
        SharedShape(scaled.expect("every shape takes an even scale").into())
    }
}
