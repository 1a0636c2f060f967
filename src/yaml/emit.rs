//! Tree to YAML, and through `serde` to JSON.
//!
//! `serde_yaml` cannot write it: it leaves the text `no` unquoted, which we and PyYAML read as a
//! boolean, and writes `1e-7`, which PyYAML reads as text.

use std::fmt::Write;

use serde::ser::{Serialize, Serializer};

use super::{Node, Value, scalar};

/// A longer key must be announced with `?`. YAML's limit is 1024, with quotes and escapes.
const LONGEST_BARE_KEY: usize = 128;

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null | Value::Invalid => serializer.serialize_unit(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::Int(whole) => serializer.serialize_i128(*whole),
            Value::Real(real) => serializer.serialize_f64(*real),
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(entries) => {
                serializer.collect_map(entries.iter().map(|e| (&*e.key, &e.node)))
            }
        }
    }
}

/// YAML that reads back as the same tree, by the rules of version 1.1 as well as 1.2.
pub fn to_yaml(node: &Node) -> String {
    let mut out = String::new();
    write_block(node, 0, &mut out);
    out
}

/// Whole lines, of which the first is indented already.
fn write_block(node: &Node, depth: usize, out: &mut String) {
    let indent = |out: &mut String, depth| out.extend(std::iter::repeat_n("  ", depth));
    if fits_a_line(node) {
        write_inline(node, out);
        return out.push('\n');
    }
    for (at, item) in node.items().unwrap_or_default().iter().enumerate() {
        indent(out, if at > 0 { depth } else { 0 });
        out.push_str("- ");
        write_block(item, depth + 1, out);
    }
    for (at, entry) in node.entries().iter().enumerate() {
        indent(out, if at > 0 { depth } else { 0 });
        let is_long = entry.key.len() > LONGEST_BARE_KEY;
        out.push_str(if is_long { "? " } else { "" });
        write_text(&entry.key, out);
        if is_long {
            out.push('\n');
            indent(out, depth);
        }
        let inner = depth + usize::from(entry.node.is_map());
        if fits_a_line(&entry.node) {
            out.push_str(": ");
        } else {
            out.push_str(":\n");
            indent(out, inner);
        }
        write_block(&entry.node, inner, out);
    }
}

/// A scalar, a vector of numbers, or a collection with nothing in it.
fn fits_a_line(node: &Node) -> bool {
    match &node.value {
        Value::List(items) => {
            items.iter().all(|item| matches!(item.value, Value::Int(_) | Value::Real(_)))
        }
        Value::Map(entries) => entries.is_empty(),
        _ => true,
    }
}

fn write_inline(node: &Node, out: &mut String) {
    match &node.value {
        Value::Null | Value::Invalid => out.push_str("null"),
        Value::Bool(value) => _ = write!(out, "{value}"),
        Value::Int(whole) => _ = write!(out, "{whole}"),
        Value::Real(real) => write_real(*real, out),
        Value::Text(text) => write_text(text, out),
        Value::Map(_) => out.push_str("{}"),
        Value::List(items) => {
            out.push('[');
            for (at, item) in items.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                write_inline(item, out);
            }
            out.push(']');
        }
    }
}

fn write_real(real: f64, out: &mut String) {
    if !real.is_finite() {
        out.push_str(if real < 0.0 { "-" } else { "" });
        return out.push_str(if real.is_nan() { ".nan" } else { ".inf" });
    }
    let start = out.len();
    _ = write!(out, "{real:?}");
    // YAML 1.1 asks for a point before an exponent, and a sign in it.
    if let Some(at) = out[start..].find('e').map(|at| start + at) {
        if !out[at..].contains('-') {
            out.insert(at + 1, '+');
        }
        if !out[start..].contains('.') {
            out.insert_str(at, ".0");
        }
    }
}

fn write_text(text: &str, out: &mut String) {
    let is_ordinary = |c: char| c.is_alphanumeric() || "_-./~ ".contains(c);
    let is_bare = text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '/')
        && !text.ends_with(' ')
        && text.chars().all(is_ordinary)
        && scalar::boolean_in(text).is_none()
        && !text.eq_ignore_ascii_case("null");
    if is_bare {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            // What YAML takes for a line's end, or does not allow in a file.
            _ if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) => {
                _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::yaml::parse::TreeReader;

    fn text() -> impl Strategy<Value = String> {
        let words = ["no", "ON", "Null", "~", "", "1_000", "0x1f", "1e3", ".inf", "---", "a: b #c"];
        prop_oneof![
            prop::sample::select(words.to_vec()).prop_map(str::to_owned),
            "[ -~\t\n]{0,6}",
            "(?s).{0,4}",
            "[a\u{1}\u{85}\u{2028}\u{feff}]{0,300}"
        ]
    }

    fn tree() -> impl Strategy<Value = Json> {
        let leaf = prop_oneof![
            Just(Json::Null),
            any::<bool>().prop_map(Json::from),
            any::<i64>().prop_map(Json::from),
            any::<f64>().prop_map(Json::from),
            text().prop_map(Json::from)
        ];
        leaf.prop_recursive(4, 24, 4, |inner| {
            let entry = (text().prop_filter("it merges", |key| key != "<<"), inner.clone());
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(Json::from),
                prop::collection::vec(entry, 0..4).prop_map(Json::from_iter)
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500) })]

        #[test]
        fn any_tree_reads_back_as_it_was(tree in tree()) {
            let text = to_yaml(&Node::from_json(&tree));
            prop_assert_eq!(&serde_yaml::from_str::<Json>(&text).unwrap(), &tree, "{}", text);
            prop_assert_eq!(json!(TreeReader::new(&text, None, u32::MAX).read().unwrap()), tree);
        }
    }

    #[test]
    fn numbers_are_spelt_as_yaml_1_1_asks() {
        let reals = [1e-7, -2.5e-9, 1e21, 3.0, f64::NEG_INFINITY, f64::NAN];
        let text = to_yaml(&Node::reals(reals, crate::diag::Origin::DEFAULT));
        assert_eq!(text, "[1.0e-7, -2.5e-9, 1.0e+21, 3.0, -.inf, .nan]\n");
    }
}
