//! What the glTF holds, read back with the `gltf` crate. `tests/interop` plays it as well.

use gltf::animation::Property;
use gltf::khr_lights_punctual::Kind;
use nalgebra::Matrix4;

use crate::harness::*;

struct File(gltf::Gltf);

impl File {
    fn of(text: &str) -> File {
        let mut bytes = std::io::Cursor::new(Vec::new());
        clip_of(&load(text), 0).write(simkiln::Format::Glb, &mut bytes).unwrap();
        File(gltf::Gltf::from_slice(bytes.get_ref()).unwrap())
    }

    fn node(&self, name: &str) -> gltf::Node<'_> {
        self.0.nodes().find(|node| node.name() == Some(name)).unwrap_or_else(|| panic!("no {name}"))
    }

    /// The triangles drawn at and under a node at time 0, in its parent's frame.
    fn triangles(&self, node: &gltf::Node) -> Vec<[Vec3; 3]> {
        let mut triangles: Vec<[Vec3; 3]> =
            node.children().flat_map(|child| self.triangles(&child)).collect();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let reader = primitive.reader(|_| self.0.blob.as_deref());
            let points: Vec<Vec3> =
                reader.read_positions().unwrap().map(|p| p.map(f64::from).into()).collect();
            let corners: Vec<Vec3> =
                reader.read_indices().unwrap().into_u32().map(|at| points[at as usize]).collect();
            triangles.extend(corners.as_chunks::<3>().0);
        }
        let matrix = matrix(node);
        triangles
            .iter()
            .map(|triangle| triangle.map(|corner| matrix.transform_point(&corner.into()).coords))
            .collect()
    }

    fn bounds(&self, name: &str) -> [Vec3; 2] {
        let corners = self.triangles(&self.node(name)).concat();
        [Vec3::inf, Vec3::sup]
            .map(|pick| corners.iter().fold(corners[0], |all, corner| pick(&all, corner)))
    }

    fn channels(&self, name: &str) -> Vec<Property> {
        let channels =
            self.0.animations().flat_map(|animation| animation.channels().collect::<Vec<_>>());
        channels
            .filter(|c| c.target().node().name() == Some(name))
            .map(|c| c.target().property())
            .collect()
    }
}

fn matrix(node: &gltf::Node) -> Matrix4<f64> {
    Matrix4::from(node.transform().matrix()).cast()
}

#[test]
fn each_shape_is_drawn_at_its_size_facing_out_in_metres_and_y_up() {
    let shapes = [
        ("cube, size: [1, 2, 3]", [1.0, 3.0, 2.0]),
        ("sphere", [1.0; 3]),
        ("cylinder, radius: 1, height: 3", [2.0, 3.0, 2.0]),
        ("cone", [1.0; 3]),
        ("capsule", [1.0, 2.0, 1.0]),
        ("torus", [1.5, 0.5, 1.5]),
        ("bottle", [0.4, 1.6, 0.4]),
        ("plane, size: [2, 3]", [2.0, 0.0, 3.0]),
        ("disk", [1.0, 0.0, 1.0]),
    ];
    for (shape, size) in shapes {
        let scene = format!(
            "body: {{type: geometry, subtype: {shape}, transform_operators: [{{translate: [1, 2, 3]}}]}}"
        );
        let file = File::of(&scene);
        let [min, max] = file.bounds("body");
        assert_near(max - min, size, 1e-5);
        assert_near((min + max) / 2.0, [1.0, 3.0, -2.0], 1e-5);
        // By the divergence theorem: a closed surface gives its volume, and a flat one a cone's.
        let volume: f64 = file
            .triangles(&file.node("body"))
            .iter()
            .map(|[a, b, c]| a.cross(b).dot(c) / 6.0)
            .sum();
        let mass = simulate(&scene).mass("body");
        assert_within(volume, if size[1] > 0.0 { mass / 1000.0 } else { mass / 5.0 }, 0.04);
    }
}

#[test]
fn an_iro_scene_is_in_centimetres_and_its_size_keys_are_variables() {
    let file = File::of(&iro("
        crate:
          type: geometry
          subtype: cube
          size: 0.4
          transform_operators: [{translate: [100, 20, 300]}, {scale: '$[../size]'}]"));
    let [min, max] = file.bounds("crate");
    assert_near(min, [0.8, 0.0, 2.8], 1e-6);
    assert_near(max, [1.2, 0.4, 3.2], 1e-6);
    assert_eq!(file.0.animations().count(), 0);
    assert_eq!(
        file.node("crate").extras().as_ref().unwrap().get(),
        r#"{"label":"cube","tracked":false}"#
    );
}

#[test]
fn a_compound_is_drawn_mirrored_and_sheared_as_it_is_scaled() {
    let file = File::of(
        "
        body:
          type: geometry
          subtype: compound
          transform_operators: [{scale: [-2, 1, 1]}]
          parts:
            turned: {subtype: cube, transform_operators: [{translate: [1, 0, 0]}, {rotateZ: 45}]}",
    );
    let ([min, max], reach) = (file.bounds("body"), 0.5f64.sqrt());
    assert_near(min, [-2.0 - 2.0 * reach, -0.5, -reach], 1e-5);
    assert_near(max, [-2.0 + 2.0 * reach, 0.5, reach], 1e-5);
}

#[test]
fn colours_are_linear_and_a_part_may_have_its_own() {
    let file = File::of(
        "
        a: {type: geometry, subtype: cube, color: [0.1, 0.2, 0.3], metallic: 1, roughness: 0.25}
        b: {type: geometry, subtype: compound, color: '#808080', parts: {x: {subtype: cube}, y: {subtype: cube, color: Red}}}",
    );
    let material = |name| {
        file.node(name)
            .mesh()
            .unwrap()
            .primitives()
            .next()
            .unwrap()
            .material()
            .pbr_metallic_roughness()
    };
    let color = |name| Vec3::from_fn(|at, _| material(name).base_color_factor()[at].into());
    assert_near(color("a"), [0.1, 0.2, 0.3], 1e-6);
    assert_near(color("b#x"), [0.21586; 3], 1e-4);
    assert_near(color("b#y"), [1.0, 0.0, 0.0], 0.0);
    assert_eq!([material("a").metallic_factor(), material("a").roughness_factor()], [1.0, 0.25]);
}

#[test]
fn shapes_and_images_are_stored_once_and_only_what_moves_is_keyed() {
    let image = root().join("tests/interop/scenes/letter.png");
    let file = File::of(&format!(
        "
        still: {{type: geometry, subtype: sphere, physics: collision, texture_path: {image:?}}}
        ball:
          count: 5
          type: geometry
          subtype: sphere
          physics: rigidbody
          texture_path: {image:?}
          radius: 0.1 + $[index] / 10
          transform_operators: [{{translate: ['2 + 2 * $[index]', 0, 0]}}]"
    ));
    assert_eq!(
        [file.0.meshes().count(), file.0.images().count(), file.0.animations().count()],
        [1; 3]
    );
    assert_eq!(
        [file.channels("still"), file.channels("ball_4")],
        [vec![], vec![Property::Translation]]
    );
    assert_eq!(file.0.extensions_required().count(), 0);
}

#[test]
fn a_camera_has_its_field_of_view_and_faces_its_subject() {
    let facing = |keys: &str| {
        let lens = "{screen_width: 400, screen_height: 100, focal_length: 10, horizontal_aperture: 20, far_clip: 50}";
        let ball = "ball: {type: geometry, subtype: sphere, transform_operators: [{translate: [3, 0, 4]}]}";
        let file =
            File::of(&format!("{ball}\neye: {{type: camera, camera_parameters: {lens}, {keys}}}"));
        let eye = file.node("eye");
        let camera = eye.camera().unwrap();
        let gltf::camera::Projection::Perspective(lens) = camera.projection() else { panic!() };
        assert_eq!((lens.aspect_ratio(), lens.zfar()), (Some(4.0), Some(50.0)));
        assert_within(lens.yfov().into(), 2.0 * 0.25f64.atan(), 1e-6);
        [-Vec3::z(), Vec3::y()].map(|axis| matrix(&eye).transform_vector(&axis))
    };
    let cases = [
        ("", [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]),
        ("look_at: [0, 0, -5]", [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]),
        ("look_at: ball", [0.6, 0.8, 0.0], [-0.8, 0.6, 0.0]),
        ("look_at: [0, 9, 0], up: [1, 0, 0]", [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]),
    ];
    for (keys, forward, up) in cases {
        let [found_forward, found_up] = facing(keys);
        assert_near(found_forward, forward, 1e-6);
        assert_near(found_up, up, 1e-6);
    }
}

#[test]
fn lights_are_carried_with_their_colour_and_strength() {
    let file = File::of(
        "
        sun: {type: light, subtype: distant, intensity: 2000, color: [1, 0.5, 0]}
        bulb: {type: light, subtype: sphere, transform_operators: [{translate: [0, 0, 3]}]}
        sky: {type: light, subtype: dome}",
    );
    let [sun, bulb] = ["sun", "bulb"].map(|name| file.node(name).light().unwrap());
    assert!(matches!((sun.kind(), bulb.kind()), (Kind::Directional, Kind::Point)));
    assert_eq!((sun.intensity(), sun.color()), (std::f32::consts::TAU, [1.0, 0.5, 0.0]));
    assert_near(matrix(&file.node("sun")).transform_vector(&-Vec3::z()), [0.0, -1.0, 0.0], 1e-6);
    let from_above =
        |sun: gltf::Node| f64::from(sun.light().unwrap().intensity()) * matrix(&sun).m23;
    assert_within(file.node("sky").children().map(from_above).sum(), std::f64::consts::PI, 1e-5);
}

#[test]
fn a_long_clip_is_cut_into_segments_and_frames_at_rest_take_no_target() {
    let targets = |keys: &str| {
        let file = File::of(&format!(
            "simulation_time: 20\n{FLOOR}\nsheet: {{type: softbody, kind: cloth, cells: 1, size: [1, 1, 0], {keys}}}"
        ));
        let meshes = file
            .0
            .meshes()
            .skip(1)
            .map(|mesh| mesh.primitives().next().unwrap().morph_targets().len());
        meshes.collect::<Vec<_>>()
    };
    assert_eq!(targets("gravity_scale: -1"), [240, 240, 120]);
    assert!(matches!(targets("transform_operators: [{translate: [0, 0, 1]}]")[..], [10..60]));
}

#[test]
fn particles_are_nodes_then_one_mesh_then_a_subset_with_a_warning() {
    let scene = |number: u32, seconds: f64| {
        format!(
            "simulation_time: {seconds}\np: {{type: particles, number: {number}, position: [i, 0, 0]}}"
        )
    };
    assert_eq!(File::of(&scene(1000, 0.1)).node("p").children().count(), 1000);
    let many = File::of(&scene(1001, 0.1));
    assert_eq!((many.0.nodes().count(), many.triangles(&many.node("p")).len()), (1, 4004));
    let checked = simkiln::check(&load(&scene(100_000, 5.0)), &simkiln::Options::default());
    assert!(
        checked.diagnostics.to_string().contains("shows 27412 of the 100000"),
        "{}",
        checked.diagnostics
    );
}

#[test]
fn arrows_have_their_colours_a_tenth_of_the_force_and_a_cap() {
    let scene = |mode: &str| {
        let particle = "p: {type: particles, mass: 3, ground: true, velocity: [0, 1, 0], forces: [{vec: [6, 0, 0]}]}";
        File::of(&format!(
            "gravity: 10\nsimulation_time: 0.1\noverlays: {{forces: {mode}}}\n{particle}"
        ))
    };
    let (each, sum) = (scene("individual"), scene("resultant"));
    let resultant = Vec3::new(6.0, -30.0, 15.0).normalize() * 2.0;
    let arrows = [
        (&each, "applied0", [0.6, 0.0, 0.0], [0.0, 1.0, 1.0, 1.0]),
        (&each, "gravity", [0.0, -2.0, 0.0], [0.0, 1.0, 0.0, 1.0]),
        (&each, "friction", [0.0, 0.0, 1.5], [1.0, 0.0, 1.0, 1.0]),
        (&sum, "resultant", resultant.into(), [1.0, 1.0, 0.0, 1.0]),
    ];
    for (file, name, tip, color) in arrows {
        let arrow = file.node(&format!("#p#0#{name}"));
        assert_near(matrix(&arrow).transform_vector(&Vec3::y()), tip, 1e-5);
        let material = arrow
            .children()
            .next()
            .unwrap()
            .mesh()
            .unwrap()
            .primitives()
            .next()
            .unwrap()
            .material();
        assert_eq!(material.pbr_metallic_roughness().base_color_factor(), color);
    }
    assert_eq!(scene("off").0.nodes().count(), 2);
}

#[test]
fn a_force_mutables_arrow_starts_where_it_acts() {
    let file = File::of(
        "
        simulation_time: 1
        overlays: {forces: individual}
        box: {type: geometry, subtype: cube, physics: rigidbody, mass: 1}
        push: {type: force, target: box, force: [0, 0, 5], transform_operators: [{translate: [0.4, 0, 0]}]}",
    );
    assert_near(
        matrix(&file.node("#box#applied0")).transform_point(&Vec3::y().into()).coords,
        [0.4, 0.5, 0.0],
        1e-6,
    );
}

#[test]
fn a_removed_body_takes_its_arrows_with_it() {
    let file = File::of(
        "
        simulation_time: 1
        overlays: {forces: individual}
        box:
          {type: geometry, subtype: cube, physics: rigidbody, mass: 1, forces: [{vec: [5, 0, 0]}],
           events: [{name: gone, when: t > 0.5, actions: [remove]}]}",
    );
    for name in ["#box#applied0", "#box#gravity"] {
        let scale = file.0.animations().next().unwrap().channels().find(|channel| {
            let target = channel.target();
            target.node().name() == Some(name) && target.property() == Property::Scale
        });
        let scale = scale.unwrap();
        let outputs = scale.reader(|_| file.0.blob.as_deref()).read_outputs();
        let Some(gltf::animation::util::ReadOutputs::Scales(scales)) = outputs else { panic!() };
        let lengths: Vec<f32> = scales.map(|scale| scale[1]).collect();
        assert!(lengths[0] > 0.4 && lengths.last() == Some(&0.0), "{name}: {lengths:?}");
    }
}

#[test]
fn a_body_that_has_come_to_rest_gets_no_more_keys() {
    let folder = Folder::with_scene(&format!(
        "simulation_time: 20\n{FLOOR}\n{}",
        body("a", [0.0, 0.0, 1.0], "subtype: cube")
    ));
    folder.succeed("bake scene.yaml -o clip.glb");
    let file = gltf::Gltf::from_slice(&folder.read("clip.glb")).unwrap();
    let times: Vec<_> = file
        .animations()
        .flat_map(|animation| animation.samplers())
        .map(|sampler| sampler.input())
        .collect();
    assert!(!times.is_empty());
    assert!(
        times.iter().all(|accessor| accessor.count() < 60 && accessor.max().unwrap()[0] == 20.0)
    );
}
