use super::*;
use crate::export::gltf::bone_tracks::{BoneTrack, worst_error};
use crate::math::{place, turn};

/// Curved patches in a row, each tumbling in its own way. `side` squared vertices make one.
fn tumbling(pieces: usize, side: usize, size: f64) -> Vec<Frame> {
    let frame = |frame: usize| {
        let mut all: Frame = Default::default();
        for (piece, at) in (0..pieces).flat_map(|it| (0..side * side).map(move |at| (it, at))) {
            let angle = 0.1 * (frame * (piece + 1)) as f64;
            let origin = Vec3::new(piece as f64, libm::sin(angle), 0.0) * size;
            let motion = pose(origin, turn(piece % 3, angle) * turn(1, 0.3 * angle));
            let [x, y] = [at % side, at / side].map(|it| it as f64 / side as f64);
            all[0].push(place(&motion, Vec3::new(x, y, x * y) * size).cast().into());
            all[1].push((motion.rotation * Vec3::new(-y, -x, 1.0).normalize()).cast().into());
        }
        all
    };
    (0..19).map(frame).collect()
}

fn fitted(frames: &[Frame], bones: usize) -> (Skinning, f64) {
    let skinning = decompose(&Surface { frames, triangles: &[] }, bones);
    let tracks = Vec::from_iter(skinning.bones.iter().map(|bone| BoneTrack::new(bone, false)));
    let error = worst_error(&tracks, &skinning.vertices, frames);
    (skinning, f64::from(error))
}

#[test]
fn rigid_pieces_get_a_bone_each_and_are_followed_exactly() {
    // The last has more vertices than bones are fitted to.
    for (pieces, side, size) in [(1, 4, 1.0), (3, 5, 0.001), (5, 6, 100.0), (4, 24, 1.0)] {
        let (skinning, error) = fitted(&tumbling(pieces, side, size), 16);
        assert_eq!(skinning.bones.len(), pieces);
        assert!(error < 1e-5 * size, "{error} for {pieces} pieces of {size}");
        for piece in skinning.vertices.chunks(side * side) {
            assert!(piece.iter().all(|it| it.influences[..] == [(piece[0].influences[0].0, 1.0)]));
        }
    }
}

/// A sheet along which a wave runs.
fn waving(side: usize) -> Vec<Frame> {
    let frame = |frame: usize| {
        let vertex = |at: usize| -> ([f32; 3], [f32; 3]) {
            let [x, y] = [at % side, at / side].map(|it| it as f64 / (side - 1) as f64);
            let (sin, cos) = libm::sincos(6.0 * x + 2.0 * y - 0.7 * frame as f64);
            let normal = Vec3::new(-0.6 * cos, -0.2 * cos, 1.0).normalize();
            (Vec3::new(x, y, 0.1 * sin).cast().into(), normal.cast().into())
        };
        <(Vec<_>, Vec<_>)>::from_iter((0..side * side).map(vertex)).into()
    };
    (0..8).map(frame).collect()
}

#[test]
fn vertices_that_the_bones_were_not_fitted_to_follow_about_as_well() {
    let [coarse, fine] = [15, 57].map(|side| fitted(&waving(side), 6).1);
    assert!(fine < 0.01 && fine < 1.5 * coarse, "{fine} against {coarse}");
}

#[test]
fn a_seam_stays_shut() {
    let mut frames = waving(8);
    for [positions, normals] in &mut frames {
        positions.extend_from_within(..);
        normals.resize(128, [1.0, 0.0, 0.0]);
    }
    let (Skinning { vertices, .. }, _) = fitted(&frames, 4);
    for (a, b) in vertices.iter().zip(&vertices[64..]) {
        assert_eq!((a.position, &a.influences), (b.position, &b.influences));
        assert_ne!(a.normal, b.normal);
    }
}

#[test]
fn points_on_a_line_or_in_one_place_are_followed() {
    let frame = |frame: u8, spacing: f32| {
        let along = |at: u8| [f32::from(at) * spacing * f32::from(frame), 2.0, f32::from(frame)];
        [(0..5).map(along).collect(), vec![[0.0, 1.0, 0.0]; 5]]
    };
    for spacing in [0.0, 0.1] {
        let (_, error) = fitted(&Vec::from_iter((0..4).map(|at| frame(at, spacing))), 256);
        assert!(error < 1e-4, "{error}");
    }
}
