//! A convex shape at a pose: its farthest point in a direction, and the face or side that lies there.

use arrayvec::ArrayVec;
use rapier3d::parry::glamx::{DAffine3, DMat3, DVec3};
use rapier3d::parry::shape::{ConvexPolyhedron, Shape, TypedShape};

/// A face with more corners is thinned to so many.
pub(super) const MAX_CORNERS: usize = 16;
/// The cosine and sine of each corner of the twelve-sided polygon that stands for a disc.
const DISC: [[f64; 2]; 12] = {
    const C: f64 = 0.866_025_403_784_438_6;
    let [a, b, c] = [[1.0, 0.0], [C, 0.5], [0.5, C]];
    const fn quarter([x, y]: [f64; 2]) -> [f64; 2] {
        [-y, x]
    }
    let [d, e, f] = [quarter(a), quarter(b), quarter(c)];
    let [g, h, i] = [quarter(d), quarter(e), quarter(f)];
    [a, b, c, d, e, f, g, h, i, quarter(g), quarter(h), quarter(i)]
};
/// A disc tilted by less than this, in radians, keeps its corners fixed on the body. Rounding
/// would otherwise choose its lowest point, and the corners would wander.
const LEVEL_TILT: f64 = 1e-4;

/// A core, grown by a radius. A ball is a point, and a capsule a segment.
#[derive(Clone, Copy)]
pub struct ConvexShape<'a> {
    core: CoreShape<'a>,
    pub(super) radius: f64,
    axes: DMat3,
    origin: DVec3,
}

/// Cylinders and cones stand along Y, and a cone points up.
#[derive(Clone, Copy)]
enum CoreShape<'a> {
    Point,
    Segment([DVec3; 2]),
    Triangle([DVec3; 3]),
    Cuboid(DVec3),
    Cylinder { half_height: f64, radius: f64 },
    Cone { half_height: f64, radius: f64 },
    Hull(&'a ConvexPolyhedron),
}

/// A point, a segment, or a polygon whose corners run anticlockwise about its outward normal.
#[derive(Default)]
pub(super) struct SupportFeature {
    pub corners: ArrayVec<DVec3, MAX_CORNERS>,
    pub normal: Option<DVec3>,
}

impl<'a> ConvexShape<'a> {
    /// `None` for a shape that is not one convex piece.
    #[inline]
    pub fn new(shape: &'a dyn Shape, pose: &DAffine3) -> Option<ConvexShape<'a>> {
        let (core, radius) = match shape.as_typed_shape() {
            TypedShape::Ball(ball) => (CoreShape::Point, ball.radius),
            TypedShape::Capsule(capsule) => {
                let ends = [capsule.segment.a, capsule.segment.b].map(|end| end.as_dvec3());
                (CoreShape::Segment(ends), capsule.radius)
            }
            TypedShape::Triangle(triangle) => (
                CoreShape::Triangle(
                    [triangle.a, triangle.b, triangle.c].map(|corner| corner.as_dvec3()),
                ),
                0.0,
            ),
            TypedShape::Cuboid(cuboid) => (CoreShape::Cuboid(cuboid.half_extents.as_dvec3()), 0.0),
            TypedShape::Cylinder(cylinder) => {
                let (half_height, radius) = (cylinder.half_height.into(), cylinder.radius.into());
                (CoreShape::Cylinder { half_height, radius }, 0.0)
            }
            TypedShape::Cone(cone) => (
                CoreShape::Cone {
                    half_height: cone.half_height.into(),
                    radius: cone.radius.into(),
                },
                0.0,
            ),
            TypedShape::ConvexPolyhedron(hull) => (CoreShape::Hull(hull), 0.0),
            _ => return None,
        };
        let (axes, origin) = (pose.matrix3, pose.translation);
        Some(ConvexShape { core, radius: radius.into(), axes, origin })
    }

    /// A point, a segment or a triangle.
    pub fn simplex(corners: &[DVec3]) -> ConvexShape<'a> {
        let (core, origin) = match *corners {
            [a, b, c] => (CoreShape::Triangle([a, b, c]), DVec3::ZERO),
            [a, b] => (CoreShape::Segment([a, b]), DVec3::ZERO),
            _ => (CoreShape::Point, corners[0]),
        };
        ConvexShape { core, radius: 0.0, axes: DMat3::IDENTITY, origin }
    }

    /// The centre of a ball.
    pub(super) fn as_point(&self) -> Option<DVec3> {
        matches!(self.core, CoreShape::Point).then_some(self.origin)
    }

    /// The ends of a capsule's core, which for a ball are the same.
    #[inline]
    pub(super) fn as_segment(&self) -> Option<[DVec3; 2]> {
        match self.core {
            CoreShape::Point => Some([self.origin; 2]),
            CoreShape::Segment([a, b]) => Some([self.place(a), self.place(b)]),
            _ => None,
        }
    }

    /// The pose and the half sizes of a box.
    #[inline]
    pub(super) fn as_box(&self) -> Option<(DAffine3, DVec3)> {
        let CoreShape::Cuboid(half) = self.core else { return None };
        Some((DAffine3 { matrix3: self.axes, translation: self.origin }, half))
    }

    #[inline]
    pub fn moved(&self, by: &DAffine3) -> ConvexShape<'a> {
        let (axes, origin) = (by.matrix3 * self.axes, by.transform_point3(self.origin));
        ConvexShape { core: self.core, radius: self.radius, axes, origin }
    }

    /// For a box or a cylinder: the way out to a point, the signed distance, and how far the point
    /// can move sideways and stay over the same flat face.
    #[inline]
    pub(super) fn project(&self, point: DVec3) -> Option<(DVec3, f64, f64)> {
        let local = self.local(point - self.origin);
        let (beyond, outward) = match self.core {
            CoreShape::Cuboid(half) => (local.abs() - half, DMat3::from_diagonal(local.signum())),
            CoreShape::Cylinder { half_height, radius } => {
                let aside = local.with_y(0.0).length() - radius;
                let outward =
                    DMat3::from_cols(radial(local), DVec3::Y * local.y.signum(), DVec3::ZERO);
                (DVec3::new(aside, local.y.abs() - half_height, f64::MIN), outward)
            }
            _ => return None,
        };
        let axis = beyond.max_position();
        let rim = -beyond[(axis + 1) % 3].max(beyond[(axis + 2) % 3]);
        if rim >= 0.0 {
            let is_flat = axis == 1 || matches!(self.core, CoreShape::Cuboid(_));
            return Some((
                self.axes * outward.col(axis),
                beyond[axis],
                if is_flat { rim } else { 0.0 },
            ));
        }
        let away = outward * beyond.max(DVec3::ZERO);
        let distance = away.length();
        Some((self.axes * away / distance, distance, 0.0))
    }

    /// The least and the greatest corner of its box, after it is moved by `pose`.
    pub fn corners(&self, pose: &DAffine3) -> [DVec3; 2] {
        if let CoreShape::Cuboid(half) = self.core {
            let (center, half) =
                (pose.transform_point3(self.origin), (pose.matrix3 * self.axes).abs() * half);
            return [center - half, center + half];
        }
        let rows = pose.matrix3.transpose();
        [-1.0, 1.0].map(|sign| {
            let farthest = |axis: usize| self.extent_along(rows.col(axis) * sign) * sign;
            DVec3::from_array([0, 1, 2].map(farthest)) + pose.translation
        })
    }

    /// How far it reaches along a unit vector.
    pub fn extent_along(&self, direction: DVec3) -> f64 {
        self.support(direction).dot(direction) + self.radius
    }

    pub(super) fn is_triangle(&self) -> bool {
        matches!(self.core, CoreShape::Triangle(_))
    }

    pub(super) fn is_round(&self) -> bool {
        !matches!(self.core, CoreShape::Triangle(_) | CoreShape::Cuboid(_) | CoreShape::Hull(_))
    }

    fn local(&self, direction: DVec3) -> DVec3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.axes;
        DVec3::new(x_axis.dot(direction), y_axis.dot(direction), z_axis.dot(direction))
    }

    fn place(&self, point: DVec3) -> DVec3 {
        self.axes * point + self.origin
    }

    /// Its least width.
    pub fn thickness(&self) -> f64 {
        self.extent().1[0]
    }

    /// A point inside it, and its least and greatest width. A triangle counts as infinitely thick,
    /// since it is the surface of something.
    pub(super) fn extent(&self) -> (DVec3, [f64; 2]) {
        let (middle, half) = match self.core {
            CoreShape::Point => (DVec3::ZERO, DVec3::ZERO),
            CoreShape::Segment([a, b]) => ((a + b) / 2.0, DVec3::X * a.distance(b) / 2.0),
            CoreShape::Triangle([a, b, c]) => {
                let longest = a.distance_squared(b).max(a.distance_squared(c)).sqrt();
                return (self.place((a + b + c) / 3.0), [f64::INFINITY, longest]);
            }
            CoreShape::Cuboid(half) => (DVec3::ZERO, half),
            CoreShape::Cylinder { half_height, radius }
            | CoreShape::Cone { half_height, radius } => {
                (DVec3::ZERO, DVec3::new(radius, half_height, radius))
            }
            CoreShape::Hull(hull) => {
                let bounds = hull.local_aabb();
                (bounds.center().as_dvec3(), bounds.half_extents().as_dvec3())
            }
        };
        let widths = [half.min_element(), half.max_element()];
        (self.place(middle), widths.map(|half| 2.0 * (half + self.radius)))
    }

    /// The point of its core that lies farthest along `direction`.
    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        let along = self.local(direction);
        let farther = |a: DVec3, b: DVec3| if b.dot(along) > a.dot(along) { b } else { a };
        self.place(match self.core {
            CoreShape::Point => DVec3::ZERO,
            CoreShape::Segment([a, b]) => farther(a, b),
            CoreShape::Triangle([a, b, c]) => farther(farther(a, b), c),
            // glam's own `copysign` is a call into libm for each part.
            CoreShape::Cuboid(half) => DVec3::new(
                half.x.copysign(along.x),
                half.y.copysign(along.y),
                half.z.copysign(along.z),
            ),
            CoreShape::Cylinder { half_height, radius } => {
                (radial(along) * radius).with_y(half_height.copysign(along.y))
            }
            CoreShape::Cone { half_height, radius } => {
                farther((radial(along) * radius).with_y(-half_height), DVec3::Y * half_height)
            }
            CoreShape::Hull(hull) => hull.points()[farthest_corner(hull, along)].as_dvec3(),
        })
    }

    /// A guess at the direction in which `point` lies from its surface.
    pub(super) fn direction_to(&self, point: DVec3, middle: DVec3) -> DVec3 {
        match self.core {
            CoreShape::Cuboid(half) => {
                let local = self.local(point - self.origin);
                let axis = (local.abs() - half).max_position();
                self.axes.col(axis) * local[axis].signum()
            }
            _ => (point - middle).normalize_or(self.axes.y_axis),
        }
    }

    /// The normal of the flat face that looks most nearly along `direction`.
    pub(super) fn face_normal(&self, direction: DVec3) -> Option<DVec3> {
        let along = self.local(direction);
        let normal = match self.core {
            CoreShape::Point | CoreShape::Segment(_) => return None,
            CoreShape::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a).try_normalize()?;
                normal * normal.dot(along).signum()
            }
            CoreShape::Cuboid(_) => {
                let axis = along.abs().max_position();
                DVec3::AXES[axis] * along[axis].signum()
            }
            CoreShape::Cylinder { .. } => DVec3::Y * along.y.signum(),
            CoreShape::Cone { .. } => (along.y < 0.0).then_some(-DVec3::Y)?,
            CoreShape::Hull(hull) => {
                hull.faces()[support_face(hull, along)?].normal.as_dvec3().try_normalize()?
            }
        };
        Some(self.axes * normal)
    }

    /// The outward normal of each flat face, and for a round shape a few others.
    pub(super) fn for_each_normal(&self, mut visit: impl FnMut(DVec3)) {
        let mut both_ways = |normal: DVec3| [normal, -normal].into_iter().for_each(&mut visit);
        match self.core {
            CoreShape::Hull(hull) => {
                let normals = hull.faces().iter().map(|face| face.normal.as_dvec3());
                normals
                    .filter_map(DVec3::try_normalize)
                    .for_each(|normal| visit(self.axes * normal));
            }
            CoreShape::Triangle(_) => self.face_normal(DVec3::ONE).into_iter().for_each(both_ways),
            _ => (0..3).for_each(|axis| both_ways(self.axes.col(axis))),
        }
    }

    /// The part of its core that meets something lying along `direction`.
    pub(super) fn feature(&self, direction: DVec3, into: &mut SupportFeature) {
        let along = self.local(direction);
        let corners = &mut into.corners;
        corners.clear();
        let mut disc = |height: f64, radius: f64| {
            let is_level = along.with_y(0.0).length_squared() < LEVEL_TILT * LEVEL_TILT;
            let (first, normal) =
                (if is_level { DVec3::X } else { radial(along) }, DVec3::Y * height.signum());
            let (x, y) = (first * radius, normal.cross(first) * radius);
            corners.extend(DISC.map(|[cos, sin]| (x * cos + y * sin).with_y(height)));
            Some(normal)
        };
        let normal = match self.core {
            CoreShape::Cylinder { half_height, radius } if along.y * along.y > 0.5 => {
                disc(half_height.copysign(along.y), radius)
            }
            CoreShape::Cone { half_height, radius }
                if -along.y > along.dot(slant_normal(along, half_height, radius)) =>
            {
                disc(-half_height, radius)
            }
            CoreShape::Cylinder { half_height, radius } => {
                corners.extend(
                    [-half_height, half_height].map(|y| (radial(along) * radius).with_y(y)),
                );
                None
            }
            CoreShape::Cone { half_height, radius } => {
                let rim = (radial(along) * radius).with_y(-half_height);
                corners.extend([rim, DVec3::Y * half_height]);
                None
            }
            CoreShape::Point => {
                corners.push(DVec3::ZERO);
                None
            }
            CoreShape::Segment(ends) => {
                corners.extend(ends);
                None
            }
            CoreShape::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a);
                let sign = normal.dot(along).signum();
                corners.extend(if sign > 0.0 { [a, b, c] } else { [a, c, b] });
                (normal * sign).try_normalize()
            }
            CoreShape::Cuboid(half) => {
                let axis = along.abs().max_position();
                let sign = along[axis].signum();
                let [out, u, v] = [0, 1, 2].map(|at| DVec3::AXES[(axis + at) % 3] * half);
                let (out, v) = (out * sign, v * sign);
                corners.extend([out + u + v, out - u + v, out - u - v, out + u - v]);
                Some(DVec3::AXES[axis] * sign)
            }
            CoreShape::Hull(hull) => hull_face(hull, along, corners),
        };
        corners.iter_mut().for_each(|corner| *corner = self.place(*corner));
        into.normal = normal.map(|normal| self.axes * normal);
    }
}

/// The unit vector from the Y axis that is nearest to `direction`.
fn radial(direction: DVec3) -> DVec3 {
    direction.with_y(0.0).normalize_or(DVec3::X)
}

/// The normal of a cone's side, where that looks most nearly along `direction`.
fn slant_normal(direction: DVec3, half_height: f64, radius: f64) -> DVec3 {
    (radial(direction) * 2.0 * half_height).with_y(radius).normalize()
}

fn farthest_corner(hull: &ConvexPolyhedron, direction: DVec3) -> usize {
    let mut best = (f64::MIN, 0);
    for (at, point) in hull.points().iter().enumerate() {
        let height = point.as_dvec3().dot(direction);
        if height > best.0 {
            best = (height, at);
        }
    }
    best.1
}

/// Of the faces around the farthest corner, the one that looks most nearly along `direction`.
fn support_face(hull: &ConvexPolyhedron, direction: DVec3) -> Option<usize> {
    let corner = hull.vertices()[farthest_corner(hull, direction)];
    let around = &hull.faces_adj_to_vertex()[corner.first_adj_face_or_edge as usize..]
        [..corner.num_adj_faces_or_edge as usize];
    let alignment = |face: &usize| hull.faces()[*face].normal.as_dvec3().dot(direction);
    let better = |a: &usize, b: &usize| alignment(a).total_cmp(&alignment(b));
    // A corner in the middle of a flat face has none around it.
    let faces = around.iter().map(|&face| face as usize);
    faces.max_by(better).or_else(|| (0..hull.faces().len()).max_by(better))
}

fn hull_face(
    hull: &ConvexPolyhedron,
    direction: DVec3,
    corners: &mut ArrayVec<DVec3, MAX_CORNERS>,
) -> Option<DVec3> {
    let Some(face) = support_face(hull, direction).map(|at| hull.faces()[at]) else {
        corners.push(hull.points()[farthest_corner(hull, direction)].as_dvec3());
        return None;
    };
    let outline = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
        [..face.num_vertices_or_edges as usize];
    let kept = outline.iter().step_by(outline.len().div_ceil(MAX_CORNERS));
    corners.extend(kept.map(|&corner| hull.points()[corner as usize].as_dvec3()));
    face.normal.as_dvec3().try_normalize()
}
