//! Gives the Second Life gate the bytes that an uploader would get.

use rcsf_formats::second_life::decode_upload;
use rcsf_formats::{Format, OutputFile, Resolver, WriteSpace};
use rcsf_rig::gate::{Expected, Outcome, Verdict};
use rcsf_scene::{Axis, Budget, Code, Report, Result};
use rcsf_skeleton::bento::{Platform, Worn};

use crate::Asset;
use crate::folder::{Folder, read_file};
use crate::load::Origin;

const WRITTEN: Code = Code::assumed("upload-written");
const VIEWER_AXES: Code = Code::assumed("upload-axes");

/// Whether an uploader or a server takes files of this format as they are.
pub(crate) fn is_upload(format: Format) -> bool {
    ["dae", "glb", "gltf", "llmesh"].contains(&format.extension())
}

/// The gate on what a writer made: the main file, and then its side files. Those that are uploads too are worn with it.
pub(crate) fn gate_files(
    files: &[OutputFile],
    platform: Platform,
    expected: Expected<'_>,
    budget: &Budget,
) -> Result<Verdict> {
    let mut parts = Vec::new();
    for file in files.iter().filter(|file| Format::of(&file.name).is_some_and(is_upload)) {
        let worn =
            decode_upload(&file.name, &file.bytes, &Written(files), platform, budget, &mut Report::default());
        parts.push((file.name.as_str(), worn.map_err(|error| error.in_file(&file.name))?));
    }
    judge(parts, |worn| rcsf_rig::gate::gate(worn, platform, expected, budget))
}

/// The gate on assets that are worn together. A lone one that was just converted must also have its input's surface.
pub(crate) fn gate_assets(
    assets: &[&Asset],
    platform: Platform,
    mut expected: Expected<'_>,
    budget: &Budget,
    report: &mut Report,
) -> Result<Verdict> {
    if let [asset] = assets
        && let Some(upload) = asset.conversion.as_ref().and_then(|conversion| conversion.upload.as_ref())
        && upload.platform == platform
    {
        let mut own = Expected::from(upload);
        own.positions = expected.positions.take().or(own.positions);
        let mut verdict = gate_files(&asset.as_upload(platform, budget, report)?, platform, own, budget)?;
        verdict.violations.iter_mut().for_each(|violation| violation.file.clone_from(&asset.name));
        return Ok(verdict);
    }
    judge(worn_set(assets, platform, budget, report)?, |worn| {
        rcsf_rig::gate::gate(worn, platform, expected, budget)
    })
}

/// The stock check. It is Homeworldz's, so a glTF is read with the viewer's axes only if it then fits better.
pub(crate) fn check_stock(assets: &[&Asset], budget: &Budget, report: &mut Report) -> Result<Verdict> {
    let check = |worn: &Worn| rcsf_rig::gate::check_stock(worn, budget);
    let verdict = judge(worn_set(assets, Platform::Homeworldz, budget, report)?, check)?;
    // The viewer's uploader would drop an unknown joint, and with it the fault.
    let is_only_misplaced =
        verdict.violations.iter().all(|violation| violation.code == "stock-joint-misplaced");
    if verdict.outcome != Outcome::Disagrees
        || !is_only_misplaced
        || assets.iter().all(|asset| asset.format == Some(Format::Dae))
    {
        return Ok(verdict);
    }
    let other = judge(worn_set(assets, Platform::SecondLife, budget, &mut Report::default())?, check)?;
    let miss = |verdict: &Verdict| verdict.farthest.map_or(0.0, |farthest| farthest.1);
    if miss(&other) >= miss(&verdict) {
        return Ok(verdict);
    }
    report.add(
        VIEWER_AXES,
        "it is read as the viewer's uploader reads it, facing +X, and not as Homeworldz does",
    );
    Ok(other)
}

fn worn_set<'a>(
    assets: &[&'a Asset],
    platform: Platform,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<(&'a str, Worn)>> {
    assets.iter().map(|asset| Ok((asset.name.as_str(), asset.worn(platform, budget, report)?))).collect()
}

/// Checks files as one set, in which a mesh is named with its file. Every violation is put down to the first file.
fn judge(parts: Vec<(&str, Worn)>, check: impl Fn(&Worn) -> Result<Verdict>) -> Result<Verdict> {
    let (first, is_set) = (parts.first().map_or("", |part| part.0), parts.len() > 1);
    let mut set = Worn::default();
    for (file, mut worn) in parts {
        if is_set {
            worn.meshes.iter_mut().for_each(|mesh| mesh.name = format!("{file}: {}", mesh.name));
            worn.remarks
                .iter_mut()
                .for_each(|remark| remark.message = format!("in {file}, {}", remark.message));
        }
        // No check looks at a material, so the faces' are left dangling.
        set.meshes.append(&mut worn.meshes);
        set.remarks.append(&mut worn.remarks);
        set.nodes.append(&mut worn.nodes);
        set.rounding = set.rounding.max(worn.rounding);
    }
    let mut verdict = check(&set).map_err(|error| error.in_file(first))?;
    verdict.violations.iter_mut().for_each(|violation| violation.file = first.to_owned());
    Ok(verdict)
}

impl Asset {
    /// What an uploader makes of its file, or of the file that would be written if it has none that can be uploaded.
    pub(crate) fn worn(&self, platform: Platform, budget: &Budget, report: &mut Report) -> Result<Worn> {
        // What reading the file has to say is in the asset's report already.
        let decode = |name: &str, bytes: &[u8], side_files: &dyn Resolver| {
            decode_upload(name, bytes, side_files, platform, budget, &mut Report::default())
        };
        let is_as_uploaded = self.conversion.is_none() && self.format.is_some_and(is_upload);
        let worn = match self.origin.as_deref().filter(|_| is_as_uploaded) {
            Some(Origin::Disk(path)) => {
                decode(&self.name, &read_file(path, budget)?, &Folder::of(path, &Default::default(), budget))
            }
            Some(Origin::Memory { bytes, side_files }) => decode(&self.name, bytes, side_files),
            None => {
                let files = self.as_upload(platform, budget, report)?;
                decode(&files[0].name, &files[0].bytes, &Written(&files))
            }
        };
        worn.map_err(|error| error.in_file(&self.name))
    }

    /// In the platform's safest format, with nothing changed but the up axis.
    fn as_upload(&self, platform: Platform, budget: &Budget, report: &mut Report) -> Result<Vec<OutputFile>> {
        let (extension, up) =
            if platform == Platform::Homeworldz { ("glb", Axis::Y) } else { ("dae", Axis::Z) };
        report.add_for(&self.name, WRITTEN, format!("it is no file that can be uploaded, so it is taken as the .{extension} that it would be written as"));
        let (name, space) = (format!("upload.{extension}"), WriteSpace { up, ..WriteSpace::default() });
        let files = Format::write_with(&self.scene, &name, space, budget, &mut Report::default());
        files.map_err(|error| error.in_file(&self.name))
    }
}

/// Files that are not on disk yet.
struct Written<'a>(&'a [OutputFile]);

impl Resolver for Written<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.0.iter().find(|file| file.name == path).map(|file| file.bytes.clone()))
    }
}
