//! The few edges that a sweep leaves overlong, worked on without going over all the others.
//!
//! Strain gathers beside what holds a sheet, and takes many rounds to spread from there. A finer
//! sheet takes more, so whole sweeps would cost far more than its number of edges.

use super::{DistanceConstraint, StrainLimiterState};

/// Higher than in a whole sweep, since only edges that are too long are touched.
const OVER_RELAXATION: f32 = 1.9;
/// Tethers and rigid bodies get their turn after as much work as this many whole sweeps.
const WORK_BUDGET_IN_SWEEPS: usize = 10;

#[derive(Default)]
pub(super) struct OverstrainedEdges {
    /// The edges at each particle are `touching[starts[particle]..starts[particle + 1]]`.
    starts: Vec<usize>,
    touching: Vec<u32>,
    /// A bit for each edge that may be too long. Bits keep the order of a sweep, as a queue would not.
    active: Vec<u64>,
}

impl OverstrainedEdges {
    pub fn new(edges: &[DistanceConstraint], particles: usize) -> OverstrainedEdges {
        let mut lists = vec![Vec::new(); particles];
        for (at, constraint) in edges.iter().enumerate() {
            constraint.ends.iter().for_each(|&end| lists[end as usize].push(at as u32));
        }
        let mut starts = vec![0];
        lists.iter().for_each(|list| starts.push(starts[starts.len() - 1] + list.len()));
        OverstrainedEdges {
            starts,
            touching: lists.concat(),
            active: vec![0; edges.len().div_ceil(64)],
        }
    }

    /// Shortens overlong edges, and then those that this draws out. `true` if none is left.
    pub fn relax(&mut self, edges: &[DistanceConstraint], state: &mut StrainLimiterState) -> bool {
        for (word, constraints) in self.active.iter_mut().zip(edges.chunks(64)) {
            let bits = constraints
                .iter()
                .map(|constraint| u64::from(constraint.is_overlong(&state.positions)));
            *word = bits.enumerate().fold(0, |word, (place, bit)| word | bit << place);
        }
        let mut work = 0;
        while work <= WORK_BUDGET_IN_SWEEPS * edges.len() {
            match self.round(edges, state) {
                0 => return true,
                visited => work += visited,
            }
        }
        false
    }

    /// Goes once through the active edges, with any that it adds further on. Gives their number.
    fn round(&mut self, edges: &[DistanceConstraint], state: &mut StrainLimiterState) -> usize {
        let mut visited = 0;
        for word in 0..self.active.len() {
            let mut ahead = u64::MAX;
            while self.active[word] & ahead != 0 {
                let place = (self.active[word] & ahead).trailing_zeros();
                ahead = u64::MAX << place << 1;
                visited += 1;
                let constraint = &edges[word * 64 + place as usize];
                if constraint.shorten_beyond(constraint.accepted, OVER_RELAXATION, state).is_some()
                {
                    constraint.ends.iter().for_each(|&end| self.activate_edges_at(end as usize));
                }
                self.active[word] &= !(1 << place);
            }
        }
        visited
    }

    fn activate_edges_at(&mut self, particle: usize) {
        for &edge in &self.touching[self.starts[particle]..self.starts[particle + 1]] {
            self.active[edge as usize / 64] |= 1 << (edge % 64);
        }
    }
}
