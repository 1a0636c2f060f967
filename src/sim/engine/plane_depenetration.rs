//! Lifts what starts cutting a level plane out on top of it.
//!
//! A plane collides as a thin slab, so that it can be a shelf, and the shortest way out of that may
//! be downward. So a body that starts cutting one meets a deep slab instead, until it is out.

use rapier3d::prelude::{ColliderHandle, PhysicsWorld};

use super::units::LengthScale;
use super::{Engine, bodies, filter};
use crate::math::{Bounds, Vec3};
use crate::mesh::{Collision, SHEET_THICKNESS};
use crate::model::{Body, MatterId, Model, Role};

#[derive(Default)]
pub(super) struct FloorDepenetration(Vec<FloorWithDeepSlab>);

struct FloorWithDeepSlab {
    body: usize,
    bounds: Bounds,
    thin: ColliderHandle,
    deep: ColliderHandle,
    /// Those that are not out yet, and all their colliders in order.
    sunk: Vec<MatterId>,
    colliders: Vec<(u32, u32)>,
}

impl FloorDepenetration {
    pub fn allows(&self, ends: [ColliderHandle; 2]) -> bool {
        self.0.iter().all(|plane| {
            let is_inside_plane = || {
                ends.iter().any(|end| plane.colliders.binary_search(&end.into_raw_parts()).is_ok())
            };
            match (ends.contains(&plane.thin), ends.contains(&plane.deep)) {
                (true, _) => !is_inside_plane(),
                (_, true) => is_inside_plane(),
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
                let (body, rigid) = (self.definition(at), &self.bodies[at]);
                (rigid.is_present && body.is_dynamic())
                    .then(|| body.bounds(&rigid.state.pose(body)))
            }
            MatterId::SoftBody(at) => {
                let soft = self.soft_body(at);
                soft.is_present().then(|| Bounds::around(soft.positions()))
            }
            MatterId::Particles(_) => None,
        }
    }

    pub(super) fn thicken_planes(&mut self) {
        let (model, up) = (self.model, self.model.up.index());
        let is_ground =
            |&at: &usize| self.bodies[at].is_present && is_level_sheet(&model.bodies[at], model);
        let sheets: Vec<usize> = (0..model.bodies.len()).filter(is_ground).collect();
        let owners = MatterId::bodies(model).filter(|_| !sheets.is_empty());
        let movers: Vec<_> =
            owners.filter_map(|owner| Some((owner, self.mover_bounds(owner)?))).collect();
        for at in sheets {
            let (sheet, handle) = (&model.bodies[at], self.bodies[at].handle);
            let bounds = sheet.bounds(&sheet.pose);
            let cuts = |(_, mover): &&(MatterId, Bounds)| {
                mover.max[up] >= bounds.max[up] - 1e-9 && is_below(mover, &bounds, model)
            };
            // A slab for each size of body, so that none depends on how large another is.
            let depth = |mover: &Bounds| (2.0 * mover.size().norm()).max(1.0).log2().ceil() as i32;
            let mut depths: Vec<i32> =
                movers.iter().filter(cuts).map(|mover| depth(&mover.1)).collect();
            depths.sort_unstable();
            depths.dedup();
            for doublings in depths {
                let deep = Collision::of(sheet.solids(), 2_f64.powi(doublings)).and_then(|deep| {
                    bodies::collider((at, sheet), &deep, model, LengthScale::of(&self.world))
                });
                let (Some(thin), Some(deep)) = (self.bodies[at].collider, deep) else { continue };
                let deep = self.world.insert_collider(deep, Some(handle));
                filter::enable(&mut self.world, [deep]);
                let sunk = movers.iter().filter(cuts).filter(|mover| depth(&mover.1) == doublings);
                let sunk = sunk.map(|mover| mover.0).collect();
                self.thickened_planes.0.push(FloorWithDeepSlab {
                    body: at,
                    bounds,
                    thin,
                    deep,
                    sunk,
                    colliders: Vec::new(),
                });
            }
        }
        self.restore_thin_planes();
    }

    /// Whether something started cutting the plane `body`, and is not out yet.
    pub fn is_sunk_in(&self, owner: MatterId, body: usize) -> bool {
        self.thickened_planes
            .0
            .iter()
            .any(|plane| plane.body == body && plane.sunk.contains(&owner))
    }

    /// Gives the thin slab back to those that are out.
    pub(super) fn restore_thin_planes(&mut self) {
        let mut thickened_planes = std::mem::take(&mut self.thickened_planes.0);
        for plane in &mut thickened_planes {
            let is_inside_plane = |bounds: Bounds| is_below(&bounds, &plane.bounds, self.model);
            plane.sunk.retain(|&owner| self.mover_bounds(owner).is_some_and(is_inside_plane));
            let colliders = plane.sunk.iter().flat_map(|&owner| self.colliders_of(owner));
            let colliders: Vec<ColliderHandle> = colliders.collect();
            plane.colliders = colliders.iter().map(|handle| handle.into_raw_parts()).collect();
            plane.colliders.sort_unstable();
            filter::enable(&mut self.world, colliders);
        }
        for FloorWithDeepSlab { deep, .. } in
            thickened_planes.extract_if(.., |plane| plane.sunk.is_empty())
        {
            let PhysicsWorld { colliders, islands, bodies, soft_bodies, .. } = &mut self.world;
            colliders.remove(deep, islands, bodies, soft_bodies, false);
        }
        self.thickened_planes.0 = thickened_planes;
    }

    fn colliders_of(&self, owner: MatterId) -> Vec<ColliderHandle> {
        match owner {
            MatterId::Body(at) => self.bodies[at].collider.into_iter().collect(),
            MatterId::SoftBody(at) => self.soft.list[at].colliders(&self.world),
            MatterId::Particles(_) => Vec::new(),
        }
    }
}
