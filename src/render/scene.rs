//! All that can be seen in a clip, and how it stands in any one frame.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::diag::Span;
use crate::drawing::overlays::markers;
use crate::drawing::{Changes, DeformedMesh, Look};
use crate::math::{Mat4, Pose, Vec3};
use crate::mesh::{self, Surface, TriangleMesh};
use crate::model::{Material, Model, Tags};
use crate::recording::{MatterId, Point, Recording};

/// A body or a particle system. Its id is its place in the list, plus one.
#[derive(Clone, Debug)]
pub struct Instance<'a> {
    pub name: &'a str,
    pub span: Span,
    pub tags: &'a Tags,
    /// 0 if it is not tracked, or the scene's `classes` lack its label.
    pub class: u16,
    pub(super) owner: MatterId,
    pub(super) props: Range<usize>,
}

/// One mesh, or one system's particles.
pub(super) struct Primitive<'a> {
    /// `None` for an overlay.
    pub thing: Option<usize>,
    pub form: Form<'a>,
    pub materials: Cow<'a, [Material]>,
}

pub(super) enum Form<'a> {
    /// `local` takes it to the frame of what carries it.
    Rigid {
        facets: Arc<TriangleMesh>,
        local: Mat4,
        carrier: Carrier,
    },
    Soft {
        facets: Box<TriangleMesh>,
        drape: DeformedMesh<'a>,
    },
    Balls {
        system: usize,
        radius: f64,
    },
}

pub(super) enum Carrier {
    Body(usize),
    /// A pose and size for each frame, or one for all.
    Marker(Arc<[(Pose, f64)]>),
}

/// Where a prop is in one frame.
pub(super) enum PrimitivePose<'a> {
    Absent,
    /// To the world, and back.
    Rigid(Box<[Mat4; 2]>),
    /// Positions and normals.
    Soft([Vec<Vec3>; 2]),
    Balls(Cow<'a, [Point]>),
}

/// A point of a surface, which can be found again in any frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub prop: usize,
    /// Its triangle or particle.
    pub element: usize,
    /// In a rigid prop's own frame, as weights of a triangle's corners, or from a particle's centre.
    pub at: Vec3,
}

pub struct RenderScene<'a> {
    pub model: &'a Model,
    pub recording: &'a Recording,
    pub things: Vec<Instance<'a>>,
    pub(super) props: Vec<Primitive<'a>>,
    pub(super) changes: Changes,
    shapes: HashMap<String, Arc<TriangleMesh>>,
}

/// Every geometry in the order of the arrays, then the soft bodies, then the particle systems.
pub fn things(model: &Model) -> Vec<Instance<'_>> {
    let owners = MatterId::bodies(model).chain((0..model.particles.len()).map(MatterId::Particles));
    let thing = |owner: MatterId| {
        let (name, span, _) = owner.in_model(model);
        let tags = match owner {
            MatterId::Body(at) => &model.bodies[at].tags,
            MatterId::SoftBody(at) => &model.soft_bodies[at].tags,
            MatterId::Particles(at) => &model.particles[at].tags,
        };
        let class = model.imaging.class(&tags.label).filter(|_| tags.tracked).unwrap_or(0);
        Instance { name, span, tags, class, owner, props: 0..0 }
    };
    owners.map(thing).collect()
}

impl<'a> RenderScene<'a> {
    pub fn new(model: &'a Model, recording: &'a Recording) -> io::Result<RenderScene<'a>> {
        let mut set = RenderScene {
            model,
            recording,
            things: things(model),
            props: Vec::new(),
            changes: Changes::new(model, recording),
            shapes: HashMap::new(),
        };
        for at in 0..set.things.len() {
            let first = set.props.len();
            set.add_props(at)?;
            set.things[at].props = first..set.props.len();
        }
        Ok(set)
    }

    fn add_props(&mut self, thing: usize) -> io::Result<()> {
        let (model, owner, thing) = (self.model, self.things[thing].owner, Some(thing));
        match owner {
            MatterId::Body(at) => {
                for part in model.bodies[at].parts.iter().filter(|part| !part.materials.is_empty())
                {
                    let form = Form::Rigid {
                        facets: self.shape(&part.solid.primitive),
                        local: part.solid.pose.to_homogeneous()
                            * part.solid.stretch.to_homogeneous(),
                        carrier: Carrier::Body(at),
                    };
                    self.props.push(Primitive { thing, form, materials: (&part.materials).into() });
                }
            }
            MatterId::SoftBody(at) => {
                let drape =
                    DeformedMesh::new(&model.soft_bodies[at], &self.recording.soft_bodies[at]);
                let [positions, normals] = drape.frame(0)?;
                let (uvs, triangles) = (drape.uvs.clone(), drape.triangles.clone());
                let surface = Surface { positions, normals, uvs, triangles, colors: Vec::new() };
                let mut facets = Box::new(TriangleMesh::new(&[surface]));
                facets.patches.clone_from(&drape.patches);
                let materials = (&model.soft_bodies[at].materials).into();
                self.props.push(Primitive { thing, form: Form::Soft { facets, drape }, materials });
            }
            MatterId::Particles(system) => {
                let own = &model.particles[system];
                let form = Form::Balls { system, radius: own.radius };
                self.props.push(Primitive { thing, form, materials: vec![own.material].into() });
            }
        }
        Ok(())
    }

    fn shape(&mut self, primitive: &mesh::Primitive) -> Arc<TriangleMesh> {
        let make = || Arc::new(TriangleMesh::new(&primitive.surfaces()));
        match primitive {
            mesh::Primitive::Mesh(mesh, _) => mesh.triangle_mesh.get_or_init(make).clone(),
            basic => self.shapes.entry(format!("{basic:?}")).or_insert_with(make).clone(),
        }
    }

    /// Adds the force arrows and axes that the scene asks for.
    pub fn with_markers(mut self) -> io::Result<RenderScene<'a>> {
        for marker in markers(self.model, self.recording)? {
            let frames: Arc<[(Pose, f64)]> = marker.frames.into();
            for (primitive, [radius, length, height]) in &marker.rods {
                let form = Form::Rigid {
                    facets: self.shape(primitive),
                    local: Mat4::new_nonuniform_scaling(&Vec3::new(*radius, *length, *radius))
                        .append_translation(&(Vec3::y() * *height)),
                    carrier: Carrier::Marker(frames.clone()),
                };
                let materials = vec![Material::plain(marker.color, 1.0)].into();
                self.props.push(Primitive { thing: None, form, materials });
            }
        }
        Ok(self)
    }

    pub(super) fn look(&self, prop: &Primitive, particle: usize, frame: usize) -> Look {
        let look = |thing: usize| self.changes.look(self.things[thing].owner, particle, frame);
        prop.thing.map_or(Look::Own, look)
    }

    /// What a body's keyframes scale it by, on top of the size of its parts.
    pub(super) fn scale(&self, body: usize, frame: usize) -> Vec3 {
        let motion = self.model.bodies[body].motion.as_ref().filter(|own| own.changes_scale());
        motion.map_or(Vec3::repeat(1.0), |own| own.at(self.model.clock.frame_time(frame)).scale)
    }

    pub(super) fn postures(&self, frame: usize) -> io::Result<Vec<PrimitivePose<'a>>> {
        self.props.iter().map(|prop| self.posture(prop, frame)).collect()
    }

    fn posture(&self, prop: &Primitive, frame: usize) -> io::Result<PrimitivePose<'a>> {
        Ok(match &prop.form {
            Form::Balls { system, .. } => {
                PrimitivePose::Balls(self.recording.particles[*system].positions.get(frame)?)
            }
            _ if self.look(prop, 0, frame) == Look::Absent => PrimitivePose::Absent,
            Form::Soft { drape, .. } => PrimitivePose::Soft(drape.frame(frame)?),
            Form::Rigid { local, carrier, .. } => {
                let (pose, scale) = match carrier {
                    Carrier::Body(at) => {
                        (self.recording.bodies[*at][frame].pose, self.scale(*at, frame))
                    }
                    Carrier::Marker(frames) => {
                        let (pose, size) = frames[frame.min(frames.len() - 1)];
                        (pose, Vec3::repeat(size))
                    }
                };
                let map = pose.to_homogeneous() * Mat4::new_nonuniform_scaling(&scale) * local;
                let back = map.try_inverse();
                back.map_or(PrimitivePose::Absent, |back| {
                    PrimitivePose::Rigid(Box::new([map, back]))
                })
            }
        })
    }

    /// Where a point of a surface is when the props stand so. `None` if it is not there.
    pub(super) fn locate(&self, anchor: &Anchor, postures: &[PrimitivePose]) -> Option<Vec3> {
        match (&postures[anchor.prop], &self.props[anchor.prop].form) {
            (PrimitivePose::Rigid(maps), _) => Some((maps[0] * anchor.at.push(1.0)).xyz()),
            (PrimitivePose::Soft([positions, _]), Form::Soft { facets, .. }) => {
                let [a, b, c] = facets.corners(positions, anchor.element as u32);
                Some(a + (b - a) * anchor.at.x + (c - a) * anchor.at.y)
            }
            (PrimitivePose::Balls(centers), _) => {
                let center = Vec3::from(centers[anchor.element].map(f64::from));
                Some(center + anchor.at).filter(|at| !at.x.is_nan())
            }
            _ => None,
        }
    }
}
