//! The glTF JSON and its one buffer, and writing them out.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::Engine;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Stride, Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Buffer, Extras, Index, Material, Mesh, Node, Root, Scene, mesh};
use serde_json::{Value, json};

use super::SkinFits;

const QUANTIZATION: &str = "KHR_mesh_quantization";
const KINDS: [Type; 4] = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];

#[derive(Default)]
pub(in crate::export) struct Document {
    pub(super) root: Root,
    buffer: Vec<u8>,
    /// For each view the size of its items, or 0 if it holds an image or indices.
    strides: Vec<usize>,
    compresses: bool,
    /// Materials with extensions, which the library's type cannot hold, by their indices.
    extended_materials: Vec<(usize, Value)>,
    /// They become roots, since glTF ignores the transforms above a skinned mesh.
    pub(super) skinned_nodes: Vec<Index<Node>>,
    pub skin_fits: SkinFits,
}

/// How a number is stored as a whole one.
#[derive(Clone, Copy)]
pub(super) enum Quantization {
    /// Rounded, in 16 bits.
    Short,
    /// From -1 to 1, in 16 bits.
    UnitShort,
    /// From -1 to 1, in 8 bits.
    UnitByte,
}

pub(super) fn extras(value: Value) -> Extras {
    serde_json::value::to_raw_value(&value).ok()
}

/// The keys of every `extensions` at any depth.
fn extension_names(json: &Value) -> Vec<String> {
    let Some(object) = json.as_object() else { return Vec::new() };
    let here = json["extensions"].as_object().into_iter().flat_map(|all| all.keys().cloned());
    here.chain(object.values().flat_map(extension_names)).collect()
}

/// The vertices and triangles of one primitive.
pub(super) struct PrimitiveData<'a> {
    pub positions: &'a [[f32; 3]],
    /// With none, it is shaded flat.
    pub normals: Option<&'a [[f32; 3]]>,
    pub uv_sets: &'a [Vec<[f32; 2]>],
    pub triangles: &'a [[u32; 3]],
}

impl Document {
    pub(super) fn new(compresses: bool) -> Document {
        Document { compresses, ..Document::default() }
    }

    pub(super) fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let offset = self.buffer.len();
        self.strides.push(0);
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(offset.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        })
    }

    fn accessor(
        &mut self,
        view: Index<View>,
        count: usize,
        component: ComponentType,
        kind: Type,
    ) -> Index<Accessor> {
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: count.into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kind),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: None,
        })
    }

    pub(super) fn floats<const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let bytes: Vec<[u8; 4]> =
            rows.as_flattened().iter().map(|value| value.to_le_bytes()).collect();
        let view = self.view(bytes.as_flattened(), target);
        self.strides[view.value()] = 4 * N;
        self.accessor(view, rows.len(), ComponentType::F32, KINDS[N - 1])
    }

    /// `count` items that are bytes already.
    pub(super) fn raw(
        &mut self,
        bytes: &[u8],
        count: usize,
        (component, kind): (ComponentType, Type),
        target: Option<Target>,
    ) -> Index<Accessor> {
        let view = self.view(bytes, target);
        self.strides[view.value()] = bytes.len() / count;
        self.accessor(view, count, component, kind)
    }

    pub(super) fn packed<const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        packing: Quantization,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let (component, width, scale) = match packing {
            Quantization::Short => (ComponentType::I16, 2, 1.0),
            Quantization::UnitShort => (ComponentType::I16, 2, 32767.0),
            Quantization::UnitByte => (ComponentType::I8, 1, 127.0),
        };
        // A vertex must start on a multiple of four bytes, and a key must not be padded.
        let stride = if target.is_some() { (N * width).next_multiple_of(4) } else { N * width };
        let rows: Vec<[f32; N]> =
            rows.iter().map(|row| row.map(|part| (part * scale).round() + 0.0)).collect();
        let mut bytes = Vec::with_capacity(stride * rows.len());
        for row in &rows {
            bytes.extend(
                row.iter().flat_map(|&part| (part as i16).to_le_bytes().into_iter().take(width)),
            );
            bytes.resize(bytes.len().next_multiple_of(stride), 0);
        }
        let view = self.view(&bytes, target);
        self.strides[view.value()] = stride;
        if target.is_some() {
            self.root.buffer_views[view.value()].byte_stride = Some(Stride(stride));
            self.root.extensions_required = vec![QUANTIZATION.to_owned()];
        }
        let index = self.accessor(view, rows.len(), component, KINDS[N - 1]);
        match packing {
            Quantization::Short => self.bound(index, &rows),
            _ => self.root.accessors[index.value()].normalized = true,
        }
        index
    }

    /// With the least and greatest values, which positions and key times must state.
    pub(super) fn bounded<const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let index = self.floats(rows, target);
        self.bound(index, rows);
        index
    }

    fn bound<const N: usize>(&mut self, index: Index<Accessor>, rows: &[[f32; N]]) {
        let extreme = |pick: fn(f32, f32) -> f32| {
            let along = |axis: usize| rows.iter().map(|row| row[axis]).reduce(pick);
            Some(json!((0..N).map(along).collect::<Vec<_>>()))
        };
        let accessor = &mut self.root.accessors[index.value()];
        (accessor.min, accessor.max) = (extreme(f32::min), extreme(f32::max));
    }

    /// A primitive with no material yet.
    pub(super) fn primitive(&mut self, shape: &PrimitiveData) -> mesh::Primitive {
        let vertices = Some(Target::ArrayBuffer);
        let mut attributes = BTreeMap::new();
        attributes
            .insert(Valid(mesh::Semantic::Positions), self.bounded(shape.positions, vertices));
        if let Some(normals) = shape.normals {
            attributes.insert(Valid(mesh::Semantic::Normals), self.floats(normals, vertices));
        }
        for (uvs, set) in shape.uv_sets.iter().zip(0..) {
            attributes.insert(Valid(mesh::Semantic::TexCoords(set)), self.floats(uvs, vertices));
        }
        let corners = shape.triangles.as_flattened();
        let (component, bytes): (_, Vec<u8>) = match shape.positions.len() {
            ..0xffff => (
                ComponentType::U16,
                corners.iter().flat_map(|&at| (at as u16).to_le_bytes()).collect(),
            ),
            _ => (ComponentType::U32, corners.iter().flat_map(|at| at.to_le_bytes()).collect()),
        };
        let view = self.view(&bytes, Some(Target::ElementArrayBuffer));
        mesh::Primitive {
            attributes,
            indices: Some(self.accessor(view, corners.len(), component, Type::Scalar)),
            material: None,
            mode: Valid(mesh::Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }

    /// Adds a material that is given as glTF's JSON, and declares the extensions in it.
    pub(super) fn material(&mut self, json: Value) -> Index<Material> {
        let names = extension_names(&json);
        let typed = names.is_empty().then(|| serde_json::from_value(json.clone()).ok()).flatten();
        if typed.is_none() {
            self.extended_materials.push((self.root.materials.len(), json));
        }
        for name in names {
            if !self.root.extensions_used.contains(&name) {
                self.root.extensions_used.push(name);
            }
        }
        self.root.push(typed.unwrap_or_default())
    }

    pub(super) fn mesh(&mut self, primitives: Vec<mesh::Primitive>) -> Index<Mesh> {
        let weights = primitives[0].targets.as_ref().map(|targets| vec![0.0; targets.len()]);
        self.root.push(Mesh { name: None, primitives, weights, extensions: None, extras: None })
    }

    pub(super) fn node(&mut self, index: Index<Node>) -> &mut Node {
        &mut self.root.nodes[index.value()]
    }

    pub(super) fn finish(&mut self, mut nodes: Vec<Index<Node>>, fps: f64) {
        nodes.append(&mut self.skinned_nodes);
        // Some readers refuse a scene with no node.
        if nodes.is_empty() {
            nodes.push(self.root.push(Node::default()));
        }
        self.root.extensions_used.extend(self.root.extensions_required.clone());
        self.root.asset.generator = Some("simkiln".to_owned());
        // glTF counts in seconds and has no frame rate of its own.
        let extras = extras(json!({ "fps": fps }));
        self.root.scene =
            Some(self.root.push(Scene { name: None, nodes, extras, extensions: None }));
        if !self.buffer.is_empty() {
            let byte_length = self.buffer.len().into();
            self.root.push(Buffer {
                byte_length,
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            });
        }
    }

    /// The JSON, with the buffer as it is to be stored. With `embeds` the JSON holds that too.
    fn json(&mut self, embeds: bool) -> io::Result<Vec<u8>> {
        let uri = |buffer: &[u8]| {
            let mut uri = "data:application/octet-stream;base64,".to_owned();
            base64::prelude::BASE64_STANDARD.encode_string(buffer, &mut uri);
            uri
        };
        if (self.compresses || !self.extended_materials.is_empty()) && !self.buffer.is_empty() {
            let mut root: Value = serde_json::from_slice(&serde_json::to_vec(&self.root)?)?;
            for (at, material) in self.extended_materials.drain(..) {
                root["materials"][at] = material;
            }
            if self.compresses {
                self.buffer = super::meshopt::compress(&mut root, &self.buffer, &self.strides);
            }
            if embeds {
                root["buffers"][0]["uri"] = uri(&self.buffer).into();
            }
            return Ok(serde_json::to_vec(&root)?);
        }
        if let Some(buffer) = self.root.buffers.first_mut().filter(|_| embeds) {
            buffer.uri = Some(uri(&self.buffer));
        }
        Ok(serde_json::to_vec(&self.root)?)
    }

    pub fn write_binary(mut self, mut out: impl Write) -> io::Result<()> {
        let json = self.json(false)?;
        if (json.len() + self.buffer.len()) as u64 > u64::from(u32::MAX) - 64 {
            return Err(io::Error::other("a GLB cannot pass 4 GiB"));
        }
        let glb = gltf::binary::Glb {
            // The writer works the length out itself.
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: json.into(),
            bin: (!self.buffer.is_empty()).then_some(self.buffer.into()),
        };
        match glb.to_writer(&mut out) {
            Ok(()) => out.flush(),
            Err(gltf::Error::Io(error)) => Err(error),
            Err(other) => Err(io::Error::other(other)),
        }
    }

    pub fn write_text(mut self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&self.json(true)?)?;
        out.flush()
    }
}
