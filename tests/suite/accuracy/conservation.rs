//! Mechanisms that whip, spin or carry a heavy load keep their energy and momentum.

use super::case::*;
use super::scenery::*;
use super::solid::Solid;
use crate::harness::{Vec3, body};

/// Let go from level. The links pass through each other, so nothing takes energy. It holds within
/// 2 % of the greatest kinetic energy, in every frame.
#[test]
fn a_chain_that_whips_keeps_its_energy_whatever_hangs_from_it() {
    let case = |(count, load, pitch, subtype): (usize, f64, f64, &str)| {
        let links: Vec<Solid> =
            (0..count).map(|at| Solid::ball(&format!("l{at}"), 0.4 * pitch)).collect();
        let mut scene = clip(8.0 * pitch.sqrt(), 60);
        for (at, link) in links.iter().enumerate() {
            let mass = if at + 1 == count { load } else { 1.0 };
            let (x, keys) = (pitch * at as f64, format!("{}, mass: {mass}, mask: [3]", link.keys));
            let parent = at.checked_sub(1).map_or(String::new(), |at| format!("body1: l{at},"));
            scene += &body(&format!("l{at}"), [x + pitch / 2.0, 0.0, 0.0], &keys);
            let keys = format!("body0: l{at}, {parent} anchor: [{x}, 0, 0], axis: [0, 1, 0]");
            scene += &joint(&format!("j{at}"), subtype, &keys);
        }
        Case::new(format!("{count} {subtype} links of {pitch} m, 1:{load}"), scene, move |run| {
            let energy = |frame| links.iter().map(|link| link.energy(run, frame, 0.0)).sum::<f64>();
            let kinetic =
                run.most(|frame| links.iter().map(|l| l.kinetic_energy(run, frame)).sum());
            let error = run.most(|frame| energy(frame).abs()) / kinetic;
            vec![under("the share of error in its energy", error, 0.02)]
        })
    };
    assert_cases(
        [
            (3, 1.0, 0.1, "revolute"),
            (3, 10.0, 1.0, "spherical"),
            (8, 1.0, 0.1, "spherical"),
            (5, 1000.0, 0.1, "spherical"),
            (10, 500.0, 0.3, "revolute"),
            (25, 1.0, 0.3, "revolute"),
        ]
        .map(case),
    );
}

/// Their centre of mass flies as one body's would, within a thousandth of their distance.
#[test]
fn joined_bodies_that_spin_in_flight_keep_their_momentum() {
    let case = |(size, subtype): (f64, &str)| {
        let rate = 20.0 / size.sqrt();
        let solids = ["a", "b"].map(|name| Solid::cuboid(name, [size / 5.0; 3]));
        let mut scene = clip(2.0 * size.sqrt(), 30);
        for (name, side) in [("a", -0.5), ("b", 0.5)] {
            let keys = format!(
                "initial_velocity: [0, {}, 0], initial_angular_velocity: [0, 0, {}]",
                side * size * rate,
                rate.to_degrees()
            );
            scene += &cube(name, [side * size, 0.0, 0.0], size / 5.0, &keys);
        }
        scene += &joint("j", subtype, "body0: a, body1: b, anchor: [0, 0, 0]");
        Case::new(format!("a {subtype} pair {size} m apart"), scene, move |run| {
            let center = (run.position("a") + run.position("b")) / 2.0;
            let fall = Vec3::z() * (-G * run.end().powi(2) / 2.0);
            let turning = |frame| {
                solids.iter().map(|solid| solid.angular_momentum(run, frame).z).sum::<f64>()
            };
            vec![
                near_vector("the centre of mass", center, fall, 1e-3 * size),
                within("the angular momentum", turning(run.last), turning(0), 1e-3),
            ]
        })
    };
    let at = |size| ["fixed", "revolute", "spherical"].map(|subtype| case((size, subtype)));
    assert_cases([0.1, 1.0, 10.0].into_iter().flat_map(at));
}

/// However few steps a swing takes. A stiff one may lose speed.
#[test]
fn a_stiff_spring_never_gains_speed() {
    let case = |stiffness: f64| {
        let spring = format!("body0: a, anchor: [-1, 0, 0], stiffness: {stiffness}");
        let scene = clip(10.0, 240)
            + "gravity: 0\n"
            + &ball("a", [0.0; 3], 0.05, "mass: 1, initial_velocity: [1, 0, 0]")
            + &joint("spring", "spring", &spring);
        Case::new(format!("1 kg on {stiffness} N/m"), scene, |run| {
            let last_half = |frame: usize| run.velocity_at("a", frame.max(run.last / 2)).norm();
            vec![under("the top speed after 5 s", run.most(last_half), 1.01)]
        })
        .may_warn()
    };
    assert_cases([1e3, 1e4, 2e4, 3e4, 5e4, 1e5].map(case));
}
