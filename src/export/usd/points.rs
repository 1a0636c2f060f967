//! A point set, as Points.

use super::UsdBuilder;
use super::layer::{Prim, Value};
use super::library::extent;
use crate::animated::{Node, Point, PointCache, PointSet};

/// The living among a frame's points, with their indices.
fn living(points: &[Point]) -> impl Iterator<Item = (usize, &Point)> {
    points.iter().enumerate().filter(|(_, point)| !point[0].is_nan())
}

impl<'a> UsdBuilder<'a> {
    pub(super) fn points(
        &mut self,
        prim: &mut Prim<'a>,
        node: &'a Node<'a>,
        points: &'a PointSet<'a>,
    ) {
        let positions = points.positions;
        prim.kind = "Points";
        let timeline = self.scene.summary.timeline;
        // A player takes velocities to be for a second of playback.
        let vectors = |frames: &'a PointCache, is_rate: bool| {
            move |frame| {
                let scale = if is_rate { timeline.time_scale(frame) as f32 } else { 1.0 };
                Ok(Value::Floats(
                    3,
                    living(&frames.get(frame)?)
                        .flat_map(|(_, point)| point.map(|part| part * scale))
                        .collect(),
                ))
            }
        };
        prim.add("point3f[]", "points", self.every_frame(vectors(positions, false)));
        prim.add("vector3f[]", "velocities", self.every_frame(vectors(points.velocities, true)));
        let bounds = move |frame| {
            Ok(extent(
                living(&positions.get(frame)?).map(|(_, point)| point.map(f64::from).into()),
                points.radius,
            ))
        };
        prim.add("float3[]", "extent", self.every_frame(bounds));
        prim.set("float[]", "widths", Value::Floats(1, vec![2.0 * points.radius as f32]))
            .interpolation = Some("constant");
        if points.may_change_members {
            let ids = move |frame| {
                Ok(Value::Ids(living(&positions.get(frame)?).map(|(at, _)| at as u64).collect()))
            };
            prim.add("int64[]", "ids", self.every_frame(ids));
        }
        if points.most_colors > 1 {
            let colors = move |frame| {
                let color = |(point, _)| node.appearance.at(point, frame).color(points.material);
                Ok(Value::vectors(living(&positions.get(frame)?).map(color)))
            };
            prim.add("color3f[]", "primvars:displayColor", self.every_frame(colors))
                .interpolation = Some("vertex");
            self.shared.bind(prim, points.material, 1.0, true);
        } else {
            self.shared.paint(prim, points.material, 1.0);
        }
    }
}
