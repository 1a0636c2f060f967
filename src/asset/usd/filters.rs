//! Collision groups and filtered pairs.

use super::Reader;
use super::prim::{Prim, is_at_or_under};

/// A filter holds for the whole body.
const PART_OF_A_BODY: &str = "filtering the collisions of only some shapes of a body";

impl Reader<'_> {
    pub(super) fn add_filtered_pairs(&mut self, prim: &Prim) {
        let [filtering, others] =
            [vec![prim.authored_path().to_owned()], prim.targets("physics:filteredPairs")]
                .map(|paths| self.bodies_in(prim, &paths));
        filtering.into_iter().for_each(|at| {
            self.builder.scene.bodies[at].filter.avoids.push(prim.path().to_owned())
        });
        others.into_iter().for_each(|at| {
            self.builder.scene.bodies[at].filter.groups.push(prim.path().to_owned())
        });
    }

    /// The bodies at or under a path, or the body that it is part of.
    fn bodies_at(&self, from: &Prim, path: &str) -> Vec<usize> {
        let Some(top) = from.other(path) else { return Vec::new() };
        let bodies = 0..self.body_prims.len();
        let under = bodies.filter(|&at| is_at_or_under(self.body_prims[at].path(), top.path()));
        let above = self.rigid_body_above(&top);
        let is_outside = |collider: &Prim| !is_at_or_under(collider.path(), top.path());
        if above.is_some_and(|at| self.body_colliders[at].iter().any(is_outside)) {
            top.omit_from_stage(PART_OF_A_BODY);
        }
        above.into_iter().chain(under).collect()
    }

    fn bodies_in(&self, from: &Prim, paths: &[String]) -> Vec<usize> {
        paths.iter().flat_map(|path| self.bodies_at(from, path)).collect()
    }

    fn members(&self, group: &Prim) -> Vec<usize> {
        let is_member = |&at: &usize| {
            let colliders = &self.body_colliders[at];
            let inside =
                colliders.iter().filter(|shape| group.collects("colliders", shape)).count();
            if 0 < inside && inside < colliders.len() {
                self.body_prims[at].omit_from_stage(PART_OF_A_BODY);
            }
            inside > 0 || group.collects("colliders", &self.body_prims[at])
        };
        (0..self.body_prims.len()).filter(is_member).collect()
    }

    pub(super) fn add_group(&mut self, group: &Prim, all: &[Prim]) {
        // Groups with one merge name are one group.
        let name = |group: &Prim| {
            group
                .text("physics:mergeGroup")
                .filter(|name| !name.is_empty())
                .unwrap_or(group.path().to_owned())
        };
        let twins = all
            .iter()
            .filter(|other| other.kind() == "PhysicsCollisionGroup" && name(other) == name(group));
        let listed: Vec<Prim> = twins
            .flat_map(|twin| twin.targets("physics:filteredGroups"))
            .filter_map(|path| group.other(&path))
            .collect();
        let mut avoids: Vec<String> = listed.iter().map(name).collect();
        if group.flag("physics:invertFilteredGroups") == Some(true) {
            let (met, rest) = (
                listed.iter().flat_map(|other| self.members(other)).collect::<Vec<_>>(),
                format!("{} avoids", group.path()),
            );
            let others = self
                .builder
                .scene
                .bodies
                .iter_mut()
                .enumerate()
                .filter(|(at, _)| !met.contains(at));
            others.for_each(|(_, body)| body.filter.groups.push(rest.clone()));
            avoids = vec![rest];
        }
        for at in self.members(group) {
            self.builder.scene.bodies[at].filter.groups.push(name(group));
            self.builder.scene.bodies[at].filter.avoids.extend(avoids.iter().cloned());
        }
    }
}
