//! Looking up a material's images at a point of a surface.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::math::Vector;

use super::material::Parameters;
use super::point::SurfacePoint;
use crate::material::{Image, Slot, Texture, Wrap};
use crate::mesh::{MeshFaces, from_engine, to_engine};
use crate::render::frame::Shape;

#[derive(Clone)]
pub struct BoundTexture {
    pub slot: Slot,
    image: Image,
    wrap: [Wrap; 2],
    uv_set: usize,
    /// Where its mapping takes the origin, and the two axes.
    mapping: [[f32; 2]; 3],
    normal_scale: f32,
    is_cut_out: bool,
    /// The shorter of its two scales over the longer. The samples of a pixel average the denser axis.
    evenness: f32,
}

/// The plane that touches a surface at a point.
pub struct Patch<'a> {
    point: &'a SurfacePoint<'a>,
    /// In the world, at the frame's time.
    edges: [Vector; 2],
    /// That of the parallelogram between them.
    area: f32,
    coordinates: Coordinates<'a>,
}

enum Coordinates<'a> {
    OfTriangle(&'a MeshFaces),
    /// The edges are as long as the whole image is there.
    OnSphere([f32; 2]),
}

impl SurfacePoint<'_> {
    #[inline]
    pub(super) fn patch(&self) -> Patch<'_> {
        let (edges, coordinates) = match &self.placed.shape {
            Shape::Triangles(mesh) => {
                let ([a, b, c], linear) =
                    (mesh.positions(self.hit.element, self.time), &self.placed.outward.0);
                ([*linear * (b - a), *linear * (c - a)], Coordinates::OfTriangle(&mesh.faces))
            }
            // As on a drawn sphere that stands upright.
            Shape::Spheres(spheres) => {
                let ([normal, _], up) = (self.normals(), self.frame.scene.summary.up);
                let way = to_engine(up.upright().tr_mul(&from_engine(normal)));
                let uv = [
                    0.5 + libm::atan2f(way.x, way.z) / TAU,
                    libm::acosf(way.y.clamp(-1.0, 1.0)) / PI,
                ];
                let east = to_engine(up.vector()).cross(normal).normalize_or(Vector::X);
                let edges = [east * TAU, east.cross(normal) * PI].map(|edge| edge * spheres.radius);
                (edges, Coordinates::OnSphere(uv))
            }
        };
        Patch { point: self, edges, area: edges[0].cross(edges[1]).length(), coordinates }
    }
}

impl BoundTexture {
    pub fn new(
        slot: Slot,
        Texture { image, sampler, mapping }: &Texture,
        normal_scale: f64,
        is_cut_out: bool,
    ) -> BoundTexture {
        let origin = mapping.apply([0.0; 2]);
        let axis = |end: [f64; 2]| [0, 1].map(|at| (mapping.apply(end)[at] - origin[at]) as f32);
        let [across, down] = [0, 1].map(|axis| mapping.scale[axis].abs());
        BoundTexture {
            slot,
            image: image.clone(),
            wrap: sampler.wrap,
            uv_set: mapping.uv_set,
            mapping: [origin.map(|part| part as f32), axis([1.0, 0.0]), axis([0.0, 1.0])],
            normal_scale: normal_scale as f32,
            is_cut_out,
            evenness: (across.min(down) / across.max(down).max(1e-30)) as f32,
        }
    }

    /// The point's coordinates in the image, and how they change along the patch's two edges.
    #[inline(always)]
    fn coordinates(&self, patch: &Patch) -> [[f32; 2]; 3] {
        let [here, first, second] = match patch.coordinates {
            Coordinates::OnSphere(uv) => [uv, [1.0, 0.0], [0.0, 1.0]],
            Coordinates::OfTriangle(faces) => {
                let set = faces.uv_sets.get(self.uv_set).unwrap_or(&faces.uv_sets[0]);
                let ([a, b, c], [u, v]) =
                    (faces.corners(set, patch.point.hit.element), patch.point.hit.weights);
                let (first, second) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
                [
                    [a[0] + first[0] * u + second[0] * v, a[1] + first[1] * u + second[1] * v],
                    first,
                    second,
                ]
            }
        };
        let [origin, across, down] = self.mapping;
        let mapped = |[u, v]: [f32; 2]| [across[0] * u + down[0] * v, across[1] * u + down[1] * v];
        let here = mapped(here);
        [[origin[0] + here[0], origin[1] + here[1]], mapped(first), mapped(second)]
    }

    /// Its mean over `width` metres. `None` if the image cannot be decoded.
    #[inline]
    pub fn texel(&self, patch: &Patch, width: f32) -> Option<[f32; 4]> {
        let [here, first, second] = self.coordinates(patch);
        let density = (first[0] * second[1] - second[0] * first[1]).abs() / patch.area.max(1e-30);
        Some(self.image.mipmap(self.slot.color_space(), self.is_cut_out).ok()?.sample(
            here,
            width * (density * self.evenness).sqrt(),
            self.wrap,
        ))
    }

    /// Each is read from the channel that glTF gives it.
    #[inline]
    pub fn apply(
        &self,
        patch: &Patch,
        width: f32,
        here: &mut Parameters,
        [base, coat]: &mut [Vector; 2],
    ) {
        let Some([red, green, blue, alpha]) = self.texel(patch, width) else { return };
        let color = Vector::new(red, green, blue);
        match self.slot {
            Slot::BaseColor => here.color *= color,
            Slot::Normal => *base = self.tilted(patch, *base, color),
            Slot::MetallicRoughness => {
                (here.roughness, here.metallic) = (here.roughness * green, here.metallic * blue)
            }
            Slot::Emissive => here.emission *= color,
            Slot::Transmission => here.transmission *= red,
            Slot::Specular => here.specular *= alpha,
            Slot::SpecularColor => here.specular_color *= color,
            Slot::Clearcoat => here.coat *= red,
            Slot::ClearcoatRoughness => here.coat_roughness *= green,
            Slot::ClearcoatNormal => *coat = self.tilted(patch, *coat, color),
            Slot::SheenColor => here.sheen *= color,
            Slot::SheenRoughness => here.sheen_roughness *= alpha,
            Slot::Occlusion | Slot::Thickness => {}
        }
    }

    fn tilted(&self, patch: &Patch, normal: Vector, texel: Vector) -> Vector {
        let ([_, first, second], [a, b]) = (self.coordinates(patch), patch.edges);
        let sign = (first[0] * second[1] - second[0] * first[1]).signum();
        let level = |way: Vector| {
            patch.point.moved(way * sign).reject_from_normalized(normal).normalize_or_zero()
        };
        // An image's rows run down, and its green points up.
        let (right, up) =
            (level(a * second[1] - b * first[1]), level(a * second[0] - b * first[0]));
        let tilt = (texel * 2.0 - 1.0) * Vector::new(self.normal_scale, self.normal_scale, 1.0);
        (right * tilt.x + up * tilt.y + normal * tilt.z).normalize_or(normal)
    }
}
