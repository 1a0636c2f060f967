//! Heaps overlap little and come to rest, and `max_overlap` tells the truth about them.

use std::f64::consts::TAU;

use nalgebra::UnitQuaternion;

use super::case::*;
use super::scenery::*;
use crate::harness::{Vec3, root};

/// No frame of a heap of 5 cm cubes overlaps by more.
const OVERLAP: f64 = 1e-3;

/// A box in the world.
struct Block {
    center: Vec3,
    half: Vec3,
    rotation: UnitQuaternion<f64>,
}

impl Block {
    fn axes(&self) -> [Vec3; 3] {
        [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| self.rotation * axis)
    }

    fn reach(&self, direction: Vec3) -> f64 {
        (self.rotation.inverse() * direction).abs().dot(&self.half)
    }

    /// By separating axes. It is not above 0 if they are apart.
    fn depth(&self, other: &Block) -> f64 {
        let apart = other.center - self.center;
        if apart.norm() > self.half.norm() + other.half.norm() {
            return 0.0;
        }
        let (axes, others) = (self.axes(), other.axes());
        let crossed = axes.iter().flat_map(|a| others.map(|b| a.cross(&b)));
        let axes = crossed.filter_map(|axis| axis.try_normalize(1e-6)).chain(axes).chain(others);
        -greatest(axes.map(|axis| apart.dot(&axis).abs() - self.reach(axis) - other.reach(axis)))
    }
}

/// What a heap is made of, each 5 to 10 cm long before it is scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Cube,
    Bracket,
    Tee,
    Torus,
    Bottle,
}

/// A torus's radius and that of its tube.
const RING: [f64; 2] = [0.035, 0.01];

impl Part {
    fn keys(self, scale: f64) -> String {
        let scaled = |factor: f64| format!("transform_operators: [scale: {}]", factor * scale);
        match self {
            Part::Cube => format!("subtype: cube, size: {}", 0.05 * scale),
            Part::Bracket | Part::Tee => {
                format!("subtype: mesh, path: part.obj, concave: true, {}", scaled(1.0))
            }
            Part::Torus => {
                format!(
                    "subtype: torus, radius: {}, tube_radius: {}",
                    RING[0] * scale,
                    RING[1] * scale
                )
            }
            // Without these a bottle on its side would be right to roll for ever.
            Part::Bottle => format!(
                "subtype: bottle, rolling_friction: 0.02, spinning_friction: 0.02, {}",
                scaled(0.06)
            ),
        }
    }

    fn file(self) -> Option<(String, String)> {
        let name = match self {
            Part::Bracket => "bracket.obj",
            Part::Tee => "tee.obj",
            Part::Cube | Part::Torus | Part::Bottle => return None,
        };
        let text = std::fs::read_to_string(root().join("samples/assets/parts").join(name));
        Some(("part.obj".to_owned(), text.unwrap()))
    }

    /// The least and greatest corners of the boxes whose union is its true shape.
    fn boxes(self) -> &'static [[[f64; 3]; 2]] {
        match self {
            Part::Cube => &[[[-0.025; 3], [0.025; 3]]],
            Part::Bracket => &[
                [[-0.03, -0.03, -0.015], [0.04, -0.015, 0.015]],
                [[-0.03, -0.03, -0.015], [-0.015, 0.04, 0.015]],
            ],
            Part::Tee => &[
                [[-0.01, -0.04, -0.01], [0.01, 0.03, 0.01]],
                [[-0.04, 0.01, -0.01], [0.04, 0.03, 0.01]],
            ],
            Part::Torus | Part::Bottle => &[],
        }
    }

    /// The deepest that the true shapes lie in each other or the floor in one frame, from their poses.
    fn overlap(self, run: &Run, frame: usize, count: usize, scale: f64) -> f64 {
        let pose = |at: usize| {
            let name = format!("part_{at}");
            (run.position_at(&name, frame), run.rotation_at(&name, frame))
        };
        let poses: Vec<_> = (0..count).map(pose).collect();
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        if self == Part::Torus {
            let [radius, tube] = RING.map(|length| length * scale);
            let ring = |at: usize| {
                let (center, rotation) = poses[at];
                let angles = (0..256).map(|step| (TAU * f64::from(step) / 256.0).sin_cos());
                angles.map(move |(y, x)| center + rotation * Vec3::new(x, y, 0.0) * radius)
            };
            let depth = |point: Vec3, at: usize| {
                let local = poses[at].1.inverse() * (point - poses[at].0);
                2.0 * tube - (local.xy().norm() - radius).hypot(local.z)
            };
            let mutual = pairs.flat_map(|(a, b)| ring(a).map(move |point| depth(point, b)));
            return greatest(mutual.chain((0..count).flat_map(ring).map(|point| tube - point.z)));
        }
        let blocks_of = |&(origin, rotation): &(Vec3, UnitQuaternion<f64>)| {
            let block = |corners: &[[f64; 3]; 2]| {
                let [least, most] = corners.map(|corner| Vec3::from(corner) * scale / 2.0);
                Block { center: origin + rotation * (least + most), half: most - least, rotation }
            };
            self.boxes().iter().map(block).collect::<Vec<_>>()
        };
        let blocks = &poses.iter().map(blocks_of).collect::<Vec<_>>();
        let mutual = pairs.flat_map(|(a, b)| {
            blocks[a].iter().flat_map(move |one| blocks[b].iter().map(|other| one.depth(other)))
        });
        let sunk = blocks.iter().flatten().map(|block| block.reach(Vec3::z()) - block.center.z);
        greatest(mutual.chain(sunk))
    }
}

/// Parts fall from a column of 20 by 20 by 70 cm, or a lower one if they are few. Cubes get 2 s, as
/// only their overlap is in question. The others get 6 s in which to come to rest.
fn heap(part: Part, count: usize, scale: f64, seed: u32) -> Case {
    let rests = part != Part::Cube;
    let (foot, height) = (if rests { 0.02 } else { 0.3 }, (0.035 * count as f64).max(0.25));
    let region = [[-0.1, -0.1, foot], [0.1, 0.1, foot + height]].map(|at| at.map(|x| x * scale));
    let seconds = if rests { 6.0 * scale.max(0.25).sqrt() } else { 2.0 * scale.sqrt() };
    let scene = clip(seconds, if scale > 1.0 { 10 } else { 30 })
        + &floor(0.2 * scale)
        + &format!(
            "seed: {seed}\npart: {{count: {count}, type: geometry, physics: rigidbody, \
             placement: {{region: {region:?}}}, {}}}\n",
            part.keys(scale)
        );
    let label = format!("a heap of {count} times {part:?} at a scale of {scale}, seed {seed}");
    Case::new(label, scene, move |run| {
        let (limit, told) = (grown(OVERLAP, scale, 1.0), run.quality("max_overlap"));
        let mut readings = vec![under("max_overlap", told, limit)];
        if part != Part::Bottle {
            let measured = run.most(|frame| part.overlap(run, frame, count, scale)).max(0.0);
            readings.push(under("the overlap of the true shapes", measured, limit));
            // Half the limit, or the two readings above would already imply it.
            readings.push(near("max_overlap, against that", told, measured, limit / 2.0));
        }
        if rests {
            let speeds = (0..count).map(|at| run.velocity(&format!("part_{at}")).norm());
            let what = format!("at_rest, with a top speed of {} m/s,", greatest(speeds) as f32);
            readings.push(near(&what, run.quality("at_rest"), 1.0, 0.0));
        }
        readings
    })
    .with_files(part.file())
}

pub fn falling_cubes() -> Vec<Case> {
    let others = [(20, 0.2), (40, 1.0), (8, 20.0), (8, 200.0)];
    let rows = [(20, 1.0); 10].into_iter().chain(others).zip(0..);
    rows.map(|((count, scale), seed)| heap(Part::Cube, count, scale, seed)).collect()
}

#[test]
fn falling_cubes_overlap_by_under_a_millimetre_in_every_frame() {
    assert_cases(falling_cubes());
}

#[test]
fn heaps_of_concave_meshes_come_to_rest_and_overlap_little() {
    assert_cases([
        heap(Part::Bracket, 4, 1.0, 0),
        heap(Part::Bracket, 30, 1.0, 1),
        heap(Part::Bracket, 8, 0.15, 2),
        heap(Part::Tee, 12, 1.0, 3),
        heap(Part::Tee, 8, 10.0, 4),
        heap(Part::Tee, 4, 125.0, 5),
    ]);
}

#[test]
fn heaps_of_tori_and_bottles_come_to_rest_and_overlap_little() {
    assert_cases([
        heap(Part::Torus, 8, 1.0, 0),
        heap(Part::Torus, 4, 10.0, 1),
        heap(Part::Bottle, 6, 1.0, 2),
        heap(Part::Bottle, 4, 10.0, 3),
    ]);
}

/// A ball lies in the crook of a bracket, deep inside its hull, and cuts one arm by a known depth.
#[test]
fn max_overlap_is_the_true_depth_in_a_concave_part() {
    let case = |scale: f64, depth: f64| {
        let place = [0.015 * scale, (-0.005 - depth) * scale, 0.0];
        let scene = format!(
            "simulation_time: 0\npart: {{type: geometry, physics: rigidbody, {}}}\n{}",
            Part::Bracket.keys(scale),
            ball("ball", place, 0.01 * scale, "")
        );
        let label = format!("a ball {depth} m into a bracket, at a scale of {scale}");
        Case::new(label, scene, move |run| {
            let right = depth.max(0.0) * scale;
            vec![near("max_overlap", run.quality("max_overlap"), right, OVERLAP / 2.0 * scale)]
        })
        .with_files(Part::Bracket.file())
        .may_warn()
    };
    let at = |scale| [-0.003, 0.0015, 0.005].map(|depth| case(scale, depth));
    assert_cases([1.0, 0.15, 140.0].into_iter().flat_map(at));
}
