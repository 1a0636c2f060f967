//! UsdPhysics joints, each as six degrees of freedom of one frame within another.

use super::Reader;
use super::prim::Prim;
use crate::asset::NOT_SIMULATED;
use crate::asset::imported::{DegreeOfFreedom, Drive, Joint};
use crate::math::{Mat3, Mat4, Pose, Rotation, Vec3, pose, pose_of, rotation_of};

const AXES: [&str; 6] = ["transX", "transY", "transZ", "rotX", "rotY", "rotZ"];

/// A prim's pose with any mirroring taken out along the axis that was most likely mirrored.
fn unmirrored(mut world: Mat4) -> Pose {
    if world.determinant() < 0.0 {
        world.column_mut(world.diagonal().xyz().imin()).neg_mut();
    }
    pose_of(&world)
}

fn targets(joint: &Prim) -> [Option<String>; 2] {
    ["physics:body0", "physics:body1"].map(|name| joint.targets(name).into_iter().next())
}

/// The prims that a joint joins.
pub(super) fn ends<'a>(joint: &Prim<'a>) -> [Option<Prim<'a>>; 2] {
    targets(joint).map(|path| joint.other(&path?))
}

impl Reader<'_> {
    pub(super) fn add_joint(&mut self, prim: &Prim) {
        let targets = targets(prim);
        if let Some(missing) = targets.iter().flatten().find(|path| prim.other(path).is_none()) {
            return self.builder.omit(format!(
                "the joint `{}` {NOT_SIMULATED}: there is no `{missing}`",
                prim.path()
            ));
        }
        let (ends, kind) = (ends(prim), prim.kind());
        // The joint's own axis becomes X.
        let first = prim
            .text("physics:axis")
            .and_then(|axis| "XYZ".find(&axis))
            .filter(|_| kind != "PhysicsJoint")
            .unwrap_or(0);
        let to_axis =
            rotation_of(Mat3::from_columns(&[0, 1, 2].map(|at| Vec3::ith((first + at) % 3, 1.0))));
        let frames = [0, 1].map(|end| {
            let world = ends[end].as_ref().map_or(Mat4::identity(), Prim::world);
            let offset = prim.vector(&format!("physics:localPos{end}")).unwrap_or_default();
            let turn: Rotation =
                prim.rotation(&format!("physics:localRot{end}")).unwrap_or_default();
            pose(
                world.transform_point(&offset.into()).coords,
                unmirrored(world).rotation * turn * to_axis,
            )
        });
        let length = |name: &str| prim.number(name).filter(|value| *value >= 0.0);
        let bound = |name: &str| length(&format!("physics:{name}"));
        let limits = match kind.as_str() {
            "PhysicsDistanceJoint" => Some(["physics:minDistance", "physics:maxDistance"]),
            _ => prim
                .has("PhysicsLimitAPI:distance")
                .then_some(["limit:distance:physics:low", "limit:distance:physics:high"]),
        };
        let dofs = self.dofs(prim, &kind);
        let is_free = |dof: &DegreeOfFreedom| {
            dof.drive.is_none() && dof.range == Some([f64::NEG_INFINITY, f64::INFINITY])
        };
        if limits.is_some() && !dofs[..3].iter().all(is_free) {
            let path = prim.path();
            self.builder.omit(format!("the distance limit of `{path}` {NOT_SIMULATED}, since its axes have limits or drives too"));
        }
        let distance = limits.filter(|_| dofs[..3].iter().all(is_free));
        let distance = distance
            .map(|[low, high]| [length(low).unwrap_or(0.0), length(high).unwrap_or(f64::INFINITY)]);
        let joint = Joint {
            path: prim.path().to_owned(),
            bodies: ends.map(|end| self.body_of(&end?)),
            frames,
            dofs,
            distance,
            strength: ["breakForce", "breakTorque"]
                .map(|name| bound(name).unwrap_or(f64::INFINITY) * self.units.kilograms_per_unit),
            collides: prim.flag("physics:collisionEnabled").unwrap_or(false),
        };
        if prim.flag("physics:jointEnabled").unwrap_or(true) {
            let scene = &mut self.builder.scene;
            joint.bodies.iter().flatten().for_each(|&at| scene.bodies[at].is_joined = true);
            scene.joints.push(joint);
        }
    }

    fn dofs(&self, prim: &Prim, kind: &str) -> [DegreeOfFreedom; 6] {
        let range = |names: [String; 2]| {
            let [low, high] = [(0, f64::NEG_INFINITY), (1, f64::INFINITY)]
                .map(|(at, open)| prim.number(&names[at]).unwrap_or(open));
            // A low above the high locks the axis.
            (low < high || (low == high && low != 0.0)).then_some([low, high])
        };
        let limited = |drive: &str| DegreeOfFreedom {
            range: range(["physics:lowerLimit", "physics:upperLimit"].map(String::from)),
            drive: self.drive(prim, drive),
        };
        let within = |most: f64| DegreeOfFreedom { range: Some([-most, most]), drive: None };
        let cone = |name: &str| {
            within(prim.number(name).filter(|angle| *angle >= 0.0).unwrap_or(f64::INFINITY))
        };
        std::array::from_fn(|axis| match (kind, axis) {
            ("PhysicsJoint", _) => DegreeOfFreedom {
                range: range(
                    ["low", "high"].map(|end| format!("limit:{}:physics:{end}", AXES[axis])),
                ),
                drive: self.drive(prim, AXES[axis]),
            },
            ("PhysicsRevoluteJoint", 3) => limited("angular"),
            ("PhysicsPrismaticJoint", 0) => limited("linear"),
            ("PhysicsSphericalJoint", 3) | ("PhysicsDistanceJoint", _) => within(f64::INFINITY),
            // The first limit is on the swing towards Y, which is a turn about Z.
            ("PhysicsSphericalJoint", 5) => cone("physics:coneAngle0Limit"),
            ("PhysicsSphericalJoint", 4) => cone("physics:coneAngle1Limit"),
            _ => DegreeOfFreedom::default(),
        })
    }

    fn drive(&self, prim: &Prim, axis: &str) -> Option<Drive> {
        let name = |key: &str| format!("drive:{axis}:physics:{key}");
        let track = |key: &str| {
            self.sampled(prim, &name(key), |sample| {
                sample.array(&name(key)).map_or(0.0, |[value]| value)
            })
        };
        let is_acceleration = prim.text(&name("type")).as_deref() == Some("acceleration");
        let gain = |key: &str| {
            prim.number(&name(key)).unwrap_or(0.0).clamp(0.0, 1e15)
                * if is_acceleration { 1.0 } else { self.units.kilograms_per_unit }
        };
        // The engine would take a drive with no gains for a rigid one.
        let has_gains = || gain("stiffness") > 0.0 || gain("damping") > 0.0;
        (prim.has(&format!("PhysicsDriveAPI:{axis}")) && has_gains()).then(|| Drive {
            position: track("targetPosition"),
            velocity: track("targetVelocity"),
            stiffness: gain("stiffness"),
            damping: gain("damping"),
            max_force: prim.number(&name("maxForce")).unwrap_or(f64::INFINITY).max(0.0)
                * self.units.kilograms_per_unit,
            is_acceleration,
        })
    }
}
