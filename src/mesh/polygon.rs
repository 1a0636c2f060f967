//! Triangulating polygons by ear clipping.

use crate::math::Vec3;

/// Its length is twice the polygon's area.
pub fn polygon_normal(corners: &[Vec3]) -> Vec3 {
    corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(&(pair[1] - corners[0]))).sum()
}

/// The triangles of a polygon, as indices into its corners. It may be concave.
pub fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    if corners.len() == 3 {
        return vec![[0, 1, 2]];
    }
    let normal = polygon_normal(corners);
    let turns = |[a, b, c]: [usize; 3]| {
        (corners[b] - corners[a]).cross(&(corners[c] - corners[a])).dot(&normal)
    };
    let (mut left, mut triangles): (Vec<usize>, _) = ((0..corners.len()).collect(), Vec::new());
    // Looking for ears takes the cube of the corners' number, at worst.
    let is_small = corners.len() <= 256;
    while left.len() >= 3 && is_small {
        let around = |at: usize| [at, at + 1, at + 2].map(|at| left[at % left.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = around(at);
            let is_inside = |&other: &usize| {
                ![a, b, c].contains(&other)
                    && [[a, b, other], [b, c, other], [c, a, other]]
                        .into_iter()
                        .all(|three| turns(three) >= 0.0)
            };
            turns([a, b, c]) > 0.0 && !left.iter().any(is_inside)
        };
        let Some(at) = (0..left.len()).find(is_ear) else { break };
        triangles.push(around(at));
        left.remove((at + 1) % left.len());
    }
    triangles.extend(left.windows(2).skip(1).map(|pair| [left[0], pair[0], pair[1]]));
    triangles
}
