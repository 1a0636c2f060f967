//! glTF and GLB, with Draco, meshopt and quantized data.

mod pose;

use std::cell::Cell;

use draco_gltf::{
    ComponentType, ExtensionRegistry, ExternalFilePolicy, FileResourceResolver, Import, MeshIndex,
    PackedGeometry, PrimitiveIndex, PrimitiveMode, ResourceLimits, ValidationProfile,
};
use serde_json::Value;
use sha2::Digest;

use super::draft::Draft;
use super::{Finish, Image};
use crate::math::{Mat4, UpAxis, Vec3, quaternion, split};
use crate::mesh::Surface;

/// Required extensions that are read, or that change only what we do not keep.
const KNOWN: [&str; 7] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_lights_punctual",
    "KHR_materials_",
    "_texture_",
];
/// Instancing multiplies a small file's triangles.
const MOST_TRIANGLES: usize = 20_000_000;

struct Reader<'a> {
    import: Import,
    json: Value,
    files: Companions,
    draft: &'a mut Draft,
}

/// The files beside a glTF. The library's own error does not say which one it lacked.
struct Companions {
    folder: FileResourceResolver,
    missing: Cell<Option<String>>,
}

impl draco_gltf::ResourceResolver for Companions {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, draco_gltf::GltfError> {
        self.folder.resolve(uri).inspect_err(|_| self.missing.set(Some(uri.to_owned())))
    }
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

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<(), String> {
    let folder = FileResourceResolver::new(draft.folder.clone(), ExternalFilePolicy::Allow);
    let files = Companions { folder, missing: Cell::default() };
    let (limits, extensions) = (ResourceLimits::default(), ExtensionRegistry::default());
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let import = draco_gltf::parse_with_options(
        bytes,
        None,
        Some(&files),
        &limits,
        &Default::default(),
        // The 2.0 profile refuses quantized positions.
        ValidationProfile::Gltf21Draft,
        &extensions,
    )
    .map_err(|error| match files.missing.take() {
        Some(name) => format!("it needs the file `{name}`, which cannot be read"),
        None => error.to_string(),
    })?;
    let json = import.document().to_json_bytes().map_err(|error| error.to_string())?;
    let json: Value = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    let mut required = items(&json["extensionsRequired"]).iter().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !KNOWN.iter().any(|known| name.contains(known))) {
        return Err(format!("it needs the extension `{name}`"));
    }
    import.resources.buffers.iter().for_each(|buffer| draft.hash.update(buffer));
    (draft.meters_per_unit, draft.up) = (Some(1.0), Some(UpAxis::Y));
    Reader { import, json, files, draft }.read_scene()
}

impl Reader<'_> {
    fn read_scene(&mut self) -> Result<(), String> {
        let nodes = items(&self.json["nodes"]).to_vec();
        let children =
            |node: &Value| items(&node["children"]).iter().filter_map(index).collect::<Vec<_>>();
        let inner: std::collections::HashSet<usize> = nodes.iter().flat_map(children).collect();
        let roots: Vec<usize> =
            match self.json["scenes"].get(index(&self.json["scene"]).unwrap_or(0)) {
                Some(scene) => items(&scene["nodes"]).iter().filter_map(index).collect(),
                None => (0..nodes.len()).filter(|node| !inner.contains(node)).collect(),
            };
        let mut waiting: Vec<(usize, Mat4)> =
            roots.into_iter().rev().map(|root| (root, Mat4::identity())).collect();
        let (mut visits, mut worlds, mut drawn) =
            (0, vec![Mat4::identity(); nodes.len()], Vec::new());
        while let Some((at, outer)) = waiting.pop() {
            visits += 1;
            let node = nodes
                .get(at)
                .filter(|_| visits <= nodes.len())
                .ok_or("its nodes do not form a tree")?;
            let world = outer * local_transform(node);
            worlds[at] = world;
            drawn.extend(index(&node["mesh"]).map(|mesh| (mesh, at)));
            waiting.extend(children(node).into_iter().rev().map(|child| (child, world)));
        }
        let mut triangles = 0;
        for (mesh, at) in drawn {
            let joints =
                index(&nodes[at]["skin"]).map(|skin| self.joints(skin, &worlds)).transpose()?;
            // A skinned mesh is where its joints put it, whatever its node says.
            let world = if joints.is_some() { Mat4::identity() } else { worlds[at] };
            triangles += self.read_mesh(mesh, &nodes[at], &world, joints.as_deref())?;
            if triangles > MOST_TRIANGLES {
                return Err(format!("it has more than {MOST_TRIANGLES} triangles"));
            }
            if !nodes[at]["extensions"]["EXT_mesh_gpu_instancing"].is_null() {
                self.draft.omit("its GPU instances are left out, but for one of each".to_owned());
            }
        }
        Ok(())
    }

    /// Empty if `accessor` names none.
    fn numbers(&self, accessor: &Value) -> Result<Vec<f64>, String> {
        let Some(at) = index(accessor) else { return Ok(Vec::new()) };
        let data =
            self.import.accessor_source().read_accessor(at).map_err(|error| error.to_string())?;
        let kind = match self.json["accessors"][at]["componentType"].as_u64() {
            Some(5120) => ComponentType::I8,
            Some(5122) => ComponentType::I16,
            _ => ComponentType::F32,
        };
        Ok(decoded(&data.bytes, kind, data.normalized))
    }

    /// For each joint of a skin, the map from the mesh to the world.
    fn joints(&self, skin: usize, worlds: &[Mat4]) -> Result<Vec<Mat4>, String> {
        let skin = &self.json["skins"][skin];
        let binds = self.numbers(&skin["inverseBindMatrices"])?;
        let binds = binds
            .chunks_exact(16)
            .map(Mat4::from_column_slice)
            .chain(std::iter::repeat(Mat4::identity()));
        let world = |joint: &Value| {
            index(joint).and_then(|at| worlds.get(at).copied()).unwrap_or(Mat4::identity())
        };
        Ok(items(&skin["joints"])
            .iter()
            .zip(binds)
            .map(|(joint, bind)| world(joint) * bind)
            .collect())
    }

    /// Says how many triangles it added.
    fn read_mesh(
        &mut self,
        mesh: usize,
        node: &Value,
        world: &Mat4,
        joints: Option<&[Mat4]>,
    ) -> Result<usize, String> {
        let (mut count, (linear, offset)) = (0, split(world));
        let own = self.json["meshes"][mesh].clone();
        let weights = items(node.get("weights").unwrap_or(&own["weights"]));
        for (at, primitive) in items(&own["primitives"]).iter().enumerate() {
            let geometry = self
                .import
                .read_primitive(PrimitiveIndex { mesh: MeshIndex(mesh), primitive: at })
                .map_err(|error| error.to_string())?;
            let material =
                index(&primitive["material"]).map(|at| self.json["materials"][at].clone());
            let sampled = material.iter().flat_map(slots).find(|slot| !slot.is_null());
            let mut surface = surface(&geometry, sampled.unwrap_or(&Value::Null));
            for (target, weight) in items(&primitive["targets"]).iter().zip(weights) {
                if let Some(weight) = weight.as_f64().filter(|weight| *weight != 0.0) {
                    pose::morph(
                        &mut surface.positions,
                        &self.numbers(&target["POSITION"])?,
                        weight,
                    );
                    pose::morph(&mut surface.normals, &self.numbers(&target["NORMAL"])?, weight);
                }
            }
            if let Some(joints) = joints {
                pose::skin(
                    &mut surface,
                    joints,
                    &rows(&geometry, "JOINTS_0"),
                    &rows(&geometry, "WEIGHTS_0"),
                );
            }
            count += surface.triangles.len();
            let finish = material.as_ref().map(|material| self.finish(material));
            self.draft.patches.push((surface.stretched(&linear).moved(offset), finish));
        }
        Ok(count)
    }

    fn finish(&mut self, material: &Value) -> Finish {
        let pbr = &material["pbrMetallicRoughness"];
        let share = |key: &str| pbr[key].as_f64().unwrap_or(1.0).clamp(0.0, 1.0);
        Finish {
            metallic: share("metallicFactor"),
            roughness: share("roughnessFactor"),
            is_two_sided: material["doubleSided"] == true,
            images: slots(material).map(|slot| self.image(slot)),
            ..Finish::of_color(numbers(&pbr["baseColorFactor"]).unwrap_or([1.0; 3]).into())
        }
    }

    fn image(&mut self, slot: &Value) -> Option<Image> {
        let texture = index(&slot["index"])?;
        let source = index(&self.json["textures"][texture]["source"]);
        let image = source.map_or(&Value::Null, |source| &self.json["images"][source]);
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        self.draft.image(&file.map_or(format!("texture {texture}"), str::to_owned), |_| {
            match (image["uri"].as_str(), index(&image["bufferView"])) {
                (Some(uri), _) => draco_gltf::resolve_resource_uri(uri, Some(&self.files), None)
                    .map_err(|_| "it cannot be read".to_owned()),
                (_, Some(view)) => self
                    .import
                    .accessor_source()
                    .read_buffer_view(view)
                    .map_err(|error| error.to_string()),
                _ => Err("it is no PNG or JPEG".to_owned()),
            }
        })
    }
}

/// A material's uses of images: for its colour, its normals, and its roughness and metalness.
fn slots(material: &Value) -> [&Value; 3] {
    let pbr = &material["pbrMetallicRoughness"];
    [&pbr["baseColorTexture"], &material["normalTexture"], &pbr["metallicRoughnessTexture"]]
}

fn local_transform(node: &Value) -> Mat4 {
    numbers::<16>(&node["matrix"]).map(|columns| Mat4::from_column_slice(&columns)).unwrap_or_else(
        || {
            let [x, y, z, w] = numbers(&node["rotation"]).unwrap_or([0.0, 0.0, 0.0, 1.0]);
            Mat4::new_translation(&numbers(&node["translation"]).unwrap_or([0.0; 3]).into())
                * quaternion([w, x, y, z]).to_homogeneous()
                * Mat4::new_nonuniform_scaling(&numbers(&node["scale"]).unwrap_or([1.0; 3]).into())
        },
    )
}

fn decoded(bytes: &[u8], kind: ComponentType, is_normalized: bool) -> Vec<f64> {
    fn all<const N: usize>(bytes: &[u8], full: f64, value: impl Fn([u8; N]) -> f64) -> Vec<f64> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&own| if full == 1.0 { value(own) } else { (value(own) / full).max(-1.0) })
            .collect()
    }
    let full = |most: f64| if is_normalized { most } else { 1.0 };
    match kind {
        ComponentType::I8 => all(bytes, full(127.0), |own| i8::from_le_bytes(own).into()),
        ComponentType::U8 => all(bytes, full(255.0), |own| u8::from_le_bytes(own).into()),
        ComponentType::I16 => all(bytes, full(32767.0), |own| i16::from_le_bytes(own).into()),
        ComponentType::U16 => all(bytes, full(65535.0), |own| u16::from_le_bytes(own).into()),
        ComponentType::U32 => all(bytes, 1.0, |own| u32::from_le_bytes(own).into()),
        _ => all(bytes, 1.0, |own| f32::from_le_bytes(own).into()),
    }
}

fn rows<const N: usize>(geometry: &PackedGeometry, name: &str) -> Vec<[f64; N]> {
    let found = geometry
        .attributes()
        .iter()
        .find(|own| own.semantic() == name && usize::from(own.components()) >= N);
    let rows = found.map(|own| {
        let values = decoded(own.bytes(), own.component_type(), own.normalized());
        values
            .chunks_exact(own.components().into())
            .map(|row| std::array::from_fn(|at| row[at]))
            .collect()
    });
    rows.unwrap_or_default()
}

/// `sampled` is the material's use of its first image, which picks and moves the image coordinates.
fn surface(geometry: &PackedGeometry, sampled: &Value) -> Surface {
    let vectors = |name: &str| rows::<3>(geometry, name).into_iter().map(Vec3::from).collect();
    let moved = &sampled["extensions"]["KHR_texture_transform"];
    let (offset, scale) = (
        numbers(&moved["offset"]).unwrap_or([0.0; 2]),
        numbers(&moved["scale"]).unwrap_or([1.0; 2]),
    );
    let (sin, cos) = libm::sincos(moved["rotation"].as_f64().unwrap_or(0.0));
    let uvs = rows::<2>(
        geometry,
        &format!(
            "TEXCOORD_{}",
            index(&moved["texCoord"]).or(index(&sampled["texCoord"])).unwrap_or(0)
        ),
    )
    .into_iter();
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
            .map(|(at, own)| [own[0], own[1 + at % 2], own[2 - at % 2]])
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
        uvs: uvs
            .map(|[u, v]| [u * scale[0], v * scale[1]])
            .map(|[u, v]| [offset[0] + cos * u + sin * v, offset[1] + cos * v - sin * u])
            .collect(),
        triangles,
    }
}
