//! Changes of colour, and absence.
//!
//! No colour animation plays in both Blender and three.js. So a node is drawn once in each colour
//! that it ever has, and each copy is scaled to nothing while it is not wanted.

use gltf::json::animation::{Interpolation, Property};
use gltf::json::{Index, Node};

use super::GltfBuilder;
use crate::animated::{Appearance, distinct_visible};

/// Times are `f32`, so a STEP key exactly on its frame is missed half the time. In frames.
const STEP_LEAD: f64 = 0.01;

impl GltfBuilder<'_> {
    /// A new node under `parent`, named after it.
    pub(super) fn child(
        &mut self,
        parent: Index<Node>,
        suffix: impl std::fmt::Display,
    ) -> Index<Node> {
        let name = self.document.node(parent).name.as_ref().map(|name| format!("{name}#{suffix}"));
        let child = self.document.root.push(Node { name, ..Node::default() });
        self.document.node(parent).children.get_or_insert_default().push(child);
        child
    }

    /// Calls `draw` for each appearance with the node to draw it on: `node` itself if nothing changes.
    pub(super) fn for_each_appearance(
        &mut self,
        node: Index<Node>,
        appearances: &[Appearance],
        mut draw: impl FnMut(&mut Self, Index<Node>, Appearance),
    ) {
        if appearances.iter().all(|appearance| *appearance == Appearance::Original) {
            return draw(self, node, Appearance::Original);
        }
        for (number, appearance) in distinct_visible(appearances).into_iter().enumerate() {
            let switch = self.child(node, format!("look{number}"));
            self.show_while(switch, |frame| appearances[frame] == appearance);
            // The switch needs its scale for itself.
            let drawn = self.child(switch, "drawn");
            draw(self, drawn, appearance);
        }
    }

    /// Hides a node in the other frames by scaling it to nothing, which every player honours.
    pub(super) fn show_while(&mut self, node: Index<Node>, is_shown: impl Fn(usize) -> bool) {
        let changes =
            (1..self.clock.frames).filter(|&frame| is_shown(frame) != is_shown(frame - 1));
        let keys: Vec<usize> = std::iter::once(0).chain(changes).collect();
        self.document.node(node).scale = (!is_shown(0)).then_some([0.0; 3]);
        if keys.len() > 1 {
            let early =
                |&frame: &usize| (frame as f64 - STEP_LEAD.max(frame as f64 * 1e-6)).max(0.0);
            let scales: Vec<[f32; 3]> =
                keys.iter().map(|&frame| [f32::from(is_shown(frame)); 3]).collect();
            let times = self.animation.times(&mut self.document, keys.iter().map(early));
            let scales = self.document.floats(&scales, None);
            self.animation.add(node, Property::Scale, Interpolation::Step, [times, scales]);
        }
    }
}
