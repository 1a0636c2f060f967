//! What surfaces look like.

mod image;
mod mipmap;

pub use self::image::{ColorSpace, Image};
pub use mipmap::Mipmap;
