//! Impacts keep momentum and symmetry, and never make energy.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::case::*;
use super::scenery::*;
use super::solid::Solid;
use crate::harness::{Vec3, body};

/// The error allowed in a speed, as a share of that of the blow: a cradle's 0 0 0 0 1 within 0.02.
const SPEED: f64 = 0.02;
/// The share of its energy that what is elastic keeps.
const KEPT: RangeInclusive<f64> = 0.98..=1.005;
const ELASTIC: &str = "restitution: 1\nfriction: 0\n";

fn launched(speed: f64) -> String {
    format!("initial_velocity: [{speed}, 0, 0]")
}

/// As many balls leave a row as struck it.
pub fn cradles() -> Vec<Case> {
    let case = |(radius, count, strikers, speed): (f64, usize, usize, f64), gap: f64| {
        let run_up = 6.52 * radius;
        let mut scene = clip(3.0 * run_up / speed, 30) + "gravity: 0\n" + ELASTIC;
        for at in 0..count {
            let x = at as f64 * (2.0 + gap) * radius;
            let (x, speed) = if at < strikers { (x - run_up, speed) } else { (x, 0.0) };
            scene += &ball(&format!("b{at}"), [x, 0.0, 0.0], radius, &launched(speed));
        }
        let label = format!("{strikers} of {count} balls of radius {radius} m, {gap} radii apart");
        Case::new(label, scene, move |run| {
            let one = |at: usize| {
                let right = Vec3::x() * f64::from(at >= count - strikers);
                let found = run.velocity(&format!("b{at}")) / speed;
                near_vector(&format!("ball {at}'s share of the speed"), found, right, SPEED)
            };
            (0..count).map(one).collect()
        })
    };
    [
        (0.025, 5, 1, 1.0),
        (0.005, 5, 1, 0.4),
        (0.025, 5, 2, 1.0),
        (0.5, 12, 1, 20.0),
        (5.0, 3, 1, 14.0),
    ]
    .into_iter()
    .flat_map(|row| [0.0, 0.02].map(|gap| case(row, gap)))
    .collect()
}

#[test]
fn a_blow_passes_through_a_row_of_balls() {
    assert_cases(cradles());
}

/// Seen half a swing after the first ball is let go, when the last is at its highest.
pub fn hanging_cradles() -> Vec<Case> {
    let case = |(radius, count, gap): (f64, usize, f64)| {
        let (length, angle) = (10.0 * radius, 0.5_f64);
        let mut scene = clip(TAU * (length / G).sqrt() / 2.0, 120) + ELASTIC;
        let balls: Vec<_> = (0..count).map(|at| Solid::ball(&format!("b{at}"), radius)).collect();
        for (at, ball) in balls.iter().enumerate() {
            let x = at as f64 * (2.0 + gap) * radius;
            let (sin, cos) = if at == 0 { angle.sin_cos() } else { (0.0, 1.0) };
            scene += &body(&ball.name, [x - length * sin, 0.0, -length * cos], &ball.keys);
            scene += &hinge(&format!("j{at}"), [x, 0.0, 0.0], &format!("body0: b{at}"));
        }
        let label = format!("{count} hanging balls of radius {radius} m, {gap} radii apart");
        Case::new(label, scene, move |run| {
            let start = balls[0].energy(run, 0, -length);
            let one = |(at, ball): (usize, &Solid)| {
                // The speed at the foot of its swing.
                let share = (ball.energy(run, run.last, -length) / start).abs().sqrt();
                let what = format!("ball {at}'s share of the speed");
                near(&what, share, f64::from(at == count - 1), SPEED)
            };
            balls.iter().enumerate().map(one).collect()
        })
    };
    [(0.025, 5, 0.0), (0.025, 5, 0.02), (0.005, 3, 0.0), (0.5, 7, 0.0), (5.0, 5, 0.002)]
        .map(case)
        .into()
}

#[test]
fn a_hanging_cradle_sends_out_only_its_last_ball() {
    assert_cases(hanging_cradles());
}

/// Some twenty bounces from ten radii up.
pub fn elastic_balls() -> Vec<Case> {
    let case = |(radius, density): (f64, f64)| {
        let ball = Solid::ball("ball", radius);
        let scene = clip(20.0 * (radius / 0.1).sqrt(), if radius > 1.0 { 5 } else { 30 })
            + "restitution: 1\n"
            + &floor(radius)
            + &body(
                "ball",
                [0.0, 0.0, 11.0 * radius],
                &format!("{}, density: {density}", ball.keys),
            );
        Case::new(format!("an elastic ball of radius {radius} m"), scene, move |run| {
            let share = |frame| ball.energy(run, frame, radius) / ball.energy(run, 0, radius);
            vec![
                between("the least share of its energy", run.least(share), 1.0, KEPT),
                between("the greatest share of its energy", run.most(share), 1.0, KEPT),
            ]
        })
    };
    [(0.1, 1000.0), (0.005, 8000.0), (0.5, 10.0), (5.0, 1000.0)].map(case).into()
}

#[test]
fn an_elastic_ball_keeps_its_energy() {
    assert_cases(elastic_balls());
}

/// What lands squarely rises to e² of its drop, within the energy of [`KEPT`], and does not turn.
pub fn bounces() -> Vec<Case> {
    let case = |subtype: &str, (size, drop, restitution): (f64, f64, f64)| {
        let keys = match subtype {
            "cylinder" => format!("radius: {}, height: {size}", size / 2.0),
            "sphere" => format!("radius: {}", size / 2.0),
            _ => format!("size: {size}"),
        };
        let fall = (2.0 * drop / G).sqrt();
        let scene = clip(fall * (1.0 + restitution), 240)
            + &format!("restitution: {restitution}\n")
            + &floor(size)
            + &body("a", [0.0, 0.0, size / 2.0 + drop], &format!("subtype: {subtype}, {keys}"));
        let label = format!("a {subtype} of {size} m dropped {drop} m at {restitution}");
        Case::new(label, scene, move |run| {
            let rise = run.position("a").z - size / 2.0 + run.velocity("a").z.powi(2) / (2.0 * G);
            let right = drop * restitution * restitution;
            let speed = SPEED * G * fall;
            vec![
                between("the rise", rise, right, KEPT.start() * right..=KEPT.end() * right),
                under("the rim's speed of turning", run.spin("a").norm() * size / 2.0, speed),
                under("the speed aside", run.velocity("a").xy().norm(), speed),
            ]
        })
    };
    [(1.0, 1.0, 0.9), (0.2, 0.05, 0.9), (0.01, 0.05, 0.9), (0.1, 3.0, 0.5), (10.0, 10.0, 0.7)]
        .into_iter()
        .flat_map(|row| ["cylinder", "sphere", "cube"].map(|subtype| case(subtype, row)))
        .collect()
}

#[test]
fn a_square_bounce_rises_by_the_restitution_squared_with_no_spin() {
    assert_cases(bounces());
}

/// Of equal balls, the struck one takes the speed along the line of centres at the moment of the
/// touch, and the other keeps the rest. At speed they cross many radii in a step.
pub fn oblique_blows() -> Vec<Case> {
    let case = |(radius, speed): (f64, f64), degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let start = [-7.3 * radius, -2.0 * radius * sin, 0.0];
        let scene = clip(15.0 * radius / speed, 30)
            + "gravity: 0\n"
            + ELASTIC
            + &ball("cue", start, radius, &launched(speed))
            + &ball("struck", [0.0; 3], radius, "");
        let label = format!("balls of radius {radius} m at {speed} m/s and {degrees}°");
        Case::new(label, scene, move |run| {
            let [cue, struck] = ["cue", "struck"].map(|name| run.velocity(name) / speed);
            let along = Vec3::new(cos, sin, 0.0) * cos;
            vec![
                near_vector("the struck ball's share of the speed", struck, along, SPEED),
                near_vector("the cue ball's share of the speed", cue, Vec3::x() - along, SPEED),
                near("the angle between them", cue.angle(&struck), TAU / 4.0, SPEED),
            ]
        })
    };
    [(0.0286, 2.0), (0.0286, 12.0), (0.005, 0.3), (0.005, 5.0), (0.5, 100.0), (5.0, 20.0)]
        .into_iter()
        .flat_map(|row| [30.0, 10.0, 60.0].map(|degrees| case(row, degrees)))
        .collect()
}

#[test]
fn equal_balls_part_at_a_right_angle() {
    assert_cases(oblique_blows());
}

/// A cue ball strikes a triangle of touching balls squarely. A rack that starts at its second row is
/// a pair struck at once, from which the cue ball comes back at a fifth of its speed.
pub fn racks() -> Vec<Case> {
    let case = |(radius, rows, speed): (f64, RangeInclusive<u32>, f64)| {
        let places: Vec<_> =
            rows.clone().flat_map(|row| (0..=row).map(move |at| (row, at))).collect();
        let mut scene = clip(20.0 * radius / speed, 30) + "gravity: 0\n" + ELASTIC;
        scene += &ball("cue", [-5.3 * radius, 0.0, 0.0], radius, &launched(speed));
        for &(row, at) in &places {
            let [x, y] = [f64::from(row) * 3.0_f64.sqrt(), f64::from(2 * at) - f64::from(row)];
            scene += &ball(&format!("b{row}_{at}"), [x * radius, y * radius, 0.0], radius, "");
        }
        let label = format!("a rack of {} balls of radius {radius} m", places.len());
        Case::new(label, scene, move |run| {
            let of = |&(row, at): &(u32, u32)| run.velocity(&format!("b{row}_{at}")) / speed;
            let mirror = Vec3::new(1.0, -1.0, 1.0);
            let unlike = |&(row, at): &(u32, u32)| {
                (of(&(row, at)) - of(&(row, row - at)).component_mul(&mirror)).norm()
            };
            let cue = run.velocity("cue") / speed;
            let all = || places.iter().map(of).chain([cue]);
            let mut readings = vec![
                under(
                    "the asymmetry",
                    greatest(places.iter().map(unlike).chain([cue.y.abs()])),
                    SPEED,
                ),
                near_vector("the share of momentum", all().sum(), Vec3::x(), 1e-3),
                between("the share of energy", all().map(|v| v.norm_squared()).sum(), 1.0, KEPT),
                under("the cue ball's share of the speed", cue.norm(), 0.5),
            ];
            if rows == (1..=1) {
                readings.push(near("the cue ball's way back", cue.x, -0.2, SPEED));
            }
            readings
        })
    };
    [
        (0.0286, 0..=4, 8.0),
        (0.0286, 1..=1, 1.0),
        (0.005, 0..=2, 0.5),
        (0.5, 0..=1, 5.0),
        (5.0, 0..=3, 30.0),
        (5.0, 1..=1, 30.0),
    ]
    .map(case)
    .into()
}

#[test]
fn a_square_break_is_symmetric() {
    assert_cases(racks());
}

/// The lower ball turns at the floor and meets the upper one, which leaves at (3 M - m) / (M + m) of
/// the speed of the fall.
pub fn stacked_drops() -> Vec<Case> {
    let case = |(radius, ratio, gap): (f64, f64, f64)| {
        let (drop, small) = (10.0 * radius, radius / 2.0);
        let levels = [radius, 2.0 * radius + small];
        let mass = 1000.0 * radius.powi(3);
        let scene = clip(1.3 * (2.0 * drop / G).sqrt(), 120)
            + ELASTIC
            + &floor(radius)
            + &ball(
                "low",
                [0.0, 0.0, levels[0] + drop],
                radius,
                &format!("mass: {}", ratio * mass),
            )
            + &ball(
                "high",
                [0.0, 0.0, levels[1] + drop + gap * radius],
                small,
                &format!("mass: {mass}"),
            );
        let label = format!("balls of {ratio}:1 and radius {radius} m, {gap} radii apart");
        Case::new(label, scene, move |run| {
            let share = |name, level: f64| {
                let height = run.position(name).z - level;
                ((run.velocity(name).z.powi(2) / (2.0 * G) + height) / drop).sqrt()
            };
            let [low, high] = [ratio - 3.0, 3.0 * ratio - 1.0].map(|part| part / (ratio + 1.0));
            vec![
                near("the upper ball's share of the speed", share("high", levels[1]), high, SPEED),
                near("the lower ball's share of the speed", share("low", levels[0]), low, SPEED),
            ]
        })
    };
    [(0.12, 10.0, 0.01), (0.12, 10.0, 0.0), (0.01, 6.0, 0.01), (0.5, 100.0, 0.01), (5.0, 20.0, 0.0)]
        .map(case)
        .into()
}

#[test]
fn a_light_ball_dropped_on_a_heavy_one_leaves_at_nearly_three_times_the_speed() {
    assert_cases(stacked_drops());
}

/// A line for the shape with a random pose, density, surface and spin.
fn thrown(solid: &Solid, at: Vec3, velocity: Vec3, rate: f64, random: &mut ChaCha8Rng) -> String {
    let degrees = [(); 3].map(|()| random.random_range(0.0..360.0));
    let spin = [(); 3].map(|()| (rate * random.random_range(-1.0..1.0)).to_degrees());
    let keys = format!(
        "{}, density: {}, friction: {}, restitution: {}, initial_velocity: {}, \
         initial_angular_velocity: {spin:?}",
        solid.keys,
        random.random_range(300.0..3000.0),
        random.random_range(-0.2..1.0_f64).max(0.0),
        random.random_range(-0.2..1.5_f64).clamp(0.0, 1.0),
        list(velocity),
    );
    turned(&solid.name, at.into(), degrees, &keys)
}

/// The most that energy climbs from any earlier frame, against the 0.5 % of [`KEPT`].
fn never_rises(run: &Run, energy: impl Fn(usize) -> f64) -> Reading {
    let mut least = f64::INFINITY;
    let rises = (0..=run.last).map(&energy).map(|now| {
        least = least.min(now);
        now - least
    });
    under("the rise in the share of energy", greatest(rises) / energy(0), KEPT.end() - 1.0)
}

/// Two to five shapes fly at one point. Momentum is kept to rounding, for which 0.1 % is ample.
/// Angular momentum also passes through the tumbling of each body, and gets the 0.5 % of energy.
pub fn free_collisions() -> Vec<Case> {
    let case = |seed: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (size, count) = ([0.2, 0.01, 1.0, 10.0_f64][seed as usize % 4], 2 + seed / 4 % 4);
        let speed = 4.0 * size.sqrt();
        let mut scene = clip(5.0 * size / speed, 120) + "gravity: 0\n";
        let mut solids = Vec::new();
        for at in 0..count {
            let solid = Solid::random(&format!("b{at}"), size, &mut random);
            let (y, x) = (TAU * at as f64 / count as f64).sin_cos();
            let (out, miss) = (Vec3::new(x, y, 0.0), Vec3::z() * random.random_range(-0.1..0.1));
            scene +=
                &thrown(&solid, (2.0 * out + miss) * size, -out * speed, speed / size, &mut random);
            solids.push(solid);
        }
        Case::new(format!("{count} free shapes of {size} m, seed {seed}"), scene, move |run| {
            let whole: f64 = solids.iter().map(|solid| solid.momentum(run, 0).norm()).sum();
            let drift = |of: fn(&Solid, &Run, usize) -> Vec3| {
                let sum = |frame| solids.iter().map(|solid| of(solid, run, frame)).sum::<Vec3>();
                run.most(|frame| (sum(frame) - sum(0)).norm()) / whole
            };
            let change = |s: &Solid| (run.velocity(&s.name) - run.velocity_at(&s.name, 0)).norm();
            let blow = greatest(solids.iter().map(change)) / speed;
            vec![
                under("the share of momentum lost", drift(Solid::momentum), 1e-3),
                under(
                    "the share of angular momentum lost",
                    drift(Solid::angular_momentum) / size,
                    5e-3,
                ),
                never_rises(run, |frame| solids.iter().map(|s| s.kinetic_energy(run, frame)).sum()),
                between("the hardest blow's share of the speed", blow, 1.0, 0.1..=f64::INFINITY),
            ]
        })
    };
    (0..32).map(case).collect()
}

#[test]
fn free_collisions_keep_momentum_and_angular_momentum_and_make_no_energy() {
    assert_cases(free_collisions());
}

/// One to three shapes tumble onto the floor and each other.
pub fn tumbles() -> Vec<Case> {
    let case = |seed: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (size, count) = ([0.2, 0.01, 1.0, 10.0_f64][seed as usize % 4], 1 + seed % 3);
        let mut scene =
            clip(4.0 * size.sqrt(), 60) + "restitution_combine: max\n" + &floor(4.0 * size);
        let mut solids = Vec::new();
        for at in 0..count {
            let solid = Solid::random(&format!("b{at}"), size, &mut random);
            let place = Vec3::z() * (3 + 2 * at) as f64 * size;
            scene += &thrown(&solid, place, Vec3::zeros(), 2.0 / size.sqrt(), &mut random);
            solids.push(solid);
        }
        Case::new(format!("{count} falling shapes of {size} m, seed {seed}"), scene, move |run| {
            vec![never_rises(run, |frame| solids.iter().map(|s| s.energy(run, frame, 0.0)).sum())]
        })
    };
    (0..24).map(case).collect()
}

#[test]
fn no_bounce_on_the_floor_makes_energy() {
    assert_cases(tumbles());
}

/// It leaves at its restitution's share of the speed, within 1 %, and its rim moves no faster.
#[test]
fn a_ring_that_lands_level_bounces_level() {
    let case = |(radius, restitution): (f64, f64)| {
        let (drop, rest) = (8.0 * radius, radius / 2.0);
        let fall = (2.0 * drop / G).sqrt();
        let scene = clip(1.3 * fall, 240)
            + &format!("restitution: {restitution}\n")
            + &floor(radius)
            + &body("a", [0.0, 0.0, rest + drop], &format!("subtype: torus, radius: {radius}"));
        Case::new(format!("a ring of {radius} m at {restitution}"), scene, move |run| {
            let speed = (G * fall * restitution - G * (run.end() - fall)).max(0.0);
            vec![
                near_vector("its velocity", run.velocity("a"), Vec3::z() * speed, 0.01 * G * fall),
                under("the speed of its rim", run.spin("a").norm() * radius, 0.01 * G * fall),
            ]
        })
    };
    assert_cases([(0.1, 0.8), (0.1, 0.0), (0.01, 0.5), (5.0, 0.8)].map(case));
}
