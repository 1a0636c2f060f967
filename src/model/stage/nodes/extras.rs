//! Physics that a node carries in its `extras`, as Blender writes an object's custom properties.

use std::sync::LazyLock;

use crate::diag::{Diagnostic, Findings, nearest};
use crate::model::files::WrittenPath;
use crate::model::stage::overrides::{no_keys, with_entry};
use crate::property::{Group, Layout, same_word};
use crate::scene::{self, BodyProperties, Look, Placing, Scene, SoftBody};
use crate::yaml::{Entry, Node};

/// Those whose misspellings are pointed out.
const USUAL_KEYS: [&str; 5] = ["physics", "mass", "density", "friction", "restitution"];

/// Other programs keep their own keys there too. So only those of physics and labels are taken, and
/// one whose value is not ours is left out with a warning.
pub(super) fn keys_in(
    extras: &serde_json::Value,
    (node, path): (&str, &WrittenPath),
    scene: &Scene,
    findings: &mut Findings,
) -> Node {
    static LAYOUTS: LazyLock<[Layout; 3]> = LazyLock::new(|| {
        [BodyProperties::layout(), SoftBody::layout(), Look::layout().including(Placing::layout())]
    });
    let ([rigid, soft, others], all) = (&*LAYOUTS, Node::from_json_at(extras, path.origin));
    let is_soft =
        all.get("physics").and_then(Node::text).is_some_and(|word| same_word(word, "softbody"));
    let is_ours = |entry: &&Entry| {
        let key = &*entry.key;
        (rigid.declares(key) || is_soft && soft.declares(key))
            && !(others.declares(key) || scene::is_shape_key(key) || key == "placement")
    };
    for entry in all.entries().iter().filter(|entry| !is_ours(entry)) {
        if let Some(near) = nearest(&entry.key, USUAL_KEYS) {
            let text =
                format!("in `{}`, the extra `{}` of `{node}` is not read", path.value, entry.key);
            findings
                .push(Diagnostic::note(path.origin, text).hint(format!("did you mean `{near}`?")));
        }
    }
    let mut keys = no_keys();
    for entry in all.entries().iter().filter(is_ours) {
        let mut found = Findings::default();
        if !is_soft {
            scene::read_overrides(&with_entry(&no_keys(), entry, path.origin), scene, &mut found);
        }
        match found.errors().next() {
            None => keys = with_entry(&keys, entry, path.origin),
            Some(error) => {
                let text = format!(
                    "in `{}`, the extra `{}` of `{node}` is left out: {}",
                    path.value, entry.key, error.text
                );
                findings.push(
                    Diagnostic::warning(path.origin, text)
                        .hint("mend it in the file, or set that key under `overrides`"),
                );
            }
        }
    }
    keys
}
