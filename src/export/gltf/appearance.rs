//! Changes of colour, and absence.
//!
//! No colour animation plays in both Blender and three.js. So a thing is drawn once in each colour
//! that it ever has, and each copy is scaled to nothing while it is not wanted.

use gltf::json::animation::{Interpolation, Property};
use gltf::json::{Index, Node};

use super::Exporter;
use crate::drawing::{Look, shown};

/// Times are `f32`, so a STEP key exactly on its frame is missed half the time. In frames.
const STEP_LEAD: f64 = 0.01;

impl Exporter<'_> {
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

    /// Calls `draw` for each look with the node to draw it on: `node` itself if nothing changes.
    pub(super) fn each_look(
        &mut self,
        node: Index<Node>,
        looks: &[Look],
        mut draw: impl FnMut(&mut Self, Index<Node>, Look),
    ) {
        if looks.iter().all(|look| *look == Look::Own) {
            return draw(self, node, Look::Own);
        }
        for (number, look) in shown(looks).into_iter().enumerate() {
            let switch = self.child(node, format!("look{number}"));
            self.show_while(switch, |frame| looks[frame] == look);
            // The switch needs its scale for itself.
            let drawn = self.child(switch, "drawn");
            draw(self, drawn, look);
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
            let times = self.timeline.times(&mut self.document, keys.iter().map(early));
            let scales = self.document.floats(&scales, None);
            self.timeline.add(node, Property::Scale, Interpolation::Step, [times, scales]);
        }
    }
}
