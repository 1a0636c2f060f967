//! What a camera sees of a recording, by casting rays on the CPU.
//!
//! A [`Set`] holds what is there for the whole clip, and a [`Shot`] is one frame of it from one
//! camera. Its [`View`] has the hit of one ray through the middle of each pixel. Every label comes
//! from those hits, and a picture starts from them.

mod boxes;
mod extents;
mod framing;
mod layers;
mod lights;
mod picture;
mod pinhole;
mod samples;
mod set;
mod shading;
mod shot;
mod spot;
mod tracks;
mod trails;

pub use boxes::{Sighting, is_anything_seen};
pub use framing::frame_the_action;
pub use layers::View;
pub use picture::{Picture, picture};
pub use pinhole::{Camera, Pinhole, cameras};
pub use set::{Set, Thing, things};
pub use shot::Shot;
pub use tracks::{Tracks, tracks};
pub use trails::Trails;
