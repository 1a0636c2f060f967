//! A scene's tree as overrides change it, with the copies that they single out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Step;
use super::overrides::Override;
use crate::diag::{Diagnostic, Findings, Span, suggestion};
use crate::yaml::{Entry, Node};

#[derive(Clone, Debug)]
pub(super) struct EditedTree {
    pub root: Node,
    pub copies: BTreeMap<Arc<str>, EditedCopy>,
}

#[derive(Clone, Debug)]
pub(super) struct EditedCopy {
    /// Its group's entry, as this copy alone has it. Null if it is removed.
    pub entry: Entry,
    pub index: u64,
    pub span: Span,
}

impl EditedTree {
    pub fn new(root: Node) -> EditedTree {
        EditedTree { root, copies: BTreeMap::new() }
    }

    pub fn apply(&mut self, item: &Override, findings: &mut Findings) {
        let Some((Step::Key(key), rest)) = item.steps.split_first() else {
            self.root = item.apply(&self.root, findings).unwrap_or(self.root.clone());
            return;
        };
        if let Some(fresh) = self.copy_named(key, item.span) {
            if matches!(rest, [Step::Key(key), ..] if key == "count") {
                let error = Diagnostic::error(item.span, "one copy has no `count` of its own");
                return findings.push(error.hint(format!("set `{}/count`", fresh.entry.key)));
            }
            return self
                .copies
                .entry(key.as_str().into())
                .or_insert(fresh)
                .set(item, rest, findings);
        }
        let Some(root) = item.apply(&self.root, findings) else { return };
        self.root = root;
        // What is set for a whole group holds for the copies that were singled out before.
        self.copies.retain(|_, copy| *copy.entry.key != **key || !rest.is_empty());
        let of_group = self
            .copies
            .values_mut()
            .filter(|copy| *copy.entry.key == **key && !copy.entry.node.is_none());
        of_group.for_each(|copy| copy.set(item, rest, findings));
    }

    pub fn names_a_copy(&self, item: &Override) -> bool {
        matches!(item.steps.first(), Some(Step::Key(key)) if self.copy_named(key, item.span).is_some())
    }

    /// A twin that sets to null what is not written would be no twin.
    pub fn check_removal(&self, item: &Override, findings: &mut Findings) {
        let Some((Step::Key(key), rest)) =
            item.steps.split_first().filter(|_| item.value.is_none())
        else {
            return;
        };
        let copy =
            self.copies.get(key.as_str()).cloned().or_else(|| self.copy_named(key, item.span));
        let (mut node, steps) =
            copy.as_ref().map_or((&self.root, &item.steps[..]), |copy| (&copy.entry.node, rest));
        for step in steps {
            let child = match step {
                Step::Key(key) => node.get(key),
                Step::Item(_) => {
                    node.items().and_then(|items| items.get(step.position(items.len())?))
                }
            };
            let Some(child) = child.filter(|child| !child.is_none()) else {
                let error = Diagnostic::error(
                    item.span,
                    format!("there is no `{}` to remove", step.to_string().trim_start_matches('/')),
                );
                let known = node.entries().iter().map(|entry| &*entry.key);
                let hint = "`null` removes a written key or a copy of a counted entry, and not one body of a stage or a pyramid";
                return findings.push(error.hint(suggestion(&step.to_string(), known)).hint(hint));
            };
            node = child;
        }
    }

    /// The copy of a counted entry that a name such as `box_3` stands for, as it is written.
    fn copy_named(&self, name: &str, span: Span) -> Option<EditedCopy> {
        let (group, digits) = name.rsplit_once('_').filter(|_| self.root.get(name).is_none())?;
        let entry = self.root.entry(group).filter(|entry| entry.node.get("count").is_some())?;
        let index = digits.parse().ok().filter(|index: &u64| index.to_string() == digits)?;
        Some(EditedCopy { entry: entry.clone(), index, span })
    }
}

impl EditedCopy {
    fn set(&mut self, item: &Override, steps: &[Step], findings: &mut Findings) {
        let count = self.entry.node.get("count").cloned();
        match item.set(&self.entry.node, steps) {
            Ok(node) if node.is_map() => {
                self.entry.node =
                    count.into_iter().fold(node, |node, count| node.with("count", count))
            }
            Ok(node) => self.entry.node = node,
            Err(error) => findings.push(*error),
        }
    }
}
