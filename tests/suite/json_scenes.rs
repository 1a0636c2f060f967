//! A file's extension decides whether it is read as JSON or as YAML.

use serde_json::{Value, json};
use simkiln::{Diagnostics, SceneFile};

fn values(name: &str, text: &str) -> Result<Value, Diagnostics> {
    let resolved = SceneFile::from_text(name, text, &[])?.resolve(0)?;
    Ok(serde_json::from_str(&resolved.to_json()).unwrap())
}

#[test]
fn a_json_file_may_hold_what_yaml_cannot_read() {
    // Python's `json.dumps` writes characters beyond 16 bits as such pairs.
    let text = r#"{"face": "\ud83d\ude00"}"#;
    for name in ["scene.json", "SCENE.JSON"] {
        assert_eq!(values(name, text).unwrap(), json!({ "face": "\u{1f600}" }));
    }
    assert!(values("scene.yaml", text).unwrap_err().to_string().contains("not valid YAML"));
}

#[test]
fn either_notation_opens_under_either_name() {
    let expected = json!({ "a": [1, 2.5], "b": true, "c": "yes", "seed": u64::MAX });
    let lenient = "# A note.\n{a: [1, 2.5,], 'b': yes, c: 'yes', seed: 18446744073709551615}";
    for name in ["scene.json", "scene.yaml", "scene"] {
        for text in [&expected.to_string(), lenient] {
            assert_eq!(values(name, text).unwrap(), expected, "{name}: {text}");
        }
    }
}

#[test]
fn minus_zero_in_json_is_a_whole_number() {
    let text = r#"{"seed": -0, "a": {"count": -0}, "b": [4, 5], "i": -0, "c": "$[/b~$[/i]]"}"#;
    assert_eq!(values("scene.json", text).unwrap()["c"], 4);
}

#[test]
fn a_mistake_in_json_is_shown_where_it_is() {
    let strict = "{\n\t\"ball\": {\"label\": \"\\ud83d\\ude00 \\\" [é\", \"color\": [1,0,0],\n\
                  \t\t\"type\":\"geometry\",\"subtype\":\"sphere\",\"radius\":-2}}";
    let lenient = "# A note.\nball: {type: geometry, subtype: sphere,\n  radius: -2}";
    for (text, column) in [(strict, 49), (lenient, 11)] {
        let scene = SceneFile::from_text("scene.json", text, &[]).unwrap();
        let said = scene.variant(0).err().unwrap();
        let place = said.messages()[0].location.as_ref().unwrap();
        assert_eq!((place.line, place.column), (3, column), "{said}");
        assert!(text == lenient || said.to_string().contains(" ^^\n"), "{said}");
    }
}

#[test]
fn broken_json_is_explained_as_json() {
    for (text, line, problem) in [
        ("{\"a\": 1,\n \"b\": [1, 2}\n}", 2, "not valid JSON: expected `,` or `]`"),
        ("{\"é\": [\n", 1, "not valid JSON: EOF"),
        (&"[".repeat(200), 1, "nests more than 128 deep"),
    ] {
        let said = values("scene.json", text).unwrap_err();
        assert!(said.messages()[0].message.contains(problem), "{said}");
        assert_eq!(said.messages()[0].location.as_ref().unwrap().line, line, "{said}");
    }
}
