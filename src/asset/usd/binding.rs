//! Collections, and the materials that are bound to prims.

use openusd::sdf::Path;
use openusd::usd::Collection;

use super::prim::Prim;

const TO_COLLECTION: &str = "material:binding:collection:";

impl<'a> Prim<'a> {
    /// Whether its collection of that name has `member`, or the instancer that made it.
    pub fn collects(&self, name: &str, member: &Prim) -> bool {
        let mut known = self.notes.collections.borrow_mut();
        let members =
            known.entry(format!("{}.{name}", self.authored_path())).or_insert_with(|| {
                let (stage, collection) =
                    (self.stage(), Collection::new(self.authored_path(), name));
                if self.or_note(collection.has_expression(stage)) {
                    self.omit("a collection that a `membershipExpression` fills is taken as empty");
                }
                self.or_note(collection.compute_membership_query(stage))
            });
        std::iter::successors(Some(member), |member| member.instancer())
            .any(|member| members.is_path_included(&Path::from(member.authored_path())))
    }

    /// Its material for the first of these purposes that has one. `""` is the one for all purposes.
    pub fn bound(&self, purposes: &[&str], counts: impl Fn(&Prim) -> bool) -> Option<Prim<'a>> {
        let authored = self.authored();
        purposes.iter().find_map(|purpose| {
            let bindings = authored.ancestors().filter_map(|ancestor| {
                ancestor.bindings(purpose, &authored).find(|(material, _)| counts(material))
            });
            // The outermost that is stronger than its descendants, or else the nearest.
            let winner = bindings.reduce(|inner, outer| if outer.1 { outer } else { inner });
            winner.map(|(material, _)| material)
        })
    }

    /// The materials that it binds to `member`, the strongest first, each with whether it is
    /// stronger than descendants.
    fn bindings(&self, purpose: &str, member: &Prim) -> impl Iterator<Item = (Prim<'a>, bool)> {
        let is_for_purpose = move |name: &String| {
            name[TO_COLLECTION.len()..].split_once(':').map_or("", |(first, _)| first) == purpose
        };
        let to_collections = self.collection_bindings().into_iter().filter(is_for_purpose);
        let to_collections = to_collections.filter_map(move |name| {
            let [collection, material] = <[String; 2]>::try_from(self.targets(&name)).ok()?;
            let (owner, collection) = collection.split_once(".collection:")?;
            self.other(owner)?.collects(collection, member).then_some((name, material))
        });
        let direct = format!("material:binding:{purpose}").trim_end_matches(':').to_owned();
        let direct = self.targets(&direct).into_iter().next().map(|material| (direct, material));
        to_collections.chain(direct).filter_map(|(name, material)| {
            let Some(material) = self.other(&material) else {
                self.omit(format!("the material `{material}` is bound, and is not in the stage"));
                return None;
            };
            let strength = self.property_metadata(&name, "bindMaterialAs");
            Some((material, strength.as_deref() == Some("strongerThanDescendants")))
        })
    }

    fn collection_bindings(&self) -> Vec<String> {
        let mut known = self.notes.collection_bindings.borrow_mut();
        let names = known.entry(self.authored_path().to_owned()).or_insert_with(|| {
            let mut names = self.property_names();
            names.retain(|name| name.starts_with(TO_COLLECTION));
            names.sort_unstable();
            names
        });
        names.clone()
    }
}
