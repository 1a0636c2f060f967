//! Descriptions of what a property accepts, for messages, the schema and the reference.

use crate::dialect::Dialect;
use crate::yaml::Node;

/// The values that a property accepts.
#[derive(Clone, Debug)]
pub enum Form {
    Flag,
    Number(Range),
    Whole(Range),
    Text,
    /// Each word with its other spellings.
    Keyword(Vec<&'static [&'static str]>),
    /// A list, of one length if that is given.
    List(Box<Form>, Option<usize>),
    /// A mapping of declared properties.
    Group(fn() -> Layout),
    /// A mapping from names of the user's choice.
    Dictionary(Box<Form>),
    Either(Vec<Form>),
    /// A form that people know by a name, such as "a colour".
    Named(&'static str, Box<Form>),
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// `min` itself is left out.
    pub above: bool,
}

/// One property.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// Its name, then any other spellings.
    pub names: &'static [&'static str],
    pub doc: &'static str,
    pub form: fn() -> Form,
    pub default: Option<fn(Dialect) -> &'static Node>,
    /// It may be left out although it has no default.
    pub optional: fn() -> bool,
    /// Its name may be followed by `_` and anything, as an operator's may.
    pub takes_suffix: bool,
    /// The version of the language that added it.
    pub since: u64,
}

/// All the keys of a mapping.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The Rust type that declares it, which tells one layout from another.
    pub name: &'static str,
    pub doc: &'static str,
    pub properties: Vec<Declared>,
    pub choices: Vec<Choice>,
}

/// A key such as `subtype`, whose value decides which other keys there are.
#[derive(Clone, Debug)]
pub struct Choice {
    pub key: &'static str,
    pub default: Option<&'static str>,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub words: &'static [&'static str],
    pub layout: Layout,
}

impl Range {
    /// No number may pass this, so that the engine's `f32` holds products of several.
    pub const LARGEST: f64 = 1e15;

    pub const fn new(min: f64, max: f64) -> Range {
        Range { min, max, above: false }
    }

    pub const fn above(min: f64, max: f64) -> Range {
        Range { min, max, above: true }
    }

    pub fn holds(&self, value: f64) -> bool {
        (value > self.min || (value == self.min && !self.above)) && value <= self.max
    }

    fn phrase(&self) -> String {
        // A least value that only keeps a division safe is not worth spelling out.
        let is_nearly_zero = self.min > 0.0 && self.min < 1e-6;
        let (min, max) = (if is_nearly_zero { 0.0 } else { self.min }, self.max);
        match (min > -Range::LARGEST, max < Range::LARGEST, self.above || is_nearly_zero) {
            (false, false, _) => String::new(),
            (false, true, _) => format!(" up to {max}"),
            (true, false, true) => format!(" above {min}"),
            (true, false, false) => format!(" of at least {min}"),
            (true, true, true) => format!(" above {min} and up to {max}"),
            (true, true, false) => format!(" from {min} to {max}"),
        }
    }
}

impl Form {
    /// The form in words, to follow "expected".
    pub fn phrase(&self) -> String {
        match self {
            Form::Flag => "true or false".to_owned(),
            Form::Number(range) => format!("a number{}", range.phrase()),
            Form::Whole(range) => format!("a whole number{}", range.phrase()),
            Form::Text => "text".to_owned(),
            Form::Keyword(words) => {
                format!(
                    "one of {}",
                    crate::diag::listed(words.iter().map(|spellings| spellings[0]))
                )
            }
            Form::List(item, Some(length)) => format!("a list of {length} {}", item.plural()),
            Form::List(item, None) => format!("a list of {}", item.plural()),
            Form::Group(_) => "a mapping".to_owned(),
            Form::Dictionary(item) => format!("a mapping from names to {}", item.plural()),
            Form::Either(forms) => forms.iter().map(Form::phrase).collect::<Vec<_>>().join(", or "),
            Form::Named(name, _) => (*name).to_owned(),
            Form::Anything => "any value".to_owned(),
        }
    }

    fn plural(&self) -> String {
        match self {
            Form::Number(range) => format!("numbers{}", range.phrase()),
            Form::Whole(range) => format!("whole numbers{}", range.phrase()),
            Form::Group(_) => "mappings".to_owned(),
            Form::Anything => "values".to_owned(),
            other => format!("items, each {}", other.phrase()),
        }
    }
}

impl Declared {
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Its documentation, with the version that added it.
    pub fn described(&self) -> String {
        match self.since {
            1 => self.doc.trim().to_owned(),
            since => format!("{} Added in language version {since}.", self.doc.trim()),
        }
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none() && !(self.optional)()
    }
}

impl Layout {
    /// Takes in the keys of a group that shares this one's mapping.
    pub fn including(mut self, other: Layout) -> Layout {
        self.properties.extend(other.properties);
        self.choices.extend(other.choices);
        self
    }

    /// The keys that are there whatever its choices say.
    pub fn direct_names(&self) -> impl Iterator<Item = &'static str> {
        let choices = self.choices.iter().map(|choice| choice.key);
        choices.chain(self.properties.iter().flat_map(|declared| declared.names).copied())
    }

    pub fn declares(&self, key: &str) -> bool {
        let mut cases = self.choices.iter().flat_map(|choice| &choice.cases);
        self.direct_names().any(|name| name == key) || cases.any(|case| case.layout.declares(key))
    }
}
