//! The forces and motion that the viewer gives its panel and arrows.

use serde_json::json;

use crate::harness::{FLOOR, Folder, assert_near, body};
use crate::viewer_client::{BALL, Viewer};

const GRAVITY: f64 = 9.81;

#[test]
fn a_pushed_box_has_weight_a_push_support_and_friction() {
    let block = body(
        "box",
        [0.0, 0.0, 0.5],
        "subtype: cube, mass: 2, friction: 0.5, forces: [{vec: [0, 0, 4]}]",
    );
    let scene = format!(
        "simulation_time: 1\n{}\n{block}push: {{type: force, target: box, force: [12, 0, 0]}}\n",
        FLOOR.replace("size", "friction: 0.5, size")
    );
    let folder = Folder::with_scene(&scene);
    let (viewer, states) = (Viewer::ready(&folder, "scene.yaml"), folder.simulate());
    let (track, support) = (viewer.track("box", ""), 2.0 * GRAVITY - 4.0);
    assert_eq!(track.names(), ["gravity", "push", "formula 1", "contact", "friction"]);
    assert_near(track.motion("position", 20), states.position_at("box", 20).into(), 1e-6);
    assert_near(track.motion("velocity", 20), states.velocity_at("box", 20).into(), 1e-6);
    assert_near(track.force("gravity", 20), [0.0, 0.0, -2.0 * GRAVITY], 1e-4);
    assert_near(track.force("push", 20), [12.0, 0.0, 0.0], 1e-3);
    assert_near(track.force("formula 1", 20), [0.0, 0.0, 4.0], 1e-6);
    // The solver's contacts are good to about a percent.
    assert_near(track.force("contact", 20), [0.0, 0.0, support], 0.15);
    assert_near(track.force("friction", 20), [-0.5 * support, 0.0, 0.0], 0.15);
    assert_near(track.motion("acceleration", 20), [(12.0 - 0.5 * support) / 2.0, 0.0, 0.0], 0.1);
    assert_eq!(viewer.description()["contacts"][0]["between"], json!(["floor", "box"]));
}

#[test]
fn a_body_in_flight_gets_no_contact_from_forces_that_change_or_stop() {
    let ball = body(
        "ball",
        [1.0, 0.0, 0.0],
        "subtype: sphere, mass: 1, linear_damping: 0.3, forces: [{vec: [-9 * x, 0, 0]}]",
    );
    let thrust = "thrust: {type: force, target: ball, force: [0, 0, 30], animation: \
        {enabled: {keyframes: [{time: 0, value: true}, {time: 0.52, value: false}]}}}";
    let viewer = Viewer::ready(
        &Folder::with_scene(&format!("simulation_time: 2\n{ball}{thrust}")),
        "scene.yaml",
    );
    let track = viewer.track("ball", "");
    assert_eq!(track.names(), ["gravity", "damping", "thrust", "formula 1"]);
    assert_near(track.force("damping", 9), (-0.3 * track.motion("velocity", 9)).into(), 1e-5);
}

#[test]
fn in_a_loop_the_panel_measures_and_the_overlays_follow_what_is_played() {
    let folder = Folder::with_scene(&format!(
        "{BALL}loop: 0.5\npush: {{type: force, target: ball, force: [3, 0, 0]}}"
    ));
    let track = Viewer::ready(&folder, "scene.yaml").track("ball", "");
    assert_near(track.motion("position", 30), folder.simulate().position("ball").into(), 1e-5);
    assert_near(track.force("push", 30), [3.0, 0.0, 0.0], 1e-6);
    for column in [&track.header["drawn"], &track.header["forces"][1]["points"]] {
        assert_near(track.columns[column.as_u64().unwrap() as usize][30], [0.0; 3], 1e-6);
    }
}

#[test]
fn any_particle_of_many_has_its_own_forces() {
    let scene = "
        simulation_time: 0.5
        dust: {type: particles, number: 5000, mass: 2, position: [i, 0, 9], forces: [{vec: [0, i / n + t, 0]}]}
        puck: {type: particles, mass: 2, velocity: [5, 0, 0], ground: true, friction: 0.25}
    ";
    let viewer = Viewer::ready(&Folder::with_scene(scene), "scene.yaml");
    let dust = viewer.track("dust", "frame=0&x=4321.2&y=0&z=9");
    assert_eq!(
        (&dust.header["particle"], dust.names()),
        (&json!(4321), vec!["gravity", "formula 1"])
    );
    assert_near(dust.force("formula 1", 15), [0.0, 4321.0 / 5000.0 + 0.5, 0.0], 1e-6);
    let puck = viewer.track("puck", "particle=0");
    assert_near(puck.force("contact", 10), [0.0, 0.0, 2.0 * GRAVITY], 1e-3);
    assert_near(puck.force("friction", 10), [-0.5 * GRAVITY, 0.0, 0.0], 1e-3);
    assert_eq!(viewer.sheet("overlays").0.as_array().unwrap().len(), 201);
    for query in ["particle=5000", "frame=16"] {
        let request = format!("GET /take/{}/track?body=0&{query}", viewer.status["take"]);
        assert_eq!(viewer.ask(&request).0, 404);
    }
}

#[test]
fn a_cloth_that_falls_flat_ends_with_air_bearing_its_weight() {
    let scene = "
        simulation_time: 2
        warmup: 0.5
        sheet: {type: softbody, kind: cloth, size: [1, 1, 0], cells: [2, 2], mass: 0.1, aero: {drag: 1}}
    ";
    let folder = Folder::with_scene(scene);
    let track = Viewer::ready(&folder, "scene.yaml").track("sheet", "");
    assert_near(
        track.motion("position", 60),
        folder.simulate().points("soft/sheet/center", 60)[0].into(),
        1e-5,
    );
    assert_near(track.force("gravity", 60), [0.0, 0.0, -0.1 * GRAVITY], 1e-5);
    assert_near(track.force("air", 60), [0.0, 0.0, 0.1 * GRAVITY], 0.02);
}

#[test]
fn a_stone_on_the_bed_of_a_pond_is_borne_by_water_and_contact_apart() {
    let stone = body("stone", [0.0, 0.0, 0.1], "subtype: cube, size: 0.2, density: 2500");
    let scene = format!("simulation_time: 0.4\n{FLOOR}\n{stone}pond: {{type: water, level: 1}}\n");
    let folder = Folder::with_scene(&scene);
    let track = Viewer::ready(&folder, "scene.yaml").track("stone", "");
    assert_eq!(track.names(), ["gravity", "water", "contact"]);
    assert_near(track.force("water", 10), [0.0, 0.0, 8.0 * GRAVITY], 0.1 * GRAVITY);
    assert_near(track.force("contact", 10), [0.0, 0.0, 12.0 * GRAVITY], 0.1 * GRAVITY);
}
