//! What each node of a glTF stage is to be, from its keys and those of its ancestors.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use super::{NodeStage, extras};
use crate::asset::imported::{Geometry, MeshInstance, Posture, TransformSamples};
use crate::diag::{Diagnostic, Findings};
use crate::math::Mat4;
use crate::model::stage::deforming::may_be_character;
use crate::model::stage::overrides::{Overrides, no_keys, with_entry};
use crate::model::stage::properties::authored;
use crate::model::{Motion, body};
use crate::property::{Group, Layout, same_word};
use crate::scene::{self, BodyProperties, CharacterSkin, Labels, Look, Named, Physics, Trs};
use crate::yaml::Node;

/// Writers and readers of scene files go down a hierarchy by recursion.
const MAX_DEPTH: usize = 256;
/// What a child that collides by itself takes from its parent, besides looks and labels.
const CONTACT_KEYS: [&str; 7] = [
    "friction",
    "rolling_friction",
    "spinning_friction",
    "restitution",
    "layers",
    "mask",
    "concave",
];

pub(super) struct Plan<'a> {
    pub node: usize,
    /// Its name, and all its keys.
    pub named: Named,
    /// The indices of other plans.
    pub parent: Option<usize>,
    pub carrier: Option<usize>,
    /// The same, even if it has physics of its own.
    pub moved_by: Option<usize>,
    /// `None` if it has nothing to draw.
    pub instance: Option<&'a MeshInstance>,
    /// It is on a carrier, and is a part of its collider.
    pub adds_to_carrier: bool,
    /// Its world transform at the start, the one that gives its shape its size, and those that it
    /// goes through. They are in the file's coordinates, with any move of an ancestor's in them.
    pub world: Mat4,
    pub sized: Mat4,
    pub path: TransformSamples,
    /// That move, and the same with its own.
    pub moves: [Mat4; 2],
    pub kind: Kind,
    /// The nearest of itself and its ancestors that does not follow the file's animation.
    held: Option<usize>,
    /// All its keys, with those that only pass through it to its children.
    keys: Node,
}

pub(super) enum Kind {
    Rigid(Box<RigidPlan>),
    Character,
    Soft,
    /// Its keys have a mistake.
    Broken,
}

pub(super) struct RigidPlan {
    pub properties: BodyProperties,
    /// Where the scene puts it, if not where the file does.
    pub start: Option<Trs>,
    pub motion: Option<Motion>,
}

impl RigidPlan {
    pub fn physics(&self) -> Option<Physics> {
        self.properties.physics.map(|physics| *physics)
    }
}

impl Plan<'_> {
    /// Whether the scene gives it no physics, place or motion.
    pub fn is_bare(&self) -> bool {
        matches!(&self.kind, Kind::Rigid(rigid) if rigid.start.is_none() && rigid.physics() != Some(Physics::Rigidbody))
    }

    pub fn is_concave(&self) -> bool {
        matches!(&self.kind, Kind::Rigid(rigid) if rigid.properties.concave)
    }

    /// Its world transform at the start, with the scene's own move of it too.
    pub fn moved_world(&self) -> Mat4 {
        self.moves[1] * self.moves[0].try_inverse().unwrap_or_default() * self.world
    }

    /// Whether what lies under it moves with it, in ways that the file does not know.
    fn carries(&self) -> bool {
        matches!(&self.kind, Kind::Rigid(rigid) if rigid.motion.is_some() || rigid.physics() == Some(Physics::Rigidbody))
    }
}

fn is_look_or_label(key: &str) -> bool {
    static LAYOUT: LazyLock<Layout> = LazyLock::new(|| Look::layout().including(Labels::layout()));
    LAYOUT.declares(key)
}

fn only(keys: &Node, is_kept: impl Fn(&str) -> bool) -> Node {
    Node::map(keys.entries().iter().filter(|entry| is_kept(&entry.key)).cloned(), keys.origin)
}

impl<'a> NodeStage<'a> {
    /// One for each node, parents first. A joint of a skeleton has none, unless something hangs from it.
    pub(super) fn plans(&self, order: &[usize], findings: &mut Findings) -> Option<Vec<Plan<'a>>> {
        let file = &*self.placed.stage;
        let instances: HashMap<usize, &MeshInstance> =
            file.instances.iter().map(|it| (it.node, it)).collect();
        let nodes = self.kept_nodes(order, findings)?;
        let (names, paths) =
            (self.names(&nodes), Vec::from_iter(nodes.iter().map(|&at| file.path_of(at))));
        let aliases =
            (0..nodes.len()).map(|at| [&*names[at], &paths[at], &file.nodes[nodes[at]].name]);
        let overrides = Overrides::new(self.keys, &Vec::from_iter(aliases), findings);
        let (mut plans, mut places) = (Vec::new(), HashMap::new());
        for (at, (&node, name)) in nodes.iter().zip(&names).enumerate() {
            let read = |extras| {
                extras::keys_in(extras, (name, &self.keys.path), self.context.scene, findings)
            };
            let own = overrides.of(at, file.extras.get(&node).map_or_else(no_keys, read), findings);
            let named = Named { name: name.clone(), keys: own, ..self.named.clone() };
            let parent = file.nodes[node].parent.map(|parent| places[&parent]);
            plans.push(self.plan(
                (node, instances.get(&node).copied()),
                named,
                parent,
                &plans,
                findings,
            ));
            places.insert(node, at);
        }
        Some(plans)
    }

    fn kept_nodes(&self, order: &[usize], findings: &mut Findings) -> Option<Vec<usize>> {
        let file = &*self.placed.stage;
        if order.iter().any(|&node| file.ancestors(node).nth(MAX_DEPTH).is_some()) {
            let text =
                format!("the nodes of `{}` are nested over {MAX_DEPTH} deep", self.keys.path.value);
            return findings.fail(
                Diagnostic::error(self.keys.path.origin, text).hint("use it with `subtype: mesh`"),
            );
        }
        let mut is_kept = vec![true; file.nodes.len()];
        file.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| is_kept[joint] = false);
        let devices =
            file.cameras.iter().map(|it| it.node).chain(file.lights.iter().map(|it| it.node));
        file.instances
            .iter()
            .map(|it| it.node)
            .chain(devices)
            .for_each(|node| is_kept[node] = true);
        for &node in order.iter().rev() {
            if let Some(parent) = file.nodes[node].parent.filter(|_| is_kept[node]) {
                is_kept[parent] = true;
            }
        }
        Some(order.iter().copied().filter(|&node| is_kept[node]).collect())
    }

    /// A node's own name if nothing else has it. Otherwise its index in the file follows.
    fn names(&self, nodes: &[usize]) -> Vec<Arc<str>> {
        let own =
            |node: usize| format!("{}{}", self.placed.prefix, self.placed.stage.nodes[node].name);
        let mutables = self.context.scene.mutables.iter().flat_map(Named::names);
        let mutables = mutables.filter(|name| name.starts_with(&self.placed.prefix));
        let mut uses: HashMap<String, usize> = mutables.map(|name| (name.to_owned(), 1)).collect();
        nodes.iter().for_each(|&node| *uses.entry(own(node)).or_default() += 1);
        let mut taken: HashSet<String> = uses.keys().cloned().collect();
        let name = |&node: &usize| {
            let is_unnamed = self.placed.stage.nodes[node].name.is_empty();
            if uses[&own(node)] == 1 && !is_unnamed {
                return own(node).into();
            }
            let mut name = format!("{}{}_{node}", own(node), if is_unnamed { "node" } else { "" });
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            name.into()
        };
        nodes.iter().map(name).collect()
    }

    /// The keys of `named` are the node's own.
    fn plan(
        &self,
        (node, instance): (usize, Option<&'a MeshInstance>),
        mut named: Named,
        parent: Option<usize>,
        plans: &[Plan],
        findings: &mut Findings,
    ) -> Plan<'a> {
        let (above, own) = (parent.map(|at| &plans[at]), named.keys.clone());
        let is_inherited = |key: &str| {
            is_look_or_label(key)
                || CONTACT_KEYS.contains(&key)
                || key == "physics"
                    && above.is_some_and(|it| it.keys.get(key).is_some_and(Node::is_none))
        };
        let inherited = above.map_or_else(no_keys, |above| only(&above.keys, is_inherited));
        let keys =
            own.entries().iter().fold(inherited, |all, entry| with_entry(&all, entry, own.origin));
        let held = above.and_then(|above| above.held);
        let moved = above.map_or(Mat4::identity(), |above| above.moves[1]);
        let world = moved * self.playback.world(node, Posture::at(0.0));
        let path =
            self.playback.path(node, held).into_iter().map(|(time, world)| (time, moved * world));
        let path = Vec::from_iter(path);
        let size = |world: &Mat4| world.determinant().abs();
        let largest = || {
            path.iter().map(|it| it.1).fold(world, |a, b| if size(&b) > size(&a) { b } else { a })
        };
        let sized = if size(&world) > 0.0 { world } else { largest() };
        let has_physics = own.get("physics").is_some_and(|physics| !physics.is_none());
        let instance = instance.filter(|it| {
            let Geometry::Mesh(mesh) = it.geometry else { return true };
            let mut submeshes = self.placed.stage.meshes[mesh].submeshes.iter();
            size(&sized) > 0.0
                && (it.is_visible || has_physics)
                && submeshes.any(|it| !it.surface.triangles.is_empty())
        });
        let moved_by =
            parent.and_then(|at| if plans[at].carries() { Some(at) } else { plans[at].carrier });
        let carrier = moved_by.filter(|_| !has_physics);
        // What it has no use for is not a mistake, if it only passes that on.
        let with_own = |is_used: &dyn Fn(&str) -> bool| {
            only(&keys, |key| is_used(key) || own.get(key).is_some())
        };
        let is_soft =
            own.get("physics").and_then(Node::text).is_some_and(|word| same_word(word, "softbody"));
        let is_drawn_only = keys.get("physics").is_some_and(Node::is_none);
        let mut plan = Plan {
            adds_to_carrier: carrier.is_some() && !is_drawn_only && path.is_empty(),
            named: named.clone(),
            moves: [moved; 2],
            kind: Kind::Broken,
            keys: keys.clone(),
            node,
            parent,
            carrier,
            moved_by,
            instance,
            world,
            sized,
            path,
            held,
        };
        if instance.is_some() && is_soft {
            (plan.named.keys, plan.kind) = (with_own(&is_look_or_label), Kind::Soft);
        } else if instance.is_some_and(|it| self.playback.deforms(it)) && may_be_character(&keys) {
            let layout = CharacterSkin::layout();
            (plan.named.keys, plan.kind) =
                (with_own(&|key| key == "physics" || layout.declares(key)), Kind::Character);
        } else if is_soft {
            let error = Diagnostic::error(
                named.place_of(&["physics"]),
                format!("`{}` has no mesh to make soft", named.name),
            );
            findings.push(error.hint("name the node that has the mesh"));
        } else {
            let collides = carrier.is_none() && !is_drawn_only;
            named.keys = with_own(&|key| collides || !CONTACT_KEYS.contains(&key));
            plan.named = named;
            self.plan_rigid(&mut plan, findings);
        }
        plan
    }

    fn plan_rigid(&self, plan: &mut Plan, findings: &mut Findings) -> Option<()> {
        let (named, scene) = (&plan.named, self.context.scene);
        let mut properties = scene::read_overrides(&named.keys, scene, findings)?;
        let is_written = named.keys.get("physics").is_some();
        let moves = !plan.path.is_empty() || properties.animation.is_some();
        if !is_written && plan.carrier.is_none() && (moves || plan.instance.is_some()) {
            properties.physics =
                Some(authored(if moves { Physics::Kinematic } else { Physics::Collision }));
        }
        let physics = properties.physics.map(|physics| *physics);
        let passes_on = plan.instance.is_none() && plan.carrier.is_none();
        body::check_unused_keys(
            &properties,
            physics.or(passes_on.then_some(Physics::Collision)),
            findings,
        );
        let motion = body::animation(&properties, physics, false, &self.context.clock, findings);
        let motion = motion.map_err(|error| findings.push(*error)).ok()?;
        let authored = self.placed.pose(&(self.placed.map * plan.world));
        let is_placed = named.keys.get("transform_operators").is_some();
        let start =
            motion.as_ref().map(|it| it.at(0.0)).or(is_placed.then(|| properties.placing.trs()));
        if let Some(Trs { pose, scale }) = start {
            let moved = pose.to_homogeneous()
                * Mat4::new_nonuniform_scaling(&scale)
                * authored.inverse().to_homogeneous();
            let to_file = self.placed.map.try_inverse().unwrap_or_default();
            plan.moves[1] = to_file * moved * self.placed.map * plan.moves[0];
        }
        if start.is_some()
            || is_written && matches!(physics, Some(Physics::Rigidbody | Physics::Collision))
        {
            let follows_it_first = start.is_none() && properties.release.is_some();
            if !follows_it_first && !std::mem::take(&mut plan.path).is_empty() {
                let text = format!("`{}` does not follow the animation in its file", named.name);
                let hint = "for that, give it a `release`, or remove its `physics`, operators and `animation`";
                findings.push(Diagnostic::note(named.place_of(&["physics"]), text).hint(hint));
            }
            plan.held = Some(plan.node);
        }
        if motion.is_some() {
            (plan.carrier, plan.adds_to_carrier) = (None, false);
        }
        plan.kind = Kind::Rigid(Box::new(RigidPlan { properties, start, motion }));
        Some(())
    }
}
