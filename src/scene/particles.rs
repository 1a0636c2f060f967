//! `type: particles`.

use super::formula::{
    FormulaAt, FormulaForce, FullScope, IndexScope, PositionScope, ThreeFormulas,
};
use super::{Aero, Event, Finish, Labels, Layers};
use crate::property::{
    Color, Flag, Fraction, Length, Located, NonNegative, Positive, Real, Whole, properties,
};

properties! {
    /// When particles are born. The births are spread evenly from `start` to `end`, in the order of
    /// the index `i`.
    pub struct Emission {
        /// When the first particle is born, in seconds. By default at 0, or as the `warmup` begins.
        start: Option<NonNegative>;
        /// When births end, in seconds. By default at `start`.
        end: Option<Located<NonNegative>>;
    }
}

properties! {
    /// Point masses that move under formula forces, integrated by velocity Verlet. They never
    /// collide with each other.
    pub struct Particles with (finish: Finish, labels: Labels, layers: Layers) {
        /// The number of particles.
        number: Located<Whole<0, 100_000_000>> = 1;
        /// The starting position of each particle. A component may be a formula of `i`, `n` and
        /// `random()`.
        position: ThreeFormulas<IndexScope> = [0, 0, 0];
        /// The starting velocity of each particle, in units/s. A formula here may also use `x`, `y`
        /// and `z`.
        velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// The mass of each particle in kg, or a formula for it.
        mass: Located<FormulaAt<PositionScope>> = 1;
        /// Forces on each particle, as `[{vec: [FX, FY, FZ]}]`. They are summed.
        forces: Vec<FormulaForce> = [];
        /// A formula for an additional force along X.
        fx: Option<Located<FormulaAt<FullScope>>>;
        /// A formula for an additional force along Y.
        fy: Option<Located<FormulaAt<FullScope>>>;
        /// A formula for an additional force along Z.
        fz: Option<Located<FormulaAt<FullScope>>>;
        /// Three formulas for an offset from free flight. A particle's position is then start +
        /// trajectory + velocity × age + gravity × age² / 2. The particles become massless, and
        /// collide with no body.
        trajectory: Option<Located<ThreeFormulas<FullScope>>>;
        /// Three formulas for a velocity field, in units/s, which carries the particles along in
        /// addition to their free flight. Like `trajectory`, it makes the particles massless.
        flow: Option<Located<ThreeFormulas<FullScope>>>;
        /// Makes air and wind act on each particle, as on a sphere of its `radius`.
        #[since = 2]
        aero: Option<Located<Aero>>;
        /// When the particles are born. By default all at the start.
        emit: Emission = {};
        /// How long each particle lives, in seconds. By default for ever.
        lifetime: Option<Positive>;
        /// Adds a ground plane at height 0 for these particles. It treats them as points, uses
        /// their `friction`, and does not make them bounce.
        ground: Flag = false;
        /// Whether the ground's friction brings a particle to a dead stop. With `false`, a particle
        /// jitters around its resting place, as in the first version of the Particle Simulator.
        stops_dead: Flag = true;
        /// Actions to run for each particle when a condition on it becomes true.
        events: Vec<Event> = [];
        /// Multiplies the gravity that acts on them.
        gravity_scale: Real = 1;
        /// Whether the particles collide with geometry and soft bodies. A dynamic body that they
        /// hit receives the opposite impulse.
        collide: Located<Flag> = true;
        /// Their friction coefficient. By default the scene's.
        friction: Option<NonNegative>;
        /// Their bounciness. By default the scene's.
        restitution: Option<Fraction>;
        /// The radius of each particle, for rendering and for collisions.
        radius: Length<Positive> = 0.05;
        /// Their colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name.
        color: Color = [1, 0.55, 0.1];
        /// How metallic they are.
        #[since = 2]
        metallic: Fraction = 0;
        /// How rough they are. By default 0.6, or 0 with `transmission`.
        #[since = 2]
        roughness: Option<Fraction>;
    }
}
