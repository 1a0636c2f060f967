//! What is stored once however often it is used: shapes, materials and images.

use std::collections::HashMap;

use super::layer::{Prim, Specifier, Value};
use super::material::{self, uv_set_name};
use crate::animated::SceneSummary;
use crate::material::{Material, MaterialKey};
use crate::math::{Bounds, Mat4, Vec3};
use crate::mesh::{Primitive, PrimitiveKey, Surface, Uv};

pub(super) const MATERIALS: &str = "_materials";
const SHAPES: &str = "_shapes";

#[derive(Default)]
pub(super) struct MaterialAndShapeLibrary<'a> {
    /// Its children are the materials.
    materials: Prim<'a>,
    shapes: Vec<Prim<'a>>,
    /// The path of each material, by its content, its opacity and whether vertices colour it.
    material_paths: HashMap<(MaterialKey, u32, bool), String>,
    /// The index of each shape's first surface, by the shape and how many UV sets it must have.
    first_surfaces: HashMap<(PrimitiveKey, usize), usize>,
}

/// Those of the materials and the skies, each once, with their files' names.
pub fn images<'a>(summary: &SceneSummary<'a>) -> Vec<(String, &'a [u8])> {
    all_images(summary)
        .into_iter()
        .map(|image| (material::image_name(image), &*image.bytes))
        .collect()
}

pub(super) fn all_images<'a>(summary: &SceneSummary<'a>) -> Vec<&'a crate::material::Image> {
    let mut images = material::images(summary);
    for (.., sky) in summary.skies() {
        if !images.iter().any(|known| known.digest == sky.digest) {
            images.push(sky);
        }
    }
    images
}

/// USD's images have their origin at the bottom.
pub(super) fn image_coordinates(uvs: impl Iterator<Item = Uv>) -> Value {
    Value::Floats(2, uvs.flat_map(|[u, v]| [u as f32, (1.0 - v) as f32]).collect())
}

pub(super) fn extent(points: impl IntoIterator<Item = Vec3>, margin: f64) -> Value {
    let bounds = Bounds::around(points).grown(margin);
    Value::vectors(if bounds.min.x <= bounds.max.x {
        [bounds.min, bounds.max]
    } else {
        [Vec3::zeros(); 2]
    })
}

impl<'a> MaterialAndShapeLibrary<'a> {
    /// The materials, and a class that holds the shapes.
    pub fn into_prims(self) -> (Vec<Prim<'a>>, Prim<'a>) {
        let mut class = Prim::new("Scope", SHAPES);
        (class.specifier, class.children) = (Specifier::Class, self.shapes);
        (self.materials.children, class)
    }

    /// Gives a prim its material, and that material's colour for viewers that show no materials.
    pub fn paint(&mut self, prim: &mut Prim<'a>, material: &Material, opacity: f32) {
        self.bind(prim, material, opacity, false);
        prim.set("color3f[]", "primvars:displayColor", Value::vectors([material.color]));
        prim.set("bool", "doubleSided", Value::Bool(material.is_two_sided)).is_uniform = true;
    }

    /// With `by_vertex`, the material takes its colour from the prim's display colours.
    pub fn bind(
        &mut self,
        prim: &mut Prim<'a>,
        material: &Material,
        opacity: f32,
        by_vertex: bool,
    ) {
        let key = (material.key(), opacity.to_bits(), by_vertex);
        let path = self.material_paths.entry(key).or_insert_with(|| {
            let unnamed = format!("material{}", self.materials.children.len());
            let name = material.name.as_deref().unwrap_or(&unnamed);
            let prim = self.materials.adopt(Prim::new("Material", name));
            let path = format!("/World/{MATERIALS}/{}", prim.name);
            material::add_shaders(prim, &path, material, opacity, by_vertex);
            path
        });
        prim.material = Some(path.clone());
    }

    /// Adds a mesh under `parent` for each of a shape's surfaces.
    pub fn draw(
        &mut self,
        parent: &mut Prim<'a>,
        name: &str,
        primitive: &Primitive,
        map: Mat4,
        materials: &[Material],
    ) {
        let uv_sets = materials.iter().map(Material::uv_sets).fold(1, usize::max);
        let first = *self.first_surfaces.entry((primitive.key(), uv_sets)).or_insert_with(|| {
            let first = self.shapes.len();
            self.shapes.extend(
                primitive
                    .surfaces()
                    .iter()
                    .zip(first..)
                    .map(|(surface, at)| shape(&format!("shape{at}"), surface, uv_sets)),
            );
            first
        });
        for (at, material) in (first..).zip(materials) {
            let mut mesh = Prim::new("Mesh", name);
            mesh.reference = Some(format!("/{SHAPES}/shape{at}"));
            match self.shapes[at]
                .attributes
                .iter()
                .any(|attribute| attribute.name == "primvars:displayColor")
            {
                true => {
                    self.bind(&mut mesh, material, 1.0, true);
                    mesh.set("bool", "doubleSided", Value::Bool(material.is_two_sided))
                        .is_uniform = true;
                    if material.color != Vec3::repeat(1.0) {
                        let colors = &primitive.surfaces()[at - first].colors;
                        let tinted = Value::vectors(
                            colors.iter().map(|color| color.component_mul(&material.color)),
                        );
                        mesh.set("color3f[]", "primvars:displayColor", tinted).interpolation =
                            Some("vertex");
                    }
                }
                false => self.paint(&mut mesh, material, 1.0),
            }
            mesh.set("matrix4d", "xformOp:transform", Value::Matrix(map));
            mesh.order_transforms();
            parent.adopt(mesh);
        }
    }
}

fn shape<'a>(name: &str, surface: &Surface, uv_sets: usize) -> Prim<'a> {
    let mut mesh = Prim::new("Mesh", name);
    mesh.set("token", "subdivisionScheme", Value::token("none")).is_uniform = true;
    mesh.set("int[]", "faceVertexCounts", Value::Ints(vec![3; surface.triangles.len()]));
    mesh.set("int[]", "faceVertexIndices", Value::Ints(surface.triangles.as_flattened().to_vec()));
    mesh.set("point3f[]", "points", Value::vectors(surface.positions.iter().copied()));
    mesh.set("float3[]", "extent", extent(surface.positions.iter().copied(), 0.0));
    for set in 0..uv_sets.max(1 + surface.extra_uvs.len()) {
        let uvs = image_coordinates(surface.uv_set(set).iter().copied());
        mesh.set("texCoord2f[]", &format!("primvars:{}", uv_set_name(set)), uvs).interpolation =
            Some("vertex");
    }
    for (type_name, name, values) in [
        ("normal3f[]", "normals", &surface.normals),
        ("color3f[]", "primvars:displayColor", &surface.colors),
    ] {
        if !values.is_empty() {
            mesh.set(type_name, name, Value::vectors(values.iter().copied())).interpolation =
                Some("vertex");
        }
    }
    mesh
}
