//! A glTF mesh in its first pose: its morph targets at their weights, and its skin on its joints.

use crate::math::{Mat4, Vec3, split};
use crate::mesh::Surface;

/// Adds one target's offsets, times its weight.
pub(super) fn morph(values: &mut [Vec3], offsets: &[f64], weight: f64) {
    for (value, offset) in values.iter_mut().zip(offsets.as_chunks::<3>().0) {
        *value += Vec3::from(*offset) * weight;
    }
}

/// `joints` take the mesh to the world. Each vertex has four of them, and a weight for each.
pub(super) fn skin(
    surface: &mut Surface,
    joints: &[Mat4],
    indices: &[[f64; 4]],
    weights: &[[f64; 4]],
) {
    for (at, (indices, weights)) in
        indices.iter().zip(weights).enumerate().take(surface.positions.len())
    {
        let parts = indices
            .iter()
            .zip(weights)
            .filter_map(|(&joint, weight)| Some(joints.get(joint as usize)? * *weight));
        let blend: Mat4 = parts.sum();
        let (linear, offset) =
            split(&if blend.m44 > 0.0 { blend / blend.m44 } else { Mat4::identity() });
        surface.positions[at] = linear * surface.positions[at] + offset;
        if let Some(normal) = surface.normals.get_mut(at) {
            *normal = linear.try_inverse().unwrap_or(linear).transpose() * *normal;
        }
    }
}
