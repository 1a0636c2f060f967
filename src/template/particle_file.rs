//! A file saved by the Particle Simulator web application, as the entries of a scene.
//!
//! Values are moved over with their origins, so a message still points into the saved file.

use crate::diag::{Diagnostic, Findings, Origin};
use crate::yaml::{Entry, Node, Value};

const LIST_KEY: &str = "particulas";
const GRAVITY: f64 = 9.806_65;
/// The step of a file that names none, and of every file from the application's later versions.
const USUAL_STEP: f64 = 0.01;

/// What the application itself passes over or overwrites on loading, or uses only in its window.
const IDLE_KEYS: [&str; 19] = [
    "version",
    "timestamp",
    "frictionStatic",
    "frictionKinetic",
    "timeScale",
    "showGrid",
    "showParticles",
    "showInfo",
    "id",
    "t",
    "enSuelo",
    "trail_three",
    "trailWidth",
    "trailLength",
    "a0_fis",
    "curr_fis",
    "curr_vel",
    "triggerMode",
    "triggered",
];

pub(super) fn is_one(root: &Node) -> bool {
    root.get(LIST_KEY).is_some_and(|list| list.items().is_some())
}

pub(super) fn to_scene(root: &Node, findings: &mut Findings) -> Node {
    let empty = Node::map([], root.origin);
    let settings = root.get("settings").unwrap_or(&empty);
    let is_verlet = settings.get("deltaT").is_some()
        && root.get("version").and_then(Node::number).is_none_or(|version| version <= 1.0);
    let mut importer = Importer { settings, is_verlet, findings };
    importer.check_keys(root, &["settings", LIST_KEY]);
    let mut entries = importer.settings();
    let particles = root.get(LIST_KEY).and_then(Node::items).unwrap_or(&[]);
    for (index, particle) in particles.iter().enumerate() {
        entries.push(Entry::new(&format!("particle_{index}"), importer.particle(particle)));
    }
    Node::map(entries, root.origin)
}

struct Importer<'a> {
    settings: &'a Node,
    /// The file is from the first version, whose rules for the step and for trajectories differ.
    is_verlet: bool,
    findings: &'a mut Findings,
}

/// A mapping of the pairs that have a value.
fn mapping<const N: usize>(origin: Origin, pairs: [(&str, Option<Node>); N]) -> Node {
    Node::map(pairs.into_iter().filter_map(|(key, node)| Some(Entry::new(key, node?))), origin)
}

/// A value of ours, shown in messages at `near`.
fn added_value(near: &Node, value: impl Into<Value>) -> Option<Node> {
    Some(Node::new(value, near.origin))
}

fn is_on(node: &Node, key: &str) -> Option<bool> {
    node.get(key).and_then(Node::boolean)
}

impl Importer<'_> {
    fn check_keys(&mut self, node: &Node, read: &[&str]) {
        let is_unknown = |entry: &&Entry| ![read, &IDLE_KEYS].concat().contains(&&*entry.key);
        for entry in node.entries().iter().filter(is_unknown) {
            let text = format!("`{}` is no key of a Particle Simulator file", entry.key);
            let hint = "to add to the scene, start from the output of `simkiln resolve`";
            self.findings.push(Diagnostic::warning(entry.span, text).hint(hint));
        }
    }

    fn settings(&mut self) -> Vec<Entry> {
        let at = self.settings;
        self.check_keys(
            at,
            &[
                "gravity",
                "friction",
                "deltaT",
                "collisibleGround",
                "path",
                "axes",
                "forceMode",
                "particleRadius",
                "camera",
            ],
        );
        let step = at.get("deltaT").filter(|_| self.is_verlet);
        let rate =
            1.0 / step.and_then(Node::number).filter(|&step| step != 0.0).unwrap_or(USUAL_STEP);
        let arrows = match at.get("forceMode").and_then(Node::number) {
            Some(1.0) => "resultant",
            Some(2.0) => "individual",
            _ => "off",
        };
        let overlays = [
            ("forces", added_value(at, arrows)),
            ("trails", at.get("path").cloned()),
            ("axes", at.get("axes").cloned()),
        ];
        let pairs = [
            (
                "gravity",
                added_value(at, if is_on(at, "gravity") == Some(false) { 0.0 } else { GRAVITY }),
            ),
            ("friction", at.get("friction").cloned().or(added_value(at, 0.2))),
            ("steps_per_second", added_value(step.unwrap_or(at), rate)),
            // A whole number of steps to a frame keeps the file's own step.
            ("fps", added_value(step.unwrap_or(at), rate / (rate / 30.0).ceil().max(1.0))),
            ("on_formula_error", added_value(at, "zero")),
            ("overlays", Some(mapping(at.origin, overlays))),
            ("camera", at.get("camera").and_then(camera)),
        ];
        mapping(at.origin, pairs).entries().to_vec()
    }

    fn particle(&mut self, saved: &Node) -> Node {
        self.check_keys(
            saved,
            &[
                "p0_fis",
                "v0_fis",
                "mass",
                "forces",
                "isMassless",
                "fx",
                "fy",
                "fz",
                "kinematicMode",
                "events",
                "color",
            ],
        );
        if !saved.is_map() || saved.get("p0_fis").is_none() || saved.get("v0_fis").is_none() {
            let error =
                Diagnostic::error(saved.origin, "a saved particle needs `p0_fis` and `v0_fis`");
            self.findings.push(
                error.hint("they are its starting position and velocity, each three numbers"),
            );
            return Node::invalid();
        }
        let saved_value = |key: &str| saved.get(key).cloned();
        let events = saved.get("events").and_then(Node::items).unwrap_or(&[]);
        let events: Vec<Node> = events.iter().filter_map(|event| self.event(event)).collect();
        let has_ground = self.is_verlet || is_on(self.settings, "collisibleGround") != Some(false);
        let particle = mapping(
            saved.origin,
            [
                ("type", added_value(saved, "particles")),
                ("position", saved_value("p0_fis")),
                ("velocity", saved_value("v0_fis")),
                ("color", saved_value("color")),
                (
                    "radius",
                    self.settings.get("particleRadius").cloned().or(added_value(saved, 0.5)),
                ),
                ("ground", added_value(saved, Value::Bool(has_ground))),
                ("stops_dead", added_value(saved, Value::Bool(!self.is_verlet))),
                ("events", Some(Node::list(events, saved.origin))),
            ],
        );
        let motion = if is_on(saved, "isMassless") == Some(true) {
            self.massless(saved)
        } else {
            let mass =
                saved_value("mass").filter(|mass| mass.number() != Some(0.0) && !mass.is_none());
            mapping(
                saved.origin,
                [("mass", mass.or(added_value(saved, 0.001))), ("forces", saved_value("forces"))],
            )
        };
        motion
            .entries()
            .iter()
            .fold(particle, |particle, entry| particle.with(&entry.key, entry.node.clone()))
    }

    /// The keys that make a particle follow `fx`, `fy` and `fz`.
    fn massless(&self, saved: &Node) -> Node {
        let zero = || Node::new(0.0, saved.origin);
        let formulas = ["fx", "fy", "fz"].map(|key| saved.get(key).cloned().unwrap_or_else(zero));
        let formulas = Some(Node::list(formulas, saved.origin));
        let (weightless, still) =
            (("gravity_scale", Some(zero())), Some(Node::reals([0.0; 3], saved.origin)));
        match saved.get("kinematicMode").and_then(Node::text) {
            _ if self.is_verlet => mapping(saved.origin, [("trajectory", formulas)]),
            Some("acceleration") => {
                let forces = Node::list([mapping(saved.origin, [("vec", formulas)])], saved.origin);
                mapping(saved.origin, [("forces", Some(forces)), weightless])
            }
            Some("velocity") => {
                mapping(saved.origin, [("flow", formulas), ("velocity", still), weightless])
            }
            _ => mapping(
                saved.origin,
                [
                    ("trajectory", formulas),
                    ("position", still.clone()),
                    ("velocity", still),
                    weightless,
                ],
            ),
        }
    }

    /// `None` for an event that the application would never fire.
    fn event(&mut self, saved: &Node) -> Option<Node> {
        self.check_keys(saved, &["name", "enabled", "conditionLogic", "conditions", "actions"]);
        let conditions = saved.get("conditions")?.items().filter(|items| !items.is_empty())?;
        if is_on(saved, "enabled") != Some(true) || is_on(saved, "triggered") == Some(true) {
            return None;
        }
        let action = |saved: &Node| match saved.get("type") {
            Some(kind) if kind.text() == Some("changeColor") => {
                mapping(saved.origin, [("change_color", saved.get("payload").cloned())])
            }
            kind => kind.unwrap_or(saved).clone(),
        };
        let actions = saved.get("actions").and_then(Node::items).unwrap_or(&[]).iter().map(action);
        let conditions =
            conditions.iter().map(|condition| condition.without("triggerMode").without("id"));
        let is_all = saved.get("conditionLogic").and_then(Node::text) == Some("AND");
        let pairs = [
            (
                "name",
                saved.get("name").or(saved.get("id")).cloned().or(added_value(saved, "event")),
            ),
            ("conditions", Some(Node::list(conditions, saved.origin))),
            ("logic", added_value(saved, if is_all { "and" } else { "or" })),
            ("actions", Some(Node::list(actions, saved.origin))),
        ];
        Some(mapping(saved.origin, pairs))
    }
}

/// The application draws (x, y, z) at (y, z, x), and gives a vertical field of view in degrees.
fn camera(saved: &Node) -> Option<Node> {
    let point = |key: &str| match saved.get(key)?.items()? {
        [y, z, x] => Some(Node::list([x, y, z].map(Node::clone), saved.origin)),
        _ => None,
    };
    let half_height =
        libm::tan(saved.get("fov").and_then(Node::number).unwrap_or(75.0).to_radians() / 2.0);
    let lens = [
        ("focal_length", added_value(saved, 9.0 / half_height)),
        ("horizontal_aperture", added_value(saved, 32.0)),
        ("far_clip", added_value(saved, 1e5)),
    ];
    let operators = Node::list(
        [mapping(saved.origin, [("translate", Some(point("position")?))])],
        saved.origin,
    );
    let pairs = [
        ("type", added_value(saved, "camera")),
        ("look_at", Some(point("target")?)),
        ("transform_operators", Some(operators)),
        ("camera_parameters", Some(mapping(saved.origin, lens))),
    ];
    Some(mapping(saved.origin, pairs))
}
