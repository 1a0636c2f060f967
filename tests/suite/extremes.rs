//! Scenes made from the schema, with values at the ends of their ranges. Each bakes to finite, valid
//! files or gives a diagnostic.

use std::collections::BTreeMap;
use std::io::Cursor;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Map, Value, json};
use simkiln::{Clip, Format, SceneFile};

/// Their size sets how long a bake takes, so only their least values are tried.
const COSTLY: [&str; 18] = [
    "simulation_time",
    "fps",
    "steps_per_second",
    "substeps",
    "impact_iterations",
    "settle",
    "warmup",
    "count",
    "number",
    "cells",
    "subdivisions",
    "particles",
    "pyramid_size",
    "solver_iterations",
    "pgs_iterations",
    "tries",
    "screen_width",
    "screen_height",
];

/// The share of scenes that bake, by the kind of their second mutable, as measured on 1500 or more. A check
/// that refuses too much lowers one, and a check that is lost raises one.
const BAKED_SHARES: [(&str, f64); 10] = [
    ("camera", 0.54),
    ("field", 0.57),
    ("force", 0.56),
    ("geometry", 0.66),
    ("joint", 0.59),
    ("light", 0.65),
    ("particles", 0.66),
    ("softbody", 0.63),
    ("water", 0.63),
    ("wind", 0.59),
];

struct Maker {
    schema: Value,
    chance: ChaCha8Rng,
}

impl Maker {
    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among.choose(&mut self.chance).unwrap().clone()
    }

    /// Every key that an object may have, whatever its kind, with the schemas that it has.
    fn keys(&self, schema: &Value, kind: &Value, found: &mut Vec<(String, Value)>) {
        if let Some(name) = schema["$ref"].as_str() {
            return self.keys(self.schema.pointer(&name[1..]).unwrap(), kind, found);
        }
        found.extend(
            schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, property)| (key.clone(), property.clone())),
        );
        for part in schema["allOf"].as_array().into_iter().flatten() {
            let tests = part["if"]["properties"].as_object().into_iter().flatten();
            let holds = |(key, test): (&String, &Value)| {
                kind[key]
                    .as_str()
                    .is_some_and(|word| words(test).iter().any(|allowed| allowed == word))
            };
            if part["if"].is_null() {
                self.keys(part, kind, found);
            } else if part["if"]["properties"].is_object() && tests.clone().all(holds) {
                self.keys(&part["then"], kind, found);
            }
        }
    }

    fn value(&mut self, key: &str, schema: &Value, depth: u32) -> Value {
        let is_plain = |choice: &&Value| {
            !["Macro", "Numeral", "None", "Distribution", "Variable"]
                .iter()
                .any(|name| choice["$ref"].as_str().is_some_and(|path| path.ends_with(name)))
        };
        if let Some(name) = schema["$ref"].as_str() {
            return self.value(key, &self.schema.pointer(&name[1..]).unwrap().clone(), depth);
        }
        if let Some(forms) = schema["anyOf"].as_array() {
            let form = self.pick(&forms.iter().filter(is_plain).collect::<Vec<_>>());
            return self.value(key, form, depth);
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        if key == "value" {
            return self.pick(&[
                json!([1e15, 0, -1e-9]),
                json!([0, 0, 0]),
                json!([1, 2, 3]),
                json!(1e15),
                json!(0),
                json!(true),
            ]);
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("number" | "integer") => {
                let least = schema["minimum"]
                    .as_f64()
                    .or(schema["exclusiveMinimum"].as_f64().map(|own| own + 1e-30))
                    .unwrap_or(-1e15);
                // The slower the playback, the more frames.
                let least = if key == "time_scale" { 0.1 } else { least };
                let most = if COSTLY.contains(&key) {
                    2.0
                } else {
                    schema["maximum"].as_f64().unwrap_or(1e15)
                };
                json!(
                    self.pick(&[least, most, 0.0, 1e-9, 1e-3, 0.5, 1.0, 3.0, -1.0, 1e3, 1e7])
                        .min(most)
                        .max(least)
                )
            }
            Some("boolean") => json!(self.pick(&[true, false])),
            Some("string") if schema["pattern"].is_string() => json!(self.pick(&words(schema))),
            Some("string") => {
                json!(self.pick(&["a", "b", "", "1 / 0", "1e30 * x", "-x / 1e-30", "z < 0"]))
            }
            Some("array") => {
                let length =
                    schema["minItems"].as_u64().unwrap_or_else(|| self.pick(&[0, 1, 2, 3]));
                (0..length).map(|_| self.value(key, &schema["items"], depth + 1)).collect()
            }
            _ if depth < 4 => self.object(schema, json!({}), 2, depth + 1),
            _ => json!({}),
        }
    }

    /// `start` with up to `extra` more keys, and those that the schema requires.
    fn object(&mut self, schema: &Value, mut start: Value, extra: usize, depth: u32) -> Value {
        let mut keys = Vec::new();
        self.keys(schema, &start, &mut keys);
        keys.retain(|(key, _)| {
            !["type", "subtype", "kind", "use", "parent_config", "resolved", "outputs", "gltf"]
                .contains(&key.as_str())
        });
        let is_required =
            |key: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(key)));
        let mut chosen: Vec<_> =
            keys.iter().filter(|entry| is_required(&entry.0)).cloned().collect();
        chosen.extend(keys.sample(&mut self.chance, extra).cloned());
        for (key, property) in chosen {
            start[&key] = self.value(&key, &property, depth);
        }
        start
    }

    fn scene(&mut self) -> Value {
        let shape = self.pick(&[
            "cube", "sphere", "cylinder", "cone", "capsule", "torus", "bottle", "plane", "disk",
        ]);
        let (soft, joint) = (
            self.pick(&["cloth", "cuboid", "rope", "sphere", "cloth_tube"]),
            self.pick(&["fixed", "revolute", "prismatic", "spherical", "distance", "spring"]),
        );
        let others = [
            json!({ "type": "geometry", "subtype": shape, "physics": self.pick(&["rigidbody", "collision", "kinematic"]) }),
            // With a fabric's own `cells`, a block or sheet that starts inside a body takes minutes.
            match soft {
                "cuboid" | "cloth" => json!({ "type": "softbody", "kind": soft, "cells": 2 }),
                _ => json!({ "type": "softbody", "kind": soft }),
            },
            json!({ "type": "particles" }),
            json!({ "type": "force", "target": "a", "force": [1, 0, 0] }),
            json!({ "type": "joint", "subtype": joint, "body0": "a", "anchor": [0, 0, 1] }),
            json!({ "type": "wind" }),
            match self.pick(&["explosion", "vortex", "attractor", "formula"]) {
                "formula" => {
                    json!({ "type": "field", "subtype": "formula", "vec": ["y", "-vx", 1] })
                }
                subtype => json!({ "type": "field", "subtype": subtype }),
            },
            json!({ "type": "water" }),
            json!({ "type": "camera" }),
            json!({ "type": "light", "subtype": self.pick(&["dome", "distant", "sphere"]) }),
        ];
        let (mutable, entries) = (
            json!({ "$ref": "#/definitions/Mutable" }),
            json!({ "$ref": "#/definitions/Entries" }),
        );
        let extra = self.chance.random_range(0..2);
        let mut scene: Map<_, _> =
            self.object(&entries, json!({}), extra, 0).as_object().unwrap().clone();
        scene.extend([
            ("simulation_time".to_owned(), json!(0.1)),
            ("variants".to_owned(), json!(1)),
        ]);
        let first = json!({ "type": "geometry", "subtype": shape, "physics": "rigidbody" });
        for (name, start, most) in [("a", first, 2), ("b", self.pick(&others), 4)] {
            let extra = self.chance.random_range(0..most);
            scene.insert(name.to_owned(), self.object(&mutable, start, extra, 0));
        }
        scene.into()
    }
}

/// The words that a pattern such as `^([aA]|[bB])$` takes.
fn words(schema: &Value) -> Vec<String> {
    let pattern = schema["pattern"].as_str().unwrap_or("").trim_matches(['^', '(', ')', '$']);
    pattern
        .split('|')
        .map(|word| word.split('[').filter_map(|class| class.chars().next()).collect())
        .collect()
}

fn assert_sound(clip: &Clip, scene: &str) {
    for array in clip.arrays() {
        let may_be_dead = array.name().starts_with("particles/");
        assert!(
            array
                .numbers()
                .unwrap()
                .iter()
                .all(|number| number.is_finite() || may_be_dead && number.is_nan()),
            "{}: {scene}",
            array.name()
        );
    }
    let [glb, usda] = [Format::Glb, Format::Usda].map(|format| {
        let mut bytes = Cursor::new(Vec::new());
        clip.write(format, &mut bytes).unwrap();
        bytes.into_inner()
    });
    let file = gltf::Gltf::from_slice(&glb).unwrap_or_else(|error| panic!("{error}: {scene}"));
    for view in file
        .accessors()
        .filter(|accessor| accessor.data_type() == gltf::accessor::DataType::F32)
        .filter_map(|accessor| accessor.view())
    {
        let bytes = &file.blob.as_ref().unwrap()[view.offset()..][..view.length()];
        assert!(
            bytes.as_chunks().0.iter().all(|word| f32::from_le_bytes(*word).is_finite()),
            "{scene}"
        );
    }
    let text = String::from_utf8(usda).unwrap();
    assert!(
        !text.split(|c: char| !c.is_alphabetic()).any(|word| ["NaN", "nan", "inf"].contains(&word)),
        "{scene}"
    );
}

#[test]
fn every_scene_from_the_schema_bakes_soundly_or_is_explained() {
    let cases = std::env::var("SIMKILN_EXTREME_SCENES").map_or(1500, |own| own.parse().unwrap());
    let mut maker = Maker {
        schema: serde_json::from_str(&simkiln::json_schema()).unwrap(),
        chance: ChaCha8Rng::seed_from_u64(1),
    };
    // For each kind of second mutable, how many scenes were refused and how many baked.
    let (mut counts, mut faulty) = (BTreeMap::<String, [u32; 2]>::new(), Vec::new());
    for _ in 0..cases {
        let scene = maker.scene();
        let (text, kind) = (scene.to_string(), scene["b"]["type"].as_str().unwrap().to_owned());
        println!("{text}");
        let outcome = std::panic::catch_unwind(|| {
            match SceneFile::from_text("scene.yaml", &text, &[]).and_then(|file| file.simulate(0)) {
                Ok(clip) => {
                    assert_sound(&clip, &text);
                    true
                }
                Err(said) => {
                    assert!(
                        said.messages()
                            .first()
                            .is_some_and(|message| message.severity == simkiln::Severity::Error
                                && !message.hints.is_empty())
                    );
                    false
                }
            }
        });
        match outcome {
            Ok(is_baked) => counts.entry(kind).or_default()[usize::from(is_baked)] += 1,
            Err(_) => faulty.push(text),
        }
    }
    assert!(faulty.is_empty(), "{}", faulty.join("\n"));
    println!("refused and baked: {counts:?}");
    assert_eq!(counts.len(), BAKED_SHARES.len());
    for (kind, expected) in BAKED_SHARES {
        let [refused, baked] = counts[kind].map(f64::from);
        // A new key changes which scenes are drawn, so allow three standard errors of the share.
        let error = (expected * (1.0 - expected) / (refused + baked).min(200.0)).sqrt();
        let share = baked / (refused + baked);
        assert!((share - expected).abs() < 3.0 * error, "{kind}: {share} baked, of {counts:?}");
    }
    let baked: u32 = counts.values().map(|[_, baked]| baked).sum();
    let (share, error) =
        (f64::from(baked) / f64::from(cases), 0.5 / f64::from(cases.min(1500)).sqrt());
    assert!((share - 0.62).abs() < 3.0 * error, "{share} baked in all");
}
