//! A mask as one polygon along the edges of its pixels.

use std::collections::HashSet;

use super::Mask;

/// The top left corner of the pixel with this column and row.
type Corner = [usize; 2];

/// Right, down, left and up. Each is a right turn from the one before.
const HEADINGS: [[isize; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
/// For each heading, the pixel that lies ahead of a corner and to the right.
const AHEAD_RIGHT: [[isize; 2]; 4] = [[0, 0], [-1, 0], [-1, -1], [0, -1]];

fn moved([x, y]: Corner, [across, down]: [isize; 2]) -> Corner {
    [x.wrapping_add_signed(across), y.wrapping_add_signed(down)]
}

impl Mask {
    /// It encloses exactly the mask. Its parts and holes are joined by seams of no width.
    pub fn polygon(&self) -> Vec<Corner> {
        let mut rings = self.rings().into_iter();
        let Some(mut ring) = rings.next() else { return Vec::new() };
        // It goes out along one side of each ring, and comes back along the other.
        let (mut outward, mut back) = (Vec::new(), Vec::new());
        for mut next in rings {
            let pairs =
                (0..ring.len()).flat_map(|exit| (0..next.len()).map(move |entry| (exit, entry)));
            let gap = |&(exit, entry): &(usize, usize)| {
                (0..2)
                    .map(|axis| ring[exit][axis].abs_diff(next[entry][axis]).pow(2))
                    .sum::<usize>()
            };
            let (exit, entry) = pairs.min_by_key(gap).unwrap_or_default();
            outward.extend(&ring[..=exit]);
            back.push([&ring[exit..], &ring[..1]].concat());
            next.rotate_left(entry);
            ring = next;
        }
        outward.extend(ring.iter().chain(&ring[..1]));
        outward.extend(back.into_iter().rev().flatten());
        outward.pop();
        outward
    }

    /// Each closed border, as the corners at which it turns, with the mask on its right.
    fn rings(&self) -> Vec<Vec<Corner>> {
        let has = |corner: Corner, heading: usize| {
            let [x, y] = moved(corner, AHEAD_RIGHT[heading % 4]);
            self.has(x, y)
        };
        let (mut rings, mut walked) = (Vec::new(), HashSet::new());
        for start in
            self.rectangle[1].clone().flat_map(|y| self.rectangle[0].clone().map(move |x| [x, y]))
        {
            if !has(start, 0) || has(start, 3) || walked.contains(&start) {
                continue;
            }
            let (mut ring, mut corner, mut heading) = (Vec::new(), start, 0);
            while heading != 0 || walked.insert(corner) {
                corner = moved(corner, HEADINGS[heading]);
                let turn = if !has(corner, heading) {
                    1
                } else if has(corner, heading + 3) {
                    3
                } else {
                    0
                };
                ring.extend((turn > 0).then_some(corner));
                heading = (heading + turn) % 4;
            }
            rings.push(ring);
        }
        rings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::scramble;

    #[test]
    fn the_polygon_of_any_mask_holds_just_its_pixels() {
        for seed in 0..200u64 {
            let flags = (0..63).map(|at| scramble(seed * 64 + at) % 10 < 1 + seed % 9).collect();
            let mask = Mask { image_size: [12, 7], rectangle: [3..12, 0..7], flags };
            let polygon =
                Vec::from_iter(mask.polygon().into_iter().map(|corner| corner.map(|at| at as f64)));
            for (at, is_set) in mask.to_image().into_iter().enumerate() {
                let [x, y] = [(at % 12) as f64 + 0.5013, (at / 12) as f64 + 0.4871];
                let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
                let crossed = edges.filter(|(a, b)| {
                    (a[1] > y) != (b[1] > y)
                        && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
                });
                assert_eq!(crossed.count() % 2 == 1, is_set, "seed {seed}, pixel {at}");
            }
        }
    }
}
