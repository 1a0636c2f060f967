//! Turns the engine's sliding friction straight against the slip, as Coulomb's law has it.
//!
//! The engine solves for the impulse that would stop a point, `K⁻¹ v` with K the point's mobility, and
//! then shortens it to the limit. At a box's corners that is up to 30° off the slip v, so the box slides
//! 15 % too far and leaves a slope that should hold it. A surface velocity that makes the engine see
//! `K v` instead mends the direction. As the slip dies away so does that velocity.

use nalgebra::{Matrix2, Matrix6, Vector2, Vector6};
use rapier3d::prelude::{ContactData, PhysicsWorld, RigidBody, RigidBodyHandle, Vector};
use rapier3d::utils::OrthonormalBasis;

/// Friction within this share of its limit is at the limit.
const SATURATED_SHARE: f32 = 0.98;

/// How a link's velocities answer a wrench about its centre of mass.
pub(super) type LinkInverseInertia = Matrix6<f32>;

/// Whether a point's friction was at its limit in the last substep.
pub(super) fn is_slipping(point: &ContactData, friction: f32) -> bool {
    let limit = SATURATED_SHARE * friction * point.warmstart_impulse;
    limit > 0.0 && point.warmstart_tangent_impulse.norm_squared() >= limit * limit
}

pub(super) fn link_mobility(
    body: RigidBodyHandle,
    world: &PhysicsWorld,
) -> Option<LinkInverseInertia> {
    let link = world.multibody_joints.rigid_body_link(body)?;
    let multibody = world.multibody_joints.get_multibody(link.multibody)?;
    let (jacobian, factors) = (multibody.body_jacobian(link.id), multibody.inv_augmented_mass());
    // One that was just built has not been factored yet.
    let is_ready = jacobian.ncols() > 0 && factors.lu_internal().nrows() == jacobian.ncols();
    let solved = is_ready.then(|| factors.solve(&jacobian.transpose())).flatten();
    Some(solved.map_or(Matrix6::zeros(), |solved| jacobian * solved))
}

/// For a slipping point with a normal from the first body to the second.
pub(super) fn surface_velocity(
    bodies: [(&RigidBody, Option<&LinkInverseInertia>); 2],
    point: Vector,
    normal: Vector,
) -> Vector {
    let first = OrthonormalBasis::orthonormal_vector(-normal);
    let tangents = [first, (-normal).cross(first)];
    let mut mobility = Matrix2::zeros();
    for (body, link) in bodies.into_iter().filter(|(body, _)| body.is_dynamic()) {
        let moments = tangents.map(|tangent| (point - body.center_of_mass()).cross(tangent));
        let wrench = |at: usize| {
            Vector6::from_iterator(
                tangents[at].to_array().into_iter().chain(moments[at].to_array()),
            )
        };
        let mass = body.mass_properties();
        mobility += Matrix2::from_fn(|row, column| match link {
            Some(link) => wrench(row).dot(&(link * wrench(column))),
            None => {
                let turning =
                    moments[row].dot(mass.effective_world_inv_inertia.mul_vec(moments[column]));
                turning + if row == column { mass.local_mprops.inv_mass } else { 0.0 }
            }
        });
    }
    // With a link, the engine takes the two tangents one by one.
    if bodies.iter().any(|(_, link)| link.is_some()) {
        (mobility.m12, mobility.m21) = (0.0, 0.0);
    }
    mobility /= mobility.trace().max(f32::MIN_POSITIVE);
    let greatest = 0.5 + Vector2::new((mobility.m11 - mobility.m22) / 2.0, mobility.m12).norm();
    let slip = bodies[0].0.velocity_at_point(point) - bodies[1].0.velocity_at_point(point);
    let slip = Vector2::new(slip.dot(tangents[0]), slip.dot(tangents[1]));
    let added = mobility * slip / greatest - slip;
    if mobility.trace() > 0.5 {
        tangents[0] * added.x + tangents[1] * added.y
    } else {
        Vector::ZERO
    }
}
