//! `placement`: random poses that overlap nothing, found by bounded trial with the exact shapes,
//! and poses along a curve.
//!
//! It runs before the rest of compiling. Each pose becomes two plain operators of its mutable, so
//! a resolved scene can hold them and bake the same again.

mod curve;
mod no_room;
mod placed_shape;
mod spatial_index;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use rand::RngExt;

use super::Files;
use super::names::{is_broken, unknown_name};
use crate::diag::{Diagnostic, Findings, Spanned};
use crate::math::{Bounds, Pose, Rotation, UpAxis, Vec3, pose, quaternion, turn};
use crate::property::Units;
use crate::random::{Generator, VariantKey, orientation};
use crate::scene::{
    Mutable, Named, Physics, PlacedPose, Placement, PlacementRotation, Placing, Poses, Scene,
};
use placed_shape::PlacedShape;
use spatial_index::SpatialIndex;

/// Tries for one body before the region counts as full.
const MAX_TRIES: usize = 2000;

struct Request<'a> {
    named: &'a Named,
    placement: &'a Spanned<Placement>,
    /// Turned by its own operators, at the origin.
    body: PlacedShape<'a>,
}

fn placement_of(named: &Named) -> Option<(&Spanned<Placement>, &Placing)> {
    match &named.mutable {
        Mutable::Geometry(geometry) => Some((geometry.placement.as_ref()?, &geometry.placing)),
        Mutable::SoftBody(soft) => Some((soft.placement.as_ref()?, &soft.placing)),
        _ => None,
    }
}

pub fn has_placement(scene: &Scene) -> bool {
    scene.mutables.iter().any(|named| placement_of(named).is_some())
}

/// The poses of another version of the scene, which stay wherever they still can.
pub struct EarlierPlacement<'a> {
    pub poses: &'a Poses,
    /// The mutables that are new, or differ in their shape or in where they are put.
    pub changed: HashSet<Arc<str>>,
}

impl EarlierPlacement<'_> {
    /// Puts the bodies that keep their poses in the index, and gives those poses.
    fn keep<'a>(
        &self,
        waiting: &mut Vec<Request<'a>>,
        index: &mut SpatialIndex<'a>,
        units: &Units,
    ) -> Poses {
        let (mut kept, mut left) = (Poses::new(), Vec::new());
        // Those that have not changed come first, so that it is a changed one that gives way.
        waiting.sort_by_key(|request| self.changed.contains(&request.named.name));
        for request in waiting.drain(..) {
            let Request { named, placement, body } = &request;
            let is_changed = self.changed.contains(&named.name);
            let stays =
                self.poses.get(&named.name).map(|pose| (pose, body.moved(&pose.pose(units))));
            let stays = stays.filter(|(_, placed)| {
                // A place on a curve owes nothing to chance, so it is found again.
                let Some(&[min, max]) = placement.region.as_deref() else { return false };
                let region = Bounds { min, max }.grown(1e-6);
                let is_inside = region.union(placed.bounds).size() == region.size();
                let mut others = index.near(placed.bounds.grown(placement.gap));
                let is_in_the_way = |other: &PlacedShape| {
                    let is_support =
                        placement.rest_on.as_ref().is_some_and(|name| other.named.is_called(name));
                    (is_changed || self.changed.contains(&other.named.name))
                        && (is_support || !placed.is_clear_of(other, placement.gap))
                };
                (!is_changed || is_inside && placement.rest_on.is_none())
                    && !others.any(is_in_the_way)
            });
            match stays {
                Some((pose, placed)) => {
                    kept.insert(named.name.clone(), *pose);
                    index.add(placed);
                }
                None => left.push(request),
            }
        }
        *waiting = left;
        kept
    }
}

/// The pose to put outside each placed mutable's own operators. `None` after a mistake.
pub fn place(
    scene: &Scene,
    key: VariantKey,
    earlier: Option<&EarlierPlacement>,
    files: Files,
    findings: &mut Findings,
) -> Option<Poses> {
    let up = scene.units.up_axis;
    let (mut spatial_index, mut waiting, mut is_valid) =
        (SpatialIndex::default(), Vec::new(), true);
    for named in &scene.mutables {
        if matches!(named.mutable, Mutable::Stage(_) | Mutable::Character(_)) {
            let (bodies, soft_bodies) = super::stage::bodies_alone(named, scene, key, files);
            soft_bodies
                .iter()
                .for_each(|body| spatial_index.add(PlacedShape::of_soft_body(named, body)));
            bodies.iter().for_each(|body| spatial_index.add(PlacedShape::of_body(named, body)));
        }
        // A shape that cannot be built is reported when it is compiled.
        match (PlacedShape::of(named, scene, files), placement_of(named)) {
            (Some(body), Some((placement, placing))) => {
                is_valid &= check(named, placement, placing, scene, findings).is_some();
                waiting.push(Request { named, placement, body });
            }
            (Some(body), None) => spatial_index.add(body),
            (None, _) => {}
        }
    }
    is_valid.then_some(())?;
    let mut poses = earlier
        .map_or_else(Poses::new, |it| it.keep(&mut waiting, &mut spatial_index, &scene.units));
    // The largest first, since they are the hardest to fit; then by name, not by order in the file.
    waiting
        .sort_by(|a, b| b.body.size.total_cmp(&a.body.size).then(a.named.name.cmp(&b.named.name)));
    // Those on a curve have no choice, so the others must give way to them.
    waiting.sort_by_key(|request| request.placement.curve.is_none());

    let (mut placed, mut waiting) = (Vec::new(), VecDeque::from(waiting));
    let mut unplaced = HashMap::new();
    for name in waiting.iter().flat_map(|request| request.named.names()) {
        *unplaced.entry(name).or_insert(0) += 1;
    }
    while !waiting.is_empty() {
        let next = next_ready(&waiting, &unplaced, findings)?;
        let request = waiting.remove(next)?;
        let Request { named, placement, body } = &request;
        let generator = &mut key.generator(&[&named.name, "/placement"]);
        let on_curve = match &placement.curve {
            Some(curve) => Some(curve::pose_on(
                curve,
                body,
                placement,
                (&spatial_index, up),
                generator,
                findings,
            )?),
            None => None,
        };
        let mut tries =
            (0..MAX_TRIES).map(|_| attempt(body, placement, &spatial_index, up, generator));
        // What rests on something is first set down where it was.
        let before = earlier
            .and_then(|it| it.poses.get(&named.name))
            .filter(|_| placement.rest_on.is_some());
        let in_place = before.map(|it| it.pose(&scene.units)).and_then(|it| {
            put_at(body, placement, &spatial_index, up, it.rotation, |_| it.translation.vector)
        });
        let Some(found) = on_curve.or(in_place).or_else(|| tries.find_map(|found| found)) else {
            return findings.fail(no_room::error(&request, &placed, &waiting, scene));
        };
        spatial_index.add(body.moved(&found));
        for name in named.names() {
            unplaced.entry(name).and_modify(|count| *count -= 1);
        }
        poses.insert(named.name.clone(), PlacedPose::new(&found, &scene.units));
        placed.push(request);
    }
    Some(poses)
}

/// The first request whose support, if it has one, already has its place. `unplaced` says how many
/// that answer to each name are still waiting.
fn next_ready(
    waiting: &VecDeque<Request>,
    unplaced: &HashMap<&str, usize>,
    findings: &mut Findings,
) -> Option<usize> {
    let is_ready = |request: &Request| match &request.placement.rest_on {
        Some(support) => unplaced.get(&*support.value).is_none_or(|&count| count == 0),
        None => true,
    };
    waiting.iter().position(is_ready).or_else(|| {
        let text =
            format!("`{}` rests on something that in turn rests on it", waiting[0].named.name);
        let error = Diagnostic::error(waiting[0].placement.origin, text);
        findings.fail(error.hint("let the lowest one rest on something that is not placed"))
    })
}

fn check(
    named: &Named,
    placement: &Spanned<Placement>,
    placing: &Placing,
    scene: &Scene,
    findings: &mut Findings,
) -> Option<()> {
    curve::check(placement, findings)?;
    if let Some(region) = placement.region.filter(|region| (region[1] - region[0]).min() < 0.0) {
        let error = Diagnostic::error(region.origin, "this region ends before it starts");
        return findings.fail(error.hint("write the least x, y and z first"));
    }
    let is_move =
        |op: &&crate::scene::Operator| op.transform.trs().pose.translation.vector != Vec3::zeros();
    if let Some(operator) = placing.transform_operators.iter().find(is_move) {
        let text =
            format!("`{}` has a `placement`, so `{}` cannot move it", named.name, operator.name);
        let key = if placement.curve.is_some() { "curve" } else { "region" };
        let hint = format!("move the `{key}` instead");
        return findings.fail(Diagnostic::error(operator.span, text).hint(hint));
    }
    if let Mutable::Geometry(geometry) = &named.mutable
        && let Some(animation) = &geometry.animation
    {
        let error =
            Diagnostic::error(animation.origin, "a placed body cannot follow an `animation`");
        return findings.fail(error.hint("draw its `translate` in place of `placement`"));
    }
    let Some(support) = &placement.rest_on else { return Some(()) };
    match scene.mutables.iter().find(|other| other.is_called(support)).map(|other| &other.mutable) {
        _ if is_broken(scene, support) => None,
        None if scene.removed.contains(&support.value) => Some(()),
        Some(other @ (Mutable::Geometry(_) | Mutable::SoftBody(_) | Mutable::Stage(_))) => {
            if falls(&named.mutable)
                && matches!(other, Mutable::Geometry(geometry) if !geometry.collides())
            {
                let text = format!(
                    "`{}` is only drawn, so `{}` will fall through it",
                    support.value, named.name
                );
                findings.push(
                    Diagnostic::warning(support.origin, text).hint("give it `physics: collision`"),
                );
            }
            Some(())
        }
        Some(_) => {
            let text = format!("nothing can rest on `{}`", support.value);
            findings
                .fail(Diagnostic::error(support.origin, text).hint("name a geometry or a cloth"))
        }
        None => {
            findings.fail(unknown_name(support, scene.mutables.iter().map(|other| &*other.name)))
        }
    }
}

fn falls(mutable: &Mutable) -> bool {
    match mutable {
        Mutable::Geometry(geometry) => {
            geometry.physics.is_some_and(|physics| *physics == Physics::Rigidbody)
        }
        _ => true,
    }
}

/// One random pose, if it is free.
fn attempt(
    body: &PlacedShape,
    placement: &Placement,
    spatial_index: &SpatialIndex,
    up: UpAxis,
    generator: &mut Generator,
) -> Option<Pose> {
    let Placement { rotation, rest_on, .. } = placement;
    let rotation = match rotation.unwrap_or(if rest_on.is_some() {
        PlacementRotation::Yaw
    } else {
        PlacementRotation::Uniform
    }) {
        PlacementRotation::Uniform => quaternion(orientation(generator)),
        PlacementRotation::Yaw => {
            turn(up.index(), std::f64::consts::TAU * generator.random::<f64>())
        }
        PlacementRotation::Fixed | PlacementRotation::Tangent => Rotation::identity(),
    };
    let draw =
        |free: &Bounds| free.min + free.size().map(|range| range * generator.random::<f64>());
    put_at(body, placement, spatial_index, up, rotation, draw)
}

/// Its pose, if that is free. `choose` picks a position, given the bounds of those that keep it in its region.
fn put_at(
    body: &PlacedShape,
    Placement { region, gap, rest_on, .. }: &Placement,
    spatial_index: &SpatialIndex,
    up: UpAxis,
    rotation: Rotation,
    choose: impl FnOnce(&Bounds) -> Vec3,
) -> Option<Pose> {
    let region = region.as_ref()?;
    let turned = body.bounds_at(&pose(Vec3::zeros(), rotation));
    let free = Bounds { min: region[0] - turned.min, max: region[1] - turned.max };
    if free.size().min() < -1e-9 {
        return None;
    }
    let mut position = choose(&free);
    let is_support =
        |other: &&PlacedShape| rest_on.as_ref().is_some_and(|name| other.named.is_called(name));
    if rest_on.is_some() {
        let axis = up.index();
        // From a little above the region, so that a region exactly as tall as the body works.
        let lift = 1e-3 * body.size;
        position[axis] = free.max[axis] + lift;
        let held = body.moved(&pose(position, rotation));
        let most = free.size()[axis] + 2.0 * lift;
        let mut swept = held.bounds.grown(lift);
        swept.min[axis] -= most;
        position[axis] -=
            held.drop_onto(spatial_index.near(swept).filter(is_support), -up.vector(), most)?;
        position[axis] = position[axis].max(free.min[axis]).min(free.max[axis]);
    }
    let placed = body.moved(&pose(position, rotation));
    let mut others =
        spatial_index.near(placed.bounds.grown(*gap)).filter(|other| !is_support(other));
    others.all(|other| placed.is_clear_of(other, *gap)).then_some(pose(position, rotation))
}
