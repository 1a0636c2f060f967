//! The keys of the schema, each named by its JSON pointer.

use serde_json::Value;

pub const ENTRIES: &str = "/definitions/Entries";
/// What an entry of any other name may be.
pub const VARIABLE: &str = "/definitions/Entries/additionalProperties";
pub const MUTABLE: &str = "/definitions/Mutable";
pub const DRAW: &str = "/definitions/Distribution";
pub const HARMONIZER: &str = "/definitions/Harmonizer";

/// These list again the keys of a soft body, and the settings of language version 2.
const REPEATS: [&str; 2] = [
    "/definitions/Entries/additionalProperties/properties/softbody3d/",
    "/definitions/Entries/allOf/",
];

#[derive(Default)]
pub struct Keys {
    pub all: Vec<String>,
    /// Each place that refers to a definition, and that definition.
    references: Vec<(String, String)>,
}

pub fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Keys {
    pub fn of(schema: &Value) -> Keys {
        let mut keys = Keys::default();
        keys.walk("/definitions", &schema["definitions"]);
        keys
    }

    /// It enters all that it does not know, so keys in a new kind of place are still asked for.
    fn walk(&mut self, pointer: &str, schema: &Value) {
        if REPEATS.iter().any(|repeat| pointer.starts_with(repeat)) {
            return;
        }
        for (at, item) in schema.as_array().into_iter().flatten().enumerate() {
            self.walk(&format!("{pointer}/{at}"), item);
        }
        for (name, inner) in schema.as_object().into_iter().flatten() {
            let place = format!("{pointer}/{name}");
            match (name.as_str(), inner) {
                _ if pointer.ends_with("/properties") => {
                    self.all.push(place.clone());
                    self.walk(&place, inner);
                }
                ("$ref", Value::String(to)) => {
                    self.references.push((pointer.to_owned(), to[1..].to_owned()));
                }
                // The patterns are other spellings of the keys beside them.
                ("if" | "default" | "patternProperties", _) => {}
                _ => self.walk(&place, inner),
            }
        }
    }

    /// The key, and then the references by which an entry of a scene comes to hold it. Where there are
    /// several, `pick` chooses.
    pub fn route_to(&self, key: &str, mut pick: impl FnMut(&[&String]) -> String) -> Vec<String> {
        let mut route = vec![key.to_owned()];
        loop {
            let last = &route[route.len() - 1];
            if [ENTRIES, MUTABLE, DRAW, HARMONIZER].iter().any(|entry| is_within(last, entry)) {
                return route;
            }
            let referring = self.references.iter().filter(|(_, to)| is_within(last, to));
            route.push(pick(&Vec::from_iter(referring.map(|(from, _)| from))));
        }
    }
}
