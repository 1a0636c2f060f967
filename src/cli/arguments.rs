//! The command line. Doc comments here are the help text.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use simkiln::{Diagnostics, Format, Options, SceneFile, Shard, VariantList, Variants};

/// Bakes randomized physics scenes to animated glTF, USD, arrays and labelled images.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 a variant or a write failed or a file is damaged, 2 bad input, 130 stopped."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Show no progress, notes or summary
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Give results, diagnostics and summaries as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// With --json, also print the fraction completed on standard error, as in {"progress":0.42}
    #[arg(long, global = true, requires = "json")]
    pub progress: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate a scene and write the result
    Bake(Bake),
    /// Report every mistake without simulating, list the bodies, and estimate the cost
    Check(Batch),
    /// Simulate at the scene's accuracy and at a finer one, and report how long the two runs agree for each body
    Converge(Converge),
    /// Render a scene as an animated GIF, or as a contact sheet of frames or variants
    Preview(Preview),
    /// Play a scene, a baked folder or a GLB in the browser, and bake again on each save
    View(super::view::View),
    /// Print one variant with every macro and random draw replaced by its value
    Resolve(Resolve),
    /// Rebuild an output folder's manifest.jsonl from its variants
    Index {
        /// A folder that `bake` wrote
        folder: PathBuf,
    },
    /// Check every file of an output folder against its hash, and name what is damaged or missing
    Verify {
        /// A folder that `bake` wrote, or one variant's folder
        folder: PathBuf,
    },
    /// Write an output folder's variants as WebDataset tars
    Pack(Pack),
    /// Write one HTML page of an output folder's random values, outcomes, failures and thumbnails
    Stats(Stats),
    /// Print a starter scene
    Init(Init),
    /// Print the JSON Schema that editors use to complete and check scenes
    Schema,
    /// Describe a key of the scene language, or list the topics
    Explain {
        /// A key such as `mass`, a keyword such as `cube`, or both as in `softbody/mass`
        key: Option<String>,
        /// Print the whole reference as Markdown
        #[arg(long, conflicts_with = "key")]
        markdown: bool,
    },
    /// Print a shell completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Scene {
    /// The scene: YAML, JSON, a USD stage or a glTF file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// Replace the scene's seed
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Replace a value, as in box/mass=2 or gravity=1.62. VALUE is YAML. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// The most memory that one variant may take, as in 500M or 32G [default: 8G]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<u64>,
    /// Treat warnings as errors
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct VariantSelection {
    /// Take variants 0 to N-1
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    variants: Option<u64>,
    /// Take only the variants with these indices, as in 3 or 3,7,10..20. A range includes both ends
    #[arg(long, value_name = "LIST", conflicts_with = "variants")]
    variant: Option<VariantList>,
}

#[derive(Args)]
pub struct Batch {
    #[command(flatten)]
    pub scene: Scene,
    #[command(flatten)]
    variants: VariantSelection,
    /// Take only the variants whose index modulo N is K
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Replace the scene's outputs: glb, gltf, npz, parquet, usda, usdc, usdz, usd-layer, abc, vat, captions, and from
    /// each camera rgb, exr, mp4, depth, normal, instance, semantic, amodal, flow, backward_flow, object_coordinates,
    /// tracks, forces, boxes, coco, kitti, calib, bop, yolo, kubric
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    format: Option<Vec<Format>>,
    /// Which frames get images, as in last, 10..20 or 0..:5 [default: all; for an IRO file, the last]
    #[arg(long, value_name = "SPEC")]
    frames: Option<String>,
    /// How many threads [default: all cores, or fewer if memory is short]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Bake {
    #[command(flatten)]
    pub batch: Batch,
    /// A folder, or one file ending in .glb, .gltf, .npz, .parquet, .usda, .usdc, .usdz or .abc [default: the scene's
    /// output_path, else out/<scene name>]
    #[arg(long, short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Replace variants that were baked from another scene or with other options
    #[arg(long)]
    pub overwrite: bool,
    /// Take only the baked variants whose manifest row satisfies this condition, as in
    /// "outcomes/hit and split == 'test'"
    #[arg(long = "where", value_name = "CONDITION")]
    pub condition: Option<String>,
}

#[derive(Args)]
pub struct Pack {
    /// A folder that `bake` wrote
    pub folder: PathBuf,
    /// The folder for the tars
    #[arg(long, short, value_name = "SHARDS")]
    pub output: PathBuf,
    /// How many consecutive variant indices each shard covers [default: 1000]
    #[arg(long, value_name = "N")]
    pub per_shard: Option<NonZeroU64>,
    /// Replace the shards that an earlier `pack` left in the folder
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(Args)]
pub struct Stats {
    /// A folder that `bake` wrote
    pub folder: PathBuf,
    /// The HTML file to write [default: stats.html in the folder]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How many variants get a thumbnail. A variant with no pictures is simulated again to make one [default: 24]
    #[arg(long, value_name = "N")]
    pub thumbnails: Option<usize>,
}

#[derive(Args)]
pub struct Converge {
    #[command(flatten)]
    pub scene: Scene,
    #[command(flatten)]
    pub variants: VariantSelection,
    /// How far a body's points may differ between the two runs and still agree, in scene units [default: 1 cm]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
    /// How many threads [default: all cores, or fewer if memory is short]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Preview {
    #[command(flatten)]
    pub scene: Scene,
    /// A .gif of one variant, or a .png contact sheet of its frames. With --variants, the sheet has one frame of
    /// each variant
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub variants: VariantSelection,
    /// Which frames, as in last, 10..20 or 0..:5 [default: all in a GIF, twelve on a sheet, or the last frame of
    /// each variant on a sheet of variants]
    #[arg(long, value_name = "SPEC")]
    pub frames: Option<String>,
    /// The size of a frame in pixels [default: 640 wide in a GIF and 400 on a sheet, at the camera's aspect ratio]
    #[arg(long, value_name = "W[xH]", value_parser = size)]
    pub size: Option<(NonZeroUsize, Option<NonZeroUsize>)>,
    /// Which camera [default: the scene's first, or one that frames the action]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// The render quality [default: the scene's render/quality]
    #[arg(long, value_parser = ["draft", "normal", "high", "best"])]
    pub quality: Option<String>,
    /// How many tiles a sheet has in a row
    #[arg(long, value_name = "N")]
    pub columns: Option<NonZeroUsize>,
    /// How many threads [default: all cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|prefix| *prefix == unit);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(count, power)| count * 1024f64.powi(power as i32));
    bytes
        .filter(|bytes| *bytes >= 1e6)
        .map(|bytes| bytes as u64)
        .ok_or("write a size with its unit, as in 500M or 32G")
}

fn size(text: &str) -> Result<(NonZeroUsize, Option<NonZeroUsize>), &'static str> {
    let side = |text: &str| {
        text.trim().parse().map_err(|_| "write pixels from 1 up, as in 480 or 640x360")
    };
    match text.split_once(['x', 'X']) {
        Some((width, height)) => Ok((side(width)?, Some(side(height)?))),
        None => Ok((side(text)?, None)),
    }
}

#[derive(Args)]
pub struct Resolve {
    #[command(flatten)]
    pub scene: Scene,
    /// The index of the variant
    #[arg(long, value_name = "I", default_value_t = 0)]
    pub variant: u64,
}

#[derive(Args)]
pub struct Init {
    /// Which scene to start from
    #[arg(value_enum, default_value_t)]
    pub template: super::init::Template,
    /// Write the scene to this file, which must not exist yet
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Scene {
    pub fn load(&self) -> Result<SceneFile, Diagnostics> {
        self.load_with("", None)
    }

    /// With one more key replaced, if a flag gave `text` for it.
    pub fn load_with(&self, path: &str, text: Option<&str>) -> Result<SceneFile, Diagnostics> {
        let flagged = text.map(|text| format!("{path}={}", serde_json::json!(text)));
        let overrides: Vec<String> = self.overrides().into_iter().chain(flagged).collect();
        let file = SceneFile::load(&self.path, &overrides)?;
        Ok(self.max_memory.into_iter().fold(file, SceneFile::with_max_memory))
    }

    pub fn overrides(&self) -> Vec<String> {
        self.set.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }
}

impl VariantSelection {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        let single = self.variant.as_ref().and_then(VariantList::single);
        options.variants =
            single.map(Variants::Only).or(self.variants.map(Variants::First)).unwrap_or_default();
        options.list = self.variant.clone().filter(|_| single.is_none());
        options
    }
}

impl Batch {
    pub fn load(&self) -> Result<SceneFile, Diagnostics> {
        self.scene.load_with("render/frames", self.frames.as_deref())
    }

    pub fn options(&self) -> Options {
        let mut options = self.variants.options();
        options.shard = self.shard;
        options.formats = self.format.clone();
        options.jobs = self.jobs;
        options.strict = self.scene.strict;
        options
    }
}
