//! Checking a model while it is built, for the parts whose size the scene's numbers do not tell:
//! stages, characters, filled meshes, shards, the surface of water and generated images.

use super::{DYNAMIC_BODY_BYTES, Estimate, SOFT_PARTICLE_STATE_BYTES, limits};
use crate::diag::{Findings, Span};
use crate::model::{Device, Model, UsedFiles};

/// An estimate reads the whole model, so one is made only each time that about this much was added.
const BYTES_BETWEEN_CHECKS: u64 = 128 << 20;

/// How much of each of a model's lists has been counted.
#[derive(Default)]
pub(in crate::model) struct Growth {
    bodies: usize,
    soft_bodies: usize,
    waters: usize,
    cameras_and_lights: usize,
    textures: usize,
    image_bytes: u64,
    unchecked_bytes: u64,
}

/// The items that were added since the last call.
fn added<'a, T>(list: &'a [T], seen: &mut usize) -> std::slice::Iter<'a, T> {
    list[std::mem::replace(seen, list.len())..].iter()
}

impl Growth {
    /// `None`, with an error `at` what was added last, if the model has outgrown its limit.
    pub fn check(
        &mut self,
        model: &Model,
        used: &UsedFiles,
        at: Span,
        findings: &mut Findings,
    ) -> Option<()> {
        let soft = added(&model.soft_bodies, &mut self.soft_bodies).map(|it| it.layout.particles());
        let waters = added(&model.environment.waters, &mut self.waters);
        let points: usize = soft.chain(waters.map(|water| water.surface.positions.len())).sum();
        let mounted = added(&model.cameras_and_lights, &mut self.cameras_and_lights);
        let skies = mounted.filter_map(|mounted| match &mounted.device {
            Device::Light(light) => light.sky_image(),
            Device::Camera(_) => None,
        });
        let images = added(&used.textures, &mut self.textures).chain(skies);
        let image_bytes: u64 = images.map(|image| image.bytes.len() as u64).sum();
        self.image_bytes += image_bytes;
        self.unchecked_bytes += image_bytes
            + points as u64 * SOFT_PARTICLE_STATE_BYTES
            + added(&model.bodies, &mut self.bodies).len() as u64 * DYNAMIC_BODY_BYTES;
        if self.unchecked_bytes < BYTES_BETWEEN_CHECKS {
            return Some(());
        }
        self.unchecked_bytes = 0;
        let mut estimate = Estimate::of(model);
        estimate.memory = estimate.memory.saturating_add(self.image_bytes);
        limits::check(estimate, at.into(), model.output.max_memory, findings)
    }
}
