//! `accuracy` and `solver`: how finely the motion is worked out.

use serde::{Deserialize, Serialize};

use crate::property::{
    AsKeyword, Flag, Form, Kind, Length, Located, Range, Reader, Whole, numbers, properties,
};
use crate::yaml::Node;

numbers! {
    Rate: Range::new(0.001, 10_000_000.0);
    Margin: Range::new(0.0, 1e6);
}

/// A preset for the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accuracy {
    /// The quickest, for a first look.
    Draft,
    /// The default.
    Standard,
    /// For tall stacks and large ratios of mass.
    Exact,
}

const ACCURACIES: [Accuracy; 3] = [Accuracy::Draft, Accuracy::Standard, Accuracy::Exact];
const WORDS: [&[&str]; 3] = [&["draft"], &["standard"], &["exact"]];

impl AsKeyword for Accuracy {
    fn word(&self) -> &'static str {
        WORDS[*self as usize][0]
    }
}

impl std::fmt::Display for Accuracy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.word())
    }
}

impl Kind for Accuracy {
    type Value = Accuracy;

    fn read(node: &Node, reader: &mut Reader) -> Option<Accuracy> {
        let word = reader.keyword(node, &WORDS)?;
        ACCURACIES.into_iter().find(|accuracy| accuracy.word() == word)
    }

    fn form() -> Form {
        Form::Keyword(WORDS.to_vec())
    }
}

properties! {
    /// Individual solver settings. A key that you omit takes its value from `accuracy`, or has the
    /// default that its description gives.
    pub struct SolverSettings {
        /// Solver steps per second, rounded up to a multiple of `fps`. More steps are more accurate
        /// and slower.
        steps_per_second: Option<Located<Rate>>;
        /// Solver substeps per step, for rigid bodies. More substeps allow stiffer contacts, and
        /// are slower.
        substeps: Option<Whole<1, 256>>;
        /// The natural frequency of a resting contact, in Hz. Penetration depth is inversely
        /// proportional to its square. By default `steps_per_second` × `substeps` / 6.4. Stacks
        /// become unstable above `steps_per_second` × `substeps` / 5.
        contact_frequency: Option<Located<Rate>>;
        /// The gap within which two rigid bodies count as touching. By default the distance that
        /// 0.06 m/s covers in one step.
        contact_margin: Option<Length<Margin>>;
        /// The most solver iterations over the contacts in one impact. An impact among many
        /// touching bodies needs more.
        impact_iterations: Option<Whole<1, 1_000_000>>;
        /// A body sleeps once it has been slower than this for half a second. By default 0.005 m/s,
        /// and less in proportion for a body under 20 cm thick. A higher speed saves time on stacks
        /// that settle slowly, but also stops bodies that roll slowly. At 0 no body sleeps. Whatever this
        /// says, a body stays awake above the speed that its weight gives it in 0.01 s.
        sleep_speed: Option<Length<Margin>>;
        /// Whether joined bodies that form a tree are simulated in reduced coordinates. By default
        /// they are. With `false`, ragdolls are faster to simulate, but their joints stretch a
        /// little.
        reduced_coordinates: Option<Flag>;
    }
}
