//! Whether a rig's names are Bento's.

use rcsf_scene::{Asset, NodeId};
use rcsf_skeleton::bento::{Stock, StockKind};

/// A rig that has only aliases is Bento's if this share of its joints have them. `head` and `chest` are on any rig.
const ALIASED_SHARE: f64 = 0.8;

/// For each node, the stock joint that it is by its name. `None` if the rig is not of Bento's family.
pub(super) fn stock_joints(
    asset: &Asset,
    is_joint: &[bool],
    is_weighted: &[bool],
) -> Option<Vec<Option<usize>>> {
    let stock = Stock::get();
    let find = |node: NodeId| {
        // An exporter may leave a joint that nothing is bound to unmarked, and put its armature's name first.
        let own = &asset.nodes[node];
        let joint = stock.find(own.name.rsplit([':', '|', '/']).next()?)?;
        let may_be = is_joint[node] || (own.name.starts_with('m') && !own.shows_something());
        (may_be && joint < stock.on_the_body().len()).then_some(joint)
    };
    let named: Vec<Option<usize>> = asset.node_ids().map(find).collect();
    let share = |among: &[bool]| {
        let among = || named.iter().zip(among).filter(|pair| *pair.1);
        let (legal, all) = (among().filter(|pair| pair.0.is_some()).count(), among().count());
        if all == 0 { 1.0 } else { legal as f64 / all as f64 }
    };
    let has_own_name = |node: NodeId| {
        named[node].map(|joint| &stock.joints[joint]).is_some_and(|joint| {
            joint.kind == StockKind::Bone && asset.nodes[node].name.ends_with(joint.name)
        })
    };
    let is_bento = match asset.node_ids().any(has_own_name) {
        true => share(is_weighted) >= 0.5,
        false => {
            named.contains(&Some(Stock::PELVIS))
                && share(is_weighted) == 1.0
                && share(is_joint) >= ALIASED_SHARE
        }
    };
    is_bento.then_some(named)
}
