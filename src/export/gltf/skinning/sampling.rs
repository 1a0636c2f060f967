//! Which vertices and which frame a fit starts from.

use std::cmp::Ordering;

/// The positions and the normals of all vertices.
pub type Frame = [Vec<[f32; 3]>; 2];

/// A mesh through a clip.
pub struct Surface<'a> {
    pub frames: &'a [Frame],
    pub triangles: &'a [[u32; 3]],
}

impl Surface<'_> {
    /// Vertices that always lie together, as along a seam, must get the same weights or the seam
    /// would open. Gives the first vertex of each such point, and the point of each vertex.
    pub(super) fn welded(&self) -> (Vec<usize>, Vec<usize>) {
        let path = |vertex: usize| {
            self.frames.iter().map(move |frame| frame[0][vertex].map(|it| (it + 0.0).to_bits()))
        };
        let compare = |a: &usize, b: &usize| path(*a).cmp(path(*b));
        let mut vertices = Vec::from_iter(0..self.frames[0][0].len());
        vertices.sort_by(compare);
        let mut points = Vec::from_iter(vertices.chunk_by(|a, b| compare(a, b) == Ordering::Equal));
        points.sort_by_key(|point| point[0]);
        let mut point_of = vec![0; vertices.len()];
        for (number, point) in points.iter().enumerate() {
            point.iter().for_each(|&vertex| point_of[vertex] = number);
        }
        (points.iter().map(|point| point[0]).collect(), point_of)
    }

    /// The one whose normals differ least along its edges. A wrinkle of the bind pose would show
    /// in every frame.
    pub(super) fn flattest_frame(&self) -> usize {
        let bending = |[_, normals]: &Frame| {
            let edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            edges.map(|[a, b]| f64::from(squared(normals[a as usize], normals[b as usize]))).sum()
        };
        let all = self.frames.iter().map(bending).zip(0..);
        all.min_by(|a: &(f64, _), b| a.0.total_cmp(&b.0)).map_or(0, |(_, frame)| frame)
    }

    /// The error that 32 bits alone give its farthest vertex, in a few operations.
    pub(super) fn rounding(&self) -> f32 {
        let parts = self.frames.iter().flat_map(|frame| frame[0].as_flattened());
        4.0 * f32::EPSILON * parts.fold(0.0, |most: f32, part| most.max(part.abs()))
    }
}

fn squared(a: [f32; 3], b: [f32; 3]) -> f32 {
    let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    x * x + y * y + z * z
}

/// The middle and the diagonal of the box around some positions. The size is never 0.
pub(super) fn centre_and_size(positions: &[[f32; 3]]) -> ([f32; 3], f64) {
    let [low, high] = [f32::min, f32::max].map(|pick| {
        [0, 1, 2].map(|axis| positions.iter().map(|it| it[axis]).reduce(pick).unwrap_or(0.0))
    });
    let centre = [0, 1, 2].map(|axis| f32::midpoint(low[axis], high[axis]));
    (centre, f64::from(squared(low, high).sqrt()).max(1e-6))
}

/// The indices of `vertices`, starting with `count` that farthest-point sampling spreads evenly.
pub(super) fn spread_first(vertices: &[usize], positions: &[[f32; 3]], count: usize) -> Vec<usize> {
    if vertices.len() <= count {
        return (0..vertices.len()).collect();
    }
    let mut all: Vec<_> =
        vertices.iter().zip(0..).map(|(&vertex, at)| (at, positions[vertex], f32::MAX)).collect();
    for taken in 1..count {
        let (last, mut farthest) = (all[taken - 1].1, (0.0, taken));
        for (at, (_, position, distance)) in all.iter_mut().enumerate().skip(taken) {
            *distance = distance.min(squared(*position, last));
            if *distance > farthest.0 {
                farthest = (*distance, at);
            }
        }
        all.swap(taken, farthest.1);
    }
    all.into_iter().map(|(at, ..)| at).collect()
}
