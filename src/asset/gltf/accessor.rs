//! Accessors and vertex attributes as plain numbers.

use draco_gltf::{ComponentType, PackedGeometry};
use serde_json::Value;

use super::{Reader, index};
use crate::math::Vec3;

impl Reader<'_> {
    /// Empty if `accessor` names none.
    pub(super) fn accessor(&self, accessor: &Value) -> Result<Vec<f64>, String> {
        let Some(at) = index(accessor) else { return Ok(Vec::new()) };
        let data =
            self.import.accessor_source().read_accessor(at).map_err(|error| error.to_string())?;
        let kind = match self.json["accessors"][at]["componentType"].as_u64() {
            Some(5120) => ComponentType::I8,
            Some(5121) => ComponentType::U8,
            Some(5123) => ComponentType::U16,
            Some(5122) => ComponentType::I16,
            _ => ComponentType::F32,
        };
        Ok(decoded(&data.bytes, kind, data.normalized))
    }
}

pub(super) fn vectors(numbers: &[f64]) -> Vec<Vec3> {
    numbers.as_chunks::<3>().0.iter().map(|&parts| parts.into()).collect()
}

pub(super) fn decoded(bytes: &[u8], kind: ComponentType, is_normalized: bool) -> Vec<f64> {
    fn all<const N: usize>(bytes: &[u8], full: f64, value: impl Fn([u8; N]) -> f64) -> Vec<f64> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&raw| if full == 1.0 { value(raw) } else { (value(raw) / full).max(-1.0) })
            .collect()
    }
    let full = |most: f64| if is_normalized { most } else { 1.0 };
    match kind {
        ComponentType::I8 => all(bytes, full(127.0), |raw| i8::from_le_bytes(raw).into()),
        ComponentType::U8 => all(bytes, full(255.0), |raw| u8::from_le_bytes(raw).into()),
        ComponentType::I16 => all(bytes, full(32767.0), |raw| i16::from_le_bytes(raw).into()),
        ComponentType::U16 => all(bytes, full(65535.0), |raw| u16::from_le_bytes(raw).into()),
        ComponentType::U32 => all(bytes, 1.0, |raw| u32::from_le_bytes(raw).into()),
        _ => all(bytes, 1.0, |raw| f32::from_le_bytes(raw).into()),
    }
}

/// The first `N` components of a vertex attribute. Empty if there is none with that many.
pub(super) fn rows<const N: usize>(geometry: &PackedGeometry, name: &str) -> Vec<[f64; N]> {
    let found = geometry
        .attributes()
        .iter()
        .find(|attribute| attribute.semantic() == name && usize::from(attribute.components()) >= N);
    let rows = found.map(|attribute| {
        let values = decoded(attribute.bytes(), attribute.component_type(), attribute.normalized());
        values
            .chunks_exact(attribute.components().into())
            .map(|row| std::array::from_fn(|at| row[at]))
            .collect()
    });
    rows.unwrap_or_default()
}
