//! Prims as nodes, and the bodies, shapes and cameras on them.

use sha2::Digest as _;

use super::prim::Prim;
use super::texture::UvSets;
use super::{Reader, deformation, geometry, material};
use crate::asset::imported::{
    Body, Camera, Channel, CollisionFilter, Geometry, Interpolation, Keyframes, Mesh, MeshInstance,
    Node, Transform,
};
use crate::material::Material;
use crate::math::Mat4;

impl<'a> Reader<'a> {
    /// The index of a prim's node. It is added with those of its ancestors if it is new.
    pub(super) fn node(&mut self, prim: &Prim) -> usize {
        let new: Vec<Prim> =
            prim.ancestors().take_while(|prim| !self.nodes.contains_key(prim.path())).collect();
        for prim in new.iter().rev() {
            let parent = prim.path().rsplit_once('/').and_then(|(path, _)| self.nodes.get(path));
            // A bad transform is an error only where something that is used lies under it.
            let (local, world) = prim.unchecked(|prim| (prim.local(), prim.world()));
            let nodes = &mut self.builder.scene.nodes;
            nodes.push(Node {
                name: prim.name().to_owned(),
                parent: parent.copied(),
                local: Transform::Matrix(local),
                world,
            });
            self.nodes.insert(prim.path().to_owned(), nodes.len() - 1);
        }
        self.nodes[prim.path()]
    }

    /// The node of a prim whose transform is used, and so must be sound.
    fn checked_node(&mut self, prim: &Prim) -> usize {
        let node = self.node(prim);
        self.builder.scene.nodes[node].world = prim.world();
        node
    }

    /// The same, with a channel for its time samples and those of its ancestors.
    pub(super) fn animated_node(&mut self, prim: &Prim) -> usize {
        let node = self.checked_node(prim);
        let (times, worlds): (Vec<f64>, _) = self.motion(prim, Prim::world).into_iter().unzip();
        if !times.is_empty() {
            let keyframes = Keyframes::WorldTransform(worlds);
            let interpolation = Interpolation::Linear;
            self.channels.insert(node, Channel { node, interpolation, times, keyframes });
        }
        node
    }

    pub(super) fn add_body(&mut self, prim: &Prim<'a>) -> usize {
        let parent = prim.parent();
        let is_carried = parent.as_ref().is_some_and(|parent| {
            self.rigid_body_above(parent).is_some() || !parent.motion_times().is_empty()
        });
        let body = Body {
            node: self.animated_node(prim),
            parent_world: (!is_carried)
                .then(|| parent.map_or(Mat4::identity(), |parent| parent.world())),
            rigid_body: prim.has("PhysicsRigidBodyAPI").then(|| self.rigid_body(prim)),
            instances: 0..0,
            filter: CollisionFilter::default(),
            is_joined: false,
            gravity_scale: 1.0,
            instanceable_ancestors: (prim.ancestors().skip(1).filter(Prim::is_instanceable))
                .map(|ancestor| ancestor.path().to_owned())
                .collect(),
            is_point_instance: prim.instancer().is_some(),
        };
        let at = self.body_prims.len();
        self.builder.scene.bodies.push(body);
        self.bodies.insert(prim.path().to_owned(), at);
        self.body_prims.push(prim.clone());
        self.body_colliders.push(Vec::new());
        self.body_instances.push(Vec::new());
        at
    }

    /// The rigid body that a prim is, or lies under.
    pub(super) fn rigid_body_above(&self, prim: &Prim) -> Option<usize> {
        prim.ancestors()
            .filter_map(|ancestor| self.bodies.get(ancestor.path()).copied())
            .find(|&at| self.builder.scene.bodies[at].rigid_body.is_some())
    }

    pub(super) fn add_instance(&mut self, prim: &Prim<'a>) {
        let Some((geometry, materials)) = self.shape(prim) else { return };
        let (visibility, collider) = (self.visibility(prim), self.collider(prim));
        let is_visible = is_visible(prim);
        if !is_visible && visibility.is_empty() && collider.is_none() {
            return;
        }
        let mut instance = MeshInstance::new(self.checked_node(prim), geometry, materials);
        if matches!(instance.geometry, Geometry::Mesh(_)) {
            self.add_deformation(prim, &mut instance);
        }
        let body = self.rigid_body_above(prim).unwrap_or_else(|| self.add_body(prim));
        let top = self.body_prims[body].path().len();
        if prim.ancestors().take_while(|inner| inner.path().len() > top).any(|at| at.moves()) {
            prim.omit_from_stage("the motion of a shape within its rigid body");
        }
        self.body_colliders[body].extend(collider.is_some().then(|| prim.clone()));
        self.body_instances[body].push(MeshInstance {
            is_visible,
            visibility,
            collider,
            ..instance
        });
    }

    /// Whether it is drawn from each time on. Empty if that never changes.
    fn visibility(&self, prim: &Prim) -> Vec<(f64, bool)> {
        let codes = prim.ancestors().flat_map(|ancestor| {
            let of_instances = ancestor.as_instance().and(ancestor.instancer());
            let of_instances = of_instances.map(|instancer| instancer.sample_times("invisibleIds"));
            ancestor.sample_times("visibility").into_iter().chain(of_instances.unwrap_or_default())
        });
        self.changes(prim, codes.collect(), is_visible)
    }

    /// With the index of each surface's material. `None` if it is no shape, or an empty mesh.
    fn shape(&mut self, prim: &Prim) -> Option<(Geometry, Vec<Option<usize>>)> {
        if let Some((mesh, materials)) = self.prototypes.get(prim.authored_path()) {
            return Some((Geometry::Mesh(*mesh), materials.clone()));
        }
        let (geometry, materials) = match geometry::basic_shape(prim, self.units.meters_per_unit) {
            Some((primitive, size)) => (
                Geometry::Basic(primitive, size),
                vec![material::read(prim, &mut UvSets::of(prim), self.builder).material],
            ),
            None if prim.kind() == "Mesh" => self.mesh(prim)?,
            None => return None,
        };
        let add = |material: Option<_>| Some(self.builder.add_material(material?));
        let materials: Vec<_> = materials.into_iter().map(add).collect();
        // An instancer's own display colours differ from one instance to the next.
        if let (Geometry::Mesh(mesh), Some(instancer)) = (&geometry, prim.instancer())
            && instancer.type_of("primvars:displayColor").is_none()
        {
            self.prototypes.insert(prim.authored_path().to_owned(), (*mesh, materials.clone()));
        }
        Some((geometry, materials))
    }

    fn mesh(&mut self, prim: &Prim) -> Option<(Geometry, Vec<Option<Material>>)> {
        let subsets = geometry::subsets(prim, self.builder).map_err(|why| prim.fail(why)).ok()?;
        let (mut surfaces, materials): (Vec<_>, Vec<_>) =
            subsets.into_iter().filter(|(surface, _)| !surface.triangles.is_empty()).unzip();
        let mut hash = sha2::Sha256::new();
        for surface in &surfaces {
            let vectors =
                surface.positions.iter().chain(&surface.normals).chain(&surface.colors).flatten();
            vectors
                .chain(surface.uvs.as_flattened())
                .chain(surface.extra_uvs.iter().flatten().flatten())
                .for_each(|part| hash.update(part.to_le_bytes()));
            hash.update(bytemuck::cast_slice(&surface.triangles));
        }
        let is_skinned = deformation::is_skinned(prim);
        if is_skinned || prim.varies("points") {
            hash.update(prim.authored_path());
        }
        let digest = hash.finalize().into();
        if !self.meshes.contains_key(&digest) && !surfaces.is_empty() {
            let checked = surfaces.iter_mut().try_for_each(|surface| surface.validate());
            let mut mesh = Mesh::new(surfaces.into_iter().map(Into::into).collect());
            if is_skinned {
                deformation::bind(prim, &mut mesh.submeshes);
            }
            checked.and_then(|()| mesh.asset(self.units.up)).map_err(|why| prim.fail(why)).ok()?;
            self.meshes.insert(digest, self.builder.scene.meshes.len());
            self.builder.scene.meshes.push(mesh);
        }
        Some((Geometry::Mesh(*self.meshes.get(&digest)?), materials))
    }

    pub(super) fn add_camera(&mut self, prim: &Prim) {
        let positive = |name: &str, default: f64| {
            prim.number(name).filter(|value| (1e-9..1e9).contains(value)).unwrap_or(default)
        };
        let focal_length = positive("focalLength", 50.0);
        if prim.text("projection").as_deref() == Some("orthographic") {
            return self.builder.omit("its orthographic cameras are left out".to_owned());
        }
        if self.rigid_body_above(prim).is_some_and(|at| self.builder.scene.bodies[at].is_dynamic())
        {
            prim.omit_from_stage("the motion that a camera takes from the rigid body above it");
        }
        let node = self.animated_node(prim);
        self.builder.scene.cameras.push(Camera {
            node,
            half_view: [
                positive("horizontalAperture", 20.955),
                positive("verticalAperture", 15.2908),
            ]
            .map(|side| side / focal_length / 2.0),
            clip: prim
                .array("clippingRange")
                .filter(|[near, far]| 0.0 < *near && near < far)
                .unwrap_or([1.0, 1e6]),
        });
    }
}

fn is_visible(prim: &Prim) -> bool {
    let is_hidden = |prim: Prim| {
        prim.text("visibility").as_deref() == Some("invisible")
            || prim.as_instance().is_some_and(|instance| instance.is_hidden(prim.time))
    };
    let purpose = prim.ancestors().find_map(|ancestor| ancestor.text("purpose"));
    !prim.ancestors().any(is_hidden)
        && purpose.is_none_or(|purpose| purpose == "render" || purpose == "default")
}
