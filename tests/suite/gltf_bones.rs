//! `gltf/bones`: the file is skinned as the specification says, and compared with the arrays.

use gltf::animation::util::ReadOutputs;
use nalgebra::{Matrix4, Quaternion, UnitQuaternion};

use crate::harness::*;

const FLAG: &str = "
    simulation_time: 0.5
    warmup: 0.3
    breeze: {type: wind, velocity: [3, 1, 0], turbulence: 0.5}
    flag:
      type: softbody
      preset: cotton
      size: [1.5, 0, 1]
      cells: [12, 8]
      pin_region: [[-0.75, 0, -0.5], [-0.75, 0, 0.5]]
      aero: {}
      transform_operators: [{translate: [4, 0, 2]}]";

/// Where a joint is at a time, given that nothing above it moves.
fn joint_at(file: &gltf::Gltf, joint: &gltf::Node, time: f32) -> Matrix4<f32> {
    let (translation, rotation, scale) = joint.transform().decomposed();
    let unit = |parts: [f32; 4]| UnitQuaternion::new_normalize(Quaternion::from(parts));
    let (mut translation, mut rotation, mut scale) =
        (translation.into(), unit(rotation), scale.into());
    let channels = file.animations().flat_map(|animation| animation.channels());
    for channel in channels.filter(|it| it.target().node().index() == joint.index()) {
        let reader = channel.reader(|_| file.blob.as_deref());
        let times = Vec::from_iter(reader.read_inputs().unwrap());
        let next = times.partition_point(|&key| key < time).clamp(1, times.len() - 1);
        let share = (time - times[next - 1]) / (times[next] - times[next - 1]);
        let between = |keys: Vec<[f32; 3]>| {
            nalgebra::Vector3::from(keys[next - 1]).lerp(&keys[next].into(), share)
        };
        match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(keys) => translation = between(keys.collect()),
            ReadOutputs::Scales(keys) => scale = between(keys.collect()),
            ReadOutputs::Rotations(keys) => {
                let keys = Vec::from_iter(keys.into_f32().map(unit));
                rotation = keys[next - 1].slerp(&keys[next], share);
            }
            ReadOutputs::MorphTargetWeights(_) => panic!("a joint has no weights"),
        }
    }
    rotation.to_homogeneous().prepend_nonuniform_scaling(&scale).append_translation(&translation)
}

/// The flag's positions and normals at a frame, which may be fractional, with Z up.
fn played(file: &gltf::Gltf, frame: f32) -> (Vec<Vec3>, Vec<Vec3>) {
    let node = file.nodes().find(|node| node.name() == Some("flag#skin")).unwrap();
    let (skin, primitive) =
        (node.skin().unwrap(), node.mesh().unwrap().primitives().next().unwrap());
    let binds = skin.reader(|_| file.blob.as_deref()).read_inverse_bind_matrices().unwrap();
    let matrix = |(joint, bind)| joint_at(file, &joint, frame / 30.0) * Matrix4::from(bind);
    let matrices = Vec::from_iter(skin.joints().zip(binds).map(matrix));
    let reader = primitive.reader(|_| file.blob.as_deref());
    let joints = reader.read_joints(0).unwrap().into_u16();
    let blends = joints.zip(reader.read_weights(0).unwrap().into_f32()).map(|(joints, weights)| {
        assert!(
            (weights.iter().sum::<f32>() - 1.0).abs() < 2e-7 && weights.iter().all(|it| *it >= 0.0)
        );
        (0..4).map(|at| matrices[usize::from(joints[at])] * weights[at]).sum::<Matrix4<f32>>()
    });
    let z_up = |it: nalgebra::Vector3<f32>| Vec3::new(it.x.into(), (-it.z).into(), it.y.into());
    let vertices = reader.read_positions().unwrap().zip(reader.read_normals().unwrap());
    (blends.zip(vertices))
        .map(|(blend, (position, normal))| {
            let normal = blend.transform_vector(&normal.into()).normalize();
            (z_up(blend.transform_point(&position.into()).coords), z_up(normal))
        })
        .unzip()
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
}

fn with(settings: &str) -> Folder {
    Folder::with_scene(&format!("{FLAG}\n    gltf: {{{settings}}}"))
}

#[test]
fn the_report_gives_the_error_that_the_file_plays_with() {
    let states = simulate(FLAG);
    let bake = |settings: &str| {
        let folder = with(settings);
        let outcome = folder.succeed("bake scene.yaml -o out --format glb");
        let bytes = folder.read("out/000000/scene.glb");
        let file = gltf::Gltf::from_slice(&bytes).unwrap();
        assert_eq!(file.extensions_used().count(), 0);
        let error = |frame| {
            farthest(&played(&file, frame as f32).0, &states.points("soft/flag/position", frame))
        };
        let error = (0..=states.last).map(error).fold(0.0, f64::max);
        let fit = &folder.json("out/000000/report.json")["skins"]["flag"];
        let reported = fit["max_error"].as_f64().unwrap();
        assert!((reported - error).abs() < 2e-5, "{reported} against {error} with {settings}");
        assert_eq!(fit["bones"], file.skins().next().unwrap().joints().count());
        let line = format!("worst skinning error {:.1} mm", 1000.0 * reported);
        assert!((outcome.out + &outcome.err).contains(&line));
        (error, bytes.len())
    };
    let [few, plain, quantized, reduced] =
        ["bones: 3", "bones: 12", "bones: 12, quantize: true", "bones: 12, tolerance: 0.04"]
            .map(bake);
    assert!(plain.0 < 0.015 && plain.0 < few.0 / 2.0, "{plain:?} and {few:?}");
    assert!(quantized.0 < plain.0 + 2e-4 && quantized.1 < plain.1, "{quantized:?}");
    assert!(reduced.0 < plain.0 + 0.04 && reduced.1 < plain.1, "{reduced:?} and {plain:?}");
}

#[test]
fn normals_follow_the_surface_and_nothing_jumps_between_frames() {
    let clip = with("bones: 12").clip();
    let (states, mut bytes) = (States::of(&clip), std::io::Cursor::new(Vec::new()));
    clip.write(simkiln::Format::Glb, &mut bytes).unwrap();
    let file = gltf::Gltf::from_slice(bytes.get_ref()).unwrap();
    let mut angles = Vec::new();
    for frame in 0..states.last {
        let points = states.points("soft/flag/position", frame);
        let mut normals = vec![Vec3::zeros(); points.len()];
        for corners @ [a, b, c] in states.elements("soft/flag/triangles") {
            let area = (points[b] - points[a]).cross(&(points[c] - points[a]));
            corners.iter().for_each(|&at| normals[at] += area);
        }
        let [(from, shown), (half, _), (to, _)] =
            [0.0, 0.5, 1.0].map(|share| played(&file, frame as f32 + share));
        angles.extend(shown.iter().zip(&normals).map(|(a, b)| a.angle(b).to_degrees()));
        // An arc of up to a quarter turn leaves its chord by at most 0.21 of that.
        let middle = Vec::from_iter(from.iter().zip(&to).map(|(a, b)| (a + b) / 2.0));
        assert!(farthest(&half, &middle) < 0.21 * farthest(&from, &to), "after frame {frame}");
    }
    angles.sort_by(f64::total_cmp);
    let [median, most] = [50, 99].map(|percent| angles[angles.len() * percent / 100]);
    assert!(median < 5.0 && most < 30.0, "{median} and {most} degrees");
}

#[test]
fn any_threads_give_the_same_file_and_adding_a_format_keeps_its_error() {
    let folder = with("bones: 5");
    folder.succeed("bake scene.yaml -o one --format glb --jobs 1");
    folder.succeed("bake scene.yaml -o three --format glb,npz --jobs 3");
    folder.succeed("bake scene.yaml -o one --format npz");
    assert!(folder.read("one/000000/scene.glb") == folder.read("three/000000/scene.glb"));
    let [one, three] = ["one", "three"].map(|name| folder.reports(name)[0]["skins"].clone());
    assert_eq!((&one, &one["flag"]["bones"]), (&three, &5.into()));
}

#[test]
fn bones_that_are_of_no_use_are_left_out_with_a_note() {
    let folder = Folder::with_scene(
        "
        simulation_time: 0.3
        gltf: {bones: 200}
        falling: {type: softbody, kind: cloth, cells: 4}
        crate: {type: geometry, subtype: cube, transform_operators: [{translate: [5, 0, 0]}]}",
    );
    let messages = folder.succeed("bake scene.yaml -o one.glb").err;
    assert!(messages.contains("`falling` gets 1 of the 200 bones"), "{messages}");
    let messages = folder.succeed("bake scene.yaml -o one.glb --set export_only=crate").err;
    assert!(messages.contains("`bones` does nothing"), "{messages}");
}

#[test]
fn a_body_that_tears_keeps_its_morph_targets_with_a_warning() {
    let folder = Folder::with_scene(&format!("{FLAG}\n      tear_strain: 0.002"));
    let bake = "bake scene.yaml --set warmup=0 --set simulation_time=0.3";
    folder.succeed(&format!("{bake} -o plain.glb"));
    let messages = folder.succeed(&format!("{bake} -o bones.glb --set gltf/bones=8")).err;
    assert!(messages.contains("`flag` tears, so it gets morph targets"), "{messages}");
    assert!(folder.read("plain.glb") == folder.read("bones.glb"));
}
