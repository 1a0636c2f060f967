//! Drawing a colour by hue, saturation and value.

use super::Sampler;
use crate::property::{Array, Form, Fraction, Kind, Reader, properties};
use crate::yaml::Node;

/// A number from 0 to 1, or two bounds.
pub struct Part;

impl Kind for Part {
    type Value = [f64; 2];

    fn read(node: &Node, reader: &mut Reader) -> Option<[f64; 2]> {
        match node.items() {
            Some(_) => Array::<Fraction, 2>::read(node, reader),
            None => Fraction::read(node, reader).map(|value| [value; 2]),
        }
    }

    fn form() -> Form {
        Form::Either(vec![Fraction::form(), Array::<Fraction, 2>::form()])
    }
}

properties! {
    /// A colour, as three numbers from 0 to 1.
    pub struct Hsv {
        /// A number or two bounds, with red at 0 and 1. `[0.9, 0.1]` goes through red.
        hue: Part = [0, 1];
        /// A number or two bounds, from grey at 0 to pure at 1.
        saturation: Part = 1;
        /// A number or two bounds, from black at 0 to bright at 1.
        value: Part = 1;
    }
}

impl Hsv {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Node {
        let [from, to] = self.hue;
        let hue = sampler.between(from, if to < from { to + 1.0 } else { to });
        let [saturation, value] = [self.saturation, self.value].map(|[a, b]| sampler.between(a, b));
        sampler.reals([5.0, 3.0, 1.0].map(|offset| {
            let sector = (offset + 6.0 * hue) % 6.0;
            value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
        }))
    }
}
