//! The faces of a shard as triangles, with the normals, UVs and colours of the solid that it was cut from.

use std::collections::BTreeMap;

use earcut::Earcut;

use super::polyhedron::{Face, FaceSource, Polyhedron};
use crate::math::{Vec2, Vec3, perpendicular};
use crate::mesh::Surface;

/// The closed paths that a face's edges make.
fn loops(edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut left: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    edges.iter().for_each(|&[from, to]| left.entry(from).or_default().push(to));
    let mut all = Vec::new();
    for &[start, _] in edges {
        let (mut path, mut at) = (Vec::new(), start);
        while let Some(next) = left.get_mut(&at).and_then(Vec::pop) {
            path.push(std::mem::replace(&mut at, next));
            if at == start {
                break;
            }
        }
        all.extend((path.len() >= 3).then_some(path));
    }
    all
}

fn sides(outline: &[Vec2]) -> impl Iterator<Item = (&Vec2, &Vec2)> {
    outline.iter().zip(outline.iter().cycle().skip(1))
}

fn area(outline: &[Vec2]) -> f64 {
    sides(outline).map(|(a, b)| (a - outline[0]).perp(&(b - outline[0]))).sum()
}

fn contains(outline: &[Vec2], point: Vec2) -> bool {
    let passes = |(a, b): &(&Vec2, &Vec2)| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    };
    sides(outline).filter(passes).count() % 2 == 1
}

/// As indices of the polyhedron's points. `flat` gives a point's place in the face's plane.
fn triangulate(edges: &[[u32; 2]], flat: impl Fn(u32) -> Vec2) -> Vec<[u32; 3]> {
    let paths = loops(edges);
    if let [path] = &paths[..]
        && let [a, b, c] = path[..]
    {
        return vec![[a, b, c]];
    }
    let outlines =
        Vec::from_iter(paths.iter().map(|path| Vec::from_iter(path.iter().map(|&at| flat(at)))));
    let (borders, holes): (Vec<usize>, Vec<usize>) =
        (0..paths.len()).partition(|&at| area(&outlines[at]) >= 0.0);
    let border_of = |hole: usize| {
        let around = borders.iter().filter(|&&at| contains(&outlines[at], outlines[hole][0]));
        around.min_by(|&&a, &&b| area(&outlines[a]).total_cmp(&area(&outlines[b]))).copied()
    };
    let (mut triangles, mut found) = (Vec::new(), Vec::<usize>::new());
    for &border in &borders {
        let (mut corners, mut starts) = (paths[border].clone(), Vec::new());
        for &hole in holes.iter().filter(|&&hole| border_of(hole) == Some(border)) {
            starts.push(corners.len());
            corners.extend(&paths[hole]);
        }
        Earcut::new().earcut(
            corners.iter().map(|&at| <[f64; 2]>::from(flat(at))),
            &starts,
            &mut found,
        );
        let made = Vec::from_iter(
            found.as_chunks::<3>().0.iter().map(|three| three.map(|at| corners[at])),
        );
        let is_flipped = made.iter().map(|three| area(&three.map(&flat))).sum::<f64>() < 0.0;
        triangles.extend(
            made.into_iter().map(|[a, b, c]| if is_flipped { [a, c, b] } else { [a, b, c] }),
        );
    }
    triangles
}

/// Adds a vertex at a point of one of `source`'s triangles, with all that it has there.
fn add_outer_vertex(
    surface: &mut Surface,
    point: Vec3,
    outward: Vec3,
    (source, triangle): (&Surface, usize),
) {
    let corners = source.triangles[triangle].map(|at| at as usize);
    let [a, b, c] = corners.map(|at| source.positions[at] - point);
    let areas =
        Vec3::new(b.cross(&c).dot(&outward), c.cross(&a).dot(&outward), a.cross(&b).dot(&outward));
    let weights = if areas.sum() == 0.0 { Vec3::x() } else { areas / areas.sum() };
    let vector = |all: &[Vec3]| {
        (!all.is_empty()).then(|| (0..3).map(|at| all[corners[at]] * weights[at]).sum::<Vec3>())
    };
    let uv = |all: &[[f64; 2]]| {
        (!all.is_empty())
            .then(|| [0, 1].map(|part| (0..3).map(|at| all[corners[at]][part] * weights[at]).sum()))
    };
    let normal =
        vector(&source.normals).and_then(|normal| normal.try_normalize(1e-30)).unwrap_or(outward);
    surface.normals.push(if normal.dot(&outward) < 0.0 { -normal } else { normal });
    surface.colors.extend(vector(&source.colors));
    surface.uvs.extend(uv(&source.uvs));
    surface.extra_uvs.resize(source.extra_uvs.len(), Vec::new());
    surface.extra_uvs.iter_mut().zip(&source.extra_uvs).for_each(|(set, all)| set.extend(uv(all)));
}

/// Adds a face to the surface that it belongs to: that of one of `sources`, or for a cut the one
/// after them. A cut's UVs are in metres.
pub(super) fn add_face(
    surfaces: &mut BTreeMap<usize, Surface>,
    (shape, face): (&Polyhedron, &Face),
    sources: &[Surface],
) {
    let Some(outward) = face.normal.try_normalize(0.0) else { return };
    let right = perpendicular(&outward);
    let flat = |at: u32| {
        Vec2::new(
            shape.points[at as usize].dot(&right),
            shape.points[at as usize].dot(&outward.cross(&right)),
        )
    };
    let number =
        if let FaceSource::Outer { surface, .. } = face.source { surface } else { sources.len() };
    let mut indices = BTreeMap::new();
    for triangle in triangulate(shape.edges_of(face), flat) {
        let surface = surfaces.entry(number).or_default();
        let corners = triangle.map(|at| {
            *indices.entry(at).or_insert_with(|| {
                let point = shape.points[at as usize];
                match face.source {
                    FaceSource::Outer { triangle, .. } => {
                        add_outer_vertex(surface, point, outward, (&sources[number], triangle))
                    }
                    FaceSource::Cut(_) => {
                        surface.normals.push(outward);
                        surface.uvs.push([flat(at).x, -flat(at).y]);
                    }
                }
                surface.positions.push(point);
                surface.positions.len() as u32 - 1
            })
        });
        surface.triangles.push(corners);
    }
}
