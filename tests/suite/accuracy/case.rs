//! A scene together with what is right for it, and how a set of them is judged.

use std::fmt;
use std::ops::{Deref, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;
use simkiln::{Fired, SceneFile, Severity};

use crate::harness::{Folder, States, Vec3};

/// A tolerance that is stated for a body of the size `stated`. A larger body gets the same share of
/// its size. A smaller one gets the same length, since a contact's give does not shrink with it.
pub fn grown(tolerance: f64, size: f64, stated: f64) -> f64 {
    tolerance * (size / stated).max(1.0)
}

/// The greatest value, or NaN if there is none or one is NaN, so that no check passes by default.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(|a, b| if a.is_nan() || a > b { a } else { b }).unwrap_or(f64::NAN)
}

/// One measured value, the right one, and what is allowed.
pub struct Reading {
    what: String,
    found: f64,
    right: f64,
    allowed: RangeInclusive<f64>,
}

impl Reading {
    pub fn error(&self) -> f64 {
        (self.found - self.right).abs()
    }

    fn verdict(&self) -> Result<String, String> {
        if self.allowed.contains(&self.found) {
            Ok(self.to_string())
        } else {
            Err(self.to_string())
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [found, right, least, most] =
            [self.found, self.right, *self.allowed.start(), *self.allowed.end()].map(|v| v as f32);
        write!(out, "{} is {found:?}; right is {right:?} ({least:?} to {most:?})", self.what)
    }
}

pub fn between(what: &str, found: f64, right: f64, allowed: RangeInclusive<f64>) -> Reading {
    Reading { what: what.to_owned(), found, right, allowed }
}

pub fn near(what: &str, found: f64, right: f64, distance: f64) -> Reading {
    between(what, found, right, right - distance..=right + distance)
}

pub fn within(what: &str, found: f64, right: f64, share: f64) -> Reading {
    near(what, found, right, share * right.abs())
}

/// For an error, which is 0 at best.
pub fn under(what: &str, found: f64, limit: f64) -> Reading {
    between(what, found, 0.0, f64::NEG_INFINITY..=limit)
}

pub fn near_vector(what: &str, found: Vec3, right: Vec3, distance: f64) -> Reading {
    let what =
        format!("the error of {what} ({:.5?} for {:.5?})", found.as_slice(), right.as_slice());
    under(&what, (found - right).norm(), distance)
}

/// A simulated case.
pub struct Run {
    states: States,
    quality: Value,
    events: Vec<Fired>,
}

impl Deref for Run {
    type Target = States;

    fn deref(&self) -> &States {
        &self.states
    }
}

impl Run {
    /// A figure of the quality verdict, with 1 for true. NaN if there is no such figure.
    pub fn quality(&self, key: &str) -> f64 {
        let value = &self.quality[key];
        value.as_f64().or(value.as_bool().map(f64::from)).unwrap_or(f64::NAN)
    }

    pub fn breaks(&self) -> f64 {
        self.events.iter().filter(|event| event.name == "break").count() as f64
    }

    pub fn time(&self, frame: usize) -> f64 {
        self.numbers("time")[frame]
    }

    pub fn end(&self) -> f64 {
        self.time(self.last)
    }

    /// The first frame at or after a time.
    pub fn frame_at(&self, time: f64) -> usize {
        self.numbers("time").partition_point(|&at| at < time).min(self.last)
    }

    /// The greatest that a value is in any frame.
    pub fn most(&self, value: impl Fn(usize) -> f64) -> f64 {
        greatest((0..=self.last).map(value))
    }

    pub fn least(&self, value: impl Fn(usize) -> f64) -> f64 {
        -self.most(|frame| -value(frame))
    }

    /// How far a body is from where it started.
    pub fn moved(&self, name: &str, frame: usize) -> Vec3 {
        self.position_at(name, frame) - self.position_at(name, 0)
    }

    pub fn spin_at(&self, name: &str, frame: usize) -> Vec3 {
        let index = self.names.iter().position(|known| known == name).expect("the body is named");
        self.points("rigid/angular_velocity", frame)[index]
    }
}

type Check = Box<dyn Fn(&Run) -> Vec<Reading>>;

pub struct Case {
    pub label: String,
    scene: String,
    files: Vec<(String, String)>,
    may_warn: bool,
    check: Check,
}

impl Case {
    pub fn new(
        label: impl Into<String>,
        scene: String,
        check: impl Fn(&Run) -> Vec<Reading> + 'static,
    ) -> Case {
        Case { label: label.into(), scene, files: vec![], may_warn: false, check: Box::new(check) }
    }

    /// Files beside the scene, each a name and its text.
    pub fn with_files(mut self, files: impl IntoIterator<Item = (String, String)>) -> Case {
        self.files.extend(files);
        self
    }

    /// For a scene that starts overlapping. Any other must give no warning.
    pub fn may_warn(self) -> Case {
        Case { may_warn: true, ..self }
    }

    /// The same case with more lines at the end of its scene.
    pub fn and(self, label: &str, lines: &str) -> Case {
        Case {
            label: format!("{}, {label}", self.label),
            scene: format!("{}\n{lines}\n", self.scene),
            ..self
        }
    }

    pub fn run(&self) -> Result<Run, String> {
        caught(|| {
            let folder = Folder::with_scene(&self.scene);
            self.files.iter().for_each(|(name, text)| folder.write(name, text));
            let clip = SceneFile::load(folder.path("scene.yaml"), &[])
                .and_then(|scene| scene.variant(0)?.simulate())
                .map_err(|error| error.to_string())?;
            if !self.may_warn && clip.warnings().count(Severity::Warning) > 0 {
                return Err(clip.warnings().to_string());
            }
            let quality = serde_json::to_value(clip.quality()).unwrap();
            Ok(Run { states: States::of(&clip), quality, events: clip.events() })
        })
    }

    pub fn readings(&self) -> Result<Vec<Reading>, String> {
        let run = self.run()?;
        caught(|| Ok((self.check)(&run)))
    }
}

/// Makes a panic one miss, so that the other cases still run.
fn caught<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Err(format!("a panic: {}", text.or(payload.downcast_ref().copied()).unwrap_or("")))
    })
}

/// Fails with every miss, once all the labelled results are in.
#[track_caller]
pub fn assert_readings(results: impl IntoIterator<Item = (String, Result<Vec<Reading>, String>)>) {
    let prints = std::env::var_os("SIMKILN_READINGS").is_some();
    let (mut count, mut misses) = (0, Vec::new());
    for (label, result) in results {
        let verdicts = match result {
            Ok(readings) if readings.is_empty() => vec![Err("nothing was measured".to_owned())],
            Ok(readings) => readings.iter().map(Reading::verdict).collect(),
            Err(message) => vec![Err(message)],
        };
        count += verdicts.len();
        for verdict in verdicts {
            match verdict {
                Ok(text) if prints => println!("ok    {label}: {text}"),
                Ok(_) => {}
                Err(text) => misses.push(format!("MISS  {label}: {text}")),
            }
        }
    }
    assert!(count > 0, "there are no cases");
    assert!(misses.is_empty(), "{} of {count} miss:\n{}", misses.len(), misses.join("\n"));
}

#[track_caller]
pub fn assert_cases(cases: impl IntoIterator<Item = Case>) {
    assert_readings(cases.into_iter().map(|case| (case.label.clone(), case.readings())));
}

/// That the bodies of `reference` have the same bits in `other`, at each of the other's frames.
pub fn same_bits(reference: &Run, other: &Run) -> Vec<Reading> {
    let bits = |run: &Run, name: &str, frame| {
        let vectors =
            [run.position_at(name, frame), run.velocity_at(name, frame), run.spin_at(name, frame)];
        let rotation = run.rotation_at(name, frame).coords;
        vectors.iter().flatten().chain(&rotation).map(|part| part.to_bits()).collect::<Vec<_>>()
    };
    let (mut unlike, mut farthest) = (0.0, 0.0_f64);
    for frame in 0..=other.last {
        let same = frame * reference.last / other.last;
        for name in &reference.names {
            unlike += f64::from(bits(reference, name, same) != bits(other, name, frame));
            let apart = reference.position_at(name, same) - other.position_at(name, frame);
            farthest = farthest.max(apart.norm());
        }
    }
    vec![under(&format!("the number of unlike states (up to {farthest:e} m apart)"), unlike, 0.0)]
}
