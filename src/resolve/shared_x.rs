//! On a force's `force` track, every keyframe whose X is drawn takes the first such draw.
//!
//! IRO does this so that a thrust keeps one sideways bias for a whole flight.

use crate::diag::OriginKind;
use crate::yaml::Node;

/// The force with its X shared, or `None` if there is nothing to change.
pub(super) fn share(force: &Node) -> Option<Node> {
    if force.get("share_x").and_then(Node::boolean) == Some(false) {
        return None;
    }
    let animation = force.get("animation")?;
    let track = animation.get("force")?;
    let keyframes = track.get("keyframes")?;
    let shared = keyframes.items()?.iter().find_map(drawn_x)?;
    let with_shared = |keyframe: &Node| {
        let value = drawn_x(keyframe).and(keyframe.get("value"))?;
        let rest = value.items()?[1..].iter();
        Some(
            keyframe
                .with("value", Node::list([shared].into_iter().chain(rest).cloned(), value.origin)),
        )
    };
    let items =
        keyframes.items()?.iter().map(|key| with_shared(key).unwrap_or_else(|| key.clone()));
    let track = track.with("keyframes", Node::list(items, keyframes.origin));
    Some(force.with("animation", animation.with("force", track)))
}

fn drawn_x(keyframe: &Node) -> Option<&Node> {
    keyframe.get("value")?.items()?.first().filter(|x| x.origin.kind == OriginKind::Drawn)
}
