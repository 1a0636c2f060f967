//! `fracture` and `release`, on a rigid body.

use super::Look;
use super::soft_body::Regions;
use crate::property::{
    Form, Kind, Length, Located, NonNegative, Positive, Reader, Real, Vector, Whole, keywords,
    properties, same_word,
};
use crate::yaml::Node;

keywords! {
    /// How a body is cut.
    pub enum FracturePattern {
        Uniform = "uniform",
        Impact = "impact",
        Radial = "radial",
        Splinter = "splinter" | "splintered",
    }
}

properties! {
    /// How a body breaks. The body is cut into shards in advance, and separates along the cuts
    /// where the stress exceeds its strength.
    pub struct Fracture {
        /// About how many shards it is cut into.
        pieces: Whole<2, 20_000> = 30;
        /// Its tensile strength in Pa: about 3e6 for concrete, 2e7 for pottery and 4e7 for glass.
        strength: Positive = 3e6;
        /// The shapes of its shards. `uniform` shards are similar in size, and `impact` shards are
        /// small around `center`. `radial` makes spokes and rings, as in a struck pane. `splinter`
        /// makes shards that are long along `axis`.
        pattern: FracturePattern = "uniform";
        /// The material of the cut faces. By default the body's material without its textures.
        interior: Option<Look>;
        /// Where `impact` and `radial` are centred, from the body's origin along its own axes. By
        /// default it is where the body first breaks, which takes a trial run to find.
        center: Option<Located<Length<Vector<Real>>>>;
        /// The grain of `splinter`, or the normal of the pane for `radial`, in the body's own axes.
        /// By default the body's longest direction for `splinter`, and its thinnest for `radial`.
        axis: Option<Located<Vector<Real>>>;
        /// A box or list of boxes, in the same coordinates as `center`, that holds a static or
        /// kinematic body. The shards that reach into it stay in place. By default the shards at
        /// the bottom of the body stay, or those at the rim of a horizontal slab.
        support: Regions = [];
    }
}

impl Fracture {
    /// Whether its pattern is centred on where it breaks, which only a run can tell.
    pub fn awaits_impact_point(&self) -> bool {
        self.center.is_none()
            && matches!(self.pattern, FracturePattern::Impact | FracturePattern::Radial)
    }
}

/// A time in seconds, or `event`, which is read as infinite.
pub struct ReleaseTime;

impl Kind for ReleaseTime {
    type Value = f64;

    fn read(node: &Node, reader: &mut Reader) -> Option<f64> {
        match (node.text(), node.number()) {
            (Some(word), _) if same_word(word, "event") => Some(f64::INFINITY),
            (_, Some(_)) => NonNegative::read(node, reader),
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        Form::Either(vec![NonNegative::form(), Form::Keyword(vec![&["event"]])])
    }
}
