//! Rigid and deformed meshes.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::UsdBuilder;
use super::layer::{AttributeValue, Prim, Value};
use super::library::{extent, image_coordinates};
use super::material::uv_set_name;
use crate::animated::{Appearance, DeformedMesh, Material, Node, RigidMeshes, distinct_visible};
use crate::math::Vec3;

/// How many frames before its own a switch is made, so that it is not blended through the last one.
const SWITCH_LEAD: f64 = 0.01;

impl<'a> UsdBuilder<'a> {
    pub(super) fn rigid_meshes(&mut self, prim: &mut Prim<'a>, node: &Node, meshes: &RigidMeshes) {
        self.for_each_appearance(prim, node, |builder, holder, appearance| {
            for part in meshes.visible() {
                let materials: Vec<Material> =
                    part.materials.iter().map(|material| appearance.apply(material)).collect();
                let map = part.solid.pose.to_homogeneous() * part.solid.stretch.to_homogeneous();
                builder.shared.draw(
                    holder,
                    if part.name.is_empty() || *part.name == *node.name {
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
    }

    /// Draws a copy in each colour that it ever has. Blender ignores a visibility that changes, so
    /// a copy that is not wanted is also scaled to nothing.
    fn for_each_appearance(
        &mut self,
        prim: &mut Prim<'a>,
        node: &Node,
        mut draw: impl FnMut(&mut Self, &mut Prim<'a>, Appearance),
    ) {
        let appearances = node.appearance.by_frame(0, self.scene.clock.frames);
        if appearances.iter().all(|appearance| *appearance == Appearance::Original) {
            return draw(self, prim, Appearance::Original);
        }
        for (number, appearance) in distinct_visible(&appearances).into_iter().enumerate() {
            let mut keys = vec![(0.0, appearances[0] == appearance)];
            for frame in (1..appearances.len()).filter(|&frame| {
                (appearances[frame] == appearance) != (appearances[frame - 1] == appearance)
            }) {
                let is_shown = appearances[frame] == appearance;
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
            draw(self, switch, appearance);
        }
    }

    pub(super) fn deformed_mesh(
        &mut self,
        prim: &mut Prim<'a>,
        node: &Node,
        mesh: &'a DeformedMesh<'a>,
    ) {
        let (tears, frames) = (mesh.topology_changes(), self.scene.clock.frames);
        self.for_each_appearance(prim, node, |builder, holder, appearance| {
            let materials = mesh.materials.iter().enumerate();
            for (submesh, material) in
                materials.filter(|(submesh, _)| mesh.submeshes.contains(submesh))
            {
                let (tears, last) = (tears.clone(), RefCell::default());
                let surface = holder
                    .adopt(Rc::new(DeformedSubmesh { mesh, submesh, tears, last }).prim(frames));
                let material = Material {
                    is_two_sided: mesh.is_two_sided || material.is_two_sided,
                    ..appearance.apply(material)
                };
                builder.shared.paint(surface, &material, 1.0);
            }
        });
    }
}

/// Vertices of a deformed mesh, and triangles over that list.
type Topology = (Vec<usize>, Vec<[u32; 3]>);

/// One material's part of a deformed mesh, whose topology changes as it tears.
struct DeformedSubmesh<'a> {
    mesh: &'a DeformedMesh<'a>,
    submesh: usize,
    /// The frames in which it is new.
    tears: Vec<usize>,
    /// The last one asked for, with its frame.
    last: RefCell<Option<(usize, Rc<Topology>)>>,
}

impl<'a> DeformedSubmesh<'a> {
    fn topology(&self, frame: usize) -> Rc<Topology> {
        let since = self.tears[self.tears.partition_point(|&tear| tear <= frame) - 1];
        let mut last = self.last.borrow_mut();
        last.take_if(|(known, _)| *known != since);
        last.get_or_insert_with(|| (since, Rc::new(self.mesh.submesh_at(self.submesh, since))))
            .1
            .clone()
    }

    /// Its positions (0) or normals (1) in a frame.
    fn vectors(&self, which: usize, frame: usize) -> io::Result<Vec<Vec3>> {
        let all = self.mesh.frame(frame)?;
        Ok(self.topology(frame).0.iter().map(|&at| all[which][at]).collect())
    }

    fn prim(self: &Rc<Self>, frames: usize) -> Prim<'a> {
        let sampled = |at: Vec<usize>, value: fn(&Self, usize) -> io::Result<Value>| {
            let submesh = self.clone();
            AttributeValue::Samples(
                at.iter().map(|&frame| frame as f64).collect(),
                Box::new(move |sample| value(&submesh, at[sample])),
            )
        };
        let at_tears = |value: fn(&Self, usize) -> io::Result<Value>| match value(self, 0) {
            Ok(only) if self.tears.len() == 1 => AttributeValue::Constant(only),
            _ => sampled(self.tears.clone(), value),
        };
        let always = |value| sampled((0..frames).collect(), value);
        let mut mesh = Prim::new("Mesh", "surface");
        mesh.set("token", "subdivisionScheme", Value::token("none")).is_uniform = true;
        mesh.add(
            "int[]",
            "faceVertexCounts",
            at_tears(|submesh, frame| Ok(Value::Ints(vec![3; submesh.topology(frame).1.len()]))),
        );
        mesh.add(
            "int[]",
            "faceVertexIndices",
            at_tears(|submesh, frame| {
                Ok(Value::Ints(submesh.topology(frame).1.as_flattened().to_vec()))
            }),
        );
        for set in 0..self.mesh.uv_sets(self.submesh) {
            let (submesh, times) = (self.clone(), self.tears.iter().map(|&frame| frame as f64));
            let uvs = move |tear: usize| {
                let (topology, all) =
                    (submesh.topology(submesh.tears[tear]), submesh.mesh.uv_set(set));
                image_coordinates(topology.0.iter().map(|&at| all[at]))
            };
            let value = match self.tears.len() {
                1 => AttributeValue::Constant(uvs(0)),
                _ => AttributeValue::Samples(times.collect(), Box::new(move |tear| Ok(uvs(tear)))),
            };
            mesh.add("texCoord2f[]", &format!("primvars:{}", uv_set_name(set)), value)
                .interpolation = Some("vertex");
        }
        mesh.add(
            "point3f[]",
            "points",
            always(|submesh, frame| Ok(Value::vectors(submesh.vectors(0, frame)?))),
        );
        mesh.add(
            "normal3f[]",
            "normals",
            always(|submesh, frame| Ok(Value::vectors(submesh.vectors(1, frame)?))),
        )
        .interpolation = Some("vertex");
        mesh.add(
            "float3[]",
            "extent",
            always(|submesh, frame| Ok(extent(submesh.vectors(0, frame)?, 0.0))),
        );
        mesh
    }
}
