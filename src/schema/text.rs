//! The pages as the Markdown reference, and as `explain` prints them.

use std::fmt::Write;

use super::pages::{Page, mapping_in, pages};
use crate::diag::{Diagnostics, listed, nearest};
use crate::dialect::Dialect;
use crate::property::{Choice, Declared};

const PREFACE: &str = "# Reference

This page lists every key of the scene language. `simkiln explain --markdown` generates it from the
declarations in the source, and `simkiln explain KEY` shows one entry. Any value may be a macro or a
random draw, as [the language](language.md) explains. The lengths that you write are in scene units,
but the default lengths on this page are always in metres.
";

/// The whole reference, in Markdown.
pub fn reference() -> String {
    let pages = pages();
    let mut text = PREFACE.to_owned();
    for chapter in pages.chunk_by(|a, b| a.chapter == b.chapter) {
        _ = write!(text, "\n## {}\n", chapter[0].chapter);
        for page in chapter {
            if !page.title.eq_ignore_ascii_case(page.chapter)
                && format!("{}s", page.title) != page.chapter.to_lowercase()
            {
                _ = write!(text, "\n### {}\n", page.title);
            }
            _ = write!(text, "\n{}\n", page.doc.trim());
            if !(page.properties.is_empty() && page.choices.is_empty()) {
                text += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
            }
            for choice in &page.choices {
                _ = writeln!(
                    text,
                    "| `{}` | {} | required | Decides the other keys. |",
                    choice.key,
                    words_of(choice)
                );
            }
            page.properties.iter().for_each(|declared| text += &table_row(declared, &pages));
        }
    }
    text
}

fn table_row(declared: &Declared, pages: &[Page]) -> String {
    let form = (declared.form)();
    let value = match inner_page(declared, pages) {
        Some(page) => format!("[{}](#{})", form.phrase(), page.title.replace(' ', "-")),
        None => form.phrase(),
    };
    let names = listed(declared.names.iter().copied());
    format!("| {names} | {value} | {} | {} |\n", default_of(declared), declared.described())
}

fn inner_page<'a>(declared: &Declared, pages: &'a [Page]) -> Option<&'a Page> {
    let name = mapping_in(&(declared.form)())?.name;
    pages.iter().find(|page| page.name == name)
}

fn words_of(choice: &Choice) -> String {
    format!("one of {}", listed(choice.cases.iter().map(|case| case.words[0])))
}

fn default_of(declared: &Declared) -> String {
    let Some(default) = declared.default else {
        return if declared.is_required() { "required" } else { "" }.to_owned();
    };
    let shown = |dialect| {
        serde_json::json!(default(dialect)).to_string().replace('"', "").replace(',', ", ")
    };
    match [Dialect::Simkiln, Dialect::Iro].map(shown) {
        [ours, iro] if ours == iro => format!("`{ours}`"),
        [ours, iro] => format!("`{ours}` (IRO: `{iro}`)"),
    }
}

/// The reference for one key or keyword, as plain text. With no topic, a list of the topics.
///
/// A key that several things have is shown for each; `softbody/mass` picks one.
///
/// # Errors
/// When nothing has that name. The message suggests the nearest.
pub fn explain(topic: Option<&str>) -> Result<String, Diagnostics> {
    let pages = pages();
    let Some(topic) = topic else { return Ok(contents(&pages)) };
    let (owner, key) =
        topic.rsplit_once(['/', '.']).map_or((None, topic), |(owner, key)| (Some(owner), key));
    let is = |word: &&str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    let mut found: Vec<String> = Vec::new();
    for page in pages
        .iter()
        .filter(|page| owner.is_none_or(|owner| page.words.iter().any(|w| is(w, owner))))
    {
        let declared = page.properties.iter().filter(|d| d.names.iter().any(|name| is(name, key)));
        found.extend(declared.map(|declared| entry(declared, page)));
        let choices = page.choices.iter().filter(|choice| is(&choice.key, key));
        found.extend(choices.map(|choice| cases(choice, page)));
        found.extend(page.words.iter().any(|word| is(word, key)).then(|| whole_page(page)));
    }
    if !found.is_empty() {
        return Ok(found.join("\n"));
    }
    let keys = pages
        .iter()
        .flat_map(|page| page.properties.iter().flat_map(|d| d.names).chain(&page.words));
    let hint = match nearest(key, keys.copied()) {
        Some(near) if near != key => format!("did you mean `{near}`?"),
        _ => "`simkiln explain` lists the topics; macros and formulas are in the manual".to_owned(),
    };
    Err(Diagnostics::error(format!("this version has no key or kind named `{topic}`"), hint))
}

fn contents(pages: &[Page]) -> String {
    let mut text =
        "`simkiln explain KEY` describes a key. Each of these lists its own keys:\n".to_owned();
    for chapter in pages.chunk_by(|a, b| a.chapter == b.chapter) {
        let words: Vec<&str> = chapter.iter().map(|page| page.words[0]).collect();
        _ = write!(text, "\n{}\n{}", chapter[0].chapter, wrapped(&words.join(", ")));
    }
    text
}

fn entry(declared: &Declared, page: &Page) -> String {
    let mut text = format!(
        "{} (in {})\n{}",
        declared.names.join(" or "),
        page.title,
        wrapped(&declared.described())
    );
    text += &wrapped(&format!("Takes {}.", (declared.form)().phrase()));
    match default_of(declared) {
        default if declared.default.is_some() => text + &wrapped(&format!("Default: {default}.")),
        _ if declared.is_required() => text + &wrapped("Required."),
        _ => text,
    }
}

fn cases(choice: &Choice, page: &Page) -> String {
    let case =
        |case: &crate::property::Case| wrapped(&format!("{}: {}", case.words[0], case.layout.doc));
    format!(
        "{} (in {})\n{}",
        choice.key,
        page.title,
        choice.cases.iter().map(case).collect::<String>()
    )
}

fn whole_page(page: &Page) -> String {
    let choices = page.choices.iter().map(|choice| choice.key);
    let keys: Vec<&str> = choices.chain(page.properties.iter().map(Declared::name)).collect();
    let keys = if keys.is_empty() {
        "It has no keys.".to_owned()
    } else {
        format!("Keys: {}.", keys.join(", "))
    };
    format!("{}\n{}{}", page.title, wrapped(page.doc), wrapped(&keys))
}

/// Indented, and broken into lines that fit a terminal.
fn wrapped(paragraph: &str) -> String {
    let mut lines = vec![String::from("   ")];
    for word in paragraph.split_whitespace() {
        if lines.last().is_some_and(|line| line.len() + word.len() >= 80) {
            lines.push(String::from("   "));
        }
        lines.last_mut().into_iter().for_each(|line| _ = write!(line, " {word}"));
    }
    lines.join("\n") + "\n"
}
