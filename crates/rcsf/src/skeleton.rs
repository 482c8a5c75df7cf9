//! From a skeleton that a program holds to an [`Asset`].

use rcsf_scene::{Budget, Node, NodeId, NodeKind, Result};

use crate::poses::invalid;
use crate::{Asset, LoadOptions, Poses, Transform};

/// Joints at rest, in any right-handed space and with any local axes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skeleton {
    /// One for each joint, or none at all. They need not mean anything.
    pub names: Vec<String>,
    /// The index of each joint's parent. A root has none.
    pub parents: Vec<Option<usize>>,
    /// Each joint's transform in its parent.
    pub rest: Vec<Transform>,
}

impl Skeleton {
    /// [`from_skeleton`] checks that the parts agree.
    pub fn new(names: Vec<String>, parents: Vec<Option<usize>>, rest: Vec<Transform>) -> Self {
        Self { names, parents, rest }
    }

    fn to_scene(&self, budget: &Budget) -> Result<rcsf_scene::Asset> {
        let (Self { names, parents, rest }, count) = (self, self.parents.len());
        if count == 0 || rest.len() != count || ![0, count].contains(&names.len()) {
            let (names, rest) = (names.len(), rest.len());
            return Err(invalid(format!(
                "{count} parents, {names} names and {rest} resting places are no skeleton"
            )));
        }
        let mut scene = rcsf_scene::Asset::default();
        for (joint, &rest) in bytemuck::cast_slice(rest).iter().enumerate() {
            let name = names.get(joint).cloned().unwrap_or_default();
            scene.add_node(Node { name, kind: NodeKind::Bone, rest, ..Node::default() }, None);
        }
        for (joint, parent) in
            parents.iter().enumerate().filter_map(|(joint, &parent)| Some((joint, parent?)))
        {
            let missing =
                || invalid(format!("its parent, {parent}, does not exist")).at(format_args!("node {joint}"));
            scene.nodes.get_mut(parent).ok_or_else(missing)?.children.push(NodeId(joint));
        }
        scene.check(budget).map_err(|error| error.with_remedy("Check the skeleton's arrays"))?;
        scene.nodes.iter_mut().for_each(|node| node.rest.rotation = node.rest.rotation.normalize());
        Ok(scene)
    }
}

/// An asset with these joints in this order, and no mesh. Its unit and up axis are found as a BVH file's are.
///
/// With `poses` it has one clip, called `name` less any folder and extension. They are in the skeleton's own space, and
/// a single translation in each frame is its first root's.
///
/// ```
/// # fn main() -> rcsf::Result<()> {
/// # let (engine, budget) = (rcsf::Asset::mannequin(), rcsf::Budget::default());
/// let skeleton = rcsf::Skeleton::new(engine.node_names(), engine.node_parents(), engine.rest_pose());
/// let avatar = rcsf::from_skeleton("avatar", &skeleton, None, &Default::default(), &budget)?;
/// assert!(rcsf::inspect(&avatar, &budget)?.humanoid);
/// # Ok(())
/// # }
/// ```
pub fn from_skeleton(
    name: &str,
    skeleton: &Skeleton,
    poses: Option<&Poses>,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Asset> {
    let budget = &budget.timed();
    let build = || {
        let mut asset = Asset::new(name, None, skeleton.to_scene(budget)?);
        let root = || Ok(NodeId(skeleton.parents.iter().position(Option::is_none).unwrap_or_default()));
        let clip = poses.map(|poses| poses.to_clip(asset.stem(), &asset.scene, root, budget)).transpose()?;
        asset.scene.clips.extend(clip);
        asset.corrected(options, budget)
    };
    build().map_err(|error| error.in_file(name))
}
