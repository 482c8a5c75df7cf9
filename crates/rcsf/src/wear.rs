//! A Second Life avatar in some files, as a viewer would show it.

use rcsf_formats::Format;
use rcsf_formats::second_life::{Wearer, play_as_uploaded};
use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, NodeId, NodeKind, Report, Result, Target};
use rcsf_skeleton::bento::{Platform, Stock, Worn};

use crate::{Asset, RetargetOptions, Standard};

const RETARGETED: Code = Code::changed("worn-clip-retargeted");

/// Where to wear files, and what to do in them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WearOptions {
    /// The standard that they were made for: `bento`, which is the default, or `homeworldz`.
    pub standard: Option<Standard>,
    /// Its last clip is played. An `.anim` or an uploader's BVH plays as it is, and any other is retargeted to Bento.
    pub animation: Option<Asset>,
}

/// One avatar that wears all the files, skinned as a viewer skins them, for [`preview`](crate::preview) to draw.
///
/// ```
/// use rcsf::{Asset, Budget, ConvertOptions, Standard, WearOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// let (mut to_bento, budget) = (ConvertOptions::default(), Budget::default());
/// to_bento.to = Some(Standard::named("bento")?);
/// let body = rcsf::convert(&Asset::mannequin(), &to_bento, &budget)?;
/// let avatar = rcsf::wear([&body], &WearOptions::default(), &budget)?;
///
/// assert!(!avatar.report().has("worn-skin-disabled"));
/// rcsf::preview([&avatar], "look.png", &Default::default(), &budget)?;
/// # Ok(())
/// # }
/// ```
pub fn wear<'a>(
    files: impl IntoIterator<Item = &'a Asset>,
    options: &WearOptions,
    budget: &Budget,
) -> Result<Asset> {
    let budget = &budget.timed();
    let platform =
        options.standard.as_ref().map_or(Some(Platform::SecondLife), |standard| standard.table.worn_in);
    let platform = platform.ok_or_else(|| {
        Error::new(ErrorKind::InvalidOption, "only Second Life's skeleton is worn")
            .with_remedy("Give bento or homeworldz")
    })?;
    let files: Vec<&Asset> = files.into_iter().collect();
    let (mut wearer, mut report) = (Wearer::default(), Report::default());
    for file in &files {
        let mut own = file.report.clone();
        let worn = file.worn(platform, budget, &mut own)?;
        if worn.meshes.is_empty() {
            let error = Error::new(ErrorKind::InvalidOption, "it has no mesh to wear");
            return Err(error.with_remedy("If it is a clip, give it after --animation").in_file(&file.name));
        }
        wearer.wear(worn, platform, &mut own);
        report.absorb(own, &file.name);
    }
    let clip = options.animation.as_ref().map(|animation| {
        stock_clip(animation, budget, &mut report).map_err(|error| error.in_file(&animation.name))
    });
    let name = match &files[..] {
        [] => "avatar".to_owned(),
        [only] => only.name.clone(),
        [first, rest @ ..] => format!("{} and {} more", first.name, rest.len()),
    };
    let mut own = Report::default();
    let scene = wearer.to_asset(clip.transpose()?, &mut own);
    scene.check(budget).map_err(|error| error.in_file(&name))?;
    report.absorb(own, &name);
    let inputs = files.into_iter().chain(&options.animation).flat_map(|file| file.inputs.clone()).collect();
    Ok(Asset { report, inputs, ..Asset::new(&name, None, scene) })
}

impl Asset {
    /// Whether it is an `.anim`, or a BVH whose root and most of whose bones have Second Life's names.
    pub(crate) fn is_viewer_animation(&self) -> bool {
        let bones = self.scene.nodes.iter().filter(|node| node.kind == NodeKind::Bone);
        let joints: Vec<Option<usize>> = bones.map(|bone| Stock::get().find(&bone.name)).collect();
        let is_named = joints.first() == Some(&Some(Stock::PELVIS))
            && 2 * joints.iter().flatten().count() > joints.len();
        self.format == Some(Format::Anim) || (self.format == Some(Format::Bvh) && is_named)
    }
}

/// An animation's last clip on the stock avatar.
fn stock_clip(animation: &Asset, budget: &Budget, report: &mut Report) -> Result<Clip> {
    let is_as_loaded = animation.conversion.is_none() && animation.clip_reports.is_empty();
    if let Some(origin) =
        animation.origin.as_ref().filter(|_| is_as_loaded && animation.is_viewer_animation())
    {
        let mut own = Report::default();
        let clip = play_as_uploaded(&animation.name, &origin.bytes(budget)?, budget, &mut own)?;
        report.absorb(own, &animation.name);
        return Ok(Clip { name: animation.stem(), ..clip });
    }
    let last = animation.scene.clips.len().checked_sub(1).map(|index| format!("#{index}"));
    let options = RetargetOptions { clips: last.into_iter().collect(), ..RetargetOptions::default() };
    let stock = Asset::new("bento", None, Worn::default().to_asset());
    let mut played = crate::retarget([animation], &stock, &options, budget)?;
    played.report.retain(|finding| finding.file.as_ref() != Some(&stock.name));
    report.absorb(played.report, &animation.name);
    report.add_for(
        &animation.name,
        RETARGETED,
        "it is not made for Second Life, so it is retargeted to the stock avatar",
    );
    let mut clip = played.scene.clips.pop().unwrap_or_default();
    // Any other key would undo an override.
    let travel = Target::Translation(NodeId(Stock::PELVIS));
    clip.tracks.retain(|track| matches!(track.target, Target::Rotation(_)) || track.target == travel);
    Ok(clip)
}
