//! PointInstancer: each instance as prims of its own, under the instancer.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::prim::{Prim, is_at_or_under};
use crate::math::{Mat4, Vec3, quaternion};

/// Each instance becomes a body, with a transform for each time that it is sampled at.
const MAX_INSTANCED_PRIMS: usize = 20_000;
const MAX_MOVING_INSTANCES: usize = 1000;
const TRANSFORMS: [&str; 4] = ["positions", "orientations", "orientationsf", "scales"];

pub(super) struct Instancer<'a> {
    pub prim: Prim<'a>,
    /// Empty if its instances stay where they start.
    times: Vec<f64>,
    /// Of all its instances, by the bits of a time code.
    transforms: RefCell<HashMap<u64, Vec<Mat4>>>,
    /// Linear, and angular in degrees a second.
    velocities: [Vec<f64>; 2],
}

pub(super) struct PointInstance<'a> {
    pub instancer: Rc<Instancer<'a>>,
    pub index: usize,
    id: f64,
    /// The path of its prototype, and the one that stands for that in this instance.
    pub prototype: String,
    pub path: String,
}

/// Appends the prims of an instancer's instances, depth first. `count` is of those added so far.
pub(super) fn expand<'a>(prim: &Prim<'a>, prims: &mut Vec<Prim<'a>>, count: &mut usize) {
    let is_itself = |outer: &Prim| outer.authored_path() == prim.authored_path();
    if std::iter::successors(prim.instancer(), |outer| outer.instancer()).any(is_itself) {
        return prim.fail("an instancer is part of its own prototype");
    }
    let indices = prim.numbers("protoIndices").unwrap_or_default();
    let (before, counted) = (prims.len(), *count);
    if indices.len() <= MAX_INSTANCED_PRIMS {
        for root in instances(prim, &indices) {
            add_tree(root, prims, count);
        }
    }
    if indices.len().max(*count) > MAX_INSTANCED_PRIMS {
        prim.omit(format!("instancers are left out past {MAX_INSTANCED_PRIMS} prims in all"));
        prims.truncate(before);
        // An instancer within another leaves the count, so that the outer one stops too.
        if prim.instancer().is_none() {
            *count = counted;
        }
    }
}

fn add_tree<'a>(prim: Prim<'a>, prims: &mut Vec<Prim<'a>>, count: &mut usize) {
    if *count > MAX_INSTANCED_PRIMS || !prim.is_active() {
        return;
    }
    *count += 1;
    prims.push(prim.clone());
    if prim.kind() == "PointInstancer" {
        return expand(&prim, prims, count);
    }
    for child in prim.children().into_iter().filter(Prim::is_def) {
        add_tree(child, prims, count);
    }
}

/// The root of each instance that is active.
fn instances<'a>(prim: &Prim<'a>, indices: &[f64]) -> Vec<Prim<'a>> {
    let prototypes: Vec<_> = prim.targets("prototypes").iter().map(|at| prim.other(at)).collect();
    let ids = prim.numbers("ids").unwrap_or_default();
    let inactive: HashSet<i64> = prim.inactive_ids().into_iter().collect();
    let instancer = Rc::new(Instancer::new(prim, indices.len()));
    if instancer.transforms_now(prim.time).len() != indices.len() {
        prim.fail("`positions` and `protoIndices` differ in length");
        return Vec::new();
    }
    let instance = |(index, &which): (usize, &f64)| {
        let id = ids.get(index).copied().unwrap_or(index as f64);
        let Some(Some(prototype)) = prototypes.get(which as usize).filter(|_| which >= 0.0) else {
            prim.omit("instances whose prototype is not in the stage are left out");
            return None;
        };
        let instance = PointInstance {
            instancer: instancer.clone(),
            index,
            id,
            prototype: prototype.authored_path().to_owned(),
            path: format!("{}/{}_{index}", prim.path(), prototype.name()),
        };
        (!inactive.contains(&(id as i64))).then(|| prototype.as_root_of(instance))
    };
    indices.iter().enumerate().filter_map(instance).collect()
}

impl<'a> Instancer<'a> {
    fn new(prim: &Prim<'a>, count: usize) -> Instancer<'a> {
        let mut times: Vec<f64> =
            TRANSFORMS.iter().flat_map(|name| prim.sample_times(name)).collect();
        // An index then stands for another instance at each time.
        let is_renumbered = prim.varies("protoIndices") || prim.varies("ids");
        if TRANSFORMS.iter().any(|name| prim.varies(name))
            && (is_renumbered || count > MAX_MOVING_INSTANCES)
        {
            prim.omit_from_stage(format!(
                "the motion of instances that come and go, or number over {MAX_MOVING_INSTANCES},"
            ));
            times.clear();
        }
        let velocities =
            ["velocities", "angularVelocities"].map(|name| prim.numbers(name).unwrap_or_default());
        Instancer { prim: prim.clone(), times, transforms: RefCell::default(), velocities }
    }

    fn transforms_now(&self, time: f64) -> Vec<Mat4> {
        let prim = self.prim.at(time);
        let [positions, halves, floats, scales] =
            TRANSFORMS.map(|name| prim.numbers(name).unwrap_or_default());
        let turns = if floats.is_empty() { halves } else { floats };
        let transform = |(at, &position): (usize, &[f64; 3])| {
            let turn = turns.as_chunks().0.get(at).filter(|parts| **parts != [0.0; 4]);
            let scale = scales.as_chunks().0.get(at).copied().unwrap_or([1.0; 3]);
            Mat4::new_translation(&Vec3::from(position))
                * turn.map_or(Mat4::identity(), |&parts| quaternion(parts).to_homogeneous())
                * Mat4::new_nonuniform_scaling(&Vec3::from(scale))
        };
        positions.as_chunks().0.iter().enumerate().map(transform).collect()
    }
}

impl PointInstance<'_> {
    /// The path that a prim of its prototype has in it.
    pub fn path_of(&self, authored: &str) -> Option<String> {
        is_at_or_under(authored, &self.prototype)
            .then(|| format!("{}{}", self.path, &authored[self.prototype.len()..]))
    }

    /// From its prototype's parent to the instancer.
    pub fn transform(&self, time: f64) -> Mat4 {
        let instancer = &*self.instancer;
        let time = if instancer.times.is_empty() { instancer.prim.time } else { time };
        let mut known = instancer.transforms.borrow_mut();
        let all = known.entry(time.to_bits()).or_insert_with(|| instancer.transforms_now(time));
        all.get(self.index).copied().unwrap_or_else(|| {
            instancer.prim.fail("`positions` and `protoIndices` differ in length");
            Mat4::identity()
        })
    }

    pub fn motion_times(&self) -> &[f64] {
        &self.instancer.times
    }

    pub fn is_hidden(&self, time: f64) -> bool {
        self.instancer
            .prim
            .at(time)
            .numbers("invisibleIds")
            .is_some_and(|ids| ids.contains(&self.id))
    }

    /// Linear and angular, in the instancer's space, where it has them.
    pub fn velocities(&self) -> [Option<Vec3>; 2] {
        let of = |all: &Vec<f64>| Some(Vec3::from(*all.as_chunks::<3>().0.get(self.index)?));
        self.instancer.velocities.each_ref().map(of)
    }
}
