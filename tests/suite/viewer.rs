//! The viewer's server. Its page is checked in a browser, by `tests/interop/viewer`.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::{Folder, root};
use crate::viewer_client::{BALL, Viewer};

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
