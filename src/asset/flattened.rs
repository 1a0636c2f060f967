//! All that can be seen of an imported scene at rest, as one mesh.

use std::sync::Arc;

use super::imported::{Geometry, ImportedScene, Mesh, MeshInstance, Units};
use super::{Digest, NOT_SIMULATED};
use crate::material::Material;
use crate::math::{Mat4, UpAxis, Vec3, split};
use crate::mesh::{MeshAsset, Surface};

/// Instancing multiplies a small file's triangles.
const MAX_TRIANGLES: usize = 20_000_000;

const UNPLAYED: &str = "its animation is not played, except by `type: character` or `type: stage`";

/// What `subtype: mesh` and a soft body's `mesh` make of a file, in its own axes and units.
#[derive(Debug)]
pub struct FlattenedScene {
    pub mesh: Arc<MeshAsset>,
    /// One for each surface of the mesh.
    pub materials: Vec<Option<Material>>,
    pub units: Option<Units>,
    /// Of every file that it was read from.
    pub digest: Digest,
    /// What had to be left out, each as a whole sentence with no full stop.
    pub omissions: Vec<String>,
}

impl FlattenedScene {
    /// `up` is the up axis of a file that states none.
    pub(super) fn new(scene: &ImportedScene, up: UpAxis) -> Result<FlattenedScene, String> {
        let (instances, outside) = referenced_instances(scene);
        let mut flattened = FlattenedScene::of(scene, &instances, &scene.rest_pose(), up)?;
        let mut channels = scene.clips.iter().flat_map(|clip| &clip.channels);
        let unplayed =
            (channels.any(|channel| channel.times.len() > 1)).then(|| UNPLAYED.to_owned());
        flattened.omissions = scene.omissions_of_shapes().chain(unplayed).chain(outside).collect();
        Ok(flattened)
    }

    /// Some of a scene's instances, when each node has the world transform that `pose` gives it.
    pub fn of(
        scene: &ImportedScene,
        instances: &[&MeshInstance],
        pose: &[Mat4],
        up: UpAxis,
    ) -> Result<FlattenedScene, String> {
        let visible = || instances.iter().copied();
        let triangles = |mesh: &Mesh| -> usize {
            mesh.submeshes.iter().map(|submesh| submesh.surface.triangles.len()).sum()
        };
        let drawn = visible().map(|instance| match instance.geometry {
            Geometry::Mesh(at) => triangles(&scene.meshes[at]),
            Geometry::Basic(..) => 0,
        });
        if drawn.sum::<usize>() > MAX_TRIANGLES.max(scene.meshes.iter().map(triangles).sum()) {
            return Err(format!("it has more than {MAX_TRIANGLES} triangles"));
        }
        let mut vertices_before = 0;
        let (surfaces, materials) = visible()
            .flat_map(|instance| {
                let (map, materials) =
                    (split(&pose[instance.node]).0, scene.materials_of(instance));
                let materials =
                    materials.into_iter().map(move |material| Some(material?.transformed(&map)));
                let mut surfaces = scene.posed_surfaces(instance, pose);
                if !scene.shares_vertices {
                    vertices_before = number_from(vertices_before, &mut surfaces);
                }
                surfaces.into_iter().zip(materials)
            })
            .filter(|(surface, _)| !surface.triangles.is_empty())
            .map(|(surface, material)| {
                // The default grey would darken the vertex colours that it multiplies.
                let white = || Material::of_color(Vec3::repeat(1.0));
                let material = material.or_else(|| (!surface.colors.is_empty()).then(white));
                (surface, material)
            })
            .unzip();
        let up = scene.units.map_or(up, |units| units.up);
        Ok(FlattenedScene {
            mesh: Arc::new(MeshAsset::validated(surfaces, up)?),
            materials,
            units: scene.units,
            digest: scene.digest,
            omissions: Vec::new(),
        })
    }
}

impl ImportedScene {
    /// What is left out when only its shapes are used.
    pub fn omissions_of_shapes(&self) -> impl Iterator<Item = String> {
        let unlit = (!self.lights.is_empty()).then(|| "its lights are left out".to_owned());
        self.omissions.iter().filter(|what| !what.contains(NOT_SIMULATED)).cloned().chain(unlit)
    }
}

/// Makes the file indices of one instance count on from `first`. Gives the next that is free.
fn number_from(first: u32, surfaces: &mut [Surface]) -> u32 {
    let mut next = first;
    for index in surfaces.iter_mut().flat_map(|surface| &mut surface.file_indices) {
        *index = index.saturating_add(first);
        next = next.max(index.saturating_add(1));
    }
    next
}

/// The visible instances under the default root, or all if it has none, and a warning of any others.
pub fn referenced_instances(scene: &ImportedScene) -> (Vec<&MeshInstance>, Option<String>) {
    let visible = scene.instances.iter().filter(|instance| instance.is_visible);
    let (inside, outside): (Vec<_>, Vec<_>) =
        visible.partition(|instance| scene.is_under_default_root(instance.node));
    if inside.is_empty() {
        return (outside, None);
    }
    let warning = outside.first().map(|instance| {
        let path = scene.path_of(instance.node);
        format!("the shapes outside its `defaultPrim` are left out, such as `{path}`")
    });
    (inside, warning)
}
