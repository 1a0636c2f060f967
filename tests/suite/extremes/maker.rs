//! Makes a scene that has one given key of the schema, and a few others at random.

use std::collections::BTreeSet;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::keys::{DRAW, ENTRIES, HARMONIZER, Keys, MUTABLE, VARIABLE, is_within};

/// Their size sets how long a bake takes, so only their least values are tried.
const COSTLY: [&str; 23] = [
    "fps",
    "steps_per_second",
    "substeps",
    "impact_iterations",
    "settle",
    "warmup",
    "ease_in",
    "count",
    "number",
    "cells",
    "subdivisions",
    "particles",
    "pyramid_size",
    "pieces",
    "solver_iterations",
    "pgs_iterations",
    "tries",
    "variants",
    "num_frames",
    "screen_width",
    "screen_height",
    "samples",
    "track_points",
];
const SECONDS: f64 = 0.1;

/// They decide which other keys there are, so one that is set is never drawn again.
const KINDS: [&str; 5] = ["subtype", "distribution_type", "harmonizer_type", "type", "kind"];
/// A made-up value of these spoils the whole scene, so they are set only in their own turn.
const SPOILERS: [&str; 3] = ["use", "parent_config", "resolved"];

pub struct Maker<'a> {
    schema: &'a Value,
    chance: ChaCha8Rng,
    /// See [`Keys::route_to`].
    route: Vec<String>,
    /// Every key that a scene has had.
    pub made: BTreeSet<String>,
}

impl<'a> Maker<'a> {
    pub fn new(schema: &'a Value) -> Maker<'a> {
        let chance = ChaCha8Rng::seed_from_u64(1);
        Maker { schema, chance, route: Vec::new(), made: BTreeSet::new() }
    }

    fn at(&self, pointer: &str) -> &'a Value {
        self.schema.pointer(pointer).unwrap_or(&Value::Null)
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among.choose(&mut self.chance).unwrap().clone()
    }

    /// Whether the key that this scene is made for lies there, or is reached from there.
    pub fn leads_through(&self, pointer: &str) -> bool {
        self.route.iter().any(|step| is_within(step, pointer))
    }

    /// Whether it lies in one of these definitions, or is reached through one.
    pub fn concerns(&self, definitions: &[&str]) -> bool {
        definitions.iter().any(|name| self.leads_through(&format!("/definitions/{name}")))
    }

    /// Each `allOf` part that holds only for some kinds, with the key that it tests and the words that pass.
    fn branches(&self, pointer: &str) -> Vec<(String, &'a str, Vec<String>)> {
        let parts = self.at(pointer)["allOf"].as_array().into_iter().flatten().enumerate();
        let branch = |(at, part): (usize, &'a Value)| {
            let (key, test) = part["if"]["properties"].as_object()?.iter().next()?;
            Some((format!("{pointer}/allOf/{at}/then"), key.as_str(), words(test)))
        };
        parts.filter_map(branch).collect()
    }

    /// Settles the kind of `object`, and lists the keys of that kind, each with whether it is required.
    fn keys(&mut self, pointer: &str, object: &mut Value) -> Vec<(&'a str, String, bool)> {
        let (schema, branches) = (self.at(pointer), self.branches(pointer));
        for (_, key, words) in branches.iter().filter(|branch| self.leads_through(&branch.0)) {
            object[*key] = json!(words[0]);
        }
        let lists = schema["allOf"].as_array().into_iter().flatten().map(|part| &part["else"]);
        let required = Vec::from_iter(
            lists.chain([schema]).flat_map(|it| it["required"].as_array()).flatten(),
        );
        let mut found = Vec::new();
        for key in schema["properties"].as_object().into_iter().flat_map(|all| all.keys()) {
            let place = format!("{pointer}/properties/{key}");
            if KINDS[..3].contains(&key.as_str()) && object.get(key).is_none() {
                object[key] = self.value(key, &place);
            }
            if KINDS.contains(&key.as_str()) && object.get(key).is_some() {
                self.made.insert(place);
            } else {
                let is_lacking = required.contains(&&json!(key)) && object.get(key).is_none();
                found.push((key.as_str(), place, is_lacking));
            }
        }
        for (branch, key, words) in branches {
            if words.iter().any(|word| object[key] == *word) {
                found.extend(self.keys(&branch, object));
            }
        }
        found
    }

    /// `object` with the keys that it lacks, and up to `extra` more.
    fn object(&mut self, pointer: &str, mut object: Value, extra: usize) -> Value {
        let (mut chosen, mut others): (Vec<_>, Vec<_>) = (self.keys(pointer, &mut object))
            .into_iter()
            .partition(|(_, place, is_lacking)| *is_lacking || self.leads_through(place));
        others.retain(|(key, ..)| !SPOILERS.contains(key));
        chosen.extend(others.sample(&mut self.chance, extra).cloned());
        for (key, place, _) in chosen {
            object[key] = self.value(key, &place);
            self.made.insert(place);
        }
        match object.get("usd_path") {
            Some(_) => _ = object.as_object_mut().unwrap().remove("path"),
            None if object["subtype"] == "mesh" => object["path"] = json!("stl/text.stl"),
            None => {}
        }
        object
    }

    fn value(&mut self, key: &str, pointer: &str) -> Value {
        let schema = self.at(pointer);
        if let Some(name) = schema["$ref"].as_str() {
            return self.value(key, &name[1..]);
        }
        if let Some(forms) = schema["anyOf"].as_array() {
            let is_plain = |form: &String| {
                let name = self.at(form)["$ref"].as_str().unwrap_or_default();
                !["Macro", "Numeral", "None", "Distribution", "Variable"]
                    .iter()
                    .any(|other| name.ends_with(other))
            };
            let forms = (0..forms.len()).map(|at| format!("{pointer}/anyOf/{at}"));
            let forms = Vec::from_iter(forms.filter(is_plain));
            let on_route = forms.iter().find(|form| self.leads_through(form)).cloned();
            let form = on_route.unwrap_or_else(|| self.pick(&forms));
            return self.value(key, &form);
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        let is_on_route = self.leads_through(pointer);
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("number" | "integer") => self.number(key, schema),
            Some("boolean") => json!(self.pick(&[true, false])),
            Some("string") if schema["pattern"].is_string() => json!(self.pick(&words(schema))),
            Some("string") => json!(self.pick(texts(key))),
            Some("array") => {
                let any = self.chance.random_range(u64::from(is_on_route)..4);
                let (length, items) = (schema["minItems"].as_u64(), format!("{pointer}/items"));
                (0..length.unwrap_or(any)).map(|_| self.value(key, &items)).collect()
            }
            Some(_) if schema["properties"].is_object() => {
                let start = match pointer.rsplit('/').next() {
                    Some("Event") => json!({ "when": "t > 0" }),
                    Some("Outcome") => json!({ "body": "a", "when": "z < 0" }),
                    Some("Placement") if self.chance.random() => {
                        json!({ "curve": [[0, 0, 0], [9, 0, 0], [9, 9, 0]] })
                    }
                    Some("Placement") => json!({ "region": [[-9, -9, 0], [9, 9, 9]] }),
                    _ => json!({}),
                };
                let most = if pointer.ends_with("Operator") { 1 } else { 2 };
                let count = self.chance.random_range(1..=most);
                self.object(pointer, start, count - usize::from(is_on_route))
            }
            Some(_) if !["actions", "overrides", "twins"].contains(&key) => {
                json!({ "a": self.value(key, &format!("{pointer}/additionalProperties")) })
            }
            _ => self.pick(free_values(key).as_array().unwrap()),
        }
    }

    fn number(&mut self, key: &str, schema: &Value) -> Value {
        let above = schema["exclusiveMinimum"].as_f64().map(|own| own + 1e-30);
        let least = match key {
            // The slower the playback, the more frames.
            "time_scale" => 0.1,
            _ => schema["minimum"].as_f64().or(above).unwrap_or(-1e15),
        };
        let most = match key {
            "simulation_time" | "inter_frame_time" => SECONDS,
            _ if COSTLY.contains(&key) => 2.0,
            _ => schema["maximum"].as_f64().unwrap_or(1e15),
        };
        let any = self.pick(&[least, most, 0.0, 1e-9, 1e-3, 0.5, 1.0, 3.0, -1.0, 1e3, 1e7]);
        json!(any.min(most).max(least))
    }

    /// A sound mutable of each type, which may refer to the body `a`.
    fn mutables(&mut self, shape: &str) -> Vec<Value> {
        let (soft, joint) = (
            self.pick(&["cloth", "cuboid", "rope", "sphere", "cloth_tube", "volumetric"]),
            self.pick(&["fixed", "revolute", "prismatic", "spherical", "distance", "spring"]),
        );
        vec![
            json!({ "type": "geometry", "subtype": shape, "physics": self.pick(&["rigidbody", "collision", "kinematic"]) }),
            // At its usual fineness, a block or sheet that starts inside a body takes minutes.
            match soft {
                "cuboid" | "cloth" => json!({ "type": "softbody", "kind": soft, "cells": 2 }),
                "cloth_tube" => json!({ "type": "softbody", "kind": soft, "cells": 4 }),
                "sphere" => json!({ "type": "softbody", "kind": soft, "subdivisions": 1 }),
                "volumetric" => {
                    json!({ "type": "softbody", "kind": soft, "mesh": "stl/text.stl", "cell_size": 0.5 })
                }
                _ => json!({ "type": "softbody", "kind": soft }),
            },
            json!({ "type": "particles" }),
            json!({ "type": "force", "target": "a", "force": [1, 0, 0] }),
            json!({ "type": "joint", "subtype": joint, "body0": "a", "anchor": [0, 0, 1] }),
            json!({ "type": "wind" }),
            json!({ "type": "field" }),
            json!({ "type": "water" }),
            json!({ "type": "stage", "path": self.pick(&["gltf/set.glb", "usd/parts.usda"]) }),
            json!({ "type": "character", "path": "gltf/arm.glb", "ease_in": 0.05 }),
            json!({ "type": "camera" }),
            json!({ "type": "light" }),
        ]
    }

    /// It has a rigid body `a` and a mutable `b`. `key` is in `b`, in the settings, or else in an entry `c`.
    pub fn scene(&mut self, keys: &Keys, key: &str) -> Value {
        // Only the entry that is to hold the key is made under its route.
        let route = keys.route_to(key, |sites| self.pick(sites).clone());
        self.route.clear();
        let shape = self.pick(&[
            "cube", "sphere", "cylinder", "cone", "capsule", "torus", "bottle", "plane", "disk",
        ]);
        let first = json!({ "type": "geometry", "subtype": shape, "physics": "rigidbody" });
        let [of_first, of_settings, of_second] =
            [2, 2, 3].map(|most| self.chance.random_range(0..most));
        let mut first = self.object(MUTABLE, first, of_first);
        self.route = route;
        if self.concerns(&["Event", "Outcome"]) {
            // So that it can be released, woken and broken.
            let (key, value) = self.pick(&[("release", json!("event")), ("asleep", json!(true))]);
            (first[key], first["fracture"]) = (value, json!({ "pieces": 3 }));
        }
        let settings = json!({ "simulation_time": SECONDS, "variants": 1 });
        let mut scene = self.object(ENTRIES, settings, of_settings);
        let mut mutables = self.mutables(shape);
        for (_, _, types) in self.branches(MUTABLE).iter().filter(|it| self.leads_through(&it.0)) {
            mutables.retain(|mutable| mutable["type"] == types[0]);
            assert!(!mutables.is_empty(), "`Maker::mutables` lacks a `{}`", types[0]);
        }
        let second = self.pick(&mutables);
        (scene["a"], scene["b"]) = (first, self.object(MUTABLE, second, of_second));
        for entry in [DRAW, HARMONIZER, VARIABLE] {
            if self.leads_through(entry) {
                scene["c"] = self.object(entry, json!({}), 0);
                // A draw that nothing reads is never made.
                scene["d"] = json!("$[/c]");
            }
        }
        scene
    }
}

/// The paths are from `tests/fuzz/starts`.
fn texts(key: &str) -> &'static [&'static str] {
    match key {
        "path" | "usd_path" | "mesh" => &["gltf/arm.glb", "gltf/set.glb", "usd/parts.usda"],
        "texture_path" | "normal_path" | "roughness_path" => &["image.png", "a"],
        "touch" | "break" | "body" | "to" | "ground" | "export_only" | "targets" => &["a", "b"],
        "clip" => &["bend", ""],
        _ => &["a", "b", "", "1 / 0", "1e30 * x", "-x / 1e-30", "z < 0"],
    }
}

/// A list of values for a key of which the schema allows any.
fn free_values(key: &str) -> Value {
    match key {
        "actions" => json!([
            { "break": "a" }, { "wake": "a" }, { "release": "a" }, { "enable": "b" }, { "disable": "b" },
            { "change_color": "red" },
        ]),
        "overrides" => json!([{ "*": { "mass": 1e15 } }, { "*": { "fracture": { "pieces": 2 } } }]),
        "twins" => json!([{ "t": { "gravity": 1e15 } }, { "t": { "b": null } }]),
        _ => json!([[1e15, 0, -1e-9], [0, 0, 0], [1, 2, 3], 1e15, 0, 1, true]),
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
