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
    /// What a variant's quality must be.
    pub struct Require {
        /// The deepest that two bodies may overlap in any frame.
        max_overlap: Option<Located<Length<NonNegative>>>;
        /// The top speed of any rigid or soft body in any frame, in units/s.
        max_speed: Option<Located<Length<NonNegative>>>;
        /// The most that an edge of a soft body may grow, as a share of its length.
        max_stretch: Option<Located<NonNegative>>;
        /// The most energy that rigid bodies may gain with nothing to account for it, in kg unit²/s².
        #[since = 2]
        energy_gain | max_energy_gain: Option<Located<Length<Length<NonNegative>>>>;
        /// The most edges of soft bodies that may pass through a soft body's triangle in any frame.
        #[since = 2]
        crossings | max_crossings: Option<Located<Whole<0, { u32::MAX as u64 }>>>;
        /// The deepest that a soft body may be inside a rigid one in any frame.
        #[since = 2]
        max_soft_depth: Option<Located<Length<NonNegative>>>;
        /// All must be at rest when the clip ends.
        at_rest: Located<Flag> = false;
        /// Nothing may have fallen off the world.
        none_fallen: Located<Flag> = false;
        /// Whether each of these `outcomes` must happen or must not. `"$[variant] % 2 == 0"` balances one.
        #[since = 2]
        outcomes: Dictionary<Located<Flag>> = {};
        /// How many times a variant may be drawn in all. If every one misses, it fails. By default 10,
        /// or 200 with `outcomes`.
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
    /// What a resolved scene keeps of the one that it came from.
    pub struct Provenance {}
    checked {
        /// The index that the variant had, so that `random()` in formulas repeats.
        variant: Whole<0, { u64::MAX }> = 0;
        /// How many times `require` had it drawn again.
        redraws: Whole<0, { u64::MAX }> = 0;
        /// The keys that macros mentioned, so that they still count as variables.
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
    /// Before the first frame and any `warmup`, up to this many seconds under gravity alone, until
    /// all is at rest. The report says whether that was reached.
    settle: Located<NonNegative> = 0;
    /// Ends the clip early once all is at rest and no keyframe, birth or spawn is still to come.
    until_rest: Flag = false;
    /// Limits on a variant's quality. One that misses them is drawn again.
    require: Option<Require>;
    /// What to watch for, by name, as in `{hit: {touch: [ball, goal]}}`.
    #[since = 2]
    outcomes: Dictionary<Outcome> = {};
    /// Other versions of each variant, by name, with the same draws and only these values changed, as in
    /// `{heavy: {ball/mass: 5}, gone: {domino_2: null}}`. Paths are those of `--set`.
    #[since = 2]
    twins: Twins = {};
    /// The share of the variants that each split gets, as in `{train: 0.8, val: 0.1, test: 0.1}`.
    /// `$[split]` is a variant's own.
    #[since = 2]
    splits: Option<Splits>;
    /// Seconds simulated before the first frame, with forces and wind on and every track at its
    /// first value. To formulas, `t` is negative then.
    warmup: Located<NonNegative> = 0;
    /// Blends this many seconds at the end of the clip into its start, so that it repeats with no
    /// jump. The arrays stay as they were simulated. It looks best with as long a `warmup`.
    r#loop: Located<NonNegative> = 0;
    /// Frames recorded in a second. It may be fractional.
    fps: Located<FrameRate> = 30;
    /// The simulated seconds in a second of playback, so 0.1 is slow motion. It may be a track, whose
    /// times are simulated ones. The motion stays the same, and the clip gets more frames or fewer.
    #[since = 2]
    time_scale: Option<Located<NumberOrTrack<TimeScale>>>;
    /// How finely the motion is worked out. `draft` is the quickest, and `exact` is for tall stacks
    /// and large ratios of mass. Each is a preset for the keys of `solver`.
    #[since = 2]
    accuracy: Accuracy = "standard";
    /// The solver's settings one by one, in place of those that `accuracy` gives.
    #[since = 2]
    solver: SolverSettings = {};
    /// The same as `steps_per_second` under `solver`.
    steps_per_second: Option<Located<Rate>>;
    /// The strength of gravity in units/s², along `gravity_direction`. If neither is written, a
    /// stage with a PhysicsScene gives both.
    gravity: Located<Length<NonNegative>> = 9.81, iro 0;
    /// Which way gravity pulls. By default straight down.
    gravity_direction: Option<Located<Vector<Real>>>;
    /// The friction coefficient of geometry and particles that give none.
    friction: NonNegative = 0.5, iro 1;
    /// The rolling friction coefficient of geometry that gives none.
    #[since = 2]
    rolling_friction: NonNegative = 0;
    /// The spinning friction coefficient of geometry that gives none.
    #[since = 2]
    spinning_friction: NonNegative = 0;
    /// The bounciness of geometry and particles that give none.
    restitution: Fraction = 0;
    /// The share of speed lost in a second, for rigid bodies that give none.
    linear_damping: NonNegative = 0;
    /// The share of spin lost in a second, for rigid bodies that give none.
    angular_damping: NonNegative = 0;
    /// How the friction of two touching things makes one coefficient.
    friction_combine: Combine = "average";
    /// How the restitution of two touching things makes one coefficient.
    restitution_combine: Combine = "average";
    /// The top speed, in units/s, at which overlapping bodies are eased apart.
    max_depenetration_velocity: Length<Positive> = 3;
    /// The density of air in kg/m³, for all that has `aero`.
    air_density: NonNegative = 1.2;
    /// What a formula that does not parse amounts to. With `zero` it counts as 0, with a warning.
    on_formula_error: OnFormulaError = "error";
    /// Force arrows, trails and axes to bake into the glTF and USD, and to draw in a preview.
    overlays: Overlays = {};
    /// The files to write for each variant.
    outputs: Located<OneOrMany<Format>> = ["glb"];
    /// Where `bake` writes when it is given no `-o`. A relative path starts at the file that
    /// wrote it.
    output_path: Option<Located<Text>>;
    /// The mutables that glTF, USD, Alembic and `vat` hold. By default all. The rest are still simulated, and
    /// are in the arrays and the pictures. The name of an entry with `count` means every copy.
    #[since = 2]
    export_only: Option<OneOrMany<Located<Text>>>;
    /// How glTF is made smaller.
    gltf: Gltf = {};
    /// How cameras make their images.
    render: Render = {};
    /// Written by `simkiln resolve`. It makes the scene bake that one variant again.
    resolved: Option<Provenance>;
}
checked {
    /// The source of all draws. Zero is an ordinary seed.
    seed: Whole<0, { u64::MAX }> = 0;
    /// The version of the language that the scene is written in, by default 1. A key that a later
    /// version added stays your own variable if a macro mentions it.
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
