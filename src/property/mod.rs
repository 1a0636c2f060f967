//! Declaring a property once, and reading it from a resolved tree.
//!
//! A declaration in [`properties!`] is the Rust field, the reader, the default, the range check
//! and the documentation. The editor schema, `explain` and the reference are made from the
//! [`Layout`] it also yields. Draws and macros are gone before reading starts, so every
//! property can be randomized without knowing it.
//!
//! This is not `serde`, because a derived `Deserialize` stops at the first mistake and loses
//! positions in flattened and tagged types.

mod added;
mod collections;
mod color;
mod declare;
mod fields;
mod form;
mod lens;
mod reader;
mod scalars;
mod splits;
mod units;

pub use added::LanguageVersion;
pub use collections::{Array, Dictionary, Length, Located, OneOrMany, Spread, Vector};
pub use color::Color;
pub use declare::{AsKeyword, key_of};
pub(crate) use declare::{keywords, properties, tagged};
pub use fields::{Fields, Group, same_word};
pub use form::{Case, Choice, Declared, Form, Layout, Range};
pub use lens::{Lens, MAX_PIXELS, Screen};
pub use reader::{Kind, Reader};
pub(crate) use scalars::numbers;
pub use scalars::{Anything, Flag, Fraction, NonNegative, Positive, Real, Text, Whole};
pub use splits::{PLAIN_NAME_HINT, SPLITS_KEY, SPLITS_SINCE, Splits, is_plain_name};
pub use units::Units;
