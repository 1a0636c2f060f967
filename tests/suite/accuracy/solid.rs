//! Basic shapes whose inertia is worked out here, so that energy and momentum owe nothing to the engine.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::case::Run;
use super::scenery::G;
use crate::harness::Vec3;

#[derive(Clone)]
pub struct Solid {
    pub name: String,
    /// Its subtype and dimensions, as scene text.
    pub keys: String,
    /// For each kg, about its own axes through its centre of mass.
    inertia: Vec3,
    /// How far up its own Z the centre of mass lies.
    center: f64,
}

impl Solid {
    pub fn ball(name: &str, radius: f64) -> Solid {
        let inertia = Vec3::repeat(0.4 * radius * radius);
        let keys = format!("subtype: sphere, radius: {radius}");
        Solid { name: name.to_owned(), keys, inertia, center: 0.0 }
    }

    pub fn cuboid(name: &str, size: [f64; 3]) -> Solid {
        let [x, y, z] = size.map(|side| side * side / 12.0);
        let keys = format!("subtype: cube, size: {size:?}");
        Solid { name: name.to_owned(), keys, inertia: Vec3::new(y + z, x + z, x + y), center: 0.0 }
    }

    /// Any basic convex shape, from a half to the whole of `size` across.
    pub fn random(name: &str, size: f64, random: &mut ChaCha8Rng) -> Solid {
        let sides = [(); 3].map(|()| size * random.random_range(0.5..1.0));
        let (r, h) = (sides[0] / 2.0, sides[1]);
        let round = |subtype: &str, h: f64, across: f64, along: f64, center: f64| Solid {
            name: name.to_owned(),
            keys: format!("subtype: {subtype}, radius: {r}, height: {h}"),
            inertia: Vec3::new(across, across, along),
            center,
        };
        match random.random_range(0..5_u32) {
            0 => Solid::ball(name, r),
            1 => Solid::cuboid(name, sides),
            2 => round("cylinder", h, r * r / 4.0 + h * h / 12.0, r * r / 2.0, 0.0),
            3 => round("cone", h, 0.15 * r * r + 0.0375 * h * h, 0.3 * r * r, -h / 4.0),
            _ => {
                let h = h / 2.0;
                let tube = h / (h + 4.0 * r / 3.0);
                let caps = 1.0 - tube;
                let across = tube * (r * r / 4.0 + h * h / 12.0)
                    + caps * (0.4 * r * r + h * h / 4.0 + 0.375 * h * r);
                round("capsule", h, across, (tube / 2.0 + 0.4 * caps) * r * r, 0.0)
            }
        }
    }

    fn center_at(&self, run: &Run, frame: usize) -> Vec3 {
        run.position_at(&self.name, frame)
            + run.rotation_at(&self.name, frame) * Vec3::z() * self.center
    }

    /// The angular momentum about its own centre of mass.
    fn spin_momentum(&self, run: &Run, frame: usize) -> Vec3 {
        let rotation = run.rotation_at(&self.name, frame);
        let spin = rotation.inverse() * run.spin_at(&self.name, frame);
        rotation * self.inertia.component_mul(&spin) * run.mass(&self.name)
    }

    pub fn momentum(&self, run: &Run, frame: usize) -> Vec3 {
        run.velocity_at(&self.name, frame) * run.mass(&self.name)
    }

    /// About the world's origin.
    pub fn angular_momentum(&self, run: &Run, frame: usize) -> Vec3 {
        self.spin_momentum(run, frame)
            + self.center_at(run, frame).cross(&self.momentum(run, frame))
    }

    pub fn kinetic_energy(&self, run: &Run, frame: usize) -> f64 {
        let moving = self.momentum(run, frame).dot(&run.velocity_at(&self.name, frame));
        (moving + self.spin_momentum(run, frame).dot(&run.spin_at(&self.name, frame))) / 2.0
    }

    /// Kinetic energy, and that of its height above `level` under the default gravity.
    pub fn energy(&self, run: &Run, frame: usize, level: f64) -> f64 {
        let height = self.center_at(run, frame).z - level;
        self.kinetic_energy(run, frame) + run.mass(&self.name) * G * height
    }
}
