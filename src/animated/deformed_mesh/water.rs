//! The surface of water, which is drawn as a sheet is.

use super::{DeformedMesh, Deformer, RecordedParticles, outer_facets, share_corners};
use crate::model::Water;
use crate::recording::{Entity, channel};

impl<'a> DeformedMesh<'a> {
    pub(in crate::animated) fn of_water(water: &'a Water, entity: &'a Entity) -> DeformedMesh<'a> {
        let (topology, lineage) = entity.connectivity();
        let positions = entity.get(channel::POINT_POSITIONS);
        let recorded = RecordedParticles { positions, topology, lineage };
        let facets = outer_facets(&water.surface, recorded);
        let (vertices, uvs, triangles) = share_corners(&facets, &vec![[0; 3]; facets.len()], false);
        DeformedMesh {
            recorded,
            materials: &water.materials,
            submeshes: vec![0; triangles.len()],
            triangles,
            uvs,
            extra_uvs: Vec::new(),
            is_two_sided: true,
            deformer: Deformer::Skinned(vertices),
        }
    }
}
