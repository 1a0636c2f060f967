//! A deformed mesh, as one skinned mesh whose bones lie side by side under the body's node.

use std::collections::BTreeMap;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::animation::{Interpolation, Property};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::scene::UnitQuaternion;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Skin};

use super::GltfBuilder;
use super::bone_tracks::{self, BoneTrack};
use super::deformed_mesh::{material_of, uv_sets_of};
use super::document::{PrimitiveData, Quantization};
use super::morph_targets::tilted;
use super::skin_report::SkinFit;
use super::skinning::{self, BoundVertex, Frame, INFLUENCES, Key, Surface};
use crate::animated::{self, DeformedMesh};
use crate::math::Vec3;

/// Blender shades a face flat for the whole clip if its normals are within half of this many
/// radians of its own.
const FLAT_ANGLE: f64 = 0.001;
/// Tilting a normal off one face can bring it onto another.
const TILT_PASSES: usize = 8;

/// What a bone's node is keyed with: a property, and the accessors of its times and values.
type Channels = Vec<(Property, [Index<Accessor>; 2])>;

/// The two sides of a tear need different bones, and so would not lie together before it.
pub(super) fn tears(mesh: &DeformedMesh) -> bool {
    mesh.topology_changes().len() > 1
}

impl GltfBuilder<'_> {
    pub(super) fn skinned_mesh(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        mesh: &DeformedMesh,
        frames: &[Frame],
        most_bones: usize,
    ) {
        let (tracks, vertices) =
            self.fitted(&Surface { frames, triangles: &mesh.triangles }, most_bones);
        let max_error = bone_tracks::worst_error(&tracks, &vertices, frames);
        // To the micrometre, beyond which it is only the rounding of 32 bits.
        let max_error = (f64::from(max_error) * 1e6).ceil() / 1e6;
        let fit = SkinFit { bones: tracks.len() as u64, max_error };
        self.document.skin_fits.insert(source.name.to_owned(), fit);

        let primitives: Vec<(usize, Primitive)> = (0..mesh.materials.len())
            .filter_map(|submesh| Some((submesh, self.bound_primitive(mesh, submesh, &vertices)?)))
            .collect();
        let inverse_bind_matrices = Some(self.inverse_bind_matrices(&tracks));
        let mut times = BTreeMap::new();
        let channels = Vec::from_iter(tracks.iter().map(|it| self.bone_channels(it, &mut times)));
        let appearances = source.appearance.by_frame(0, self.clock.frames);
        // A skinned mesh takes no notice of its own node's scale, so each look has bones to hide it by.
        self.for_each_appearance(node, &appearances, |builder, holder, appearance| {
            let joints = (tracks.iter().zip(&channels).enumerate())
                .map(|(number, (track, channels))| builder.joint(holder, number, track, channels))
                .collect();
            let name = builder.document.node(holder).name.clone();
            let skin = builder.document.root.push(Skin {
                name: name.clone(),
                joints,
                inverse_bind_matrices,
                // Without it Blender takes no notice of the inverse bind matrices.
                skeleton: Some(holder),
                extensions: None,
                extras: None,
            });
            let colored = |(submesh, primitive): &(usize, Primitive)| Primitive {
                material: Some(builder.material(&material_of(mesh, *submesh, appearance))),
                ..primitive.clone()
            };
            let primitives = primitives.iter().map(colored).collect();
            let drawn = Node {
                name: name.map(|name| format!("{name}#skin")),
                mesh: Some(builder.document.mesh(primitives)),
                skin: Some(skin),
                ..Node::default()
            };
            let drawn = builder.document.root.push(drawn);
            builder.document.skinned_nodes.push(drawn);
        });
    }

    /// Bones and vertices just as they will be stored.
    fn fitted(&self, surface: &Surface, most_bones: usize) -> (Vec<BoneTrack>, Vec<BoundVertex>) {
        let options = self.scene.summary.gltf;
        let skinning::Skinning { bones, mut vertices } = skinning::decompose(surface, most_bones);
        let mut moved = vec![Vec::new(); bones.len()];
        for vertex in &mut vertices {
            round_weights(vertex, if options.quantize { 65535.0 } else { 65536.0 });
            vertex.influences.iter().for_each(|&(bone, _)| moved[bone].push(vertex.position));
        }
        let track = |(motion, positions): (_, &Vec<[f32; 3]>)| {
            let mut track = BoneTrack::new(motion, options.quantize);
            track.reduce(positions, options.tolerance as f32);
            track
        };
        (bones.iter().zip(&moved).map(track).collect(), vertices)
    }

    /// With no material yet. `None` if the submesh has no triangle.
    fn bound_primitive(
        &mut self,
        mesh: &DeformedMesh,
        submesh: usize,
        all: &[BoundVertex],
    ) -> Option<Primitive> {
        let (indices, triangles) = Some(mesh.submesh(submesh)).filter(|it| !it.1.is_empty())?;
        let vertices = || indices.iter().map(|&at| &all[at]);
        let positions = Vec::from_iter(vertices().map(|vertex| vertex.position));
        let mut normals = Vec::from_iter(vertices().map(|vertex| vertex.normal));
        tilt_off_faces(&mut normals, &positions, &triangles);
        let mut primitive = self.document.primitive(&PrimitiveData {
            positions: &positions,
            normals: Some(&normals),
            uv_sets: &uv_sets_of(mesh, submesh, &indices),
            triangles: &triangles,
        });
        let padded = |vertex: &BoundVertex| -> [(usize, f32); INFLUENCES] {
            std::array::from_fn(|at| vertex.influences.get(at).copied().unwrap_or_default())
        };
        let joints = Vec::from_iter(vertices().flat_map(|it| padded(it).map(|it| it.0 as u8)));
        let weights = Vec::from_iter(vertices().map(|it| padded(it).map(|it| it.1)));
        let (document, target) = (&mut self.document, Some(Target::ArrayBuffer));
        let joints = document.raw(&joints, indices.len(), (ComponentType::U8, Type::Vec4), target);
        let weights = if self.scene.summary.gltf.quantize {
            let whole = weights.as_flattened().iter().map(|it| (it * 65535.0).round() as u16);
            let bytes = Vec::from_iter(whole.flat_map(u16::to_le_bytes));
            let index =
                document.raw(&bytes, indices.len(), (ComponentType::U16, Type::Vec4), target);
            document.root.accessors[index.value()].normalized = true;
            index
        } else {
            document.floats(&weights, target)
        };
        primitive.attributes.insert(Valid(Semantic::Joints(0)), joints);
        primitive.attributes.insert(Valid(Semantic::Weights(0)), weights);
        Some(primitive)
    }

    fn inverse_bind_matrices(&mut self, tracks: &[BoneTrack]) -> Index<Accessor> {
        let columns = |track: &BoneTrack| {
            let (linear, offset) = &track.inverse_bind;
            <[[f32; 4]; 4]>::from(linear.to_homogeneous().append_translation(offset).cast())
        };
        let parts = tracks.iter().flat_map(columns).flatten();
        let bytes = Vec::from_iter(parts.flat_map(f32::to_le_bytes));
        self.document.raw(&bytes, tracks.len(), (ComponentType::F32, Type::Mat4), None)
    }

    /// For each property that ever changes. `times` has the lists of frames that are stored already.
    fn bone_channels<'t>(
        &mut self,
        track: &'t BoneTrack,
        times: &mut BTreeMap<&'t [usize], Index<Accessor>>,
    ) -> Channels {
        fn changing<T: PartialEq>(track: &BoneTrack, part: fn(&Key) -> T) -> Option<Vec<T>> {
            let values = Vec::from_iter(track.frames.iter().map(|&at| part(&track.keys[at])));
            values.iter().any(|value| *value != values[0]).then_some(values)
        }
        let (document, quantizes) = (&mut self.document, self.scene.summary.gltf.quantize);
        let translations =
            changing(track, |key| key.translation).map(|it| document.floats(&it, None));
        let rotations = changing(track, |key| key.rotation).map(|it| match quantizes {
            true => document.packed(&it, Quantization::UnitShort, None),
            false => document.floats(&it, None),
        });
        let scales = changing(track, |key| key.scale).map(|it| document.floats(&it, None));
        let channel = |(path, values): (Property, Option<Index<Accessor>>)| {
            let (values, frames) = (values?, track.frames.iter().map(|&frame| frame as f64));
            let known = times.entry(&track.frames);
            Some((path, [*known.or_insert_with(|| self.animation.times(document, frames)), values]))
        };
        let paths = [Property::Translation, Property::Rotation, Property::Scale];
        paths.into_iter().zip([translations, rotations, scales]).filter_map(channel).collect()
    }

    fn joint(
        &mut self,
        parent: Index<Node>,
        number: usize,
        track: &BoneTrack,
        channels: &Channels,
    ) -> Index<Node> {
        let joint = self.child(parent, format!("bone{number}"));
        // What is keyed rests in the bind pose, since some importers bind the mesh anew to the nodes.
        let source = |path: Property| match channels.iter().any(|channel| channel.0 == path) {
            true => track.bind_pose,
            false => track.keys[0],
        };
        let rotation = nalgebra::Vector4::from(source(Property::Rotation).rotation).normalize();
        let node = self.document.node(joint);
        node.translation = Some(source(Property::Translation).translation);
        node.rotation = Some(UnitQuaternion(rotation.into()));
        node.scale = Some(source(Property::Scale).scale).filter(|scale| *scale != [1.0; 3]);
        for &(path, keys) in channels {
            self.animation.add(joint, path, Interpolation::Linear, keys);
        }
        joint
    }
}

/// To multiples of one over `steps` whose sum is exactly 1, with the heaviest first.
fn round_weights(vertex: &mut BoundVertex, steps: f32) {
    vertex.influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut left = steps;
    for (_, weight) in &mut vertex.influences[1..] {
        let whole = (*weight * steps).round();
        (*weight, left) = (whole / steps, left - whole);
    }
    vertex.influences[0].1 = left / steps;
}

fn tilt_off_faces(normals: &mut [[f32; 3]], positions: &[[f32; 3]], triangles: &[[u32; 3]]) {
    let vector = |parts: [f32; 3]| Vec3::from(parts.map(f64::from));
    for triangle in (0..TILT_PASSES).flat_map(|_| triangles) {
        let [a, b, c] = triangle.map(|corner| vector(positions[corner as usize]));
        let face = (b - a).cross(&(c - a)).normalize();
        let is_flat = |&corner: &u32| (vector(normals[corner as usize]) - face).norm() < FLAT_ANGLE;
        if triangle.iter().all(is_flat) {
            normals[triangle[0] as usize] = tilted(normals[triangle[0] as usize]);
        }
    }
}
