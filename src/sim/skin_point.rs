//! A point that rides over a deforming surface, in the frame of a triangle near it.

use std::collections::VecDeque;

use rapier3d::parry::glamx::{DMat3, DVec3};

use super::collision::nearest::{mix, on_triangle};
use super::shapes::to_glam;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub(super) struct SkinPoint {
    pub corners: [u32; 3],
    weights: [f64; 3],
    /// From the triangle to the point, as it was bound and as it is to become.
    offsets: [DVec3; 2],
}

/// A surface as it is while points are bound to it.
pub(super) struct Skin {
    /// Those that have an area, each with its corners' positions.
    triangles: Vec<([u32; 3], [DVec3; 3])>,
}

/// The point of one of a skin's triangles that is nearest to another point.
#[derive(Clone, Copy)]
struct Projection {
    triangle: usize,
    weights: [f64; 3],
    point: DVec3,
}

/// Along its first side, across that, and out of it.
fn axes([a, b, c]: [DVec3; 3]) -> DMat3 {
    let (along, out) = ((b - a).normalize_or_zero(), (b - a).cross(c - a).normalize_or_zero());
    DMat3::from_cols(along, out.cross(along), out)
}

impl Skin {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Skin {
        let all = triangles
            .iter()
            .map(|&corners| (corners, corners.map(|at| to_glam(positions[at as usize]))));
        Skin { triangles: all.filter(|(_, points)| axes(*points).z_axis != DVec3::ZERO).collect() }
    }

    /// The nearest of the projections that are allowed.
    fn project(&self, from: DVec3, is_allowed: impl Fn(DVec3) -> bool) -> Option<Projection> {
        let all = self.triangles.iter().enumerate().map(|(triangle, (_, corners))| {
            let weights = on_triangle(from, *corners);
            Projection { triangle, weights, point: mix(corners, weights) }
        });
        let distance = |it: &Projection| it.point.distance_squared(from);
        all.filter(|it| is_allowed(it.point)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub fn distance(&self, point: Vec3) -> f64 {
        let point = to_glam(point);
        self.project(point, |_| true).map_or(f64::INFINITY, |it| it.point.distance(point))
    }

    /// Binds points, each to end up `gap` outside the skin, or else as it is now. Those that `edges`
    /// join are bound no farther apart than they are, so a waistband stays on the waist where a hand is nearer.
    pub fn bind(
        &self,
        points: &[Vec3],
        edges: &[[usize; 2]],
        gap: Option<f64>,
    ) -> Vec<Option<SkinPoint>> {
        let points = Vec::from_iter(points.iter().map(|&point| to_glam(point)));
        let mut neighbours = vec![Vec::new(); points.len()];
        edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).for_each(|[a, b]| neighbours[a].push(b));
        let nearest = Vec::from_iter(points.iter().map(|&point| self.project(point, |_| true)));
        // Binding spreads from the skin that is most in the middle of them.
        let center = points.iter().sum::<DVec3>() / points.len() as f64;
        let mut seeds =
            Vec::from_iter(nearest.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))));
        seeds.sort_by(|a, b| a.1.point.distance(center).total_cmp(&b.1.point.distance(center)));
        let mut bound: Vec<Option<Projection>> = vec![None; points.len()];
        for (seed, projection) in seeds {
            let mut waiting =
                VecDeque::from_iter(bound[seed].is_none().then_some((seed, projection)));
            bound[seed].get_or_insert(projection);
            while let Some((at, last)) = waiting.pop_front() {
                for &next in &neighbours[at] {
                    // The last one's own triangle always has such a point, but for rounding.
                    let reach = points[at].distance(points[next]) * (1.0 + 1e-9);
                    let is_near = |point: DVec3| point.distance(last.point) <= reach;
                    if bound[next].is_none() {
                        let own = nearest[next].filter(|it| is_near(it.point));
                        let found =
                            own.or_else(|| self.project(points[next], is_near)).unwrap_or(last);
                        bound[next] = Some(found);
                        waiting.push_back((next, found));
                    }
                }
            }
        }
        let point = |(projection, point): (Option<Projection>, DVec3)| {
            let Projection { triangle, weights, point: foot } = projection?;
            let (corners, positions) = self.triangles[triangle];
            let offset = axes(positions).transpose() * (point - foot);
            let outward = if offset.z > 0.0 { offset.normalize() } else { DVec3::Z };
            Some(SkinPoint {
                corners,
                weights,
                offsets: [offset, gap.map_or(offset, |gap| outward * gap)],
            })
        };
        bound.into_iter().zip(points).map(point).collect()
    }
}

impl SkinPoint {
    /// Where it is when its triangle is at `points`, and that `share` of the way to its gap.
    pub fn at(&self, points: [DVec3; 3], share: f64) -> DVec3 {
        mix(&points, self.weights) + axes(points) * self.offsets[0].lerp(self.offsets[1], share)
    }
}
