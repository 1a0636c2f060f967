//! `type: camera` and `type: light`, which are aimed in the same way.

use std::sync::Arc;

use super::Placing;
use super::operator::Animation;
use crate::math::Vec3;
use crate::property::{
    Color, Form, Kind, Length, Lens, Located, NonNegative, Range, Reader, Real, Text, Vector,
    keywords, numbers, properties,
};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub enum LookAt {
    Point(Vec3),
    Mutable(Arc<str>),
}

impl Kind for LookAt {
    type Value = LookAt;

    fn read(node: &Node, reader: &mut Reader) -> Option<LookAt> {
        match (node.items(), node.text()) {
            (Some(_), _) => Length::<Vector<Real>>::read(node, reader).map(LookAt::Point),
            (_, Some(name)) => Some(LookAt::Mutable(name.into())),
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        Form::Named(
            "a point or a name",
            Box::new(Form::Either(vec![Vector::<Real>::form(), Form::Text])),
        )
    }
}

properties! {
    /// Where a camera or light is, and which way it faces.
    pub struct Aim with (placing: Placing) {
        /// A point, or the name of a mutable to follow. It takes the place of any turn that the
        /// operators give.
        look_at: Option<Located<LookAt>>;
        /// The direction that is up in the picture, with `look_at`. By default the up axis.
        up: Option<Located<Vector<Real>>>;
        /// Tracks that drive its operators.
        animation: Animation = {};
    }
}

properties! {
    /// A camera. It looks down its own -Z with +Y up, unless it has `look_at`.
    pub struct Camera with (aim: Aim) {
        /// Its lens and image size.
        camera_parameters: Lens = {};
    }
}

numbers! {
    Spread: Range::new(0.0, 90.0);
}

keywords! {
    /// Where a light's rays come from.
    pub enum LightKind {
        Dome = "dome",
        Distant = "distant",
        Sphere = "sphere",
    }
}

properties! {
    /// A light.
    pub struct Light with (aim: Aim) {
        /// Where its rays come from. A `dome` is the whole sky, a `distant` light shines down its
        /// own -Z like the sun, and a `sphere` shines every way from its origin.
        subtype: LightKind;
        /// Its brightness, where 1000 is ordinary, or 3000 for the dome of an IRO file.
        intensity: NonNegative = 1000;
        /// Its colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name.
        color: Color = [1, 1, 1];
        /// How wide a distant light looks, in degrees. Wider makes softer shadows.
        angle: Spread = 3;
        /// The radius of a sphere light. Larger makes softer shadows.
        radius: Length<NonNegative> = 0.1;
        /// A dome's sky, as an HDR, OpenEXR or 8-bit image of latitude and longitude. Its top is
        /// along the up axis, or in an IRO file along the light's own +Z. glTF cannot
        /// hold one, so only its name is kept there, in the node's `extras`.
        texture_path: Option<Located<Text>>;
    }
}
