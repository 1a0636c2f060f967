//! The viewer's server. Its page is checked in a browser, by `tests/interop/viewer`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{FLOOR, Folder, Vec3, assert_near, body, root};

const BALL: &str =
    "simulation_time: 1\nball: {type: geometry, subtype: sphere, physics: rigidbody}\n";
const GRAVITY: f64 = 9.81;

/// A running `simkiln view`.
struct Viewer {
    child: Child,
    host: String,
    /// The last status that was waited for.
    status: Value,
}

/// One body's track, as the page gets it.
struct Track {
    header: Value,
    columns: Vec<Vec<Vec3>>,
}

impl Viewer {
    fn start(folder: &Folder, arguments: &str) -> Viewer {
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
    fn ready(folder: &Folder, arguments: &str) -> Viewer {
        let mut viewer = Viewer::start(folder, arguments);
        viewer.until(|status| status["is_baking"] == false);
        viewer
    }

    fn send(&self, request: &str, headers: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n").as_bytes()).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.split_off(answer.windows(4).position(|w| w == b"\r\n\r\n").unwrap() + 4);
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), body)
    }

    fn ask(&self, request: &str) -> (u16, Vec<u8>) {
        self.send(request, &format!("Host: {}\r\n", self.host))
    }

    #[track_caller]
    fn get(&self, path: &str) -> Vec<u8> {
        let (code, body) = self.ask(&format!("GET {path}"));
        assert_eq!(code, 200, "{path}: {}", self.status);
        body
    }

    /// Waits for a new status of some kind. The server repeats the old one if nothing happens.
    #[track_caller]
    fn until(&mut self, is_awaited: impl Fn(&Value) -> bool) {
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
    fn until_baked_again(&mut self) {
        let old = self.status["take"].clone();
        self.until(|new| new["take"] != old && new["is_baking"] == false);
    }

    #[track_caller]
    fn until_it_says(&mut self, text: &str) {
        self.until(|new| new["is_baking"] == false && new["messages"].to_string().contains(text));
    }

    fn part(&self, name: &str) -> Vec<u8> {
        self.get(&format!("/take/{}/{name}", self.status["take"]))
    }

    fn description(&self) -> Value {
        serde_json::from_slice(&self.part("description")).unwrap()
    }

    fn sheet(&self, name: &str) -> (Value, Vec<Vec<Vec3>>) {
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

    fn track(&self, name: &str, query: &str) -> Track {
        let description = self.description();
        let mut bodies = description["scene"]["bodies"].as_array().unwrap().iter();
        let body = bodies.position(|body| body["name"] == name).unwrap();
        let (tracks, columns) = self.sheet(&format!("track?body={body}&{query}"));
        Track { header: tracks[0].clone(), columns }
    }

    fn mass(&self, name: &str) -> f64 {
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
    fn motion(&self, name: &str, frame: usize) -> Vec3 {
        self.columns[self.header["motion"][name].as_u64().unwrap() as usize][frame]
    }

    fn names(&self) -> Vec<&str> {
        self.header["forces"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["name"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    fn force(&self, name: &str, frame: usize) -> Vec3 {
        let at = self.names().iter().position(|own| *own == name);
        let force = &self.header["forces"][at.unwrap_or_else(|| panic!("{:?}", self.names()))];
        self.columns[force["vectors"].as_u64().unwrap() as usize][frame]
    }
}

fn ball_of(mass: u32) -> String {
    BALL.replace("physics", &format!("mass: {mass}, physics"))
}

#[test]
fn it_plays_the_bytes_that_a_bake_writes() {
    let folder = Folder::new();
    fs::copy(root().join("samples/flags_dataset.yaml"), folder.path("scene.yaml")).unwrap();
    let options = "scene.yaml --variant 3 --seed 5 --set simulation_time=0.3";
    folder.succeed(&format!("bake {options} -o clip.glb"));
    assert!(Viewer::ready(&folder, options).part("scene.glb") == folder.read("clip.glb"));
}

#[test]
fn the_scenes_overlays_are_named_and_not_baked() {
    let folder = Folder::with_scene(&format!("{BALL}overlays: {{forces: individual, axes: true}}"));
    let viewer = Viewer::ready(&folder, "scene.yaml");
    let asked = json!({ "forces": "individual", "trails": false, "axes": true });
    assert_eq!(viewer.description()["scene"]["overlays"], asked);
    assert!(!String::from_utf8_lossy(&viewer.part("scene.glb")).contains("#overlays"));
}

#[test]
fn other_hosts_and_origins_are_refused() {
    let viewer = Viewer::ready(&Folder::with_scene(BALL), "scene.yaml");
    let host = &viewer.host;
    assert!(host.starts_with("127.0.0.1:"));
    assert_eq!(viewer.send("GET /", "Host: localhost:9000\r\n").0, 200);
    for headers in [
        "",
        "Host: other.test\r\n",
        "Host: localhost.other.test:80\r\n",
        "Host: 127.0.0.1:80@other.test\r\n",
        &format!("Host: {host}\r\nOrigin: http://other.test\r\n"),
        &format!("Host: {host}\r\nOrigin: null\r\n"),
    ] {
        for request in ["GET /", "GET /status", "POST /variant/1"] {
            assert_eq!(viewer.send(request, headers).0, 403, "{request} {headers}");
        }
    }
    assert_eq!(viewer.ask("GET /variant/1").0, 404);
    assert_eq!(viewer.send("no request at all", "").0, 400);
}

#[test]
fn only_its_own_assets_and_what_it_baked_are_served() {
    let folder = Folder::with_scene(BALL);
    let page = |viewer: &Viewer| String::from_utf8(viewer.get("/")).unwrap();
    let viewer = Viewer::ready(&folder, "scene.yaml");
    // With no copy of three.js the page names the CDN's files, and a copy made of those is used.
    let without = page(&viewer);
    let map = without.split("\"importmap\">").nth(1).unwrap().split('<').next().unwrap();
    let map: Value = serde_json::from_str(map).unwrap();
    let pinned: Value =
        serde_json::from_slice(&fs::read(root().join("tests/interop/package.json")).unwrap())
            .unwrap();
    let version = pinned["dependencies"]["three"].as_str().unwrap();
    for address in map["integrity"].as_object().unwrap().keys() {
        let (_, file) = address.split_once(&format!("three@{version}/")).unwrap();
        folder.write(&format!("node_modules/three/{file}"), "// three");
    }
    folder.write(
        "node_modules/three/package.json",
        json!({ "name": "three", "version": version }).to_string(),
    );
    assert!(!page(&viewer).contains("https:"));
    assert_eq!(viewer.get("/three/build/three.module.js"), b"// three");
    for file in fs::read_dir(root().join("src/view/page")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        assert!(
            name == "index.html"
                || viewer.get(&format!("/page/{name}")) == fs::read(file.path()).unwrap()
        );
    }
    let take = format!("/take/{}", viewer.status["take"]);
    for path in [
        "/scene.yaml",
        "/../scene.yaml",
        "/page/../scene.yaml",
        "/three/package.json",
        "/three/../../scene.yaml",
        "/three/%2e%2e/%2e%2e/scene.yaml",
        "/three/build/../../../scene.yaml",
        &format!("/three/{}", folder.path("scene.yaml").display()),
        &format!("{take}/../../scene.yaml"),
        &format!("{take}/track?body=1"),
        &format!("{take}/track?body=-1"),
    ] {
        assert_eq!(viewer.ask(&format!("GET {path}")).0, 404, "{path}");
    }
}

#[test]
fn a_save_bakes_again_in_place_by_rename_and_after_a_gap() {
    let folder = Folder::with_scene(&ball_of(1));
    let mut viewer = Viewer::ready(&folder, "scene.yaml");
    folder.write("scene.yaml", ball_of(20));
    viewer.until_baked_again();
    assert_eq!(viewer.mass("ball"), 20.0);

    folder.write("scene.yaml~", ball_of(300));
    fs::rename(folder.path("scene.yaml~"), folder.path("scene.yaml")).unwrap();
    viewer.until_baked_again();
    assert_eq!(viewer.mass("ball"), 300.0);

    fs::remove_file(folder.path("scene.yaml")).unwrap();
    viewer.until_it_says("there is no such file");
    folder.write("scene.yaml", ball_of(4));
    viewer.until_baked_again();
    assert_eq!((viewer.mass("ball"), &viewer.status["messages"]), (4.0, &json!([])));
}

#[test]
fn a_mistake_is_the_usual_diagnostic_over_the_last_good_result() {
    let folder = Folder::with_scene(&ball_of(2));
    let mut viewer = Viewer::ready(&folder, "scene.yaml");
    folder.write("scene.yaml", ball_of(3).replace("mass", "masss"));
    viewer.until_it_says("masss");
    let shown = viewer.status["messages"][0]["text"].as_str().unwrap();
    assert!(shown.contains("scene.yaml:2:") && folder.run("check scene.yaml").err.contains(shown));
    assert_eq!(viewer.mass("ball"), 2.0);
}

#[test]
fn parents_are_watched_even_while_missing_or_broken() {
    let folder = Folder::with_scene("parent_config: base/parent\n");
    let mut viewer = Viewer::ready(&folder, "scene.yaml");
    assert_eq!(viewer.status["take"], Value::Null);
    folder.write("base/parent.yaml", "ball: [unclosed\n");
    viewer.until_it_says("base/parent.yaml:");
    for mass in [5, 60] {
        folder.write("base/parent.yaml", ball_of(mass));
        viewer.until_baked_again();
        assert_eq!(viewer.mass("ball"), f64::from(mass));
    }
}

#[test]
fn a_mesh_and_the_materials_that_it_names_are_watched() {
    let folder = Folder::with_scene(
        "simulation_time: 0.1\nrock: {type: geometry, subtype: mesh, path: parts/rock.obj, physics: rigidbody}",
    );
    let mesh = |height: u32| {
        format!(
            "mtllib rock.mtl\nusemtl stone\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {height}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
        )
    };
    folder.write("parts/rock.mtl", "newmtl stone\nKd 1 0 0\n");
    let mut viewer = Viewer::ready(&folder, "scene.yaml");
    assert!(viewer.status["messages"].to_string().contains("no such file"), "{}", viewer.status);
    folder.write("parts/rock.obj", mesh(1));
    viewer.until_baked_again();
    let mass = viewer.mass("rock");
    folder.write("parts/rock.obj", mesh(10));
    viewer.until_baked_again();
    assert!((viewer.mass("rock") / mass - 10.0).abs() < 1e-6);
    let red = viewer.part("scene.glb");
    folder.write("parts/rock.mtl", "newmtl stone\nKd 0 0 1.0\n");
    viewer.until_baked_again();
    assert!(viewer.part("scene.glb") != red);
}

#[test]
fn a_long_bake_tells_its_progress_and_a_newer_save_stops_it() {
    // Far more work than this test waits for.
    let endless = "
        simulation_time: 9000
        fps: 1
        steps_per_second: 10000
        dust: {type: particles, number: 1000, gravity_scale: 0, forces: [{vec: [sin(t + i) - x, cos(x) - y, 0]}]}
    ";
    let folder = Folder::with_scene(endless);
    let mut viewer = Viewer::start(&folder, "scene.yaml");
    viewer.until(|status| status["progress"].is_number());
    assert!((0.0..1.0).contains(&viewer.status["progress"].as_f64().unwrap()));
    folder.write("scene.yaml", ball_of(7));
    viewer.until_baked_again();
    assert_eq!((viewer.mass("ball"), &viewer.status["messages"]), (7.0, &json!([])));
}

#[test]
fn a_pushed_box_has_weight_a_push_support_and_friction() {
    let block = body(
        "box",
        [0.0, 0.0, 0.5],
        "subtype: cube, mass: 2, friction: 0.5, forces: [{vec: [0, 0, 4]}]",
    );
    let scene = format!(
        "simulation_time: 1\n{}\n{block}push: {{type: force, target: box, force: [12, 0, 0]}}\n",
        FLOOR.replace("size", "friction: 0.5, size")
    );
    let folder = Folder::with_scene(&scene);
    let (viewer, states) = (Viewer::ready(&folder, "scene.yaml"), folder.simulate());
    let (track, support) = (viewer.track("box", ""), 2.0 * GRAVITY - 4.0);
    assert_eq!(track.names(), ["gravity", "push", "formula 1", "contact", "friction"]);
    assert_near(track.motion("position", 20), states.position_at("box", 20).into(), 1e-6);
    assert_near(track.motion("velocity", 20), states.velocity_at("box", 20).into(), 1e-6);
    assert_near(track.force("gravity", 20), [0.0, 0.0, -2.0 * GRAVITY], 1e-4);
    assert_near(track.force("push", 20), [12.0, 0.0, 0.0], 1e-3);
    assert_near(track.force("formula 1", 20), [0.0, 0.0, 4.0], 1e-6);
    // The solver's contacts are good to about a percent.
    assert_near(track.force("contact", 20), [0.0, 0.0, support], 0.15);
    assert_near(track.force("friction", 20), [-0.5 * support, 0.0, 0.0], 0.15);
    assert_near(track.motion("acceleration", 20), [(12.0 - 0.5 * support) / 2.0, 0.0, 0.0], 0.1);
    assert_eq!(viewer.description()["contacts"][0]["between"], json!(["floor", "box"]));
}

#[test]
fn a_body_in_flight_gets_no_contact_from_forces_that_change_or_stop() {
    let ball = body(
        "ball",
        [1.0, 0.0, 0.0],
        "subtype: sphere, mass: 1, linear_damping: 0.3, forces: [{vec: [-9 * x, 0, 0]}]",
    );
    let thrust = "thrust: {type: force, target: ball, force: [0, 0, 30], animation: \
        {enabled: {keyframes: [{time: 0, value: true}, {time: 0.52, value: false}]}}}";
    let viewer = Viewer::ready(
        &Folder::with_scene(&format!("simulation_time: 2\n{ball}{thrust}")),
        "scene.yaml",
    );
    let track = viewer.track("ball", "");
    assert_eq!(track.names(), ["gravity", "damping", "thrust", "formula 1"]);
    assert_near(track.force("damping", 9), (-0.3 * track.motion("velocity", 9)).into(), 1e-5);
}

#[test]
fn in_a_loop_the_panel_measures_and_the_overlays_follow_what_is_played() {
    let folder = Folder::with_scene(&format!(
        "{BALL}loop: 0.5\npush: {{type: force, target: ball, force: [3, 0, 0]}}"
    ));
    let track = Viewer::ready(&folder, "scene.yaml").track("ball", "");
    assert_near(track.motion("position", 30), folder.simulate().position("ball").into(), 1e-5);
    assert_near(track.force("push", 30), [3.0, 0.0, 0.0], 1e-6);
    for column in [&track.header["drawn"], &track.header["forces"][1]["points"]] {
        assert_near(track.columns[column.as_u64().unwrap() as usize][30], [0.0; 3], 1e-6);
    }
}

#[test]
fn any_particle_of_many_has_its_own_forces() {
    let scene = "
        simulation_time: 0.5
        dust: {type: particles, number: 5000, mass: 2, position: [i, 0, 9], forces: [{vec: [0, i / n + t, 0]}]}
        puck: {type: particles, mass: 2, velocity: [5, 0, 0], ground: true, friction: 0.25}
    ";
    let viewer = Viewer::ready(&Folder::with_scene(scene), "scene.yaml");
    let dust = viewer.track("dust", "frame=0&x=4321.2&y=0&z=9");
    assert_eq!(
        (&dust.header["particle"], dust.names()),
        (&json!(4321), vec!["gravity", "formula 1"])
    );
    assert_near(dust.force("formula 1", 15), [0.0, 4321.0 / 5000.0 + 0.5, 0.0], 1e-6);
    let puck = viewer.track("puck", "particle=0");
    assert_near(puck.force("contact", 10), [0.0, 0.0, 2.0 * GRAVITY], 1e-3);
    assert_near(puck.force("friction", 10), [-0.5 * GRAVITY, 0.0, 0.0], 1e-3);
    assert_eq!(viewer.sheet("overlays").0.as_array().unwrap().len(), 201);
    for query in ["particle=5000", "frame=16"] {
        let request = format!("GET /take/{}/track?body=0&{query}", viewer.status["take"]);
        assert_eq!(viewer.ask(&request).0, 404);
    }
}

#[test]
fn a_cloth_that_falls_flat_ends_with_air_bearing_its_weight() {
    let scene = "
        simulation_time: 2
        warmup: 0.5
        sheet: {type: softbody, kind: cloth, size: [1, 1, 0], cells: [2, 2], mass: 0.1, aero: {drag: 1}}
    ";
    let folder = Folder::with_scene(scene);
    let track = Viewer::ready(&folder, "scene.yaml").track("sheet", "");
    assert_near(
        track.motion("position", 60),
        folder.simulate().points("soft/sheet/center", 60)[0].into(),
        1e-5,
    );
    assert_near(track.force("gravity", 60), [0.0, 0.0, -0.1 * GRAVITY], 1e-5);
    assert_near(track.force("air", 60), [0.0, 0.0, 0.1 * GRAVITY], 0.02);
}

#[test]
fn a_folder_gives_its_variants_their_draws_and_their_physics() {
    let drawn =
        BALL.replace("physics", "mass: {distribution_type: range, start: 1, end: 2}, physics");
    let folder = Folder::with_scene(&format!("{drawn}overlays: {{trails: true}}"));
    folder.succeed("bake scene.yaml --variants 4 --shard 1/2 -o out");
    let mut viewer = Viewer::ready(&folder, "out");
    assert_eq!(
        (&viewer.description()["variant"], &viewer.description()["variants"]),
        (&json!(1), &json!([1, 3]))
    );
    viewer.ask("POST /variant/3");
    viewer.until_baked_again();
    let draws = &folder.json("out/000003/report.json")["draws"];
    assert_eq!(
        (&viewer.description()["draws"], &json!(viewer.mass("ball"))),
        (draws, &draws["ball/mass"])
    );
    assert!(viewer.part("scene.glb") == folder.read("out/000003/scene.glb"));
    viewer.ask("POST /variant/2");
    viewer.until_it_says("holds no variant 2");

    // The stored clip still plays when its scene has come to mean something else.
    folder.write("out/000001/resolved.yaml", format!("{BALL}gravity: 1"));
    let stale = Viewer::ready(&folder, "out/000001");
    assert!(stale.status["messages"].to_string().contains("no longer bakes"));
    assert!(stale.part("scene.glb") == folder.read("out/000001/scene.glb"));
    assert_eq!(stale.description()["scene"], Value::Null);

    folder.succeed("bake scene.yaml --format npz -o arrays");
    assert!(Viewer::ready(&folder, "arrays").part("scene.glb").starts_with(b"glTF"));
}

#[test]
fn a_glb_is_served_again_when_it_is_replaced() {
    let folder = Folder::with_scene(BALL);
    folder.succeed("bake scene.yaml -o clip.glb");
    let mut viewer = Viewer::ready(&folder, "clip.glb");
    folder.succeed("bake scene.yaml --set fps=10 -o clip.glb");
    viewer.until_baked_again();
    assert!(viewer.part("scene.glb") == folder.read("clip.glb"));
}

#[test]
fn bad_input_is_refused_with_a_hint() {
    let folder = Folder::with_scene(BALL);
    folder.succeed("bake scene.yaml -o out");
    folder.write("text.glb", "no clip");
    folder.write("old/package.json", r#"{"name": "three", "version": "0.100.0"}"#);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (arguments, expected) in [
        ("scen.yaml", "scene.yaml"),
        ("none.glb", "cannot read `none.glb`"),
        ("text.glb", "it is not glTF"),
        ("old", "holds no baked variant"),
        ("out --variant 4", "holds no variant 4"),
        ("out --seed 4", "is a baked folder"),
        ("out/000000/scene.glb --set gravity=1", "is one baked clip"),
        ("scene.yaml --three old", "is three.js 0.100.0"),
        ("scene.yaml --three out", "npm install"),
        (&format!("scene.yaml --port {}", taken.local_addr().unwrap().port()), "cannot listen"),
    ] {
        let outcome = folder.run(&format!("view --no-open {arguments}"));
        assert_eq!(outcome.code, 2, "{arguments}");
        assert!(outcome.err.contains(expected) && outcome.err.contains("hint"), "{}", outcome.err);
    }
}
