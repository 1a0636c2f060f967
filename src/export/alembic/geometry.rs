//! Alembic's schemas for meshes, points and cameras.

use std::io;

use super::AlembicBuilder;
use super::archive::{Member, Plain, Samples};
use crate::animated::{Appearance, Node, Optics, PointSet};
use crate::export::merged_mesh::MergedMesh;
use crate::math::{Bounds, Vec3};

const GEOMETRY_BASE: &str = ";schemaBaseType=AbcGeom_GeomBase_v1";
const NORMALS: &str = "arrayExtent=1;geoScope=vtx;interpretation=normal;isGeomParam=true;podExtent=3;podName=float32_t";
const UVS: &str = "arrayExtent=1;geoScope=fvr;interpretation=vector;isGeomParam=true;podExtent=2;podName=float32_t;sourceName=UVMap";
const WIDTHS: &str = "arrayExtent=1;geoScope=var;isGeomParam=true;podExtent=1;podName=float32_t";
/// In millimetres, for a pinhole. Only its ratio to the apertures shows.
const FOCAL_LENGTH: f64 = 35.0;

fn words(values: impl Iterator<Item = u32>) -> Vec<u8> {
    values.flat_map(u32::to_le_bytes).collect()
}

fn floats(values: impl Iterator<Item = f64>) -> Vec<u8> {
    words(values.map(|value| (value as f32).to_bits()))
}

pub(super) fn doubles(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(f64::to_le_bytes).collect()
}

fn bounds_property() -> Samples {
    Samples::scalar(".selfBnds", Plain::F64, 6, "interpretation=box")
}

impl AlembicBuilder<'_> {
    fn vectors(&self, vectors: &[Vec3]) -> Vec<u8> {
        floats(vectors.iter().flat_map(|vector| <[f64; 3]>::from(self.to_y_up * vector)))
    }

    fn bounds(&self, points: &[Vec3]) -> Vec<u8> {
        let origin = points.is_empty().then(Vec3::zeros);
        let Bounds { min, max } =
            Bounds::around(points.iter().map(|point| self.to_y_up * point).chain(origin));
        doubles(min.iter().chain(&max).copied())
    }

    /// An object whose one property is a schema.
    fn shape(
        &mut self,
        name: &str,
        [schema, base, title]: [&str; 3],
        members: &[Member],
        children: &[Member],
    ) -> io::Result<Member> {
        let property = self.archive.compound(title, &format!("schema={schema}{base}"), members)?;
        self.archive.object(
            name,
            &format!("schema={schema}{base};schemaObjTitle={schema}:{title}"),
            &[property],
            children,
        )
    }

    /// `sample` gives it in each of `count` frames.
    pub(super) fn mesh<'m>(
        &mut self,
        name: &str,
        count: usize,
        sample: impl Fn(usize) -> io::Result<MergedMesh<'m>>,
    ) -> io::Result<Member> {
        let mut properties = [
            bounds_property(),
            Samples::array("P", Plain::F32, 3, "geoScope=vtx;interpretation=point"),
            Samples::array(".faceIndices", Plain::I32, 1, ""),
            Samples::array(".faceCounts", Plain::I32, 1, ""),
            Samples::array("N", Plain::F32, 3, NORMALS),
        ];
        let mut uvs = [
            Samples::array(".vals", Plain::F32, 2, UVS),
            Samples::array(".indices", Plain::U32, 1, ""),
        ];
        let (mut face_sets, mut set_names) = (Vec::new(), Vec::new());
        for frame in 0..count {
            let mesh = sample(frame)?;
            // Alembic's faces wind clockwise, and its images have their origin at the bottom.
            let corners = words(mesh.triangles.iter().flat_map(|&[a, b, c]| [c, b, a]));
            let samples = [
                &self.bounds(&mesh.positions),
                &self.vectors(&mesh.positions),
                &corners,
                &words(mesh.triangles.iter().map(|_| 3)),
                &self.vectors(&mesh.normals),
                &floats(mesh.uvs.iter().flat_map(|&[u, v]| [u, 1.0 - v])),
                &corners,
            ];
            for (property, bytes) in properties.iter_mut().chain(&mut uvs).zip(samples) {
                self.archive.add(property, bytes)?;
            }
            // Sections that share a material's name make one set.
            let names = mesh.sections.iter().enumerate().map(|(at, it)| {
                it.material
                    .name
                    .as_ref()
                    .map_or(format!("{name}_{at}"), |name| super::plain_name(name))
            });
            let mut sets = indexmap::IndexMap::<String, Vec<u32>>::new();
            names.zip(&mesh.sections).for_each(|(name, it)| {
                sets.entry(name).or_default().extend(it.triangles.clone().map(|at| at as u32))
            });
            face_sets.resize_with(sets.len(), || Samples::array(".faces", Plain::I32, 1, ""));
            for (property, faces) in face_sets.iter_mut().zip(sets.values()) {
                self.archive.add(property, &words(faces.iter().copied()))?;
            }
            set_names = sets.into_keys().collect();
        }
        let mut members = self.properties(properties)?;
        let uvs = self.properties(uvs)?;
        members.push(self.archive.compound("uv", UVS, &uvs)?);
        let mut children = Vec::new();
        for (name, faces) in set_names.iter().zip(face_sets) {
            let members = [
                self.archive.constant(bounds_property(), &self.bounds(&[]))?,
                self.archive.property(faces)?,
            ];
            children.push(self.shape(
                name,
                ["AbcGeom_FaceSet_v1", GEOMETRY_BASE, ".faceset"],
                &members,
                &[],
            )?);
        }
        self.shape(
            &format!("{name}Shape"),
            ["AbcGeom_PolyMesh_v1", GEOMETRY_BASE, ".geom"],
            &members,
            &children,
        )
    }

    /// Each frame has only the points that are there.
    pub(super) fn points(
        &mut self,
        name: &str,
        node: &Node,
        points: &PointSet,
    ) -> io::Result<Member> {
        let mut properties = [
            bounds_property(),
            Samples::array("P", Plain::F32, 3, "geoScope=var;interpretation=point"),
            Samples::array(".pointIds", Plain::U64, 1, "geoScope=var"),
            Samples::array(".velocities", Plain::F32, 3, "interpretation=vector"),
            Samples::array(".widths", Plain::F32, 1, WIDTHS),
        ];
        for frame in 0..self.scene.clock.frames {
            let all = [points.positions.get(frame)?, points.velocities.get(frame)?];
            let is_there = |at: &usize| {
                !all[0][*at][0].is_nan() && node.appearance.at(*at, frame) != Appearance::Hidden
            };
            let ids = Vec::from_iter((0..all[0].len()).filter(is_there));
            let [positions, mut velocities] = all.each_ref().map(|all| {
                Vec::from_iter(ids.iter().map(|&at| Vec3::from(all[at].map(f64::from))))
            });
            // A player takes velocities to be for a second of playback.
            let scale = self.scene.summary.timeline.time_scale(frame);
            velocities.iter_mut().for_each(|velocity| *velocity *= scale);
            let samples = [
                self.bounds(&positions),
                self.vectors(&positions),
                ids.iter().flat_map(|&id| (id as u64).to_le_bytes()).collect(),
                self.vectors(&velocities),
                floats(ids.iter().map(|_| 2.0 * points.radius)),
            ];
            properties
                .iter_mut()
                .zip(samples)
                .try_for_each(|(property, bytes)| self.archive.add(property, &bytes))?;
        }
        let members = self.properties(properties)?;
        self.shape(
            &format!("{name}Shape"),
            ["AbcGeom_Points_v1", GEOMETRY_BASE, ".geom"],
            &members,
            &[],
        )
    }

    pub(super) fn camera(&mut self, name: &str, optics: &Optics) -> io::Result<Member> {
        let focal_length = optics.lens.map_or(FOCAL_LENGTH, |lens| 1000.0 * lens.focal_length);
        // The film is measured in centimetres.
        let ([half_width, half_height], offset, film) =
            (optics.half_view(), optics.view_offset(), focal_length / 10.0);
        let (f_stop, focus) =
            optics.lens.map_or((5.6, 5.0), |lens| (lens.f_stop, lens.focus_distance));
        let shutter = optics.shutter / 2.0 / self.scene.clock.fps;
        let lens = [
            focal_length,
            2.0 * film * half_width,
            film * offset.x,
            2.0 * film * half_height,
            -film * offset.y,
            1.0,
        ];
        let (overscan, exposure) = ([0.0; 4], [f_stop, focus, -shutter, shutter]);
        let core = doubles([&lens[..], &overscan, &exposure, &optics.clip].concat());
        let members =
            [self.archive.constant(Samples::scalar(".core", Plain::F64, 16, ""), &core)?];
        self.shape(&format!("{name}Shape"), ["AbcGeom_Camera_v1", "", ".geom"], &members, &[])
    }
}
