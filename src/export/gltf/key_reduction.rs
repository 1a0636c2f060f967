//! Which keys a track can do without.

/// The frames to keep, the first and last among them. `error` gives how far a frame is from what
/// playing straight from one frame to another shows for it, as `error([from, to], frame)`.
pub(super) fn kept(
    frames: usize,
    tolerance: f32,
    error: impl Fn([usize; 2], usize) -> f32,
) -> Vec<usize> {
    let fits =
        |from: usize, to: usize| (from + 1..to).all(|frame| error([from, to], frame) <= tolerance);
    let mut kept = vec![0];
    while let Some(&from) = kept.last().filter(|&&from| from + 1 < frames) {
        // Doubling and then halving the stride finds a long stretch in few tries.
        let (mut to, mut stride, mut grows) = (from + 1, 1, true);
        while stride > 0 {
            let is_good = to + stride < frames && fits(from, to + stride);
            to += if is_good { stride } else { 0 };
            grows &= is_good;
            stride = if grows { 2 * stride } else { stride / 2 };
        }
        kept.push(to);
    }
    kept
}

pub(super) fn share([from, to]: [usize; 2], frame: usize) -> f32 {
    (frame - from) as f32 / (to - from) as f32
}

/// How far `value` is from the point that lies `share` of the way between two others.
pub(super) fn distance<const N: usize>(
    [a, b]: [&[f32; N]; 2],
    share: f32,
    value: &[f32; N],
) -> f32 {
    let miss = |at: usize| a[at] + (b[at] - a[at]) * share - value[at];
    (0..N).map(|at| miss(at) * miss(at)).sum::<f32>().sqrt()
}

/// The same for rotations, in radians. three.js turns evenly and Blender blends the parts, so it is
/// the worse of the two.
pub(super) fn angle(ends: [&[f32; 4]; 2], share: f32, value: &[f32; 4]) -> f32 {
    let [a, b, value] = [ends[0], ends[1], value]
        .map(|quaternion| nalgebra::Vector4::from(quaternion.map(f64::from)).normalize());
    if a == b || a.dot(&b) <= 0.0 {
        return if a == b { (2.0 * (a - value).norm()) as f32 } else { f32::INFINITY };
    }
    let (share, arc) = (f64::from(share), 2.0 * libm::asin((a - b).norm() / 2.0));
    let even = a * libm::sin(arc * (1.0 - share)) + b * libm::sin(arc * share);
    let misses =
        [even, a.lerp(&b, share)].map(|quaternion| 2.0 * (quaternion.normalize() - value).norm());
    misses[0].max(misses[1]) as f32
}
