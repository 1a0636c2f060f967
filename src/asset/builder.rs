//! What a reader fills in, and how it gets at the files that its own file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};

use super::imported::{Geometry, ImportedScene, Mesh, MeshInstance, Node, Transform};
use super::{ImportedMaterial, OpenedFiles};
use crate::material::{ColorSpace, Image};
use crate::math::{Mat4, Vec3, srgb_to_linear};
use crate::mesh::Surface;

pub(super) struct SceneBuilder {
    pub scene: ImportedScene,
    /// Of all that has been read.
    pub hash: Sha256,
    pub folder: PathBuf,
    pub files: OpenedFiles,
    /// By name. `None` for one that is left out.
    images: HashMap<String, Option<Image>>,
    embeddable_images: HashMap<(String, ColorSpace), Option<Image>>,
}

impl SceneBuilder {
    pub fn new(path: &Path, bytes: &[u8], files: &OpenedFiles) -> SceneBuilder {
        SceneBuilder {
            scene: ImportedScene {
                path: std::path::absolute(path).unwrap_or(path.to_owned()),
                ..ImportedScene::default()
            },
            hash: Sha256::new_with_prefix(bytes),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            files: files.clone(),
            images: HashMap::new(),
            embeddable_images: HashMap::new(),
        }
    }

    /// A file that the mesh file names. Those from Windows name them with backslashes.
    pub fn read_relative(&self, name: &str) -> Result<Vec<u8>, String> {
        self.files.read(&self.folder.join(name.replace('\\', "/")))
    }

    pub fn omit(&mut self, what: String) {
        if !self.scene.omissions.contains(&what) {
            self.scene.omissions.push(what);
        }
    }

    /// An image that cannot be had is left out, since the shape is still of use.
    pub fn image(
        &mut self,
        name: &str,
        space: ColorSpace,
        bytes: impl FnOnce(&SceneBuilder) -> Result<Vec<u8>, String>,
    ) -> Option<Image> {
        let left_out = |why: String| format!("its image `{name}` is left out: {why}");
        if !self.images.contains_key(name) {
            let image = bytes(self).and_then(|bytes| Image::new(&bytes, name.as_ref()));
            let image = image.map_err(|why| self.omit(left_out(why))).ok();
            image.iter().for_each(|image| self.hash.update(image.digest));
            self.images.insert(name.to_owned(), image);
        }
        let key = (name.to_owned(), space);
        if !self.embeddable_images.contains_key(&key) {
            let image = self.images[name].clone()?.embeddable(space);
            let image = image.map_err(|why| self.omit(left_out(why))).ok();
            self.embeddable_images.insert(key.clone(), image);
        }
        self.embeddable_images[&key].clone()
    }

    pub fn add_material(&mut self, material: ImportedMaterial) -> usize {
        self.scene.materials.push(material);
        self.scene.materials.len() - 1
    }

    /// Adds a root node that draws one surface, for formats with no hierarchy or transforms.
    pub fn add_object(&mut self, name: &str, surface: Surface, material: Option<usize>) {
        let scene = &mut self.scene;
        let geometry = Geometry::Mesh(scene.meshes.len());
        scene.instances.push(MeshInstance::new(scene.nodes.len(), geometry, vec![material]));
        scene.meshes.push(Mesh::new(vec![surface.into()]));
        scene.nodes.push(Node {
            name: name.to_owned(),
            parent: None,
            local: Transform::None,
            world: Mat4::identity(),
        });
    }

    pub fn finish(self) -> ImportedScene {
        ImportedScene { digest: self.hash.finalize().into(), ..self.scene }
    }
}

/// From the sRGB that OBJ and PLY files hold their vertex colours in.
pub(super) fn linear(srgb: [f64; 3]) -> Vec3 {
    srgb.map(srgb_to_linear).into()
}
