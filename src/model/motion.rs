//! Operators together with the tracks that drive them.

use std::f64::consts::FRAC_1_PI;

use super::Clock;
use crate::diag::{Diagnostic, Findings, Origin};
use crate::scene::{OperatorTrack, Placing, Track, Transform, Trs};

/// A transform through time.
#[derive(Clone, Debug)]
pub struct Motion(pub(super) Vec<Track<Transform>>);

impl Motion {
    /// A track drives the operator of its name. Failing that, one with no suffix drives the first
    /// of its kind. Otherwise it is added: a move outermost, so that it is along the parent's
    /// axes, and anything else innermost, so that it is about the mutable's own origin.
    pub(super) fn new(placing: &Placing, tracks: &[OperatorTrack]) -> Motion {
        let operators = &placing.transform_operators;
        let mut steps: Vec<_> = operators.iter().map(|op| Track::constant(op.transform)).collect();
        let mut moves = Vec::new();
        let same = |a: &str, b: &str| a.eq_ignore_ascii_case(b);
        for track in tracks {
            let by_name = operators.iter().position(|op| same(&op.name, &track.name));
            let by_kind = operators.iter().position(|op| {
                same(op.base, &track.name)
                    && !tracks.iter().any(|other| same(&other.name, &op.name))
            });
            match by_name.or(by_kind) {
                Some(at) => steps[at] = track.track.clone(),
                None if track.base == "translate" => moves.push(track.track.clone()),
                None => steps.push(track.track.clone()),
            }
        }
        moves.append(&mut steps);
        Motion(moves)
    }

    pub(super) fn still(pose: crate::math::Pose) -> Motion {
        Motion(vec![Track::constant(Transform::Matrix(Trs { pose, ..Trs::identity() }))])
    }

    /// The same from where it is at time 0, so that it starts as the identity.
    pub(super) fn since_start(&self) -> Motion {
        let Trs { pose, scale } = self.at(0.0);
        let undone = Transform::Matrix(Trs { pose: pose.inverse(), scale: scale.map(f64::recip) });
        Motion(self.0.iter().cloned().chain([Track::constant(undone)]).collect())
    }

    pub fn at(&self, time: f64) -> Trs {
        Trs::of(self.0.iter().map(|track| track.at(time)))
    }

    /// The times of its keyframes, in no order.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(Track::times)
    }

    /// Those of them at which its pose changes at once.
    pub fn jump_times(&self) -> impl Iterator<Item = f64> {
        // No smooth motion covers a tenth of a millimetre, or of a milliradian, in this time.
        const INSTANT: f64 = 1e-9;
        self.times().filter(|time| {
            let [before, after] =
                [time - INSTANT, time + INSTANT].map(|time| self.at(time).pose.to_homogeneous());
            (after - before).amax() > 1e-4
        })
    }

    pub fn changes_scale(&self) -> bool {
        self.0.iter().any(|track| {
            let first = track.at(f64::MIN).trs().scale;
            track.values().any(|value| (value.trs().scale - first).norm() > 1e-3 * first.norm())
        })
    }
}

pub(super) fn compile(
    placing: &Placing,
    tracks: &[OperatorTrack],
    clock: &Clock,
    findings: &mut Findings,
) -> Motion {
    tracks.iter().for_each(|track| clock.check_track(&track.track, findings));
    check_shear(placing, tracks, findings);
    Motion::new(placing, tracks)
}

/// Warns of operators that shear something that cannot be sheared.
pub(super) fn check_shear(placing: &Placing, tracks: &[OperatorTrack], findings: &mut Findings) {
    let is_uneven = |transform: Transform| matches!(transform, Transform::Affine(trs) if trs.scale.min() != trs.scale.max());
    let operator = placing.transform_operators.iter().find(|op| is_uneven(op.transform));
    let track = || tracks.iter().find(|it| it.track.values().any(is_uneven));
    let at = operator.map(|op| Origin::at(op.span)).or_else(|| Some(track()?.track.last_time));
    let Some(at) = at else { return };
    let motion = Motion::new(placing, tracks);
    let mut times: Vec<f64> = motion.times().collect();
    times.sort_by(f64::total_cmp);
    // A whole turn shears only on its way. No written angle is a right one at this share of it.
    let between = times.windows(2).map(|pair| pair[0] + (pair[1] - pair[0]) * FRAC_1_PI);
    let shears = |time| Trs::with_shear(motion.0.iter().map(|track| track.at(time))).1.is_some();
    if times.iter().copied().chain(between).any(shears) {
        let text = "this uneven scale above a turn gives a shear, which is left out";
        let hint = "list the scale last; only a geometry with no `animation` can be sheared";
        findings.push(Diagnostic::warning(at, text).hint(hint));
    }
}
