//! Finer settings give smaller errors, and `fps` only samples the motion.

use super::case::*;
use super::scenery::*;
use super::{joints, stacks};

/// Cases whose first reading has an error that comes from the step, each with the error under which
/// rounding decides: 2 µm at a height of half a metre, and a ten-thousandth of an energy.
fn stepped() -> [(Case, f64); 3] {
    [
        (stacks::tower(0.05, 10, 600.0, f64::INFINITY), 2e-6),
        (stacks::heavy_on_light(0.2, 30.0, 0.0, f64::INFINITY), 2e-6),
        (joints::pendulum("revolute", 0.1, 0.01, 0.004, 2.0), 1e-4),
    ]
}

/// That each setting takes at least a tenth off the error of the one before it.
fn assert_errors_fall(settings: &[&str]) {
    assert_readings(stepped().into_iter().enumerate().map(|(at, (case, rounding))| {
        let error = |setting: &&str| {
            let (case, _) = stepped().into_iter().nth(at).unwrap();
            Ok(case.and(setting, setting).may_warn().readings()?[0].error())
        };
        let falls = |errors: Vec<f64>| {
            let one = |finer: usize| {
                let what =
                    format!("the error at `{}`, after {:e},", settings[finer], errors[finer - 1]);
                under(&what, errors[finer], (0.9 * errors[finer - 1]).max(rounding))
            };
            (1..errors.len()).map(one).collect()
        };
        (case.label, settings.iter().map(error).collect::<Result<_, String>>().map(falls))
    }));
}

#[test]
fn errors_fall_from_draft_to_standard_to_exact() {
    assert_errors_fall(&["accuracy: draft", "accuracy: standard", "accuracy: exact"]);
}

#[test]
fn errors_fall_as_steps_per_second_rises() {
    assert_errors_fall(&[
        "steps_per_second: 120",
        "steps_per_second: 240",
        "steps_per_second: 960",
    ]);
}

/// One second with a pile, a bounce, a fast spin, a joint and a force. Its `fps` is left to set.
pub fn busy() -> Case {
    let pile = |at: u32| {
        let step = f64::from(at);
        let place = [0.02 * step, -0.01 * step, 0.1 + 0.2 * step];
        turned(
            &format!("box{at}"),
            place,
            [20.0 * step, 35.0 * step, 0.0],
            "subtype: cube, size: 0.1",
        )
    };
    let scene = "simulation_time: 1\n".to_owned()
        + &floor(1.0)
        + &(0..5).map(pile).collect::<String>()
        + &ball("ball", [-1.0, 0.0, 0.3], 0.05, "restitution: 0.9, initial_velocity: [2, 0, 0]")
        + &cube("top", [0.0, 2.0, 0.06], 0.1, "initial_angular_velocity: [0, 0, 9000]")
        + &ball("bob", [0.5, -2.0, 1.0], 0.05, "")
        + &hinge("pivot", [0.0, -2.0, 1.0], "body0: bob")
        + "push: {type: force, target: bob, force: [1, 0, 0]}\n";
    Case::new("a busy scene", scene, |_| vec![])
}

/// That each of the others has the bits of the reference.
pub fn assert_same_bits(reference: &Case, others: impl IntoIterator<Item = Case>) {
    let reference = reference.run().unwrap_or_else(|message| panic!("{message}"));
    assert_readings(others.into_iter().map(|case| {
        let readings = case.run().map(|run| same_bits(&reference, &run));
        (case.label, readings)
    }));
}

#[test]
fn every_fps_that_divides_240_samples_the_same_bits() {
    let at = |fps: u32| busy().and(&format!("{fps} fps"), &format!("fps: {fps}"));
    assert_same_bits(&at(240), (1..240).filter(|fps| 240 % fps == 0).map(at));
}

#[test]
fn the_default_accuracy_is_standard() {
    assert_same_bits(&busy(), [busy().and("standard", "accuracy: standard")]);
}
