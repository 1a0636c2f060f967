//! `placement`, and the poses that take its place.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Mutable, Operator, Scene, Transform};
use crate::diag::Span;
use crate::math::{Pose, Vec3, quaternion, wxyz};
use crate::property::{
    Array, Length, Located, NonNegative, Real, Text, Units, Vector, keywords, properties,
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

/// The pose of each placed mutable, by its name.
pub type Poses = HashMap<Arc<str>, PlacedPose>;

/// A pose as the numbers of a `translate` and an `orient`. The bake and the resolved scene both
/// start from these, so they round alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedPose {
    /// In scene units.
    pub translate: Vec3,
    /// Written w, x, y, z.
    pub orient: [f64; 4],
}

impl PlacedPose {
    pub fn new(pose: &Pose, units: &Units) -> PlacedPose {
        let translate = pose.translation.vector / units.meters_per_unit;
        PlacedPose { translate, orient: wxyz(&pose.rotation) }
    }

    pub fn pose(&self, units: &Units) -> Pose {
        crate::math::pose(self.translate * units.meters_per_unit, quaternion(self.orient))
    }

    fn operators(&self, units: &Units, span: Span) -> [Operator; 2] {
        [
            ("translate", Transform::Translate(self.translate * units.meters_per_unit)),
            ("orient", Transform::Orient(quaternion(self.orient))),
        ]
        .map(|(base, transform)| Operator { name: base.into(), base, span, transform })
    }
}

impl Scene {
    /// The scene with each `placement` replaced by its pose, outside the mutable's own operators.
    pub fn with_poses(mut self, poses: &Poses) -> Scene {
        for named in &mut self.mutables {
            let (placement, placing) = match &mut named.mutable {
                Mutable::Geometry(geometry) => {
                    let properties = &mut geometry.body;
                    (&mut properties.placement, &mut properties.placing)
                }
                Mutable::SoftBody(soft) => (&mut soft.placement, &mut soft.placing),
                _ => continue,
            };
            if let Some(pose) = poses.get(&named.name)
                && let Some(placement) = placement.take()
            {
                let operators = pose.operators(&self.units, placement.origin.span);
                placing.transform_operators.splice(..0, operators);
            }
        }
        self
    }
}
