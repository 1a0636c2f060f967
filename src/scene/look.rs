//! How something is drawn and labelled.

use crate::material::PatternKind;
use crate::math::Vec3;
use crate::property::{
    Array, Color, Flag, Form, Fraction, Kind, Located, Range, Reader, Text, Vector, Whole, numbers,
    properties,
};
use crate::yaml::Node;

numbers! {
    RefractiveIndex: Range::new(1.0, 5.0);
    Radiance: Range::new(0.0, 1e9);
    RepeatCount: Range::new(1e-6, 1e6);
}

properties! {
    /// A surface's material.
    pub struct Look with (finish: Finish) {
        /// The base colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name. By default a
        /// light grey, or white if there is a texture or `transmission`.
        color: Option<Color>;
        /// How metallic the surface is.
        metallic: Fraction = 0;
        /// How rough the surface is. At 0 it is a mirror. The default becomes 1 with a
        /// `roughness_path`, and 0 with `transmission`.
        roughness: Fraction = 0.6;
        /// A PNG, JPEG, WebP, TGA, BMP, TIFF, OpenEXR or Radiance HDR image, multiplied by `color`.
        /// A missing file gives a warning.
        texture_path: Option<Located<Text>>;
        /// A procedural texture, in place of `texture_path`. Write `checks`, `stripes`, `noise`,
        /// `wood` or `tiles`, either alone or as the `kind` of a mapping.
        #[since = 2]
        pattern: Option<Located<PatternOrKind>>;
        /// A normal map. Its green channel points up the image, as in glTF and OpenGL.
        #[since = 2]
        normal_path: Option<Located<Text>>;
        /// A greyscale image that multiplies `roughness`. If the image has colour, its green
        /// channel is used.
        #[since = 2]
        roughness_path: Option<Located<Text>>;
        /// How many times its textures repeat: one number, or one horizontal and one vertical
        /// count.
        #[since = 2]
        texture_scale: Option<Located<Repeats>>;
    }
}

properties! {
    /// What a surface lets through, gives off, and is coated with.
    pub struct Finish {
        /// How opaque the surface is, by default 1. Light that passes through is not refracted.
        /// Setting this key also enables the alpha channel of `texture_path`, so `opacity: 1` makes
        /// an alpha cut-out.
        #[since = 2]
        opacity: Option<Fraction>;
        /// The fraction of light that the surface transmits like glass, tinted by `color`. A closed
        /// shape refracts, and a sheet is a thin pane. By default 0.
        #[since = 2]
        transmission: Option<Fraction>;
        /// Its index of refraction, which also sets how much it reflects. By default 1.5. Water has 1.33.
        #[since = 2]
        ior: Option<RefractiveIndex>;
        /// The light that the surface emits, where 1 shows as white. A number multiplies the
        /// surface's own colour and texture. A colour may have components above 1. The emission
        /// lights the scene.
        #[since = 2]
        emission: Option<NumberOr<Radiance>>;
        /// The strength of a clear, smooth layer of varnish over the surface. By default 0.
        #[since = 2]
        clearcoat: Option<Fraction>;
        /// The soft shine of cloth at grazing angles: a number for white, or a colour. By default 0.
        #[since = 2]
        sheen: Option<NumberOr<Fraction>>;
    }
}

properties! {
    /// A procedural texture that tiles seamlessly.
    pub struct Pattern {
        /// The kind of pattern.
        kind: PatternKind;
        /// Its light colour and its dark one. By default white and grey, or two browns for `wood`.
        colors: Option<Array<Color, 2>>;
        /// Picks the grain, the widths of the stripes or the shades of the tiles. By default it differs
        /// for each mutable and variant.
        seed: Option<Whole<0, 4_294_967_295>>;
    }
}

properties! {
    /// What a dataset calls something.
    pub struct Labels {
        /// Whether it gets labels, such as a bounding box and a class id. The value is also stored
        /// in the glTF node's `extras`.
        tracked: Flag = true, iro false;
        /// The name of its class. By default the name of its mesh file without the extension, or
        /// else its subtype or kind.
        label: Option<Text>;
    }
}

impl Kind for PatternKind {
    type Value = PatternKind;

    fn read(node: &Node, reader: &mut Reader) -> Option<PatternKind> {
        let word = reader.keyword(node, &PATTERN_WORDS)?;
        Some(PatternKind::ALL[PATTERN_WORDS.iter().position(|words| words[0] == word)?])
    }

    fn form() -> Form {
        Form::Keyword(PATTERN_WORDS.to_vec())
    }
}

/// In the order of `PatternKind::ALL`.
const PATTERN_WORDS: [&[&str]; 5] = [&["checks"], &["stripes"], &["noise"], &["wood"], &["tiles"]];

/// A pattern, or only its `kind`.
pub struct PatternOrKind;

impl Kind for PatternOrKind {
    type Value = Pattern;

    fn read(node: &Node, reader: &mut Reader) -> Option<Pattern> {
        if node.is_map() {
            return Pattern::read(node, reader);
        }
        PatternKind::read(node, reader).map(|kind| Pattern { kind, colors: None, seed: None })
    }

    fn form() -> Form {
        Form::Either(vec![PatternKind::form(), Pattern::form()])
    }
}

/// Two counts, or one for both.
pub struct Repeats;

impl Kind for Repeats {
    type Value = [f64; 2];

    fn read(node: &Node, reader: &mut Reader) -> Option<[f64; 2]> {
        match node.items() {
            Some(_) => Array::<RepeatCount, 2>::read(node, reader),
            None => RepeatCount::read(node, reader).map(|count| [count; 2]),
        }
    }

    fn form() -> Form {
        Form::Either(vec![RepeatCount::form(), Array::<RepeatCount, 2>::form()])
    }
}

#[derive(Clone, Copy, Debug)]
pub enum NumberOrColor {
    Number(f64),
    Color(Vec3),
}

/// A number of the kind `K`, or a colour whose parts are.
pub struct NumberOr<K>(std::marker::PhantomData<K>);

impl<K: Kind<Value = f64>> Kind for NumberOr<K> {
    type Value = NumberOrColor;

    fn read(node: &Node, reader: &mut Reader) -> Option<NumberOrColor> {
        match (node.number(), node.items()) {
            (Some(_), _) => K::read(node, reader).map(NumberOrColor::Number),
            (_, Some(_)) => Vector::<K>::read(node, reader).map(NumberOrColor::Color),
            _ => Color::read(node, reader).map(NumberOrColor::Color),
        }
    }

    fn form() -> Form {
        let either = Form::Either(vec![K::form(), Vector::<K>::form(), Form::Text]);
        Form::Named("a number or a colour", Box::new(either))
    }
}
