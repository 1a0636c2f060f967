//! Cameras in OpenCV's conventions: +X right, +Y down, +Z forward, and the centre of the top-left
//! pixel at (0, 0).

use std::sync::Arc;

use crate::animated::{AnimatedScene, CameraSummary, Content, Node, Optics};
use crate::diag::Span;
use crate::math::{Mat3, Mat4, Pose, Vec2, Vec3};
use crate::optics::perimeter;

/// A camera through a whole clip.
#[derive(Clone, Debug)]
pub struct AnimatedCamera {
    pub name: Arc<str>,
    pub span: Span,
    pub optics: Optics,
    /// In each frame, looking down its -Z with +Y up.
    pub poses: Vec<Pose>,
    /// The frames that it has jumped to.
    pub cuts: Vec<usize>,
}

/// A camera at one frame's time.
#[derive(Clone, Copy, Debug)]
pub struct PosedCamera<'a> {
    pub animated: &'a AnimatedCamera,
    pub optics: &'a Optics,
    pub position: Vec3,
    /// From the world's axes to its own.
    pub turn: Mat3,
}

pub fn cameras(scene: &AnimatedScene) -> Vec<AnimatedCamera> {
    let nodes = scene.nodes.iter().filter(|node| matches!(node.content, Content::Camera(_)));
    let camera = |(camera, node): (&CameraSummary, &Node)| AnimatedCamera {
        name: camera.name.into(),
        span: camera.span,
        optics: camera.optics,
        poses: node.poses.to_vec(),
        cuts: node.cuts.clone(),
    };
    scene.summary.cameras.iter().zip(nodes).map(camera).collect()
}

impl AnimatedCamera {
    pub fn at(&self, frame: usize) -> PosedCamera<'_> {
        let pose = &self.poses[frame];
        let axes =
            pose.rotation.to_rotation_matrix() * Mat3::from_diagonal(&[1.0, -1.0, -1.0].into());
        let (position, turn) = (pose.translation.vector, axes.transpose());
        PosedCamera { animated: self, optics: &self.optics, position, turn }
    }
}

impl PosedCamera<'_> {
    pub fn world_to_camera(&self) -> Mat4 {
        self.turn.to_homogeneous().append_translation(&-(self.turn * self.position))
    }

    /// That of the ray through a place in the image. Distances along it are depths.
    #[inline]
    pub fn direction(&self, pixel: Vec2) -> Vec3 {
        self.turn.tr_mul(&self.optics.point_at(pixel).push(1.0))
    }

    pub fn in_camera_space(&self, point: Vec3) -> Vec3 {
        self.turn * (point - self.position)
    }

    /// Where in the image a point in its own axes lies. It must be in front.
    pub fn pixel_of(&self, local: Vec3) -> Vec2 {
        self.optics.pixel_of(local.xy() / local.z)
    }

    /// `None` for a point that is not in front of it.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        Some(self.in_camera_space(point))
            .filter(|local| local.z > 0.0)
            .map(|local| self.pixel_of(local))
    }

    /// The part of a line in its own axes that lies beyond the near plane.
    pub fn clipped(&self, [a, b]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let near = self.optics.clip[0];
        let cut = |local: Vec3| {
            if local.z < near { a.lerp(&b, (near - a.z) / (b.z - a.z)) } else { local }
        };
        (a.z.max(b.z) >= near).then(|| [cut(a), cut(b)])
    }

    /// The edges of a box on the plane z = 1, as far as they are in front.
    fn edges(&self, corners: &[Vec3; 8]) -> impl Iterator<Item = [Vec2; 2]> {
        let local = corners.map(|corner| self.in_camera_space(corner));
        let edges = (0..8).flat_map(move |at| [1, 2, 4].map(|bit| [local[at], local[at ^ bit]]));
        edges.filter_map(|edge| Some(self.clipped(edge)?.map(|end| end.xy() / end.z)))
    }

    /// The least and greatest image coordinates of a box, which may lie outside the image. `None`
    /// if it is all behind.
    pub fn outline(&self, corners: &[Vec3; 8]) -> Option<[Vec2; 2]> {
        // A lens bends the edges.
        let steps = if self.optics.distortion.is_some() { 16 } else { 1 };
        let along = |[from, to]: [Vec2; 2]| {
            (0..=steps).map(move |step| from.lerp(&to, f64::from(step) / f64::from(steps)))
        };
        extent(self.edges(corners).flat_map(along).map(|point| self.optics.pixel_of(point)))
    }

    /// The same, but sure to hold all of the box that is in the image, however far out the rest is.
    pub fn cover(&self, corners: &[Vec3; 8]) -> Option<[Vec2; 2]> {
        let Some(lens) = &self.optics.distortion else { return self.outline(corners) };
        let reach = Vec2::repeat(lens.reach());
        let [min, max] =
            extent(self.edges(corners).flatten())?.map(|end| end.sup(&-reach).inf(&reach));
        let [min, max] = extent(perimeter(min, max).map(|point| self.optics.pixel_of(point)))?;
        let margin = (max - min) / 50.0;
        Some([min - margin, max + margin])
    }
}

fn extent(points: impl Iterator<Item = Vec2>) -> Option<[Vec2; 2]> {
    points
        .map(|point| [point; 2])
        .reduce(|[min, max], [point, _]| [min.inf(&point), max.sup(&point)])
}
