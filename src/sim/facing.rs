//! Contact with the face of a much larger box, such as a floor, a wall or a table.
//!
//! To a shape that lies wholly over such a face, the box is a half space. That contact is exact,
//! and takes no search.

use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::{ContactManifold, TrackedContact};
use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature, Shape, TypedShape};

/// Makes the pair's one manifold. `None` if neither shape is such a box to the other.
pub(super) fn contact<M: Default, C: Default + Copy>(
    second_in_first: &Pose,
    [first, second]: [&dyn Shape; 2],
    prediction: f32,
    manifolds: &mut Vec<ContactManifold<M, C>>,
) -> Option<()> {
    // One dynamic call for each, where `as_cuboid` makes three.
    let halves = [first, second].map(|shape| match shape.as_typed_shape() {
        TypedShape::Cuboid(own) => Some(own.half_extents),
        _ => None,
    });
    let is_flipped = halves[1].map(Vector::max_element) > halves[0].map(Vector::max_element);
    let (half, guest) = if is_flipped { (halves[1]?, first) } else { (halves[0]?, second) };
    let (map, border) = guest.as_polygonal_feature_map()?;
    let pose = if is_flipped { second_in_first.inverse() } else { *second_in_first };
    let ball = guest.compute_local_bounding_sphere();
    let center = pose * ball.center;
    let beyond = center.abs() - half;
    let axis = beyond.max_position();
    let is_within = |across: usize| beyond[(axis + across) % 3] + ball.radius + prediction < 0.0;
    if beyond[axis] <= 0.0 || !is_within(1) || !is_within(2) {
        return None;
    }
    let mut normal = Vector::ZERO;
    normal[axis] = center[axis].signum();
    let opposite = pose.rotation.inverse() * -normal;
    let mut feature = PolygonalFeature::default();
    map.local_support_feature(opposite, &mut feature);
    if manifolds.is_empty() {
        manifolds.push(ContactManifold::new());
    }
    let manifold = &mut manifolds[0];
    // The new points follow the old ones in their list, which spares an allocation in each step.
    let old = manifold.points.len();
    for (&vertex, &id) in feature.vertices.iter().zip(&feature.vids).take(feature.num_vertices) {
        let (own, theirs) = (vertex + opposite * border, pose * vertex - normal * border);
        let gap = theirs.dot(normal) - half[axis];
        let face = PackedFeatureId::face(axis as u32);
        manifold.points.push(TrackedContact::flipped(
            theirs - normal * gap,
            own,
            face,
            id,
            gap,
            is_flipped,
        ));
    }
    (manifold.local_n1, manifold.local_n2) =
        if is_flipped { (opposite, normal) } else { (normal, opposite) };
    let (before, now) = manifold.points.split_at_mut(old);
    for point in now {
        let same = before.iter().rfind(|own| (own.fid1, own.fid2) == (point.fid1, point.fid2));
        point.data = same.map_or(point.data, |own| own.data);
    }
    manifold.points.drain(..old);
    Some(())
}
