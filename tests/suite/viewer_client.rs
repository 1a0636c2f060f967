//! Starts `simkiln view`, and asks it what its page would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::harness::{Folder, Vec3};

pub const BALL: &str =
    "simulation_time: 1\nball: {type: geometry, subtype: sphere, physics: rigidbody}\n";

/// A running `simkiln view`.
pub struct Viewer {
    child: Child,
    pub host: String,
    /// The last status that was waited for.
    pub status: Value,
}

/// One body's track, as the page gets it.
pub struct Track {
    pub header: Value,
    pub columns: Vec<Vec<Vec3>>,
}

impl Viewer {
    pub fn start(folder: &Folder, arguments: &str) -> Viewer {
        let mut command = Command::new(env!("CARGO_BIN_EXE_simkiln"));
        command.args(["view", "--no-open", "--port", "0"]).args(arguments.split(' '));
        command.current_dir(folder.path("")).env("SIMKILN_CACHE", folder.path("cache"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let host = line.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
        Viewer { child, host, status: Value::Null }
    }

    /// Started, and done with its first bake.
    pub fn ready(folder: &Folder, arguments: &str) -> Viewer {
        let mut viewer = Viewer::start(folder, arguments);
        viewer.until(|status| status["is_baking"] == false);
        viewer
    }

    pub fn send(&self, request: &str, headers: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n").as_bytes()).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.split_off(answer.windows(4).position(|w| w == b"\r\n\r\n").unwrap() + 4);
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), body)
    }

    pub fn ask(&self, request: &str) -> (u16, Vec<u8>) {
        self.send(request, &format!("Host: {}\r\n", self.host))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Vec<u8> {
        let (code, body) = self.ask(&format!("GET {path}"));
        assert_eq!(code, 200, "{path}: {}", self.status);
        body
    }

    /// Waits for a new status of some kind. The server repeats the old one if nothing happens.
    #[track_caller]
    pub fn until(&mut self, is_awaited: impl Fn(&Value) -> bool) {
        let mut repeats = 0;
        loop {
            let news = self.get(&format!("/status?known={}", self.status["serial"]));
            let old = std::mem::replace(&mut self.status, serde_json::from_slice(&news).unwrap());
            if old != self.status && is_awaited(&self.status) {
                return;
            }
            repeats += u32::from(old == self.status);
            assert!(repeats < 3, "nothing came after {old}");
        }
    }

    #[track_caller]
    pub fn until_baked_again(&mut self) {
        let old = self.status["take"].clone();
        self.until(|new| new["take"] != old && new["is_baking"] == false);
    }

    #[track_caller]
    pub fn until_it_says(&mut self, text: &str) {
        self.until(|new| new["is_baking"] == false && new["messages"].to_string().contains(text));
    }

    pub fn part(&self, name: &str) -> Vec<u8> {
        self.get(&format!("/take/{}/{name}", self.status["take"]))
    }

    pub fn description(&self) -> Value {
        serde_json::from_slice(&self.part("description")).unwrap()
    }

    pub fn sheet(&self, name: &str) -> (Value, Vec<Vec<Vec3>>) {
        let bytes = self.part(name);
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (header, numbers) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let header: Value = serde_json::from_slice(header).unwrap();
        let numbers: Vec<f64> =
            numbers.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b).into()).collect();
        let columns = numbers.chunks(numbers.len() / header["columns"].as_u64().unwrap() as usize);
        let columns = columns.map(|column| column.chunks(3).map(Vec3::from_column_slice).collect());
        (header["tracks"].clone(), columns.collect())
    }

    pub fn track(&self, name: &str, query: &str) -> Track {
        let description = self.description();
        let mut bodies = description["scene"]["bodies"].as_array().unwrap().iter();
        let body = bodies.position(|body| body["name"] == name).unwrap();
        let (tracks, columns) = self.sheet(&format!("track?body={body}&{query}"));
        Track { header: tracks[0].clone(), columns }
    }

    pub fn mass(&self, name: &str) -> f64 {
        self.track(name, "").header["mass"].as_f64().unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Track {
    pub fn motion(&self, name: &str, frame: usize) -> Vec3 {
        self.columns[self.header["motion"][name].as_u64().unwrap() as usize][frame]
    }

    pub fn names(&self) -> Vec<&str> {
        self.header["forces"]
            .as_array()
            .unwrap()
            .iter()
            .map(|force| force["name"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn force(&self, name: &str, frame: usize) -> Vec3 {
        let at = self.names().iter().position(|known| *known == name);
        let force = &self.header["forces"][at.unwrap_or_else(|| panic!("{:?}", self.names()))];
        self.columns[force["vectors"].as_u64().unwrap() as usize][frame]
    }
}
