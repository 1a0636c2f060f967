//! The export stage: a model and its recording to files.

mod arrays;
mod cameras;
mod fired;
mod gltf;
mod npz;
mod parquet;
mod preview;
mod states;
mod tables;
mod usd;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Seek, Write};
use std::sync::Arc;

pub use arrays::{Array, arrays};
pub use cameras::{
    CAMERA_FILE, CLASH_HINT, COCO_OPENING, camera_folders, check_pictures, check_views, clash,
    classes, merge_coco, write as write_cameras,
};
pub use fired::{Fired, fired};
pub use parquet::{Column, Table, write_table};
pub use preview::{PreviewRenderer, Sheet, write_animation};

use crate::diag::{Diagnostic, Findings, Span};
use crate::format::Format;
use crate::mesh::Primitive;
use crate::model::{Device, Estimate, Model, too_much_disk, too_much_memory};
use crate::recording::Recording;

pub const CONTACTS_FILE: &str = "contacts.parquet";

pub fn write(
    format: Format,
    model: &Model,
    recording: &Recording,
    out: impl Write + Seek,
) -> io::Result<()> {
    match format {
        Format::Glb => gltf::build(model, recording.played())?.write_binary(out),
        Format::Gltf => gltf::build(model, recording.played())?.write_text(out),
        Format::Npz => npz::write(&arrays(model, recording), out),
        Format::Parquet => write_table(&tables::states(model, recording), out),
        Format::Usda => usd::write_text(&usd::scene(model, recording.played())?, out),
        Format::Usdc => usd::write_binary(&usd::scene(model, recording.played())?, out),
        Format::Usdz => {
            usd::write_package(&usd::scene(model, recording.played())?, &usd::images(model), out)
        }
        Format::UsdLayer => usd::write_text(&usd::motion_layer(model, recording.played())?, out),
        _ => Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("`{format}` is many files, so it is baked to a folder"),
        )),
    }
}

/// The files that belong beside one of this format, each with its name.
pub fn companions<'a>(
    format: Format,
    model: &'a Model,
    recording: &Recording,
) -> io::Result<Vec<(String, Cow<'a, [u8]>)>> {
    Ok(match format {
        Format::Usda | Format::Usdc => {
            usd::images(model).into_iter().map(|(name, bytes)| (name, bytes.into())).collect()
        }
        Format::Parquet => {
            let mut bytes = Vec::new();
            write_table(&tables::contacts(model, recording), &mut bytes)?;
            vec![(CONTACTS_FILE.to_owned(), bytes.into())]
        }
        _ => Vec::new(),
    })
}

/// About what the meshes of files take, each counted once.
fn mesh_bytes(model: &Model) -> u64 {
    let primitives =
        model.bodies.iter().flat_map(|body| body.solids()).map(|solid| &solid.primitive);
    let meshes: HashMap<_, _> = primitives
        .filter_map(|own| {
            if let Primitive::Mesh(mesh, _) = own { Some((Arc::as_ptr(mesh), mesh)) } else { None }
        })
        .collect();
    meshes
        .values()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|own| (32 * own.positions.len() + 12 * own.triangles.len()) as u64)
        .sum()
}

/// Says, before anything is simulated, what these formats cannot hold.
pub fn check(formats: &[Format], model: &Model, findings: &mut Findings) {
    if formats.iter().any(|format| matches!(format, Format::Glb | Format::Gltf)) {
        gltf::check(model, findings);
    }
    let at =
        model.cameras_and_lights.iter().find(|mounted| matches!(mounted.device, Device::Camera(_)));
    let at = at
        .filter(|_| formats.iter().any(|own| own.needs_camera()))
        .map_or(Span::Nowhere, |mounted| mounted.span)
        .into();
    let less = "lower `screen_width` and `screen_height` or the size of the textures";
    let bytes = formats.iter().map(|&format| size(format, model)).fold(0, u64::saturating_add);
    let fewer = "lower `fps` or `simulation_time`, or ask for fewer `outputs` or `--frames`";
    match too_much_memory(memory(formats, model), model.max_memory, at, less)
        .or(too_much_disk(bytes, at, fewer))
    {
        Some(error) => findings.push(error),
        None => cameras::check(formats, model, findings),
    }
    if formats.contains(&Format::UsdLayer) && model.stages.len() != 1 {
        let text = format!(
            "`usd-layer` lies over one USD stage, and the scene has {}",
            model.stages.len()
        );
        findings
            .push(Diagnostic::error(Span::Nowhere, text).hint("write `usdc` for the whole scene"));
    }
}

/// About how many bytes one variant's file takes.
pub fn size(format: Format, model: &Model) -> u64 {
    match format {
        Format::Glb => gltf::size(model),
        Format::Gltf => gltf::size(model) * 4 / 3,
        Format::Parquet => (120 * model.bodies.len() * model.clock.frames) as u64,
        Format::Npz => Estimate::of(model).recording,
        Format::Usdc | Format::Usdz => Estimate::of(model).recording + mesh_bytes(model),
        Format::Usda | Format::UsdLayer => 3 * (Estimate::of(model).recording + mesh_bytes(model)),
        _ => cameras::size(format, model),
    }
}

/// About how many bytes of memory one variant takes, from simulating to writing.
pub fn memory(formats: &[Format], model: &Model) -> u64 {
    Estimate::of(model).memory + cameras::memory(formats, model)
}
