//! What is stored once however often it is used: shapes, materials and images.

use std::collections::HashMap;

use super::layer::{AttributeValue, Prim, Specifier, Value};
use crate::animated::Material;
use crate::asset::{Image, hex};
use crate::math::{Bounds, Mat4, Vec3};
use crate::mesh::{Primitive, Surface, Uv};

pub(super) const MATERIALS: &str = "_materials";
const SHAPES: &str = "_shapes";

pub(super) struct SharedPrims<'a> {
    images: &'a [Image],
    materials: Vec<Prim<'a>>,
    shapes: Vec<Prim<'a>>,
    /// The index of each material, and of each shape's first surface, by what it looks like.
    known: HashMap<String, usize>,
}

/// Named by content, so that clips in one folder share them and none replaces another's.
fn image_name(image: &Image) -> String {
    let digest = hex(&image.digest[..8]);
    format!("image_{digest}.{}", if image.media_type == "image/png" { "png" } else { "jpg" })
}

pub fn images(images: &[Image]) -> Vec<(String, &[u8])> {
    images.iter().map(|image| (image_name(image), &*image.bytes)).collect()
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

impl<'a> SharedPrims<'a> {
    pub fn new(images: &'a [Image]) -> SharedPrims<'a> {
        SharedPrims { images, materials: Vec::new(), shapes: Vec::new(), known: HashMap::new() }
    }

    /// The materials, and a class that holds the shapes.
    pub fn into_prims(self) -> (Vec<Prim<'a>>, Prim<'a>) {
        let mut class = Prim::new("Scope", SHAPES);
        (class.specifier, class.children) = (Specifier::Class, self.shapes);
        (self.materials, class)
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
        let path = |at: usize| format!("/World/{MATERIALS}/material{at}");
        let at =
            *self.known.entry(format!("{material:?} {opacity} {by_vertex}")).or_insert_with(|| {
                let at = self.materials.len();
                self.materials.push(preview_surface(
                    &path(at),
                    material,
                    opacity,
                    by_vertex,
                    self.images,
                ));
                at
            });
        prim.material = Some(path(at));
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
        let first = *self.known.entry(format!("{primitive:?}")).or_insert_with(|| {
            let first = self.shapes.len();
            self.shapes.extend(
                primitive
                    .surfaces()
                    .iter()
                    .zip(first..)
                    .map(|(surface, at)| shape(&format!("shape{at}"), surface)),
            );
            first
        });
        for (at, material) in (first..).zip(materials) {
            let mut mesh = Prim::new("Mesh", name);
            mesh.reference = Some(format!("/{SHAPES}/shape{at}"));
            match self.shapes[at].attributes.iter().any(|own| own.name == "primvars:displayColor") {
                true => {
                    self.bind(&mut mesh, material, 1.0, true);
                    mesh.set("bool", "doubleSided", Value::Bool(material.is_two_sided))
                        .is_uniform = true;
                    if material.color != Vec3::repeat(1.0) {
                        let own = &primitive.surfaces()[at - first].colors;
                        let tinted = Value::vectors(
                            own.iter().map(|color| color.component_mul(&material.color)),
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

fn shape<'a>(name: &str, surface: &Surface) -> Prim<'a> {
    let mut mesh = Prim::new("Mesh", name);
    mesh.set("token", "subdivisionScheme", Value::token("none")).is_uniform = true;
    mesh.set("int[]", "faceVertexCounts", Value::Ints(vec![3; surface.triangles.len()]));
    mesh.set("int[]", "faceVertexIndices", Value::Ints(surface.triangles.as_flattened().to_vec()));
    mesh.set("point3f[]", "points", Value::vectors(surface.positions.iter().copied()));
    mesh.set("float3[]", "extent", extent(surface.positions.iter().copied(), 0.0));
    mesh.set(
        "texCoord2f[]",
        "primvars:st",
        image_coordinates(surface.uvs_or_planar().iter().copied()),
    )
    .interpolation = Some("vertex");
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

fn shader<'a>(name: &str, id: &str) -> Prim<'a> {
    let mut shader = Prim::new("Shader", name);
    shader.set("token", "info:id", Value::token(id)).is_uniform = true;
    shader
}

fn preview_surface<'a>(
    path: &str,
    material: &Material,
    opacity: f32,
    by_vertex: bool,
    images: &[Image],
) -> Prim<'a> {
    let from = |output: &str| AttributeValue::Connection(format!("{path}/{output}"));
    let mut prim = Prim::new("Material", path.rsplit('/').next().unwrap_or(path));
    prim.add("token", "outputs:surface", from("surface.outputs:surface"));
    let mut surface = shader("surface", "UsdPreviewSurface");
    surface.add("token", "outputs:surface", AttributeValue::None);
    surface.set("float", "inputs:opacity", Value::Float(opacity));
    let Material { color, metallic, roughness, textures, .. } = *material;
    let uses = [
        ("color", "sRGB", color, 0.0),
        ("normal", "raw", Vec3::repeat(2.0), -1.0),
        ("finish", "raw", Vec3::new(1.0, roughness, metallic), 0.0),
    ];
    for (image, (name, space, scale, bias)) in
        textures.into_iter().zip(uses).filter_map(|(at, own)| Some((&images[at?], own)))
    {
        let texture = prim.adopt(shader(name, "UsdUVTexture"));
        texture.set("asset", "inputs:file", Value::Asset(format!("./{}", image_name(image))));
        texture.set("token", "inputs:sourceColorSpace", Value::token(space));
        texture.set(
            "float4",
            "inputs:scale",
            Value::Vector(scale.push(1.0).cast().as_slice().to_vec()),
        );
        texture.set("float4", "inputs:bias", Value::Vector(vec![bias, bias, bias, 0.0]));
        ["inputs:wrapS", "inputs:wrapT"]
            .iter()
            .for_each(|name| _ = texture.set("token", name, Value::token("repeat")));
        texture.add("float2", "inputs:st", from("st.outputs:result"));
        [("float3", "outputs:rgb"), ("float", "outputs:g"), ("float", "outputs:b")]
            .iter()
            .for_each(|(kind, name)| _ = texture.add(kind, name, AttributeValue::None));
    }
    let readers = [
        (textures.iter().any(Option::is_some), "st", "float2"),
        (by_vertex, "displayColor", "float3"),
    ];
    for (_, name, kind) in readers.into_iter().filter(|(is_needed, ..)| *is_needed) {
        let reader = prim.adopt(shader(name, &format!("UsdPrimvarReader_{kind}")));
        reader.set("string", "inputs:varname", Value::Text(name.to_owned()));
        reader.add(kind, "outputs:result", AttributeValue::None);
    }
    let constant = |number: f64| AttributeValue::Constant(Value::Float(number as f32));
    let plain = if by_vertex {
        from("displayColor.outputs:result")
    } else {
        AttributeValue::Constant(Value::vector(color))
    };
    surface.add(
        "color3f",
        "inputs:diffuseColor",
        textures[0].map_or(plain, |_| from("color.outputs:rgb")),
    );
    surface.add(
        "float",
        "inputs:roughness",
        textures[2].map_or(constant(roughness), |_| from("finish.outputs:g")),
    );
    surface.add(
        "float",
        "inputs:metallic",
        textures[2].map_or(constant(metallic), |_| from("finish.outputs:b")),
    );
    textures[1]
        .iter()
        .for_each(|_| _ = surface.add("normal3f", "inputs:normal", from("normal.outputs:rgb")));
    prim.adopt(surface);
    prim
}
