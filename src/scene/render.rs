//! The settings for what cameras give: `render`, `classes`, and IRO's switches and thresholds.

use crate::dialect::Dialect;
use crate::format::Format;
use crate::property::{
    Color, Dictionary, Flag, Form, Fraction, Kind, Located, Range, Reader, Text, Whole, keywords,
    numbers, properties,
};
use crate::yaml::Node;

numbers! {
    Stops: Range::new(-20.0, 20.0);
}

keywords! {
    /// How many rays a picture gets.
    pub enum RenderQuality {
        Draft = "draft",
        Normal = "normal",
        High = "high",
        Best = "best",
    }
}

keywords! {
    /// How light is brought into the range of a screen.
    pub enum ToneMap {
        None = "none",
        Soft = "soft",
        Filmic = "filmic",
    }
}

properties! {
    /// The settings for rendering images.
    pub struct Render {
        /// Which frames get images: `all`, `last`, a number, a range such as `10..20` with both
        /// ends included, a stride such as `0..:5`, or several of these with commas between.
        frames: Located<FrameChoice> = "all", iro "last";
        /// A preset for `samples`, `bounces` and `denoise`. It does not affect the labels.
        quality: RenderQuality = "normal";
        /// The number of paths traced per pixel. Four times as many paths give at most half the
        /// noise. By default 2, 16, 64 or 256, depending on `quality`.
        #[since = 2]
        samples: Option<Whole<1, 65_536>>;
        /// How many times light may bounce between surfaces. At 0 there is only direct lighting. A
        /// glass surface counts as 1/32 of a bounce. By default 2, 4, 8 or 16, depending on
        /// `quality`.
        #[since = 2]
        bounces: Option<Whole<0, 1024>>;
        /// Whether the image is denoised. By default it is, at every `quality`.
        #[since = 2]
        denoise: Option<Flag>;
        /// Whether solid glass refracts the light that falls on other surfaces. With `false` that
        /// light passes straight through, which avoids the noise from a lamp in a globe or the sun
        /// behind a thick pane.
        #[since = 2]
        caustics: Flag = true;
        /// How `rgb` shows bright light. `none` clips values at 1, `soft` compresses values above
        /// 0.8 smoothly towards white, and `filmic` is the ACES curve.
        #[since = 2]
        tone_map: ToneMap = "soft";
        /// Brightens `rgb` by this many stops.
        exposure: Stops = 0;
        /// The colour seen where a ray hits nothing. By default the dome lights are seen, or black
        /// if there are none.
        background: Option<Color>;
        /// How many surface points `tracks` follows.
        track_points: Whole<1, 1_000_000> = 256;
        /// Whether `tracks` also follows points on untracked instances, such as the floor.
        #[since = 2]
        track_background: Flag = false;
        /// Divides the points of `tracks` among the instances by their area in the image, instead
        /// of evenly.
        #[since = 2]
        track_by_area: Flag = false;
    }
}

properties! {
    /// Which things are labelled, and under what names.
    pub struct Labelling {
        /// All the labels, in the order of their class ids, which start at 1. Without this list,
        /// each id is computed from the label's text, and among hundreds of labels two ids may
        /// clash.
        classes: Option<Located<Vec<Text>>>;
        /// An instance gets no bounding box if more than this fraction of it is occluded.
        occlusion_threshold: Fraction = 1;
        /// An instance gets no bounding box if its 2D box covers less than this fraction of the
        /// image. In an IRO file the value is a percentage.
        min_area_threshold: AreaShare = 0;
        /// An instance gets no bounding box if its 2D box covers more than this fraction of the
        /// image. In an IRO file the value is a percentage.
        max_area_threshold: Located<AreaShare> = 1, iro 100;
        /// Leaves out the images of a frame in which no tracked instance gets a bounding box.
        skip_frames_with_no_visible_tracked_mutables: Flag = false;
        /// The name of a frame's image files, in place of the frame number. `$[camera]` is the
        /// camera's name. If several frames get images, the frame number is appended.
        output_name: Option<Text>;
        /// IRO's choice of images and labels, which are written in addition to `outputs`: `images`,
        /// `labels`, `3d_labels`, `segmentation`, `instance_id_segmentation`, `depth`, `normal`,
        /// `usd` and `descriptions`. In an IRO file every switch is on by default, except for
        /// `instance_id_segmentation` and `usd`.
        output_switches: Option<Dictionary<Flag>>;
    }
}

/// One of IRO's output switches.
pub struct Switch {
    pub name: &'static str,
    pub format: Option<Format>,
    /// Whether it is on in an IRO file that does not write it, as all are that IRO's guide lists.
    pub is_on_by_default: bool,
}

/// `resolved.yaml` is always written, and that is what `descriptions` asks for.
pub const SWITCHES: [Switch; 9] = [
    Switch { name: "images", format: Some(Format::Rgb), is_on_by_default: true },
    Switch { name: "labels", format: Some(Format::Kitti), is_on_by_default: true },
    Switch { name: "3d_labels", format: Some(Format::Boxes), is_on_by_default: true },
    Switch { name: "segmentation", format: Some(Format::Semantic), is_on_by_default: true },
    Switch {
        name: "instance_id_segmentation",
        format: Some(Format::Instance),
        is_on_by_default: false,
    },
    Switch { name: "depth", format: Some(Format::Depth), is_on_by_default: true },
    Switch { name: "normal", format: Some(Format::Normal), is_on_by_default: true },
    Switch { name: "usd", format: Some(Format::Usdc), is_on_by_default: false },
    Switch { name: "descriptions", format: None, is_on_by_default: true },
];

/// A share of an image's area, from 0 to 1. An IRO file writes it in per cent.
pub struct AreaShare;

impl Kind for AreaShare {
    type Value = f64;

    fn read(node: &Node, reader: &mut Reader) -> Option<f64> {
        let whole = if reader.dialect == Dialect::Iro { 100.0 } else { 1.0 };
        reader.number(node, Range::new(0.0, whole)).map(|part| part / whole)
    }

    fn form() -> Form {
        let widest = Form::Number(Range::new(0.0, 100.0));
        Form::Named("a number from 0 to 1 (IRO: to 100)", Box::new(widest))
    }
}

/// A choice among the frames of a clip whose length may not be known yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameChoice(Vec<FrameRange>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FrameRange {
    Last,
    Every { first: usize, last: usize, stride: usize },
}

impl FrameChoice {
    pub const HINT: &str = "write `all`, `last`, `7`, `10..20` or `0..:5`";

    pub fn parse(text: &str) -> Option<FrameChoice> {
        text.split(',').map(FrameRange::parse).collect::<Option<_>>().map(FrameChoice)
    }

    /// Those that a clip of `frames` frames has, in order and each once.
    pub fn among(&self, frames: usize) -> Vec<usize> {
        let is_chosen = |frame: &usize| {
            self.0.iter().any(|run| match *run {
                FrameRange::Last => frame + 1 == frames,
                FrameRange::Every { first, last, stride } => {
                    (first..=last).contains(frame) && (frame - first).is_multiple_of(stride)
                }
            })
        };
        (0..frames).filter(is_chosen).collect()
    }
}

impl FrameRange {
    fn parse(text: &str) -> Option<FrameRange> {
        let (range, stride) = text.split_once(':').unwrap_or((text, "1"));
        let stride = stride.trim().parse().ok().filter(|&stride| stride > 0)?;
        let number = |text: &str, open: usize| match text.trim() {
            "" => Some(open),
            "last" if open > 0 => Some(open),
            digits => digits.parse().ok(),
        };
        let (first, last) = match (range.trim(), range.split_once("..")) {
            ("last", _) => return Some(FrameRange::Last),
            ("all", _) => (0, usize::MAX),
            (_, Some((first, last))) => (number(first, 0)?, number(last, usize::MAX)?),
            (one, None) => (one.parse().ok()?, one.parse().ok()?),
        };
        (first <= last).then_some(FrameRange::Every { first, last, stride })
    }
}

impl Kind for FrameChoice {
    type Value = FrameChoice;

    fn read(node: &Node, reader: &mut Reader) -> Option<FrameChoice> {
        let spelling = |node: &Node| node.text().map_or_else(|| node.describe(), str::to_owned);
        let items = node.items().unwrap_or(std::slice::from_ref(node));
        let text = items.iter().map(spelling).collect::<Vec<_>>().join(",");
        FrameChoice::parse(&text)
            .or_else(|| reader.mismatch_with(node, &Self::form(), Self::HINT.to_owned()))
    }

    fn form() -> Form {
        let one = || Form::Either(vec![Form::Text, Whole::<0, 1_000_000>::form()]);
        let many = Form::List(Box::new(one()), None);
        Form::Named("a choice of frames", Box::new(Form::Either(vec![one(), many])))
    }
}
