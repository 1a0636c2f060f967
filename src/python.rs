//! The native half of the Python package. What it gives is JSON and NPZ, which `python/` unpacks.

use std::ffi::OsString;
use std::io::Cursor;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use crate::memory::STACK_BYTES;
use pyo3::exceptions::{PyException, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::json;
use simkiln::{BakeError, Diagnostics, Format, Options, Progress, SceneFile, Variants};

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
struct Loaded(SceneFile);

#[pymethods]
impl Loaded {
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        overrides: Vec<String>,
        max_memory: Option<u64>,
    ) -> PyResult<Loaded> {
        let file = detached(py, || SceneFile::load(path, &overrides), || ())?.map_err(raised)?;
        Ok(Loaded(max_memory.into_iter().fold(file, SceneFile::with_max_memory)))
    }

    fn simulate<'py>(
        &self,
        py: Python<'py>,
        variant: u64,
    ) -> PyResult<(Bound<'py, PyBytes>, String)> {
        let work = || -> PyResult<_> {
            let (clip, mut npz) =
                (self.0.simulate(variant).map_err(raised)?, Cursor::new(Vec::new()));
            clip.write(Format::Npz, &mut npz)?;
            let facts = json!({
                "variant": variant,
                "tries": clip.tries(),
                "draws": clip.draws(),
                "quality": clip.quality(),
                "events": clip.events(),
                "messages": rendered(clip.warnings()),
            });
            Ok((npz.into_inner(), facts.to_string()))
        };
        let (npz, facts) = detached(py, work, || ())??;
        Ok((PyBytes::new(py, &npz), facts))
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

/// Each message's severity, and its text as the command prints it.
fn rendered(diagnostics: &Diagnostics) -> serde_json::Value {
    diagnostics
        .messages()
        .iter()
        .map(|message| json!([message.severity, message.render(false)]))
        .collect()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    output: Option<PathBuf>,
    variants: Option<(u64, u64)>,
    shard: Option<String>,
    formats: Option<Vec<String>>,
    jobs: Option<NonZeroUsize>,
    overwrite: bool,
    strict: bool,
    keep_manifest: bool,
}

impl Request {
    fn options(self) -> PyResult<Options> {
        let Request { output, variants, shard, formats, jobs, overwrite, strict, keep_manifest } =
            self;
        let formats = formats.map(|names| names.iter().map(|name| name.parse()).collect());
        Ok(Options {
            variants: variants
                .map_or(Variants::OfScene, |(start, end)| Variants::Between(start, end)),
            shard: shard
                .map(|text| text.parse())
                .transpose()
                .map_err(PyValueError::new_err::<String>)?,
            formats: formats.transpose().map_err(PyValueError::new_err::<String>)?,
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
    module.add_function(wrap_pyfunction!(index, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
