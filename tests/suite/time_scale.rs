//! `time_scale`: other frames of the same motion.

use crate::harness::*;

fn scene(scale: &str) -> String {
    format!(
        "simulation_time: 0.6\n{scale}\n{FLOOR}\n{}{}\
         rag: {{type: softbody, preset: cotton, cells: 3, pinned: 0, transform_operators: [translate: [3, 0, 2]]}}\n\
         dust: {{type: particles, number: 3, position: [i, 5, 9], emit: {{start: 0, end: 0.3}}, lifetime: 0.35}}\n\
         shove: {{type: force, target: low, force: [300, 0, 0], space: world}}",
        body("low", [0.0, 0.0, 0.3], "subtype: cube, size: 0.4, restitution: 0.5"),
        body(
            "high",
            [0.1, 0.1, 0.9],
            "subtype: cube, size: 0.3, initial_angular_velocity: [90, 200, 0]"
        )
    )
}

#[test]
fn frames_at_the_same_time_are_the_same_at_any_scale() {
    let plain = simulate(&scene(""));
    for (scale, [ours, theirs]) in [(0.05, [20, 1]), (1.0, [1, 1]), (3.0, [1, 3])] {
        let retimed = simulate(&scene(&format!("time_scale: {scale}")));
        assert_eq!(retimed.last * theirs, plain.last * ours);
        for shared in 0..=plain.last / theirs {
            let (frame, other) = (shared * ours, shared * theirs);
            assert!((retimed.numbers("time")[frame] - other as f64 / 30.0).abs() < 1e-12);
            for key in
                ["rigid/position", "rigid/velocity", "rigid/angular_velocity", "soft/rag/position"]
            {
                assert_eq!(
                    retimed.points(key, frame),
                    plain.points(key, other),
                    "{key} at {scale}"
                );
            }
            let key = "particles/dust/position";
            for (a, b) in retimed.points(key, frame).into_iter().zip(plain.points(key, other)) {
                assert!(a.x.is_nan() && b.x.is_nan() || (a - b).norm() < 1e-5, "{a:?} {b:?}");
            }
        }
        assert_eq!(retimed.numbers("contacts/start"), plain.numbers("contacts/start"));
        let impulse: Vec3 =
            (0..=retimed.last).map(|at| retimed.points("forces/shove/impulse", at)[0]).sum();
        assert_near(impulse, [180.0, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn a_track_spaces_frames_by_its_value_and_they_lie_between_steps() {
    let states = simulate(&format!(
        "simulation_time: 1\ntime_scale: {{keyframes: [{{time: 0, value: 1}}, {{time: 1, value: 0.02}}]}}\n{FLOOR}\n{}{}",
        body("ball", [0.0, 0.0, 9.0], "subtype: sphere, initial_angular_velocity: [0, 0, 180]"),
        body("box", [5.0, 0.0, 0.5], "subtype: cube, size: 1, mass: 2")
    ));
    // The solution of dt/dτ = 1 - 0.98 t.
    assert_eq!(states.last, (30.0 * 50f64.ln() / 0.98) as usize);
    for (frame, &time) in states.numbers("time").iter().enumerate() {
        assert!((time - (1.0 - (-0.98 * frame as f64 / 30.0).exp()) / 0.98).abs() < 1e-5);
        // A chord of the parabola is within g dt² / 8 of it.
        assert_near(
            states.position_at("ball", frame),
            [0.0, 0.0, 9.0 - 4.905 * time * time],
            2.2e-5,
        );
        assert_near(states.velocity_at("ball", frame), [0.0, 0.0, -9.81 * time], 1e-9);
        assert!(
            (states.rotation_at("ball", frame).angle() - std::f64::consts::PI * time).abs() < 1e-6
        );
        if time > 0.2 {
            assert_within(states.points("rigid/contact_force", frame)[2].z, 2.0 * 9.81, 0.01);
        }
    }
}

#[test]
fn events_keep_their_simulated_times_and_show_in_the_first_frame_after() {
    let events = "events: [{name: gone, when: t > 0.101, actions: [remove]}]";
    let text = format!(
        "simulation_time: 1\ntime_scale: 0.07\n{}{}",
        body("first", [0.0; 3], &format!("subtype: sphere, {events}")),
        body(
            "second",
            [5.0, 0.0, 0.0],
            "subtype: sphere, events: [{name: end, when: t > 0.201, actions: [pause]}]"
        )
    );
    let clip = clip_of(&load(&text), 0);
    let (states, fired) = (States::of(&clip), clip.events());
    assert_eq!([fired[0].time, fired[1].time], [25.0 / 240.0, 49.0 / 240.0]);
    for (frame, &time) in states.numbers("time").iter().enumerate() {
        assert_eq!(states.numbers("rigid/present")[2 * frame] == 1.0, time < fired[0].time);
        assert_eq!(frame == states.last, time >= fired[1].time);
    }
}

#[test]
fn a_loop_with_a_warm_up_can_be_slowed_down() {
    let states =
        simulate(&scene("time_scale: 0.5\nwarmup: 0.2\nloop: 0.3\noverlays: {forces: individual}"));
    let plain = simulate(&scene("warmup: 0.2"));
    assert_eq!(states.last, 2 * plain.last);
    assert_eq!(states.position_at("high", 0), plain.position_at("high", 0));
    assert_eq!(states.position("high"), plain.position("high"));
}

#[test]
fn too_many_frames_are_refused() {
    let text = format!("simulation_time: 100\ntime_scale: 0.001\n{FLOOR}");
    let error = load(&text).variant(0).err().unwrap().to_string();
    assert!(
        error.contains("at this `time_scale` the clip takes more than 1000000 frames"),
        "{error}"
    );
}
