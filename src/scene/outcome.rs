//! `outcomes` and `twins`: what a dataset asks of a variant, and of the same with one thing changed.

use super::event::Touching;
use super::formula::{FormulaAt, FullScope};
use crate::format::Format;
use crate::property::{
    Anything, Dictionary, Form, Kind, Located, PLAIN_NAME_HINT, Reader, Text, is_plain_name,
    properties,
};
use crate::yaml::{Entry, Node};

properties! {
    /// A condition that either happens in a variant or does not. The report says whether it
    /// happened, and when it first did.
    pub struct Outcome with (touching: Touching) {
        /// The rigid or soft body that is watched. The name of an entry with `count` means any
        /// copy. You can name the body first in `touch` instead, as in `touch: [red, zone]`.
        body: Option<Located<Text>>;
        /// A condition on the body's centre of mass, as a formula, such as "z < 0.1".
        when: Option<Located<FormulaAt<FullScope>>>;
    }
}

/// Each twin's name, and its changes as paths with their values.
pub struct Twins;

impl Kind for Twins {
    type Value = Vec<Entry>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec<Entry>> {
        let twins = Dictionary::<Dictionary<Anything>>::read(node, reader)?;
        for (at, (Entry { key, span, .. }, changes)) in twins.iter().enumerate() {
            // Some file systems do not tell capitals from small letters.
            let is_taken = twins[..at].iter().any(|(other, _)| other.key.eq_ignore_ascii_case(key))
                || Format::ALL.iter().any(|format| format.file_name() == &**key);
            let (text, hint) = match () {
                () if !is_plain_name(key) => {
                    (format!("`{key}` cannot name a twin"), PLAIN_NAME_HINT)
                }
                () if is_taken => {
                    (format!("`{key}` already names a format or a twin"), "give it another name")
                }
                () if changes.is_empty() => {
                    (format!("the twin `{key}` changes nothing"), "write `{ball/mass: 5}`")
                }
                () => continue,
            };
            return reader.error(crate::diag::Origin::at(*span), text, hint);
        }
        Some(twins.into_iter().map(|(entry, _)| entry).collect())
    }

    fn form() -> Form {
        Dictionary::<Dictionary<Anything>>::form()
    }
}
