//! Reading a prim's values. The `openusd` crate knows no schema, so every default is the caller's.

use std::rc::Rc;

use openusd::sdf::{self, Value};
use openusd::usd::{self, TimeCode};

use super::instancer::PointInstance;
use super::notes::Notes;
use crate::asset::NOT_SIMULATED;
use crate::math::{Rotation, Vec3, quaternion};

/// A prim at the stage's first time code.
#[derive(Clone)]
pub(super) struct Prim<'a> {
    inner: usd::Prim,
    pub time: f64,
    pub notes: &'a Notes,
    /// For a prim of a prototype, the instance that it stands in, and its path there.
    instance: Option<(Rc<PointInstance<'a>>, Rc<str>)>,
}

macro_rules! flatten {
    ($value:expr; $($scalar:ident $scalars:ident)+; $($vector:ident $vectors:ident [$($part:ident)+])+) => {
        match $value {
            $(Value::$scalar(one) => vec![f64::from(one)], Value::$scalars(all) => all.into_iter().map(f64::from).collect(),)+
            $(
                Value::$vector(one) => vec![$(f64::from(one.$part)),+],
                Value::$vectors(all) => all.into_iter().flat_map(|one| [$(f64::from(one.$part)),+]).collect(),
            )+
            Value::Matrix4d(matrix) => matrix.0.to_vec(),
            Value::Matrix4dVec(all) => all.into_iter().flat_map(|matrix| matrix.0).collect(),
            Value::Int64(one) => vec![one as f64],
            // The library leaves the `true` of a time sample as a word.
            Value::Token(word) => vec![f64::from(word.as_str().to_lowercase().parse::<bool>().ok()?)],
            Value::Int64Vec(all) => all.into_iter().map(|one| one as f64).collect(),
            _ => return None,
        }
    };
}

/// A value of any numeric type as plain numbers. A quaternion is w, x, y, z.
pub(super) fn flat(value: Value) -> Option<Vec<f64>> {
    Some(flatten!(
        value;
        Bool BoolVec Int IntVec Uint UintVec Half HalfVec Float FloatVec Double DoubleVec;
        Vec2h Vec2hVec [x y] Vec2f Vec2fVec [x y] Vec2d Vec2dVec [x y]
        Vec3h Vec3hVec [x y z] Vec3f Vec3fVec [x y z] Vec3d Vec3dVec [x y z]
        Vec4h Vec4hVec [x y z w] Vec4f Vec4fVec [x y z w] Vec4d Vec4dVec [x y z w]
        Quath QuathVec [w x y z] Quatf QuatfVec [w x y z] Quatd QuatdVec [w x y z]
    ))
}

pub(super) fn text(value: Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.to_string()),
        Value::String(text) => Some(text),
        Value::AssetPath(path) => Some(
            path.resolved_path()
                .filter(|resolved| !resolved.is_empty())
                .unwrap_or(path.as_str())
                .to_owned(),
        ),
        _ => None,
    }
}

impl<'a> Prim<'a> {
    pub fn new(inner: usd::Prim, time: f64, notes: &'a Notes) -> Prim<'a> {
        Prim { inner, time, notes, instance: None }
    }

    /// The prim at an authored path. A prim of its own prototype is taken in the same instance.
    pub fn other(&self, path: &str) -> Option<Prim<'a>> {
        let inner = self.stage().prim(sdf::Path::new(path).ok()?);
        inner.is_valid().ok()?.then(|| self.beside(inner))
    }

    fn beside(&self, inner: usd::Prim) -> Prim<'a> {
        let instance =
            std::iter::successors(Some(self), |prim| prim.instancer()).find_map(|prim| {
                let (instance, _) = prim.instance.as_ref()?;
                Some((instance.clone(), instance.path_of(inner.path().as_str())?.into()))
            });
        Prim { inner, instance, ..*self }
    }

    pub fn as_root_of(&self, instance: PointInstance<'a>) -> Prim<'a> {
        let path = instance.path.as_str().into();
        Prim { instance: Some((Rc::new(instance), path)), ..self.clone() }
    }

    /// The point instance that it is the root of.
    pub fn as_instance(&self) -> Option<&PointInstance<'a>> {
        let (instance, _) = self.instance.as_ref()?;
        (instance.prototype == self.authored_path()).then_some(&**instance)
    }

    /// The PointInstancer that made it.
    pub fn instancer(&self) -> Option<&Prim<'a>> {
        self.instance.as_ref().map(|(instance, _)| &instance.instancer.prim)
    }

    /// Itself where it is written, and not in a point instance.
    pub fn authored(&self) -> Prim<'a> {
        Prim::new(self.inner.clone(), self.time, self.notes)
    }

    pub fn stage(&self) -> &usd::Stage {
        self.inner.stage()
    }

    pub fn at(&self, time: f64) -> Prim<'a> {
        Prim { time, ..self.clone() }
    }

    pub fn path(&self) -> &str {
        self.instance.as_ref().map_or(self.authored_path(), |(_, path)| path)
    }

    pub fn authored_path(&self) -> &str {
        self.inner.path().as_str()
    }

    pub fn name(&self) -> &str {
        self.path().rsplit('/').next().unwrap_or("")
    }

    pub fn parent(&self) -> Option<Prim<'a>> {
        if let Some(instance) = self.as_instance() {
            return Some(instance.instancer.prim.at(self.time));
        }
        let (parent, _) = self.authored_path().rsplit_once('/')?;
        self.other(Some(parent).filter(|parent| !parent.is_empty())?)
    }

    /// Itself, then its parent, and so on.
    pub fn ancestors(&self) -> impl Iterator<Item = Prim<'a>> + use<'a> {
        std::iter::successors(Some(self.clone()), Prim::parent)
    }

    pub fn children(&self) -> Vec<Prim<'a>> {
        self.or_note(self.inner.children()).into_iter().map(|inner| self.beside(inner)).collect()
    }

    pub fn fail(&self, why: impl std::fmt::Display) {
        let message = || format!("in `{}`, {why}", self.authored_path());
        self.notes.failure.borrow_mut().get_or_insert_with(message);
    }

    /// Notes a warning, as a whole sentence that names no prim.
    pub fn omit(&self, what: impl Into<String>) {
        let mut omissions = self.notes.omissions.borrow_mut();
        omissions.entry(what.into()).or_default().insert(self.authored_path().to_owned());
    }

    /// The same for what a file that is used as a mesh does not miss, given as a sentence's subject.
    pub fn omit_from_stage(&self, what: impl std::fmt::Display) {
        self.omit(format!("{what} {NOT_SIMULATED}"));
    }

    /// Reads from it without failing the stage.
    pub fn unchecked<T>(&self, read: impl FnOnce(&Prim) -> T) -> T {
        read(&Prim { notes: &Notes::default(), ..self.clone() })
    }

    pub fn or_note<T: Default, E: std::fmt::Display>(&self, result: Result<T, E>) -> T {
        result.map_err(|error| self.fail(error)).unwrap_or_default()
    }

    pub fn kind(&self) -> String {
        self.or_note(self.inner.type_name()).map(|name| name.to_string()).unwrap_or_default()
    }

    pub fn schemas(&self) -> Vec<String> {
        self.or_note(self.inner.api_schemas()).iter().map(ToString::to_string).collect()
    }

    pub fn has(&self, schema: &str) -> bool {
        self.schemas().iter().any(|applied| applied == schema)
    }

    fn value(&self, name: &str) -> Option<Value> {
        let attribute = self.inner.attribute(name);
        let value = self.or_note(attribute.get_at::<Value>(TimeCode::from(self.time)))?;
        let is_new = || self.notes.searched.borrow_mut().insert(attribute.path().to_string());
        // The normals of a point cache are worked out from its points.
        let is_derived = || name.ends_with("normals") && self.varies("points");
        if !is_followed(name) && is_new() && !is_derived() && self.varies(name) {
            match name.contains("phys") {
                true => self.omit_from_stage(format_args!("the change of `{name}` over time")),
                false => self.omit(format!("the change of `{name}` over time is left out")),
            }
        }
        Some(value)
    }

    /// Whether it has time samples that differ.
    pub fn varies(&self, name: &str) -> bool {
        let attribute = self.inner.attribute(name);
        self.or_note(attribute.num_time_samples()) > 1
            && (self.or_note(attribute.time_samples()))
                .is_none_or(|samples| samples.iter().any(|(_, value)| *value != samples[0].1))
    }

    pub fn is_active(&self) -> bool {
        self.or_note(self.inner.is_active())
    }

    /// Whether its own specifier is `def`. Prototypes are often kept under an `over` or a `class`.
    pub fn is_def(&self) -> bool {
        self.or_note(self.inner.specifier()) == Some(sdf::Specifier::Def)
    }

    pub fn is_instanceable(&self) -> bool {
        self.or_note(self.inner.is_instanceable())
    }

    pub fn property_names(&self) -> Vec<String> {
        self.or_note(self.inner.property_names()).iter().map(ToString::to_string).collect()
    }

    /// Of a PointInstancer. The library composes no such metadata, so the strongest opinion is taken.
    pub fn inactive_ids(&self) -> Vec<i64> {
        let opinion = |(layer, path): (String, sdf::Path)| {
            let layer = self.stage().layer(&layer)?;
            match &*layer.data().try_field(&path, "inactiveIds").ok()?? {
                Value::Int64Vec(ids) => Some(ids.clone()),
                Value::Int64ListOp(ids) => Some(ids.compose_over(&[])),
                _ => None,
            }
        };
        self.or_note(self.inner.prim_stack()).into_iter().find_map(opinion).unwrap_or_default()
    }

    pub fn type_of(&self, name: &str) -> Option<String> {
        Some(self.or_note(self.inner.attribute(name).type_name())?.to_string())
    }

    pub fn tokens(&self, name: &str) -> Vec<String> {
        match self.value(name) {
            Some(Value::TokenVec(tokens)) => tokens.iter().map(ToString::to_string).collect(),
            _ => Vec::new(),
        }
    }

    pub fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        let value = self.value(name)?;
        let is_untyped = matches!(value, Value::Int64(_) | Value::Double(_));
        let between = is_untyped.then(|| self.between_samples(name)).flatten();
        between.map(|number| vec![number]).or_else(|| flat(value))
    }

    /// A real scalar that lies between two samples. The library takes a sample that a text file
    /// writes with no decimal point for an integer, and would hold it until the next.
    fn between_samples(&self, name: &str) -> Option<f64> {
        let attribute = self.inner.attribute(name);
        let kind = self.type_of(name)?;
        let (start, end) =
            self.or_note(attribute.bracketing_time_samples(TimeCode::from(self.time)))?;
        if start == end || !["half", "float", "double"].contains(&kind.as_str()) {
            return None;
        }
        let sample = |time: f64| flat(self.at(time).value(name)?)?.first().copied();
        let (from, to) = (sample(start)?, sample(end)?);
        Some(from + (to - from) * (self.time - start) / (end - start))
    }

    /// It may be infinite, as a limit's default is.
    pub fn number(&self, name: &str) -> Option<f64> {
        let number = *self.numbers(name)?.first()?;
        number.is_nan().then(|| self.fail(format_args!("`{name}` is not a number")));
        Some(number)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.number(name).map(|value| value != 0.0)
    }

    /// `None` also if it is not finite, which is how UsdPhysics writes "not set".
    pub fn array<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        self.numbers(name)?
            .first_chunk()
            .copied()
            .filter(|parts: &[f64; N]| parts.iter().all(|part| part.is_finite()))
    }

    pub fn vector(&self, name: &str) -> Option<Vec3> {
        self.array::<3>(name).map(Vec3::from)
    }

    pub fn rotation(&self, name: &str) -> Option<Rotation> {
        self.array(name).filter(|parts| *parts != [0.0; 4]).map(quaternion)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        text(self.value(name)?)
    }

    /// The library reads that of a relationship through an attribute too.
    pub fn property_metadata(&self, name: &str, key: &str) -> Option<String> {
        text(self.or_note(self.inner.attribute(name).get_metadata::<Value>(key))?)
    }

    /// How many values a primvar has for each point or face.
    pub fn element_size(&self, name: &str) -> usize {
        let size = self.or_note(self.inner.attribute(name).get_metadata::<Value>("elementSize"));
        size.and_then(flat)
            .and_then(|size| size.first().copied())
            .map_or(1, |size| size.clamp(1.0, 1e4) as usize)
    }

    pub fn targets(&self, name: &str) -> Vec<String> {
        self.or_note(self.inner.relationship(name).targets())
            .iter()
            .map(|path| path.as_str().to_owned())
            .collect()
    }

    /// The prim and the attribute that an input is connected to.
    pub fn source(&self, name: &str) -> Option<(Prim<'a>, String)> {
        let connections = self.or_note(self.inner.attribute(name).connections());
        let (prim, attribute) = connections.first()?.as_str().split_once('.')?;
        Some((self.other(prim)?, attribute.to_owned()))
    }

    pub fn sample_times(&self, name: &str) -> Vec<f64> {
        self.or_note(self.inner.attribute(name).time_sample_times())
    }
}

pub(super) fn is_at_or_under(path: &str, top: &str) -> bool {
    path.strip_prefix(top)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || top == "/")
}

/// Whether an attribute is read at each of its time samples, and not only at the start.
fn is_followed(name: &str) -> bool {
    const NAMES: [&str; 15] = [
        "points",
        "translations",
        "rotations",
        "blendShapeWeights",
        "visibility",
        "physics:kinematicEnabled",
        "physxForce:force",
        "physxForce:torque",
        "physxForce:forceEnabled",
        "positions",
        "orientations",
        "orientationsf",
        "scales",
        "invisibleIds",
        "velocities",
    ];
    NAMES.contains(&name) || name.starts_with("xformOp:") || name.contains(":physics:target")
}
