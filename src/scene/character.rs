//! `type: character`.

use std::sync::Arc;

use super::operator::Animation;
use super::{Labels, Layers, Look, Placing, SoftBody};
use crate::diag::{Findings, Span};
use crate::dialect::Dialect;
use crate::property::{
    Fields, Flag, Form, Fraction, Group, Kind, Length, Located, NonNegative, OneOrMany, Positive,
    Range, Reader, Real, Text, numbers, properties,
};
use crate::yaml::{Node, Value};

numbers! {
    EaseTime: Range::new(0.0, 60.0);
}

/// One of a file's animations.
#[derive(Clone, Debug)]
pub enum Clip {
    Index(usize),
    Name(Arc<str>),
}

impl Kind for Clip {
    type Value = Clip;

    fn read(node: &Node, reader: &mut Reader) -> Option<Clip> {
        match (&node.value, node.number()) {
            (Value::Text(name), _) => Some(Clip::Name(name.clone())),
            // A range draws real numbers.
            (_, Some(index)) if index >= 0.0 => Some(Clip::Index(index as usize)),
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        let forms = vec![Form::Text, Form::Whole(Range::new(0.0, Range::LARGEST))];
        Form::Named("a name or an index", Box::new(Form::Either(forms)))
    }
}

properties! {
    /// How a character looks and meets things, and so all that may be set on a character of a stage.
    pub struct CharacterSkin with (look: Look, labels: Labels, layers: Layers) {
        /// Its friction coefficient.
        friction: NonNegative = 0.5;
        /// The minimum fraction of its impact speed with which a body rebounds from the character.
        /// The value is combined with that body's own.
        restitution: Fraction = 0;
        /// The time, in seconds, that the character takes to move from its rest pose to its first
        /// pose before the clip. Attached cloth moves with it. At 0 the cloth is attached in the
        /// first pose.
        ease_in: EaseTime = 1;
    }
}

properties! {
    /// A mesh that follows the animation in its file, and collides by its skin. Nothing pushes it.
    pub struct Character with (placing: Placing, skin: CharacterSkin) {
        /// A glTF file with a skin or morph targets, or a USD file with UsdSkel or a point cache.
        path: Located<Text>;
        /// Scales it so that the longest side of its rest pose has this length.
        fit: Option<Length<Positive>>;
        /// The animation to play, by its name or its index from 0, or a list to play together. By
        /// default the first, with any others that move different nodes.
        clip: OneOrMany<Located<Clip>> = [];
        /// How fast the animation plays. A negative speed plays it backwards.
        speed: Real = 1;
        /// How many seconds into the animation it starts.
        start: Real = 0;
        /// Whether the animation loops. Each cycle starts where the previous one left the
        /// character. By default the animation loops if its last pose matches its first. If it does
        /// not loop, the character holds the last pose.
        repeat: Option<Flag>;
        /// Tracks that drive its transform operators, for example to move it along a path.
        animation: Animation = {};
    }
}

impl CharacterSkin {
    /// The keys of the surface that stands for it among the soft bodies.
    pub fn as_soft_body(&self) -> SoftBody {
        let keys = Node::from_json(&serde_json::json!({ "kind": "trimesh" }));
        let mut findings = Findings::default();
        let mut reader = Reader::new(&mut findings, Dialect::Simkiln, &|_| false);
        let usual = SoftBody::take(&mut Fields::new(&keys, Span::Nowhere), &mut reader);
        SoftBody {
            look: self.look.clone(),
            labels: self.labels.clone(),
            ..usual.expect("a soft body's keys have defaults")
        }
    }
}
