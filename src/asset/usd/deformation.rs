//! What deforms a mesh: UsdSkel's skeletons and blend shapes, and time samples of its points.

use super::Reader;
use super::prim::Prim;
use crate::asset::imported::{
    Channel, Influence, Interpolation, Keyframes, MeshInstance, MorphTarget, Node, Skin, Submesh,
    Transform,
};
use crate::math::{Mat4, Vec3};

/// The name and the node of each joint of a skeleton, with the map from the world to it as it was bound.
pub(super) type Joints = Vec<(String, usize, Mat4)>;

fn vectors(numbers: Vec<f64>) -> Vec<Vec3> {
    numbers.as_chunks::<3>().0.iter().map(|&parts| parts.into()).collect()
}

/// USD's rows are our columns.
fn matrices(prim: &Prim, name: &str) -> Vec<Mat4> {
    let numbers = prim.numbers(name).unwrap_or_default();
    numbers.chunks_exact(16).map(Mat4::from_column_slice).collect()
}

/// The target of a binding, which a prim inherits.
fn bound<'a>(prim: &Prim<'a>, relationship: &str) -> Option<Prim<'a>> {
    prim.ancestors().find_map(|ancestor| ancestor.other(ancestor.targets(relationship).first()?))
}

/// Whether a mesh needs vertices of its own, since another with the same points may be deformed otherwise.
pub(super) fn is_skinned(mesh: &Prim) -> bool {
    bound(mesh, "skel:skeleton").is_some()
}

/// Gives the vertices of a mesh their joints and their blend shapes.
pub(super) fn bind(mesh: &Prim, submeshes: &mut [Submesh]) {
    let primvar = |name: &str| {
        let holder = mesh.ancestors().find(|ancestor| ancestor.numbers(name).is_some())?;
        let is_constant =
            holder.property_metadata(name, "interpolation").is_none_or(|it| it == "constant");
        Some((holder.numbers(name)?, holder.element_size(name), is_constant))
    };
    let influences =
        primvar("primvars:skel:jointIndices").zip(primvar("primvars:skel:jointWeights"));
    let shapes: Vec<Vec<Vec3>> = (mesh.targets("skel:blendShapeTargets").iter())
        .map(|path| mesh.other(path).map(|shape| offsets(&shape, mesh)).unwrap_or_default())
        .collect();
    for Submesh { surface, influences: of_vertices, morph_targets } in submeshes {
        let points = || surface.file_indices.iter().map(|&point| point as usize);
        if let Some(((joints, size, is_constant), (weights, ..))) = &influences {
            let influence = |point: usize| {
                let first = if *is_constant { 0 } else { point * size };
                let pair = |at: usize| Some((*joints.get(at)?, *weights.get(at)?));
                Influence::new((first..first + size).map_while(pair))
            };
            *of_vertices = points().map(influence).collect();
        }
        let target = |offsets: &Vec<Vec3>| MorphTarget {
            positions: points().map(|at| offsets.get(at).copied().unwrap_or_default()).collect(),
            normals: Vec::new(),
        };
        *morph_targets = shapes.iter().map(target).collect();
    }
}

/// A blend shape's offset for each point of its mesh.
fn offsets(shape: &Prim, mesh: &Prim) -> Vec<Vec3> {
    if shape.property_names().iter().any(|name| name.starts_with("inbetweens:")) {
        shape.omit("the in-between shapes of a blend shape are left out");
    }
    let listed = vectors(shape.numbers("offsets").unwrap_or_default());
    let Some(points) = shape.numbers("pointIndices").filter(|it| !it.is_empty()) else {
        return listed;
    };
    let mut all = vec![Vec3::zeros(); mesh.numbers("points").unwrap_or_default().len() / 3];
    for (point, offset) in points.into_iter().zip(listed) {
        all.get_mut(point as usize).into_iter().for_each(|slot| *slot = offset);
    }
    all
}

impl Reader<'_> {
    /// Gives the instance of a mesh its skin, and its node the channels that deform it.
    pub(super) fn add_deformation(&mut self, mesh: &Prim, instance: &mut MeshInstance) {
        self.add_point_cache(mesh, instance.node);
        let Some(skeleton) = bound(mesh, "skel:skeleton") else { return };
        let animation = bound(&skeleton, "skel:animationSource");
        if let Some(animation) = &animation {
            self.add_blend_shape_weights(mesh, animation, instance.node);
        }
        if mesh.ancestors().all(|it| it.numbers("primvars:skel:jointIndices").is_none()) {
            return;
        }
        if mesh.text("primvars:skel:skinningMethod").as_deref() == Some("dualQuaternion") {
            mesh.omit("dual quaternion skinning is done as linear skinning");
        }
        if !self.skeletons.contains_key(skeleton.path()) {
            let joints = self.add_skeleton(&skeleton, animation.as_ref());
            self.skeletons.insert(skeleton.path().to_owned(), joints);
        }
        let all = &self.skeletons[skeleton.path()];
        let order = mesh.ancestors().map(|it| it.tokens("skel:joints")).find(|it| !it.is_empty());
        let joints: Option<Vec<_>> = match order {
            Some(names) => names.iter().map(|name| all.iter().find(|it| it.0 == *name)).collect(),
            None => Some(all.iter().collect()),
        };
        let Some(joints) = joints.filter(|joints| !joints.is_empty()) else {
            return mesh.omit("a mesh whose joints are not in its skeleton is not posed");
        };
        let as_bound =
            mesh.ancestors().find_map(|it| matrices(&it, "primvars:skel:geomBindTransform").pop());
        let as_bound = as_bound.unwrap_or(Mat4::identity());
        instance.skin = Some(self.builder.scene.skins.len());
        self.builder.scene.skins.push(Skin {
            joints: joints.iter().map(|(_, node, _)| *node).collect(),
            inverse_bind_matrices: joints.iter().map(|(.., unbind)| unbind * as_bound).collect(),
        });
    }

    /// The times of an attribute's samples in seconds, and its numbers at each. A constant has one.
    fn samples(&self, prim: &Prim, name: &str) -> (Vec<f64>, Vec<Vec<f64>>) {
        let mut codes = prim.sample_times(name);
        codes.extend(codes.is_empty().then_some(prim.time));
        let sample = |code: f64| Some((self.seconds(code), prim.at(code).numbers(name)?));
        let samples: Vec<_> = codes.into_iter().filter_map(sample).collect();
        if samples.iter().flat_map(|(_, numbers)| numbers).any(|number| !number.is_finite()) {
            prim.fail(format_args!("`{name}` is not finite"));
        }
        samples.into_iter().unzip()
    }

    fn add_channel(&mut self, node: usize, times: &[f64], keyframes: Keyframes) {
        let (interpolation, times) = (Interpolation::Linear, times.to_vec());
        self.deformations.push(Channel { node, interpolation, times, keyframes });
    }

    fn add_point_cache(&mut self, mesh: &Prim, node: usize) {
        if !mesh.varies("points") {
            return;
        }
        let (times, frames) = self.samples(mesh, "points");
        let count = mesh.numbers("points").map_or(0, |numbers| numbers.len());
        if mesh.varies("faceVertexIndices") || frames.iter().any(|frame| frame.len() != count) {
            return mesh
                .omit("a mesh whose faces or number of points change keeps its first shape");
        }
        self.add_channel(
            node,
            &times,
            Keyframes::Points(frames.into_iter().map(vectors).collect()),
        );
    }

    fn add_blend_shape_weights(&mut self, mesh: &Prim, animation: &Prim, node: usize) {
        let (own, animated) = (mesh.tokens("skel:blendShapes"), animation.tokens("blendShapes"));
        let (times, frames) = self.samples(animation, "blendShapeWeights");
        let in_order = |frame: &Vec<f64>| {
            let weight = |name: &String| frame.get(animated.iter().position(|it| it == name)?);
            own.iter().map(|name| weight(name).copied().unwrap_or(0.0)).collect()
        };
        if !own.is_empty() && !times.is_empty() {
            self.add_channel(
                node,
                &times,
                Keyframes::MorphWeights(frames.iter().map(in_order).collect()),
            );
        }
    }

    /// A node for each joint, under the skeleton's own. There are none if its lists do not agree.
    fn add_skeleton(&mut self, skeleton: &Prim, animation: Option<&Prim>) -> Joints {
        let (root, names) = (self.animated_node(skeleton), skeleton.tokens("joints"));
        let (binds, rests) =
            (matrices(skeleton, "bindTransforms"), matrices(skeleton, "restTransforms"));
        if binds.len() != names.len() {
            return Joints::new();
        }
        let mut joints = Joints::new();
        for (at, (name, bind)) in names.into_iter().zip(binds).enumerate() {
            let mut ancestors = name.rmatch_indices('/').map(|(end, _)| &name[..end]);
            let parent = ancestors.find_map(|path| joints.iter().find(|it| it.0 == path));
            let as_bound = parent.map_or(bind, |(.., unbind)| unbind * bind);
            let (parent, local) =
                (parent.map_or(root, |it| it.1), *rests.get(at).unwrap_or(&as_bound));
            let nodes = &mut self.builder.scene.nodes;
            nodes.push(Node {
                name: name.rsplit('/').next().unwrap_or_default().to_owned(),
                parent: Some(parent),
                local: Transform::Matrix(local),
                world: nodes[parent].world * local,
            });
            joints.push((name, nodes.len() - 1, bind.try_inverse().unwrap_or(Mat4::identity())));
        }
        animation.into_iter().for_each(|animation| self.add_joint_channels(animation, &joints));
        joints
    }

    fn add_joint_channels(&mut self, animation: &Prim, joints: &Joints) {
        let names = animation.tokens("joints");
        for (attribute, width) in [("translations", 3), ("rotations", 4), ("scales", 3)] {
            let (times, frames) = self.samples(animation, attribute);
            if frames.iter().any(|frame| frame.len() != width * names.len()) {
                animation
                    .omit(format!("`{attribute}` that are not one for each joint are left out"));
                continue;
            }
            for (at, name) in names.iter().enumerate().filter(|_| !times.is_empty()) {
                let Some((_, node, _)) = joints.iter().find(|it| it.0 == *name) else { continue };
                let keys = frames.iter().map(|frame| &frame[width * at..][..width]);
                let keyframes = match attribute {
                    "translations" => {
                        Keyframes::Translation(keys.map(Vec3::from_column_slice).collect())
                    }
                    "scales" => Keyframes::Scale(keys.map(Vec3::from_column_slice).collect()),
                    _ => Keyframes::Rotation(keys.filter_map(|key| key.try_into().ok()).collect()),
                };
                self.add_channel(*node, &times, keyframes);
            }
        }
    }
}
