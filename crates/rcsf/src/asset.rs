//! A loaded file, with what has been learned about it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rcsf_formats::Format;
use rcsf_humanoid::{Humanoid, JointMap};
use rcsf_motion::Rig;
use rcsf_scene::{Budget, Clip, Error, ErrorKind, Report, Result, SourceSpace};

/// A character, a motion or both: nodes, meshes, materials and clips, in metres with +Y up.
#[derive(Clone, Debug)]
pub struct Asset {
    pub(crate) name: String,
    pub(crate) format: Option<Format>,
    pub(crate) scene: rcsf_scene::Asset,
    /// The unit and up axis that the file or the user stated.
    pub(crate) declared: SourceSpace,
    pub(crate) map: JointMap,
    /// Searched for when first needed, since a plain conversion never asks.
    pub(crate) body: OnceLock<Arc<Identified>>,
    pub(crate) report: Report,
    pub(crate) clip_reports: Vec<crate::ClipReport>,
    pub(crate) conversion: Option<rcsf_rig::Conversion>,
    /// The files that it was made from, which saving must not replace.
    pub(crate) inputs: Vec<PathBuf>,
    /// Its file, if that could be uploaded to Second Life as it is.
    pub(crate) origin: Option<Arc<crate::load::Origin>>,
}

/// The outcome of the search for a humanoid.
#[derive(Debug)]
pub(crate) struct Identified {
    /// Or the reason that there is none.
    pub humanoid: Result<Humanoid>,
    pub report: Report,
}

impl Identified {
    /// Keeps a search's outcome, unless it failed for another reason than that there is no humanoid.
    pub fn from_search(search: impl FnOnce(&mut Report) -> Result<Humanoid>) -> Result<Arc<Self>> {
        let mut report = Report::default();
        match search(&mut report) {
            Err(error) if error.kind() != ErrorKind::NoHumanoid => Err(error),
            humanoid => Ok(Arc::new(Self { humanoid, report })),
        }
    }
}

impl Asset {
    /// The name that stands for the built-in body wherever a file is read.
    pub(crate) const MANNEQUIN: &str = "mannequin";

    pub(crate) fn new(name: &str, format: Option<Format>, scene: rcsf_scene::Asset) -> Self {
        let (map, body, report, clip_reports, inputs) = Default::default();
        Self {
            name: name.to_owned(),
            format,
            declared: scene.space,
            scene,
            map,
            body,
            report,
            clip_reports,
            conversion: None,
            inputs,
            origin: None,
        }
    }

    /// The built-in body: a skinned figure 1.75 m tall, with fingers, on the RCSF skeleton.
    pub fn mannequin() -> Self {
        Self::new(Self::MANNEQUIN, None, rcsf_rig::mannequin())
    }

    /// The path or name that it was loaded under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What was assumed, changed and lost in making it, from its files on.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The names of its clips, in order.
    pub fn clip_names(&self) -> Vec<String> {
        (0..self.scene.clips.len()).map(|index| self.clip_name(index)).collect()
    }

    /// The same with only the clips of these names. Fails if a name matches none.
    pub fn with_only_clips(&self, names: &[String]) -> Result<Self> {
        let picked: Vec<usize> = self.clips_named(names).map(|(index, _)| index).collect();
        require_clips(names, &[self])?;
        let mut kept = self.clone();
        kept.scene.clips = picked.into_iter().map(|index| self.scene.clips[index].clone()).collect();
        Ok(kept)
    }

    /// The same with only a part of each clip, in seconds from its start. That part then starts at 0.
    pub fn with_range(&self, start: Option<f64>, end: Option<f64>, budget: &Budget) -> Result<Self> {
        let budget = &budget.timed();
        crate::retarget::check_range(start, end)?;
        let mut cut = Self { origin: None, ..self.clone() };
        for (index, clip) in cut.scene.clips.iter_mut().enumerate() {
            *clip = rcsf_motion::excerpt(clip, (start, end), budget).map_err(|error| {
                error.at(format_args!("clip {}", self.clip_name(index))).in_file(&self.name)
            })?;
            rcsf_formats::second_life::skip_seconds(clip, start.unwrap_or(0.0) as f32);
        }
        Ok(cut)
    }

    /// The same with each clip resampled to `fps` keys a second. From 10 on, its length is rounded to whole frames.
    pub fn with_fps(&self, fps: f64, budget: &Budget) -> Result<Self> {
        let (budget, fps) = (&budget.timed(), crate::retarget::checked_rate(fps)?);
        let mut even = Self { origin: None, ..self.clone() };
        for clip in &mut even.scene.clips {
            let seconds = clip.duration();
            *clip = rcsf_motion::at_rate(clip, fps, budget).map_err(|error| error.in_file(&self.name))?;
            rcsf_formats::second_life::move_end(clip, seconds);
        }
        crate::retarget::note_slow_rate(fps, &mut even.report);
        Ok(even)
    }

    /// Its file's name without folder or extension.
    pub(crate) fn stem(&self) -> String {
        std::path::Path::new(&self.name)
            .file_stem()
            .map_or_else(String::new, |stem| stem.to_string_lossy().into_owned())
    }

    /// A clip's own name, or `#INDEX` if it has none.
    pub(crate) fn clip_name(&self, index: usize) -> String {
        Some(self.scene.clips[index].name.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("#{index}"))
    }

    /// The name that a clip gets on a character: its file's, and its own too where the file has several.
    pub(crate) fn retargeted_name(&self, index: usize) -> String {
        let take = (self.scene.clips.len() > 1).then(|| format!("_{}", self.clip_name(index)));
        self.stem() + &take.unwrap_or_default()
    }

    /// The clips that answer to any of the names, or all of them if there are no names. Blender's
    /// `Armature|Walk` answers to `walk` too.
    pub(crate) fn clips_named<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = (usize, &'a Clip)> {
        let answers = move |index: usize, wanted: &String| {
            let own = self.clip_name(index).to_lowercase();
            [own.as_str(), own.rsplit('|').next().unwrap_or_default(), &format!("#{index}")]
                .contains(&wanted.to_lowercase().as_str())
        };
        let clips = self.scene.clips.iter().enumerate();
        clips.filter(move |&(index, _)| names.is_empty() || names.iter().any(|name| answers(index, name)))
    }

    pub(crate) fn identified(&self, budget: &Budget) -> Result<&Identified> {
        if let Some(known) = self.body.get() {
            return Ok(known);
        }
        let found =
            Identified::from_search(|report| rcsf_humanoid::identify(&self.scene, &self.map, budget, report));
        let found = found.map_err(|error| error.in_file(&self.name))?;
        Ok(self.body.get_or_init(|| found))
    }

    /// Its whole body, or the refusal.
    pub(crate) fn rig(&self, budget: &Budget) -> Result<Rig<'_>> {
        Some(self.rig_or_hands(budget)?).filter(|rig| rig.body.is_whole()).ok_or_else(|| {
            let error = Error::new(ErrorKind::NoHumanoid, "it is only hands, and this needs a whole body");
            error.with_remedy("Convert a hand with --to steamvr, openxr or webxr, or play it on a body with `rcsf retarget`").in_file(&self.name)
        })
    }

    /// Its body, which may be only one or two hands, or the refusal.
    pub(crate) fn rig_or_hands(&self, budget: &Budget) -> Result<Rig<'_>> {
        let body =
            self.identified(budget)?.humanoid.as_ref().map_err(|error| error.clone().in_file(&self.name))?;
        Ok(Rig { name: &self.name, asset: &self.scene, body, map: &self.map })
    }

    /// Its report, with what the search for its humanoid found.
    pub(crate) fn full_report(&self, budget: &Budget) -> Result<Report> {
        let mut report = self.report.clone();
        report.absorb(self.identified(budget)?.report.clone(), &self.name);
        Ok(report)
    }
}

/// Refuses a clip name that none of the assets has.
pub(crate) fn require_clips(names: &[String], assets: &[&Asset]) -> Result<()> {
    let found = |name: &&String| {
        assets.iter().any(|asset| asset.clips_named(std::slice::from_ref(name)).next().is_some())
    };
    let (Some(missing), Some(first)) = (names.iter().find(|name| !found(name)), assets.first()) else {
        return Ok(());
    };
    let known: Vec<String> =
        assets.iter().flat_map(|asset| asset.clip_names()).map(|name| format!("{name:?}")).collect();
    let remedy = if known.is_empty() {
        "It has no clips at all".to_owned()
    } else {
        format!("Choose from {}", known.join(", "))
    };
    Err(Error::new(ErrorKind::NoMotion, format!("no clip is named {missing:?}"))
        .with_remedy(remedy)
        .in_file(&first.name))
}
