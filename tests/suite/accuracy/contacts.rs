//! Landings, seams, and bodies that start in the floor or barely move on it.

use super::case::*;
use super::scenery::*;
use crate::harness::Vec3;
use crate::shapes::Shape;

/// A cube of 20 cm that falls 90 cm ends under 1 mm aside, with or without a stack on the same floor.
pub fn flat_landings() -> Vec<Case> {
    let case = |size: f64, (subtype, yaw, stacked): (&str, f64, u32)| {
        let keys = match subtype {
            "cube" => format!("subtype: cube, size: {size}"),
            "slab" => {
                format!("subtype: cube, size: {:?}, density: 8000", [3.0 * size, 2.0 * size, size])
            }
            _ => format!("subtype: cylinder, radius: {}, height: {size}, density: 100", size / 2.0),
        };
        let mut scene = clip(1.0 + 2.0 * size.sqrt(), 30)
            + &floor(size)
            + &turned("a", [0.0, 0.0, 5.0 * size], [0.0, 0.0, yaw], &keys);
        for at in 0..stacked {
            let place = [15.0 * size.max(1.0), 0.0, 0.1 + 0.2 * f64::from(at)];
            scene += &cube(&format!("far{at}"), place, 0.2, "");
        }
        let label = format!("a {subtype} of {size} m turned {yaw}° lands by {stacked} cubes");
        Case::new(label, scene, move |run| {
            vec![
                under("the drift", run.position("a").xy().norm(), grown(1e-3, size, 0.2)),
                near("the height", run.position("a").z, size / 2.0, 1e-3),
            ]
        })
    };
    let kinds = [("cube", 0.0, 0), ("cube", 0.0, 3), ("slab", 25.0, 0), ("cylinder", 0.0, 0)];
    [0.2, 0.01, 1.0, 10.0].into_iter().flat_map(|size| kinds.map(|kind| case(size, kind))).collect()
}

#[test]
fn what_lands_flat_stays_where_it_fell() {
    assert_cases(flat_landings());
}

/// Ends on the floor within the 1 mm of a landing, with or without a ball beyond the floor's edge.
pub fn sunk_boxes() -> Vec<Case> {
    let case = |size: f64, (share, company): (f64, bool)| {
        let mut scene = clip(2.0 + size, 30)
            + &floor(size)
            + &cube("a", [0.0, 0.0, (0.5 - share) * size], size, "");
        if company {
            scene += &ball("far", [500.0, 0.0, 5.0], 0.2, "gravity_scale: 0");
        }
        let label = format!("a box of {size} m sunk by {share} of it, far ball: {company}");
        Case::new(label, scene, move |run| {
            vec![near("the height", run.position("a").z, size / 2.0, 1e-3)]
        })
        .may_warn()
    };
    let kinds = [(0.7, false), (0.7, true), (0.2, true)];
    [0.5, 0.01, 2.0, 10.0].into_iter().flat_map(|size| kinds.map(|kind| case(size, kind))).collect()
}

#[test]
fn a_box_that_starts_in_the_floor_ends_on_it() {
    assert_cases(sunk_boxes());
}

/// Nothing above 5 mm/s sleeps, at any size. It goes on within the 1 % of a seam.
pub fn slow_slides() -> Vec<Case> {
    let case = |size: f64, speed: f64| {
        let keys = format!("initial_velocity: [{speed}, 0, 0]");
        let scene = clip(3.0, 10)
            + "friction: 0\n"
            + &floor(size)
            + &ball("ball", [0.0, 0.0, size / 2.0], size / 2.0, &keys)
            + &cube("cube", [0.0, 3.0 * size, size / 2.0], size, &keys);
        Case::new(format!("bodies of {size} m at {speed} m/s"), scene, move |run| {
            let one = |name| {
                within(&format!("the {name}'s way"), run.position(name).x, speed * run.end(), 0.01)
            };
            ["ball", "cube"].map(one).into()
        })
    };
    let at = |size| [0.006, 0.009, 0.011].map(|speed| case(size, speed));
    [1.0, 0.01, 10.0].into_iter().flat_map(at).collect()
}

#[test]
fn a_slow_slide_does_not_fall_asleep() {
    assert_cases(slow_slides());
}

#[derive(Clone, Copy, Debug)]
enum Paving {
    Tiles,
    Triangles,
    Compound,
}

impl Paving {
    /// A level floor of twelve strips along X, each `pitch` long, and any file that it needs.
    fn lay(self, pitch: f64) -> (String, Option<(String, String)>) {
        let size = [pitch, 12.0 * pitch, 0.4 * pitch];
        let place = |at: u32| [(f64::from(at) - 5.5) * pitch, 0.0, -0.2 * pitch];
        let ground =
            |keys: &str| format!("ground: {{type: geometry, physics: collision, {keys}}}\n");
        match self {
            Paving::Tiles => {
                ((0..12).map(|at| fixed_box(&format!("t{at}"), place(at), size)).collect(), None)
            }
            Paving::Triangles => {
                let mesh = Shape::grid(12.0 * pitch as f32, 12).obj();
                (ground("subtype: mesh, path: ground.obj"), Some(("ground.obj".to_owned(), mesh)))
            }
            Paving::Compound => {
                let part = |at| {
                    let operators = format!("transform_operators: [translate: {:?}]", place(at));
                    format!("t{at}: {{subtype: cube, size: {size:?}, {operators}}}")
                };
                let parts = (0..12).map(part).collect::<Vec<_>>().join(", ");
                (ground(&format!("subtype: compound, parts: {{{parts}}}")), None)
            }
        }
    }
}

/// Bodies of 10 cm cross ten seams at 3 m/s within 1 %. No hop is one under a thousandth of that size.
pub fn seams() -> Vec<Case> {
    let case = |size: f64, paving: Paving| {
        let (pitch, radius, speed) = (5.0 * size, size / 2.0, 3.0 * (size / 0.1).sqrt());
        let slides = format!("friction: 0, initial_velocity: [{speed}, 0, 0]");
        let rolls = rolling(speed, radius);
        let (cube, ball) =
            (format!("subtype: cube, size: {size}"), format!("subtype: sphere, radius: {radius}"));
        let cylinder = format!("subtype: cylinder, radius: {radius}, height: {size}");
        let riders = [
            ("box", [0.0; 3], format!("{cube}, {slides}")),
            ("turned_box", [0.0, 0.0, 30.0], format!("{cube}, density: 8000, {slides}")),
            ("sliding_ball", [0.0; 3], format!("{ball}, {slides}")),
            ("rolling_ball", [0.0; 3], format!("{ball}, density: 100, {rolls}")),
            ("sliding_cylinder", [0.0; 3], format!("{cylinder}, {slides}")),
            ("rolling_cylinder", [90.0, 0.0, 0.0], format!("{cylinder}, {rolls}")),
        ];
        let (ground, file) = paving.lay(pitch);
        let mut scene = clip(10.2 * pitch / speed, 120) + "friction_combine: min\n" + &ground;
        for (lane, (name, degrees, keys)) in riders.iter().enumerate() {
            // The box and the rolling cylinder also ride along an edge between triangles.
            let place = [-5.5 * pitch, (lane as f64 * 0.8 - 2.0) * pitch, radius];
            scene += &turned(name, place, *degrees, keys);
        }
        let names = riders.map(|(name, ..)| name);
        Case::new(format!("bodies of {size} m on {paving:?}"), scene, move |run| {
            let one = |name| {
                // A small cylinder keeps its speed on a mesh but wanders, as docs/accuracy.md says.
                let wanders =
                    name == "rolling_cylinder" && size < 0.1 && matches!(paving, Paving::Triangles);
                let counted = Vec3::new(1.0, f64::from(!wanders), 1.0);
                let error = |frame| run.velocity_at(name, frame) / speed - Vec3::x();
                let off = run.most(|frame| error(frame).component_mul(&counted).norm());
                let hop = run.most(|frame| run.moved(name, frame).z);
                [
                    under(&format!("the share of error in {name}'s velocity"), off, 0.01),
                    under(&format!("{name}'s hop"), hop, grown(1e-4, size, 0.1)),
                ]
            };
            names.into_iter().flat_map(one).collect()
        })
        .with_files(file)
    };
    let at = |size| [Paving::Tiles, Paving::Triangles, Paving::Compound].map(|p| case(size, p));
    [0.1, 0.01, 10.0].into_iter().flat_map(at).collect()
}

#[test]
fn nothing_snags_or_hops_at_a_flush_seam() {
    assert_cases(seams());
}
