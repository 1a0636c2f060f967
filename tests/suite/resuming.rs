//! Going on with a dataset: from another place, with more formats, or with another scene.

use std::fs;
use std::time::SystemTime;

use crate::harness::*;
use crate::shapes::Shape;

/// It names files in every way: from a parent in another folder, by a draw, and by a macro on that.
const SCENE: &str = "
    parent_config: base/parent
    variants: 3
    simulation_time: 0.1
    outputs: [glb, usda]
    rock: {type: geometry, subtype: mesh, physics: rigidbody, path: '$[/pick]', label: 'of $[/pick]'}
    twin: {type: geometry, subtype: cube, texture_path: '$[/pick].png'}";

fn project(top: &str) -> Folder {
    let folder = Folder::new();
    folder.write(&format!("{top}/scene.yaml"), dedent(SCENE));
    let parent = "
        pick: {distribution_type: folder, value: rocks, suffix: obj, index: '$[/frame]'}
        sign: {type: geometry, subtype: cube, texture_path: ../letter.png}";
    folder.write(&format!("{top}/base/parent.yaml"), dedent(parent));
    for (name, height) in [("a", 1.0), ("b", 2.0)] {
        folder.write(&format!("{top}/base/rocks/{name}.obj"), brick(height));
    }
    let letter = fs::read(root().join("tests/interop/scenes/letter.png")).unwrap();
    for name in ["letter", "base/rocks/a.obj", "base/rocks/b.obj"] {
        folder.write(&format!("{top}/{name}.png"), &letter);
    }
    folder
}

fn brick(height: f32) -> String {
    Shape::cuboid([0.0; 3], [1.0, 1.0, height]).obj()
}

fn modified(folder: &Folder, name: &str) -> SystemTime {
    folder.path(name).metadata().unwrap().modified().unwrap()
}

#[test]
fn a_project_resumes_and_replays_wherever_it_is_and_however_it_is_named() {
    let folder = project("first");
    folder.succeed("bake first/scene.yaml -o first/out --strict");
    let baked = folder.files("first/out");
    assert_eq!(folder.json("first/out/000001/report.json")["draws"]["pick"], "rocks/b.obj");
    for (name, bytes) in &baked {
        let text = String::from_utf8_lossy(bytes);
        assert!(
            !text.contains("first") && !text.contains(folder.path("").to_str().unwrap()),
            "{name}"
        );
    }

    fs::create_dir(folder.path("deep")).unwrap();
    fs::rename(folder.path("first"), folder.path("deep/second")).unwrap();
    let mut scenes = vec![
        "deep/second/scene.yaml".to_owned(),
        "./deep/second/base/../scene.yaml".to_owned(),
        folder.path("deep/second/scene.yaml").display().to_string(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("deep/second", folder.path("link")).unwrap();
        scenes.push("link/scene.yaml".to_owned());
    }
    for scene in scenes {
        fs::remove_dir_all(folder.path("deep/second/out/000002")).unwrap();
        let said = folder.succeed(&format!("bake {scene} -o deep/second/out --strict")).err;
        assert!(said.contains("2 already there"), "{said}");
        assert!(folder.files("deep/second/out") == baked, "{scene}");
    }
    folder.succeed("bake deep/second/out/000001/resolved.yaml -o again.glb --strict");
    assert!(folder.read("again.glb") == baked["000001/scene.glb"]);
}

#[test]
fn a_variant_is_the_same_wherever_it_is_baked_and_a_moved_folder_is_linked_again() {
    let folder = project("project");
    folder.succeed("bake project/scene.yaml -o project/out");
    folder.succeed("bake project/scene.yaml -o far/away/out");
    assert!(
        folder.read("project/out/manifest.jsonl") == folder.read("far/away/out/manifest.jsonl")
    );

    fs::rename(folder.path("far/away/out"), folder.path("moved")).unwrap();
    let replay = "bake moved/000000/resolved.yaml -o again.glb --strict";
    assert_eq!(folder.run(replay).code, 2);
    assert!(folder.succeed("bake project/scene.yaml -o moved").err.contains("3 already there"));
    folder.succeed(replay);
}

#[test]
fn a_motion_layer_names_its_stage_from_where_it_lies() {
    let folder = Folder::new();
    folder.write("set/seesaw.usda", fs::read(root().join("samples/seesaw.usda")).unwrap());
    for (output, layer, path) in [
        ("out", "out/000000/motion.usda", "../../set/seesaw.usda"),
        ("set/motion.usda", "set/motion.usda", "./seesaw.usda"),
    ] {
        folder.succeed(&format!(
            "bake set/seesaw.usda --set simulation_time=0.1 --format usd-layer -o {output}"
        ));
        let text = String::from_utf8(folder.read(layer)).unwrap();
        assert!(text.contains(&format!("subLayers = [@{path}@]")), "{text}");
    }
    fs::rename(folder.path("out"), folder.path("set/out")).unwrap();
    let again = "bake set/seesaw.usda --set simulation_time=0.1 --format usd-layer -o set/out";
    folder.succeed(again);
    let text = String::from_utf8(folder.read("set/out/000000/motion.usda")).unwrap();
    assert!(text.contains("subLayers = [@../../seesaw.usda@]"), "{text}");
    assert!(folder.succeed(again).err.contains("1 already there"));
}

#[test]
fn resuming_notices_each_kind_of_change_to_the_files_and_names_it() {
    let folder = project(".");
    let textured = "mtllib a.mtl\nusemtl red\n".to_owned() + &brick(1.0);
    folder.write("base/rocks/a.obj", textured);
    folder.write("base/rocks/a.mtl", "newmtl red\nKd 1 0 0\n");
    folder.succeed("bake scene.yaml -o out");
    let refusal = || {
        let outcome = folder.run("bake scene.yaml -o out --jobs 1");
        assert_eq!(outcome.code, 2, "{}", outcome.err);
        outcome.err
    };
    folder.write("base/rocks/a.mtl", "newmtl red\nKd 0 1 0\n");
    assert!(refusal().contains("`base/rocks/a.mtl` has changed"));
    folder.write("base/rocks/a.mtl", "newmtl red\nKd 1 0 0\n");
    folder.write("base/rocks/ab.obj", brick(3.0));
    assert!(refusal().contains(r#"`pick` was "rocks/b.obj", and is now "rocks/ab.obj""#));
}

#[test]
fn a_run_that_differs_from_the_folders_dataset_is_warned_of_and_told_how() {
    let changes = [
        ("--seed 4", "the seed was 0, and is now 4"),
        ("--set simulation_time=0.2", "`simulation_time` was 0.1, and is now 0.2"),
        ("--set rock/mass=3", "`rock/mass` is new"),
        ("--set sign=null", "`sign` is gone"),
        ("--format npz", "the formats were `glb`, `usda`, and are now `npz`"),
    ];
    for (change, named) in changes {
        let folder = project(".");
        folder.succeed("bake scene.yaml -o out --shard 0/2");
        let before = folder.files("out");
        let refused = folder.run(&format!("bake scene.yaml -o out --shard 1/2 --strict {change}"));
        assert!(refused.code == 2 && folder.files("out") == before, "{}", refused.err);
        let said = folder.succeed(&format!("bake scene.yaml -o out --shard 1/2 {change}")).err;
        assert!(
            said.contains("warning: `out` holds another dataset") && said.contains(named),
            "{said}"
        );
    }
}

#[test]
fn a_new_index_after_a_mesh_was_edited_is_warned_of_and_after_a_remark_is_not() {
    let folder = project(".");
    folder.succeed("bake scene.yaml -o out --variant 1");
    folder.write("scene.yaml", dedent(SCENE) + "# A remark.\n");
    folder.succeed("bake scene.yaml -o out --variant 3 --seed 0 --strict");
    folder.write("scene.yaml", dedent(SCENE));
    folder.succeed("bake scene.yaml -o edited --variant 1");
    folder.write("base/rocks/b.obj", brick(5.0));
    // Only the second variant of this shard draws the edited mesh.
    let said = folder.succeed("bake scene.yaml -o edited --variants 6 --shard 2/3").err;
    assert!(said.contains("in variant 1, `base/rocks/b.obj` has changed"), "{said}");
}

#[test]
fn shards_that_start_together_notice_each_other() {
    let (folder, said) = (project("."), std::sync::Mutex::new(String::new()));
    let mut options = simkiln::Options::default();
    (options.output, options.variants) = (Some(folder.path("out")), simkiln::Variants::Only(0));
    let listen = |progress: simkiln::Progress| match progress {
        simkiln::Progress::Started(_) => {
            _ = folder.succeed("bake scene.yaml -o out --variant 1 --seed 4")
        }
        simkiln::Progress::Messages(messages) => *said.lock().unwrap() += &messages.to_string(),
        _ => {}
    };
    let scene = simkiln::SceneFile::load(folder.path("scene.yaml"), &[]).unwrap();
    simkiln::bake(&scene, &options, &listen).unwrap();
    assert!(said.into_inner().unwrap().contains("the seed was 4, and is now 0"));
}

const FILMED: &str = "
    parent_config: studio
    variants: 2
    simulation_time: 0.1
    fps: 10
    screen_width: 24
    screen_height: 16
    render: {quality: draft}
    box: {type: geometry, subtype: cube, physics: rigidbody, transform_operators: [translate: [0, 0, 1]]}";

#[test]
fn adding_formats_writes_only_those_and_ends_as_one_bake_of_them_all_does() {
    let folder = Folder::with_scene(FILMED);
    folder.succeed("bake scene.yaml -o whole --format glb,npz,parquet,rgb,tracks,coco");
    let orders = [
        ["npz", "tracks", "glb,rgb", "coco,parquet"],
        ["rgb,npz", "tracks", "coco", "parquet,glb"],
    ];
    for (at, order) in orders.iter().enumerate() {
        let first = format!("out{at}/000001/states.npz");
        let mut written = None;
        for formats in order {
            folder.succeed(&format!("bake scene.yaml -o out{at} --format {formats} --strict"));
            assert_eq!(
                *written.get_or_insert(modified(&folder, &first)),
                modified(&folder, &first)
            );
        }
        assert!(folder.files(&format!("out{at}")) == folder.files("whole"), "{order:?}");
    }
    assert!(
        folder.succeed("bake scene.yaml -o whole --format npz").err.contains("2 already there")
    );

    // Mending keeps the formats that this run does not ask for, with or without the report.
    for name in ["states.npz", "report.json"] {
        folder.write(&format!("out0/000001/{name}"), "");
        folder.succeed("bake scene.yaml -o out0 --format glb");
        assert!(folder.files("out0") == folder.files("whole"), "{name}");
    }
}

#[test]
fn a_format_may_be_added_in_the_scene_too() {
    let folder = Folder::with_scene(&format!("{FILMED}\n    outputs: [glb]"));
    folder.succeed("bake scene.yaml -o out");
    let written = modified(&folder, "out/000000/scene.glb");
    folder.write("scene.yaml", dedent(FILMED) + "outputs: [glb, depth]");
    folder.succeed("bake scene.yaml -o out");
    folder.succeed("bake scene.yaml -o whole");
    assert!(folder.files("out") == folder.files("whole"));
    assert_eq!(modified(&folder, "out/000000/scene.glb"), written);
}

#[test]
fn a_variant_that_cannot_have_an_added_format_keeps_what_it_has() {
    let scene = format!("{FILMED}\n    screen_width: '24 + 16000 * $[/frame]'").replacen(
        "screen_width: 24",
        "",
        1,
    );
    let folder =
        Folder::with_scene(&scene.replace("screen_height: 16", "screen_height: $[/screen_width]"));
    folder.succeed("bake scene.yaml -o out");
    let before = folder.files("out/000001");
    let outcome = folder.run("bake scene.yaml -o out --format depth --max-memory 1G");
    assert!(outcome.code == 1 && outcome.err.contains("1 failed (index 1)"), "{}", outcome.err);
    assert!(
        folder.files("out/000001") == before && folder.path("out/000000/camera/depth").is_dir()
    );
}

#[test]
fn a_bake_tells_how_far_a_variant_has_got() {
    let (folder, told) = (Folder::new(), std::sync::Mutex::new(Vec::new()));
    let mut options = simkiln::Options::default();
    (options.output, options.variants) = (Some(folder.path("out")), simkiln::Variants::Only(1));
    options.formats = Some(vec![simkiln::Format::Depth]);
    let listen = |progress: simkiln::Progress| {
        if let simkiln::Progress::Working { variant: 1, stage, share, .. } = progress {
            told.lock().unwrap().push((stage == "rendering", share));
        }
    };
    simkiln::bake(&load(&FILMED.replace("fps: 10", "fps: 30")), &options, &listen).unwrap();
    let told = told.into_inner().unwrap();
    assert!(
        told.is_sorted() && told.contains(&(false, 1.0)) && told.contains(&(true, 0.5)),
        "{told:?}"
    );
}

#[test]
fn a_shard_after_a_file_was_added_to_a_drawn_folder_is_warned_of() {
    let folder = project(".");
    folder.succeed("bake scene.yaml -o out --shard 0/2");
    folder.write("base/rocks/0.obj", brick(3.0));
    folder.write("base/rocks/0.obj.png", folder.read("letter.png"));
    let refused = folder.run("bake scene.yaml -o out --shard 1/2 --strict");
    assert!(refused.code == 2 && refused.err.contains("holds another dataset"), "{}", refused.err);
}

#[test]
fn a_warning_comes_before_the_simulation() {
    let (folder, told) = (Folder::new(), std::sync::Mutex::new(Vec::new()));
    let listen = |progress: simkiln::Progress| match progress {
        simkiln::Progress::Messages(_) => told.lock().unwrap().push("warning"),
        simkiln::Progress::Working { .. } => told.lock().unwrap().push("working"),
        _ => {}
    };
    let scene = load(
        "unused: 1\nsimulation_time: 0.2\nbox: {type: geometry, subtype: cube, physics: rigidbody}",
    );
    for output in ["out", "clip.glb"] {
        let mut options = simkiln::Options::default();
        options.output = Some(folder.path(output));
        simkiln::bake(&scene, &options, &listen).unwrap();
        let mut told = std::mem::take(&mut *told.lock().unwrap());
        told.dedup();
        assert_eq!(told, ["warning", "working"], "{output}");
    }
}
