//! The rigid states and the contacts as long tables, which many variants' can be stacked from.

use std::iter::repeat_n;

use super::parquet::{Column, Table};
use crate::drawing::{Changes, Look};
use crate::math::wxyz;
use crate::model::Model;
use crate::recording::{MatterId, Recording};

const AXES: [&str; 3] = ["x", "y", "z"];

fn numbers(values: impl Iterator<Item = f64>) -> Column {
    Column::Numbers(values.map(Some).collect())
}

fn variant(model: &Model, rows: usize) -> (String, Column) {
    (
        "variant".to_owned(),
        Column::Integers(repeat_n(Some(model.variant.cast_signed()), rows).collect()),
    )
}

/// A column for each part of a vector.
fn split<const N: usize>(
    name: &str,
    parts: [&str; N],
    rows: impl Iterator<Item = [f64; N]>,
) -> Table {
    let rows: Vec<_> = rows.collect();
    (0..N)
        .map(|at| (format!("{name}_{}", parts[at]), numbers(rows.iter().map(|row| row[at]))))
        .collect()
}

/// One row for each geometry in each frame.
pub(super) fn states(model: &Model, recording: &Recording) -> Table {
    let (changes, count) = (Changes::new(model, recording), model.bodies.len());
    let rows = || (0..recording.frames).flat_map(|frame| (0..count).map(move |at| (frame, at)));
    let states = || rows().map(|(frame, at)| &recording.bodies[at][frame]);
    let present =
        rows().map(|(frame, at)| Some(changes.look(MatterId::Body(at), 0, frame) != Look::Absent));
    let mut table = vec![
        variant(model, recording.frames * count),
        (
            "frame".to_owned(),
            Column::Integers(rows().map(|(frame, _)| Some(frame as i64)).collect()),
        ),
        ("time".to_owned(), numbers(rows().map(|(frame, _)| model.clock.frame_time(frame)))),
        (
            "name".to_owned(),
            Column::Texts(rows().map(|(_, at)| Some(model.bodies[at].name.clone())).collect()),
        ),
        ("present".to_owned(), Column::Flags(present.collect())),
        ("mass".to_owned(), numbers(rows().map(|(_, at)| model.bodies[at].inertia.mass))),
    ];
    table.extend(split(
        "position",
        AXES,
        states().map(|state| state.pose.translation.vector.into()),
    ));
    table.extend(split(
        "orientation",
        ["w", "x", "y", "z"],
        states().map(|state| wxyz(&state.pose.rotation)),
    ));
    table.extend(split("velocity", AXES, states().map(|state| state.velocity.into())));
    table.extend(split(
        "angular_velocity",
        AXES,
        states().map(|state| state.angular_velocity.into()),
    ));
    table
}

/// One row for each contact.
pub(super) fn contacts(model: &Model, recording: &Recording) -> Table {
    let contacts = || recording.contact_events.iter();
    let names = |end: usize| {
        Column::Texts(
            contacts().map(|contact| Some(contact.owners[end].name(model).into())).collect(),
        )
    };
    let mut table = vec![
        variant(model, contacts().len()),
        ("a".to_owned(), names(0)),
        ("b".to_owned(), names(1)),
        ("start".to_owned(), numbers(contacts().map(|contact| contact.time[0]))),
        ("end".to_owned(), numbers(contacts().map(|contact| contact.time[1]))),
        ("impulse".to_owned(), numbers(contacts().map(|contact| contact.impulse))),
    ];
    table.extend(split("point", AXES, contacts().map(|contact| contact.point.into())));
    table.extend(split("normal", AXES, contacts().map(|contact| contact.normal.into())));
    table
}
