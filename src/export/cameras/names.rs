//! File names from names that a scene chose. They stay distinct, and stay in their folder.

use crate::animated::SceneSummary;
use crate::random::hash_text;

/// File systems stop at 255 bytes, and a number and an extension may follow.
const LONGEST: usize = 120;
/// What Windows takes for a device.
const RESERVED: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Keeps letters and digits of any script, `_` and `-`, and writes the rest as `%2F`.
fn escaped(name: &str) -> String {
    let spell = |c: char| match c.is_alphanumeric() || "_-".contains(c) {
        true => c.to_string(),
        false => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    };
    let text: String = name.chars().map(spell).collect();
    let word = text.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(&text).to_lowercase();
    if text.is_empty() || text.len() > LONGEST || RESERVED.contains(&word.as_str()) {
        return marked(&text[..text.floor_char_boundary(LONGEST)], name);
    }
    text
}

fn marked(text: &str, name: &str) -> String {
    format!("{text}~{:016x}", hash_text(&[name]))
}

/// One for each camera, in order.
pub fn camera_folders(summary: &SceneSummary) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let folder = |name: &str| {
        let text = escaped(name);
        // Some file systems do not tell capitals from small letters.
        if taken.insert(text.to_lowercase()) { text } else { marked(&text, name) }
    };
    summary.cameras.iter().map(|camera| camera.name).map(folder).collect()
}

/// The name of one frame's files, when `frames` frames get any.
pub(super) fn stem(summary: &SceneSummary, camera: &str, frame: usize, frames: usize) -> String {
    let name = summary.imaging.labelling.output_name.as_ref();
    match name.map(|name| escaped(&name.replace("$(camera_name)", camera))) {
        None => format!("{frame:04}"),
        Some(name) if frames == 1 => name,
        Some(name) => format!("{name}_{frame:04}"),
    }
}
