//! Finding the layers and images of a stage, and noting each that is looked for.

use openusd::ar::{self, Asset, DefaultResolver, ResolvedPath};

use crate::asset::OpenedFiles;

pub(super) struct Resolver(pub DefaultResolver, pub OpenedFiles);

impl ar::Resolver for Resolver {
    fn create_identifier(&self, path: &str, anchor: Option<&ResolvedPath>) -> String {
        self.0.create_identifier(path, anchor)
    }

    fn resolve(&self, path: &str) -> Option<ResolvedPath> {
        let package = ar::split_package_relative_path_outer(path).map(|(package, _)| package);
        if !path.is_empty() {
            self.1.note(package.as_deref().unwrap_or(path).as_ref());
        }
        self.0.resolve(path)
    }

    fn resolve_for_new_asset(&self, path: &str) -> Option<ResolvedPath> {
        self.0.resolve_for_new_asset(path)
    }

    fn open_asset(&self, path: &ResolvedPath) -> std::io::Result<Box<dyn Asset>> {
        self.0.open_asset(path)
    }

    fn identity(&self) -> String {
        self.0.identity()
    }
}
