//! How often soft surfaces cross, and how deep they are in rigid bodies, in one frame.

use super::box_tree::SimdBox;
use super::crossings::{Posed, crossings};
use super::exchange::to_glams;
use super::member::Member;
use super::obstacle::Frame;
use super::surface::Surface;
use crate::recording::Quality;
use crate::sim::collision::nearest::to_shape;
use crate::sim::engine::Engine;
use crate::sim::shapes::{CollisionShapes, to_glam};

pub(super) fn measure(
    members: &mut [Option<Member>],
    shapes: &CollisionShapes,
    engine: &Engine,
    quality: &mut Quality,
) {
    let read = |at: usize| match engine.soft_body(at).colliding_skin() {
        Some((vertices, triangles)) => {
            let vertices = to_glams(&vertices);
            (Some(Surface::new(&triangles, &[], &vertices)), vertices)
        }
        None => (None, to_glams(&engine.soft_body(at).positions())),
    };
    let mut outsides: Vec<_> = (0..members.len()).map(read).collect();
    let all = members.iter_mut().zip(&mut outsides).enumerate();
    let posed = all.filter_map(|(at, (member, (skin, positions)))| {
        let member = member.as_mut().filter(|_| engine.soft_body(at).is_present())?;
        let (is_skin, surface) = (skin.is_some(), skin.as_mut().unwrap_or(&mut member.surface));
        Some(Posed { is_skin, ..Posed::new(at, surface, positions, engine) })
    });
    let posed: Vec<Posed> = posed.collect();
    let (mut total, mut most) = (0, (0, [0; 2]));
    for (index, one) in posed.iter().enumerate() {
        for other in posed[index..].iter().filter(|other| other.bounds.meets(&one.bounds)) {
            if [one, other].iter().all(|posed| posed.soft.body().character.is_some()) {
                continue;
            }
            if one.at == other.at || one.soft.body().contact.meets(&other.soft.body().contact) {
                let count = crossings([one, other], engine);
                total += count;
                most = if count > most.0 { (count, [one.at, other.at]) } else { most };
            }
        }
        measure_depth(one, shapes, engine, quality);
    }
    if total > quality.crossings {
        let names = most.1.map(|at| engine.soft_body(at).body().name.to_string());
        (quality.crossings, quality.crossing) = (total, Some(names));
    }
}

fn measure_depth(posed: &Posed, shapes: &CollisionShapes, engine: &Engine, quality: &mut Quality) {
    let body = posed.soft.body();
    // A rope is drawn around its particles.
    let radius = if body.layout.lattice.is_rope() { body.layout.particle_radius } else { 0.0 };
    for (at, rigid) in engine.present_bodies() {
        let is_near = shapes
            .bounds(at, &rigid.state)
            .is_some_and(|bounds| bounds.grown(radius).meets(&posed.bounds));
        // Only its animation can keep a character out of the floor.
        let can_give = body.character.is_none() || rigid.mass.inverse_mass > 0.0;
        if !is_near || !can_give || !body.contact.meets(&engine.model.bodies[at].contact) {
            continue;
        }
        let frame = Frame::of(&rigid.state);
        let corners =
            posed.bounds.grown(radius).corners().map(|corner| frame.local(to_glam(corner)));
        let region =
            corners.map(|corner| SimdBox::new(corner, corner)).into_iter().reduce(SimdBox::union);
        shapes.for_each_piece(at, &region.expect("a box has corners").to_aabb(), |piece| {
            let shape = piece.shape;
            let [min, max] = shape.corners(&frame.to_affine());
            posed.surface.for_each_in(SimdBox::new(min - radius, max + radius), |index| {
                let facet = posed.surface.facets[index as usize];
                let points = facet.corners.map(|at| frame.local(posed.positions[at as usize]));
                let depth = radius
                    - to_shape(&points[..2 + usize::from(facet.is_triangle())], &shape, None)
                        .distance;
                if depth > quality.max_soft_depth {
                    let names =
                        [&body.name, &engine.model.bodies[at].name].map(|name| name.to_string());
                    (quality.max_soft_depth, quality.sunk) = (depth, Some(names));
                }
            });
        });
    }
}
