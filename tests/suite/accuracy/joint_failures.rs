//! Joints that break, lose a body, or start in a bind.

use super::case::*;
use super::scenery::*;
use crate::harness::{Vec3, body, dedent};

/// The cases that count a step's impulse state its length.
const STEP: f64 = 1.0 / 240.0;

/// That a joint broke, having passed no more than its strength for one step. The allowance of a
/// ten-thousandth of all the momentum is for rounding.
fn broke(run: &Run, passed: f64, strength: f64, momentum: f64) -> Vec<Reading> {
    let rounding = 1e-4 * momentum;
    vec![
        near("the number of breaks", run.breaks(), 1.0, 0.0),
        between("the impulse passed", passed, 0.0, -rounding..=strength * STEP + rounding),
    ]
}

/// A ball of 400 kg at 12 m/s takes a tile of 30 kg along at 11.16 m/s, less what the joint passes.
/// The stronger joints could take up to 4 % of the momentum.
pub fn blows() -> Vec<Case> {
    let case = |(size, subtype, strength): (f64, &str, f64)| {
        let (weight, speed) = (size.powi(3), 12.0 * size.sqrt());
        let strength = strength * weight * size.sqrt();
        let tile = format!(
            "subtype: cube, size: {:?}, mass: {}",
            [size, size / 10.0, size],
            30.0 * weight
        );
        let keys = format!("mass: {}, initial_velocity: [0, {speed}, 0]", 400.0 * weight);
        let scene = clip(0.5 * size.sqrt(), 30)
            + "gravity: 0\nsteps_per_second: 240\n"
            + &body("tile", [0.0; 3], &tile)
            + &joint("glue", subtype, &format!("body0: tile, break_force: {strength}"))
            + &ball("ball", [0.0, -2.0 * size, 0.0], 0.3 * size, &keys);
        let label = format!("a blow on a tile of {size} m, {subtype} up to {} N", strength as f32);
        Case::new(label, scene, move |run| {
            let momentum = 400.0 * weight * speed;
            let left: f64 =
                ["ball", "tile"].map(|name| run.mass(name) * run.velocity(name).y).iter().sum();
            let [right, least] =
                [momentum, momentum - strength * STEP].map(|p| p / (430.0 * weight));
            let mut readings = broke(run, momentum - left, strength, momentum);
            let allowed = 0.999 * least..=1.001 * right;
            readings.push(between("the ball's speed", run.velocity("ball").y, right, allowed));
            readings
        })
    };
    [
        (1.0, "fixed", 10.0),
        (1.0, "fixed", 5e4),
        (1.0, "revolute", 1e3),
        (0.01, "fixed", 10.0),
        (0.1, "spherical", 5e4),
        (10.0, "fixed", 1e4),
    ]
    .map(case)
    .into()
}

#[test]
fn a_joint_that_a_blow_breaks_passes_no_more_than_its_strength() {
    assert_cases(blows());
}

/// A force of many times the joint's strength is switched on for the last tenth of a second.
pub fn jerks() -> Vec<Case> {
    let case = |(size, subtype, times): (f64, &str, f64)| {
        let force = 1e4 * size.powi(3);
        let track = "{keyframes: [{time: 0, value: false}, {time: 0.1, value: true}]}";
        let scene = clip(0.2, 30)
            + "gravity: 0\nsteps_per_second: 240\n"
            + &cube("a", [0.0; 3], size, "")
            + &joint("glue", subtype, &format!("body0: a, break_force: {}", force / times))
            + &format!(
                "pull: {{type: force, target: a, force: [{force}, 0, 0], animation: {{enabled: {track}}}}}\n"
            );
        let label = format!("{times} times the strength of a {subtype} joint on {size} m");
        Case::new(label, scene, move |run| {
            let given = force * (run.end() - 0.1);
            broke(run, given - run.mass("a") * run.velocity("a").x, force / times, given)
        })
    };
    [
        (0.2, "fixed", 10.0),
        (0.01, "spherical", 3.0),
        (1.0, "prismatic", 100.0),
        (10.0, "revolute", 10.0),
    ]
    .map(case)
    .into()
}

#[test]
fn a_joint_that_a_sudden_force_breaks_passes_no_more_than_its_strength() {
    assert_cases(jerks());
}

fn removal(when: &str) -> String {
    format!("events: [{{name: gone, when: {when}, actions: [remove]}}]")
}

/// One link of a hanging chain is removed. Those above it hang on within 1 mm, and those below fall
/// freely from the end of that step, which may be up to two steps after the time asked for.
pub fn cut_chains() -> Vec<Case> {
    let case = |(size, count, cut, subtype): (f64, u32, u32, &str)| {
        let mut scene = clip(0.6, 30);
        for at in 0..count {
            let top = -2.0 * size * f64::from(at);
            let keys = if at == cut { removal("t >= 0.1") } else { String::new() };
            scene += &cube(&format!("link{at}"), [0.0, 0.0, top - size], size, &keys);
            let other = if at == 0 { String::new() } else { format!("body1: link{}", at - 1) };
            let keys = format!("body0: link{at}, anchor: [0, 0, {top}], {other}");
            scene += &joint(&format!("pin{at}"), subtype, &keys);
        }
        let label = format!("link {cut} of {count} {subtype} links of {size} m removed");
        Case::new(label, scene, move |run| {
            let one = |at: u32| {
                let name = format!("link{at}");
                if at < cut {
                    return under(
                        &format!("{name}'s move"),
                        run.moved(&name, run.last).norm(),
                        1e-3,
                    );
                }
                let right = -Vec3::z() * G * (run.end() - 0.1);
                near_vector(
                    &format!("{name}'s velocity"),
                    run.velocity(&name),
                    right,
                    2.0 * G * STEP,
                )
            };
            (0..count).filter(|&at| at != cut).map(one).collect()
        })
    };
    [
        (0.1, 5, 2, "spherical"),
        (0.01, 3, 0, "fixed"),
        (1.0, 8, 7, "revolute"),
        (10.0, 4, 1, "fixed"),
    ]
    .map(case)
    .into()
}

/// A body that is fixed to the world is removed at once from inside others, which fall on freely.
fn removed_from_within(size: f64, others: u32) -> Case {
    let scene = clip(0.1, 30)
        + &(0..others).map(|at| cube(&format!("b{at}"), [0.0; 3], size, "")).collect::<String>()
        + &cube("held", [0.0; 3], size, &removal("t >= 0"))
        + &joint("j", "fixed", "body0: held");
    Case::new(format!("a held cube of {size} m removed from inside {others}"), scene, move |run| {
        let sum: Vec3 = (0..others).map(|at| run.velocity(&format!("b{at}"))).sum();
        // It may hold them up for as long as a cut chain hangs.
        let fall = -Vec3::z() * G * run.end();
        vec![near_vector("their mean velocity", sum / f64::from(others), fall, 2.0 * G * STEP)]
    })
    .may_warn()
}

/// A fall of 1.5 s gives 14.7 m/s, and the swing of what is left brings that to about 16.
fn removed_from_a_tangle() -> Case {
    let scene = dedent(
        "
        simulation_time: 1.5
        disk: {type: geometry, subtype: disk, physics: rigidbody, initial_velocity: [2.24, 0.93, 0.898],
               transform_operators: [translate: [-1.3, -1.3, 0.8]],
               events: [{name: gone, when: v > 2, actions: [remove]}]}
        club:
          type: geometry
          subtype: compound
          physics: rigidbody
          parts:
            a: {subtype: cube, size: [0.5, 0.1, 0.1]}
            b: {subtype: sphere, radius: 0.12, transform_operators: [translate: [0.25, 0, 0]]}
          initial_angular_velocity: [-315.624, -139.704, -305.414]
        cone: {type: geometry, subtype: cone, physics: rigidbody, radius: 0.19, height: 0.097, mass: 20,
               restitution: 0.584,
               transform_operators: [translate: [-1.3, -1.3, 2.1], rotateXYZ: [51.629, 45.351, 85.704]]}
        socket: {type: joint, subtype: spherical, body0: disk, body1: club, anchor: [-1.3, 0, 0.8]}
        rod: {type: joint, subtype: distance, body0: club, body1: cone, anchor: [-1.3, -1.3, 2.1],
              break_force: 1000}
        jelly: {type: softbody, half_extents: 0.25, cells: 2, cell_model: neo_hookean,
                transform_operators: [translate: [0, 0, 0.8]], initial_velocity: [0, 0, -1],
                attach: [{to: club, particles: 1}]}",
    );
    Case::new("a disk removed from a tangle", scene, |run| {
        vec![within("max_speed", run.quality("max_speed"), 16.0, 0.1)]
    })
    .may_warn()
}

#[test]
fn the_rest_carries_on_when_a_jointed_body_is_removed() {
    let within = [(1.0, 2), (0.01, 1), (10.0, 4)].map(|(size, n)| removed_from_within(size, n));
    assert_cases(cut_chains().into_iter().chain(within).chain([removed_from_a_tangle()]));
}

/// A wheel is hinged to the world halfway into the floor, which can never push it out, and a fast ball
/// is hinged to the wheel. Nothing outruns that ball's start and its fall.
#[test]
fn hinges_that_hold_a_body_in_the_floor_make_no_speed() {
    let case = |(scale, mass): (f64, f64)| {
        let velocity = Vec3::new(19.5, -19.5, -20.0) * scale.sqrt();
        let keys = format!("mass: {}, initial_velocity: {}", mass * scale.powi(3), list(velocity));
        let pose = format!(
            "rotateXYZ: [39.383, 82.486, 13.552], scale: {:?}",
            [scale, 2.0 * scale, scale / 2.0]
        );
        let scene = clip(0.5 * scale.sqrt(), 120)
            + &format!("max_depenetration_velocity: {}\n", 3.0 * scale.sqrt())
            + &floor(scale)
            + &ball("ball", [-1.3 * scale, 1.3 * scale, 2.1 * scale], 0.287 * scale, &keys)
            + &posed("wheel", &pose, "subtype: cylinder, height: 0.173")
            + &joint("arm", "revolute", "body0: ball, body1: wheel")
            + &joint("axle", "revolute", "body0: wheel, axis: [1, 1, 0]");
        Case::new(format!("a ball of {mass} kg at a scale of {scale}"), scene, move |run| {
            let (start, found) = (velocity.norm(), run.quality("max_speed"));
            vec![between("max_speed", found, start, 0.0..=start + G * run.end())]
        })
        .may_warn()
    };
    assert_cases(
        [(1.0, 5.0), (1.0, 0.2), (1.0, 500.0), (0.01, 5.0), (0.1, 50.0), (5.0, 5.0)].map(case),
    );
}
