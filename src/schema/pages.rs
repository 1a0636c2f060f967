//! The declarations as a flat list of pages, one for each kind of mapping.

use super::{COUNT, SOFTBODY3D, USE, settings};
use crate::property::{Choice, Declared, Form, Group, Layout};
use crate::resolve::{Distribution, Harmonizer};
use crate::scene::Mutable;

pub(super) struct Page {
    /// The name of the layout that it shows.
    pub name: &'static str,
    /// The chapter of the manual that it stands in.
    pub chapter: &'static str,
    /// As in `type: force`, or the key that holds the mapping.
    pub title: String,
    /// The words that `explain` finds it by.
    pub words: Vec<&'static str>,
    pub doc: &'static str,
    pub properties: Vec<Declared>,
    pub choices: Vec<Choice>,
}

pub(super) fn pages() -> Vec<Page> {
    let mut pages = Vec::new();
    add(&mut pages, "Settings", "settings".into(), vec!["settings"], &settings());
    let mut mutable = Mutable::layout();
    mutable.properties.extend([COUNT, USE, SOFTBODY3D]);
    add(&mut pages, "Mutables", "mutable".into(), vec!["mutable", "mutables"], &mutable);
    add(&mut pages, "Draws", "draw".into(), vec!["draw", "draws"], &Distribution::layout());
    add(&mut pages, "Harmonizers", "harmonizer".into(), vec!["harmonizer"], &Harmonizer::layout());
    // Adding a page may add others after it, and those hold mappings too.
    let mut next = 0;
    while let Some(page) = pages.get(next) {
        for declared in page.properties.clone() {
            if let Some(inner) = mapping_in(&(declared.form)()) {
                let title = match inner.name {
                    "WrittenTrack" => "track",
                    "ForceAnimation" => "animation of a force",
                    "FieldAnimation" => "animation of a field",
                    "WindAnimation" => "animation of a wind",
                    _ => declared.name(),
                };
                add(&mut pages, "Mappings inside keys", title.into(), vec![title], &inner);
            }
        }
        next += 1;
    }
    pages
}

fn add(
    pages: &mut Vec<Page>,
    chapter: &'static str,
    title: String,
    words: Vec<&'static str>,
    layout: &Layout,
) {
    let Layout { name, doc, properties, choices } = layout.clone();
    if pages.iter().any(|page| page.name == name) {
        return;
    }
    pages.push(Page { name, chapter, title, words, doc, properties, choices });
    for choice in &layout.choices {
        for case in &choice.cases {
            let title = format!("{}: {}", choice.key, case.words[0]);
            add(pages, chapter, title, case.words.to_vec(), &case.layout);
        }
    }
}

/// The declared mapping that a value of this form is, or holds.
pub(super) fn mapping_in(form: &Form) -> Option<Layout> {
    match form {
        Form::Group(layout) => Some(layout()),
        Form::List(inner, _) | Form::Dictionary(inner) | Form::Named(_, inner) => mapping_in(inner),
        Form::Either(forms) => forms.iter().find_map(mapping_in),
        _ => None,
    }
}
