//! `type: particles`.

use super::formula::{
    FormulaAt, FormulaForce, FullScope, IndexScope, PositionScope, ThreeFormulas,
};
use super::{Aero, Event, Finish, Labels, Layers};
use crate::property::{
    Color, Flag, Fraction, Length, Located, NonNegative, Positive, Real, Whole, properties,
};

properties! {
    /// Births, spread evenly over a time in the order of `i`.
    pub struct Emission {
        /// When the first particle is born, in seconds. By default at 0, or as the `warmup` begins.
        start: Option<NonNegative>;
        /// When births end, in seconds. By default at `start`.
        end: Option<Located<NonNegative>>;
    }
}

properties! {
    /// Points with mass that move under formulas, by velocity Verlet. They never meet each other.
    pub struct Particles with (finish: Finish, labels: Labels, layers: Layers) {
        /// How many there are.
        number: Located<Whole<0, 100_000_000>> = 1;
        /// Where each starts. A component may be a formula of `i`, `n` and `random()`.
        position: ThreeFormulas<IndexScope> = [0, 0, 0];
        /// The starting velocity of each, in units/s. A formula here may also use `x`, `y` and `z`.
        velocity: ThreeFormulas<PositionScope> = [0, 0, 0];
        /// The mass of each in kg, or a formula for it.
        mass: Located<FormulaAt<PositionScope>> = 1;
        /// Forces on each particle, as `[{vec: [FX, FY, FZ]}]`. They are summed.
        forces: Vec<FormulaForce> = [];
        /// A formula for one more force along X.
        fx: Option<Located<FormulaAt<FullScope>>>;
        /// A formula for one more force along Y.
        fy: Option<Located<FormulaAt<FullScope>>>;
        /// A formula for one more force along Z.
        fz: Option<Located<FormulaAt<FullScope>>>;
        /// Three formulas for an offset from free flight, which makes the particles massless: each is at
        /// its start + trajectory + velocity x age + gravity x age² / 2, and hits no body.
        trajectory: Option<Located<ThreeFormulas<FullScope>>>;
        /// Three formulas for a velocity, in units/s, that carries the particles on top of their free
        /// flight. Like `trajectory`, it makes them massless.
        flow: Option<Located<ThreeFormulas<FullScope>>>;
        /// Makes each feel the air and any wind, as a ball of its `radius`.
        #[since = 2]
        aero: Option<Located<Aero>>;
        /// When they are born. By default all at the start.
        emit: Emission = {};
        /// How long each lives, in seconds. By default for ever.
        lifetime: Option<Positive>;
        /// Stops them as points at height 0, with no bounce and with their own `friction`.
        ground: Flag = false;
        /// Whether the ground's friction brings a particle to a dead stop. Without it one trembles about
        /// its resting place, as in the first version of the Particle Simulator.
        stops_dead: Flag = true;
        /// What happens to each particle when it meets a condition.
        events: Vec<Event> = [];
        /// How much of the scene's gravity they feel.
        gravity_scale: Real = 1;
        /// Whether they hit geometry and soft bodies, and push the moving ones back.
        collide: Located<Flag> = true;
        /// Their friction coefficient. By default the scene's.
        friction: Option<NonNegative>;
        /// Their bounciness. By default the scene's.
        restitution: Option<Fraction>;
        /// The radius that they are drawn and collide with.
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
