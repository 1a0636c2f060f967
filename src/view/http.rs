//! As much of HTTP as the page needs: one request a connection, with no body.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

/// Room for the cookies that other servers on this machine have set.
const MAX_HEAD_BYTES: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Request<'a> {
    pub method: &'a str,
    /// As it was sent. Nothing is decoded, since no route has a name that needs it.
    pub path: &'a str,
    query: &'a str,
    headers: &'a [httparse::Header<'a>],
}

impl Request<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| str::from_utf8(header.value).unwrap_or_default())
    }

    pub fn parameter<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        let mut pairs = self.query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| *key == name)?.1.parse().ok()
    }
}

pub(super) struct Response {
    status: &'static str,
    media_type: &'static str,
    /// What the browser may load and run for it.
    pub policy: String,
    body: Arc<Vec<u8>>,
}

impl Response {
    pub fn new(media_type: &'static str, body: impl Into<Vec<u8>>) -> Response {
        Response::shared(media_type, Arc::new(body.into()))
    }

    pub fn shared(media_type: &'static str, body: Arc<Vec<u8>>) -> Response {
        Response { status: "200 OK", media_type, policy: "default-src 'none'".to_owned(), body }
    }

    pub fn json(value: &impl serde::Serialize) -> Response {
        Response::new("application/json", serde_json::to_vec(value).expect("its keys are all text"))
    }

    pub fn plain(status: &'static str, text: &str) -> Response {
        Response { status, ..Response::new("text/plain; charset=utf-8", text) }
    }

    fn write(&self, stream: &mut TcpStream) -> io::Result<()> {
        let Response { status, media_type, policy, body } = self;
        let head = format!(
            "HTTP/1.1 {status}\r\n\
             Content-Type: {media_type}\r\n\
             Content-Length: {}\r\n\
             Content-Security-Policy: {policy}\r\n\
             Cross-Origin-Resource-Policy: same-origin\r\n\
             X-Content-Type-Options: nosniff\r\n\
             Referrer-Policy: same-origin\r\n\
             Cache-Control: no-store\r\n\
             Connection: close\r\n\r\n",
            body.len()
        );
        stream.write_all(head.as_bytes())?;
        stream.write_all(body)
    }
}

pub(super) fn serve(
    mut stream: TcpStream,
    answer: impl Fn(&Request) -> Response,
) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let (mut head, mut length) = (vec![0; MAX_HEAD_BYTES], 0);
    loop {
        match stream.read(&mut head[length..])? {
            0 => return Ok(()),
            more => length += more,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        let response = match parsed.parse(&head[..length]) {
            Ok(httparse::Status::Partial) if length < MAX_HEAD_BYTES => continue,
            Ok(httparse::Status::Complete(_)) => {
                let target = parsed.path.unwrap_or_default();
                let (path, query) = target.split_once('?').unwrap_or((target, ""));
                let method = parsed.method.unwrap_or_default();
                answer(&Request { method, path, query, headers: parsed.headers })
            }
            _ => Response::plain("400 Bad Request", "The request cannot be read."),
        };
        return response.write(&mut stream);
    }
}
