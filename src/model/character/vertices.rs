//! The vertices of a character, and where its file's animation has them.

use std::collections::{HashMap, HashSet};

use crate::asset::FlattenedScene;
use crate::asset::imported::{Geometry, ImportedScene, MeshInstance, Playback, Posture, Submesh};
use crate::math::{Mat4, Vec3};
use crate::mesh::{Face, SourceTriangle, Surface, Welded, sorted};

/// For each of the file's instances that it is made of: that instance's index, and its vertices.
#[derive(Debug)]
pub(super) struct Vertices(Vec<(usize, Vec<Vertex>)>);

#[derive(Debug)]
struct Vertex {
    submesh: usize,
    index: usize,
    /// In its node's frame, before anything deforms it.
    position: Vec3,
}

/// All that decides where a vertex goes. Lips and eyelids lie together at rest, and part later.
fn motion_key(submesh: Option<&Submesh>, surface: &Surface, at: usize) -> Vec<u64> {
    let influence = submesh.and_then(|submesh| submesh.influences.get(at));
    let weights = influence.iter().flat_map(|it| &it.0).flat_map(|&(joint, by)| [joint.into(), by]);
    let targets = submesh.iter().flat_map(|submesh| &submesh.morph_targets);
    let offsets = targets.filter_map(|target| target.positions.get(at));
    let vectors = [&surface.positions[at]].into_iter().chain(offsets).flatten().copied();
    let in_file = surface.file_indices.get(at).map(|&point| f64::from(point));
    // Adding zero makes -0 the same as 0.
    vectors.chain(weights).chain(in_file).map(|number| (number + 0.0).to_bits()).collect()
}

impl Vertices {
    /// Joins the vertices that always lie together. `rest` is made of the same instances, and the
    /// surface that is returned has its shape.
    pub fn weld(
        file: &ImportedScene,
        instances: &[&MeshInstance],
        rest: &FlattenedScene,
    ) -> (Vertices, Welded) {
        let (pose, mut welded, mut all) = (file.rest_pose(), Welded::default(), Vec::new());
        let mut drawn = rest.mesh.surfaces.iter().enumerate();
        for &instance in instances {
            let (mut known, mut seen, mut vertices) = (HashMap::new(), HashSet::new(), Vec::new());
            let posed = file.posed_surfaces(instance, &pose).into_iter().enumerate();
            for (submesh, posed) in posed.filter(|(_, posed)| !posed.triangles.is_empty()) {
                let (material, drawn) = drawn.next().expect("the rest pose has the same surfaces");
                let basic;
                let (source, surface) = match &instance.geometry {
                    Geometry::Mesh(at) => {
                        let source = &file.meshes[*at].submeshes[submesh];
                        (Some(source), &source.surface)
                    }
                    Geometry::Basic(primitive, size) => {
                        basic = primitive.surfaces()[submesh].clone().stretched(size);
                        (None, &basic)
                    }
                };
                let mut is_used = vec![false; posed.positions.len()];
                posed.triangles.as_flattened().iter().for_each(|&at| is_used[at as usize] = true);
                let mut particles = vec![0; is_used.len()];
                for index in (0..is_used.len()).filter(|&at| is_used[at]) {
                    particles[index] =
                        *known.entry(motion_key(source, surface, index)).or_insert_with(|| {
                            vertices.push(Vertex {
                                submesh,
                                index,
                                position: surface.positions[index],
                            });
                            welded.positions.push(posed.positions[index]);
                            welded.positions.len() as u32 - 1
                        });
                }
                for ((triangle, of_drawn), index) in
                    posed.triangles.iter().zip(&drawn.triangles).zip(0..)
                {
                    let corners = triangle.map(|corner| particles[corner as usize]);
                    let [a, b, c] = sorted(corners);
                    if a != b && b != c && seen.insert([a, b, c]) {
                        let uvs = of_drawn.map(|corner| drawn.uvs[corner as usize]);
                        let weights = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
                        let source = SourceTriangle { index: Some(index), weights };
                        welded.faces.push(Face { corners, uvs, submesh: material, source });
                    }
                }
            }
            all.push((
                file.instances.element_offset(instance).expect("it is the file's"),
                vertices,
            ));
        }
        (Vertices(all), welded)
    }

    /// In the file's coordinates.
    pub fn positions(&self, playback: &Playback, posture: Posture) -> Vec<Vec3> {
        let (file, pose) = (&*playback.scene, playback.pose(posture));
        let mut positions = Vec::with_capacity(self.0.iter().map(|(_, all)| all.len()).sum());
        for (at, vertices) in &self.0 {
            let instance = &file.instances[*at];
            let (joints, cache) =
                (file.joint_maps(instance, &pose), playback.points(instance, posture.time));
            let weights = playback.morph_weights(instance, posture).into_iter().enumerate();
            let weights = Vec::from_iter(weights.filter(|&(_, weight)| weight != 0.0));
            let placed = |map: &Mat4, point: Vec3| map.transform_point(&point.into()).coords;
            positions.extend(vertices.iter().map(|&Vertex { submesh, index, mut position }| {
                let Geometry::Mesh(mesh) = instance.geometry else {
                    return placed(&pose[instance.node], position);
                };
                let Submesh { surface, influences, morph_targets } =
                    &file.meshes[mesh].submeshes[submesh];
                if let Some(cache) = &cache {
                    position =
                        position.lerp(&cache[surface.file_indices[index] as usize], posture.share);
                }
                for &(target, weight) in &weights {
                    let offset = morph_targets.get(target).and_then(|it| it.positions.get(index));
                    position += offset.copied().unwrap_or_default() * weight;
                }
                match (&joints, influences.get(index)) {
                    (Some(joints), Some(influence)) => placed(&influence.blend(joints), position),
                    (Some(_), None) => position,
                    (None, _) => placed(&pose[instance.node], position),
                }
            }));
        }
        positions
    }
}
