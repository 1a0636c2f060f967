//! Force arrows, axes and trails, all under one prim named `_overlays`.

use std::io;

use super::layer::{Prim, Value};
use super::library::extent;
use super::{UsdBuilder, by_frame, key_poses};
use crate::animated::Material;
use crate::animated::overlays::{TRAIL_OPACITY, Trail};
use crate::math::Vec3;

impl<'a> UsdBuilder<'a> {
    pub(super) fn overlays(&mut self) -> io::Result<Option<Prim<'a>>> {
        let mut root = Prim::new("Xform", "_overlays");
        for marker in self.scene.markers()? {
            let prim = root.adopt(Prim::new("Xform", &marker.name));
            key_poses(prim, marker.frames.iter().map(|(pose, _)| *pose));
            prim.key(
                "float3",
                "xformOp:scale",
                by_frame(marker.frames.iter().map(|(_, size)| Value::vector(Vec3::repeat(*size)))),
            );
            prim.order_transforms();
            for part in &marker.parts {
                let material = Material::plain(marker.color, 1.0);
                self.shared.draw(prim, part.name, &part.primitive, part.transform(), &[material]);
            }
        }
        let [stride, length] = self.scene.trail_shape();
        for Trail { name, paths, radius, color } in self.scene.trails()? {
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
            self.shared.paint(curves, &Material::plain(color, 1.0), TRAIL_OPACITY);
        }
        Ok((!root.children.is_empty()).then_some(root))
    }
}
