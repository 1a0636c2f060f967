//! Parry's cylinder, with its box worked out in closed form.
//!
//! Parry finds the box by six searches for a farthest point, in every step. That costs a moving
//! cylinder as much as its contact with the floor.

use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{
    Cylinder, FeatureId, PolygonalFeatureMap, Shape, ShapeType, SharedShape, SupportMap, TypedShape,
};

#[derive(Clone, Copy)]
struct CylinderWithExactAabb(Cylinder);

/// Any other shape stays as it is.
pub(super) fn with_analytic_aabb(shape: SharedShape) -> SharedShape {
    shape
        .as_cylinder()
        .copied()
        .map_or(shape, |cylinder| SharedShape::new(CylinderWithExactAabb(cylinder)))
}

macro_rules! delegate_to_cylinder {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        fn $method(&self, $($argument: $type),*) -> $result {
            self.0.$method($($argument),*)
        }
    )+};
}

impl Shape for CylinderWithExactAabb {
    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        let Vector { x, y, z } = pose.rotation * Vector::Y;
        // The sine of the axis's angle to each of the world's. `1 - x²` would lose it near 0.
        let sines = Vector::new(y * y + z * z, z * z + x * x, x * x + y * y).map(f32::sqrt);
        let half = Vector::new(x, y, z).abs() * self.0.half_height + sines * self.0.radius;
        Aabb::from_half_extents(pose.translation, half)
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(*self)
    }

    delegate_to_cylinder! {
        compute_local_aabb() -> Aabb;
        compute_local_bounding_sphere() -> BoundingSphere;
        scale_dyn(scale: Vector, subdivisions: u32) -> Option<Box<dyn Shape>>;
        mass_properties(density: f32) -> MassProperties;
        shape_type() -> ShapeType;
        as_typed_shape() -> TypedShape<'_>;
        ccd_thickness() -> f32;
        ccd_angular_thickness() -> f32;
        is_convex() -> bool;
        as_support_map() -> Option<&dyn SupportMap>;
        as_polygonal_feature_map() -> Option<(&dyn PolygonalFeatureMap, f32)>;
    }
}

impl RayCast for CylinderWithExactAabb {
    delegate_to_cylinder! {
        cast_local_ray_and_get_normal(ray: &Ray, most: f32, solid: bool) -> Option<RayIntersection>;
    }
}

impl PointQuery for CylinderWithExactAabb {
    delegate_to_cylinder! {
        project_local_point(point: Vector, solid: bool) -> PointProjection;
        project_local_point_and_get_feature(point: Vector) -> (PointProjection, FeatureId);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_box_is_the_one_that_parry_finds() {
        let plain = SharedShape::cylinder(0.7, 0.2);
        let quick = with_analytic_aabb(plain.clone());
        for at in 0..200 {
            let turn = Vector::new(0.37, -0.11 * (at % 7) as f32, 0.05 * (at % 3) as f32);
            let pose = Pose::new(Vector::new(1.0, -2.0, 0.5), turn * 1e-4 * (at * at) as f32);
            let [found, closed_form] = [&plain, &quick].map(|shape| shape.compute_aabb(&pose));
            assert!(closed_form.mins.abs_diff_eq(found.mins, 2e-6), "{closed_form:?} {found:?}");
            assert!(closed_form.maxs.abs_diff_eq(found.maxs, 2e-6), "{closed_form:?} {found:?}");
        }
    }
}
