//! The `aero` of rigid bodies and particles.

use crate::diag::{Diagnostic, Findings, Spanned};
use crate::scene::{Aero, AeroModel};

/// How a fluid pushes on a rigid shape or a particle.
#[derive(Clone, Copy, Debug)]
pub struct Aerodynamics {
    /// `None` leaves it to the shape.
    pub drag: Option<f64>,
    pub lift: f64,
}

impl Aerodynamics {
    /// A plate's lift coefficient is then sin 2α. Andersen, Pesavento and Wang (2005) fit 1.2 sin 2α to
    /// plates of endless span, and a short span gives less.
    pub const USUAL_LIFT: f64 = 2.0;
    /// That of a smooth ball, at Reynolds numbers from about 1000 to 200,000.
    const BALL_DRAG: f64 = 0.47;

    pub fn drag_of(&self, is_ball: bool) -> f64 {
        self.drag.unwrap_or(if is_ball { Aerodynamics::BALL_DRAG } else { 1.0 })
    }
}

pub(super) fn of_body(aero: &Spanned<Aero>, findings: &mut Findings) -> Aerodynamics {
    let Aero { model, drag, lift, anchor_hardness } = &aero.value;
    if let Some(written) = anchor_hardness {
        let error = Diagnostic::error(written.origin, "`kAHR` is not the density of air");
        findings.push(error.hint("use the setting `air_density`"));
    }
    if *model == AeroModel::OneSided {
        let text = "`one_sided` has no effect, since this is not a soft body";
        findings.push(Diagnostic::warning(aero.origin, text).hint("remove `model`"));
    }
    let written = |key: &Spanned<f64>| (!key.origin.is_default()).then_some(key.value);
    let lift = written(lift).unwrap_or(Aerodynamics::USUAL_LIFT);
    Aerodynamics {
        drag: written(drag),
        lift: if *model == AeroModel::TwoSided { 0.0 } else { lift },
    }
}

pub(super) fn of_particles(aero: &Spanned<Aero>, findings: &mut Findings) -> Aerodynamics {
    if !aero.lift.origin.is_default() && *aero.lift > 0.0 {
        let text = "`lift` has no effect on particles, which are balls that do not spin";
        findings.push(Diagnostic::warning(aero.lift.origin, text).hint("remove it"));
    }
    of_body(aero, findings)
}
