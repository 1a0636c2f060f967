//! A key that a later version of the language added does not take a scene's variable from it.

use serde_json::{Value, json};
use simkiln::{SceneFile, Severity};

use crate::harness::*;

const BALL: &str =
    "simulation_time: 0\nball: {type: geometry, subtype: sphere, physics: rigidbody}\n";
const SETTINGS: [&str; 5] =
    ["accuracy", "solver", "rolling_friction", "spinning_friction", "language_version"];

/// The severity and text of each message about a scene's first variant.
fn said(text: &str) -> Vec<(Severity, String)> {
    let said = load(text).variant(0).map_or_else(|errors| errors, |variant| variant.warnings());
    said.messages().iter().map(|message| (message.severity, message.message.clone())).collect()
}

#[track_caller]
fn assert_says(text: &str, severity: Severity, part: &str) {
    let said = said(text);
    assert!(
        matches!(&said[..], [(found, text)] if *found == severity && text.contains(part)),
        "{said:?}"
    );
}

fn accuracy_of(folder: &Folder, arguments: &str) -> Value {
    folder.succeed(&format!("bake {arguments} -o out --overwrite"));
    folder.json("out/000000/report.json")["solver"]["accuracy"].clone()
}

#[test]
fn a_mentioned_setting_stays_a_variable_in_either_dialect() {
    for key in SETTINGS {
        let text = format!(
            "simulation_time: 0\n{key}: 7\nball: {{type: geometry, subtype: sphere, physics: rigidbody, mass: '$[/{key}]'}}"
        );
        for text in [iro(&text), text] {
            assert_says(&text, Severity::Note, &format!("a macro mentions `{key}`"));
            assert_eq!(simulate(&text).mass("ball"), 7.0);
        }
    }
}

#[test]
fn a_mentioned_key_of_a_mutable_stays_a_variable() {
    for key in ["rolling_friction", "spinning_friction"] {
        // The key takes no negative value, and would draw a warning on what is only drawn.
        let text =
            format!("ball: {{type: geometry, subtype: sphere, {key}: -2, radius: '-$[{key}]'}}");
        assert_says(&text, Severity::Note, key);
        assert_says(&format!("language_version: 2\n{text}"), Severity::Error, key);
    }
}

#[test]
fn a_mention_of_the_top_level_leaves_the_key_of_a_mutable_alone() {
    let text = "rolling_friction: 0.1\nball: {type: geometry, subtype: sphere, rolling_friction: '$[/rolling_friction]'}";
    let said = said(text);
    assert!(said[0].1.contains("`rolling_friction` has no effect, since this is not a rigid body"));
    assert_eq!(
        said.iter().map(|message| message.0).collect::<Vec<_>>(),
        [Severity::Warning, Severity::Note]
    );
}

#[test]
fn a_mentioned_key_of_require_stays_a_variable() {
    for key in ["energy_gain", "max_energy_gain"] {
        let text = format!("{BALL}require: {{{key}: -3, max_speed: '-$[{key}]'}}");
        assert_says(&text, Severity::Note, key);
        assert_says(&format!("language_version: 2\n{text}"), Severity::Error, "energy_gain");
    }
}

#[test]
fn stating_the_version_makes_it_the_setting_through_parents_set_and_replay() {
    let folder = Folder::with_scene(
        "parent_config: base\nname: run_$[/accuracy]\nshown: $[/name]\nball: {type: geometry, subtype: sphere, label: '$[/shown]'}",
    );
    folder.write("base.yaml", "simulation_time: 0\naccuracy: exact");
    for (more, expected) in [("", "standard"), (" --set language_version=2", "exact")] {
        assert_eq!(accuracy_of(&folder, &format!("scene.yaml{more}")), expected);
        folder.write("again.yaml", folder.read("out/000000/resolved.yaml"));
        assert_eq!(accuracy_of(&folder, "again.yaml --strict"), expected);
    }
    folder.write("base.yaml", "language_version: 2\nsimulation_time: 0\naccuracy: exact");
    assert_eq!(accuracy_of(&folder, "scene.yaml --set accuracy=draft"), "draft");
}

#[test]
fn a_mentioned_language_version_states_nothing() {
    let text = format!(
        "{BALL}language_version: 2\naccuracy: 0.5\ngravity: $[/language_version] * $[/accuracy]"
    );
    assert_eq!(
        said(&text).iter().map(|message| message.0).collect::<Vec<_>>(),
        [Severity::Note; 2]
    );
}

#[test]
fn a_mutable_or_a_draw_may_bear_a_new_settings_name() {
    for key in SETTINGS {
        for version in
            ["", "language_version: 2\n"].into_iter().filter(|line| !line.starts_with(key))
        {
            let text =
                format!("{version}simulation_time: 0\n{key}: {{type: geometry, subtype: cube}}");
            assert_eq!(simulate(&text).names, [key]);
        }
        let text = format!("{BALL}{key}: {{distribution_type: set, values: [wood]}}");
        assert_says(&text, Severity::Warning, &format!("so `{key}` has no effect"));
        assert_eq!(clip_of(&load(&text), 0).draws()[key], "wood");
    }
}

#[test]
fn a_new_setting_can_be_drawn() {
    let folder =
        Folder::with_scene(&format!("{BALL}accuracy: {{distribution_type: set, values: [draft]}}"));
    assert_eq!(accuracy_of(&folder, "scene.yaml --strict"), "draft");
}

#[test]
fn an_unused_variable_is_still_only_a_warning() {
    for line in
        ["accuracy: 0.4", "solver: pgs", "rolling_friction: [1, 2]", "solvers: 3", "accuracy: high"]
    {
        assert_says(&format!("{BALL}{line}"), Severity::Warning, "`");
        assert_says(&format!("language_version: 2\n{BALL}{line}"), Severity::Error, "`");
    }
    assert_says(&iro(&format!("{BALL}accuracy: high")), Severity::Warning, "has no effect");
    assert_says(
        &format!("resolved: {{}}\n{BALL}accuracy: high"),
        Severity::Warning,
        "has no effect",
    );
}

#[test]
fn a_version_that_cannot_be_honoured_is_refused() {
    for (value, part) in [
        ("3", "reads up to 2"),
        ("0", "from 1 to 2"),
        ("1.5", "from 1 to 2"),
        ("$[/two]", "from a macro"),
    ] {
        let text = format!("{BALL}two: 2\ngravity: $[/two]\nlanguage_version: {value}");
        let error =
            SceneFile::from_text("scene.yaml", &text, &[]).unwrap().variant(0).err().unwrap();
        assert!(error.messages()[0].message.contains(part), "{error}");
    }
}

#[test]
fn the_schema_and_explain_know_which_keys_were_added() {
    assert!(simkiln::explain(Some("accuracy")).unwrap().contains("version 2"));
    assert!(!simkiln::explain(Some("fps")).unwrap().contains("version"));
    let schema: Value = serde_json::from_str(&simkiln::json_schema()).unwrap();
    let may_be_variable = |key: &str| {
        let forms =
            schema["definitions"]["Entries"]["properties"][key]["anyOf"].as_array().unwrap();
        forms.contains(&json!({ "$ref": "#/definitions/Variable" }))
    };
    assert!(SETTINGS.into_iter().all(may_be_variable) && !may_be_variable("fps"));
}
