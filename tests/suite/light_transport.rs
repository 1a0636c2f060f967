//! Scattering against closed forms.

use crate::footage::*;
use crate::harness::*;

const SKY: &str = "sky: {type: light, subtype: dome}\n";
const DARK: &str = "sky: {type: light, subtype: dome, intensity: 0}\n";
/// It shows 1, and reflects nothing.
const LIGHT_TABLE: &str = "table: {type: geometry, subtype: plane, size: 30, color: black, ior: 1, emission: [1, 1, 1]}\n";

#[test]
fn a_white_object_vanishes_under_an_even_sky() {
    let looks = [
        "ior: 1",
        "roughness: 0",
        "roughness: 0.5, ior: 2.4",
        "metallic: 1, roughness: 0.1",
        "metallic: 1, roughness: 1",
        "metallic: 0.5, clearcoat: 1",
        "sheen: 1",
        "transmission: 1",
        "transmission: 1, roughness: 0.6, ior: 1.33",
        "transmission: 0.5, roughness: 0.2",
        "opacity: 0.4",
    ];
    for look in looks {
        let shapes = [("sphere", -3), ("torus", 0), ("plane", 3)].map(|(shape, x)| {
            format!("{shape}: {{type: geometry, subtype: {shape}, color: white, {look}, transform_operators: [translate: [{x}, 0, 0], rotateX: 50, scale: 2.4]}}\n")
        });
        let seen = radiance(&format!("{SKY}{}", shapes.concat()), "samples: 32, bounces: 64");
        for left in [10, 40, 70] {
            let mean = seen.mean(left..left + 20, 22..38);
            assert!((mean - 1.0).abs() < 0.01, "{look}, from column {left}: {mean}");
        }
    }
}

#[test]
fn a_closed_room_shows_the_sum_of_its_bounces() {
    for (shape, albedo, bounces) in
        [("cube", 0.5f64, 0), ("cube", 0.5, 2), ("sphere", 0.3, 99), ("cube", 0.8, 99)]
    {
        let scene = format!(
            "room: {{type: geometry, subtype: {shape}, ior: 1, color: [{albedo}, 0, 0], emission: [2, 0, 0], transform_operators: [scale: 30]}}"
        );
        let seen = radiance(&scene, &format!("samples: 4, bounces: {bounces}"));
        assert_within(
            seen.mean(0..100, 0..60),
            2.0 * (1.0 - albedo.powi(bounces + 2)) / (1.0 - albedo),
            0.005,
        );
    }
}

#[test]
fn glass_reflects_and_passes_what_fresnel_says() {
    for ior in [1.33f64, 1.5, 2.4] {
        let head_on = ((ior - 1.0) / (ior + 1.0)).powi(2);
        let black = format!(
            "{SKY}face: {{type: geometry, subtype: plane, size: 9, color: black, roughness: 0, ior: {ior}}}"
        );
        assert_within(radiance(&black, "samples: 4").middle(), head_on, 0.005);
        for shape in ["cube, size: [9, 9, 0.2]", "plane, size: 9"] {
            let slab = format!(
                "{DARK}{LIGHT_TABLE}slab: {{type: geometry, subtype: {shape}, transmission: 1, ior: {ior}, transform_operators: [translate: [0, 0, 1]]}}"
            );
            let passed = radiance(&slab, "samples: 32").mean(40..60, 20..40);
            assert_within(passed, (1.0 - head_on) / (1.0 + head_on), 0.005);
        }
    }
}

#[test]
fn from_inside_the_sky_ends_at_the_critical_angle() {
    for (ior, degrees) in [(1.5, 41.81f64), (1.333, 48.61)] {
        let scene = format!(
            "simulation_time: 0\nrender: {{denoise: false}}\n{SKY}
pool: {{type: geometry, subtype: cube, size: [900, 900, 4], transmission: 1, ior: {ior}}}
bed: {{type: geometry, subtype: plane, size: 800, color: black, ior: 1, transform_operators: [translate: [0, 0, -1]]}}
camera: {{type: camera, camera_parameters: {{screen_width: 100, screen_height: 60, fx: 2000}}, transform_operators: [rotateY: {}]}}",
            180.0 - degrees
        );
        let seen = Footage::of(&scene, "exr").channel("R", 0);
        // A pixel is 0.03°.
        let sides = [seen.mean(45..49, 25..35), seen.mean(51..55, 25..35)];
        assert!(sides[0].min(sides[1]) < 0.01 && sides[0].max(sides[1]) > 0.1, "{sides:?}");
    }
}

#[test]
fn water_that_overlaps_its_glass_meets_it_with_no_air_between() {
    let layer = |name: &str, ior: f64, z: f64| {
        format!(
            "{name}: {{type: geometry, subtype: cube, size: [9, 9, 1], transmission: 1, ior: {ior}, transform_operators: [translate: [0, 0, {z}]]}}\n"
        )
    };
    let scene =
        format!("{DARK}{LIGHT_TABLE}{}{}", layer("glass", 1.5, 1.0), layer("water", 1.33, 1.9));
    // For a pile of faces, the ratios of what each reflects to what it passes add up.
    let ratio = |a: f64, b: f64| (a - b).powi(2) / (4.0 * a * b);
    let passed = 1.0 / (1.0 + ratio(1.0, 1.33) + ratio(1.33, 1.5) + ratio(1.5, 1.0));
    assert_within(radiance(&scene, "samples: 32").mean(40..60, 20..40), passed, 0.005);
}

#[test]
fn a_ball_hides_its_share_of_the_sky() {
    let scene = format!(
        "{SKY}floor: {{type: geometry, subtype: plane, size: 200, color: white, ior: 1}}
ball: {{type: geometry, subtype: sphere, radius: 1, color: black, ior: 1, transform_operators: [translate: [0.05, 0, 1]]}}"
    );
    let seen = radiance(&scene, "samples: 128");
    for metres in [1.5f64, 2.0, 3.0] {
        let x = 50 + (10.0 * metres) as usize;
        assert_within(seen.mean(x..x + 1, 29..31), 1.0 - (1.0 + metres * metres).powf(-1.5), 0.015);
    }
}

#[test]
fn a_metal_mirrors_what_is_before_it_in_its_own_colour() {
    let scene = format!(
        "{SKY}mirror: {{type: geometry, subtype: plane, size: 30, metallic: 1, roughness: 0, color: [0.5, 1, 1]}}
card: {{type: geometry, subtype: plane, size: 4, color: black, ior: 1, transform_operators: [translate: [6, 0, 20]]}}"
    );
    let seen = radiance(&scene, "samples: 2");
    assert!(seen.at(70, 30) < 1e-3);
    assert_within(seen.at(30, 30), 0.5, 0.002);
}

#[test]
fn the_sun_shines_through_veils_and_panes() {
    for (look, share) in [
        ("opacity: 0.25, color: black, ior: 1", 0.75f64),
        ("transmission: 1, color: [0.5, 1, 1]", 0.5 * 0.923),
    ] {
        for count in [1, 3] {
            let scene = format!(
                "sun: {{type: light, subtype: distant}}\nfloor: {{type: geometry, subtype: plane, size: 2, color: white, ior: 1}}
roof: {{count: {count}, type: geometry, subtype: plane, size: 9, {look}, transform_operators: [translate: [0, 0, '20 + $[../index]']]}}"
            );
            assert_within(radiance(&scene, "samples: 4").middle(), share.powi(count), 0.005);
        }
    }
}
