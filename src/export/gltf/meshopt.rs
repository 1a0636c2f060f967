//! `EXT_meshopt_compression`, which loses nothing.

use meshopt_rs::vertex::VertexEncodingVersion;
use meshopt_rs::vertex::buffer::{encode_vertex_buffer, encode_vertex_buffer_bound};
use serde_json::{Value, json};

const EXTENSION: &str = "EXT_meshopt_compression";
/// What a compressed view adds to the JSON.
const OVERHEAD: usize = 140;

/// Rewrites the views of `root`, and gives the new buffer. `strides` has the size of each view's
/// items, or 0 for one that is to stay as it is.
pub(super) fn compress(root: &mut Value, buffer: &[u8], strides: &[usize]) -> Vec<u8> {
    let (mut packed, mut unpacked) = (Vec::new(), 0);
    let views = root["bufferViews"].as_array_mut().into_iter().flatten();
    for (view, &stride) in views.zip(strides) {
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        let plain = &buffer[offset..offset + length];
        match encoded(plain, stride).filter(|bytes| bytes.len() + OVERHEAD < length) {
            Some(bytes) => {
                view["extensions"] = json!({ EXTENSION: {
                    "buffer": 0, "byteOffset": packed.len(), "byteLength": bytes.len(),
                    "byteStride": stride, "count": length / stride, "mode": "ATTRIBUTES",
                }});
                (view["buffer"], view["byteOffset"]) = (1.into(), unpacked.into());
                unpacked += length;
                packed.extend(bytes);
            }
            None => {
                view["byteOffset"] = packed.len().into();
                packed.extend_from_slice(plain);
            }
        }
        packed.resize(packed.len().next_multiple_of(4), 0);
    }
    if unpacked > 0 {
        let fallback =
            json!({ "byteLength": unpacked, "extensions": { EXTENSION: { "fallback": true } } });
        root["buffers"] = json!([{ "byteLength": packed.len() }, fallback]);
        for key in ["extensionsUsed", "extensionsRequired"] {
            let mut names = root[key].as_array().cloned().unwrap_or_default();
            names.push(EXTENSION.into());
            root[key] = names.into();
        }
    }
    packed
}

fn encoded(plain: &[u8], stride: usize) -> Option<Vec<u8>> {
    fn of_width<const N: usize>(plain: &[u8]) -> Option<Vec<u8>> {
        let items = plain.as_chunks::<N>().0;
        let mut bytes = vec![0; encode_vertex_buffer_bound(items.len(), N)];
        let length = encode_vertex_buffer(&mut bytes, items, VertexEncodingVersion::V0)?;
        bytes.truncate(length);
        Some(bytes)
    }
    match stride {
        4 => of_width::<4>(plain),
        8 => of_width::<8>(plain),
        12 => of_width::<12>(plain),
        16 => of_width::<16>(plain),
        _ => None,
    }
}
