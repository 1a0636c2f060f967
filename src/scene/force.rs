//! `type: force`.

use super::Placing;
use super::operator::OperatorTracks;
use super::track::TrackOf;
use crate::expr::formula::has_variable;
use crate::math::Vec3;
use crate::property::{
    Flag, Form, Kind, Length, Located, Positive, Reader, Real, Text, Vector, keywords, properties,
};
use crate::yaml::Node;

/// Three numbers. Whoever writes a formula here is sent to the key that takes one.
pub struct ForceVector;

impl Kind for ForceVector {
    type Value = Vec3;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec3> {
        let parts = node.items().unwrap_or(std::slice::from_ref(node));
        let Some(formula) = parts.iter().find(|part| part.text().is_some_and(has_variable)) else {
            return Vector::<Real>::read(node, reader);
        };
        let hint = "a force that is a formula goes in the body's own `forces`, as in \
            `forces: [{vec: [\"-10 * x\", 0, 0]}]`; keyframes go in `animation`";
        reader.error(formula.origin, "a `type: force` takes numbers, and this is a formula", hint)
    }

    fn form() -> Form {
        Vector::<Real>::form()
    }
}

keywords! {
    /// What a force's numbers measure.
    pub enum Mode {
        Force = "force",
        Acceleration = "acceleration",
    }
}

keywords! {
    /// The axes that a force is given in.
    pub enum Space {
        Local = "local",
        World = "world",
    }
}

keywords! {
    /// The point of a body from which a force's operators start.
    pub enum Anchor {
        Origin = "origin",
        CenterOfMass = "center_of_mass",
        Surface = "surface",
    }
}

properties! {
    /// The tracks of a force. Operators move and turn the point where it acts.
    pub struct ForceAnimation with (operators: OperatorTracks) {
        /// The force through time. It replaces the constant `force`.
        force: Option<TrackOf<ForceVector>>;
        /// The torque through time. It replaces the constant `torque`.
        torque: Option<TrackOf<ForceVector>>;
        /// Switches the force on and off. It replaces the constant `enabled`.
        enabled: Option<TrackOf<Flag>>;
    }
}

properties! {
    /// A push on a rigid or soft body. It is a child of that body: it turns with the body and with its own
    /// operators, and acts at its own origin, so an offset gives torque.
    pub struct Force with (placing: Placing) {
        /// The name of the body, with no `$[...]` around it. The name of an entry with
        /// `count` means every copy.
        target: Located<Text>;
        /// The force along x, y and z, in kg unit/s², or in units/s² with `mode: acceleration`.
        force: Located<ForceVector> = [0, 0, 0];
        /// The torque about x, y and z, in kg unit²/s², or in rad/s² with `mode: acceleration`.
        torque: Located<ForceVector> = [0, 0, 0];
        /// Whether it acts.
        enabled: Flag = true;
        /// What the numbers measure. With `acceleration` every body responds alike, whatever its mass.
        mode: Mode = "force", iro "acceleration";
        /// Whose axes it is given in. With `world` its direction stays fixed as the body turns,
        /// while its point of action still rides on the body.
        space: Space = "local";
        /// Where on the body it acts, before its own operators move that. `surface` is a point that is
        /// drawn evenly by area, for each target and variant.
        #[since = 2]
        at: Anchor = "origin";
        /// On a soft body, how far from its point the push fades to nothing. By default a quarter of
        /// the body's longest side. It is never less than two and a half spacings of the particles.
        #[since = 2]
        radius: Option<Located<Length<Positive>>>;
        /// Tracks for `force`, `torque`, `enabled` and the operators.
        animation: ForceAnimation = {};
    }
    checked {
        /// On the `force` track, every keyframe whose X is drawn takes the first such draw. An X
        /// that is written or computed stays as it is. `false` draws each on its own.
        share_x: Flag = true;
    }
}
