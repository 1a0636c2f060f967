//! The viewer: a server on this machine that bakes a scene whenever it is saved, and a page that
//! plays the result.
//!
//! The calling thread polls the files, a second one bakes, and each request has one of its own.
//! They meet in the [`Hub`]. The page is in `page/`.

mod bake_result;
mod baker;
mod balance;
mod description;
mod folder;
mod http;
mod hub;
mod input;
mod page;
mod routes;
mod sheet;
mod three;
mod track;
mod watch;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use crate::diag::Diagnostics;
use crate::memory::STACK_BYTES;
use baker::Baker;
use hub::Hub;
use input::Input;
use routes::Site;
use three::Three;
use watch::Watch;

/// Tried first, so that an open page finds a viewer that is started again.
const USUAL_PORT: u16 = 7455;

/// How to view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The variant to show first. By default 0, or the first that a folder holds.
    pub variant: Option<u64>,
    /// Each is `PATH=VALUE`, as after `--set`. Only a scene takes them.
    pub overrides: Vec<String>,
    /// The port on 127.0.0.1, where 0 is any free one. By default 7455, or any if that is taken.
    pub port: Option<u16>,
    /// A copy of the npm package `three`. By default `node_modules/three`, or else a CDN.
    pub three: Option<PathBuf>,
    /// As for `SceneFile::with_max_memory`.
    pub max_memory: Option<u64>,
    /// Set it to end the viewer.
    pub stop: Arc<AtomicBool>,
}

/// What a viewer has to tell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ViewEvent {
    /// The page is being served at this address.
    Serving(String),
    /// A bake that is taking a while has done this share of its frames.
    Progress(f64),
    /// A variant is ready to play.
    Ready {
        /// Its index.
        variant: u64,
        /// How long it took to bake or to read.
        seconds: f64,
    },
    /// Mistakes in the scene, or trouble with the page. The viewer goes on.
    Messages(Diagnostics),
}

/// Serves a page that plays a scene, a baked folder or a GLB, until `options.stop` is set.
///
/// # Errors
/// When there is nothing to view at `path`, an option is wrong, or the port is taken. A mistake in
/// a scene is only an event, since the next save may mend it.
pub fn view(
    path: &Path,
    options: &ViewOptions,
    tell: &dyn Fn(ViewEvent),
) -> Result<(), Diagnostics> {
    let (input, variant) = Input::find(path, options)?;
    let (events, told) = mpsc::channel();
    let three = Three::new(options.three.as_deref(), &events)?;
    let (listener, port) = listen(options.port)?;
    let hub = Arc::new(Hub::new(input.name(), variant, events));
    let site = Arc::new(Site { hub: hub.clone(), three });
    let watch = Watch::default();
    tell(ViewEvent::Serving(format!("http://127.0.0.1:{port}/")));
    thread::scope(|scope| {
        let baker =
            Baker { input: &input, hub: &hub, watch: &watch, max_memory: options.max_memory };
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, move || baker.run()).map_err(|error| {
            Diagnostics::error(format!("cannot start a thread: {error}"), "free some memory")
        })?;
        scope.spawn(|| accept(&listener, &site));
        while !options.stop.load(Ordering::Relaxed) {
            if watch.wait_for_save() {
                hub.order(None);
            }
            told.try_iter().for_each(tell);
        }
        hub.close();
        // Only a connection wakes a listener.
        _ = TcpStream::connect((Ipv4Addr::LOCALHOST, port));
        Ok(())
    })
}

fn listen(port: Option<u16>) -> Result<(TcpListener, u16), Diagnostics> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
    listener
        .and_then(|listener| listener.local_addr().map(|address| (listener, address.port())))
        .map_err(|error| {
            Diagnostics::error(
                format!("cannot listen on 127.0.0.1:{}: {}", port.unwrap_or(0), error.kind()),
                "give another `--port`, or leave it out to get a free one",
            )
        })
}

fn accept(listener: &TcpListener, site: &Arc<Site>) {
    for stream in listener.incoming().take_while(|_| !site.hub.is_closed()).flatten() {
        let site = site.clone();
        // With no thread to spare the connection is dropped, and the page asks again.
        _ = thread::Builder::new()
            .spawn(move || http::serve(stream, |request| site.answer(request)));
    }
}
