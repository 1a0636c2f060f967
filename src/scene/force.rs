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
    /// The tracks of a force. Operator tracks move its point of application and rotate its
    /// direction.
    pub struct ForceAnimation with (operators: OperatorTracks) {
        /// The force over time. It replaces the constant `force`.
        force: Option<TrackOf<ForceVector>>;
        /// The torque over time. It replaces the constant `torque`.
        torque: Option<TrackOf<ForceVector>>;
        /// Switches the force on and off. It replaces the constant `enabled`.
        enabled: Option<TrackOf<Flag>>;
    }
}

properties! {
    /// A force and a torque on a rigid or soft body. The force is a child of that body, so it
    /// rotates with the body, and its own operators can rotate and move it further. It acts at its
    /// own origin, so an offset from the centre of mass gives a torque.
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
        /// What `force` and `torque` measure. With `acceleration` every body responds alike,
        /// whatever its mass.
        mode: Mode = "force", iro "acceleration";
        /// The axes in which `force` and `torque` are given. With `world` their directions stay
        /// fixed as the body rotates, but the point of application still moves with the body.
        space: Space = "local";
        /// The point of application on the body, which the force's own operators can then move.
        /// `surface` is a random point, sampled uniformly over the surface for each target and
        /// variant.
        #[since = 2]
        at: Anchor = "origin";
        /// On a soft body, the distance from the point of application at which the force fades to
        /// zero. By default a quarter of the body's longest side. It is never less than 2.5 times
        /// the particle spacing.
        #[since = 2]
        radius: Option<Located<Length<Positive>>>;
        /// Tracks for `force`, `torque`, `enabled` and the operators.
        animation: ForceAnimation = {};
    }
    checked {
        /// Makes all keyframes of the `force` track that have a random X component reuse the first
        /// such value. A constant or computed X is not changed. With `false`, each X is sampled
        /// separately.
        share_x: Flag = true;
    }
}
