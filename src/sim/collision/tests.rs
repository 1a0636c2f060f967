use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rapier3d::parry::glamx::{DAffine3, DQuat, DVec3};
use rapier3d::parry::math::Pose;
use rapier3d::parry::query;
use rapier3d::parry::shape::SharedShape;

use super::closed_form::{ball_axis, capsule_axis};
use super::{ConvexShape, Manifold, box_axis, separation};

const MARGIN: f64 = 2.5e-4;

fn vector(random: &mut ChaCha8Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.random_range(-1.0..1.0)))
}

fn shape(random: &mut ChaCha8Rng) -> SharedShape {
    let [x, y, z] = [(); 3].map(|()| random.random_range(0.2..1.0));
    match random.random_range(0..6) {
        0 => SharedShape::ball(x),
        1 => SharedShape::cuboid(x, y, z),
        2 => SharedShape::cylinder(x, y),
        3 => SharedShape::cone(x, y),
        4 => SharedShape::capsule_y(x, y),
        _ => SharedShape::convex_hull(&[(); 20].map(|()| vector(random).as_vec3())).unwrap(),
    }
}

fn manifold(a: &SharedShape, b: &SharedShape, pose: &DAffine3, reach: f64) -> Manifold {
    let [a, b] = [(a, &DAffine3::IDENTITY), (b, pose)]
        .map(|(shape, at)| ConvexShape::new(&*shape.0, at).unwrap());
    let mut manifold = Manifold::default();
    manifold.update([&a, &b], reach, MARGIN);
    manifold
}

#[test]
fn gaps_are_those_that_parry_finds_and_stay_right_at_an_exact_touch() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut without_points = 0;
    for case in 0..2000 {
        let (a, b) = (shape(&mut random), shape(&mut random));
        let rotation = DQuat::from_scaled_axis(vector(&mut random) * 3.0);
        let mut pose =
            DAffine3::from_rotation_translation(rotation, vector(&mut random).normalize() * 4.5);
        let single = Pose::from_parts(pose.translation.as_vec3(), rotation.as_quat());
        let theirs = query::contact(&Pose::IDENTITY, &*a.0, &single, &*b.0, 10.0).unwrap().unwrap();
        let apart = manifold(&a, &b, &pose, 10.0);
        assert!(
            (apart.least_gap() - f64::from(theirs.dist)).abs() < 5e-3,
            "case {case}: {} for {}",
            apart.least_gap(),
            theirs.dist
        );
        pose.translation -= apart.normal * apart.least_gap();
        let touching = manifold(&a, &b, &pose, MARGIN);
        assert!(touching.separation.abs() <= 2.0 * MARGIN, "case {case}: {}", touching.separation);
        without_points += usize::from(touching.points.is_empty());
        pose.translation -= apart.normal * 4.0 * MARGIN;
        let deep = manifold(&a, &b, &pose, MARGIN);
        assert!(deep.separation >= -6.0 * MARGIN, "case {case}: {}", deep.separation);
    }
    // Corners that meet corners or edges may yet slip past each other.
    assert!(without_points < 600, "{without_points}");
}

#[test]
fn the_side_of_the_next_tile_stops_nothing_but_a_step_does() {
    let tile = SharedShape::cuboid(0.5, 0.5, 0.5);
    for guest in [SharedShape::cuboid(0.1, 0.1, 0.1), SharedShape::cylinder(0.1, 0.1)] {
        for (depth, gap) in [1e-6, 2e-4, 5e-3].into_iter().flat_map(|d| [(d, 1e-4), (d, -1e-4)]) {
            let pose = DAffine3::from_translation(DVec3::new(0.6 + gap, 0.6 - depth, 0.0));
            let found = manifold(&tile, &guest, &pose, MARGIN);
            let blocks = !found.points.is_empty() && found.normal.x > 0.01;
            assert_eq!(blocks, depth > 2.0 * MARGIN, "{depth}, {gap}");
        }
    }
}

#[test]
fn parry_finds_no_better_axis_than_a_closed_form() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for case in 0..3000 {
        let mut solid = |kind: usize| {
            let [x, y, z] = [(); 3].map(|()| random.random_range(0.2..1.0));
            match kind {
                0 => SharedShape::cuboid(x, y, z),
                1 => SharedShape::ball(x),
                2 => SharedShape::cylinder(x, y),
                _ => SharedShape::capsule_y(x, y / 2.0),
            }
        };
        let kinds = [[0, 0], [1, 0], [0, 1], [1, 1], [2, 1], [1, 3], [3, 1], [3, 3]];
        let [a, b] = kinds[case % kinds.len()].map(&mut solid);
        let rotation = DQuat::from_scaled_axis(vector(&mut random) * 3.0);
        let pose = DAffine3::from_rotation_translation(rotation, vector(&mut random) * 1.5);
        let single = Pose::from_parts(pose.translation.as_vec3(), rotation.as_quat());
        let theirs = query::contact(&Pose::IDENTITY, &*a.0, &single, &*b.0, 10.0).unwrap().unwrap();
        let [first, second] = [(&a, &DAffine3::IDENTITY), (&b, &pose)]
            .map(|(shape, at)| ConvexShape::new(&*shape.0, at).unwrap());
        let shapes = [&first, &second];
        let ball =
            ball_axis(shapes).or(capsule_axis(shapes)).map(|axis| (axis.normal, axis.separation));
        let (normal, gap) = ball.or(box_axis(shapes)).unwrap();
        assert!((separation(shapes, normal) - gap).abs() < 1e-9, "case {case}");
        assert_eq!(gap > 0.0, theirs.dist > 0.0, "case {case}");
        // Parry's depth is only near the truth for round shapes, so it is its axis that is compared.
        let along_theirs = separation(shapes, theirs.normal1.as_dvec3().normalize());
        if ball.is_some() || gap < 0.0 {
            assert!(along_theirs <= gap + 1e-9, "case {case}: {along_theirs} is better than {gap}");
        }
    }
}
