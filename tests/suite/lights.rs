//! Each kind of light against its closed form.

use std::f64::consts::PI;

use crate::footage::*;
use crate::harness::*;

/// It shows the irradiance on it, over π.
const WHITE: &str = "floor: {type: geometry, subtype: plane, size: 200, color: white, ior: 1}\n";
const DARK: &str = "sky: {type: light, subtype: dome, intensity: 0}\n";
/// Above the camera.
const OVERHEAD: &str = "transform_operators: [translate: [0, 0, 20]]";

fn lit_by(lights: &str) -> Channel {
    radiance(&format!("{WHITE}{lights}"), "samples: 16")
}

/// For a light that is so large that its samples differ.
fn lit_softly_by(lights: &str) -> Channel {
    radiance(&format!("{WHITE}{lights}"), "samples: 128")
}

#[test]
fn a_distant_light_gives_its_cosine_at_any_angle() {
    for angle in [0, 3, 40] {
        let sun = format!(
            "sun: {{type: light, subtype: distant, angle: {angle}, transform_operators: [rotateX: 60]}}"
        );
        assert_within(lit_by(&sun).middle(), 0.5, 0.005);
    }
}

#[test]
fn a_sphere_light_falls_with_the_square_of_the_distance_at_any_radius() {
    for radius in [0.0, 0.1, 3.0] {
        let seen = lit_by(&format!(
            "bulb: {{type: light, subtype: sphere, radius: {radius}, transform_operators: [translate: [0, 0, 4]]}}"
        ));
        assert_within(seen.mean(49..51, 29..31), 10.0 / 16.0, 0.005);
        assert_within(seen.mean(79..81, 29..31), 10.0 / 25.0 * 0.8, 0.01);
    }
}

#[test]
fn a_glowing_ball_gives_its_radiance_times_the_square_of_its_sine() {
    for radius in [0.5, 8.0] {
        let glow = format!("radius: {radius}, color: black, ior: 1, emission: [50, 0, 0]");
        for ball in [
            format!("type: geometry, subtype: sphere, {OVERHEAD}"),
            "type: particles, number: 1, position: [0, 0, 20]".into(),
        ] {
            let seen = lit_by(&format!("{DARK}ball: {{{ball}, {glow}}}"));
            // A drawn sphere's facets lie 0.4 % inside it.
            assert_within(seen.mean(40..60, 20..40), 50.0 * (radius / 20.0f64).powi(2), 0.015);
        }
    }
}

#[test]
fn a_rect_or_disk_gives_its_form_factor_from_one_side() {
    for size in [0.2f64, 30.0] {
        let disk =
            lit_by(&format!("lamp: {{type: light, subtype: disk, radius: {size}, {OVERHEAD}}}"));
        assert_within(disk.middle(), 10.0 / (size * size + 400.0), 0.005);
        let (a, b) = (size / 2.0, size);
        let term = |a: f64, b: f64| a / a.hypot(20.0) * (b / a.hypot(20.0)).atan();
        let factor = 2.0 / PI * (term(a, b) + term(b, a));
        let rect = lit_softly_by(&format!(
            "lamp: {{type: light, subtype: rect, width: {size}, height: {}, {OVERHEAD}}}",
            2.0 * size
        ));
        assert_within(rect.middle(), factor * 10.0 * PI / (2.0 * size * size), 0.005);
    }
    let upward = "lamp: {type: light, subtype: rect, transform_operators: [translate: [0, 0, 2], rotateX: 180]}";
    assert_eq!(lit_by(upward).mean(0..100, 0..60), 0.0);
}

#[test]
fn a_spot_is_a_sphere_light_within_its_cone() {
    let seen = lit_by(
        "lamp: {type: light, subtype: spot, cone_angle: 90, cone_softness: 0, transform_operators: [translate: [0, 0, 3]]}",
    );
    assert_within(seen.mean(76..78, 29..31), 10.0 * 3.0 / 2.7f64.hypot(3.0).powi(3), 0.005);
    assert_eq!(seen.mean(81..100, 0..60), 0.0);
}

#[test]
fn many_lights_add_up() {
    for count in [2, 7, 40] {
        let bulbs = format!(
            "bulb: {{count: {count}, type: light, subtype: sphere, transform_operators: [translate: [0, 0, '20 + $[../index]']]}}"
        );
        let expected: f64 = (0..count).map(|at| 10.0 / f64::from(20 + at).powi(2)).sum();
        let others = "sun: {type: light, subtype: distant, intensity: 100}\nsky: {type: light, subtype: dome, intensity: 200}";
        assert_within(lit_by(&format!("{bulbs}\n{others}")).middle(), expected + 0.3, 0.005);
    }
}

#[test]
fn a_shadows_edge_is_as_wide_as_the_sun_makes_it() {
    // The roof is above the camera, and its edge is over x = 0.
    let seen = lit_softly_by(
        "sun: {type: light, subtype: distant, angle: 11.42}
roof: {type: geometry, subtype: plane, size: 40, color: black, ior: 1, transform_operators: [translate: [-20, 0, 20]]}",
    );
    for (x, across) in [(25, -1.0f64), (40, -0.475), (50, 0.025), (60, 0.525), (75, 1.0)] {
        let uncovered = 0.5 + (across * (1.0 - across * across).sqrt() + across.asin()) / PI;
        assert!((seen.mean(x..x + 1, 0..60) - uncovered).abs() < 0.01, "{x}");
    }
}

/// A sun at 45° over +X puts its shadow's middle 2 m to the left of the origin.
const POST: &str = "post: {type: geometry, subtype: plane, size: 1, color: black, ior: 1, transform_operators: [translate: [0, 0, 2]]}\n";

/// A sky of 0.2 with a sun at 45° over +X that gives level ground 0.6. Below the horizon it is 0.1
/// to the left and 0.4 to the right.
fn under_a_photographed_sun(width: usize, scene: &str) -> Channel {
    let folder = Folder::with_scene(&from_above(&format!(
        "simulation_time: 0\nrender: {{denoise: false}}\n{scene}"
    )));
    // Its four texels lie about a corner.
    let sun = 0.6 * PI / 0.5 / (4.0 * (2.0 * PI / width as f64).powi(2));
    let texel = |x: usize, y: usize| match (x + 1).wrapping_sub(3 * width / 4) < 2
        && (y + 1).wrapping_sub(width / 8) < 2
    {
        true => 0.2 + sun as f32,
        false if y < width / 4 => 0.2,
        false => [0.1, 0.4][2 * x / width],
    };
    folder.write("sky.exr", sky_image((width, width / 2), texel));
    Footage::baked(folder, "scene.yaml", "exr").channel("R", 0)
}

#[test]
fn the_sun_of_a_skys_image_casts_a_shadow_with_little_noise() {
    for width in [128, 512] {
        let seen = under_a_photographed_sun(
            width,
            &format!("{WHITE}{POST}sky: {{type: light, subtype: dome, texture_path: sky.exr}}"),
        );
        assert_within(seen.mean(80..100, 0..60), 0.8, 0.005);
        (80..100).for_each(|x| assert_within(seen.at(x, 30), 0.8, 0.03));
        assert_within(seen.mean(28..32, 28..32), 0.2, 0.05);
    }
}

#[test]
fn the_ground_shows_the_skys_image_and_catches_shadows() {
    let scene = format!(
        "{POST}floor: {{type: geometry, subtype: plane, size: 8, color: red, metallic: 1}}
sky: {{type: light, subtype: dome, texture_path: sky.exr, ground: floor}}"
    );
    let seen = under_a_photographed_sun(256, &scene);
    // The floor ends at columns 10 and 90.
    for (columns, expected) in [(0..8, 0.1), (12..18, 0.1), (80..88, 0.4), (92..100, 0.4)] {
        assert_within(seen.mean(columns, 0..60), expected, 0.01);
    }
    assert_within(seen.mean(28..32, 28..32), 0.1 * 0.2 / 0.8, 0.05);
}

#[test]
fn a_clear_sky_has_its_sun_where_it_says_and_a_low_one_is_dim_and_red() {
    let day = |keys: &str| {
        let scene =
            format!("simulation_time: 0\n{WHITE}{POST}day: {{type: light, subtype: sky, {keys}}}");
        Footage::from_above(&scene, "exr")
    };
    for (azimuth, columns, rows) in [(90, 28..32, 28..32), (0, 48..52, 48..52)] {
        let seen = day(&format!("elevation: 45, azimuth: {azimuth}")).channel("R", 0);
        assert!(
            (0.6..1.0).contains(&seen.at(90, 5)) && seen.mean(columns, rows) < 0.3 * seen.at(90, 5)
        );
    }
    let [noon, dusk] = [80, 12].map(|elevation| {
        let footage = day(&format!("elevation: {elevation}"));
        ["R", "B"].map(|name| footage.channel(name, 0).mean(0..20, 0..20))
    });
    assert!(dusk[0] < 0.4 * noon[0] && dusk[0] / dusk[1] > noon[0] / noon[1], "{noon:?} {dusk:?}");
}

#[test]
fn without_caustics_a_lamp_in_a_globe_gives_what_two_faces_let_through() {
    let lit = |globe: &str| {
        let scene = format!(
            "floor: {{type: geometry, subtype: plane, size: 40, color: white, ior: 1}}
lamp: {{type: light, subtype: sphere, radius: 0.02, transform_operators: [translate: [3, 0, 2]]}}\n{globe}"
        );
        radiance(&scene, "caustics: false, samples: 16").middle()
    };
    for radius in [0.2, 0.6] {
        let globe = format!(
            "globe: {{type: geometry, subtype: sphere, radius: {radius}, transmission: 1, transform_operators: [translate: [3, 0, 2]]}}"
        );
        // Each face reflects 4 %.
        assert_within(lit(&globe), lit("") * 0.96 / 1.04, 0.015);
    }
}

#[test]
fn the_background_is_seen_through_solid_glass_and_the_dome_in_its_reflection() {
    let scene = "sky: {type: light, subtype: dome}\nslab: {type: geometry, subtype: cube, size: [9, 9, 0.01], transmission: 1}";
    assert_within(radiance(scene, "background: black, samples: 1024").middle(), 0.08 / 1.04, 0.05);
}
