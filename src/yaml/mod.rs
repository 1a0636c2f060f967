//! YAML and JSON in and YAML out, through a tree whose every key and value knows where it was written.
//!
//! `serde_yaml` is used nowhere else.

mod decode;
mod emit;
mod locate;
mod node;
mod parse;
mod scalar;
mod syntax_hint;

pub use decode::decode;
pub use emit::to_yaml;
pub use node::{Entry, Node, Value};
pub use parse::{Syntax, parse, parse_at};
pub use scalar::number_in;

/// The plain values of a text that simkiln wrote, with no origins. `None` if it is damaged.
pub fn read_back(text: &str) -> Option<serde_json::Value> {
    serde_yaml::from_str(text).ok()
}
