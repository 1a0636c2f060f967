//! A camera for a scene that has none: a still one that holds what moves.

use std::io;

use super::scene::{PrimitiveFrameState, PrimitiveGeometry};
use super::{AnimatedCamera, RenderScene};
use crate::animated::{Optics, PointSet};
use crate::diag::Span;
use crate::math::{Bounds, Mat3, Vec3, evenly, pose, rotation_of};
use crate::mesh::from_engine;

const FRAMES_LOOKED_AT: usize = 24;
const MAX_POINTS_OF_A_PRIMITIVE: usize = 200;
/// That of a 45 mm lens.
const HALF_WIDTH: f64 = 0.4;
const MARGIN: f64 = 1.12;

pub fn frame_the_action(scene: &RenderScene, size: [usize; 2]) -> io::Result<AnimatedCamera> {
    let points = action(scene)?;
    let (upright, up) = (scene.summary.up.upright(), scene.summary.up.vector());
    let back = upright * Vec3::new(0.5, 0.42, 0.76).normalize();
    let right = up.cross(&back).normalize();
    let axes = Mat3::from_columns(&[right, back.cross(&right), back]);
    let local: Vec<Vec3> = points.iter().map(|point| axes.tr_mul(point)).collect();
    let bounds = Bounds::around(local.iter().copied());
    let slopes =
        [HALF_WIDTH, HALF_WIDTH * size[1] as f64 / size[0] as f64].map(|half| half / MARGIN);
    // Each pair of the view's opposite sides is slid in until both touch a point.
    let [(x, far_for_x), (y, far_for_y)] = [0, 1].map(|axis| {
        let reach = |sign: f64| {
            local.iter().map(|at| sign * at[axis] + slopes[axis] * at.z).fold(f64::MIN, f64::max)
        };
        ((reach(1.0) - reach(-1.0)) / 2.0, (reach(1.0) + reach(-1.0)) / 2.0 / slopes[axis])
    });
    let span = bounds.size().norm().max(1e-6);
    let position = axes * Vec3::new(x, y, far_for_x.max(far_for_y).max(bounds.max.z + 0.2 * span));
    Ok(AnimatedCamera {
        name: "preview".into(),
        span: Span::Nowhere,
        cuts: Vec::new(),
        optics: Optics::pinhole(size, HALF_WIDTH, [0.01 * span, 1e4 * span]),
        poses: vec![pose(position, rotation_of(axes)); scene.animated.clock.frames],
    })
}

/// Points on what moves through the clip, and on what stands still unless it dwarfs that.
fn action(scene: &RenderScene) -> io::Result<Vec<Vec3>> {
    let frames = scene.animated.clock.frames;
    let mut by_primitive: Vec<Vec<Vec<Vec3>>> = vec![Vec::new(); scene.primitives.len()];
    for frame in evenly(FRAMES_LOOKED_AT, frames).into_iter().chain([frames - 1]) {
        for ((primitive, pose), points) in
            scene.primitives.iter().zip(scene.poses(frame)?).zip(&mut by_primitive)
        {
            points.extend(primitive.instance().map(|_| outline(&primitive.geometry, &pose)));
        }
    }
    let (still, moving): (Vec<_>, Vec<_>) = by_primitive
        .into_iter()
        .partition(|frames| frames.windows(2).all(|pair| pair[0] == pair[1]));
    let mut points = without_strays(moving.concat().concat());
    let still = still.into_iter().filter_map(|frames| frames.into_iter().next());
    let mut still: Vec<(f64, Vec<Vec3>)> =
        still.map(|outline_points| (span_of(&outline_points), outline_points)).collect();
    still.retain(|(_, outline_points)| !outline_points.is_empty());
    still.sort_by(|a, b| a.0.total_cmp(&b.0));
    let all_is_still = points.is_empty();
    let scale = span_of(&points);
    for (span, outline_points) in still {
        let is_in_scale = match all_is_still {
            true => points.is_empty() || span < 4.0 * span_of(&points),
            false => span_of(&[&points[..], &outline_points].concat()) < 1.5 * scale,
        };
        points.extend(outline_points.into_iter().filter(|_| is_in_scale));
    }
    Ok(if points.is_empty() { vec![Vec3::repeat(-1.0), Vec3::repeat(1.0)] } else { points })
}

fn span_of(points: &[Vec3]) -> f64 {
    Bounds::around(points.iter().copied()).size().norm()
}

/// One body that falls off the world must not shrink the rest to a dot.
fn without_strays(mut points: Vec<Vec3>) -> Vec<Vec3> {
    let quantile = |mut values: Vec<f64>, share: f64| {
        values.sort_by(f64::total_cmp);
        values.get((values.len() as f64 * share) as usize).copied().unwrap_or(0.0)
    };
    let middle = Vec3::from_fn(|axis, _| quantile(points.iter().map(|at| at[axis]).collect(), 0.5));
    let usual = quantile(points.iter().map(|at| (at - middle).norm()).collect(), 0.8);
    points.retain(|at| (at - middle).norm() <= 3.0 * usual);
    points
}

fn outline(geometry: &PrimitiveGeometry, pose: &PrimitiveFrameState) -> Vec<Vec3> {
    let some = |count: usize| evenly(MAX_POINTS_OF_A_PRIMITIVE, count).into_iter();
    match (geometry, pose) {
        (PrimitiveGeometry::Rigid { mesh, .. }, PrimitiveFrameState::Rigid(maps)) => {
            let corners = mesh.bounds().vertices().map(from_engine);
            corners.iter().map(|corner| (maps[0] * corner.push(1.0)).xyz()).collect()
        }
        (_, PrimitiveFrameState::Deformed([positions, _])) => {
            some(positions.len()).map(|at| positions[at]).collect()
        }
        (
            PrimitiveGeometry::Spheres(PointSet { radius, .. }),
            PrimitiveFrameState::Spheres(centers),
        ) => some(centers.len())
            .map(|at| Vec3::from(centers[at].map(f64::from)))
            .filter(|center| !center.x.is_nan())
            .flat_map(|center| [center.add_scalar(-radius), center.add_scalar(*radius)])
            .collect(),
        _ => Vec::new(),
    }
}
