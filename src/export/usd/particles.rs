//! Particles as Points, and the overlays.

use std::io;

use super::layer::{Content, Prim, Value};
use super::library::extent;
use super::{Exporter, by_frame, key_poses, tagged};
use crate::drawing::overlays::{TRAIL_OPACITY, Trail, markers, trail_shape, trails};
use crate::math::{Mat4, Vec3};
use crate::model::Material;
use crate::recording::{Frames, MatterId, Point};

/// The living among a frame's points, with their indices.
fn living(points: &[Point]) -> impl Iterator<Item = (usize, &Point)> {
    points.iter().enumerate().filter(|(_, point)| !point[0].is_nan())
}

impl<'a> Exporter<'a> {
    fn every_frame(&self, value: impl Fn(usize) -> io::Result<Value> + 'a) -> Content<'a> {
        Content::Samples(
            (0..self.recording.frames).map(|frame| frame as f64).collect(),
            Box::new(value),
        )
    }

    pub(super) fn particles(&mut self, at: usize) -> Prim<'a> {
        let (system, points) = (&self.model.particles[at], &self.recording.particles[at]);
        let (positions, events) = (&points.positions, &system.events.list);
        let mut prim = tagged(&system.name, &system.tags);
        prim.kind = "Points";
        let vectors = |frames: &'a Frames| {
            move |frame| {
                Ok(Value::Floats(
                    3,
                    living(&frames.get(frame)?).flat_map(|(_, point)| *point).collect(),
                ))
            }
        };
        prim.add("point3f[]", "points", self.every_frame(vectors(positions)));
        prim.add("vector3f[]", "velocities", self.every_frame(vectors(&points.velocities)));
        let bounds = move |frame| {
            Ok(extent(
                living(&positions.get(frame)?).map(|(_, point)| point.map(f64::from).into()),
                system.radius,
            ))
        };
        prim.add("float3[]", "extent", self.every_frame(bounds));
        prim.set("float[]", "widths", Value::Floats(1, vec![2.0 * system.radius as f32]))
            .interpolation = Some("constant");
        if system.emission[1] > 0.0
            || system.lifetime.is_finite()
            || events.iter().any(|event| event.removes)
        {
            let ids = move |frame| {
                Ok(Value::Ids(living(&positions.get(frame)?).map(|(at, _)| at as u64).collect()))
            };
            prim.add("int64[]", "ids", self.every_frame(ids));
        }
        if events.iter().any(|event| event.color.is_some()) {
            let changes = self.changes.clone();
            let colors = move |frame| {
                let color = |(particle, _)| {
                    changes
                        .look(MatterId::Particles(at), particle, frame)
                        .paint(&system.material)
                        .color
                };
                Ok(Value::vectors(living(&positions.get(frame)?).map(color)))
            };
            prim.add("color3f[]", "primvars:displayColor", self.every_frame(colors))
                .interpolation = Some("vertex");
            self.library.bind(&mut prim, &system.material, 1.0, true);
        } else {
            self.library.paint(&mut prim, &system.material, 1.0);
        }
        prim
    }

    pub(super) fn overlays(&mut self) -> io::Result<Option<Prim<'a>>> {
        let mut root = Prim::new("Xform", "_overlays");
        for marker in markers(self.model, self.recording)? {
            let prim = root.adopt(Prim::new("Xform", &marker.name));
            key_poses(prim, marker.frames.iter().map(|(pose, _)| *pose));
            prim.key(
                "float3",
                "xformOp:scale",
                by_frame(marker.frames.iter().map(|(_, size)| Value::vector(Vec3::repeat(*size)))),
            );
            prim.order_transforms();
            for &(ref primitive, [radius, length, height]) in &marker.rods {
                let map = Mat4::new_translation(&(Vec3::y() * height))
                    * Mat4::new_nonuniform_scaling(&Vec3::new(radius, length, radius));
                self.library.draw(
                    prim,
                    &format!("{primitive:?}").to_lowercase(),
                    primitive,
                    map,
                    &[Material::plain(marker.color, 1.0)],
                );
            }
        }
        let [stride, length] = trail_shape(self.model);
        for Trail { name, paths, radius, color } in trails(self.model, self.recording)? {
            let curves = root.adopt(Prim::new("BasisCurves", &name));
            curves.set("token", "type", Value::token("linear")).is_uniform = true;
            curves.set("int[]", "curveVertexCounts", Value::Ints(vec![length as u32; paths.len()]));
            curves
                .set("float[]", "widths", Value::Floats(1, vec![2.0 * radius as f32]))
                .interpolation = Some("constant");
            curves.set(
                "float3[]",
                "extent",
                extent(paths.iter().flatten().map(|point| point.map(f64::from).into()), radius),
            );
            let points = move |frame: usize| {
                let behind = paths.iter().flat_map(|path| {
                    (0..length).flat_map(move |back| path[frame.saturating_sub(back * stride)])
                });
                Ok(Value::Floats(3, behind.collect()))
            };
            curves.add("point3f[]", "points", self.every_frame(points));
            self.library.paint(curves, &Material::plain(color, 1.0), TRAIL_OPACITY);
        }
        Ok((!root.children.is_empty()).then_some(root))
    }
}
