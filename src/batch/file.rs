//! Baking one variant to one file.

use std::cell::Cell;
use std::path::Path;

use super::staging::replace_file;
use super::{BakeError, Batch, Progress, Summary};
use crate::animated::AnimatedScene;
use crate::diag::{Diagnostic, Span};
use crate::export::{self, SkinFits};
use crate::format::Format;
use crate::pipeline::Prepared;
use crate::recording::Recording;

/// Extensions that name a file, though not one that this version writes.
const OTHER_FILES: [&str; 6] = ["gif", "png", "mp4", "fbx", "obj", "yaml"];

/// Refuses to make a folder whose name shows that a file was meant.
pub(super) fn check_folder_name(output: &Path) -> Result<(), BakeError> {
    let extension = output.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    match extension.filter(|e| OTHER_FILES.contains(&e.as_str()) && !output.is_dir()) {
        Some(extension) if ["gif", "png"].contains(&extension.as_str()) => Err(BakeError::input(
            format!("`bake` writes no single `.{extension}` file"),
            "`simkiln preview` does; for a dataset's images, name a folder and add `--format rgb`",
        )),
        Some(extension) if extension == "mp4" => Err(BakeError::input(
            "`bake` writes a video for each camera of each variant".to_owned(),
            "name a folder and add `--format mp4`",
        )),
        Some(extension) => Err(BakeError::input(
            format!("this version cannot write `.{extension}` files"),
            &format!("end the name in {}, or name a folder", known_extensions()),
        )),
        None => Ok(()),
    }
}

fn known_extensions() -> String {
    let mut all: Vec<String> =
        export::single_file_extensions().map(|end| format!("`.{end}`")).collect();
    let last = all.pop().unwrap_or_default();
    format!("{} or {last}", all.join(", "))
}

pub(super) fn bake(
    batch: &Batch,
    prepared: Prepared,
    output: &Path,
    format: Format,
) -> Result<Summary, BakeError> {
    let name = output.display();
    if batch.options.formats.iter().flatten().any(|&asked| asked != format) {
        let text = format!("`{name}` is one {format} file, and `--format` asks for another kind");
        return Err(BakeError::input(text, "name a folder after `-o`, or leave `--format` out"));
    }
    if batch.options.indices(1).count > 1 || batch.options.shard.is_some() {
        let text = format!("`{name}` is one file, so it holds one variant");
        return Err(BakeError::input(
            text,
            "name a folder after `-o`, or pick one with `--variant`",
        ));
    }
    if batch.options.takes_the_scenes_variants() && prepared.variant_count() > 1 {
        let text = format!(
            "`{name}` gets variant {} of the scene's {}",
            prepared.index,
            prepared.variant_count()
        );
        let note = Diagnostic::note(Span::Nowhere, text).hint("name a folder to get them all");
        batch.tell(&note.into(), prepared.index);
    }
    if !prepared.twin_entries().is_empty() {
        let note =
            Diagnostic::note(Span::Nowhere, format!("`{name}` is one file, so it gets no twins"));
        batch.tell(&note.hint("name a folder to get them").into(), prepared.index);
    }
    batch.refuse_to_replace_an_input(output)?;
    (batch.progress)(Progress::Started(1));
    let mut summary = Summary { output: output.to_owned(), ..Summary::default() };
    let index = prepared.index;
    let first = Cell::new(Some(prepared).filter(|first| first.resolved.key.redraws == 0));
    let prepare = |redraws| first.take().unwrap_or_else(|| batch.prepare(index, redraws));
    match batch.guarded(index, || batch.simulate(index, prepare, &[])) {
        Some(Some((prepared, Some(recording)))) if !prepared.findings.has_errors() => {
            let skins = write(batch, output, format, &prepared, &recording)?;
            summary.add_baked(index, &recording.quality, &skins, prepared.resolved.key.tries());
        }
        Some(None) => {}
        _ => summary.failed.push(index),
    }
    (batch.progress)(Progress::Advanced);
    Ok(summary.close(1))
}

fn write(
    batch: &Batch,
    output: &Path,
    format: Format,
    prepared: &Prepared,
    recording: &Recording,
) -> Result<SkinFits, BakeError> {
    let model = prepared.model.as_ref().expect("a recording comes from a model");
    let scene = AnimatedScene::new(model, recording);
    let skins = replace_file(output, |partial| export::write_file(format, &scene, partial))?;
    batch.tell(&export::spare_bones(&scene.summary, &skins), prepared.index);
    let companions = export::single_file_companions(format, &scene);
    for (name, bytes) in companions.map_err(|error| BakeError::write(output, &error))? {
        replace_file(&output.with_file_name(name), |partial| std::fs::write(partial, bytes))?;
    }
    Ok(skins)
}
