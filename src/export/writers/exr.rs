//! Linear colour, albedo and normal, as OpenEXR.

use std::io::{self, Cursor, Write};

use exr::prelude::{
    Encoding, Image, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage,
};

use crate::animated::SceneSummary;
use crate::diag::Findings;
use crate::export::cameras::check;
use crate::export::writer::{
    CameraFrame, FrameWriter, MemoryEstimate, Writer, all_pixels, picture_memory, pixels,
};

/// Nine channels of 32 bits.
const PIXEL_BYTES: u64 = 36;

pub struct ExrWriter;

impl Writer for ExrWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // A block that compression would make larger is stored as it is, after a short header.
        (PIXEL_BYTES + 1) * all_pixels(summary)
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        check::images(summary, findings);
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        let largest =
            summary.cameras.iter().map(|camera| pixels(&camera.optics)).max().unwrap_or(0);
        MemoryEstimate::transient(picture_memory(summary, true) + 2 * PIXEL_BYTES * largest)
    }
}

impl FrameWriter for ExrWriter {
    fn extension(&self) -> &'static str {
        "exr"
    }

    fn wants_guides(&self) -> bool {
        true
    }

    fn write(&self, frame: &CameraFrame, out: &mut dyn Write) -> io::Result<()> {
        let film = frame.film()?;
        let ([width, height], [albedo, normal]) = (film.size, &film.guides);
        let channels = SpecificChannels::build()
            .with_channel("R")
            .with_channel("G")
            .with_channel("B")
            .with_channel("albedo.R")
            .with_channel("albedo.G")
            .with_channel("albedo.B")
            .with_channel("normal.X")
            .with_channel("normal.Y")
            .with_channel("normal.Z")
            .with_pixel_fn(|Vec2(x, y): Vec2<usize>| {
                let [[r, g, b], [red, green, blue], [x, y, z]] =
                    [&film.color, albedo, normal].map(|image| image[y * width + x]);
                (r, g, b, red, green, blue, x, y, z)
            });
        let layer = Layer::new(
            (width, height),
            LayerAttributes::default(),
            Encoding::SMALL_LOSSLESS,
            channels,
        );
        let mut bytes = Cursor::new(Vec::new());
        Image::from_layer(layer)
            .write()
            .non_parallel()
            .to_buffered(&mut bytes)
            .map_err(io::Error::other)?;
        out.write_all(bytes.get_ref())?;
        out.flush()
    }
}
