//! `quality.energy_gain` is the energy that no force, motor or kinematic body accounts for.

use super::case::*;
use super::scenery::*;
use super::solid::Solid;

const SIZES: [f64; 3] = [0.2, 0.01, 10.0];

/// Ways to give energy to a cube `a` that starts at rest at the origin.
fn drives(size: f64) -> [(&'static str, String); 6] {
    let (weight, seconds) = (1000.0 * size.powi(3) * G, size.sqrt());
    let plain = cube("a", [0.0; 3], size, "");
    let track = format!(
        "{{translate: {{keyframes: [{{time: 0, value: [0, 0, {}]}}, {{time: {seconds}, value: [0, 0, {}]}}]}}}}",
        -size, size
    );
    let lift = format!(
        "lift: {{type: geometry, subtype: cube, size: {:?}, physics: kinematic, animation: {track}}}\n",
        [3.0 * size, 3.0 * size, size]
    );
    let thrust = format!("push: {{type: force, target: a, force: [0, 0, {}]}}\n", 2.0 * weight);
    let twist = format!(
        "gravity: 0\npush: {{type: force, target: a, torque: [0, 0, {}]}}\n",
        weight * size / 10.0
    );
    let formula = format!("forces: [{{vec: [0, 0, '{} * (1 + t)']}}]", 2.0 * weight);
    let turning = format!("body0: a, motor: {{velocity: {}}}", 45.0 / seconds);
    let raising = format!("body0: a, motor: {{velocity: {}}}", size / seconds);
    [
        ("a force", plain.clone() + &thrust),
        ("a torque", plain.clone() + &twist),
        ("a formula", cube("a", [0.0; 3], size, &formula)),
        ("a turning motor", plain.clone() + &hinge("j", [3.0 * size, 0.0, 0.0], &turning)),
        ("a sliding motor", plain.clone() + &joint("j", "prismatic", &raising)),
        ("a kinematic lift", plain + &lift),
    ]
}

/// Under 1 % of the work done, which is what a pendulum's energy may be off by.
#[test]
fn the_work_of_forces_motors_and_kinematic_bodies_is_no_gain() {
    let case = |size: f64, (drive, lines): (&str, String)| {
        let scene = clip(size.sqrt(), 30) + &lines;
        Case::new(format!("a cube of {size} m under {drive}"), scene, move |run| {
            let work = Solid::cuboid("a", [size; 3]).energy(run, run.last, 0.0);
            let lifts = work / (run.mass("a") * G * size);
            vec![
                near("energy_gain", run.quality("energy_gain"), 0.0, 0.01 * work.abs()),
                between("the work, in lifts by its own size,", lifts, 1.0, 0.1..=f64::INFINITY),
            ]
        })
    };
    assert_cases(SIZES.into_iter().flat_map(|size| drives(size).map(|drive| case(size, drive))));
}

/// m g h, within a tenth for any speed that the push leaves.
#[test]
fn a_box_that_is_pushed_out_of_the_floor_gains_its_lift() {
    let case = |size: f64, share: f64| {
        let depth = share * size;
        let scene = clip(1.0 + size / 2.0, 30)
            + &floor(size)
            + &cube("a", [0.0, 0.0, size / 2.0 - depth], size, "");
        Case::new(format!("a box of {size} m sunk by {depth} m"), scene, move |run| {
            vec![within("energy_gain", run.quality("energy_gain"), run.mass("a") * G * depth, 0.1)]
        })
        .may_warn()
    };
    assert_cases(SIZES.into_iter().flat_map(|size| [0.25, 0.5].map(|share| case(size, share))));
}
