//! From a scene's lights to those of one frame.

use rapier3d::parry::math::{Matrix, Vector};

use super::cone::{Beam, ConeLight, Source};
use super::dome::{Dome, Ground};
use super::emitter::Emitter;
use super::flat::FlatLight;
use super::{FrameLight, Lights};
use crate::animated::{Content, GroundProjection, LOCAL_LIGHT_GAIN, Light, LightShape, SpotCone};
use crate::math::{Pose, Vec3};
use crate::mesh::{to_engine, to_engine_matrix};
use crate::render::frame::RenderFrame;

impl<'a> Lights<'a> {
    pub fn new(frame: &'a RenderFrame<'a>) -> Lights<'a> {
        let placed = frame.scene.animated.nodes.iter().filter_map(|node| {
            let Content::Light(light) = node.content else { return None };
            Some(place(frame, light, &node.poses[frame.index]))
        });
        let mut all = Vec::from_iter(placed);
        if all.is_empty() {
            all.extend(daylight(frame));
        }
        let emitter_of = (0..frame.scene.first_overlay).map(|primitive| {
            all.push(FrameLight::Emitter(Emitter::new(frame, primitive)?));
            Some(all.len() - 1)
        });
        let emitter_of = emitter_of.collect();
        let is_sampled =
            |&at: &usize| !matches!(&all[at], FrameLight::Dome(dome) if dome.importance() == 0.0);
        let sampled = (0..all.len()).filter(is_sampled).collect();
        let background = frame.scene.summary.imaging.render.background.map(to_engine);
        Lights { all, sampled, emitter_of, background }
    }
}

fn place<'a>(frame: &'a RenderFrame<'a>, light: &'a Light, pose: &Pose) -> FrameLight<'a> {
    let color = to_engine(light.color * light.strength);
    let (center, local) = (
        to_engine(pose.translation.vector - frame.camera.position),
        color * LOCAL_LIGHT_GAIN as f32,
    );
    let axes = pose.rotation.to_rotation_matrix().into_inner();
    let [x, y, z] = [0, 1, 2].map(|axis| to_engine(axes.column(axis).into()));
    let flat = |[width, height]: [f64; 2], is_round: bool| {
        FrameLight::Flat(FlatLight::new(
            center,
            [x * width as f32, y * height as f32],
            is_round,
            local,
        ))
    };
    match light.shape {
        LightShape::Distant { angle } => {
            let sine = libm::sin(angle / 2.0) as f32;
            FrameLight::Cone(ConeLight {
                source: Source::Distant { toward: z, spread: sine * sine },
                color,
            })
        }
        LightShape::Sphere { radius, cone } => {
            let beam = cone.map(|SpotCone { inner, outer }| Beam {
                axis: -z,
                cosines: [outer as f32, inner as f32],
            });
            FrameLight::Cone(ConeLight {
                source: Source::Sphere { center, radius: radius as f32, beam },
                color: local,
            })
        }
        LightShape::Rect { size } => flat(size.map(|side| side / 2.0), false),
        LightShape::Disk { radius } => flat([radius; 2], true),
        LightShape::Dome { ref ground, .. } => {
            let axes = to_engine_matrix(&(axes * frame.scene.summary.sky_pole(light).upright()));
            let ground = ground.as_ref().map(|GroundProjection { bodies, capture_height }| {
                let mut is_member = vec![false; frame.placed.len()];
                bodies.iter().for_each(|&body| {
                    is_member[frame.scene.primitives_of[body].clone()].fill(true)
                });
                let capture_height = *capture_height as f32;
                Ground {
                    capture_point: center + axes.y_axis * capture_height,
                    capture_height,
                    is_member,
                }
            });
            let image = light.sky_image().and_then(|image| image.environment().ok());
            FrameLight::Dome(Dome { color, image, axes, ground })
        }
    }
}

/// For a scene with no light: a cool sky, and a warm sun from the front left.
fn daylight<'a>(frame: &RenderFrame) -> [FrameLight<'a>; 2] {
    let toward =
        to_engine(frame.scene.summary.up.upright() * Vec3::new(-0.35, 0.8, 0.5).normalize());
    let sun = ConeLight {
        source: Source::Distant { toward, spread: 0.03 * 0.03 },
        color: Vector::new(0.85, 0.82, 0.76),
    };
    let sky = Dome {
        color: Vector::new(0.4, 0.43, 0.48),
        image: None,
        axes: Matrix::IDENTITY,
        ground: None,
    };
    [FrameLight::Cone(sun), FrameLight::Dome(sky)]
}
