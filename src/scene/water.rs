//! `type: water`.

use super::{Labels, Look};
use crate::property::{
    Array, Form, Kind, Length, Located, NonNegative, OneOrMany, Positive, Range, Reader, Real,
    Vector, Whole, numbers, properties,
};
use crate::yaml::Node;

numbers! {
    Distance: Range::new(1e-3, 1e8);
    HalfTurn: Range::new(0.0, 180.0);
}

/// Two lengths, or one for both.
pub struct Sides;

impl Kind for Sides {
    type Value = [f64; 2];

    fn read(node: &Node, reader: &mut Reader) -> Option<[f64; 2]> {
        match node.items() {
            Some(_) => Array::<Length<Distance>, 2>::read(node, reader),
            None => Length::<Distance>::read(node, reader).map(|side| [side; 2]),
        }
    }

    fn form() -> Form {
        Form::Either(vec![Distance::form(), Array::<Distance, 2>::form()])
    }
}

properties! {
    /// A train of waves on deep water. Their speed follows from their length and gravity.
    pub struct Waves {
        /// The wave height, from trough to crest.
        height: Located<Length<NonNegative>> = 0.3;
        /// The wavelength, from crest to crest.
        length: Length<Distance> = 4;
        /// The direction in which the waves travel, in degrees about the up axis from X.
        direction: Real = 0;
        /// How far a crest has passed the water's `center` at time 0, in degrees, where 360 is one
        /// wavelength.
        phase: Real = 0;
        /// The number of sine waves among which the train's energy is divided. With more than one,
        /// the sea is irregular. The extra waves are as short as a third of `length`, and the seed
        /// sets their phases and directions.
        number: Whole<1, 32> = 1;
        /// The most that the directions of the extra waves (see `number`) differ from `direction`,
        /// in degrees.
        spread: HalfTurn = 45;
    }
}

properties! {
    /// A body of water, in which rigid bodies, soft bodies and particles float or sink. They do not disturb it.
    pub struct Water with (look: Look, labels: Labels) {
        /// The height of its surface when calm.
        level: Length<Real> = 0;
        /// Its density in kg/m³.
        density: Positive = 1000;
        /// Its extent along the two horizontal axes, or one number for both. The water acts only
        /// below this rectangle.
        size: Sides = 20;
        /// The centre of its surface, along the two horizontal axes.
        center: Array<Length<Real>, 2> = [0, 0];
        /// How far below the surface the water acts. By default there is no limit. The water has no
        /// bed, so add a floor to stop bodies that sink.
        depth: Option<Length<Positive>>;
        /// The velocity at which it flows, in units/s. It carries the waves along.
        current: Located<Length<Vector<Real>>> = [0, 0, 0];
        /// One train of waves, or a list of them, which add up.
        waves: OneOrMany<Waves> = [];
        /// The drag coefficient of everything in the water. By default 0.47 for spheres and
        /// particles, and 1 for other shapes.
        drag: Option<NonNegative>;
        /// How quickly a floating body stops bobbing. It stands for the energy that the body's own
        /// waves would carry away.
        damping: NonNegative = 0.5;
        /// The number of cells along the longer side of the rendered surface. By default there are
        /// 8 per shortest wavelength, up to 128 in all.
        cells: Option<Whole<1, 512>>;
    }
}
