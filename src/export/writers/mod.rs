//! One file for each row of the table in `format.rs`.

use super::writer::{CameraWriter, FrameWriter, LayoutWriter, SceneWriter, Writer};
use crate::format::{Format, with_formats};

/// A format's writer, by what one of its files covers.
#[derive(Clone, Copy)]
pub enum AnyWriter {
    Scene(&'static dyn SceneWriter),
    Camera(&'static dyn CameraWriter),
    Frame(&'static dyn FrameWriter),
    Layout(&'static dyn LayoutWriter),
}

macro_rules! declare_writers {
    ($(#[doc = $doc:literal] $(#[cfg($only:meta)])?
        $case:ident, $names:expr, $file:literal, $scope:ident, $module:ident::$writer:ident;)*) => {
        $($(#[cfg($only)])? mod $module;)*

        impl AnyWriter {
            pub fn of(format: Format) -> AnyWriter {
                match format {
                    $($(#[cfg($only)])? Format::$case => AnyWriter::$scope(&$module::$writer),)*
                }
            }
        }
    };
}
with_formats!(declare_writers);

pub fn writer(format: Format) -> &'static dyn Writer {
    match AnyWriter::of(format) {
        AnyWriter::Scene(writer) => writer,
        AnyWriter::Camera(writer) => writer,
        AnyWriter::Frame(writer) => writer,
        AnyWriter::Layout(writer) => writer,
    }
}

/// `None` for a format that cameras make.
pub fn scene_writer(format: Format) -> Option<&'static dyn SceneWriter> {
    match AnyWriter::of(format) {
        AnyWriter::Scene(writer) => Some(writer),
        AnyWriter::Camera(_) | AnyWriter::Frame(_) | AnyWriter::Layout(_) => None,
    }
}
