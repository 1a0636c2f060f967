//! The HTML of the page. It has no script, and all that comes from a dataset goes through [`escaped`].

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::histogram::{Histogram, Try, short};
use super::thumbnails::Thumbnail;
use super::{Findings, MOST_COLUMNS};

pub(super) const OPENING: &str =
    "<!doctype html>\n<meta name=\"generator\" content=\"simkiln stats\">\n";
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const MOST_SKEWED: usize = 10;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Empty if there is nothing in it.
fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{body}\n") }
}

fn grid(class: &str, figures: impl Iterator<Item = String>) -> String {
    let figures = String::from_iter(figures);
    if figures.is_empty() { figures } else { format!("<div class=\"{class}\">\n{figures}</div>") }
}

pub(super) fn html(title: &str, found: &Findings, thumbnails: &[Thumbnail]) -> String {
    let (title, totals) = (escaped(title), &found.totals);
    let charts = |groups: &[&str]| {
        let columns = found.columns.iter().filter(|(name, _)| {
            name.split('/').next().is_some_and(|group| groups.contains(&group))
        });
        grid("grid", columns.map(|(name, histogram)| chart(name, histogram, totals.redrawn > 0)))
    };
    let left_out = if found.has_more_columns {
        format!(" Only the first {MOST_COLUMNS} columns are shown.")
    } else {
        String::new()
    };
    let sections = [
        section("Thumbnails", &grid("grid sheet", thumbnails.iter().map(thumbnail))),
        section("Outcomes and splits", &charts(&["outcomes", "twins", "split"])),
        section("Failures", &failures(found)),
        section("How redrawing skewed the draws", &skews(found)),
        section("Draws", &charts(&["draws"])),
        section("Quality", &charts(&["quality", "tries"])),
    ];
    format!(
        "{OPENING}<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<title>{title}</title>\n<style>\n{}</style>\n\
         <h1>{title}</h1>\n<p>Variants: {}. Failed: {}. Drawn more than once: {}.{left_out}</p>\n{}",
        include_str!("page.css"),
        totals.variants,
        totals.failed,
        totals.redrawn,
        sections.concat(),
    )
}

fn thumbnail(Thumbnail { variant, tags, jpeg }: &Thumbnail) -> String {
    let picture = jpeg.as_ref().map_or(
        "<p>It has no picture, and cannot be drawn again here.</p>".to_owned(),
        |jpeg| {
            format!(
                "<img alt=\"Variant {variant}\" src=\"data:image/jpeg;base64,{}\">",
                STANDARD.encode(jpeg)
            )
        },
    );
    format!(
        "<figure>{picture}<small><span>{variant}</span><span>{}</span></small></figure>\n",
        escaped(&tags.join(", "))
    )
}

fn failures(found: &Findings) -> String {
    let rows = String::from_iter(found.failures.values().map(|failure| {
        let examples = Vec::from_iter(failure.examples.iter().map(u64::to_string)).join(", ");
        format!("<tr><td>{}<td>{}<td>{examples}\n", failure.count, escaped(&failure.message))
    }));
    if rows.is_empty() {
        rows
    } else {
        format!(
            "<table><tr><th>Count<th>The first such message<th>The first variants\n{rows}</table>"
        )
    }
}

fn skews(found: &Findings) -> String {
    let mut skews = Vec::from_iter(
        found
            .columns
            .iter()
            .map(|(name, histogram)| (name, histogram.skew()))
            .filter(|(_, skew)| *skew > 0.0),
    );
    skews.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rows = String::from_iter(
        skews
            .iter()
            .take(MOST_SKEWED)
            .map(|(name, skew)| format!("<tr><td>{}<td>{:.0} %\n", escaped(name), 100.0 * skew)),
    );
    if rows.is_empty() {
        return rows;
    }
    // The 5 % point of the Kolmogorov-Smirnov distance between two samples, of which only the redrawn differ.
    let chance = 1.36 * (2.0 * found.totals.redrawn as f64).sqrt()
        / (found.totals.variants - found.totals.failed) as f64;
    format!(
        "<p>These draws differ most between the tries that were kept and each variant's first try. The figure is the share of \
         values that moved, and chance alone can give about {:.0} %. In the charts, blue is what was kept and orange is the first try.</p>\n\
         <table>\n{rows}</table>",
        100.0 * chance.min(1.0),
    )
}

fn chart(name: &str, histogram: &Histogram, shows_first_tries: bool) -> String {
    let [kept, first] = [Try::Kept, Try::First].map(|of| histogram.shares(of));
    let scale =
        100.0 / kept.iter().chain(&first).fold(f64::MIN_POSITIVE, |most, share| most.max(*share));
    let shows_first = shows_first_tries && histogram.total(Try::First) > 0;
    let bars = histogram.bars.iter().enumerate().map(|(at, bar)| {
        (at, escaped(&bar.label), bar.counts[Try::Kept as usize], kept[at] * scale)
    });
    let body = match histogram.range {
        Some([min, max]) => {
            let rects = String::from_iter(bars.map(|(at, label, count, height)| {
                format!("<rect x=\"{at}\" y=\"{:.1}\" width=\"0.92\" height=\"{height:.1}\"><title>{label}: {count}</title></rect>", 100.0 - height)
            }));
            let steps = String::from_iter(
                first.iter().map(|share| format!("V{:.1}h1", 100.0 - share * scale)),
            );
            let outline =
                if shows_first { format!("<path d=\"M0 100{steps}\"/>") } else { String::new() };
            let [min, mean, max] = [min, histogram.mean(), max].map(short);
            format!(
                "<svg viewBox=\"0 -2 {} 102\" preserveAspectRatio=\"none\">{rects}{outline}</svg>\
                 <small><span>{min}</span><span>mean {mean}</span><span>{max}</span></small>",
                kept.len()
            )
        }
        None => {
            let rows = String::from_iter(bars.map(|(at, label, count, width)| {
                let line = if shows_first { format!("<div class=\"first\" style=\"width:{:.1}%\"></div>", first[at] * scale) } else { String::new() };
                format!("<tr><td>{label}<td><div class=\"bar\" style=\"width:{width:.1}%\"></div>{line}<td>{count}")
            }));
            format!("<table>{rows}</table>")
        }
    };
    format!("<figure><figcaption>{}</figcaption>{body}</figure>\n", escaped(name))
}
