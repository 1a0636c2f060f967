//! The released signatures and trait impls. The compiler checks these, and the other files call them.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use simkiln::*;

type Said<T> = Result<T, Diagnostics>;
type Baked<T> = Result<T, BakeError>;
type Listener<'a> = &'a (dyn Fn(Progress) + Sync);
type ViewListener<'a> = &'a dyn Fn(ViewEvent);
type Companions<'a> = Vec<(String, Cow<'a, [u8]>)>;
type Running = Simulation<'static>;

const _: fn(&SceneFile, &Options, Listener) -> Baked<Summary> = bake;
const _: fn(&SceneFile, &Options) -> Checked = check;
const _: fn(&Path) -> Baked<u64> = index;
const _: fn(&SceneFile, &Path, &Options, &PreviewOptions, Listener) -> Baked<Previewed> = preview;
const _: fn(Option<&str>) -> Said<String> = explain;
const _: [fn() -> String; 2] = [json_schema, reference];
const _: fn(&Path, &ViewOptions, ViewListener) -> Said<()> = view;

const _: fn(PathBuf, &[String]) -> Said<SceneFile> = SceneFile::load;
const _: fn(&'static str, &str, &[String]) -> Said<SceneFile> = SceneFile::from_text;
const _: fn(SceneFile, u64) -> SceneFile = SceneFile::with_max_memory;
const _: fn(&SceneFile, u64) -> Said<Variant<'_>> = SceneFile::variant;
const _: fn(&SceneFile, u64) -> Said<ResolvedScene> = SceneFile::resolve;
const _: fn(&SceneFile, u64) -> Said<Clip> = SceneFile::simulate;

const _: [fn(&ResolvedScene) -> String; 2] = [ResolvedScene::to_yaml, ResolvedScene::to_json];
const _: fn(&ResolvedScene) -> &Diagnostics = ResolvedScene::warnings;

const _: fn(&Variant<'static>) -> Diagnostics = Variant::warnings;
const _: fn(Variant<'static>) -> Said<Clip> = Variant::simulate;
const _: for<'a> fn(&'a Variant<'static>) -> Said<Simulation<'a>> = Variant::start;

const _: fn(&Clip) -> &Quality = Clip::quality;
const _: fn(&Clip) -> u64 = Clip::tries;
const _: fn(&Clip) -> Map<String, Value> = Clip::draws;
const _: fn(&Clip) -> &Diagnostics = Clip::warnings;
const _: fn(&Clip) -> Vec<Array<'_>> = Clip::arrays;
const _: fn(&Clip) -> Vec<Fired> = Clip::events;
const _: fn(&Clip, Format) -> io::Result<Companions<'_>> = Clip::companions;
const _: fn(&Clip, Format, File) -> io::Result<()> = Clip::write;
// The writer need not be `Send` or `'static`.
const _: fn(&Clip, &mut dyn Seekable) -> io::Result<()> = |clip, out| clip.write(Format::Glb, out);
trait Seekable: io::Write + io::Seek {}

const _: for<'a> fn(&'a Array<'static>) -> &'a str = Array::name;
const _: for<'a> fn(&'a Array<'static>) -> &'a [usize] = Array::shape;
const _: fn(&Array<'static>) -> io::Result<Vec<f64>> = Array::numbers;
const _: for<'a> fn(&'a Array<'static>) -> Vec<&'a str> = Array::texts;

const _: fn(&Running) -> f64 = Simulation::time;
const _: fn(&mut Running) -> Said<()> = Simulation::step;
const _: fn(&Running, &str) -> Said<[f64; 3]> = Simulation::position;
const _: fn(&mut Running, &str, usize) -> Said<()> = Simulation::pin_particle;
const _: fn(&mut Running, &str, usize) -> Said<()> = Simulation::unpin_particle;
const _: fn(&Running, &str) -> Said<[f64; 3]> = Simulation::softbody_center;
const _: fn(&Running, &str) -> Said<usize> = Simulation::softbody_particles;
const _: fn(&Running, &str, usize) -> Said<[f64; 3]> = Simulation::softbody_position;
const _: fn(&Running, &str) -> Said<f64> = Simulation::softbody_volume;
const _: fn(&Running, &str) -> Said<f64> = Simulation::softbody_rest_volume;
const _: fn(&Running, &str) -> bool = Simulation::has_softbody;
const _: fn(&mut Running, &str) -> Said<()> = Simulation::remove_softbody;
const _: fn(&Running, &str) -> Said<String> = Simulation::get_softbody;
const _: fn(&mut Running, &str, &str) -> Said<()> = Simulation::set_softbody;
const _: fn(&mut Running, &str, &str) -> Said<()> = Simulation::patch_softbody;

const _: fn(String, &'static str) -> Diagnostics = Diagnostics::error;
const _: fn(&Diagnostics) -> &[Message] = Diagnostics::messages;
const _: fn(&Diagnostics, Severity) -> usize = Diagnostics::count;
const _: fn(Diagnostics) -> Diagnostics = Diagnostics::strictly;
const _: fn(&mut Diagnostics, Diagnostics) = Diagnostics::extend;
const _: fn(&Message, bool) -> String = Message::render;
const _: fn(&BakeError) -> &Diagnostics = BakeError::diagnostics;

const _: &[Format] = Format::ALL;
const _: [fn(Format) -> &'static str; 2] = [Format::name, Format::file_name];
const _: fn(Format) -> bool = Format::needs_camera;

/// Fails to compile unless each type has all the traits.
macro_rules! implement {
    ([$($bounds:tt)+]: $($type:ty),+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$type>();)+
        };
    };
}

implement!([Send + Sync + Unpin]: SceneFile, Variant, Clip, Array, Progress);
implement!([Debug]: SceneFile, Progress);
implement!([Clone + Debug]: Array);
implement!([Clone + Debug + Send + Sync + Unpin + 'static]:
    BakeError, Checked, Diagnostics, Fired, Format, Listed, Location, Message, Options, Overview,
    PreviewOptions, Previewed, Quality, ResolvedScene, Severity, Shard, Summary, Variants,
    ViewEvent, ViewOptions, Worst);
implement!([Default]: Diagnostics, Options, PreviewOptions, Quality, Summary, Variants, ViewOptions);
implement!([Copy]: Worst);
implement!([Copy + Eq]: Shard, Variants);
implement!([Copy + Ord + Display]: Format);
implement!([Copy + Ord + Hash]: Severity);
implement!([FromStr<Err = String>]: Format, Shard);
implement!([Error]: BakeError, Diagnostics);
implement!([PartialEq + DeserializeOwned]: Fired, Quality);
implement!([Serialize]:
    Diagnostics, Fired, Listed, Location, Message, Overview, Previewed, Quality, Severity, Summary,
    Worst);
