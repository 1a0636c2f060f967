//! A USD stage, composed and read into plain data: in its own axes and lengths, with masses in kg
//! and times in seconds from its start.

mod filters;
mod forces;
mod geometry;
mod joints;
mod paths;
mod physics;
mod prim;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use openusd::usd::PrimPredicate;
use sha2::Digest as _;

pub use filters::Filter;
pub use forces::StageForce;
pub use joints::{DegreeOfFreedom, StageJoint};
pub use physics::{Collider, Motion, RigidBody, Spread};

use super::draft::{self, Draft};
use super::{Asset, Digest, Figure, Finish, read, read_labelled};
use crate::math::{Mat4, UpAxis, Vec3, split};
use crate::mesh::{Approximation, Primitive};
use prim::Prim;

#[derive(Debug)]
pub struct Stage {
    pub path: PathBuf,
    pub default_prim: Option<String>,
    pub up: UpAxis,
    pub meters_per_unit: f64,
    pub kilograms_per_unit: f64,
    pub clock: StageClock,
    /// `None` if it has no PhysicsScene.
    pub gravity: Option<Vec3>,
    pub things: Vec<Thing>,
    pub joints: Vec<StageJoint>,
    pub forces: Vec<StageForce>,
    pub cameras: Vec<StageCamera>,
    pub digest: Digest,
    pub omissions: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct StageClock {
    pub start_code: f64,
    pub codes_per_second: f64,
    /// The length of its authored time range.
    pub seconds: Option<f64>,
    /// Every time code is not looked at past this one.
    end_code: f64,
}

/// A rigid body with all its shapes, or a shape that belongs to none.
#[derive(Debug)]
pub struct Thing {
    pub path: String,
    pub world: Mat4,
    /// That of its parent, unless that moves.
    pub parent_world: Option<Mat4>,
    pub motion: Motion,
    pub body: Option<RigidBody>,
    pub shapes: Vec<StageShape>,
    pub filter: Filter,
}

#[derive(Debug)]
pub struct StageShape {
    pub name: String,
    pub primitive: Primitive,
    /// From the primitive to the world, at the start.
    pub world: Mat4,
    pub finishes: Vec<Option<Finish>>,
    pub is_visible: bool,
    pub collider: Option<Collider>,
}

#[derive(Debug)]
pub struct StageCamera {
    pub path: String,
    pub world: Mat4,
    pub motion: Motion,
    /// Half the width and height of the view, one unit ahead.
    pub half_view: [f64; 2],
    pub clip: [f64; 2],
}

/// What reading one prim needs of the whole.
struct Reader {
    stage: Stage,
    draft: Draft,
    /// Meshes by the hash of their content, so that each is kept once however often it is used.
    figures: HashMap<Digest, Figure>,
    /// The index of each thing, by its path.
    places: HashMap<String, usize>,
}

impl Stage {
    pub(super) fn open(path: &Path) -> Result<Stage, String> {
        let mut draft = Draft::new(path, &read_labelled(path)?);
        let opened = openusd::usd::Stage::open(&path.to_string_lossy())
            .map_err(|error| error.root_cause().to_string())?;
        paths::check_stage(&opened)?;
        let mut paths = Vec::new();
        opened
            .traverse(PrimPredicate::DEFAULT_PROXIES, |path| paths.push(path.clone()))
            .map_err(|error| error.to_string())?;
        if let Some(error) = opened.composition_errors().first() {
            // The folder that it lies in is no part of the mistake.
            let folder = std::path::absolute(path)
                .ok()
                .and_then(|path| Some(format!("{}/", path.parent()?.display())));
            return Err(error.to_string().replace(&folder.unwrap_or_default(), ""));
        }
        let mut layers = opened.layer_identifiers();
        layers.sort_unstable();
        layers
            .iter()
            .filter_map(|layer| read(layer.as_ref()).ok())
            .for_each(|bytes| draft.hash.update(bytes));
        let metadata = |name: &str| opened.stage_metadata(name).ok().flatten();
        let positive = |name: &str| {
            metadata(name)
                .and_then(prim::flat)?
                .first()
                .copied()
                .filter(|value| (1e-12..1e12).contains(value))
        };
        let (start_code, end_code) = (opened.start_time_code(), opened.end_time_code());
        let codes_per_second =
            positive("timeCodesPerSecond").or(positive("framesPerSecond")).unwrap_or(24.0);
        let seconds = Some((end_code - start_code) / codes_per_second)
            .filter(|&seconds| seconds > 0.0 && seconds.is_finite());
        let stage = Stage {
            path: std::path::absolute(path).unwrap_or(path.to_owned()),
            up: if metadata("upAxis").and_then(prim::text).as_deref() == Some("Z") {
                UpAxis::Z
            } else {
                UpAxis::Y
            },
            meters_per_unit: positive("metersPerUnit").unwrap_or(0.01),
            kilograms_per_unit: positive("kilogramsPerUnit").unwrap_or(1.0),
            clock: StageClock {
                start_code,
                codes_per_second,
                seconds,
                end_code: if seconds.is_some() { end_code } else { f64::MAX },
            },
            gravity: None,
            default_prim: opened.default_prim().map(|name| name.to_string()),
            things: Vec::new(),
            joints: Vec::new(),
            forces: Vec::new(),
            cameras: Vec::new(),
            digest: Digest::default(),
            omissions: Vec::new(),
        };
        let failure = RefCell::new(None);
        let prims: Vec<Prim> = paths
            .into_iter()
            .map(|path| Prim::new(opened.prim(path), start_code, &failure))
            .collect();
        let stage =
            Reader { stage, draft, figures: HashMap::new(), places: HashMap::new() }.read(&prims);
        failure.take().map_or(Ok(stage), Err)
    }

    /// All that can be seen of it, as one mesh.
    pub(super) fn flattened(self) -> Result<Asset, String> {
        let mut patches = Vec::new();
        for shape in
            self.things.iter().flat_map(|thing| &thing.shapes).filter(|shape| shape.is_visible)
        {
            let (linear, offset) = split(&shape.world);
            let surfaces = shape
                .primitive
                .surfaces()
                .into_owned()
                .into_iter()
                .map(|own| own.stretched(&linear).moved(offset));
            patches.extend(surfaces.zip(shape.finishes.iter().cloned()));
        }
        let omissions = self
            .omissions
            .into_iter()
            .filter(|what| !what.contains(physics::NOT_SIMULATED))
            .collect();
        let (meters_per_unit, up) = (Some(self.meters_per_unit), Some(self.up));
        Ok(Asset {
            figure: draft::figure(patches)?,
            meters_per_unit,
            up,
            digest: self.digest,
            omissions,
        })
    }
}

impl Reader {
    fn read(mut self, prims: &[Prim]) -> Stage {
        for prim in prims {
            self.note_unknown_schemas(prim);
            self.note_what_is_lost(prim);
            // The shapes of a body that is switched off belong to any body above it.
            let is_merged =
                prim.flag("physics:rigidBodyEnabled") == Some(false) && self.owner(prim).is_some();
            if prim.has("PhysicsRigidBodyAPI") && !is_merged {
                self.add_thing(prim);
            }
            match prim.kind().as_str() {
                "PhysicsScene" => {
                    self.stage.gravity = self.stage.gravity.or(Some(self.gravity(prim)))
                }
                "Camera" => self.add_camera(prim),
                kind @ ("PointInstancer" | "Points" | "BasisCurves" | "NurbsPatch" | "TetMesh") => {
                    self.draft.omit(format!("its `{kind}` prims are left out"));
                }
                _ => self.add_shape(prim),
            }
        }
        prims.iter().for_each(|prim| self.add_what_refers_to_things(prim, prims));
        Stage {
            digest: self.draft.hash.finalize().into(),
            omissions: self.draft.omissions,
            ..self.stage
        }
    }

    fn note_what_is_lost(&mut self, prim: &Prim) {
        let (path, kind) = (prim.path(), prim.kind());
        if kind.ends_with("_1") && prim.number("radiusTop") != prim.number("radiusBottom") {
            self.draft.omit(format!("`{path}` has its mean radius at both ends"));
        }
        if prim.has("PhysicsRigidBodyAPI") && prim.flag("physics:startsAsleep") == Some(true) {
            self.draft.omit(format!(
                "`startsAsleep` {}, so `{path}` starts awake",
                physics::NOT_SIMULATED
            ));
        }
        let is_shifted = |name: &&str| prim.number(name).is_some_and(|offset| offset != 0.0);
        if kind == "Camera"
            && (["horizontalApertureOffset", "verticalApertureOffset"].iter().any(is_shifted)
                || prim.sample_times("focalLength").len() > 1)
        {
            self.draft
                .omit(format!("`{path}` keeps its first focal length, and has no aperture offset"));
        }
    }

    fn add_thing(&mut self, prim: &Prim) -> usize {
        let parent = prim.parent();
        let is_carried = parent.as_ref().is_some_and(|parent| {
            self.owner(parent).is_some() || !parent.motion_times().is_empty()
        });
        self.places.insert(prim.path().to_owned(), self.stage.things.len());
        self.stage.things.push(Thing {
            path: prim.path().to_owned(),
            world: prim.world(),
            parent_world: (!is_carried)
                .then(|| parent.map_or(Mat4::identity(), |parent| parent.world())),
            motion: self.motion(prim, Prim::world),
            body: prim.has("PhysicsRigidBodyAPI").then(|| self.rigid_body(prim)),
            shapes: Vec::new(),
            filter: Filter::default(),
        });
        self.stage.things.len() - 1
    }

    /// The rigid body that a prim is, or lies under.
    fn owner(&self, prim: &Prim) -> Option<usize> {
        prim.lineage()
            .filter_map(|own| self.places.get(own.path()).copied())
            .find(|&at| self.stage.things[at].body.is_some())
    }

    fn add_shape(&mut self, prim: &Prim) {
        let (primitive, finishes, sized) =
            match geometry::basic_shape(prim, self.stage.meters_per_unit) {
                Some((primitive, sized)) => (
                    primitive,
                    vec![geometry::finish(prim, &mut self.draft)],
                    sized.to_homogeneous(),
                ),
                None => match self.figure(prim) {
                    Some(Figure { shape, finishes }) => {
                        (Primitive::Mesh(shape, Approximation::Hull), finishes, Mat4::identity())
                    }
                    None => return,
                },
            };
        let is_hidden = |own: Prim| own.text("visibility").as_deref() == Some("invisible");
        let purpose = prim.lineage().find_map(|own| own.text("purpose"));
        let is_visible = !prim.lineage().any(is_hidden)
            && purpose.is_none_or(|purpose| purpose == "render" || purpose == "default");
        let shape = StageShape {
            name: prim.name().to_owned(),
            primitive,
            world: prim.world() * sized,
            finishes,
            is_visible,
            collider: self.collider(prim),
        };
        if shape.is_visible || shape.collider.is_some() {
            let at = self.owner(prim).unwrap_or_else(|| self.add_thing(prim));
            self.stage.things[at].shapes.push(shape);
        }
    }

    /// `None` if it is no mesh, or an empty one.
    fn figure(&mut self, prim: &Prim) -> Option<Figure> {
        if prim.kind() != "Mesh" {
            return None;
        }
        let mut patches =
            geometry::mesh_patches(prim, &mut self.draft).map_err(|why| prim.fail(why)).ok()?;
        patches.retain(|(surface, _)| !surface.triangles.is_empty());
        let mut hash = sha2::Sha256::new();
        for (surface, _) in &patches {
            let vectors =
                surface.positions.iter().chain(&surface.normals).chain(&surface.colors).flatten();
            vectors
                .chain(surface.uvs.as_flattened())
                .for_each(|part| hash.update(part.to_le_bytes()));
            hash.update(bytemuck::cast_slice(&surface.triangles));
        }
        let (digest, finishes) =
            (hash.finalize().into(), patches.iter().map(|(_, finish)| finish.clone()).collect());
        if !self.figures.contains_key(&digest) && !patches.is_empty() {
            self.figures.insert(digest, draft::figure(patches).map_err(|why| prim.fail(why)).ok()?);
        }
        Some(Figure { shape: self.figures.get(&digest)?.shape.clone(), finishes })
    }

    fn add_camera(&mut self, prim: &Prim) {
        let positive = |name: &str, default: f64| {
            prim.number(name).filter(|value| (1e-9..1e9).contains(value)).unwrap_or(default)
        };
        let focal_length = positive("focalLength", 50.0);
        if prim.text("projection").as_deref() == Some("orthographic") {
            return self.draft.omit("its orthographic cameras are left out".to_owned());
        }
        self.stage.cameras.push(StageCamera {
            path: prim.path().to_owned(),
            world: prim.world(),
            motion: self.motion(prim, Prim::world),
            half_view: [
                positive("horizontalAperture", 20.955),
                positive("verticalAperture", 15.2908),
            ]
            .map(|side| side / focal_length / 2.0),
            clip: prim
                .array("clippingRange")
                .filter(|[near, far]| 0.0 < *near && near < far)
                .unwrap_or([1.0, 1e6]),
        });
    }
}
