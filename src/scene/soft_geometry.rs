//! A geometry with `physics: softbody`, read as the soft body that it stands for.

use std::sync::LazyLock;

use super::geometry::Mass;
use super::{Geometry, Physics, Settings, Shape, SoftBody, unread, with_preset};
use crate::diag::{Diagnostic, Origin, Spanned};
use crate::dialect::LANGUAGE_VERSION_KEY;
use crate::math::Vec3;
use crate::property::{
    AsKeyword, Fields, Group, Layout, Located, Reader, Real, Vector, properties, same_word,
};
use crate::yaml::{Entry, Node};

/// The version of the language that let a geometry have a soft body's keys.
const SINCE: u64 = 2;

/// The keys of a soft body that a geometry's own shape takes the place of.
const SHAPE_KEYS: [&str; 10] = [
    "half_extents",
    "size",
    "radius",
    "subdivisions",
    "axis",
    "a",
    "b",
    "particles",
    "mesh",
    "fit",
];

/// The keys of a rigid body that have no counterpart, and what to do about each.
const RIGID_KEYS: [(&str, &str); 6] = [
    ("release", "pin it, and let it go with a track on `pinned`"),
    ("asleep", "pin it, or give it a `spawn`"),
    ("fracture", "give it a `tear_strain`"),
    ("rolling_friction", "it rolls to a stop by deforming: raise `elastic_damping`"),
    ("spinning_friction", "its `friction` resists spinning over all the area that touches"),
    ("angular_damping", "`linear_damping` slows each particle, and so slows its spin too"),
];

properties! {
    /// The keys of a geometry that carry over, although a soft body has none like them.
    pub struct Carried {
        /// As on a rigid body.
        density: Located<Mass> = 1000;
        /// As on a rigid body.
        initial_angular_velocity: Vector<Real> = [0, 0, 0];
    }
}

/// What a soft body keeps of the geometry that it was written as.
#[derive(Clone, Debug)]
pub struct SoftGeometry {
    pub shape: Shape,
    pub density: Spanned<f64>,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// The body to make of a mesh file that turns out to have no inside.
    pub as_sheet: Option<SoftBody>,
    /// All its keys, as they are written.
    pub keys: Node,
}

/// The keys of a soft body that may be written on a geometry.
fn soft_layout() -> &'static Layout {
    static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
        let mut layout = SoftBody::layout();
        layout.properties.retain(|declared| !SHAPE_KEYS.contains(&declared.name()));
        layout
    });
    &LAYOUT
}

fn is_only_soft(key: &str) -> bool {
    static GEOMETRY: LazyLock<Layout> = LazyLock::new(Geometry::layout);
    soft_layout().declares(key) && !GEOMETRY.declares(key)
}

fn layout() -> Layout {
    let mut soft = soft_layout().clone();
    soft.properties.retain(|declared| is_only_soft(declared.name()));
    Geometry::layout().including(soft)
}

fn has_word(keys: &Node, key: &str, word: &str) -> bool {
    keys.get(key).and_then(Node::text).is_some_and(|text| same_word(text, word))
}

/// Whether a mutable is a geometry with this physics.
pub fn is_geometry_with(keys: &Node, physics: Physics) -> bool {
    has_word(keys, "type", "geometry") && has_word(keys, "physics", physics.word())
}

/// Lets a rigid body keep a soft one's keys, so that `physics` alone can switch between the two.
pub(super) fn set_aside_soft_keys(keys: &Node, fields: &mut Fields, reader: &mut Reader) {
    for entry in keys.entries().iter().filter(|entry| is_only_soft(&entry.key)) {
        if !(reader.is_variable)(&entry.key) && fields.claim(&entry.key).is_some() {
            let text = format!("`{}` has no effect, since this is not a soft body", entry.key);
            let warning = Diagnostic::warning(entry.span, text);
            reader.findings.push(warning.hint("write `physics: softbody`, or remove it"));
        }
    }
}

/// The body, what it keeps of the geometry, and those of its written keys that are a soft body's.
/// Its sizes and its mass wait for the next stage, which can measure a mesh.
pub(super) fn read(
    entry: &Entry,
    mut fields: Fields,
    settings: &Settings,
    reader: &mut Reader,
) -> Option<(SoftBody, SoftGeometry, Node)> {
    // A soft mesh keeps its hollows whatever `concave` says.
    ["type", "physics", "concave"].iter().for_each(|key| _ = fields.claim(key));
    unread::set_aside_iro_dimensions(&entry.node, &mut fields, reader);
    let (shape, carried) = (Shape::take(&mut fields, reader), Carried::take(&mut fields, reader));
    warn_of_rigid_keys(&mut fields, reader);
    let own = take_soft_keys(&entry.node, &mut fields, reader);
    fields.finish(layout, reader);
    let shape = shape?;
    check_shape(&shape, &entry.node, reader)?;
    let kind = kind_of(&shape, &own, reader)?;
    let soft = read_as(kind, &own, settings, reader)?;
    let Carried { density, initial_angular_velocity } = carried?;
    if let Some(mass) = own.get("mass").filter(|_| !density.origin.is_default()) {
        let warning = Diagnostic::warning(density.origin, "`density` has no effect beside `mass`");
        let warning = warning.related(mass.origin.span, "this one is used");
        reader.findings.push(warning.hint("keep one of the two"));
    }
    let mut as_sheet = None;
    if matches!(shape, Shape::Mesh(_)) && kind == "volumetric" && own.get("kind").is_none() {
        let found = std::mem::take(reader.findings);
        as_sheet = read_as("trimesh", &own, settings, reader);
        *reader.findings = found;
    }
    let geometry = SoftGeometry {
        shape,
        density,
        angular_velocity: initial_angular_velocity.map(f64::to_radians),
        as_sheet,
        keys: entry.node.clone(),
    };
    Some((soft, geometry, own))
}

fn warn_of_rigid_keys(fields: &mut Fields, reader: &mut Reader) {
    for (key, hint) in RIGID_KEYS {
        let has_effect = |entry: &&Entry| !entry.node.is_none() && entry.node.number() != Some(0.0);
        if let Some(entry) = fields.claim(key).filter(has_effect) {
            let text = format!("`{key}` has no effect on a soft body");
            reader.findings.push(Diagnostic::warning(entry.span, text).hint(hint));
        }
    }
}

fn take_soft_keys(keys: &Node, fields: &mut Fields, reader: &mut Reader) -> Node {
    let mut own = Vec::new();
    for entry in keys.entries().iter().filter(|entry| soft_layout().declares(&entry.key)) {
        let key = &*entry.key;
        let is_added = is_only_soft(key) || key == "aero";
        if reader.language_version < SINCE && is_added && (reader.is_variable)(key) {
            let text = format!(
                "a macro mentions `{key}`, so it is your own variable here and not simkiln's key of that name"
            );
            let hint = format!("to use simkiln's key, write `{LANGUAGE_VERSION_KEY}: {SINCE}`");
            reader.findings.push(Diagnostic::note(entry.span, text).hint(hint));
        } else {
            own.extend(fields.claim(key).filter(|entry| !entry.node.is_none()).cloned());
        }
    }
    Node::map(own, keys.origin)
}

fn check_shape(shape: &Shape, keys: &Node, reader: &mut Reader) -> Option<()> {
    let hint = match shape {
        Shape::Compound(_) => "join its parts into one closed mesh, and use `subtype: mesh`",
        Shape::Pyramid(_) => "stack soft cubes with `count`",
        Shape::Room(_) => "a room is always static: remove `physics`",
        _ => return Some(()),
    };
    let at = keys.get("physics").map_or(keys.origin, |physics| physics.origin);
    reader.error(at, format!("a {} is several shapes, so it cannot be soft", shape.word()), hint)
}

/// The `kind` that it is laid out as. A preset for sheets or shells makes a closed shape hollow.
fn kind_of(shape: &Shape, own: &Node, reader: &mut Reader) -> Option<&'static str> {
    let (solid, sheet) = match shape {
        Shape::Cube(_) => ("cuboid", "trimesh"),
        Shape::Plane(_) => ("cloth", "cloth"),
        Shape::Disk(_) => ("trimesh", "trimesh"),
        _ => ("volumetric", "trimesh"),
    };
    if let Some(written) = own.get("kind") {
        let kinds = [solid, "trimesh", if solid == sheet { solid } else { "volumetric" }];
        let found = kinds.into_iter().find(|kind| has_word(own, "kind", kind));
        (!written.is_invalid()).then_some(())?;
        return found.or_else(|| {
            let text = format!("a {} cannot be laid out as this `kind`", shape.word());
            reader.error(written.origin, text, "remove it, or write `trimesh` for a hollow shell")
        });
    }
    let preset = with_preset(&as_soft_body(own));
    match preset.get("kind").and_then(Node::text) {
        None | Some("cuboid") => Some(solid),
        Some("rope") => {
            let text = format!("a {} cannot be a rope", shape.word());
            reader.error(own.get("preset")?.origin, text, "use `type: softbody` for a rope")
        }
        Some(_) => Some(sheet),
    }
}

fn as_soft_body(keys: &Node) -> Node {
    keys.with("type", Node::new("softbody", Origin::DEFAULT))
}

/// Reads `own` over its preset, over what the scene gives any geometry.
fn read_as(kind: &str, own: &Node, settings: &Settings, reader: &mut Reader) -> Option<SoftBody> {
    let is_solid = matches!(kind, "cuboid" | "volumetric");
    let mut keys = as_soft_body(own).with("kind", Node::new(kind, Origin::DEFAULT));
    if own.get("preset").is_some() {
        keys = with_preset(&keys);
    } else {
        // This preset says only how it deforms. Like a rigid body, it does not bounce unasked.
        let preset = Node::new(if is_solid { "rubber" } else { "cotton" }, Origin::DEFAULT);
        keys = with_preset(&keys.with("preset", preset));
        let unwanted = ["friction", "roughness", "elastic_damping"];
        for key in unwanted.into_iter().filter(|key| own.get(key).is_none()) {
            keys = keys.without(key);
        }
    }
    let has_skin = kind == "volumetric" && own.get("skin").and_then(Node::boolean) != Some(false);
    let defaults = Node::from_json(&serde_json::json!({
        "friction": settings.friction,
        "restitution": settings.restitution,
        "linear_damping": settings.linear_damping,
        "skin": has_skin,
        "skin_collision": has_skin,
    }));
    let missing = defaults.entries().iter().filter(|entry| keys.get(&entry.key).is_none());
    let keys = Node::map(keys.entries().iter().chain(missing).cloned(), keys.origin);
    SoftBody::take(&mut Fields::new(&keys, own.origin.span), reader)
}
