//! The first bones: groups of points that move rigidly together, found by repeated splitting.

use rayon::prelude::*;

use super::bone::Bone;
use super::point::Point;

/// How often the two halves of a split trade points and are fitted again.
const TRADES: usize = 2;

/// At most `most` bones, and each point bound to one. It stops once no point is further than
/// `enough` from its place.
pub fn split(points: &mut [Point], most: usize, enough: f32) -> Vec<Bone> {
    let mut bones = vec![Bone::rigid(&Vec::from_iter(points.iter()), None)];
    let mut labels = vec![0; points.len()];
    loop {
        let errors: Vec<f32> = (points.par_iter_mut().zip(&labels))
            .map(|(point, &label)| {
                point.influences = [(label, 1.0)].into_iter().collect();
                point.worst_error(&bones)
            })
            .collect();
        // Only a group of several points can be split.
        let mut groups = vec![(0.0, 0); bones.len()];
        for (&label, &error) in labels.iter().zip(&errors) {
            // The cube, and not the square, sends more bones to where the worst errors are.
            let need = f64::from(if error > enough { error } else { 0.0 });
            let need = need * need * need;
            groups[label] = (groups[label].0 + need, groups[label].1 + 1);
        }
        let needy = (0..bones.len()).filter(|&at| groups[at].0 > 0.0 && groups[at].1 > 1);
        match needy.max_by(|&a, &b| groups[a].0.total_cmp(&groups[b].0)) {
            Some(worst) if bones.len() < most => halve(worst, points, &mut labels, &mut bones),
            _ => return bones,
        }
        regroup(points, &mut labels, &mut bones);
    }
}

/// Parts a group between its worst point and the point that is farthest from that.
fn halve(group: usize, points: &[Point], labels: &mut [usize], bones: &mut Vec<Bone>) {
    let members = Vec::from_iter((0..points.len()).filter(|&at| labels[at] == group));
    let greatest = |measure: &dyn Fn(&Point) -> f64| {
        let measured = members.iter().map(|&at| (measure(&points[at]), at));
        measured.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(members[0], |(_, at)| at)
    };
    let worst = greatest(&|point| point.cost_under(&bones[group]));
    let far = greatest(&|point| point.distance(&points[worst]));
    let new = bones.len();
    for &at in &members {
        if points[at].distance(&points[worst]) < points[at].distance(&points[far]) {
            labels[at] = new;
        }
    }
    (labels[far], labels[worst]) = (group, new);
    bones.push(bones[group].clone());
    for _ in 0..TRADES {
        refit(&[group, new], points, labels, bones);
        for &at in members.iter().filter(|&&at| at != worst && at != far) {
            let [old_cost, new_cost] = [group, new].map(|it| points[at].cost_under(&bones[it]));
            labels[at] = if new_cost < old_cost { new } else { group };
        }
    }
    refit(&[group, new], points, labels, bones);
}

/// Moves each point to the bone that follows it best, and fits the bones that this changes.
fn regroup(points: &[Point], labels: &mut [usize], bones: &mut [Bone]) {
    let best = |point: &Point| {
        let costs = bones.iter().map(|bone| point.cost_under(bone)).zip(0..);
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, bone)| bone)
    };
    let mut changed = Vec::new();
    for (label, best) in labels.iter_mut().zip(points.par_iter().map(best).collect::<Vec<_>>()) {
        if *label != best {
            changed.extend([std::mem::replace(label, best), best]);
        }
    }
    changed.sort_unstable();
    changed.dedup();
    refit(&changed, points, labels, bones);
}

fn refit(groups: &[usize], points: &[Point], labels: &[usize], bones: &mut [Bone]) {
    bones.par_iter_mut().enumerate().filter(|(at, _)| groups.contains(at)).for_each(
        |(at, bone)| {
            let members = points.iter().zip(labels).filter(|(_, label)| **label == at);
            let members = Vec::from_iter(members.map(|(point, _)| point));
            if !members.is_empty() {
                *bone = Bone::rigid(&members, Some(bone));
            }
        },
    );
}
