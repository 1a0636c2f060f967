//! A channel's samples, of any of the types that can be recorded.

use super::PointCache;
use crate::math::{Pose, Vec3};

/// A type that holds one sample for each frame.
pub trait Storage: Sized {
    fn into_samples(self) -> Samples;
    fn from_samples(samples: &Samples) -> Option<&Self>;
    fn from_samples_mut(samples: &mut Samples) -> Option<&mut Self>;
}

macro_rules! samples {
    ($($case:ident($storage:ty),)*) => {
        #[derive(Debug)]
        pub enum Samples {
            $($case($storage),)*
        }

        $(impl Storage for $storage {
            fn into_samples(self) -> Samples {
                Samples::$case(self)
            }

            fn from_samples(samples: &Samples) -> Option<&Self> {
                if let Samples::$case(storage) = samples { Some(storage) } else { None }
            }

            fn from_samples_mut(samples: &mut Samples) -> Option<&mut Self> {
                if let Samples::$case(storage) = samples { Some(storage) } else { None }
            }
        })*
    };
}

samples! {
    Poses(Vec<Pose>),
    Vectors(Vec<Vec3>),
    Numbers(Vec<f64>),
    Counts(Vec<u32>),
    Coordinates(Vec<[f64; 6]>),
    Points(PointCache),
}

impl Samples {
    pub(super) fn drop_first(&mut self, frames: usize) {
        match self {
            Samples::Poses(samples) => drop(samples.drain(..frames)),
            Samples::Vectors(samples) => drop(samples.drain(..frames)),
            Samples::Numbers(samples) => drop(samples.drain(..frames)),
            Samples::Counts(samples) => drop(samples.drain(..frames)),
            Samples::Coordinates(samples) => drop(samples.drain(..frames)),
            Samples::Points(cache) => cache.drop_first(frames),
        }
    }
}
