//! The rigid states and the contacts as long tables, which many variants' can be stacked from.

use std::iter::repeat_n;
use std::sync::Arc;

use super::AnimatedScene;
use crate::math::wxyz;
use crate::model::{MatterId, Model};
use crate::recording::{Recording, channel};

/// `None` is a missing value.
pub enum Column {
    Flags(Vec<Option<bool>>),
    Integers(Vec<Option<i64>>),
    Numbers(Vec<Option<f64>>),
    Texts(Vec<Option<Arc<str>>>),
}

pub type Table = Vec<(String, Column)>;

impl AnimatedScene<'_> {
    /// One row for each geometry in each frame.
    pub fn state_table(&self) -> Table {
        states(self.model, self.recording)
    }

    /// One row for each contact.
    pub fn contact_table(&self) -> Table {
        contacts(self.model, self.recording)
    }
}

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

fn states(model: &Model, recording: &Recording) -> Table {
    let count = model.bodies.len();
    let bodies: Vec<_> = (0..count).map(|at| &recording[MatterId::Body(at)]).collect();
    let rows = || (0..recording.frames).flat_map(|frame| (0..count).map(move |at| (frame, at)));
    let poses = || rows().map(|(frame, at)| &bodies[at].get(channel::POSE)[frame]);
    let present = rows().map(|(frame, at)| Some(bodies[at].is_present(frame)));
    let mut table = vec![
        variant(model, recording.frames * count),
        (
            "frame".to_owned(),
            Column::Integers(rows().map(|(frame, _)| Some(frame as i64)).collect()),
        ),
        ("time".to_owned(), numbers(rows().map(|(frame, _)| model.timeline.frame_time(frame)))),
        (
            "name".to_owned(),
            Column::Texts(rows().map(|(_, at)| Some(model.bodies[at].name.clone())).collect()),
        ),
        ("present".to_owned(), Column::Flags(present.collect())),
        ("mass".to_owned(), numbers(rows().map(|(_, at)| model.bodies[at].inertia.mass))),
    ];
    table.extend(split("position", AXES, poses().map(|pose| pose.translation.vector.into())));
    table.extend(split(
        "orientation",
        ["w", "x", "y", "z"],
        poses().map(|pose| wxyz(&pose.rotation)),
    ));
    for channel in [channel::VELOCITY, channel::ANGULAR_VELOCITY] {
        let vectors = rows().map(|(frame, at)| bodies[at].get(channel)[frame].into());
        table.extend(split(channel.name, AXES, vectors));
    }
    table
}

fn contacts(model: &Model, recording: &Recording) -> Table {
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
