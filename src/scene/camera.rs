//! `type: camera` and `type: light`, which are aimed in the same way.

use std::sync::Arc;

use super::Placing;
use super::operator::Animation;
use crate::math::Vec3;
use crate::property::{
    Color, Form, Fraction, Kind, Length, Lens, Located, NonNegative, Positive, Range, Reader, Real,
    Text, Vector, keywords, numbers, properties,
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
    ConeAngle: Range::new(0.5, 180.0);
    Turbidity: Range::new(2.0, 10.0);
}

keywords! {
    /// Where a light's rays come from.
    pub enum LightKind {
        Dome = "dome",
        Distant = "distant",
        Sphere = "sphere",
        Spot = "spot",
        Rect = "rect",
        Disk = "disk",
        Sky = "sky",
    }
}

properties! {
    /// A light.
    pub struct Light with (aim: Aim) {
        /// Where its rays come from. A `dome` is the whole sky, and a `sky` is a clear one with its
        /// sun. A `sphere` shines every way from its origin. A `distant` light, like the sun, and a
        /// `spot`, `rect` or `disk` shine down their own -Z.
        subtype: LightKind;
        /// Its brightness, where 1000 is ordinary, or 3000 for the dome of an IRO file.
        intensity: NonNegative = 1000;
        /// Its colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name.
        color: Color = [1, 1, 1];
        /// How wide a distant light or the sun of a `sky` looks, in degrees. Wider makes softer shadows.
        angle: Spread = 3;
        /// The radius of a sphere, spot or disk light. Larger makes softer shadows, and no more light.
        radius: Length<NonNegative> = 0.1;
        /// A dome's sky, as an HDR, OpenEXR or 8-bit image of latitude and longitude. Its top is
        /// along the up axis, or in an IRO file along the light's own +Z. glTF cannot
        /// hold one, so only its name is kept there, in the node's `extras`.
        texture_path: Option<Located<Text>>;
        /// A rect light's length along its own X.
        #[since = 2]
        width: Located<Length<Positive>> = 1, iro 100;
        /// A rect light's length along its own Y.
        #[since = 2]
        height: Located<Length<Positive>> = 1, iro 100;
        /// How wide a spot light's beam is from edge to edge, in degrees.
        #[since = 2]
        cone_angle: Located<ConeAngle> = 45;
        /// The share of a spot light's beam that fades towards its edge.
        #[since = 2]
        cone_softness: Located<Fraction> = 0.15;
        /// How high the sun of a `sky` stands, in degrees. A low sun is dimmer and redder.
        #[since = 2]
        elevation: Located<Spread> = 45;
        /// How far to the right of ahead the sun of a `sky` stands, in degrees. Ahead is +Y with Z up,
        /// and -Z with Y up.
        #[since = 2]
        azimuth: Located<Real> = 210;
        /// How hazy a `sky` is: 2 in the mountains, and 6 or more on a humid day.
        #[since = 2]
        turbidity: Located<Turbidity> = 3;
        /// The geometry that a dome's image is projected on, usually the floor. It shows the image in
        /// place of its own material, with the shadows of what stands on it.
        #[since = 2]
        ground: Option<Located<Text>>;
        /// How far above the dome's origin its image was taken. Higher makes the `ground` look larger.
        #[since = 2]
        capture_height: Located<Length<Positive>> = 1.6, iro 160;
    }
}
