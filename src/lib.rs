//! Bakes randomized physics scenes to animated glTF, USD, arrays and labelled images, offline and repeatably.
//!
//! A [`SceneFile`] is loaded once. Each of its [`Variant`]s is simulated to a [`Clip`], which can
//! be read as arrays or written in a [`Format`]. [`bake`] does that for many variants at once,
//! as the `simkiln` command does.
//!
//! ```
//! use simkiln::{Format, SceneFile};
//!
//! let text = "
//! simulation_time: 1
//! ball: {type: geometry, subtype: sphere, physics: rigidbody}
//! ";
//! let scene = SceneFile::from_text("drop.yaml", text, &["gravity=1.62".to_owned()])?;
//! let clip = scene.variant(0)?.simulate()?;
//!
//! let arrays = clip.arrays();
//! let positions = arrays.iter().find(|array| array.name() == "rigid/position").unwrap();
//! assert_eq!(positions.shape(), [31, 1, 3]);
//! assert!((positions.numbers()?[30 * 3 + 2] + 1.62 / 2.0).abs() < 0.005);
//!
//! let mut glb = std::io::Cursor::new(Vec::new());
//! clip.write(Format::Glb, &mut glb)?;
//! assert!(glb.get_ref().starts_with(b"glTF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// In the order of `docs/architecture.md`: a module imports only from groups above its own.
mod diag;
mod material;
mod math;
mod memory;
mod paths;
mod random;

mod dialect;
mod format;
mod optics;
mod simd;
mod threads;

mod expr;
mod mesh;
mod yaml;

mod asset;
mod property;
mod template;

mod resolve;
mod scene;

mod model;
mod recording;
mod schema;

mod animated;
mod sim;

mod postprocess;
mod render;

mod export;

mod pipeline;

mod batch;

mod view;

// The Python package also holds the command, which names this crate as the binary does.
#[cfg(feature = "python")]
extern crate self as simkiln;
#[cfg(feature = "python")]
#[allow(
    unreachable_patterns,
    clippy::field_reassign_with_default,
    reason = "the binary sees the library's enums and structs as open"
)]
mod cli;
#[cfg(feature = "python")]
mod python;

pub use animated::Array;
pub use batch::{
    Agreement, BakeError, Checked, Comparison, Convergence, Damage, Options, PackOptions, Packed,
    PreviewOptions, Previewed, Progress, Shard, Statistics, StatsOptions, Summary, VariantList,
    Variants, Verified, Worst, bake, check, converge, index, pack, preview, stats, verify,
};
pub use diag::{Diagnostics, Location, Message, Severity};
pub use format::Format;
pub use model::{PHYSICS_VERSION, Solver};
pub use pipeline::{
    BodyState, Clip, Contact, Listed, Overview, ResolvedScene, SceneFile, Simulation, Variant,
};
pub use recording::{Fired, Outcome, Quality};
pub use scene::Accuracy;
pub use schema::{explain, json_schema, reference};
// For the command alone. These may change in any release.
#[doc(hidden)]
pub use batch::index_with_warnings;
#[doc(hidden)]
pub use view::{ViewEvent, ViewOptions, view};
