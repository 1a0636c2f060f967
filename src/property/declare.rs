//! The three macros that declare properties. Doc comments inside them are the user's reference.

/// The key that a field stands for, without the `r#` that a Rust keyword needs.
pub const fn key_of(field: &'static str) -> &'static str {
    match field.as_bytes() {
        [b'r', b'#', ..] => field.split_at(2).1,
        _ => field,
    }
}

/// A value that a scene chooses by a word.
pub trait AsKeyword {
    fn word(&self) -> &'static str;
}

/// Declares a struct whose fields are the keys of a mapping.
///
/// ```text
/// properties! {
///     /// What the group is.
///     pub struct Ball with (look: Look) {     // `look` shares the mapping
///         /// What the key does, and its unit.
///         radius | other_name: Positive = 0.5, iro 50;
///         /// A key with no default is required, unless it is an `Option`.
///         mass: Option<Positive>;
///         /// A key that a released version lacked names the language version that added it,
///         /// so that stored scenes keep their variables of that name.
///         #[since = 2]
///         spin: Real = 0;
///     }
///     checked { /** Doc. */ note: Option<Text>; }   // read and documented, but given no field
/// }
/// ```
///
/// A field that no later stage reads draws a dead-code warning, so no key can be ignored by
/// accident. `checked` is for the few that act in an earlier stage, or by design do nothing.
macro_rules! properties {
    (
        $(#[doc = $doc:literal])+
        pub struct $name:ident $(with ($($group:ident: $group_type:ty),+))? {
            $(
                $(#[doc = $field_doc:literal])+
                $(#[since = $since:literal])?
                $field:ident $(| $alias:ident)*: $kind:ty $(= $default:tt $(, iro $iro:tt)?)?;
            )*
        }
        $(checked {$(
            $(#[doc = $checked_doc:literal])+
            $(#[since = $checked_since:literal])?
            $checked:ident: $checked_kind:ty $(= $checked_default:tt)?;
        )+})?
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(pub $group: $group_type,)+)?
            $($(#[doc = $field_doc])+ pub $field: <$kind as $crate::property::Kind>::Value,)*
        }

        impl $crate::property::Group for $name {
            fn take(
                _fields: &mut $crate::property::Fields,
                _reader: &mut $crate::property::Reader,
            ) -> Option<Self> {
                $($(let $group = <$group_type>::take(_fields, _reader);)+)?
                let [$($field,)* $($($checked,)+)?] = &Self::DECLARED;
                $(let $field = _fields.read::<$kind>($field, _reader);)*
                $($(let $checked = _fields.read::<$checked_kind>($checked, _reader);)+)?
                $($($checked?;)+)?
                Some($name { $($($group: $group?,)+)? $($field: $field?,)* })
            }

            fn layout() -> $crate::property::Layout {
                let layout = $crate::property::Layout {
                    name: stringify!($name),
                    doc: concat!($($doc),+),
                    properties: Self::DECLARED.to_vec(),
                    choices: Vec::new(),
                };
                layout$($(.including(<$group_type>::layout()))+)?
            }
        }

        impl $name {
            const DECLARED: [
                $crate::property::Declared;
                <[&str]>::len(&[$(stringify!($field),)* $($(stringify!($checked),)+)?])
            ] = [
                $($crate::property::properties!(
                    @declared [$field $($alias)*] [$($field_doc)+] [$($since)?] $kind, $($default $($iro)?)?
                ),)*
                $($($crate::property::properties!(
                    @declared [$checked] [$($checked_doc)+] [$($checked_since)?] $checked_kind, $($checked_default)?
                ),)+)?
            ];
        }

        $crate::property::properties!(@kind $name);
    };
    (@declared [$($names:ident)+] [$($doc:literal)+] [$($since:literal)?] $kind:ty, $($defaults:tt)*) => {
        $crate::property::Declared {
            names: const { &[$($crate::property::key_of(stringify!($names))),+] },
            doc: concat!($($doc),+),
            form: <$kind as $crate::property::Kind>::form,
            default: $crate::property::properties!(@default $($defaults)*),
            optional: || <$kind as $crate::property::Kind>::absent().is_some(),
            takes_suffix: false,
            since: [$($since,)? 1][0],
        }
    };
    (@kind $name:ident) => {
        impl $crate::property::Kind for $name {
            type Value = Self;

            fn read(node: &$crate::yaml::Node, reader: &mut $crate::property::Reader) -> Option<Self> {
                $crate::property::Group::read_alone(node, reader)
            }

            fn form() -> $crate::property::Form {
                $crate::property::Form::Group(<Self as $crate::property::Group>::layout)
            }
        }
    };
    (@default) => { None };
    (@default $both:tt) => { $crate::property::properties!(@default $both $both) };
    (@default $simkiln:tt $iro:tt) => {
        Some(|dialect| {
            use $crate::yaml::Node;
            static NODES: std::sync::LazyLock<[Node; 2]> = std::sync::LazyLock::new(|| {
                [serde_json::json!($simkiln), serde_json::json!($iro)].each_ref().map(Node::from_json)
            });
            &NODES[usize::from(dialect == $crate::dialect::Dialect::Iro)]
        })
    };
}

/// Declares an enum of groups, of which one key, such as `subtype`, picks one.
macro_rules! tagged {
    (
        $(#[doc = $doc:literal])+
        pub enum $name:ident by $key:literal $(= $default:literal)? {
            $($variant:ident($group:ty) = $word:literal $(| $alias:literal)*,)+
        }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug)]
        #[allow(clippy::large_enum_variant, reason = "each is read once, and then compiled")]
        pub enum $name {
            $($variant($group),)+
        }

        impl $crate::property::Group for $name {
            fn take(
                fields: &mut $crate::property::Fields,
                reader: &mut $crate::property::Reader,
            ) -> Option<Self> {
                let words: &[&[&str]] = &[$(&[$word $(, $alias)*]),+];
                let default = None$(.or(Some($default)))?;
                match fields.choose($key, words, default, reader)? {
                    $($word => $crate::property::Group::take(fields, reader).map($name::$variant),)+
                    _ => unreachable!("`choose` gives one of the words"),
                }
            }

            fn layout() -> $crate::property::Layout {
                let cases = vec![$($crate::property::Case {
                    words: &[$word $(, $alias)*],
                    layout: <$group as $crate::property::Group>::layout(),
                }),+];
                let default = None$(.or(Some($default)))?;
                $crate::property::Layout {
                    name: stringify!($name),
                    doc: concat!($($doc),+),
                    properties: Vec::new(),
                    choices: vec![$crate::property::Choice { key: $key, default, cases }],
                }
            }
        }

        impl $crate::property::AsKeyword for $name {
            fn word(&self) -> &'static str {
                match self {
                    $($name::$variant(_) => $word,)+
                }
            }
        }

        $crate::property::properties!(@kind $name);
    };
}

/// Declares an enum that is written as one of a few words.
macro_rules! keywords {
    (
        $(#[doc = $doc:literal])+
        pub enum $name:ident { $($variant:ident = $word:literal $(| $alias:literal)*,)+ }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            const WORDS: &[&[&str]] = &[$(&[$word $(, $alias)*]),+];
        }

        impl $crate::property::AsKeyword for $name {
            fn word(&self) -> &'static str {
                Self::WORDS[*self as usize][0]
            }
        }

        impl $crate::property::Kind for $name {
            type Value = Self;

            fn read(node: &$crate::yaml::Node, reader: &mut $crate::property::Reader) -> Option<Self> {
                match reader.keyword(node, Self::WORDS)? {
                    $($word => Some($name::$variant),)+
                    _ => unreachable!("`keyword` gives one of the words"),
                }
            }

            fn form() -> $crate::property::Form {
                $crate::property::Form::Keyword(Self::WORDS.to_vec())
            }
        }
    };
}

pub(crate) use {keywords, properties, tagged};
