//! A mask in COCO's run-length encoding.

use serde_json::{Value, json};

use crate::render::Mask;

pub(super) fn encode(mask: &Mask) -> Value {
    json!({ "size": [mask.image_size[1], mask.image_size[0]], "counts": packed(&runs(mask)) })
}

/// The lengths of a mask's runs, down each column in turn, starting with one of zeros.
fn runs(mask: &Mask) -> Vec<i64> {
    let ([width, height], [columns, rows]) = (mask.image_size, &mask.rectangle);
    let mut edges = vec![0];
    for x in columns.clone() {
        for at in rows.clone().filter(|&y| mask.has(x, y)).map(|y| x * height + y) {
            match edges[1..].last_mut() {
                Some(end) if *end == at => *end += 1,
                _ => edges.extend([at, at + 1]),
            }
        }
    }
    edges.extend(Some(width * height).filter(|end| edges.last() != Some(end)));
    edges.windows(2).map(|pair| (pair[1] - pair[0]) as i64).collect()
}

/// COCO's text for runs: from the fourth on each is given less the one two before, in groups of
/// five bits with a sixth that says whether more follow, counted from `0`.
fn packed(runs: &[i64]) -> String {
    let mut text = String::new();
    for (at, run) in runs.iter().enumerate() {
        let mut rest = run - if at > 2 { runs[at - 2] } else { 0 };
        while !(-16..16).contains(&rest) {
            text.push(char::from(b'0' + (rest & 31) as u8 + 32));
            rest >>= 5;
        }
        text.push(char::from(b'0' + (rest & 31) as u8));
    }
    text
}
