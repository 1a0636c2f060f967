//! The nodes of a glTF stage as bodies, cameras and lights.
//!
//! glTF does not say what a body is, so that follows from `extras` and `overrides`. Every node is a
//! body of its own, with its name and its pose. One that rides on another is only drawn, and that
//! other has its shape as a hidden part.

mod extras;
mod plan;

use std::collections::HashMap;
use std::sync::Arc;

use super::deforming::StageMesh;
use super::{PlacedStage, StageMatter, bodies, cameras_and_lights, samples};
use crate::asset::FlattenedScene;
use crate::asset::imported::{Geometry, MeshInstance, Playback, Posture};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Mat4, Pose, signed_like, split};
use crate::mesh::Approximation;
use crate::model::body::BodySource;
use crate::model::names::Item;
use crate::model::shape::{Piece, Sizer, mesh_primitive};
use crate::model::{
    Body, Built, CameraOrLight, Context, Device, Motion, Mount, SoftBody, UsedFiles, body,
};
use crate::scene::{self, Named, Physics, Trs};
use plan::{Kind, Plan, RigidPlan};

pub(super) struct NodeStage<'a> {
    pub named: &'a Named,
    pub keys: &'a scene::Stage,
    pub placed: &'a PlacedStage,
    pub playback: Playback,
    pub context: Context<'a>,
}

/// A body's name, its path in the file, and what it became.
pub(super) type Outcome = (Arc<str>, String, Option<Item>);

impl NodeStage<'_> {
    /// Adds the bodies of the nodes in `order` to `matter`.
    pub fn compile(
        &self,
        order: &[usize],
        matter: &mut StageMatter,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Option<(Vec<Outcome>, Vec<CameraOrLight>)> {
        let (plans, pose) = (self.plans(order, findings)?, self.playback.pose(Posture::at(0.0)));
        let (mut riders, mut is_parent) = (vec![Vec::new(); plans.len()], vec![false; plans.len()]);
        for plan in &plans {
            plan.parent.into_iter().for_each(|parent| is_parent[parent] = true);
            let adds = plan.adds_to_carrier && matches!(plan.kind, Kind::Rigid(_));
            plan.carrier.filter(|_| adds).into_iter().for_each(|at| riders[at].push(plan));
        }
        let mut devices = self.devices(findings);
        let (mut outcomes, mut mounted, mut body_of) =
            (Vec::new(), Vec::new(), vec![None; plans.len()]);
        for (at, plan) in plans.iter().enumerate() {
            let mut ancestors = std::iter::successors(plan.parent, |&at| plans[at].parent);
            let mount = Mount {
                parent: ancestors.find_map(|at| body_of[at]),
                carrier: plan.carrier.and_then(|at| body_of[at]),
            };
            let own = devices.remove(&plan.node).unwrap_or_default();
            if own.len() == 1 && !is_parent[at] && plan.instance.is_none() && plan.is_bare() {
                let (name, place) =
                    ((plan.named.name.clone(), self.named.span), (plan.world, &plan.path));
                mounted.extend(own.into_iter().map(|it| {
                    cameras_and_lights::mounted(self.placed, name.clone(), it, place, mount)
                }));
                continue;
            }
            let carrier =
                plans[at].moved_by.and_then(|at| body_of[at]).map(|at| &matter.bodies[at]);
            let free_carrier = carrier.filter(|it| it.is_dynamic()).map(|it| it.name.clone());
            let mesh = plan.instance.map(|instance| StageMesh {
                named: &plan.named,
                placed: self.placed,
                path: &self.keys.path,
                instance,
                map: self.placed.map * plan.moves[0],
                carried: carrier.and_then(|it| Some(it.motion.as_ref()?.since_start())),
            });
            let item = match (&plan.kind, mesh) {
                (Kind::Rigid(rigid), _) => {
                    self.body(plan, rigid, (&riders[at], &pose), used, findings).map(|body| {
                        body_of[at] = Some(matter.bodies.len());
                        matter.add_body(Body { mount, ..body })
                    })
                }
                (Kind::Character | Kind::Soft, Some(mesh)) => self
                    .soft_body(plan, (mesh, &pose), free_carrier, used, findings)
                    .map(|body| matter.add_soft_body(body)),
                (Kind::Broken, _) | (_, None) => None,
            };
            for device in own {
                let suffix = if matches!(device, Device::Camera(_)) { "camera" } else { "light" };
                let name = (format!("{}_{suffix}", plan.named.name).into(), self.named.span);
                // It rides on its node's body, from wherever that starts.
                let mount = body_of[at]
                    .map_or(mount, |body| Mount { parent: Some(body), carrier: Some(body) });
                let world = plan.moved_world();
                mounted.push(cameras_and_lights::mounted(
                    self.placed,
                    name,
                    device,
                    (world, &Vec::new()),
                    mount,
                ));
            }
            outcomes.push((plan.named.name.clone(), self.placed.stage.path_of(plan.node), item));
        }
        Some((outcomes, mounted))
    }

    /// A character or a soft body, whose pins follow what it lies under. They cannot follow
    /// `free_carrier`, which is the name of a rigid body above it.
    fn soft_body(
        &self,
        plan: &Plan,
        (mesh, pose): (StageMesh, &[Mat4]),
        free_carrier: Option<Arc<str>>,
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Option<SoftBody> {
        let is_character = matches!(plan.kind, Kind::Character);
        let mut body = match is_character {
            true => mesh.character(&self.playback, self.context, used, findings)?,
            false => mesh.soft_body(pose, self.context, used, findings)?,
        };
        if body.pins.values().all(|pins| pins.is_empty()) {
            return Some(body);
        }
        if let Some(carrier) = free_carrier {
            let (what, hint) = match is_character {
                true => (
                    "is a character",
                    format!("take it out from under `{carrier}`, or animate that in the file"),
                ),
                false => (
                    "has pins",
                    format!("write `attach: {{to: {carrier}, region: ...}}` in their place"),
                ),
            };
            let text = format!(
                "`{}` {what}, so it cannot ride on `{carrier}`, which moves freely",
                plan.named.name
            );
            return findings.fail(Diagnostic::error(self.named.span, text).hint(hint));
        }
        if !is_character && body.motion.is_none() {
            let unscaled = |world: &Mat4| Trs { pose: self.placed.pose(world), ..Trs::identity() };
            let own =
                (!plan.path.is_empty()).then(|| samples::track(self.placed, &plan.path, unscaled));
            let motions = mesh.carried.into_iter().chain(own);
            body.motion = motions.reduce(|outer, inner| Motion([outer.0, inner.0].concat()));
        }
        Some(body)
    }

    /// By node.
    fn devices(&self, findings: &mut Findings) -> HashMap<usize, Vec<Device>> {
        let (file, width) = (&self.placed.stage, self.context.scene.settings.screen.screen_width);
        let cameras = file
            .cameras
            .iter()
            .map(|it| (it.node, cameras_and_lights::camera(self.placed, it, width)));
        let lights = file
            .lights
            .iter()
            .map(|it| (it.node, cameras_and_lights::light(it, self.keys, findings)));
        let mut devices: HashMap<usize, Vec<Device>> = HashMap::new();
        cameras
            .chain(lights)
            .for_each(|(node, device)| devices.entry(node).or_default().push(device));
        devices
    }

    /// `pose` has the world transform of each of the file's nodes at the start.
    fn body(
        &self,
        plan: &Plan,
        rigid: &RigidPlan,
        (riders, pose): (&[&Plan], &[Mat4]),
        used: &mut UsedFiles,
        findings: &mut Findings,
    ) -> Option<Body> {
        let (placed, named, physics) = (self.placed, &plan.named, rigid.physics());
        let authored = placed.pose(&(placed.map * plan.sized));
        let mut start = rigid
            .start
            .unwrap_or(Trs { pose: placed.pose(&(placed.map * plan.world)), ..Trs::identity() });
        let mut motion = rigid.motion.clone();
        if !plan.path.is_empty() {
            let collides = physics.is_some() && plan.instance.is_some();
            let sampled =
                samples::motion_along(named, placed, (&plan.path, &plan.sized), collides, findings);
            start.pose.rotation = signed_like(start.pose.rotation, &sampled.at(0.0).pose.rotation);
            motion = Some(sampled);
        }
        body::check_position(named, &start, findings)?;
        let is_rescaled = motion.as_ref().is_some_and(|motion| motion.changes_scale());
        let scale = if is_rescaled { Trs::identity().scale } else { start.scale };
        let sizer = Sizer::new(named, self.context.scene, self.context.files, scale);
        let approximation = |of: &Plan| match physics {
            None | Some(Physics::Collision) => Approximation::Exact,
            Some(_) if rigid.properties.concave || of.is_concave() => Approximation::Pieces,
            Some(_) => Approximation::Hull,
        };
        let to_body = authored.inverse().to_homogeneous() * placed.map;
        let own = plan.instance.map(|it| {
            self.piece((plan, it), (to_body * plan.sized, pose), approximation(plan), &sizer)
        });
        // A rider's transform has the scene's move of this body in it, and its pose and scale do too.
        let unmoved = plan.moves[0] * plan.moves[1].try_inverse().unwrap_or_default();
        let hidden = riders.iter().filter(|_| physics.is_some()).filter_map(|&rider| {
            let piece = self.piece(
                (rider, rider.instance?),
                (to_body * unmoved * rider.moved_world(), pose),
                approximation(rider),
                &sizer,
            );
            Some(piece.map(|piece| Piece { is_drawn: false, ..piece }))
        });
        let pieces: Built<Vec<Piece>> = own.into_iter().chain(hidden).collect();
        let mut pieces = pieces.map_err(|error| findings.push(*error)).ok()?;
        if pieces.is_empty() && physics == Some(Physics::Rigidbody) {
            let text = format!(
                "`{}` cannot be a rigid body, since no mesh is on it or rides on it",
                named.name
            );
            return findings.fail(
                Diagnostic::error(named.place_of(&["physics"]), text)
                    .hint("name the node that has the mesh"),
            );
        }
        if pieces.is_empty() {
            pieces.push(bodies::stand_in(&sizer).map_err(|error| findings.push(*error)).ok()?);
        }
        let class = Some(&*placed.stage.nodes[plan.node].name).filter(|name| !name.is_empty());
        let source = BodySource {
            named,
            properties: &rigid.properties,
            class: class.unwrap_or("mesh"),
            physics,
        };
        let mut body =
            body::build(source, named.name.clone(), start, pieces, self.context, used, findings)?;
        body.tags.tracked &= plan.instance.is_some();
        body.tags.source = Some(crate::model::tags::file_name(&self.keys.path).into());
        Some(body.following(motion))
    }

    /// The mesh of a node, which `map` takes to a body's frame.
    fn piece(
        &self,
        (plan, instance): (&Plan, &MeshInstance),
        (map, pose): (Mat4, &[Mat4]),
        approximation: Approximation,
        sizer: &Sizer,
    ) -> Built<Piece> {
        let (file, up) = (&*self.placed.stage, self.placed.units.up);
        let is_plain =
            instance.skin.is_none() && instance.morph_weights.iter().all(|&weight| weight == 0.0);
        let shape = match instance.geometry {
            Geometry::Mesh(at) if is_plain => {
                file.meshes[at].asset(up).map(|mesh| (mesh, file.materials_of(instance)))
            }
            _ => {
                let to_node = pose[instance.node].try_inverse().unwrap_or_default();
                let pose = Vec::from_iter(pose.iter().map(|world| to_node * world));
                FlattenedScene::of(file, &[instance], &pose, up).map(|it| (it.mesh, it.materials))
            }
        };
        let (mesh, mut materials) = shape.map_err(|why| {
            let text = format!("the mesh of `{}` cannot be used: {why}", plan.named.name);
            Box::new(Diagnostic::error(sizer.origin, text).hint("mend the mesh"))
        })?;
        // The default grey would darken the vertex colours that it multiplies.
        for (material, _) in
            materials.iter_mut().zip(&mesh.surfaces).filter(|(_, it)| !it.colors.is_empty())
        {
            material.get_or_insert_with(|| crate::material::Material::of_color([1.0; 3].into()));
        }
        let (linear, offset) = split(&map);
        // A node's own mesh is off its origin only by rounding.
        let offset = offset.map(|part| if part.abs() < 1e-9 { 0.0 } else { part });
        let part = Trs { pose: Pose::translation(offset.x, offset.y, offset.z), ..Trs::identity() };
        let solid = sizer.solid(mesh_primitive(&mesh, approximation), linear, &part)?;
        Ok(Piece {
            imported_materials: materials,
            is_drawn: instance.is_visible,
            ..Piece::new(&plan.named.name, solid, None)
        })
    }
}
