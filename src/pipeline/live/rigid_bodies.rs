//! Reading and changing the rigid bodies and joints of a running variant.

use serde::Serialize;

use super::{Simulation, find};
use crate::diag::Diagnostics;
use crate::math::{Vec3, place, pose, quaternion, wxyz};
use crate::sim::Drive;

/// Beyond this, the engine's single precision overflows.
const MAX_NUMBER: f64 = 1e15;

/// Where a geometry is and how it moves, as in the arrays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyState {
    /// That of its origin.
    pub position: [f64; 3],
    /// w, x, y and z.
    pub orientation: [f64; 4],
    /// That of its centre of mass.
    pub velocity: [f64; 3],
    /// In radians a second.
    pub angular_velocity: [f64; 3],
}

/// Two bodies that pressed on each other in the last step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contact {
    /// Their names.
    pub bodies: [String; 2],
    /// When they met, in seconds.
    pub start: f64,
    /// Where they met.
    pub point: [f64; 3],
    /// From the first to the second, as they met.
    pub normal: [f64; 3],
    /// Along the normal in the last step, in N s.
    pub impulse: f64,
}

impl Simulation<'_> {
    /// The names of all geometries, in the order of the arrays.
    pub fn bodies(&self) -> Vec<&str> {
        self.variant.model.bodies.iter().map(|body| &*body.name).collect()
    }

    /// Where a geometry's origin is.
    pub fn position(&self, name: &str) -> Result<[f64; 3], Diagnostics> {
        Ok(self.state(name)?.position)
    }

    /// A geometry's pose and velocities.
    pub fn state(&self, name: &str) -> Result<BodyState, Diagnostics> {
        let at = self.body(name)?;
        let (pose, [velocity, angular_velocity]) =
            (self.running.pose(at), self.running.velocities(at).map(Into::into));
        Ok(BodyState {
            position: pose.translation.vector.into(),
            orientation: wxyz(&pose.rotation),
            velocity,
            angular_velocity,
        })
    }

    /// Moves a rigid body at once, and leaves its velocities. Bodies with joints get as near as those allow
    /// at the next step, so set all of a mechanism before that.
    pub fn set_pose(
        &mut self,
        name: &str,
        position: [f64; 3],
        orientation: [f64; 4],
    ) -> Result<(), Diagnostics> {
        let at = self.free_body(name, &[&position, &orientation])?;
        if orientation.iter().all(|part| part.abs() < 1e-9) {
            return Err(Diagnostics::error(
                "a quaternion of zeros is no orientation",
                "write w, x, y, z, as in [1, 0, 0, 0]",
            ));
        }
        self.has_new_states = true;
        self.running.set_state(
            at,
            &pose(position.into(), quaternion(orientation)),
            self.running.velocities(at),
        );
        Ok(())
    }

    /// Sets the velocity of a rigid body's centre of mass, and its angular one in radians a second.
    pub fn set_velocity(
        &mut self,
        name: &str,
        velocity: [f64; 3],
        angular_velocity: [f64; 3],
    ) -> Result<(), Diagnostics> {
        let at = self.free_body(name, &[&velocity, &angular_velocity])?;
        self.has_new_states = true;
        self.running.set_state(
            at,
            &self.running.pose(at),
            [velocity.into(), angular_velocity.into()],
        );
        Ok(())
    }

    /// Puts a force and a torque on a rigid body, in world axes, until they are set again. They add to the
    /// scene's own. The force acts at the centre of mass, or gives the torque that it has now at `point`.
    pub fn set_force(
        &mut self,
        name: &str,
        force: [f64; 3],
        torque: [f64; 3],
        point: Option<[f64; 3]>,
    ) -> Result<(), Diagnostics> {
        let at = self.free_body(name, &[&force, &torque, &point.unwrap_or_default()])?;
        let center = place(&self.running.pose(at), self.variant.model.bodies[at].inertia.center);
        let lever = point.map_or(Vec3::zeros(), |point| Vec3::from(point) - center);
        self.running.hold_force(
            at,
            force.into(),
            Vec3::from(torque) + lever.cross(&Vec3::from(force)),
        );
        Ok(())
    }

    /// A joint's position and velocity, as in the arrays: in metres or radians.
    pub fn joint_state(&self, name: &str) -> Result<[f64; 2], Diagnostics> {
        let at = self.joint(name)?;
        let [coordinates, rates] = self.running.joint_state(at);
        Ok(crate::animated::joint_scalar(&self.variant.model.joints[at], coordinates, rates))
    }

    /// Aims the motor of a joint that has just one, in metres or radians. `None` follows the scene.
    pub fn set_joint_target(
        &mut self,
        name: &str,
        position: Option<f64>,
        velocity: Option<f64>,
    ) -> Result<(), Diagnostics> {
        let at = self.joint(name)?;
        check_numbers(&[position.as_slice(), velocity.as_slice()])?;
        let motors =
            Vec::from_iter(self.variant.model.joints[at].dofs.iter().flat_map(|dof| &dof.motor));
        let (text, hint) = match motors[..] {
            [motor] if position.is_some() && motor.stiffness == 0.0 => (
                format!("the motor of `{name}` holds a velocity, and no position"),
                "give its `motor` a `position` in the scene",
            ),
            [_] => {
                self.running.drive(at, Drive { position, velocity });
                return Ok(());
            }
            _ => (
                format!("`{name}` has {} motors, and must have one", motors.len()),
                "give it a `motor` in the scene",
            ),
        };
        Err(Diagnostics::error(text, hint))
    }

    /// The contacts of rigid and soft bodies in the last step.
    pub fn contacts(&self) -> Vec<Contact> {
        let contacts = self.running.contacts().into_iter().map(|(event, impulse)| Contact {
            bodies: event.owners.map(|owner| owner.name(&self.variant.model).to_owned()),
            start: event.time[0],
            point: event.point.into(),
            normal: event.normal.into(),
            impulse,
        });
        contacts.collect()
    }

    fn body(&self, name: &str) -> Result<usize, Diagnostics> {
        find("geometry", name, self.variant.model.bodies.iter().map(|body| &*body.name))
    }

    fn joint(&self, name: &str) -> Result<usize, Diagnostics> {
        find("joint", name, self.variant.model.joints.iter().map(|joint| &*joint.name))
    }

    /// `numbers` are those that it is about to be given.
    fn free_body(&self, name: &str, numbers: &[&[f64]]) -> Result<usize, Diagnostics> {
        let at = self.body(name)?;
        check_numbers(numbers)?;
        let hint = "it must have `physics: rigidbody`, have spawned, and not have been removed";
        Some(at)
            .filter(|&at| self.running.is_free(at))
            .ok_or_else(|| Diagnostics::error(format!("`{name}` does not move freely"), hint))
    }
}

fn check_numbers(numbers: &[&[f64]]) -> Result<(), Diagnostics> {
    match numbers
        .iter()
        .copied()
        .flatten()
        .find(|number| number.is_nan() || number.abs() > MAX_NUMBER)
    {
        Some(number) => Err(Diagnostics::error(
            format!("{number} is out of range"),
            "give a finite number, in SI units",
        )),
        None => Ok(()),
    }
}
