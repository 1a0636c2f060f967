//! The shapes of rigid bodies as a fluid or a blast meets them. Each is built when it is first needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::added_mass::Ellipsoid;
use crate::math::{Mat3, Vec3};
use crate::mesh::{Face, Primitive, Solid, Welded};
use crate::model::{Body, Model, Water};

/// The longest edge, as a share of the longest side. A square then has four cells each way, which
/// resist its spin within 12 % of what endless cells would.
const LONGEST_EDGE_SHARE: f64 = 0.4;
/// The pressure under a wave counts as linear along an edge.
const EDGES_TO_A_WAVE: f64 = 8.0;
/// Edges are no longer split once a surface has this many vertices.
const ENOUGH_VERTICES: usize = 400;
/// A patch is the triangles that face about the same way in one cell of a grid with so many to a side.
const PATCH_CELLS: f64 = 4.0;

pub(super) struct Hulls(Vec<OnceLock<Vec<Hull>>>);

/// One solid of a body, in the body's axes and from its centre of mass.
pub(super) struct Hull {
    /// Its own centre of volume, and how far it reaches from there.
    pub center: Vec3,
    pub reach: f64,
    pub volume: f64,
    pub area: f64,
    pub is_ball: bool,
    pub is_sheet: bool,
    pub ellipsoid: Ellipsoid,
    /// Its surface in at most a few hundred pieces.
    pub patches: Vec<Patch>,
    /// For each water, its surface as finely as those waves need.
    wettable: Vec<OnceLock<WettableSurface>>,
}

/// A closed surface that faces outward, with whether each triangle was cut from a whole's inside.
pub(super) struct WettableSurface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<([u32; 3], bool)>,
}

pub(super) struct Patch {
    pub center: Vec3,
    /// Along its outward normal.
    pub area: Vec3,
    is_cut: bool,
}

impl Patch {
    /// The part of it that is not against another shard, if a share of the cut faces lies open.
    pub fn open_area(&self, open_share: f64) -> Vec3 {
        if self.is_cut { self.area * open_share } else { self.area }
    }
}

impl Hulls {
    pub fn new(model: &Model) -> Hulls {
        Hulls(model.bodies.iter().map(|_| OnceLock::new()).collect())
    }

    pub fn of(&self, at: usize, model: &Model) -> &[Hull] {
        let body = &model.bodies[at];
        self.0[at].get_or_init(|| body.solids().map(|it| Hull::new(it, body, model)).collect())
    }
}

impl Hull {
    fn new(solid: &Solid, body: &Body, model: &Model) -> Hull {
        let (surface, moments) = (surface(solid, body, f64::INFINITY), solid.moments());
        let center = moments.center - body.inertia.center;
        let (reaches, area) =
            (surface.positions.iter().map(|at| (at - center).norm()), surface.area());
        let reach = reaches.fold(0.0, f64::max);
        let is_even = solid.scale().is_some_and(|scale| scale.max() <= 1.001 * scale.min());
        Hull {
            center,
            reach,
            volume: moments.volume,
            area,
            is_ball: matches!(solid.primitive, Primitive::Sphere) && is_even,
            is_sheet: solid.is_sheet(),
            ellipsoid: Ellipsoid::like(moments.spread, area),
            patches: patches(&surface, |face| is_cut(face, solid, body)),
            wettable: model.environment.waters.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The solid and the body are those that it was made from, and the water comes with its index.
    pub fn wettable(&self, solid: &Solid, body: &Body, water: (usize, &Water)) -> &WettableSurface {
        self.wettable[water.0].get_or_init(|| {
            let surface = surface(solid, body, water.1.shortest_wave() / EDGES_TO_A_WAVE);
            let faces = surface.faces.iter().map(|face| (face.corners, is_cut(face, solid, body)));
            WettableSurface { triangles: faces.collect(), points: surface.positions }
        })
    }
}

/// From the body's centre of mass, with edges that are no longer than `longest`.
fn surface(solid: &Solid, body: &Body, longest: f64) -> Welded {
    let mut surface = solid.closed_surface();
    surface
        .refine(longest.min(LONGEST_EDGE_SHARE * surface.bounds().size().max()), ENOUGH_VERTICES);
    surface.positions.iter_mut().for_each(|position| *position -= body.inertia.center);
    surface
}

/// A shard has its `interior` last.
fn is_cut(face: &Face, solid: &Solid, body: &Body) -> bool {
    body.shard.is_some() && face.submesh + 1 == solid.primitive.surface_count()
}

fn patches(surface: &Welded, is_cut: impl Fn(&Face) -> bool) -> Vec<Patch> {
    let bounds = surface.bounds();
    let size = bounds.size().map(|side| side.max(1e-30));
    let mut sums = BTreeMap::<([i8; 6], bool), (Vec3, Vec3, f64)>::new();
    for face in &surface.faces {
        let corners = face.corners;
        let area = surface.area_vector(corners) / 2.0;
        let Some(normal) = area.try_normalize(0.0) else { continue };
        let center = surface.points(corners).iter().sum::<Vec3>() / 3.0;
        let cell = (center - bounds.min).component_div(&size) * PATCH_CELLS;
        let key = std::array::from_fn(|at| match at {
            0..3 => cell[at].min(PATCH_CELLS - 0.5) as i8,
            _ => (1.4 * normal[at - 3]).round() as i8,
        });
        let (areas, centers, total) = sums.entry((key, is_cut(face))).or_default();
        *areas += area;
        *centers += center * area.norm();
        *total += area.norm();
    }
    let patch = |((_, is_cut), (area, sum, total)): (([i8; 6], bool), (Vec3, Vec3, f64))| Patch {
        center: sum / total,
        area,
        is_cut,
    };
    sums.into_iter().map(patch).collect()
}

/// Those of a mean of `r rᵀ`, as columns, with the standard deviation along each.
pub(super) fn principal_axes(spread: Mat3) -> (Mat3, Vec3) {
    let size = spread.trace();
    // Rounding must not turn the axes of a cube.
    let scaled = (spread / size).map(|entry| if entry.abs() > 1e-12 { entry } else { 0.0 });
    let found = scaled.try_symmetric_eigen(f64::EPSILON, 200);
    let (axes, values) =
        found.map_or((Mat3::identity(), scaled.diagonal()), |it| (it.eigenvectors, it.eigenvalues));
    (axes, values.map(|value| (value * size).max(0.0).sqrt()))
}
