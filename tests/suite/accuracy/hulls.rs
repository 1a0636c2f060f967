//! Convex hulls that touch exactly, as the shards of a broken block do.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::case::*;
use super::scenery::*;
use crate::harness::{Vec3, body};

/// The points whose product with the normal is at most the offset.
type HalfSpace = (Vec3, f64);

/// The Voronoi cell of one site within a cube of side 1, measured from that site.
fn cell(site: Vec3, sites: &[Vec3]) -> Vec<HalfSpace> {
    let axes = [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().flat_map(|axis| [axis, -axis]);
    let walls = axes.map(|normal| (normal, 0.5 - normal.dot(&site)));
    let others = sites.iter().filter(|&&other| other != site).map(|other| other - site);
    walls.chain(others.map(|apart| (apart.normalize(), apart.norm() / 2.0))).collect()
}

/// Each corner, with the three planes that meet in it. Random planes never meet in fours.
fn corners(planes: &[HalfSpace]) -> Vec<(Vec3, [usize; 3])> {
    let triples =
        (0..planes.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let corner = |triple: [usize; 3]| {
        let [(a, p), (b, q), (c, r)] = triple.map(|at| planes[at]);
        let point = (b.cross(&c) * p + c.cross(&a) * q + a.cross(&b) * r) / a.dot(&b.cross(&c));
        let inside = planes.iter().all(|(normal, offset)| normal.dot(&point) <= offset + 1e-9);
        inside.then_some((point, triple))
    };
    triples.filter_map(corner).collect()
}

fn obj(planes: &[HalfSpace], size: f64) -> String {
    let corners = corners(planes);
    let line = |(point, _): &(Vec3, _)| {
        let point = point * size;
        format!("v {} {} {}\n", point.x, point.y, point.z)
    };
    let mut text: String = corners.iter().map(line).collect();
    for (plane, (normal, _)) in planes.iter().enumerate() {
        let mut face: Vec<_> =
            (0..corners.len()).filter(|&at| corners[at].1.contains(&plane)).collect();
        let Some(&first) = face.first() else { continue };
        let middle = face.iter().map(|&at| corners[at].0).sum::<Vec3>() / face.len() as f64;
        let across = corners[first].0 - middle;
        let angle = |at: &usize| {
            let out = corners[*at].0 - middle;
            normal.dot(&across.cross(&out)).atan2(across.dot(&out))
        };
        face.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        for pair in face[1..].windows(2) {
            text += &format!("f {} {} {}\n", face[0] + 1, pair[0] + 1, pair[1] + 1);
        }
    }
    text
}

/// Without gravity the shards stay still, in whichever order they are written. Their faces agree to
/// rounding, so still means under the thousandth of a size that a hop at a seam may be.
pub fn shards() -> Vec<Case> {
    let case = |seed: u64, reversed: bool| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (size, count) =
            ([1.0, 0.01, 0.1, 10.0][seed as usize % 4], [8, 2, 30][seed as usize % 3]);
        let sites: Vec<_> =
            (0..count).map(|_| Vec3::from_fn(|_, _| random.random_range(-0.45..0.45))).collect();
        let line = |(at, site): (usize, &Vec3)| {
            let place = (site + Vec3::new(0.7, 0.0, 1.5)) * size;
            body(
                &format!("p{at}"),
                place.into(),
                &format!("subtype: mesh, path: p{at}.obj, density: 2200"),
            )
        };
        let mut lines: Vec<_> = sites.iter().enumerate().map(line).collect();
        if reversed {
            lines.reverse();
        }
        let file =
            |(at, &site): (usize, &Vec3)| (format!("p{at}.obj"), obj(&cell(site, &sites), size));
        let scene = clip(0.3, 30) + "gravity: 0\n" + &lines.concat();
        let label =
            format!("{count} shards of a block of {size} m, seed {seed}, reversed: {reversed}");
        Case::new(label, scene, move |run| {
            let names = || (0..count).map(|at| format!("p{at}"));
            let moved =
                greatest(names().map(|name| run.most(|frame| run.moved(&name, frame).norm())));
            let mass: f64 = names().map(|name| run.mass(&name)).sum();
            let limit = grown(1e-4, size, 0.1);
            vec![
                under("the farthest move", moved, limit),
                under("max_overlap", run.quality("max_overlap"), limit),
                within("the mass of all", mass, 2200.0 * size * size * size, 1e-4),
            ]
        })
        .with_files(sites.iter().enumerate().map(file))
    };
    (0..12).flat_map(|seed| [false, true].map(|reversed| case(seed, reversed))).collect()
}

#[test]
fn shards_that_share_faces_stay_still() {
    assert_cases(shards());
}
