//! Transform operators, and the tracks that drive them.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::track::{Blend, Track, WrittenTrack};
use crate::diag::{Span, suggestion};
use crate::dialect::Dialect;
use crate::math::{Mat3, Pose, Rotation, Vec3, pose, quaternion, rotation_of, signed_like, turn};
use crate::property::{
    Array, Declared, Fields, Form, Group, Kind, Layout, Length, Reader, Real, Spread, Vector,
    properties, same_word,
};
use crate::yaml::{Entry, Node};

/// A pose with a scale that acts before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    pub pose: Pose,
    pub scale: Vec3,
}

/// What one operator does.
#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Translate(Vec3),
    Scale(Vec3),
    /// Angles about x, y and z in radians, and the axes in the order that they act. Kept as
    /// angles so that a track from 0 to 720 degrees turns twice.
    Rotate(Vec3, &'static [usize]),
    Orient(Rotation),
    Matrix(Trs),
    /// A `scale` or `transform` of an IRO file. As in USD, its scale also acts on the moves and
    /// turns that are listed after it.
    Affine(Trs),
}

#[derive(Clone, Debug)]
pub struct Operator {
    /// As written, with any suffix.
    pub name: Arc<str>,
    /// Without the suffix.
    pub base: &'static str,
    pub span: Span,
    pub transform: Transform,
}

#[derive(Clone, Debug)]
pub struct OperatorTrack {
    pub name: Arc<str>,
    pub base: &'static str,
    pub track: Track<Transform>,
}

/// The tracks of an `animation` that are named after operators.
#[derive(Clone, Debug, Default)]
pub struct OperatorTracks(pub Vec<OperatorTrack>);

properties! {
    /// Where something is.
    pub struct Placing {
        /// A list of translations, rotations and scales, each a mapping with one key, such as
        /// `translate: [0, 0, 1]`. The first is outermost, so it is applied last. A scale is always
        /// applied first, so nothing is sheared. In an IRO file a scale applies where it is listed,
        /// as in USD.
        transform_operators: Vec<Operator> = [];
    }
}

properties! {
    /// Keyframe tracks, by name. A track that is named after a transform operator drives that
    /// operator, and adds the operator if it is missing.
    pub struct Animation with (operators: OperatorTracks) {}
}

#[derive(Clone, Copy)]
enum OperatorSyntax {
    Translate,
    Scale,
    Rotate(&'static [usize]),
    Orient,
    Matrix,
}

const EULER: &str = "Three rotations in degrees, always written in the order x, y, z. They are \
    applied in the order of the letters in the operator's name.";

const OPERATORS: [(&[&str], OperatorSyntax, &str); 13] = [
    (&["translate"], OperatorSyntax::Translate, "A translation along x, y and z."),
    (&["scale"], OperatorSyntax::Scale, "A factor for each axis, or one for all three."),
    (&["rotateX"], OperatorSyntax::Rotate(&[0]), "A rotation about X, in degrees."),
    (&["rotateY"], OperatorSyntax::Rotate(&[1]), "A rotation about Y, in degrees."),
    (&["rotateZ"], OperatorSyntax::Rotate(&[2]), "A rotation about Z, in degrees."),
    (&["rotateXYZ"], OperatorSyntax::Rotate(&[0, 1, 2]), EULER),
    (&["rotateXZY"], OperatorSyntax::Rotate(&[0, 2, 1]), EULER),
    (&["rotateYXZ"], OperatorSyntax::Rotate(&[1, 0, 2]), EULER),
    (&["rotateYZX"], OperatorSyntax::Rotate(&[1, 2, 0]), EULER),
    (&["rotateZXY"], OperatorSyntax::Rotate(&[2, 0, 1]), EULER),
    (&["rotateZYX"], OperatorSyntax::Rotate(&[2, 1, 0]), EULER),
    (&["orient"], OperatorSyntax::Orient, "A quaternion, written w, x, y, z."),
    (
        &["transform"],
        OperatorSyntax::Matrix,
        "A 4×4 matrix as four rows, with the translation in the last row.",
    ),
];

/// The row of [`OPERATORS`] that a key names, whatever its suffix.
fn row_of(key: &str) -> Option<(&'static str, OperatorSyntax, &'static str)> {
    let base = key.split(['_', ':']).next()?;
    let row = OPERATORS.iter().find(|(names, ..)| same_word(base, names[0]));
    row.map(|&(names, reading, doc)| (names[0], reading, doc))
}

impl OperatorSyntax {
    fn read(
        self,
        name: &'static str,
        doc: &'static str,
        node: &Node,
        reader: &mut Reader,
    ) -> Option<Transform> {
        let transform = match self {
            OperatorSyntax::Translate => {
                Transform::Translate(reader.read::<Length<Vector<Real>>>(name, doc, node)?)
            }
            OperatorSyntax::Scale => {
                Transform::Scale(reader.read::<Spread<Real>>(name, doc, node)?)
            }
            OperatorSyntax::Rotate(order @ &[axis]) => {
                let degrees = reader.read::<Real>(name, doc, node)?;
                Transform::Rotate(Vec3::ith(axis, degrees.to_radians()), order)
            }
            OperatorSyntax::Rotate(order) => {
                let degrees = reader.read::<Vector<Real>>(name, doc, node)?;
                Transform::Rotate(degrees.map(f64::to_radians), order)
            }
            OperatorSyntax::Orient => {
                let parts = reader.read::<Array<Real, 4>>(name, doc, node)?;
                if parts.iter().all(|part| part.abs() < 1e-12) {
                    let hint = "it is written w, x, y, z: no turn at all is [1, 0, 0, 0]";
                    return reader.error(
                        node.origin,
                        "a quaternion of zeros is no orientation",
                        hint,
                    );
                }
                Transform::Orient(quaternion(parts))
            }
            OperatorSyntax::Matrix => {
                let rows = reader.read::<Array<Array<Real, 4>, 4>>(name, doc, node)?;
                match decompose(rows, reader.meters_per_unit) {
                    Ok(trs) => Transform::Matrix(trs),
                    Err((text, hint)) => return reader.error(node.origin, text, hint),
                }
            }
        };
        Some(match (reader.dialect, transform) {
            (Dialect::Iro, Transform::Scale(_) | Transform::Matrix(_)) => {
                Transform::Affine(transform.trs())
            }
            _ => transform,
        })
    }

    fn form(self) -> fn() -> Form {
        match self {
            OperatorSyntax::Scale => Spread::<Real>::form,
            OperatorSyntax::Rotate([_]) => Real::form,
            OperatorSyntax::Translate | OperatorSyntax::Rotate(_) => Vector::<Real>::form,
            OperatorSyntax::Orient => Array::<Real, 4>::form,
            OperatorSyntax::Matrix => Array::<Array<Real, 4>, 4>::form,
        }
    }
}

fn decompose(
    rows: [[f64; 4]; 4],
    meters_per_unit: f64,
) -> Result<Trs, (&'static str, &'static str)> {
    if rows.iter().zip([0.0, 0.0, 0.0, 1.0]).any(|(row, last)| (row[3] - last).abs() > 1e-6) {
        let hint = "the translation goes in the last row, as in USD; transpose the matrix";
        return Err(("the last column of a `transform` must be 0, 0, 0, 1", hint));
    }
    let [x, y, z, offset] = rows.map(|[x, y, z, _]| Vec3::new(x, y, z));
    let handed = x.cross(&y).dot(&z).signum();
    let scale = Vec3::new(handed * x.norm(), y.norm(), z.norm());
    let axes = Mat3::from_columns(&[x / scale.x, y / scale.y, z / scale.z]);
    // Loose enough for a rotation typed with three decimals.
    let skew = (axes.transpose() * axes - Mat3::identity()).norm();
    if skew.is_nan() || skew > 0.02 {
        let hint = "its first three rows must be at right angles, and none of them zero";
        return Err(("this `transform` shears or flattens", hint));
    }
    Ok(Trs { pose: pose(offset * meters_per_unit, rotation_of(axes)), scale })
}

fn layout(
    name: &'static str,
    doc: &'static str,
    form: fn(OperatorSyntax) -> fn() -> Form,
) -> Layout {
    let declare =
        |&(names, reading, doc): &(&'static [&'static str], OperatorSyntax, &'static str)| {
            Declared {
                names,
                doc,
                form: form(reading),
                default: None,
                optional: || true,
                takes_suffix: true,
                since: 1,
            }
        };
    Layout { name, doc, properties: OPERATORS.iter().map(declare).collect(), choices: Vec::new() }
}

impl Kind for Operator {
    type Value = Operator;

    fn read(node: &Node, reader: &mut Reader) -> Option<Operator> {
        let entry = match node.entries() {
            [only] => only,
            [first, second, ..] => {
                let text = format!("`{}` is in the same item as `{}`", second.key, first.key);
                return reader.error(second.span, text, "start each operator with its own `- `");
            }
            [] => {
                let hint = "each item is one operator, such as `- translate: [0, 0, 1]`";
                return reader.mismatch_with(node, &Self::form(), hint.to_owned());
            }
        };
        let Some((base, reading, doc)) = row_of(&entry.key) else {
            let base = entry.key.split('_').next().unwrap_or("");
            let hint = suggestion(base, OPERATORS.map(|(names, ..)| names[0]));
            return reader.error(entry.span, format!("unknown operator `{}`", entry.key), hint);
        };
        let transform = reading.read(base, doc, &entry.node, reader)?;
        Some(Operator { name: entry.key.clone(), base, span: entry.span, transform })
    }

    fn form() -> Form {
        const DOC: &str = "A mapping with one of these keys. A key may have a suffix of your \
            choice, as in `translate_global`, so that a track can name one of two operators of the \
            same kind.";
        Form::Group(|| layout("Operator", DOC, OperatorSyntax::form))
    }
}

impl Group for OperatorTracks {
    fn take(fields: &mut Fields, reader: &mut Reader) -> Option<OperatorTracks> {
        let named: Vec<(&Entry, _)> =
            fields.leftovers().filter_map(|entry| Some((entry, row_of(&entry.key)?))).collect();
        let mut tracks = Vec::new();
        for &(entry, (base, reading, doc)) in &named {
            fields.claim(&entry.key);
            let track =
                Track::read(&entry.node, reader, |node, r| reading.read(base, doc, node, r));
            let name = entry.key.clone();
            tracks.extend(track.map(|track| OperatorTrack { name, base, track }));
        }
        (tracks.len() == named.len()).then_some(OperatorTracks(tracks))
    }

    fn layout() -> Layout {
        layout("OperatorTracks", "", |_| WrittenTrack::form)
    }
}

impl Trs {
    pub fn identity() -> Trs {
        Trs { pose: Pose::identity(), scale: Vec3::repeat(1.0) }
    }

    /// What a list of operators comes to, but for any shear.
    pub fn of(transforms: impl IntoIterator<Item = Transform>) -> Trs {
        Trs::with_shear(transforms).0
    }

    /// What a list of operators comes to, and the shear that acts before its scale, if there is any.
    pub fn with_shear(transforms: impl IntoIterator<Item = Transform>) -> (Trs, Option<Mat3>) {
        let mut all = Trs::identity();
        // What the affine operators so far do to lengths, in the axes of `all.pose`.
        let mut stretch: Option<Mat3> = None;
        for transform in transforms {
            let Trs { mut pose, scale } = transform.trs();
            if let Some(stretch) = &mut stretch {
                let axes = pose.rotation.to_rotation_matrix().into_inner();
                pose.translation.vector = *stretch * pose.translation.vector;
                // An even scale is the same in all axes, and turning it would only round it.
                if *stretch != Mat3::from_diagonal_element(stretch.m11) {
                    *stretch = axes.transpose() * *stretch * axes;
                }
            }
            all.pose *= pose;
            if let Transform::Affine(_) = transform {
                let own = Mat3::from_diagonal(&scale);
                stretch = Some(stretch.map_or(own, |outer| outer * own));
            } else {
                all.scale.component_mul_assign(&scale);
            }
        }
        let Some(stretch) = stretch else { return (all, None) };
        let (scale, shear) = scale_and_shear(stretch * Mat3::from_diagonal(&all.scale));
        (Trs { scale, ..all }, shear)
    }
}

/// Factors a linear map into a scale and the shear before it.
fn scale_and_shear(map: Mat3) -> (Vec3, Option<Mat3>) {
    // Loose enough for a quarter turn that is written as a quaternion with six decimals.
    const ROUNDING: f64 = 1e-5;
    let diagonal = map.diagonal();
    if (map - Mat3::from_diagonal(&diagonal)).norm() <= ROUNDING * map.norm() {
        return (diagonal, None);
    }
    let scale = Vec3::from_fn(|axis, _| map.row(axis).norm().copysign(diagonal[axis]));
    let inverse = scale.map(|factor| if factor == 0.0 { 0.0 } else { 1.0 / factor });
    (scale, Some(Mat3::from_diagonal(&inverse) * map))
}

impl Placing {
    pub fn trs(&self) -> Trs {
        self.trs_with_shear().0
    }

    pub fn trs_with_shear(&self) -> (Trs, Option<Mat3>) {
        Trs::with_shear(self.transform_operators.iter().map(|operator| operator.transform))
    }
}

impl Transform {
    pub fn trs(self) -> Trs {
        let turned = |rotation| Trs { pose: pose(Vec3::zeros(), rotation), ..Trs::identity() };
        match self {
            Transform::Translate(offset) => {
                Trs { pose: pose(offset, Rotation::identity()), ..Trs::identity() }
            }
            Transform::Scale(scale) => Trs { scale, ..Trs::identity() },
            Transform::Rotate(angles, order) => turned(
                order
                    .iter()
                    .fold(Rotation::identity(), |inner, &axis| turn(axis, angles[axis]) * inner),
            ),
            Transform::Orient(rotation) => turned(rotation),
            Transform::Matrix(trs) | Transform::Affine(trs) => trs,
        }
    }
}

impl Blend for Transform {
    fn blend(self, next: Transform, share: f64) -> Transform {
        use Transform::*;
        let slerp = |a: Rotation, b: Rotation| a.try_slerp(&b, share, 1e-9).unwrap_or(a);
        let between = |a: Trs, b: Trs| {
            let offset = a.pose.translation.vector.blend(b.pose.translation.vector, share);
            let pose = pose(offset, slerp(a.pose.rotation, b.pose.rotation));
            Trs { pose, scale: a.scale.blend(b.scale, share) }
        };
        match (self, next) {
            (Translate(a), Translate(b)) => Translate(a.blend(b, share)),
            (Scale(a), Scale(b)) => Scale(a.blend(b, share)),
            (Rotate(a, order), Rotate(b, _)) => Rotate(a.blend(b, share), order),
            (Orient(a), Orient(b)) => Orient(slerp(a, b)),
            (Matrix(a), Matrix(b)) => Matrix(between(a, b)),
            (Affine(a), Affine(b)) => Affine(between(a, b)),
            _ => unreachable!("a track's values are all read as one operator"),
        }
    }

    /// `q` and `-q` are one orientation, as are angles a whole turn apart. A quaternion that changed
    /// its sign from one step to the next would be a whole turn to whatever follows the track.
    fn unwrap_keys(keys: &mut [(f64, Transform)], holds: bool) {
        use Transform::*;
        let mut whole_turns = Vec3::zeros();
        for at in 1..keys.len() {
            let ((start, before), (end, value)) = (keys[at - 1], &mut keys[at]);
            match (before, value) {
                (Orient(before), Orient(value)) => *value = signed_like(*value, &before),
                (Matrix(before), Matrix(value)) | (Affine(before), Affine(value)) => {
                    value.pose.rotation = signed_like(value.pose.rotation, &before.pose.rotation)
                }
                (Rotate(before, _), Rotate(value, _)) => {
                    // Between keys the turns are meant, and only a jump takes the short way.
                    if holds || start == *end {
                        whole_turns = (before - *value).map(|angle| (angle / TAU).round() * TAU);
                    }
                    *value += whole_turns;
                }
                _ => {}
            }
        }
    }
}
