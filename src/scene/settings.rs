//! Settings: the top-level keys that are not mutables or variables.

use super::outcome::{Outcome, Twins};
use super::solver::Rate;
use super::track::NumberOrTrack;
use super::{Accuracy, Gltf, Labelling, Overlays, Render, SolverSettings};
use crate::format::Format;
use crate::property::{
    Dictionary, Flag, Form, Fraction, Kind, LanguageVersion, Length, Located, NonNegative,
    OneOrMany, Positive, Range, Reader, Real, Screen, Splits, Text, Vector, Whole, keywords,
    numbers, properties,
};
use crate::yaml::Node;

numbers! {
    FrameRate: Range::new(0.001, 100_000.0);
    TimeScale: Range::new(0.001, 1000.0);
}

keywords! {
    /// How the coefficients of two touching things make one.
    pub enum Combine {
        Average = "average",
        Multiply = "multiply",
        Min = "min",
        Max = "max",
    }
}

impl Combine {
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Combine::Average => (a + b) / 2.0,
            Combine::Multiply => a * b,
            Combine::Min => a.min(b),
            Combine::Max => a.max(b),
        }
    }
}

keywords! {
    /// What a formula that does not parse amounts to.
    pub enum OnFormulaError {
        Error = "error",
        Zero = "zero",
    }
}

properties! {
    /// The limits that a variant must satisfy.
    pub struct Require {
        /// The deepest that two bodies may overlap in any frame.
        max_overlap: Option<Located<Length<NonNegative>>>;
        /// The top speed of any rigid or soft body in any frame, in units/s.
        max_speed: Option<Located<Length<NonNegative>>>;
        /// The most that an edge of a soft body may stretch, as a fraction of its rest length.
        max_stretch: Option<Located<NonNegative>>;
        /// The greatest unexplained rise in the energy of rigid bodies, in kg unit²/s².
        #[since = 2]
        energy_gain | max_energy_gain: Option<Located<Length<Length<NonNegative>>>>;
        /// The most edges of soft bodies that may pass through a soft body's triangle in any frame.
        #[since = 2]
        crossings | max_crossings: Option<Located<Whole<0, { u32::MAX as u64 }>>>;
        /// The deepest that a soft body may be inside a rigid one in any frame.
        #[since = 2]
        max_soft_depth: Option<Located<Length<NonNegative>>>;
        /// Everything must be at rest when the clip ends.
        at_rest: Located<Flag> = false;
        /// No body may have fallen out of the scene.
        none_fallen: Located<Flag> = false;
        /// For each named outcome, whether it must happen or must not. `"$[variant] % 2 == 0"`
        /// makes it happen in every second variant.
        #[since = 2]
        outcomes: Dictionary<Located<Flag>> = {};
        /// The most attempts at a variant, each with new random values. The variant fails if every
        /// attempt is rejected. By default 10, or 200 with `outcomes`.
        tries: Option<Whole<1, 10_000>>;
    }
}

impl Require {
    pub fn most_tries(&self) -> u64 {
        // An outcome that one draw in twelve has is then missed by one variant in 30 million.
        self.tries.unwrap_or(if self.outcomes.is_empty() { 10 } else { 200 })
    }
}

properties! {
    /// What a resolved scene records about the variant that it came from.
    pub struct Provenance {}
    checked {
        /// The index that the variant had, so that `random()` in formulas gives the same values
        /// again.
        variant: Whole<0, { u64::MAX }> = 0;
        /// How many attempts at the variant `require` rejected before this one.
        redraws: Whole<0, { u64::MAX }> = 0;
        /// The keys that macros referred to, so that they still count as variables.
        variables: Vec<Text> = [];
    }
}

properties! {
/// Settings for the whole scene.
pub struct Settings with (screen: Screen, labelling: Labelling) {
    /// How many variants `bake` makes.
    variants | num_frames: Whole<1, 1_000_000_000> = 1;
    /// The length of the clip in seconds.
    simulation_time | inter_frame_time: Located<NonNegative> = 5, iro 0;
    /// The longest time, in seconds, for which the scene runs under gravity alone to come to rest.
    /// Settling comes before any `warmup` and the first frame. The report says whether the scene
    /// came to rest.
    settle: Located<NonNegative> = 0;
    /// Ends the clip early once everything is at rest and no keyframe, particle birth, spawn or
    /// explosion is still to come.
    until_rest: Flag = false;
    /// Limits on a variant's quality. A variant that fails them is tried again with new random
    /// values.
    require: Option<Require>;
    /// Named conditions to detect in each variant, as in `{hit: {touch: [ball, goal]}}`.
    #[since = 2]
    outcomes: Dictionary<Outcome> = {};
    /// Named counterfactual copies of each variant, as in
    /// `{heavy: {ball/mass: 5}, gone: {domino_2: null}}`. A twin changes only the listed values,
    /// and keeps the variant's other random values. Paths are written as for `--set`.
    #[since = 2]
    twins: Twins = {};
    /// The fraction of the variants in each split, as in `{train: 0.8, val: 0.1, test: 0.1}`. The
    /// macro `$[split]` gives the name of a variant's split.
    #[since = 2]
    splits: Option<Splits>;
    /// Seconds simulated before the first frame, with forces and wind on and every track at its
    /// first value. In formulas, `t` is negative during the warm-up.
    warmup: Located<NonNegative> = 0;
    /// Blends this many seconds at the end of the clip into its start, so that it repeats with no
    /// jump. The arrays are not changed. The loop looks best if `warmup` is at least as long.
    r#loop: Located<NonNegative> = 0;
    /// Frames recorded per second. It may be fractional.
    fps: Located<FrameRate> = 30;
    /// The simulated seconds in a second of playback, so 0.1 is slow motion. It may be a track,
    /// with keyframes in simulated time. It changes the number of frames, but not the motion.
    #[since = 2]
    time_scale: Option<Located<NumberOrTrack<TimeScale>>>;
    /// A preset for the keys of `solver`, which trades speed for accuracy. `draft` is the fastest,
    /// and `exact` is for tall stacks and large mass ratios.
    #[since = 2]
    accuracy: Accuracy = "standard";
    /// Individual solver settings, which override the `accuracy` preset.
    #[since = 2]
    solver: SolverSettings = {};
    /// The same as `steps_per_second` under `solver`.
    steps_per_second: Option<Located<Rate>>;
    /// The strength of gravity in units/s², along `gravity_direction`. If neither key is set, both
    /// come from the PhysicsScene of a stage that has one.
    gravity: Located<Length<NonNegative>> = 9.81, iro 0;
    /// Which way gravity pulls. By default straight down.
    gravity_direction: Option<Located<Vector<Real>>>;
    /// The default friction coefficient of geometry and particles.
    friction: NonNegative = 0.5, iro 1;
    /// The default rolling friction coefficient of geometry.
    #[since = 2]
    rolling_friction: NonNegative = 0;
    /// The default spinning friction coefficient of geometry.
    #[since = 2]
    spinning_friction: NonNegative = 0;
    /// The default restitution (bounciness) of geometry and particles.
    restitution: Fraction = 0;
    /// The default rate, in 1/s, at which a rigid body's velocity decays.
    linear_damping: NonNegative = 0;
    /// The default rate, in 1/s, at which a rigid body's angular velocity decays.
    angular_damping: NonNegative = 0;
    /// How the friction coefficients of two bodies in contact are combined.
    friction_combine: Combine = "average";
    /// How the restitution coefficients of two bodies in contact are combined.
    restitution_combine: Combine = "average";
    /// The top speed, in units/s, at which overlapping bodies are pushed apart.
    max_depenetration_velocity: Length<Positive> = 3;
    /// The density of air in kg/m³, for everything that has `aero`.
    air_density: NonNegative = 1.2;
    /// What happens if a formula does not parse. With `zero` the formula counts as 0, and you get a
    /// warning.
    on_formula_error: OnFormulaError = "error";
    /// Force arrows, trails and axes to bake into the glTF and USD, and to show in a preview.
    overlays: Overlays = {};
    /// The files to write for each variant.
    outputs: Located<OneOrMany<Format>> = ["glb"];
    /// Where `bake` writes when it is given no `-o`. A relative path is relative to the file that
    /// contains it.
    output_path: Option<Located<Text>>;
    /// The mutables to export to glTF, USD, Alembic and `vat`. By default all are exported. The
    /// others are still simulated, and appear in the arrays and the pictures. The name of an entry
    /// with `count` means every copy.
    #[since = 2]
    export_only: Option<OneOrMany<Located<Text>>>;
    /// Options that make glTF files smaller.
    gltf: Gltf = {};
    /// The settings for rendering images.
    render: Render = {};
    /// Written by `simkiln resolve`. It lets the resolved scene reproduce the variant that it came
    /// from.
    resolved: Option<Provenance>;
}
checked {
    /// The seed of all random values. Zero is an ordinary seed.
    seed: Whole<0, { u64::MAX }> = 0;
    /// The version of the language that the scene is written in, by default 1. If a macro refers
    /// to a key from a later version, that key is treated as your own variable.
    #[since = 2]
    language_version: Option<LanguageVersion>;
    /// The version of IRO that the file was written for. It changes nothing.
    version: Option<Text>;
}
}

impl Kind for Format {
    type Value = Format;

    fn read(node: &Node, reader: &mut Reader) -> Option<Format> {
        let words: Vec<_> = Format::ALL.iter().map(|format| format.names()).collect();
        reader.keyword(node, &words)?.parse().ok()
    }

    fn form() -> Form {
        Form::Keyword(Format::ALL.iter().map(|format| format.names()).collect())
    }
}
