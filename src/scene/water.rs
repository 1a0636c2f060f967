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
        /// From trough to crest.
        height: Located<Length<NonNegative>> = 0.3;
        /// From crest to crest.
        length: Length<Distance> = 4;
        /// Where they run to, in degrees about the up axis from X.
        direction: Real = 0;
        /// How far a crest has passed the water's `center` at time 0, in degrees of one wave.
        phase: Real = 0;
        /// How many sine waves share their energy. With more than one the sea is irregular: the others
        /// are down to a third as long, and the seed sets their phases and directions.
        number: Whole<1, 32> = 1;
        /// The most that the directions of those others differ from `direction`, in degrees.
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
        /// Its extent along the two level axes, or one number for both. It acts only under its surface.
        size: Sides = 20;
        /// The middle of its surface along those two axes.
        center: Array<Length<Real>, 2> = [0, 0];
        /// How far down it acts. By default without end. It holds nothing up there: add a floor.
        depth: Option<Length<Positive>>;
        /// The velocity at which it flows, in units/s. It carries the waves along.
        current: Located<Length<Vector<Real>>> = [0, 0, 0];
        /// One train of waves, or a list of them, which add up.
        waves: OneOrMany<Waves> = [];
        /// The drag coefficient of all that is in it. By default 0.47 for balls and particles, and else 1.
        drag: Option<NonNegative>;
        /// How soon bobbing dies down. It stands for the waves that a floating body would make.
        damping: NonNegative = 0.5;
        /// How many cells are drawn along its longer side. By default 8 for the shortest wave, and at most 128.
        cells: Option<Whole<1, 512>>;
    }
}
