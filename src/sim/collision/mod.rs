//! Where two convex shapes touch. The engine's contacts, our impacts and the measure of overlap all
//! come from here, so that they agree.
//!
//! It works in `f64`, and every tolerance is a share of the shapes' size or is given by the caller.
//! So the result does not depend on the unit of length.

mod clip;
mod closed_form;
mod convex;
mod dispatcher;
mod gjk;
pub mod nearest;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;
use rapier3d::parry::glamx::{DAffine3, DVec3};
use rapier3d::parry::math::Pose;

pub use closed_form::box_axis;
pub use convex::ConvexShape;
pub use dispatcher::{ContactDispatcher, WiderMargins};
pub use gjk::separation;

use clip::ClipPolygon;
use closed_form::{ball_axis, capsule_axis};
use convex::{MAX_CORNERS, SupportFeature};
use gjk::SeparatingAxis;

/// A step between two surfaces that is lower than this many contact margins is a flush seam, and
/// stops nothing. A rolling body sinks about one margin.
const SEAM_MARGINS: f64 = 2.0;
/// For a small shape it is at most this share of its thickness: the second if it can roll.
const SEAM_SHARES: [f64; 2] = [0.02, 0.1];
/// A face at a lower cosine to the contact's normal is seen edge on, and nothing is clipped to it.
const EDGE_ON_COSINE: f64 = 0.3;

/// Normals that differ by less than this many radians differ only by rounding.
const PARALLEL: f64 = 1e-4;

/// A disc's corners. A manifold with more is reduced.
const MAX_POINTS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    /// On the first shape. The second's point is `gap` further along the normal.
    pub position: DVec3,
    pub gap: f64,
}

#[derive(Default)]
pub struct Manifold {
    /// From the first shape to the second.
    pub normal: DVec3,
    /// No two points of the shapes are nearer along the normal. Negative if they overlap.
    pub separation: f64,
    /// Empty if the shapes are out of reach, or only graze each other at a seam.
    pub points: ArrayVec<ContactPoint, { MAX_POINTS + 1 }>,
    /// The highest step that counts as a seam between these two.
    pub slop: f64,
    /// One's feature lies over the other's, within reach or not.
    features_meet: bool,
}

/// Two shapes, and how closely they are looked at.
struct ShapePair<'a> {
    shapes: [&'a ConvexShape<'a>; 2],
    /// Points with a wider gap are left out.
    reach: f64,
    slop: f64,
    /// The greatest width of the smaller one.
    size: f64,
    /// Within this gap two shapes touch, or soon will.
    near: f64,
    /// From the first to the second, by their middles.
    toward: DVec3,
    /// Which has the first claim to give the normal: a triangle, or else the larger.
    host: usize,
}

/// The highest step that stops nothing, for a shape of this thickness.
pub fn seam_height(thickness: f64, can_roll: bool, margin: f64) -> f64 {
    (SEAM_MARGINS * margin).min(SEAM_SHARES[usize::from(can_roll)] * thickness)
}

/// One of Parry's poses in `f64`.
pub fn pose_to_f64(pose: &Pose) -> DAffine3 {
    DAffine3::from_rotation_translation(
        pose.rotation.as_dquat().normalize(),
        pose.translation.as_dvec3(),
    )
}

impl Manifold {
    /// Finds the points with a gap up to `reach`. The search starts from the normal that it has, if any.
    pub fn update(&mut self, shapes: [&ConvexShape; 2], reach: f64, margin: f64) {
        let has_normal = self.normal != DVec3::ZERO;
        if has_normal {
            self.clear(self.normal, separation(shapes, self.normal));
            if self.separation > reach {
                return;
            }
        }
        let pair = ShapePair::new(shapes, reach, margin);
        let guess = if has_normal { self.normal } else { pair.toward };
        self.slop = pair.slop;
        if !pair.try_face_contact(guess, self) {
            pair.contact_on_axis(&pair.axis(guess), self);
        }
    }

    /// The same, with the normal given.
    pub fn update_along(
        &mut self,
        shapes: [&ConvexShape; 2],
        normal: DVec3,
        reach: f64,
        margin: f64,
    ) {
        self.clear(normal, separation(shapes, normal));
        ShapePair::new(shapes, reach, margin).clip(&mut Default::default(), self);
    }

    /// With no points, and a normal to start from, or zero.
    #[inline]
    pub fn starting_from(normal: DVec3) -> Manifold {
        Manifold { normal, ..Manifold::default() }
    }

    fn clear(&mut self, normal: DVec3, separation: f64) {
        (self.normal, self.separation, self.features_meet) = (normal, separation, false);
        self.points.clear();
    }

    /// How deep the two overlap, if that is more than `least`.
    pub fn depth_beyond(shapes: [&ConvexShape; 2], least: f64, margin: f64) -> Option<f64> {
        if let Some((_, separation)) = box_axis(shapes) {
            return (-separation > least).then_some(-separation);
        }
        let pair = ShapePair::new(shapes, -least, margin);
        let guess = pair.toward;
        if separation(shapes, guess) >= -least {
            return None;
        }
        let face_separation = pair.faces(guess).map(|(_, gap)| gap).fold(f64::MIN, f64::max);
        let depth = || -pair.axis(guess).separation.max(face_separation);
        (face_separation < -least).then(depth).filter(|&depth| depth > least)
    }

    /// Leaves the four points that span it best.
    pub fn reduce(&mut self) {
        clip::reduce(&mut self.points, self.normal, 0.1 * self.slop);
    }

    /// Takes in the points of another if it has the same normal, and says so. Both must be reduced.
    pub fn try_merge(&mut self, other: &Manifold) -> bool {
        let is_parallel = self.normal.distance(other.normal) < PARALLEL;
        if is_parallel {
            self.points.extend(other.points.iter().copied());
            self.reduce();
        }
        is_parallel
    }

    pub fn least_gap(&self) -> f64 {
        self.points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min)
    }
}

impl<'a> ShapePair<'a> {
    fn new(shapes: [&'a ConvexShape<'a>; 2], reach: f64, margin: f64) -> ShapePair<'a> {
        let [(a, [thin_a, wide_a]), (b, [thin_b, wide_b])] = shapes.map(ConvexShape::extent);
        let host = usize::from((thin_b.is_infinite(), wide_b) > (thin_a.is_infinite(), wide_a));
        let toward = match host {
            0 => shapes[0].direction_to(b, a),
            _ => -shapes[1].direction_to(a, b),
        };
        let slop = seam_height([thin_a, thin_b][1 - host], shapes[1 - host].is_round(), margin);
        ShapePair {
            shapes,
            reach,
            slop,
            size: wide_a.min(wide_b),
            near: SEAM_MARGINS * margin,
            toward,
            host,
        }
    }

    /// Each shape's face that looks most nearly along `normal`, as an axis with its separation.
    fn faces(&self, normal: DVec3) -> impl Iterator<Item = (DVec3, f64)> {
        [self.host, 1 - self.host].into_iter().filter_map(move |at| {
            let sign = if at == 0 { 1.0 } else { -1.0 };
            // Seen edge on, a triangle's side is the one that the other shape is on.
            let is_edge_on =
                |face: DVec3| self.shapes[at].is_triangle() && face.dot(normal) < EDGE_ON_COSINE;
            let axis = self.shapes[at].face_normal(normal * sign)? * sign;
            let axis = if is_edge_on(axis) { axis * axis.dot(self.toward).signum() } else { axis };
            Some((axis, separation(self.shapes, axis)))
        })
    }

    /// Most contacts lie on a face, and need no search: a point whose gap is the separation along
    /// an axis proves that no axis is better.
    fn try_face_contact(&self, guess: DVec3, manifold: &mut Manifold) -> bool {
        let Some((normal, gap)) = self.faces(guess).find(|&(_, gap)| gap >= -self.slop) else {
            return false;
        };
        manifold.clear(normal, gap);
        gap > self.reach || {
            self.clip(&mut Default::default(), manifold);
            manifold.least_gap() <= gap + self.slop
        }
    }

    /// For shapes that are out of reach it may be any axis that proves so, and has no witnesses.
    fn axis(&self, guess: DVec3) -> SeparatingAxis {
        if let Some(axis) = ball_axis(self.shapes).or_else(|| capsule_axis(self.shapes)) {
            return axis;
        }
        match box_axis(self.shapes) {
            Some((normal, separation)) if separation > self.reach => {
                return SeparatingAxis { normal, separation, witnesses: [DVec3::ZERO; 2] };
            }
            // Within a seam's height of touching, the guess decides between two good axes.
            Some((normal, separation)) if separation.abs() > self.slop => {
                return gjk::best_axis(self.shapes, normal, self.size);
            }
            _ => {}
        }
        let axis = gjk::best_axis(self.shapes, guess, self.size);
        if axis.separation >= -self.slop {
            return axis;
        }
        // Overlapping shapes have many ways out, and the search may have found a long one. EPA finds
        // the shortest unless they only just touch, and then a face does.
        let mut best = (axis.separation, None);
        let mut offer = |normal: DVec3| {
            let gap = separation(self.shapes, normal);
            if gap > best.0 + 0.01 * self.slop {
                best = (gap, Some(normal));
            }
        };
        self.shapes[0].for_each_normal(&mut offer);
        self.shapes[1].for_each_normal(|normal| offer(-normal));
        gjk::epa_normal(self.shapes, axis.witnesses[0], self.size).into_iter().for_each(offer);
        best.1.map_or(axis, |normal| gjk::best_axis(self.shapes, normal, self.size))
    }

    /// A face gives the normal if the other shape dips no more than a seam's height below its plane.
    /// The edge of the next tile in a floor then pushes as the floor does.
    fn contact_on_axis(&self, axis: &SeparatingAxis, manifold: &mut Manifold) {
        if axis.separation > self.reach {
            return manifold.clear(axis.normal, axis.separation);
        }
        let is_near = axis.separation <= self.near;
        let least = axis.separation.min(0.0) - self.slop;
        let face = self.faces(axis.normal).find(|&(_, gap)| is_near && gap >= least);
        let (normal, gap) = face.unwrap_or((axis.normal, axis.separation));
        let mut features: [SupportFeature; 2] = Default::default();
        manifold.clear(normal, gap);
        self.clip(&mut features, manifold);
        let is_round = features.iter().any(|feature: &SupportFeature| feature.normal.is_none());
        if is_round && face.is_none() {
            self.add_edge_contact(&features, manifold);
        }
        let may_graze = is_near && axis.separation >= -self.slop;
        let needs_witness = match (is_round, face) {
            (true, Some((face, _))) if may_graze => {
                manifold.points.is_empty() && self.rolls_on(&features, face, axis)
            }
            (false, _) if may_graze => {
                manifold.features_meet && manifold.least_gap() > axis.separation + self.slop
            }
            _ => manifold.least_gap() > axis.separation + 0.01 * self.slop,
        };
        if needs_witness {
            manifold.points.push(self.witness(&features, normal, axis));
        }
    }

    /// Whether a round side lies along a face, at its edge. One that stands across it only grazes it.
    fn rolls_on(&self, features: &[SupportFeature; 2], face: DVec3, axis: &SeparatingAxis) -> bool {
        let is_across = |feature: &SupportFeature| {
            let ends = feature.corners.iter().map(|corner| corner.dot(face));
            let rise = ends.clone().fold(f64::MIN, f64::max) - ends.fold(f64::MAX, f64::min);
            feature.corners.len() == 2 && rise < self.slop && {
                let along = (feature.corners[1] - feature.corners[0]).normalize();
                let past = |at: &DVec3| (*at - axis.witnesses[self.host]).dot(along).abs();
                feature.corners.iter().any(|end| past(end) < 2.0 * self.slop)
            }
        };
        let is_blunt = self.shapes.iter().all(|shape| shape.radius == 0.0);
        face.dot(axis.normal) > 0.9 && !(is_blunt && features.iter().any(is_across))
    }

    /// The nearest point, put on the round feature so that it pushes through that shape's axis.
    fn witness(
        &self,
        features: &[SupportFeature; 2],
        normal: DVec3,
        axis: &SeparatingAxis,
    ) -> ContactPoint {
        let at = usize::from(features[0].normal.is_some() && features[1].normal.is_none());
        let core = match features[at].corners[..] {
            [a, b] => clip::nearest_on([a, b], axis.witnesses[at]),
            _ => axis.witnesses[at],
        };
        let (gap, radius) = (axis.separation, self.shapes[at].radius);
        ContactPoint { position: core + normal * [radius, -radius - gap][at], gap }
    }

    fn add_edge_contact(&self, features: &[SupportFeature; 2], manifold: &mut Manifold) {
        let normal = manifold.normal;
        let edges =
            clip::leading_edge(&features[0], normal).zip(clip::leading_edge(&features[1], -normal));
        if let Some(ends) = edges.and_then(|(edge, other)| clip::parallel_edge_overlap(edge, other))
        {
            manifold.points.clear();
            let points =
                ends.map(|[end, other]| self.point(end, (other - end).dot(normal), normal));
            manifold.points.extend(points.into_iter().filter(|point| point.gap <= self.reach));
        }
    }

    /// From a point of the first core, and the gap between the cores there.
    fn point(&self, on_first: DVec3, gap: f64, normal: DVec3) -> ContactPoint {
        let [first, second] = self.shapes.map(|shape| shape.radius);
        ContactPoint { position: on_first + normal * first, gap: gap - first - second }
    }

    /// Finds the two features along the manifold's normal, and gives it the corners of one where it
    /// lies over the face of the other.
    fn clip(&self, features: &mut [SupportFeature; 2], manifold: &mut Manifold) {
        let normal = manifold.normal;
        self.shapes[0].feature(normal, &mut features[0]);
        self.shapes[1].feature(-normal, &mut features[1]);
        let outward = [normal, -normal];
        let facing = [0, 1].map(|at| features[at].normal.map_or(0.0, |face| face.dot(outward[at])));
        let at = if facing[self.host] >= facing[1 - self.host] { self.host } else { 1 - self.host };
        let (reference, incident) = (&features[at], &features[1 - at]);
        let Some(face) = reference.normal.filter(|_| facing[at] > EDGE_ON_COSINE) else { return };
        let mut outline = ClipPolygon::new();
        outline.extend(incident.corners.iter().copied());
        let is_cut = clip::clip(&mut outline, reference, outward[at]);
        if outline.is_empty()
            || is_cut && manifold.separation >= -self.slop && self.is_sliver(&outline, features)
        {
            return;
        }
        manifold.features_meet = true;
        // Parry makes one face of triangles that are up to 1.5° apart. Its lowest plane is within the hull.
        let level =
            reference.corners.iter().map(|corner| corner.dot(face)).fold(f64::MAX, f64::min);
        let mut points = ArrayVec::<_, { 2 * MAX_CORNERS }>::new();
        for &corner in &outline {
            let gap = (corner.dot(face) - level) / facing[at];
            let point =
                self.point(if at == 0 { corner - normal * gap } else { corner }, gap, normal);
            if point.gap <= self.reach {
                points.push(point);
            }
        }
        if points.len() > MAX_POINTS {
            clip::reduce(&mut points, normal, 0.0);
        }
        manifold.points.extend(points.iter().copied());
    }

    /// A box that slides onto the next tile meets that tile's side in such a strip.
    fn is_sliver(&self, outline: &[DVec3], features: &[SupportFeature; 2]) -> bool {
        let width = clip::squared_width(outline);
        let is_far_wider =
            |feature: &SupportFeature| 6.0 * width < clip::squared_width(&feature.corners);
        width < self.slop * self.slop && features.iter().all(is_far_wider)
    }
}
