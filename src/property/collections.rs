//! Kinds that are made of other kinds.

use std::marker::PhantomData;
use std::ops::Mul;

use super::{Form, Kind, Reader};
use crate::diag::{OriginKind, Span, Spanned};
use crate::dialect::Dialect;
use crate::math::Vec3;
use crate::yaml::{Entry, Node, Value};

impl<K: Kind> Kind for Option<K> {
    type Value = Option<K::Value>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        // A key left blank is more likely an oversight than a choice, unless a draw chose it.
        let is_blank = matches!(node.value, Value::Null)
            && node.origin.kind == OriginKind::Written
            && node.origin.via == Span::Nowhere
            && reader.dialect == Dialect::Simkiln
            && !reader.is_resolved;
        let is_keyword =
            || matches!(K::form(), Form::Keyword(words) if words.contains(&&["none"][..]));
        let is_absent = node.is_none() && !is_blank && !(node.text().is_some() && is_keyword());
        if is_absent { Some(None) } else { K::read(node, reader).map(Some) }
    }

    fn form() -> Form {
        K::form()
    }

    fn absent() -> Option<Self::Value> {
        Some(None)
    }
}

impl<K: Kind> Kind for Vec<K> {
    type Value = Vec<K::Value>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        let items = node.items().or_else(|| reader.mismatch(node, &Self::form()))?;
        let read: Vec<K::Value> = items.iter().filter_map(|item| K::read(item, reader)).collect();
        (read.len() == items.len()).then_some(read)
    }

    fn form() -> Form {
        Form::List(Box::new(K::form()), None)
    }
}

/// A list of exactly `N`.
pub struct Array<K, const N: usize>(PhantomData<K>);

impl<K: Kind, const N: usize> Kind for Array<K, N> {
    type Value = [K::Value; N];

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        match node.items() {
            Some(items) if items.len() == N => Vec::<K>::read(node, reader)?.try_into().ok(),
            _ => reader.mismatch(node, &Self::form()),
        }
    }

    fn form() -> Form {
        Form::List(Box::new(K::form()), Some(N))
    }
}

/// Three numbers.
pub struct Vector<K>(PhantomData<K>);

impl<K: Kind<Value = f64>> Kind for Vector<K> {
    type Value = Vec3;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec3> {
        Array::<K, 3>::read(node, reader).map(Vec3::from)
    }

    fn form() -> Form {
        Array::<K, 3>::form()
    }
}

/// Three numbers, or one for all three.
pub struct Spread<K>(PhantomData<K>);

impl<K: Kind<Value = f64>> Kind for Spread<K> {
    type Value = Vec3;

    fn read(node: &Node, reader: &mut Reader) -> Option<Vec3> {
        match node.items() {
            Some(_) => Vector::<K>::read(node, reader),
            None => K::read(node, reader).map(Vec3::repeat),
        }
    }

    fn form() -> Form {
        Form::Either(vec![K::form(), Vector::<K>::form()])
    }
}

/// A list, or a lone item in place of a list of one.
pub struct OneOrMany<K>(PhantomData<K>);

impl<K: Kind> Kind for OneOrMany<K> {
    type Value = Vec<K::Value>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        match node.items() {
            Some(_) => Vec::<K>::read(node, reader),
            None => K::read(node, reader).map(|item| vec![item]),
        }
    }

    fn form() -> Form {
        Form::Either(vec![K::form(), Vec::<K>::form()])
    }
}

/// A mapping from names of the user's choice, in the order written.
pub struct Dictionary<K>(PhantomData<K>);

impl<K: Kind> Kind for Dictionary<K> {
    type Value = Vec<(Entry, K::Value)>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        if !node.is_map() {
            return reader.mismatch(node, &Self::form());
        }
        let read = |entry: &Entry| Some((entry.clone(), K::read(&entry.node, reader)?));
        let read: Self::Value = node.entries().iter().filter_map(read).collect();
        (read.len() == node.entries().len()).then_some(read)
    }

    fn form() -> Form {
        Form::Dictionary(Box::new(K::form()))
    }
}

/// A value that keeps its origin, for a check in a later stage.
pub struct Located<K>(PhantomData<K>);

impl<K: Kind> Kind for Located<K> {
    type Value = Spanned<K::Value>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        K::read(node, reader).map(|value| Spanned { value, origin: node.origin })
    }

    fn form() -> Form {
        K::form()
    }
}

/// Written in scene units and kept in metres. A default is in metres whatever the unit.
pub struct Length<K>(PhantomData<K>);

impl<K: Kind<Value: Mul<f64, Output = K::Value>>> Kind for Length<K> {
    type Value = K::Value;

    fn read(node: &Node, reader: &mut Reader) -> Option<K::Value> {
        let meters = if node.origin.is_default() { 1.0 } else { reader.meters_per_unit };
        K::read(node, reader).map(|length| length * meters)
    }

    fn form() -> Form {
        K::form()
    }
}
