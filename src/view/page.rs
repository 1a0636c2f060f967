//! The page and its modules, which are part of the binary.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::http::Response;
use super::three;

pub(super) const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = embedded! {
    "arrows.js" "axes.js" "body_list.js" "bodies.js" "boot.js" "camera.js" "clip.js" "clock.js" "dom.js"
    "icon.svg" "keys.js" "lighting.js" "main.js" "morph.js" "notices.js" "overlays.js" "panel.js"
    "particles.js" "picking.js" "plot.js" "sampling.js" "selection.js" "server.js" "settings.js"
    "stage.js" "style.css" "timeline.js" "tracks.js" "trails.js" "transport.js" "units.js"
    "variants.js" "viewer.js"
};

pub(super) fn asset(name: &str) -> Option<Response> {
    let (_, text) = ASSETS.iter().find(|(known, _)| *known == name)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => JAVASCRIPT,
    };
    Some(Response::new(media_type, *text))
}

/// It holds nothing of the scene, and its policy lets it reach no other address but the CDN's.
pub(super) fn index(has_local_three: bool) -> Response {
    let map = three::import_map(has_local_three);
    let html = include_str!("page/index.html")
        .replace("{import_map}", &map)
        .replace("{install_command}", &three::install_command());
    let mut response = Response::new("text/html; charset=utf-8", html);
    response.policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'sha256-{}' {}; style-src 'self'; \
         connect-src 'self' blob: data:; img-src 'self' blob: data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        STANDARD.encode(Sha256::digest(&map)),
        if has_local_three { String::new() } else { three::cdn() },
    );
    response
}
