//! Cameras in OpenCV's conventions: +X right, +Y down, +Z forward, and the centre of the top-left
//! pixel at (0, 0).

use std::sync::Arc;

use rapier3d::parry::math::Vector;

use crate::animated::{AnimatedScene, CameraSummary, Content, Node, Optics};
use crate::diag::Span;
use crate::math::{Mat3, Mat4, Pose, Vec3};
use crate::mesh::{Ray, to_engine};

/// A camera through a whole clip.
#[derive(Clone, Debug)]
pub struct AnimatedCamera {
    pub name: Arc<str>,
    pub span: Span,
    pub optics: Optics,
    /// In each frame, looking down its -Z with +Y up.
    pub poses: Vec<Pose>,
}

/// A camera in one frame.
#[derive(Clone, Copy, Debug)]
pub struct PinholeCamera {
    pub width: usize,
    pub height: usize,
    /// In pixels.
    pub focal: f64,
    pub position: Vec3,
    pub clip: [f64; 2],
    /// From the world's axes to its own.
    pub turn: Mat3,
    /// Its own axes in the world, the first two one pixel long.
    axes: [Vector; 3],
}

pub fn cameras(scene: &AnimatedScene) -> Vec<AnimatedCamera> {
    let nodes = scene.nodes.iter().filter(|node| matches!(node.content, Content::Camera(_)));
    let camera = |(camera, node): (&CameraSummary, &Node)| AnimatedCamera {
        name: camera.name.into(),
        span: camera.span,
        optics: camera.optics,
        poses: node.poses.to_vec(),
    };
    scene.summary.cameras.iter().zip(nodes).map(camera).collect()
}

impl AnimatedCamera {
    pub fn at(&self, frame: usize) -> PinholeCamera {
        let (Optics { size: [width, height], half_width, clip }, pose) =
            (self.optics, &self.poses[frame]);
        let focal = width as f64 / 2.0 / half_width;
        let axes =
            pose.rotation.to_rotation_matrix() * Mat3::from_diagonal(&[1.0, -1.0, -1.0].into());
        let lengths = [1.0 / focal, 1.0 / focal, 1.0];
        PinholeCamera {
            width,
            height,
            focal,
            position: pose.translation.vector,
            clip,
            turn: axes.transpose(),
            axes: [0, 1, 2].map(|at| to_engine(axes.column(at) * lengths[at])),
        }
    }
}

impl PinholeCamera {
    pub fn center(&self) -> [f64; 2] {
        [self.width, self.height].map(|side| (side as f64 - 1.0) / 2.0)
    }

    pub fn intrinsics(&self) -> Mat3 {
        let [x, y] = self.center();
        Mat3::new(self.focal, 0.0, x, 0.0, self.focal, y, 0.0, 0.0, 1.0)
    }

    pub fn world_to_camera(&self) -> Mat4 {
        self.turn.to_homogeneous().append_translation(&-(self.turn * self.position))
    }

    /// The ray through a place in the image, in a world whose origin is the camera. Distances
    /// along it are depths.
    #[inline]
    pub fn ray(&self, x: f32, y: f32) -> Ray {
        let ([right, down, forward], [middle_x, middle_y]) = (self.axes, self.center());
        Ray {
            origin: Vector::ZERO,
            direction: forward + right * (x - middle_x as f32) + down * (y - middle_y as f32),
            near: self.clip[0] as f32,
            far: self.clip[1] as f32,
        }
    }

    pub fn in_camera_space(&self, point: Vec3) -> Vec3 {
        self.turn * (point - self.position)
    }

    /// Where in the image a point in its own axes lies. It must be in front.
    pub fn pixel_of(&self, local: Vec3) -> [f64; 2] {
        let [x, y] = self.center();
        [x + self.focal * local.x / local.z, y + self.focal * local.y / local.z]
    }

    /// `None` for a point that is not in front of it.
    pub fn project(&self, point: Vec3) -> Option<[f64; 2]> {
        Some(self.in_camera_space(point))
            .filter(|local| local.z > 0.0)
            .map(|local| self.pixel_of(local))
    }

    pub fn back_project(&self, [x, y]: [f64; 2], depth: f64) -> Vec3 {
        let [middle_x, middle_y] = self.center();
        let local = Vec3::new((x - middle_x) / self.focal, (y - middle_y) / self.focal, 1.0);
        self.position + self.turn.tr_mul(&(local * depth))
    }

    /// The part of a line in its own axes that lies beyond the near plane.
    pub fn clipped(&self, [a, b]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let near = self.clip[0];
        let cut = |local: Vec3| {
            if local.z < near { a.lerp(&b, (near - a.z) / (b.z - a.z)) } else { local }
        };
        (a.z.max(b.z) >= near).then(|| [cut(a), cut(b)])
    }

    /// The least and greatest image coordinates of a box, which may lie outside the image. `None`
    /// if it is all behind.
    pub fn outline(&self, corners: &[Vec3; 8]) -> Option<[[f64; 2]; 2]> {
        let local = corners.map(|corner| self.in_camera_space(corner));
        let edges = (0..8).flat_map(|at| [1, 2, 4].map(|bit| [local[at], local[at ^ bit]]));
        let ends = edges.filter_map(|edge| self.clipped(edge)).flatten();
        ends.map(|end| [self.pixel_of(end); 2]).reduce(|[min, max], [at, _]| {
            [[min[0].min(at[0]), min[1].min(at[1])], [max[0].max(at[0]), max[1].max(at[1])]]
        })
    }
}
