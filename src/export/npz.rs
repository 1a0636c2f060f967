//! Arrays as NumPy's NPZ: a ZIP of NPY 1.0 files that opens without pickle.

use std::io::{self, Seek, Write};

use bytemuck::NoUninit;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::animated::{Array, Data};

/// An archive up to this size is put together in memory. Going back to each array's header would
/// otherwise take more calls to the system than its numbers do.
const SMALL_BYTES: usize = 1 << 20;

pub(super) fn write(arrays: &[Array], mut out: impl Write + Seek) -> io::Result<()> {
    let bytes: usize = arrays.iter().map(most_bytes).sum();
    if bytes > SMALL_BYTES {
        return write_archive(arrays, out);
    }
    let mut whole = io::Cursor::new(Vec::with_capacity(bytes + 512 * arrays.len()));
    write_archive(arrays, &mut whole)?;
    out.write_all(whole.get_ref())?;
    out.flush()
}

fn write_archive(arrays: &[Array], out: impl Write + Seek) -> io::Result<()> {
    let mut archive = ZipWriter::new(out);
    for array in arrays {
        // ZIP64 only where an array may need it, since some readers lack it.
        let is_large = most_bytes(array) > 4_000_000_000;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::DEFAULT)
            .large_file(is_large);
        archive.start_file(format!("{}.npy", array.name()), options)?;
        write_npy(array, &mut archive)?;
    }
    archive.finish()?.flush()
}

fn most_bytes(array: &Array) -> usize {
    array.shape().iter().product::<usize>() * (4 * text_width(array)).max(8)
}

fn text_width(array: &Array) -> usize {
    array.texts().iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1)
}

/// One NPY file.
pub(super) fn write_floats(values: &[f32], shape: &[usize], mut out: impl Write) -> io::Result<()> {
    out.write_all(&header("<f4", shape))?;
    write_items(values, f32::to_le_bytes, &mut out)?;
    out.flush()
}

fn write_npy(array: &Array, out: &mut impl Write) -> io::Result<()> {
    let width = text_width(array);
    let dtype = match &array.data {
        Data::Doubles(_) | Data::Transposed(_) => "<f8",
        Data::Floats(_) | Data::Points(_) | Data::Vertices(_) => "<f4",
        Data::Ids(_) => "<u2",
        Data::Bytes(_) => "|u1",
        Data::Indices(_) => "<i4",
        Data::Flags(_) => "|b1",
        Data::Texts(_) => &format!("<U{width}"),
    };
    out.write_all(&header(dtype, array.shape()))?;
    match &array.data {
        Data::Doubles(values) => write_items(values, f64::to_le_bytes, out),
        Data::Transposed(channels) => channels
            .tiles(array.shape()[0])
            .try_for_each(|tile| write_items(&tile, f64::to_le_bytes, out)),
        Data::Points(_) | Data::Vertices(_) => (0..array.shape()[0]).try_for_each(|frame| {
            write_items(array.data.frame(frame)?.as_flattened(), f32::to_le_bytes, out)
        }),
        Data::Floats(values) => write_items(values, f32::to_le_bytes, out),
        Data::Ids(values) => write_items(values, u16::to_le_bytes, out),
        Data::Bytes(values) => out.write_all(values),
        Data::Indices(values) => write_items(values, u32::to_le_bytes, out),
        Data::Flags(values) => write_items(values, |flag| [u8::from(flag)], out),
        Data::Texts(texts) => {
            let padded = texts
                .iter()
                .flat_map(|text| text.chars().chain(std::iter::repeat('\0')).take(width));
            write_items(&padded.map(u32::from).collect::<Vec<_>>(), u32::to_le_bytes, out)
        }
    }
}

fn header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let axes: String = shape.iter().map(|length| format!("{length},")).collect();
    let mut text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({axes})}}");
    // The data starts on a multiple of 64 bytes, after the header's length and closing newline.
    let used = MAGIC.len() + 2 + text.len() + 1;
    text += &" ".repeat(used.next_multiple_of(64) - used);
    text.push('\n');
    [MAGIC, &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat()
}

fn write_items<T: NoUninit, const N: usize>(
    items: &[T],
    bytes: impl Fn(T) -> [u8; N],
    out: &mut impl Write,
) -> io::Result<()> {
    if cfg!(target_endian = "little") {
        return out.write_all(bytemuck::cast_slice(items));
    }
    for chunk in items.chunks(1 << 13) {
        let chunk: Vec<[u8; N]> = chunk.iter().map(|&item| bytes(item)).collect();
        out.write_all(chunk.as_flattened())?;
    }
    Ok(())
}
