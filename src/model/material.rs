//! What a surface looks like and how it meets others.

use std::sync::Arc;

use super::Compiler;
use crate::asset::{Image, ImportedMaterial};
use crate::math::Vec3;
use crate::scene::{Labels, Look, Named};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Linear red, green and blue.
    pub color: Vec3,
    pub metallic: f64,
    pub roughness: f64,
    pub is_two_sided: bool,
    /// Indices into the model's textures: for the colour, for normals, and for roughness and metalness.
    pub textures: [Option<usize>; 3],
}

impl Material {
    pub fn plain(color: Vec3, roughness: f64) -> Material {
        Material { color, metallic: 0.0, roughness, is_two_sided: false, textures: [None; 3] }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub friction: f64,
    pub rolling_friction: f64,
    pub spinning_friction: f64,
    pub restitution: f64,
    /// The layers that it is on, and those that it meets.
    pub layers: [u32; 2],
}

impl Contact {
    pub fn meets(&self, other: &Contact) -> bool {
        self.layers[0] & other.layers[1] != 0 && other.layers[0] & self.layers[1] != 0
    }
}

/// Two bodies pass through each other if one is in a group that the other avoids.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub groups: Vec<u64>,
    pub avoids: Vec<u64>,
}

impl Filter {
    pub fn allows(&self, other: &Filter) -> bool {
        let shuns = |a: &Filter, b: &Filter| a.avoids.iter().any(|group| b.groups.contains(group));
        !shuns(self, other) && !shuns(other, self)
    }
}

#[derive(Clone, Debug)]
pub struct Tags {
    pub tracked: bool,
    pub label: Arc<str>,
}

impl Tags {
    pub(super) fn new(labels: &Labels, kind: &str) -> Tags {
        let Labels { tracked, label } = labels;
        Tags { tracked: *tracked, label: label.clone().unwrap_or_else(|| kind.into()) }
    }
}

impl Compiler<'_> {
    pub(super) fn material(&mut self, look: &Look) -> Material {
        let Look { color, metallic, roughness, texture_path } = look;
        let texture = texture_path.as_ref().and_then(|path| match self.files.image(path) {
            Ok(image) => Some(self.texture(image)),
            Err(warning) => self.findings.fail(*warning),
        });
        let color = color.unwrap_or(Vec3::repeat(if texture.is_some() { 1.0 } else { 0.7 }));
        Material {
            metallic: *metallic,
            textures: [texture, None, None],
            ..Material::plain(color, *roughness)
        }
    }

    /// One for each of the materials that a file gives. What the scene writes wins over the file.
    pub(super) fn materials(
        &mut self,
        named: &Named,
        look: &Look,
        imported_materials: &[Option<ImportedMaterial>],
    ) -> Vec<Material> {
        let written = self.material(look);
        let is_written = |key: &str| named.keys.get(key).is_some();
        let mut material = |imported: &ImportedMaterial| {
            let [image, normals, roughness] =
                imported.images.clone().map(|image| image.map(|image| self.texture(image)));
            Material {
                color: if look.color.is_some() || written.textures[0].is_some() {
                    written.color
                } else {
                    imported.color
                },
                metallic: if is_written("metallic") { written.metallic } else { imported.metallic },
                roughness: if is_written("roughness") {
                    written.roughness
                } else {
                    imported.roughness
                },
                is_two_sided: imported.is_two_sided,
                textures: [written.textures[0].or(image), normals, roughness],
            }
        };
        imported_materials
            .iter()
            .map(|imported| imported.as_ref().map_or(written, &mut material))
            .collect()
    }

    /// The index of an image in the model, where each is kept once.
    fn texture(&mut self, image: Image) -> usize {
        self.textures.iter().position(|known| known.digest == image.digest).unwrap_or_else(|| {
            self.textures.push(image);
            self.textures.len() - 1
        })
    }
}
