//! The keys of bones as they are stored, and how far from the truth they play.

use super::key_reduction;
use super::skinning::{BoneMotion, BoundVertex, Frame, Key};
use crate::math::{Mat3, Vec3, quaternion};

/// Quantized translations and scales are multiples of this. It leaves their last bits zero.
const GRID: f32 = 1.0 / 16384.0;
/// A list of times of its own takes about as many bytes as this many keys.
const KEYS_PER_TIMES: usize = 6;

/// How a player blends two rotations.
#[derive(Clone, Copy)]
enum Blend {
    /// At an even speed, as glTF asks and three.js does.
    Spherical,
    /// Part by part, as Blender does.
    Linear,
}

/// An affine map from the bind pose, by rows.
type Map = [[f32; 4]; 3];

pub(super) struct BoneTrack {
    pub bind_pose: Key,
    /// From the bind pose to the bone's own frame.
    pub inverse_bind: (Mat3, Vec3),
    /// Those that have a key, the first and last among them.
    pub frames: Vec<usize>,
    /// One for each frame of the clip.
    pub keys: Vec<Key>,
}

impl BoneTrack {
    pub fn new(motion: &BoneMotion, quantizes: bool) -> BoneTrack {
        let mut previous = [0.0, 0.0, 0.0, 1.0];
        let stored = |key: &Key| {
            // q and -q are one rotation; keeping to the nearer makes every player take the short arc.
            let dot: f32 = key.rotation.iter().zip(previous).map(|(a, b)| a * b).sum();
            previous = key.rotation.map(|part| if dot < 0.0 { -part } else { part });
            let rounded = |part: f32| (part / GRID).round() * GRID;
            match quantizes {
                true => Key {
                    translation: key.translation.map(rounded),
                    rotation: previous.map(|part| (part * 32767.0).round() / 32767.0),
                    scale: key.scale.map(rounded),
                },
                false => Key { rotation: previous, ..*key },
            }
        };
        let inverse = motion.bind_pose.inverse();
        BoneTrack {
            bind_pose: Key {
                translation: motion.bind_pose.translation.vector.cast().into(),
                rotation: motion.bind_pose.rotation.coords.cast().into(),
                scale: [1.0; 3],
            },
            inverse_bind: (
                inverse.rotation.to_rotation_matrix().into(),
                inverse.translation.vector,
            ),
            frames: (0..motion.keys.len()).collect(),
            keys: motion.keys.iter().map(stored).collect(),
        }
    }

    /// Drops keys as long as none of `positions` moves by more than `tolerance`. A vertex is a mean
    /// of where its bones put it, so it moves no further.
    pub fn reduce(&mut self, positions: &[[f32; 3]], tolerance: f32) {
        let [low, high] = [f32::min, f32::max].map(|pick| {
            [0, 1, 2].map(|axis| positions.iter().map(|it| it[axis]).reduce(pick).unwrap_or(0.0))
        });
        let corners: [[f32; 3]; 8] = std::array::from_fn(|corner| {
            [0, 1, 2].map(|axis| if (corner >> axis) & 1 == 0 { low[axis] } else { high[axis] })
        });
        let error = |ends: [usize; 2], frame: usize| {
            if ends.iter().all(|&end| self.keys[end] == self.keys[frame]) {
                return 0.0;
            }
            if tolerance == 0.0 {
                return f32::INFINITY;
            }
            let exact = self.map([frame; 2], 0.0, Blend::Linear);
            let misses = [Blend::Spherical, Blend::Linear].into_iter().flat_map(|blend| {
                let played = self.map(ends, key_reduction::share(ends, frame), blend);
                corners.map(|corner| distance(apply(&played, corner), apply(&exact, corner)))
            });
            misses.fold(0.0, f32::max)
        };
        let kept = key_reduction::kept(self.keys.len(), tolerance, error);
        if kept.len() + kept.len() / 8 + KEYS_PER_TIMES < self.keys.len() {
            self.frames = kept;
        }
    }

    fn played(&self, frame: usize, blend: Blend) -> Map {
        let next = self.frames.partition_point(|&keyed| keyed < frame);
        if self.frames[next] == frame {
            return self.map([frame; 2], 0.0, blend);
        }
        let ends = [self.frames[next - 1], self.frames[next]];
        self.map(ends, key_reduction::share(ends, frame), blend)
    }

    /// At `share` of the way between the keys of two frames.
    fn map(&self, ends: [usize; 2], share: f32, blend: Blend) -> Map {
        let ([from, to], share) = (ends.map(|end| self.keys[end]), f64::from(share));
        let between = |a: [f32; 3], b: [f32; 3]| {
            Vec3::from(a.map(f64::from)).lerp(&Vec3::from(b.map(f64::from)), share)
        };
        let [a, b] = [from, to].map(|key| nalgebra::Vector4::from(key.rotation.map(f64::from)));
        let parts = match blend {
            Blend::Spherical if a != b => {
                let b = if a.dot(&b) < 0.0 { -b } else { b };
                let arc = 2.0 * libm::asin(((a - b).norm() / 2.0).max(1e-9));
                a * libm::sin(arc * (1.0 - share)) + b * libm::sin(arc * share)
            }
            Blend::Spherical | Blend::Linear => a.lerp(&b, share),
        };
        let rotation = quaternion([parts.w, parts.x, parts.y, parts.z]).to_rotation_matrix();
        let own = rotation * Mat3::from_diagonal(&between(from.scale, to.scale));
        let linear = own * self.inverse_bind.0;
        let offset = own * self.inverse_bind.1 + between(from.translation, to.translation);
        [0, 1, 2].map(|row| {
            [linear[(row, 0)], linear[(row, 1)], linear[(row, 2)], offset[row]].map(|it| it as f32)
        })
    }
}

/// The farthest that a player puts any vertex from its place in any frame.
pub(super) fn worst_error(tracks: &[BoneTrack], vertices: &[BoundVertex], truth: &[Frame]) -> f32 {
    let has_gaps = tracks.iter().any(|track| track.frames.len() < truth.len());
    let mut worst: f32 = 0.0;
    for &blend in &[Blend::Spherical, Blend::Linear][..1 + usize::from(has_gaps)] {
        for (frame, [places, _]) in truth.iter().enumerate() {
            let maps = Vec::from_iter(tracks.iter().map(|track| track.played(frame, blend)));
            for (vertex, &place) in vertices.iter().zip(places) {
                let mut played = [0.0; 3];
                for &(bone, weight) in vertex.influences.as_slice() {
                    let [x, y, z] = apply(&maps[bone], vertex.position);
                    played =
                        [played[0] + weight * x, played[1] + weight * y, played[2] + weight * z];
                }
                worst = worst.max(distance(played, place));
            }
        }
    }
    worst
}

fn apply(map: &Map, [x, y, z]: [f32; 3]) -> [f32; 3] {
    let row = |[a, b, c, d]: [f32; 4]| a * x + b * y + c * z + d;
    [row(map[0]), row(map[1]), row(map[2])]
}

fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    (x * x + y * y + z * z).sqrt()
}
