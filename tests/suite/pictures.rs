//! The film, its denoiser and its tone maps, and previews.

use crate::footage::*;
use crate::harness::*;

/// Balls on a floor, with soft shadows and a glossy side.
const STILL_LIFE: &str = "sky: {type: light, subtype: dome, intensity: 400}
lamp: {type: light, subtype: rect, width: 3, height: 3, look_at: [0, 0, 0], transform_operators: [translate: [3, 1, 4]]}
floor: {type: geometry, subtype: plane, size: 30, pattern: checks, texture_scale: 4, color: [0.6, 0.6, 0.6]}
ball: {count: 3, type: geometry, subtype: sphere, radius: 1, transform_operators: [translate: ['$[../index] * 3 - 3', 0, 1]]}
";

#[test]
fn error_falls_with_the_root_of_the_samples_or_faster_and_the_denoiser_cuts_it() {
    let converged = radiance(STILL_LIFE, "samples: 256");
    let errors = [2, 8, 32]
        .map(|samples| radiance(STILL_LIFE, &format!("samples: {samples}")).distance(&converged));
    assert!(errors[0] > 2.0 * errors[1] && errors[1] > 2.0 * errors[2], "{errors:?}");
    let scene = format!("simulation_time: 0\nrender: {{samples: 8}}\n{STILL_LIFE}");
    let denoised = Footage::from_above(&scene, "exr").channel("R", 0);
    assert!(
        denoised.distance(&converged) < 0.9 * errors[1],
        "{} {errors:?}",
        denoised.distance(&converged)
    );
    assert_within(denoised.mean(0..100, 0..60), converged.mean(0..100, 0..60), 0.005);
}

#[test]
fn what_stands_still_does_not_flicker() {
    let mover = "mover: {type: geometry, subtype: cube, size: 0.3, physics: rigidbody, initial_velocity: [0, 3, 0],
  transform_operators: [translate: [-4.7, -2, 0.2]]}";
    let footage = Footage::from_above(
        &format!("simulation_time: 0.2\nfps: 10\ngravity: 0\n{STILL_LIFE}{mover}"),
        "exr",
    );
    let frames = [0, 1, 2].map(|frame| footage.channel("R", frame));
    for pair in frames.windows(2) {
        let change =
            Channel(pair[0].0.iter().zip(&pair[1].0).map(|(a, b)| (a - b).abs()).collect());
        assert!(change.mean(0..10, 30..60) > 1e-3 && change.mean(40..100, 0..60) < 1e-4);
    }
}

#[test]
fn a_tall_picture_is_filtered_without_seams() {
    // Its rows are worked through in several bands.
    let scene = "simulation_time: 0\nrender: {samples: 2}\nlamp: {type: light, subtype: rect, width: 900, height: 900, intensity: 1e7, transform_operators: [translate: [0, 0, 11]]}
floor: {type: geometry, subtype: plane, size: 30}
camera: {type: camera, camera_parameters: {screen_width: 100, screen_height: 600, fx: 3000}, transform_operators: [translate: [0, 0, 10]]}";
    let seen = Footage::of(scene, "exr").channel("R", 0);
    let step = |y: usize| (0..100).map(|x| (seen.at(x, y) - seen.at(x, y - 1)).abs()).sum::<f64>();
    let usual = (1..600).map(step).sum::<f64>() / 599.0;
    assert!(
        usual > 0.0 && step(256).max(step(512)) < 2.0 * usual,
        "{usual} {} {}",
        step(256),
        step(512)
    );
}

#[test]
fn each_tone_map_shows_light_as_it_says() {
    let shown = |light: f64, render: &str| {
        let scene = format!(
            "simulation_time: 0\nrender: {{{render}}}\nsky: {{type: light, subtype: dome, intensity: {}}}",
            1000.0 * light
        );
        let scene = format!("{scene}\ndot: {{type: geometry, subtype: sphere}}");
        Footage::from_above(&scene, "rgb").light()(5, 5)[0]
    };
    // The filmic values are those of three.js.
    for (light, render, expected) in [
        (0.5, "", 0.5),
        (1.0, "", 1.0 - 0.2 / 3.0),
        (1.0, "exposure: -1", 0.5),
        (0.9, "tone_map: none", 0.9),
        (3.0, "tone_map: none", 1.0),
        (0.18, "tone_map: filmic", 0.213),
        (3.0, "tone_map: filmic", 0.935),
    ] {
        assert_within(shown(light, render), expected, 0.015);
    }
}

#[test]
fn an_exr_holds_light_before_exposure_with_its_albedo_and_normal() {
    let scene = "simulation_time: 0\nrender: {exposure: 3}\nsky: {type: light, subtype: dome, intensity: 5000}
plate: {type: geometry, subtype: plane, size: 4, ior: 1, color: [0.2, 0.4, 0.6], transform_operators: [rotateY: 30]}";
    let footage = Footage::from_above(scene, "exr,rgb");
    for (name, on_plate, beside) in
        [("R", 1.0, 5.0), ("B", 3.0, 5.0), ("albedo.G", 0.4, 0.0), ("normal.X", 0.5, 0.0)]
    {
        assert_within(footage.channel(name, 0).middle(), on_plate, 1e-3);
        assert_within(footage.channel(name, 0).at(3, 3), beside, 1e-6);
    }
}

#[test]
fn a_picture_has_the_same_bytes_on_any_threads_and_instruction_set() {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 0.1\nrender: {{frames: last, samples: 5}}\n{STILL_LIFE}
day: {{type: light, subtype: sky}}
spot: {{type: light, subtype: spot, transform_operators: [translate: [0, 2, 3]]}}
glass: {{type: geometry, subtype: torus, physics: rigidbody, transmission: 1, roughness: 0.2, clearcoat: 1,
  initial_angular_velocity: [900, 0, 0], transform_operators: [translate: [1, 2, 2]]}}
veil: {{type: softbody, kind: cloth, cells: 6, opacity: 0.5, sheen: 1, transform_operators: [translate: [-1, -2, 2]]}}
sparks: {{type: particles, number: 40, radius: 0.1, emission: 5, position: ['4 * random()', 'random() - 2', 1], velocity: [9, 0, 0]}}
camera: {{type: camera, transform_operators: [translate: [0, 0, 10]], camera_parameters: {{screen_width: 50, screen_height: 35,
  distortion: [-0.1, 0, 0.01, 0], f_stop: 0.2, focus_distance: 9, shutter: 1, sensor_noise: {{}}}}}}"
    ));
    for (jobs, instructions) in [(1, None), (3, None), (2, Some("avx2")), (4, Some("baseline"))] {
        let arguments =
            format!("bake scene.yaml --format rgb,exr,depth,normal --jobs {jobs} -o {jobs}");
        let outcome = folder.run_with(&arguments, instructions.map(|name| ("SIMKILN_SIMD", name)));
        assert_eq!(outcome.code, 0, "{}", outcome.err);
        assert!(
            folder.files(&jobs.to_string()) == folder.files("1"),
            "{jobs} threads, {instructions:?}"
        );
    }
}

fn quarters() -> Vec<u8> {
    let colors = [[188, 0, 0, 255], [0, 188, 0, 255], [0, 0, 188, 255], [188, 188, 0, 255]];
    rgba_png(16, |x, y| colors[x / 8 + y / 8 * 2])
}

#[test]
fn a_texture_lies_upright_and_is_read_as_srgb() {
    let folder = Folder::with_scene(&from_above(
        "simulation_time: 0\nsun: {type: light, subtype: distant}
plate: {type: geometry, subtype: plane, size: 4, ior: 1, texture_path: map.png}",
    ));
    folder.write("map.png", quarters());
    let film = Footage::baked(folder, "scene.yaml", "rgb");
    let seen = film.light();
    assert_within(seen(40, 20)[0], 0.503, 0.015);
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
