//! What reading the prims of a stage has found, and need not work out again.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use openusd::usd::MembershipQuery;

#[derive(Default)]
pub(super) struct Notes {
    /// The first value that could not be read, which fails the whole stage.
    pub failure: RefCell<Option<String>>,
    /// What is left out, and of which prims.
    pub omissions: RefCell<IndexMap<String, IndexSet<String>>>,
    /// The attributes that have been searched for time samples that nothing follows.
    pub searched: RefCell<HashSet<String>>,
    /// By its path, the members of a collection.
    pub collections: RefCell<HashMap<String, MembershipQuery>>,
    /// By its path, the names of a prim's relationships that bind a material to a collection.
    pub collection_bindings: RefCell<HashMap<String, Vec<String>>>,
}

impl Notes {
    /// One for each kind of omission, however many prims it concerns.
    pub fn messages(&self) -> Vec<String> {
        let message = |(what, paths): (&String, &IndexSet<String>)| match paths.len() {
            1 => format!("{what} (`{}`)", paths[0]),
            count => format!("{what} (`{}` and {} more)", paths[0], count - 1),
        };
        self.omissions.borrow().iter().map(message).collect()
    }
}
