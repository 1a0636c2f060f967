//! A material in the form that is quickest to shade with.

use rapier3d::parry::math::Vector;

use super::texturing::BoundTexture;
use crate::material::{AlphaMode, Material, Slot};
use crate::mesh::to_engine;

/// A thin wall of glass that is smoother than this lets rays go straight on.
const MAX_CLEAR_ROUGHNESS: f64 = 0.05;

#[derive(Clone)]
pub struct RenderMaterial {
    pub(super) parameters: Parameters,
    pub(super) textures: Vec<BoundTexture>,
    pub(super) alpha: f32,
    pub(super) alpha_mode: AlphaMode,
    pub(super) is_unlit: bool,
    pub glass: Glass,
    /// It is solid glass that lets diffuse light straight through, as under `caustics: false`.
    pub is_thin_to_light: bool,
    /// How many times light is halved in a metre inside it.
    pub absorption: Vector,
    /// The mean of its emission, by which it is picked as a light.
    pub brightness: f32,
    /// The one that has it.
    pub primitive: usize,
}

/// The numbers that textures can vary, as in [`Material`].
#[derive(Clone, Copy)]
pub struct Parameters {
    pub color: Vector,
    pub metallic: f32,
    pub roughness: f32,
    pub ior: f32,
    pub specular: f32,
    pub specular_color: Vector,
    pub transmission: f32,
    pub emission: Vector,
    pub coat: f32,
    pub coat_roughness: f32,
    pub sheen: Vector,
    pub sheen_roughness: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Glass {
    None,
    /// It refracts, and has an inside.
    Solid,
    /// A thin wall that scatters what it lets through.
    Frosted,
    /// A thin wall that does not, so that lights can be seen through it.
    Clear,
}

impl RenderMaterial {
    pub fn new(material: &Material, primitive: usize, has_caustics: bool) -> RenderMaterial {
        let Material { volume, specular, clearcoat, sheen, is_unlit, .. } = *material;
        let lit = if is_unlit { 0.0 } else { 1.0 };
        let parameters = Parameters {
            color: to_engine(material.color),
            metallic: (material.metallic * lit) as f32,
            roughness: material.roughness as f32,
            ior: material.ior.clamp(1.0, 5.0) as f32,
            specular: (specular.factor * lit) as f32,
            specular_color: to_engine(specular.color),
            transmission: (material.transmission * lit) as f32,
            emission: to_engine(material.emission() * lit),
            coat: (clearcoat.factor * lit) as f32,
            coat_roughness: clearcoat.roughness as f32,
            sheen: to_engine(sheen.color * lit),
            sheen_roughness: sheen.roughness as f32,
        };
        let glass = match () {
            () if parameters.transmission == 0.0 => Glass::None,
            () if volume.thickness > 0.0 => Glass::Solid,
            () if material.roughness < MAX_CLEAR_ROUGHNESS => Glass::Clear,
            () => Glass::Frosted,
        };
        let scale = |slot: Slot| match slot {
            Slot::ClearcoatNormal => clearcoat.normal_scale,
            _ => material.normal_scale,
        };
        let textures = material.textures.iter().filter(|(slot, _)| slot.is_rendered());
        let halvings = volume.attenuation_color.map(|part| -libm::log2(part.max(1e-9)));
        RenderMaterial {
            parameters,
            textures: textures
                .map(|(&slot, texture)| {
                    BoundTexture::new(slot, texture, scale(slot), material.is_cut_out_by(slot))
                })
                .collect(),
            alpha: material.alpha as f32,
            alpha_mode: material.alpha_mode,
            is_unlit,
            glass,
            is_thin_to_light: glass == Glass::Solid && !has_caustics,
            absorption: to_engine(halvings / volume.attenuation_distance.max(1e-9)),
            brightness: parameters.emission.element_sum() / 3.0,
            primitive,
        }
    }

    pub fn ior(&self) -> f32 {
        self.parameters.ior
    }

    pub fn is_translucent(&self) -> bool {
        self.alpha_mode != AlphaMode::Opaque || self.glass == Glass::Clear || self.is_thin_to_light
    }

    pub fn glows(&self) -> bool {
        self.brightness > 0.0 || self.is_unlit
    }
}
