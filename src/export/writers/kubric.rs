//! What Kubric's MOVi workers write for a clip, in Kubric's own conventions.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};

use ::png::ColorType;
use serde_json::json;
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::kubric_metadata::Metadata;
use crate::export::png;
use crate::export::writer::{
    CameraFrame, CameraSequence, CreateFile, LayoutWriter, MemoryEstimate, OpenLayout, Writer,
    all_annotations, all_pixels, picture_memory, write_json,
};
use crate::format::Format;
use crate::math::Vec2;
use crate::random::scramble;

/// What Blender gives as the depth of the sky.
const SKY_DEPTH: f32 = 1e10;
/// Each with the frame that it is measured against. Kubric's backward flow is the motion from the frame
/// before, so both point forward in time.
const FLOWS: [(&str, isize); 2] = [("forward_flow", 1), ("backward_flow", -1)];
/// An instance in a frame, as JSON values that are held until the clip's end.
const JSON_BYTES: u64 = 6000;

pub struct KubricWriter;

impl Writer for KubricWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        34 * all_pixels(summary)
            + 1500 * all_annotations(summary)
            + 300 * summary.estimate().contact_events * summary.cameras.len() as u64
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::instance_ids(summary, findings);
        check::anything_tracked(summary, findings);
        check::images(summary, findings);
        check::no_distortion(Format::Kubric, summary, findings);
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        MemoryEstimate {
            resident: JSON_BYTES * all_annotations(summary),
            transient: picture_memory(summary, false),
        }
    }
}

impl LayoutWriter for KubricWriter {
    fn extensions(&self) -> &'static [&'static str] {
        &["png", "tiff", "json"]
    }

    fn begin<'a>(&self, clip: CameraSequence<'a>) -> io::Result<Box<dyn OpenLayout + 'a>> {
        let flows = [FlowSpool::new()?, FlowSpool::new()?];
        Ok(Box::new(KubricClip {
            clip,
            size: clip.camera.optics.size,
            metadata: Metadata::new(clip),
            flows,
        }))
    }
}

struct KubricClip<'a> {
    clip: CameraSequence<'a>,
    size: [usize; 2],
    metadata: Metadata<'a>,
    flows: [FlowSpool; 2],
}

/// Flow is scaled by its range over the whole clip, so its frames wait on disk until that is known.
struct FlowSpool {
    file: File,
    range: [f32; 2],
}

impl FlowSpool {
    fn new() -> io::Result<FlowSpool> {
        Ok(FlowSpool { file: tempfile::tempfile()?, range: [0.0; 2] })
    }

    fn add(&mut self, flow: &[[f32; 2]]) -> io::Result<()> {
        self.range = flow
            .as_flattened()
            .iter()
            .fold(self.range, |[min, max], &it| [min.min(it), max.max(it)]);
        self.file.write_all(bytemuck::cast_slice(flow.as_flattened()))
    }

    /// The next frame as shares of the range. PNG has no two channels of colour, so a third is zero.
    fn next(&mut self, [width, height]: [usize; 2]) -> io::Result<Vec<[f32; 3]>> {
        let (mut flow, [min, max]) = (vec![[0.0f32; 2]; width * height], self.range);
        self.file.read_exact(bytemuck::cast_slice_mut(flow.as_flattened_mut()))?;
        let share = |value: f32| if max > min { (value - min) / (max - min) } else { 0.0 };
        Ok(flow.into_iter().map(|[rows, columns]| [share(rows), share(columns), 0.0]).collect())
    }
}

fn write_shares(shares: &[[f32; 3]], size: [usize; 2], out: impl Write) -> io::Result<()> {
    let words =
        shares.as_flattened().iter().map(|share| (share * f32::from(u16::MAX)).round() as u16);
    png::write_words(&Vec::from_iter(words), ColorType::Rgb, size, out)
}

/// Kubric's depth is the distance from the camera.
fn write_depth(frame: &CameraFrame, mut out: impl Write) -> io::Result<()> {
    let ([width, height], mut depths) = (frame.size(), frame.visibility.depth());
    for (at, depth) in depths.iter_mut().enumerate() {
        let ray = frame
            .camera
            .optics
            .point_at(Vec2::new((at % width) as f64, (at / width) as f64))
            .push(1.0);
        *depth = if *depth > 0.0 { *depth * ray.norm() as f32 } else { SKY_DEPTH };
    }
    let mut bytes = Cursor::new(Vec::new());
    TiffEncoder::new(&mut bytes)
        .and_then(|mut tiff| tiff.write_image::<Gray32Float>(width as u32, height as u32, &depths))
        .map_err(io::Error::other)?;
    out.write_all(bytes.get_ref())?;
    out.flush()
}

impl KubricClip<'_> {
    fn write_segmentation(&self, frame: &CameraFrame, out: impl Write) -> io::Result<()> {
        let id = |ours: u16| {
            ours.checked_sub(1)
                .and_then(|at| self.metadata.index_of(at.into()))
                .map_or(0, |at| at as u16 + 1)
        };
        let ids = frame.visibility.instances().into_iter().map(id);
        let Ok(count) = u8::try_from(self.metadata.count()) else {
            return png::write_ids(&Vec::from_iter(ids), self.size, out);
        };
        let color = |id: u8| {
            [0, 8, 16]
                .map(|shift| if id == 0 { 0 } else { (scramble(id.into()) >> shift) as u8 | 64 })
        };
        let palette = Vec::from_iter((0..=count).map(color));
        png::write_bytes(
            &Vec::from_iter(ids.map(|id| id as u8)),
            ColorType::Indexed,
            &palette,
            self.size,
            out,
        )
    }
}

impl OpenLayout for KubricClip<'_> {
    fn add(&mut self, frame: &CameraFrame, create: CreateFile) -> io::Result<()> {
        let (at, size) = (self.metadata.frame_count(), self.size);
        let mut create =
            |layer: &str, extension: &str| create(&format!("{layer}_{at:05}.{extension}"));
        let opaque =
            frame.picture()?.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
        png::write_bytes(
            &Vec::from_iter(opaque),
            ColorType::Rgba,
            &[],
            size,
            create("rgba", "png")?,
        )?;
        write_depth(frame, create("depth", "tiff")?)?;
        self.write_segmentation(frame, create("segmentation", "png")?)?;
        let normals = frame
            .visibility
            .normals()
            .into_iter()
            .map(|normal| normal.map(|part| (part + 1.0) / 2.0));
        write_shares(&Vec::from_iter(normals), size, create("normal", "png")?)?;
        write_shares(
            &frame.visibility.object_coordinates()?,
            size,
            create("object_coordinates", "png")?,
        )?;
        for (spool, (_, step)) in self.flows.iter_mut().zip(FLOWS) {
            let forward = |part: f32| if part.is_finite() { part * step as f32 } else { 0.0 };
            spool.add(&Vec::from_iter(
                frame
                    .flow(self.clip.step_from(frame.index(), step))?
                    .into_iter()
                    .map(|[x, y]| [y, x].map(forward)),
            ))?;
        }
        self.metadata.add(frame);
        Ok(())
    }

    fn finish(mut self: Box<Self>, create: CreateFile) -> io::Result<()> {
        let mut ranges = json!({});
        for (spool, (name, _)) in self.flows.iter_mut().zip(FLOWS) {
            spool.file.rewind()?;
            for at in 0..self.metadata.frame_count() {
                write_shares(
                    &spool.next(self.size)?,
                    self.size,
                    create(&format!("{name}_{at:05}.png"))?,
                )?;
            }
            ranges[name] = json!({ "min": spool.range[0], "max": spool.range[1] });
        }
        write_json(&ranges, create("data_ranges.json")?)?;
        write_json(&self.metadata.events(), create("events.json")?)?;
        write_json(&self.metadata.describe(), create("metadata.json")?)
    }
}
