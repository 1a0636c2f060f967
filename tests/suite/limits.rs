//! Each limit is an error that names it, and comes before the memory is taken.

use crate::harness::*;

const CUBE: &str = "type: geometry, subtype: cube, physics: rigidbody";
const CAMERA: &str = "c: {type: camera, transform_operators: [translate: [0, 0, 5]]}";

/// The exit status and what was said. On Linux an allocation past `megabytes` would abort.
fn bake_within(folder: &Folder, megabytes: u64) -> (Option<i32>, String) {
    if !cfg!(target_os = "linux") {
        let limit = megabytes * 3 / 4;
        let outcome = folder.run(&format!("bake scene.yaml -o out --max-memory {limit}M"));
        return (Some(outcome.code), outcome.err);
    }
    let script = format!(
        "ulimit -v {}; exec '{}' bake scene.yaml -o out -j 1",
        megabytes << 10,
        env!("CARGO_BIN_EXE_simkiln")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn refusal(folder: &Folder) -> String {
    let (code, said) = bake_within(folder, 2048);
    assert_eq!(code, Some(2), "{said:.500}");
    said
}

#[test]
fn a_scene_that_outgrows_a_small_machine_is_refused_and_a_smaller_one_bakes() {
    let dust = "type: particles, position: [random(), random(), 1 + random()]";
    let place = "['$[index] % 250 / 2', '$[index] // 250 / 2', 0.3]";
    let cubes = format!("{CUBE}, size: 0.3, transform_operators: [translate: {place}]");
    for (scene, megabytes, too_many, few) in [
        (
            format!("simulation_time: 0.5\noutputs: glb\np: {{{dust}, number: N}}"),
            512,
            240_000,
            30_000,
        ),
        (
            format!("simulation_time: 0.1\noutputs: npz\np: {{{dust}, number: 2, count: N}}"),
            1024,
            20_000,
            1000,
        ),
        (
            format!("simulation_time: 0.1\noutputs: usdc\nb: {{{cubes}, count: N}}"),
            1024,
            30_000,
            1000,
        ),
    ] {
        let bake = |number: u32| {
            bake_within(&Folder::with_scene(&scene.replace('N', &number.to_string())), megabytes)
        };
        let (code, said) = bake(too_many);
        assert!(
            code == Some(2) && said.contains("of memory") && said.contains("scene.yaml:"),
            "{scene}: {said:.500}"
        );
        let (code, said) = bake(few);
        assert_eq!(code, Some(0), "{scene}: {said:.500}");
    }
}

#[test]
fn the_estimate_of_disk_is_never_low() {
    let spin =
        "initial_angular_velocity: {distribution_type: range, start: [1, 1, 1], end: [9, 9, 9]}";
    let place =
        "transform_operators: [translate: ['$[index] % 3 * 0.3', 0, '0.2 + $[index] // 3 * 0.3']]";
    let settings = "parent_config: studio\naccuracy: draft\nscreen_width: 32\nscreen_height: 24\nrender: {quality: draft}";
    for content in [
        format!("b: {{{CUBE}, size: 0.3, count: 30, {spin}, {place}}}"),
        "b: {type: geometry, subtype: torus, count: 40, color: {distribution_type: color}}"
            .to_owned(),
        "p: {type: particles, number: 3, count: 9, velocity: [random(), random(), 3]}".to_owned(),
        "p: {type: particles, number: 1500, lifetime: 9, velocity: [random(), random(), 3]}"
            .to_owned(),
        format!(
            "s: {{type: softbody, preset: cotton, cells: [1, 40], size: [0.1, 2, 0], count: 2, {place}}}"
        ),
        format!(
            "s: {{type: softbody, preset: jelly, cells: 3, size: [0.2, 0.2, 0.2], count: 2, {place}}}"
        ),
        format!("s: {{type: softbody, kind: rope, particles: 40, count: 1, {place}}}"),
    ] {
        let folder = Folder::with_scene(&format!("{settings}\nsimulation_time: 0.4\n{content}"));
        for formats in
            ["glb", "gltf", "npz", "parquet", "usda", "usdz", "rgb,instance", "depth,boxes,coco"]
        {
            let checked =
                folder.succeed(&format!("check scene.yaml --json --format {formats}")).out;
            let checked: serde_json::Value = serde_json::from_str(&checked).unwrap();
            folder.succeed(&format!("bake scene.yaml -o out_{formats} --format {formats}"));
            let variant = folder.path(&format!("out_{formats}/000000"));
            let written = bytes_under(&variant);
            let estimate = checked["output_bytes"].as_u64().unwrap();
            assert!(written <= estimate, "{content} as {formats}: {written} > {estimate}");
        }
    }
}

fn bytes_under(path: &std::path::Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_under(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}

#[test]
fn past_each_limit_is_a_short_error_with_its_place() {
    let doubling = |line: fn(usize) -> String| (1..30).map(line).collect::<String>();
    let formula = |text: String| format!("p: {{type: particles, forces: [vec: ['{text}', 0, 0]]}}");
    let cloths = "b: {count: 1000, type: softbody, kind: cloth, cells: 400";
    let walker = root().join("samples/assets/walker.glb");
    let walker = format!("type: character, path: '{}'", walker.display());
    for (scene, words) in [
        (format!("a: {}{}", "[".repeat(100_000), "]".repeat(100_000)), "more than 128 deep"),
        (format!("a: {}{}", "[".repeat(200), "]".repeat(200)), "more than 128 deep"),
        (format!("a: [{}]", "1,\n".repeat(3_000_000)), "more than 2000000 values"),
        (
            "a0: &a0 [1]\n".to_owned()
                + &doubling(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)),
            "100 times",
        ),
        (
            "a0: [1]\n".to_owned()
                + &doubling(|at| format!("a{at}: ['$[/a{0}]', '$[/a{0}]']\n", at - 1)),
            "20000000 values",
        ),
        (doubling(|at| format!("b{at}: {{count: 100000, {CUBE}}}\n")), "limit of 250000 entries"),
        (
            "b: {count: 1000, type: geometry, subtype: pyramid, pyramid_size: 100}".to_owned(),
            "`pyramid_size`",
        ),
        (format!("simulation_time: 1e9\nb: {{{CUBE}}}"), "the limit is 1000000"),
        (format!("simulation_time: 1000\nb: {{count: 1500, {CUBE}}}"), "the limit is 1.5 GiB"),
        (
            format!(
                "simulation_time: 100\nb: {{count: 300, {CUBE}}}\nf: {{count: 300, type: force, target: b, force: [1, 0, 0]}}"
            ),
            "of memory",
        ),
        ("b: {type: softbody, kind: cuboid, cells: 1000}".to_owned(), "the limit is 200000"),
        (format!("{cloths}}}"), "lower `count`, `cells`"),
        (format!("{cloths}, placement: {{region: [[0, 0, 0], [99, 99, 99]]}}}}"), "of memory"),
        ("p: {type: particles, number: 20000000}".to_owned(), "lower `number`"),
        ("p: {count: 1000, type: particles, number: 1000000}".to_owned(), "of memory"),
        ("w: {count: 2000, type: water, cells: 512}".to_owned(), "of memory"),
        (
            format!("simulation_time: 0\nsteps_per_second: 1e7\nc: {{{walker}, ease_in: 60}}"),
            "shorten `ease_in`",
        ),
        (format!("simulation_time: 100\nc: {{{walker}, count: 3000}}"), "of memory"),
        (
            format!(
                "simulation_time: 100\noutputs: npz\np: {{type: particles, number: 3000}}\ntwins: {{{}}}",
                String::from_iter((0..9).map(|at| format!("t{at}: {{gravity: {at}}}, ")))
            ),
            "fewer `twins`",
        ),
        (formula(format!("max({}x)", "x,".repeat(30_000))), "the limit is 50000"),
        (formula(format!("{}x", "x+".repeat(600))), "more than 500 operations"),
        (formula(format!("{}x{}", "(".repeat(99), ")".repeat(99))), "more than 64 deep"),
        (
            "b: {type: geometry, subtype: mesh, path: huge.stl}".to_owned(),
            "over the limit of 1 GiB",
        ),
        ("b: {type: geometry, subtype: mesh, path: large.stl}".to_owned(), "simplify this file"),
        (
            format!(
                "outputs: rgb\nsimulation_time: 0\nscreen_width: 16384\nscreen_height: 16384\n{CAMERA}"
            ),
            "`screen_width`",
        ),
        (format!("outputs: normal\nsimulation_time: 3000\n{CAMERA}"), "the limit is 256.0 GiB"),
    ] {
        let folder = Folder::with_scene(&scene);
        for (name, bytes) in [("huge.stl", 3 << 30), ("large.stl", 900 << 20)]
            .into_iter()
            .filter(|file| scene.contains(file.0))
        {
            std::fs::File::create(folder.path(name)).unwrap().set_len(bytes).unwrap();
        }
        let said = refusal(&folder);
        assert!(
            said.contains(words) && said.contains("scene.yaml:") && said.len() < 3000,
            "{scene:.99}: {said:.999}"
        );
    }
}

#[test]
fn a_twin_adds_its_own_size_to_the_estimate() {
    let estimate = |twins: &str| {
        let scene = format!("outputs: npz\nn: 1\np: {{type: particles, number: '$[/n]'}}\n{twins}");
        let overview = simkiln::check(&load(&scene), &Default::default()).overview.unwrap();
        [overview.memory_bytes, overview.output_bytes]
    };
    let [alone, with_twin] = ["", "twins: {many: {n: 10000}}"].map(estimate);
    // A position and a velocity for each particle in each of at least 30 frames.
    assert!((0..2).all(|at| with_twin[at] - alone[at] > 24 * 10_000 * 30), "{with_twin:?}");
}

#[test]
fn max_memory_moves_the_limit_both_ways() {
    let folder = Folder::with_scene(&format!("simulation_time: 1000\nb: {{count: 1500, {CUBE}}}"));
    assert!(folder.run("check scene.yaml --format npz").err.contains("raise `--max-memory`"));
    folder.succeed("check scene.yaml --format npz --max-memory 16G");
    let small = folder.run("check scene.yaml --set simulation_time=1 --max-memory 10MB");
    assert!(small.code == 2 && small.err.contains("the limit is 10 MiB"), "{}", small.err);
    assert!(folder.run("check scene.yaml --max-memory 16").err.contains("with its unit"));
}
