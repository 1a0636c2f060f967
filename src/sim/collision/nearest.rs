//! The nearest points of a vertex, an edge or a triangle and something else. Parry has these only
//! in `f32`, which cannot tell the two sides of a thin sheet apart far from the origin.

use rapier3d::parry::glamx::DVec3;

use super::{ConvexShape, ShapePair, gjk, separation};

/// The error in a distance at which a search ends, as a share of the element's size.
const PRECISION: f64 = 1e-7;

/// How far along a segment its nearest point is, from 0 to 1.
#[inline]
pub fn on_segment(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    let along = b - a;
    ((point - a).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The barycentric weights of a triangle's nearest point.
#[inline]
pub fn on_triangle(point: DVec3, corners: [DVec3; 3]) -> [f64; 3] {
    let [a, b, c] = corners;
    let (u, v, to) = (b - a, c - a, point - a);
    let (uu, uv, vv, ut, vt) = (u.dot(u), u.dot(v), v.dot(v), u.dot(to), v.dot(to));
    let (whole, second, third) = (uu * vv - uv * uv, vv * ut - uv * vt, uu * vt - uv * ut);
    let areas = [whole - second - third, second, third];
    let is_sound = whole > 1e-12 * uu * vv;
    if is_sound && areas[0] >= 0.0 && second >= 0.0 && third >= 0.0 {
        return [areas[0] / whole, second / whole, third / whole];
    }
    let mut best = (f64::INFINITY, [1.0, 0.0, 0.0]);
    for (opposite, from, onto) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if areas[opposite] < 0.0 || !is_sound {
            let share = on_segment(point, [corners[from], corners[onto]]);
            let squared = corners[from].lerp(corners[onto], share).distance_squared(point);
            if squared < best.0 {
                best = (squared, [0.0; 3]);
                (best.1[from], best.1[onto]) = (1.0 - share, share);
            }
        }
    }
    best.1
}

/// How far along each of two segments its nearest point is.
#[inline]
pub fn between_segments([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> [f64; 2] {
    let (u, v, apart) = (b - a, d - c, a - c);
    let (uu, vv) = (u.dot(u).max(f64::MIN_POSITIVE), v.dot(v).max(f64::MIN_POSITIVE));
    let (uv, ua, va) = (u.dot(v), u.dot(apart), v.dot(apart));
    let whole = uu * vv - uv * uv;
    let first =
        if whole > 1e-14 * uu * vv { ((uv * va - vv * ua) / whole).clamp(0.0, 1.0) } else { 0.5 };
    let second = ((uv * first + va) / vv).clamp(0.0, 1.0);
    [((uv * second - ua) / uu).clamp(0.0, 1.0), second]
}

/// Where a vertex, an edge or a triangle is nearest to a convex shape.
#[derive(Clone, Copy)]
pub struct Nearest {
    /// Those of the corners.
    pub weights: [f64; 3],
    /// Out of the shape.
    pub normal: DVec3,
    /// Negative inside.
    pub distance: f64,
    /// How far a vertex can move and keep that normal, where that is known.
    pub flat_reach: f64,
}

/// Where the two overlap, the way out is the one nearest to `guess`, if there is one.
pub fn to_shape(corners: &[DVec3], shape: &ConvexShape, guess: Option<DVec3>) -> Nearest {
    if let [point] = *corners
        && let Some((normal, distance, flat_reach)) = shape.project(point)
    {
        let (normal, distance) = match guess.filter(|_| distance < 0.0) {
            Some(normal) => (normal, point.dot(normal) - shape.extent_along(normal)),
            None => (normal, distance),
        };
        return Nearest { weights: [1.0, 0.0, 0.0], normal, distance, flat_reach };
    }
    let (witness, normal, distance) = match shape.as_point() {
        Some(center) => {
            let away = mix(corners, weights_at(corners, center)) - center;
            (center, away.normalize_or(DVec3::Z), away.length() - shape.radius)
        }
        None => by_search(corners, shape, guess),
    };
    Nearest { weights: weights_at(corners, witness), normal, distance, flat_reach: 0.0 }
}

/// The point of the element, the normal and the distance.
fn by_search(corners: &[DVec3], shape: &ConvexShape, guess: Option<DVec3>) -> (DVec3, DVec3, f64) {
    let element = ConvexShape::simplex(corners);
    let (middle, [_, width]) = shape.extent();
    let longest = corners.iter().map(|corner| corner.distance(corners[0])).fold(0.0, f64::max);
    let size = if longest > 0.0 { longest.min(width) } else { 0.01 * width };
    let is_guessed = guess.is_some();
    let guess = guess.unwrap_or_else(|| match shape.face_normal(corners[0] - middle) {
        Some(face) if shape.is_triangle() => face,
        _ => shape.direction_to(corners[0], middle),
    });
    let shapes = [shape, &element];
    let [near, witness] = gjk::nearest_points(shapes, DVec3::ZERO, guess, PRECISION * size);
    // The search also ends where the two overlap, but its axis then does not part them.
    let normal = (witness - near).try_normalize();
    match normal.filter(|&normal| separation(shapes, normal) + shape.radius > 0.0) {
        Some(normal) => (witness, normal, witness.distance(near) - shape.radius),
        None => {
            let axis = match is_guessed {
                true => gjk::best_axis(shapes, guess, size),
                false => ShapePair::new(shapes, f64::INFINITY, PRECISION * size).axis(guess),
            };
            (axis.witnesses[1], axis.normal, axis.separation)
        }
    }
}

fn weights_at(corners: &[DVec3], point: DVec3) -> [f64; 3] {
    match *corners {
        [a, b, c] => on_triangle(point, [a, b, c]),
        [a, b] => {
            let share = on_segment(point, [a, b]);
            [1.0 - share, share, 0.0]
        }
        _ => [1.0, 0.0, 0.0],
    }
}

#[inline]
pub fn mix(corners: &[DVec3], weights: [f64; 3]) -> DVec3 {
    corners.iter().zip(weights).fold(DVec3::ZERO, |sum, (corner, weight)| sum + *corner * weight)
}
