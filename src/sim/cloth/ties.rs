//! Attachments, as constraints on positions.

use rapier3d::parry::glamx::{DMat3, DVec3};

use super::island::State;
use crate::sim::skin_point::SkinPoint;

/// In an island's own numbers.
#[derive(Clone, Copy)]
pub(super) enum IslandTie {
    ToObstacle {
        particle: usize,
        obstacle: usize,
        local: DVec3,
    },
    Between {
        ends: [usize; 2],
        length: f64,
    },
    /// `first` is where the character's particles begin. `eased` is how far the point has gone
    /// towards its gap, at the start and the end of the step.
    ToSkin {
        particle: usize,
        first: usize,
        point: SkinPoint,
        eased: [f64; 2],
    },
}

impl IslandTie {
    /// For a substep of so many `seconds`, which ends that `share` of the way through the step.
    pub fn solve(self, state: &mut State, seconds: f64, share: f64) {
        let (positions, inverse_masses) =
            (&mut state.particles.positions, &state.particles.inverse_masses);
        match self {
            IslandTie::ToObstacle { particle, obstacle, local } => {
                let (obstacle, inverse_mass) =
                    (&mut state.obstacles[obstacle], inverse_masses[particle]);
                if inverse_mass + obstacle.inverse_mass > 0.0 {
                    let lever = obstacle.frame.axes * local;
                    let mobility = obstacle.mobility_at(lever) + DMat3::IDENTITY * inverse_mass;
                    let push =
                        mobility.inverse() * (obstacle.frame.center + lever - positions[particle]);
                    positions[particle] += push * inverse_mass;
                    obstacle.push(-push, lever, seconds);
                }
            }
            IslandTie::ToSkin { particle, first, point, eased: [from, to] } => {
                if inverse_masses[particle] > 0.0 {
                    let corners = point.corners.map(|corner| positions[first + corner as usize]);
                    positions[particle] = point.at(corners, from + (to - from) * share);
                }
            }
            IslandTie::Between { ends: [a, b], length } => {
                let (apart, sum) =
                    (positions[b] - positions[a], inverse_masses[a] + inverse_masses[b]);
                if apart.length() > length && sum > 0.0 {
                    let push = apart * ((1.0 - length / apart.length()) / sum);
                    positions[a] += push * inverse_masses[a];
                    positions[b] -= push * inverse_masses[b];
                }
            }
        }
    }
}
