//! Posing: an instance's surfaces in the world, with its morph targets and its skin applied.

use super::{Geometry, ImportedScene, Influence, MeshInstance, Submesh, Transform};
use crate::math::{Mat4, Vec3, split};
use crate::mesh::Surface;

impl ImportedScene {
    /// The world transform of each node at rest.
    pub fn rest_pose(&self) -> Vec<Mat4> {
        self.nodes.iter().map(|node| node.world).collect()
    }

    /// An instance's surfaces when each node has the world transform that `pose` gives it.
    pub fn posed_surfaces(&self, instance: &MeshInstance, pose: &[Mat4]) -> Vec<Surface> {
        let joints: Option<Vec<Mat4>> = instance.skin.map(|at| {
            let skin = &self.skins[at];
            let pairs = skin.joints.iter().zip(&skin.inverse_bind_matrices);
            pairs.map(|(&joint, inverse_bind)| pose[joint] * inverse_bind).collect()
        });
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
        let parts = (influence.joints.iter().zip(influence.weights))
            .filter_map(|(&joint, weight)| Some(joints.get(joint as usize)? * weight));
        let blend: Mat4 = parts.sum();
        let (linear, offset) =
            split(&if blend.m44 > 0.0 { blend / blend.m44 } else { Mat4::identity() });
        surface.positions[at] = linear * surface.positions[at] + offset;
        if let Some(normal) = surface.normals.get_mut(at) {
            *normal = linear.try_inverse().unwrap_or(linear).transpose() * *normal;
        }
    }
}
