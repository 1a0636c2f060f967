//! `video.mp4`: a camera's pictures as H.264.

use std::fs::File;
use std::io::{self, BufWriter};

use crate::animated::SceneSummary;
use crate::diag::{Diagnostic, Findings, Span};
use crate::export::cameras::check;
use crate::export::ffmpeg::{self, PROGRAM_VARIABLE, VideoEncoder};
use crate::export::writer::{
    CameraFrame, CameraSequence, CameraWriter, MemoryEstimate, OpenCameraFile, Writer, all_pixels,
    imaged_frames, picture_memory, pixels,
};

/// The container's boxes, and the settings that x264 writes into the stream.
const HEADER_BYTES: u64 = 2000;

// The memory of ffmpeg, which runs beside the bake, as measured at 320 x 240 and 1280 x 720.
const FFMPEG_BYTES: u64 = 64 << 20;
const ENCODER_PIXEL_BYTES: u64 = 60;
/// x264 looks 40 frames ahead, and keeps a few more to refer to.
const HELD_FRAMES: u64 = 50;
const HELD_PIXEL_BYTES: u64 = 3;

pub struct Mp4Writer;

impl Writer for Mp4Writer {
    fn size(&self, summary: &SceneSummary) -> u64 {
        // As 4:2:0 with no compression.
        HEADER_BYTES * summary.cameras.len() as u64 + all_pixels(summary) * 3 / 2
    }

    fn check(&self, summary: &SceneSummary, findings: &mut Findings) {
        if let Some(why) = ffmpeg::obstacle() {
            let error =
                Diagnostic::error(Span::Nowhere, format!("`mp4` is made by ffmpeg, and {why}"));
            findings.push(error.hint(format!(
                "install ffmpeg, name it in `{PROGRAM_VARIABLE}`, or ask for `rgb` instead"
            )));
        }
        for camera in &summary.cameras {
            let [width, height] = camera.optics.size;
            if width % 2 + height % 2 > 0 {
                let text =
                    format!("`{}` is {width} x {height}, and `mp4` needs even sides", camera.name);
                findings.push(
                    Diagnostic::error(camera.span, text)
                        .hint("change `screen_width` or `screen_height` by one"),
                );
            }
        }
        check::images(summary, findings);
    }

    fn memory(&self, summary: &SceneSummary) -> MemoryEstimate {
        let largest = summary.cameras.iter().map(|camera| pixels(&camera.optics)).max();
        let held = imaged_frames(summary).min(HELD_FRAMES);
        let encoder = largest.unwrap_or(0) * (ENCODER_PIXEL_BYTES + HELD_PIXEL_BYTES * held);
        MemoryEstimate {
            resident: FFMPEG_BYTES + encoder,
            transient: picture_memory(summary, false),
        }
    }
}

impl CameraWriter for Mp4Writer {
    fn begin<'a>(
        &self,
        clip: CameraSequence<'a>,
        out: BufWriter<File>,
    ) -> io::Result<Box<dyn OpenCameraFile + 'a>> {
        Ok(Box::new(VideoFile {
            encoder: VideoEncoder::start(clip.camera.optics.size, clip.frame_rate())?,
            out,
        }))
    }
}

struct VideoFile {
    encoder: VideoEncoder,
    out: BufWriter<File>,
}

impl OpenCameraFile for VideoFile {
    fn add(&mut self, frame: &CameraFrame) -> io::Result<()> {
        self.encoder.add(frame.picture()?)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.encoder.finish(self.out)
    }
}
