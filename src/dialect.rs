//! The two sets of defaults that a scene's root key chooses between, and the language's version.

use crate::diag::Severity;

/// The newest version of the scene language. A key that it adds is marked `#[since = N]`.
pub const LANGUAGE_VERSION: u64 = 2;
pub const LANGUAGE_VERSION_KEY: &str = "language_version";

/// Which defaults a file asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Metres, Z up, gravity on; unknown keys are errors.
    Simkiln,
    /// Isaac Sim Replicator Object: centimetres, Y up, no gravity; unknown keys are warnings.
    Iro,
}

impl Dialect {
    /// Every root key, with the preferred spelling of each dialect first.
    pub const ROOT_KEYS: [(&str, Dialect); 3] = [
        ("simkiln", Dialect::Simkiln),
        ("isaacsim.replicator.object", Dialect::Iro),
        ("omni.replicator.object", Dialect::Iro),
    ];

    pub fn of_root_key(key: &str) -> Option<Dialect> {
        Self::ROOT_KEYS.iter().find(|(name, _)| *name == key).map(|&(_, dialect)| dialect)
    }

    /// What a stray or repeated key amounts to. IRO lets them pass, so its files must still run.
    pub fn strictness(self) -> Severity {
        match self {
            Dialect::Simkiln => Severity::Error,
            Dialect::Iro => Severity::Warning,
        }
    }

    pub fn root_key(self) -> &'static str {
        match self {
            Dialect::Simkiln => Self::ROOT_KEYS[0].0,
            Dialect::Iro => Self::ROOT_KEYS[1].0,
        }
    }
}

/// Keys that steer only IRO's renderer or its detectors. An IRO file may hold them anywhere.
pub const IRO_RENDERING_KEYS: [&str; 11] = [
    "path_tracing",
    "material_path",
    "shader_attributes",
    "extra_rendering_time",
    "detector_type",
    "is_instance",
    "spp",
    "total_spp",
    "rt_subframes",
    "ambient_light_intensity",
    "caption_configs",
];
