//! Each limit is an error that names it, and comes before the memory is taken.

use crate::harness::*;

const CUBE: &str = "type: geometry, subtype: cube, physics: rigidbody";
const CAMERA: &str = "c: {type: camera, transform_operators: [translate: [0, 0, 5]]}";

/// Where there is a shell, under a cap of 2 GB, so that an allocation past it would abort.
fn refusal(folder: &Folder) -> String {
    if !cfg!(target_os = "linux") {
        return folder.run("bake scene.yaml -o out --max-memory 1.5G").err;
    }
    let script = format!(
        "ulimit -v 2097152; exec '{}' bake scene.yaml -o out -j 1",
        env!("CARGO_BIN_EXE_simkiln")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{said:.500}");
    said
}

#[test]
fn past_each_limit_is_a_short_error_with_its_place() {
    let doubling = |line: fn(usize) -> String| (1..30).map(line).collect::<String>();
    let formula = |text: String| format!("p: {{type: particles, forces: [vec: ['{text}', 0, 0]]}}");
    let cloths = "b: {count: 1000, type: softbody, kind: cloth, cells: 400";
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
fn max_memory_moves_the_limit_both_ways() {
    let folder = Folder::with_scene(&format!("simulation_time: 1000\nb: {{count: 1500, {CUBE}}}"));
    assert!(folder.run("check scene.yaml --format npz").err.contains("raise `--max-memory`"));
    folder.succeed("check scene.yaml --format npz --max-memory 16G");
    let small = folder.run("check scene.yaml --set simulation_time=1 --max-memory 10MB");
    assert!(small.code == 2 && small.err.contains("the limit is 10 MiB"), "{}", small.err);
    assert!(folder.run("check scene.yaml --max-memory 16").err.contains("with its unit"));
}
