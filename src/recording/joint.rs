//! A joint's coordinates and load in one frame.

use crate::math::Vec3;
use crate::model::Joint;

#[derive(Clone, Copy, Debug, Default)]
pub struct JointState {
    /// Along the joint frame's x, y and z, then about them, with whole turns counted. x is the
    /// joint's axis. For a `distance` or a `spring`, the first is its length.
    pub position: [f64; 6],
    pub velocity: [f64; 6],
    /// What it put on its second body, in world axes, as the mean over the step before the frame.
    pub force: Vec3,
    /// The same, about the anchor.
    pub torque: Vec3,
    pub is_intact: bool,
}

impl JointState {
    /// The one number that says where such a joint stands, and its rate: a length, the travel
    /// along or about its only free axis, or else its whole angle of turn.
    pub fn scalar(&self, joint: &Joint) -> [f64; 2] {
        let along = |axis: usize| [self.position[axis], self.velocity[axis]];
        let mut free = (0..6).filter(|&axis| joint.dofs[axis].range.is_some());
        match (free.next(), free.next()) {
            _ if joint.link.is_some() => along(0),
            (None, _) => [0.0; 2],
            (Some(axis), None) => along(axis),
            _ => {
                let [turn, spin] =
                    [self.position, self.velocity].map(|all| Vec3::from_column_slice(&all[3..]));
                // From no turn at all, the angle grows whichever way it spins.
                [turn.norm(), turn.try_normalize(1e-12).map_or(spin.norm(), |axis| axis.dot(&spin))]
            }
        }
    }

    pub(super) fn lerp(&self, other: &JointState, share: f64) -> JointState {
        let mix =
            |a: [f64; 6], b: [f64; 6]| std::array::from_fn(|at| a[at] + (b[at] - a[at]) * share);
        JointState {
            position: mix(self.position, other.position),
            velocity: mix(self.velocity, other.velocity),
            force: self.force.lerp(&other.force, share),
            torque: self.torque.lerp(&other.torque, share),
            is_intact: self.is_intact,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::math::Pose;

    use super::*;

    #[test]
    fn the_scalar_is_the_one_free_coordinate_or_the_whole_turn() {
        let state = JointState {
            position: [1.0, 2.0, 7.0, -0.3, 0.0, 0.4],
            velocity: [5.0, 6.0, 8.0, 1.0, 9.0, 2.0],
            ..JointState::default()
        };
        let scalar = |free: &[usize]| {
            let mut joint = Joint {
                name: "joint".into(),
                bodies: [None, Some(0)],
                frames: [Pose::identity(); 2],
                dofs: Default::default(),
                link: None,
                strength: [f64::INFINITY; 2],
                collides: false,
            };
            free.iter().for_each(|&axis| joint.dofs[axis].range = Some([-9.0, 9.0]));
            state.scalar(&joint)
        };
        assert_eq!([scalar(&[]), scalar(&[0]), scalar(&[3])], [[0.0; 2], [1.0, 5.0], [-0.3, 1.0]]);
        let [angle, rate] = scalar(&[3, 4, 5]);
        assert!((angle - 0.5).abs() < 1e-12 && (rate - 1.0).abs() < 1e-12);
    }
}
