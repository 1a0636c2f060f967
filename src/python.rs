//! The native half of the Python package. It gives NumPy arrays, and JSON that `python/` unpacks.

mod arrays;
mod stepping;

use std::ffi::OsString;
use std::io::{self, Cursor};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyException, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde_json::json;
use simkiln::{BakeError, Clip, Diagnostics, Format, Options, Progress, SceneFile, Variants};

use crate::memory::STACK_BYTES;
use arrays::OwnedArray;

pyo3::create_exception!(
    simkiln,
    SceneError,
    PyException,
    "A mistake in a scene, or a variant that failed."
);

fn raised(diagnostics: Diagnostics) -> PyErr {
    SceneError::new_err(diagnostics.to_string())
}

fn raised_by_bake(error: BakeError) -> PyErr {
    match error {
        BakeError::Input(diagnostics) => raised(diagnostics),
        other => PyOSError::new_err(other.to_string()),
    }
}

/// Does `work` on a thread of its own with the interpreter free, and calls `interrupt` on Ctrl-C.
fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> T + Send,
    interrupt: impl Fn() + Sync,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || _ = sender.send(work()))?;
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(result) => return Ok(result),
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt())?
                    }
                    Err(_) => {
                        return Err(SceneError::new_err(crate::diag::PANICKED));
                    }
                }
            }
        })
    })
}

#[pyclass(frozen)]
struct Loaded(Arc<SceneFile>);

#[pymethods]
impl Loaded {
    /// `text` stands in for the file at `path`.
    #[new]
    #[pyo3(signature = (path, overrides, max_memory, text=None))]
    fn new(
        py: Python,
        path: PathBuf,
        overrides: Vec<String>,
        max_memory: Option<u64>,
        text: Option<String>,
    ) -> PyResult<Loaded> {
        let load = || match &text {
            Some(text) => SceneFile::from_text(&path, text, &overrides),
            None => SceneFile::load(&path, &overrides),
        };
        let file = detached(py, load, || ())?.map_err(raised)?;
        Ok(Loaded(Arc::new(max_memory.into_iter().fold(file, SceneFile::with_max_memory))))
    }

    /// A variant's arrays by name, with those of the camera's `layers`, and its report as JSON.
    #[pyo3(signature = (variant, twin=None, layers=Vec::new(), camera=None))]
    fn simulate_arrays<'py>(
        &self,
        py: Python<'py>,
        variant: u64,
        twin: Option<String>,
        layers: Vec<String>,
        camera: Option<String>,
    ) -> PyResult<(Bound<'py, PyDict>, String)> {
        let layers = formats(&layers)?;
        let copy = |clip: &Clip, stop: &AtomicBool| {
            let rendered = if layers.is_empty() {
                Vec::new()
            } else {
                clip.render(camera.as_deref(), &layers, stop).map_err(raised)?
            };
            Ok(clip
                .arrays()
                .into_iter()
                .chain(rendered)
                .map(OwnedArray::of)
                .collect::<io::Result<Vec<_>>>()?)
        };
        let (arrays, report) = self.run(py, variant, twin.as_deref(), copy)?;
        let by_name = PyDict::new(py);
        for array in arrays {
            by_name.set_item(array.name, array.items.into_numpy(py, &array.shape)?)?;
        }
        Ok((by_name, report))
    }

    /// A variant's `states.npz`, and its report as JSON.
    fn simulate<'py>(
        &self,
        py: Python<'py>,
        variant: u64,
    ) -> PyResult<(Bound<'py, PyBytes>, String)> {
        let write = |clip: &Clip, _: &AtomicBool| {
            let mut npz = Cursor::new(Vec::new());
            clip.write(Format::Npz, &mut npz)?;
            Ok(npz.into_inner())
        };
        let (npz, report) = self.run(py, variant, None, write)?;
        Ok((PyBytes::new(py, &npz), report))
    }

    /// With its warnings as JSON.
    fn start(&self, py: Python, variant: u64) -> PyResult<(stepping::Running, String)> {
        stepping::Running::start(py, self.0.clone(), variant)
    }

    /// How many variants the scene asks for.
    fn count(&self, py: Python) -> PyResult<u64> {
        let checked = detached(py, || simkiln::check(&self.0, &Options::default()), || ())?;
        checked
            .overview
            .map(|overview| overview.variants)
            .ok_or_else(|| raised(checked.diagnostics))
    }

    fn bake(&self, py: Python, request: Request) -> PyResult<String> {
        let (options, messages) = (request.options()?, Mutex::new(Diagnostics::default()));
        let collect = |progress: Progress| {
            if let Progress::Messages(more) = progress {
                messages.lock().unwrap_or_else(PoisonError::into_inner).extend(more.clone());
            }
        };
        let summary = detached(
            py,
            || simkiln::bake(&self.0, &options, &collect),
            || options.stop.store(true, Ordering::Relaxed),
        )?;
        let mut summary = json!(summary.map_err(raised_by_bake)?);
        summary["messages"] =
            rendered(&messages.into_inner().unwrap_or_else(PoisonError::into_inner));
        Ok(summary.to_string())
    }
}

impl Loaded {
    /// Simulates a variant with the interpreter free. Gives what `read` makes of it, and its report.
    fn run<T: Send>(
        &self,
        py: Python,
        variant: u64,
        twin: Option<&str>,
        read: impl FnOnce(&Clip, &AtomicBool) -> PyResult<T> + Send,
    ) -> PyResult<(T, String)> {
        let stop = AtomicBool::new(false);
        let work = || {
            let clip = self.0.simulate_until(variant, twin, &stop).map_err(raised)?;
            let report = json!({
                "variant": variant,
                "tries": clip.tries(),
                "draws": clip.draws(),
                "quality": clip.quality(),
                "events": clip.events(),
                "outcomes": indexmap::IndexMap::<_, _>::from_iter(clip.outcomes()),
                "split": clip.split(),
                "messages": rendered(clip.warnings()),
            });
            Ok((read(&clip, &stop)?, report.to_string()))
        };
        detached(py, work, || stop.store(true, Ordering::Relaxed))?
    }
}

/// Each message's severity, and its text as the command prints it.
fn rendered(diagnostics: &Diagnostics) -> serde_json::Value {
    diagnostics
        .messages()
        .iter()
        .map(|message| json!([message.severity, message.render(false)]))
        .collect()
}

fn formats(names: &[String]) -> PyResult<Vec<Format>> {
    let parse = |name: &String| {
        name.parse().map_err(|why| PyValueError::new_err(format!("`{name}` is no format: {why}")))
    };
    names.iter().map(parse).collect()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    output: Option<PathBuf>,
    variants: Option<(u64, u64)>,
    #[pyo3(default)]
    list: Option<Vec<u64>>,
    #[pyo3(default)]
    condition: Option<String>,
    shard: Option<String>,
    formats: Option<Vec<String>>,
    jobs: Option<NonZeroUsize>,
    overwrite: bool,
    strict: bool,
    keep_manifest: bool,
}

impl Request {
    fn options(self) -> PyResult<Options> {
        let Request {
            output,
            variants,
            list,
            condition,
            shard,
            formats,
            jobs,
            overwrite,
            strict,
            keep_manifest,
        } = self;
        Ok(Options {
            variants: variants
                .map_or(Variants::OfScene, |(start, end)| Variants::Between(start, end)),
            shard: shard
                .map(|text| text.parse())
                .transpose()
                .map_err(PyValueError::new_err::<String>)?,
            formats: formats.as_deref().map(self::formats).transpose()?,
            list: list.map(|indices| indices.into_iter().collect()),
            condition,
            output,
            jobs,
            overwrite,
            strict,
            keep_manifest,
            stop: Default::default(),
        })
    }
}

#[pyfunction]
fn index(py: Python, folder: PathBuf) -> PyResult<u64> {
    py.detach(|| simkiln::index(&folder)).map_err(raised_by_bake)
}

#[pyfunction]
fn run(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::run(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("SceneError", module.py().get_type::<SceneError>())?;
    module.add_class::<Loaded>()?;
    module.add_class::<stepping::Running>()?;
    module.add_function(wrap_pyfunction!(arrays::read_png, module)?)?;
    module.add_function(wrap_pyfunction!(index, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
