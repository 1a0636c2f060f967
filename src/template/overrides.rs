//! `--set PATH=VALUE`.

use std::path::PathBuf;

use super::chain::PARENT_KEY;
use super::{MacroPath, Step};
use crate::diag::{Diagnostic, Findings, Source, Sources, Span, suggestion};
use crate::yaml::{self, Entry, Node, Value};

/// Settings that hold keys of their own, which may be set though the scene does not write them.
const MAPPING_SETTINGS: [&str; 9] = [
    "outcomes",
    "twins",
    "splits",
    "render",
    "gltf",
    "overlays",
    "require",
    "solver",
    "output_switches",
];

pub(super) struct Override {
    pub steps: Vec<Step>,
    /// Where the path is written.
    pub span: Span,
    pub value: Node,
}

/// Each override becomes two small sources, its path and its value, so messages can show them.
pub(super) fn parse(
    texts: &[String],
    sources: &mut Sources,
    findings: &mut Findings,
) -> Vec<Override> {
    const MAX_OVERRIDES: usize = Sources::LIMIT / 4;
    if texts.len() > MAX_OVERRIDES {
        let error = Diagnostic::error(
            Span::Nowhere,
            format!("`--set` is given over {MAX_OVERRIDES} times"),
        );
        findings.push(error.hint("put the values in a scene that inherits with `parent_config`"));
        return Vec::new();
    }
    texts.iter().filter_map(|text| parse_one(text, sources, findings)).collect()
}

fn parse_one(text: &str, sources: &mut Sources, findings: &mut Findings) -> Option<Override> {
    let folder = Some(PathBuf::new());
    let whole = Source {
        name: "--set".to_owned(),
        text: text.to_owned(),
        folder: folder.clone(),
        locate: |text, _| Some(0..text.find('=').unwrap_or(text.len())),
    };
    let span = Span::Node(sources.add(whole), 0);
    let parts = text.split_once('=').and_then(|(path, value)| {
        let steps = MacroPath::parse(path).ok().filter(|path| path.ups == 0)?.steps;
        Some((path, steps, value))
    });
    let Some((path, steps, value)) = parts else {
        let error = Diagnostic::error(span, "expected PATH=VALUE after `--set`");
        return findings.fail(error.hint("write `--set box/mass=2` or `--set box/color~0=0.5`"));
    };
    let name = format!("--set {path}");
    let file = sources.add(Source {
        name,
        text: value.to_owned(),
        folder,
        locate: yaml::Syntax::Yaml.locator(),
    });
    let parsed = yaml::parse(value, yaml::Syntax::Yaml, file, findings)?;
    if let Some((key, repeat, _)) = parsed.repeats.first() {
        let error = Diagnostic::error(*repeat, format!("duplicate key `{key}`"));
        return findings.fail(error.hint("remove one of the two"));
    }
    Some(Override { steps, span, value: parsed.root })
}

impl Override {
    /// One of a twin's changes.
    pub(super) fn of_entry(
        Entry { key, span, node }: &Entry,
        findings: &mut Findings,
    ) -> Option<Override> {
        let steps = MacroPath::parse(key).ok().filter(|path| path.ups == 0).map(|path| path.steps);
        let item = steps.map(|steps| Override { steps, span: *span, value: node.clone() });
        item.filter(|item| !item.is_parent()).or_else(|| {
            let error =
                Diagnostic::error(*span, format!("`{key}` is no path that a twin can change"));
            findings.fail(error.hint("write `box/mass` or `box/color~0`"))
        })
    }

    pub(super) fn is_parent(&self) -> bool {
        matches!(&self.steps[..], [Step::Key(key)] if key == PARENT_KEY)
    }

    pub(super) fn apply(&self, root: &Node, findings: &mut Findings) -> Option<Node> {
        if let [Step::Key(key)] = &self.steps[..]
            && key
                .split_once('.')
                .is_some_and(|(entry, _)| root.get(entry).is_some() && root.get(key).is_none())
        {
            let error = Diagnostic::error(self.span, "the parts of a path are joined by `/`");
            return findings.fail(error.hint(format!("write `{}`", key.replace('.', "/"))));
        }
        if let [Step::Key(key), _, ..] = &self.steps[..]
            && root.get(key).is_none()
            && !MAPPING_SETTINGS.contains(&key.as_str())
        {
            let hint = suggestion(key, root.entries().iter().map(|entry| &*entry.key));
            let error = Diagnostic::error(self.span, format!("the scene has no entry `{key}`"));
            return findings.fail(error.hint(hint));
        }
        self.set(root, &self.steps).map_err(|error| findings.push(*error)).ok()
    }

    pub(super) fn set(&self, node: &Node, steps: &[Step]) -> Result<Node, Box<Diagnostic>> {
        let Some((step, rest)) = steps.split_first() else { return Ok(self.value.clone()) };
        match (step, &node.value) {
            (Step::Key(key), Value::Map(_)) if rest.is_empty() && self.value.is_none() => {
                Ok(node.without(key))
            }
            (Step::Key(key), Value::Map(entries)) => match node.get(key) {
                Some(child) => Ok(node.with(key, self.set(child, rest)?)),
                None => {
                    let child = self.set(&Node::map([], self.span.into()), rest)?;
                    let added = Entry { key: key.as_str().into(), span: self.span, node: child };
                    Ok(Node::map(entries.iter().cloned().chain([added]), node.origin))
                }
            },
            (Step::Item(index), Value::List(items)) if step.position(items.len()).is_some() => {
                let at = index.rem_euclid(items.len() as i64) as usize;
                let mut items = items.to_vec();
                items[at] = self.set(&items[at], rest)?;
                Ok(Node::list(items, node.origin))
            }
            _ => {
                let text = format!("there is no `{step}` in {}", node.describe());
                let hint = "`/` goes into a mapping and `~0` into a list; or set the whole value";
                let error = Diagnostic::error(self.span, text).hint(hint);
                Err(Box::new(error.related(node.origin.span, "the value is written here")))
            }
        }
    }
}
