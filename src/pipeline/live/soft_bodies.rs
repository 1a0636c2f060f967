//! Reading and changing the soft bodies of a running variant.

use super::{Simulation, find};
use crate::diag::{Diagnostics, Findings, Origin};
use crate::dialect::Dialect;
use crate::model::{Replacement, SoftBody};
use crate::pipeline::Variant;
use crate::property::Group;
use crate::scene::{self, Mutable, Physics, SoftMaterial};
use crate::yaml::{self, Entry, Node, Value};

/// The keys, besides those of the material, that change without building the body anew.
const TUNABLE_KEYS: [&str; 5] = ["max_stretch", "pinned", "pin_region", "aero", "forces"];

impl Simulation<'_> {
    /// Holds a particle where it is.
    pub fn pin_particle(&mut self, name: &str, particle: usize) -> Result<(), Diagnostics> {
        self.running
            .set_pinned(self.present(name)?, particle, true)
            .ok_or_else(|| self.no_particle(name, particle))
    }

    /// Lets a pinned particle go.
    pub fn unpin_particle(&mut self, name: &str, particle: usize) -> Result<(), Diagnostics> {
        if self.running.soft_body(self.present(name)?).character.is_some() {
            let text =
                format!("`{name}` is a character, so all its particles follow its animation");
            return Err(Diagnostics::error(text, "name a soft body"));
        }
        self.running
            .set_pinned(self.present(name)?, particle, false)
            .ok_or_else(|| self.no_particle(name, particle))
    }

    /// A soft body's centre of mass.
    pub fn softbody_center(&self, name: &str) -> Result<[f64; 3], Diagnostics> {
        Ok(self.running.soft_reading(self.present(name)?).center.into())
    }

    /// How many particles it has. Tears add to them.
    pub fn softbody_particles(&self, name: &str) -> Result<usize, Diagnostics> {
        Ok(self.running.soft_reading(self.present(name)?).particles)
    }

    /// Where one of its particles is.
    pub fn softbody_position(&self, name: &str, particle: usize) -> Result<[f64; 3], Diagnostics> {
        let position = self.running.soft_position(self.present(name)?, particle);
        position.map(Into::into).ok_or_else(|| self.no_particle(name, particle))
    }

    /// The volume that it encloses now. 0 if it is open.
    pub fn softbody_volume(&self, name: &str) -> Result<f64, Diagnostics> {
        Ok(self.running.soft_reading(self.present(name)?).volume)
    }

    /// The volume that it encloses at rest.
    pub fn softbody_rest_volume(&self, name: &str) -> Result<f64, Diagnostics> {
        Ok(self.running.soft_reading(self.present(name)?).rest_volume)
    }

    /// Whether there is a soft body of this name that has not been removed.
    pub fn has_softbody(&self, name: &str) -> bool {
        self.present(name).is_ok()
    }

    /// Takes a soft body out of the world. [`Self::set_softbody`] can put another in its place.
    pub fn remove_softbody(&mut self, name: &str) -> Result<(), Diagnostics> {
        self.running.remove_soft_body(self.present(name)?);
        Ok(())
    }

    /// A soft body's table as JSON, with its preset's values and every default filled in. That of
    /// a geometry with `physics: softbody` has its written keys, and those fitted to its size.
    pub fn get_softbody(&self, name: &str) -> Result<String, Diagnostics> {
        let at = self.present(name)?;
        let body = self.running.soft_body(at);
        let mut table = scene::with_preset(self.table(name, at)?);
        let is_geometry = scene::is_geometry_with(&table, Physics::Softbody);
        let unit = self.variant.model.meters_per_unit;
        let fitted = [
            ("mass", body.mass),
            ("young_modulus", body.properties.material.young_modulus),
            ("particle_radius", body.layout.particle_radius / unit),
        ];
        for (key, value) in fitted.into_iter().filter(|_| body.properties.preset.is_some()) {
            table = table.with(key, Node::new(value, Origin::DEFAULT));
        }
        for declared in scene::SoftBody::layout().properties.iter().filter(|_| !is_geometry) {
            if let Some(default) = declared.default.filter(|_| table.get(declared.name()).is_none())
            {
                let is_length = scene::SOFT_LENGTH_KEYS.contains(&declared.name());
                let default = default(Dialect::Simkiln);
                table = table.with(
                    declared.name(),
                    if is_length { divided(default, unit) } else { default.clone() },
                );
            }
        }
        Ok(serde_json::json!(table).to_string())
    }

    /// Builds a soft body anew from a table, at rest in its first shape. Keys that the table
    /// lacks take their defaults, but it stays where its old operators put it unless it has new ones.
    pub fn set_softbody(&mut self, name: &str, table: &str) -> Result<(), Diagnostics> {
        let at = self.declared(name)?;
        let old = self.table(name, at)?;
        let table = parse(table, old.origin)?;
        let kept = old.entry("transform_operators").cloned();
        let word = |word: &str| Node::new(word, old.origin);
        let kept = Node::map(kept, old.origin).with("type", word("softbody"));
        let keys = match table.get("subtype") {
            Some(_) => kept.with("type", word("geometry")).with("physics", word("softbody")),
            None => kept,
        };
        let keys = merged(&keys, &table);
        self.change(name, at, keys, true)
    }

    /// Changes some of a soft body's keys and leaves the rest. It moves on undisturbed if they are
    /// material values, `max_stretch`, `pinned`, `pin_region`, `aero` or `forces`. Any other key
    /// builds it anew.
    pub fn patch_softbody(&mut self, name: &str, table: &str) -> Result<(), Diagnostics> {
        let at = self.present(name)?;
        let old = self.table(name, at)?;
        let patch = parse(table, old.origin)?;
        let is_tunable = |entry: &Entry| {
            SoftMaterial::has_key(&entry.key) || TUNABLE_KEYS.contains(&&*entry.key)
        };
        self.change(name, at, merged(old, &patch), !patch.entries().iter().all(is_tunable))
    }

    fn change(
        &mut self,
        name: &str,
        at: usize,
        keys: Node,
        rebuilds: bool,
    ) -> Result<(), Diagnostics> {
        let body = self.compile(name, at, &keys)?;
        if !rebuilds {
            self.running.retune_soft_body(at, body);
        } else if self.running.replace_soft_body(at, body).is_none() {
            let text = format!(
                "the new cells of `{name}` are much smaller than any that the simulation started with"
            );
            return Err(Diagnostics::error(text, "start it with cells of about this size"));
        }
        self.tables[at] = Some(keys);
        Ok(())
    }

    fn compile(&self, name: &str, at: usize, keys: &Node) -> Result<SoftBody, Diagnostics> {
        let Variant { file, index, resolved, scene, model, .. } = self.variant;
        let mut findings = Findings::default();
        let written = scene.mutables.iter().find(|named| &*named.name == name);
        let written = written.expect("every soft body comes from a mutable");
        let named = scene::read_again(written, keys.clone(), scene, &file.template, &mut findings)
            .ok_or_else(|| file.publish(&findings, *index))?;
        let Mutable::SoftBody(soft) = &named.mutable else {
            let text = format!("`{name}` must stay a soft body");
            return Err(Diagnostics::error(text, "leave `type` out of the table"));
        };
        let soft_bodies =
            (0..model.soft_bodies.len()).map(|at| self.running.soft_body(at)).collect();
        Replacement { scene, key: resolved.key, model, soft_bodies, at }
            .compile(&named, soft, file.files(&file.lease()), &mut findings)
            .ok_or_else(|| file.publish(&findings, *index))
    }

    fn table(&self, name: &str, at: usize) -> Result<&Node, Diagnostics> {
        self.tables[at].as_ref().ok_or_else(|| {
            let text = format!("`{name}` is a character or a node of a stage, and has no table");
            Diagnostics::error(text, "change it in the scene")
        })
    }

    fn declared(&self, name: &str) -> Result<usize, Diagnostics> {
        find("soft body", name, self.variant.model.soft_bodies.iter().map(|body| &*body.name))
    }

    fn present(&self, name: &str) -> Result<usize, Diagnostics> {
        let at = Some(self.declared(name)?).filter(|&at| self.running.has_soft_body(at));
        at.ok_or_else(|| {
            Diagnostics::error(
                format!("`{name}` has been removed"),
                "`set_softbody` builds it again",
            )
        })
    }

    fn no_particle(&self, name: &str, particle: usize) -> Diagnostics {
        let hint = format!("`{name}` has {} particles", self.softbody_particles(name).unwrap_or(0));
        Diagnostics::error(format!("there is no particle {particle}"), hint)
    }
}

/// A table's mistakes are shown at the body that it is for.
fn parse(table: &str, origin: Origin) -> Result<Node, Diagnostics> {
    let hint = "write a mapping, such as `{mass: 2}`";
    match yaml::parse_at(table, origin) {
        Ok(table) if table.is_map() => Ok(table),
        Ok(other) => {
            Err(Diagnostics::error(format!("expected a table, found {}", other.describe()), hint))
        }
        Err(why) => Err(Diagnostics::error(format!("cannot read the table: {why}"), hint)),
    }
}

fn merged(under: &Node, over: &Node) -> Node {
    over.entries().iter().fold(under.clone(), |all, entry| all.with(&entry.key, entry.node.clone()))
}

fn divided(node: &Node, by: f64) -> Node {
    match (&node.value, node.number()) {
        (Value::List(items), _) => {
            Node::list(items.iter().map(|item| divided(item, by)), node.origin)
        }
        (_, number) => number.map_or(node.clone(), |number| Node::new(number / by, node.origin)),
    }
}
