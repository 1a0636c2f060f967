//! The force and torque that an impulse joint carries.
//!
//! The engine's impulses are not along the joint's axes. It makes each row of a joint independent
//! of the locked ones before it, by the bodies' mass, and solves for those. So the rows are made
//! again here in the same order, and summed by their impulses.

use rapier3d::prelude::{ImpulseJoint, JointAxesMask, PhysicsWorld, Rotation, Vector};

/// A force at the joint's anchor, and a torque.
type EngineWrench = [Vector; 2];

/// The order in which the engine takes the axes: turns first.
const ORDER: [usize; 6] = [3, 4, 5, 0, 1, 2];

/// What it gave its second body in the last substep, in the engine's units.
pub(super) fn impulse(joint: &ImpulseJoint, world: &PhysicsWorld) -> EngineWrench {
    let (data, bodies) =
        (&joint.data, [joint.body1(), joint.body2()].map(|end| &world.bodies[end]));
    let [first, second] =
        [bodies[0].position() * data.local_frame1, bodies[1].position() * data.local_frame2];
    // How much one wrench moves the bodies along another.
    let coupling = |[f, t]: EngineWrench, [g, s]: EngineWrench| {
        let each = bodies.iter().filter(|body| body.is_dynamic()).map(|body| {
            let (mass, lever) =
                (body.mass_properties(), second.translation - body.center_of_mass());
            let turn = mass.effective_world_inv_inertia.mul_vec(s + lever.cross(g));
            f.dot(g) * mass.local_mprops.inv_mass + (t + lever.cross(f)).dot(turn)
        });
        each.sum::<f32>()
    };
    let has = |mask: JointAxesMask, axis: usize| mask.bits() >> axis & 1 == 1;
    let row = |axis: usize| {
        let unit = Vector::AXES[axis % 3];
        let way = match (axis < 3, has(data.coupled_axes, axis), has(data.locked_axes, axis)) {
            (true, true, _) => (second.translation - first.translation).normalize_or_zero(),
            (false, true, _) => {
                (first.rotation * Vector::X).cross(second.rotation * Vector::X).normalize_or_zero()
            }
            (false, _, true) => {
                let product = first.rotation
                    * Rotation::from_xyzw(unit.x, unit.y, unit.z, 0.0)
                    * second.rotation.conjugate();
                product.xyz() * 0.5f32.copysign(first.rotation.dot(second.rotation))
            }
            _ => first.rotation * unit,
        };
        if axis < 3 { [way, Vector::ZERO] } else { [Vector::ZERO, way] }
    };
    let plus =
        |[f, t]: EngineWrench, [g, s]: EngineWrench, times: f32| [f + g * times, t + s * times];
    let independent = |row: EngineWrench, locked: &[EngineWrench]| {
        locked.iter().fold(row, |row, &other| {
            plus(row, other, -coupling(row, other) / coupling(other, other).max(1e-30))
        })
    };
    let (mut sum, mut locked) = ([Vector::ZERO; 2], Vec::new());
    for axis in ORDER.into_iter().filter(|&axis| has(data.locked_axes, axis)) {
        let locked_row = independent(row(axis), &locked);
        sum = plus(sum, locked_row, joint.impulses[axis]);
        locked.push(locked_row);
    }
    for axis in ORDER.into_iter().filter(|&axis| !has(data.locked_axes, axis)) {
        sum = plus(sum, independent(row(axis), &locked), data.limits[axis].impulse);
        sum = plus(sum, row(axis), data.motors[axis].impulse);
    }
    sum.map(|part| -part)
}
