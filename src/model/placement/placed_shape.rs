//! A shape at a pose, with the distance queries and shape casts that placement needs.

use std::cell::OnceCell;
use std::rc::Rc;

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::math::Pose as EnginePose;
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};
use rapier3d::parry::shape::Shape;

use crate::math::{Bounds, Mat3, Pose, Vec3, pose};
use crate::mesh::{
    Collision, Primitive, SHEET_THICKNESS, Solid, from_engine, to_engine, to_engine_pose,
};
use crate::model::shape::{Sizer, approximation, bounds_of};
use crate::model::{Body, Files, Motion, SoftBody, SoftLayout, soft_geometry};
use crate::scene::{Mutable, Named, Scene};

#[derive(Clone)]
pub(super) struct PlacedShape<'a> {
    pub named: &'a Named,
    /// The diagonal of its bounds before it is placed.
    pub size: f64,
    /// Its collision shape is built when it is first needed, as a full region ends the search early.
    shape: Rc<(Vec<Solid>, OnceCell<Collision>)>,
    pose: Pose,
    pub bounds: Bounds,
}

impl<'a> PlacedShape<'a> {
    /// A body of a stage, under the stage's name.
    pub fn of_body(named: &'a Named, body: &Body) -> PlacedShape<'a> {
        let (solids, bounds) = (body.solids().cloned().collect(), body.bounds(&body.pose));
        let shape = Rc::new((solids, body.collision.clone().into()));
        PlacedShape { named, size: bounds.size().norm(), shape, pose: body.pose, bounds }
    }

    /// The box around a character in its first pose, or around a soft body of a stage.
    pub fn of_soft_body(named: &'a Named, body: &SoftBody) -> PlacedShape<'a> {
        let bounds =
            body.character.as_ref().map_or(body.bounds(), |it| Bounds::around(it.positions(0.0)));
        let bounds = bounds.grown(SHEET_THICKNESS);
        let solid =
            Solid::new(Primitive::Cube, Mat3::from_diagonal(&bounds.size()), bounds.center());
        let shape = Rc::new((vec![solid], OnceCell::new()));
        PlacedShape { named, size: bounds.size().norm(), shape, pose: Pose::identity(), bounds }
    }

    /// A geometry or soft body where its operators put it.
    pub fn of(named: &'a Named, scene: &Scene, files: Files) -> Option<PlacedShape<'a>> {
        let (solids, pose): (Vec<Solid>, Pose) = match &named.mutable {
            Mutable::Geometry(geometry) => {
                let tracks = geometry.animation.as_ref().map_or(&[][..], |a| &a.operators.0);
                let start = Motion::new(&geometry.placing, tracks).at(0.0);
                let sizer = Sizer::new(named, scene, files, start.scale).sheared_like(geometry);
                let pieces = sizer.pieces(&geometry.shape, approximation(geometry)).ok()?;
                (pieces.into_iter().map(|piece| piece.solid).collect(), start.pose)
            }
            Mutable::SoftBody(soft) => {
                let start = Motion::new(&soft.placing, &soft.animation.operators.0).at(0.0);
                let solid = match &named.geometry {
                    // So that it gets the pose that it would get as a rigid body.
                    Some(geometry) => {
                        soft_geometry::solid(named, geometry, soft, scene, files).ok()?
                    }
                    None => SoftLayout::of(named, soft, scene, files).ok()?.hull(),
                };
                (vec![solid], start.pose)
            }
            _ => return None,
        };
        let bounds = bounds_of(&solids, &pose);
        Some(PlacedShape {
            named,
            size: bounds.size().norm(),
            shape: Rc::new((solids, OnceCell::new())),
            pose,
            bounds,
        })
    }

    pub fn bounds_at(&self, outer: &Pose) -> Bounds {
        bounds_of(&self.shape.0, &(outer * self.pose))
    }

    pub fn moved(&self, outer: &Pose) -> PlacedShape<'a> {
        PlacedShape { pose: outer * self.pose, bounds: self.bounds_at(outer), ..self.clone() }
    }

    /// Its convex pieces, measured from `origin` so that `f32` keeps its precision there.
    fn pieces(&self, origin: Vec3) -> impl Iterator<Item = (EnginePose, &dyn Shape)> {
        let body = to_engine_pose(&pose(self.pose.translation.vector - origin, self.pose.rotation));
        let (solids, collision) = &*self.shape;
        // One that is too thin to collide is reported when it is compiled.
        let build = || Collision::of(solids, SHEET_THICKNESS).unwrap_or_default();
        collision.get_or_init(build).0.iter().map(move |(local, shape)| (body * *local, &*shape.0))
    }

    /// Each of its pieces with each of `other`'s.
    fn pairs<'s>(
        &'s self,
        other: &'s PlacedShape,
    ) -> impl Iterator<Item = [(EnginePose, &'s dyn Shape); 2]> {
        let origin = self.bounds.center();
        self.pieces(origin).flat_map(move |piece| {
            other.pieces(origin).map(move |other_piece| [piece, other_piece])
        })
    }

    pub fn is_clear_of(&self, other: &PlacedShape, gap: f64) -> bool {
        // Bounds are exact, so by them two things may just touch. The distance query needs a margin.
        if !self.bounds.grown(gap - 1e-9).meets(&other.bounds) {
            return true;
        }
        let (gap, origin) = (gap + 1e-4 * self.size, self.bounds.center());
        // Most pairs of pieces are far apart, which their boxes show for much less.
        let reach = (gap + 1e-2 * self.size) as f32;
        let others: Vec<_> =
            other.pieces(origin).map(|(at, shape)| (at, shape, shape.compute_aabb(&at))).collect();
        self.pieces(origin).all(|(a, a_shape)| {
            let around = a_shape.compute_aabb(&a).loosened(reach);
            others.iter().filter(|(.., aabb)| aabb.intersects(&around)).all(|(b, b_shape, _)| {
                query::distance(&a, a_shape, b, *b_shape)
                    .is_ok_and(|apart| f64::from(apart.distance) > gap)
            })
        })
    }

    /// How far it sinks along `down` until it rests on one of `supports`.
    ///
    /// `None` if that is farther than `most`, if it starts inside one, or if it would land with
    /// its middle over an edge and so tip off.
    pub fn drop_onto<'s>(
        &self,
        supports: impl Iterator<Item = &'s PlacedShape<'s>>,
        down: Vec3,
        most: f64,
    ) -> Option<f64> {
        let options = ShapeCastOptions::with_max_time_of_impact(most as f32);
        let (fall, still) = (to_engine(down), to_engine(Vec3::zeros()));
        let mut first: Option<(f64, Vec3, &PlacedShape)> = None;
        for support in supports {
            for [(a, a_shape), (b, b_shape)] in self.pairs(support) {
                let Some(hit) =
                    query::cast_shapes(&a, fall, a_shape, &b, still, b_shape, options).ok()?
                else {
                    continue;
                };
                let distance = f64::from(hit.time_of_impact);
                if first.is_none_or(|(nearest, ..)| distance < nearest) {
                    first = Some((distance, from_engine(b.rotation * hit.normal2), support));
                }
            }
        }
        let (distance, normal, support) = first.filter(|&(distance, ..)| distance > 0.0)?;
        let height = self.bounds.size().dot(&down).abs();
        let below = (distance + height / 2.0 + 0.5 * self.size) as f32;
        let downward = Ray::new(still, fall);
        let mut pieces = support.pieces(self.bounds.center());
        let is_over =
            pieces.any(|(at, shape)| shape.cast_ray(&at, &downward, below, true).is_some());
        (is_over && normal.dot(&down) < -0.5).then_some(distance)
    }
}
