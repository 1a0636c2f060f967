//! The engine's bodies during one step, as particles see them: convex pieces that move and can be pushed.

use std::sync::{Arc, OnceLock};

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{PointQuery, PointQueryWithLocation};
use rapier3d::parry::shape::Triangle;

use crate::math::{Bounds, Mat3, Pose, Vec3, place};
use crate::mesh::{SHEET_THICKNESS, from_engine, to_engine, to_engine_pose};
use crate::model::{Body, Contact};
use crate::sim::broad_phase::rounded;
use crate::sim::engine::Engine;
use crate::sim::state::RigidState;

/// Where everything was when the step began.
pub(super) struct ObstaclesAtStepStart {
    /// By body. `None` for one that is not there.
    poses: Vec<Option<Pose>>,
    points: Vec<Vec<Vec3>>,
}

pub(super) struct Obstacles<'a> {
    pub list: Vec<Obstacle<'a>>,
    tree: Bvh,
}

pub(super) struct Obstacle<'a> {
    /// All that it covers during the step.
    pub bounds: Bounds,
    pub contact: Contact,
    /// Particles can push it.
    pub is_movable: bool,
    was_pushed: bool,
    kind: ObstacleKind<'a>,
}

enum ObstacleKind<'a> {
    Rigid(RigidObstacle<'a>),
    Soft(SoftObstacle),
}

struct RigidObstacle<'a> {
    body: &'a Body,
    /// What stands for `body` if it is the first of several shards.
    fragment: Option<Arc<Body>>,
    index: usize,
    pose: Pose,
    /// Takes a point that rode on it from the start of the step to the end.
    carry: Pose,
    velocity: Vec3,
    spin: Vec3,
    inverse_mass: f64,
    inverse_inertia: Mat3,
}

struct SoftObstacle {
    index: usize,
    before: Vec<Vec3>,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    inverse_masses: Vec<f64>,
    /// A length of rope has its last corner twice.
    triangles: Vec<[u32; 3]>,
    thickness: f64,
    /// Built only if a particle comes near.
    tree: OnceLock<Bvh>,
}

/// The nearest point of one convex piece to some point.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoint {
    pub piece: usize,
    pub point: Vec3,
    /// Out of the piece.
    pub normal: Vec3,
    /// Negative inside.
    pub distance: f64,
}

impl<'a> Obstacles<'a> {
    /// Those whose boxes meet a region, each with its index, in no particular order.
    pub fn near(&self, region: Bounds, mut visit: impl FnMut(usize, &Obstacle<'a>)) {
        for at in self.tree.intersect_aabb(&rounded(&region)).map(|at| at as usize) {
            if self.list[at].bounds.meets(&region) {
                visit(at, &self.list[at]);
            }
        }
    }

    pub fn before_step(engine: &Engine) -> ObstaclesAtStepStart {
        let poses =
            engine.bodies().iter().enumerate().map(|(at, rigid)| {
                rigid.is_present.then(|| rigid.state.pose(engine.definition(at)))
            });
        ObstaclesAtStepStart {
            poses: poses.collect(),
            points: engine.soft_bodies().map(|(_, soft)| soft.positions()).collect(),
        }
    }

    /// Hands the engine the velocities that particles changed.
    pub fn apply_impulses(self, engine: &mut Engine) {
        for obstacle in self.list.into_iter().filter(|obstacle| obstacle.was_pushed) {
            match obstacle.kind {
                ObstacleKind::Rigid(RigidObstacle { index, velocity, spin, .. }) => {
                    let state = RigidState {
                        velocity,
                        angular_velocity: spin,
                        ..engine.bodies()[index].state
                    };
                    engine.set_state(index, state, true);
                }
                ObstacleKind::Soft(soft) => {
                    engine.set_soft_velocities(soft.index, &soft.velocities)
                }
            }
        }
        engine.commit();
    }
}

impl ObstaclesAtStepStart {
    pub fn after_step<'a>(self, engine: &Engine<'a>) -> Obstacles<'a> {
        let rigid = engine.present_bodies().map(|(index, simulated)| {
            let body = engine.definition(index);
            let before = self.poses[index].unwrap_or_else(|| simulated.start.pose(body));
            let pose = simulated.state.pose(body);
            let is_movable = simulated.mass.inverse_mass > 0.0;
            let axes = pose.rotation.to_rotation_matrix();
            let inverse =
                body.inertia.tensor.try_inverse().filter(|_| is_movable).unwrap_or_default();
            let rigid = RigidObstacle {
                body: &engine.model.bodies[index],
                fragment: engine.changed_definition(index),
                index,
                pose,
                carry: pose * before.inverse(),
                velocity: simulated.state.velocity,
                spin: simulated.state.angular_velocity,
                inverse_mass: if is_movable { 1.0 / body.inertia.mass } else { 0.0 },
                inverse_inertia: axes * inverse * axes.transpose(),
            };
            let bounds = body.bounds(&pose).union(body.bounds(&before)).grown(SHEET_THICKNESS);
            Obstacle {
                bounds,
                contact: body.contact,
                is_movable,
                was_pushed: false,
                kind: ObstacleKind::Rigid(rigid),
            }
        });
        let soft = engine.soft_bodies().zip(self.points).map(|((index, view), mut before)| {
            let body = view.body();
            // What tore in this step was where its parent was.
            for &parent in &view.parents()[before.len()..] {
                before.push(before[parent as usize]);
            }
            let segments = view.segments().iter().map(|&[a, b]| [a, b, b]);
            let soft = SoftObstacle {
                index,
                before,
                positions: view.positions(),
                velocities: view.velocities(),
                inverse_masses: view.inverse_masses(),
                triangles: view.triangles().iter().copied().chain(segments).collect(),
                thickness: body.layout.particle_radius,
                tree: OnceLock::new(),
            };
            let bounds = Bounds::around(soft.before.iter().chain(&soft.positions).copied())
                .grown(soft.thickness);
            Obstacle {
                bounds,
                contact: body.contact,
                is_movable: true,
                was_pushed: false,
                kind: ObstacleKind::Soft(soft),
            }
        });
        let list = Vec::from_iter(rigid.chain(soft));
        let leaf = |obstacle: &Obstacle| {
            let leaf = rounded(&obstacle.bounds);
            let is_finite = leaf.mins.is_finite() && leaf.maxs.is_finite();
            if is_finite { leaf } else { rounded(&Bounds::around([Vec3::zeros()])) }
        };
        let leaves = Vec::from_iter(list.iter().map(leaf));
        Obstacles { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves), list }
    }
}

impl Obstacle<'_> {
    /// Calls `visit` with each convex piece that may lie within `region`.
    pub fn pieces_near(&self, region: &Bounds, visit: impl FnMut(usize)) {
        match &self.kind {
            ObstacleKind::Rigid(rigid) => match rigid.body().collision.triangles() {
                Some((offset, mesh)) => {
                    let local = to_aabb(region)
                        .transform_by(&(to_engine_pose(&rigid.pose) * *offset).inverse());
                    mesh.bvh().intersect_aabb(&local).map(|piece| piece as usize).for_each(visit);
                }
                None => (0..rigid.body().collision.0.len()).for_each(visit),
            },
            ObstacleKind::Soft(soft) => {
                let tree = soft.tree.get_or_init(|| soft.build_tree());
                tree.intersect_aabb(&to_aabb(region)).map(|piece| piece as usize).for_each(visit);
            }
        }
    }

    /// Where a point would end the step if it rode on the piece.
    pub fn carried(&self, piece: usize, point: Vec3) -> Vec3 {
        match &self.kind {
            ObstacleKind::Rigid(rigid) => place(&rigid.carry, point),
            ObstacleKind::Soft(soft) => {
                let weights = soft.weights(&soft.before, piece, point);
                point
                    + weights
                        .iter()
                        .map(|&(at, w)| (soft.positions[at] - soft.before[at]) * w)
                        .sum::<Vec3>()
            }
        }
    }

    /// The piece's nearest point to `from`, at the end of the step.
    pub fn closest_point(&self, piece: usize, from: Vec3) -> Option<ClosestPoint> {
        let (point, sign, thickness) = match &self.kind {
            ObstacleKind::Rigid(rigid) => {
                let local = to_engine(rigid.pose.inverse_transform_point(&from.into()).coords);
                let (nearest, is_solid) = match rigid.body().collision.triangles() {
                    Some((offset, mesh)) => {
                        (mesh.triangle(piece as u32).project_point(offset, local, false), false)
                    }
                    None => {
                        let (offset, shape) = &rigid.body().collision.0[piece];
                        (shape.project_point(offset, local, false), true)
                    }
                };
                // The very centre of a ball has no nearest point.
                if !nearest.point.is_finite() {
                    return None;
                }
                (
                    place(&rigid.pose, from_engine(nearest.point)),
                    if nearest.is_inside && is_solid { -1.0 } else { 1.0 },
                    0.0,
                )
            }
            ObstacleKind::Soft(soft) => {
                let weights = soft.weights(&soft.positions, piece, from);
                (
                    weights.iter().map(|&(at, weight)| soft.positions[at] * weight).sum(),
                    1.0,
                    soft.thickness,
                )
            }
        };
        let normal = (from - point).try_normalize(1e-12)? * sign;
        Some(ClosestPoint {
            piece,
            point,
            normal,
            distance: (from - point).norm() * sign - thickness,
        })
    }

    pub fn velocity_at(&self, closest: &ClosestPoint) -> Vec3 {
        match &self.kind {
            ObstacleKind::Rigid(rigid) => rigid.velocity + rigid.spin.cross(&rigid.lever(closest)),
            ObstacleKind::Soft(soft) => {
                soft.shares(closest).iter().map(|&(at, w)| soft.velocities[at] * w).sum()
            }
        }
    }

    /// The change in that velocity, along `direction`, from a unit impulse along it.
    pub fn inverse_mass_along(&self, closest: &ClosestPoint, direction: Vec3) -> f64 {
        match &self.kind {
            ObstacleKind::Rigid(rigid) => {
                let moment = rigid.lever(closest).cross(&direction);
                rigid.inverse_mass + moment.dot(&(rigid.inverse_inertia * moment))
            }
            ObstacleKind::Soft(soft) => {
                soft.shares(closest).iter().map(|&(at, w)| soft.inverse_masses[at] * w * w).sum()
            }
        }
    }

    pub fn push(&mut self, closest: &ClosestPoint, impulse: Vec3) {
        self.was_pushed |= self.is_movable;
        match &mut self.kind {
            ObstacleKind::Rigid(rigid) => {
                rigid.velocity += impulse * rigid.inverse_mass;
                rigid.spin += rigid.inverse_inertia * rigid.lever(closest).cross(&impulse);
            }
            ObstacleKind::Soft(soft) => {
                for (at, weight) in soft.shares(closest) {
                    soft.velocities[at] += impulse * (weight * soft.inverse_masses[at]);
                }
            }
        }
    }
}

impl RigidObstacle<'_> {
    fn body(&self) -> &Body {
        self.fragment.as_deref().unwrap_or(self.body)
    }

    fn lever(&self, closest: &ClosestPoint) -> Vec3 {
        closest.point - place(&self.pose, self.body().inertia.center)
    }
}

impl SoftObstacle {
    fn build_tree(&self) -> Bvh {
        let leaf = |triangle: &[u32; 3]| {
            let corners = triangle
                .iter()
                .flat_map(|&at| [self.before[at as usize], self.positions[at as usize]]);
            to_aabb(&Bounds::around(corners).grown(self.thickness))
        };
        Bvh::from_leaves(
            BvhBuildStrategy::Binned,
            &self.triangles.iter().map(leaf).collect::<Vec<_>>(),
        )
    }

    fn shares(&self, closest: &ClosestPoint) -> [(usize, f64); 3] {
        self.weights(&self.positions, closest.piece, closest.point)
    }

    /// The corners of a triangle, each with its weight in the triangle's nearest point to `point`.
    fn weights(&self, positions: &[Vec3], triangle: usize, point: Vec3) -> [(usize, f64); 3] {
        let corners = self.triangles[triangle].map(|at| at as usize);
        let [a, b, c] = corners.map(|at| to_engine(positions[at] - point));
        if corners[1] == corners[2] {
            let share =
                f64::from((a.dot(a - b) / a.distance_squared(b).max(1e-30)).clamp(0.0, 1.0));
            return [(corners[0], 1.0 - share), (corners[1], share), (corners[2], 0.0)];
        }
        let (_, location) = Triangle::new(a, b, c)
            .project_local_point_and_get_location(to_engine(Vec3::zeros()), true);
        let weights = location.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3]).map(f64::from);
        let sum: f64 = weights.iter().sum();
        [0, 1, 2].map(|at| (corners[at], weights[at] / sum))
    }
}

fn to_aabb(bounds: &Bounds) -> Aabb {
    Aabb::new(to_engine(bounds.min), to_engine(bounds.max))
}
