//! glTF and GLB, with Draco, meshopt and quantized data.

mod accessor;
mod animation;
mod cameras_and_lights;
mod extensions;
mod instancing;
mod material;
mod mesh;
mod resolver;

use std::collections::HashMap;

use draco_gltf::{ExtensionRegistry, Import, ResourceLimits, ValidationProfile};
use serde_json::Value;
use sha2::Digest;

use super::SceneBuilder;
use super::imported::{Geometry, MeshInstance, Node, Skin, Transform, Units};
use crate::math::{Mat4, quaternion};
use resolver::Resolver;

struct Reader<'a> {
    import: &'a Import,
    json: &'a Value,
    resolver: &'a Resolver,
    builder: &'a mut SceneBuilder,
    /// From the file's indices to the scene's, which holds only what is used.
    meshes: HashMap<usize, usize>,
    materials: HashMap<usize, usize>,
    skins: HashMap<usize, usize>,
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    items(value).iter().take(N).map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn name(value: &Value) -> String {
    value["name"].as_str().unwrap_or_default().to_owned()
}

pub(super) fn read(bytes: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let resolver = Resolver::new(builder);
    let (limits, extensions) = (ResourceLimits::default(), ExtensionRegistry::default());
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let import = draco_gltf::parse_with_options(
        bytes,
        None,
        Some(&resolver),
        &limits,
        &Default::default(),
        // The 2.0 profile refuses quantized positions.
        ValidationProfile::Gltf21Draft,
        &extensions,
    )
    .map_err(|error| match resolver.missing.take() {
        Some((name, why)) => format!("it needs the file `{name}`, but {why}"),
        None => error.to_string(),
    })?;
    let json = import.document().to_json_bytes().map_err(|error| error.to_string())?;
    let json: Value = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    extensions::check(&json, builder)?;
    import.resources.buffers.iter().for_each(|buffer| builder.hash.update(buffer));
    builder.scene.units = Some(Units::default());
    let mut reader = Reader {
        import: &import,
        json: &json,
        resolver: &resolver,
        builder,
        meshes: HashMap::new(),
        materials: HashMap::new(),
        skins: HashMap::new(),
    };
    let drawn = reader.read_nodes()?;
    reader.read_animations();
    let mut is_hidden = vec![false; reader.builder.scene.nodes.len()];
    for &node in &drawn {
        let parent = reader.builder.scene.nodes[node].parent;
        is_hidden[node] = parent.is_some_and(|parent| is_hidden[parent])
            || json["nodes"][node]["extensions"]["KHR_node_visibility"]["visible"] == false;
        reader.read_instances(node, !is_hidden[node])?;
        reader.read_camera(node);
        if !is_hidden[node] {
            reader.read_light(node);
        }
        if let Some(extras) = json["nodes"][node].get("extras") {
            reader.builder.scene.extras.insert(node, extras.clone());
        }
    }
    // The instances of a node were added after all the file's own.
    let scene = &mut builder.scene;
    scene.hierarchy = Some(drawn.into_iter().chain(is_hidden.len()..scene.nodes.len()).collect());
    Ok(())
}

impl Reader<'_> {
    /// Adds every node under the file's index, and lists those of the default scene depth first.
    fn read_nodes(&mut self) -> Result<Vec<usize>, String> {
        let sources = items(&self.json["nodes"]);
        let children = |at: usize| items(&sources[at]["children"]).iter().filter_map(index);
        let node = |source| Node {
            name: name(source),
            parent: None,
            local: local_transform(source),
            world: Mat4::identity(),
        };
        let mut nodes: Vec<Node> = sources.iter().map(node).collect();
        let roots: Vec<usize> =
            match self.json["scenes"].get(index(&self.json["scene"]).unwrap_or(0)) {
                Some(scene) => items(&scene["nodes"]).iter().filter_map(index).collect(),
                None => {
                    let inner: std::collections::HashSet<usize> =
                        (0..nodes.len()).flat_map(children).collect();
                    (0..nodes.len()).filter(|node| !inner.contains(node)).collect()
                }
            };
        let mut waiting: Vec<(usize, Option<usize>)> =
            roots.into_iter().rev().map(|root| (root, None)).collect();
        let mut visited = Vec::new();
        while let Some((at, parent)) = waiting.pop() {
            if at >= nodes.len() || visited.len() == nodes.len() {
                return Err("its nodes do not form a tree".to_owned());
            }
            let outer = parent.map_or(Mat4::identity(), |parent| nodes[parent].world);
            (nodes[at].parent, nodes[at].world) = (parent, outer * nodes[at].local.matrix());
            visited.push(at);
            waiting.extend(children(at).rev().map(|child| (child, Some(at))));
        }
        self.builder.scene.nodes = nodes;
        Ok(visited)
    }

    fn read_instances(&mut self, node: usize, is_visible: bool) -> Result<(), String> {
        let json = self.json;
        let source = &json["nodes"][node];
        let Some(mesh) = index(&source["mesh"]) else { return Ok(()) };
        let skin = index(&source["skin"]).map(|skin| self.skin(skin)).transpose()?;
        let imported = self.mesh(mesh)?;
        let materials: Vec<_> = items(&json["meshes"][mesh]["primitives"])
            .iter()
            .map(|primitive| Some(self.material(index(&primitive["material"])?)))
            .collect();
        let weights = items(source.get("weights").unwrap_or(&json["meshes"][mesh]["weights"]));
        for node in self.instance_nodes(node)? {
            self.builder.scene.instances.push(MeshInstance {
                skin,
                morph_weights: weights.iter().map(|it| it.as_f64().unwrap_or(0.0)).collect(),
                is_visible,
                ..MeshInstance::new(node, Geometry::Mesh(imported), materials.clone())
            });
        }
        Ok(())
    }

    /// The scene's index of one of the file's skins.
    fn skin(&mut self, at: usize) -> Result<usize, String> {
        if let Some(&known) = self.skins.get(&at) {
            return Ok(known);
        }
        let source = &self.json["skins"][at];
        let joint = |joint| index(joint).filter(|&node| node < self.builder.scene.nodes.len());
        let joints: Option<Vec<usize>> = items(&source["joints"]).iter().map(joint).collect();
        let joints = joints.ok_or("a skin names a joint that is no node")?;
        let inverse_bind_matrices = (self.accessor(&source["inverseBindMatrices"])?)
            .chunks_exact(16)
            .map(Mat4::from_column_slice)
            .chain(std::iter::repeat(Mat4::identity()))
            .take(joints.len())
            .collect();
        let skins = &mut self.builder.scene.skins;
        skins.push(Skin { joints, inverse_bind_matrices });
        self.skins.insert(at, skins.len() - 1);
        Ok(skins.len() - 1)
    }
}

fn local_transform(node: &Value) -> Transform {
    if let Some(columns) = numbers::<16>(&node["matrix"]) {
        return Transform::Matrix(Mat4::from_column_slice(&columns));
    }
    let [x, y, z, w] = numbers(&node["rotation"]).unwrap_or([0.0, 0.0, 0.0, 1.0]);
    Transform::Trs {
        translation: numbers(&node["translation"]).unwrap_or([0.0; 3]).into(),
        rotation: quaternion([w, x, y, z]),
        scale: numbers(&node["scale"]).unwrap_or([1.0; 3]).into(),
    }
}
