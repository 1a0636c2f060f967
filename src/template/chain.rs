//! Reads a scene file and the parents it inherits from.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::overrides::Override;
use super::{Input, particle_file};
use crate::diag::{Diagnostic, Findings, Source, Sources, Span, listed, nearest, suggestion};
use crate::dialect::Dialect;
use crate::yaml::{self, Node, Syntax, Value};

pub(super) const PARENT_KEY: &str = "parent_config";
const MAX_BYTES: u64 = 64 << 20;
const MAX_PARENTS: usize = 32;

const BUILT_IN: [(&str, &str); 3] = [
    ("global", include_str!("../../configs/global.yaml")),
    ("standard", include_str!("../../configs/standard.yaml")),
    ("studio", include_str!("../../configs/studio.yaml")),
];

/// The entries of the scene merged over those of its ancestors.
pub(super) fn load(
    input: Input,
    overrides: &[Override],
    sources: &mut Sources,
    findings: &mut Findings,
) -> Option<(Dialect, Node)> {
    let mut loader = Loader { sources, findings, dialect: None };
    let (mut merged, path) = match input {
        Input::File(path) => (loader.file(path, Span::Nowhere)?, path),
        Input::Text(path, text) => (loader.bytes(path, text.as_bytes())?, path),
    };
    let mut chain = vec![identity(path)];
    let replaced = overrides.iter().rfind(|item| item.is_parent()).map(|item| item.value.clone());
    let mut next = replaced.or_else(|| merged.get(PARENT_KEY).cloned());
    // Left blank in a file, it is more likely an oversight than a wish for no parent.
    let is_unset = |name: &Node| {
        name.text() == Some("None") || overrides.iter().any(|o| o.is_parent() && o.value.is_none())
    };
    while let Some(name) = next.filter(|name| !is_unset(name)) {
        let parent = loader.parent(&name, &mut chain)?;
        next = parent.get(PARENT_KEY).cloned();
        merged = inherit(&parent, &merged);
    }
    Some((loader.dialect.unwrap_or(Dialect::Simkiln), merged.without(PARENT_KEY)))
}

/// A child's top-level entry replaces its parent's whole entry.
fn inherit(parent: &Node, child: &Node) -> Node {
    let replaced: HashSet<&str> = child.entries().iter().map(|entry| &*entry.key).collect();
    let inherited = parent.entries().iter().filter(|entry| !replaced.contains(&*entry.key));
    Node::map(inherited.chain(child.entries()).cloned(), child.origin)
}

/// What tells two names for one file apart from two files.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

struct Loader<'a> {
    sources: &'a mut Sources,
    findings: &'a mut Findings,
    /// That of the first file read, which is the scene itself.
    dialect: Option<Dialect>,
}

impl Loader<'_> {
    fn parent(&mut self, name: &Node, chain: &mut Vec<PathBuf>) -> Option<Node> {
        let span = name.origin.span;
        let Some(name) = name.text() else {
            let text = format!("expected a name for `{PARENT_KEY}`, found {}", name.describe());
            let hint = "name a file beside this one or a built-in parent such as `studio`, or remove the key";
            return self.findings.fail(Diagnostic::error(span, text).hint(hint));
        };
        let candidates = ["", ".yaml", ".yml"].map(|end| format!("{name}{end}"));
        let mut beside = candidates.iter().map(|file| self.sources.path_from(span, file));
        let file = beside.find(|path| path.is_file()).filter(|_| !self.sources.is_built_in(span));
        let stem = name.strip_suffix(".yaml").unwrap_or(name);
        let built_in = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(stem));
        // A file named `studio.yaml` that inherits `studio` means the built-in one.
        let file = file.filter(|path| built_in.is_none() || chain.last() != Some(&identity(path)));
        match (file, built_in) {
            (Some(path), _) if chain.contains(&identity(&path)) || chain.len() > MAX_PARENTS => {
                let names = chain.iter().chain([&path]).filter_map(|link| link.file_name());
                let names: Vec<_> = names.map(|link| link.to_string_lossy()).collect();
                let text = format!("the parents never end: {}", names.join(" -> "));
                let hint = format!("remove `{PARENT_KEY}` from one of them");
                self.findings.fail(Diagnostic::error(span, text).hint(hint))
            }
            (Some(path), _) => {
                chain.push(identity(&path));
                self.file(&path, span)
            }
            (None, Some((name, text))) => {
                self.text(format!("<built-in {name}>"), text, Syntax::Yaml, None)
            }
            (None, None) => {
                let names = BUILT_IN.map(|(name, _)| name);
                let looked = self.sources.path_from(span, &candidates[1]);
                let hint = similar_file(&looked)
                    .or(nearest(stem, names).map(|_| suggestion(stem, names)))
                    .unwrap_or(format!("put it beside this file, or use {}", listed(names)));
                let text = format!("the parent `{name}` is neither a file nor built in");
                self.findings.fail(Diagnostic::error(span, text).hint(hint))
            }
        }
    }

    fn file(&mut self, path: &Path, asked_at: Span) -> Option<Node> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        let (problem, hint) = match read {
            Ok(length) if length as u64 <= MAX_BYTES => return self.bytes(path, &bytes),
            Ok(_) => (format!("it is over {} MiB", MAX_BYTES >> 20), None),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let start = "check the path, or write a starter scene with `simkiln init`";
                ("there is no such file".to_owned(), similar_file(path).or(Some(start.to_owned())))
            }
            Err(error) => (error.to_string(), None),
        };
        let text = format!("cannot read `{}`: {problem}", path.display());
        let hint = hint.unwrap_or("name a YAML scene that you may read".to_owned());
        self.findings.fail(Diagnostic::error(asked_at, text).hint(hint))
    }

    fn bytes(&mut self, path: &Path, bytes: &[u8]) -> Option<Node> {
        let name = path.display().to_string();
        let folder = Some(path.parent().unwrap_or(Path::new("")).to_owned());
        let syntax = Syntax::of(path);
        match yaml::decode(bytes) {
            Ok(text) => self.text(name, &text, syntax, folder),
            Err((text, offset)) => {
                let file =
                    self.sources.add(Source { name, text, folder, locate: syntax.locator() });
                let at = Span::Offset(file, offset as u32);
                let error = Diagnostic::error(at, "the file is neither UTF-8 nor UTF-16 text");
                self.findings.fail(error.hint("save the scene as YAML in UTF-8"))
            }
        }
    }

    fn text(
        &mut self,
        name: String,
        text: &str,
        syntax: Syntax,
        folder: Option<PathBuf>,
    ) -> Option<Node> {
        let source = Source { name, text: text.to_owned(), folder, locate: syntax.locator() };
        let file = self.sources.add(source);
        let parsed = yaml::parse(text, syntax, file, self.findings)?;
        let (dialect, entries) = self.under_root_key(parsed.root)?;
        let dialect = *self.dialect.get_or_insert(dialect);
        for (key, repeat, first) in parsed.repeats {
            let hint = "remove or rename one of the two; the last would replace the first";
            let text = format!("duplicate key `{key}`");
            let repeated = Diagnostic::new(dialect.strictness(), repeat, text);
            self.findings.push(repeated.related(first, "first written here").hint(hint));
        }
        Some(entries)
    }

    fn under_root_key(&mut self, root: Node) -> Option<(Dialect, Node)> {
        let rooted = root.entries().iter().find_map(|e| Some((Dialect::of_root_key(&e.key)?, e)));
        let Some((dialect, entry)) = rooted else {
            return self.without_root_key(root).map(|entries| (Dialect::Simkiln, entries));
        };
        for stray in root.entries().iter().filter(|other| other.key != entry.key) {
            let text =
                format!("`{}` stands outside `{}`, where nothing reads it", stray.key, entry.key);
            // `x-` is the usual prefix of a key that is there only to hold anchors.
            if !stray.key.starts_with("x-") && !stray.key.starts_with(['.', '_']) {
                let hint = "indent it; if it only holds anchors, start its name with `x-`";
                self.findings
                    .push(Diagnostic::new(dialect.strictness(), stray.span, text).hint(hint));
            }
        }
        let entries = self.as_entries(&entry.node)?;
        Some((dialect, Node::new(entries.value, entry.span)))
    }

    fn without_root_key(&mut self, root: Node) -> Option<Node> {
        if particle_file::is_one(&root) {
            return Some(particle_file::to_scene(&root, self.findings));
        }
        if let [only] = root.entries()
            && let Some(meant) = nearest(&only.key, Dialect::ROOT_KEYS.map(|(key, _)| key))
        {
            let error = Diagnostic::error(only.span, format!("unknown root key `{}`", only.key));
            return self.findings.fail(error.hint(format!("did you mean `{meant}`?")));
        }
        self.as_entries(&root)
    }

    fn as_entries(&mut self, node: &Node) -> Option<Node> {
        match node.value {
            Value::Map(_) => Some(node.clone()),
            Value::Null => Some(Node::map([], node.origin)),
            _ => {
                let text =
                    format!("expected a scene's `name: value` entries, found {}", node.describe());
                let hint = "`simkiln init` writes a scene to start from";
                self.findings.fail(Diagnostic::error(node.origin, text).hint(hint))
            }
        }
    }
}

/// A hint that names the file in the same folder that `path` is probably a slip for.
fn similar_file(path: &Path) -> Option<String> {
    let folder = path.parent()?;
    let listing = std::fs::read_dir(Path::new(".").join(folder)).ok()?;
    let mut names: Vec<String> =
        listing.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort();
    let name = path.file_name()?.to_str()?;
    let near = |name: &str| nearest(name, names.iter().map(String::as_str));
    let near = near(name).or_else(|| near(&format!("{name}.yaml")))?;
    Some(format!("did you mean `{}`?", folder.join(near).display()))
}
