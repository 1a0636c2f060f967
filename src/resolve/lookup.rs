//! Following a macro's path to a value.

use super::{Place, Resolver};
use crate::diag::{Origin, OriginKind, Span, suggestion};
use crate::template::{MacroPath, Step, TermId, TermKind};
use crate::yaml::{Node, Value};

/// How far a path got, and why it got no further.
pub(super) struct Miss {
    reached: usize,
    pub text: String,
    pub hint: String,
}

/// `Ok(None)` is a scope that lacks the path's first key, which costs nothing to say.
type Found = Result<Option<Node>, Miss>;

impl Resolver<'_> {
    /// The value that `path` names when it is written at `from`.
    pub(super) fn look_up(&mut self, from: Place, path: &MacroPath) -> Result<Node, Miss> {
        let instance = self.instances[from.instance].home;
        let terms = &self.entry_of(instance).terms;
        let outward = |scope: Option<TermId>| std::iter::successors(scope, |&id| terms[id].scope);
        let nearest = terms[from.term].scope.filter(|_| !path.rooted);
        let (key, asking_path) = (path.first_key(), &terms[from.term].path);
        let mut best: Option<Miss> = None;
        for scope in outward(nearest).skip(path.ups) {
            // A key is not its own sibling: `size: $[size]` means one further out.
            let is_itself = |field: &crate::template::Field| terms[field.term].path == *asking_path;
            if terms[scope].field(key).is_some_and(is_itself) && self.is_outside(terms, scope, key)
            {
                continue;
            }
            match self.walk(Place { instance, term: scope }, &path.steps, 0) {
                Ok(Some(node)) => return Ok(node),
                Ok(None) => {}
                Err(miss) => best = best.filter(|best| best.reached >= miss.reached).or(Some(miss)),
            }
        }
        // A counted draw has no level of its own, yet its parameters may ask for its index.
        if let (false, Some(node)) = (path.rooted, self.copy_variable(instance, key)) {
            return self.walk_value(&node, &path.steps, 1);
        }
        match (self.walk_root(path, terms[from.term].span), best) {
            (Ok(Some(node)), _) => Ok(node),
            (Ok(None), Some(miss)) | (Err(miss), _) => Err(miss),
            (Ok(None), None) => {
                let near = outward(nearest).flat_map(|scope| terms[scope].fields());
                let top = self.template.entries.iter().map(|entry| &*entry.key);
                let hint = match key {
                    "index" | "count" => format!("only an entry with `count` has `{key}`"),
                    "split" => "only a scene with `splits` has `split`".to_owned(),
                    _ if key.contains(['+', '*', ' ']) => {
                        "put arithmetic outside the macro: `$[size] * 2`".to_owned()
                    }
                    _ => suggestion(key, near.map(|field| &*field.key).chain(top)),
                };
                Err(Miss { reached: 0, text: format!("nothing here is named `{key}`"), hint })
            }
        }
    }

    /// Whether a scope around `scope`, or the top level, has `key`.
    fn is_outside(&self, terms: &[crate::template::Term], scope: TermId, key: &str) -> bool {
        let mut outer = std::iter::successors(terms[scope].scope, |&id| terms[id].scope);
        outer.any(|id| terms[id].field(key).is_some()) || self.template.positions.contains_key(key)
    }

    fn walk_root(&mut self, path: &MacroPath, at: Span) -> Found {
        let key = path.first_key();
        let special =
            |value: i128| Node::new(Value::Int(value), Origin::with_kind(at, OriginKind::Derived));
        let seed = special(i128::from(self.key.seed) + i128::from(self.key.index));
        let node = match (key, self.template.positions.get(key)) {
            ("seed", written) if written.is_none() || !path.rooted => seed,
            (_, Some(&entry)) => return self.walk_entry(entry, &path.steps),
            ("frame" | "variant", None) => special(self.key.index.into()),
            ("split", None) if let Some((_, own)) = self.splits() => {
                Node::new(Value::Text(own), Origin::with_kind(at, OriginKind::Derived))
            }
            _ => return self.walk_copy(key, &path.steps),
        };
        self.walk_value(&node, &path.steps, 1).map(Some)
    }

    fn walk_entry(&mut self, entry: usize, steps: &[Step]) -> Found {
        let written = &self.template.entries[entry];
        let Some(count) = &written.count else {
            return self.walk(Place { instance: entry, term: 0 }, steps, 1);
        };
        if matches!(&steps[1..], [Step::Key(key)] if key == "count") {
            let copies = self.copies_of(entry).map(|copies| Value::Int(copies.len() as i128));
            return Ok(Some(Node::new(copies.unwrap_or(Value::Invalid), count.span)));
        }
        let key = &written.key;
        Err(Miss {
            reached: 1,
            text: format!("`{key}` has `count`, so it stands for several values"),
            hint: format!("name one copy: `$[/{key}_0]`, or `$[/{key}_$[index]]`"),
        })
    }

    /// Follows a path that starts with a name such as `box_3`.
    fn walk_copy(&mut self, name: &str, steps: &[Step]) -> Found {
        let Some((group, entry, index)) = name.rsplit_once('_').and_then(|(group, index)| {
            let entry = *self.template.positions.get(group)?;
            self.template.entries[entry].count.as_ref()?;
            Some((group, entry, index.parse::<i64>().ok()?))
        }) else {
            return Ok(None);
        };
        let Some(copies) = self.copies_of(entry) else { return Ok(Some(Node::invalid())) };
        match usize::try_from(index).ok().and_then(|index| copies.clone().nth(index)) {
            Some(instance) => self.walk(Place { instance, term: 0 }, steps, 1),
            None => Err(Miss {
                reached: 1,
                text: format!("there is no `{name}`: `{group}` has {} copies", copies.len()),
                hint: "copies are numbered from 0; give both entries the same `count`".to_owned(),
            }),
        }
    }

    /// Follows `steps[at..]` from a term, evaluating no more of it than the path needs.
    fn walk(&mut self, place: Place, steps: &[Step], at: usize) -> Found {
        let term = self.term_at(place);
        let is_scope = at == 0;
        let inner = match (steps.get(at), &term.kind) {
            (Some(Step::Key(key)), TermKind::Map(_)) => term.field(key).map(|field| field.term),
            (Some(Step::Key(key)), TermKind::Draw(_)) if is_scope => {
                term.field(key).map(|f| f.term)
            }
            (Some(step), TermKind::List(items)) => step.position(items.len()).map(|i| items[i]),
            _ => {
                let node = self.evaluate(place);
                return self.walk_value(&node, steps, at).map(Some);
            }
        };
        if let Some(term) = inner {
            return self.walk(Place { term, ..place }, steps, at + 1);
        }
        if let (0, Step::Key(key)) = (place.term, &steps[at])
            && let Some(node) = self.unwritten_key(place.instance, key)
        {
            return self.walk_value(&node, steps, at + 1).map(Some);
        }
        if is_scope {
            return Ok(None);
        }
        Err(match &term.kind {
            TermKind::List(items) => miss(steps, at, &format!("a list of {}", items.len()), vec![]),
            _ => miss(steps, at, "a mapping", term.fields().iter().map(|f| &*f.key).collect()),
        })
    }

    /// A key that an entry has from being a copy, from its `softbody3d` or through `use`.
    fn unwritten_key(&mut self, instance: usize, key: &str) -> Option<Node> {
        let own = self.copy_variable(instance, key).or_else(|| self.key_of_table(instance, key));
        own.or_else(|| {
            let used = self.used(instance)?;
            used.get(key).cloned().or(used.is_invalid().then(Node::invalid))
        })
    }

    fn walk_value(&self, node: &Node, steps: &[Step], at: usize) -> Result<Node, Miss> {
        let Some(step) = steps.get(at).filter(|_| !node.is_invalid()) else {
            return Ok(node.clone());
        };
        let inner = match step {
            Step::Key(key) => node.get(key),
            Step::Item(_) => {
                node.items().and_then(|items| Some(&items[step.position(items.len())?]))
            }
        };
        let keys = || node.entries().iter().map(|entry| &*entry.key).collect();
        let inner = inner.ok_or_else(|| miss(steps, at, &node.describe(), keys()))?;
        self.walk_value(inner, steps, at + 1)
    }
}

fn miss(steps: &[Step], at: usize, found: &str, keys: Vec<&str>) -> Miss {
    let separated = |step: &Step| match step {
        Step::Key(key) => format!("/{key}"),
        Step::Item(_) => step.to_string(),
    };
    let reached: String = steps[..at].iter().map(separated).collect();
    let hint = match &steps[at] {
        Step::Key(key) if !keys.is_empty() => suggestion(key, keys),
        _ => "`/` goes into a mapping, and `~0` takes the first item of a list".to_owned(),
    };
    let text = format!("`{}` is {found}, with no `{}`", &reached[1..], steps[at]);
    Miss { reached: at, text, hint }
}
