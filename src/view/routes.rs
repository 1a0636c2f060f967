//! Who gets an answer, and which. No part of a request ever becomes part of a file's path.

use std::sync::Arc;

use super::ViewEvent;
use super::http::{Request, Response};
use super::hub::Hub;
use super::page::{self, JAVASCRIPT};
use super::sheet::{self, Which};
use super::three::{self, Three};
use crate::math::Vec3;

pub(super) struct Site {
    pub hub: Arc<Hub>,
    pub three: Three,
}

impl Site {
    pub fn answer(&self, request: &Request) -> Response {
        if !is_from_our_page(request) {
            return Response::plain("403 Forbidden", "Open the address that simkiln printed.");
        }
        let path = request.path.strip_prefix('/').unwrap_or(request.path);
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let response = match (request.method, first, rest) {
            ("GET", "", "") => Some(page::index(self.three.folder().is_some())),
            ("GET", "page", name) => page::asset(name),
            ("GET", "three", name) => {
                self.three.read(name).map(|bytes| Response::new(JAVASCRIPT, bytes))
            }
            ("GET", "status", "") => {
                Some(Response::json(&self.hub.news(request.parameter("known"))))
            }
            ("GET", "take", rest) => self.part_of_take(rest, request),
            ("POST", "variant", index) => index.parse().ok().map(|index| {
                self.hub.order(Some(index));
                Response::new("text/plain", "")
            }),
            ("POST", "twin", number) => number.parse().ok().map(|number| {
                self.hub.order_twin(number);
                Response::new("text/plain", "")
            }),
            ("POST", "three-missing", "") => {
                self.hub.tell(ViewEvent::Messages(three::missing()));
                Some(Response::new("text/plain", ""))
            }
            _ => None,
        };
        response.unwrap_or_else(|| Response::plain("404 Not Found", "There is no such thing here."))
    }

    fn part_of_take(&self, path: &str, request: &Request) -> Option<Response> {
        let (serial, part) = path.split_once('/')?;
        let Some(result) = self.hub.result(serial.parse().ok()?) else {
            // Being overtaken by a save is no error, and browsers log every status that is one.
            return Some(Response::plain("204 No Content", ""));
        };
        let sheet = match part {
            "scene.glb" => return Some(Response::shared("model/gltf-binary", result.gltf.clone())),
            "description" => return Some(Response::json(&result.description)),
            "overlays" => sheet::of_overlays(result.physics.as_ref()?),
            "track" => {
                let body = request.parameter("body")?;
                sheet::of_one(result.physics.as_ref()?, body, which(request)).transpose()?
            }
            _ => return None,
        };
        Some(match sheet {
            Ok(bytes) => Response::new("application/octet-stream", bytes),
            Err(error) => Response::plain("500 Internal Server Error", &error.to_string()),
        })
    }
}

fn which(request: &Request) -> Which {
    let [x, y, z] = ["x", "y", "z"].map(|axis| request.parameter(axis));
    let near = x.zip(y).zip(z).map(|((x, y), z)| Vec3::new(x, y, z));
    let nearest = Which::Nearest(request.parameter("frame").unwrap_or(0), near);
    request.parameter("particle").map_or(nearest, Which::Index)
}

/// Another site can point its own name at 127.0.0.1, but then that name is the `Host`; or it can
/// post here, but then it is the `Origin`. Any port will do, so that a tunnel may change it.
fn is_from_our_page(request: &Request) -> bool {
    let host = request.header("Host").unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].contains(&name)
        && port.parse::<u16>().is_ok()
        && request
            .header("Origin")
            .is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}
