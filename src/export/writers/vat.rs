//! One mesh, with its vertex-animation texture and that texture's range beside it.

use std::io;

use ::png::ColorType;
use serde_json::json;

use crate::animated::{AnimatedScene, GeometrySummary, Instance, SceneSummary};
use crate::diag::{Diagnostic, Findings, Span};
use crate::export::vertex_animation::{MAX_SIDE, TexelLayout, VertexAnimation};
use crate::export::writer::{Companion, MemoryEstimate, SceneWriter, SeekWrite, Writer};
use crate::export::{gltf, png};

const TEXTURE_FILE: &str = "vat.png";
const RANGE_FILE: &str = "vat-remap_info.json";
const HINT: &str = "name fewer things in `export_only`, or lower `fps` or `simulation_time`";

pub struct VatWriter;

fn exported<'a>(summary: &'a SceneSummary) -> impl Iterator<Item = (usize, &'a Instance<'a>)> {
    summary.instances.iter().enumerate().filter(|(_, instance)| instance.is_exported)
}

/// With the most vertices that it can have.
fn layout(summary: &SceneSummary) -> TexelLayout {
    let vertices = |(at, instance): (usize, &Instance)| match instance.geometry {
        GeometrySummary::RigidMeshes { .. } => summary.drawn_vertices(at),
        GeometrySummary::DeformedMesh { vertices, .. } => vertices,
        GeometrySummary::Points { .. } => 0,
    };
    TexelLayout { vertices: exported(summary).map(vertices).sum(), frames: summary.clock.frames }
}

fn too_tall(layout: TexelLayout) -> Option<String> {
    let [_, height] = layout.size();
    (height > MAX_SIDE).then(|| {
        format!("the texture of `vat` would have {height} rows, and the limit is {MAX_SIDE}")
    })
}

impl Writer for VatWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        let (layout, images) = (layout(summary), summary.images(|_| true));
        let texture = layout.size().iter().product::<usize>() * 61 / 10;
        (20_000
            + 2000 * summary.instances.len()
            + 70 * layout.vertices
            + texture
            + images.iter().map(|image| image.bytes.len()).sum::<usize>()) as u64
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate::transient(3 * self.size(summary))
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        for (_, instance) in exported(summary) {
            let materials = summary.materials_of(instance);
            let lost = match instance.geometry {
                GeometrySummary::Points { .. } => "the particles",
                _ if materials.iter().any(|material| material.uv_sets() > 1) => {
                    "the images on later UV sets"
                }
                _ => continue,
            };
            let warning = Diagnostic::warning(
                instance.span,
                format!("`vat` leaves out {lost} of `{}`", instance.name),
            );
            findings
                .push(warning.hint("write `glb` for those, and name the rest in `export_only`"));
        }
        if let Some(text) = too_tall(layout(summary)) {
            findings.push(Diagnostic::error(Span::Nowhere, text).hint(HINT));
        }
    }
}

impl SceneWriter for VatWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        let scene = scene.exported();
        gltf::vat_mesh(scene, &VertexAnimation::new(scene)?).write_binary(out)
    }

    fn companions<'a>(&self, scene: &AnimatedScene<'a>) -> io::Result<Vec<Companion<'a>>> {
        let animation = VertexAnimation::new(scene.exported())?;
        // Tears add vertices that were not counted before.
        too_tall(animation.layout).map_or(Ok(()), |text| Err(io::Error::other(text)))?;
        let ((range, texels), mut texture) = (animation.texture()?, Vec::new());
        png::write_words(&texels, ColorType::Rgb, animation.layout.size(), &mut texture)?;
        let [min, max] = [range.min, range.max].map(<[f64; 3]>::from);
        let info = json!({ "os-remap": { "Min": min, "Max": max, "Frames": scene.clock.frames }, "fps": scene.clock.fps });
        Ok(vec![
            (TEXTURE_FILE.to_owned(), texture.into()),
            (RANGE_FILE.to_owned(), format!("{info}\n").into_bytes().into()),
        ])
    }

    fn fixed_companions(&self) -> &'static [&'static str] {
        &[TEXTURE_FILE, RANGE_FILE]
    }

    fn stands_alone(&self) -> bool {
        false
    }
}
