//! Where a body of the model is now, whether it moves by itself, rides on another or is a shard.

use crate::math::{Pose, Vec3, place};
use crate::model::Role;
use crate::sim::engine::Engine;
use crate::sim::state::RigidState;

pub(in crate::sim) struct RecordedBodyState {
    pub pose: Pose,
    /// That of the centre of mass.
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// What is recorded of a body at `time`, which is now. One that was removed stays where it was.
pub(in crate::sim) fn body_state(engine: &Engine, at: usize, time: f64) -> RecordedBodyState {
    let body = &engine.model.bodies[at];
    if body.shard.is_some() {
        let (fragment, of) = (
            unmounted_state(engine, engine.fragment_of(at), time),
            engine.definition(engine.fragment_of(at)),
        );
        let pose = fragment.pose * Pose::from(body.origin_in_whole() - of.origin_in_whole());
        let lever = place(&pose, body.inertia.center) - place(&fragment.pose, of.inertia.center);
        return RecordedBodyState {
            pose,
            velocity: fragment.velocity + fragment.angular_velocity.cross(&lever),
            ..fragment
        };
    }
    let own = unmounted_state(engine, at, time);
    let Some(carrier) = body.mount.carrier else { return own };
    let (under, carrier) = (unmounted_state(engine, carrier, time), &engine.model.bodies[carrier]);
    let moved = under.pose / carrier.pose;
    let pose = moved * own.pose;
    let lever = place(&pose, body.inertia.center) - place(&under.pose, carrier.inertia.center);
    RecordedBodyState {
        pose,
        velocity: under.velocity + under.angular_velocity.cross(&lever) + moved * own.velocity,
        angular_velocity: under.angular_velocity + moved * own.angular_velocity,
    }
}

/// The same without what it has from riding on another.
fn unmounted_state(engine: &Engine, at: usize, time: f64) -> RecordedBodyState {
    let (body, rigid) = (engine.definition(at), &engine.bodies()[at]);
    let motion_at =
        |time: f64| body.motion.as_ref().map_or(body.pose, |motion| motion.at(time).pose);
    let still =
        |pose| RecordedBodyState { pose, velocity: Vec3::zeros(), angular_velocity: Vec3::zeros() };
    match (body.role, rigid.removed_at) {
        (Role::Dynamic(_), _) => {
            let RigidState { velocity, angular_velocity, .. } = rigid.state;
            RecordedBodyState { pose: rigid.state.pose(body), velocity, angular_velocity }
        }
        (_, Some(time)) => still(motion_at(time)),
        _ if body.motion.is_none() => still(body.pose),
        _ => {
            // Forward, so that at a keyframe it is the velocity that begins there.
            const INSTANT: f64 = 1e-6;
            let [now, next] = [time, time + INSTANT].map(motion_at);
            let moved = place(&next, body.inertia.center) - place(&now, body.inertia.center);
            let turned = (next.rotation / now.rotation).scaled_axis();
            RecordedBodyState {
                pose: now,
                velocity: moved / INSTANT,
                angular_velocity: turned / INSTANT,
            }
        }
    }
}

/// Its position and velocity. That of a body that has broken is that of all its shards.
pub(in crate::sim) fn center_of_mass(engine: &Engine, at: usize, time: f64) -> [Vec3; 2] {
    let (bodies, shards) = (&engine.model.bodies, engine.model.shards_of(at));
    let own = |at: usize| {
        let state = body_state(engine, at, time);
        [place(&state.pose, bodies[at].inertia.center), state.velocity]
    };
    if shards.is_empty() || engine.fragment_of(shards.start) == at {
        return own(at);
    }
    shards.fold([Vec3::zeros(); 2], |[center, velocity], shard| {
        let (share, [position, speed]) =
            (bodies[shard].inertia.mass / bodies[at].inertia.mass, own(shard));
        [center + position * share, velocity + speed * share]
    })
}
