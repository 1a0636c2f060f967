//! Cutting solids into shards along the walls of Voronoi cells.

mod bond;
mod cells;
mod drawing;
mod polyhedron;
mod seeds;

use std::collections::BTreeMap;

use disjoint::DisjointSet;

pub use bond::Bond;

use super::{Collision, Moments, Solid, Surface, Welded, to_engine_pose};
use crate::math::{Bounds, Mat3, Pose, Vec3};
use crate::random::Generator;
use cells::Lump;
use polyhedron::{FaceSource, Polyhedron};

/// Splinters are this many times as long as they are wide.
const SPLINTER_ASPECT: f64 = 8.0;
/// A lump with less than this share of the mean volume stays on its neighbour. Alone, it would be
/// too light beside the others for contacts to hold.
const CRUMB_SHARE: f64 = 2e-3;

/// Points and unit axes are in the solids' frame.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Uniform,
    Crowded { center: Vec3 },
    Radial { center: Vec3, axis: Vec3 },
    Splintered { axis: Vec3 },
}

/// All of it is in the solids' frame.
pub struct Shard {
    pub moments: Moments,
    /// By their places among the surfaces of all the solids. The faces of cuts come after those.
    pub surfaces: BTreeMap<usize, Surface>,
    pub collision: Collision,
}

/// Why some solids cannot be cut.
pub enum Uncuttable {
    /// One has this many edges that border a hole.
    Open(usize),
    /// They enclose nothing.
    Flat,
}

/// About `pieces` shards, which the bonds join into one whole.
pub fn cut(
    solids: &[&Solid],
    pieces: usize,
    pattern: Pattern,
    random: &mut Generator,
) -> Result<(Vec<Shard>, Vec<Bond>), Uncuttable> {
    let (mut whole, sources) = polyhedron_of(solids)?;
    let size = Bounds::around(whole.points.iter().copied()).size().max();
    if whole.moments().volume <= 1e-9 * size.powi(3) {
        return Err(Uncuttable::Flat);
    }
    // Splinters are ordinary cells of a solid that is squashed along its grain.
    let [squash, restore] =
        [SPLINTER_ASPECT.recip(), SPLINTER_ASPECT].map(|factor| match pattern {
            Pattern::Splintered { axis } => {
                Mat3::identity() + axis * axis.transpose() * (factor - 1.0)
            }
            _ => Mat3::identity(),
        });
    whole.transform(&squash);
    let seeds = match pattern {
        Pattern::Uniform | Pattern::Splintered { .. } => {
            seeds::scattered(&whole, pieces, None, random)
        }
        Pattern::Crowded { center } => seeds::scattered(&whole, pieces, Some(center), random),
        Pattern::Radial { center, axis } => seeds::radial(&whole, pieces, (center, axis), random),
    };
    let voronoi = cells::Voronoi::new(&seeds);
    let lumps_of = |at: usize| {
        let mut cell = voronoi.cell(&whole, at);
        cell.transform(&restore);
        cells::lumps(cell, at, size)
    };
    let lumps = Vec::from_iter((0..seeds.len()).flat_map(lumps_of));
    if lumps.iter().all(|lump| lump.hulls.is_empty()) {
        return Err(Uncuttable::Flat);
    }
    let mut bonds = bonds(&lumps, &Vec::from_iter(seeds.iter().map(|seed| restore * seed)));
    bridge_gaps(&lumps, &mut bonds);
    let (groups, mut places) = (without_crumbs(&lumps, &bonds), vec![0; lumps.len()]);
    groups
        .iter()
        .enumerate()
        .for_each(|(shard, group)| group.iter().for_each(|&at| places[at] = shard));
    bonds.iter_mut().for_each(|bond| bond.shards = bond.shards.map(|lump| places[lump]));
    bonds.retain(|bond| bond.shards[0] != bond.shards[1]);
    let shard =
        |group: &Vec<usize>| shard(&Vec::from_iter(group.iter().map(|&at| &lumps[at])), &sources);
    Ok((groups.iter().map(shard).collect(), bonds))
}

/// With the surfaces that its faces come from.
fn polyhedron_of(solids: &[&Solid]) -> Result<(Polyhedron, Vec<Surface>), Uncuttable> {
    let (mut whole, mut sources) = (Polyhedron::default(), Vec::new());
    for solid in solids {
        let (map, first) =
            (solid.pose.rotation.to_rotation_matrix() * solid.stretch, sources.len());
        let placed = |surface: &Surface| {
            surface.clone().stretched(&map).moved(solid.pose.translation.vector)
        };
        sources.extend(solid.primitive.surfaces().iter().map(placed));
        let mut welded = Welded::of(sources[first..].iter());
        welded.orient();
        match welded.open_edges() {
            _ if solid.primitive.is_flat() => return Err(Uncuttable::Flat),
            0 => {}
            open => return Err(Uncuttable::Open(open)),
        }
        let before = whole.points.len() as u32;
        whole.points.extend(&welded.positions);
        for face in &welded.faces {
            let source = FaceSource::Outer {
                surface: first + face.submesh,
                triangle: face.source.index.unwrap_or(0) as usize,
            };
            whole.add_triangle(face.corners.map(|corner| before + corner), source);
        }
    }
    Ok((whole, sources))
}

/// Between lumps. Each cut is seen from both its cells, and the two faces are matched by their centres.
fn bonds(lumps: &[Lump], seeds: &[Vec3]) -> Vec<Bond> {
    let mut sides: BTreeMap<[usize; 2], Vec<Bond>> = BTreeMap::new();
    for (at, Lump { seed, shape, .. }) in lumps.iter().enumerate() {
        for face in &shape.faces {
            let FaceSource::Cut(other) = face.source else { continue };
            let side = Bond::of_face([at; 2], (shape, face), seeds[other] - seeds[*seed]);
            sides.entry([*seed, other]).or_default().extend(side);
        }
    }
    let mut bonds = Vec::new();
    for (&[seed, other], ours) in sides.iter().filter(|(pair, _)| pair[0] < pair[1]) {
        let Some(theirs) = sides.get(&[other, seed]) else { continue };
        // Where one lump meets several, each of those has its own part of the face.
        let (many, few) = if theirs.len() > ours.len() { (theirs, ours) } else { (ours, theirs) };
        for side in many {
            let distance = |it: &&Bond| (it.center - side.center).norm();
            let facing = few.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            bonds.extend(
                facing.map(|facing| Bond {
                    shards: [side.shards[0], facing.shards[0]],
                    ..side.clone()
                }),
            );
        }
    }
    bonds
}

/// Joins the parts of a body that do not touch, each by its nearest lump to the rest.
fn bridge_gaps(lumps: &[Lump], bonds: &mut Vec<Bond>) {
    let mut sets = DisjointSet::with_len(lumps.len());
    bonds.iter().for_each(|bond| _ = sets.join(bond.shards[0], bond.shards[1]));
    let mut parts = sets.sets().into_iter();
    let (mut joined, center) =
        (parts.next().unwrap_or_default(), |at: usize| lumps[at].moments.center);
    for part in parts {
        let pairs = joined.iter().flat_map(|&a| part.iter().map(move |&b| [a, b]));
        let distance = |[a, b]: &[usize; 2]| (center(*a) - center(*b)).norm_squared();
        if let Some(pair) = pairs.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            let side = libm::cbrt(lumps[pair[0]].moments.volume.min(lumps[pair[1]].moments.volume));
            bonds.push(Bond::bridging(pair, pair.map(center), side));
        }
        joined.extend(part);
    }
}

/// The lumps of each shard. A crumb goes with the neighbour that it shares most with.
fn without_crumbs(lumps: &[Lump], bonds: &[Bond]) -> Vec<Vec<usize>> {
    let least = CRUMB_SHARE * lumps.iter().map(|lump| lump.moments.volume).sum::<f64>()
        / lumps.len() as f64;
    let mut is_crumb = Vec::from_iter(
        lumps.iter().map(|lump| lump.moments.volume < least || lump.hulls.is_empty()),
    );
    let (mut sets, mut largest_first) = (DisjointSet::with_len(lumps.len()), Vec::from_iter(bonds));
    largest_first.sort_by(|a, b| b.area.total_cmp(&a.area));
    for bond in largest_first {
        let [a, b] = bond.shards.map(|at| is_crumb[sets.root_of(at)]);
        if a || b {
            sets.join(bond.shards[0], bond.shards[1]);
            is_crumb[sets.root_of(bond.shards[0])] = a && b;
        }
    }
    sets.sets()
}

fn shard(lumps: &[&Lump], sources: &[Surface]) -> Shard {
    let volume: f64 = lumps.iter().map(|lump| lump.moments.volume).sum();
    let center: Vec3 =
        lumps.iter().map(|lump| lump.moments.center * (lump.moments.volume / volume)).sum();
    let (mut spread, mut surfaces, mut hulls) = (Mat3::zeros(), BTreeMap::new(), Vec::new());
    for lump in lumps {
        let apart = lump.moments.center - center;
        spread +=
            (lump.moments.spread + apart * apart.transpose()) * (lump.moments.volume / volume);
        let is_within =
            |source: FaceSource| lumps.iter().any(|other| source == FaceSource::Cut(other.seed));
        for face in lump.shape.faces.iter().filter(|face| !is_within(face.source)) {
            drawing::add_face(&mut surfaces, (&lump.shape, face), sources);
        }
        let place = to_engine_pose(&Pose::from(lump.anchor));
        hulls.extend(lump.hulls.iter().map(|hull| (place, hull.clone())));
    }
    Shard { moments: Moments { volume, center, spread }, surfaces, collision: Collision(hulls) }
}
