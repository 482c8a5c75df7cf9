//! Results as text for a terminal.

use crate::{ClipReport, Inspection};
use serde::Serialize;

/// Names from files may hold control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// JSON escapes only the control characters below a space, and a terminal obeys others too.
pub fn json(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() && c > ' ' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    text.chars().map(escaped).collect()
}

/// The word that `--json` prints for a value.
fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// One line on a retargeted clip.
pub fn clip(clip: &ClipReport) -> String {
    let reduced = |reduction: crate::Reduction| {
        format!(
            "{} of {} keys kept, within {:.2} mm",
            reduction.keys_after,
            reduction.keys_before,
            1000.0 * reduction.error_m
        )
    };
    let parts = [
        Some(format!("{:.2} s", clip.seconds)),
        clip.loops.then(|| "loops".to_owned()),
        clip.fidelity
            .joint_angles
            .mean_error_deg
            .map(|degrees| format!("joints {degrees:.1} degrees from the source's on average")),
        clip.reduction.map(reduced),
    ];
    format!("{}: {}\n", printable(&clip.name), parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub fn inspection(found: &Inspection) -> String {
    let (holds, space) = (&found.contents, &found.space);
    let how = |declared: bool| if declared { "declared" } else { "inferred" };
    let mut rows = vec![
        ("file", found.file.clone()),
        ("nodes", format!("{}, of which {} are joints", holds.nodes, holds.joints)),
        (
            "meshes",
            format!(
                "{}, with {} vertices, {} triangles and {} morph targets",
                holds.meshes, holds.vertices, holds.triangles, holds.morph_targets
            ),
        ),
        ("materials", format!("{}, with {} images", holds.materials, holds.images)),
        ("unit", format!("{} m ({})", space.unit_m as f32, how(space.unit_declared))),
        ("up", format!("{} ({})", space.up, how(space.up_declared))),
    ];
    rows.extend(
        found
            .clips
            .iter()
            .map(|clip| ("clip", format!("{}: {:.2} s, {} frames", clip.name, clip.seconds, clip.frames))),
    );
    let kind = match found.hands[..] {
        [] => "yes".to_owned(),
        [side] => format!("only a {} hand", side.name()),
        _ => "only two hands".to_owned(),
    };
    rows.push((
        "humanoid",
        found
            .refusal
            .clone()
            .unwrap_or_else(|| format!("{kind}, {} rig", found.family.unwrap_or("an unknown"))),
    ));
    rows.extend(found.pose.iter().map(|pose| {
        let (kind, droop) = (word(pose.kind), pose.arm_droop_deg);
        (
            "rest pose",
            format!(
                "{kind}, arms {droop:.0} degrees below level, facing {}, legs {:.2} m long",
                pose.facing, pose.leg_length_m
            ),
        )
    }));
    let mut lines: Vec<String> =
        rows.iter().map(|(label, value)| format!("{label:<10} {}", printable(value))).collect();

    if found.humanoid {
        let node_width =
            found.joints.values().map(|joint| joint.node.chars().count()).max().unwrap_or(0).clamp(4, 60);
        lines.push(format!("\n{:<26} {:<node_width$} confidence evidence", "joint", "node"));
        for (joint, found) in &found.joints {
            let evidence: Vec<String> = found.evidence.iter().map(word).collect();
            lines.push(format!(
                "{joint:<26} {:<node_width$} {:<10.2} {}",
                printable(&found.node),
                found.confidence,
                evidence.join(", ")
            ));
        }
    }
    if !found.auxiliary.is_empty() {
        lines.push(format!("\nno role: {}", printable(&found.auxiliary.join(", "))));
    }
    lines.join("\n") + "\n"
}
