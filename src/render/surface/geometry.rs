//! Where a packet's hits are, and which way they face.

use crate::mesh::{Rays, TriangleNormals};
use crate::render::cast::{NO_PRIMITIVE, SceneHits};
use crate::render::frame::{RenderFrame, Shape};
use crate::simd::*;

/// A ray leaves this far off its surface, as a share of its distance from the camera: about a
/// hundred times the rounding of a coordinate.
const RELATIVE_OFFSET: f32 = 1e-5;
/// The cosine to the light below which a facet may shadow its own curved surface.
const GRAZING: f32 = 0.4;

/// Normals are on the side that the ray came from.
pub struct SurfaceGeometry<S: Simd> {
    pub position: Vectors<S>,
    /// That of the triangle's plane.
    pub flat: Vectors<S>,
    pub smooth: Vectors<S>,
    pub is_back: Mask<S>,
    pub material: Ints<S>,
    /// The primitive, if it is convex and was hit from outside.
    convex: Ints<S>,
    offset: Floats<S>,
    /// How far above the triangle the curved surface lies that its normals stand for.
    bulge: Floats<S>,
}

impl<S: Simd> SurfaceGeometry<S> {
    /// There must be some `lanes`.
    #[simd]
    pub fn new(
        simd: S,
        frame: &RenderFrame,
        rays: &Rays<S>,
        ends: &SceneHits<S>,
        lanes: Lanes,
    ) -> SurfaceGeometry<S> {
        let position = rays.origin + rays.direction * ends.hits.distance;
        let fields = triangle_normals(simd, frame, position, rays.time, ends, lanes);
        let ([u, v], [first, second, third]) = (ends.hits.weights, TriangleNormals::SMOOTH);
        let local_flat = Vectors::among(&fields, TriangleNormals::FLAT);
        let local_smooth = Vectors::among(&fields, first)
            + Vectors::among(&fields, second) * u
            + Vectors::among(&fields, third) * v;

        let (mut flat, mut smooth, mut left) = (local_flat, local_smooth, lanes);
        let (mut slack, mut material) =
            (splat(simd, 0.0), to_ints(fields[TriangleNormals::SUBMESH]));
        let mut convex = Lanes(0);
        while let Some((primitive, alike)) = left.take_alike(ends.primitive) {
            let (placed, mask) = (frame.placed(primitive as u32), alike.mask(simd));
            let outward = placed.inward.0.transpose();
            let mut normals =
                [local_flat.transformed(&outward), local_smooth.transformed(&outward)];
            if let Some(motion) = &placed.motion {
                normals = motion.turned(rays.time, 1.0, normals);
            }
            (flat, smooth) = (
                Vectors::select(mask, normals[0], flat),
                Vectors::select(mask, normals[1], smooth),
            );
            convex = convex.or(if placed.is_convex { alike } else { Lanes(0) });
            slack = mask.select(splat(simd, placed.slack), slack);
            material = mask.select(material + placed.first_material, material);
        }

        let scale = 1.0 / flat.length_squared().sqrt();
        let is_back = flat.dot(rays.direction).simd_gt(0.0);
        let scale = is_back.select(-scale, scale);
        let flat = flat * scale;
        // Corners whose normals are opposed leave none between them.
        let smooth =
            Vectors::select(local_smooth.length_squared().simd_gt(1e-8), smooth.normalize(), flat);
        let w = 1.0 - u - v;
        let bulge =
            Vectors::among(&fields, TriangleNormals::BULGE).dot(Vectors::new(w * u, w * v, u * v));
        SurfaceGeometry {
            position,
            flat,
            smooth: smooth.negated_where(smooth.dot(flat).simd_lt(0.0)),
            is_back,
            material,
            convex: (convex.mask(simd) & !is_back)
                .select(ends.primitive, Ints::splat(simd, NO_PRIMITIVE)),
            offset: slack + position.abs().max_element() * RELATIVE_OFFSET,
            bulge: (bulge * scale).max(0.0),
        }
    }

    /// Where rays start, on the side that was hit unless they go through.
    #[inline(always)]
    pub fn origin(&self, goes_through: Mask<S>) -> Vectors<S> {
        self.position + self.flat * goes_through.select(-self.offset, self.offset)
    }

    /// The primitive that a ray from here cannot meet again, if there is one.
    #[inline(always)]
    pub fn left_for_good(&self, direction: Vectors<S>) -> Ints<S> {
        self.flat
            .dot(direction)
            .simd_gt(0.0)
            .select(self.convex, Ints::splat(direction.token(), NO_PRIMITIVE))
    }

    /// Where shadow rays start. Only grazing ones are lifted to the curved surface, since that may
    /// lie inside whatever rests on this.
    #[inline(always)]
    pub fn shadow_origin(&self, direction: Vectors<S>, goes_through: Mask<S>) -> Vectors<S> {
        let share = (2.0 - self.flat.dot(direction) * (2.0 / GRAZING)).max(0.0).min(1.0);
        self.position
            + self.flat * goes_through.select(-self.offset, self.offset + self.bulge * share)
    }
}

/// The fields of [`TriangleNormals`], in each primitive's own frame.
#[inline(always)]
fn triangle_normals<S: Simd>(
    simd: S,
    frame: &RenderFrame,
    position: Vectors<S>,
    time: Floats<S>,
    ends: &SceneHits<S>,
    lanes: Lanes,
) -> [Floats<S>; LANES] {
    let (first, element) = (ends.lane(lanes.lowest()), &ends.hits.element);
    let same = ends.primitive.simd_eq(first.primitive) & element.simd_eq(first.element);
    if let Shape::Triangles(mesh) = &frame.placed(first.primitive).shape
        && lanes.without(Lanes::of(same)).is_empty()
        && !mesh.deforms()
    {
        let mut fields = [splat(simd, 0.0); LANES];
        for (field, &value) in fields.iter_mut().zip(&mesh.normals(first.element, 0.0).0) {
            *field = splat(simd, value);
        }
        return fields;
    }
    let mut records = [[0.0; LANES]; LANES];
    for lane in lanes {
        let placed = frame.placed(ends.primitive[lane]);
        records[lane] = placed.local_normals(element[lane], position.lane(lane), time[lane]).0;
    }
    transpose(simd, &records)
}
