//! A mesh as a rigid shape: what is drawn, and what physics makes of it.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rapier3d::parry::shape::{SharedShape, TriMeshFlags};

use super::box_projection::BoxProjection;
use super::hull::{self, PointCloud};
use super::{Moments, Surface, TriangleMesh, Welded, to_engine};
use crate::math::{Mat3, UpAxis, Vec3};

/// The most corners of the hull that it is measured by, and of the one that collides.
const MAX_CORNERS: [usize; 2] = [1024, 192];
/// How many sizes of one mesh keep their collision shapes.
const SIZES_KEPT: usize = 4;

/// What collides for a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approximation {
    Hull,
    /// The convex pieces that it has been given.
    Pieces,
    /// Its own triangles, which only a static body can use.
    Exact,
}

/// Whether a mesh encloses a volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soundness {
    Closed,
    /// Closed, but some or all of its triangles face inward.
    InsideOut,
    Open,
    Flat,
}

pub struct MeshAsset {
    /// Unique in this process. It depends on the order of loading, so no output may show it.
    pub(super) id: u64,
    /// One for each material. Those that came with no UVs have a box projection.
    pub surfaces: Vec<Surface>,
    /// Whether any surface came with UVs.
    pub has_own_uvs: bool,
    /// It is open, but looks like a solid.
    pub is_nearly_closed: bool,
    pub welded: Welded,
    pub soundness: Soundness,
    pub pieces: OnceLock<Vec<PointCloud>>,
    /// Made when a camera first needs them.
    pub triangle_mesh: OnceLock<Arc<TriangleMesh>>,
    /// `None` if it is flat.
    moments: Option<Moments>,
    /// Three times its volume over its area, which is about the thickness of its walls.
    wall_thickness: f64,
    extreme_points: PointCloud,
    hull: PointCloud,
    shapes: Mutex<Vec<(Mat3, Approximation, Vec<SharedShape>)>>,
}

impl MeshAsset {
    /// From surfaces as a file gave them, with its up axis. An error says why they make no shape.
    pub fn validated(mut surfaces: Vec<Surface>, up: UpAxis) -> Result<MeshAsset, String> {
        if surfaces.is_empty() {
            return Err("it holds no triangles".to_owned());
        }
        surfaces.iter_mut().try_for_each(Surface::validate)?;
        MeshAsset::new(surfaces, up).ok_or_else(|| "its triangles have no area".to_owned())
    }

    /// `None` if it has no area.
    fn new(mut surfaces: Vec<Surface>, up: UpAxis) -> Option<MeshAsset> {
        let mut welded = Welded::of(surfaces.iter());
        let (area, size) = (welded.area(), welded.bounds().size().max());
        if welded.faces.is_empty() || area <= 1e-12 * size * size {
            return None;
        }
        let has_own_uvs = surfaces.iter().any(|surface| !surface.uvs.is_empty());
        project_missing_uvs(&mut surfaces, &mut welded, up);
        let was_turned = welded.orient();
        let extreme_points = hull::extreme_points(&welded.positions, MAX_CORNERS[0]);
        let solid = hull::hull_of(&extreme_points)
            .filter(|_| hull::thinnest_direction(&extreme_points).1 > 1e-4 * size);
        let outer = solid.as_ref().map(Moments::enclosed).filter(Moments::is_possible);
        let soundness = match (outer, welded.open_edges(), was_turned) {
            (None, ..) => Soundness::Flat,
            (_, 0, false) => Soundness::Closed,
            (_, 0, true) => Soundness::InsideOut,
            _ => Soundness::Open,
        };
        // Holes this small are flaws, as in a scan.
        let gap: Vec3 = welded.triangles().map(|corners| welded.area_vector(corners)).sum();
        let is_nearly_closed = soundness == Soundness::Open
            && !was_turned
            && 100 * welded.open_edges() < welded.faces.len()
            && 100.0 * gap.norm() < area;
        let moments = outer.map(|outer| {
            let enclosed = Moments::enclosed(&welded);
            let is_likely = soundness != Soundness::Open
                || (0.02..1.05).contains(&(enclosed.volume / outer.volume));
            if enclosed.is_possible() && is_likely { enclosed } else { outer }
        });
        let corners = solid.map_or(extreme_points.clone(), |solid| solid.positions);
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Some(MeshAsset {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            is_nearly_closed,
            wall_thickness: moments.map_or(0.0, |moments| 3.0 * moments.volume / area),
            hull: hull::extreme_points(&corners, MAX_CORNERS[1]),
            pieces: OnceLock::new(),
            triangle_mesh: OnceLock::new(),
            shapes: Mutex::default(),
            surfaces,
            has_own_uvs,
            welded,
            soundness,
            moments,
            extreme_points,
        })
    }

    pub(super) fn support(&self, direction: Vec3) -> f64 {
        self.extreme_points.iter().map(|point| point.dot(&direction)).fold(f64::MIN, f64::max)
    }

    pub(super) fn wall_thickness(&self) -> f64 {
        self.wall_thickness
    }

    pub(super) fn moments(&self, map: &Mat3) -> Moments {
        self.moments
            .map_or_else(|| Moments::of_sheet(&self.welded, map), |moments| moments.under(map))
    }

    pub(super) fn shapes(
        &self,
        stretch: &Mat3,
        approximation: Approximation,
    ) -> Option<Vec<SharedShape>> {
        let kept = || self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., shapes)) =
            kept().iter().find(|known| known.0 == *stretch && known.1 == approximation)
        {
            return Some(shapes.clone());
        }
        let hull =
            |cloud: &PointCloud| hull::shape(cloud.iter().map(|point| stretch * point).collect());
        let pieces = self.pieces.get().filter(|_| approximation == Approximation::Pieces);
        let shapes = match (
            approximation,
            pieces.into_iter().flatten().filter_map(hull).collect::<Vec<_>>(),
        ) {
            (Approximation::Exact, _) => vec![self.triangles(stretch)?],
            (_, pieces) if !pieces.is_empty() => pieces,
            _ => vec![hull(&self.hull)?],
        };
        let mut kept = kept();
        kept.truncate(SIZES_KEPT - 1);
        kept.insert(0, (*stretch, approximation, shapes.clone()));
        Some(shapes)
    }

    fn triangles(&self, stretch: &Mat3) -> Option<SharedShape> {
        let mut mesh = self.welded.clone();
        mesh.transform(stretch);
        // Without this, what slides across the mesh trips on the edges between its triangles.
        let flags =
            TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        let points = mesh.positions.iter().map(|&point| to_engine(point)).collect();
        SharedShape::trimesh_with_flags(points, mesh.triangles().collect(), flags).ok()
    }
}

/// This comes after welding, so that the vertices which physics sees keep the file's order.
fn project_missing_uvs(surfaces: &mut [Surface], welded: &mut Welded, up: UpAxis) {
    let projection = BoxProjection::new(welded.bounds(), up);
    for surface in surfaces.iter_mut().filter(|surface| surface.uvs.is_empty()) {
        *surface = projection.applied_to(surface);
    }
    for face in &mut welded.faces {
        let Surface { triangles, uvs, .. } = &surfaces[face.submesh];
        if let Some(source) = face.source.index {
            face.uvs = triangles[source as usize].map(|at| uvs[at as usize]);
        }
    }
}

impl fmt::Debug for MeshAsset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MeshAsset({})", self.id)
    }
}
