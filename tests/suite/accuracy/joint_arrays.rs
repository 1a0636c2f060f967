//! Each joint's position, velocity and load, against statics and the pendulum.
//!
//! Joints are counted in the order that the scene writes them.

use std::f64::consts::TAU;

use super::case::*;
use super::scenery::*;
use crate::harness::Vec3;

/// The error allowed, as for a pendulum's energy.
const SHARE: f64 = 0.01;

fn scalar(run: &Run, key: &str, joint: usize, frame: usize) -> f64 {
    let all = run.numbers(key);
    all[frame * all.len() / (run.last + 1) + joint]
}

/// Two cubes on a level beam from a wall. The outer joint is written both ways round: its load is that
/// on `body1`. The clip is long enough for them to fall asleep, which must not hide the load.
pub fn beams() -> Vec<Case> {
    let case = |(size, inner, outer): (f64, f64, f64), reversed: bool| {
        let out = Vec3::new(0.6, 0.8, 0.0) * size;
        let bodies =
            if reversed { "body0: outer, body1: inner" } else { "body0: inner, body1: outer" };
        let scene = clip(1.5, 10)
            + &cube("inner", (out * 2.0).into(), size, &format!("mass: {inner}"))
            + &cube("outer", (out * 5.0).into(), size, &format!("mass: {outer}"))
            + &joint("wall", "fixed", "body0: inner, anchor: [0, 0, 0]")
            + &joint("splice", "fixed", &format!("{bodies}, anchor: {}", list(out * 3.0)));
        let label = format!("a beam of {inner} and {outer} kg at {size} m, reversed: {reversed}");
        Case::new(label, scene, move |run| {
            let (up, sign) = (Vec3::z() * G, if reversed { -1.0 } else { 1.0 });
            let loads = [
                ("joints/force", 0, up * (inner + outer)),
                ("joints/torque", 0, out.cross(&up) * (2.0 * inner + 5.0 * outer)),
                ("joints/force", 1, up * outer * sign),
                ("joints/torque", 1, out.cross(&up) * 2.0 * outer * sign),
            ];
            let one = |frame: usize, (key, joint, right): (&str, usize, Vec3)| {
                let what = format!("{key} of joint {joint} in frame {frame}");
                near_vector(&what, run.points(key, frame)[joint], right, SHARE * right.norm())
            };
            [3, run.last].into_iter().flat_map(|frame| loads.map(|load| one(frame, load))).collect()
        })
    };
    [(0.2, 8.0, 3.0), (0.01, 0.001, 0.01), (10.0, 1e6, 1e5)]
        .into_iter()
        .flat_map(|row| [false, true].map(|reversed| case(row, reversed)))
        .collect()
}

#[test]
fn a_joint_s_load_is_what_statics_gives() {
    assert_cases(beams());
}

/// A bob let go from level pulls with nearly three times its weight at the bottom. A load may be the
/// mean of the step before its frame, so it gets 1 % of that peak and the swing of half a step.
pub fn swings() -> Vec<Case> {
    let case = |(length, mass): (f64, f64)| {
        let scene = clip(length.sqrt(), 120)
            + &ball("bob", [length, 0.0, 0.0], length / 10.0, &format!("mass: {mass}"))
            + &hinge("pivot", [0.0; 3], "body0: bob");
        Case::new(format!("a swing of {length} m and {mass} kg"), scene, move |run| {
            // The inertia about the pivot, in m l².
            let inertia = 1.004;
            let (peak, fastest) = (3.0 * mass * G, (2.0 * G / length).sqrt());
            let angle = |frame| {
                let at = run.position_at("bob", frame);
                (-at.z).atan2(at.x)
            };
            let force = |frame| {
                let (sin, cos) = f64::sin_cos(angle(frame));
                let (outward, onward) = (Vec3::new(cos, 0.0, -sin), Vec3::new(-sin, 0.0, -cos));
                ((onward * cos - outward * 2.0 * sin) / inertia + Vec3::z()) * mass * G
            };
            let worst =
                |error: &dyn Fn(usize) -> f64| greatest((1..=run.last).map(|f| error(f).abs()));
            let position = worst(&|f| scalar(run, "joints/position", 0, f) - angle(f));
            let velocity =
                worst(&|f| scalar(run, "joints/velocity", 0, f) - run.spin_at("bob", f).y);
            let pull = worst(&|f| (run.points("joints/force", f)[0] - force(f)).norm());
            let torque = worst(&|f| run.points("joints/torque", f)[0].norm());
            let lag = fastest / 480.0;
            vec![
                under("the error in the angle", position, 1e-3),
                under("the share of error in the velocity", velocity / fastest, 1e-3),
                under("the share of error in the force", pull / peak, SHARE + lag),
                under("the share of torque at a free hinge", torque / (peak * length), SHARE + lag),
            ]
        })
    };
    [(1.0, 2.0), (0.01, 0.001), (10.0, 500.0)].map(case).into()
}

#[test]
fn a_hinge_tells_a_pendulum_s_angle_spin_and_tension() {
    assert_cases(swings());
}

/// A slide falls along its slanted axis and a wheel turns on, within the 0.1 % of free fall.
#[test]
fn a_joint_s_position_is_counted_from_the_start_through_whole_turns() {
    assert_cases([0.2, 0.01, 10.0].map(|size| {
        let scene = clip(1.0, 30)
            + &cube("block", [0.0; 3], size, "")
            + &cube(
                "wheel",
                [0.0, 3.0 * size, 0.0],
                size,
                "initial_angular_velocity: [0, 0, -720]",
            )
            + &joint("slide", "prismatic", "body0: block, axis: [3, 0, -4]")
            + &joint("axle", "revolute", "body0: wheel");
        Case::new(format!("a slide and a wheel of {size} m"), scene, |run| {
            let last = |key, joint| scalar(run, key, joint, run.last);
            let across = Vec3::new(0.8, 0.0, 0.6) * 0.6 * G * run.mass("block");
            let force = run.points("joints/force", run.last)[0];
            vec![
                within("the slide's position", last("joints/position", 0), 0.4 * G, 1e-3),
                within("the slide's velocity", last("joints/velocity", 0), 0.8 * G, 1e-3),
                near_vector("the slide's force", force, across, SHARE * across.norm()),
                near("the wheel's first position", scalar(run, "joints/position", 1, 0), 0.0, 1e-6),
                within("the wheel's position", last("joints/position", 1), -2.0 * TAU, 1e-3),
                within("the wheel's velocity", last("joints/velocity", 1), -2.0 * TAU, 1e-3),
            ]
        })
    }));
}
