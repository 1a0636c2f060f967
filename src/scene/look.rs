//! How something is drawn and labelled.

use crate::property::{Color, Flag, Fraction, Located, Text, properties};

properties! {
    /// A surface's material.
    pub struct Look {
        /// The base colour: three linear numbers from 0 to 1, "#rrggbb" or a CSS name. By default
        /// a light grey, or white under a texture.
        color: Option<Color>;
        /// How metallic the surface is.
        metallic: Fraction = 0;
        /// How rough the surface is. At 0 it is a mirror.
        roughness: Fraction = 0.6;
        /// A PNG, JPEG, WebP, TGA, BMP, TIFF, OpenEXR or Radiance HDR image, multiplied by `color`.
        /// If it is missing, that is a warning.
        texture_path: Option<Located<Text>>;
    }
}

properties! {
    /// What a dataset calls something.
    pub struct Labels {
        /// Whether it is one of the things that get labels. It is kept in the glTF node's `extras`.
        tracked: Flag = true, iro false;
        /// The name of its class. By default its mesh file's stem, else its subtype or kind.
        label: Option<Text>;
    }
}
