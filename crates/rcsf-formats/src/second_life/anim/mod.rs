//! Animations for a viewer: its own asset, `.anim`, and the BVH that its uploader takes.
//!
//! Both are read into a [`Motion`] and written from one, which has the keys as a viewer holds them.

mod anim_in;
mod anim_out;
mod bvh_in;
mod bvh_out;
mod fitting;
mod motion;
mod rig;
mod settings;

use rcsf_scene::{Asset, Budget, Clip, Edit, Error, ErrorKind, Hierarchy, Limit, NodeId, Report, Result};
use rcsf_skeleton::bento::{Stock, Worn};

use crate::files::{Reading, Writing};
use crate::job::Notes;
use crate::{Format, OutputFile};
use rig::Rig;
pub use rig::has_viewer_skeleton;
use settings::Settings;
pub use settings::{AnimOptions, HandPose, move_end, skip_seconds};

/// The longest animation that a viewer plays.
const MOST_SECONDS: f32 = 60.0;
/// The largest animation that Second Life's servers take.
const MOST_BYTES: usize = 250_000;
/// Metres along each axis that a position key can hold.
const FARTHEST: f64 = 5.0;

/// Drops keys of a clip within a tolerance in metres, and returns the error that it reached.
type KeyReducer<'a> = &'a dyn Fn(&Asset, &mut Clip, f64) -> Result<f64>;

/// How a clip becomes an animation.
#[derive(Clone, Copy, Default)]
pub struct AnimationJob<'a> {
    /// What the user chose.
    pub options: AnimOptions,
    /// Whether the stock avatar will play it, and not the body that it is on.
    pub for_stock_avatar: bool,
    /// With none, an `.anim` that is too large is refused.
    pub reduce: Option<KeyReducer<'a>>,
}

/// On the stock body and the joints that it keys. A retarget would take any other joint for one that it holds still.
pub(crate) fn read(Reading { bytes, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let asset = Asset { clips: vec![anim_in::clip(bytes, budget, report)?], ..Worn::default().to_asset() };
    let keyed = asset.clips[0].tracks.iter().filter_map(|track| track.target.node());
    let ends = ["mSkull", "mWristLeft", "mWristRight", "mToeLeft", "mToeRight"]
        .map(|name| NodeId(Stock::get().index(name)));
    let is_kept = Hierarchy::new(&asset.nodes)?.with_ancestors(keyed.chain(ends));
    let mut edit = Edit::new(asset)?;
    edit.asset().node_ids().filter(|&node| !is_kept[node]).for_each(|node| edit.retire(node, None));
    let mut asset = edit.apply(budget)?;
    asset.drop_retired();
    Ok(asset)
}

pub(crate) fn write(
    asset: &Asset,
    Writing { name, budget, report, .. }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    write_animation(asset, name, AnimationJob::default(), budget, report)
}

/// The first clip of a Bento Asset as the uploader's BVH if `name` says so, and otherwise as an `.anim`.
pub fn write_animation(
    asset: &Asset,
    name: &str,
    job: AnimationJob<'_>,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<OutputFile>> {
    let hierarchy = asset.check(budget)?;
    let rig = Rig::of(asset, &hierarchy).ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "the format holds only Second Life's skeleton")
            .with_remedy("Add --to bento")
    })?;
    let clip = asset.clips.first().ok_or_else(|| {
        Error::new(ErrorKind::NoMotion, "the format holds a clip, and the input has none")
            .with_remedy("Give a file with an animation, or put one on it with rcsf retarget")
    })?;
    fitting::check_length(clip)?;

    let is_bvh = Format::of(name) == Some(Format::Bvh);
    let (own, mut notes) = (Settings::of(clip), Notes::default());
    let carried = own.as_ref().filter(|_| !is_bvh);
    let mut motion = rig.motion(clip, carried, budget)?;
    rig.note_losses(clip, &motion, &mut notes);
    notes.add_to(report);
    // A clip that came from an `.anim` was made for a viewer, and stays as its maker had it.
    if own.is_none() {
        fitting::fit(&mut motion, job, report);
    }
    fitting::check_keys(&motion, name)?;
    let bytes = if is_bvh {
        bvh_out::write(&motion, job.options, budget, report)?
    } else {
        let settings = job.options.settle(own, motion.duration, report)?;
        anim_out::within_limit(&motion, &settings, job.reduce, budget, report)?
    };
    Ok(vec![OutputFile::new(name, bytes)])
}

/// An `.anim` or the uploader's BVH as a viewer plays it, on the Asset of [`Worn::to_asset`].
///
/// The pelvis's translation is its stock position plus the file's displacement.
pub fn play_as_uploaded(name: &str, bytes: &[u8], budget: &Budget, report: &mut Report) -> Result<Clip> {
    budget.check(Limit::InputBytes, bytes.len() as u64)?;
    let clip = match Format::of(name) {
        Some(Format::Anim) => anim_in::clip(bytes, budget, report)?,
        Some(Format::Bvh) => bvh_in::motion(bytes, budget, report)?.on_stock_skeleton(),
        _ => {
            let error = Error::new(ErrorKind::Unsupported, "a viewer takes animations only as .anim or .bvh");
            return Err(error.with_remedy("Convert it first, as in rcsf convert CLIP -o clip.anim"));
        }
    };
    let asset = Asset { clips: vec![clip], ..Worn::default().to_asset() };
    asset.check(budget)?;
    Ok(asset.clips.into_iter().next().unwrap_or_default())
}
