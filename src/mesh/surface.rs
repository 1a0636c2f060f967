//! Triangles with what it takes to shade them.

use std::borrow::Cow;

use crate::math::{Bounds, Mat3, Vec3, perpendicular};

#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    /// This and the next two may be empty. With no normals, it is shaded flat.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<[f64; 2]>,
    pub colors: Vec<Vec3>,
    /// The UV sets after the first.
    pub extra_uvs: Vec<Vec<[f64; 2]>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    pub(super) fn push(&mut self, position: Vec3, normal: Vec3, uv: [f64; 2]) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
    }

    /// Refuses bad vertices and indices. Bad normals and the like are only dropped.
    pub fn validate(&mut self) -> Result<(), String> {
        let Surface { positions, normals, uvs, colors, extra_uvs, triangles } = self;
        if let Some(at) =
            positions.iter().position(|point| !point.iter().all(|part| part.abs() < 1e15))
        {
            return Err(format!("vertex {at} is not a finite number"));
        }
        if let Some(index) =
            triangles.as_flattened().iter().find(|&&index| index as usize >= positions.len())
        {
            return Err(format!(
                "a triangle names vertex {index}, and there are only {}",
                positions.len()
            ));
        }
        let unit: Option<Vec<_>> = normals
            .iter()
            .map(|normal| normal.try_normalize(1e-12).filter(|unit| unit.x.is_finite()))
            .collect();
        *normals = unit.filter(|unit| unit.len() == positions.len()).unwrap_or_default();
        for set in extra_uvs.iter_mut().chain([uvs]) {
            if set.len() != positions.len()
                || !set.as_flattened().iter().all(|part| part.abs() < 1e15)
            {
                set.clear();
            }
        }
        if colors.len() != positions.len()
            || !colors.iter().flatten().all(|part| (0.0..=1.0).contains(part))
        {
            colors.clear();
        }
        Ok(())
    }

    /// The surface under a linear map, still facing the way it did.
    pub fn stretched(mut self, map: &Mat3) -> Surface {
        let for_normals = map.try_inverse().unwrap_or(*map).transpose();
        self.positions.iter_mut().for_each(|position| *position = map * *position);
        self.normals.iter_mut().for_each(|normal| {
            *normal = (for_normals * *normal).try_normalize(1e-30).unwrap_or(Vec3::y())
        });
        self.triangles
            .iter_mut()
            .filter(|_| map.determinant() < 0.0)
            .for_each(|triangle| triangle.swap(1, 2));
        self
    }

    /// Its image coordinates, or if it has none an image laid once across its two longest sides.
    pub fn uvs_or_planar(&self) -> Cow<'_, [[f64; 2]]> {
        if !self.uvs.is_empty() {
            return Cow::Borrowed(&self.uvs);
        }
        let bounds = Bounds::around(self.positions.iter().copied());
        let (size, flattest) = (bounds.size().map(|side| side.max(1e-30)), bounds.size().imin());
        let [across, up] = [usize::from(flattest == 0), if flattest == 2 { 1 } else { 2 }];
        let shares = self.positions.iter().map(|at| (at - bounds.min).component_div(&size));
        shares.map(|share| [share[across], 1.0 - share[up]]).collect()
    }

    /// One of its UV sets. The first stands in for any that it lacks.
    pub fn uv_set(&self, set: usize) -> Cow<'_, [[f64; 2]]> {
        let extra = set.checked_sub(1).and_then(|at| self.extra_uvs.get(at));
        extra.filter(|uvs| !uvs.is_empty()).map_or_else(|| self.uvs_or_planar(), |uvs| uvs.into())
    }

    /// For each vertex the way that its image runs to the right, and its handedness, as glTF has them.
    pub fn tangents(&self, uvs: &[[f64; 2]]) -> Vec<[f32; 4]> {
        let mut sums = vec![[Vec3::zeros(); 2]; self.positions.len()];
        for corners in self.triangles.iter().map(|triangle| triangle.map(|corner| corner as usize))
        {
            let [(a, [au, av]), (b, [bu, bv])] = [1, 2].map(|at| {
                let (corner, first) = (corners[at], corners[0]);
                (
                    self.positions[corner] - self.positions[first],
                    [0, 1].map(|part| uvs[corner][part] - uvs[first][part]),
                )
            });
            let sign = (au * bv - bu * av).signum();
            for sum in corners {
                sums[sum] = [
                    sums[sum][0] + (a * bv - b * av) * sign,
                    sums[sum][1] + (a * bu - b * au) * sign,
                ];
            }
        }
        let tangent = |([right, up], normal): ([Vec3; 2], &Vec3)| {
            let any = || perpendicular(normal);
            let right =
                (right - normal * right.dot(normal)).try_normalize(1e-30).unwrap_or_else(any);
            [right.x, right.y, right.z, normal.cross(&right).dot(&up).signum()]
                .map(|part| part as f32)
        };
        sums.into_iter().zip(&self.normals).map(tangent).collect()
    }

    pub fn moved(mut self, offset: Vec3) -> Surface {
        self.positions.iter_mut().for_each(|position| *position += offset);
        self
    }
}
