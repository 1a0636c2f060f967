//! Where each tracked instance is in a frame, and how much of it shows.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::{VisibilityBuffer, center_of};
use crate::animated::Content;
use crate::math::{Bounds, Mat3, Pose, Vec3, place, pose, rotation_of};
use crate::render::scene::{PrimitiveFrameState, scale_of};
use crate::render::{AnimatedCamera, RenderFrame, RenderScene};

/// One tracked instance in one frame.
#[derive(Clone, Debug)]
pub struct InstanceAnnotation {
    pub instance: usize,
    /// The first and last column and row in which it shows.
    pub pixels: Option<[[usize; 2]; 2]>,
    pub visible: usize,
    /// How many pixels it would cover if nothing stood before it.
    pub whole: usize,
    /// The centre and axes of its 3D box.
    pub pose: Pose,
    pub size: Vec3,
}

impl InstanceAnnotation {
    pub fn visible_share(&self) -> f64 {
        self.visible as f64 / self.whole.max(1) as f64
    }

    pub fn corners(&self) -> [Vec3; 8] {
        let local = Bounds { min: -self.size / 2.0, max: self.size / 2.0 };
        local.corners().map(|corner| place(&self.pose, corner))
    }
}

impl VisibilityBuffer<'_> {
    /// The tracked instances that are there and pass the scene's thresholds, in the order of their ids.
    pub fn annotations(&self) -> Vec<InstanceAnnotation> {
        let (frame, width) = (self.frame, self.frame.camera.optics.size[0]);
        let mut seen = vec![(0, [[usize::MAX; 2], [0; 2]]); frame.scene.summary.instances.len()];
        for (y, row) in self.hits.chunks(width).enumerate() {
            for (x, instance) in row
                .iter()
                .enumerate()
                .filter_map(|(x, hit)| Some((x, frame.instance(hit.as_ref()?)?)))
            {
                let (count, [min, max]) = &mut seen[instance];
                (*count, *min, *max) =
                    (*count + 1, [min[0].min(x), min[1].min(y)], [max[0].max(x), y]);
            }
        }
        let sight = |(instance, (visible, pixels)): (usize, (usize, _))| {
            let (pose, size) = frame.scene.summary.instances[instance]
                .is_tracked
                .then(|| frame.box_of(instance))??;
            let others = frame
                .pixels_near(instance)
                .filter(|&[x, y]| self.instance_at(x, y) != Some(instance));
            let covered = frame.covered_by(instance, others);
            let (pixels, whole) = ((visible > 0).then_some(pixels), visible + covered.count());
            Some(InstanceAnnotation { instance, pixels, visible, whole, pose, size })
        };
        let all = seen.into_par_iter().enumerate().filter_map(sight);
        all.filter(|annotation| self.passes(annotation)).collect()
    }

    fn passes(&self, annotation: &InstanceAnnotation) -> bool {
        let limits = &self.frame.scene.summary.imaging.labelling;
        let area =
            annotation.pixels.map_or(0, |[min, max]| (max[0] - min[0] + 1) * (max[1] - min[1] + 1));
        let areas = limits.min_area_threshold..=*limits.max_area_threshold;
        1.0 - annotation.visible_share() <= limits.occlusion_threshold
            && areas.contains(&(area as f64 / self.hits.len() as f64))
    }
}

/// Whether any pixel of any of these frames shows something.
pub fn is_anything_seen(
    scene: &RenderScene,
    camera: &AnimatedCamera,
    frames: &[usize],
) -> io::Result<bool> {
    for &index in frames {
        let frame = RenderFrame::new(scene, index, camera.at(index))?;
        let is_seen =
            |instance| frame.covered_by(instance, frame.pixels_near(instance)).next().is_some();
        if (0..scene.summary.instances.len()).any(is_seen) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl RenderFrame<'_> {
    /// The pixels in a rectangle that holds all of an instance.
    pub(super) fn pixels_near(&self, instance: usize) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [columns, rows] = self.rectangle_of(instance);
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    pub(super) fn rectangle_of(&self, instance: usize) -> [Range<usize>; 2] {
        self.rectangle_within(instance, [0; 2]).map(|span| span.start as usize..span.end as usize)
    }

    /// It ends at `margin` pixels outside the image.
    pub(super) fn rectangle_within(&self, instance: usize, margin: [usize; 2]) -> [Range<i64>; 2] {
        let placed = self.placed[self.scene.primitives_of[instance].clone()].iter().flatten();
        let outlines: Vec<_> =
            placed.filter_map(|placed| self.camera.cover(&placed.corners)).collect();
        [0, 1].map(|axis| {
            let (side, margin) = (self.camera.optics.size[axis] as i64, margin[axis] as i64);
            let ends = outlines.iter().flatten().map(|end| end[axis]);
            let (first, last) =
                ends.fold((f64::MAX, f64::MIN), |(a, b), at| (a.min(at), b.max(at)));
            let [start, end] =
                [first, last + 2.0].map(|at| (at.floor() as i64).clamp(-margin, side + margin));
            start..end.max(start)
        })
    }

    /// An item for each of these pixels that would show an instance if there were nothing else.
    fn covered_by(
        &self,
        instance: usize,
        pixels: impl Iterator<Item = [usize; 2]>,
    ) -> impl Iterator {
        let hits =
            self.label_hits(pixels.map(center_of), self.scene.primitives_of[instance].clone());
        hits.filter_map(|(_, hit)| hit)
    }

    /// The pose and size of a box around an instance. `None` if it is not there.
    fn box_of(&self, instance: usize) -> Option<(Pose, Vec3)> {
        let mut primitives = self.scene.primitives_of[instance].clone();
        let primitive = primitives.find(|&primitive| self.placed[primitive].is_some())?;
        let node = self.scene.primitives[primitive].node?;
        let (frame, bounds) = match (&node.content, &self.poses[primitive]) {
            (Content::RigidMeshes(meshes), _) => {
                let (local, scale) = (meshes.visible_bounds()?, scale_of(node, self.index));
                let ends = [local.min, local.max].map(|end| end.component_mul(&scale));
                (node.poses[self.index], Bounds::around(ends))
            }
            (_, PrimitiveFrameState::Deformed([positions, _])) => fitted(positions),
            (Content::Points(points), PrimitiveFrameState::Spheres(centers)) => {
                let living = centers.iter().filter(|center| !center[0].is_nan());
                let (frame, bounds) =
                    fitted(&living.map(|center| center.map(f64::from).into()).collect::<Vec<_>>());
                (frame, bounds.grown(points.radius))
            }
            _ => return None,
        };
        Some((pose(place(&frame, bounds.center()), frame.rotation), bounds.size()))
    }
}

/// The tighter of two boxes around some points: along their principal axes, or the world's.
fn fitted(points: &[Vec3]) -> (Pose, Bounds) {
    let mean = points.iter().sum::<Vec3>() / points.len() as f64;
    let spread: Mat3 = points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let axes =
        spread.try_symmetric_eigen(1e-12, 100).map_or(Mat3::identity(), |eigen| eigen.eigenvectors);
    let [x, y] = [0, 1].map(|at| Vec3::from(axes.column(at)));
    let [level, turned] =
        [Mat3::identity(), Mat3::from_columns(&[x, y, x.cross(&y)])].map(|axes| {
            let bounds = Bounds::around(points.iter().map(|point| axes.tr_mul(point)));
            (pose(Vec3::zeros(), rotation_of(axes)), bounds)
        });
    // By area, since a sheet's boxes have no volume to compare.
    let area = |bounds: &Bounds| bounds.size().dot(&bounds.size().yzx());
    if area(&turned.1) < 0.99 * area(&level.1) { turned } else { level }
}
