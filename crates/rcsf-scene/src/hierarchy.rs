//! Parents and a parents-first order, which make forward kinematics one loop.

use glam::DAffine3;

use crate::{Error, Node, NodeId, Placement, Result, Transform};

/// The tree that an Asset's nodes form. It cannot hold a cycle or a node with two parents.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    parents: Vec<Option<NodeId>>,
    depths: Vec<usize>,
    /// Depth first, so that each subtree is one run of it.
    order: Vec<NodeId>,
    /// For each node, the run of `order` that it and its descendants fill.
    runs: Vec<std::ops::Range<usize>>,
}

crate::pack_structs! { Hierarchy { parents, depths, order, runs } }

fn fault(node: usize, cause: &str) -> Error {
    Error::corrupt(cause).at(format!("node {node}"))
}

impl Hierarchy {
    /// Fails if the nodes are not a forest.
    pub fn new(nodes: &[Node]) -> Result<Self> {
        let mut parents = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for child in &node.children {
                let parent =
                    parents.get_mut(child.0).ok_or_else(|| fault(index, "a child does not exist"))?;
                if parent.replace(NodeId(index)).is_some() {
                    return Err(fault(child.0, "it has two parents"));
                }
            }
        }

        Self::walk(parents, |node| &nodes[node].children)
    }

    /// The tree with these parents, and children in the order of their ids. Fails on a cycle.
    pub fn from_parents(parents: Vec<Option<NodeId>>) -> Result<Self> {
        let mut children = vec![Vec::new(); parents.len()];
        for (child, parent) in parents.iter().enumerate() {
            parent.inspect(|&parent| children[parent].push(NodeId(child)));
        }
        Self::walk(parents, |node| &children[node])
    }

    fn walk<'a>(parents: Vec<Option<NodeId>>, children: impl Fn(NodeId) -> &'a [NodeId]) -> Result<Self> {
        let count = parents.len();
        let (mut depths, mut runs, mut order) =
            (vec![0; count], vec![0..0; count], Vec::with_capacity(count));
        let mut stack: Vec<NodeId> = (0..count).rev().map(NodeId).filter(|&n| parents[n].is_none()).collect();
        while let Some(node) = stack.pop() {
            depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
            runs[node] = order.len()..order.len() + 1;
            order.push(node);
            stack.extend(children(node).iter().rev());
        }
        if let Some(unreached) = runs.iter().position(|run| run.is_empty()) {
            return Err(fault(unreached, "it or one of its ancestors is its own ancestor"));
        }
        for &node in order.iter().rev() {
            if let Some(parent) = parents[node] {
                runs[parent].end = runs[parent].end.max(runs[node].end);
            }
        }
        Ok(Self { parents, depths, order, runs })
    }

    /// Every node, each after its parent.
    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    /// The node's parent.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.parents[node]
    }

    /// The node's children.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        let end = self.runs[node].end;
        let at = move |place: usize| (place < end).then(|| self.order[place]);
        std::iter::successors(at(self.runs[node].start + 1), move |&child| at(self.runs[child].end))
    }

    /// The nodes with no parent.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.order.iter().copied().filter(|&node| self.parents[node].is_none())
    }

    /// How many ancestors the node has.
    pub fn depth(&self, node: NodeId) -> usize {
        self.depths[node]
    }

    /// The node, its parent, and so on up.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    /// The node and all its descendants, each after its parent.
    pub fn subtree(&self, node: NodeId) -> &[NodeId] {
        &self.order[self.runs[node].clone()]
    }

    /// Whether `node` is `top` or descends from it.
    pub fn contains(&self, top: NodeId, node: NodeId) -> bool {
        self.runs[top].contains(&self.runs[node].start)
    }

    /// The lowest node that contains both.
    pub fn common_ancestor(&self, a: NodeId, b: NodeId) -> Option<NodeId> {
        self.lineage(a).find(|&top| self.contains(top, b))
    }

    /// The nodes below `top` down to `node`, which is included. All of `node`'s lineage if `top` is not in it.
    pub fn path_below(&self, top: NodeId, node: NodeId) -> Vec<NodeId> {
        let mut path: Vec<NodeId> = self.lineage(node).take_while(|&step| step != top).collect();
        path.reverse();
        path
    }

    /// For each node, whether it is one of `nodes` or an ancestor of one.
    pub fn with_ancestors(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut flags = vec![false; self.order.len()];
        for node in nodes {
            for above in self.lineage(node) {
                if std::mem::replace(&mut flags[above], true) {
                    break;
                }
            }
        }
        flags
    }

    /// For each node, its nearest ancestor for which `counts` holds.
    pub fn nearest_above(&self, counts: impl Fn(NodeId) -> bool) -> Vec<Option<NodeId>> {
        let mut above = vec![None; self.order.len()];
        for &node in &self.order {
            above[node] = self.parents[node]
                .and_then(|parent| if counts(parent) { Some(parent) } else { above[parent] });
        }
        above
    }

    /// Each node's world matrix, from each node's local transform.
    pub fn world(&self, locals: &[Transform]) -> Vec<DAffine3> {
        self.compose(locals.iter().map(Transform::to_affine).collect())
    }

    /// Each node's world placement, from each node's local transform.
    pub fn placements(&self, locals: &[Transform]) -> Vec<Placement> {
        self.compose(locals.iter().map(Transform::placement).collect())
    }

    /// Turns each node's local transform, of any kind, into its world transform.
    pub fn compose<T: Copy + std::ops::Mul<Output = T>>(&self, mut transforms: Vec<T>) -> Vec<T> {
        for &node in &self.order {
            if let Some(parent) = self.parents[node] {
                transforms[node] = transforms[parent] * transforms[node];
            }
        }
        transforms
    }
}
