//! Between the states of a multibody's links and its generalized coordinates.

use nalgebra::{DMatrix, DVector, Matrix6xX, Vector6};

use super::multibody::{Multibody, MultibodyBase};
use crate::math::Vec3;
use crate::model::Role;
use crate::sim::engine::Engine;
use crate::sim::engine::units::LengthScale;
use crate::sim::state::{RigidState, log};

/// A smaller displacement of a coordinate, in radians or the engine's units, is rounding.
const MIN_DISPLACEMENT: f64 = 1e-9;

fn stacked(linear: Vec3, angular: Vec3) -> Vector6<f64> {
    Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

impl Engine<'_> {
    /// The engine leaves its links' velocities a substep old, and does not damp them.
    pub(super) fn read_multibody(&mut self, multibody: &mut Multibody) {
        let first = self.bodies[multibody.tree.links[0].body].handle;
        if self.world.bodies[first].is_sleeping() {
            multibody
                .get_mut(&mut self.world.multibody_joints)
                .generalized_velocity_mut()
                .fill(0.0);
            return;
        }
        self.read_links(multibody);
        let seconds = self.seconds();
        for (_, at) in multibody.tree.bodies() {
            let Role::Dynamic(dynamics) = self.model.bodies[at].role else { continue };
            let state = &mut self.bodies[at].state;
            state.velocity /= 1.0 + seconds * dynamics.linear_damping;
            state.angular_velocity /= 1.0 + seconds * dynamics.angular_damping;
            multibody.is_changed |= dynamics.linear_damping + dynamics.angular_damping > 0.0;
        }
        if multibody.is_changed {
            self.project(multibody);
        }
    }

    fn read_links(&mut self, multibody: &Multibody) {
        let (engine, scale) = (multibody.get(&self.world), LengthScale::of(&self.world));
        for ((number, at), link) in
            multibody.tree.bodies().filter_map(|entry| Some((entry, engine.link(entry.0)?)))
        {
            let velocities =
                (engine.body_jacobian(number) * engine.generalized_velocity()).cast::<f64>();
            let frame = scale.pose_to_si(link.local_to_world());
            self.bodies[at].state = RigidState {
                center: frame.translation.vector,
                rotation: frame.rotation,
                velocity: velocities.fixed_rows::<3>(0) / scale.0,
                angular_velocity: velocities.fixed_rows::<3>(3).into(),
            };
        }
    }

    /// Gives the links the states nearest to theirs that the joints allow, as weighed by their mass.
    /// That is what the joints' own impulses would do, so it keeps momentum and adds no energy.
    pub(super) fn project(&mut self, multibody: &mut Multibody) {
        multibody.is_changed = false;
        let (engine, scale) = (multibody.get(&self.world), LengthScale::of(&self.world));
        let (count, mut given) = (engine.ndofs(), 0);
        let mut velocities = DVector::zeros(count);
        if let MultibodyBase::Kinematic(at) = multibody.tree.base {
            let base = self.bodies[at].state;
            velocities
                .rows_mut(0, 6)
                .copy_from(&stacked(base.velocity * scale.0, base.angular_velocity));
            given = 6;
        }
        // The mass matrix, and beside it the generalized momentum and displacement.
        let (mut matrix, mut sides) =
            (DMatrix::zeros(count - given, count - given), DMatrix::zeros(count - given, 2));
        for ((number, at), link) in
            multibody.tree.bodies().filter_map(|entry| Some((entry, engine.link(entry.0)?)))
        {
            let (body, now) = (&self.bodies[at], scale.pose_to_si(link.local_to_world()));
            let whole: Matrix6xX<f64> = engine.body_jacobian(number).clone().cast();
            let jacobian = whole.columns(given, count - given);
            let mut weighed = jacobian.clone_owned();
            for mut column in weighed.column_iter_mut() {
                let spin =
                    body.mass.angular_momentum(&now.rotation, column.fixed_rows::<3>(3).into());
                let momentum =
                    stacked(column.fixed_rows::<3>(0) * body.mass.mass, spin * scale.0 * scale.0);
                column.copy_from(&momentum);
            }
            let RigidState { center, rotation, velocity, angular_velocity } = body.state;
            let wanted = [
                stacked(velocity * scale.0, angular_velocity) - &whole * &velocities,
                stacked(
                    (center - now.translation.vector) * scale.0,
                    log(&(rotation / now.rotation)),
                ),
            ];
            matrix += weighed.tr_mul(&jacobian);
            sides += weighed.tr_mul(&nalgebra::Matrix6x2::from_columns(&wanted));
        }
        let solved = matrix.cholesky().map_or(sides.map(|_| 0.0), |factors| factors.solve(&sides));
        velocities.rows_mut(given, count - given).copy_from(&solved.column(0));
        let moves = solved.column(1).iter().any(|part| part.abs() > MIN_DISPLACEMENT);
        let engine = multibody.get_mut(&mut self.world.multibody_joints);
        engine.generalized_velocity_mut().copy_from(&velocities.cast());
        if moves {
            let free = solved.column(1).into_iter().map(|&part| part as f32).collect::<Vec<_>>();
            engine.apply_displacements(&[vec![0.0; given], free].concat());
            engine.forward_kinematics(&self.world.bodies, false);
        }
        self.read_links(multibody);
        multibody.tree.bodies().for_each(|(_, at)| self.bodies[at].write(&mut self.world, false));
    }
}
