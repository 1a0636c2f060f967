//! The language described from its own declarations: for editors, for `explain` and for the manual.

mod json;
mod pages;
mod text;

pub use json::json_schema;
pub use text::{explain, reference};

use crate::property::{Anything, Declared, Group, Kind, Layout, Text, Units, Whole};
use crate::scene::Settings;
use crate::template::{NODE_KEY, NODE_KEY_SINCE};

/// A key that is acted on before a scene is read, and so has no field of its own.
const fn early(
    names: &'static [&'static str],
    form: fn() -> crate::property::Form,
    doc: &'static str,
) -> Declared {
    Declared { names, doc, form, default: None, optional: || true, takes_suffix: false, since: 1 }
}

const PARENT: Declared = early(
    &["parent_config"],
    Text::form,
    "A scene to inherit from: a file beside this one, or the built-in `studio`, `global` or \
     `standard`. An entry here replaces the parent's whole entry, and `null` removes it.",
);

const COUNT: Declared = early(
    &["count"],
    Whole::<0, { crate::resolve::MAX_COPIES }>::form,
    "Makes copies named `NAME_0` onward, each with its own random values. Macros in a copy can use \
     `index`, `count` and `name`. Any top-level mapping may have a `count`.",
);

const USE: Declared = early(
    &["use"],
    Anything::form,
    "A mapping whose keys are copied into the mutable, or a macro or draw that gives such a \
     mapping. The mutable's own keys take precedence.",
);

const SOFTBODY3D: Declared = Declared {
    since: NODE_KEY_SINCE,
    ..early(
        &[NODE_KEY],
        Anything::form,
        "A mapping of a soft body's keys, written in place of `type: softbody`. Any of those keys \
         may also be written beside `softbody3d`.",
    )
};

fn settings() -> Layout {
    let mut layout = Settings::layout().including(Units::layout());
    layout.properties.insert(0, PARENT);
    layout
}
