//! Tearing, through to the arrays and the glTF.

use std::collections::BTreeSet;

use crate::harness::*;

/// Its two ends are pulled apart from 0.1 s on.
fn pulled_apart(keys: &str) -> String {
    format!(
        "
gravity: 0
simulation_time: 0.5
body:
  type: softbody
  {}
  tear_strain: 0.2
  forces: [{{vec: ['600 * mass * (t > 0.1 and t < 0.2) * (abs(x) > 0.2) * sign(x)', 0, 0]}}]",
        keys.replace("; ", "\n  ")
    )
}

const KINDS: [&str; 5] = [
    "kind: cloth; cells: 10; edge_frequency: 10",
    "kind: sphere; edge_frequency: 10",
    "kind: rope; a: [-0.5, 0, 0]; b: [0.5, 0, 0]; edge_frequency: 10",
    "cell_model: corotational; young_modulus: 200",
    "kind: volumetric; mesh: sphere; cell_size: 0.24; skin: true; cell_model: corotational; young_modulus: 400",
];

#[test]
fn pieces_fly_apart_and_every_particle_keeps_its_index() {
    for keys in KINDS {
        let states = simulate(&pulled_apart(keys));
        let (counts, parents) =
            (states.numbers("soft/body/count"), states.numbers("soft/body/parent"));
        assert!(states.pieces("body").values().collect::<BTreeSet<_>>().len() > 1, "{keys}");
        for (frame, &count) in counts.iter().enumerate() {
            let points = states.points("soft/body/position", frame);
            for copy in count as usize..points.len() {
                assert_eq!(points[copy], points[parents[copy] as usize], "{keys}");
            }
        }
        // A mixed-up index would join two pieces, which are metres apart, with an edge.
        let end = states.points("soft/body/position", states.last);
        assert!(end.iter().any(|at| at.x > 5.0) && end.iter().any(|at| at.x < -5.0), "{keys}");
        assert!(
            states.edges("body").iter().all(|&[a, b]| (end[a] - end[b]).norm() < 1.0),
            "{keys}"
        );
        // Once the pull has ended, the centre of all the pieces moves evenly.
        let [a, b, c] = [9, 12, 15].map(|frame| states.points("soft/body/center", frame)[0]);
        assert!((a + c - 2.0 * b).norm() < 0.01 && c.norm() < 5.0, "{keys}: {a:?} {b:?} {c:?}");
    }
}

#[test]
fn a_skin_goes_with_the_pieces() {
    for keys in [KINDS[2], KINDS[4]] {
        let states = simulate(&pulled_apart(keys));
        let end = states.points("soft/body/skin_position", states.last);
        assert!(end.iter().any(|at| at.x > 5.0) && end.iter().any(|at| at.x < -5.0));
        let longest = states
            .elements("soft/body/skin_triangles")
            .map(|[a, b, c]| (end[a] - end[b]).norm().max((end[a] - end[c]).norm()));
        assert!(longest.fold(0.0, f64::max) < 1.0, "{keys}");
    }
}

/// The vertices of a sheet that lie together in a frame before its tear must have one normal.
#[test]
fn no_seam_shows_before_the_tear() {
    let scene =
        pulled_apart(KINDS[0]).replace(", 0, 0]}]", ", '20 * mass * sin(9 * x + 5 * z)', 0]}]");
    let mut glb = std::io::Cursor::new(Vec::new());
    clip_of(&load(&scene), 0).write(simkiln::Format::Glb, &mut glb).unwrap();
    let file = gltf::Gltf::from_slice(glb.get_ref()).unwrap();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    assert!(primitive.material().double_sided());
    let reader = primitive.reader(|_| file.blob.as_deref());
    let rest: Vec<[f32; 3]> = reader.read_positions().unwrap().collect();
    let uvs: Vec<[f32; 2]> = reader.read_tex_coords(0).unwrap().into_f32().collect();
    let normals = |target: usize| {
        reader.read_morph_targets().nth(target).unwrap().1.unwrap().collect::<Vec<_>>()
    };
    let (early, late) = (normals(1), normals(13));
    let twins: Vec<[usize; 2]> = (0..rest.len())
        .flat_map(|a| (0..a).map(move |b| [a, b]))
        .filter(|&[a, b]| rest[a] == rest[b])
        .collect();
    assert!(twins.len() > 10 && early.iter().any(|normal| normal[0].abs() > 0.05));
    assert!(twins.iter().all(|&[a, b]| early[a] == early[b] && uvs[a] == uvs[b]));
    assert!(twins.iter().any(|&[a, b]| late[a] != late[b]));
}

#[test]
fn every_torn_piece_feels_the_air() {
    let scene = pulled_apart(KINDS[0]).replace(
        "simulation_time: 0.5",
        "simulation_time: 1.5\nair: {type: wind, velocity: [0, 3, 0]}",
    );
    let states = simulate(&format!("{scene}\n  aero: {{model: two_sided, drag: 20}}"));
    assert!(states.pieces("body").values().collect::<BTreeSet<_>>().len() > 1);
    assert!(
        states.points("soft/body/velocity", states.last).iter().all(|velocity| velocity.y > 1.5)
    );
}
