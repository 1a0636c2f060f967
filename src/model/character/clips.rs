//! Which of a file's animations are played.

use std::sync::Arc;

use crate::asset::imported::{ImportedScene, Playback};
use crate::diag::{Diagnostic, Findings, Spanned, listed, nearest};
use crate::model::files::WrittenPath;
use crate::scene::Clip;

/// Those that are `chosen`, or else as many as can be played together. `None` after a mistake.
pub(in crate::model) fn playback(
    file: &Arc<ImportedScene>,
    chosen: &[Spanned<Clip>],
    path: &WrittenPath,
    findings: &mut Findings,
) -> Option<Playback> {
    let name_of = |at: usize| match file.clips[at].name.as_str() {
        "" => at.to_string(),
        name => name.to_owned(),
    };
    let names = Vec::from_iter((0..file.clips.len()).map(name_of));
    let all = || names.iter().map(String::as_str);
    if chosen.is_empty() {
        let playback = Playback::new(file.clone(), 0..names.len());
        if playback.clips.len() < names.len() {
            let played = listed(playback.clips.iter().map(|&at| names[at].as_str()));
            let text = format!("of the animations in `{}`, only {played} will play", path.value);
            let hint = format!("choose among {} with `clip`", listed(all()));
            findings.push(Diagnostic::note(path.origin, text).hint(hint));
        }
        return Some(playback);
    }
    let mut find = |clip: &Spanned<Clip>| {
        let (found, name) = match &clip.value {
            Clip::Index(at) => (Some(*at).filter(|&at| at < names.len()), at.to_string()),
            Clip::Name(name) => (all().position(|known| known == &**name), name.to_string()),
        };
        found.or_else(|| {
            let hint = match nearest(&name, all()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if names.is_empty() => {
                    "it has none: export it again with its animations".to_owned()
                }
                None => format!("it has {}", listed(all())),
            };
            let text = format!("`{}` has no animation `{name}`", path.value);
            findings.fail(Diagnostic::error(clip.origin, text).hint(hint))
        })
    };
    let indices: Vec<usize> =
        Vec::from_iter(chosen.iter().map(&mut find)).into_iter().collect::<Option<_>>()?;
    let playback = Playback::new(file.clone(), indices.iter().copied());
    match indices.iter().zip(chosen).find(|(at, _)| !playback.clips.contains(at)) {
        None => Some(playback),
        Some((&at, clip)) => {
            let text = format!(
                "`{}` moves nodes that an earlier animation in the list moves too",
                names[at]
            );
            findings.fail(Diagnostic::error(clip.origin, text).hint("play one of them"))
        }
    }
}
