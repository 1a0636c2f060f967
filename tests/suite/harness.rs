//! Ways to run a scene that is written inside a test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use simkiln::{Clip, SceneFile};

pub type Vec3 = Vector3<f64>;

pub const FLOOR: &str = "floor: {type: geometry, subtype: plane, physics: collision, size: 100}";

/// One line of a scene: a rigid body at a place.
pub fn body(name: &str, at: [f64; 3], keys: &str) -> String {
    format!(
        "{name}: {{type: geometry, physics: rigidbody, transform_operators: [translate: {at:?}], {keys}}}\n"
    )
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Lets a scene be indented like the test around it.
pub fn dedent(text: &str) -> String {
    let lines = || text.lines().skip_while(|line| line.trim().is_empty());
    let indent = lines().next().map_or(0, |line| line.len() - line.trim_start_matches(' ').len());
    lines()
        .map(|line| line.strip_prefix(&" ".repeat(indent)).unwrap_or(line).to_owned() + "\n")
        .collect()
}

/// The scene under IRO's root key.
pub fn iro(text: &str) -> String {
    let entries: String = dedent(text).lines().map(|line| format!("  {line}\n")).collect();
    format!("isaacsim.replicator.object:\n{entries}")
}

pub fn load(text: &str) -> SceneFile {
    SceneFile::from_text("scene.yaml", &dedent(text), &[]).unwrap_or_else(|error| panic!("{error}"))
}

pub fn resolve_variant(scene: &SceneFile, index: u64) -> Value {
    let resolved = scene.resolve(index).unwrap_or_else(|error| panic!("{error}"));
    serde_json::from_str(&resolved.to_json()).unwrap()
}

pub fn resolve(text: &str) -> Value {
    resolve_variant(&load(text), 0)
}

pub fn clip_of(scene: &SceneFile, index: u64) -> Clip {
    scene
        .variant(index)
        .and_then(|variant| variant.simulate())
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Simulates a scene that must give no warning.
pub fn simulate(text: &str) -> States {
    let clip = clip_of(&load(text), 0);
    assert_eq!(clip.warnings().count(simkiln::Severity::Warning), 0, "{}", clip.warnings());
    States::of(&clip)
}

pub fn simulate_warned(text: &str) -> States {
    States::of(&clip_of(&load(text), 0))
}

pub fn vector(value: &Value) -> Vec3 {
    Vec3::from_fn(|axis, _| value[axis].as_f64().unwrap())
}

#[track_caller]
pub fn assert_within(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{found} is not within {share} of {expected}"
    );
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f64; 3], distance: f64) {
    assert!(
        (found - Vec3::from(expected)).norm() <= distance,
        "{found:?} is not near {expected:?}"
    );
}

/// A clip's arrays.
pub struct States {
    pub names: Vec<String>,
    pub arrays: BTreeMap<String, (Vec<usize>, Vec<f64>)>,
    pub last: usize,
}

impl States {
    pub fn of(clip: &Clip) -> States {
        let all = clip.arrays();
        let names = all.iter().find(|array| array.name() == "rigid/names").unwrap().texts();
        let arrays: BTreeMap<_, _> = all
            .iter()
            .map(|a| (a.name().to_owned(), (a.shape().to_vec(), a.numbers().unwrap())))
            .collect();
        let last = arrays["time"].1.len() - 1;
        States { names: names.into_iter().map(str::to_owned).collect(), arrays, last }
    }

    pub fn numbers(&self, key: &str) -> &[f64] {
        &self.arrays.get(key).unwrap_or_else(|| panic!("no {key} in {:?}", self.arrays.keys())).1
    }

    /// One frame of an array whose last axis is a vector.
    pub fn points(&self, key: &str, frame: usize) -> Vec<Vec3> {
        let all = self.numbers(key);
        let each = all.len() / (self.last + 1);
        all[frame * each..][..each].chunks(3).map(Vec3::from_column_slice).collect()
    }

    /// The rows of an array of indices.
    pub fn elements<const N: usize>(&self, key: &str) -> impl Iterator<Item = [usize; N]> {
        self.numbers(key).as_chunks().0.iter().map(|row| row.map(|index| index as usize))
    }

    /// The sides of a soft body's triangles, or the lengths of a rope.
    pub fn edges(&self, name: &str) -> Vec<[usize; 2]> {
        let sides = self
            .elements(&format!("soft/{name}/triangles"))
            .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]])
            .collect::<Vec<_>>();
        if sides.is_empty() {
            self.elements(&format!("soft/{name}/segments")).collect()
        } else {
            sides
        }
    }

    /// The most that any of those edges grows, as a share of its length in frame 0.
    pub fn stretch(&self, name: &str) -> f64 {
        let (key, edges) = (format!("soft/{name}/position"), self.edges(name));
        let lengths = |frame| {
            let points = self.points(&key, frame);
            edges.iter().map(move |&[a, b]| (points[a] - points[b]).norm())
        };
        let shares = (0..=self.last)
            .flat_map(|frame| lengths(frame).zip(lengths(0)).map(|(now, rest)| now / rest));
        shares.fold(1.0, f64::max) - 1.0
    }

    /// For each particle of a soft body's surface, the least particle of the piece that it ends in.
    pub fn pieces(&self, name: &str) -> BTreeMap<usize, usize> {
        let edges = self.edges(name);
        let mut least: BTreeMap<usize, usize> =
            edges.iter().flatten().map(|&at| (at, at)).collect();
        while edges.iter().any(|[a, b]| least[a] != least[b]) {
            for [a, b] in &edges {
                let joined = least[a].min(least[b]);
                least.extend([(*a, joined), (*b, joined)]);
            }
        }
        least
    }

    fn index(&self, name: &str) -> usize {
        self.names.iter().position(|known| known == name).unwrap_or_else(|| panic!("no {name}"))
    }

    pub fn mass(&self, name: &str) -> f64 {
        self.numbers("rigid/mass")[self.index(name)]
    }

    pub fn position_at(&self, name: &str, frame: usize) -> Vec3 {
        self.points("rigid/position", frame)[self.index(name)]
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.position_at(name, self.last)
    }

    pub fn velocity_at(&self, name: &str, frame: usize) -> Vec3 {
        self.points("rigid/velocity", frame)[self.index(name)]
    }

    pub fn velocity(&self, name: &str) -> Vec3 {
        self.velocity_at(name, self.last)
    }

    pub fn spin(&self, name: &str) -> Vec3 {
        self.points("rigid/angular_velocity", self.last)[self.index(name)]
    }

    pub fn rotation_at(&self, name: &str, frame: usize) -> UnitQuaternion<f64> {
        let q =
            &self.numbers("rigid/orientation")[4 * (frame * self.names.len() + self.index(name))..];
        UnitQuaternion::new_normalize(Quaternion::new(q[0], q[1], q[2], q[3]))
    }

    /// The whole turn through the clip, as axis times angle, with full turns counted.
    pub fn turn(&self, name: &str) -> Vec3 {
        let step = |f| (self.rotation_at(name, f + 1) / self.rotation_at(name, f)).scaled_axis();
        (0..self.last).map(step).sum()
    }
}

/// A temporary folder to run the command in.
pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn with_scene(text: &str) -> Folder {
        let folder = Folder::new();
        folder.write("scene.yaml", dedent(text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The reports of the variants in an output folder, from its manifest.
    pub fn reports(&self, output: &str) -> Vec<Value> {
        let manifest = self.read(&format!("{output}/manifest.jsonl"));
        serde_json::Deserializer::from_slice(&manifest).into_iter().map(Result::unwrap).collect()
    }

    /// One array of an NPZ file, through a reader that is not ours.
    pub fn array<T: npyz::Deserialize>(&self, name: &str, key: &str) -> Vec<T> {
        let mut archive = zip::ZipArchive::new(std::io::Cursor::new(self.read(name))).unwrap();
        npyz::NpyFile::new(archive.by_name(&format!("{key}.npy")).unwrap())
            .unwrap()
            .into_vec()
            .unwrap()
    }

    pub fn clip(&self) -> Clip {
        clip_of(
            &SceneFile::load(self.path("scene.yaml"), &[])
                .unwrap_or_else(|error| panic!("{error}")),
            0,
        )
    }

    /// Simulates its `scene.yaml`, which must give no warning.
    pub fn simulate(&self) -> States {
        let clip = self.clip();
        assert_eq!(clip.warnings().count(simkiln::Severity::Warning), 0, "{}", clip.warnings());
        States::of(&clip)
    }

    /// Every file below `name`, by its path from there.
    pub fn files(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let top = self.path(name);
        let files =
            walkdir::WalkDir::new(&top).into_iter().flatten().filter(|e| e.file_type().is_file());
        let named =
            |path: &Path| path.strip_prefix(&top).unwrap().to_string_lossy().replace('\\', "/");
        files.map(|file| (named(file.path()), std::fs::read(file.path()).unwrap())).collect()
    }

    /// Runs `simkiln` with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with(arguments, None)
    }

    pub fn run_with(&self, arguments: &str, variable: Option<(&str, &str)>) -> Outcome {
        self.run_words(&Vec::from_iter(arguments.split(' ')), variable)
    }

    pub fn run_words(&self, words: &[&str], variable: Option<(&str, &str)>) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simkiln"));
        command.envs(variable);
        command.args(words).current_dir(self.0.path()).env("NO_COLOR", "1");
        command.env("SIMKILN_CACHE", self.path("cache"));
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().expect("it was not killed"), out, err }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, 0, "{}", outcome.err);
        outcome
    }

    #[track_caller]
    pub fn resolve(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("resolve --json {arguments}")).out).unwrap()
    }
}
