//! The `overlays` setting.

use crate::property::{Flag, Form, Kind, Reader, properties};
use crate::yaml::Node;

/// Which force arrows are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrows {
    Off,
    Resultant,
    Individual,
}

impl Arrows {
    /// The most rigid bodies that get arrows, and the most particles of one system.
    pub const MAX_OWNERS: usize = 200;
}

const WORDS: [&[&str]; 3] = [&["off"], &["resultant"], &["individual"]];

impl Kind for Arrows {
    type Value = Arrows;

    fn read(node: &Node, reader: &mut Reader) -> Option<Arrows> {
        // To YAML 1.1 an unquoted `off` is false.
        if node.boolean() == Some(false) {
            return Some(Arrows::Off);
        }
        let is_resultant = reader.keyword(node, &WORDS)? == "resultant";
        Some(if is_resultant { Arrows::Resultant } else { Arrows::Individual })
    }

    fn form() -> Form {
        let forms = vec![Form::Keyword(WORDS.to_vec()), Form::Flag];
        Form::Named("one of `off`, `resultant`, `individual`", Box::new(Form::Either(forms)))
    }
}

properties! {
    /// Visual aids that are baked into glTF and USD, and shown in previews.
    pub struct Overlays {
        /// Arrows for the forces on particles, and on rigid bodies that a force pushes. `resultant`
        /// shows their sum in yellow. `individual` shows applied forces in cyan, gravity in green
        /// and ground friction in magenta.
        forces: Arrows = "off";
        /// The recent paths of particles and rigid bodies.
        trails: Flag = false;
        /// The coordinate axes: X red, Y green and Z blue.
        axes: Flag = false;
    }
}
