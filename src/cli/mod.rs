//! Arguments in, text and an exit status out. The work itself is the library's.

mod arguments;
mod bake;
mod check;
mod console;
mod converge;
mod init;
mod pack;
mod preview;
mod progress;
mod stats;
mod verify;
mod view;

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::{CommandFactory, Parser};
use serde_json::json;
use simkiln::{BakeError, Diagnostics, Severity};

use arguments::{Arguments, Command, Resolve};
use console::Console;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ExitStatus {
    Done = 0,
    /// A variant failed, or a write did.
    Failed = 1,
    BadInput = 2,
    /// As a shell reports Ctrl-C.
    Interrupted = 130,
}

/// The messages that end a command, and its status.
struct CommandError(ExitStatus, Diagnostics);

impl From<Diagnostics> for CommandError {
    fn from(diagnostics: Diagnostics) -> CommandError {
        CommandError(ExitStatus::BadInput, diagnostics)
    }
}

impl From<BakeError> for CommandError {
    fn from(error: BakeError) -> CommandError {
        let exit = if matches!(error, BakeError::Input(_)) {
            ExitStatus::BadInput
        } else {
            ExitStatus::Failed
        };
        CommandError(exit, error.diagnostics().clone())
    }
}

/// Runs a command line, the name of the program first, and gives its exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Arguments::parse_from(words);
    let console = Console::new(arguments.quiet, arguments.json, arguments.progress);
    let exit =
        dispatch(&arguments.command, &console).unwrap_or_else(|CommandError(exit, diagnostics)| {
            console.show_unless_shown(&diagnostics);
            _ = console.conclude(exit, json!({}), "");
            exit
        });
    exit as u8
}

/// Lets Ctrl-C set `stop`. Work that has not ended soon after, or at a second Ctrl-C, is cut
/// off, which also leaves only whole files.
fn stop_on_interrupt(stop: &Arc<AtomicBool>) {
    // Time to commit the finished variants and list them, within the two seconds that are promised.
    const GRACE: Duration = Duration::from_millis(1500);
    let stop = stop.clone();
    let exit = || std::process::exit(ExitStatus::Interrupted as i32);
    _ = ctrlc::set_handler(move || {
        let cut_off = move || {
            std::thread::sleep(GRACE);
            _ = writeln!(std::io::stderr(), "\nstopped; run the same command to go on");
            exit()
        };
        if stop.swap(true, Ordering::Relaxed) || std::thread::Builder::new().spawn(cut_off).is_err()
        {
            exit()
        }
    });
}

fn dispatch(command: &Command, console: &Console) -> Result<ExitStatus, CommandError> {
    match command {
        Command::Bake(arguments) => bake::run(arguments, console),
        Command::Check(arguments) => check::run(arguments, console),
        Command::Converge(arguments) => converge::run(arguments, console),
        Command::Preview(arguments) => preview::run(arguments, console),
        Command::View(arguments) => view::run(arguments, console),
        Command::Resolve(arguments) => resolve(arguments, console),
        Command::Index { folder } => {
            let (count, warnings) = simkiln::index_with_warnings(folder)?;
            console.show(&warnings);
            console.conclude(
                ExitStatus::Done,
                json!({ "variants": count }),
                &format!("listed {count} variants"),
            )
        }
        Command::Verify { folder } => verify::run(folder, console),
        Command::Pack(arguments) => pack::run(arguments, console),
        Command::Stats(arguments) => stats::run(arguments, console),
        Command::Init(arguments) => init::run(arguments, console),
        Command::Schema => console.print(&simkiln::json_schema()),
        Command::Explain { markdown: true, .. } => console.print(&simkiln::reference()),
        Command::Explain { key, .. } => console.print(&simkiln::explain(key.as_deref())?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "simkiln", &mut script);
            console.print(&String::from_utf8_lossy(&script))
        }
    }
}

fn resolve(arguments: &Resolve, console: &Console) -> Result<ExitStatus, CommandError> {
    let resolved = arguments.scene.load()?.resolve(arguments.variant)?;
    if arguments.scene.strict && resolved.warnings().count(Severity::Warning) > 0 {
        return Err(resolved.warnings().clone().strictly().into());
    }
    console.show(resolved.warnings());
    console.print(&if console.is_json { resolved.to_json() } else { resolved.to_yaml() })
}
