//! Compiling one soft body again, for a simulation that is already running.

use super::names::Names;
use super::{
    Context, Estimate, Files, Model, SoftBody, UsedFiles, estimate, schedule, soft_body,
    soft_geometry,
};
use crate::diag::Findings;
use crate::random::VariantKey;
use crate::scene::{self, Named, Scene};

/// The place of one soft body in a compiled variant.
pub struct Replacement<'a> {
    pub scene: &'a Scene,
    pub key: VariantKey,
    pub model: &'a Model,
    /// Every soft body as it is now.
    pub soft_bodies: Vec<&'a SoftBody>,
    /// Which of them is replaced.
    pub at: usize,
}

impl Replacement<'_> {
    /// Compiles `soft` for that place, and checks it against the rest. `None` after a mistake.
    pub fn compile(
        self,
        named: &Named,
        soft: &scene::SoftBody,
        files: Files,
        findings: &mut Findings,
    ) -> Option<SoftBody> {
        let Replacement { scene, key, model, mut soft_bodies, at } = self;
        let context = Context { scene, key, clock: model.clock, files };
        let names = Names::with_table(scene, model.symbols.clone());
        let mut body =
            soft_geometry::compile(named, soft, context, &mut UsedFiles::default(), findings)?;
        body.attachments = soft_body::compile_attachments(
            at,
            &body,
            &model.bodies,
            &scene.units,
            &names,
            findings,
        );
        soft_body::check_modulus(named, &body, &model.solver, findings);
        soft_bodies[at] = &body;
        soft_body::check_attachments(&body, &soft_bodies, findings);
        schedule::check_spawns(model, &soft_bodies, findings);
        let needed = Estimate::with_soft_bodies(model, soft_bodies);
        estimate::check(needed, named.span.into(), files.max_memory, findings)?;
        (!findings.has_errors()).then_some(body)
    }
}
