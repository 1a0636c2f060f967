//! What holds a soft body: pins and attachments.

use super::material::MaterialTracks;
use crate::diag::Spanned;
use crate::math::{Bounds, Vec3};
use crate::property::{
    Array, Flag, Form, Kind, Length, Located, NonNegative, OneOrMany, Range, Reader, Real, Text,
    Vector, properties,
};
use crate::scene::operator::OperatorTracks;
use crate::scene::track::{Blend, TrackOf};
use crate::yaml::Node;

/// A particle's index, which counts from the end if it is negative.
pub struct ParticleIndex;

const INDICES: Range = Range::new(-Range::LARGEST, Range::LARGEST);

impl Kind for ParticleIndex {
    type Value = i64;

    fn read(node: &Node, reader: &mut Reader) -> Option<i64> {
        let is_drawn = node.origin.kind.by_chance() || reader.is_resolved;
        match node.number() {
            Some(index) if INDICES.holds(index) && (index.fract() == 0.0 || is_drawn) => {
                Some(index as i64)
            }
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        Form::Whole(INDICES)
    }
}

pub type Region = Spanned<Bounds>;

/// One box, or a list of them.
pub struct Regions;

type Corners = Located<Array<Length<Vector<Real>>, 2>>;

impl Kind for Regions {
    type Value = Vec<Region>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec<Region>> {
        fn first(node: &Node) -> Option<&Node> {
            node.items()?.first()
        }
        let is_list = node.items().is_some_and(<[Node]>::is_empty)
            || first(node).and_then(first).and_then(first).is_some();
        let boxes = match is_list {
            true => Vec::<Corners>::read(node, reader)?,
            false => vec![Corners::read(node, reader)?],
        };
        let region = |Spanned { value: [min, max], origin }: Spanned<[Vec3; 2]>| {
            if (max - min).min() < 0.0 {
                let hint = "write the least x, y and z first";
                return reader.error(origin, "this region ends before it starts", hint);
            }
            Some(Spanned { value: Bounds { min, max }, origin })
        };
        boxes.into_iter().map(region).collect()
    }

    fn form() -> Form {
        let forms = vec![Corners::form(), Vec::<Corners>::form()];
        Form::Named("two corners, or a list of such pairs", Box::new(Form::Either(forms)))
    }
}

properties! {
    /// An attachment between some of a soft body's particles and another body. It pulls on both
    /// bodies.
    pub struct Attachment {
        /// The name of the body to attach to. A geometry with physics holds each particle where it
        /// is when the attachment begins. With a soft body, each particle is tied to the nearest
        /// particle of that body, and can get no farther from it. A character carries the particles
        /// on its skin.
        to: Located<Text>;
        /// The indices of the particles to attach. -1 is the last.
        particles: OneOrMany<Located<ParticleIndex>> = [];
        /// Attaches the particles inside this box, or list of boxes, in the soft body's own frame.
        region: Regions = [];
        /// Attaches only the particles that are within this distance of `to` when the attachment
        /// begins. They are chosen from `particles` and `region` if either is given, and otherwise
        /// from the whole body.
        #[since = 2]
        reach: Option<Located<Length<NonNegative>>>;
        /// Pulls the particles to this distance from a character's skin, during the character's
        /// `ease_in`. By default they keep their starting distance.
        #[since = 2]
        gap: Option<Located<Length<NonNegative>>>;
        /// When the attachment begins, in seconds. By default it exists from the start.
        start: Option<NonNegative>;
        /// When the attachment ends, in seconds. By default never.
        end: Option<Located<NonNegative>>;
    }
}

/// A keyframe's value on the `pinned` track.
#[derive(Clone, Debug)]
pub enum Pins {
    /// Those of `pinned` and `pin_region`.
    Own,
    Listed(Vec<Spanned<i64>>),
}

impl Blend for Pins {
    fn blend(self, _: Pins, _: f64) -> Pins {
        self
    }
}

impl Kind for Pins {
    type Value = Pins;

    fn read(node: &Node, reader: &mut Reader) -> Option<Pins> {
        match (node.items(), node.boolean()) {
            (Some(_), _) => Vec::<Located<ParticleIndex>>::read(node, reader).map(Pins::Listed),
            (_, Some(true)) => Some(Pins::Own),
            (_, Some(false)) => Some(Pins::Listed(Vec::new())),
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        Form::Either(vec![Flag::form(), Vec::<ParticleIndex>::form()])
    }
}

properties! {
    /// The tracks of a soft body. Operators move its pinned particles.
    pub struct SoftAnimation with (operators: OperatorTracks, material: MaterialTracks) {
        /// Which particles are pinned over time: a list of indices, `true` for those of `pinned`
        /// and `pin_region`, or `false` for none. A particle is pinned wherever it is at that
        /// moment.
        pinned: Option<TrackOf<Pins>>;
    }
}
