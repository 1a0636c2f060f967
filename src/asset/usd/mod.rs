//! A USD stage, composed and read with its UsdPhysics.

mod binding;
mod compose;
mod deformation;
mod filters;
mod forces;
mod geometry;
mod instancer;
mod joints;
mod material;
mod nodes;
mod notes;
mod omissions;
mod omni_pbr;
mod paths;
mod physics;
mod prim;
mod resolver;
mod shaders;
mod spline;
mod surface;
mod text_layer;
mod texture;
mod transform;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::imported::{AnimationClip, Channel, MeshInstance, Timeline, Units};
use super::{Digest, SceneBuilder};
use crate::math::UpAxis;
use compose::{Composed, compose};
use notes::Notes;
use prim::{Prim, is_at_or_under};

/// What reading one prim needs of the whole.
struct Reader<'a> {
    builder: &'a mut SceneBuilder,
    units: Units,
    timeline: Timeline,
    /// No sample is added past this time code.
    end_code: f64,
    /// The index of each node, and of each body, by its prim's path.
    nodes: HashMap<String, usize>,
    bodies: HashMap<String, usize>,
    /// The prim, the colliders and the shapes of each body.
    body_prims: Vec<Prim<'a>>,
    body_colliders: Vec<Vec<Prim<'a>>>,
    body_instances: Vec<Vec<MeshInstance>>,
    /// Meshes by the hash of their content, so that each is kept once however often it is used.
    meshes: HashMap<Digest, usize>,
    /// The mesh and the materials of each prim of a prototype, by its authored path.
    prototypes: HashMap<String, (usize, Vec<Option<usize>>)>,
    /// By node.
    channels: BTreeMap<usize, Channel>,
    /// Those of joints, blend shapes and point caches.
    deformations: Vec<Channel>,
    /// By path.
    skeletons: HashMap<String, deformation::Joints>,
}

/// The library reads the file again by its path, which its sublayers' paths start from.
pub(super) fn read(_: &[u8], builder: &mut SceneBuilder) -> Result<(), String> {
    let Composed { stage, paths, broken_arcs } = compose(builder)?;
    let metadata = |name: &str| stage.stage_metadata(name).ok().flatten();
    let positive = |name: &str| {
        metadata(name)
            .and_then(prim::flat)?
            .first()
            .copied()
            .filter(|value| (1e-12..1e12).contains(value))
    };
    let (start_code, end_code) = (stage.start_time_code(), stage.end_time_code());
    let codes_per_second =
        positive("timeCodesPerSecond").or(positive("framesPerSecond")).unwrap_or(24.0);
    let seconds = Some((end_code - start_code) / codes_per_second)
        .filter(|&seconds| seconds > 0.0 && seconds.is_finite());
    let is_z_up = metadata("upAxis").and_then(prim::text).as_deref() == Some("Z");
    let units = Units {
        up: if is_z_up { UpAxis::Z } else { UpAxis::Y },
        meters_per_unit: positive("metersPerUnit").unwrap_or(0.01),
        kilograms_per_unit: positive("kilogramsPerUnit").unwrap_or(1.0),
    };
    let timeline = Timeline { start_code, codes_per_second, seconds };
    let scene = &mut builder.scene;
    (scene.units, scene.timeline) = (Some(units), timeline);
    scene.default_root = stage.default_prim().map(|name| name.to_string());
    let notes = Notes::default();
    let authored = paths.into_iter().map(|path| Prim::new(stage.prim(path), start_code, &notes));
    let prims = with_point_instances(authored);
    let reader = Reader {
        builder,
        units,
        timeline,
        end_code: if seconds.is_some() { end_code } else { f64::MAX },
        nodes: HashMap::new(),
        bodies: HashMap::new(),
        body_prims: Vec::new(),
        body_colliders: Vec::new(),
        prototypes: HashMap::new(),
        body_instances: Vec::new(),
        meshes: HashMap::new(),
        channels: BTreeMap::new(),
        deformations: Vec::new(),
        skeletons: HashMap::new(),
    };
    reader.read(&prims);
    notes.failure.take().map_or(Ok(()), Err)?;
    // With nothing left to use, what is missing is the cause.
    if let Some(arc) = broken_arcs.first().filter(|_| builder.scene.instances.is_empty()) {
        return Err(arc.clone());
    }
    broken_arcs.into_iter().chain(notes.messages()).for_each(|what| builder.omit(what));
    Ok(())
}

/// What lies under a PointInstancer is seen only through its instances.
fn with_point_instances<'a>(authored: impl Iterator<Item = Prim<'a>>) -> Vec<Prim<'a>> {
    let (mut prims, mut instanced, mut last_instancer) = (Vec::new(), 0, None::<Prim>);
    for prim in authored {
        if last_instancer.as_ref().is_some_and(|top| is_at_or_under(prim.path(), top.path())) {
            continue;
        }
        prims.push(prim.clone());
        if prim.kind() == "PointInstancer" {
            instancer::expand(&prim, &mut prims, &mut instanced);
            last_instancer = Some(prim);
        }
    }
    prims
}

impl<'a> Reader<'a> {
    fn read(mut self, prims: &[Prim<'a>]) {
        let joined: HashSet<String> = (prims.iter().filter(|prim| prim.kind().ends_with("Joint")))
            .flat_map(|joint| joints::ends(joint).into_iter().flatten())
            .map(|end| end.path().to_owned())
            .collect();
        for prim in prims {
            self.note_unknown_schemas(prim);
            omissions::note(prim);
            // The shapes of a body that is switched off belong to any body above it.
            let is_merged = prim.flag("physics:rigidBodyEnabled") == Some(false)
                && self.rigid_body_above(prim).is_some();
            if prim.has("PhysicsRigidBodyAPI") && !is_merged {
                self.add_body(prim);
            }
            match prim.kind().as_str() {
                "Camera" => self.add_camera(prim),
                "Xform" => _ = self.node(prim),
                _ => self.add_instance(prim),
            }
            // Any prim that moves carries its end of a joint along.
            if joined.contains(prim.path())
                && self.body_of(prim).is_none()
                && !prim.motion_times().is_empty()
            {
                self.add_body(prim);
            }
        }
        prims.iter().for_each(|prim| self.add_what_refers_to_bodies(prim, prims));
        self.share_among_physics_scenes(prims);
        let scene = &mut self.builder.scene;
        for (body, instances) in scene.bodies.iter_mut().zip(self.body_instances) {
            body.instances = scene.instances.len()..scene.instances.len() + instances.len();
            scene.instances.extend(instances);
        }
        let mut channels: Vec<Channel> =
            self.channels.into_values().chain(self.deformations).collect();
        channels.sort_by_key(|channel| channel.node);
        if !channels.is_empty() {
            scene.clips.push(AnimationClip { name: String::new(), channels });
        }
    }
}
