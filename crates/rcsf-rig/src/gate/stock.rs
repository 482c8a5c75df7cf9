//! Homeworldz's check: each joint that has weight was bound where the stock joint of its name rests.

use std::collections::{BTreeMap, BTreeSet};

use rcsf_humanoid::rules::Rule;
use rcsf_scene::{Budget, Code, Result};
use rcsf_skeleton::bento::{Platform, Stock, StockKind, Worn};

use super::found::{Found, length};
use super::wearer::bind_of;
use super::{Outcome, Verdict};

const MISPLACED: Rule = Rule(
    Code::error("stock-joint-misplaced"),
    "Model it on the stock skeleton, or judge a body with its own proportions with `--as bento`",
);
const UNKNOWN: Rule =
    Rule(Code::error("stock-joint-unknown"), "Weight it only to Bento's bones and collision volumes");
const WOULD_REFUSE: Rule = Rule(
    Code::warning("homeworldz-stock-check"),
    "Give the server a .llmesh, or a body with the stock proportions and pose",
);

/// Metres. It lies between the stock skeleton's own asymmetry, 2 mm, and its closest distinct pair, 7.81 mm.
const TOLERANCE: f64 = 0.005;
/// Stock joints within this many metres cannot be told apart.
const COINCIDENT: f64 = 0.0005;

/// Whether the meshes were bound to the stock skeleton in its rest pose. Any body with its own proportions fails.
pub fn check_stock(worn: &Worn, budget: &Budget) -> Result<Verdict> {
    let stock = Stock::get();
    let has_place = |joint: &usize| stock.joints[*joint].kind != StockKind::Attachment;
    let place = |joint: usize| stock.joints[joint].world.translation;
    let (mut distances, mut unknown) = (BTreeMap::<usize, f64>::new(), BTreeSet::new());
    for (done, mesh) in worn.meshes.iter().enumerate() {
        budget.checkpoint("checking", done, worn.meshes.len())?;
        for (listed, _) in mesh.joints.iter().zip(mesh.weighted()).filter(|slot| slot.1) {
            match stock.find(&listed.name).filter(has_place).zip(bind_of(&listed.inverse_bind)) {
                Some((joint, bind)) => {
                    let most = distances.entry(joint).or_default();
                    *most = most.max(bind.translation.distance(place(joint)));
                }
                None => _ = unknown.insert(listed.name.as_str()),
            }
        }
    }
    let has_twin = |joint: usize| {
        (0..stock.joints.len())
            .filter(has_place)
            .any(|other| other != joint && place(other).distance(place(joint)) < COINCIDENT)
    };
    distances.retain(|&joint, distance| *distance > TOLERANCE || !has_twin(joint));
    let mut distances = Vec::from_iter(distances);
    distances.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut found = Found::new(worn, Platform::Homeworldz);
    for name in unknown {
        found.add(&UNKNOWN, Some(name), "it has weight, and no stock place or a singular bind");
    }
    for &(joint, distance) in distances.iter().filter(|case| case.1 > TOLERANCE) {
        found.add_at(&MISPLACED, joint, format!("it was bound {} from its stock place", length(distance)));
    }
    let verdict =
        found.verdict(!distances.is_empty(), "no joint with weight has a stock place that is its alone");
    Ok(Verdict {
        farthest: distances.first().map(|&(joint, distance)| (stock.joints[joint].name, distance)),
        ..verdict
    })
}

/// A server makes this check of every upload that has Bento's names.
pub(super) fn warn_of_refusal(worn: &Worn, budget: &Budget, found: &mut Found<'_>) -> Result<()> {
    let verdict = check_stock(worn, budget)?;
    if let (Outcome::Disagrees, Some((joint, distance @ TOLERANCE..))) = (verdict.outcome, verdict.farthest) {
        let message = format!(
            "it was bound {} from its stock place, and a server refuses an upload with over 5 mm",
            length(distance)
        );
        found.add(&WOULD_REFUSE, Some(joint), message);
    }
    Ok(())
}
