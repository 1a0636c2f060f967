//! `boxes.json`, with one line for each frame.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::math::{Vec3, wxyz};
use crate::render::{Annotation, RenderFrame};

pub(super) struct BoxesFile<W> {
    out: W,
    is_empty: bool,
}

impl<W: Write> BoxesFile<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        write!(out, "{{\"frames\":[")?;
        Ok(BoxesFile { out, is_empty: true })
    }

    pub fn add(&mut self, shot: &RenderFrame, sightings: &[Annotation]) -> io::Result<()> {
        let things: Vec<Value> = sightings.iter().map(|own| describe(shot, own)).collect();
        let time = shot.set.model.clock.frame_time(shot.frame);
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(
            self.out,
            "{comma}\n{}",
            json!({ "frame": shot.frame, "time": time, "things": things })
        )
    }

    pub fn finish(mut self) -> io::Result<()> {
        writeln!(self.out, "\n]}}")?;
        self.out.flush()
    }
}

fn describe(shot: &RenderFrame, sighting: &Annotation) -> Value {
    let thing = &shot.set.things[sighting.thing];
    // Micrometres: the engine has no more, and the file is half the size.
    let short = |number: f64| (number * 1e6).round() / 1e6 + 0.0;
    let list = |vector: Vec3| <[f64; 3]>::from(vector.map(short));
    json!({
        "name": thing.name,
        "id": sighting.thing + 1,
        "label": &*thing.tags.label,
        "class": thing.class,
        "box_2d": sighting.pixels.map(|ends| ends.concat()),
        "visible_pixels": sighting.visible,
        "visible_fraction": short(sighting.visible_share()),
        "box_3d": {
            "center": list(sighting.pose.translation.vector),
            "size": list(sighting.size),
            "orientation": wxyz(&sighting.pose.rotation).map(short),
            "corners": sighting.corners().map(list),
        },
    })
}
