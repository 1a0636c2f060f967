//! What an animated scene will hold, as far as that is known before it is simulated.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::{Clock, DeformedMesh, Device, Imaging, Light, Material, Optics, Timeline, overlays};
use crate::diag::{Diagnostic, Span};
use crate::dialect::Dialect;
use crate::material::{Image, Slot};
use crate::math::UpAxis;
use crate::mesh::{Primitive, Surface};
use crate::model::{
    Estimate, MatterId, Model, SoftBody, Tags, Water, too_much_disk, too_much_memory,
};
use crate::scene::{Gltf, SoftKind};

/// What a format says of a surface besides its arrays, which is much of a shard.
const SURFACE_BYTES: u64 = 1200;

pub struct SceneSummary<'a> {
    pub variant: u64,
    pub up: UpAxis,
    /// With all the frames that the clip can have.
    pub clock: Clock,
    pub timeline: &'a Timeline,
    pub imaging: &'a Imaging,
    pub gltf: &'a Gltf,
    /// Every geometry in the order of the arrays, then the soft bodies, the particle systems and the waters.
    pub instances: Vec<Instance<'a>>,
    pub cameras: Vec<CameraSummary<'a>>,
    /// Which of the scene's `splits` it is in.
    pub split: Option<&'a str>,
    pub(super) model: &'a Model,
}

/// One thing that labels tell from others. Its id is its place in the list, plus one.
pub struct Instance<'a> {
    pub name: &'a str,
    /// The name of the body that it is a shard of.
    pub parent: Option<&'a str>,
    pub span: Span,
    pub label: &'a str,
    /// The label is only its subtype or kind.
    pub has_generic_label: bool,
    pub is_tracked: bool,
    /// `export_only` does not leave it out.
    pub is_exported: bool,
    /// 0 if it is not tracked, or the scene's `classes` lack its label.
    pub class: u16,
    pub geometry: GeometrySummary,
    subject: Subject,
}

/// What an instance is in the model.
#[derive(Clone, Copy)]
enum Subject {
    Matter(MatterId),
    Water(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum GeometrySummary {
    RigidMeshes {
        may_move: bool,
    },
    /// The number is an estimate.
    DeformedMesh {
        vertices: usize,
        /// Its vertices are other than its particles.
        is_skin: bool,
    },
    /// `colors` is the most that one point can take in turn.
    Points {
        count: usize,
        colors: usize,
    },
}

pub struct CameraSummary<'a> {
    pub name: &'a str,
    pub span: Span,
    pub optics: Optics,
}

impl Instance<'_> {
    /// A description of it, with its `parent` if it is a shard.
    pub fn with_parent(&self, mut fields: serde_json::Value) -> serde_json::Value {
        self.parent.into_iter().for_each(|parent| fields["parent"] = parent.into());
        fields
    }
}

impl<'a> SceneSummary<'a> {
    pub fn new(model: &'a Model) -> SceneSummary<'a> {
        let cameras = model.cameras_and_lights.iter().filter_map(|mounted| match &mounted.device {
            Device::Camera(optics) => {
                Some(CameraSummary { name: &mounted.name, span: mounted.span, optics: **optics })
            }
            Device::Light(_) => None,
        });
        let waters = model.environment.waters.iter().enumerate();
        let waters = waters.map(|(at, water)| water_instance(at, water, model));
        SceneSummary {
            variant: model.variant,
            up: model.up,
            clock: model.clock,
            timeline: &model.timeline,
            imaging: &model.output.imaging,
            gltf: &model.output.gltf,
            instances: MatterId::all(model)
                .map(|matter| instance(matter, model))
                .chain(waters)
                .collect(),
            cameras: cameras.collect(),
            split: model.output.split.as_deref(),
            model,
        }
    }

    pub fn tracked(&self) -> impl Iterator<Item = &Instance<'a>> {
        self.instances.iter().filter(|instance| instance.is_tracked)
    }

    /// The id of each label that a tracked instance has.
    pub fn classes(&self) -> BTreeMap<String, u16> {
        let classed = self.instances.iter().filter(|instance| instance.class > 0);
        classed.map(|instance| (instance.label.to_owned(), instance.class)).collect()
    }

    pub fn materials_of(&self, instance: &Instance) -> Vec<&'a Material> {
        let model = self.model;
        match instance.subject {
            Subject::Water(at) => model.environment.waters[at].materials.iter().collect(),
            Subject::Matter(MatterId::Body(at)) => {
                model.bodies[at].parts.iter().flat_map(|part| &part.materials).collect()
            }
            Subject::Matter(MatterId::SoftBody(at)) => {
                model.soft_bodies[at].materials.iter().collect()
            }
            Subject::Matter(MatterId::Particles(at)) => vec![&model.particles[at].material],
        }
    }

    pub fn may_tear(&self, instance: &Instance) -> bool {
        matches!(instance.subject, Subject::Matter(MatterId::SoftBody(at)) if self.model.soft_bodies[at].properties.can_tear())
    }

    /// The images that materials have in the slots that `is_wanted` picks, each once.
    pub fn images(&self, is_wanted: impl Fn(Slot) -> bool) -> Vec<&'a Image> {
        let materials = self.instances.iter().flat_map(|instance| self.materials_of(instance));
        let textures = materials.flat_map(|material| &material.textures);
        let images =
            textures.filter(|(slot, _)| is_wanted(**slot)).map(|(_, texture)| &texture.image);
        let mut seen = HashSet::new();
        images.filter(|image| seen.insert(image.digest)).collect()
    }

    /// The image of each dome light that has one, with the light's name and where that is written.
    pub fn skies(&self) -> impl Iterator<Item = (&'a str, Span, &'a Image)> + use<'a> {
        self.model.cameras_and_lights.iter().filter_map(|mounted| match &mounted.device {
            Device::Light(light) => Some((&*mounted.name, mounted.span, light.sky_image()?)),
            Device::Camera(_) => None,
        })
    }

    /// The axis of a dome light on which the top of its image lies.
    pub fn sky_pole(&self, light: &Light) -> UpAxis {
        match self.imaging.dialect {
            // IRO's guide stands every image upright in a Y-up scene with `rotateX: 270`.
            Dialect::Iro if light.sky().is_some_and(|sky| sky.daylight.is_none()) => UpAxis::Z,
            Dialect::Iro | Dialect::Simkiln => self.up,
        }
    }

    /// How many USD stages it was made from.
    pub fn source_stages(&self) -> usize {
        self.model.stages.iter().filter(|placed| placed.stage.hierarchy.is_none()).count()
    }

    /// The name of a rigid body that a point instancer made, and that so has no prim in its stage.
    pub fn dynamic_point_instance(&self) -> Option<&str> {
        let stages = self.model.stages.iter();
        let mut bodies = stages.flat_map(|placed| placed.stage.bodies.iter().zip(&placed.bodies));
        bodies.find_map(|(source, placed)| {
            let body = &self.model.bodies[placed.as_ref()?.0];
            (source.is_point_instance && body.is_dynamic()).then_some(&*body.name)
        })
    }

    /// What is simulated and exported, and is no rigid body of a USD stage. A character that such a
    /// stage animates itself is not simulated.
    pub fn simulated_besides_stage_bodies(&self) -> Vec<&Instance<'a>> {
        let model = self.model;
        let stages = || model.stages.iter().filter(|placed| placed.stage.hierarchy.is_none());
        let of_stages: HashSet<usize> =
            stages().flat_map(|placed| placed.bodies.iter().flatten()).map(|(at, _)| *at).collect();
        let is_besides = |instance: &&Instance| match instance.subject {
            Subject::Matter(MatterId::Body(at)) => {
                model.bodies[at].is_dynamic() && !of_stages.contains(&at)
            }
            Subject::Matter(MatterId::SoftBody(at)) => {
                let character = model.soft_bodies[at].character.as_ref();
                !character.is_some_and(|it| stages().any(|placed| it.is_from(&placed.stage)))
            }
            Subject::Matter(MatterId::Particles(_)) | Subject::Water(_) => true,
        };
        self.instances.iter().filter(|instance| instance.is_exported).filter(is_besides).collect()
    }

    pub fn estimate(&self) -> Estimate {
        Estimate::of(self.model)
    }

    /// About what the meshes of files and of shards take, each counted once.
    pub fn mesh_bytes(&self) -> u64 {
        let solids = self.model.bodies.iter().flat_map(|body| body.solids());
        let meshes: HashMap<_, _> = solids
            .filter_map(|solid| match &solid.primitive {
                Primitive::Mesh(mesh, _) => Some((Arc::as_ptr(mesh), mesh)),
                _ => None,
            })
            .collect();
        let surfaces = meshes.values().flat_map(|mesh| &mesh.surfaces);
        let arrays = |it: &Surface| (32 * it.positions.len() + 12 * it.triangles.len()) as u64;
        surfaces.map(|surface| SURFACE_BYTES + arrays(surface)).sum()
    }

    /// How many trails there can be, and the bytes of all their points.
    pub fn trail_size(&self) -> [u64; 2] {
        overlays::trail_size(self.model)
    }

    /// The most memory that it takes before a writer adds its own.
    pub fn memory(&self) -> u64 {
        let images = self.images(|_| true).into_iter().chain(self.skies().map(|(.., sky)| sky));
        // A file's bytes are copied once as it is read.
        let files: u64 = images.map(|image| 2 * image.bytes.len() as u64).sum();
        self.estimate().memory.saturating_add(files)
    }

    /// The error for needing more memory or disk than a variant may. Each number of bytes comes
    /// with what to lower. It points at the camera if there is one, and else at the clip's length.
    pub fn over_budget(
        &self,
        camera: Option<&CameraSummary>,
        (memory, less_memory): (u64, &str),
        (disk, less_disk): (u64, &str),
    ) -> Option<Diagnostic> {
        let at = camera.map_or(self.model.output.length_origin, |camera| camera.span.into());
        too_much_memory(memory, self.model.output.max_memory, at, less_memory)
            .or_else(|| too_much_disk(disk, at, less_disk))
    }
}

fn instance(matter: MatterId, model: &Model) -> Instance<'_> {
    let ((name, span, events), tags) = (matter.in_model(model), matter.tags(model));
    let geometry = match matter {
        MatterId::Body(at) => {
            let body = &model.bodies[at];
            GeometrySummary::RigidMeshes { may_move: body.may_move() }
        }
        MatterId::SoftBody(at) => {
            let soft = &model.soft_bodies[at];
            GeometrySummary::DeformedMesh {
                vertices: vertices(soft),
                is_skin: DeformedMesh::is_skin(soft),
            }
        }
        MatterId::Particles(at) => GeometrySummary::Points {
            count: model.particles[at].number(),
            colors: super::node::most_colors(events),
        },
    };
    labelled((name, span, tags), geometry, Subject::Matter(matter), model)
}

fn water_instance<'a>(at: usize, water: &'a Water, model: &'a Model) -> Instance<'a> {
    let geometry =
        GeometrySummary::DeformedMesh { vertices: water.surface.positions.len(), is_skin: false };
    labelled((&water.name, water.span, &water.tags), geometry, Subject::Water(at), model)
}

fn labelled<'a>(
    (name, span, tags): (&'a str, Span, &'a Tags),
    geometry: GeometrySummary,
    subject: Subject,
    model: &'a Model,
) -> Instance<'a> {
    let class =
        tags.tracked.then(|| model.output.imaging.class(&tags.label)).flatten().unwrap_or(0);
    let shard = if let Subject::Matter(MatterId::Body(at)) = subject {
        model.bodies[at].shard
    } else {
        None
    };
    Instance {
        name,
        parent: shard.map(|shard| &*model.bodies[shard.whole].name),
        span,
        label: &tags.label,
        has_generic_label: tags.is_generic,
        is_tracked: tags.tracked,
        is_exported: model.output.exports(name),
        class,
        geometry,
        subject,
    }
}

/// A rope has a ring around each particle. A surface has half as many as faces, and more along
/// its borders and seams, whose length grows with the root of its area.
fn vertices(soft: &SoftBody) -> usize {
    let lattice = &soft.layout.lattice;
    if lattice.is_rope() {
        return 9 * lattice.particles();
    }
    let faces = lattice.drawn_triangles();
    let surfaces = soft.layout.asset.iter().flat_map(|asset| &asset.mesh.surfaces);
    let keeps_file = lattice.skin.is_some() || lattice.cells.is_empty();
    let in_file: usize = surfaces.filter(|_| keeps_file).map(|it| it.positions.len()).sum();
    // A crease that the file smooths over gets vertices of its own.
    let in_file = in_file + in_file / 8;
    let in_shell = if lattice.cells.is_empty() { lattice.particles() } else { 0 };
    // The outside of a filled mesh's cells is full of creases.
    let is_creased = soft.properties.shape.kind == SoftKind::Volumetric && !keeps_file;
    (faces / if is_creased { 1 } else { 2 } + 4 * faces.isqrt() + 6).max(in_file).max(in_shell)
}
