//! A rope drawn as a tube, with a ring of vertices around each particle and a tip at each end.

use std::f64::consts::TAU;

use super::RecordedParticles;
use crate::math::{Rotation, Vec3, perpendicular};
use crate::mesh::Uv;
use crate::model::SoftBody;

const SIDES: usize = 8;
/// The first vertex comes again at the end, where the image wraps.
const RING: usize = SIDES + 1;

#[derive(Debug)]
pub(super) struct Tube {
    /// The particles of each final piece, in order along the rope.
    strands: Vec<Vec<u32>>,
    radius: f64,
    /// Which way the rope runs at the start.
    direction: Vec3,
}

impl Tube {
    pub fn new(soft: &SoftBody, recorded: RecordedParticles) -> Tube {
        let root = |particle: &u32| recorded.lineage.root(*particle);
        let mut segments = recorded.topology.segments.clone();
        segments.iter_mut().for_each(|ends| ends.sort_by_key(root));
        segments.sort_by_key(|ends| root(&ends[0]));
        let strand = |joined: &[[u32; 2]]| {
            joined[0][..1].iter().copied().chain(joined.iter().map(|ends| ends[1])).collect()
        };
        let [a, b] = soft.layout.lattice.surface.points([0, 1]);
        Tube {
            strands: segments.chunk_by(|a, b| a[1] == b[0]).map(strand).collect(),
            radius: soft.layout.particle_radius,
            direction: soft.pose.rotation * (b - a).normalize(),
        }
    }

    pub fn surface(&self) -> (Vec<[u32; 3]>, Vec<Uv>) {
        let length: usize = self.strands.iter().map(|strand| strand.len() - 1).sum();
        let (mut triangles, mut uvs, mut done) = (Vec::new(), Vec::new(), 0);
        for strand in &self.strands {
            let (first, last) = (uvs.len(), strand.len() - 1);
            let vertex = |ring: usize, side: usize| (first + ring * RING + side) as u32;
            let along = |ring: usize| (done + ring) as f64 / length as f64;
            for side in 0..SIDES {
                for ring in 0..last {
                    let [a, b, c, d] =
                        [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[r, s]| vertex(ring + r, side + s));
                    triangles.extend([[a, b, c], [a, c, d]]);
                }
                triangles.push([vertex(last + 1, 0), vertex(0, side + 1), vertex(0, side)]);
                triangles.push([vertex(last + 1, 1), vertex(last, side), vertex(last, side + 1)]);
            }
            uvs.extend((0..=last).flat_map(|ring| {
                (0..RING).map(move |side| [side as f64 / SIDES as f64, along(ring)])
            }));
            uvs.extend([[0.5, along(0)], [0.5, along(last)]]);
            done += last;
        }
        (triangles, uvs)
    }

    /// Positions and normals. `ancestor` gives the particle that one still is in this frame.
    pub fn frame(
        &self,
        point: impl Fn(u32) -> Vec3,
        ancestor: impl Fn(u32) -> u32,
    ) -> [Vec<Vec3>; 2] {
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        let mut along = self.direction;
        let mut aside = perpendicular(&along);
        for (at, strand) in self.strands.iter().enumerate() {
            let (first, last) = (strand[0], strand[strand.len() - 1]);
            // Until a tear, the rings on its two sides are turned as one.
            let earlier = at
                .checked_sub(1)
                .map(|at| &self.strands[at])
                .filter(|other| other.last().map(|&end| ancestor(end)) == Some(ancestor(first)));
            let later =
                self.strands.get(at + 1).filter(|other| ancestor(other[0]) == ancestor(last));
            let path = [
                &[earlier.map_or(first, |other| other[other.len() - 2])],
                &strand[..],
                &[later.map_or(last, |other| other[1])],
            ]
            .concat();
            let mut tips = Vec::new();
            for around in path.windows(3) {
                let next =
                    (point(around[2]) - point(around[0])).try_normalize(1e-12).unwrap_or(along);
                // Carrying the last ring's turn along keeps the tube from twisting.
                aside =
                    Rotation::rotation_between(&along, &next).map_or(aside, |turn| turn * aside);
                along = next;
                for angle in (0..RING).map(|side| TAU * (side % SIDES) as f64 / SIDES as f64) {
                    let normal = (aside * libm::cos(angle)
                        + along.cross(&aside) * libm::sin(angle))
                    .normalize();
                    positions.push(point(around[1]) + normal * self.radius);
                    normals.push(normal);
                }
                tips.push(along);
            }
            for (end, normal) in [(first, -tips[0]), (last, along)] {
                positions.push(point(end) + normal * (0.6 * self.radius));
                normals.push(normal);
            }
        }
        [positions, normals]
    }
}
