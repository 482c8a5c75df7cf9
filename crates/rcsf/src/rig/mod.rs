//! Gives a bare mesh a skeleton and skin weights.

mod like;
pub(crate) mod markers;

use std::borrow::Cow;

use glam::{DQuat, DVec3};
use rcsf_rig::autorig::{self, Bearing, Fit, Lie, Placed, Rigging, Soup};
use rcsf_scene::{Axis, Budget, Code, Error, ErrorKind, FindingKind, MeshId, Report, Result};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side};

use crate::{Asset, ConvertOptions, Standard, ValidateOptions};
use like::Like;
pub use markers::{Markers, propose_markers};

const TURNED_UPRIGHT: Code = Code::changed("turned-upright");
const FRONT_ASSUMED: Code = Code::assumed("front-assumed");
const FEW_FINGERS: Code = Code::assumed("fingers-found");
const MESHES_LEFT_OUT: Code = Code::lost("meshes-dropped");

/// Findings of the conversion that would only be about what was just made: its root, its tips and its stance.
const OF_THE_NEW_SKELETON: [&str; 3] = ["skeleton-restructured", "bone-length-unknown", "rest-pose-restored"];

/// How to rig.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RigOptions {
    /// A rigged body to take the skeleton and the weights from. A mesh that lies on it is rigged as its clothing.
    pub like: Option<Asset>,
    /// Where the joints are, for a body that is in no A- or T-pose.
    pub markers: Option<Markers>,
    /// The axis that the mesh faces along. By default its feet show that.
    pub facing: Option<Axis>,
    /// The names of the only meshes, or OBJ groups, to keep. Empty means all.
    pub only: Vec<String>,
    /// What is done once it is rigged. With no standard, a body gets RCSF's skeleton and clothing keeps its wearer's.
    pub convert: ConvertOptions,
}

/// The mesh with a skeleton and weights. Its vertices keep their order, and its materials stay.
///
/// A body whose joints cannot be found with confidence is refused with [`ErrorKind::NeedsMarkers`]: see [`propose_markers`].
///
/// ```
/// use rcsf::{Asset, Budget, LoadOptions, NoSideFiles, RigOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// let (cube, budget) = (b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4", Budget::default());
/// let mesh = rcsf::load_bytes("wedge.obj", cube, &NoSideFiles, &LoadOptions::default(), &budget)?;
/// let refusal = rcsf::rig(&mesh, &RigOptions::default(), &budget).unwrap_err();
/// assert_eq!(refusal.kind(), rcsf::ErrorKind::NoHumanoid);
/// # Ok(())
/// # }
/// ```
pub fn rig(mesh: &Asset, options: &RigOptions, budget: &Budget) -> Result<Asset> {
    let budget = &budget.timed();
    let steps = || {
        let mut report = Report::default();
        let mut bare = chosen_meshes(mesh, options, budget, &mut report)?;
        let like = options.like.as_ref().map(|like| Like::of(like, budget)).transpose()?;
        let lie = match &like {
            Some(like) if options.markers.is_none() => {
                like.settle(&mut bare, mesh.declared, budget, &mut report)?
            }
            _ => Lie::Apart,
        };
        let soup = Soup::of(&bare, budget)?;
        let (rigging, bearing) =
            rigging(&soup, like.as_ref().map(|like| (like, lie)), options, budget, &mut report)?;
        let upright = bearing.map_or(DQuat::IDENTITY, Bearing::upright);
        let (scene, joints) = rigging.attach(&bare, &soup, upright, budget, &mut report)?;

        let mut rigged = Asset {
            report: mesh.report.clone(),
            inputs: mesh.inputs.clone(),
            ..Asset::new(&mesh.name, mesh.format, scene)
        };
        rigged.map.joints =
            joints.into_iter().map(|(joint, node)| (joint, Some(format!("#{}", node.0)))).collect();
        rigged.report.absorb(report, &mesh.name);
        rigged.inputs.extend(options.like.iter().flat_map(|like| like.inputs.clone()));
        rigged.inputs.extend(options.markers.iter().flat_map(|markers| markers.path.clone()));
        let mut convert = options.convert.clone();
        convert.to = match options.like.as_ref().filter(|_| bearing.is_none()) {
            Some(wearer) => like::standard_for_clothing(wearer, &options.convert, budget)?,
            None => Some(convert.to.map_or_else(|| Standard::named("rcsf"), Ok)?),
        };
        let mut result = crate::convert(&rigged, &convert, budget)?;
        result.report.retain(|finding| !OF_THE_NEW_SKELETON.contains(&finding.code));
        validated(result, convert.to, budget)
    };
    steps().map_err(|error| error.in_file(&mesh.name))
}

pub(crate) fn chosen_meshes<'a>(
    mesh: &'a Asset,
    options: &RigOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Cow<'a, rcsf_scene::Asset>> {
    let scene = &mesh.scene;
    if scene.node_ids().any(|node| scene.is_skinned(node)) {
        return Err(Error::new(ErrorKind::InvalidOption, "it is rigged already")
            .with_remedy("Use `rcsf convert --to` for another skeleton, or export it without its skin"));
    } else if options.only.is_empty() {
        return Ok(Cow::Borrowed(scene));
    }
    let answers = |node: &rcsf_scene::Node, name: &String| {
        node.mesh.is_some_and(|mesh| [&node.name, &scene.meshes[mesh].name].contains(&name))
    };
    if let Some(missing) =
        options.only.iter().find(|name| !scene.nodes.iter().any(|node| answers(node, name)))
    {
        let known: Vec<String> = scene
            .node_ids()
            .filter(|&node| scene.nodes[node].mesh.is_some())
            .map(|node| scene.node_label(node))
            .collect();
        return Err(Error::new(ErrorKind::InvalidOption, format!("no mesh is named {missing:?}"))
            .with_remedy(format!("Choose from {}", rcsf_rig::listed(&known))));
    }
    let (mut kept, mut dropped) = (rcsf_scene::Asset { meshes: Vec::new(), ..scene.clone() }, Vec::new());
    for (id, node) in scene.node_ids().zip(&mut kept.nodes) {
        let is_kept = options.only.iter().any(|name| answers(node, name));
        let Some(mesh) = node.mesh.take() else { continue };
        if is_kept {
            node.mesh = Some(MeshId(kept.meshes.len()));
            kept.meshes.push(scene.meshes[mesh].clone());
        } else {
            node.morph_weights.clear();
            dropped.push(id);
        }
    }
    kept.clips.iter_mut().for_each(|clip| {
        clip.tracks
            .retain(|track| track.target.node().is_none_or(|node| dropped.binary_search(&node).is_err()))
    });
    kept.clips.retain(|clip| !clip.tracks.is_empty());
    if !dropped.is_empty() {
        report.add(MESHES_LEFT_OUT, format!("{} other meshes are left out, as asked", dropped.len()));
    }
    let mut edit = rcsf_scene::Edit::new(kept)?;
    dropped.into_iter().for_each(|node| edit.retire(node, None));
    Ok(Cow::Owned(edit.apply(budget)?))
}

/// The skeleton and the weights, and for a body how it stands. Clothing does not.
fn rigging(
    soup: &Soup,
    like: Option<(&Like<'_>, Lie)>,
    options: &RigOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Rigging, Option<Bearing>)> {
    if let Some((like, Lie::On)) = like {
        return Ok((like.dress(soup, Lie::On, budget, report)?, None));
    }
    let is_no_body = |error: &Error| matches!(error.kind(), ErrorKind::NoHumanoid | ErrorKind::NeedsMarkers);
    let (placed, fit, standing) = match (skeleton(soup, options, budget, report), like) {
        (Err(error), Some((like, Lie::Around))) if is_no_body(&error) && like.could_wear(soup) => {
            return Ok((like.dress(soup, Lie::Around, budget, report)?, None));
        }
        (Err(error), Some(_)) if error.kind() == ErrorKind::NoHumanoid => {
            return Err(error.with_remedy("If it is clothing, it must lie on the body as that rests: check its pose, its place, --unit and --up"));
        }
        (found, _) => found?,
    };
    let rigging = match like {
        Some((like, _)) => like.transfer(&standing, &fit, placed.to_body, budget, report)?,
        None => Rigging::of_fit(&fit, autorig::weigh(&standing, &fit.bones(), budget)?, placed.to_body),
    };
    Ok((rigging, Some(placed.bearing)))
}

/// How a body stands and its joints with the fingers, and its surface in their space.
fn place(soup: &Soup, options: &RigOptions, budget: &Budget) -> Result<(Placed, Soup)> {
    let mut placed = match &options.markers {
        Some(markers) => markers.place(soup, heading(options)?, budget)?,
        None => autorig::place(soup, heading(options)?, budget)?,
    };
    let mut standing = soup.clone();
    standing.place(placed.to_body);
    if let Ok(mut fit) = placed.fit.clone() {
        let pinned: Vec<Joint> = options.markers.iter().flat_map(Markers::pinned).collect();
        autorig::find_fingers(&standing, &mut fit, &pinned, budget)?;
        placed.refit(fit);
    }
    Ok((placed, standing))
}

/// The same with what it assumed, or the refusal of a doubtful body.
fn skeleton(
    soup: &Soup,
    options: &RigOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Placed, Fit, Soup)> {
    let (placed, standing) = place(soup, options, budget)?;
    let fit = placed.fit.clone().map_err(|doubt| {
        Error::new(ErrorKind::NeedsMarkers, format!("its joints cannot be placed with confidence: {doubt}"))
            .with_remedy("Mark them: --save-markers writes a guess to correct, and --markers takes it")
    })?;
    let Bearing { up, lean, .. } = placed.bearing;
    if up != Axis::Y || lean != 0.0 {
        report.add(
            TURNED_UPRIGHT,
            format!("it stood along {up}, leaning {:.1} degrees, and is turned upright", lean.abs()),
        );
    }
    if !placed.front_is_sure {
        let forward = Axis::nearest(placed.to_body.rotation.conjugate() * DVec3::Z);
        report.add(
            FRONT_ASSUMED,
            format!(
                "its feet do not show its front, so it is taken to face {forward}; --facing corrects this"
            ),
        );
    }
    let digits = |side| {
        Finger::ALL
            .iter()
            .filter(|&&finger| fit.joints.contains_key(&Part::finger(side, finger, Segment::Proximal).into()))
            .count()
    };
    if let [left, right] = Side::BOTH.map(digits)
        && left.min(right) < Finger::ALL.len()
    {
        report.add(
            FEW_FINGERS,
            format!(
                "its left hand shows {left} digits and its right {right}; pins in a markers file add others"
            ),
        );
    }
    Ok((placed, fit, standing))
}

/// Degrees about +Y from facing +Z, where the user says.
fn heading(options: &RigOptions) -> Result<Option<f64>> {
    match options.facing.map(Axis::vector) {
        Some(forward) if forward.y != 0.0 => {
            Err(Error::new(ErrorKind::InvalidOption, "a standing body cannot face up or down")
                .with_remedy("Stand it up with --up, and give x, z, -x or -z"))
        }
        forward => Ok(forward.map(|forward| forward.x.atan2(forward.z).to_degrees())),
    }
}

/// Refuses a result that breaks its standard's rules. Bento's gate comes when it is written.
fn validated(mut result: Asset, standard: Option<Standard>, budget: &Budget) -> Result<Asset> {
    let Some(standard) = standard.filter(|standard| standard.table.worn_in.is_none()) else {
        return Ok(result);
    };
    let cause = format!("the rig that was found breaks the rules of {}", standard.name());
    let options = ValidateOptions { profile: Some(standard.into()), ..ValidateOptions::default() };
    let (found, mut faults) = (crate::validate(&result, &options, budget)?, Report::default());
    found.findings.iter().for_each(|violation| violation.add_to(&mut faults));
    if found.valid {
        result.report.absorb(faults, &result.name.clone());
        return Ok(result);
    }
    faults.retain(|fault| fault.kind == FindingKind::Error);
    let error = Error::new(ErrorKind::MissingJoints, cause).with_faults(faults.findings().to_vec());
    Err(error.with_remedy("Correct its joints with --save-markers and --markers"))
}
