//! Particles: a node each while they are few, else one deforming mesh of small solids.

use std::io;

use gltf::json::{Index, Node};

use super::deforming::Deforming;
use super::{Exporter, named_node};
use crate::diag::{Diagnostic, Findings};
use crate::drawing::overlays::held;
use crate::drawing::{Look, shown};
use crate::math::Vec3;
use crate::mesh::Primitive;
use crate::model::{Model, ParticleSystem};
use crate::recording::{MatterId, Point, Points, evenly};

/// Blender imports 1,000 animated nodes in half a second, and 10,000 in over a minute.
const MOST_NODES: usize = 1000;
/// The most bytes that one system's mesh may take. Past it only some particles are drawn.
const BUDGET: u64 = 200_000_000;

const CORNERS: [[f64; 3]; 4] =
    [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
const FACES: [[u32; 3]; 4] = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]];

fn bytes_each(system: &ParticleSystem, model: &Model) -> u64 {
    let frames = model.clock.frames as u64;
    let colors = 1 + system.events.list.iter().filter(|event| event.color.is_some()).count() as u64;
    if system.number() <= MOST_NODES { 12 * frames + 400 } else { 48 * (frames + 1) * colors }
}

fn drawn_count(system: &ParticleSystem, model: &Model) -> usize {
    system.number().min((BUDGET / bytes_each(system, model)) as usize)
}

pub(super) fn size(system: &ParticleSystem, model: &Model) -> u64 {
    drawn_count(system, model) as u64 * bytes_each(system, model)
}

pub(super) fn check(system: &ParticleSystem, model: &Model, findings: &mut Findings) {
    let (drawn, number) = (drawn_count(system, model), system.number());
    if drawn < number {
        let text = format!(
            "the glTF shows {drawn} of the {number} particles of `{}`, to stay within {} MB",
            system.name,
            BUDGET / 1_000_000
        );
        findings.push(
            Diagnostic::warning(system.span, text)
                .hint("the `npz` and `usdc` formats hold them all"),
        );
    }
}

/// One particle that is drawn.
struct Drawn {
    index: usize,
    /// In glTF's axes.
    path: Vec<Point>,
    looks: Vec<Look>,
}

impl Exporter<'_> {
    pub(super) fn particles(&mut self, at: usize, points: &Points) -> io::Result<Index<Node>> {
        let system = &self.model.particles[at];
        let node = self.document.root.push(named_node(&system.name, &system.tags));
        // Evenly through the indices, which is usually evenly through the shape that they make.
        let chosen = evenly(drawn_count(system, self.model), system.number());
        let paths = points.positions.paths(&chosen, self.clock.frames)?;
        let draw = |(index, path): (usize, Vec<Point>)| {
            let mut looks = self.changes.looks(MatterId::Particles(at), index, path.len());
            looks
                .iter_mut()
                .zip(&path)
                .filter(|(_, at)| at[0].is_nan())
                .for_each(|(look, _)| *look = Look::Absent);
            Drawn {
                index,
                looks,
                path: held(&path).into_iter().map(|point| self.point(point)).collect(),
            }
        };
        let drawn: Vec<Drawn> = chosen.into_iter().zip(paths).map(draw).collect();
        if system.number() <= MOST_NODES {
            drawn.iter().for_each(|particle| self.particle_node(node, system, particle));
            return Ok(node);
        }
        let looks = shown(drawn.iter().flat_map(|particle| &particle.looks));
        for (number, &look) in looks.iter().enumerate() {
            let holder =
                if looks.len() == 1 { node } else { self.child(node, format!("look{number}")) };
            let members: Vec<&Drawn> =
                drawn.iter().filter(|particle| particle.looks.contains(&look)).collect();
            self.particle_mesh(holder, system, &members, look);
        }
        Ok(node)
    }

    fn particle_node(&mut self, parent: Index<Node>, system: &ParticleSystem, particle: &Drawn) {
        let node = self.child(parent, particle.index);
        self.timeline.translate(
            &mut self.document,
            node,
            &particle.path,
            self.model.gltf.tolerance,
        );
        self.each_look(node, &particle.looks, |exporter, holder, look| {
            let mesh =
                exporter.shape_mesh(&Primitive::Sphere, None, &[look.paint(&system.material)]);
            let holder = exporter.document.node(holder);
            (holder.mesh, holder.scale) = (Some(mesh), Some([system.radius as f32; 3]));
        });
    }

    /// A tetrahedron for each particle: four vertices are the fewest that show from every side.
    /// It shrinks to a point while the particle has another look.
    fn particle_mesh(
        &mut self,
        node: Index<Node>,
        system: &ParticleSystem,
        members: &[&Drawn],
        look: Look,
    ) {
        let corners =
            CORNERS.map(|corner| (Vec3::from(corner).normalize() * system.radius).cast::<f32>());
        let positions = |frame: usize| {
            let solid = |particle: &&Drawn| {
                let (center, size) =
                    (particle.path[frame], f32::from(particle.looks[frame] == look));
                corners.map(|corner| [0, 1, 2].map(|axis| center[axis] + corner[axis] * size))
            };
            members.iter().flat_map(solid).collect::<Vec<Point>>()
        };
        let faces = |solid: u32| FACES.map(|face| face.map(|corner| 4 * solid + corner));
        let triangles: Vec<[u32; 3]> = (0..members.len() as u32).flat_map(faces).collect();
        let changes = |p: &&Drawn, frame: usize| {
            (p.path[frame], p.looks[frame]) != (p.path[frame - 1], p.looks[frame - 1])
        };
        let mesh = Deforming {
            positions: &positions,
            moves: &|frame| members.iter().any(|particle| changes(particle, frame)),
            triangles: &triangles,
            uvs: None,
            normals: None,
            material: self.material(&look.paint(&system.material)),
        };
        self.deforming(node, &mesh);
    }
}
