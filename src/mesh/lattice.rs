//! The particles of a soft body at rest, and the elements between them.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use super::welded::{Face, Welded, edges_of, sorted};
use crate::math::{Mat3, UpAxis, Vec3};

#[derive(Clone, Debug, Default)]
pub struct Lattice {
    /// Every particle, the inner ones included, and the outer faces.
    pub surface: Welded,
    /// Springs between neighbours. Those of cells are left to the engine.
    pub edges: Vec<[u32; 2]>,
    /// Springs that pass over a particle, and so resist folding. A shell has hinges instead.
    pub bend_edges: Vec<[u32; 2]>,
    pub cells: Vec<[u32; 4]>,
    /// What is drawn in place of the cells.
    pub skin: Option<Welded>,
}

/// Six times the signed volume of a tetrahedron.
fn triple_product([a, b, c, d]: [Vec3; 4]) -> f64 {
    (b - a).cross(&(c - a)).dot(&(d - a))
}

/// The faces of a cell of positive volume, facing out of it.
pub fn faces_of([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 4] {
    [[a, c, b], [a, b, d], [b, c, d], [a, d, c]]
}

impl Lattice {
    pub fn particles(&self) -> usize {
        self.surface.positions.len()
    }

    pub fn is_rope(&self) -> bool {
        self.surface.faces.is_empty()
    }

    /// How many triangles are drawn for it. A rope is a tube of eight sides.
    pub fn drawn_triangles(&self) -> usize {
        match self.is_rope() {
            true => 16 * self.particles(),
            false => self.skin.as_ref().unwrap_or(&self.surface).faces.len(),
        }
    }

    pub fn cell_volume(&self, cell: [u32; 4]) -> f64 {
        triple_product(self.surface.points(cell)).abs() / 6.0
    }

    pub fn lengths<'a>(&'a self, edges: &'a [[u32; 2]]) -> impl Iterator<Item = f64> {
        edges.iter().map(|&edge| self.surface.points(edge)).map(|[a, b]| (a - b).norm())
    }

    /// Its length, area or volume, with 0, 1 or 2 to say which.
    pub fn measure(&self) -> (f64, usize) {
        match (self.is_rope(), self.cells.is_empty()) {
            (true, _) => (self.lengths(&self.edges).sum(), 0),
            (false, true) => (self.surface.area(), 1),
            (false, false) => (self.cells.iter().map(|&cell| self.cell_volume(cell)).sum(), 2),
        }
    }

    pub fn scaled(mut self, scale: Vec3) -> Lattice {
        self.surface.transform(&Mat3::from_diagonal(&scale));
        self.cells.iter_mut().filter(|_| scale.product() < 0.0).for_each(|cell| cell.swap(0, 1));
        self
    }

    pub fn rope(start: Vec3, end: Vec3, particles: u32) -> Lattice {
        let position = |at: u32| start.lerp(&end, f64::from(at) / f64::from(particles - 1));
        let springs = |support: u32| (support..particles).map(|at| [at - support, at]).collect();
        Lattice {
            surface: Welded {
                positions: (0..particles).map(position).collect(),
                faces: Vec::new(),
            },
            edges: springs(1),
            bend_edges: springs(2),
            ..Lattice::default()
        }
    }

    /// A sheet centred on the origin, spanned by `sides`. If it is level it faces up.
    pub fn cloth(sides: [Vec3; 2], cells: [u32; 2], up: UpAxis) -> Lattice {
        let mut cloth =
            Lattice::grid(cells, false, |[u, v]| sides[0] * (u - 0.5) + sides[1] * (v - 0.5));
        if sides[0].cross(&sides[1]).dot(&up.vector()) < 0.0 {
            cloth.surface.faces.iter_mut().for_each(Face::flip);
        }
        cloth.surface.project_uvs(up);
        cloth
    }

    /// Rings of `around` particles, from the origin to `axis`.
    pub fn tube(axis: Vec3, radius: f64, around: u32, along: u32) -> Lattice {
        let direction = axis.normalize();
        let aside = Vec3::ith(direction.iamin(), 1.0);
        let first = (aside - direction * aside.dot(&direction)).normalize();
        let second = first.cross(&direction);
        Lattice::grid([along, around], true, |[u, v]| {
            axis * u + (first * libm::cos(TAU * v) + second * libm::sin(TAU * v)) * radius
        })
    }

    /// Rows of particles, whose last column joins the first if it `wraps`.
    fn grid(cells: [u32; 2], wraps: bool, position: impl Fn([f64; 2]) -> Vec3) -> Lattice {
        let columns = cells[1] + u32::from(!wraps);
        let share = |[row, column]: [u32; 2]| {
            [f64::from(row) / f64::from(cells[0]), f64::from(column) / f64::from(cells[1])]
        };
        let index = |[row, column]: [u32; 2]| row * columns + column % columns;
        let exists = |[row, column]: [u32; 2]| row <= cells[0] && (wraps || column < columns);
        let mut grid = Lattice::default();
        for here in (0..=cells[0]).flat_map(|row| (0..columns).map(move |column| [row, column])) {
            let [down, right, across, far_down, far_right] =
                [[1, 0], [0, 1], [1, 1], [2, 0], [0, 2]]
                    .map(|[rows, columns]| [here[0] + rows, here[1] + columns]);
            let springs = |ends: &[[[u32; 2]; 2]]| -> Vec<[u32; 2]> {
                ends.iter()
                    .filter(|ends| ends.iter().all(|&end| exists(end)))
                    .map(|ends| ends.map(index))
                    .collect()
            };
            grid.surface.positions.push(position(share(here)));
            grid.edges.extend(springs(&[
                [here, down],
                [here, right],
                [here, across],
                [down, right],
            ]));
            grid.bend_edges.extend(springs(&[[here, far_down], [here, far_right]]));
            if exists(across) {
                // Diagonals alternate, so that the sheet folds alike in both directions.
                let halves = match (here[0] + here[1]) % 2 {
                    0 => [[here, down, across], [here, across, right]],
                    _ => [[here, down, right], [down, across, right]],
                };
                grid.surface.faces.extend(halves.map(|corners| Face {
                    uvs: corners.map(share).map(|[u, v]| [1.0 - v, 1.0 - u]),
                    ..Face::plain(corners.map(index))
                }));
            }
        }
        grid
    }

    /// A block centred on the origin, five tetrahedra to a cell. The last axis runs fastest.
    pub fn cuboid(size: Vec3, cells: [u32; 3], up: UpAxis) -> Lattice {
        let walk = |[x, y, z]: [u32; 3]| {
            (0..x).flat_map(move |i| (0..y).flat_map(move |j| (0..z).map(move |k| [i, j, k])))
        };
        let counts = cells.map(|cells| cells + 1);
        let position = |at: [u32; 3]| {
            Vec3::from_fn(|axis, _| {
                size[axis] * (f64::from(at[axis]) / f64::from(cells[axis]) - 0.5)
            })
        };
        let mut tetrahedra = Vec::new();
        for [i, j, k] in walk(cells) {
            // A corner is three bits. Those of one parity make the core, and each of the others a
            // tip with its three neighbours. Parity follows the cell, so that faces match.
            let index = |bits: u32| {
                ((i + bits / 4) * counts[1] + j + bits / 2 % 2) * counts[2] + k + bits % 2
            };
            let core = [0, 3, 5, 6].map(|bits| bits ^ ((i + j + k) % 2));
            let tips = core.map(|bits| bits ^ 7).map(|tip| [tip, tip ^ 1, tip ^ 2, tip ^ 4]);
            tetrahedra.extend([core].into_iter().chain(tips).map(|corners| corners.map(index)));
        }
        Lattice::solid(walk(counts).map(position).collect(), tetrahedra, up)
    }

    pub(super) fn solid(positions: Vec<Vec3>, mut cells: Vec<[u32; 4]>, up: UpAxis) -> Lattice {
        let mut surface = Welded { positions, faces: Vec::new() };
        cells
            .iter_mut()
            .filter(|cell| triple_product(surface.points(**cell)) < 0.0)
            .for_each(|cell| cell.swap(0, 1));
        let faces = || cells.iter().copied().flat_map(faces_of);
        let mut uses: HashMap<[u32; 3], u32> = HashMap::new();
        faces().for_each(|face| *uses.entry(sorted(face)).or_default() += 1);
        surface.faces = faces().filter(|&face| uses[&sorted(face)] == 1).map(Face::plain).collect();
        surface.project_uvs(up);
        Lattice { surface, cells, ..Lattice::default() }
    }

    pub fn shell(surface: Welded) -> Lattice {
        Lattice { edges: edges_of(surface.triangles()), surface, ..Lattice::default() }
    }

    /// A subdivided icosahedron, with a particle at each end of the up axis.
    pub fn sphere(radius: f64, subdivisions: u64, up: UpAxis) -> Lattice {
        let ring = |at: u32| {
            let angle = TAU * f64::from(at) / 10.0;
            Vec3::new(
                libm::sin(angle),
                if at.is_multiple_of(2) { 0.5 } else { -0.5 },
                libm::cos(angle),
            )
        };
        let positions = (0..10).map(ring).chain([Vec3::y(), -Vec3::y()]).map(|at| at.normalize());
        let fans = (0..10)
            .flat_map(|at| [[at, (at + 1) % 10, (at + 2) % 10], [at, (at + 2) % 10, 10 + at % 2]]);
        let mut sphere =
            Welded { positions: positions.collect(), faces: fans.map(Face::plain).collect() };
        sphere.orient();
        for _ in 0..subdivisions {
            subdivide(&mut sphere);
        }
        for at in 0..sphere.faces.len() {
            let points = sphere.points(sphere.faces[at].corners);
            let longitude = |point: &Vec3| 0.5 + libm::atan2(point.x, point.z) / TAU;
            // Measured from the face's middle, so that none wraps around the whole image.
            let middle = longitude(&points.iter().sum());
            sphere.faces[at].uvs = points.map(|point| {
                let turns = if point.y.abs() == 1.0 { middle } else { longitude(&point) };
                [turns - (turns - middle).round(), libm::acos(point.y.clamp(-1.0, 1.0)) / PI]
            });
        }
        sphere.transform(&(up.upright() * radius));
        Lattice::shell(sphere)
    }
}

/// Cuts each triangle of a unit sphere in four.
fn subdivide(sphere: &mut Welded) {
    let (edges, first) = (edges_of(sphere.triangles()), sphere.positions.len());
    for &edge in &edges {
        sphere.positions.push(sphere.points(edge).iter().sum::<Vec3>().normalize());
    }
    let middle =
        |side: [u32; 2]| (first + edges.partition_point(|&edge| edge < sorted(side))) as u32;
    let quarters = |face: &Face| {
        let ([a, b, c], [ab, bc, ca]) = (face.corners, face.sides().map(middle));
        [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]].map(Face::plain)
    };
    sphere.faces = sphere.faces.iter().flat_map(quarters).collect();
}
