//! A point set: a node each while they are few, else one deforming mesh of small solids.

use std::io;

use gltf::json::{Index, Node};

use super::GltfBuilder;
use super::morph_targets::{self, VertexAnimation};
use crate::animated::overlays::held;
use crate::animated::{
    self, Appearance, GeometrySummary, Instance, Point, PointSet, distinct_visible,
};
use crate::diag::{Diagnostic, Findings};
use crate::math::{Vec3, evenly};
use crate::mesh::Primitive;

/// Blender imports 1,000 animated nodes in half a second, and 10,000 in over a minute.
const MAX_NODES: usize = 1000;
/// The most bytes that one set's mesh may take. Past it only some particles are drawn.
const BUDGET: u64 = 200_000_000;

const CORNERS: [[f64; 3]; 4] =
    [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
const FACES: [[u32; 3]; 4] = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]];

fn bytes_each(count: usize, colors: usize, frames: usize) -> u64 {
    (if count <= MAX_NODES { 12 * frames + 400 } else { 48 * (frames + 1) * colors }) as u64
}

/// How many of `count` points fit the budget.
fn drawn_count(count: usize, colors: usize, frames: usize) -> usize {
    count.min((BUDGET / bytes_each(count, colors, frames)) as usize)
}

pub(super) fn size(count: usize, colors: usize, frames: usize) -> u64 {
    // The budget leaves out a node's animation channel, and a mesh's indices and targets.
    let [each, once] = match count <= MAX_NODES {
        true => [300, 0],
        false => [48, morph_targets::overhead(frames as u64)].map(|bytes| bytes * colors as u64),
    };
    drawn_count(count, colors, frames) as u64 * (bytes_each(count, colors, frames) + each) + once
}

/// Each drawn point's path and appearances, and its node if it has one, which takes `node` bytes.
pub(super) fn memory(count: usize, colors: usize, frames: usize, node: u64) -> u64 {
    let keyframes = frames * (2 * size_of::<Point>() + size_of::<Appearance>());
    let node = if count <= MAX_NODES { node } else { 0 };
    drawn_count(count, colors, frames) as u64 * (keyframes as u64 + node)
}

pub(super) fn check(instance: &Instance, frames: usize, findings: &mut Findings) {
    let GeometrySummary::Points { count: number, colors } = instance.geometry else { return };
    let drawn = drawn_count(number, colors, frames);
    if drawn < number {
        let text = format!(
            "the glTF shows {drawn} of the {number} particles of `{}`, to stay within {} MB",
            instance.name,
            BUDGET / 1_000_000
        );
        findings.push(
            Diagnostic::warning(instance.span, text)
                .hint("the `npz` and `usdc` formats hold them all"),
        );
    }
}

/// One point that is drawn.
struct PointKeyframes {
    index: usize,
    /// In glTF's axes.
    path: Vec<Point>,
    appearances: Vec<Appearance>,
}

impl GltfBuilder<'_> {
    pub(super) fn points(
        &mut self,
        node: Index<Node>,
        source: &animated::Node,
        points: &PointSet,
    ) -> io::Result<()> {
        let count = points.positions.count();
        // Evenly through the indices, which is usually evenly through the shape that they make.
        let chosen =
            evenly(drawn_count(count, points.most_colors, self.scene.summary.clock.frames), count);
        let paths = points.positions.paths(&chosen, self.clock.frames)?;
        let draw = |(index, path): (usize, Vec<Point>)| {
            let mut appearances = source.appearance.by_frame(index, path.len());
            appearances
                .iter_mut()
                .zip(&path)
                .filter(|(_, at)| at[0].is_nan())
                .for_each(|(appearance, _)| *appearance = Appearance::Hidden);
            PointKeyframes {
                index,
                appearances,
                path: held(&path).into_iter().map(|point| self.point(point)).collect(),
            }
        };
        let drawn: Vec<PointKeyframes> = chosen.into_iter().zip(paths).map(draw).collect();
        if count <= MAX_NODES {
            drawn.iter().for_each(|track| self.point_node(node, points, track));
            return Ok(());
        }
        let appearances = distinct_visible(drawn.iter().flat_map(|track| &track.appearances));
        for (number, &appearance) in appearances.iter().enumerate() {
            let holder = if appearances.len() == 1 {
                node
            } else {
                self.child(node, format!("look{number}"))
            };
            let members: Vec<&PointKeyframes> =
                drawn.iter().filter(|track| track.appearances.contains(&appearance)).collect();
            self.point_mesh(holder, points, &members, appearance);
        }
        Ok(())
    }

    fn point_node(&mut self, parent: Index<Node>, points: &PointSet, track: &PointKeyframes) {
        let node = self.child(parent, track.index);
        self.animation.translate(
            &mut self.document,
            node,
            &track.path,
            self.scene.summary.gltf.tolerance,
        );
        self.for_each_appearance(node, &track.appearances, |builder, holder, appearance| {
            let mesh =
                builder.shape_mesh(&Primitive::Sphere, None, &[appearance.apply(points.material)]);
            let holder = builder.document.node(holder);
            (holder.mesh, holder.scale) = (Some(mesh), Some([points.radius as f32; 3]));
        });
    }

    /// A tetrahedron for each point: four vertices are the fewest that show from every side.
    /// It shrinks to nothing while the point has another appearance.
    fn point_mesh(
        &mut self,
        node: Index<Node>,
        points: &PointSet,
        members: &[&PointKeyframes],
        appearance: Appearance,
    ) {
        let corners =
            CORNERS.map(|corner| (Vec3::from(corner).normalize() * points.radius).cast::<f32>());
        let positions = |frame: usize| {
            let solid = |track: &&PointKeyframes| {
                let (center, size) =
                    (track.path[frame], f32::from(track.appearances[frame] == appearance));
                corners.map(|corner| [0, 1, 2].map(|axis| center[axis] + corner[axis] * size))
            };
            members.iter().flat_map(solid).collect::<Vec<Point>>()
        };
        let faces = |solid: u32| FACES.map(|face| face.map(|corner| 4 * solid + corner));
        let triangles: Vec<[u32; 3]> = (0..members.len() as u32).flat_map(faces).collect();
        let changes = |p: &&PointKeyframes, frame: usize| {
            (p.path[frame], p.appearances[frame]) != (p.path[frame - 1], p.appearances[frame - 1])
        };
        let mesh = VertexAnimation {
            positions: &positions,
            moves: &|frame| members.iter().any(|track| changes(track, frame)),
            triangles: &triangles,
            uv_sets: &[],
            normals: None,
            material: appearance.apply(points.material),
        };
        self.morph_targets(node, &mesh);
    }
}
