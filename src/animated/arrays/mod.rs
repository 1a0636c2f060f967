//! Named arrays, as NumPy has them.

mod layout;
mod transposed;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

pub use layout::{arrays, in_key, joint_scalar};

use super::DeformedMesh;
use crate::recording::{Point, PointCache};
use transposed::Transposed;

/// One array of `states.npz`, or one rendered layer.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    name: String,
    shape: Vec<usize>,
    pub(crate) data: Data<'a>,
}

#[derive(Clone, Debug)]
pub enum Data<'a> {
    Doubles(Vec<f64>),
    Transposed(Transposed<'a>),
    /// What is large is not copied, and may be on disk.
    Points(&'a PointCache),
    /// The vertices that are drawn for a soft body.
    Vertices(Arc<DeformedMesh<'a>>),
    Floats(Vec<f32>),
    Indices(Vec<u32>),
    Ids(Vec<u16>),
    Bytes(Vec<u8>),
    Flags(Vec<bool>),
    Texts(Vec<Arc<str>>),
}

impl Data<'_> {
    /// One frame of points. Empty for other data.
    pub fn frame(&self, frame: usize) -> io::Result<Cow<'_, [Point]>> {
        match self {
            Data::Points(cache) => cache.get(frame),
            Data::Vertices(mesh) => {
                Ok(mesh.frame(frame)?[0].iter().map(|at| at.cast().into()).collect())
            }
            _ => Ok(Cow::default()),
        }
    }
}

impl<'a> Array<'a> {
    pub(crate) fn new(name: &str, shape: &[usize], data: Data<'a>) -> Array<'a> {
        Array { name: name.to_owned(), shape: shape.to_vec(), data }
    }

    /// Its key, such as `rigid/position`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length along each axis. The last axis runs fastest.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its items as numbers, with true as 1. Empty for an array of text.
    ///
    /// # Errors
    /// When it is so large that it was recorded on disk, and reading that fails.
    pub fn numbers(&self) -> io::Result<Vec<f64>> {
        Ok(match &self.data {
            Data::Doubles(values) => values.clone(),
            Data::Transposed(channels) => channels.tiles(self.shape[0]).flatten().collect(),
            Data::Points(_) | Data::Vertices(_) => {
                let mut numbers = Vec::with_capacity(self.shape.iter().product());
                for frame in 0..self.shape[0] {
                    numbers.extend(
                        self.data.frame(frame)?.as_flattened().iter().copied().map(f64::from),
                    );
                }
                numbers
            }
            Data::Indices(values) => values.iter().copied().map(f64::from).collect(),
            Data::Floats(values) => values.iter().copied().map(f64::from).collect(),
            Data::Ids(values) => values.iter().copied().map(f64::from).collect(),
            Data::Bytes(values) => values.iter().copied().map(f64::from).collect(),
            Data::Flags(values) => values.iter().copied().map(f64::from).collect(),
            Data::Texts(_) => Vec::new(),
        })
    }

    /// Its items, if they are bytes, as those of a picture are.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Data::Bytes(values) = &self.data { Some(values) } else { None }
    }

    /// Its items, if they are a rendered layer of single precision.
    pub fn floats(&self) -> Option<&[f32]> {
        if let Data::Floats(values) = &self.data { Some(values) } else { None }
    }

    /// Adds the rows of an array of the same rendered kind.
    pub(crate) fn append(&mut self, more: Array) {
        self.shape[0] += more.shape[0];
        match (&mut self.data, more.data) {
            (Data::Doubles(all), Data::Doubles(more)) => all.extend(more),
            (Data::Floats(all), Data::Floats(more)) => all.extend(more),
            (Data::Ids(all), Data::Ids(more)) => all.extend(more),
            (Data::Bytes(all), Data::Bytes(more)) => all.extend(more),
            (Data::Flags(all), Data::Flags(more)) => all.extend(more),
            _ => unreachable!("a layer has the same kind in every frame"),
        }
    }

    pub(crate) fn renamed(self, name: String) -> Array<'a> {
        Array { name, ..self }
    }

    /// Its items as text. Empty for an array of numbers.
    pub fn texts(&self) -> Vec<&str> {
        match &self.data {
            Data::Texts(texts) => texts.iter().map(|text| &**text).collect(),
            _ => Vec::new(),
        }
    }
}
