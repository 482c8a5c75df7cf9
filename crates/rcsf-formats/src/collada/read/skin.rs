//! Finds the nodes that a skin names, and makes the Asset's skin of it.

use std::collections::HashMap;
use std::ops::Range;

use glam::DAffine3;
use rcsf_scene::{Code, Error, ErrorKind, Limit, Node, NodeId, NodeKind, Result, Skin, SkinId};

use super::controller::StatedSkin;
use super::document::{Element, VISIT_BYTES, label, short, text};
use super::nodes::{Tree, decompose};
use crate::geometry::inverse;
use crate::import::Weights;
use crate::import::skinned::{LOOSE, NO_WEIGHTS};
use crate::import::xml::children;
use crate::job::{Job, Note};

const NO_NODE: Note = Note(
    Code::warning("joint-without-node"),
    "a skin names joints that the scene lacks, so they were added, with no parent, where they were bound",
);

/// What the skins of one file share.
pub(super) struct Binder<'t, 'a> {
    tree: &'t Tree<'a>,
    /// The nodes made for joints that have none.
    added: HashMap<String, NodeId>,
    /// The latest skin with each list of joints, for other meshes to share.
    skins: HashMap<Vec<NodeId>, SkinId>,
}

impl<'t, 'a> Binder<'t, 'a> {
    pub fn new(tree: &'t Tree<'a>) -> Self {
        Self { tree, added: HashMap::new(), skins: HashMap::new() }
    }

    /// The skin of an `<instance_controller>` at `node`, unless no joint moves it. `drawn` says for each point
    /// whether a face uses it. The skin is for points that the bind shape matrix has been applied to.
    pub fn bind(
        &mut self,
        stated: &StatedSkin,
        instance: Element<'a>,
        node: NodeId,
        drawn: &[bool],
        job: &mut Job<'_>,
    ) -> Result<Option<(SkinId, Weights)>> {
        let name = short(label(self.tree.nodes[node].element));
        let shares =
            || stated.shares.iter().filter(|share| share.0 < drawn.len() && Weights::counts(share.2));
        let (mut loose, mut weighted) = (drawn.to_vec(), vec![false; stated.joints.len()]);
        for &(point, joint, _) in shares() {
            loose[point] = false;
            joint.inspect(|&joint| weighted[joint] = true);
        }
        if !weighted.contains(&true) {
            job.notes.add(NO_WEIGHTS, name);
            return Ok(None);
        }

        let (mut skin, mut slot_of) = (Skin::default(), HashMap::new());
        let mut slot = |joint: NodeId, inverse_bind: DAffine3| {
            *slot_of.entry(joint).or_insert_with(|| {
                skin.joints.push(joint);
                skin.inverse_binds.push(inverse_bind);
                (skin.joints.len() - 1) as u16
            })
        };
        let (scopes, mut slots) = (self.scopes(instance, node, job)?, Vec::new());
        for ((joint, &bind), is_weighted) in stated.joints.iter().zip(&stated.inverse_binds).zip(weighted) {
            let found = match self.find(joint, stated.joints_are_ids, &scopes, job)? {
                None if is_weighted => Some(self.stand_in(joint, bind, instance, job)?),
                found => found,
            };
            found.inspect(|&found| job.asset.nodes[found].kind = NodeKind::Bone);
            slots.push(found.map_or(0, |found| slot(found, bind)));
        }
        let anchor = (loose.contains(&true) || shares().any(|share| share.1.is_none())).then(|| {
            job.notes.add(LOOSE, name);
            slot(node, self.world_to(node))
        });
        if skin.joints.len() > usize::from(u16::MAX) {
            return Err(Error::new(ErrorKind::Unsupported, "its skin has more than 65,535 joints")
                .at(format!("mesh {name}"))
                .with_remedy("Remove the bones that the character does not need"));
        }
        let slotted = shares().filter_map(|&(point, joint, weight)| {
            Some((point, joint.map(|joint| slots[joint]).or(anchor)?, weight))
        });
        let weights = Weights::gather(slotted, drawn.len(), anchor);

        let known = self.skins.get(&skin.joints).copied().filter(|&known| job.asset.skins[known] == skin);
        let id = known.unwrap_or_else(|| {
            self.skins.insert(skin.joints.clone(), SkinId(job.asset.skins.len()));
            job.asset.skins.push(skin);
            SkinId(job.asset.skins.len() - 1)
        });
        Ok(Some((id, weights)))
    }

    /// From the world to a node at rest.
    pub fn world_to(&self, node: NodeId) -> DAffine3 {
        inverse(self.tree.nodes[node].world).unwrap_or_default()
    }

    /// The nodes below the instance's `<skeleton>` roots, as rising ranges that do not overlap.
    fn scopes(&self, instance: Element<'a>, node: NodeId, job: &mut Job<'_>) -> Result<Vec<Range<usize>>> {
        let mut scopes = Vec::new();
        for root in children(instance, "skeleton") {
            let url = text(root);
            let copies = self.tree.referred(url.trim().trim_start_matches('#'));
            job.tally.decoded(url.len() as u64)?;
            job.tally.table(copies.len(), VISIT_BYTES)?;
            // Where the whole character is instanced, the nth copy of the mesh goes with the nth of the skeleton.
            scopes.extend(
                copies
                    .get(self.tree.nodes[node].copy)
                    .or(copies.first())
                    .map(|&root| self.tree.nodes[root].subtree.clone()),
            );
        }
        scopes.sort_by_key(|scope| scope.start);
        scopes.dedup_by(|inner, outer| inner.start < outer.end);
        Ok(scopes)
    }

    /// Under the skeleton roots first, and then anywhere, because exporters leave roots out.
    fn find(
        &self,
        joint: &str,
        is_id: bool,
        scopes: &[Range<usize>],
        job: &mut Job<'_>,
    ) -> Result<Option<NodeId>> {
        let keys = if is_id { ["id", "sid", "name"] } else { ["sid", "id", "name"] };
        let lists = keys.map(|key| self.tree.with(key, joint));
        job.tally.table(lists.iter().map(|list| list.len()).sum(), size_of::<NodeId>())?;
        let mut candidates = lists.into_iter().flatten().copied();
        let is_in_scope = |node: &NodeId| {
            scopes
                .get(scopes.partition_point(|scope| scope.end <= node.0))
                .is_some_and(|s| s.contains(&node.0))
        };
        Ok(candidates.clone().find(is_in_scope).or_else(|| candidates.next()))
    }

    fn stand_in(
        &mut self,
        joint: &str,
        bind: DAffine3,
        instance: Element<'a>,
        job: &mut Job<'_>,
    ) -> Result<NodeId> {
        if let Some(&known) = self.added.get(joint) {
            return Ok(known);
        }
        job.tally.budget.check(Limit::Nodes, job.asset.nodes.len() as u64 + 1)?;
        job.notes.add(NO_NODE, short(joint));
        let rest = decompose(&inverse(bind).unwrap_or_default(), instance)?;
        let node = job.asset.add_node(Node { name: joint.to_owned(), rest, ..Node::default() }, None);
        self.added.insert(joint.to_owned(), node);
        Ok(node)
    }
}
