//! One point of a surface: its material there, and what it lets through.

use rapier3d::parry::math::Vector;

use super::material::{Glass, Parameters, RenderMaterial};
use crate::animated::Appearance;
use crate::material::{AlphaMode, Slot};
use crate::mesh::{TriangleNormals, to_engine};
use crate::render::bsdf::pane_reflectance;
use crate::render::cast::RayHit;
use crate::render::frame::{PlacedPrimitive, RenderFrame, Shape};
use crate::render::scene::PrimitiveGeometry;

pub struct SurfacePoint<'a> {
    pub(super) frame: &'a RenderFrame<'a>,
    pub(super) placed: &'a PlacedPrimitive,
    pub(super) hit: RayHit,
    pub(super) position: Vector,
    pub(super) time: f32,
}

/// What a translucent surface does to a ray.
pub struct Passage {
    /// That of going straight on.
    pub chance: f32,
    /// The share of each colour that does.
    pub transmittance: Vector,
    /// What makes up for `chance`, if the ray stops here.
    pub gain_if_stopped: f32,
}

pub(super) fn blend([a, b, c]: [Vector; 3], [u, v]: [f32; 2]) -> Vector {
    a + (b - a) * u + (c - a) * v
}

impl PlacedPrimitive {
    #[inline(always)]
    pub(super) fn local_normals(
        &self,
        element: u32,
        position: Vector,
        time: f32,
    ) -> TriangleNormals {
        match &self.shape {
            Shape::Triangles(mesh) => mesh.normals(element, time),
            Shape::Spheres(spheres) => {
                let offset = position - self.outward.1 - spheres.center(element, time);
                TriangleNormals::flat(offset.normalize_or(Vector::Z))
            }
        }
    }

    #[inline(always)]
    pub fn material_of(&self, element: u32) -> usize {
        self.first_material as usize
            + match &self.shape {
                Shape::Triangles(mesh) => mesh.faces.submeshes[element as usize],
                Shape::Spheres(_) => 0,
            }
    }
}

impl RenderFrame<'_> {
    #[inline(always)]
    pub(in crate::render) fn surface_at(
        &self,
        hit: &RayHit,
        position: Vector,
        time: f32,
    ) -> SurfacePoint<'_> {
        SurfacePoint { frame: self, placed: self.placed(hit.primitive), hit: *hit, position, time }
    }

    /// Whether a material's parameters, in some place, are other than its own.
    #[inline(always)]
    pub(super) fn varies(&self, material: &RenderMaterial) -> bool {
        let placed = self.placed(material.primitive as u32);
        let is_recolored =
            match (&placed.shape, &self.scene.primitives[material.primitive].geometry) {
                (_, PrimitiveGeometry::Spheres(points)) => points.most_colors > 1,
                (Shape::Triangles(mesh), _) if !mesh.faces.colors.is_empty() => true,
                _ => placed.appearance != Appearance::Original,
            };
        is_recolored || material.is_unlit || !material.textures.is_empty()
    }
}

impl SurfacePoint<'_> {
    fn material(&self) -> &RenderMaterial {
        &self.frame.scene.materials[self.placed.material_of(self.hit.element)]
    }

    /// The flat one and the smooth one, on the outside.
    pub fn normals(&self) -> [Vector; 2] {
        let local = self.placed.local_normals(self.hit.element, self.position, self.time);
        let ([first, second, third], [u, v]) =
            (TriangleNormals::SMOOTH.map(|at| local.vector(at)), self.hit.weights);
        let outward = |local: Vector| self.moved(self.placed.inward.0.transpose() * local);
        let flat = outward(local.vector(TriangleNormals::FLAT)).normalize_or(Vector::Z);
        let smooth = outward(first + second * u + third * v).normalize_or(flat);
        [flat, if smooth.dot(flat) < 0.0 { -smooth } else { smooth }]
    }

    /// From the frame's time to its own.
    #[inline(always)]
    pub(super) fn moved(&self, vector: Vector) -> Vector {
        self.placed.motion.as_ref().map_or(vector, |motion| motion.vector_at(vector, self.time))
    }

    /// Their mean over a patch `width` across. It tilts the base's and the coat's outward `normals`.
    pub(super) fn parameters(&self, width: f32, normals: &mut [Vector; 2]) -> Parameters {
        let (material, RayHit { primitive, element, weights, .. }) = (self.material(), self.hit);
        let mut here = material.parameters;
        let appearance = match &self.placed.shape {
            Shape::Triangles(_) => self.placed.appearance,
            Shape::Spheres(_) => self.frame.scene.primitives[primitive as usize]
                .appearance(element as usize, self.frame.index),
        };
        if let Appearance::Recolored(color) = appearance {
            here.color = to_engine(color);
        }
        if let Shape::Triangles(mesh) = &self.placed.shape
            && !mesh.faces.colors.is_empty()
        {
            here.color *= blend(mesh.faces.corners(&mesh.faces.colors, element), weights);
        }
        if !material.textures.is_empty() {
            let patch = self.patch();
            for texture in &material.textures {
                texture.apply(&patch, width, &mut here, normals);
            }
        }
        if material.is_unlit {
            (here.emission, here.color) = (here.color, Vector::ZERO);
        }
        here
    }

    fn sharp_parameters(&self) -> Parameters {
        self.parameters(0.0, &mut [Vector::Z; 2])
    }

    /// The light that leaves it, as far as it is there.
    pub fn emission(&self) -> Vector {
        let material = self.material();
        let own = if material.textures.is_empty() {
            material.parameters
        } else {
            self.sharp_parameters()
        };
        own.emission * self.opacity()
    }

    fn texture_alpha(&self) -> f32 {
        let texture =
            self.material().textures.first().filter(|texture| texture.slot == Slot::BaseColor);
        texture
            .and_then(|texture| texture.texel(&self.patch(), 0.0))
            .map_or(1.0, |[.., alpha]| alpha)
    }

    fn opacity(&self) -> f32 {
        let material = self.material();
        match material.alpha_mode {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask { cutoff } => {
                f32::from(material.alpha * self.texture_alpha() >= cutoff as f32)
            }
            AlphaMode::Blend => material.alpha * self.texture_alpha(),
        }
    }

    /// Labels go through the holes of a cut-out, and stop at all else that can be seen.
    pub fn is_labelled(&self) -> bool {
        match self.material().alpha_mode {
            AlphaMode::Blend => self.material().alpha > 0.0 && self.texture_alpha() >= 0.5,
            AlphaMode::Opaque | AlphaMode::Mask { .. } => self.opacity() > 0.0,
        }
    }

    /// A ray that `is_diffuse` has come from a rough surface, through air.
    pub fn passage(&self, direction: Vector, is_diffuse: bool) -> Passage {
        let opacity = self.opacity();
        let (mut through_glass, mut tint) = (0.0, Vector::ZERO);
        let is_thinned = is_diffuse && self.material().is_thin_to_light;
        if is_thinned && self.normals()[0].dot(direction) > 0.0 {
            // The face by which it entered has stood for both.
            (through_glass, tint) = (1.0, Vector::ONE);
        } else if (is_thinned || self.material().glass == Glass::Clear) && opacity > 0.0 {
            let (here, [_, normal]) = (self.sharp_parameters(), self.normals());
            let reflected = pane_reflectance(normal.dot(direction).abs(), here.ior);
            (through_glass, tint) =
                (here.transmission * (1.0 - here.metallic) * (1.0 - reflected), here.color);
        }
        Passage {
            chance: 1.0 - opacity + opacity * through_glass,
            transmittance: 1.0 - opacity + opacity * through_glass * tint,
            gain_if_stopped: 1.0 / (1.0 - through_glass).max(1e-6),
        }
    }
}
