//! One frame of a scene, ready for rays.
//!
//! Rays are in `f32`, in a world whose origin is the camera. So a scene far from its own origin
//! loses nothing.

use std::io;
use std::sync::Arc;

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::{Matrix, Vector};

use super::camera::PosedCamera;
use super::motion::{Exposure, RigidMotion, RigidTrack};
use super::scene::{PrimitiveFrameState, PrimitiveGeometry, RenderPrimitive, RenderScene};
use super::surface::RenderMaterial;
use crate::animated::{Appearance, Content};
use crate::math::{Bounds, Mat4, Vec3, split};
use crate::mesh::{Bvh, SphereSet, TriangleMesh, from_engine, to_engine, to_engine_matrix};

pub struct RenderFrame<'a> {
    pub scene: &'a RenderScene<'a>,
    pub index: usize,
    pub camera: PosedCamera<'a>,
    pub(super) poses: Vec<PrimitiveFrameState<'a>>,
    /// Runs parallel to the scene's primitives.
    pub(super) placed: Vec<Option<PlacedPrimitive>>,
    pub(super) bvh: Bvh,
    /// The primitive in each of its leaves.
    pub(super) leaves: Vec<u32>,
    pub(super) camera_motion: Option<RigidMotion>,
}

pub(super) struct PlacedPrimitive {
    pub shape: Shape,
    /// From its own frame to the one whose origin is the camera, at the frame's time.
    pub outward: (Matrix, Vector),
    pub inward: (Matrix, Vector),
    pub motion: Option<RigidMotion>,
    /// Those of its own box, in the world.
    pub corners: [Vec3; 8],
    pub appearance: Appearance,
    /// How far rounding may put a hit from its surface.
    pub slack: f32,
    pub first_material: u32,
    /// Whether rays may go straight through some of it.
    pub is_translucent: bool,
    pub is_convex: bool,
}

pub(super) enum Shape {
    Triangles(Arc<TriangleMesh>),
    Spheres(Box<SphereSet>),
}

impl<'a> RenderFrame<'a> {
    /// At the frame's time alone.
    pub fn new(
        scene: &'a RenderScene<'a>,
        index: usize,
        camera: PosedCamera<'a>,
    ) -> io::Result<RenderFrame<'a>> {
        RenderFrame::exposed(scene, index, camera, 0.0)
    }

    /// With all that moves in `shutter` of a frame.
    pub(super) fn exposed(
        scene: &'a RenderScene<'a>,
        index: usize,
        camera: PosedCamera<'a>,
        shutter: f64,
    ) -> io::Result<RenderFrame<'a>> {
        let exposure = Exposure { frame: index, frames: scene.animated.clock.frames, shutter };
        let (poses, placer) =
            (scene.poses(index)?, Placer { scene, exposure, origin: camera.position });
        let placed = scene
            .primitives
            .iter()
            .zip(&poses)
            .map(|(primitive, pose)| placer.place(primitive, pose));
        let placed: Vec<_> = placed.collect::<io::Result<_>>()?;
        let boxes = (0..)
            .zip(&placed)
            .filter_map(|(at, placed)| Some((at, placed.as_ref()?.bounds(camera.position))));
        let (bvh, leaves) = Bvh::build(boxes, 1);
        let (pivot, spin) = (Vec3::zeros(), Vec3::zeros());
        let track = RigidTrack { poses: &camera.animated.poses, scales: None, pivot, spin };
        let camera_motion = exposure
            .ends(&camera.animated.cuts, |_| true)
            .and_then(|ends| RigidMotion::new(&track, index, ends, camera.position));
        let leaves = leaves.iter().map(|leaf| leaf[0]).collect();
        Ok(RenderFrame { scene, index, camera, poses, placed, bvh, leaves, camera_motion })
    }

    #[inline(always)]
    pub(super) fn placed(&self, primitive: u32) -> &PlacedPrimitive {
        self.placed[primitive as usize].as_ref().expect("only what is placed can be hit")
    }
}

impl PlacedPrimitive {
    /// Through the whole exposure, in a world whose origin is at `origin`.
    pub fn bounds(&self, origin: Vec3) -> Aabb {
        let corners = self.corners.map(|corner| to_engine(corner - origin));
        let bounds = self.motion.map_or(Aabb::from_points(corners), |motion| motion.swept(corners));
        bounds.loosened(self.slack / 2.0)
    }
}

struct Placer<'a> {
    scene: &'a RenderScene<'a>,
    exposure: Exposure,
    origin: Vec3,
}

impl Placer<'_> {
    /// `None` if it is hidden or empty.
    fn place(
        &self,
        primitive: &RenderPrimitive,
        pose: &PrimitiveFrameState,
    ) -> io::Result<Option<PlacedPrimitive>> {
        let Some(shape) = self.shape(primitive, pose)? else { return Ok(None) };
        let [map, back] = match pose {
            PrimitiveFrameState::Rigid(maps) => **maps,
            _ => [Mat4::identity(); 2],
        };
        let local = match &shape {
            Shape::Triangles(mesh) => mesh.bounds(),
            Shape::Spheres(spheres) => spheres.bounds(),
        };
        let local = Bounds { min: from_engine(local.mins), max: from_engine(local.maxs) };
        let single = |map: Mat4| {
            let (linear, offset) = split(&map);
            (to_engine_matrix(&linear), to_engine(offset))
        };
        let corners = local.corners().map(|corner| (map * corner.push(1.0)).xyz());
        let reach = Bounds::around(corners).size().norm() + (split(&map).1 - self.origin).norm();
        let materials = &self.scene.materials[primitive.materials.clone()];
        Ok((local.min.x <= local.max.x).then(|| PlacedPrimitive {
            shape,
            outward: single(map.append_translation(&-self.origin)),
            inward: single(back.prepend_translation(&self.origin)),
            motion: self.motion(primitive),
            corners,
            appearance: primitive.appearance(0, self.exposure.frame),
            slack: (5e-7 * reach) as f32,
            first_material: primitive.materials.start as u32,
            is_translucent: materials.iter().any(RenderMaterial::is_translucent),
            is_convex: matches!(
                primitive.geometry,
                PrimitiveGeometry::Rigid { is_convex: true, .. }
            ),
        }))
    }

    fn ends(&self, primitive: &RenderPrimitive) -> Option<[(usize, f64); 2]> {
        self.exposure.ends(primitive.node.map_or(&[], |node| &node.cuts), |frame| {
            primitive.appearance(0, frame) != Appearance::Hidden
        })
    }

    /// In simulated seconds.
    fn frame_duration(&self) -> f64 {
        let animated = self.scene.animated;
        animated.clock.playback_time(1) * animated.summary.timeline.time_scale(self.exposure.frame)
    }

    fn motion(&self, primitive: &RenderPrimitive) -> Option<RigidMotion> {
        let (node, frame) = (primitive.node?, self.exposure.frame);
        let Content::RigidMeshes(meshes) = &node.content else { return None };
        let spin = meshes
            .angular_velocities
            .get(frame)
            .map_or(Vec3::zeros(), |it| it * self.frame_duration());
        let track = RigidTrack {
            poses: node.poses,
            scales: node.scales.as_deref(),
            pivot: meshes.pivot,
            spin,
        };
        RigidMotion::new(&track, frame, self.ends(primitive)?, self.origin)
    }

    fn shape(
        &self,
        primitive: &RenderPrimitive,
        pose: &PrimitiveFrameState,
    ) -> io::Result<Option<Shape>> {
        Ok(Some(match (&primitive.geometry, pose) {
            (PrimitiveGeometry::Rigid { mesh, .. }, PrimitiveFrameState::Rigid(_)) => {
                Shape::Triangles(mesh.clone())
            }
            (PrimitiveGeometry::Deformed { faces, source }, PrimitiveFrameState::Deformed(now)) => {
                let mut ends = Vec::new();
                for (frame, share) in self.ends(primitive).into_iter().flatten() {
                    let end = ends.push_mut(source.frame(frame)?);
                    let pairs = end.iter_mut().flatten().zip(now.iter().flatten());
                    pairs.for_each(|(then, now)| *then = now.lerp(then, share));
                }
                let keys = Vec::from_iter([now].into_iter().chain(&ends));
                Shape::Triangles(Arc::new(TriangleMesh::new(faces.clone(), &keys)))
            }
            (PrimitiveGeometry::Spheres(points), PrimitiveFrameState::Spheres(centers)) => {
                let mut keys = vec![Vec::from_iter(centers.iter().copied().map(Vector::from))];
                // By their velocities, since one may be there for a single frame.
                if self.exposure.shutter > 0.0 {
                    let velocities = points.velocities.get(self.exposure.frame)?;
                    let half = (self.exposure.shutter / 2.0 * self.frame_duration()) as f32;
                    for time in [-half, half] {
                        let pairs = keys[0].iter().zip(velocities.iter());
                        keys.push(
                            pairs
                                .map(|(&at, &velocity)| at + Vector::from(velocity) * time)
                                .collect(),
                        );
                    }
                }
                Shape::Spheres(Box::new(SphereSet::new(keys, points.radius as f32)))
            }
            _ => return Ok(None),
        }))
    }
}
