//! One frame of a set, ready for rays.
//!
//! Rays are in `f32`, in a world whose origin is the camera. So a scene far from its own origin
//! loses nothing.

use std::borrow::Cow;
use std::io;

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::{Matrix, Vector};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::Pinhole;
use super::scene::{Anchor, Form, PrimitivePose, RenderScene};
use super::top_level_bvh::TopLevelBvh;
use crate::drawing::Look;
use crate::math::{Bounds, Mat4, Vec3, split};
use crate::mesh::{Ray, Search, TriangleMesh, from_engine, to_engine};

pub struct RenderFrame<'a> {
    pub set: &'a RenderScene<'a>,
    pub frame: usize,
    pub pinhole: Pinhole,
    pub(super) postures: Vec<PrimitivePose<'a>>,
    /// Runs parallel to the set's props.
    pub(super) placed: Vec<Option<Placed<'a>>>,
    extents: TopLevelBvh,
}

pub(super) struct Placed<'a> {
    pub shape: Shape<'a>,
    /// From its own frame to the shot's.
    pub outward: (Matrix, Vector),
    pub inward: (Matrix, Vector),
    /// Those of its own box, in the world.
    pub corners: [Vec3; 8],
    pub look: Look,
    /// How far rounding may put a hit from its surface.
    pub slack: f32,
}

pub(super) enum Shape<'a> {
    TriangleMesh(Cow<'a, TriangleMesh>),
    Balls { centers: Vec<Vector>, radius: f32, tree: Bvh },
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub distance: f32,
    pub(super) prop: u32,
    /// The triangle or particle.
    pub(super) element: u32,
    /// Those of a triangle's second and third corners.
    pub(super) weights: [f32; 2],
}

impl<'a> RenderFrame<'a> {
    pub fn new(
        set: &'a RenderScene<'a>,
        frame: usize,
        pinhole: Pinhole,
    ) -> io::Result<RenderFrame<'a>> {
        let postures = set.postures(frame)?;
        let place = |(prop, posture): (&'a super::scene::Primitive<'a>, &PrimitivePose)| {
            let (shape, maps) = shape_of(&prop.form, posture)?;
            Placed::new(shape, maps, pinhole.position, set.look(prop, 0, frame))
        };
        let placed: Vec<_> = set.props.iter().zip(&postures).map(place).collect();
        let leaves = placed.iter().enumerate().filter_map(|(at, placed)| {
            let placed = placed.as_ref()?;
            let corners = placed.corners.map(|corner| corner - pinhole.position);
            let Bounds { min, max } = Bounds::around(corners).grown(f64::from(placed.slack) / 2.0);
            Some((at, Aabb::new(to_engine(min), to_engine(max))))
        });
        let extents = TopLevelBvh::new(leaves.collect());
        Ok(RenderFrame { set, frame, pinhole, postures, placed, extents })
    }

    #[inline]
    pub(super) fn nearest(&self, ray: &Ray) -> Option<Hit> {
        let meet = |prop: u32, far: f32| {
            self.cast_at(prop, &Ray { far, ..*ray }, Search::Nearest).map(|hit| (hit.distance, hit))
        };
        self.extents.cast(ray, Search::Nearest, meet)
    }

    /// Whether a ray is in shadow. Overlays cast none.
    #[inline]
    pub(super) fn blocks(&self, ray: &Ray) -> bool {
        let meet = |prop: u32, _| {
            self.set.props[prop as usize].thing?;
            self.cast_at(prop, ray, Search::Any).map(|hit| (hit.distance, ()))
        };
        self.extents.cast(ray, Search::Any, meet).is_some()
    }

    /// Casts at one prop, as if there were no others.
    pub(super) fn cast_at(&self, prop: u32, ray: &Ray, search: Search) -> Option<Hit> {
        let Placed { shape, inward: (linear, offset), .. } = self.placed[prop as usize].as_ref()?;
        let (origin, direction) = (*linear * ray.origin + *offset, *linear * ray.direction);
        let ray = Ray { origin, direction, ..*ray };
        let (element, distance, weights) = match shape {
            Shape::TriangleMesh(facets) => facets.cast(&ray, search),
            Shape::Balls { centers, radius, tree } => ray.cast(tree, search, |at, best| {
                Some((ray.meet_ball(centers[at as usize], *radius, best)?, [0.0; 2]))
            }),
        }?;
        Some(Hit { distance, prop, element, weights })
    }

    /// The index of what was hit, unless that is an overlay.
    pub(super) fn thing(&self, hit: &Hit) -> Option<usize> {
        self.set.props[hit.prop as usize].thing
    }

    /// What the ray through a place in the image hit, as a point that moves with its surface.
    pub(super) fn anchor(&self, hit: &Hit, pixel: [f64; 2]) -> Anchor {
        let (prop, element) = (hit.prop as usize, hit.element as usize);
        let point = self.pinhole.back_project(pixel, hit.distance.into());
        let at = match &self.postures[prop] {
            PrimitivePose::Rigid(maps) => (maps[1] * point.push(1.0)).xyz(),
            PrimitivePose::Balls(centers) => point - Vec3::from(centers[element].map(f64::from)),
            _ => Vec3::new(hit.weights[0].into(), hit.weights[1].into(), 0.0),
        };
        Anchor { prop, element, at }
    }
}

/// With its maps to the world and back.
fn shape_of<'a>(form: &'a Form, posture: &PrimitivePose) -> Option<(Shape<'a>, [Mat4; 2])> {
    let in_place = [Mat4::identity(); 2];
    match (form, posture) {
        (Form::Rigid { facets, .. }, PrimitivePose::Rigid(maps)) => {
            Some((Shape::TriangleMesh(Cow::Borrowed(facets)), **maps))
        }
        (Form::Soft { facets, .. }, PrimitivePose::Soft([positions, normals])) => {
            Some((Shape::TriangleMesh(Cow::Owned(facets.deformed(positions, normals))), in_place))
        }
        (Form::Balls { radius, .. }, PrimitivePose::Balls(centers)) => {
            // Particles mix, so a tree that was only refitted would soon be useless.
            let centers: Vec<Vector> = centers.iter().copied().map(Vector::from).collect();
            let (radius, living) = (*radius as f32, centers.iter().enumerate());
            let leaves = living
                .filter(|(_, center)| center.is_finite())
                .map(|(at, center)| (at, Aabb::from_half_extents(*center, Vector::splat(radius))));
            let tree = Bvh::from_iter(BvhBuildStrategy::Ploc, leaves);
            Some((Shape::Balls { centers, radius, tree }, in_place))
        }
        _ => None,
    }
}

impl<'a> Placed<'a> {
    /// `None` if it is empty.
    fn new(shape: Shape<'a>, [map, back]: [Mat4; 2], origin: Vec3, look: Look) -> Option<Self> {
        let own = match &shape {
            Shape::TriangleMesh(facets) => facets.bounds(),
            Shape::Balls { tree, .. } => tree.root_aabb(),
        };
        let own = Bounds { min: from_engine(own.mins), max: from_engine(own.maxs) };
        let single = |map: Mat4| {
            let (linear, offset) = split(&map);
            let [x, y, z] = [0, 1, 2].map(|at| to_engine(linear.column(at).into()));
            (Matrix::from_cols(x, y, z), to_engine(offset))
        };
        let corners = own.corners().map(|corner| (map * corner.push(1.0)).xyz());
        let reach = Bounds::around(corners).size().norm() + (split(&map).1 - origin).norm();
        (own.min.x <= own.max.x).then(|| Placed {
            shape,
            outward: single(map.append_translation(&-origin)),
            inward: single(back.prepend_translation(&origin)),
            corners,
            look,
            slack: (5e-7 * reach) as f32,
        })
    }
}
