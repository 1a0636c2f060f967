//! A surface where a ray hits it: which way it faces, and what it is made of.

use rapier3d::parry::math::Vector;

use super::frame::{IntersectableShape, PlacedPrimitive, RayHit, RenderFrame};
use super::scene::RenderPrimitive;
use crate::material::{Material, Slot, Texture, UvMapping};
use crate::mesh::{Ray, TriangleMesh, to_engine};

#[derive(Clone, Copy, Debug)]
pub(super) struct SurfaceInteraction {
    /// Where rays leave from: just off the surface, on the side that was hit.
    pub position: Vector,
    /// As it is shaded.
    pub normal: Vector,
    pub color: Vector,
    pub metallic: f32,
    pub roughness: f32,
    pub is_unlit: bool,
    pub is_overlay: bool,
}

/// Both on the side that the ray came from.
struct SurfaceNormals {
    flat: Vector,
    smooth: Vector,
}

fn blend([a, b, c]: [Vector; 3], [u, v]: [f32; 2]) -> Vector {
    a + (b - a) * u + (c - a) * v
}

impl RenderFrame<'_> {
    fn hit_primitive(&self, hit: &RayHit) -> (&RenderPrimitive<'_>, &PlacedPrimitive<'_>) {
        let placed = self.placed[hit.primitive as usize].as_ref();
        (
            &self.scene.primitives[hit.primitive as usize],
            placed.expect("only what is placed can be hit"),
        )
    }

    /// The smooth normal, without any normal map, on the side that the ray came from.
    pub(super) fn normal(&self, hit: &RayHit, ray: &Ray) -> Vector {
        self.hit_primitive(hit).1.normals(hit, ray).smooth
    }

    /// `width` is how wide the ray is where it hits, in metres.
    pub(super) fn interaction(&self, hit: &RayHit, ray: &Ray, width: f32) -> SurfaceInteraction {
        let (primitive, placed) = self.hit_primitive(hit);
        let SurfaceNormals { flat, smooth } = placed.normals(hit, ray);
        let position = ray.origin + ray.direction * hit.distance;
        let (appearance, submesh) = match &placed.shape {
            IntersectableShape::TriangleMesh(mesh) => {
                (placed.appearance, mesh.submeshes[hit.element as usize])
            }
            IntersectableShape::Spheres { .. } => {
                (primitive.appearance(hit.element as usize, self.index), 0)
            }
        };
        let material = &primitive.materials[submesh];
        let mut surface = SurfaceInteraction {
            position: position + flat * (placed.slack + 1e-5 * position.abs().max_element()),
            normal: smooth,
            color: to_engine(appearance.color(material)),
            metallic: material.metallic as f32,
            roughness: material.roughness as f32,
            is_unlit: material.is_unlit,
            is_overlay: primitive.instance().is_none(),
        };
        let is_textured = !material.textures.is_empty();
        match &placed.shape {
            IntersectableShape::TriangleMesh(mesh) => {
                if flat.dot(smooth) < 0.999_999 {
                    surface.position += flat * placed.bulge(mesh, hit).dot(flat).max(0.0);
                }
                if !mesh.colors.is_empty() {
                    surface.color *= blend(mesh.corners(&mesh.colors, hit.element), hit.weights);
                }
                if is_textured {
                    // Between the footprint's two widths, so a floor neither blurs nor sparkles.
                    let slant = flat.dot(ray.direction.normalize()).abs().max(1e-3).sqrt();
                    let uv_frame =
                        |mapping: &UvMapping| UvFrame::of_triangle(mesh, placed, hit, mapping);
                    surface.apply_textures(material, uv_frame, width / slant);
                }
            }
            IntersectableShape::Spheres { radius, .. } if is_textured => {
                let uv_frame = |mapping: &UvMapping| {
                    UvFrame::of_ball(
                        smooth,
                        *radius,
                        self.scene.summary.up.upright_rotation(),
                        mapping,
                    )
                };
                surface.apply_textures(material, uv_frame, width);
            }
            IntersectableShape::Spheres { .. } => {}
        }
        surface
    }
}

impl SurfaceInteraction {
    /// `uv_frame` says how an image with a mapping lies here.
    fn apply_textures(
        &mut self,
        material: &Material,
        uv_frame: impl Fn(&UvMapping) -> UvFrame,
        width: f32,
    ) {
        let sample = |slot: Slot| {
            let Texture { image, sampler, mapping } = material.textures.get(&slot)?;
            let UvFrame { uv, along } = uv_frame(mapping);
            let width = width / along[0].cross(along[1]).length().sqrt().max(1e-20);
            let texel = image.mipmap(slot.color_space()).ok()?.sample(uv, width, sampler.wrap);
            Some((Vector::from(texel), along))
        };
        if let Some((color, _)) = sample(Slot::BaseColor) {
            self.color *= color;
        }
        if let Some((texel, along)) = sample(Slot::Normal) {
            let scale = material.normal_scale as f32;
            let tilt = (texel * 2.0 - Vector::ONE) * Vector::new(scale, scale, 1.0);
            let level = |way: Vector| way.reject_from_normalized(self.normal).normalize_or_zero();
            // An image's rows run down, and its green points up.
            let (right, up) = (level(along[0]), level(-along[1]));
            let tilted = right * tilt.x + up * tilt.y + self.normal * tilt.z;
            self.normal = tilted.normalize_or(self.normal);
        }
        if let Some((factors, _)) = sample(Slot::MetallicRoughness) {
            (self.roughness, self.metallic) =
                (self.roughness * factors.y, self.metallic * factors.z);
        }
    }
}

fn mapped(uv: [f32; 2], mapping: &UvMapping) -> [f32; 2] {
    mapping.apply(uv.map(f64::from)).map(|part| part as f32)
}

impl PlacedPrimitive<'_> {
    #[inline(always)]
    fn normals(&self, hit: &RayHit, ray: &Ray) -> SurfaceNormals {
        let outward = |local: Vector| self.inward.0.transpose() * local;
        let (flat, smooth) = match &self.shape {
            IntersectableShape::TriangleMesh(mesh) => {
                let [a, b, c] = mesh.corners(&mesh.positions, hit.element);
                let smooth = blend(mesh.corners(&mesh.normals, hit.element), hit.weights);
                (outward((b - a).cross(c - a)), outward(smooth))
            }
            IntersectableShape::Spheres { centers, .. } => {
                let center = centers[hit.element as usize] + self.outward.1;
                (ray.origin + ray.direction * hit.distance - center, Vector::ZERO)
            }
        };
        let flat = flat.try_normalize().unwrap_or_else(|| ray.direction.normalize());
        let flat = if flat.dot(ray.direction) > 0.0 { -flat } else { flat };
        let smooth = smooth.normalize_or(flat);
        SurfaceNormals { flat, smooth: if smooth.dot(flat) < 0.0 { -smooth } else { smooth } }
    }

    /// From a triangle to the curved surface that its normals stand for. Without it, a ball's
    /// facets would shadow each other (Hanika, "Hacking the shadow terminator").
    fn bulge(&self, mesh: &TriangleMesh, hit: &RayHit) -> Vector {
        let corners = mesh.corners(&mesh.positions, hit.element);
        let (normals, point) =
            (mesh.corners(&mesh.normals, hit.element), blend(corners, hit.weights));
        let rise = |at: usize| normals[at] * (corners[at] - point).dot(normals[at]);
        self.outward.0 * blend([rise(0), rise(1), rise(2)], hit.weights)
    }
}

/// How an image lies on a surface at one point.
struct UvFrame {
    uv: [f32; 2],
    /// How far and which way each coordinate takes one, in metres for the whole image.
    along: [Vector; 2],
}

impl UvFrame {
    fn of_triangle(
        mesh: &TriangleMesh,
        placed: &PlacedPrimitive,
        hit: &RayHit,
        mapping: &UvMapping,
    ) -> UvFrame {
        let [a, b, c] = mesh.corners(&mesh.positions, hit.element);
        let set = mesh.uv_sets.get(mapping.uv_set).unwrap_or(&mesh.uv_sets[0]);
        let uvs = mesh
            .corners(set, hit.element)
            .map(|uv| mapped(uv, mapping))
            .map(|[u, v]| Vector::new(u, v, 0.0));
        let (first, second) = (placed.outward.0 * (b - a), placed.outward.0 * (c - a));
        let (uv, near, far) = (blend(uvs, hit.weights), uvs[1] - uvs[0], uvs[2] - uvs[0]);
        let area = near.x * far.y - far.x * near.y;
        let scale = if area == 0.0 { 1e10 } else { 1.0 / area };
        UvFrame {
            uv: [uv.x, uv.y],
            along: [first * far.y - second * near.y, second * near.x - first * far.x]
                .map(|way| way * scale),
        }
    }

    /// As on a drawn sphere that stands upright.
    fn of_ball(
        normal: Vector,
        radius: f32,
        upright: crate::math::Rotation,
        mapping: &UvMapping,
    ) -> UvFrame {
        let local = to_engine(upright.inverse() * crate::mesh::from_engine(normal));
        let side = 4.0 * radius;
        UvFrame {
            uv: mapped(super::lights::on_globe(local), mapping),
            along: [Vector::X * side, Vector::Y * side],
        }
    }
}
