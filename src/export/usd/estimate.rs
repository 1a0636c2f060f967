//! The most disk and memory that a layer takes.

use super::images;
use super::layer::Value;
use crate::animated::{GeometrySummary, Instance, SceneSummary};

/// A prim with its attributes and a material of its own.
const PRIM_BYTES: u64 = 1000;
const PRIM_MEMORY: u64 = 15_000;
/// A position and a rotation in `f64`, and the references to them.
const POSE_BYTES: u64 = 80;
/// A position, a rotation and a scale.
const POSE_MEMORY: u64 = 3 * size_of::<(f64, Value)>() as u64;

pub fn binary_size(summary: &SceneSummary) -> u64 {
    layer_size(summary) + images_size(summary)
}

/// A number takes about three times as much in digits.
pub fn text_size(summary: &SceneSummary) -> u64 {
    3 * layer_size(summary) + images_size(summary)
}

/// The samples of poses are all held. Those of points are made a frame at a time.
pub fn memory(summary: &SceneSummary) -> u64 {
    let frames = summary.clock.frames as u64;
    let each = |instance: &Instance| match instance.geometry {
        GeometrySummary::RigidMeshes { may_move } => u64::from(may_move) * frames * POSE_MEMORY,
        GeometrySummary::DeformedMesh { vertices, .. } => 200 * vertices as u64 + 40 * frames,
        GeometrySummary::Points { count, .. } => 60 * count as u64 + 40 * frames,
    };
    let prims: u64 = summary.instances.iter().map(|instance| PRIM_MEMORY + each(instance)).sum();
    let (counts, [_, trails]) = (summary.estimate().counts, summary.trail_size());
    let arrows = counts.arrows * (PRIM_MEMORY + frames * POSE_MEMORY);
    // A dynamic body's prim fits in what the engine has freed.
    prims + arrows + 3 * summary.mesh_bytes() + trails - PRIM_MEMORY * counts.dynamic_bodies
}

fn layer_size(summary: &SceneSummary) -> u64 {
    let frames = summary.clock.frames as u64;
    let each = |instance: &Instance| match instance.geometry {
        GeometrySummary::RigidMeshes { may_move } => u64::from(may_move) * frames * POSE_BYTES,
        // A position and a normal in each frame, and the faces and their UVs once.
        GeometrySummary::DeformedMesh { vertices, .. } => {
            PRIM_BYTES + (24 * vertices as u64 + POSE_BYTES) * frames + 50 * vertices as u64
        }
        // A position, a velocity and an id, and a colour if that can change.
        GeometrySummary::Points { count, colors } => {
            (if colors > 1 { 44 } else { 32 } * count as u64 + 2 * POSE_BYTES) * frames
        }
    };
    let prims: u64 = summary.instances.iter().map(|instance| PRIM_BYTES + each(instance)).sum();
    let cameras = summary.cameras.len() as u64 * frames * POSE_BYTES;
    let [trails, trail_points] = summary.trail_size();
    let arrows = summary.estimate().counts.arrows * (2 * PRIM_BYTES + frames * (POSE_BYTES + 24));
    // A trail is a curve here, with one point where a tube has three.
    let trails = trail_points / 3 + trails * (PRIM_BYTES + frames * POSE_BYTES);
    // The basic shapes' meshes are in the first number.
    100_000 + prims + cameras + summary.mesh_bytes() + arrows + trails
}

fn images_size(summary: &SceneSummary) -> u64 {
    images(summary).iter().map(|(_, bytes)| bytes.len() as u64).sum()
}
