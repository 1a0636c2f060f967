//! What the cloth solver keeps of one soft body from step to step.

use rapier3d::parry::glamx::DVec3;

use super::elements::{ElementState, Elements, HeldForces, RestShape};
use super::strain_limit::{LimitState, StrainLimit};
use super::surface::Surface;
use crate::diag::Diagnostic;
use crate::model::{Model, SoftBody, Stiffness};
use crate::sim::engine::SoftBodyView;
use crate::sim::shapes::to_glam;

/// With less than this share of a stiffness, a body is warned of.
const LEAST_REACHED_SHARE: f64 = 0.9;

pub(super) struct Member {
    pub revision: u64,
    pub rest: Vec<DVec3>,
    pub inverse_masses: Vec<f64>,
    pub surface: Surface,
    /// How far it keeps from what it touches.
    pub radius: f64,
    /// `None` for a character, and for a body that the engine simulates.
    pub elements: Option<Elements>,
    pub state: ElementState,
    pub forces: HeldForces,
    pub limit: StrainLimit,
    pub limit_state: LimitState,
    /// It has passed its limit at the most substeps, and has not been slack since.
    pub is_overloaded: bool,
    /// What its limit asked for in the last step.
    pub substeps: f64,
    pub shortfall: Option<Diagnostic>,
}

/// Whether the cloth solver makes any of a body's contacts. The engine knows no dominance.
pub(super) fn has_own_contacts(body: &SoftBody) -> bool {
    body.cloth.is_some() || body.properties.dominance != 0.0
}

/// Whether the cloth solver has work with a body even when nothing is near it.
pub(super) fn is_active(body: &SoftBody) -> bool {
    has_own_contacts(body) || body.properties.max_stretch > 0.0
}

impl Member {
    /// What it has been through is kept from the member `before` it, if it is still the same body.
    pub fn new(soft: SoftBodyView, model: &Model, time: f64, before: Option<Member>) -> Member {
        let (body, inverse_masses) = (soft.body(), soft.inverse_masses());
        let lattice = &body.layout.lattice.surface.positions;
        let rest: Vec<DVec3> =
            soft.roots().iter().map(|&root| to_glam(lattice[root as usize])).collect();
        let is_simulated = body.character.is_none();
        let edges = if is_active(body) && is_simulated { soft.edges() } else { Vec::new() };
        let mut shortfall = None;
        let elements = body.cloth.as_ref().filter(|_| is_simulated).map(|cloth| {
            let (keys, material) = (&body.properties, body.properties.material_at(time));
            let shape = RestShape {
                positions: &rest,
                masses: soft.masses(),
                inverse_masses: &inverse_masses,
                triangles: soft.triangles(),
                edges: edges.iter().map(|&(ends, _)| ends).collect(),
            };
            let substeps = model.solver.substeps + keys.solver_iterations as usize;
            let (stiffness, rate) =
                (cloth.stiffness(&material), model.solver.steps_per_second * substeps as f64);
            let elements = Elements::new(&shape, stiffness, &material, keys.tension_only, rate);
            shortfall = warning(body, stiffness, elements.reached());
            elements
        });
        let before = before.filter(|before| before.rest == rest && soft.built() <= before.revision);
        let (surface, state, limit_state, substeps) = match before {
            Some(mut before) => {
                if before.inverse_masses != inverse_masses {
                    before.state.forget_bending();
                }
                (before.surface, before.state, before.limit_state, before.substeps)
            }
            None => (
                Surface::new(soft.triangles(), soft.segments(), &rest),
                ElementState::default(),
                LimitState::default(),
                0.0,
            ),
        };
        Member {
            revision: soft.revision(),
            limit: StrainLimit::new(&edges, &inverse_masses, body.properties.max_stretch),
            // Rigid bodies that are nearer than the margin count as touching, through the cloth too.
            radius: body.layout.particle_radius.max(model.solver.contact_margin),
            rest,
            inverse_masses,
            surface,
            elements,
            state,
            limit_state,
            is_overloaded: false,
            substeps,
            shortfall,
            forces: HeldForces::default(),
        }
    }
}

/// A preset that falls short in stretch alone gets none, since it still hardly stretches.
fn warning(body: &SoftBody, stiffness: Stiffness, shares: Stiffness) -> Option<Diagnostic> {
    let is_rope = body.layout.lattice.is_rope();
    let (key, asked, share, units) = if shares.bending < LEAST_REACHED_SHARE {
        ("bending_stiffness", stiffness.bending, shares.bending, ["N m", "N m²"])
    } else if shares.stretch < LEAST_REACHED_SHARE
        && body.properties.fabric.stretch_stiffness.is_some()
    {
        ("stretch_stiffness", stiffness.stretch, shares.stretch, ["N/m", "N"])
    } else {
        return None;
    };
    let text = format!(
        "`{}` reaches a `{key}` of {:.1e} {}, and not {asked:.1e}",
        body.name,
        asked * share,
        units[usize::from(is_rope)]
    );
    let hint = "use larger cells, or raise `solver_iterations` or `accuracy`";
    Some(Diagnostic::warning(body.span, text).hint(hint))
}
