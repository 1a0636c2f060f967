//! Keyframe tracks: the one mechanism behind everything that is animated.

use std::marker::PhantomData;

use crate::diag::{Origin, Span};
use crate::math::Vec3;
use crate::property::{Anything, Form, Kind, Located, Reader, Real, keywords, properties};
use crate::yaml::Node;

keywords! {
    /// How a value gets from one keyframe to the next.
    pub enum Interpolation {
        Linear = "linear",
        Step = "step",
        Smooth = "smooth",
    }
}

properties! {
    /// A value at a time.
    pub struct Keyframe {
        /// The keyframe's time, in time codes: seconds times `time_codes_per_second`.
        time: Located<Real>;
        /// The value at that time, in the form of the key or operator that the track drives.
        value: Anything;
    }
}

properties! {
    /// A value that changes with time. The first and last values hold outside the keyframes.
    pub struct WrittenTrack {
        /// The keyframes, in any order. Two keyframes at the same time make a jump.
        keyframes: Located<Vec<Keyframe>>;
        /// How values are interpolated between keyframes. `linear` changes at a constant rate,
        /// `step` holds each value until the next keyframe, and `smooth` eases in and out. Booleans
        /// always use `step`.
        interpolation: Interpolation = "linear";
    }
}

/// A value that has others between it and the next.
pub trait Blend: Clone {
    fn blend(self, next: Self, share: f64) -> Self;

    /// Where one value can be written in several ways, picks for each key the way that follows on
    /// from the key before. With `holds`, every key is reached by a jump.
    fn unwrap_keys(_keys: &mut [(f64, Self)], _holds: bool) {}
}

impl Blend for Vec3 {
    fn blend(self, next: Vec3, share: f64) -> Vec3 {
        self + (next - self) * share
    }
}

impl<T: ?Sized> Blend for std::sync::Arc<T> {
    fn blend(self, _: Self, _: f64) -> Self {
        self
    }
}

impl Blend for f64 {
    fn blend(self, next: f64, share: f64) -> f64 {
        self + (next - self) * share
    }
}

impl Blend for bool {
    fn blend(self, _: bool, _: f64) -> bool {
        self
    }
}

/// At least one value, each with its time in seconds, in order.
#[derive(Clone, Debug)]
pub struct Track<T> {
    keys: Vec<(f64, T)>,
    interpolation: Interpolation,
    /// Where the time of the last keyframe is written.
    pub last_time: Origin,
}

impl<T: Blend> Track<T> {
    pub fn constant(value: T) -> Track<T> {
        let last_time = Span::Nowhere.into();
        Track { keys: vec![(0.0, value)], interpolation: Interpolation::Step, last_time }
    }

    /// `keys` must be in order, and not empty.
    pub fn linear(mut keys: Vec<(f64, T)>) -> Track<T> {
        T::unwrap_keys(&mut keys, false);
        Track { keys, interpolation: Interpolation::Linear, last_time: Span::Nowhere.into() }
    }

    pub fn read(
        node: &Node,
        reader: &mut Reader,
        read_value: impl Fn(&Node, &mut Reader) -> Option<T>,
    ) -> Option<Track<T>> {
        let written = <WrittenTrack as Kind>::read(node, reader)?;
        let mut keyframes: Vec<&Keyframe> = written.keyframes.iter().collect();
        keyframes.sort_by(|a, b| a.time.total_cmp(&b.time));
        let Some(last) = keyframes.last() else {
            let hint = "add one, such as `{time: 0, value: ...}`, or remove the track";
            return reader.error(written.keyframes.origin, "a track needs a keyframe", hint);
        };
        let rate = reader.time_codes_per_second;
        let read = |key: &&Keyframe| Some((*key.time / rate, read_value(&key.value, reader)?));
        let mut keys: Vec<(f64, T)> = keyframes.iter().filter_map(read).collect();
        let (interpolation, last_time) = (written.interpolation, last.time.origin);
        T::unwrap_keys(&mut keys, interpolation == Interpolation::Step);
        (keys.len() == keyframes.len()).then_some(Track { keys, interpolation, last_time })
    }

    pub fn at(&self, time: f64) -> T {
        // Frame 20 at 24 fps and time code 20 are one moment, though they may differ in the last bit.
        let next = self.keys.partition_point(|&(key_time, _)| key_time <= time + 1e-12);
        let (start, value) = self.keys[next.saturating_sub(1)].clone();
        let Some((end, next_value)) = self.keys.get(next).filter(|_| next > 0).cloned() else {
            return value;
        };
        let share = ((time - start) / (end - start)).max(0.0);
        match self.interpolation {
            Interpolation::Step => value,
            Interpolation::Linear => value.blend(next_value, share),
            Interpolation::Smooth => value.blend(next_value, share * share * (3.0 - 2.0 * share)),
        }
    }

    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().map(|&(time, _)| time)
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        self.keys.iter().map(|(_, value)| value.clone())
    }

    pub fn end(&self) -> f64 {
        self.keys[self.keys.len() - 1].0
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Track<U> {
        let keys = self.keys.into_iter().map(|(time, value)| (time, change(value))).collect();
        Track { keys, interpolation: self.interpolation, last_time: self.last_time }
    }
}

/// A number of the kind `K`, or a track of them.
pub struct NumberOrTrack<K>(PhantomData<K>);

impl<K: Kind<Value = f64>> Kind for NumberOrTrack<K> {
    type Value = Track<f64>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Track<f64>> {
        match node.is_map() {
            true => Track::read(node, reader, K::read),
            false => K::read(node, reader).map(Track::constant),
        }
    }

    fn form() -> Form {
        Form::Either(vec![K::form(), WrittenTrack::form()])
    }
}

/// A track of values of the kind `K`.
pub struct TrackOf<K>(PhantomData<K>);

impl<K: Kind<Value: Blend>> Kind for TrackOf<K> {
    type Value = Track<K::Value>;

    fn read(node: &Node, reader: &mut Reader) -> Option<Self::Value> {
        Track::read(node, reader, K::read)
    }

    fn form() -> Form {
        WrittenTrack::form()
    }
}
