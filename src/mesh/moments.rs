//! The volume of a mesh and how it is spread, also for meshes that enclose none.

use super::{SHEET_THICKNESS, Welded};
use crate::math::{Mat3, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub volume: f64,
    pub center: Vec3,
    /// The mean of `r rᵀ` about the centre.
    pub spread: Mat3,
}

impl Moments {
    /// Of simplices of `N` corners, each with its signed size.
    pub(super) fn of<const N: usize>(
        simplices: impl Iterator<Item = (f64, [Vec3; N])>,
        about: Vec3,
    ) -> Moments {
        let (mut volume, mut first, mut second) = (0.0, Vec3::zeros(), Mat3::zeros());
        for (size, corners) in simplices {
            let corners = corners.map(|corner| corner - about);
            let sum: Vec3 = corners.iter().sum();
            let squares: Mat3 = corners.iter().map(|corner| corner * corner.transpose()).sum();
            volume += size;
            first += sum * (size / N as f64);
            second += (squares + sum * sum.transpose()) * (size / (N * (N + 1)) as f64);
        }
        let center = first / volume;
        Moments {
            volume,
            center: center + about,
            spread: second / volume - center * center.transpose(),
        }
    }

    /// Of what a surface encloses once its holes are capped.
    pub fn enclosed(surface: &Welded) -> Moments {
        let boundary: Vec<Vec3> =
            surface.boundary_edges().into_iter().flat_map(|edge| surface.points(edge)).collect();
        // Cones to the middle of the boundary edges are the caps.
        let apex = if boundary.is_empty() {
            surface.bounds().center()
        } else {
            boundary.iter().sum::<Vec3>() / boundary.len() as f64
        };
        let cone = |corners: [u32; 3]| {
            let [a, b, c] = surface.points(corners);
            (surface.area_vector(corners).dot(&(a - apex)) / 6.0, [apex, a, b, c])
        };
        let moments = Moments::of(surface.triangles().map(cone), apex);
        Moments { volume: moments.volume.abs(), ..moments }
    }

    /// Of a surface under `map`, as a sheet of the usual thickness.
    pub fn of_sheet(surface: &Welded, map: &Mat3) -> Moments {
        let facet = |corners: [u32; 3]| {
            let [a, b, c] = surface.points(corners).map(|corner| map * corner);
            ((b - a).cross(&(c - a)).norm() / 2.0 * SHEET_THICKNESS, [a, b, c])
        };
        let sheet = Moments::of(surface.triangles().map(facet), map * surface.bounds().center());
        Moments {
            spread: sheet.spread + Mat3::identity() * (SHEET_THICKNESS * SHEET_THICKNESS / 12.0),
            ..sheet
        }
    }

    /// Whether some solid could have them. Parts that face opposite ways can cancel.
    pub fn is_possible(&self) -> bool {
        self.volume > 0.0
            && self.spread.iter().all(|part| part.is_finite())
            && self.spread.cholesky().is_some()
    }

    pub fn under(&self, map: &Mat3) -> Moments {
        Moments {
            volume: self.volume * map.determinant().abs(),
            center: map * self.center,
            spread: map * self.spread * map.transpose(),
        }
    }
}
