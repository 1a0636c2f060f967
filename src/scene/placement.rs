//! `placement`.

use crate::property::{
    Array, Length, Located, NonNegative, Real, Text, Vector, keywords, properties,
};

keywords! {
    /// How a placed body is turned.
    pub enum PlacementRotation {
        Uniform = "uniform",
        Yaw = "yaw",
        Fixed = "none",
    }
}

properties! {
    /// A random pose, wholly inside a region, that overlaps nothing. The body's own operators may
    /// turn and scale it first, but not move it.
    pub struct Placement {
        /// The least and the greatest corner of the region, as `[[x, y, z], [x, y, z]]`.
        region: Located<Array<Length<Vector<Real>>, 2>>;
        /// How it is turned. `uniform` is any way, `yaw` only about the up axis. By default `yaw`
        /// with `rest_on`, else `uniform`.
        rotation: Option<PlacementRotation>;
        /// The least distance to anything else, but for what it rests on.
        gap: Length<NonNegative> = 0;
        /// The geometry or cloth that it is set down on.
        rest_on: Option<Located<Text>>;
    }
}
