//! Filling a closed surface with tetrahedra.

use rapier3d::parry::transformation::{VolumeMeshParameters, volume_mesh};

use super::{Lattice, Welded, from_engine, to_engine};
use crate::math::{UpAxis, Vec3, turn};
use crate::threads;

/// Rounds that draw the cells' staircase in towards the surface.
const SMOOTHING: u32 = 10;

impl Lattice {
    /// About how many particles filling would take at most, to be asked first: filling too
    /// finely ends the process.
    pub fn particles_to_fill(surface: &Welded, cell_size: f64) -> f64 {
        2.0 * surface.bounds().size().map(|side| side / cell_size + 2.0).product()
    }

    /// Cells that cover a closed surface which faces outward.
    pub fn fill(surface: &Welded, cell_size: f64, up: UpAxis) -> Option<Lattice> {
        // Parry's rays slip between triangles that lie along its grid, and leave a box hollow.
        let tilt = turn(0, 0.0020) * turn(1, 0.0013) * turn(2, 0.0017);
        let center = surface.bounds().center();
        let to_grid = |point: &Vec3| to_engine(tilt * (point - center) / cell_size);
        let points: Vec<_> = surface.positions.iter().map(to_grid).collect();
        let parameters =
            VolumeMeshParameters { cover_smoothing: SMOOTHING, ..VolumeMeshParameters::new(1.0) };
        let triangles: Vec<_> = surface.triangles().collect();
        let filled = threads::in_a_pool(|| volume_mesh(&points, &triangles, &parameters))?;
        let from_grid = |point| tilt.inverse() * from_engine(point) * cell_size + center;
        let positions = filled.vertices.into_iter().map(from_grid).collect();
        (!filled.cells.is_empty()).then(|| Lattice::solid(positions, filled.cells, up))
    }
}
