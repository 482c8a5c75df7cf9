//! The hands in an Asset whose nodes have a standard's names.

use std::collections::HashMap;

use glam::DVec3;
use rcsf_scene::{Asset, Hierarchy, NodeId};

use super::Layout;
use crate::{Finger, Joint, Part, Segment, Side, Standard};

/// Of several wrists of one name, only this many are looked at.
const MOST_WRISTS: usize = 4;
/// Longer names are no standard's, and would cost time.
const LONGEST_NAME: usize = 128;

/// One hand that has most of a standard's names.
#[derive(Clone, Debug)]
pub struct NamedHand {
    /// By its names or, where both hands have the same, by the side of the wrist's axes that its thumb is on.
    pub side: Side,
    /// The standard for that side.
    pub table: Standard,
    /// The node of each row.
    pub nodes: Vec<Option<NodeId>>,
}

impl NamedHand {
    /// The node of a joint.
    pub fn node(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        self.nodes[self.table.row(joint)?]
    }
}

/// A name without its namespace, letter case and punctuation, which exporters change.
fn key(name: &str) -> String {
    let own = name.rsplit([':', '|', '/']).next().filter(|own| own.len() <= LONGEST_NAME).unwrap_or_default();
    own.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Each hand of a hand's standard, and at most one for each side.
pub fn find_named(asset: &Asset, hierarchy: &Hierarchy, standard: &Standard) -> Vec<NamedHand> {
    let mut hands: Vec<NamedHand> = Vec::new();
    let keys: Vec<String> = asset.nodes.iter().map(|node| key(&node.name)).collect();
    let wrist_name = |side: Side| {
        standard
            .row(Part::Hand(Side::Left))
            .map(|row| key(&standard.name_on_side(row, side)))
            .unwrap_or_default()
    };
    let names = Side::BOTH.map(wrist_name);
    let wrists = asset.node_ids().filter(|&node| !keys[node].is_empty() && names.contains(&keys[node]));
    for wrist in wrists.take(MOST_WRISTS) {
        let scope = hierarchy.parent(wrist).map_or(hierarchy.order(), |parent| hierarchy.subtree(parent));
        let own = scope.iter().rev().chain(hierarchy.subtree(wrist).iter().rev());
        let by_key: HashMap<&str, NodeId> = own.map(|&node| (keys[node].as_str(), node)).collect();
        let on = |side: Side| {
            let table = standard.on_side(side);
            let nodes = table.joints.iter().map(|row| by_key.get(key(&row.name).as_str()).copied()).collect();
            NamedHand { side, table, nodes }
        };
        let mut hand = on(if keys[wrist] == names[0] { Side::Left } else { Side::Right });
        if names[0] == names[1] && has_thumb_on_the_right(asset, hierarchy, &hand, wrist) {
            hand = on(Side::Right);
        }
        let is_whole = 2 * hand.nodes.iter().flatten().count() > hand.nodes.len();
        if is_whole && hands.iter().all(|other| other.side != hand.side) {
            hands.push(hand);
        }
    }
    hands
}

fn has_thumb_on_the_right(asset: &Asset, hierarchy: &Hierarchy, left: &NamedHand, wrist: NodeId) -> bool {
    let rest = hierarchy.placements(&asset.rest_pose().locals);
    let place = |finger: Finger| {
        left.node(Part::finger(Side::Left, finger, Segment::Proximal)).map(|node| rest[node].position)
    };
    let layout = left.table.hand.unwrap_or(Layout::WebXr);
    let [along, back] = layout.directions_of(Side::Left, true, rest[wrist].rotation);
    let across = place(Finger::Index).zip(place(Finger::Pinky)).map_or(DVec3::ZERO, |(a, b)| a - b);
    // A mirror reverses both directions, and so not their product.
    across.dot(along.cross(back)) < 0.0
}
