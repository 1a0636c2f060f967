//! What a packet's hits are made of.

use super::SurfaceGeometry;
use super::material::{Glass, Parameters};
use crate::render::cast::SceneHits;
use crate::render::frame::RenderFrame;
use crate::simd::*;

/// [`Parameters`] in each lane, and the normals that normal maps give.
pub struct SurfaceMaterials<S: Simd> {
    pub color: Vectors<S>,
    pub metallic: Floats<S>,
    pub roughness: Floats<S>,
    pub ior: Floats<S>,
    pub specular: Floats<S>,
    pub specular_color: Vectors<S>,
    pub transmission: Floats<S>,
    pub emission: Vectors<S>,
    pub coat: Floats<S>,
    pub coat_roughness: Floats<S>,
    pub sheen: Vectors<S>,
    pub sheen_roughness: Floats<S>,
    pub normal: Vectors<S>,
    pub coat_normal: Vectors<S>,
    pub solid_glass: Lanes,
    pub clear_glass: Lanes,
    pub glowing: Lanes,
}

impl<S: Simd> SurfaceMaterials<S> {
    /// `width` is how wide each ray is where it hits, in metres. There must be some `lanes`.
    #[simd]
    pub fn new(
        width: Floats<S>,
        frame: &RenderFrame,
        geometry: &SurfaceGeometry<S>,
        (ends, time): (&SceneHits<S>, Floats<S>),
        mut lanes: Lanes,
    ) -> SurfaceMaterials<S> {
        let first = geometry.material[lanes.lowest()] as usize;
        let mut all =
            SurfaceMaterials::splat(geometry.smooth, &frame.scene.materials[first].parameters);
        let backs = Lanes::of(geometry.is_back);
        while let Some((at, alike)) = lanes.take_alike(geometry.material) {
            let material = &frame.scene.materials[at];
            match material.glass {
                Glass::Solid => all.solid_glass = all.solid_glass.or(alike),
                Glass::Clear => all.clear_glass = all.clear_glass.or(alike),
                Glass::None | Glass::Frosted => {}
            }
            if material.glows() {
                all.glowing = all.glowing.or(alike);
            }
            if frame.varies(material) {
                for lane in alike {
                    let point = frame.surface_at(
                        &ends.lane(lane),
                        geometry.position.lane(lane),
                        time[lane],
                    );
                    let side = if backs.contains(lane) { -1.0 } else { 1.0 };
                    let mut normals = [geometry.smooth.lane(lane) * side; 2];
                    all.set_lane(lane, &point.parameters(width[lane], &mut normals));
                    all.normal.set_lane(lane, normals[0] * side);
                    all.coat_normal.set_lane(lane, normals[1] * side);
                }
            } else if at != first {
                alike.for_each(|lane| all.set_lane(lane, &material.parameters));
            }
        }
        all
    }

    #[inline(always)]
    fn splat(normal: Vectors<S>, parameters: &Parameters) -> SurfaceMaterials<S> {
        let simd = normal.token();
        SurfaceMaterials {
            color: Vectors::splat(simd, parameters.color),
            metallic: splat(simd, parameters.metallic),
            roughness: splat(simd, parameters.roughness),
            ior: splat(simd, parameters.ior),
            specular: splat(simd, parameters.specular),
            specular_color: Vectors::splat(simd, parameters.specular_color),
            transmission: splat(simd, parameters.transmission),
            emission: Vectors::splat(simd, parameters.emission),
            coat: splat(simd, parameters.coat),
            coat_roughness: splat(simd, parameters.coat_roughness),
            sheen: Vectors::splat(simd, parameters.sheen),
            sheen_roughness: splat(simd, parameters.sheen_roughness),
            normal,
            coat_normal: normal,
            solid_glass: Lanes(0),
            clear_glass: Lanes(0),
            glowing: Lanes(0),
        }
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, parameters: &Parameters) {
        self.color.set_lane(lane, parameters.color);
        self.metallic[lane] = parameters.metallic;
        self.roughness[lane] = parameters.roughness;
        self.ior[lane] = parameters.ior;
        self.specular[lane] = parameters.specular;
        self.specular_color.set_lane(lane, parameters.specular_color);
        self.transmission[lane] = parameters.transmission;
        self.emission.set_lane(lane, parameters.emission);
        self.coat[lane] = parameters.coat;
        self.coat_roughness[lane] = parameters.coat_roughness;
        self.sheen.set_lane(lane, parameters.sheen);
        self.sheen_roughness[lane] = parameters.sheen_roughness;
    }
}
