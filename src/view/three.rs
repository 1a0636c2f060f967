//! Where the page gets three.js: from a copy on this machine, or else from a CDN.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use serde_json::{Map, Value, json};

use super::ViewEvent;
use crate::diag::{Diagnostic, Diagnostics, Sources, Span};

const VERSION: &str = "0.188.0";
const USUAL_FOLDER: &str = "node_modules/three";

/// The files that the page imports, each with its SHA-384. No other file of a copy is served.
const FILES: [(&str, &str); 10] = [
    ("build/three.module.js", "9vh2m9jxTBz7Nzrn3F+w6G9U6cEKYWz38+lP7eUnwU1v/P+0IOKINWHo2k8Q4SnX"),
    ("build/three.core.js", "VLRUfTdVxHZhG/FAIK9aHlL1CRYMWaGD5M8ifi/oH8xU4OLsSkV+BmRK97htvynD"),
    (
        "examples/jsm/loaders/GLTFLoader.js",
        "K9NJDXbqsc0eNF4aM7pRZbnfuDCdqFY2ks2a5S1xPVR/vz4n+EPRhOF4K4+V352r",
    ),
    (
        "examples/jsm/libs/meshopt_decoder.module.js",
        "QsILPRLgs8UQ3YWzwxvEF8hFSxV8CRab7rb89tfzHwnV812Upwwi/gGZTDGcGELP",
    ),
    (
        "examples/jsm/controls/OrbitControls.js",
        "SI/9FNp6Nsln63lGAFjkNogkYfVn0E6wkWnoxFT6ttNnAJIEZ3/vK3RWkRva1Pzi",
    ),
    (
        "examples/jsm/utils/BufferGeometryUtils.js",
        "65p+GPQcBt/f6G9qP+LWQ5IX0YnfcR8fYP/cmA/jfQZdLl4vyNHljgic0CpKDABy",
    ),
    (
        "examples/jsm/utils/SkeletonUtils.js",
        "Pozn8j5+YFr3ak8Pm90ayqDrGYn/DV7vVs/YIIqzJhzeJT0LQksoS1fZQ5lfsYlw",
    ),
    (
        "examples/jsm/lines/LineSegments2.js",
        "wvtyxO2Ns/PcQwx6ks8YPxrE3kAVsBXwVtnlsQlV4LUxJGIh1bDkOxsMrTXLgLLg",
    ),
    (
        "examples/jsm/lines/LineSegmentsGeometry.js",
        "fta+QFBfSHaMSkyijIBRRUNzKBGTxupw4hhZI/wyv/dVWZoXaFAGBunAArzwLrZr",
    ),
    (
        "examples/jsm/lines/LineMaterial.js",
        "kb3fyiigBxnxXZ0oSUEmZ0lOy3yUPMaJQXzPxiBgK5/WlzICd9bgy4HJSdHP5YD/",
    ),
];

pub(super) struct Three {
    /// Where a copy is, or may come to be.
    folder: PathBuf,
}

impl Three {
    pub fn new(named: Option<&Path>, events: &Sender<ViewEvent>) -> Result<Three, Diagnostics> {
        let folder = named.unwrap_or(Path::new(USUAL_FOLDER)).to_owned();
        if let Some(flaw) = flaw(&folder) {
            let text = format!("`{}` {flaw}", folder.display());
            if named.is_some() {
                let hint = format!("run `{}`, and leave out `--three`", install_command());
                return Err(Diagnostics::error(text, hint));
            }
            if folder.exists() {
                let note = Diagnostic::note(Span::Nowhere, text + ", so the page uses a CDN");
                let note = Diagnostics::new(&note.into(), &Sources::default(), None);
                _ = events.send(ViewEvent::Messages(note));
            }
        }
        Ok(Three { folder })
    }

    /// Looked for anew each time, so that installing it needs no restart.
    pub fn folder(&self) -> Option<&Path> {
        flaw(&self.folder).is_none().then_some(&self.folder)
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let (file, _) = FILES.iter().find(|(file, _)| *file == name)?;
        std::fs::read(self.folder()?.join(file)).ok()
    }
}

/// Why a folder will not do, to follow its name.
fn flaw(folder: &Path) -> Option<String> {
    let package = std::fs::read(folder.join("package.json")).unwrap_or_default();
    let package: Value = serde_json::from_slice(&package).unwrap_or_default();
    match package["version"].as_str().filter(|_| package["name"] == "three") {
        None => Some("is not the npm package `three`".to_owned()),
        Some(VERSION) => {
            let lacking = FILES.iter().find(|(file, _)| !folder.join(file).is_file());
            lacking.map(|(file, _)| format!("lacks `{file}`"))
        }
        Some(other) => Some(format!("is three.js {other}, and the viewer needs {VERSION}")),
    }
}

pub(super) fn cdn() -> String {
    format!("https://cdn.jsdelivr.net/npm/three@{VERSION}/")
}

pub(super) fn import_map(is_local: bool) -> String {
    let base = if is_local { "/three/".to_owned() } else { cdn() };
    let hashed =
        |(file, hash): &(&str, &str)| (base.clone() + file, format!("sha384-{hash}").into());
    let integrity: Map<String, Value> = FILES.iter().filter(|_| !is_local).map(hashed).collect();
    let imports = json!({
        "three": format!("{base}build/three.module.js"),
        "three/addons/": format!("{base}examples/jsm/"),
    });
    json!({ "imports": imports, "integrity": integrity }).to_string()
}

/// Without `--prefix`, npm would install beside any `package.json` further up.
pub(super) fn install_command() -> String {
    format!("npm install --prefix . three@{VERSION}")
}

pub(super) fn missing() -> Diagnostics {
    Diagnostics::error(
        "the page could load three.js neither from this machine nor from the CDN",
        format!("run `{}` in this folder, and reload the page", install_command()),
    )
}
