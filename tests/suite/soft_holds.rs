//! What holds and limits a soft body: pins, attachments, tracks and `max_stretch`.

use crate::harness::*;

fn particle(states: &States, name: &str, index: usize, frame: usize) -> Vec3 {
    states.points(&format!("soft/{name}/position"), frame)[index]
}

#[test]
fn regions_pin_in_the_bodys_own_frame_and_units() {
    let states = simulate(
        "
        simulation_time: 0
        meters_per_unit: 0.01
        sheet:
          {type: softbody, kind: cloth, size: [100, 0, 100], pinned: -1,
           pin_region: [[[-50, 0, -50], [-50, 0, 0]], [[0, -1, 50], [1, 1, 50]]],
           transform_operators: [{translate: [900, 0, 0]}, {rotateZ: 40}, {scale: 3}]}",
    );
    let pinned = states.numbers("soft/sheet/pinned");
    assert_eq!((0..25).filter(|&at| pinned[at] == 1.0).collect::<Vec<_>>(), [0, 1, 2, 14, 24]);
}

#[test]
fn operators_carry_the_pins_and_a_track_lets_go_and_takes_hold() {
    let states = simulate(
        "
        simulation_time: 2
        rope:
          type: softbody
          preset: rope
          particles: 5
          a: [1, 0, 0]
          b: [1, 0, -1]
          pinned: 0
          animation:
            rotateZ: {keyframes: [{time: 0, value: 0}, {time: 1, value: 90}]}
            pinned: {keyframes: [{time: 0, value: true}, {time: 1.2, value: false}, {time: 1.5, value: [2]}]}",
    );
    assert_near(particle(&states, "rope", 0, 15), [0.5f64.sqrt(), 0.5f64.sqrt(), 0.0], 1e-5);
    assert_near(particle(&states, "rope", 0, 36), [0.0, 1.0, 0.0], 1e-5);
    assert!(particle(&states, "rope", 0, 45).z < -0.3);
    assert_near(particle(&states, "rope", 2, 60), particle(&states, "rope", 2, 45).into(), 1e-5);
}

#[test]
fn a_weight_on_a_rope_swings_with_a_pendulums_period_whatever_it_weighs() {
    for mass in [1, 100] {
        let states = simulate(&format!(
            "
            simulation_time: 2.1
            fps: 120
            rope: {{type: softbody, preset: rope, linear_damping: 0, b: [0.1, 0, -0.995], pinned: 0, mask: [3], attach: {{to: ball, particles: -1}}}}
            ball: {{type: geometry, subtype: sphere, radius: 0.02, physics: rigidbody, mass: {mass}, transform_operators: [{{translate: [0.1, 0, -0.995]}}]}}"
        ));
        // The rope's own vibration blurs the turning points, so the swing is timed at its middle.
        let x = |frame: usize| states.position_at("ball", frame).x;
        let crossings: Vec<f64> = (0..states.last)
            .filter(|&frame| x(frame) * x(frame + 1) < 0.0)
            .map(|frame| (frame as f64 + x(frame) / (x(frame) - x(frame + 1))) / 120.0)
            .collect();
        let period = 2.0 * (crossings[1] - crossings[0]);
        assert_within(period, std::f64::consts::TAU / 9.81f64.sqrt(), 0.015);
        assert!(states.stretch("rope") <= 0.02);
    }
}

#[test]
fn an_attachment_acts_both_ways_and_only_between_its_times() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 1.5
        jelly:
          {type: softbody, cells: 2, mass: 3, mask: [3], initial_velocity: [0, 0, 1],
           attach: {to: box, region: [[-1, -1, -0.5], [1, 1, -0.5]], start: 0.2, end: 1},
           forces: [{vec: [0, 0, mass * (t > 1)]}]}
        box: {type: geometry, subtype: cube, physics: rigidbody, mass: 1, transform_operators: [{translate: [0, 0, -1]}]}",
    );
    assert_eq!(states.velocity_at("box", 6).z, 0.0);
    assert_within(states.velocity_at("box", 29).z, 0.75, 0.01);
    assert_within(states.velocity("box").z, 0.75, 0.01);
    assert_within(states.points("soft/jelly/velocity", 45)[13].z, 1.25, 0.01);
}

#[test]
fn a_soft_body_hangs_from_another_until_it_is_let_go() {
    for (gap, keys) in [
        (0.0, "preset: rope"),
        (0.1, "preset: rope"),
        (0.0, "kind: rope, mass: 0.1, edge_frequency: 1000"),
    ] {
        let states = simulate(&format!(
            "
            simulation_time: 1.5
            upper: {{type: softbody, {keys}, particles: 6, b: [0, 0, -1], pinned: 0}}
            lower: {{type: softbody, {keys}, particles: 6, a: [0, 0, {}], b: [0.5, 0, -2], mask: [3], attach: {{to: upper, particles: 0, end: 1}}}}",
            -1.0 - gap
        ));
        let apart = |frame| {
            (particle(&states, "upper", 5, frame) - particle(&states, "lower", 0, frame)).norm()
        };
        assert!((0..30).all(|frame| apart(frame) < gap + 0.02));
        assert!(particle(&states, "upper", 5, 15).x.abs() > 1e-3);
        assert!(apart(45) > 1.0);
    }
}

#[test]
fn a_material_track_inflates_a_shell_on_time() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 2
        ball:
          type: softbody
          kind: sphere
          volume_preservation: true
          volume_frequency: 300
          edge_frequency: 10
          animation: {volume_factor: {keyframes: [{time: 0.5, value: 1}, {time: 1.5, value: 2}]}}",
    );
    let volumes = states.numbers("soft/ball/volume");
    for (frame, factor) in [(15, 1.0), (30, 1.5), (60, 2.0)] {
        assert_within(volumes[frame], factor * volumes[0], 0.02);
    }
}

#[test]
fn no_edge_passes_max_stretch_in_any_step() {
    for (limit, keys) in [
        (0.07, "kind: cloth, size: [1, 1, 0], cells: 20, pinned: [0, 20]"),
        (0.01, "kind: cloth, size: [1, 1, 0], cells: 12, pinned: 0, initial_velocity: [0, 0, -6]"),
        (0.05, "kind: cloth_tube, cells: [12, 8], pinned: [0, 1]"),
        (0.05, "kind: sphere, pinned: 0, edge_frequency: 2"),
        (0.1, "cells: 3, pinned: 0, cell_model: neo_hookean, young_modulus: 20"),
    ] {
        let states = simulate(&format!(
            "simulation_time: 1\nfps: 120\nbody: {{type: softbody, max_stretch: {limit}, {keys}}}"
        ));
        assert!(
            (0.2 * limit..=limit).contains(&states.stretch("body")),
            "{keys}: {}",
            states.stretch("body")
        );
    }
}

#[test]
fn light_cloth_that_may_not_stretch_stops_a_heavy_ball() {
    let states = simulate(
        "
        simulation_time: 1
        net: {type: softbody, preset: cotton, size: [1, 1, 0], cells: 12, pinned: [0, 12, 156, 168]}
        ball:
          {type: geometry, subtype: sphere, radius: 0.15, physics: rigidbody, mass: 50, initial_velocity: [0, 0, -5],
           transform_operators: [{translate: [0, 0, 0.4]}]}",
    );
    assert!(states.stretch("net") <= 0.05);
    // Half a diagonal that is 5 % longer sags by 0.23 m, and the ball's centre is 0.15 m above that.
    assert!((0..=30).all(|frame| states.position_at("ball", frame).z > -0.1));
}

#[test]
fn the_limit_keeps_momentum() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 1
        rope: {type: softbody, preset: rope, mass: 0.5, linear_damping: 0, mask: [3], attach: {to: box, particles: 0}}
        box: {type: geometry, subtype: cube, physics: rigidbody, mass: 2, initial_velocity: [1, 4, 0]}",
    );
    let rope = states.points("soft/rope/velocity", 30).iter().sum::<Vec3>() / 24.0;
    assert!(rope.y > 2.0);
    assert_near(rope * 0.5 + states.velocity("box") * 2.0, [2.0, 8.0, 0.0], 0.04);
}

#[test]
fn particles_hit_a_rope() {
    let states = simulate(
        "
        gravity: 0
        simulation_time: 0.5
        rope: {type: softbody, kind: rope, particles: 3, particle_radius: 0.02, pinned: [0, 1, 2]}
        shot: {type: particles, position: [-1, -0.3, 0], velocity: [5, 0, 0], radius: 0.01}",
    );
    assert_near(states.points("particles/shot/position", 15)[0], [-0.03, -0.3, 0.0], 1e-3);
}
