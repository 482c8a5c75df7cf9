//! Pictures of assets.

use glam::DVec3;
use rcsf_preview::{Settings, Subject};
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};
use rcsf_skeleton::Joint;

use crate::asset::require_clips;
use crate::{Asset, Output};

/// How to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// The clip to show. By default, or in a file that lacks it, each file's last.
    pub clip: Option<String>,
    /// Shows the rest pose, whatever clips there are.
    pub rest: bool,
    /// The height of one view in pixels, from 32 to 2048.
    pub size: u32,
    /// How many evenly spaced moments a sheet shows. `None` means six.
    pub frames: Option<usize>,
    /// A sheet's exact moments instead, in seconds from the clip's start. A GIF plays from the first to the last.
    pub times: Vec<f64>,
    /// A GIF's frames in a second, from 0.1 to 50.
    pub fps: f64,
    /// Degrees that the camera stands round from the body's front, towards its left.
    pub yaw: f64,
    /// Degrees that the camera looks down.
    pub pitch: f64,
    /// Draws the joints over a mesh too.
    pub joints: bool,
    /// A joint to show close up, such as `LeftHand`.
    pub focus: Option<Joint>,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        let usual = Settings::default();
        Self {
            clip: None,
            rest: false,
            size: usual.cell_size,
            frames: usual.frames,
            times: Vec::new(),
            fps: usual.fps.into(),
            yaw: usual.yaw_degrees,
            pitch: usual.pitch_degrees,
            joints: usual.skeleton,
            focus: None,
        }
    }
}

/// Draws assets side by side: a contact sheet if `name` ends in `.png`, and an animation if in `.gif`.
///
/// ```
/// let picture = rcsf::preview([&rcsf::Asset::mannequin()], "body.png", &Default::default(), &Default::default());
/// assert!(picture.unwrap().files[0].bytes.starts_with(b"\x89PNG"));
/// ```
pub fn preview<'a>(
    assets: impl IntoIterator<Item = &'a Asset>,
    name: &str,
    options: &PreviewOptions,
    budget: &Budget,
) -> Result<Output> {
    let budget = &budget.timed();
    let draw = match name.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
        "png" => rcsf_preview::contact_sheet,
        "gif" => rcsf_preview::animation,
        _ => {
            let error = Error::new(ErrorKind::Unsupported, "a preview is a PNG or a GIF");
            return Err(error.with_remedy("End the output's name with .png or .gif").in_file(name));
        }
    };
    let assets: Vec<&Asset> = assets.into_iter().collect();
    require_clips(options.clip.as_slice(), &assets)?;
    let subjects = assets.iter().map(|asset| subject(asset, options, budget)).collect::<Result<Vec<_>>>()?;
    let settings = Settings {
        cell_size: options.size,
        frames: options.frames,
        times: options.times.iter().map(|&time| time as f32).collect(),
        fps: options.fps as f32,
        yaw_degrees: options.yaw,
        pitch_degrees: options.pitch,
        skeleton: options.joints,
    };
    let mut report = Report::default();
    assets.iter().for_each(|asset| report.absorb(asset.report.clone(), &asset.name));
    let bytes = draw(&subjects, &settings, budget, &mut report)?;
    Ok(Output::single(name, bytes, report, assets.iter().flat_map(|asset| asset.inputs.clone()).collect()))
}

fn subject<'a>(asset: &'a Asset, options: &'a PreviewOptions, budget: &Budget) -> Result<Subject<'a>> {
    let label = std::path::Path::new(&asset.name).file_name().unwrap_or_default().to_string_lossy();
    let mut subject = Subject::new(&asset.scene, label);
    let named = asset.clips_named(options.clip.as_slice()).last().map(|(_, clip)| clip);
    subject.clip = named.or(asset.scene.clips.last()).filter(|_| !options.rest);
    if options.focus.is_none() && asset.identified(budget)?.humanoid.is_err() {
        return Ok(subject);
    }

    let body = asset.rig_or_hands(budget)?.body;
    let focus = |joint: Joint| {
        let missing = Error::new(ErrorKind::InvalidOption, format!("it has no {joint} to show"));
        body.node(joint)
            .ok_or_else(|| missing.with_remedy("See its joints with `rcsf inspect`").in_file(&asset.name))
    };
    let side = |node| body.role(node)?.side();
    // Taken from the middle of the clip's first second, past any calibration frame, so that a source and its result match.
    let start = subject.clip.map_or_else(
        || asset.scene.rest_pose(),
        |clip| asset.scene.pose_at(clip, clip.span().0 + clip.duration().min(1.0) / 2.0),
    );
    let hips = body.hierarchy().placements(&start.locals)[body.hips()].rotation
        * body.t_pose()[body.hips()].rotation.conjugate();
    subject.stands = body.is_whole();
    if subject.stands {
        subject.forward = (hips * DVec3::X).cross(DVec3::Y).normalize_or(DVec3::Z);
    }
    subject.follow = (body.is_whole() || body.hands().len() == 1).then(|| body.hips());
    subject.focus = options.focus.map(focus).transpose()?;
    subject.sides = asset.scene.node_ids().map(side).collect();
    Ok(subject)
}
