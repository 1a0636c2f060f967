//! Rigid bodies as convex pieces, and which pieces of two bodies may meet.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::glamx::{DAffine3, DQuat, DVec3};
use rapier3d::parry::math::Pose as SinglePose;
use rapier3d::parry::shape::{TriMesh, Triangle};

use super::broad_phase::BroadPhase;
use crate::math::{Bounds, Vec3};
use crate::mesh::{from_engine, to_engine};
use crate::model::{Body, Model};
use crate::sim::collision::{ConvexShape, pose_to_f64};
use crate::sim::engine::Engine;
use crate::sim::state::RigidState;

pub(super) struct CollisionShapes<'a> {
    list: Vec<BodyShape<'a>>,
    pub broad_phase: BroadPhase,
    /// How many of the engine's splits it has followed.
    splits: usize,
}

/// All of it is about the centre of mass.
struct BodyShape<'a> {
    pieces: Vec<(ConvexPiece<'a>, Aabb)>,
    mesh: Option<(DAffine3, &'a TriMesh)>,
    bounds: Aabb,
    arm: f64,
}

#[derive(Clone, Copy)]
pub(super) struct ConvexPiece<'a> {
    /// About its body's centre of mass.
    pub shape: ConvexShape<'a>,
    /// The most that a turn of one radian moves its surface. A ball's about its centre stays put.
    pub arm: f64,
    /// That of its shape, which for a hull takes time to find.
    pub thickness: f64,
    /// Its number among its body's pieces or triangles.
    pub index: u32,
}

pub(super) fn to_glam(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub(super) fn from_glam(vector: DVec3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

fn frame(state: &RigidState) -> DAffine3 {
    DAffine3::from_rotation_translation(
        DQuat::from_array(state.rotation.coords.into()),
        to_glam(state.center),
    )
}

fn pose_to_f32(pose: &DAffine3) -> SinglePose {
    SinglePose::from_parts(pose.translation.as_vec3(), DQuat::from_mat3(&pose.matrix3).as_quat())
}

impl<'a> ConvexPiece<'a> {
    #[inline]
    pub fn placed(&self, state: &RigidState) -> ConvexShape<'a> {
        self.shape.moved(&frame(state))
    }
}

impl<'a> BodyShape<'a> {
    /// Of one body, or of the shards of a fragment. Each comes with where the centre of mass is in its frame.
    fn new(bodies: impl IntoIterator<Item = (&'a Body, Vec3)>) -> BodyShape<'a> {
        let mut body_shape =
            BodyShape { pieces: Vec::new(), mesh: None, bounds: Aabb::new_invalid(), arm: 0.0 };
        let pieces = bodies
            .into_iter()
            .flat_map(|(body, center)| body.collision.0.iter().map(move |piece| (piece, center)));
        for ((offset, shape), center) in pieces {
            let origin = offset.translation.as_dvec3() - to_glam(center);
            let pose = DAffine3 { translation: origin, ..pose_to_f64(offset) };
            let bounds = shape.compute_aabb(&pose_to_f32(&pose));
            let farthest = bounds.mins.abs().max(bounds.maxs.abs()).length();
            let arm = if shape.as_ball().is_some() { origin.length() } else { farthest.into() };
            (body_shape.bounds, body_shape.arm) =
                (body_shape.bounds.merged(&bounds), body_shape.arm.max(arm));
            match shape.as_trimesh() {
                Some(mesh) => body_shape.mesh = Some((pose, mesh)),
                None => {
                    let shape =
                        ConvexShape::new(&*shape.0, &pose).expect("a body's pieces are convex");
                    let (thickness, index) = (shape.thickness(), body_shape.pieces.len() as u32);
                    body_shape.pieces.push((ConvexPiece { shape, arm, thickness, index }, bounds));
                }
            }
        }
        body_shape
    }

    fn for_each_in(&self, region: &Aabb, mut visit: impl FnMut(&ConvexPiece<'a>)) {
        self.pieces
            .iter()
            .filter(|entry| entry.1.intersects(region))
            .for_each(|entry| visit(&entry.0));
        if let Some((pose, mesh)) = self.mesh {
            for at in mesh.bvh().intersect_aabb(&region.transform_by(&pose_to_f32(&pose.inverse())))
            {
                let Triangle { a, b, c } = mesh.triangle(at);
                let corners = [a, b, c].map(|corner| pose.transform_point3(corner.as_dvec3()));
                let shape = ConvexShape::simplex(&corners);
                visit(&ConvexPiece { shape, arm: self.arm, thickness: f64::INFINITY, index: at });
            }
        }
    }
}

impl<'a> CollisionShapes<'a> {
    pub fn new(model: &'a Model) -> CollisionShapes<'a> {
        let list =
            model.bodies.iter().map(|body| BodyShape::new([(body, body.inertia.center)])).collect();
        CollisionShapes { list, broad_phase: BroadPhase::new(model.bodies.len()), splits: 0 }
    }

    /// Gives the fragments that have been made since the last call their shapes.
    pub fn follow_splits(&mut self, model: &'a Model, engine: &Engine) {
        for &[_, at] in &engine.splits()[self.splits..] {
            let center = engine.definition(at).center_in_whole();
            let shards = engine.shards_in(at).iter().map(|&shard| &model.bodies[shard]);
            self.list[at] =
                BodyShape::new(shards.map(|shard| (shard, center - shard.origin_in_whole())));
        }
        self.splits = engine.splits().len();
    }

    /// See [`ConvexPiece::arm`].
    pub fn arm(&self, at: usize) -> f64 {
        self.list[at].arm
    }

    /// The box around a body in some state. `None` if it has no shape.
    pub fn bounds(&self, at: usize, state: &RigidState) -> Option<Bounds> {
        let shape = &self.list[at];
        if shape.pieces.is_empty() && shape.mesh.is_none() {
            return None;
        }
        let (mut center, mut half) =
            (from_engine(shape.bounds.center()), from_engine(shape.bounds.half_extents()));
        if shape.arm > 0.0 {
            let axes = state.rotation.to_rotation_matrix().into_inner();
            (center, half) = (axes * center, axes.abs() * half);
        }
        Some(Bounds { min: state.center + center - half, max: state.center + center + half })
    }

    /// Visits each piece of a body whose box meets `region`, which is about its centre of mass.
    pub fn for_each_piece(&self, at: usize, region: &Aabb, visit: impl FnMut(&ConvexPiece<'a>)) {
        self.list[at].for_each_in(region, visit);
    }

    pub fn is_ball_on_a_piece(&self, bodies: [usize; 2]) -> bool {
        let shapes = bodies.map(|at| &self.list[at]);
        shapes.iter().all(|it| it.pieces.len() == 1) && shapes.iter().any(|it| it.arm == 0.0)
    }

    /// Files a body under the box that it sweeps from `state` to a centre at `end`, grown by `margin`.
    pub fn place(&mut self, at: usize, state: &RigidState, end: Vec3, margin: f64) {
        let Some(now) = self.bounds(at, state) else { return };
        let shift = end - state.center;
        let swept = now.union(Bounds { min: now.min + shift, max: now.max + shift });
        self.broad_phase.set(at, swept.grown(margin));
    }

    /// Visits each two pieces that may come within `margin` as the bodies go from the first `states`
    /// to the second. Together they turn by no more than `turn` on the way.
    pub fn for_each_pair(
        &self,
        bodies: [usize; 2],
        states: impl FnOnce() -> [[RigidState; 2]; 2],
        [turn, margin]: [f64; 2],
        mut visit: impl FnMut([&ConvexPiece; 2]),
    ) {
        let shapes = bodies.map(|at| &self.list[at]);
        if let ([(a, _)], [(b, _)]) = (&shapes[0].pieces[..], &shapes[1].pieces[..]) {
            return visit([a, b]);
        }
        let rank = |shape: &BodyShape| (shape.mesh.is_some(), shape.pieces.len());
        let host = usize::from(rank(shapes[1]) > rank(shapes[0]));
        let within_host =
            states().map(|states| frame(&states[host]).inverse() * frame(&states[1 - host]));
        // How far the path of a point bows away from its chord.
        let apart = within_host.map(|pose| pose.translation);
        let radius = shapes[1 - host].arm + apart[0].length().max(apart[1].length());
        let bow = (turn * (turn * radius + apart[0].distance(apart[1])) / 4.0).min(2.0 * radius);
        let grown = to_engine(Vec3::repeat(margin + bow + 1e-6 * radius));
        let is_still = within_host[0] == within_host[1];
        let visit_near = |guest: &ConvexPiece| {
            let from = guest.shape.corners(&within_host[0]);
            let to = if is_still { from } else { guest.shape.corners(&within_host[1]) };
            let region = Aabb::new(from[0].min(to[0]).as_vec3(), from[1].max(to[1]).as_vec3())
                .add_half_extents(grown);
            if region.intersects(&shapes[host].bounds) {
                shapes[host].for_each_in(&region, |piece| {
                    visit(if host == 0 { [piece, guest] } else { [guest, piece] })
                });
            }
        };
        shapes[1 - host].for_each_in(&shapes[1 - host].bounds, visit_near);
    }
}
