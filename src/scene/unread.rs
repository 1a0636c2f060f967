//! Keys that nothing reads. None passes in silence.

use super::render::SWITCHES;
use super::{Mutable, Scene, Settings};
use crate::diag::{Diagnostic, Severity, Sources, listed, nearest, suggestion};
use crate::dialect::{Dialect, IRO_RENDERING_KEYS};
use crate::property::{Declared, Fields, Group, Reader, Units, same_word};
use crate::template::Template;
use crate::yaml::{Entry, Node};

/// Reports the top-level entries that are neither settings nor mentioned by a macro.
pub(super) fn check_top_level<'a>(
    all: &Node,
    leftovers: impl Iterator<Item = &'a Entry>,
    template: &Template,
    sources: &Sources,
    reader: &mut Reader,
) {
    if let (Some(entry), Dialect::Simkiln) = (all.entry("num_frames"), reader.dialect)
        && !sources.is_built_in(entry.span)
        && !reader.is_resolved
    {
        let warning = Diagnostic::warning(entry.span, "`num_frames` is IRO's name for `variants`");
        reader.findings.push(warning.hint("a clip's length is set by `simulation_time` and `fps`"));
    }
    let leftovers: Vec<&Entry> = leftovers.collect();
    // The copies of a counted entry share their span, and one mention serves them all.
    for copies in leftovers.chunk_by(|a, b| a.span == b.span) {
        let entry = copies[0];
        let group = entry.key.rsplit_once('_').map_or(&*entry.key, |(group, _)| group);
        let written = [&entry.key, group].into_iter().find_map(|key| template.positions.get(key));
        let written = written.map(|&at| &template.entries[at]);
        let is_mentioned = |name: &str| template.mentions.at_root(name);
        if reader.dialect == Dialect::Iro && IRO_RENDERING_KEYS.contains(&&*entry.key) {
            reader.note_rendering_key(entry);
        } else if !(copies.iter().any(|copy| is_mentioned(&copy.key))
            || written.is_some_and(|written| is_mentioned(&written.key))
            || entry.node.is_invalid()
            // The error about a scene with no mutable explains a bare list of forces.
            || (&*entry.key == "forces" && all.entries().len() == template.entries.len())
            || sources.is_built_in(entry.span))
        {
            let name = written.map_or(&*entry.key, |written| &written.key);
            reader.findings.push(unused(name, entry, reader.dialect, reader.language_version));
        }
    }
}

fn unused(name: &str, entry: &Entry, dialect: Dialect, language_version: u64) -> Diagnostic {
    let settings = Units::layout().including(Settings::layout());
    let names = settings.direct_names().chain(["parent_config"]);
    let about = |severity, text: String| Diagnostic::new(severity, entry.span, text);
    if lacks_type(entry) {
        let slip = entry.node.entries().iter().find(|key| nearest(&key.key, ["type"]).is_some());
        match slip {
            Some(slip) => Diagnostic::new(
                dialect.strictness(),
                slip.span,
                format!("unknown key `{}`", slip.key),
            )
            .hint("did you mean `type`?"),
            None => about(
                dialect.strictness(),
                format!("`{name}` has no `type`, so it is not in the scene"),
            )
            .hint("add one, such as `type: geometry`"),
        }
    } else if let Some(meant) = nearest(name, names) {
        // A scene from before that setting may have a variable with a name like it.
        let is_later =
            |setting: &Declared| setting.since > language_version && setting.names.contains(&meant);
        let is_later = settings.properties.iter().any(is_later);
        let severity = if is_later { Severity::Warning } else { dialect.strictness() };
        about(severity, format!("unknown setting `{name}`"))
            .hint(format!("did you mean `{meant}`?"))
    } else if entry.node.entries().iter().any(|inner| inner.node.get("type").is_some()) {
        about(Severity::Warning, format!("nothing reads `{name}`, or the mutables inside it"))
            .hint("mutables stand at the top level, or directly under the root key `simkiln`")
    } else if Mutable::layout().declares(name) {
        about(Severity::Warning, format!("nothing reads `{name}`"))
            .hint("it is a key of a mutable: check its indentation")
    } else {
        about(Severity::Warning, format!("nothing reads `{name}`")).hint(format!(
            "use it with `$[/{name}]`, or remove it; `simkiln explain` lists the settings"
        ))
    }
}

/// Whether an entry looks like a mutable that has lost its `type`.
pub(super) fn lacks_type(entry: &Entry) -> bool {
    let is_sign = |key: &str| {
        ["subtype", "physics", "transform_operators"].contains(&key)
            || nearest(key, ["type"]).is_some()
    };
    entry.node.entries().iter().any(|inner| is_sign(&inner.key))
}

/// In an IRO file a basic shape's `size`, `radius` and `height` are plain variables.
pub(super) fn set_aside_iro_dimensions(node: &Node, fields: &mut Fields, reader: &mut Reader) {
    let kind = node.get("type").and_then(Node::text);
    if reader.dialect != Dialect::Iro || kind.is_some_and(|kind| !same_word(kind, "geometry")) {
        return;
    }
    for entry in ["size", "radius", "height"].iter().filter_map(|key| fields.claim(key)) {
        if !(reader.is_variable)(&entry.key) {
            let text =
                format!("nothing reads `{}`: in an IRO file it is a plain variable", entry.key);
            let hint = "size the shape with a `scale` operator; at scale 1 it is 1 m across";
            reader.findings.push(Diagnostic::warning(entry.span, text).hint(hint));
        }
    }
}

/// One note for everything in an IRO file that only its own renderer could honour.
pub(super) fn note_rendering_keys(scene: &Scene, reader: &mut Reader) {
    let mut keys = std::mem::take(&mut reader.rendering_keys);
    let known = || SWITCHES.iter().map(|switch| switch.name);
    for (entry, is_on) in scene.settings.labelling.output_switches.iter().flatten() {
        if known().any(|name| name == &*entry.key) {
            continue;
        }
        if scene.dialect == Dialect::Simkiln || nearest(&entry.key, known()).is_some() {
            let text = format!("unknown switch `{}`", entry.key);
            let unknown = Diagnostic::new(scene.dialect.strictness(), entry.span, text);
            reader.findings.push(unknown.hint(suggestion(&entry.key, known())));
        } else if *is_on {
            keys.push((format!("output_switches/{}", entry.key), entry.span));
        }
    }
    if let Some(&(_, at)) = keys.first() {
        let names = listed(keys.iter().map(|(name, _)| name.as_str()));
        let note = Diagnostic::note(at, format!("only IRO's own renderer could honour {names}"));
        reader.findings.push(note.hint("`render` sets how simkiln's cameras make their images"));
    }
}
