//! The subtypes of geometry.

use super::Placing;
use crate::property::{
    Color, Dictionary, Flag, Fraction, Length, Located, NonNegative, OneOrMany, Positive, Real,
    Spread, Text, Whole, properties, tagged,
};

tagged! {
    /// The shape of a geometry. A basic one is centred on the origin, its axis along the up axis.
    pub enum Shape by "subtype" {
        Cube(Cube) = "cube",
        Sphere(Sphere) = "sphere",
        Cylinder(Cylinder) = "cylinder",
        Cone(Cone) = "cone",
        Capsule(Capsule) = "capsule",
        Plane(Plane) = "plane",
        Disk(Disk) = "disk",
        Torus(Torus) = "torus",
        Bottle(Bottle) = "bottle",
        Mesh(MeshFile) = "mesh",
        Compound(Compound) = "compound",
        Pyramid(Pyramid) = "pyramid",
        Room(Room) = "room",
    }
}

tagged! {
    /// The shape of one part of a compound.
    pub enum BasicShape by "subtype" {
        Cube(Cube) = "cube",
        Sphere(Sphere) = "sphere",
        Cylinder(Cylinder) = "cylinder",
        Cone(Cone) = "cone",
        Capsule(Capsule) = "capsule",
        Plane(Plane) = "plane",
        Disk(Disk) = "disk",
        Torus(Torus) = "torus",
        Bottle(Bottle) = "bottle",
    }
}

properties! {
    /// A box.
    pub struct Cube {
        /// The length of its edges: one for all, or three.
        size: Length<Spread<Positive>> = 1;
    }
}

properties! {
    /// A ball.
    pub struct Sphere {
        /// Its radius.
        radius: Length<Positive> = 0.5;
    }
}

properties! {
    /// A cylinder that stands along the up axis.
    pub struct Cylinder {
        /// Its radius.
        radius: Length<Positive> = 0.5;
        /// Its height.
        height: Length<Positive> = 1;
    }
}

properties! {
    /// A cone with its tip up, and its origin at half its height.
    pub struct Cone {
        /// The radius of its base.
        radius: Length<Positive> = 0.5;
        /// Its height.
        height: Length<Positive> = 1;
    }
}

properties! {
    /// A cylinder with round caps.
    pub struct Capsule {
        /// Its radius.
        radius: Length<Positive> = 0.5;
        /// Its height without the caps.
        height: Length<NonNegative> = 1;
    }
}

properties! {
    /// A finite rectangle that faces up, with its surface at height 0.
    pub struct Plane {
        /// The length of its sides: one number for both, or two. If you give three, the one along
        /// the up axis is ignored.
        size: Located<OneOrMany<Length<NonNegative>>> = 1;
    }
}

properties! {
    /// A circle that faces up, with its surface at height 0.
    pub struct Disk {
        /// Its radius.
        radius: Length<Positive> = 0.5;
    }
}

properties! {
    /// A horizontal ring. Other bodies can pass through its hole.
    pub struct Torus {
        /// The distance from its centre to the middle of the tube.
        radius: Length<Positive> = 0.5;
        /// The radius of the tube. By default half of `radius`.
        tube_radius: Option<Located<Length<Positive>>>;
    }
}

properties! {
    /// A bottle 1.6 m tall and 0.4 m wide. Size it with a `scale` operator.
    pub struct Bottle {
        /// How round its heel is.
        base_effector: Fraction = 0.5;
        /// How wide its neck is.
        neck_effector: Fraction = 0.25;
        /// How long and gentle its shoulder is.
        horizontal_effector: Fraction = 0.5;
        /// How high its shoulder stands.
        vertical_effector: Fraction = 0.5;
    }
}

properties! {
    /// A mesh from a file, with its materials. It keeps the file's origin and first pose.
    pub struct MeshFile {
        /// A glTF, GLB, OBJ, STL, PLY or USD file. The unit and up axis of a glTF or USD file are
        /// converted to the scene's. Other formats are not converted, and neither is any mesh in an
        /// IRO file.
        path | usd_path: Located<Text>;
        /// Scales it so that its longest side has this length.
        fit: Option<Length<Positive>>;
    }
}

properties! {
    /// One part of a compound, placed in the body's frame.
    pub struct Part with (shape: BasicShape, placing: Placing) {
        /// Its colour. By default that of the compound.
        color: Option<Color>;
    }
}

properties! {
    /// One body made of several basic shapes. Where they overlap, the mass counts twice.
    pub struct Compound {
        /// The parts, by name.
        parts: Located<Dictionary<Part>>;
    }
}

properties! {
    /// The size and colour of one box of a pyramid.
    pub struct PyramidBox {
        /// The length of its edges. By default the pyramid's `box_size`.
        box_size: Option<Length<Spread<Positive>>>;
        /// Its colour. By default that of the pyramid.
        color: Option<Color>;
    }
}

properties! {
    /// A triangular wall of separate boxes along X, standing on height 0. They are named
    /// `NAME_0` onward from the bottom row, and each has the pyramid's physical keys.
    pub struct Pyramid {
        /// How many boxes are in the bottom row.
        pyramid_size: Whole<1, 200>;
        /// The length of a box's edges. A random draw here, or in `color`, is sampled separately
        /// for each box.
        box_size: Length<Spread<Positive>> = 0.25;
        /// The gap between neighbours in a row.
        offset: Length<NonNegative> = 0, iro 0.01;
        /// How far along Y the wall is moved.
        y_position: Length<Real> = 0;
        /// The size and colour of each box, in order. `simkiln resolve` writes the sampled values
        /// here.
        boxes: Located<Vec<PyramidBox>> = [];
    }
}

properties! {
    /// A floor, four walls and a table whose top is at height 0. It is always static. The floor
    /// lies 0.75 m below, and the walls are 3 m tall.
    pub struct Room {
        /// The table's length along X.
        table_width: Length<Positive> = 2, iro 5;
        /// The table's length along the other horizontal axis.
        table_depth: Length<Positive> = 1.2, iro 5;
        /// Whether there is a table.
        has_table: Flag = true;
        /// Whether there are walls.
        has_walls: Flag = true;
        /// The table's rotation about the up axis, in degrees.
        table_rotation: Real = 0;
        /// The colour of the floor. The key `color` sets the colour of the table.
        floor_color: Color = [0.3, 0.3, 0.32];
        /// Scales the width of the room. At 1 the width is three times the table's diagonal.
        zoom: Positive = 1, iro 0.5;
    }
}

impl Shape {
    /// `None` for a mesh, and for the shapes that are made of several others.
    pub fn basic(&self) -> Option<BasicShape> {
        Some(match self {
            Shape::Cube(shape) => BasicShape::Cube(shape.clone()),
            Shape::Sphere(shape) => BasicShape::Sphere(shape.clone()),
            Shape::Cylinder(shape) => BasicShape::Cylinder(shape.clone()),
            Shape::Cone(shape) => BasicShape::Cone(shape.clone()),
            Shape::Capsule(shape) => BasicShape::Capsule(shape.clone()),
            Shape::Plane(shape) => BasicShape::Plane(shape.clone()),
            Shape::Disk(shape) => BasicShape::Disk(shape.clone()),
            Shape::Torus(shape) => BasicShape::Torus(shape.clone()),
            Shape::Bottle(shape) => BasicShape::Bottle(shape.clone()),
            Shape::Mesh(_) | Shape::Compound(_) | Shape::Pyramid(_) | Shape::Room(_) => {
                return None;
            }
        })
    }
}
