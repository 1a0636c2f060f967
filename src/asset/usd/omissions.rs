//! What a prim has that changes motion or looks, and that nothing reads.

use super::prim::Prim;

/// The types that are drawn in USD, and not here.
const UNDRAWN: [&str; 7] =
    ["Points", "BasisCurves", "NurbsCurves", "HermiteCurves", "NurbsPatch", "TetMesh", "Volume"];
const OF_MASS_API: [&str; 4] =
    ["physics:mass", "physics:density", "physics:centerOfMass", "physics:diagonalInertia"];

pub(super) fn note(prim: &Prim) {
    let kind = prim.kind();
    let is_set = |name: &str| prim.number(name).is_some_and(|value| value != 0.0);
    if UNDRAWN.contains(&kind.as_str()) {
        prim.omit(format!("its `{kind}` prims are left out"));
    }
    if kind.trim_end_matches("_1").ends_with("Light") || prim.has("MeshLightAPI") {
        prim.omit("its lights are left out");
    }
    if kind.ends_with("_1") && prim.number("radiusTop") != prim.number("radiusBottom") {
        prim.omit("a shape with two radii has their mean at both ends");
    }
    let scheme = || prim.text("subdivisionScheme");
    if kind == "Mesh" && matches!(scheme().as_deref(), Some("catmullClark" | "loop")) {
        prim.omit("a subdivision surface is used as its control mesh");
    }
    if kind == "Camera" {
        let unread = ["horizontalApertureOffset", "verticalApertureOffset", "fStop"];
        for name in unread.into_iter().filter(|name| is_set(name)) {
            prim.omit_from_stage(format_args!("a camera's `{name}`"));
        }
    }
    let is_body = prim.has("PhysicsRigidBodyAPI");
    if is_body && is_set("physics:startsAsleep") {
        prim.omit_from_stage("`startsAsleep`");
    }
    if (is_body || prim.has("PhysicsCollisionAPI")) && !prim.has("PhysicsMassAPI") {
        for name in OF_MASS_API.into_iter().filter(|name| prim.numbers(name).is_some()) {
            prim.omit_from_stage(format_args!("`{name}` on a prim without `PhysicsMassAPI`"));
        }
    }
}
