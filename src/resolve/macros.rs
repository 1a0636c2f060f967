//! A string with macros to its value: taken whole, computed, or filled in as text.

use std::borrow::Cow;

use super::{Place, Resolver};
use crate::diag::{Diagnostic, Origin, OriginKind};
use crate::expr::ExprError;
use crate::expr::formula::{self, Formula};
use crate::expr::python::{self, Expression, Failure};
use crate::template::{MacroForm, MacroPath, MacroText, Reference, Target};
use crate::yaml::{Entry, Node, Value, number_in};

/// The most values and bytes that macros may copy in one variant. Macros that each mention
/// the last one twice would otherwise double without end.
const MAX_SPLICED: usize = 20_000_000;

impl Resolver<'_> {
    pub(super) fn expand(&mut self, place: Place, text: &MacroText) -> Option<Node> {
        match &text.form {
            MacroForm::Whole => self.whole(place, text),
            MacroForm::Expression(expression) => self.compute_or_fill(place, text, expression),
            MacroForm::Text => self.fill(place, text),
        }
    }

    fn whole(&mut self, place: Place, text: &MacroText) -> Option<Node> {
        let term = self.term_at(place);
        let reference = &text.references[0];
        let path = self.path(place, text, reference)?;
        let name = path.first_key();
        if ["/target", "/look_at", "/placement/rest_on"].contains(&term.path.as_str())
            && path.steps.len() == 1
            && self.is_mutable(name)
        {
            let error = Diagnostic::error(term.span, "this takes a mutable's name, not a macro");
            return self.findings.fail(error.hint(format!("write `{name}`")));
        }
        let mut node = self.value_at(place, text, reference, &path)?;
        // A value made on the spot, such as `$[index]`, is better shown where it is asked for.
        if node.origin.span != term.span {
            node.origin.via = term.span;
        }
        Some(node)
    }

    fn is_mutable(&self, name: &str) -> bool {
        let group = name.rsplit_once('_').map_or(name, |(group, _)| group);
        let entry = [name, group].iter().find_map(|key| self.template.positions.get(*key));
        entry.is_some_and(|&entry| self.template.entries[entry].terms[0].field("type").is_some())
    }

    fn compute_or_fill(
        &mut self,
        place: Place,
        text: &MacroText,
        expression: &Expression,
    ) -> Option<Node> {
        let (mut by_chance, mut met_text, mut not_computed) = (false, false, None);
        let computed = expression.evaluate(&mut |index| {
            let node = self.follow(place, text, &text.references[index])?;
            let value = to_python(&node, &mut by_chance)?;
            if let python::Value::Text(text) = &value {
                met_text = true;
                if !formula::has_variable(text) && python::why_not_computed(text).is_some() {
                    not_computed.get_or_insert(node.origin.span);
                }
            }
            Some(value)
        });
        match computed {
            Ok(value) => {
                let node = from_python(value, self.computed(place, by_chance));
                self.spend(place, &node).then_some(node)
            }
            // `$[/assets]/$[/split]` parses as a division, but of texts it is a path.
            Err(Failure::WrongType(_)) if met_text => {
                let mut filled = self.fill(place, text)?;
                // If a number is wanted, the fault lies in the operand. Only one in the same file
                // is blamed, since a relative path starts at the file of its origin.
                let here = filled.origin.span;
                if let Some(span) = not_computed.filter(|span| span.file() == here.file()) {
                    filled.origin = Origin { span, via: here, ..filled.origin };
                }
                Some(filled)
            }
            Err(Failure::WrongType(error) | Failure::BadValue(error)) => {
                self.fail_inside(self.computed(place, by_chance), text, error)
            }
            Err(Failure::Reported) => None,
        }
    }

    fn fill(&mut self, place: Place, text: &MacroText) -> Option<Node> {
        let mut by_chance = false;
        let filled = Reference::fill_in(&text.text, 0..text.text.len(), &text.references, |r| {
            let value = to_python(&self.follow(place, text, r)?, &mut by_chance)?;
            let filling = value.to_string();
            if !text.is_formula {
                return Some(filling);
            }
            // In a formula a macro is still a value: with k = -2, `$[k]^2` is 4.
            Some(match value {
                python::Value::Bool(flag) => u8::from(flag).to_string(),
                _ if Formula::parse(&filling).is_ok_and(|f| f.has_operators()) => {
                    format!("({filling})")
                }
                _ => filling,
            })
        })?;
        let node = Node::new(filled.as_str(), self.computed(place, by_chance));
        self.spend(place, &node).then_some(node)
    }

    fn computed(&self, place: Place, by_chance: bool) -> Origin {
        Origin::with_kind(
            self.term_at(place).span,
            if by_chance { OriginKind::Derived } else { OriginKind::Computed },
        )
    }

    fn follow(&mut self, place: Place, text: &MacroText, reference: &Reference) -> Option<Node> {
        let path = self.path(place, text, reference)?;
        self.value_at(place, text, reference, &path)
    }

    fn path<'r>(
        &mut self,
        place: Place,
        text: &MacroText,
        reference: &'r Reference,
    ) -> Option<Cow<'r, MacroPath>> {
        let inner = match &reference.target {
            Target::Known(path) => return Some(Cow::Borrowed(path)),
            Target::Nested(inner) => inner,
        };
        let filled = Reference::fill_in(&text.text, reference.path_bytes(), inner, |inner| {
            Some(match self.follow(place, text, inner)? {
                // Names and positions are whole, so a drawn real is cut as everywhere else.
                Node { value: Value::Real(real), .. } => (real as i128).to_string(),
                node => to_python(&node, &mut false)?.to_string(),
            })
        })?;
        MacroPath::parse(&filled).map(Cow::Owned).map_or_else(
            |problem| {
                let hint = format!("with its macros filled in, the path is `{filled}`");
                let error = ExprError { text: problem, hint, bytes: reference.bytes.clone() };
                self.fail_inside(self.term_at(place).span.into(), text, error)
            },
            Some,
        )
    }

    fn value_at(
        &mut self,
        place: Place,
        text: &MacroText,
        reference: &Reference,
        path: &MacroPath,
    ) -> Option<Node> {
        let term = self.term_at(place);
        let is_output_name = &*self.entry_of(place.instance).key == "output_name";
        if is_output_name && path.first_key() == "camera" {
            return Some(Node::new("$(camera_name)", term.span));
        }
        match self.look_up(place, path) {
            Ok(node) => (!node.is_invalid() && self.spend(place, &node)).then_some(node),
            Err(miss) => {
                let error =
                    ExprError { text: miss.text, hint: miss.hint, bytes: reference.bytes.clone() };
                self.fail_inside(term.span.into(), text, error)
            }
        }
    }

    /// Counts a copied value against the limit.
    fn spend(&mut self, place: Place, node: &Node) -> bool {
        let was_within = self.spliced <= MAX_SPLICED;
        if was_within {
            self.spliced += node.size(MAX_SPLICED);
        }
        if was_within && self.spliced > MAX_SPLICED {
            let text = format!("macros copy more than {MAX_SPLICED} values in this scene");
            let error = Diagnostic::error(self.term_at(place).span, text);
            self.findings.push(error.hint("mention the part that is needed, not a whole list"));
        }
        self.spliced <= MAX_SPLICED
    }

    fn fail_inside<T>(&mut self, origin: Origin, text: &MacroText, error: ExprError) -> Option<T> {
        let diagnostic = Diagnostic::error(origin, error.text).hint(error.hint);
        self.findings.fail(diagnostic.inside(&text.text, error.bytes))
    }
}

/// `None` if any part of it is invalid. Sets `by_chance` if any part was drawn.
fn to_python(node: &Node, by_chance: &mut bool) -> Option<python::Value> {
    use python::Value as Python;
    *by_chance |= node.origin.kind.by_chance();
    Some(match &node.value {
        Value::Invalid => return None,
        Value::Null => Python::None,
        Value::Bool(flag) => Python::Bool(*flag),
        Value::Int(whole) => Python::Int(*whole),
        Value::Real(real) => Python::Real(*real),
        Value::Text(text) => match number_in(text) {
            Some(number) => {
                let number = to_python(&Node::new(number, node.origin), by_chance)?;
                Python::Numeral(text.to_string(), Box::new(number))
            }
            None => Python::Text(text.to_string()),
        },
        Value::List(items) => Python::List(
            items.iter().map(|item| to_python(item, by_chance)).collect::<Option<_>>()?,
        ),
        Value::Map(entries) => {
            let pair = |e: &Entry| Some((e.key.to_string(), to_python(&e.node, by_chance)?));
            Python::Map(entries.iter().map(pair).collect::<Option<_>>()?)
        }
    })
}

fn from_python(value: python::Value, origin: Origin) -> Node {
    use python::Value as Python;
    let value = match value {
        Python::None => Value::Null,
        Python::Bool(flag) => Value::Bool(flag),
        Python::Int(whole) => Value::Int(whole),
        Python::Real(real) => Value::Real(real),
        Python::Text(text) | Python::Numeral(text, _) => text.as_str().into(),
        Python::List(items) => {
            Value::List(items.into_iter().map(|i| from_python(i, origin)).collect())
        }
        Python::Map(pairs) => Value::Map(
            pairs
                .into_iter()
                .map(|(key, item)| Entry::new(&key, from_python(item, origin)))
                .collect(),
        ),
    };
    Node::new(value, origin)
}
