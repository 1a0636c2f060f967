//! Rigid and soft bodies.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::layer::{Content, Prim, Value};
use super::library::{extent, image_coordinates};
use super::{Exporter, by_frame, key_poses, tagged};
use crate::drawing::DeformedMesh;
use crate::drawing::{Look, shown};
use crate::math::Vec3;
use crate::model::Material;
use crate::recording::MatterId;

/// How many frames before its own a switch is made, so that it is not blended through the last one.
const SWITCH_LEAD: f64 = 0.01;

impl<'a> Exporter<'a> {
    /// A pyramid's boxes lie under a prim of its name.
    pub(super) fn rigid_bodies(&mut self, world: &mut Prim<'a>) {
        let (bodies, mut at) = (&self.model.bodies, 0);
        for family in bodies.chunk_by(|a, b| a.parent.is_some() && a.parent == b.parent) {
            let holder = match &family[0].parent {
                Some(name) => world.adopt(Prim::new("Xform", name)),
                None => &mut *world,
            };
            (at..at + family.len()).for_each(|body| _ = holder.adopt(self.rigid_body(body)));
            at += family.len();
        }
    }

    fn rigid_body(&mut self, at: usize) -> Prim<'a> {
        let (body, clock) = (&self.model.bodies[at], self.model.clock);
        let mut prim = tagged(&body.name, &body.tags);
        key_poses(&mut prim, self.recording.bodies[at].iter().map(|state| state.pose));
        if let Some(motion) = body.motion.as_ref().filter(|motion| motion.changes_scale()) {
            let scales = (0..self.recording.frames)
                .map(|frame| Value::vector(motion.at(clock.frame_time(frame)).scale));
            prim.key("float3", "xformOp:scale", by_frame(scales));
        }
        prim.order_transforms();
        self.each_look(&mut prim, MatterId::Body(at), |exporter, holder, look| {
            for part in body.parts.iter().filter(|part| !part.materials.is_empty()) {
                let materials: Vec<Material> =
                    part.materials.iter().map(|own| look.paint(own)).collect();
                let map = part.solid.pose.to_homogeneous() * part.solid.stretch.to_homogeneous();
                exporter.library.draw(
                    holder,
                    if part.name.is_empty() || *part.name == *body.name {
                        "shape"
                    } else {
                        &part.name
                    },
                    &part.solid.primitive,
                    map,
                    &materials,
                );
            }
        });
        prim
    }

    /// Draws a copy in each colour that it ever has. Blender ignores a visibility that changes, so
    /// a copy that is not wanted is also scaled to nothing.
    fn each_look(
        &mut self,
        prim: &mut Prim<'a>,
        owner: MatterId,
        mut draw: impl FnMut(&mut Self, &mut Prim<'a>, Look),
    ) {
        let looks = self.changes.looks(owner, 0, self.recording.frames);
        if looks.iter().all(|look| *look == Look::Own) {
            return draw(self, prim, Look::Own);
        }
        for (number, look) in shown(&looks).into_iter().enumerate() {
            let mut keys = vec![(0.0, looks[0] == look)];
            for frame in (1..looks.len())
                .filter(|&frame| (looks[frame] == look) != (looks[frame - 1] == look))
            {
                let is_shown = looks[frame] == look;
                keys.extend([
                    (frame as f64 - 2.0 * SWITCH_LEAD, !is_shown),
                    (frame as f64 - SWITCH_LEAD, is_shown),
                ]);
            }
            let switch = prim.adopt(Prim::new("Xform", &format!("look{number}")));
            switch.key(
                "token",
                "visibility",
                keys.iter().map(|&(time, on)| {
                    (time, Value::token(if on { "inherited" } else { "invisible" }))
                }),
            );
            switch.key(
                "float3",
                "xformOp:scale",
                keys.iter().map(|&(time, on)| (time, Value::Vector(vec![f32::from(on); 3]))),
            );
            switch.order_transforms();
            draw(self, switch, look);
        }
    }

    pub(super) fn soft_body(&mut self, at: usize) -> Prim<'a> {
        let (soft, recorded) = (&self.model.soft_bodies[at], &self.recording.soft_bodies[at]);
        let (drape, mut prim) =
            (Rc::new(DeformedMesh::new(soft, recorded)), tagged(&soft.name, &soft.tags));
        let counts = &recorded.lineage.counts;
        let tears: Vec<usize> = (0..counts.len())
            .filter(|&frame| frame == 0 || counts[frame] != counts[frame - 1])
            .collect();
        self.each_look(&mut prim, MatterId::SoftBody(at), |exporter, holder, look| {
            for (patch, material) in
                soft.materials.iter().enumerate().filter(|(patch, _)| drape.patches.contains(patch))
            {
                let surface = Rc::new(Changing {
                    drape: drape.clone(),
                    patch,
                    tears: tears.clone(),
                    last: RefCell::default(),
                });
                let mesh = holder.adopt(surface.mesh(counts.len()));
                exporter.library.paint(
                    mesh,
                    &Material { is_two_sided: drape.is_two_sided, ..look.paint(material) },
                    1.0,
                );
            }
        });
        prim
    }
}

/// Vertices of a drape, and triangles over that list.
type Topology = (Vec<usize>, Vec<[u32; 3]>);

/// One material's part of a soft body, whose topology changes as it tears.
struct Changing<'a> {
    drape: Rc<DeformedMesh<'a>>,
    patch: usize,
    /// The frames in which it is new.
    tears: Vec<usize>,
    /// The last one asked for, with its frame.
    last: RefCell<Option<(usize, Rc<Topology>)>>,
}

impl<'a> Changing<'a> {
    fn topology(&self, frame: usize) -> Rc<Topology> {
        let since = self.tears[self.tears.partition_point(|&tear| tear <= frame) - 1];
        let mut last = self.last.borrow_mut();
        last.take_if(|(known, _)| *known != since);
        last.get_or_insert_with(|| (since, Rc::new(self.drape.patch_at(self.patch, since))))
            .1
            .clone()
    }

    /// Its positions (0) or normals (1) in a frame.
    fn vectors(&self, which: usize, frame: usize) -> io::Result<Vec<Vec3>> {
        let all = self.drape.frame(frame)?;
        Ok(self.topology(frame).0.iter().map(|&at| all[which][at]).collect())
    }

    fn mesh(self: &Rc<Self>, frames: usize) -> Prim<'a> {
        let sampled = |at: Vec<usize>, value: fn(&Self, usize) -> io::Result<Value>| {
            let own = self.clone();
            Content::Samples(
                at.iter().map(|&frame| frame as f64).collect(),
                Box::new(move |sample| value(&own, at[sample])),
            )
        };
        let at_tears = |value: fn(&Self, usize) -> io::Result<Value>| match value(self, 0) {
            Ok(only) if self.tears.len() == 1 => Content::Constant(only),
            _ => sampled(self.tears.clone(), value),
        };
        let always = |value| sampled((0..frames).collect(), value);
        let mut mesh = Prim::new("Mesh", "surface");
        mesh.set("token", "subdivisionScheme", Value::token("none")).is_uniform = true;
        mesh.add(
            "int[]",
            "faceVertexCounts",
            at_tears(|own, frame| Ok(Value::Ints(vec![3; own.topology(frame).1.len()]))),
        );
        mesh.add(
            "int[]",
            "faceVertexIndices",
            at_tears(|own, frame| Ok(Value::Ints(own.topology(frame).1.as_flattened().to_vec()))),
        );
        let uvs = at_tears(|own, frame| {
            Ok(image_coordinates(own.topology(frame).0.iter().map(|&at| own.drape.uvs[at])))
        });
        mesh.add("texCoord2f[]", "primvars:st", uvs).interpolation = Some("vertex");
        mesh.add(
            "point3f[]",
            "points",
            always(|own, frame| Ok(Value::vectors(own.vectors(0, frame)?))),
        );
        mesh.add(
            "normal3f[]",
            "normals",
            always(|own, frame| Ok(Value::vectors(own.vectors(1, frame)?))),
        )
        .interpolation = Some("vertex");
        mesh.add(
            "float3[]",
            "extent",
            always(|own, frame| Ok(extent(own.vectors(0, frame)?, 0.0))),
        );
        mesh
    }
}
