//! What is stacked stands still.
//!
//! A contact gives by a length that depends on the load as a multiple of the bodies' own weight, and
//! not on their size. So each limit on sinking is the same at every size.

use super::case::*;
use super::scenery::*;
use crate::harness::body;

/// That a body never sinks or moves aside by more than so much. The sinking comes first.
fn stands(run: &Run, name: &str, down: f64, aside: f64) -> Vec<Reading> {
    vec![
        under("the top's sinking", run.most(|frame| run.moved(name, frame).z.abs()), down),
        under("the top's drift", run.most(|frame| run.moved(name, frame).xy().norm()), aside),
    ]
}

/// Cubes `c0` upward, each with its own density.
fn column(size: f64, densities: &[f64]) -> String {
    let one = |(at, density): (usize, &f64)| {
        let place = [0.0, 0.0, (at as f64 + 0.5) * size];
        cube(&format!("c{at}"), place, size, &format!("density: {density}"))
    };
    floor(size) + &densities.iter().enumerate().map(one).collect::<String>()
}

/// Under 1 mm/s through the last half of 10 s, at every size.
pub fn few_cubes() -> Vec<Case> {
    let stacks: [&[f64]; 4] =
        [&[1000.0, 10000.0], &[1000.0, 1000.0], &[1000.0; 3], &[8000.0, 100.0, 3000.0, 500.0]];
    let case = |size: f64, densities: &[f64]| {
        let count = densities.len();
        let scene = clip(10.0, 30) + &column(size, densities);
        Case::new(format!("cubes of {size} m and {densities:?} kg/m³"), scene, move |run| {
            let speeds = (run.last / 2..=run.last).flat_map(|frame| {
                (0..count).map(move |at| run.velocity_at(&format!("c{at}"), frame).norm())
            });
            vec![under("the top speed after 5 s", greatest(speeds), 1e-3)]
        })
    };
    [0.2, 0.01, 1.0, 10.0].into_iter().flat_map(|size| stacks.map(|d| case(size, d))).collect()
}

#[test]
fn a_few_stacked_cubes_come_to_rest() {
    assert_cases(few_cubes());
}

pub fn tower(size: f64, count: usize, density: f64, limit: f64) -> Case {
    let scene = clip(10.0, 30) + &column(size, &vec![density; count]);
    Case::new(format!("a tower of {count} cubes of {size} m, {density} kg/m³"), scene, move |run| {
        stands(run, &format!("c{}", count - 1), limit, grown(limit, size, 0.05))
    })
}

/// The top of up to twenty cubes sinks under 1.5 mm.
pub fn towers() -> Vec<Case> {
    [(0.05, 20, 600.0), (0.01, 20, 8000.0), (0.3, 7, 50.0), (1.0, 20, 1000.0), (10.0, 20, 2400.0)]
        .map(|(size, count, density)| tower(size, count, density, 1.5e-3))
        .into()
}

#[test]
fn a_tower_of_twenty_sinks_under_a_millimetre_and_a_half() {
    assert_cases(towers());
}

#[test]
fn at_exact_a_tower_of_forty_sinks_under_half_a_millimetre() {
    assert_cases(
        [0.05, 0.01, 1.0].map(|size| tower(size, 40, 600.0, 5e-4).and("exact", "accuracy: exact")),
    );
}

/// Stands for 10 s and sinks under 1 mm, for blocks 75 mm long.
pub fn jenga() -> Vec<Case> {
    let case = |(length, layers, density): (f64, usize, f64)| {
        let (width, height) = (length / 3.0, length / 5.0);
        let mut scene = clip(10.0, 30) + "friction: 0.4\n" + &floor(length);
        for (layer, at) in (0..layers).flat_map(|layer| (0..3).map(move |at| (layer, at))) {
            let (aside, z) = (f64::from(at - 1) * 1.02 * width, (layer as f64 + 0.5) * height);
            let (place, size) = match layer % 2 {
                0 => ([aside, 0.0, z], [width, length, height]),
                _ => ([0.0, aside, z], [length, width, height]),
            };
            let keys = format!("subtype: cube, size: {size:?}, density: {density}");
            scene += &body(&format!("b{layer}_{at}"), place, &keys);
        }
        Case::new(format!("{layers} layers of Jenga blocks of {length} m"), scene, move |run| {
            let top = |at| format!("b{}_{at}", layers - 1);
            (0..3).flat_map(|at| stands(run, &top(at), 1e-3, grown(1e-3, length, 0.075))).collect()
        })
    };
    [(0.075, 18, 600.0), (0.01, 8, 2000.0), (1.0, 12, 100.0), (10.0, 18, 600.0)].map(case).into()
}

#[test]
fn a_jenga_tower_stands() {
    assert_cases(jenga());
}

/// The top of ten coins 24 mm across moves under 0.5 mm aside and 0.5 mm down.
pub fn coins() -> Vec<Case> {
    let case = |(across, count, density): (f64, u32, f64)| {
        let (radius, height) = (across / 2.0, across / 12.0);
        let keys =
            format!("subtype: cylinder, radius: {radius}, height: {height}, density: {density}");
        let coin = |at: u32| {
            // Each is off centre in another direction.
            let (x, y) = (2.4 * f64::from(at)).sin_cos();
            let place = [x * across / 48.0, y * across / 48.0, (f64::from(at) + 0.5) * height];
            body(&format!("c{at}"), place, &keys)
        };
        let scene = clip(5.0, 30) + &floor(across) + &(0..count).map(coin).collect::<String>();
        Case::new(format!("{count} coins {across} m across"), scene, move |run| {
            stands(run, &format!("c{}", count - 1), 5e-4, grown(5e-4, across, 0.024))
        })
    };
    [(0.024, 10, 8e3), (0.01, 10, 2700.0), (0.024, 3, 8e3), (0.5, 6, 100.0), (10.0, 10, 8e3)]
        .map(case)
        .into()
}

#[test]
fn a_stack_of_coins_stands() {
    assert_cases(coins());
}

/// A heavy cube on a light one, let go from `drop` sizes above it, and off centre if it falls.
pub fn heavy_on_light(size: f64, ratio: f64, drop: f64, limit: f64) -> Case {
    let off = if drop > 0.0 { 0.1 * size } else { 0.0 };
    let mass = 125.0 * size.powi(3);
    let scene = clip(2.0 + size.sqrt(), 30)
        + &floor(size)
        + &cube("light", [0.0, 0.0, size / 2.0], size, &format!("mass: {mass}"))
        + &cube(
            "heavy",
            [off, off / 2.0, (1.5 + drop) * size],
            size,
            &format!("mass: {}", ratio * mass),
        );
    Case::new(format!("{ratio}:1 at {size} m, dropped by {drop} sizes"), scene, move |run| {
        // Still stacked: neither has gone aside by more than the 10 % that the drop is off centre.
        let aside = |name| run.moved(name, run.last).xy().norm();
        vec![
            under("the sinking", (1.5 * size - run.position("heavy").z).abs(), limit),
            under("the base's drift", aside("light"), 0.1 * size),
            under("the load's drift", aside("heavy"), 0.1 * size),
        ]
    })
}

/// Up to 100:1 stays stacked and sinks under 1 mm.
pub fn mass_ratios() -> Vec<Case> {
    let loads = [(100.0, 1.5), (100.0, 0.0), (30.0, 1.5), (3.0, 1.5)];
    let at = |size| loads.map(|(ratio, drop)| heavy_on_light(size, ratio, drop, 1e-3));
    [0.2, 0.01, 1.0, 10.0].into_iter().flat_map(at).collect()
}

#[test]
fn a_light_cube_carries_a_hundred_times_its_mass_set_down_or_dropped() {
    assert_cases(mass_ratios());
}

#[test]
fn at_exact_a_thousand_to_one_sinks_under_half_a_millimetre() {
    let case = |size| heavy_on_light(size, 1000.0, 0.0, 5e-4).and("exact", "accuracy: exact");
    assert_cases([0.2, 0.01, 1.0, 10.0].map(case));
}
