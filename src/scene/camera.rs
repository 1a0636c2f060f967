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
        /// A point to look at, or the name of a mutable to follow. It replaces any rotation from
        /// the transform operators.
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
        /// The kind of light. A `dome` is an environment light, and a `sky` is a clear sky with a
        /// sun. A `sphere` shines in all directions from its origin. A `distant` light is like the
        /// sun. The `distant`, `spot`, `rect` and `disk` lights shine along their own -Z.
        subtype: LightKind;
        /// Its brightness. A typical value is 1000, or 3000 for a dome in an IRO file.
        intensity: NonNegative = 1000;
        /// Its colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name.
        color: Color = [1, 1, 1];
        /// The angular diameter of a distant light or of the sun of a `sky`, in degrees. A larger
        /// angle makes softer shadows.
        angle: Spread = 3;
        /// The radius of a sphere, spot or disk light. A larger radius makes softer shadows, but
        /// gives no more light.
        radius: Length<NonNegative> = 0.1;
        /// A dome's environment map, as an equirectangular HDR, OpenEXR or 8-bit image. Its top is
        /// along the up axis, or in an IRO file along the light's own +Z. glTF cannot hold the
        /// image, so only its name is stored, in the node's `extras`.
        texture_path: Option<Located<Text>>;
        /// A rect light's length along its own X.
        #[since = 2]
        width: Located<Length<Positive>> = 1;
        /// A rect light's length along its own Y.
        #[since = 2]
        height: Located<Length<Positive>> = 1;
        /// How wide a spot light's beam is from edge to edge, in degrees.
        #[since = 2]
        cone_angle: Located<ConeAngle> = 45;
        /// The fraction of a spot light's beam that fades towards its edge.
        #[since = 2]
        cone_softness: Located<Fraction> = 0.15;
        /// How high the sun of a `sky` stands, in degrees. A low sun is dimmer and redder.
        #[since = 2]
        elevation: Located<Spread> = 45;
        /// The horizontal direction of the sun of a `sky`, in degrees clockwise as seen from above.
        /// 0 is +Y if Z is up, and -Z if Y is up.
        #[since = 2]
        azimuth: Located<Real> = 210;
        /// How hazy a `sky` is: 2 in the mountains, and 6 or more on a humid day.
        #[since = 2]
        turbidity: Located<Turbidity> = 3;
        /// The geometry that a dome's image is projected on, usually the floor. That geometry shows
        /// the image instead of its own material, and still receives shadows.
        #[since = 2]
        ground: Option<Located<Text>>;
        /// How far above the dome's origin its image was taken. Higher makes the `ground` look larger.
        #[since = 2]
        capture_height: Located<Length<Positive>> = 1.6;
    }
}
