//! From an [`Asset`] to the bytes of a format, within what that format can hold.

use std::borrow::Cow;

use rcsf_formats::{Capacity, Format, WriteSpace};
use rcsf_scene::{Axis, Budget, Code, Error, ErrorKind, Report, Result};

use crate::{Asset, Output};

const MESHES_LOST: Code = Code::lost("meshes-not-held");
const CLIPS_LOST: Code = Code::lost("clips-not-held");
const SPACE_FIXED: Code = Code::warning("space-fixed");

/// Bytes of a clip's name that go into a file's name, so that the whole fits the 255 that file systems allow.
const CLIP_NAME_BYTES: usize = 64;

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
}

impl Asset {
    /// Writes it in memory, in the format that the extension of `name` gives.
    pub fn encode(&self, name: &str, budget: &Budget) -> Result<Output> {
        self.encode_with(name, &EncodeOptions::default(), budget)
    }

    /// As [`Asset::encode`], with options.
    pub fn encode_with(&self, name: &str, options: &EncodeOptions, budget: &Budget) -> Result<Output> {
        let is_split = options.split_clips && !self.scene.clips.is_empty();
        let mut output =
            Output { files: Vec::new(), report: self.report.clone(), inputs: self.inputs.clone(), is_split };
        let mut report = Report::default();
        let mut encode = || {
            let capacity = Format::capacity(name)?;
            let space = self.space_for(capacity, options, &mut report)?;
            let mut scene = Cow::Borrowed(&self.scene);
            if !capacity.meshes && !options.no_mesh && !scene.meshes.is_empty() {
                report.add(MESHES_LOST, "the format holds no meshes or materials");
            }
            if options.no_mesh && capacity.meshes {
                scene = Cow::Owned(self.scene.clone());
            }
            let parts = if is_split && capacity.clips > 0 {
                self.split(name)
            } else {
                vec![(name.to_owned(), self.clips_for(capacity, &mut report)?)]
            };
            for (name, clips) in parts {
                if clips.len() < self.scene.clips.len() {
                    scene.to_mut().clips = clips.iter().map(|&clip| self.scene.clips[clip].clone()).collect();
                }
                let mut own = Report::default();
                output.files.extend(Format::write_with(&scene, &name, space, budget, &mut own)?);
                output.report.absorb(own, &name);
            }
            Ok(())
        };
        encode().map_err(|error: Error| error.in_file(name))?;
        output.report.absorb(report, name);
        Ok(output)
    }

    /// The format's own unit and up axis, else the user's, the format's usual one, or the standard's or the input's.
    fn space_for(
        &self,
        capacity: Capacity,
        options: &EncodeOptions,
        report: &mut Report,
    ) -> Result<WriteSpace> {
        let is_usual = |up: &Axis| matches!(up, Axis::Y | Axis::Z);
        if options.unit.is_some_and(|unit| !crate::load::UNITS.contains(&unit))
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
        Ok(WriteSpace { unit, up, humanml3d: options.humanml3d })
    }

    /// The indices of the clips that go into one file.
    fn clips_for(&self, capacity: Capacity, report: &mut Report) -> Result<Vec<usize>> {
        let all = self.scene.clips.len();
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
            report.add(CLIPS_LOST, format!("the format has no room for {} of its {all} clips", all - kept));
        }
        Ok((all - kept..all).collect())
    }

    /// A file name for each clip, which no file system takes for another's.
    fn split(&self, name: &str) -> Vec<(String, Vec<usize>)> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let mut taken = std::collections::HashSet::new();
        let part = |clip: usize| {
            let own = self.clip_name(clip);
            let words: Vec<&str> = own
                .split(|c: char| !c.is_alphanumeric() && c != '-')
                .filter(|word| !word.is_empty())
                .collect();
            let mut label = words.join("_");
            label.truncate(label.floor_char_boundary(CLIP_NAME_BYTES));
            while label.is_empty() || !taken.insert(label.to_lowercase()) {
                label = format!("{label}-{clip}");
            }
            (format!("{stem}_{label}.{extension}"), vec![clip])
        };
        (0..self.scene.clips.len()).map(part).collect()
    }
}
