//! A bone's motion, and fitting all bones to the points while the weights stay as they are.

use rayon::prelude::*;

use super::lanes::{BLOCK, Lanes, Matrices, Rotations, Vectors};
use super::point::{Point, Sample};
use super::{Key, RIDGE};
use crate::math::{Mat3, Vec3, rotation_of};

/// The least and the greatest. Engines mishandle a bone that is flat or mirrored.
const SCALES: [f32; 2] = [0.2, 5.0];
/// Keeps a turn about a line of points finite. A share of the points' inertia.
const DAMPING: f32 = 1e-3;
/// Draws a scale that the points leave open towards 1. A share of their spread.
const SCALE_PRIOR: f32 = 1e-3;
/// Draws a bone towards its first rigid fit, as this many normals along each axis would. A bone of
/// one or two points would otherwise spin freely.
const ANCHOR: f32 = 0.5;
/// Where its points leave a turn open, a new bone follows the one that it replaces. A share of
/// their spread.
const INHERITANCE: f64 = 1e-6;
/// Successive over-relaxation, since neighbouring bones hold each other back.
const RELAXATION: f32 = 1.3;

#[derive(Clone)]
pub struct Bone {
    /// Its origin in the bind pose.
    pub origin: Vec3,
    /// Its axes in the bind pose, along which it scales.
    pub axes: Mat3,
    blocks: Vec<Transforms>,
    /// The same, as maps from the bind pose.
    pub maps: Vec<Maps>,
}

#[derive(Clone, Copy)]
struct Transforms {
    translation: Vectors,
    rotation: Rotations,
    scale: Vectors,
    /// The rotation that it started with.
    anchor: Rotations,
}

#[derive(Clone, Copy)]
pub struct Maps {
    pub linear: Matrices,
    pub offset: Vectors,
}

impl Maps {
    #[inline(always)]
    pub fn apply(&self, rest: &Sample) -> Sample {
        Sample {
            position: self.linear.times(rest.position) + self.offset,
            normal: self.linear.times(rest.normal),
        }
    }
}

impl Bone {
    /// The rigid motion that is nearest to that of some points, by Kabsch's method.
    pub fn rigid(points: &[&Point], earlier: Option<&Bone>) -> Bone {
        let vector = |parts: [f32; 3]| Vec3::from(parts.map(f64::from));
        let origin =
            points.iter().map(|point| vector(point.rest)).sum::<Vec3>() / points.len() as f64;
        let offsets = Vec::from_iter(points.iter().map(|point| vector(point.rest) - origin));
        let spread: Mat3 = offsets.iter().map(|offset| offset * offset.transpose()).sum();
        let mut axes = spread.symmetric_eigen().eigenvectors;
        axes.set_column(2, &axes.column(0).cross(&axes.column(1)));
        let transforms = |block: usize| {
            let (mut translation, mut covariance) = (Vectors::default(), Matrices::default());
            points.iter().for_each(|point| translation += point.samples[block].position);
            translation = translation * Lanes::splat(1.0 / points.len() as f32);
            for (point, offset) in points.iter().zip(&offsets) {
                let Sample { position, normal } = point.samples[block];
                covariance.add_outer(position - translation, splat(offset));
                covariance.add_outer(normal, Vectors::splat(point.normal));
            }
            let rotations: [_; BLOCK] = std::array::from_fn(|lane| {
                let of_lane = |Matrices { x, y, z }| {
                    Mat3::from_columns(&[x, y, z].map(|it| vector(it.lane(lane))))
                };
                let mut covariance = of_lane(covariance);
                if let Some(earlier) = earlier {
                    let share = INHERITANCE * covariance.norm();
                    covariance += of_lane(earlier.maps[block].linear) * share;
                }
                rotation_of(nearest_rotation(covariance) * axes).cast::<f32>()
            });
            let rotation = Rotations {
                vector: Vectors::from_lanes(rotations.map(|it| it.imag().into())),
                scalar: Lanes::from_array(rotations.map(|it| it.w)),
            };
            Transforms { translation, rotation, scale: Vectors::splat([1.0; 3]), anchor: rotation }
        };
        let blocks = (0..points[0].samples.len()).map(transforms).collect();
        let mut bone = Bone { origin, axes, blocks, maps: Vec::new() };
        bone.update_maps();
        bone
    }

    pub fn key(&self, frame: usize) -> Key {
        let (block, lane) = (&self.blocks[frame / BLOCK], frame % BLOCK);
        let [x, y, z] = block.rotation.vector.lane(lane);
        Key {
            translation: block.translation.lane(lane),
            rotation: [x, y, z, block.rotation.scalar.as_array()[lane]],
            scale: block.scale.lane(lane),
        }
    }

    fn update_maps(&mut self) {
        let [x, y, z] = [0, 1, 2].map(|row| splat(&self.axes.row(row).transpose()));
        let origin = splat(&self.origin);
        let maps = |block: &Transforms| {
            let own = block.linear();
            let linear = Matrices { x: own.times(x), y: own.times(y), z: own.times(z) };
            Maps { linear, offset: block.translation - linear.times(origin) }
        };
        self.maps = self.blocks.iter().map(maps).collect();
    }
}

fn splat(vector: &Vec3) -> Vectors {
    Vectors::splat(vector.cast().into())
}

fn nearest_rotation(matrix: Mat3) -> Mat3 {
    let svd = matrix.try_svd(true, true, f64::EPSILON, 100);
    let Some((mut u, v_t)) = svd.and_then(|svd| svd.u.zip(svd.v_t)) else {
        return Mat3::identity();
    };
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    u * v_t
}

/// A point as one of its bones sees it.
struct Member {
    point: usize,
    weight: f32,
    /// In the bone's own frame.
    position: [f32; 3],
    normal: [f32; 3],
}

/// Improves each bone in turn, `sweeps` times over. Frames are independent of each other.
pub fn fit(bones: &mut [Bone], points: &[Point], sweeps: usize) {
    let mut members = Vec::from_iter(bones.iter().map(|_| Vec::new()));
    let frames = Vec::from_iter(bones.iter().map(|bone| {
        (<[[f32; 3]; 3]>::from(bone.axes.cast()), <[f32; 3]>::from(bone.origin.cast()))
    }));
    for (at, point) in points.iter().enumerate() {
        for &(bone, weight) in &point.influences {
            let ([a, b, c], origin) = frames[bone];
            let own = |[x, y, z]: [f32; 3]| [a, b, c].map(|it| it[0] * x + it[1] * y + it[2] * z);
            let position = own([0, 1, 2].map(|axis| point.rest[axis] - origin[axis]));
            members[bone].push(Member { point: at, weight, position, normal: own(point.normal) });
        }
    }
    let fit_block = |block: usize| {
        let mut transforms = Vec::from_iter(bones.iter().map(|bone| bone.blocks[block]));
        let mut residuals = Vec::from_iter(points.iter().map(|point| Residual {
            miss: point.miss(bones, block),
            target: point.samples[block].position,
            emphasis: point.emphasis[block],
        }));
        for _ in 0..sweeps {
            for (bone, members) in transforms.iter_mut().zip(&members) {
                if !members.is_empty() {
                    bone.improve(members, &mut residuals);
                }
            }
        }
        transforms
    };
    let blocks: Vec<_> = (0..bones[0].blocks.len()).into_par_iter().map(fit_block).collect();
    for (at, bone) in bones.iter_mut().enumerate() {
        bone.blocks = blocks.iter().map(|block| block[at]).collect();
        bone.update_maps();
    }
}

struct Residual {
    miss: Sample,
    target: Vectors,
    emphasis: Lanes,
}

/// The objective as a quadratic in a change of one bone's affine map, about the points' mean.
struct Quadratic {
    mean: Vectors,
    /// The best change of where the mean goes.
    shift: Vectors,
    covariance: Matrices,
    gradient: Matrices,
}

impl Transforms {
    fn linear(&self) -> Matrices {
        self.rotation.matrices().scaled(self.scale)
    }

    fn quadratic(&self, members: &[Member], residuals: &[Residual]) -> Quadratic {
        let linear = self.linear();
        let (mut mass, mut moment, mut force) =
            (Lanes::ZERO, Vectors::default(), Vectors::default());
        let hold = Vectors::splat(members[0].normal).squared() * Lanes::splat(ANCHOR);
        let mut covariance = Matrices::default();
        (covariance.x.x, covariance.y.y, covariance.z.z) = (hold, hold, hold);
        let mut gradient =
            difference(&linear, &self.anchor.matrices()).scaled(Vectors::new(hold, hold, hold));
        for member in members {
            let Residual { miss, target, emphasis } = &residuals[member.point];
            let (position, normal) =
                (Vectors::splat(member.position), Vectors::splat(member.normal));
            let weight = Lanes::splat(member.weight);
            let alone = linear.times(position) + self.translation - *target;
            let pull = (miss.position + alone * Lanes::splat(RIDGE * member.weight))
                * (*emphasis * weight);
            let share = *emphasis * Lanes::splat((1.0 + RIDGE) * member.weight * member.weight);
            mass += share;
            moment += position * share;
            force += pull;
            covariance.add_outer(position * share, position);
            covariance.add_outer(normal * (weight * weight), normal);
            gradient.add_outer(pull, position);
            gradient.add_outer(miss.normal * weight, normal);
        }
        let (mean, against) = (moment * (Lanes::ONE / mass), Lanes::splat(-1.0));
        covariance.add_outer(moment * against, mean);
        gradient.add_outer(force * against, mean);
        Quadratic { mean, shift: force * (against / mass), covariance, gradient }
    }

    /// A step of Gauss-Newton for the rotation, and then the best scale and translation.
    fn improve(&mut self, members: &[Member], residuals: &mut [Residual]) {
        let Quadratic { mean, shift, covariance, gradient } = self.quadratic(members, residuals);
        let (before, relaxation) = (self.linear(), Lanes::splat(RELAXATION));
        let spread = Matrices {
            x: before.times(covariance.x),
            y: before.times(covariance.y),
            z: before.times(covariance.z),
        };
        let mut inertia = Matrices::default();
        for (left, right) in [(spread.x, before.x), (spread.y, before.y), (spread.z, before.z)] {
            inertia.add_outer(left, right);
        }
        // Dividing by the trace keeps the determinant within range for a body of any size.
        let unit = Lanes::ONE / inertia.trace().max(Lanes::splat(f32::MIN_POSITIVE));
        inertia = inertia.scaled(Vectors::new(-unit, -unit, -unit));
        for diagonal in [&mut inertia.x.x, &mut inertia.y.y, &mut inertia.z.z] {
            *diagonal += Lanes::splat(1.0 + DAMPING);
        }
        let torque =
            gradient.x.cross(before.x) + gradient.y.cross(before.y) + gradient.z.cross(before.z);
        let turn = inertia.solve(torque * (unit * relaxation));
        self.rotation = self.rotation.turned(self.rotation.matrices().transposed_times(turn));

        let (axes, turned) = (self.rotation.matrices(), difference(&self.linear(), &before));
        let prior = covariance.trace() * Lanes::splat(SCALE_PRIOR);
        let scale = |now: Lanes, axis: Vectors, slope: Vectors, column: Vectors, own: Lanes| {
            let slope = axis.dot(slope + turned.times(column)) + prior * (now - Lanes::ONE);
            (now - slope / (own + prior)).max(Lanes::splat(SCALES[0])).min(Lanes::splat(SCALES[1]))
        };
        self.scale = Vectors::new(
            scale(self.scale.x, axes.x, gradient.x, covariance.x, covariance.x.x),
            scale(self.scale.y, axes.y, gradient.y, covariance.y, covariance.y.y),
            scale(self.scale.z, axes.z, gradient.z, covariance.z, covariance.z.z),
        );
        let change = difference(&self.linear(), &before);
        let shift = shift * relaxation - change.times(mean);
        self.translation += shift;
        for member in members {
            let (miss, weight) = (&mut residuals[member.point].miss, Lanes::splat(member.weight));
            miss.position += (change.times(Vectors::splat(member.position)) + shift) * weight;
            miss.normal += change.times(Vectors::splat(member.normal)) * weight;
        }
    }
}

fn difference(a: &Matrices, b: &Matrices) -> Matrices {
    Matrices { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z }
}
