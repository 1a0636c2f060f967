//! `simkiln view`.

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;
use simkiln::{Options, ViewEvent, ViewOptions};

use super::console::Console;
use super::{CommandError, ExitStatus, stop_on_interrupt};

#[derive(Args)]
pub struct View {
    /// A scene, a folder that `bake` wrote, or a GLB
    #[arg(value_name = "SCENE|FOLDER|GLB")]
    path: PathBuf,
    /// The variant to show first [default: 0, or a folder's first]
    #[arg(long, value_name = "I")]
    variant: Option<u64>,
    /// Replace the scene's seed
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Replace a value, as in box/mass=2 or gravity=1.62. VALUE is YAML. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// The most memory that one variant may take, as in 500M or 32G [default: 8G]
    #[arg(long, value_name = "SIZE", value_parser = super::arguments::bytes)]
    max_memory: Option<u64>,
    /// The port on 127.0.0.1, or 0 for any free one [default: 7455, or any if that is taken]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
    /// A copy of the npm package `three` [default: node_modules/three, else a CDN]
    #[arg(long, value_name = "DIR")]
    three: Option<PathBuf>,
}

pub(super) fn run(arguments: &View, console: &Console) -> Result<ExitStatus, CommandError> {
    let View { path, variant, seed, set, max_memory, port, no_open, three } = arguments;
    let interruptible = Options::default();
    stop_on_interrupt(&interruptible.stop);
    let mut options = ViewOptions::default();
    options.overrides =
        set.iter().cloned().chain(seed.map(|seed| format!("seed={seed}"))).collect();
    (options.variant, options.port, options.three) = (*variant, *port, three.clone());
    (options.max_memory, options.stop) = (*max_memory, interruptible.stop);
    let is_chatty = !console.is_quiet && !console.is_json;
    let style = ProgressStyle::with_template("{bar:32} {percent}%").expect("the template is valid");
    let target =
        if is_chatty { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
    let bar = ProgressBar::with_draw_target(Some(1000), target).with_style(style);
    let tell = |event| {
        if let ViewEvent::Progress(share) = event {
            if bar.is_finished() {
                bar.reset();
            }
            return bar.set_position((share * 1000.0) as u64);
        }
        bar.finish_and_clear();
        match event {
            ViewEvent::Serving(address) => announce(&address, !no_open, console),
            ViewEvent::Messages(diagnostics) => console.show(&diagnostics),
            ViewEvent::Ready { variant, seconds } if console.is_json => {
                _ = console.print(&json!({ "variant": variant, "seconds": seconds }).to_string());
            }
            ViewEvent::Ready { variant, seconds } if is_chatty => {
                console.remark(&format!("variant {variant} ready in {seconds:.2} s"));
            }
            _ => {}
        }
    };
    simkiln::view(path, &options, &tell)?;
    bar.finish_and_clear();
    // Ctrl-C is the usual way to end it.
    Ok(ExitStatus::Done)
}

fn announce(address: &str, opens: bool, console: &Console) {
    let line = if console.is_json {
        json!({ "address": address }).to_string()
    } else {
        address.to_owned()
    };
    _ = console.print(&line);
    if !console.is_quiet && !console.is_json {
        console.remark("watching for saves; Ctrl-C ends it");
    }
    if opens && open::that_detached(address).is_err() && !console.is_json {
        console.remark("no browser could be started: open the address yourself");
    }
}
