//! A geometry's subtype and scale as solids in the body's frame.

use std::sync::Arc;

use super::files::asset_map;
use super::{Built, Files};
use crate::asset::ensure_pieces;
use crate::diag::{Diagnostic, Origin};
use crate::dialect::Dialect;
use crate::material::Material;
use crate::math::{Bounds, Mat3, Pose, UpAxis, Vec3, pose, turn};
use crate::mesh::{Approximation, Bottle, MeshAsset, Primitive, Solid};
use crate::property::Units;
use crate::scene::{
    self, BasicShape, Geometry, MeshFile, Named, Physics, Pyramid, Room, Scene, Shape, Trs,
};
use crate::yaml::Node;

/// The sizes, in metres, that the engine's `f32` and its tolerances can serve.
pub(super) const SIZES: std::ops::RangeInclusive<f64> = 1e-5..=1e6;

#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// Empty for a basic shape, which is all of its body.
    pub name: Arc<str>,
    pub solid: Solid,
    /// Replaces the body's colour.
    pub color: Option<Vec3>,
    /// What a file says of the material of each of its surfaces.
    pub imported_materials: Vec<Option<Material>>,
    pub is_drawn: bool,
    pub collides: bool,
}

impl Piece {
    pub fn new(name: &str, solid: Solid, color: Option<Vec3>) -> Piece {
        let imported_materials = vec![None; solid.primitive.surface_count()];
        Piece {
            name: name.into(),
            solid,
            color,
            imported_materials,
            is_drawn: true,
            collides: true,
        }
    }
}

/// Sizes solids for one geometry.
#[derive(Clone, Copy)]
pub(super) struct Sizer<'a> {
    pub units: &'a Units,
    pub dialect: Dialect,
    pub files: Files<'a>,
    /// The geometry's own scale.
    pub scale: Vec3,
    /// What its operators do before that scale, if they shear it.
    pub shear: Option<Mat3>,
    /// Where a bad size is reported.
    pub origin: Origin,
}

/// The scaled bounds of a resolved geometry about its own origin, in scene units.
pub fn local_bounds(node: &Node, units: &Units, dialect: Dialect, files: Files) -> Option<Bounds> {
    let (shape, placing) = scene::read_shape(node, units, dialect)?;
    let (Trs { scale, .. }, shear) = placing.trs_with_shear();
    let sizer = Sizer { units, dialect, files, scale, shear, origin: node.origin };
    let pieces = sizer.pieces(&shape, Approximation::Hull).ok()?;
    let Bounds { min, max } = bounds_of(pieces.iter().map(|piece| &piece.solid), &Pose::identity());
    Some(Bounds { min: min / units.meters_per_unit, max: max / units.meters_per_unit })
}

/// How a geometry collides if it is a mesh.
pub(super) fn approximation(geometry: &Geometry) -> Approximation {
    match geometry.physics.map(|physics| *physics) {
        None | Some(Physics::Collision) => Approximation::Exact,
        Some(_) if geometry.concave => Approximation::Pieces,
        Some(_) => Approximation::Hull,
    }
}

/// A mesh that is ready to collide in that way.
pub(super) fn mesh_primitive(mesh: &Arc<MeshAsset>, approximation: Approximation) -> Primitive {
    if approximation == Approximation::Pieces {
        ensure_pieces(mesh);
    }
    Primitive::Mesh(mesh.clone(), approximation)
}

pub(super) fn bounds_of<'a>(solids: impl IntoIterator<Item = &'a Solid>, body: &Pose) -> Bounds {
    solids.into_iter().map(|solid| solid.bounds(body)).fold(Bounds::EMPTY, Bounds::union)
}

impl<'a> Sizer<'a> {
    pub fn new(named: &Named, scene: &'a Scene, files: Files<'a>, scale: Vec3) -> Sizer<'a> {
        Sizer {
            units: &scene.units,
            dialect: scene.dialect,
            files,
            scale,
            shear: None,
            origin: named.span.into(),
        }
    }

    /// Also shears the solids as a geometry's operators do, unless those are animated.
    pub fn sheared_like(self, geometry: &Geometry) -> Sizer<'a> {
        let shear = geometry.placing.trs_with_shear().1.filter(|_| geometry.animation.is_none());
        Sizer { shear, ..self }
    }

    fn mesh(&self, file: &MeshFile, approximation: Approximation) -> Built<Piece> {
        let asset = self.files.mesh(&file.path, self.units.up_axis)?;
        let map = asset_map(&asset, file.fit, self.units, self.dialect);
        let solid =
            self.solid(mesh_primitive(&asset.mesh, approximation), map, &Trs::identity())?;
        Ok(Piece { imported_materials: asset.materials.clone(), ..Piece::new("", solid, None) })
    }

    pub fn pieces(&self, shape: &Shape, approximation: Approximation) -> Built<Vec<Piece>> {
        match shape {
            Shape::Mesh(file) => Ok(vec![self.mesh(file, approximation)?]),
            Shape::Compound(compound) if compound.parts.is_empty() => {
                let error = Diagnostic::error(compound.parts.origin, "a compound needs a part");
                Err(error.hint("add one, such as `head: {subtype: sphere}`").into())
            }
            Shape::Compound(compound) => (compound.parts.iter())
                .map(|(entry, part)| {
                    let sizer = Sizer { origin: entry.span.into(), ..*self };
                    let (primitive, sized) = sizer.basic(&part.shape)?;
                    let (trs, shear) = part.placing.trs_with_shear();
                    let sized = shear.map_or(sized, |shear| shear * sized);
                    let solid = sizer.solid(primitive, sized, &trs)?;
                    Ok(Piece::new(&entry.key, solid, part.color))
                })
                .collect(),
            Shape::Pyramid(pyramid) => self.pyramid(pyramid),
            Shape::Room(room) => self.room(room),
            _ => {
                let basic = shape.basic().expect("the other shapes are matched above");
                let (primitive, sized) = self.basic(&basic)?;
                let solid = self.solid(primitive, sized, &Trs::identity())?;
                Ok(vec![Piece::new("", solid, None)])
            }
        }
    }

    /// A shape at unit size, and the map that gives it the size that is written.
    fn basic(&self, shape: &BasicShape) -> Built<(Primitive, Mat3)> {
        let round = |radius: f64, height: f64| Vec3::new(radius, height, radius);
        let (primitive, size) = match shape {
            BasicShape::Cube(cube) => return Ok((Primitive::Cube, self.cube_map(cube.size))),
            BasicShape::Sphere(sphere) => (Primitive::Sphere, Vec3::repeat(sphere.radius)),
            BasicShape::Cylinder(shape) => (Primitive::Cylinder, round(shape.radius, shape.height)),
            BasicShape::Cone(cone) => (Primitive::Cone, round(cone.radius, cone.height)),
            BasicShape::Capsule(capsule) => {
                let height = capsule.height / capsule.radius;
                let primitive =
                    if height > 0.0 { Primitive::Capsule { height } } else { Primitive::Sphere };
                (primitive, Vec3::repeat(capsule.radius))
            }
            BasicShape::Plane(plane) => match plane.size[..] {
                [side] => (Primitive::Plane, round(side, 1.0)),
                [x, other] => (Primitive::Plane, Vec3::new(x, 1.0, other)),
                [x, _, _] => {
                    (Primitive::Plane, Vec3::new(x, 1.0, plane.size[self.units.up_axis.level()[1]]))
                }
                _ => {
                    let error = Diagnostic::error(plane.size.origin, "a plane has two sides");
                    return Err(error.hint("write one length for both, or a list of two").into());
                }
            },
            BasicShape::Disk(disk) => (Primitive::Disk, round(disk.radius, 1.0)),
            BasicShape::Torus(torus) => match torus.tube_radius {
                Some(tube) if *tube >= torus.radius => {
                    let error =
                        Diagnostic::error(tube.origin, "this tube leaves the torus no hole");
                    return Err(error.hint("make `tube_radius` less than `radius`").into());
                }
                tube => {
                    let tube = tube.map_or(0.5, |tube| *tube / torus.radius);
                    (Primitive::Torus { tube }, Vec3::repeat(torus.radius))
                }
            },
            BasicShape::Bottle(bottle) => {
                let (base, neck) = (bottle.base_effector, bottle.neck_effector);
                let (horizontal, vertical) = (bottle.horizontal_effector, bottle.vertical_effector);
                (Primitive::Bottle(Bottle { base, neck, horizontal, vertical }), Vec3::repeat(1.0))
            }
        };
        Ok((primitive, self.units.up_axis.upright() * Mat3::from_diagonal(&size)))
    }

    /// A box whose `size` is along the scene's axes.
    pub fn cuboid(&self, size: Vec3, part: &Trs) -> Built<Solid> {
        self.solid(Primitive::Cube, self.cube_map(size), part)
    }

    fn cube_map(&self, size: Vec3) -> Mat3 {
        Mat3::from_diagonal(&size) * self.units.up_axis.upright()
    }

    pub fn solid(&self, primitive: Primitive, sized: Mat3, part: &Trs) -> Built<Solid> {
        let turned = part.pose.rotation.to_rotation_matrix() * Mat3::from_diagonal(&part.scale);
        let offset = part.pose.translation.vector;
        let (turned, offset) =
            self.shear.map_or((turned, offset), |shear| (shear * turned, shear * offset));
        let mut map = Mat3::from_diagonal(&self.scale) * turned * sized;
        if primitive.is_flat() {
            // A flat shape has no height to scale, so `scale: [20, 20, 0]` is as good as any.
            let normal = map.column(2).cross(&map.column(0)).normalize();
            map.set_column(
                1,
                &(normal * if normal.dot(&map.column(1)) < 0.0 { -1.0 } else { 1.0 }),
            );
        }
        let solid = Solid::new(primitive, map, self.scale.component_mul(&offset));
        let extent = solid.extent();
        let sides = match solid.primitive {
            Primitive::Mesh(..) if map.determinant().abs() > 0.0 => vec![extent.max()],
            Primitive::Mesh(..) => vec![0.0],
            Primitive::Plane | Primitive::Disk => vec![extent.x, extent.z],
            _ => extent.as_slice().to_vec(),
        };
        match sides.into_iter().find(|side| !SIZES.contains(side)) {
            None => Ok(solid),
            Some(side) => {
                let (side, least, most) = (side.max(0.0) as f32, SIZES.start(), SIZES.end());
                let text = format!("this shape is {side} m across, outside {least} to {most} m");
                let hint = "check its size, each `scale`, and `meters_per_unit`";
                Err(Diagnostic::error(self.origin, text).hint(hint).into())
            }
        }
    }

    /// Boxes from the bottom row up. Each has a cell that fits the largest, so none overlap.
    fn pyramid(&self, pyramid: &Pyramid) -> Built<Vec<Piece>> {
        let Pyramid { pyramid_size, box_size, offset, y_position, boxes } = pyramid;
        let rows = *pyramid_size as usize;
        let count = rows * (rows + 1) / 2;
        if !boxes.is_empty() && boxes.len() != count {
            let text = format!("`boxes` lists {}, and the pyramid has {count}", boxes.len());
            return Err(Diagnostic::error(boxes.origin, text)
                .hint("list every box, or none")
                .into());
        }
        let size_of =
            |at: usize| boxes.get(at).and_then(|listed| listed.box_size).unwrap_or(*box_size);
        let pitch = (0..count).map(|at| size_of(at).x).fold(0.0, f64::max) + offset;
        let up = self.units.up_axis.index();
        let (mut pieces, mut floor) = (Vec::new(), 0.0);
        for length in (1..=rows).rev() {
            let row = pieces.len()..pieces.len() + length;
            for (column, at) in row.clone().enumerate() {
                let along = (column as f64 - (length - 1) as f64 / 2.0) * pitch;
                let center = Vec3::new(along, *y_position, 0.0)
                    + self.units.up_axis.vector() * (floor + size_of(at)[up] / 2.0);
                let solid = self.cuboid(size_of(at), &moved(center, 0.0, self.units.up_axis))?;
                let color = boxes.get(at).and_then(|listed| listed.color);
                pieces.push(Piece::new(&at.to_string(), solid, color));
            }
            floor += row.map(|at| size_of(at)[up]).fold(0.0, f64::max);
        }
        Ok(pieces)
    }

    fn room(&self, room: &Room) -> Built<Vec<Piece>> {
        const TABLE_HEIGHT: f64 = 0.75;
        const TOP: f64 = 0.05;
        const LEG: f64 = 0.06;
        const WALL_HEIGHT: f64 = 3.0;
        const WALL: f64 = 0.2;
        let Room {
            table_width,
            table_depth,
            has_table,
            has_walls,
            table_rotation,
            floor_color,
            zoom,
        } = *room;
        let inside = 3.0 * libm::hypot(table_width, table_depth) * zoom;
        let (outside, to_wall) = (inside + 2.0 * WALL, (inside + WALL) / 2.0);
        let mut pieces = Vec::new();
        // Sizes and centres are written Y-up.
        let mut add = |name: String, size: [f64; 3], center: [f64; 3], degrees: f64, color| {
            let [size, center] =
                [size, center].map(|v| self.units.up_axis.upright() * Vec3::from(v));
            let center = turn(self.units.up_axis.index(), degrees.to_radians()) * center;
            let solid = self.cuboid(size.abs(), &moved(center, degrees, self.units.up_axis))?;
            pieces.push(Piece::new(&name, solid, color));
            Built::Ok(())
        };
        let floor = [0.0, -TABLE_HEIGHT - WALL / 2.0, 0.0];
        add("floor".into(), [outside, WALL, outside], floor, 0.0, Some(floor_color))?;
        for side in (0..4).filter(|_| has_walls) {
            let center = [WALL / 2.0, WALL_HEIGHT / 2.0 - TABLE_HEIGHT, to_wall];
            let (size, color) = ([inside + WALL, WALL_HEIGHT, WALL], Some(Vec3::repeat(0.75)));
            add(format!("wall{side}"), size, center, 90.0 * f64::from(side), color)?;
        }
        if has_table {
            let top = [table_width, TOP, table_depth];
            add("table".into(), top, [0.0, -TOP / 2.0, 0.0], table_rotation, None)?;
            for (leg, [x, z]) in
                [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].iter().enumerate()
            {
                let center =
                    [0.42 * x * table_width, -(TABLE_HEIGHT + TOP) / 2.0, 0.42 * z * table_depth];
                add(
                    format!("leg{leg}"),
                    [LEG, TABLE_HEIGHT - TOP, LEG],
                    center,
                    table_rotation,
                    None,
                )?;
            }
        }
        Ok(pieces)
    }
}

/// A part at `center`, turned about the up axis.
fn moved(center: Vec3, degrees: f64, up: UpAxis) -> Trs {
    Trs { pose: pose(center, turn(up.index(), degrees.to_radians())), ..Trs::identity() }
}
