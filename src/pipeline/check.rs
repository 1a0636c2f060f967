//! Checking a scene without simulating it.

use serde::Serialize;

use super::{Prepared, SceneFile};
use crate::animated::SceneSummary;
use crate::asset::MAX_IDLE_BYTES;
use crate::diag::{Diagnostic, Diagnostics, Findings, Origin, OriginKind, Severity};
use crate::export;
use crate::format::Format;
use crate::model::{Device, Model, Role};
use crate::resolve::Sampling;

/// Both ends of every draw, and this many values of every set.
const EDGE_TURNS: usize = 12;

/// What one variant of a scene holds, and what baking it takes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// How many variants a bake with the same options would make.
    pub variants: u64,
    /// Frames in a variant, the first included.
    pub frames: usize,
    /// Frames in a second.
    pub fps: f64,
    /// Solver steps in a second.
    pub steps_per_second: f64,
    /// Everything in the scene.
    pub bodies: Vec<Listed>,
    /// The most bytes of memory that one variant needs.
    pub memory_bytes: u64,
    /// The most bytes of meshes and images that a bake keeps for later variants besides.
    pub cache_bytes: u64,
    /// The most bytes that one variant's files take.
    pub output_bytes: u64,
}

/// One thing in a scene.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name.
    pub name: String,
    /// `rigidbody`, `collision`, `kinematic`, `drawn`, `softbody`, `character`, `particles`, `force`, `joint`,
    /// `camera` or `light`.
    pub kind: &'static str,
    /// Its mass in kg, if it moves freely.
    pub mass: Option<f64>,
    /// Its class, size or target, in a few words.
    pub detail: String,
}

impl Prepared {
    /// A resolved scene is one variant, whatever it came from.
    pub fn variant_count(&self) -> u64 {
        if self.scene.settings.resolved.is_some() { 1 } else { self.scene.settings.variants }
    }

    /// The formats to write, each once: those `asked` for, else the scene's.
    pub fn formats(&self, asked: Option<&[Format]>) -> Vec<Format> {
        let mut formats = asked.map_or_else(|| self.scene.formats(), <[Format]>::to_vec);
        formats.sort_unstable();
        formats.dedup();
        formats
    }

    /// Adds the checks that depend on how it is to be baked.
    pub fn check_options(&mut self, formats: Option<&[Format]>, strict: bool) {
        if let Some(model) = &self.model {
            export::check(&self.formats(formats), &SceneSummary::new(model), &mut self.findings);
        }
        if strict {
            self.findings = self.findings.regraded(Severity::Warning, Severity::Error);
        }
        self.model.take_if(|_| self.findings.has_errors());
    }

    pub fn overview(&self, formats: Option<&[Format]>) -> Option<Overview> {
        let model = self.model.as_ref()?;
        let cost = self.cost(&self.formats(formats));
        Some(Overview {
            variants: self.variant_count(),
            frames: model.clock.frames,
            fps: model.clock.fps,
            steps_per_second: model.clock.steps_per_second(),
            bodies: list(model),
            memory_bytes: cost.memory(),
            cache_bytes: if self.inputs.is_empty() { 0 } else { MAX_IDLE_BYTES },
            output_bytes: cost.disk,
        })
    }
}

impl SceneFile {
    /// Warns of each value that a draw can take out of its property's range, though the variants
    /// looked at, whose findings are `known`, had no such value.
    pub(crate) fn check_draw_bounds(&self, known: &Findings) -> Diagnostics {
        let mut warnings = Findings::default();
        let mut seen: Vec<_> = known.errors().map(|error| error.origin.span).collect();
        for turn in 0..EDGE_TURNS {
            let mut findings = Findings::default();
            let resolved = self.resolve_with(0, Sampling::Edge(turn), &self.lease(), &mut findings);
            self.read(&resolved, &mut findings);
            for error in findings.errors().filter(|error| error.origin.kind.by_chance()) {
                if !seen.contains(&error.origin.span) {
                    seen.push(error.origin.span);
                    warnings.push(Diagnostic {
                        severity: Severity::Warning,
                        text: format!("some variants can fail on this draw: {}", error.text),
                        hints: vec!["narrow the draw; a `normal` takes `min` and `max`".to_owned()],
                        origin: Origin { kind: OriginKind::Written, ..error.origin },
                        by_chance: false,
                        ..error.clone()
                    });
                }
            }
            if resolved.draws.is_empty() {
                break;
            }
        }
        self.publish(&warnings, 0)
    }
}

fn list(model: &Model) -> Vec<Listed> {
    let listed = |name: &str, kind, mass, detail: String| Listed {
        name: name.to_owned(),
        kind,
        mass,
        detail,
    };
    let bodies = model.bodies.iter().map(|body| {
        let (kind, mass) = match body.role {
            Role::Dynamic(_) => ("rigidbody", Some(body.inertia.mass)),
            Role::Static => ("collision", None),
            Role::Kinematic => ("kinematic", None),
            Role::Drawn => ("drawn", None),
        };
        let size = body
            .bounds(&crate::math::Pose::identity())
            .size()
            .map(|side| (side * 1e4).round() / 1e4);
        listed(
            &body.name,
            kind,
            mass,
            format!("{}, {} x {} x {} m", body.tags.label, size.x, size.y, size.z),
        )
    });
    let soft = model.soft_bodies.iter().map(|soft| {
        let (label, points) = (&soft.tags.label, soft.layout.particles());
        match soft.character {
            Some(_) => listed(&soft.name, "character", None, format!("{label}, {points} vertices")),
            None => listed(
                &soft.name,
                "softbody",
                Some(soft.mass),
                format!("{label}, {points} particles"),
            ),
        }
    });
    let particles = model.particles.iter().map(|system| {
        listed(
            &system.name,
            "particles",
            Some(system.mass.iter().sum()),
            format!("{} particles", system.number()),
        )
    });
    let forces = model.forces.iter().map(|force| {
        let targets = force.targets.iter().map(|target| target.name(model));
        listed(&force.name, "force", None, format!("on {}", crate::diag::listed(targets)))
    });
    let cameras_and_lights = model.cameras_and_lights.iter().map(|mounted| {
        let kind = if matches!(mounted.device, Device::Camera(_)) { "camera" } else { "light" };
        listed(&mounted.name, kind, None, String::new())
    });
    let joints = model.joints.iter().map(|joint| {
        let ends = joint.bodies.iter().flatten().map(|&body| &*model.bodies[body].name);
        listed(&joint.name, "joint", None, format!("on {}", crate::diag::listed(ends)))
    });
    bodies
        .chain(soft)
        .chain(particles)
        .chain(forces)
        .chain(joints)
        .chain(cameras_and_lights)
        .collect()
}
