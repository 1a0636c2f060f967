//! The bounds that `local_aabb` stands for. Measuring a shape takes a later stage, so they come in
//! as data.

use std::collections::HashMap;
use std::sync::Arc;

use crate::math::Bounds;
use crate::property::{Layout, Units};
use crate::yaml::Node;

/// A geometry whose scaled bounds about its own origin are needed, in scene units.
pub struct UnmeasuredShape {
    pub(super) name: Arc<str>,
    /// Those of its resolved keys that decide its size.
    pub keys: Node,
    pub units: Units,
}

/// The shapes of one variant that have been measured.
pub struct ShapeBounds {
    layout: &'static Layout,
    /// `None` is a shape that cannot be built.
    measured: HashMap<(Arc<str>, String), Option<Bounds>>,
}

impl UnmeasuredShape {
    /// The keys count too, since they may depend on a packing that was itself waiting for bounds.
    fn identity(&self) -> (Arc<str>, String) {
        let keys = serde_json::to_string(&self.keys).expect("every node has a JSON form");
        (self.name.clone(), keys)
    }
}

impl ShapeBounds {
    /// `layout` declares the keys of a geometry that bear on its bounds.
    pub fn new(layout: &'static Layout) -> ShapeBounds {
        ShapeBounds { layout, measured: HashMap::new() }
    }

    pub fn insert(&mut self, shape: &UnmeasuredShape, bounds: Option<Bounds>) {
        self.measured.insert(shape.identity(), bounds);
    }

    pub(super) fn get(&self, shape: &UnmeasuredShape) -> Option<Option<Bounds>> {
        self.measured.get(&shape.identity()).copied()
    }

    pub(super) fn is_shape_key(&self, key: &str) -> bool {
        self.layout.declares(key)
    }
}
