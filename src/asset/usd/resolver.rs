//! Finding and opening the layers of a stage. Each is checked before the library composes it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Cursor};
use std::rc::Rc;

use openusd::ar::{self, Asset, DefaultResolver, ResolvedPath};
use openusd::sdf::AbstractData;
use openusd::usdc::{self, CrateData};

use super::{paths, text_layer};
use crate::asset::{NOT_SIMULATED, OpenedFiles};

pub(super) struct Resolver {
    inner: DefaultResolver,
    files: OpenedFiles,
    /// The layers that have passed, each with its bytes if it is text.
    checked: RefCell<HashMap<ResolvedPath, Option<Vec<u8>>>>,
    pub findings: Rc<RefCell<LayerFindings>>,
}

#[derive(Default)]
pub(super) struct LayerFindings {
    /// The first layer that was refused, and why.
    pub refusal: Option<(String, String)>,
    pub omissions: Vec<String>,
}

impl Resolver {
    pub fn new(files: OpenedFiles) -> Resolver {
        Resolver {
            inner: DefaultResolver::new(),
            files,
            checked: RefCell::default(),
            findings: Rc::default(),
        }
    }

    /// Gives a text layer as the library can read it, and `None` for what it reads as it is.
    fn check(&self, bytes: Vec<u8>) -> Result<Option<Vec<u8>>, String> {
        let omissions = &mut self.findings.borrow_mut().omissions;
        if bytes.starts_with(b"PK") {
            // The layers of a package are opened one by one.
            return Ok(None);
        }
        if !bytes.starts_with(usdc::MAGIC) {
            return text_layer::prepare(&bytes, omissions).map(|text| Some(text.into_bytes()));
        }
        let layer = CrateData::open(Cursor::new(bytes), true)
            .map_err(|error| error.root_cause().to_string())?;
        paths::check_layer(&layer)?;
        if let Some(path) = layer.spec_paths().iter().find(|path| layer.has_field(path, "spline")) {
            omissions.push(format!(
                "a spline in a binary layer {NOT_SIMULATED} (`{path}`); save that layer as `usda`"
            ));
        }
        Ok(None)
    }
}

impl ar::Resolver for Resolver {
    /// Stages from Windows name their files with backslashes.
    fn create_identifier(&self, path: &str, anchor: Option<&ResolvedPath>) -> String {
        match anchor {
            Some(_) => self.inner.create_identifier(&path.replace('\\', "/"), anchor),
            None => self.inner.create_identifier(path, anchor),
        }
    }

    fn resolve(&self, path: &str) -> Option<ResolvedPath> {
        let package = ar::split_package_relative_path_outer(path).map(|(package, _)| package);
        if !path.is_empty() {
            self.files.note(package.as_deref().unwrap_or(path).as_ref());
        }
        self.inner.resolve(path)
    }

    fn resolve_for_new_asset(&self, path: &str) -> Option<ResolvedPath> {
        self.inner.resolve_for_new_asset(path)
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let mut checked = self.checked.borrow_mut();
        if !checked.contains_key(path) {
            let text = self.check(self.inner.open_asset(path)?.read_all()?).map_err(|why| {
                self.findings.borrow_mut().refusal.get_or_insert((path.to_string(), why.clone()));
                io::Error::other(why)
            })?;
            checked.insert(path.clone(), text);
        }
        match &checked[path] {
            Some(text) => Ok(Box::new(Cursor::new(text.clone()))),
            None => self.inner.open_asset(path),
        }
    }

    fn identity(&self) -> String {
        self.inner.identity()
    }
}
