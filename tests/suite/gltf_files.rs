//! Small glTF files that tests build.

use base64::Engine;
use serde_json::{Value, json};

pub struct Gltf(pub Value);

impl Gltf {
    /// Mesh 0 is a red cube of side 1 about its origin.
    pub fn new() -> Gltf {
        let mut file = Gltf(json!({
            "asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": [], "nodes": [],
            "materials": [{"name": "Paint", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        }));
        let corner = |at: usize| [0, 1, 2].map(|axis| (at >> axis & 1) as f32 - 0.5);
        let quads =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corners = quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
        let positions = file.floats("VEC3", &Vec::from_iter(corners.flat_map(corner)));
        file.0["meshes"] =
            json!([{"primitives": [{"attributes": {"POSITION": positions}, "material": 0}]}]);
        file
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        if self.0[list].is_null() {
            self.0[list] = json!([]);
        }
        let list = self.0[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn accessor(&mut self, kind: &str, component: u32, bytes: &[u8], numbers: usize) -> usize {
        let uri = format!(
            "data:application/octet-stream;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(bytes)
        );
        let buffer = self.push("buffers", json!({"byteLength": bytes.len(), "uri": uri}));
        let view = self.push("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}));
        let width = kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        let mut accessor = json!({"bufferView": view, "componentType": component, "type": kind, "count": numbers / width});
        if kind == "VEC3" {
            (accessor["min"], accessor["max"]) = (json!([-9, -9, -9]), json!([9, 9, 9]));
        }
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.accessor(kind, 5126, bytemuck::cast_slice(numbers), numbers.len())
    }

    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let at = self.push("nodes", node);
        if let Some(parent) = parent {
            let mut children =
                self.0["nodes"][parent]["children"].as_array().cloned().unwrap_or_default();
            children.push(at.into());
            self.0["nodes"][parent]["children"] = children.into();
        }
        at
    }

    pub fn cube(
        &mut self,
        parent: Option<usize>,
        name: &str,
        at: [f64; 3],
        size: [f64; 3],
    ) -> usize {
        self.node(parent, json!({"name": name, "mesh": 0, "translation": at, "scale": size}))
    }

    /// An animation of one channel.
    pub fn animate(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let sampler = json!({"input": self.floats("SCALAR", times), "output": self.floats(kind, values), "interpolation": interpolation});
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.push(
            "animations",
            json!({"name": name, "samplers": [sampler], "channels": [channel]}),
        );
    }

    pub fn in_scene(&self, scene: &str) -> crate::harness::Folder {
        let folder = crate::harness::Folder::with_scene(&format!("up_axis: Y\n{scene}"));
        folder.write("a.gltf", self.0.to_string());
        folder
    }
}
