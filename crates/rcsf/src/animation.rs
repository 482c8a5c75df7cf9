//! Clips that are written or validated for Second Life: an `.anim`, or the BVH that its uploader takes.

use rcsf_formats::second_life::{self, AnimOptions, AnimationJob};
use rcsf_formats::{Format, OutputFile};
use rcsf_humanoid::rules::{Rule, Violations};
use rcsf_scene::{Budget, Clip, Code, ErrorKind, Report, Result};
use rcsf_skeleton::bento::Stock;

use crate::{Asset, ConvertOptions, EncodeOptions, Standard};

const SETTINGS_NOT_HELD: Code = Code::lost("anim-settings-not-held");
const UNPLAYABLE: Rule =
    Rule(Code::error("anim-unplayable"), "Write it again with `rcsf convert -o NAME.anim`");

impl Asset {
    /// The same with its clips as [`retarget`](crate::retarget) takes them: without a first frame that is a T-pose for
    /// calibration, and with the feet on the floor. A capture needs it before it is converted for Second Life.
    pub fn with_settled_clips(&self, budget: &Budget) -> Result<Self> {
        let budget = &budget.timed();
        let (rig, mut result, mut report) = (self.rig(budget)?, self.clone(), Report::default());
        for clip in result.scene.clips.iter_mut().filter(|clip| !clip.tracks.is_empty()) {
            *clip = rcsf_motion::settled(rig, clip, budget, &mut report)
                .map_err(|error| error.in_file(&self.name))?;
        }
        result.report.absorb(report, &self.name);
        Ok(result)
    }

    /// The file of `scene`'s clip, if the one called `name` is for a viewer to play.
    pub(crate) fn second_life_animation(
        &self,
        scene: &rcsf_scene::Asset,
        name: &str,
        options: &EncodeOptions,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Option<Vec<OutputFile>>> {
        let is_for_viewer = match Format::of(name) {
            Some(Format::Anim) => true,
            // The uploader's BVH has one space, so whoever asks for another wants a plain one.
            Some(Format::Bvh)
                if options.unit.is_none() && options.up.is_none() && options.rotation_order.is_none() =>
            {
                !scene.clips.is_empty() && second_life::has_viewer_skeleton(scene)
            }
            _ => false,
        };
        if !is_for_viewer {
            if options.anim != AnimOptions::default() {
                report
                    .add(SETTINGS_NOT_HELD, "only an .anim holds a priority, a loop, an ease or a hand pose");
            }
            return Ok(None);
        }
        let reduce = |asset: &rcsf_scene::Asset, clip: &mut Clip, metres: f64| {
            rcsf_motion::reduce_keys(asset, clip, |_| 0.0, metres, budget).map(|done| done.error_m)
        };
        // Nobody will wear a bare skeleton, or the mannequin, which comes from no file.
        let for_stock_avatar = scene.meshes.is_empty() || self.format.is_none();
        let job = AnimationJob { options: options.anim, for_stock_avatar, reduce: Some(&reduce) };
        second_life::write_animation(scene, name, job, budget, report).map(Some)
    }
}

/// A clip for Second Life is valid if it is on that skeleton, and could be written as an `.anim`.
pub(crate) fn check_animation(asset: &Asset, budget: &Budget, found: &mut Violations<'_>) -> Result<()> {
    let refusals = asset.report.findings().iter().filter(|finding| finding.code == "anim-upload-refused");
    refusals.for_each(|finding| _ = found.add_for_file(&UNPLAYABLE, &finding.message));
    let splitting = EncodeOptions { split_clips: true, ..Default::default() };
    let is_bvh_for_viewer = asset.format == Some(Format::Bvh) && asset.is_viewer_animation();
    // Ours for the uploader starts with a T-pose. In Linden's own, whose root is `hip`, the first frame is played.
    if is_bvh_for_viewer
        && asset.scene.nodes[0].name == Stock::get().joints[Stock::PELVIS].name
        && !asset.report.has("t-pose-frame-dropped")
    {
        found.add_for_file(
            &UNPLAYABLE,
            "it is a plain BVH, without the first frame that the uploader compares with",
        );
    }
    let to = if is_bvh_for_viewer { Standard::implied("clip.anim", asset) } else { None };
    let on_skeleton = crate::convert(asset, &ConvertOptions { to, ..Default::default() }, budget);
    match on_skeleton.and_then(|clip| clip.encode_with("clip.anim", &splitting, budget)) {
        Err(error) if matches!(error.kind(), ErrorKind::OverBudget | ErrorKind::Cancelled) => {
            return Err(error);
        }
        Err(error) => {
            let fault = found.add_for_file(&UNPLAYABLE, error.cause());
            // That for another skeleton names a flag of `convert`.
            error
                .remedy()
                .into_iter()
                .filter(|remedy| !remedy.contains("--to"))
                .for_each(|remedy| remedy.clone_into(&mut fault.remedy));
        }
        Ok(_) => {}
    }
    Ok(())
}
