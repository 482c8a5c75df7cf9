//! What makes a character a VRM avatar, as typed data that edits keep true.

use crate::{Moved, NodeId, Placement};

/// Licence, look-at, spring bones and constraints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Avatar {}

impl Avatar {
    /// The nodes that its spring bones and constraints move or read, which a conversion should keep.
    pub fn needed_nodes(&self) -> Vec<NodeId> {
        Vec::new()
    }

    /// Follows an edit. `moves` has an entry for each node, and `world` is what the whole scene was moved by.
    pub fn follow(&mut self, _moves: &[Moved], _world: Placement) {}
}
