//! Shapes: the triangles that draw them and the solids that collide.

mod bottle;
mod box_projection;
mod bvh;
mod closed;
mod collision;
mod disk;
mod fill;
pub mod fracture;
mod hull;
mod lattice;
mod mesh_asset;
mod moments;
mod polygon;
mod primitive;
mod ray;
mod solid;
mod sphere_set;
mod surface;
mod transfer;
mod triangle_mesh;
mod welded;

pub use bottle::Bottle;
pub use bvh::{Bvh, Leaves, Traversal};
pub use collision::{
    Collision, SHEET_THICKNESS, from_engine, from_engine_pose, to_engine, to_engine_matrix,
    to_engine_pose,
};
pub use disk::disk;
pub use hull::{PointCloud, decompose};
pub use lattice::{Lattice, faces_of};
pub use mesh_asset::{Approximation, MeshAsset, Soundness};
pub use moments::Moments;
pub use polygon::{polygon_normal, triangulate};
pub use primitive::{Primitive, PrimitiveKey};
pub use ray::{Hits, Rays, Search};
pub use solid::Solid;
pub use sphere_set::SphereSet;
pub use surface::Surface;
pub use triangle_mesh::{MeshFaces, TriangleMesh, TriangleNormals};
pub use welded::{Face, SourceTriangle, Uv, Welded, edges_of, sorted};
