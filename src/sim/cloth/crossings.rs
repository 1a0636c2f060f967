//! Counting the edges that pass through a triangle.

use rapier3d::parry::glamx::DVec3;

use super::box_tree::SimdBox;
use super::surface::{Facet, Surface};
use crate::math::Bounds;
use crate::sim::engine::{Anchor, Engine, SoftBodyView};
use crate::sim::shapes::from_glam;

/// One soft body at one instant. Its tree is about the world's origin.
pub(super) struct Posed<'a> {
    pub at: usize,
    pub soft: SoftBodyView<'a>,
    pub surface: &'a Surface,
    pub positions: &'a [DVec3],
    pub bounds: Bounds,
    /// Its vertices are those of a skin, and not particles.
    pub is_skin: bool,
}

impl<'a> Posed<'a> {
    pub fn new(
        at: usize,
        surface: &'a mut Surface,
        positions: &'a [DVec3],
        engine: &'a Engine,
    ) -> Posed<'a> {
        surface.refit(&positions.iter().map(|&at| SimdBox::new(at, at)).collect::<Vec<_>>());
        let bounds = Bounds::around(positions.iter().map(|&at| from_glam(at)));
        Posed { at, soft: engine.soft_body(at), surface, positions, bounds, is_skin: false }
    }
}

/// The two may be the same.
pub(super) fn crossings(bodies: [&Posed; 2], engine: &Engine) -> u64 {
    let is_same = bodies[0].at == bodies[1].at;
    let ties: Vec<[(usize, u32); 2]> = engine
        .ties()
        .filter_map(|tie| match tie.anchor {
            Anchor::Particle { body, particle, .. } => {
                Some([(tie.body, tie.particle), (body, particle)])
            }
            Anchor::Point { .. } | Anchor::Skin { .. } => None,
        })
        .collect();
    let through = |(of, edges): (&Posed, Facet), (onto, face): (&Posed, Facet)| {
        // The lips of a tear and the two ends of a tie lie together.
        let are_one = |a: u32, b: u32| match is_same {
            _ if of.is_skin || onto.is_skin => false,
            true => of.soft.roots()[a as usize] == onto.soft.roots()[b as usize],
            false => {
                ties.iter().any(|tie| tie.contains(&(of.at, a)) && tie.contains(&(onto.at, b)))
            }
        };
        let point = |posed: &Posed, at: u32| posed.positions[at as usize];
        let [a, b, c] = face.corners;
        let crosses = |&[from, to]: &[u32; 2]| {
            let is_corner = |at: u32| (at == a) | (at == b) | (at == c);
            !(is_same & (is_corner(from) | is_corner(to)))
                && pierces(
                    [point(of, from), point(of, to)],
                    [point(onto, a), point(onto, b), point(onto, c)],
                )
                && !face.corners.iter().any(|&corner| are_one(from, corner) || are_one(to, corner))
        };
        edges.edges().filter(crosses).count() as u64
    };
    let surfaces = bodies.map(|body| body.surface);
    let pairs = surfaces[0].pairs((!is_same).then_some(surfaces[1]));
    pairs
        .map(|[a, b]| {
            through((bodies[0], a), (bodies[1], b)) + through((bodies[1], b), (bodies[0], a))
        })
        .sum()
}

/// Whether an edge passes through a triangle, and does not only lie in its plane.
#[inline]
fn pierces([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let [first, second] = [from, to].map(|end| normal.dot(end - a));
    // Positions that were rounded to `f32` leave a flat sheet this uneven.
    let is_level = || (first - second).abs() < 1e-5 * normal.length() * from.distance(to);
    if first * second >= 0.0 || is_level() {
        return false;
    }
    let point = from.lerp(to, first / (first - second));
    [[a, b], [b, c], [c, a]]
        .iter()
        .all(|&[start, end]| (end - start).cross(point - start).dot(normal) >= 0.0)
}
