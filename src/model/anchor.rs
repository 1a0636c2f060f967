//! The point of a body from which a force's operators start.

use rand::RngExt;

use super::{MatterId, Model};
use crate::math::{Vec3, place};
use crate::random::Generator;
use crate::scene::Anchor;

/// In the body's own frame.
pub(super) fn point(
    anchor: Anchor,
    body: MatterId,
    model: &Model,
    generator: impl FnOnce() -> Generator,
) -> Vec3 {
    match (anchor, body) {
        (Anchor::Origin, _) | (_, MatterId::Particles(_)) => Vec3::zeros(),
        (Anchor::CenterOfMass, MatterId::Body(at)) => model.bodies[at].inertia.center,
        (Anchor::CenterOfMass, MatterId::SoftBody(at)) => {
            let points = &model.soft_bodies[at].layout.lattice.surface.positions;
            points.iter().sum::<Vec3>() / points.len() as f64
        }
        (Anchor::Surface, MatterId::Body(at)) => {
            let mut triangles = Vec::new();
            for solid in model.bodies[at].solids() {
                for surface in solid.primitive.surfaces().iter() {
                    let corner = |at: u32| {
                        place(&solid.pose, solid.stretch * surface.positions[at as usize])
                    };
                    triangles.extend(surface.triangles.iter().map(|corners| corners.map(corner)));
                }
            }
            on_triangles(&triangles, &mut generator()).unwrap_or_default()
        }
        (Anchor::Surface, MatterId::SoftBody(at)) => {
            let (surface, generator) =
                (&model.soft_bodies[at].layout.lattice.surface, &mut generator());
            let faces = surface
                .faces
                .iter()
                .map(|face| face.corners.map(|at| surface.positions[at as usize]));
            // A rope has no faces.
            on_triangles(&Vec::from_iter(faces), generator).unwrap_or_else(|| {
                surface.positions
                    [generator.random_range(0..surface.positions.len() as u64) as usize]
            })
        }
    }
}

/// Evenly by area. `None` if there are none.
fn on_triangles(triangles: &[[Vec3; 3]], generator: &mut Generator) -> Option<Vec3> {
    let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(&(c - a)).norm();
    let [pick, depth, across]: [f64; 3] = std::array::from_fn(|_| generator.random());
    let mut left = pick * triangles.iter().map(area).sum::<f64>();
    let reached = triangles.iter().find(|triangle| {
        left -= area(triangle);
        left < 0.0
    });
    let [a, b, c] = reached.or(triangles.last())?;
    Some(a.lerp(&b.lerp(c, across), depth.sqrt()))
}
