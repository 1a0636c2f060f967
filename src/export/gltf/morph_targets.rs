//! A mesh whose vertices move: one morph target a frame, in segments that are shown in turn.

use gltf::json::animation::{Interpolation, Property};
use gltf::json::buffer::Target;
use gltf::json::{Index, Node, mesh};

use super::GltfBuilder;
use super::document::{PrimitiveData, Quantization};
use super::key_reduction;
use crate::animated::Material;
use crate::math::{Mat3, Vec3, perpendicular};

/// WebGL guarantees only 256 texture layers for targets, and Filament stops there too.
const MAX_TARGETS: usize = 240;
/// Blender shades a face flat for the whole clip if its first normals are those of the face.
/// They are tilted by this many radians, which every target takes out again.
const BASE_TILT: f64 = 0.003;

pub(super) struct VertexAnimation<'a> {
    /// The vertices in a frame, in glTF's axes.
    pub positions: &'a dyn Fn(usize) -> Vec<[f32; 3]>,
    /// With none, it is shaded flat.
    pub normals: Option<&'a dyn Fn(usize) -> Vec<[f32; 3]>>,
    /// Whether a frame differs from the one before.
    pub moves: &'a dyn Fn(usize) -> bool,
    pub triangles: &'a [[u32; 3]],
    pub uv_sets: &'a [Vec<[f32; 2]>],
    pub material: Material,
}

/// A position and a normal in each frame, and the vertex with its triangles for each set of targets.
pub(super) fn vertex_bytes(frames: u64) -> u64 {
    32 + 24 * frames + 80 * (frames / MAX_TARGETS as u64)
}

/// The most bytes that a mesh's targets take besides their vertices: their weights and their JSON.
pub(super) fn overhead(frames: u64) -> u64 {
    frames * (4 * frames.min(MAX_TARGETS as u64) + 500)
}

impl GltfBuilder<'_> {
    /// Draws `mesh` on `node`, or under it if one set of targets cannot hold the clip.
    pub(super) fn morph_targets(&mut self, node: Index<Node>, mesh: &VertexAnimation) {
        let frames = self.clock.frames;
        let shapes = self.shapes(mesh);
        let starts: Vec<usize> = (0..(shapes.len() - 1).max(1)).step_by(MAX_TARGETS).collect();
        for (number, &start) in starts.iter().enumerate() {
            let segment = &shapes[start..shapes.len().min(start + MAX_TARGETS + 1)];
            let is_last = number + 1 == starts.len();
            let mut drawn = node;
            if starts.len() > 1 {
                drawn = self.child(node, number);
                let end = if is_last { frames } else { segment[segment.len() - 1] };
                self.show_while(drawn, |frame| (segment[0]..end).contains(&frame));
            }
            // The scale that undoes quantizing needs a node of its own.
            let grid = self.scene.summary.gltf.quantize.then(|| grid(mesh, segment)).flatten();
            if let Some(grid) = grid {
                drawn = self.child(drawn, "quantized");
                self.document.node(drawn).scale = Some([grid; 3]);
            }
            self.morph_mesh(drawn, mesh, segment, grid);
            self.key_weights(
                drawn,
                segment,
                if is_last { frames - 1 } else { segment[segment.len() - 1] },
            );
        }
    }

    /// The frames that get a shape of their own.
    fn shapes(&self, mesh: &VertexAnimation) -> Vec<usize> {
        let (frames, tolerance) = (self.clock.frames, self.scene.summary.gltf.tolerance as f32);
        if tolerance == 0.0 {
            // Frames at rest share the shape of the frame that they came to rest in.
            return (0..frames).filter(|&frame| frame == 0 || (mesh.moves)(frame)).collect();
        }
        let all: Vec<Vec<[f32; 3]>> = (0..frames).map(mesh.positions).collect();
        key_reduction::kept(frames, tolerance, |ends @ [from, to], frame| {
            let (share, vertices) =
                (key_reduction::share(ends, frame), all[from].iter().zip(&all[to]));
            let misses = vertices
                .zip(&all[frame])
                .map(|((a, b), vertex)| key_reduction::distance([a, b], share, vertex));
            misses.fold(0.0, f32::max)
        })
    }

    /// A mesh whose base is the first of `frames`, with a target for each of the others. With a
    /// `grid` its positions are in steps of that length.
    fn morph_mesh(
        &mut self,
        node: Index<Node>,
        mesh: &VertexAnimation,
        frames: &[usize],
        grid: Option<f32>,
    ) {
        let in_steps = |frame: usize| {
            let mut positions = (mesh.positions)(frame);
            grid.iter().for_each(|grid| {
                positions.as_flattened_mut().iter_mut().for_each(|part| *part /= grid)
            });
            positions
        };
        let base = in_steps(frames[0]);
        let base_normals: Option<Vec<[f32; 3]>> =
            mesh.normals.map(|of| of(frames[0]).into_iter().map(tilted).collect());
        let shape = PrimitiveData {
            positions: &base,
            normals: base_normals.as_deref(),
            uv_sets: mesh.uv_sets,
            triangles: mesh.triangles,
        };
        let primitive = self.document.primitive(&shape);
        let vertices = Some(Target::ArrayBuffer);
        let target = |&frame: &usize| {
            let (document, positions) = (&mut self.document, offsets(&in_steps(frame), &base));
            let positions = match grid {
                Some(_) => document.packed(&positions, Quantization::Short, vertices),
                None => document.bounded(&positions, vertices),
            };
            let normals = mesh.normals.zip(base_normals.as_ref()).map(|(of, base)| {
                let mut normals = offsets(&of(frame), base);
                if grid.is_some() && normals.as_flattened().iter().all(|part| part.abs() <= 1.0) {
                    return document.packed(&normals, Quantization::UnitByte, vertices);
                }
                // A normal that has turned further does not fit a byte, but can be as coarse.
                let parts = normals.as_flattened_mut().iter_mut().filter(|_| grid.is_some());
                parts.for_each(|part| *part = (*part * 128.0).round() / 128.0);
                document.floats(&normals, vertices)
            });
            mesh::MorphTarget { positions: Some(positions), normals, tangents: None }
        };
        let targets =
            Some(frames[1..].iter().map(target).collect::<Vec<_>>()).filter(|t| !t.is_empty());
        let to_steps = Mat3::identity() / f64::from(grid.unwrap_or(1.0));
        let material = self.material(&mesh.material.clone().transformed(&to_steps));
        let made = self.document.mesh(vec![mesh::Primitive {
            material: Some(material),
            targets,
            ..primitive
        }]);
        self.document.node(node).mesh = Some(made);
    }

    /// Gives each shape its full weight in its own frame. With no tolerance it keeps that until
    /// the next appears, since the frames between are at rest.
    fn key_weights(&mut self, node: Index<Node>, shapes: &[usize], last_frame: usize) {
        let targets = shapes.len() - 1;
        let mut keys: Vec<(usize, usize)> = Vec::new();
        for (shape, &first) in shapes.iter().enumerate().filter(|_| targets > 0) {
            let holds = self.scene.summary.gltf.tolerance == 0.0;
            let last = shapes
                .get(shape + 1)
                .map_or(last_frame, |next| if holds { next - 1 } else { first });
            keys.push((first, shape));
            keys.extend((last > first).then_some((last, shape)));
        }
        if keys.is_empty() {
            return;
        }
        let row = |&(_, shape): &(usize, usize)| {
            (1..=targets).map(move |target| [f32::from(target == shape)])
        };
        let weights: Vec<[f32; 1]> = keys.iter().flat_map(row).collect();
        let times =
            self.animation.times(&mut self.document, keys.iter().map(|&(frame, _)| frame as f64));
        let weights = match self.scene.summary.gltf.quantize {
            true => self.document.packed(&weights, Quantization::UnitByte, None),
            false => self.document.floats(&weights, None),
        };
        self.animation.add(
            node,
            Property::MorphTargetWeights,
            Interpolation::Linear,
            [times, weights],
        );
    }
}

/// The step in which 16 bits reach the farthest vertex. `None` if none moves.
fn grid(mesh: &VertexAnimation, frames: &[usize]) -> Option<f32> {
    let base = (mesh.positions)(frames[0]);
    let farthest = |&frame: &usize| {
        offsets(&(mesh.positions)(frame), &base)
            .as_flattened()
            .iter()
            .fold(0.0, |most, part| part.abs().max(most))
    };
    // A finer one would be taken for a scale of nothing.
    Some(frames.iter().map(farthest).fold(0.0, f32::max) / 32700.0)
        .filter(|step| *step > 0.0)
        .map(|step| step.max(1e-6))
}

fn offsets(values: &[[f32; 3]], base: &[[f32; 3]]) -> Vec<[f32; 3]> {
    values
        .iter()
        .zip(base)
        .map(|(value, base)| [0, 1, 2].map(|axis| value[axis] - base[axis]))
        .collect()
}

pub(super) fn tilted(normal: [f32; 3]) -> [f32; 3] {
    let normal = Vec3::from(normal.map(f64::from));
    let aside = perpendicular(&normal);
    (normal + aside * BASE_TILT).normalize().cast().into()
}
