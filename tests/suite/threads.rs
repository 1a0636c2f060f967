//! One large scene on several threads. Each is large enough for the engine to be given more than one.

use crate::harness::*;

const THRONG: &str = "
body:
  count: 480
  type: geometry
  subtype: {distribution_type: set, values: [cube, cylinder, sphere, cone]}
  physics: rigidbody
  initial_velocity: [-x, -y, -4]
  transform_operators: [scale: 0.2]
  placement: {region: [[-2.5, -2.5, 0], [2.5, 2.5, 2]]}";

fn assert_alike_on_any_number_of_threads(entries: &str) -> Folder {
    let folder = Folder::with_scene(&format!("simulation_time: 0.3\n{FLOOR}{entries}"));
    for jobs in 1..=3 {
        folder.succeed(&format!("bake scene.yaml --format glb,npz --jobs {jobs} -o {jobs}"));
        assert!(folder.files(&jobs.to_string()) == folder.files("1"), "{jobs} threads");
    }
    folder
}

#[test]
fn a_throng_of_bodies_with_a_joint_and_particles_repeats() {
    assert_alike_on_any_number_of_threads(&format!(
        "{THRONG}
accuracy: draft
pivot: {{type: joint, subtype: spherical, body0: body_0}}
dust: {{type: particles, number: 6500, position: ['random()', 'random()', 1], velocity: [0, 0, -3]}}"
    ));
}

#[test]
fn cloth_that_tears_on_a_throng_repeats() {
    let folder = assert_alike_on_any_number_of_threads(&format!(
        "{THRONG}
sheet:
  type: softbody
  kind: cloth
  cells: 20
  tear_strain: 0.2
  forces: [{{vec: ['600 * mass * (abs(x) > 0.2) * sign(x)', 0, 0]}}]
  transform_operators: [translate: [0, 0, 0.5]]"
    ));
    let counts: Vec<i32> = folder.array("1/000000/states.npz", "soft/sheet/count");
    assert!(counts.last() > counts.first());
}

#[test]
fn soft_bodies_that_meet_repeat_with_either_solver() {
    for solver in ["constraints", "fem"] {
        assert_alike_on_any_number_of_threads(&format!(
            "
block: {{type: softbody, cells: 3, solver: {solver}, size: [0.6, 0.6, 0.6], transform_operators: [translate: [0, 0, 0.3]]}}
sheet: {{type: softbody, kind: cloth, cells: 46, size: [2, 2, 0], max_stretch: 0.1, transform_operators: [translate: [0, 0, 0.65]]}}"
        ));
    }
}
