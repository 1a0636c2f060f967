//! Meshes, with their joint weights and morph targets.

use draco_gltf::{MeshIndex, PackedGeometry, PrimitiveIndex, PrimitiveMode};
use serde_json::Value;

use super::accessor::{decoded, rows, vectors};
use super::{Reader, index, items};
use crate::asset::imported::{Influence, Mesh, MorphTarget, Submesh};
use crate::material::MAX_UV_SETS;
use crate::math::Vec3;
use crate::mesh::Surface;

impl Reader<'_> {
    /// The scene's index of one of the file's meshes.
    pub(super) fn mesh(&mut self, at: usize) -> Result<usize, String> {
        if let Some(&known) = self.meshes.get(&at) {
            return Ok(known);
        }
        let primitives = items(&self.json["meshes"][at]["primitives"]).iter().enumerate();
        let submeshes = primitives.map(|(primitive, source)| {
            self.submesh(PrimitiveIndex { mesh: MeshIndex(at), primitive }, source)
        });
        let mesh = Mesh::new(submeshes.collect::<Result<_, _>>()?);
        let meshes = &mut self.builder.scene.meshes;
        meshes.push(mesh);
        self.meshes.insert(at, meshes.len() - 1);
        Ok(meshes.len() - 1)
    }

    fn submesh(&mut self, at: PrimitiveIndex, source: &Value) -> Result<Submesh, String> {
        let geometry = self.import.read_primitive(at).map_err(|error| error.to_string())?;
        self.report_omissions(&geometry, source);
        let morph_target = |target: &Value| {
            Ok(MorphTarget {
                positions: vectors(&self.accessor(&target["POSITION"])?),
                normals: vectors(&self.accessor(&target["NORMAL"])?),
            })
        };
        let morph_targets: Result<_, String> =
            items(&source["targets"]).iter().map(morph_target).collect();
        Ok(Submesh {
            surface: surface(&geometry),
            influences: influences(&geometry),
            morph_targets: morph_targets?,
        })
    }

    fn report_omissions(&mut self, geometry: &PackedGeometry, source: &Value) {
        use PrimitiveMode::{TriangleFan, TriangleStrip, Triangles};
        let alpha_mode = index(&source["material"])
            .and_then(|at| self.json["materials"][at]["alphaMode"].as_str());
        let any_row = |name, test: fn(&[f64; 4]) -> bool| rows(geometry, name).iter().any(test);
        if !matches!(geometry.mode(), Triangles | TriangleStrip | TriangleFan) {
            self.builder.omit("its lines and points are left out".to_owned());
        }
        if matches!(alpha_mode, Some("BLEND" | "MASK")) && any_row("COLOR_0", |rgba| rgba[3] < 1.0)
        {
            self.builder.omit("the alpha of its vertex colours is left out".to_owned());
        }
    }
}

/// Joints and weights come in sets of four.
fn influences(geometry: &PackedGeometry) -> Vec<Influence> {
    let set =
        |at: usize| ["JOINTS", "WEIGHTS"].map(|name| rows::<4>(geometry, &format!("{name}_{at}")));
    let sets: Vec<_> = (0..).map(set).take_while(|[joints, _]| !joints.is_empty()).collect();
    let influence = |vertex: usize| {
        let rows =
            sets.iter().filter_map(|[joints, weights]| joints.get(vertex).zip(weights.get(vertex)));
        Influence::new(rows.flat_map(|(joints, weights)| joints.iter().copied().zip(*weights)))
    };
    (0..sets.first().map_or(0, |[joints, _]| joints.len())).map(influence).collect()
}

fn surface(geometry: &PackedGeometry) -> Surface {
    let vectors = |name: &str| rows::<3>(geometry, name).into_iter().map(Vec3::from).collect();
    let uv_set = |set: usize| rows::<2>(geometry, &format!("TEXCOORD_{set}"));
    let indices: Vec<u32> = match geometry.indices() {
        Some(indices) => decoded(indices.bytes(), indices.component_type(), false)
            .into_iter()
            .map(|at| at as u32)
            .collect(),
        None => (0..geometry.vertex_count() as u32).collect(),
    };
    let triangles = match geometry.mode() {
        PrimitiveMode::Triangles => indices.as_chunks().0.to_vec(),
        PrimitiveMode::TriangleStrip => indices
            .windows(3)
            .enumerate()
            .map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]])
            .collect(),
        PrimitiveMode::TriangleFan => {
            indices.windows(2).skip(1).map(|pair| [indices[0], pair[0], pair[1]]).collect()
        }
        _ => Vec::new(),
    };
    Surface {
        positions: vectors("POSITION"),
        normals: vectors("NORMAL"),
        colors: vectors("COLOR_0"),
        uvs: uv_set(0),
        extra_uvs: (1..MAX_UV_SETS).map(uv_set).take_while(|uvs| !uvs.is_empty()).collect(),
        triangles,
        file_indices: Vec::new(),
    }
}
