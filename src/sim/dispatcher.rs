//! Contacts between two shapes: Parry's, with exact ones on large faces and fresh ones for what rolls.
//!
//! Parry keeps a pair's contact points until it has turned by a degree. On a rolling cylinder
//! those points fall behind its axis, and the floor then pushes it on: by a third of its speed in
//! ten seconds. This is Parry's own dispatcher, with that cache dropped for round shapes that turn,
//! and their contact with a box made exact.

use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{PolygonalFeature, Shape, TypedShape};

/// The turn, in radians, that a contact may be kept through.
const MOST_TURN: f32 = 2e-4;

/// In the engine's units.
const LONGEST_SWEEP: f32 = 1e5;

pub(super) struct Dispatcher;

/// A ball's contact is never cached.
fn rolls(shape: &dyn Shape) -> bool {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.shapes().iter().any(|(_, part)| rolls(&*part.0)),
        TypedShape::Cylinder(_) | TypedShape::Cone(_) | TypedShape::Capsule(_) => true,
        _ => false,
    }
}

/// Parry's search leaves the normal between a round side and a large box slightly off, which is
/// a slope to what rolls. On a face of the box, the line of contact is made again with its normal.
fn square_to_face<M, C: Default + Copy>(
    pose: &Pose,
    shapes: [&dyn Shape; 2],
    manifold: &mut ContactManifold<M, C>,
) -> Option<()> {
    let face = |normal: Vector| (normal.abs().max_element() > 0.9998).then(|| normal.round());
    let normal = match shapes.map(|shape| shape.as_cuboid()) {
        [Some(_), _] => face(manifold.local_n1)?,
        [_, Some(_)] => -(pose.rotation * face(manifold.local_n2)?),
        _ => return None,
    };
    let opposite = pose.rotation.inverse() * -normal;
    let side = |shape: &dyn Shape, toward: Vector| {
        let (map, _) = shape.as_polygonal_feature_map().filter(|(_, border)| *border == 0.0)?;
        let mut feature = PolygonalFeature::default();
        map.local_support_feature(toward, &mut feature);
        Some(feature)
    };
    let (own, other) = (side(shapes[0], normal)?, side(shapes[1], opposite)?);
    if own.num_vertices.min(other.num_vertices) != 2 {
        return None;
    }
    let mut exact = ContactManifold::<(), C>::new();
    PolygonalFeature::contacts(
        pose,
        &pose.inverse(),
        normal,
        opposite,
        &own,
        &other,
        &mut exact,
        false,
    );
    if exact.points.len() < 2 {
        return None;
    }
    exact.match_contacts(&manifold.points);
    (manifold.points, manifold.local_n1, manifold.local_n2) = (exact.points, normal, opposite);
    Some(())
}

impl<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync>
    PersistentQueryDispatcher<M, C> for Dispatcher
{
    fn contact_manifolds(
        &self,
        second_in_first: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if super::facing::contact(second_in_first, [first, second], prediction, manifolds).is_some()
        {
            return Ok(());
        }
        let round = rolls(first) || rolls(second);
        if round {
            for manifold in manifolds.iter_mut() {
                let turned = |part: Option<&Pose>, normal| {
                    part.map_or(normal, |part| part.rotation * normal)
                };
                let own = turned(manifold.subshape_pos1(), manifold.local_n1);
                let other =
                    second_in_first.rotation * turned(manifold.subshape_pos2(), manifold.local_n2);
                if (own + other).length() > MOST_TURN {
                    manifold.mark_shapes_deformed();
                }
            }
        }
        DefaultQueryDispatcher.contact_manifolds(
            second_in_first,
            first,
            second,
            prediction,
            manifolds,
            workspace,
        )?;
        if let [manifold] = &mut manifolds[..]
            && round
            && !manifold.points.is_empty()
        {
            square_to_face(second_in_first, [first, second], manifold);
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pose,
            first,
            second,
            first_normals,
            second_normals,
            prediction,
            manifold,
        )
    }
}

macro_rules! as_by_default {
    ($($query:ident($($argument:ident: $type:ty),+) -> $result:ty;)+) => {$(
        fn $query(&self, $($argument: $type),+) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$query($($argument),+)
        }
    )+};
}

impl QueryDispatcher for Dispatcher {
    as_by_default! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, prediction: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, most: f32) -> ClosestPoints;
        cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
    }

    /// Parry's search never ends on a sweep so long that `f32` cannot step along it.
    fn cast_shapes_nonlinear(
        &self,
        a_motion: &NonlinearRigidMotion,
        a: &dyn Shape,
        b_motion: &NonlinearRigidMotion,
        b: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_overlap: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let is_sane = |own: &&NonlinearRigidMotion| {
            own.linvel.length() * (end - start) < LONGEST_SWEEP && own.angvel.is_finite()
        };
        if ![a_motion, b_motion].iter().all(is_sane) {
            return Ok(None);
        }
        DefaultQueryDispatcher.cast_shapes_nonlinear(
            a_motion,
            a,
            b_motion,
            b,
            start,
            end,
            stop_at_overlap,
        )
    }
}
