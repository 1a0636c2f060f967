//! `placement`, and the poses that take its place.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Mutable, Operator, Scene, Transform};
use crate::diag::Span;
use crate::math::{Pose, Vec3, quaternion, wxyz};
use crate::property::{
    Array, Flag, Length, Located, NonNegative, Positive, Real, Text, Units, Vector, keywords,
    properties,
};

keywords! {
    /// How a placed body is turned.
    pub enum PlacementRotation {
        Uniform = "uniform",
        Yaw = "yaw",
        Tangent = "tangent",
        Fixed = "none",
    }
}

properties! {
    /// Places a body at a random pose that is wholly inside a region and overlaps nothing, or
    /// places its copies along a curve. The body's own operators may rotate and scale it first, but
    /// may not translate it.
    pub struct Placement {
        /// The minimum and maximum corners of the region, as `[[x, y, z], [x, y, z]]`.
        region: Option<Located<Array<Length<Vector<Real>>, 2>>>;
        /// The points of a curve, in place of a `region`. The copies of an entry with `count` are
        /// placed along the curve in order, and are not tested for overlaps.
        #[since = 2]
        curve: Option<Located<Vec<Length<Vector<Real>>>>>;
        /// Whether the curve runs on from its last point to its first. By default it does not.
        #[since = 2]
        closed: Option<Located<Flag>>;
        /// Whether the curve is a spline through its points, which is the default. With `false`,
        /// straight lines join the points.
        #[since = 2]
        smooth: Option<Located<Flag>>;
        /// The distance along the curve from one copy to the next. By default the copies are spread
        /// evenly over the curve.
        #[since = 2]
        spacing: Option<Located<Length<Positive>>>;
        /// The rotation of each copy about its X axis relative to the previous copy, in degrees.
        /// Use 90 for a chain.
        #[since = 2]
        twist: Option<Located<Real>>;
        /// How the body is oriented. `uniform` is any random orientation, and `yaw` is a random
        /// rotation about the up axis. On a curve, `tangent` points the body's X axis along the
        /// curve, and `yaw` does the same but keeps the body upright. By default `yaw` with
        /// `rest_on`, and otherwise `tangent` on a curve and `uniform` in a region.
        rotation: Option<PlacementRotation>;
        /// The minimum distance to every other body, except the one that it rests on.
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
