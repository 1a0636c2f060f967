//! A running simulation, as a Rust program steps, reads and changes it.

use serde_json::Value;
use simkiln::Simulation;

use crate::harness::*;

const SCENE: &str = "
simulation_time: 1
block: {type: softbody, cells: 2, transform_operators: [{translate: [0, 0, 5]}]}
ball: {type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [{translate: [3, 0, 0]}]}";

fn with_simulation(text: &str, test: impl FnOnce(&mut Simulation)) {
    test(&mut load(text).variant(0).unwrap().start().unwrap());
}

fn run_until(simulation: &mut Simulation, time: f64) {
    while simulation.time() < time - 1e-9 {
        simulation.step().unwrap();
    }
}

#[test]
fn stepping_gives_what_a_bake_records() {
    let states = simulate(SCENE);
    with_simulation(SCENE, |simulation| {
        run_until(simulation, 1.0);
        assert_eq!(simulation.softbody_particles("block").unwrap(), 27);
        assert_near(
            states.points("soft/block/center", 30)[0],
            simulation.softbody_center("block").unwrap(),
            0.0,
        );
        assert_near(
            states.points("soft/block/position", 30)[7],
            simulation.softbody_position("block", 7).unwrap(),
            0.0,
        );
        assert_near(states.position("ball"), simulation.position("ball").unwrap(), 0.0);
        assert_eq!(
            simulation.softbody_volume("block").unwrap(),
            states.numbers("soft/block/volume")[30]
        );
        assert_within(simulation.softbody_rest_volume("block").unwrap(), 1.0, 1e-5);
    });
}

#[test]
fn a_pinned_particle_stays_until_it_is_let_go() {
    with_simulation(SCENE, |simulation| {
        run_until(simulation, 0.1);
        let held = simulation.softbody_position("block", 14).unwrap();
        simulation.pin_particle("block", 14).unwrap();
        run_until(simulation, 1.0);
        assert_eq!(simulation.softbody_position("block", 14).unwrap(), held);
        simulation.unpin_particle("block", 14).unwrap();
        run_until(simulation, 2.0);
        assert_within(held[2] - simulation.softbody_position("block", 14).unwrap()[2], 4.905, 0.01);
    });
}

#[test]
fn patching_a_material_keeps_the_state_and_setting_starts_anew() {
    with_simulation(&SCENE.replace("cells: 2", "cells: 2, pinned: 14"), |simulation| {
        run_until(simulation, 0.5);
        let stiff = simulation.softbody_center("block").unwrap();
        simulation.patch_softbody("block", "{edge_frequency: 3}").unwrap();
        assert_eq!(simulation.softbody_center("block").unwrap(), stiff);
        run_until(simulation, 1.5);
        assert!(simulation.softbody_center("block").unwrap()[2] < stiff[2] - 0.02);

        let table = simulation.get_softbody("block").unwrap();
        let keys: Value = serde_json::from_str(&table).unwrap();
        assert_eq!(
            [&keys["edge_frequency"], &keys["cells"], &keys["young_modulus"]],
            [3, 2, 10_000]
        );
        simulation.set_softbody("block", "kind: rope\nparticles: 3").unwrap();
        assert_eq!(simulation.softbody_position("block", 2).unwrap(), [0.0, -1.0, 5.0]);
        simulation.set_softbody("block", &table).unwrap();
        assert_eq!(
            serde_json::from_str::<Value>(&simulation.get_softbody("block").unwrap()).unwrap(),
            keys
        );
        assert_near(simulation.softbody_center("block").unwrap().into(), [0.0, 0.0, 5.0], 1e-6);
        run_until(simulation, 1.6);
    });
}

#[test]
fn a_mistake_is_an_error_that_changes_nothing() {
    with_simulation(SCENE, |simulation| {
        let table = simulation.get_softbody("block").unwrap();
        for (error, said) in [
            (simulation.pin_particle("block", 27).unwrap_err(), "has 27 particles"),
            (simulation.softbody_position("block", 99).unwrap_err(), "no particle 99"),
            (simulation.softbody_center("blok").unwrap_err(), "did you mean `block`"),
            (simulation.patch_softbody("block", "{mas: 2}").unwrap_err(), "did you mean `mass`"),
            (simulation.patch_softbody("block", "{cells: 1000}").unwrap_err(), "the limit is"),
            (simulation.set_softbody("block", "{mass: ").unwrap_err(), "cannot read the table"),
            (
                simulation.set_softbody("block", "{half_extents: 0.001}").unwrap_err(),
                "much smaller",
            ),
        ] {
            assert!(error.to_string().contains(said), "{error}");
        }
        assert_eq!(simulation.get_softbody("block").unwrap(), table);
    });
}

#[test]
fn a_patch_is_checked_against_the_rest_of_the_scene() {
    let rope = "rope: {type: softbody, kind: rope, attach: {to: block, particles: 0}}";
    with_simulation(&format!("{SCENE}\n{rope}"), |simulation| {
        for (table, said) in [
            ("{attach: {to: bal, particles: 0}}", "did you mean `ball`"),
            ("{attach: {to: block, particles: 0}}", "the body itself"),
            ("{spawn: 0.5}", "cannot be joined or attached"),
        ] {
            let error = simulation.patch_softbody("block", table).unwrap_err();
            assert!(error.to_string().contains(said), "{error}");
        }
        simulation.remove_softbody("rope").unwrap();
        let table = "{pinned: 14, attach: {to: ball, particles: 14}}";
        simulation.patch_softbody("block", table).unwrap();
        run_until(simulation, 1.0);
        assert!(simulation.position("ball").unwrap()[2] > -2.0, "it fell freely");
    });
}

#[test]
fn a_placed_body_is_built_again_where_it_was_placed() {
    let scene = "block: {type: softbody, cells: 2, placement: {region: [[5, 5, 5], [9, 9, 9]]}}";
    with_simulation(scene, |simulation| {
        let corner = simulation.softbody_position("block", 0).unwrap();
        run_until(simulation, 0.2);
        simulation.patch_softbody("block", "{cells: 3}").unwrap();
        assert_near(simulation.softbody_position("block", 0).unwrap().into(), corner, 1e-6);
    });
}

#[test]
fn a_removed_body_lets_go_of_what_it_held() {
    let scene = SCENE
        .replace("cells: 2", "cells: 2, pinned: 14, attach: {to: ball, particles: 12}")
        .replace("[3, 0, 0]", "[0, 0, 3], }, {scale: 0.1");
    with_simulation(&scene, |simulation| {
        run_until(simulation, 0.5);
        let held = simulation.position("ball").unwrap()[2];
        assert!(held > 2.9 && simulation.has_softbody("block"));
        simulation.remove_softbody("block").unwrap();
        run_until(simulation, 1.5);
        assert!(!simulation.has_softbody("block") && simulation.softbody_volume("block").is_err());
        assert_within(held - simulation.position("ball").unwrap()[2], 4.905, 0.02);
    });
}
