//! A clip's arrays as NumPy's, with the types that they have in `states.npz`.

use std::io;
use std::path::PathBuf;

use image::DynamicImage;
use numpy::{Element, IntoPyArray, PyArrayMethods};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::animated::{Array, Data};

/// An array copied out of its clip. That needs no interpreter, and NumPy then takes over the memory.
pub struct OwnedArray {
    pub name: String,
    pub shape: Vec<usize>,
    pub items: Items,
}

pub enum Items {
    Doubles(Vec<f64>),
    Floats(Vec<f32>),
    Indices(Vec<i32>),
    Ids(Vec<u16>),
    Bytes(Vec<u8>),
    Flags(Vec<bool>),
    Texts(Vec<String>),
}

impl OwnedArray {
    pub fn of(array: Array) -> io::Result<OwnedArray> {
        let (name, shape) = (array.name().to_owned(), array.shape().to_vec());
        let items = match array.data {
            Data::Floats(floats) => Items::Floats(floats),
            Data::Ids(ids) => Items::Ids(ids),
            Data::Bytes(bytes) => Items::Bytes(bytes),
            Data::Doubles(_) | Data::Transposed(_) => Items::Doubles(array.numbers()?),
            Data::Points(_) | Data::Vertices(_) => {
                let mut floats = Vec::with_capacity(shape.iter().product());
                for frame in 0..shape[0] {
                    floats.extend_from_slice(array.data.frame(frame)?.as_flattened());
                }
                Items::Floats(floats)
            }
            Data::Indices(indices) => {
                Items::Indices(indices.iter().map(|index| index.cast_signed()).collect())
            }
            Data::Flags(flags) => Items::Flags(flags),
            Data::Texts(texts) => Items::Texts(texts.iter().map(|text| text.to_string()).collect()),
        };
        Ok(OwnedArray { name, shape, items })
    }
}

impl Items {
    pub fn into_numpy<'py>(self, py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Items::Doubles(items) => shaped(py, items, shape),
            Items::Floats(items) => shaped(py, items, shape),
            Items::Indices(items) => shaped(py, items, shape),
            Items::Ids(items) => shaped(py, items, shape),
            Items::Bytes(items) => shaped(py, items, shape),
            Items::Flags(items) => shaped(py, items, shape),
            // The crate's text types have their width fixed when compiling, so NumPy makes these.
            Items::Texts(texts) => {
                let flat = py.import("numpy")?.call_method1("array", (texts, "U"))?;
                flat.call_method1("reshape", (shape,))
            }
        }
    }
}

fn shaped<'py, T: Element>(
    py: Python<'py>,
    items: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(items.into_pyarray(py).reshape(shape)?.into_any())
}

/// A picture as bytes of red, green and blue, or an image of ids as 16-bit numbers.
#[pyfunction]
pub fn read_png(py: Python, path: PathBuf) -> PyResult<Bound<PyAny>> {
    let failed = |error| PyOSError::new_err(format!("cannot read `{}`: {error}", path.display()));
    let image = py.detach(|| image::open(&path)).map_err(failed)?;
    let [height, width] = [image.height(), image.width()].map(|side| side as usize);
    match image {
        DynamicImage::ImageLuma16(ids) => shaped(py, ids.into_raw(), &[height, width]),
        picture => shaped(py, picture.into_rgb8().into_raw(), &[height, width, 3]),
    }
}
