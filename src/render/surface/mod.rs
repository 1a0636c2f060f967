//! Surfaces where rays have hit them: which way they face, and what they are made of.
//!
//! `geometry` and `materials` work on a packet. `point` works on one hit, for textures and for
//! whatever else differs from lane to lane.

mod geometry;
mod material;
mod materials;
mod point;
mod texturing;

pub(super) use geometry::SurfaceGeometry;
pub(super) use material::RenderMaterial;
pub(super) use materials::SurfaceMaterials;
