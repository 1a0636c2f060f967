//! Messages that must lead to the cause, and say it once.

use simkiln::Message;

use crate::harness::*;

#[track_caller]
fn only_error(scene: &str) -> Message {
    let errors = load(scene).variant(0).err().expect("the scene has a mistake");
    assert_eq!(errors.messages().len(), 1, "{errors}");
    errors.messages()[0].clone()
}

#[test]
fn arithmetic_that_is_not_computed_is_blamed_once_where_it_is_written() {
    for (written, words, hint) in [
        ("sqrtt($[index] + 1)", "unknown name `sqrtt`", "did you mean `sqrt`?"),
        ("spacing * $[index]", "unknown name `spacing`", "write `$[spacing]`"),
        ("$[index] ^ 2", "unexpected `^`", "a power is `**`"),
        ("cos($[index] / 7", "ends too early", "`)` is missing"),
        ("2 * pi", "text with no macro", "write the result"),
    ] {
        let error = only_error(&format!(
            "
            ball:
              reach: {written}
              twice: 2 * $[reach]
              count: 30
              type: geometry
              subtype: sphere
              radius: $[reach] / 10
              transform_operators: [translate: ['$[twice] + $[index] / 3', '$[twice]', 0]]"
        ));
        assert!(error.message.contains(words) && error.hints[0].contains(hint), "{error:?}");
        assert_eq!(error.location.unwrap().line, 2, "{written}");
        assert_eq!(error.related[0].line, 7, "{written}");
    }
}

#[test]
fn a_formula_in_a_force_mutable_is_sent_to_forces() {
    for keys in [
        "force: [-10 * x, -10 * y, 0]",
        "force: -k * vz",
        "torque: [0, 0, sin(t)]",
        "animation: {force: {keyframes: [{time: 0, value: [0, 0, '$[/ball/radius] * z']}]}}",
        "vec: [-x, 0, 0]",
    ] {
        let ball = body("ball", [0.0; 3], "subtype: sphere, radius: 1");
        let error = only_error(&format!("{ball}push: {{type: force, target: ball, {keys}}}"));
        assert!(error.hints[0].contains("the body's own `forces`"), "{error:?}");
    }
}

#[test]
fn each_drawn_mesh_that_is_open_is_named() {
    let open = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\n";
    let draw = "{distribution_type: folder, value: parts, suffix: obj, index: '$[index]'}";
    for keys in [
        "type: geometry, subtype: mesh, physics: rigidbody, path",
        "type: softbody, kind: volumetric, mesh",
    ] {
        let folder = Folder::with_scene(&format!("part: {{count: 6, {keys}: {draw}}}"));
        folder.write("parts/1.obj", open);
        folder.write("parts/2.obj", format!("{open}f 2 3 4\n"));
        folder.write("parts/3.obj", open);
        let said = folder.run("check scene.yaml").err;
        assert_eq!(
            ["1.obj`", "2.obj`", "3.obj`"].map(|file| said.matches(file).count()),
            [1, 0, 1],
            "{said}"
        );
    }
}
