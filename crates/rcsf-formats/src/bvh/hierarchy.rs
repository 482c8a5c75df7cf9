//! The `HIERARCHY` section: the nodes, and what each column of a row means.

use glam::DVec3;
use rcsf_scene::{Asset, Budget, Error, Limit, Node, NodeId, NodeKind, Result};

use crate::import::text::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Position,
    Rotation,
    Scale,
}

pub(super) const QUANTITIES: [(&str, Quantity); 3] =
    [("position", Quantity::Position), ("rotation", Quantity::Rotation), ("scale", Quantity::Scale)];

/// The meaning of one column.
pub(super) struct Channel {
    pub node: NodeId,
    pub quantity: Quantity,
    /// 0 for X.
    pub axis: usize,
}

/// A block whose closing brace is still to come.
struct Open {
    node: NodeId,
    has_channels: bool,
}

/// Reads all that comes before `MOTION`. The channels are in the order of a row.
pub(super) fn read(text: &mut Text<'_>, budget: &Budget) -> Result<(Asset, Vec<Channel>)> {
    skip_title(text)?;
    let (mut asset, mut channels) = (Asset::default(), Vec::new());
    let mut open: Vec<Open> = Vec::new();
    loop {
        let parent = open.last().map(|block| block.node);
        if let Some(node) = opening(text, parent.map(|parent| &asset.nodes[parent])) {
            let within = budget
                .check(Limit::Nodes, asset.nodes.len() as u64 + 1)
                .and_then(|()| budget.check(Limit::Depth, open.len() as u64));
            within.map_err(|error| error.at(text.place()))?;
            budget.checkpoint("reading", text.at, text.bytes().len())?;
            if !text.take("{") {
                return Err(text.expected("an opening brace"));
            }
            open.push(Open { node: asset.add_node(node, parent), has_channels: false });
            continue;
        }
        let Some(block) = open.last_mut() else {
            // Some files with several skeletons repeat the heading.
            if text.take("HIERARCHY") {
                continue;
            }
            return Ok((asset, channels));
        };
        let node = &mut asset.nodes[block.node];
        if text.take("OFFSET") {
            let mut next = || text.number("one of the OFFSET's three numbers");
            node.rest.translation = DVec3::new(next()?, next()?, next()?);
        } else if !block.has_channels && text.take("CHANNELS") {
            block.has_channels = true;
            let count = text.count("the number of channels")?;
            for _ in 0..count {
                let (quantity, axis) = text.take_with(channel).ok_or_else(|| {
                    text.expected(&format!("one of {count} channel names, such as Xrotation"))
                })?;
                channels.push(Channel { node: block.node, quantity, axis });
                // An end site that moves is a bone.
                node.kind = NodeKind::Bone;
            }
        } else if text.take("}") {
            open.pop();
        } else {
            return Err(text.expected(&format!("a JOINT or the closing brace of {:?}", node.name)));
        }
    }
}

/// Moves to the first `ROOT`, past the heading and any lines above it.
fn skip_title(text: &mut Text<'_>) -> Result<()> {
    while !text.peek().is_empty() {
        let mut ahead = *text;
        let headed = ahead.take("HIERARCHY");
        let root = ahead;
        if (ahead.take("ROOT") || ahead.take("JOINT")) && (headed || opens_block(ahead)) {
            *text = root;
            return Ok(());
        }
        if headed && opens_block(ahead) {
            return Err(root.expected("ROOT"));
        }
        text.skip_line();
    }
    Err(Error::corrupt("it has no HIERARCHY with a ROOT, so it is not a BVH file")
        .with_remedy("Check that its extension is right, or export it again"))
}

fn opens_block(mut text: Text<'_>) -> bool {
    text.name();
    text.take("{")
}

/// Reads the words that start a block, if they come next.
fn opening(text: &mut Text<'_>, parent: Option<&Node>) -> Option<Node> {
    // A ROOT inside a block means a lost brace, and reading on would join two skeletons.
    if text.take("JOINT") || parent.is_none() && text.take("ROOT") {
        return Some(Node { name: text.name().to_owned(), kind: NodeKind::Bone, ..Node::default() });
    }
    let parent = parent.filter(|parent| parent.kind == NodeKind::Bone)?;
    (text.take("End") || text.take("EndSite") || text.take("End_Site")).then(|| {
        text.name();
        Node { name: format!("{}_End", parent.name), kind: NodeKind::EndSite, ..Node::default() }
    })
}

fn channel(word: &str) -> Option<(Quantity, usize)> {
    let (letter, rest) = word.split_at_checked(1)?;
    let axis = ["X", "Y", "Z"].iter().position(|axis| axis.eq_ignore_ascii_case(letter))?;
    QUANTITIES.iter().find(|row| row.0.eq_ignore_ascii_case(rest)).map(|row| (row.1, axis))
}
