//! The lights of one frame, in units where 1 shows a white surface as white.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::math::{Matrix, Vector};

use super::frame::RenderFrame;
use super::samples::{UnitDiskPoint, across};
use crate::animated::{Content, LightKind, SPHERE_LIGHT_GAIN};
use crate::material::{ColorSpace, Mipmap, Wrap};
use crate::math::{Rotation, Vec3};
use crate::mesh::{Ray, to_engine};

pub(super) struct FrameLights<'a> {
    pub punctual: Vec<PunctualLight>,
    domes: Vec<DomeLight<'a>>,
    background: Option<Vector>,
}

pub(super) enum PunctualLight {
    /// `spread` is the tangent of half its angle.
    Distant {
        toward: Vector,
        spread: f32,
        color: Vector,
    },
    Sphere {
        center: Vector,
        radius: f32,
        color: Vector,
    },
}

struct DomeLight<'a> {
    color: Vector,
    /// With the turn from the world to its own axes, in which Y is up.
    image: Option<(&'a Mipmap, Matrix)>,
}

/// What a light gives one point.
pub(super) struct LightSample {
    /// To the middle of the light.
    pub toward: Vector,
    pub color: Vector,
    /// How large the light looks, as the tangent of half its angle.
    pub spread: f32,
    distance: f32,
}

impl<'a> FrameLights<'a> {
    pub fn new(frame: &RenderFrame<'a>) -> FrameLights<'a> {
        let summary = frame.scene.summary;
        let background = summary.imaging.render.background.map(to_engine);
        let mut lights = FrameLights { punctual: Vec::new(), domes: Vec::new(), background };
        for node in &frame.scene.animated.nodes {
            let Content::Light(light) = node.content else { continue };
            let (pose, color) = (node.poses[frame.index], to_engine(light.color * light.strength));
            match light.kind {
                LightKind::Distant => lights.punctual.push(PunctualLight::Distant {
                    toward: to_engine(pose.rotation * Vec3::z()),
                    spread: libm::tan(light.angle / 2.0) as f32,
                    color,
                }),
                LightKind::Sphere => lights.punctual.push(PunctualLight::Sphere {
                    center: to_engine(pose.translation.vector - frame.pinhole.position),
                    radius: light.radius as f32,
                    color: color * SPHERE_LIGHT_GAIN as f32,
                }),
                LightKind::Dome => {
                    let texture = light
                        .sky
                        .as_ref()
                        .and_then(|sky| sky.image.as_ref()?.mipmap(ColorSpace::Srgb).ok());
                    let turn =
                        matrix((pose.rotation * summary.sky_pole().upright_rotation()).inverse());
                    lights
                        .domes
                        .push(DomeLight { color, image: texture.map(|texture| (texture, turn)) });
                }
            }
        }
        if lights.punctual.is_empty() && lights.domes.is_empty() {
            lights.add_default(frame);
        }
        lights
    }

    /// For a scene with no light: a cool sky, and a warm sun from the front left.
    fn add_default(&mut self, frame: &RenderFrame) {
        let up = frame.scene.summary.up;
        let toward = to_engine(up.upright() * Vec3::new(-0.35, 0.8, 0.5).normalize());
        self.punctual.push(PunctualLight::Distant {
            toward,
            spread: 0.03,
            color: Vector::new(0.85, 0.82, 0.76),
        });
        self.domes.push(DomeLight { color: Vector::new(0.4, 0.43, 0.48), image: None });
    }

    /// The light from far away, blurred over `blur` of a turn.
    #[inline]
    pub fn sky(&self, direction: Vector, blur: f32) -> Vector {
        let light = |dome: &DomeLight| match dome.image {
            None => dome.color,
            Some((texture, turn)) => {
                let [around, down] = on_globe((turn * direction).normalize());
                // It is seen from inside. Its top and bottom do not join.
                let edge = (blur / 1.4).clamp(1e-3, 0.25);
                let uv = [0.5 - around, down.clamp(edge, 1.0 - edge)];
                dome.color * Vector::from(texture.sample(uv, blur, [Wrap::Repeat; 2]))
            }
        };
        self.domes.iter().map(light).sum()
    }

    /// What the camera sees where there is nothing.
    pub fn backdrop(&self, direction: Vector, blur: f32) -> Vector {
        self.background.unwrap_or_else(|| self.sky(direction, blur))
    }
}

impl PunctualLight {
    #[inline]
    pub fn sample(&self, point: Vector) -> LightSample {
        match *self {
            PunctualLight::Distant { toward, spread, color } => {
                LightSample { toward, color, spread, distance: f32::MAX }
            }
            PunctualLight::Sphere { center, radius, color } => {
                let distance = (center - point).length().max(radius).max(1e-6);
                let (toward, color) =
                    ((center - point).normalize_or(Vector::Z), color / (distance * distance));
                LightSample { toward, color, spread: radius / distance, distance }
            }
        }
    }
}

impl LightSample {
    /// From `point` to one place on the light.
    #[inline]
    pub fn ray(&self, point: Vector, place: UnitDiskPoint) -> Ray {
        let direction = self.toward + across(self.toward, place) * self.spread;
        Ray { origin: point, direction, near: 0.0, far: self.distance }
    }
}

fn matrix(rotation: Rotation) -> Matrix {
    let [x, y, z] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| to_engine(rotation * axis));
    Matrix::from_cols(x, y, z)
}

/// Where a unit vector lies in an image that is wrapped round the Y axis, with its middle at +Z.
pub(super) fn on_globe(way: Vector) -> [f32; 2] {
    [0.5 + libm::atan2f(way.x, way.z) / TAU, libm::acosf(way.y.clamp(-1.0, 1.0)) / PI]
}
