//! H.264 video through the user's `ffmpeg`, which keeps codecs and their patents out of this program.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::render::RgbImage;

pub(super) const PROGRAM_VARIABLE: &str = "SIMKILN_FFMPEG";

/// x264 repeats its bytes only on one thread, and with no choices that depend on the processor. At a
/// rate factor of 18, its losses are hard to see. Browsers and video loaders all take 4:2:0.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:flags=bicubic+accurate_rnd+bitexact,format=yuv420p \
    -c:v libx264 -crf 18 -threads 1 -x264-params cpu-independent=1 \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
    -fflags +bitexact -flags:v +bitexact -map_metadata -1 -movflags +faststart";

fn program() -> OsString {
    std::env::var_os(PROGRAM_VARIABLE).unwrap_or("ffmpeg".into())
}

/// Why no video can be made, if none can.
pub(super) fn obstacle() -> Option<&'static str> {
    static FOUND: OnceLock<Option<String>> = OnceLock::new();
    let ask = || {
        let name = program().display().to_string();
        match Command::new(program())
            .args(["-hide_banner", "-encoders"])
            .stdin(Stdio::null())
            .output()
        {
            Ok(listing) if String::from_utf8_lossy(&listing.stdout).contains(" libx264 ") => None,
            Ok(_) => Some(format!("`{name}` has no libx264 encoder")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Some(format!("`{name}` was not found"))
            }
            Err(error) => Some(format!("`{name}` cannot be run: {error}")),
        }
    };
    FOUND.get_or_init(ask).as_deref()
}

/// It writes to a file of its own, since MP4 cannot be written to a pipe with its index first.
pub(super) struct VideoEncoder {
    child: Child,
    scratch: TempDir,
}

impl VideoEncoder {
    pub fn start([width, height]: [usize; 2], frame_rate: f64) -> io::Result<VideoEncoder> {
        let scratch = tempfile::tempdir()?;
        let input = format!(
            "-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {frame_rate} -i -"
        );
        let child = Command::new(program())
            .args(input.split(' ').chain(ENCODING.split_whitespace()))
            .arg(scratch.path().join("video.mp4"))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(scratch.path().join("log"))?)
            .spawn()?;
        Ok(VideoEncoder { child, scratch })
    }

    pub fn add(&mut self, picture: &RgbImage) -> io::Result<()> {
        let pipe = self.child.stdin.as_mut().expect("it is open until the end");
        // If it has quit, its own message says more than a broken pipe does.
        pipe.write_all(picture.pixels.as_flattened()).or_else(|error| self.wait().and(Err(error)))
    }

    pub fn finish(mut self, mut out: impl Write) -> io::Result<()> {
        self.wait()?;
        io::copy(&mut File::open(self.scratch.path().join("video.mp4"))?, &mut out)?;
        out.flush()
    }

    fn wait(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        let log = fs::read(self.scratch.path().join("log"))?;
        Err(io::Error::other(format!(
            "ffmpeg failed ({status}): {}",
            String::from_utf8_lossy(&log).trim()
        )))
    }
}

impl Drop for VideoEncoder {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
