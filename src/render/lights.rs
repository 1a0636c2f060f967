//! The lights of one shot, in units where 1 shows a white surface as white.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::math::{Matrix, Vector};

use super::frame::RenderFrame;
use super::samples::{OnDisk, across};
use crate::asset::Texture;
use crate::math::{Rotation, Vec3};
use crate::mesh::{Ray, to_engine};
use crate::model::{Device, SPHERE_LIGHT_GAIN};
use crate::scene::LightKind;

pub(super) struct Lights<'a> {
    pub lamps: Vec<Lamp>,
    domes: Vec<Dome<'a>>,
    background: Option<Vector>,
}

pub(super) enum Lamp {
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

struct Dome<'a> {
    color: Vector,
    /// With the turn from the world to its own axes, in which Y is up.
    image: Option<(&'a Texture, Matrix)>,
}

/// What a lamp gives one point.
pub(super) struct LightSample {
    /// To the middle of the lamp.
    pub toward: Vector,
    pub color: Vector,
    /// How large the lamp looks, as the tangent of half its angle.
    pub spread: f32,
    distance: f32,
}

impl<'a> Lights<'a> {
    pub fn new(shot: &RenderFrame<'a>) -> Lights<'a> {
        let (model, recording) = (shot.set.model, shot.set.recording);
        let background = model.imaging.render.background.map(to_engine);
        let mut lights = Lights { lamps: Vec::new(), domes: Vec::new(), background };
        for (mounted, poses) in model.cameras_and_lights.iter().zip(&recording.cameras_and_lights) {
            let Device::Light(light) = &mounted.device else { continue };
            let (pose, color) = (poses[shot.frame], to_engine(light.color * light.strength));
            match light.kind {
                LightKind::Distant => lights.lamps.push(Lamp::Distant {
                    toward: to_engine(pose.rotation * Vec3::z()),
                    spread: libm::tan(light.angle / 2.0) as f32,
                    color,
                }),
                LightKind::Sphere => lights.lamps.push(Lamp::Sphere {
                    center: to_engine(pose.translation.vector - shot.pinhole.position),
                    radius: light.radius as f32,
                    color: color * SPHERE_LIGHT_GAIN as f32,
                }),
                LightKind::Dome => {
                    let texture =
                        light.sky.as_ref().and_then(|sky| sky.image.as_ref()?.texture(true).ok());
                    let turn = matrix((pose.rotation * model.up.upright_rotation()).inverse());
                    lights.domes.push(Dome { color, image: texture.map(|own| (own, turn)) });
                }
            }
        }
        if lights.lamps.is_empty() && lights.domes.is_empty() {
            lights.stand_in(shot);
        }
        lights
    }

    /// For a scene with no light: a cool sky, and a warm sun from the front left.
    fn stand_in(&mut self, shot: &RenderFrame) {
        let up = shot.set.model.up;
        let toward = to_engine(up.upright() * Vec3::new(-0.35, 0.8, 0.5).normalize());
        self.lamps.push(Lamp::Distant {
            toward,
            spread: 0.03,
            color: Vector::new(0.85, 0.82, 0.76),
        });
        self.domes.push(Dome { color: Vector::new(0.4, 0.43, 0.48), image: None });
    }

    /// The light from far away, blurred over `blur` of a turn.
    #[inline]
    pub fn sky(&self, direction: Vector, blur: f32) -> Vector {
        let light = |dome: &Dome| match dome.image {
            None => dome.color,
            Some((texture, turn)) => {
                let [around, down] = on_globe((turn * direction).normalize());
                // It is seen from inside. Its top and bottom do not join.
                let edge = (blur / 1.4).clamp(1e-3, 0.25);
                let uv = [0.5 - around, down.clamp(edge, 1.0 - edge)];
                dome.color * Vector::from(texture.sample(uv, blur))
            }
        };
        self.domes.iter().map(light).sum()
    }

    /// What the camera sees where there is nothing.
    pub fn backdrop(&self, direction: Vector, blur: f32) -> Vector {
        self.background.unwrap_or_else(|| self.sky(direction, blur))
    }
}

impl Lamp {
    #[inline]
    pub fn beam(&self, point: Vector) -> LightSample {
        match *self {
            Lamp::Distant { toward, spread, color } => {
                LightSample { toward, color, spread, distance: f32::MAX }
            }
            Lamp::Sphere { center, radius, color } => {
                let distance = (center - point).length().max(radius).max(1e-6);
                let (toward, color) =
                    ((center - point).normalize_or(Vector::Z), color / (distance * distance));
                LightSample { toward, color, spread: radius / distance, distance }
            }
        }
    }
}

impl LightSample {
    /// From `point` to one place on the lamp.
    #[inline]
    pub fn ray(&self, point: Vector, place: OnDisk) -> Ray {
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
