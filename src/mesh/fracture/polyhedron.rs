//! A closed surface that planes can cut, whether or not it is convex.
//!
//! A face is a set of directed edges, and not a triangle or one loop. So the face that a cut leaves
//! may have holes, needs no triangulating before the next cut, and closes the surface exactly.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use disjoint::DisjointSet;

use crate::math::Vec3;
use crate::mesh::Moments;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FaceSource {
    /// A triangle of one of the surfaces that the solid is drawn with.
    Outer { surface: usize, triangle: usize },
    /// The cut between its cell and that of this seed.
    Cut(usize),
}

#[derive(Clone)]
pub(super) struct Face {
    pub source: FaceSource,
    /// Outward, of any length.
    pub normal: Vec3,
    edges: Range<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Polyhedron {
    pub points: Vec<Vec3>,
    pub faces: Vec<Face>,
    /// Each runs anticlockwise about its face, as seen from outside.
    edges: Vec<[u32; 2]>,
}

impl Polyhedron {
    pub fn add_triangle(&mut self, [a, b, c]: [u32; 3], source: FaceSource) {
        let [first, second, third] = [a, b, c].map(|at| self.points[at as usize]);
        self.add_face(source, (second - first).cross(&(third - first)), [[a, b], [b, c], [c, a]]);
    }

    fn add_face(
        &mut self,
        source: FaceSource,
        normal: Vec3,
        edges: impl IntoIterator<Item = [u32; 2]>,
    ) {
        let first = self.edges.len();
        self.edges.extend(edges);
        if self.edges.len() > first {
            self.faces.push(Face { source, normal, edges: first..self.edges.len() });
        }
    }

    pub fn edges_of(&self, face: &Face) -> &[[u32; 2]] {
        &self.edges[face.edges.clone()]
    }

    /// Triangles from one corner of a face to each of its edges. With their signs, they cover it exactly.
    pub fn fan(&self, face: &Face) -> impl Iterator<Item = [Vec3; 3]> {
        let edges = self.edges_of(face);
        edges.iter().map(move |&[a, b]| [edges[0][0], a, b].map(|at| self.points[at as usize]))
    }

    /// Its volume is negative if it is the wall of a hollow.
    pub fn moments(&self) -> Moments {
        let apex = self.points[0];
        let cone = |[a, b, c]: [Vec3; 3]| {
            ((b - a).cross(&(c - a)).dot(&(a - apex)) / 6.0, [apex, a, b, c])
        };
        Moments::of(self.faces.iter().flat_map(|face| self.fan(face)).map(cone), apex)
    }

    /// Under a linear map that does not mirror it.
    pub fn transform(&mut self, map: &crate::math::Mat3) {
        let for_normals = map.try_inverse().unwrap_or(*map).transpose();
        self.points.iter_mut().for_each(|point| *point = map * *point);
        self.faces.iter_mut().for_each(|face| face.normal = for_normals * face.normal);
    }

    /// What lies behind the plane through `point`. `None` if that is all of it.
    pub fn clipped(&self, point: Vec3, normal: Vec3, source: FaceSource) -> Option<Polyhedron> {
        let offset = point.dot(&normal);
        if self.points.iter().all(|at| at.dot(&normal) <= offset) {
            return None;
        }
        let heights = Vec::from_iter(self.points.iter().map(|at| at.dot(&normal) - offset));
        let mut kept = Polyhedron::default();
        let keep = |(point, &height): (&Vec3, &f64)| {
            (height <= 0.0).then(|| {
                kept.points.push(*point);
                kept.points.len() as u32 - 1
            })
        };
        let indices: Vec<Option<u32>> = self.points.iter().zip(&heights).map(keep).collect();
        let (mut crossings, mut cap) = (HashMap::new(), Vec::new());
        let (mut edges, mut exits, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for face in &self.faces {
            let mut crossing = |inner: u32, outer: u32| {
                *crossings.entry([inner, outer]).or_insert_with(|| {
                    let [from, to] = [inner as usize, outer as usize];
                    let share = heights[from] / (heights[from] - heights[to]);
                    kept.points.push(self.points[from].lerp(&self.points[to], share));
                    kept.points.len() as u32 - 1
                })
            };
            for &[a, b] in self.edges_of(face) {
                match (indices[a as usize], indices[b as usize]) {
                    (Some(from), Some(to)) => edges.push([from, to]),
                    (Some(from), None) => edges.push([from, *exits.push_mut(crossing(a, b))]),
                    (None, Some(to)) => edges.push([*entries.push_mut(crossing(b, a)), to]),
                    (None, None) => {}
                }
            }
            // Along the cut, the face's border leaves and comes back by turns.
            if exits.len() > 1 {
                let along = face.normal.cross(&normal);
                let place = |at: &u32| kept.points[*at as usize].dot(&along);
                exits.sort_by(|a, b| place(a).total_cmp(&place(b)));
                entries.sort_by(|a, b| place(a).total_cmp(&place(b)));
            }
            for (exit, entry) in exits.drain(..).zip(entries.drain(..)) {
                edges.push([exit, entry]);
                cap.push([entry, exit]);
            }
            kept.add_face(face.source, face.normal, edges.drain(..));
        }
        kept.add_face(source, normal, cap);
        Some(kept)
    }

    /// The parts of its surface that no edge joins.
    pub fn shells(self) -> Vec<Polyhedron> {
        let mut sets = DisjointSet::with_len(self.points.len());
        self.edges.iter().for_each(|&[a, b]| _ = sets.join(a as usize, b as usize));
        let members = sets.sets();
        if members.len() <= 1 {
            return Vec::from_iter((!self.faces.is_empty()).then_some(self));
        }
        let (mut shells, mut places) = (Vec::new(), vec![(0, 0); self.points.len()]);
        for (shell, points) in members.iter().enumerate() {
            points.iter().zip(0..).for_each(|(&point, index)| places[point] = (shell, index));
            shells.push(Polyhedron {
                points: points.iter().map(|&at| self.points[at]).collect(),
                ..Polyhedron::default()
            });
        }
        for face in &self.faces {
            let mut parts: BTreeMap<usize, Vec<[u32; 2]>> = BTreeMap::new();
            for edge in self.edges_of(face) {
                let [from, to] = edge.map(|end| places[end as usize]);
                parts.entry(from.0).or_default().push([from.1, to.1]);
            }
            parts
                .into_iter()
                .for_each(|(shell, edges)| shells[shell].add_face(face.source, face.normal, edges));
        }
        shells.retain(|shell| !shell.faces.is_empty());
        shells
    }

    /// Takes in another's faces. Those that are the same cut become one, so that one can be a hole in the other.
    pub fn merge(&mut self, other: &Polyhedron) {
        let first = self.points.len() as u32;
        self.points.extend(&other.points);
        for face in &other.faces {
            let mut edges =
                Vec::from_iter(other.edges_of(face).iter().map(|edge| edge.map(|end| first + end)));
            let is_same = |known: &Face| {
                matches!(face.source, FaceSource::Cut(_)) && known.source == face.source
            };
            if let Some(at) = self.faces.iter().position(is_same) {
                let known = self.faces.remove(at);
                edges.extend(self.edges_of(&known));
            }
            self.add_face(face.source, face.normal, edges);
        }
    }
}
