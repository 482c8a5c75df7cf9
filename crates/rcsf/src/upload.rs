//! The last step of writing a Bento mesh: the gate, and what to tell the uploader.

use rcsf_formats::Format;
use rcsf_rig::Upload;
use rcsf_rig::gate::Outcome;
use rcsf_scene::{Axis, Budget, Code, Error, ErrorKind, FindingKind, Report, Result};
use rcsf_skeleton::bento::Platform;

use crate::Output;
use crate::gate::gate_files;

const SETTINGS: Code = Code::assumed("upload-settings");

/// A pelvis offset under this many metres is not worth typing.
const LEAST_OFFSET: f64 = 0.002;

/// The unit and the up axis that the uploader wants of a file that could have any. Refuses one that it does not take.
pub(crate) fn space_for(upload: &Upload, name: &str) -> Result<Option<(f64, Axis)>> {
    match (upload.platform, Format::of(name)) {
        (Platform::Homeworldz, Some(Format::Dae | Format::Gltf | Format::Llmesh)) => {
            Err(Error::new(ErrorKind::InvalidOption, "the homeworldz profile is one of binary glTF")
                .with_remedy("End the output's name with .glb, or use --to bento for this format"))
        }
        (_, format) => Ok((format == Some(Format::Dae)).then_some((1.0, Axis::Z))),
    }
}

/// Reads the files again as the uploader would, and refuses them unless the gate agrees.
pub(crate) fn admit(
    output: &Output,
    upload: &Upload,
    keeps_unproven: bool,
    budget: &Budget,
    report: &mut Report,
) -> Result<Outcome> {
    let files = &output.files;
    let verdict = gate_files(files, upload.platform, upload.into(), budget)?;
    let mut faults = Report::default();
    verdict.violations.iter().for_each(|violation| violation.add_to(&mut faults));
    let refusal = match verdict.outcome {
        Outcome::Unproven if !keeps_unproven => Error::new(
            ErrorKind::GateUnproven,
            "the gate's outcome is Unproven: no check could decide anything",
        )
        .with_remedy(
            "Add --keep-unproven to write it all the same, and look at it with `rcsf preview --as-worn`",
        ),
        Outcome::Agrees | Outcome::Unproven => {
            report.absorb(faults, &files[0].name);
            if upload.platform == Platform::SecondLife && Format::of(&files[0].name) != Some(Format::Llmesh) {
                report.add(SETTINGS, settings(upload));
            }
            return Ok(verdict.outcome);
        }
        _ => Error::new(ErrorKind::GateDisagrees, "the gate's outcome is Disagrees, so nothing is written")
            .with_remedy(
                "Follow the remedy of each fault; `rcsf inspect` shows whether a joint was mistaken",
            ),
    };
    // What was doubtful in the input is often the reason.
    let doubts = output.report.findings().iter().filter(|finding| finding.kind == FindingKind::Warning);
    Err(refusal.with_faults(doubts.chain(faults.findings()).cloned().collect()))
}

fn settings(upload: &Upload) -> String {
    let positions = match upload.overrides.len() {
        0 => "; it has no joint positions to include".to_owned(),
        count => format!(
            ", \"Include joint positions\" (it moves {count}) and \"Lock scale if joint position defined\""
        ),
    };
    let offset = if upload.pelvis_offset_m.abs() < LEAST_OFFSET { 0.0 } else { upload.pelvis_offset_m };
    format!("in the upload dialog, tick \"Include skin weight\"{positions}; set \"Z offset\" to {offset:.3}")
}
