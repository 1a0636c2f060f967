//! An animated scene as primitives that rays can hit, and how they stand in any one frame.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::surface::RenderMaterial;
use crate::animated::{
    AnimatedScene, Appearance, Content, DeformedMesh, LightShape, Material, Node, Point, PointSet,
    SceneSummary,
};
use crate::math::{Mat4, Pose, Vec3};
use crate::mesh::{self, MeshFaces, PrimitiveKey, Surface, TriangleMesh};

/// One mesh, or one point set.
pub(super) struct RenderPrimitive<'a> {
    /// `None` for an overlay.
    pub node: Option<&'a Node<'a>>,
    pub geometry: PrimitiveGeometry<'a>,
    /// Which of the scene's materials its submeshes have.
    pub materials: Range<usize>,
}

pub(super) enum PrimitiveGeometry<'a> {
    /// `local` takes it to the frame that `transform` moves.
    Rigid {
        mesh: Arc<TriangleMesh>,
        is_convex: bool,
        local: Mat4,
        transform: TransformTrack<'a>,
    },
    Deformed {
        faces: Arc<MeshFaces>,
        source: &'a DeformedMesh<'a>,
    },
    Spheres(&'a PointSet<'a>),
}

pub(super) enum TransformTrack<'a> {
    OfNode(&'a Node<'a>),
    /// A pose and size for each frame, or one for all.
    OfMarker(Arc<[(Pose, f64)]>),
}

/// Where a primitive is in one frame.
pub(super) enum PrimitiveFrameState<'a> {
    Hidden,
    /// To the world, and back.
    Rigid(Box<[Mat4; 2]>),
    /// Positions and normals.
    Deformed([Vec<Vec3>; 2]),
    Spheres(Cow<'a, [Point]>),
}

/// A point of a surface, which can be found again in any frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedSurfacePoint {
    pub primitive: usize,
    /// Its triangle or sphere.
    pub element: usize,
    /// In a rigid mesh's own frame, as weights of a triangle's corners, or from a sphere's centre.
    pub at: Vec3,
}

pub struct RenderScene<'a> {
    pub animated: &'a AnimatedScene<'a>,
    pub summary: &'a SceneSummary<'a>,
    /// Overlays come last.
    pub(super) primitives: Vec<RenderPrimitive<'a>>,
    pub(super) first_overlay: usize,
    pub(super) materials: Vec<RenderMaterial>,
    /// For each of the summary's instances, which primitives are its own.
    pub(super) primitives_of: Vec<Range<usize>>,
    shapes: HashMap<PrimitiveKey, Arc<TriangleMesh>>,
}

impl RenderPrimitive<'_> {
    /// `None` for an overlay.
    pub fn instance(&self) -> Option<usize> {
        self.node?.instance
    }

    pub fn appearance(&self, element: usize, frame: usize) -> Appearance {
        self.node.map_or(Appearance::Original, |node| node.appearance.at(element, frame))
    }
}

/// What a node is scaled by in a frame, on top of the size of its meshes.
pub(super) fn scale_of(node: &Node, frame: usize) -> Vec3 {
    node.scales.as_ref().map_or(Vec3::repeat(1.0), |scales| scales[frame])
}

impl<'a> RenderScene<'a> {
    pub fn new(animated: &'a AnimatedScene<'a>) -> io::Result<RenderScene<'a>> {
        let mut scene = RenderScene {
            animated,
            summary: &animated.summary,
            primitives: Vec::new(),
            first_overlay: 0,
            materials: Vec::new(),
            primitives_of: vec![0..0; animated.summary.instances.len()],
            shapes: HashMap::new(),
        };
        for node in &animated.nodes {
            let first = scene.primitives.len();
            scene.add(node)?;
            if let Some(instance) = node.instance {
                scene.primitives_of[instance] = first..scene.primitives.len();
            }
        }
        scene.first_overlay = scene.primitives.len();
        scene.clear_grounds();
        Ok(scene)
    }

    fn add(&mut self, source: &'a Node<'a>) -> io::Result<()> {
        let node = Some(source);
        match &source.content {
            Content::RigidMeshes(meshes) => {
                for part in meshes.visible() {
                    let geometry = PrimitiveGeometry::Rigid {
                        mesh: self.shape(&part.solid.primitive),
                        is_convex: part.solid.primitive.is_convex(),
                        local: part.solid.pose.to_homogeneous()
                            * part.solid.stretch.to_homogeneous(),
                        transform: TransformTrack::OfNode(source),
                    };
                    self.push(node, geometry, &part.materials);
                }
            }
            Content::DeformedMesh(source) => {
                let [positions, _] = source.frame(0)?;
                let surface = Surface {
                    positions,
                    uvs: source.uvs.clone(),
                    extra_uvs: source.extra_uvs.clone(),
                    triangles: source.triangles.clone(),
                    ..Surface::default()
                };
                let faces =
                    MeshFaces { submeshes: source.submeshes.clone(), ..MeshFaces::new(&[surface]) };
                self.push(
                    node,
                    PrimitiveGeometry::Deformed { faces: Arc::new(faces), source },
                    source.materials,
                );
            }
            Content::Points(points) => {
                self.push(
                    node,
                    PrimitiveGeometry::Spheres(points),
                    std::slice::from_ref(points.material),
                );
            }
            Content::Group | Content::Camera(_) | Content::Light(_) => {}
        }
        Ok(())
    }

    fn push(
        &mut self,
        node: Option<&'a Node<'a>>,
        geometry: PrimitiveGeometry<'a>,
        materials: &[Material],
    ) {
        let (first, primitive) = (self.materials.len(), self.primitives.len());
        self.materials.extend(materials.iter().map(|material| {
            RenderMaterial::new(material, primitive, self.summary.imaging.render.caustics)
        }));
        self.primitives.push(RenderPrimitive {
            node,
            geometry,
            materials: first..self.materials.len(),
        });
    }

    /// A body that a dome's image is projected on is matt, and takes its colour from that.
    fn clear_grounds(&mut self) {
        let matt = Material { ior: 1.0, ..Material::plain(Vec3::repeat(1.0), 1.0) };
        for node in &self.animated.nodes {
            let Content::Light(light) = node.content else { continue };
            let LightShape::Dome { ground: Some(ground), .. } = &light.shape else { continue };
            for primitive in ground.bodies.iter().flat_map(|&body| self.primitives_of[body].clone())
            {
                let own = self.primitives[primitive].materials.clone();
                self.materials[own].fill(RenderMaterial::new(&matt, primitive, true));
            }
        }
    }

    fn shape(&mut self, primitive: &mesh::Primitive) -> Arc<TriangleMesh> {
        let make = || Arc::new(TriangleMesh::of_surfaces(&primitive.surfaces()));
        match primitive {
            mesh::Primitive::Mesh(mesh, _) => mesh.triangle_mesh.get_or_init(make).clone(),
            basic => self.shapes.entry(basic.key()).or_insert_with(make).clone(),
        }
    }

    /// Adds the force arrows and axes that the scene asks for.
    pub fn with_markers(mut self) -> io::Result<RenderScene<'a>> {
        for marker in self.animated.markers()? {
            let frames: Arc<[(Pose, f64)]> = marker.frames.into();
            for part in &marker.parts {
                let geometry = PrimitiveGeometry::Rigid {
                    mesh: self.shape(&part.primitive),
                    is_convex: part.primitive.is_convex(),
                    local: part.transform(),
                    transform: TransformTrack::OfMarker(frames.clone()),
                };
                let material = Material { is_unlit: true, ..Material::plain(marker.color, 1.0) };
                self.push(None, geometry, &[material]);
            }
        }
        Ok(self)
    }

    pub(super) fn poses(&self, frame: usize) -> io::Result<Vec<PrimitiveFrameState<'a>>> {
        self.primitives.iter().map(|primitive| pose_of(primitive, frame)).collect()
    }

    /// Where a point of a surface is when the primitives stand so. `None` if it is not there.
    pub(super) fn locate(
        &self,
        point: &TrackedSurfacePoint,
        poses: &[PrimitiveFrameState],
    ) -> Option<Vec3> {
        match (&poses[point.primitive], &self.primitives[point.primitive].geometry) {
            (PrimitiveFrameState::Rigid(maps), _) => Some((maps[0] * point.at.push(1.0)).xyz()),
            (
                PrimitiveFrameState::Deformed([positions, _]),
                PrimitiveGeometry::Deformed { faces, .. },
            ) => {
                let [a, b, c] = faces.corners(positions, point.element as u32);
                Some(a + (b - a) * point.at.x + (c - a) * point.at.y)
            }
            (PrimitiveFrameState::Spheres(centers), _) => {
                let center = Vec3::from(centers[point.element].map(f64::from));
                Some(center + point.at).filter(|at| !at.x.is_nan())
            }
            (PrimitiveFrameState::Hidden | PrimitiveFrameState::Deformed(_), _) => None,
        }
    }
}

fn pose_of<'a>(
    primitive: &RenderPrimitive<'a>,
    frame: usize,
) -> io::Result<PrimitiveFrameState<'a>> {
    let is_hidden = || primitive.appearance(0, frame) == Appearance::Hidden;
    Ok(match &primitive.geometry {
        PrimitiveGeometry::Spheres(points) => {
            PrimitiveFrameState::Spheres(points.positions.get(frame)?)
        }
        PrimitiveGeometry::Deformed { .. } | PrimitiveGeometry::Rigid { .. } if is_hidden() => {
            PrimitiveFrameState::Hidden
        }
        PrimitiveGeometry::Deformed { source, .. } => {
            PrimitiveFrameState::Deformed(source.frame(frame)?)
        }
        PrimitiveGeometry::Rigid { local, transform, .. } => {
            let (pose, scale) = match transform {
                TransformTrack::OfNode(node) => (node.poses[frame], scale_of(node, frame)),
                TransformTrack::OfMarker(frames) => {
                    let (pose, size) = frames[frame.min(frames.len() - 1)];
                    (pose, Vec3::repeat(size))
                }
            };
            let map = pose.to_homogeneous() * Mat4::new_nonuniform_scaling(&scale) * local;
            let back = map.try_inverse();
            back.map_or(PrimitiveFrameState::Hidden, |back| {
                PrimitiveFrameState::Rigid(Box::new([map, back]))
            })
        }
    })
}
