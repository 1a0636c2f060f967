//! The surface that is drawn for a soft body: one list of triangles for the whole clip.
//!
//! It has the topology that the body ends in. Until a tear, the vertices on its two sides lie
//! together and share their normal, so no seam shows.

mod extra_uvs;
mod skin;
mod tube;
mod water;

use std::collections::{BTreeMap, HashMap};
use std::io;

use crate::material::Material;
use crate::math::Vec3;
use crate::mesh::{Face, Uv, Welded, sorted};
use crate::model::SoftBody;
use crate::recording::{Entity, Lineage, PointCache, Topology, channel};
use crate::scene::SoftKind;
use extra_uvs::ExtraUvs;
use tube::Tube;

/// Faces that meet at a smaller cosine than this at rest keep a sharp edge.
const SMOOTH_COSINE: f64 = 0.6;

#[derive(Debug)]
pub struct DeformedMesh<'a> {
    recorded: RecordedParticles<'a>,
    /// One for each submesh.
    pub materials: &'a [Material],
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, an index into the body's materials.
    pub submeshes: Vec<usize>,
    pub uvs: Vec<Uv>,
    /// The UV sets after the first.
    pub extra_uvs: Vec<Vec<Uv>>,
    pub is_two_sided: bool,
    deformer: Deformer,
}

/// The soft body that it is drawn for.
#[derive(Clone, Copy, Debug)]
struct RecordedParticles<'a> {
    positions: &'a PointCache,
    topology: &'a Topology,
    lineage: Lineage<'a>,
}

#[derive(Debug)]
enum Deformer {
    Skinned(Vec<Vertex>),
    Tube(Tube),
}

/// A weighted sum of particles.
#[derive(Clone, Copy, Debug)]
struct SkinWeights([(u32, f64); 4]);

/// One corner of a triangle, before equal ones are made one vertex.
#[derive(Clone, Copy, Debug)]
struct Corner {
    anchor: SkinWeights,
    /// From this frame on, a tear has parted it from its anchor, and it follows another.
    parted: Option<(usize, SkinWeights)>,
    /// Its vertex in the surface at rest.
    source: u32,
}

#[derive(Clone, Copy, Debug)]
struct Vertex {
    corner: Corner,
    /// The same for vertices that share a normal while nothing has torn between them.
    smoothing: u32,
    /// Its id among the [`ExtraUvs`].
    extra_uvs: u32,
    is_crack: bool,
}

impl Vertex {
    fn anchor(&self, frame: usize) -> SkinWeights {
        self.corner
            .parted
            .filter(|(since, _)| *since <= frame)
            .map_or(self.corner.anchor, |(_, anchor)| anchor)
    }
}

/// A triangle with all that is known of it.
struct Facet {
    corners: [Corner; 3],
    face: Face,
    normal: Vec3,
    /// A tear opened it inside a solid.
    is_crack: bool,
}

impl SkinWeights {
    fn on(particle: u32) -> SkinWeights {
        SkinWeights([(particle, 1.0), (particle, 0.0), (particle, 0.0), (particle, 0.0)])
    }

    fn particles(&self) -> [u32; 4] {
        self.0.map(|(particle, _)| particle)
    }
}

impl<'a> DeformedMesh<'a> {
    pub(super) fn new(soft: &'a SoftBody, entity: &'a Entity) -> DeformedMesh<'a> {
        let (lattice, materials) = (&soft.layout.lattice, &soft.materials[..]);
        let (topology, lineage) = entity.connectivity();
        let recorded = RecordedParticles {
            positions: entity.get(channel::POINT_POSITIONS),
            topology,
            lineage,
        };
        if lattice.is_rope() {
            let tube = Tube::new(soft, recorded);
            let (triangles, uvs) = tube.surface();
            let submeshes = vec![0; triangles.len()];
            return DeformedMesh {
                recorded,
                materials,
                triangles,
                submeshes,
                uvs,
                extra_uvs: Vec::new(),
                is_two_sided: false,
                deformer: Deformer::Tube(tube),
            };
        }
        let mut facets = outer_facets(&lattice.surface, recorded);
        if let Some(skin) = &lattice.skin {
            facets = skin::facets(skin, lattice, recorded, facets);
        }
        let is_torn = recorded.positions.count() > lattice.particles();
        let is_two_sided = is_torn && lattice.skin.is_some()
            || lattice.cells.is_empty() && (is_torn || lattice.surface.open_edges() > 0);
        let has_creases = !matches!(
            soft.properties.shape.kind,
            SoftKind::Cloth | SoftKind::ClothTube | SoftKind::Sphere
        );
        let surfaces = soft.layout.asset.as_ref().map_or(&[][..], |asset| &asset.mesh.surfaces);
        let extra = ExtraUvs::new(facets.iter().map(|facet| &facet.face), surfaces);
        let (vertices, uvs, triangles) = share_corners(&facets, &extra.ids, has_creases);
        let extra_uvs = extra.by_set(vertices.iter().map(|vertex| vertex.extra_uvs));
        let submeshes = facets.iter().map(|facet| facet.face.submesh).collect();
        DeformedMesh {
            recorded,
            materials,
            triangles,
            submeshes,
            uvs,
            extra_uvs,
            is_two_sided,
            deformer: Deformer::Skinned(vertices),
        }
    }

    /// Whether its vertices are other than the body's particles.
    pub(super) fn is_skin(soft: &SoftBody) -> bool {
        soft.layout.lattice.skin.is_some() || soft.layout.lattice.is_rope()
    }

    /// One of its UV sets. The first stands in for any that it lacks.
    pub fn uv_set(&self, set: usize) -> &[Uv] {
        set.checked_sub(1).and_then(|at| self.extra_uvs.get(at)).unwrap_or(&self.uvs)
    }

    /// How many UV sets to write for one of its materials.
    pub fn uv_sets(&self, submesh: usize) -> usize {
        self.materials[submesh].uv_sets().max(1 + self.extra_uvs.len())
    }

    /// Frame 0, and each frame in which a tear has changed how its vertices are joined.
    pub fn topology_changes(&self) -> Vec<usize> {
        let counts = self.recorded.lineage.counts;
        (0..counts.len())
            .filter(|&frame| frame == 0 || counts[frame] != counts[frame - 1])
            .collect()
    }

    /// The vertices of one material's triangles, and those triangles as indices into that list.
    pub fn submesh(&self, submesh: usize) -> (Vec<usize>, Vec<[u32; 3]>) {
        let selected = || {
            self.triangles
                .iter()
                .zip(&self.submeshes)
                .filter(|(_, of)| **of == submesh)
                .map(|(triangle, _)| *triangle)
        };
        let mut vertices: Vec<usize> = selected().flatten().map(|vertex| vertex as usize).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let renumbered =
            |vertex: u32| vertices.partition_point(|&other| other < vertex as usize) as u32;
        let triangles = selected().map(|triangle| triangle.map(renumbered)).collect();
        (vertices, triangles)
    }

    /// One material's surface as it truly is in a frame: the vertices that tears have not yet
    /// parted are one, and cracks that have not yet opened are not there.
    pub fn submesh_at(&self, submesh: usize, frame: usize) -> (Vec<usize>, Vec<[u32; 3]>) {
        let (all, triangles) = self.submesh(submesh);
        let Deformer::Skinned(vertices) = &self.deformer else { return (all, triangles) };
        let point = |at: usize| {
            (
                vertices[at].corner.source,
                vertices[at]
                    .anchor(frame)
                    .particles()
                    .map(|particle| self.recorded.lineage.at(particle, frame)),
            )
        };
        let face = |triangle: &[u32; 3]| {
            let mut points = triangle.map(|corner| point(all[corner as usize]));
            points.sort_unstable();
            points
        };
        let mut uses: HashMap<_, u32> = HashMap::new();
        triangles.iter().for_each(|triangle| *uses.entry(face(triangle)).or_default() += 1);
        let is_open = |triangle: &&[u32; 3]| {
            let waits = |&corner: &u32| {
                vertices[all[corner as usize]].is_crack
                    && vertices[all[corner as usize]]
                        .corner
                        .parted
                        .is_some_and(|(since, _)| frame < since)
            };
            uses[&face(triangle)] == 1 && !triangle.iter().any(waits)
        };
        let open: Vec<[usize; 3]> = triangles
            .iter()
            .filter(is_open)
            .map(|triangle| triangle.map(|corner| all[corner as usize]))
            .collect();
        // In the order of the particles, as in the arrays.
        let key = |at: usize| {
            (
                point(at).1,
                point(at).0,
                vertices[at].smoothing,
                self.uvs[at].map(f64::to_bits),
                vertices[at].extra_uvs,
            )
        };
        let kept: BTreeMap<_, usize> = open.iter().flatten().map(|&at| (key(at), at)).collect();
        let numbers: BTreeMap<_, u32> = kept.keys().zip(0..).collect();
        let triangles = open.iter().map(|triangle| triangle.map(|at| numbers[&key(at)])).collect();
        (kept.values().copied().collect(), triangles)
    }

    /// Positions and normals, in the scene's axes.
    pub fn frame(&self, frame: usize) -> io::Result<[Vec<Vec3>; 2]> {
        let points = self.recorded.positions.get(frame)?;
        let (point, lineage) =
            (|at: u32| Vec3::from(points[at as usize].map(f64::from)), &self.recorded.lineage);
        let vertices = match &self.deformer {
            Deformer::Tube(tube) => {
                return Ok(tube.frame(point, |particle| lineage.at(particle, frame)));
            }
            Deformer::Skinned(vertices) => vertices,
        };
        let anchor = |vertex: &Vertex| vertex.anchor(frame);
        let position =
            |vertex| anchor(vertex).0.iter().map(|&(at, weight)| point(at) * weight).sum();
        let positions: Vec<Vec3> = vertices.iter().map(position).collect();
        let mut known = HashMap::new();
        let group = |vertex: &Vertex| {
            let next = known.len();
            *known
                .entry((
                    vertex.smoothing,
                    anchor(vertex).particles().map(|at| lineage.at(at, frame)),
                ))
                .or_insert(next)
        };
        let groups: Vec<usize> = vertices.iter().map(group).collect();
        let mut sums = vec![Vec3::zeros(); known.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            triangle
                .iter()
                .for_each(|&corner| sums[groups[corner as usize]] += (b - a).cross(&(c - a)));
        }
        let normals = groups
            .iter()
            .map(|&group| sums[group].try_normalize(1e-30).unwrap_or(Vec3::y()))
            .collect();
        Ok([positions, normals])
    }
}

/// The body's own triangles, each with the image coordinates that it had before any tear.
fn outer_facets(rest: &Welded, recorded: RecordedParticles) -> Vec<Facet> {
    let known: HashMap<[u32; 3], &Face> =
        rest.faces.iter().map(|face| (sorted(face.corners), face)).collect();
    let facet = |triangle: &[u32; 3]| {
        let roots = triangle.map(|particle| recorded.lineage.root(particle));
        let first = known.get(&sorted(roots));
        let face = first.map_or(Face::plain(roots), |face| {
            let order =
                roots.map(|root| face.corners.iter().position(|&at| at == root).unwrap_or(0));
            let mut reordered =
                Face { corners: roots, uvs: order.map(|at| face.uvs[at]), ..**face };
            reordered.source.weights = order.map(|at| face.source.weights[at]);
            reordered
        });
        let corners = [0, 1, 2].map(|at| Corner {
            anchor: SkinWeights::on(triangle[at]),
            parted: None,
            source: roots[at],
        });
        Facet {
            corners,
            face,
            normal: rest.area_vector(roots).normalize(),
            is_crack: first.is_none(),
        }
    };
    recorded.topology.triangles.iter().map(facet).collect()
}

/// One vertex for the corners that are alike. They come in the order of what they lie on, so a
/// whole cloth's vertices are its particles.
fn share_corners(
    facets: &[Facet],
    extra_ids: &[[u32; 3]],
    has_creases: bool,
) -> (Vec<Vertex>, Vec<Uv>, Vec<[u32; 3]>) {
    let mut sides: HashMap<(u32, bool), Vec<(Vec3, u32)>> = HashMap::new();
    let (mut count, mut all) = (0, Vec::new());
    for (at, facet) in facets.iter().enumerate() {
        for (slot, (corner, uv)) in facet.corners.into_iter().zip(facet.face.uvs).enumerate() {
            let known = sides.entry((corner.source, facet.is_crack)).or_default();
            let side = known
                .iter()
                .find(|(normal, _)| !has_creases || normal.dot(&facet.normal) > SMOOTH_COSINE);
            let smoothing = side.map(|&(_, smoothing)| smoothing).unwrap_or_else(|| {
                known.push((facet.normal, count));
                count += 1;
                count - 1
            });
            let parted = corner.parted.map(|(since, anchor)| (since, anchor.particles()));
            let key = (
                corner.source,
                corner.anchor.particles(),
                parted,
                smoothing,
                uv.map(f64::to_bits),
                extra_ids[at][slot],
            );
            all.push((
                key,
                Vertex {
                    corner,
                    smoothing,
                    extra_uvs: extra_ids[at][slot],
                    is_crack: facet.is_crack,
                },
                uv,
                [at, slot],
            ));
        }
    }
    all.sort_by_key(|(key, ..)| *key);
    let (mut vertices, mut uvs, mut triangles) =
        (Vec::new(), Vec::new(), vec![[0; 3]; facets.len()]);
    for alike in all.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|&(.., [at, slot])| triangles[at][slot] = vertices.len() as u32);
        vertices.push(alike[0].1);
        uvs.push(alike[0].2);
    }
    (vertices, uvs, triangles)
}
