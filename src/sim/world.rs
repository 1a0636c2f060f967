//! The engine's settings. Its defaults suit games; these are for results that can be measured.

use rapier3d::prelude::*;

use super::dispatcher::Dispatcher;
use super::gauge::{Gauge, thinnest_hull};
use crate::model::{Body, Contact, Model, SoftBody};
use crate::scene::Combine;

/// For so few, keeping their tree of boxes tight and tidy costs more than searching a loose one.
pub(super) const FEW_BODIES: usize = 32;

pub(super) fn new(model: &Model) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.narrow_phase = NarrowPhase::with_query_dispatcher(Dispatcher);
    if model.bodies.len() <= FEW_BODIES && model.soft_bodies.is_empty() {
        world.broad_phase =
            BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None);
    }
    let gauge = Gauge::for_model(model);
    world.gravity = gauge.inward(model.gravity);
    let parameters = &mut world.integration_parameters;
    parameters.length_unit = gauge.length(1.0);
    let detail = detail(model) as f32;
    // A finer step alone does not cut overlap; tighter tolerances and stiffer contacts do, cheaply.
    parameters.normalized_allowed_linear_error = 0.0005 * detail;
    parameters.contact_softness.natural_frequency *= 2.5;
    parameters.static_contact_softness.natural_frequency *= 2.5;
    parameters.normalized_contact_recycle_distance = 0.01 * detail;
    // Contacts foreseen from as far as a hull is thick hold it off its neighbours, and it never rests.
    parameters.normalized_prediction_distance *=
        thinnest_hull(model).map_or(1.0, share_of_ordinary) as f32;
    parameters.normalized_max_corrective_velocity = model.max_depenetration_velocity as f32;
    parameters.normalized_max_linear_velocity = f32::MAX / parameters.length_unit;
    if has_only_limited_sheets(model) {
        parameters.num_solver_iterations = 1;
    }
    world
}

/// Substeps and passes are what stiffens springs, and `max_stretch` does that for a sheet at less cost.
pub(super) fn has_only_limited_sheets(model: &Model) -> bool {
    let is_limited =
        |soft: &SoftBody| soft.properties.max_stretch > 0.0 && soft.layout.lattice.cells.is_empty();
    !model.soft_bodies.is_empty()
        && model.soft_bodies.iter().all(is_limited)
        && !model.bodies.iter().any(Body::is_dynamic)
}

/// Keeps a fast body from sinking through what it hits.
///
/// A contact is a damped spring, and a body at speed v sinks v / (2 ζ ω) into it: 7 cm at
/// 1000 m/s, however short the step. More damping stops it within a tenth of its thickness, and
/// leaves the stiffness that resting contacts depend on as it is.
pub(super) fn firm_up(world: &mut PhysicsWorld, thicknesses_per_second: f64) {
    let parameters = &mut world.integration_parameters;
    let usual = SpringCoefficients::<f32>::contact_defaults().damping_ratio;
    for spring in [&mut parameters.contact_softness, &mut parameters.static_contact_softness] {
        let needed = thicknesses_per_second as f32 / (0.1 * 2.0 * spring.angular_frequency());
        spring.damping_ratio = needed.clamp(usual, 1e4);
    }
}

/// 1 for a scene of bodies 20 cm thick or more, and less in proportion for smaller ones.
pub(super) fn detail(model: &Model) -> f64 {
    let movers = model.bodies.iter().filter(|body| body.is_dynamic());
    let soft = model.soft_bodies.iter().map(|soft| soft.layout.size().max());
    let thinnest = movers.map(|body| body.thickness()).chain(soft).fold(f64::INFINITY, f64::min);
    share_of_ordinary(thinnest)
}

fn share_of_ordinary(thickness: f64) -> f64 {
    (thickness / 0.2).clamp(0.02, 1.0)
}

/// A collider with a surface's friction, restitution and layers, and no mass.
pub(super) fn collider(shape: SharedShape, contact: &Contact, model: &Model) -> ColliderBuilder {
    let [on, meets] = contact.layers.map(Group::from_bits_retain);
    ColliderBuilder::new(shape)
        .density(0.0)
        .friction(contact.friction as f32)
        .restitution(contact.restitution as f32)
        .friction_combine_rule(rule(model.friction_combine))
        .restitution_combine_rule(rule(model.restitution_combine))
        .collision_groups(InteractionGroups::new(on, meets, InteractionTestMode::And))
}

pub(super) fn combined(combine: Combine, a: f64, b: f64) -> f64 {
    CoefficientCombineRule::combine(a as f32, b as f32, rule(combine), rule(combine)).into()
}

fn rule(combine: Combine) -> CoefficientCombineRule {
    match combine {
        Combine::Average => CoefficientCombineRule::Average,
        Combine::Multiply => CoefficientCombineRule::Multiply,
        Combine::Min => CoefficientCombineRule::Min,
        Combine::Max => CoefficientCombineRule::Max,
    }
}
