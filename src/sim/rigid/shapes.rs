//! Rigid bodies as convex pieces, and which pieces of two bodies may meet.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::glamx::{DAffine3, DQuat, DVec3};
use rapier3d::parry::math::Pose as SinglePose;
use rapier3d::parry::shape::{Shape, TriMesh, Triangle};

use super::broad_phase::BroadPhase;
use crate::math::{Bounds, Vec3};
use crate::mesh::{from_engine, to_engine};
use crate::model::{Body, Model};
use crate::sim::collision::{Convex, widened};
use crate::sim::state::State;

pub(super) struct Shapes<'a> {
    list: Vec<BodyShape<'a>>,
    pub broad_phase: BroadPhase,
}

/// All of it is about the centre of mass.
struct BodyShape<'a> {
    pieces: Vec<(Piece<'a>, Aabb)>,
    mesh: Option<(DAffine3, &'a TriMesh)>,
    bounds: Aabb,
    arm: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    form: Form<'a>,
    pose: DAffine3,
    /// The most that a turn of one radian moves its surface. A ball's about its centre stays put.
    pub arm: f64,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    Solid(&'a dyn Shape),
    Triangle(Triangle),
}

pub(super) fn to_glam(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub(super) fn from_glam(vector: DVec3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

fn frame(state: &State) -> DAffine3 {
    DAffine3::from_rotation_translation(
        DQuat::from_array(state.rotation.coords.into()),
        to_glam(state.center),
    )
}

fn single(pose: &DAffine3) -> SinglePose {
    SinglePose::from_parts(pose.translation.as_vec3(), DQuat::from_mat3(&pose.matrix3).as_quat())
}

impl Piece<'_> {
    fn shape(&self) -> &dyn Shape {
        match &self.form {
            Form::Solid(shape) => *shape,
            Form::Triangle(triangle) => triangle,
        }
    }

    pub fn placed(&self, state: &State) -> Convex<'_> {
        Convex::new(self.shape(), &(frame(state) * self.pose)).expect("a body's pieces are convex")
    }
}

impl<'a> BodyShape<'a> {
    fn new(body: &'a Body) -> BodyShape<'a> {
        let mut own =
            BodyShape { pieces: Vec::new(), mesh: None, bounds: Aabb::new_invalid(), arm: 0.0 };
        for (offset, shape) in &body.collision.0 {
            let origin = offset.translation.as_dvec3() - to_glam(body.inertia.center);
            let pose = DAffine3 { translation: origin, ..widened(offset) };
            let bounds = shape.compute_aabb(&single(&pose));
            let farthest = bounds.mins.abs().max(bounds.maxs.abs()).length();
            let arm = if shape.as_ball().is_some() { origin.length() } else { farthest.into() };
            (own.bounds, own.arm) = (own.bounds.merged(&bounds), own.arm.max(arm));
            match shape.as_trimesh() {
                Some(mesh) => own.mesh = Some((pose, mesh)),
                None => {
                    own.pieces.push((Piece { form: Form::Solid(&*shape.0), pose, arm }, bounds))
                }
            }
        }
        own
    }

    fn for_each_in(&self, region: &Aabb, mut visit: impl FnMut(&Piece)) {
        self.pieces.iter().filter(|own| own.1.intersects(region)).for_each(|own| visit(&own.0));
        if let Some((pose, mesh)) = self.mesh {
            for at in mesh.bvh().intersect_aabb(&region.transform_by(&single(&pose.inverse()))) {
                visit(&Piece { form: Form::Triangle(mesh.triangle(at)), pose, arm: self.arm });
            }
        }
    }
}

impl<'a> Shapes<'a> {
    pub fn new(model: &'a Model) -> Shapes<'a> {
        let list = model.bodies.iter().map(BodyShape::new).collect();
        Shapes { list, broad_phase: BroadPhase::new(model.bodies.len()) }
    }

    /// See [`Piece::arm`].
    pub fn arm(&self, at: usize) -> f64 {
        self.list[at].arm
    }

    /// Whether each is one convex piece.
    pub fn are_single(&self, bodies: [usize; 2]) -> bool {
        bodies.iter().all(|&at| self.list[at].pieces.len() == 1)
    }

    pub fn is_ball_on_a_piece(&self, bodies: [usize; 2]) -> bool {
        self.are_single(bodies) && bodies.iter().any(|&at| self.list[at].arm == 0.0)
    }

    /// Files a body under the box that it sweeps from `state` to a centre at `end`, grown by `margin`.
    pub fn place(&mut self, at: usize, state: &State, end: Vec3, margin: f64) {
        let own = &self.list[at];
        if own.pieces.is_empty() && own.mesh.is_none() {
            return;
        }
        let (mut center, mut half) =
            (from_engine(own.bounds.center()), from_engine(own.bounds.half_extents()));
        if own.arm > 0.0 {
            let axes = state.rotation.to_rotation_matrix().into_inner();
            (center, half) = (axes * center, axes.abs() * half);
        }
        let (low, high) =
            (state.center.inf(&end) + center - half, state.center.sup(&end) + center + half);
        self.broad_phase.set(at, Bounds { min: low, max: high }.grown(margin));
    }

    /// Visits each two pieces that may come within `margin` as the bodies go from the first `states`
    /// to the second. Together they turn by no more than `turn` on the way.
    pub fn for_each_pair(
        &self,
        bodies: [usize; 2],
        states: impl FnOnce() -> [[State; 2]; 2],
        [turn, margin]: [f64; 2],
        mut visit: impl FnMut([&Piece; 2]),
    ) {
        let shapes = bodies.map(|at| &self.list[at]);
        if let ([(a, _)], [(b, _)]) = (&shapes[0].pieces[..], &shapes[1].pieces[..]) {
            return visit([a, b]);
        }
        let rank = |own: &BodyShape| (own.mesh.is_some(), own.pieces.len());
        let host = usize::from(rank(shapes[1]) > rank(shapes[0]));
        let within_host = states().map(|own| frame(&own[host]).inverse() * frame(&own[1 - host]));
        // How far the path of a point bows away from its chord.
        let apart = within_host.map(|own| own.translation);
        let radius = shapes[1 - host].arm + apart[0].length().max(apart[1].length());
        let bow = (turn * (turn * radius + apart[0].distance(apart[1])) / 4.0).min(2.0 * radius);
        let grown = to_engine(Vec3::repeat(margin + bow + 1e-6 * radius));
        let visit_near = |guest: &Piece| {
            let [from, to] =
                within_host.map(|own| guest.shape().compute_aabb(&single(&(own * guest.pose))));
            let region = from.merged(&to).add_half_extents(grown);
            if region.intersects(&shapes[host].bounds) {
                shapes[host].for_each_in(&region, |own| {
                    visit(if host == 0 { [own, guest] } else { [guest, own] })
                });
            }
        };
        shapes[1 - host].for_each_in(&shapes[1 - host].bounds, visit_near);
    }
}
