//! Gives a character another skeleton.

use rcsf_humanoid::JointMap;
use rcsf_rig::{Conversion, HandChoice, Limits, Lod};
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};
use rcsf_skeleton::{Joint, Part, Side};

use crate::{Asset, BoneOptions, Format, Standard, VrmOptions};

/// How to convert.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The skeleton to give it. `None` keeps its own.
    pub to: Option<Standard>,
    /// For a hand's standard, the hand to take. A whole body needs one, and `None` takes every lone hand.
    pub side: Option<Side>,
    /// The set of joints that may stay.
    pub lod: Lod,
    /// The most joints that may stay. Those that would be missed the least go first.
    pub max_joints: Option<usize>,
    /// The most joints that may move one vertex.
    pub max_influences: Option<usize>,
    /// Keeps only the core joints, and does not refuse, if the standard or `max_joints` cannot be met otherwise.
    pub fallback_core: bool,
    /// Adds the root joint that [`RootMotion::Extract`](crate::RootMotion::Extract) would, so that such clips fit it.
    pub add_root: bool,
    /// For a result that is a VRM.
    pub vrm: VrmOptions,
    /// `KHR_skeleton_bone` and end markers.
    pub bones: BoneOptions,
}

impl Asset {
    /// What [`convert`] did to its skeleton or its skin, if anything.
    pub fn conversion(&self) -> Option<&Conversion> {
        self.conversion.as_ref()
    }
}

/// The character on another skeleton, looking and moving as it did.
///
/// ```
/// use rcsf::{Asset, Budget, ConvertOptions, Standard};
///
/// # fn main() -> rcsf::Result<()> {
/// let mut options = ConvertOptions::default();
/// options.to = Some(Standard::named("ue5")?);
/// let converted = rcsf::convert(&Asset::mannequin(), &options, &Budget::default())?;
///
/// let joints = converted.conversion().unwrap();
/// assert!(joints.kept.iter().any(|joint| joint.from == "Hips" && joint.to == "pelvis"));
/// assert!(joints.added.iter().any(|name| name == "ik_hand_gun"));
/// # Ok(())
/// # }
/// ```
pub fn convert(asset: &Asset, options: &ConvertOptions, budget: &Budget) -> Result<Asset> {
    let budget = &budget.timed();
    let mut result = asset.clone();
    let mut steps = || {
        edit_skeleton(&mut result, options, budget)?;
        crate::vrm::finish(&mut result, &options.vrm, budget)?;
        let is_rcsf = options.to.as_ref().is_some_and(|to| to.table.grammar);
        crate::skeleton_bone::finish(&mut result, &options.bones, is_rcsf, budget)
    };
    steps().map_err(|error| error.in_file(&asset.name))?;
    if options.add_root {
        result = result.with_root(budget)?;
    }
    if let Some(conversion) = &mut result.conversion {
        conversion.recount(&result.scene);
    }
    Ok(result)
}

fn edit_skeleton(asset: &mut Asset, options: &ConvertOptions, budget: &Budget) -> Result<()> {
    if options.max_influences == Some(0) {
        return Err(Error::new(ErrorKind::InvalidOption, "a vertex cannot have no influence")
            .with_remedy("Give 1 or more"));
    }
    let is_worn = options.to.as_ref().is_some_and(|to| to.table.worn_in.is_some());
    if is_worn && (options.bones.khr_skeleton_bone == Some(true) || options.bones.end_bones) {
        return Err(Error::new(
            ErrorKind::InvalidOption,
            "an uploader takes no joints but Bento's, and no bone lengths",
        )
        .with_remedy("Leave out --khr-skeleton-bone and --end-bones"));
    }
    let has_no_room = |to: &Standard| !to.table.extras || is_worn || to.is_hand();
    if options.add_root && options.to.as_ref().is_some_and(has_no_room) {
        let error = Error::new(ErrorKind::InvalidOption, "the standard has no room for a root joint of ours");
        return Err(error.with_remedy("Leave out --add-root"));
    }
    let hand = options.to.as_ref().and_then(|to| Some((&*to.table, to.table.hand?)));
    if options.side.is_some() && hand.is_none() {
        let error = Error::new(ErrorKind::InvalidOption, "only a hand's standard takes a side");
        return Err(error.with_remedy("Add --to steamvr, openxr or webxr, or leave out --side"));
    }
    let mut report = Report::default();
    let (scene, conversion) = if options.to.is_some()
        || options.lod != Lod::Desktop
        || options.max_joints.is_some()
    {
        crate::vrm::prepare(asset, budget)?;
        let table = options.to.as_ref().map(|to| &*to.table);
        let limits = Limits {
            lod: options.lod,
            joints: options.max_joints,
            influences: options.max_influences,
            fall_back_to_core: options.fallback_core,
        };
        let adopted = table.map(|table| rcsf_rig::adopt(&asset.scene, table, &limits, budget, &mut report));
        match adopted.transpose()?.flatten() {
            Some(done) => done,
            None => {
                asset.report = asset.full_report(budget)?;
                let choice =
                    HandChoice { side: options.side, is_sampled: asset.format == Some(Format::Jsonl) };
                match hand {
                    Some(to) => rcsf_rig::reskeleton_hand(
                        asset.rig_or_hands(budget)?,
                        to,
                        choice,
                        &limits,
                        budget,
                        &mut report,
                    )?,
                    None => rcsf_rig::reskeleton(asset.rig(budget)?, table, &limits, budget, &mut report)?,
                }
            }
        }
    } else if let Some(most) = options.max_influences {
        rcsf_rig::with_influences(&asset.scene, most, budget, &mut report)?
    } else {
        return Ok(());
    };

    asset.map = renamed_map(&asset.map, &asset.scene, &scene);
    (asset.scene, asset.conversion, asset.body) = (scene, Some(conversion), Default::default());
    if is_worn {
        rcsf_formats::second_life::simplify_looks(&mut asset.scene, budget, &mut report)?;
    }
    if rcsf_formats::holds_no_node_index(&asset.scene) {
        asset.scene.drop_retired();
    }
    if let Some(to) = &options.to {
        asset.report.absorb(to.report.clone(), to.name());
        asset.inputs.extend_from_slice(&to.inputs);
    }
    asset.report.absorb(report, &asset.name.clone());
    Ok(())
}

/// What still holds of a joint map, in the result's names. Only the core joints are the same in every standard.
fn renamed_map(map: &JointMap, before: &rcsf_scene::Asset, after: &rcsf_scene::Asset) -> JointMap {
    let (old, new) = (JointMap::finder(before), JointMap::finder(after));
    let renamed = |label: &str| {
        let node = old(label).ok()?;
        Some(after.nodes[node].name.clone()).filter(|name| !name.is_empty() && new(name).ok() == Some(node))
    };
    let holds = |joint: &Joint| joint.is_core() && joint.part() != Part::Chest;
    let joints = map.joints.iter().filter(|(joint, _)| holds(joint));
    JointMap {
        joints: joints
            .filter_map(|(&joint, label)| Some((joint, Some(renamed(label.as_deref()?)?))))
            .collect(),
        pairs: map.pairs.iter().filter_map(|(own, other)| Some((renamed(own)?, other.clone()))).collect(),
    }
}
