//! `simkiln init`. The templates are samples, so the tests bake every one.

use std::io::{ErrorKind, Write};

use serde_json::json;
use simkiln::Diagnostics;

use super::arguments::Init;
use super::console::Console;
use super::{CommandError, ExitStatus};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Template {
    /// A few shapes fall on a floor
    #[default]
    Drop,
    /// A rocket under a keyframed, randomized thrust
    Rocket,
    /// Many variants of tossed objects, with random shapes and materials
    Dataset,
    /// A cloth and a jelly
    Cloth,
    /// Particles under formula forces
    Particles,
    /// A bin of parts, written as for Isaac Sim Replicator Object
    Iro,
}

impl Template {
    fn text(self) -> &'static str {
        match self {
            Template::Drop => include_str!("../../samples/drop.yaml"),
            Template::Rocket => include_str!("../../samples/rocket.yaml"),
            Template::Dataset => include_str!("../../samples/dataset.yaml"),
            Template::Cloth => include_str!("../../samples/cloth.yaml"),
            Template::Particles => include_str!("../../samples/vortex.yaml"),
            Template::Iro => include_str!("../../samples/iro.yaml"),
        }
    }
}

pub(super) fn run(arguments: &Init, console: &Console) -> Result<ExitStatus, CommandError> {
    let text = arguments.template.text();
    let Some(path) = &arguments.output else { return console.print(text) };
    let name = path.display();
    match std::fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => {
            let line = format!("wrote {name}; bake it with `simkiln bake {name} -o clip.glb`");
            console.conclude(ExitStatus::Done, json!({ "output": name.to_string() }), &line)
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Diagnostics::error(
            format!("`{name}` is already there"),
            "give the new scene another name",
        )
        .into()),
        Err(error) => {
            let hint = "check that its folder is there and may be written to";
            Err(CommandError(
                ExitStatus::Failed,
                Diagnostics::error(format!("cannot write `{name}`: {error}"), hint),
            ))
        }
    }
}
