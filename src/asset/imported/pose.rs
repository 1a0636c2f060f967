//! Posing: an instance's surfaces in the world, with its morph targets and its skin applied.

use super::{Geometry, ImportedScene, Influence, MeshInstance, Submesh, Transform};
use crate::math::{Mat4, Vec3, split};
use crate::mesh::Surface;

impl ImportedScene {
    /// The world transform of each node at rest.
    pub fn rest_pose(&self) -> Vec<Mat4> {
        self.nodes.iter().map(|node| node.world).collect()
    }

    /// For each joint of an instance's skin, the map from the mesh to the world. `None` with no skin.
    pub fn joint_maps(&self, instance: &MeshInstance, pose: &[Mat4]) -> Option<Vec<Mat4>> {
        let skin = &self.skins[instance.skin?];
        let pairs = skin.joints.iter().zip(&skin.inverse_bind_matrices);
        Some(pairs.map(|(&joint, inverse_bind)| pose[joint] * inverse_bind).collect())
    }

    /// An instance's surfaces when each node has the world transform that `pose` gives it.
    pub fn posed_surfaces(&self, instance: &MeshInstance, pose: &[Mat4]) -> Vec<Surface> {
        let joints = self.joint_maps(instance, pose);
        // A skinned mesh is where its joints put it, whatever its node says.
        let world = if joints.is_some() { Mat4::identity() } else { pose[instance.node] };
        let (surfaces, world) = match &instance.geometry {
            Geometry::Basic(primitive, size) => {
                (primitive.surfaces().into_owned(), world * size.to_homogeneous())
            }
            Geometry::Mesh(at) => {
                let deform =
                    |submesh| deformed(submesh, &instance.morph_weights, joints.as_deref());
                (self.meshes[*at].submeshes.iter().map(deform).collect(), world)
            }
        };
        if self.nodes[instance.node].local == Transform::None && world == Mat4::identity() {
            return surfaces;
        }
        let (linear, offset) = split(&world);
        surfaces.into_iter().map(|surface| surface.stretched(&linear).moved(offset)).collect()
    }
}

/// `joints` take the mesh to the world.
fn deformed(submesh: &Submesh, morph_weights: &[f64], joints: Option<&[Mat4]>) -> Surface {
    let mut surface = submesh.surface.clone();
    for (target, &weight) in submesh.morph_targets.iter().zip(morph_weights) {
        if weight != 0.0 {
            morph(&mut surface.positions, &target.positions, weight);
            morph(&mut surface.normals, &target.normals, weight);
        }
    }
    if let Some(joints) = joints {
        skin(&mut surface, joints, &submesh.influences);
    }
    surface
}

fn morph(values: &mut [Vec3], offsets: &[Vec3], weight: f64) {
    for (value, offset) in values.iter_mut().zip(offsets) {
        *value += offset * weight;
    }
}

/// Linear blend skinning.
fn skin(surface: &mut Surface, joints: &[Mat4], influences: &[Influence]) {
    for (at, influence) in influences.iter().enumerate().take(surface.positions.len()) {
        let (linear, offset) = split(&influence.blend(joints));
        surface.positions[at] = linear * surface.positions[at] + offset;
        if let Some(normal) = surface.normals.get_mut(at) {
            *normal = linear.try_inverse().unwrap_or(linear).transpose() * *normal;
        }
    }
}
