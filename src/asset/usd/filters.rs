//! Collision groups and filtered pairs.

use super::Reader;
use super::prim::Prim;

impl Reader<'_> {
    pub(super) fn add_filtered_pairs(&mut self, prim: &Prim) {
        let [filtering, others] =
            [vec![prim.path().to_owned()], prim.targets("physics:filteredPairs")]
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
        let is_under = |inner: &str| {
            inner
                .strip_prefix(path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || path == "/")
        };
        let under =
            (0..self.builder.scene.bodies.len()).filter(|&at| is_under(&self.body_paths[at]));
        from.other(path)
            .and_then(|prim| self.rigid_body_above(&prim))
            .into_iter()
            .chain(under)
            .collect()
    }

    fn bodies_in(&self, from: &Prim, paths: &[String]) -> Vec<usize> {
        paths.iter().flat_map(|path| self.bodies_at(from, path)).collect()
    }

    fn members(&self, group: &Prim) -> Vec<usize> {
        // For each body, the longest path that names it decides.
        let mut verdicts = std::collections::BTreeMap::new();
        for (list, is_out) in [("includes", false), ("excludes", true)] {
            for path in group.targets(&format!("collection:colliders:{list}")) {
                for at in self.bodies_at(group, &path) {
                    let verdict = verdicts.entry(at).or_insert((0, true));
                    *verdict = (path.len(), is_out).max(*verdict);
                }
            }
        }
        verdicts.into_iter().filter(|(_, (_, is_out))| !is_out).map(|(at, _)| at).collect()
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
