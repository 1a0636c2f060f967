//! `type: field`, on each kind of matter.

use std::f64::consts::PI;

use crate::harness::*;

/// One of each kind, 2 kg each, 3 m from the origin along +X, -X, +Y and -Y.
const MATTER: &str = "gravity: 0
rock: {type: geometry, subtype: cube, size: 0.1, physics: rigidbody, mass: 2, transform_operators: [translate: [3, 0, 0]]}
jelly: {type: softbody, half_extents: 0.05, cells: 1, mass: 2, transform_operators: [translate: [-3, 0, 0]]}
rag: {type: softbody, preset: cotton, size: [0.1, 0, 0.1], cells: 2, mass: 2, linear_damping: 0, transform_operators: [translate: [0, 3, 0]]}
dust: {type: particles, mass: 2, position: [0, -3, 0], collide: false}
";

fn mean(states: &States, key: &str) -> Vec3 {
    let points = states.points(key, states.last);
    points.iter().sum::<Vec3>() / points.len() as f64
}

/// Those of the four, at the end.
fn velocities(states: &States) -> [Vec3; 4] {
    let [jelly, rag, dust] = ["soft/jelly", "soft/rag", "particles/dust"]
        .map(|name| mean(states, &format!("{name}/velocity")));
    [states.velocity("rock"), jelly, rag, dust]
}

fn assert_outward(states: &States, speeds: [f64; 4]) {
    let outward = [Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()];
    for ((found, direction), speed) in velocities(states).into_iter().zip(outward).zip(speeds) {
        assert_near(found, (direction * speed).into(), 0.005 * speed.abs() + 1e-6);
    }
}

#[test]
fn an_explosion_gives_all_matter_the_same_impulse_at_any_rate_of_steps() {
    for rate in [60, 240, 990] {
        for timing in ["time: 0", "time: 0.05", "time: 0.031, duration: 0.023"] {
            let states = simulate(&format!(
                "{MATTER}simulation_time: 0.1\nsteps_per_second: {rate}\n\
                 bang: {{type: field, subtype: explosion, mode: force, strength: 8, {timing}}}"
            ));
            assert_outward(&states, [4.0; 4]);
        }
    }
}

#[test]
fn a_pressure_acts_on_the_area_that_faces_it() {
    let states = simulate(&format!(
        "{MATTER}simulation_time: 0.04\nbang: {{type: field, subtype: explosion, mode: pressure, strength: 200}}"
    ));
    // The near face of a box is a little wide of the line from the middle.
    let speeds = velocities(&states).map(|velocity| velocity.norm());
    for (speed, area) in speeds.into_iter().zip([0.01, 0.01, 0.01, PI * 0.0025]) {
        assert_within(speed, 200.0 * area / 2.0, 0.02);
    }
}

#[test]
fn falloff_regions_and_targets_limit_a_field() {
    for (keys, speeds) in [
        ("radius: 12, falloff: linear", [0.75; 4]),
        ("radius: 5, core_radius: 1", [0.5; 4]),
        ("falloff: inverse_square, core_radius: 1.5", [0.25; 4]),
        ("radius: 2, falloff: none", [0.0; 4]),
        ("radius: 2, falloff: none, transform_operators: [scale: 2]", [1.0; 4]),
        ("region: [[-4, -4, -1], [1, 1, 1]]", [0.0, 1.0, 0.0, 1.0]),
        ("targets: [rock, rag]", [1.0, 0.0, 1.0, 0.0]),
    ] {
        let field = format!("bang: {{type: field, subtype: explosion, {keys}}}");
        assert_outward(&simulate(&format!("{MATTER}simulation_time: 0.04\n{field}")), speeds);
    }
}

#[test]
fn a_track_of_strength_gives_its_integral() {
    let states = simulate(&format!(
        "{MATTER}simulation_time: 0.1\npull: {{type: field, subtype: attractor, animation: {{strength: \
         {{keyframes: [{{time: 0.011, value: 0}}, {{time: 0.012, value: 100}}, {{time: 0.051, value: 0}}]}}}}}}"
    ));
    assert_outward(&states, [-2.0; 4]);
}

#[test]
fn a_field_that_varies_across_a_body_turns_it() {
    // The acceleration k x along Z gives a torque of k times the integral of x² dm.
    for length in [0.05, 1.0, 20.0] {
        let states = simulate(&format!(
            "gravity: 0\nsimulation_time: 0.1\nshear: {{type: field, subtype: formula, vec: [0, 0, 2x]}}\n{}",
            body(
                "rod",
                [0.0; 3],
                &format!("subtype: cube, size: [{length}, {0}, {0}]", length / 2.0)
            )
        ));
        assert_near(states.spin("rod"), [0.0, -2.0 * 0.1 / 1.25, 0.0], 1e-4);
    }
}

#[test]
fn a_formula_is_in_the_frame_of_its_field() {
    let states = simulate(&format!(
        "{MATTER}simulation_time: 0.1\npush: {{type: field, subtype: formula, vec: [\"x > 0 ? 10 : 0\", 0, 0], \
         transform_operators: [translate: [0, 1, 0], rotateZ: 90]}}"
    ));
    assert_outward(&states, [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_particle_keeps_to_its_orbit_round_an_attractor() {
    for radius in [2.0f64, 8.0] {
        let states = simulate(&format!(
            "gravity: 0\nsimulation_time: 3\nsun: {{type: field, subtype: attractor, strength: 50, falloff: inverse_square}}\n\
             moon: {{type: particles, position: [{radius}, 0, 0], velocity: [0, {}, 0]}}",
            (50.0 / radius).sqrt()
        ));
        let angle = 3.0 * (50.0 / radius.powi(3)).sqrt();
        let expected = [radius * angle.cos(), radius * angle.sin(), 0.0];
        assert_near(mean(&states, "particles/moon/position"), expected, 2e-3 * radius);
    }
}

#[test]
fn a_vortex_with_drag_carries_things_round_at_strength_over_drag() {
    let states = simulate(&format!(
        "{MATTER}simulation_time: 0.2\ntwister: {{type: field, subtype: vortex, strength: 5, updraft: 2, drag: 50}}"
    ));
    let round = [Vec3::y(), -Vec3::y(), -Vec3::x(), Vec3::x()];
    for (found, round) in velocities(&states).into_iter().zip(round) {
        assert_near(found, (round * 0.1 + Vec3::z() * 0.2).into(), 2e-3);
    }
}

#[test]
fn an_event_sets_off_an_explosion() {
    let states = simulate(&format!(
        "{MATTER}simulation_time: 0.2\nbang: {{type: field, subtype: explosion, enabled: false, time: 0.01, strength: 2}}\n\
         fuse: {{type: particles, collide: false, events: [{{name: lit, when: t > 0.107, actions: [enable: bang]}}]}}"
    ));
    assert_outward(&states, [2.0; 4]);
    // Both in the middle of the step from 28 / 240 s.
    let flown = 3.0 + 2.0 * (0.2 - 28.5 / 240.0);
    assert_within(states.position("rock").x, flown, 1e-3);
    assert_within(mean(&states, "particles/dust/position").y, -flown, 1e-3);
}

#[test]
fn many_particles_take_an_explosion_between_their_fast_steps() {
    let states = simulate(
        "simulation_time: 1\nbang: {type: field, subtype: formula, vec: [240, 0, 0], animation: {enabled: \
         {keyframes: [{time: 0, value: false}, {time: 0.51, value: true}, {time: 0.52, value: false}]}}}\n\
         dust: {type: particles, number: 700, position: [0, i, 0], forces: [{vec: [0, 0, 9.81]}]}",
    );
    for (at, point) in states.points("particles/dust/position", states.last).iter().enumerate() {
        assert_near(*point, [2.4 * 0.485, at as f64, 0.0], 2e-3);
    }
}

#[test]
fn friction_holds_a_particle_on_the_ground_against_a_weak_field() {
    for (push, speed) in [(3.0, 0.0), (8.0, 8.0 - 0.5 * 9.81)] {
        let states = simulate(&format!(
            "simulation_time: 1\ngrain: {{type: particles, ground: true}}\npush: {{type: field, subtype: formula, vec: [{push}, 0, 0]}}"
        ));
        assert_near(mean(&states, "particles/grain/velocity"), [speed, 0.0, 0.0], 0.03);
    }
}

#[test]
fn a_clip_that_ends_at_rest_waits_for_an_explosion() {
    let states = simulate(&format!(
        "{FLOOR}\nuntil_rest: true\nsimulation_time: 9\n{}\
         bang: {{type: field, subtype: explosion, time: 1, strength: 2, transform_operators: [translate: [-9, 0, 0.1]]}}",
        body("box", [0.0, 0.0, 0.05], "subtype: cube, size: [0.4, 0.4, 0.1]")
    ));
    assert_within(states.position("box").x, 4.0 / 9.81, 0.03);
    assert!((45..70).contains(&states.last), "{}", states.last);
}

#[test]
fn a_body_that_can_break_takes_the_same_push_as_one_that_cannot() {
    for mode in ["acceleration", "force", "pressure"] {
        let [plain, cut] = ["", "fracture: {pieces: 20, strength: 1e9}"].map(|keys| {
            let block =
                body("block", [0.0; 3], &format!("subtype: cube, size: 0.5, mass: 2, {keys}"));
            let push =
                format!("push: {{type: field, subtype: formula, vec: [8, 3, 0], mode: {mode}}}");
            simulate(&format!("gravity: 0\nsimulation_time: 0.1\n{block}{push}")).velocity("block")
        });
        assert_near(cut, plain.into(), 0.01 * plain.norm());
    }
}

#[test]
fn a_blast_breaks_a_static_wall_and_throws_its_shards() {
    let [weak, strong] = [1, 2000].map(|strength| {
        let states = simulate(&format!(
            "simulation_time: 0.1\nwall: {{type: geometry, subtype: cube, size: [0.1, 1, 1], physics: collision, \
             fracture: {{pieces: 12, strength: 2e5}}}}\nbang: {{type: field, subtype: explosion, mode: pressure, \
             strength: {strength}, duration: 0.05, transform_operators: [translate: [-2, 0, 0]]}}"
        ));
        states.points("rigid/velocity", states.last).iter().map(|it| it.x).fold(0.0, f64::max)
    });
    // The whole blow would give 100 kg/m² a speed of 20 m/s.
    assert!(weak == 0.0 && strong > 10.0, "{weak} {strong}");
}

#[test]
fn mistakes_in_a_field_are_explained() {
    for (keys, said) in [
        ("falloff: linear", "needs a `radius`"),
        ("radius: 1, core_radius: 2", "larger than `radius`"),
        ("targets: floor", "cannot push `floor`"),
        ("targets: rok", "did you mean `rock`"),
        ("time: 7", "never goes off"),
    ] {
        let scene = format!("{MATTER}{FLOOR}\nbang: {{type: field, subtype: explosion, {keys}}}");
        let text = load(&scene).variant(0).map_or_else(|errors| errors, |it| it.warnings());
        assert!(text.to_string().contains(said), "{text}");
    }
}
