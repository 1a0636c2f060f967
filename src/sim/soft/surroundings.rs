//! Fields and water on the particles of a soft body.

use super::aero::ParticleDragAndLift;
use crate::math::Vec3;
use crate::model::{Model, Water, WaterSample};
use crate::scene::FieldMode;
use crate::sim::engine::SoftBodyView;
use crate::sim::formulas::{FormulaEvaluator, FormulaInputs};
use crate::sim::surroundings::ActiveField;

/// A particle goes from dry to wet over no less than it falls from rest in this many steps, so that a
/// thin sheet can rest on the surface.
const WETTING_STEPS: f64 = 6.0;
/// The drag on a face that lies along the flow, as a share of that on one across it.
const SKIN_DRAG_SHARE: f64 = 0.02;

/// Adds a field's force on each particle.
pub(super) fn add_field(
    active: &ActiveField,
    (model, soft): (&Model, SoftBodyView),
    evaluator: &mut FormulaEvaluator,
    points: FormulaInputs,
    forces: &mut [Vec3],
) {
    let (samples, masses) = (active.sample(model, evaluator, points), points.masses);
    let gains = match active.field(model).mode {
        FieldMode::Acceleration => masses.to_vec(),
        FieldMode::Force => {
            let total: f64 = masses.iter().sum();
            masses.iter().map(|mass| mass / total).collect()
        }
        FieldMode::Pressure => areas_across(soft, points.positions, |at| samples[at].push),
    };
    for (at, force) in forces.iter_mut().enumerate() {
        *force += samples[at].push * gains[at] + samples[at].drag * masses[at];
    }
}

fn is_closed(soft: SoftBodyView) -> bool {
    soft.volumes()[1] > 0.0
}

/// Each particle's share of the area that the body shows to a flow, given that at the particle.
fn areas_across(soft: SoftBodyView, positions: &[Vec3], flow: impl Fn(usize) -> Vec3) -> Vec<f64> {
    let along = |at: usize| flow(at).try_normalize(0.0).unwrap_or_default();
    let directions: Vec<Vec3> = (0..positions.len()).map(along).collect();
    let mut areas = vec![0.0; positions.len()];
    let is_closed = is_closed(soft);
    // The far side of a closed surface is hidden.
    let shown = |area: f64| if is_closed { (-area).max(0.0) } else { area.abs() };
    for corners in soft.triangles().iter().map(|triangle| triangle.map(|at| at as usize)) {
        let [a, b, c] = corners.map(|at| positions[at]);
        let twice_area = (b - a).cross(&(c - a));
        corners.iter().for_each(|&at| areas[at] += shown(twice_area.dot(&directions[at])) / 6.0);
    }
    let radius = soft.body().layout.particle_radius;
    for ends in soft.segments().iter().map(|segment| segment.map(|at| at as usize)) {
        let length = positions[ends[1]] - positions[ends[0]];
        ends.iter().for_each(|&at| areas[at] += length.cross(&directions[at]).norm() * radius);
    }
    areas
}

/// A soft body in or over the water.
pub(super) struct Immersion<'a> {
    model: &'a Model,
    soft: SoftBodyView<'a>,
    points: FormulaInputs<'a>,
    water: &'a Water,
    samples: Vec<WaterSample>,
    /// The depth over which a particle goes from dry to wet.
    band: f64,
}

impl<'a> Immersion<'a> {
    /// `None` if no water is near. With no `time` the scene is settling.
    pub fn of(
        (model, soft): (&'a Model, SoftBodyView<'a>),
        points: FormulaInputs<'a>,
        time: Option<f64>,
    ) -> Option<Immersion<'a>> {
        let (environment, layout) = (&model.environment, &soft.body().layout);
        let water =
            points.positions.iter().find_map(|&at| environment.water_at(at, layout.spacing))?;
        let sample = |&point: &Vec3| match water.reaches(point, f64::INFINITY) {
            true => water.sample(point, time),
            false => WaterSample { depth: -1e3 * layout.spacing, ..WaterSample::default() },
        };
        let fall = water.gravity * (WETTING_STEPS / model.solver.steps_per_second).powi(2) / 2.0;
        let thickness = if is_closed(soft) { 0.0 } else { 2.0 * layout.particle_radius };
        let band = fall.max(thickness).max(1e-6);
        let samples = points.positions.iter().map(sample).collect();
        Some(Immersion { model, soft, points, water, samples, band })
    }

    /// From 0 to 1.
    pub fn wetness(&self, particle: usize) -> f64 {
        (0.5 + self.samples[particle].depth / self.band).clamp(0.0, 1.0)
    }

    pub fn loads(&self) -> Vec<ParticleDragAndLift> {
        let Immersion { model, soft, points, water, ref samples, band } = *self;
        let (seconds, spacing) = (1.0 / model.solver.steps_per_second, soft.body().layout.spacing);
        let relative = |at: usize| samples[at].velocity - points.velocities[at];
        let across = areas_across(soft, points.positions, relative);
        // Both ways along each axis, so that every face counts.
        let along = [0, 1, 2].map(|axis| {
            let [a, b] = [1.0, -1.0]
                .map(|sign| areas_across(soft, points.positions, |_| Vec3::ith(axis, sign)));
            Vec::from_iter(a.into_iter().zip(b).map(|(a, b)| (a + b) / 2.0))
        });
        let is_closed = is_closed(soft);
        let volumes = if is_closed { self.enclosed_volumes() } else { self.sheet_volumes() };
        let beam = if is_closed { libm::cbrt(soft.volumes()[1]) } else { spacing };
        let all_wet =
            (0..samples.len()).map(|at| self.wetness(at)).sum::<f64>() / samples.len() as f64;
        let drag = water.coefficients.drag_of(false);
        // Buoyancy may change a particle's speed by this much in a step: half that of a wave one cell long.
        let brisk = (water.gravity * spacing).sqrt().max(1e-6) / 2.0;
        let load = |at: usize| {
            let (wet, buoyancy) = (self.wetness(at), water.buoyancy(&samples[at]) * volumes[at]);
            let size = along[0][at] + along[1][at] + along[2][at];
            let resistance = 0.5 * water.density * drag * relative(at).norm()
                + water.wave_damping(beam, samples[at].depth, all_wet);
            let damping = |area: f64| wet * resistance * (area + SKIN_DRAG_SHARE * size);
            let stiffness = match is_closed {
                _ if volumes[at] == 0.0 => 0.0,
                true => 2.0 * water.density * water.gravity * along[model.up.index()][at],
                false => buoyancy.norm() / (wet * band),
            };
            ParticleDragAndLift {
                force: buoyancy + relative(at) * damping(across[at]),
                rate: (2.0 * damping(size.max(across[at]))
                    + 2.0 * stiffness * seconds
                    + buoyancy.norm() / brisk)
                    / points.masses[at],
            }
        };
        (0..samples.len()).map(load).collect()
    }

    /// The volume that its surface encloses under water, shared by mass among the particles that are
    /// in or near the water. Pressure on the surface alone would crush what is meant to be incompressible.
    fn enclosed_volumes(&self) -> Vec<f64> {
        let (positions, up) = (self.points.positions, self.model.up.vector());
        let column = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|at| positions[at as usize]);
            let depths = triangle.map(|at| self.samples[at as usize].depth);
            (b - a).cross(&(c - a)).dot(&up) / -2.0 * mean_positive(depths)
        };
        let volume = self.soft.triangles().iter().map(column).sum::<f64>();
        let volume = volume.min(self.soft.volumes()[0]).max(0.0);
        // What barely dips in is lifted where it does, or it would not right itself.
        let draft = self.samples.iter().map(|sample| sample.depth).fold(1e-9, f64::max);
        let spacing = self.soft.body().layout.spacing.min(2.0 * draft);
        let weight = |(sample, mass): (&WaterSample, &f64)| {
            mass * (0.5 + sample.depth / spacing).clamp(0.0, 1.0)
        };
        let weights: Vec<f64> = self.samples.iter().zip(self.points.masses).map(weight).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|weight| volume * (weight / total)).collect()
    }

    /// What each particle of a sheet or a rope displaces. It is as thick as it collides.
    fn sheet_volumes(&self) -> Vec<f64> {
        let layout = &self.soft.body().layout;
        let (radius, (measure, dimension)) = (layout.particle_radius, layout.lattice.measure());
        let section =
            if dimension == 0 { std::f64::consts::PI * radius * radius } else { 2.0 * radius };
        let each = measure * section / self.points.masses.iter().sum::<f64>();
        self.points
            .masses
            .iter()
            .enumerate()
            .map(|(at, mass)| each * mass * self.wetness(at))
            .collect()
    }
}

/// The mean over a triangle of what is linear between its corners, with all below 0 taken as 0.
fn mean_positive(mut corners: [f64; 3]) -> f64 {
    corners.sort_by(f64::total_cmp);
    let ([low, middle, high], mean) = (corners, corners.iter().sum::<f64>() / 3.0);
    match corners {
        _ if low >= 0.0 => mean,
        _ if high <= 0.0 => 0.0,
        _ if middle <= 0.0 => high.powi(3) / (3.0 * (high - low) * (high - middle)),
        _ => mean - low.powi(3) / (3.0 * (high - low) * (middle - low)),
    }
}
