//! On a force's `force` track, every keyframe whose X is drawn takes the first such draw.
//!
//! IRO does this so that a thrust keeps one sideways bias for a whole flight.

use super::{Place, Resolver};
use crate::diag::OriginKind;
use crate::yaml::Node;

impl Resolver<'_> {
    /// The force with its X shared, or `None` if there is nothing to change.
    pub(super) fn share_x(&mut self, instance: usize, force: &Node) -> Option<Node> {
        if force.get("share_x").and_then(Node::boolean) == Some(false) {
            return None;
        }
        let animation = force.get("animation")?;
        let track = animation.get("force")?;
        let keyframes = track.get("keyframes")?;
        let mut items = keyframes.items()?.to_vec();
        let first = items.iter().position(|keyframe| drawn_x(keyframe).is_some())?;
        let shared = drawn_x(&items[first])?.clone();
        for (at, keyframe) in items.iter_mut().enumerate().skip(first + 1) {
            let Some(value) = drawn_x(keyframe).and(keyframe.get("value")) else { continue };
            let rest = value.items()?[1..].iter();
            let value = Node::list([&shared].into_iter().chain(rest).cloned(), value.origin);
            *keyframe = keyframe.with("value", value.clone());
            self.with_shared_x.insert((instance, at), value);
        }
        let track = track.with("keyframes", Node::list(items, keyframes.origin));
        Some(force.with("animation", animation.with("force", track)))
    }

    /// What the scene uses of a draw. `None` if it gave only an X that the shared one replaced.
    pub(super) fn as_used(&self, place: Place, drawn: Node) -> Option<Node> {
        let in_keyframe = || {
            let path = self.term_at(place).path.strip_prefix("/animation/force/keyframes~")?;
            let (at, inside) = path.split_once("/value")?;
            Some((self.with_shared_x.get(&(place.instance, at.parse().ok()?))?, inside))
        };
        match in_keyframe() {
            Some((value, "")) => Some(value.clone()),
            Some((_, inside)) if inside.starts_with("~0") => None,
            _ => Some(drawn),
        }
    }
}

fn drawn_x(keyframe: &Node) -> Option<&Node> {
    keyframe.get("value")?.items()?.first().filter(|x| x.origin.kind == OriginKind::Drawn)
}
