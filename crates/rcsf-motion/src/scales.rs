//! Uneven scales above a body's joints, which retargeting and converting both refuse or warn of.

use rcsf_humanoid::geometry::best_by;
use rcsf_scene::{Code, Error, ErrorKind, NodeId, Report, Result};

use crate::Rig;

const UNEVEN_SCALE: Code = Code::warning("uneven-scale");

/// A scale this uneven above a joint visibly shears its motion, and at the second figure ruins it.
const UNEVENNESS: [f64; 2] = [1.02, 1.5];

/// Rotations do not pass through an uneven scale unchanged, so a joint under one cannot be posed exactly.
/// `used` are the nodes that are posed, with their ancestors.
pub fn check_scales(rig: Rig<'_>, used: impl Iterator<Item = NodeId>, report: &mut Report) -> Result<()> {
    let parents = used.filter_map(|node| rig.body.hierarchy().parent(node));
    let unevenness = |&node: &NodeId| rig.asset.nodes[node].rest.unevenness();
    let Some(worst) = best_by(parents, unevenness).filter(|node| unevenness(node) > UNEVENNESS[0]) else {
        return Ok(());
    };
    let (label, ratio) = (rig.asset.node_label(worst), unevenness(&worst));
    let cause = format!(
        "its node {label:?} is scaled unevenly, by {:.3?}, which shears its limbs",
        rig.asset.nodes[worst].rest.scale.to_array()
    );
    if ratio > UNEVENNESS[1] {
        return Err(Error::new(ErrorKind::Unsupported, cause)
            .with_remedy("Apply the scale in a modelling program, and export again")
            .in_file(rig.name));
    }
    report.add_for(rig.name, UNEVEN_SCALE, cause);
    Ok(())
}
