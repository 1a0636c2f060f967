//! The MTL files of an OBJ, and finding a material in them.

use std::collections::HashMap;

use sha2::Digest;

use super::material::{self, Definition};
use crate::asset::SceneBuilder;
use crate::asset::locate::locate;
use crate::asset::text::{self, quoted};

/// What exporters write for faces that have no material.
const NO_MATERIAL: [&str; 4] = ["", "(null)", "none", "default"];

/// A `usemtl` statement.
#[derive(Clone)]
pub(super) struct MaterialUse {
    /// With any quotes and comment.
    pub name: String,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Libraries {
    /// Each file that the OBJ names.
    files: Vec<String>,
    is_any_missing: bool,
    definitions: Vec<Definition>,
    /// From a name as `usemtl` has it to the scene's index.
    imported: HashMap<String, Option<usize>>,
}

impl Libraries {
    /// Reads the files that follow `mtllib`.
    pub fn load_all(&mut self, names: &str, builder: &mut SceneBuilder) {
        file_names(names).into_iter().for_each(|name| self.load(name, builder));
    }

    fn load(&mut self, file: &str, builder: &mut SceneBuilder) {
        self.files.push(file.to_owned());
        let bytes = match builder.read_relative(file) {
            Ok(bytes) => bytes,
            Err(why) => {
                self.is_any_missing = true;
                return builder.omit(format!("its materials in `{file}` are left out: {why}"));
            }
        };
        builder.hash.update(&bytes);
        let first = self.definitions.len();
        for statement in text::continued_lines(&text::decode(&bytes)) {
            if statement.keyword() == "newmtl" {
                let (name, file) = (statement.rest().to_owned(), file.to_owned());
                self.definitions.push(Definition { name, file, statements: Vec::new() });
            } else if let Some(definition) = self.definitions[first..].last_mut() {
                definition.statements.push(statement.into_owned());
            }
        }
    }

    /// The scene's index of a material.
    pub fn material(&mut self, used: &MaterialUse, builder: &mut SceneBuilder) -> Option<usize> {
        if let Some(&known) = self.imported.get(&used.name) {
            return known;
        }
        if self.files.is_empty() {
            self.load_namesake(builder);
        }
        let index = self.find(&used.name).map(|definition| {
            let material = material::read(definition, builder);
            builder.add_material(material)
        });
        let name = text::name(&used.name);
        if index.is_none() && !self.is_any_missing && !NO_MATERIAL.contains(&&*name.to_lowercase())
        {
            let (name, line) = (quoted(name), used.line);
            builder.omit(format!(
                "the material {name} of line {line} is left out: no MTL file of it defines that name"
            ));
        }
        *self.imported.entry(used.name.clone()).or_insert(index)
    }

    /// An OBJ that names no library has the one with its own name, as it does in Blender.
    fn load_namesake(&mut self, builder: &mut SceneBuilder) {
        let path = builder.scene.path.with_extension("mtl");
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if locate(&builder.folder, &name).is_file() {
            self.load(&name, builder);
        }
    }

    /// The last with just this name, or else with it apart from quotes, a comment and letter case.
    fn find(&self, name: &str) -> Option<&Definition> {
        let last_with = |form: fn(&str) -> String| {
            let wanted = form(name);
            self.definitions.iter().rfind(|definition| form(&definition.name) == wanted)
        };
        last_with(str::to_owned)
            .or_else(|| last_with(|name| text::name(name).to_owned()))
            .or_else(|| last_with(|name| text::name(name).to_lowercase()))
    }
}

/// Spaces part the names, yet exporters also leave them in a name. So a name ends at its closing
/// quote, or with a word that ends in `.mtl`.
fn file_names(text: &str) -> Vec<&str> {
    let (mut rest, mut names) = (text::before_comment(text), Vec::new());
    while !rest.is_empty() {
        let ends_name = |&at: &usize| text::unquoted(&rest[..at]).to_lowercase().ends_with(".mtl");
        let mut gaps = rest.match_indices(char::is_whitespace).map(|(at, _)| at);
        let end = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|at| at + 2),
            None => gaps.find(ends_name),
        };
        let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
        names.push(text::unquoted(name));
        rest = after.trim_start();
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_told_apart_though_their_names_hold_spaces() {
        let names = file_names("old oak.MTL\tb.mtl \"c d\" e f # g.mtl");
        assert_eq!(names, ["old oak.MTL", "b.mtl", "c d", "e f"]);
    }
}
