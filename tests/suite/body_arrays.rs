//! What the arrays say of forces and of each body, and what a caller who steps can read and set.

use crate::harness::*;

fn sum(states: &States, key: &str) -> Vec3 {
    states.numbers(key).chunks(3).map(Vec3::from_column_slice).sum()
}

#[test]
fn the_impulses_of_the_frames_add_up_to_the_change_of_momentum() {
    for (fps, end) in [(30, 0.5), (7, 0.31), (10, 0.225)] {
        let track = format!(
            "{{interpolation: step, keyframes: [{{time: 0, value: [0, 0, 0]}}, {{time: 0.21, value: [6, 0, 0]}}, {{time: {end}, value: [0, 0, 0]}}]}}"
        );
        let states = simulate(&format!(
            "simulation_time: 1\ngravity: 0\nfps: {fps}\n{}push: {{type: force, target: ball, animation: {{force: {track}}}}}",
            body("ball", [0.0; 3], "subtype: sphere, mass: 2")
        ));
        let whole = 6.0 * (end - 0.21);
        assert_near(sum(&states, "forces/push/impulse"), [whole, 0.0, 0.0], 1e-3 * whole);
        assert_within(2.0 * states.velocity("ball").x, whole, 1e-3);
    }
}

#[test]
fn a_force_acts_at_the_centre_of_mass_or_at_a_drawn_point_of_the_surface() {
    let scene = |shape: &str, at: &str| {
        load(&format!(
            "simulation_time: 0.2\ngravity: 0\n{}push: {{type: force, target: it, force: [0, 1, 0], at: {at}}}",
            body("it", [0.0; 3], shape)
        ))
    };
    let lopsided = "subtype: compound, mass: 1, parts: {a: {subtype: cube, transform_operators: [translate: [2, 0, 0]]}}";
    let spin = |at: &str| States::of(&clip_of(&scene(lopsided, at), 0)).spin("it").norm();
    assert!(spin("center_of_mass") < 1e-4 && spin("origin") > 0.1);

    let slab = scene("subtype: cube, size: [4, 2, 1], mass: 1", "surface");
    let points =
        (0..140).map(|index| States::of(&clip_of(&slab, index)).points("forces/push/point", 0)[0]);
    let mut on_faces = [0; 3];
    for point in points.map(|point| point.component_div(&Vec3::new(2.0, 1.0, 0.5)).abs()) {
        assert_within(point.max(), 1.0, 1e-6);
        on_faces[point.imax()] += 1;
    }
    // The faces' areas are as 1, 2 and 4.
    assert!(
        on_faces
            .iter()
            .zip([20, 40, 80])
            .all(|(&found, expected): (&i32, i32)| (found - expected).abs() < 16),
        "{on_faces:?}"
    );
}

#[test]
fn each_body_has_its_own_numbers_and_the_contact_force_that_holds_it() {
    let lower = body(
        "lower",
        [0.0, 0.0, 0.25],
        "subtype: cube, size: [2, 1, 0.5], mass: 6, friction: 0.7, restitution: 0.2",
    );
    let upper = body("upper", [0.0, 0.0, 1.0], "subtype: cube, mass: 2");
    let states = simulate_warned(&format!(
        "simulation_time: 2\n{lower}{upper}{FLOOR}\npush: {{type: force, target: upper, force: [3, 0, 0], space: world}}"
    ));
    assert_eq!(
        [states.numbers("rigid/friction")[0], states.numbers("rigid/restitution")[0]],
        [0.7, 0.2]
    );
    for (found, expected) in states
        .numbers("rigid/inertia")
        .iter()
        .zip([0.625, 0.0, 0.0, 0.0, 2.125, 0.0, 0.0, 0.0, 2.5])
    {
        assert!((found - expected).abs() < 1e-6);
    }
    for frame in [20, 60] {
        let forces = states.points("rigid/contact_force", frame);
        assert_near(forces[0], [0.0, 0.0, 6.0 * 9.81], 0.1);
        assert_near(forces[1], [-3.0, 0.0, 2.0 * 9.81], 0.1);
    }
}

#[test]
fn a_caller_sets_poses_velocities_forces_and_joint_targets_and_reads_contacts() {
    let scene = load(&format!(
        "{FLOOR}\n{}{}slide: {{type: joint, subtype: prismatic, body0: cart, anchor: [5, 0, 3], axis: [1, 0, 0], motor: {{position: 0}}}}
outcomes: {{lands: {{touch: [ball, floor]}}}}",
        body("ball", [0.0, 0.0, 9.0], "subtype: sphere, radius: 0.5, mass: 2"),
        body("cart", [5.0, 0.0, 3.0], "subtype: cube, mass: 1"),
    ));
    let variant = scene.variant(0).unwrap();
    let mut running = variant.start().unwrap();
    let run = |running: &mut simkiln::Simulation, seconds: f64| {
        (0..(seconds / running.step_length()).round() as u32).for_each(|_| running.step().unwrap());
    };
    running.set_pose("ball", [1.0, 0.0, 5.0], [1.0, 0.0, 0.0, 0.0]).unwrap();
    running.set_velocity("ball", [0.0, 3.0, 0.0], [0.0; 3]).unwrap();
    running.set_force("ball", [4.0, 0.0, 2.0 * 9.81], [0.0; 3], None).unwrap();
    running.set_joint_target("slide", Some(0.4), None).unwrap();
    run(&mut running, 1.0);
    assert_near(running.state("ball").unwrap().position.into(), [2.0, 3.0, 5.0], 0.01);
    assert_within(running.joint_state("slide").unwrap()[0], 0.4, 0.02);
    assert!(running.contacts().is_empty() && running.outcomes() == [("lands", None)]);

    running.set_force("ball", [0.0; 3], [0.0; 3], None).unwrap();
    run(&mut running, 2.0);
    assert!((running.outcomes()[0].1.unwrap() - 1.0 - (9.0f64 / 9.81).sqrt()).abs() < 0.01);
    let [contact] = &running.contacts()[..] else { panic!("{:?}", running.contacts()) };
    assert_within(contact.impulse / running.step_length(), 2.0 * 9.81, 0.02);
    assert!(
        running.set_velocity("floor", [1.0; 3], [0.0; 3]).is_err()
            && running.set_force("ball", [f64::NAN; 3], [0.0; 3], None).is_err()
    );
}

#[test]
fn a_whole_mechanism_is_moved_and_launched_one_body_at_a_time() {
    let [a, b] = [("a", 0.0), ("b", 1.5)]
        .map(|(name, x)| body(name, [x, 0.0, 0.0], "subtype: cube, mass: 1"));
    let scene = load(&format!(
        "gravity: 0\n{a}{b}hinge: {{type: joint, subtype: revolute, body0: a, body1: b, anchor: [0.75, 0, 0], axis: [0, 0, 1]}}"
    ));
    let variant = scene.variant(0).unwrap();
    let mut running = variant.start().unwrap();
    running.step().unwrap();
    for (name, x) in [("a", 0.0), ("b", 1.5)] {
        running.set_pose(name, [x, 5.0, 0.0], [1.0, 0.0, 0.0, 0.0]).unwrap();
        running.set_velocity(name, [0.0, 0.0, 2.0], [0.0; 3]).unwrap();
    }
    (0..60).for_each(|_| running.step().unwrap());
    for (name, x) in [("a", 0.0), ("b", 1.5)] {
        assert_near(
            running.position(name).unwrap().into(),
            [x, 5.0, 120.0 * running.step_length()],
            1e-3,
        );
    }
}
