//! The UV sets after the first, looked up in the mesh that a soft body was made from.

use indexmap::IndexSet;

use crate::mesh::{Face, Surface, Uv};

pub(super) struct ExtraUvs {
    /// For each face, an id for each corner. Corners that agree in every set have the same id.
    pub ids: Vec<[u32; 3]>,
    /// For each id, the bits of its coordinates in each set.
    values: IndexSet<Vec<[u64; 2]>>,
    sets: usize,
}

impl ExtraUvs {
    pub fn new<'a>(faces: impl Iterator<Item = &'a Face>, surfaces: &[Surface]) -> ExtraUvs {
        let sets = surfaces.iter().map(|surface| surface.extra_uvs.len()).max().unwrap_or(0);
        let mut values = IndexSet::new();
        let ids = faces.map(|face| {
            let by_set: Vec<[Uv; 3]> = (0..sets).map(|set| face.extra_uvs(surfaces, set)).collect();
            [0, 1, 2].map(|corner| {
                let bits = by_set.iter().map(|uvs| uvs[corner].map(f64::to_bits));
                values.insert_full(bits.collect()).0 as u32
            })
        });
        ExtraUvs { ids: ids.collect(), values, sets }
    }

    /// For each set, the coordinates of the vertices that have these ids.
    pub fn by_set(&self, ids: impl Iterator<Item = u32> + Clone) -> Vec<Vec<Uv>> {
        let uv = |id: u32, set: usize| self.values[id as usize][set].map(f64::from_bits);
        (0..self.sets).map(|set| ids.clone().map(|id| uv(id, set)).collect()).collect()
    }
}
