//! Lifts what starts cutting a level plane out on top of it.
//!
//! A plane collides as a thin slab, so that it can be a shelf, and the shortest way out of that may
//! be downward. So a body that starts cutting one meets a deep slab instead, until it is out.

use rapier3d::prelude::{ColliderHandle, PhysicsWorld};

use super::units::LengthScale;
use super::{Engine, bodies, filter};
use crate::math::{Bounds, Vec3};
use crate::mesh::{Collision, SHEET_THICKNESS};
use crate::model::MatterId;
use crate::model::{Body, Model, Role};

#[derive(Default)]
pub(super) struct Grounds(Vec<Ground>);

struct Ground {
    bounds: Bounds,
    thin: ColliderHandle,
    deep: ColliderHandle,
    /// Those that are not out yet, and all their colliders in order.
    sunk: Vec<MatterId>,
    colliders: Vec<(u32, u32)>,
}

impl Grounds {
    pub fn allows(&self, ends: [ColliderHandle; 2]) -> bool {
        self.0.iter().all(|ground| {
            let is_sunk = || {
                ends.iter().any(|end| ground.colliders.binary_search(&end.into_raw_parts()).is_ok())
            };
            match (ends.contains(&ground.thin), ends.contains(&ground.deep)) {
                (true, _) => !is_sunk(),
                (_, true) => is_sunk(),
                _ => true,
            }
        })
    }
}

fn is_level_sheet(body: &Body, model: &Model) -> bool {
    let (Role::Static, [part]) = (body.role, &body.parts[..]) else { return false };
    let normal = body.pose.rotation * (part.solid.pose.rotation * Vec3::y());
    part.solid.primitive.is_flat() && normal.dot(&model.up.vector()) > 1.0 - 1e-9
}

/// Whether something stands over a sheet and reaches below the middle of its slab.
fn is_below(bounds: &Bounds, sheet: &Bounds, model: &Model) -> bool {
    let (up, center) = (model.up.index(), bounds.center());
    let is_over = |axis: usize| (sheet.min[axis]..=sheet.max[axis]).contains(&center[axis]);
    bounds.min[up] < sheet.max[up] - SHEET_THICKNESS / 2.0
        && model.up.level().into_iter().all(is_over)
}

impl Engine<'_> {
    /// `None` for what is not there, or cannot move.
    fn mover_bounds(&self, owner: MatterId) -> Option<Bounds> {
        match owner {
            MatterId::Body(at) => {
                let (body, own) = (&self.model.bodies[at], &self.bodies[at]);
                (own.is_present && body.is_dynamic()).then(|| body.bounds(&own.state.pose(body)))
            }
            MatterId::SoftBody(at) => {
                let soft = self.soft_body(at);
                soft.is_present().then(|| Bounds::around(soft.positions()))
            }
            MatterId::Particles(_) => None,
        }
    }

    pub(super) fn deepen_grounds(&mut self) {
        let (model, up) = (self.model, self.model.up.index());
        let is_ground =
            |&at: &usize| self.bodies[at].is_present && is_level_sheet(&model.bodies[at], model);
        let sheets: Vec<usize> = (0..model.bodies.len()).filter(is_ground).collect();
        let owners = MatterId::bodies(model).filter(|_| !sheets.is_empty());
        let movers: Vec<_> =
            owners.filter_map(|own| Some((own, self.mover_bounds(own)?))).collect();
        for at in sheets {
            let (sheet, handle) = (&model.bodies[at], self.bodies[at].handle);
            let bounds = sheet.bounds(&sheet.pose);
            let cuts = |(_, own): &&(MatterId, Bounds)| {
                own.max[up] >= bounds.max[up] - 1e-9 && is_below(own, &bounds, model)
            };
            // A slab for each size of body, so that none depends on how large another is.
            let depth = |own: &Bounds| (2.0 * own.size().norm()).max(1.0).log2().ceil() as i32;
            let mut depths: Vec<i32> =
                movers.iter().filter(cuts).map(|own| depth(&own.1)).collect();
            depths.sort_unstable();
            depths.dedup();
            for doublings in depths {
                let deep = Collision::of(sheet.solids(), 2_f64.powi(doublings)).and_then(|deep| {
                    bodies::collider(at, &deep, model, LengthScale::of(&self.world))
                });
                let (Some(thin), Some(deep)) = (self.bodies[at].collider, deep) else { continue };
                let deep = self.world.insert_collider(deep, Some(handle));
                filter::enable(&mut self.world, [deep]);
                let sunk = movers.iter().filter(cuts).filter(|own| depth(&own.1) == doublings);
                let sunk = sunk.map(|own| own.0).collect();
                self.grounds.0.push(Ground { bounds, thin, deep, sunk, colliders: Vec::new() });
            }
        }
        self.release_grounds();
    }

    /// Gives the thin slab back to those that are out.
    pub(super) fn release_grounds(&mut self) {
        let mut grounds = std::mem::take(&mut self.grounds.0);
        for ground in &mut grounds {
            let is_sunk = |own: Bounds| is_below(&own, &ground.bounds, self.model);
            ground.sunk.retain(|&owner| self.mover_bounds(owner).is_some_and(is_sunk));
            let colliders = ground.sunk.iter().flat_map(|&owner| self.colliders_of(owner));
            let colliders: Vec<ColliderHandle> = colliders.collect();
            ground.colliders = colliders.iter().map(|own| own.into_raw_parts()).collect();
            ground.colliders.sort_unstable();
            filter::enable(&mut self.world, colliders);
        }
        for Ground { deep, .. } in grounds.extract_if(.., |ground| ground.sunk.is_empty()) {
            let PhysicsWorld { colliders, islands, bodies, soft_bodies, .. } = &mut self.world;
            colliders.remove(deep, islands, bodies, soft_bodies, false);
        }
        self.grounds.0 = grounds;
    }

    fn colliders_of(&self, owner: MatterId) -> Vec<ColliderHandle> {
        match owner {
            MatterId::Body(at) => self.bodies[at].collider.into_iter().collect(),
            MatterId::SoftBody(at) => self.soft.list[at].colliders(&self.world),
            MatterId::Particles(_) => Vec::new(),
        }
    }
}
