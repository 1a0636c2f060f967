//! The impulses that meet a set of velocity constraints together.
//!
//! It is projected Gauss-Seidel, with the nonsmooth nonlinear conjugate gradient step of
//! Silcowitz-Hansen, Niebe and Erleben (2010) between sweeps. Without that step, a heavy body on a
//! light one takes as many sweeps as it is times heavier.

use rapier3d::parry::glamx::{DMat3, DVec3};

#[derive(Default)]
pub(super) struct ImpulseSolver {
    pub bodies: Vec<SolverBody>,
    pub rows: Vec<ConstraintRow>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SolverBody {
    pub inverse_mass: f64,
    pub inverse_inertia: DMat3,
    /// What the impulses have added to its velocity and its angular velocity.
    pub change: [DVec3; 2],
    /// The same for the conjugate direction, and as the last sweep began.
    direction: [DVec3; 2],
    before: [DVec3; 2],
}

/// One direction in which two bodies may push each other. A positive impulse raises its speed.
#[derive(Clone, Copy)]
pub(super) struct ConstraintRow {
    bodies: [usize; 2],
    /// What a unit impulse gives the second body, and about each centre of mass. The first gets the opposite.
    linear: DVec3,
    angular: [DVec3; 2],
    /// The angular velocities that come of that.
    spin: [DVec3; 2],
    /// The speed that a unit impulse adds, and its inverse.
    mobility: f64,
    mass: f64,
    /// Before any impulse.
    pub speed: f64,
    pub impulse: f64,
    pub bound: ImpulseBounds,
    direction: f64,
    before: f64,
}

#[derive(Clone, Copy)]
pub(super) enum ImpulseBounds {
    Range([f64; 2]),
    /// This row and the next are together within the coefficient times the impulse of the one before.
    Friction(f64),
    /// That next row.
    Paired,
}

/// The impulses and what they did, to go back to.
pub(super) struct SolverSnapshot {
    rows: Vec<[f64; 2]>,
    changes: Vec<[DVec3; 2]>,
}

impl SolverBody {
    pub fn new(inverse_mass: f64, inverse_inertia: DMat3) -> SolverBody {
        SolverBody { inverse_mass, inverse_inertia, ..SolverBody::default() }
    }
}

impl ImpulseSolver {
    pub fn row(
        &self,
        bodies: [usize; 2],
        linear: DVec3,
        angular: [DVec3; 2],
        speed: f64,
        bound: ImpulseBounds,
    ) -> ConstraintRow {
        let spin = [0, 1].map(|end| self.bodies[bodies[end]].inverse_inertia * angular[end]);
        let mut row = ConstraintRow {
            bodies,
            linear,
            angular,
            spin,
            mobility: 0.0,
            mass: 0.0,
            speed,
            impulse: 0.0,
            bound,
            direction: 0.0,
            before: 0.0,
        };
        row.mobility = self.coupling(&row, &row);
        row.mass = if row.mobility > 0.0 { 1.0 / row.mobility } else { 0.0 };
        row
    }

    /// The speed that a unit impulse of one row adds to another between the same bodies.
    pub fn coupling(&self, a: &ConstraintRow, b: &ConstraintRow) -> f64 {
        let inverse_mass =
            self.bodies[a.bodies[0]].inverse_mass + self.bodies[a.bodies[1]].inverse_mass;
        a.linear.dot(b.linear) * inverse_mass
            + a.angular[0].dot(b.spin[0])
            + a.angular[1].dot(b.spin[1])
    }

    /// A normal and its two tangents. Both of those take the same step, so that friction ends up
    /// straight against the sliding.
    pub fn add_contact(
        &mut self,
        [normal, mut first, mut second]: [ConstraintRow; 3],
        friction: f64,
    ) {
        self.rows.push(normal);
        if friction > 0.0 {
            let mobility =
                first.mobility.max(second.mobility) + self.coupling(&first, &second).abs();
            for (row, bound) in [
                (&mut first, ImpulseBounds::Friction(friction)),
                (&mut second, ImpulseBounds::Paired),
            ] {
                (row.mobility, row.mass, row.bound) = (mobility, 1.0 / mobility, bound);
            }
            self.rows.extend([first, second]);
        }
    }

    #[inline(always)]
    pub fn speed(&self, row: &ConstraintRow) -> f64 {
        let (a, b) = (&self.bodies[row.bodies[0]].change, &self.bodies[row.bodies[1]].change);
        row.speed + row.linear.dot(b[0] - a[0]) + row.angular[1].dot(b[1])
            - row.angular[0].dot(a[1])
    }

    /// Gives the size of the step, as an energy and as a speed.
    #[inline(always)]
    fn set(&mut self, at: usize, impulse: f64) -> [f64; 2] {
        let row = &mut self.rows[at];
        let step = impulse - std::mem::replace(&mut row.impulse, impulse);
        for (end, step) in [(0, -step), (1, step)] {
            let body = &mut self.bodies[row.bodies[end]];
            body.change[0] += row.linear * (step * body.inverse_mass);
            body.change[1] += row.spin[end] * step;
        }
        [step * step * row.mobility, step.abs() * row.mobility]
    }

    fn sweep(&mut self) -> [f64; 2] {
        let (mut energy, mut speed) = (0.0, 0.0);
        let mut note = |step: [f64; 2]| {
            (energy, speed) = (energy + step[0], if step[1] > speed { step[1] } else { speed })
        };
        for at in 0..self.rows.len() {
            let wanted = |row: &ConstraintRow| row.impulse - self.speed(row) * row.mass;
            match self.rows[at].bound {
                ImpulseBounds::Range([low, high]) => {
                    let impulse = wanted(&self.rows[at]).max(low).min(high);
                    if impulse != self.rows[at].impulse {
                        note(self.set(at, impulse));
                    }
                }
                ImpulseBounds::Friction(coefficient) => {
                    let most = coefficient * self.rows[at - 1].impulse.max(0.0);
                    if most == 0.0
                        && self.rows[at].impulse == 0.0
                        && self.rows[at + 1].impulse == 0.0
                    {
                        continue;
                    }
                    let (x, y) = (wanted(&self.rows[at]), wanted(&self.rows[at + 1]));
                    let square = x * x + y * y;
                    let share = if square > most * most { most / square.sqrt() } else { 1.0 };
                    note(self.set(at, x * share));
                    note(self.set(at + 1, y * share));
                }
                ImpulseBounds::Paired => {}
            }
        }
        [energy, speed]
    }

    /// Until a sweep changes no speed by more than `tolerance`.
    pub fn solve(&mut self, tolerance: f64, most_sweeps: usize) {
        let mut last = 0.0;
        for sweep in 1..=most_sweeps {
            self.rows.iter_mut().for_each(|row| row.before = row.impulse);
            self.bodies.iter_mut().for_each(|body| body.before = body.change);
            let [size, speed] = self.sweep();
            if speed <= tolerance || sweep == most_sweeps {
                break;
            }
            // Fletcher and Reeves's share of the last direction, or a fresh start if the step grew.
            let share = if size < last { size / last } else { 0.0 };
            last = size;
            for row in &mut self.rows {
                row.impulse += share * row.direction;
                row.direction = row.impulse - row.before;
            }
            for SolverBody { change, direction, before, .. } in &mut self.bodies {
                for part in 0..2 {
                    change[part] += direction[part] * share;
                    direction[part] = change[part] - before[part];
                }
            }
        }
    }

    /// Sets a row's impulse, and keeps it from falling below that.
    pub fn raise(&mut self, at: usize, impulse: f64) {
        self.set(at, impulse);
        self.rows[at].bound = ImpulseBounds::Range([impulse, f64::INFINITY]);
    }

    pub fn snapshot(&self) -> SolverSnapshot {
        let rows = self.rows.iter().map(|row| [row.impulse, self.speed(row)]).collect();
        SolverSnapshot { rows, changes: self.bodies.iter().map(|body| body.change).collect() }
    }

    pub fn untouched(&self) -> SolverSnapshot {
        let rows = self.rows.iter().map(|row| [0.0, row.speed]).collect();
        SolverSnapshot { rows, changes: vec![[DVec3::ZERO; 2]; self.bodies.len()] }
    }

    /// Goes back toward `earlier` as far as it takes to add no kinetic energy, beyond the work of
    /// kinematic bodies. That energy is each impulse times the mean of its speed before and after.
    pub fn remove_energy_gain(&mut self, earlier: &SolverSnapshot) {
        let mut terms = [0.0; 3];
        for (row, &[impulse, speed]) in self.rows.iter().zip(&earlier.rows) {
            let (more, mean, faster) =
                (row.impulse - impulse, row.speed + speed, self.speed(row) - speed);
            terms = [
                terms[0] + impulse * mean,
                terms[1] + impulse * faster + more * mean,
                terms[2] + more * faster,
            ];
        }
        let [constant, linear, square] = terms;
        if constant + linear + square <= 0.0 {
            return;
        }
        let root = (linear * linear - 4.0 * square * constant.min(0.0)).sqrt();
        let share =
            if square > 0.0 { ((root - linear) / (2.0 * square)).clamp(0.0, 1.0) } else { 0.0 };
        for (row, &[impulse, _]) in self.rows.iter_mut().zip(&earlier.rows) {
            row.impulse = impulse + (row.impulse - impulse) * share;
        }
        for (body, change) in self.bodies.iter_mut().zip(&earlier.changes) {
            body.change = [0, 1].map(|part| change[part].lerp(body.change[part], share));
        }
    }
}
