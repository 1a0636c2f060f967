//! One frame of a scene, ready for rays.
//!
//! Rays are in `f32`, in a world whose origin is the camera. So a scene far from its own origin
//! loses nothing.

use std::borrow::Cow;
use std::io;

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::{Matrix, Vector};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::PinholeCamera;
use super::scene::{PrimitiveFrameState, PrimitiveGeometry, RenderScene, TrackedSurfacePoint};
use super::top_level_bvh::TopLevelBvh;
use crate::animated::Appearance;
use crate::math::{Bounds, Mat4, Vec3, split};
use crate::mesh::{Ray, Search, TriangleMesh, from_engine, to_engine};

pub struct RenderFrame<'a> {
    pub scene: &'a RenderScene<'a>,
    pub index: usize,
    pub pinhole: PinholeCamera,
    pub(super) poses: Vec<PrimitiveFrameState<'a>>,
    /// Runs parallel to the scene's primitives.
    pub(super) placed: Vec<Option<PlacedPrimitive<'a>>>,
    bvh: TopLevelBvh,
}

pub(super) struct PlacedPrimitive<'a> {
    pub shape: IntersectableShape<'a>,
    /// From its own frame to the one whose origin is the camera.
    pub outward: (Matrix, Vector),
    pub inward: (Matrix, Vector),
    /// Those of its own box, in the world.
    pub corners: [Vec3; 8],
    pub appearance: Appearance,
    /// How far rounding may put a hit from its surface.
    pub slack: f32,
}

pub(super) enum IntersectableShape<'a> {
    TriangleMesh(Cow<'a, TriangleMesh>),
    /// `living` has the sphere of each of the tree's leaves.
    Spheres {
        centers: Vec<Vector>,
        radius: f32,
        tree: Bvh,
        living: Vec<u32>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f32,
    pub(super) primitive: u32,
    /// The triangle or sphere.
    pub(super) element: u32,
    /// Those of a triangle's second and third corners.
    pub(super) weights: [f32; 2],
}

impl<'a> RenderFrame<'a> {
    pub fn new(
        scene: &'a RenderScene<'a>,
        frame: usize,
        pinhole: PinholeCamera,
    ) -> io::Result<RenderFrame<'a>> {
        let poses = scene.poses(frame)?;
        let place =
            |(primitive, pose): (&'a super::scene::RenderPrimitive<'a>, &PrimitiveFrameState)| {
                let (shape, maps) = shape_of(&primitive.geometry, pose)?;
                PlacedPrimitive::new(shape, maps, pinhole.position, primitive.appearance(0, frame))
            };
        let placed: Vec<_> = scene.primitives.iter().zip(&poses).map(place).collect();
        let leaves = placed.iter().enumerate().filter_map(|(at, placed)| {
            let placed = placed.as_ref()?;
            let corners = placed.corners.map(|corner| corner - pinhole.position);
            let Bounds { min, max } = Bounds::around(corners).grown(f64::from(placed.slack) / 2.0);
            Some((at, Aabb::new(to_engine(min), to_engine(max))))
        });
        let bvh = TopLevelBvh::new(leaves.collect());
        Ok(RenderFrame { scene, index: frame, pinhole, poses, placed, bvh })
    }

    #[inline]
    pub(super) fn nearest(&self, ray: &Ray) -> Option<RayHit> {
        let meet = |primitive: u32, far: f32| {
            self.cast_at(primitive, &Ray { far, ..*ray }, Search::Nearest)
                .map(|hit| (hit.distance, hit))
        };
        self.bvh.cast(ray, Search::Nearest, meet)
    }

    /// Whether a ray is in shadow. Overlays cast none.
    #[inline]
    pub(super) fn blocks(&self, ray: &Ray) -> bool {
        let meet = |primitive: u32, _| {
            self.scene.primitives[primitive as usize].instance()?;
            self.cast_at(primitive, ray, Search::Any).map(|hit| (hit.distance, ()))
        };
        self.bvh.cast(ray, Search::Any, meet).is_some()
    }

    /// Casts at one primitive, as if there were no others.
    pub(super) fn cast_at(&self, primitive: u32, ray: &Ray, search: Search) -> Option<RayHit> {
        let PlacedPrimitive { shape, inward: (linear, offset), .. } =
            self.placed[primitive as usize].as_ref()?;
        let (origin, direction) = (*linear * ray.origin + *offset, *linear * ray.direction);
        let ray = Ray { origin, direction, ..*ray };
        let (element, distance, weights) = match shape {
            IntersectableShape::TriangleMesh(mesh) => mesh.cast(&ray, search),
            IntersectableShape::Spheres { centers, radius, tree, living } => {
                let hit = ray.cast(tree, search, |leaf, best| {
                    let center = centers[living[leaf as usize] as usize];
                    Some((ray.intersect_sphere(center, *radius, best)?, [0.0; 2]))
                });
                hit.map(|(leaf, distance, weights)| (living[leaf as usize], distance, weights))
            }
        }?;
        Some(RayHit { distance, primitive, element, weights })
    }

    /// The index of what was hit, unless that is an overlay.
    pub(super) fn instance(&self, hit: &RayHit) -> Option<usize> {
        self.scene.primitives[hit.primitive as usize].instance()
    }

    /// What the ray through a place in the image hit, as a point that moves with its surface.
    pub(super) fn anchor(&self, hit: &RayHit, pixel: [f64; 2]) -> TrackedSurfacePoint {
        let (primitive, element) = (hit.primitive as usize, hit.element as usize);
        let point = self.pinhole.back_project(pixel, hit.distance.into());
        let at = match &self.poses[primitive] {
            PrimitiveFrameState::Rigid(maps) => (maps[1] * point.push(1.0)).xyz(),
            PrimitiveFrameState::Spheres(centers) => {
                point - Vec3::from(centers[element].map(f64::from))
            }
            _ => Vec3::new(hit.weights[0].into(), hit.weights[1].into(), 0.0),
        };
        TrackedSurfacePoint { primitive, element, at }
    }
}

/// With its maps to the world and back.
fn shape_of<'a>(
    geometry: &'a PrimitiveGeometry,
    pose: &PrimitiveFrameState,
) -> Option<(IntersectableShape<'a>, [Mat4; 2])> {
    let in_place = [Mat4::identity(); 2];
    match (geometry, pose) {
        (PrimitiveGeometry::Rigid { mesh, .. }, PrimitiveFrameState::Rigid(maps)) => {
            Some((IntersectableShape::TriangleMesh(Cow::Borrowed(mesh)), **maps))
        }
        (
            PrimitiveGeometry::Deformed { mesh, .. },
            PrimitiveFrameState::Deformed([positions, normals]),
        ) => Some((
            IntersectableShape::TriangleMesh(Cow::Owned(mesh.deformed(positions, normals))),
            in_place,
        )),
        (PrimitiveGeometry::Spheres { radius, .. }, PrimitiveFrameState::Spheres(centers)) => {
            // Particles mix, so a tree that was only refitted would soon be useless.
            let centers: Vec<Vector> = centers.iter().copied().map(Vector::from).collect();
            let radius = *radius as f32;
            // Parry panics on one or two leaves that are not numbered from 0.
            let living: Vec<u32> =
                (0..centers.len() as u32).filter(|&at| centers[at as usize].is_finite()).collect();
            let around =
                |&at: &u32| Aabb::from_half_extents(centers[at as usize], Vector::splat(radius));
            let tree =
                Bvh::from_iter(BvhBuildStrategy::Ploc, living.iter().map(around).enumerate());
            Some((IntersectableShape::Spheres { centers, radius, tree, living }, in_place))
        }
        _ => None,
    }
}

impl<'a> PlacedPrimitive<'a> {
    /// `None` if it is empty.
    fn new(
        shape: IntersectableShape<'a>,
        [map, back]: [Mat4; 2],
        origin: Vec3,
        appearance: Appearance,
    ) -> Option<Self> {
        let local = match &shape {
            IntersectableShape::TriangleMesh(mesh) => mesh.bounds(),
            IntersectableShape::Spheres { tree, .. } => tree.root_aabb(),
        };
        let local = Bounds { min: from_engine(local.mins), max: from_engine(local.maxs) };
        let single = |map: Mat4| {
            let (linear, offset) = split(&map);
            let [x, y, z] = [0, 1, 2].map(|at| to_engine(linear.column(at).into()));
            (Matrix::from_cols(x, y, z), to_engine(offset))
        };
        let corners = local.corners().map(|corner| (map * corner.push(1.0)).xyz());
        let reach = Bounds::around(corners).size().norm() + (split(&map).1 - origin).norm();
        (local.min.x <= local.max.x).then(|| PlacedPrimitive {
            shape,
            outward: single(map.append_translation(&-origin)),
            inward: single(back.prepend_translation(&origin)),
            corners,
            appearance,
            slack: (5e-7 * reach) as f32,
        })
    }
}
