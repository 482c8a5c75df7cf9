//! From an [`Asset`] to the bytes of a format, within what that format can hold.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use rcsf_formats::{Capacity, Format, WriteSpace};
use rcsf_scene::{Axis, Budget, Clip, Code, Error, ErrorKind, Report, Result, Target, Track};

use crate::{AnimOptions, Asset, Output, RotationOrder};

const MESHES_LOST: Code = Code::lost("meshes-not-held");
const CLIPS_LOST: Code = Code::lost("clips-not-held");
const MORPH_KEYS_LOST: Code = Code::lost("morph-keys-not-held");
const MORPHS_LEFT_OUT: Code = Code::lost("collada-morphs-dropped");
const KEYS_RESTORED: Code = Code::warning("reduction-not-held");
const LATER_CLIPS: Code = Code::warning("several-clips");
const SPACE_FIXED: Code = Code::warning("space-fixed");

/// Findings on a skin, which say nothing of a file of the mannequin's skeleton alone.
const SKIN_CODES: [&str; 3] = ["rest-pose-baked", "joints-folded", "influences-dropped"];

/// What goes into a file, and in which space.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// Metres in the file's unit, where the format does not fix it. By default that of the standard or of the input.
    pub unit: Option<f64>,
    /// The file's up axis, +Y or +Z, likewise.
    pub up: Option<Axis>,
    /// Writes the skeleton and the clips alone.
    pub no_mesh: bool,
    /// Writes `NAME_CLIP.EXT` for each clip, in place of `NAME.EXT`.
    pub split_clips: bool,
    /// Writes an `.npy` as HumanML3D has it, with 22 joints at 20 frames a second, and not with SMPL's 24.
    pub humanml3d: bool,
    /// One order for all joints of a BVH. By default each gets one that keeps it clear of gimbal lock.
    pub rotation_order: Option<RotationOrder>,
    /// Writes morph targets into COLLADA, which Blender reads and Assimp refuses.
    pub collada_morphs: bool,
    /// Returns a Bento mesh of which the gate could decide nothing, and does not refuse it.
    pub keep_unproven: bool,
    /// How Second Life plays an `.anim`.
    pub anim: AnimOptions,
}

impl Asset {
    /// Writes it in memory, in the format that the extension of `name` gives.
    ///
    /// ```
    /// let output = rcsf::Asset::mannequin().encode("body.gltf", &Default::default()).unwrap();
    /// assert_eq!(Vec::from_iter(output.files.iter().map(|file| &file.name)), ["body.gltf", "body.bin"]);
    /// ```
    pub fn encode(&self, name: &str, budget: &Budget) -> Result<Output> {
        self.encode_with(name, &EncodeOptions::default(), budget)
    }

    /// As [`Asset::encode`], with options.
    pub fn encode_with(&self, name: &str, options: &EncodeOptions, budget: &Budget) -> Result<Output> {
        let budget = &budget.timed();
        let (report, inputs) = (self.report.clone(), self.inputs.clone());
        let mut output = Output { files: Vec::new(), report, outcome: None, inputs, is_split: false };
        self.encode_into(&mut output, name, options, budget).map_err(|error| error.in_file(name))?;
        Ok(output)
    }

    fn encode_into(
        &self,
        output: &mut Output,
        name: &str,
        options: &EncodeOptions,
        budget: &Budget,
    ) -> Result<()> {
        budget.checkpoint("writing", 0, 1)?;
        let (mut capacity, mut report) = (Format::capacity(name)?, Report::default());
        // Only the first file is gated, since the others differ from it in their clips alone.
        let mut upload = self.conversion.as_ref().and_then(|conversion| conversion.upload.as_ref());
        if let Some(upload) = upload {
            capacity.fixed = crate::upload::space_for(upload, name)?.or(capacity.fixed);
        }
        let space = self.space_for(capacity, options, &mut report)?;
        let mut scene = self.scene_for(name, capacity, options, budget, &mut report)?;
        // Animation files of a retarget are for its new clips.
        let own = scene.clips.len().saturating_sub(self.clip_reports.len());
        if own > 0 && !self.clip_reports.is_empty() && (options.no_mesh || options.split_clips) {
            report.add(CLIPS_LOST, format!("the clips that the character came with are left out ({own})"));
            scene.to_mut().clips.drain(..own);
        }
        output.is_split = options.split_clips && capacity.clips > 0 && !scene.clips.is_empty();
        let parts = match output.is_split {
            true => split(name, &scene.clips),
            false => vec![(name.to_owned(), self.clips_for(scene.clips.len(), capacity, &mut report)?)],
        };
        self.note_surprises(name, capacity, parts[0].1.len(), &mut report);
        if !capacity.even_frames {
            output.report.retain(|finding| finding.code != crate::retarget::RATE_NOT_HELD.name());
        }
        output.report.absorb(report, name);
        if !capacity.meshes || options.no_mesh {
            output.report.retain(|finding| !(self.is_built_in() && SKIN_CODES.contains(&finding.code)));
        }
        if Format::of(name) == Some(Format::Vrma) {
            // They came with the conversion to VRM's skeleton, and an animation has no licence fields.
            output.report.retain(|finding| finding.code != "vrm-terms");
        }

        let is_whole = parts[0].1.len() == scene.clips.len();
        let clips = if is_whole { Vec::new() } else { std::mem::take(&mut scene.to_mut().clips) };
        let standard = self
            .conversion
            .as_ref()
            .and_then(|conversion| conversion.standard.as_deref())
            .unwrap_or_default();
        for (name, part) in parts {
            if !is_whole {
                scene.to_mut().clips = clips[part].to_vec();
            }
            let mut own = Report::default();
            output.files.extend(
                match self.second_life_animation(&scene, &name, options, budget, &mut own)? {
                    Some(files) => files,
                    None => Format::write_with(&scene, &name, space, budget, &mut own)?,
                },
            );
            let is_worn = Format::of(&name).is_some_and(crate::gate::is_upload) && !scene.meshes.is_empty();
            if let Some(upload) = upload.take().filter(|_| is_worn) {
                output.outcome =
                    Some(crate::upload::admit(output, upload, options.keep_unproven, budget, &mut own)?);
            }
            output.files.extend(rcsf_formats::engine_file(&scene, standard, &name, space)?);
            output.report.absorb(own, &name);
        }
        Ok(())
    }

    fn is_built_in(&self) -> bool {
        self.format.is_none() && self.name == Self::MANNEQUIN
    }

    /// Where a file of so many `clips` is whole, and yet will not do what its user meant.
    fn note_surprises(&self, name: &str, capacity: Capacity, clips: usize, report: &mut Report) {
        if capacity.even_frames && self.clip_reports.iter().any(|clip| clip.reduction.is_some()) {
            report.add(
                KEYS_RESTORED,
                "the format gets a key in every frame, so --tolerance makes it no smaller",
            );
        }
        if Format::of(name) == Some(Format::Vrma) && clips > 1 {
            report.add(
                LATER_CLIPS,
                format!(
                    "players take only the first of its {clips} clips; --split-clips writes a file for each"
                ),
            );
        }
    }

    fn scene_for(
        &self,
        name: &str,
        capacity: Capacity,
        options: &EncodeOptions,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Cow<'_, rcsf_scene::Asset>> {
        // Whoever retargets into such a format wants the clip alone.
        let is_for_clips = options.no_mesh || !self.clip_reports.is_empty();
        if !capacity.meshes && !is_for_clips && !self.scene.meshes.is_empty() {
            report.add(MESHES_LOST, "the format holds no meshes or materials");
        }
        let format = Format::of(name);
        let has_morphs = self.scene.meshes.iter().any(|mesh| mesh.morph_count() > 0);
        if format == Some(Format::Dae) && has_morphs && !options.collada_morphs && !options.no_mesh {
            report.add(MORPHS_LEFT_OUT, "its morph targets are left out, since Assimp refuses COLLADA that has any; --collada-morphs keeps them for Blender");
            return Ok(Cow::Owned(self.scene.without_morphs()));
        }
        let is_of_face =
            |track: &Track| track.target.is_facial() || matches!(track.target, Target::MorphWeights(_));
        let drops_faces =
            (options.no_mesh && capacity.meshes) || matches!(format, Some(Format::Npz | Format::Npy));
        if drops_faces && self.scene.clips.iter().flat_map(|clip| &clip.tracks).any(is_of_face) {
            report.add(
                MORPH_KEYS_LOST,
                "its clips animate morph targets or expressions, and the file has no face for them",
            );
        }
        if !(options.no_mesh && capacity.meshes) {
            return Ok(Cow::Borrowed(&self.scene));
        }
        if format == Some(Format::Vrm) {
            let error = Error::new(ErrorKind::InvalidOption, "a VRM is an avatar, and needs its meshes");
            return Err(error.with_remedy("End the output's name with .vrma for its clips alone"));
        }
        let bare = self.scene.without_meshes(budget)?;
        if bare.nodes.is_empty() {
            let error = Error::new(ErrorKind::InvalidOption, "the input has nothing but meshes");
            return Err(error.with_remedy("Leave out --no-mesh"));
        }
        Ok(Cow::Owned(bare))
    }

    /// The format's own unit and up axis, else the user's, the format's usual one, or the standard's or the input's.
    fn space_for(
        &self,
        capacity: Capacity,
        options: &EncodeOptions,
        report: &mut Report,
    ) -> Result<WriteSpace> {
        let is_usual = |up: &Axis| matches!(up, Axis::Y | Axis::Z);
        if options.unit.is_some_and(|unit| !rcsf_scene::SourceSpace::UNITS.contains(&unit))
            || !options.up.iter().all(is_usual)
        {
            let error = Error::new(
                ErrorKind::InvalidOption,
                "a file cannot be written in that unit or with that axis up",
            );
            return Err(error.with_remedy("Give a unit in metres, such as 0.01, and y or z for the axis"));
        }
        let own = self.scene.space;
        let wanted =
            (options.unit.or(capacity.usual_unit).or(own.unit), options.up.or(own.up.filter(is_usual)));
        let (unit, up) = capacity.fixed.unwrap_or((wanted.0.unwrap_or(1.0), wanted.1.unwrap_or(Axis::Y)));
        if options.unit.is_some_and(|wanted| wanted != unit) || options.up.is_some_and(|wanted| wanted != up)
        {
            report.add(
                SPACE_FIXED,
                "the format fixes its unit and its up axis, so those that were asked for are not used",
            );
        }
        Ok(WriteSpace { unit, up, humanml3d: options.humanml3d, rotation_order: options.rotation_order })
    }

    /// The indices of the clips that go into one file.
    fn clips_for(&self, all: usize, capacity: Capacity, report: &mut Report) -> Result<Range<usize>> {
        // After a retarget it is the new clip that is wanted, and not those that the character came with.
        let new = Some(self.clip_reports.len())
            .filter(|&new| new > 0 && all > capacity.clips)
            .unwrap_or(all)
            .min(all);
        let kept = if capacity.clips == 0 { 0 } else { new };
        if kept > capacity.clips {
            let cause = format!("the format holds one clip, and there are {kept}");
            return Err(Error::new(ErrorKind::Unsupported, cause)
                .with_remedy("Pick one with --clip, or add --split-clips for a file each"));
        }
        if kept < all {
            let hint = if kept == 0 && !capacity.meshes { "; an .amc holds one" } else { "" };
            report.add(
                CLIPS_LOST,
                format!("the format has no room for {} of its {all} clips{hint}", all - kept),
            );
        }
        Ok(all - kept..all)
    }
}

/// A file name for each clip, which no file system takes for another's.
fn split(name: &str, clips: &[Clip]) -> Vec<(String, Range<usize>)> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let mut taken = HashSet::new();
    let part = |(index, clip): (usize, &Clip)| {
        let mut label = Some(rcsf_formats::file_label(&clip.name))
            .filter(|label| !label.is_empty())
            .unwrap_or(index.to_string());
        while !taken.insert(label.to_lowercase()) {
            label = format!("{label}-{index}");
        }
        (format!("{stem}_{label}.{extension}"), index..index + 1)
    };
    clips.iter().enumerate().map(part).collect()
}
