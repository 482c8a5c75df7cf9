//! From an Asset to its Humanoid: survey, search, name the parts, pose.

use rcsf_scene::{Asset, Budget, Code, Error, ErrorKind, Hierarchy, NodeId, Report, Result};

use crate::geometry::{best_by, mean};
use crate::map::{self, Pins};
use crate::names::{Names, Word};
use crate::search::{Body, Outcome, search};
use crate::survey::Survey;
use crate::{Evidence, Humanoid, JointMap, LimbKind, lone, parts, posing, space};

const NAMES_IGNORED: Code = Code::warning("names-ignored");
const TABLE_IGNORED: Code = Code::warning("humanoid-table-ignored");
const SIDES_SWAPPED: Code = Code::warning("names-swap-sides");
const SEVERAL_BODIES: Code = Code::warning("several-humanoids");
const SKIN_LEFT_BEHIND: Code = Code::warning("skin-left-behind");
const JOINTS_UNSURE: Code = Code::warning("joints-unsure");

/// The share of a surface that is missed if it stays behind.
const VISIBLE_SHARE: f64 = 0.01;
/// A loose part is joined to the body only if that makes a plainly better one.
const GRAFT_MARGIN: f64 = 1.5;
/// Names that support their joints less than this on average are wrong more often than right.
const MISLEADING_SUPPORT: f64 = 0.25;
/// A core joint under this confidence is named in a warning.
const SURE_ENOUGH: f64 = 0.7;

/// Finds the Asset's humanoid, which may be only a hand or two. Fails with [`ErrorKind::NoHumanoid`], saying what is missing, if it has none.
pub fn identify(asset: &Asset, map: &JointMap, budget: &Budget, report: &mut Report) -> Result<Humanoid> {
    let (mut pins, mut own) = (map::pins(asset, map)?, report.clone());
    let is_declared = |pin: &Option<(NodeId, Evidence)>| matches!(pin, Some((_, Evidence::Declared)));
    match identify_with(asset, &pins, budget, &mut own) {
        Err(error) if error.kind() == ErrorKind::InvalidOption && pins.values().any(is_declared) => {
            pins.retain(|_, pin| !is_declared(pin));
            let found = identify_with(asset, &pins, budget, report)?;
            report.add(
                TABLE_IGNORED,
                format!("its humanoid table is ignored, because by it {}", error.cause()),
            );
            Ok(found)
        }
        outcome => {
            *report = own;
            outcome
        }
    }
}

fn identify_with(asset: &Asset, pins: &Pins, budget: &Budget, report: &mut Report) -> Result<Humanoid> {
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let survey = Survey::new(asset, &hierarchy, node_pins(asset, pins), budget)?;
    if let Some(hands) = lone::by_names(&survey, &hierarchy, pins, report)? {
        return Ok(hands);
    }
    let (survey, body, bodies) = match find_body(survey, budget, report)? {
        (survey, Outcome::Found(body, bodies)) => (survey, *body, bodies),
        (survey, Outcome::Refused(why)) => {
            return lone::by_shape(&survey, &hierarchy, pins, report)?.ok_or_else(|| refusal(asset, why));
        }
    };
    if bodies > 1 {
        let hips = asset.node_label(body.fork);
        report.add(SEVERAL_BODIES, format!("it holds {bodies} humanoids, of which the one under {hips:?} is used; a joint map can name another's joints"));
    }
    if body.named_sides(&survey) < 0.0 {
        report.add(
            SIDES_SWAPPED,
            "its joints' names have left and right the other way round; the body's own sides are used",
        );
    }

    let found = parts::assign(&survey, &body, pins)?;
    let unsure =
        found.joints.iter().filter(|(joint, found)| joint.is_core() && found.confidence < SURE_ENOUGH);
    let unsure: Vec<String> = unsure.map(|(joint, _)| joint.to_string()).collect();
    if !unsure.is_empty() {
        report.add(
            JOINTS_UNSURE,
            format!("these joints are a close guess: {}; check them with `rcsf inspect`", unsure.join(", ")),
        );
    }
    let posed = posing::pose(&survey, &hierarchy, &body, &found, report)?;
    let declared = asset.declared_map.as_ref().and_then(|map| rcsf_skeleton::KnownRig::named(&map.standard));
    // Most of RCSF's names are VRM's and Unity's too, so only all of them tell.
    let is_rcsf = found.joints.iter().all(|(joint, own)| asset.nodes[own.node].name == joint.to_string());
    let by_names = if is_rcsf { Some("rcsf") } else { survey.names.family.map(|rig| rig.name) };
    let family = declared.map(|rig| rig.name).or(by_names);
    note_skin_left_behind(&survey, &posed.tree, posed.hips, report);
    let followers = parts::followers(&survey, &body, &found);
    Ok(Humanoid {
        followers,
        joints: found.joints,
        roles: found.roles,
        family,
        hierarchy,
        flesh: survey.flesh,
        posed,
    })
}

/// As [`identify`], and then converts an Asset whose unit or up axis is unknown to metres and +Y, by the
/// body's size and stance. An Asset with no humanoid is converted too, by its size alone.
pub fn identify_and_settle(
    asset: &mut Asset,
    map: &JointMap,
    budget: &Budget,
    report: &mut Report,
) -> Result<Humanoid> {
    let mut found = identify(asset, map, budget, report);
    if found.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::NoHumanoid) {
        space::settle(asset, found.as_mut().ok(), report)?;
    }
    found
}

fn node_pins(asset: &Asset, pins: &Pins) -> Vec<Option<rcsf_skeleton::Joint>> {
    let mut by_node = vec![None; asset.nodes.len()];
    for (&joint, pin) in pins {
        pin.inspect(|&(node, _)| by_node[node] = Some(joint));
    }
    by_node
}

/// Searches the rig as it is, then with its loose parts joined, and again without names if they mislead.
fn find_body<'a>(survey: Survey<'a>, budget: &Budget, report: &mut Report) -> Result<(Survey<'a>, Outcome)> {
    let named = search_each_tree(survey, budget)?;
    let supported = |body: &Body| {
        mean(body.joints().map(|(part, node)| named.0.support(node, part))) >= MISLEADING_SUPPORT
    };
    let says_anything = named.0.names.meanings.iter().any(|name| name.is_anatomical() || name.is_auxiliary());
    if !says_anything || matches!(&named.1, Outcome::Found(body, _) if supported(body)) {
        return Ok(named);
    }
    let mut nameless = named.0.clone();
    nameless.names = Names::none(nameless.asset.nodes.len());
    let nameless = search_each_tree(nameless, budget)?;
    let named_as_wings = |body: &Body| {
        mean(
            body.pair(LimbKind::Arm)
                .limbs
                .iter()
                .map(|arm| f64::from(named.0.name(arm.lower).says(Word::Wing))),
        ) == 1.0
    };
    match &nameless.1 {
        Outcome::Found(body, _) if named_as_wings(body) => {
            Ok((nameless.0, Outcome::Refused("what could be its arms are named as wings")))
        }
        Outcome::Found(body, _) if body.joints().any(|(part, node)| named.0.support(node, part) < 0.0) => {
            report.add(NAMES_IGNORED, "its joints' names disagree with its shape, so they are ignored");
            Ok(nameless)
        }
        Outcome::Refused(_) if matches!(named.1, Outcome::Found(..)) => Ok(nameless),
        _ => Ok(named),
    }
}

/// Searches the rig as it is and with its loose parts joined, and keeps the best.
fn search_each_tree<'a>(survey: Survey<'a>, budget: &Budget) -> Result<(Survey<'a>, Outcome)> {
    let score = |outcome: &Outcome| {
        if let Outcome::Found(body, _) = outcome { body.score } else { f64::NEG_INFINITY }
    };
    let trees = [survey.joined_by_place(), survey.joined_by_role()];
    let mut best = (search(&survey, budget)?, survey);
    for tree in trees.into_iter().flatten() {
        let joined = best.1.clone().with_tree(tree);
        let outcome = search(&joined, budget)?;
        if score(&outcome) > score(&best.0) + GRAFT_MARGIN {
            best = (outcome, joined);
        }
    }
    Ok((best.1, best.0))
}

/// Warns of skin whose joints are part of the same skeleton, but that nothing in the body carries.
fn note_skin_left_behind(survey: &Survey<'_>, tree: &Hierarchy, hips: NodeId, report: &mut Report) {
    let skeleton = survey
        .tree
        .lineage(hips)
        .filter(|&node| survey.flagged[node])
        .last()
        .map_or(&[][..], |top| survey.tree.subtree(top));
    let left = skeleton.iter().copied().filter(|&node| survey.flagged[node] && !tree.contains(hips, node));
    let left: Vec<NodeId> = left.filter(|&node| survey.flesh[node].share > 0.0).collect();
    let share: f64 = left.iter().map(|&node| survey.flesh[node].share).sum();
    if let Some(&most) = best_by(&left, |&&node| survey.flesh[node].share).filter(|_| share > VISIBLE_SHARE) {
        let (percent, label) = (100.0 * share, survey.asset.node_label(most));
        report.add(SKIN_LEFT_BEHIND, format!("{percent:.0}% of its surface is on joints outside the body, such as {label:?}, and will not follow it"));
    }
}

fn refusal(asset: &Asset, why: &str) -> Error {
    let (why, remedy) = if asset.joint_flags().contains(&true) || asset.meshes.is_empty() {
        (why, "If it is one, name its head and its limbs' joints in a joint map")
    } else {
        ("it has no skeleton", "Rig it with `rcsf rig`, or export it again with its skeleton")
    };
    Error::new(ErrorKind::NoHumanoid, format!("no humanoid found: {why}")).with_remedy(remedy)
}
