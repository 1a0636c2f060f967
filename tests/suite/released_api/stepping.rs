//! The released methods of a running simulation.

use serde_json::Value;
use simkiln::Simulation;

use crate::harness::{assert_near, assert_within, load};

const SCENE: &str = "
steps_per_second: 120
block: {type: softbody, cells: 2, transform_operators: [translate: [0, 0, 5]]}
ball: {type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: [3, 0, 0]]}";

fn run_a_second(simulation: &mut Simulation) {
    (0..120).for_each(|_| simulation.step().unwrap());
}

#[test]
fn a_simulation_is_stepped_read_and_pinned() {
    let scene = load(SCENE);
    let variant = scene.variant(0).unwrap();
    let mut simulation = variant.start().unwrap();
    assert_eq!(simulation.time(), 0.0);
    assert_eq!(simulation.softbody_particles("block").unwrap(), 27);
    assert_near(simulation.softbody_center("block").unwrap().into(), [0.0, 0.0, 5.0], 1e-6);
    assert_within(simulation.softbody_volume("block").unwrap(), 1.0, 1e-5);

    let held = simulation.softbody_position("block", 14).unwrap();
    simulation.pin_particle("block", 14).unwrap();
    run_a_second(&mut simulation);
    assert_within(simulation.time(), 1.0, 1e-12);
    assert_near(simulation.position("ball").unwrap().into(), [3.0, 0.0, -4.905], 0.005);
    assert_eq!(simulation.softbody_position("block", 14).unwrap(), held);
    assert_within(simulation.softbody_rest_volume("block").unwrap(), 1.0, 1e-5);

    simulation.unpin_particle("block", 14).unwrap();
    run_a_second(&mut simulation);
    assert_within(held[2] - simulation.softbody_position("block", 14).unwrap()[2], 4.905, 0.01);
    assert!(simulation.position("bal").unwrap_err().to_string().contains("`ball`"));
}

#[test]
fn a_soft_body_is_patched_removed_and_set() {
    let scene = load(SCENE);
    let variant = scene.variant(0).unwrap();
    let mut simulation = variant.start().unwrap();
    run_a_second(&mut simulation);
    let center = simulation.softbody_center("block").unwrap();
    simulation.patch_softbody("block", "{edge_frequency: 3}").unwrap();
    assert_eq!(simulation.softbody_center("block").unwrap(), center);
    let table: Value = serde_json::from_str(&simulation.get_softbody("block").unwrap()).unwrap();
    assert_eq!([&table["edge_frequency"], &table["cells"]], [3, 2]);

    assert!(simulation.has_softbody("block") && !simulation.has_softbody("ball"));
    simulation.remove_softbody("block").unwrap();
    assert!(!simulation.has_softbody("block") && simulation.get_softbody("block").is_err());

    simulation.set_softbody("block", r#"{"kind": "rope", "particles": 3}"#).unwrap();
    assert_eq!(simulation.softbody_position("block", 2).unwrap(), [0.0, -1.0, 5.0]);
}
