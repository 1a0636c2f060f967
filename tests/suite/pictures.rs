//! Shading against closed forms, and previews.

use crate::footage::*;
use crate::harness::*;

/// A matt floor that sends back half the light: 0.96 of its colour, and 0.04 as gloss from all around.
const GREY: &str = "simulation_time: 0\nfloor: {type: geometry, subtype: plane, size: 200, color: [0.5, 0.5, 0.5], roughness: 1}\n";
const SKY: &str = "sky: {type: light, subtype: dome}\n";

fn light(scene: &str) -> impl Fn(usize, usize) -> [f64; 3] + use<> {
    Footage::from_above(scene, "rgb").light()
}

#[test]
fn each_kind_of_light_is_as_bright_as_its_closed_form() {
    // The rough highlight adds about 0.01 of the lamp's light, and a byte is 1.5 % here.
    let sun = light(&format!(
        "{GREY}sun: {{type: light, subtype: distant, transform_operators: [rotateX: 60]}}"
    ));
    assert_within(sun(50, 30)[0], 0.49 * 0.5, 0.02);
    assert_within(light(&format!("{GREY}{SKY}"))(50, 30)[0], 0.52, 0.02);
    let bulb = light(&format!(
        "{GREY}bulb: {{type: light, subtype: sphere, transform_operators: [translate: [0.05, -0.05, 4]]}}"
    ));
    assert_within(bulb(50, 30)[0], 0.49 * 10.0 / 16.0, 0.02);
    assert_within(bulb(80, 30)[0], 0.49 * 10.0 / 25.0 * 0.8, 0.02);
    assert_within(light(&format!("{GREY}{SKY}render: {{exposure: -1}}"))(50, 30)[0], 0.26, 0.02);
}

#[test]
fn a_ball_hides_its_share_of_the_sky() {
    let ball = "ball: {type: geometry, subtype: sphere, radius: 1, color: black, transform_operators: [translate: [0.05, -0.05, 1]]}";
    let seen = light(&format!("{GREY}{SKY}{ball}\nrender: {{quality: best}}"));
    for metres in [1.5f64, 2.0, 3.0] {
        let hidden = (1.0 + metres * metres).powf(-1.5);
        assert_within(seen(50 + (10.0 * metres) as usize, 30)[0], 0.52 * (1.0 - hidden), 0.025);
    }
}

#[test]
fn a_shadows_edge_is_as_wide_as_the_sun_makes_it() {
    // The roof is above the camera, and its edge is over x = 0.
    let scene = format!(
        "{GREY}sun: {{type: light, subtype: distant, angle: 11.42}}\nrender: {{quality: best}}
roof: {{type: geometry, subtype: plane, size: 40, color: black, transform_operators: [translate: [-20, 0, 20]]}}"
    );
    let seen = light(&scene);
    for (x, across) in [(25, -1.0f64), (40, -0.475), (50, 0.025), (60, 0.525), (75, 1.0)] {
        let uncovered =
            0.5 + (across * (1.0 - across * across).sqrt() + across.asin()) / std::f64::consts::PI;
        assert!((seen(x, 30)[0] - 0.49 * uncovered).abs() < 0.025, "{x}: {:?}", seen(x, 30));
    }
}

#[test]
fn an_edge_through_a_pixel_is_blended_but_for_a_draft() {
    let scene = "simulation_time: 0\nsun: {type: light, subtype: distant}
plate: {type: geometry, subtype: plane, size: 2.1, color: [0.5, 0.5, 0.5], roughness: 1, transform_operators: [translate: [0.001, 0, 0]]}";
    assert_within(light(scene)(60, 30)[0], 0.245, 0.1);
    assert_within(light(&format!("{scene}\nrender: {{quality: draft}}"))(60, 30)[0], 0.49, 0.02);
}

#[test]
fn a_metal_mirrors_what_is_before_it_in_its_own_colour() {
    let scene = "simulation_time: 0\nsky: {type: light, subtype: dome, intensity: 500}
mirror: {type: geometry, subtype: plane, size: 30, metallic: 1, roughness: 0, color: [1, 0.5, 1]}
card: {type: geometry, subtype: plane, size: 4, color: black, transform_operators: [translate: [6, 0, 20]]}";
    let seen = light(scene);
    assert!(seen(70, 30)[0] < 0.01);
    assert_within(seen(30, 30)[0], 0.5, 0.02);
    assert_within(seen(30, 30)[1], 0.25, 0.02);
}

fn quarters() -> Vec<u8> {
    let colors = [[188, 0, 0], [0, 188, 0], [0, 0, 188], [188, 188, 0]];
    let pixels: Vec<u8> = (0..256).flat_map(|at| colors[at % 16 / 8 + at / 128 * 2]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 16, 16);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn a_texture_lies_upright_and_is_read_as_srgb() {
    let folder = Folder::with_scene(&from_above(
        "simulation_time: 0\nsun: {type: light, subtype: distant}
plate: {type: geometry, subtype: plane, size: 4, roughness: 1, texture_path: map.png}",
    ));
    folder.write("map.png", quarters());
    let film = Footage::baked(folder, "scene.yaml", "rgb");
    let seen = film.light();
    assert_within(seen(40, 20)[0], 0.49, 0.03);
    assert!(seen(40, 20)[1] < 0.02 && seen(60, 20)[1] > 0.4 && seen(40, 40)[2] > 0.4);
    film.folder.write("map.png", [&quarters()[..60], b"IEND"].concat());
    assert!(
        film.folder
            .succeed("bake scene.yaml -o cut --format rgb")
            .err
            .contains("is not drawn: it is damaged")
    );
}

#[test]
fn a_dome_shows_its_image_with_the_middle_ahead() {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 0\nsky: {{type: light, subtype: dome, texture_path: sky.png}}
dot: {{type: geometry, subtype: sphere, transform_operators: [translate: [0, 90, 0]]}}
camera: {{type: camera, {LENS}, look_at: dot}}"
    ));
    folder.write("sky.png", quarters());
    let film = Footage::baked(folder, "scene.yaml", "rgb");
    let seen = film.light();
    assert!(seen(5, 2)[0] > 0.45 && seen(95, 2)[1] > 0.45 && seen(5, 58)[2] > 0.45);
    // Radiance's own format: a shared exponent of 127 makes 128 a quarter.
    let hdr =
        [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".to_vec(), [128, 0, 0, 127].repeat(8)]
            .concat();
    film.folder.write("sky.png", hdr);
    assert_within(
        Footage::baked(film.folder, "scene.yaml --overwrite", "rgb").light()(5, 5)[0],
        0.25,
        0.03,
    );
}

const THROWN: &str = "simulation_time: 1\nfps: 20
floor: {type: geometry, subtype: plane, physics: collision, size: 500}
ball: {type: geometry, subtype: sphere, physics: rigidbody, color: red, initial_velocity: [4, 0, 3],
  transform_operators: [translate: [40, 0, 1]]}\n";

fn is_red(pixel: &[u8]) -> bool {
    pixel[0] / 2 > pixel[1].max(pixel[2])
}

#[test]
fn a_gif_frames_and_lights_the_action_and_keeps_time() {
    let folder = Folder::with_scene(THROWN);
    folder.succeed("preview scene.yaml -o clip.gif --size 96 --frames 0..:2");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::io::Cursor::new(folder.read("clip.gif"))).unwrap();
    let (mut screen, mut middles) = (vec![[0; 4]; 96 * 54], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!((frame.delay, frame.width, frame.height), (10, 96, 54));
        let changed =
            screen.iter_mut().zip(frame.buffer.as_chunks().0).filter(|(_, new)| new[3] > 0);
        changed.for_each(|(old, new)| *old = *new);
        let columns: Vec<usize> =
            (0..screen.len()).filter(|&at| is_red(&screen[at])).map(|at| at % 96).collect();
        assert!(columns.len() > 60 && columns.iter().all(|x| (1..95).contains(x)));
        middles.push(columns.iter().sum::<usize>() / columns.len());
    }
    assert!(
        middles.len() == 11 && middles.is_sorted() && middles[10] - middles[0] > 40,
        "{middles:?}"
    );
}

#[test]
fn a_sheet_has_a_tile_for_each_frame_or_variant_and_draws_the_overlays() {
    let folder = Folder::with_scene(THROWN);
    let sheet = |options: &str| {
        folder.succeed(&format!("preview scene.yaml -o sheet.png --size {options}"));
        decode_png(folder.read("sheet.png"))
    };
    assert!(matches!(sheet("40x30"), (172, 98, _)));
    assert!(matches!(sheet("40x30 --variants 5 --columns 5"), (216, 30, _)));
    let count = |options: &str, test: fn(&[u8]) -> bool| {
        sheet(&format!("200 --frames 8{options}")).2.chunks(3).filter(|pixel| test(pixel)).count()
    };
    let is_pink: fn(&[u8]) -> bool = |pixel| pixel[0] > pixel[1].saturating_add(50);
    assert!(count(" --set overlays/trails=true", is_pink) > count("", is_pink) + 20);
    let is_yellow: fn(&[u8]) -> bool = |pixel| pixel[0].min(pixel[1]) / 2 > pixel[2];
    let pushed = " --set ball/mass=1 --set ball/forces=[{vec:\t[0,0,-5]}]";
    assert_eq!(count(pushed, is_yellow), 0);
    assert!(count(&format!("{pushed} --set overlays/forces=resultant"), is_yellow) > 10);
}

#[test]
fn a_preview_refuses_what_it_cannot_draw() {
    let folder = Folder::with_scene(THROWN);
    for (options, words) in [
        ("-o a.mp4", "neither a GIF nor a PNG"),
        ("-o a.gif --variants 2", "one variant"),
        ("-o a.gif --size 0", "from 1 up"),
        ("-o a.gif --size 9000", "the limit is 8192"),
        ("-o a.png --variants 1000000000", "the limit is 8192"),
        ("-o a.png --camera top", "no camera is named"),
        ("-o a.png --frames 99", "none of these frames"),
    ] {
        let outcome = folder.run(&format!("preview scene.yaml {options}"));
        assert!(outcome.code == 2 && outcome.err.contains(words), "{options}: {}", outcome.err);
    }
    assert_eq!(folder.files("").len(), 1);
}

#[test]
fn particles_show_however_few_of_them_live() {
    // Each is born a tenth of a second after the last and 10 pixels to its right.
    for (lifetime, most) in [(0.09, 1), (0.19, 2), (0.29, 3)] {
        let scene = format!(
            "simulation_time: 0.6\nfps: 20\ngravity: 0
p: {{type: particles, number: 4, radius: 0.3, position: [i, 0, 0], emit: {{end: 0.4}}, lifetime: {lifetime}}}"
        );
        let footage = Footage::from_above(&scene, "rgb,instance,flow,boxes,npz");
        let positions: Vec<f32> =
            footage.folder.array("out/000000/states.npz", "particles/p/position");
        let mut counts = Vec::new();
        for (frame, points) in positions.chunks(12).enumerate() {
            let ids = footage.ids("instance", frame);
            let seen = [0, 1, 2, 3].map(|at| ids[30 * WIDTH + 50 + 10 * at] > 0);
            assert_eq!(seen, [0, 1, 2, 3].map(|at| points[3 * at].is_finite()), "frame {frame}");
            counts.push(seen.iter().filter(|is_seen| **is_seen).count());
        }
        assert_eq!((counts.iter().min(), counts.iter().max()), (Some(&0), Some(&most)));
    }
}
