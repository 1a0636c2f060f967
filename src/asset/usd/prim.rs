//! Reading a prim's values. The `openusd` crate knows no schema, so every default is the caller's.

use std::cell::RefCell;

use openusd::sdf::Value;
use openusd::usd::{self, TimeCode};

use crate::math::{Mat4, Rotation, Vec3, quaternion, turn};

/// A prim at the stage's first time code.
#[derive(Clone)]
pub(super) struct Prim<'a> {
    inner: usd::Prim,
    pub time: f64,
    /// The first value that could not be read, which fails the whole stage.
    failure: &'a RefCell<Option<String>>,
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
            Value::Int64(one) => vec![one as f64],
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
        Vec3h Vec3hVec [x y z] Vec3f Vec3fVec [x y z] Vec3d Vec3dVec [x y z] Vec4f Vec4fVec [x y z w]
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
    pub fn new(inner: usd::Prim, time: f64, failure: &'a RefCell<Option<String>>) -> Prim<'a> {
        Prim { inner, time, failure }
    }

    pub fn other(&self, path: &str) -> Option<Prim<'a>> {
        let inner = self.inner.stage().prim(openusd::sdf::Path::new(path).ok()?);
        inner.is_valid().ok()?.then(|| Prim { inner, ..self.clone() })
    }

    pub fn at(&self, time: f64) -> Prim<'a> {
        Prim { time, ..self.clone() }
    }

    pub fn path(&self) -> &str {
        self.inner.path().as_str()
    }

    pub fn name(&self) -> &str {
        self.path().rsplit('/').next().unwrap_or("")
    }

    pub fn parent(&self) -> Option<Prim<'a>> {
        self.other(self.path().rsplit_once('/').filter(|(parent, _)| !parent.is_empty())?.0)
    }

    /// Itself, then its parent, and so on.
    pub fn ancestors(&self) -> impl Iterator<Item = Prim<'a>> + use<'a> {
        std::iter::successors(Some(self.clone()), Prim::parent)
    }

    pub fn children(&self) -> Vec<Prim<'a>> {
        self.or_note(self.inner.children())
            .into_iter()
            .map(|inner| Prim { inner, ..self.clone() })
            .collect()
    }

    pub fn fail(&self, why: impl std::fmt::Display) {
        self.failure.borrow_mut().get_or_insert_with(|| format!("in `{}`, {why}", self.path()));
    }

    /// Reads from it without failing the stage.
    pub fn unchecked<T>(&self, read: impl FnOnce(&Prim) -> T) -> T {
        read(&Prim::new(self.inner.clone(), self.time, &RefCell::default()))
    }

    fn or_note<T: Default, E: std::fmt::Display>(&self, result: Result<T, E>) -> T {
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
        self.or_note(self.inner.attribute(name).get_at::<Value>(TimeCode::from(self.time)))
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
        let kind = self.or_note(attribute.type_name())?.to_string();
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

    pub fn interpolation(&self, name: &str) -> Option<String> {
        text(self.or_note(self.inner.attribute(name).get_metadata::<Value>("interpolation"))?)
    }

    pub fn targets(&self, name: &str) -> Vec<String> {
        self.or_note(self.inner.relationship(name).targets())
            .iter()
            .map(|path| path.as_str().to_owned())
            .collect()
    }

    /// The material that binds it by one of these relationships: the outermost that is marked as
    /// stronger than its descendants, or else the nearest.
    pub fn bound(&self, names: &[&str], counts: impl Fn(&Prim) -> bool) -> Option<Prim<'a>> {
        let binding = |ancestor: Prim<'a>| {
            names.iter().find_map(|name| {
                let material = ancestor.other(ancestor.targets(name).first()?).filter(&counts)?;
                // The library reads any property's metadata through an attribute.
                let strength =
                    ancestor.inner.attribute(*name).get_metadata::<Value>("bindMaterialAs");
                Some((
                    material,
                    ancestor.or_note(strength).and_then(text).as_deref()
                        == Some("strongerThanDescendants"),
                ))
            })
        };
        let bindings = self.ancestors().filter_map(binding);
        bindings
            .reduce(|inner, outer| if outer.1 { outer } else { inner })
            .map(|(material, _)| material)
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

    fn operators(&self) -> Vec<String> {
        match self.value("xformOpOrder") {
            Some(Value::TokenVec(names)) => {
                let checked = |name: String| super::paths::check(&name).map(|()| name);
                self.or_note(names.iter().map(ToString::to_string).map(checked).collect())
            }
            _ => Vec::new(),
        }
    }

    /// Itself and the ancestors whose transforms it takes.
    fn transform_chain(&self) -> Vec<Prim<'a>> {
        let mut is_reset = false;
        self.ancestors()
            .take_while(|ancestor| {
                !std::mem::replace(
                    &mut is_reset,
                    ancestor.operators().iter().any(|name| name == RESET),
                )
            })
            .collect()
    }

    pub fn world(&self) -> Mat4 {
        let world = self
            .transform_chain()
            .iter()
            .fold(Mat4::identity(), |inner, ancestor| ancestor.local() * inner);
        (!world.iter().all(|part| part.abs() < 1e15))
            .then(|| self.fail("the transform is not finite"));
        world
    }

    /// The time codes at which its transform or an ancestor's has a sample, in order.
    pub fn motion_times(&self) -> Vec<f64> {
        let of = |ancestor: &Prim| -> Vec<f64> {
            let names = ancestor.operators().into_iter().filter(|name| name != RESET);
            names.flat_map(|name| ancestor.sample_times(name.trim_start_matches(INVERT))).collect()
        };
        let mut times: Vec<f64> = self.transform_chain().iter().flat_map(of).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    pub fn local(&self) -> Mat4 {
        let operator = |name: &String| {
            let attribute = name.trim_start_matches(INVERT);
            let matrix = operator(attribute.split(':').nth(1)?, &self.numbers(attribute)?)
                .or_else(|| {
                    self.fail(format_args!("`{attribute}` is no transform that USD knows"));
                    None
                })?;
            if name.starts_with(INVERT) { matrix.try_inverse() } else { Some(matrix) }
        };
        self.operators().iter().filter(|name| *name != RESET).filter_map(operator).product()
    }
}

const RESET: &str = "!resetXformStack!";
const INVERT: &str = "!invert!";

fn operator(kind: &str, values: &[f64]) -> Option<Mat4> {
    let (verb, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    let axes: Vec<usize> = axes.chars().map(|letter| "XYZ".find(letter)).collect::<Option<_>>()?;
    let along = |rest: f64| match (values, &axes[..]) {
        (&[x, y, z], _) => Some(Vec3::new(x, y, z)),
        (&[value], &[axis]) => Some(Vec3::from_fn(|at, _| if at == axis { value } else { rest })),
        _ => None,
    };
    Some(match verb {
        "translate" => Mat4::new_translation(&along(0.0)?),
        "scale" => Mat4::new_nonuniform_scaling(&along(1.0)?),
        "rotate" => {
            let degrees = along(0.0)?;
            axes.iter()
                .fold(Rotation::identity(), |inner, &axis| {
                    turn(axis, degrees[axis].to_radians()) * inner
                })
                .to_homogeneous()
        }
        "orient" => quaternion(values.try_into().ok()?).to_homogeneous(),
        // USD's rows are our columns.
        "transform" if values.len() == 16 => Mat4::from_column_slice(values),
        _ => return None,
    })
}
