//! A skin: a mesh whose vertices ride in the cells, and whose triangles each go with one piece.

use std::collections::HashMap;

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::TriMesh;

use super::RecordedParticles;
use super::{Corner, Facet, SkinWeights};
use crate::math::{Bounds, Mat3, Vec3};
use crate::mesh::{Face, Lattice, Welded, faces_of, from_engine, sorted, to_engine};

/// The cells as they end, placed as they began.
struct CellLocator<'a> {
    rest: &'a Welded,
    recorded: RecordedParticles<'a>,
    tree: Bvh,
}

impl CellLocator<'_> {
    fn roots(&self, cell: usize) -> [u32; 4] {
        self.recorded.topology.cells[cell].map(|particle| self.recorded.lineage.root(particle))
    }

    /// The weights may be negative, for a point outside the cell.
    fn anchor(&self, cell: usize, point: Vec3) -> SkinWeights {
        let [a, b, c, d] = self.rest.points(self.roots(cell));
        let barycentric =
            Mat3::from_columns(&[b - a, c - a, d - a]).try_inverse().unwrap_or_default()
                * (point - a);
        let weights = [1.0 - barycentric.sum(), barycentric.x, barycentric.y, barycentric.z];
        SkinWeights(std::array::from_fn(|at| (self.recorded.topology.cells[cell][at], weights[at])))
    }

    /// The cell that a point lies deepest in.
    fn cell_at(&self, point: Vec3) -> usize {
        let depth = |&cell: &usize| {
            self.anchor(cell, point).0.iter().map(|(_, weight)| *weight).fold(f64::MAX, f64::min)
        };
        let deepest = |a: &usize, b: &usize| depth(a).total_cmp(&depth(b)).then(b.cmp(a));
        let around = Aabb::new(to_engine(point), to_engine(point));
        let near = self.tree.intersect_aabb(&around).map(|cell| cell as usize).max_by(deepest);
        near.or_else(|| (0..self.recorded.topology.cells.len()).max_by(deepest)).unwrap_or(0)
    }

    /// The first frame in which a tear has come between two cells that lie close.
    fn parting(&self, cells: [usize; 2]) -> Option<usize> {
        let (lineage, [first, second]) =
            (&self.recorded.lineage, cells.map(|cell| self.recorded.topology.cells[cell]));
        let pairs = first.into_iter().flat_map(|a| second.map(|b| (a, b)));
        let shared: Vec<(u32, u32)> =
            pairs.filter(|&(a, b)| lineage.root(a) == lineage.root(b)).collect();
        if shared.is_empty() {
            // They never touched, so any tear at either may be one between them.
            let copies = first
                .into_iter()
                .chain(second)
                .filter(|&particle| lineage.root(particle) != particle);
            return copies.map(|copy| lineage.birth(copy)).min();
        }
        let is_apart = |frame: &usize| {
            shared.iter().all(|&(a, b)| lineage.at(a, *frame) != lineage.at(b, *frame))
        };
        shared.iter().all(|(a, b)| a != b).then(|| (0..lineage.counts.len()).find(is_apart))?
    }
}

/// The skin's triangles, and those of `cage_facets` that tears opened, drawn in to meet the skin.
pub(super) fn facets(
    skin: &Welded,
    lattice: &Lattice,
    recorded: RecordedParticles,
    cage_facets: Vec<Facet>,
) -> Vec<Facet> {
    let rest = &lattice.surface;
    let leaf = |cell: &[u32; 4]| {
        let bounds =
            Bounds::around(rest.points(cell.map(|particle| recorded.lineage.root(particle))));
        Aabb::new(to_engine(bounds.min), to_engine(bounds.max))
    };
    let tree = Bvh::from_leaves(
        BvhBuildStrategy::Binned,
        &recorded.topology.cells.iter().map(leaf).collect::<Vec<_>>(),
    );
    let locator = CellLocator { rest, recorded, tree };
    let cells: Vec<usize> = skin.positions.iter().map(|&point| locator.cell_at(point)).collect();
    let is_torn = recorded.positions.count() > lattice.particles();
    let facet = |face: &Face| {
        let home =
            is_torn.then(|| locator.cell_at(skin.points(face.corners).iter().sum::<Vec3>() / 3.0));
        let corners = face.corners.map(|source| {
            let (point, cell) = (skin.positions[source as usize], cells[source as usize]);
            let parted = home.and_then(|home| {
                Some((locator.parting([cell, home])?, locator.anchor(home, point)))
            });
            Corner { anchor: locator.anchor(cell, point), parted, source }
        });
        Facet {
            corners,
            face: *face,
            normal: skin.area_vector(face.corners).normalize(),
            is_crack: false,
        }
    };
    let mut facets: Vec<Facet> = skin.faces.iter().map(facet).collect();
    if is_torn {
        facets.extend(cracks(&locator, skin, cage_facets));
    }
    facets
}

/// Until it opens, a crack's face is a point, since it might show through a thin part of the skin.
fn cracks(locator: &CellLocator, skin: &Welded, cage_facets: Vec<Facet>) -> Vec<Facet> {
    let points = skin.positions.iter().map(|&point| to_engine(point)).collect();
    let Ok(surface) = TriMesh::new(points, skin.triangles().collect()) else { return Vec::new() };
    let mut is_outer = vec![false; locator.rest.positions.len()];
    locator.rest.triangles().flatten().for_each(|particle| is_outer[particle as usize] = true);
    let faces = (locator.recorded.topology.cells.iter().enumerate())
        .flat_map(|(at, &cell)| faces_of(cell).map(|face| (sorted(face), at)));
    let cell_of: HashMap<[u32; 3], usize> = faces.collect();
    let cracks = || cage_facets.iter().filter(|facet| facet.is_crack);
    let particles = |facet: &Facet| facet.corners.map(|corner| corner.anchor.particles()[0]);
    // A crack opens when the first of its corners is copied, on either side.
    let mut openings: HashMap<[u32; 3], usize> = HashMap::new();
    for facet in cracks() {
        let copies = particles(facet)
            .into_iter()
            .filter(|&particle| locator.recorded.lineage.root(particle) != particle);
        let opening = openings.entry(sorted(facet.face.corners)).or_insert(usize::MAX);
        *opening =
            copies.map(|copy| locator.recorded.lineage.birth(copy)).fold(*opening, usize::min);
    }
    let drawn_in = |facet: &Facet| {
        let (cell, since) =
            (*cell_of.get(&sorted(particles(facet)))?, openings[&sorted(facet.face.corners)]);
        let anchors = facet.face.corners.map(|root| {
            let point = locator.rest.positions[root as usize];
            let on_skin =
                || from_engine(surface.project_local_point(to_engine(point), false).point);
            locator.anchor(cell, if is_outer[root as usize] { on_skin() } else { point })
        });
        let corners = [0, 1, 2].map(|at| Corner {
            anchor: facet.corners[0].anchor,
            parted: Some((since, anchors[at])),
            source: facet.face.corners[at],
        });
        Some(Facet { corners, ..*facet })
    };
    cracks().filter_map(drawn_in).collect()
}
