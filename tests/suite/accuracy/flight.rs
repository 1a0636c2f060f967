//! Bodies that touch nothing.

use super::case::*;
use super::scenery::*;
use crate::harness::{Vec3, body};

/// Within 0.1 % of g t² / 2 in every frame. The first frame at 240 fps is a fall of 85 µm, which a
/// 32-bit position holds that well only near the origin.
pub fn free_falls() -> Vec<Case> {
    let case = |(shape, fps, gravity, height, speed): (&str, u32, f64, f64, f64)| {
        let scene = clip(1.0, fps)
            + &format!("gravity: {gravity}\n")
            + &body(
                "a",
                [0.0, 0.0, height],
                &format!("subtype: {shape}, initial_velocity: [{speed}, 0, 0]"),
            );
        let label = format!("a {shape} from {height} m under {gravity} m/s² at {fps} fps");
        Case::new(label, scene, move |run| {
            let fallen =
                |frame| -run.moved("a", frame).z / (gravity * run.time(frame).powi(2) / 2.0);
            let worst = greatest((1..=run.last).map(|frame| (fallen(frame) - 1.0).abs()));
            let velocity = Vec3::new(speed, 0.0, -gravity * run.end());
            vec![
                within("the share of the first frame's fall", fallen(1), 1.0, 1e-3),
                under("the worst share of error", worst, 1e-3),
                within("the way along X", run.position("a").x, speed * run.end(), 1e-3),
                near_vector("the velocity", run.velocity("a"), velocity, 1e-3 * velocity.norm()),
            ]
        })
    };
    [
        ("sphere, radius: 0.1", 240, G, 0.0, 0.0),
        ("sphere, radius: 0.1", 30, G, 2.0, 0.0),
        ("cube, size: 0.01", 240, G, 0.0, 0.3),
        ("cube, size: 0.01, mass: 100", 24, 1.62, 0.0, 0.0),
        ("cone, initial_angular_velocity: [0, 0, 3000]", 60, G, 0.0, 5.0),
        ("cylinder, radius: 5, height: 10", 240, G, 0.0, 30.0),
        ("cube, size: 10, mass: 0.01", 25, 24.8, 20.0, 0.0),
    ]
    .map(case)
    .into()
}

#[test]
fn free_fall_is_within_a_thousandth_from_the_first_frame() {
    assert_cases(free_falls());
}
