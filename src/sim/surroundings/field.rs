//! The fields that act in a step, and their pushes at points.

use std::ops::Range;

use crate::expr::formula::Moment;
use crate::math::Vec3;
use crate::model::{Field, FieldShape, Model};
use crate::scene::Trs;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs};

/// A blow this near to the end of a step, in seconds, belongs to the next.
const SAME_TIME: f64 = 1e-9;

/// What events last said of each field. It overrules `enabled`.
pub(in crate::sim) struct FieldSwitches(Vec<Option<Switch>>);

#[derive(Clone, Copy)]
struct Switch {
    is_on: bool,
    /// When it was switched on, which an explosion's `time` counts from.
    since: f64,
}

/// A field through one step.
#[derive(Clone, Copy)]
pub(in crate::sim) struct ActiveField {
    /// Its index in the model.
    pub index: usize,
    frame: Trs,
    /// These two are means over the step.
    strength: f64,
    drag: f64,
    moment: Moment,
}

/// What a field does at one point.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct FieldSample {
    /// In the unit of the field's mode.
    pub push: Vec3,
    /// An acceleration, whatever the mode.
    pub drag: Vec3,
}

impl FieldSwitches {
    pub fn new(model: &Model) -> FieldSwitches {
        FieldSwitches(vec![None; model.environment.fields.len()])
    }

    pub fn switch(&mut self, model: &Model, field: usize, is_on: bool, time: f64) {
        let written =
            || Switch { is_on: model.environment.fields[field].enabled.at(time), since: 0.0 };
        let old = self.0[field].unwrap_or_else(written);
        self.0[field] = Some(Switch { is_on, since: if old.is_on { old.since } else { time } });
    }

    /// Those that do anything in the step of that `index`, which covers the times in `span`.
    pub fn active(&self, model: &Model, index: u64, span: &Range<f64>) -> Vec<ActiveField> {
        let time = (span.start + span.end) / 2.0;
        let moment = Moment { time, step: index, ..Moment::default() };
        let active = |(index, (field, switch)): (usize, (&Field, &Option<Switch>))| {
            let [strength, drag] = means(field, *switch, span);
            (strength != 0.0 || drag != 0.0).then(|| ActiveField {
                index,
                frame: field.frame.at(time),
                strength,
                drag,
                moment,
            })
        };
        model.environment.fields.iter().zip(&self.0).enumerate().filter_map(active).collect()
    }
}

/// Of its strength and its drag over a step. Taking means makes each impulse right at any rate of steps.
fn means(field: &Field, switch: Option<Switch>, span: &Range<f64>) -> [f64; 2] {
    let is_on = |time: f64| switch.map_or_else(|| field.enabled.at(time), |switch| switch.is_on);
    let FieldShape::Explosion { time, duration } = field.shape else {
        let samples = field.samples(span).into_iter().filter(|&(time, _)| is_on(time));
        return samples.fold([0.0; 2], |[strength, drag], (time, weight)| {
            [strength + field.strength.at(time) * weight, drag + field.drag * weight]
        });
    };
    let start = time + switch.map_or(0.0, |switch| switch.since);
    let spent = |time: f64| match time - start {
        since if since <= SAME_TIME => 0.0,
        since => (since / duration).min(1.0),
    };
    let time = ((span.start + span.end) / 2.0).clamp(start, start + duration);
    let share = if is_on(time) { spent(span.end) - spent(span.start) } else { 0.0 };
    [field.strength.at(time) * share / (span.end - span.start), 0.0]
}

impl ActiveField {
    pub fn field<'a>(&self, model: &'a Model) -> &'a Field {
        &model.environment.fields[self.index]
    }

    /// Whether it can act within `reach` of a point.
    pub fn may_reach(&self, model: &Model, point: Vec3, reach: f64) -> bool {
        let field = self.field(model);
        let offset = self.frame.pose.inverse_transform_point(&point.into()).coords;
        from_middle(model, field, offset).norm() - reach <= field.radius * self.frame.scale.amax()
    }

    pub fn sample(
        &self,
        model: &Model,
        evaluator: &mut FormulaEvaluator,
        points: FormulaInputs,
    ) -> Vec<FieldSample> {
        let (field, Trs { pose, scale }) = (self.field(model), self.frame);
        let axes = pose.rotation.to_rotation_matrix().into_inner();
        let own = |position: &Vec3| {
            axes.tr_mul(&(position - pose.translation.vector)).component_div(&scale)
        };
        let positions: Vec<Vec3> = points.positions.iter().map(own).collect();
        let directions = match &field.shape {
            FieldShape::Formula(tape) => {
                let velocities = Vec::from_iter(points.velocities.iter().map(|it| axes.tr_mul(it)));
                let own =
                    FormulaInputs { positions: &positions, velocities: &velocities, ..points };
                evaluator.sum(tape, &[0, 1, 2].map(Some), self.moment, own)
            }
            _ => positions.iter().map(|&at| direction(model, field, at, scale)).collect(),
        };
        let each = |((&position, direction), velocity): ((&Vec3, Vec3), &Vec3)| {
            let weight = field.weight(position, from_middle(model, field, position).norm());
            if weight == 0.0 {
                return FieldSample::default();
            }
            let mut push = direction * (self.strength * weight);
            if field.turbulence > 0.0 {
                let gust =
                    super::wind::gust(&field.gust_origins, position / field.turbulence_scale);
                push += gust * (field.turbulence * push.norm());
            }
            // It may stop a point within a step, and no more.
            let rate = (self.drag * weight).min(model.solver.steps_per_second);
            FieldSample { push: axes * push, drag: velocity * -rate }
        };
        positions.iter().zip(directions).zip(points.velocities).map(each).collect()
    }
}

/// To a point of a field's frame, from its origin or, for a vortex, from its axis.
fn from_middle(model: &Model, field: &Field, mut point: Vec3) -> Vec3 {
    if matches!(field.shape, FieldShape::Vortex { .. }) {
        point[model.up.index()] = 0.0;
    }
    point
}

/// For a field that is no formula.
fn direction(model: &Model, field: &Field, point: Vec3, scale: Vec3) -> Vec3 {
    let offset = from_middle(model, field, point);
    let outward = offset.component_mul(&scale).try_normalize(1e-12).unwrap_or_default();
    // As in Rankine's vortex, and inside a planet.
    let faded = outward * (offset.norm() / field.core_radius).min(1.0);
    match field.shape {
        FieldShape::Vortex { inflow, updraft } => {
            let up = model.up.vector();
            up.cross(&faded) - faded * inflow + up * updraft
        }
        FieldShape::Attractor => -faded,
        FieldShape::Explosion { .. } | FieldShape::Formula(_) => outward,
    }
}
