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
    /// How cameras make their images.
    pub struct Render {
        /// Which frames get images: `all`, `last`, a number, a range such as `10..20` with both
        /// ends included, a stride such as `0..:5`, or several of these with commas between.
        frames: Located<FrameChoice> = "all", iro "last";
        /// A preset for `samples`, `bounces` and `denoise`. Labels are the same at each.
        quality: RenderQuality = "normal";
        /// How many paths each pixel gets. Four times as many halve the noise, or better. By default 2,
        /// 16, 64 or 256, by `quality`.
        #[since = 2]
        samples: Option<Whole<1, 65_536>>;
        /// How many times light may bounce between surfaces. At 0 each is lit by the lights alone.
        /// Passing into or out of glass does not count. By default 2, 4, 8 or 16, by `quality`.
        #[since = 2]
        bounces: Option<Whole<0, 1024>>;
        /// Whether the noise that is left is filtered out. By default it is, at every `quality`.
        #[since = 2]
        denoise: Option<Flag>;
        /// Whether solid glass bends the light that falls on other things. Without, that light goes straight
        /// through, so a lamp in a globe or the sun behind a thick pane gives no noise.
        #[since = 2]
        caustics: Flag = true;
        /// How `rgb` shows bright light. `none` cuts it off at 1, `soft` eases what is above 0.8
        /// towards white, and `filmic` is the ACES curve.
        #[since = 2]
        tone_map: ToneMap = "soft";
        /// Brightens `rgb` by this many stops.
        exposure: Stops = 0;
        /// What is seen where there is nothing. By default the dome lights, or black with none.
        background: Option<Color>;
        /// How many surface points `tracks` follows.
        track_points: Whole<1, 1_000_000> = 256;
        /// Whether `tracks` also follows points of what is not tracked, such as the floor.
        #[since = 2]
        track_background: Flag = false;
        /// Shares the points of `tracks` by how much of the image each thing fills, in place of evenly.
        #[since = 2]
        track_by_area: Flag = false;
    }
}

properties! {
    /// Which things are labelled, and under what names.
    pub struct Labelling {
        /// Every label, in the order of their class ids from 1. Without it, an id is made from
        /// the label's spelling, and among hundreds of labels two may clash.
        classes: Option<Located<Vec<Text>>>;
        /// A thing with more than this share of itself hidden gets no box.
        occlusion_threshold: Fraction = 1;
        /// A thing whose 2D box covers less than this share of the image gets no box. In an
        /// IRO file it is a percentage.
        min_area_threshold: AreaShare = 0;
        /// A thing whose 2D box covers more than this share of the image gets no box. In an
        /// IRO file it is a percentage.
        max_area_threshold: Located<AreaShare> = 1, iro 100;
        /// Leaves out the images of a frame in which no tracked thing gets a box.
        skip_frames_with_no_visible_tracked_mutables: Flag = false;
        /// Names a frame's image files, in place of its number. `$[camera]` is the camera's name.
        /// When several frames get images, the number follows it.
        output_name: Option<Text>;
        /// IRO's choice of images and labels, which are written besides `outputs`: `images`,
        /// `labels`, `3d_labels`, `segmentation`, `instance_id_segmentation`, `depth`, `normal`,
        /// `usd` and `descriptions`. In an IRO file one that is not written is on, except for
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
