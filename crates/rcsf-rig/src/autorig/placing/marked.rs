//! A skeleton from markers, in any pose. Hands and feet are found by walking on through the body from the wrists and knees.

use glam::{DVec2, DVec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_scene::{Budget, Error, ErrorKind, Result};
use rcsf_skeleton::{Part, Side};

use super::arm::Arm;
use super::leg::{Column, Leg, hip_over};
use super::limb_end::beyond;
use super::markers::CHIN_DROP;
use super::silhouette::runs;
use super::{Marker, Markers, View, trunk};
use crate::autorig::{Bone, Fit, Solid};

/// A marker may miss the body by this share of its height, as one on a thin wrist easily does.
const MOST_MISS: f64 = 0.04;
/// A limb that was found without help is kept if its markers are within this share of the height of it.
const AGREES: f64 = 0.05;
/// The shoulders and the head's joint, by their shares of the way from the groin to the chin.
const SHOULDERS: f64 = 0.85;
const HEAD: f64 = 1.035;
/// An upper arm over a forearm, the longest hand over a forearm, and a shin over a thigh.
const UPPER_ARM: f64 = 1.08;
const LONGEST_HAND: f64 = 1.3;
const SHIN: f64 = 0.98;
/// An ankle is no farther than this share of the walk from the knee to the tip of the toes.
const LOWEST_ANKLE: f64 = 0.76;

/// Flesh that is this many of its radii deep is a limb seen from its end.
const END_ON: f64 = 2.3;

/// The radius of a stout knee, as a share of the height. Where legs touch, the outline does not show it.
const THICKEST_JOINT: f64 = 0.036;

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::InvalidOption, cause)
        .with_remedy("Correct it on the picture that --save-markers draws")
}

pub(super) fn fit(view: &View, markers: &Markers, budget: &Budget) -> Result<Fit> {
    let mut fit = match markers.are_only_pins() {
        true => view.fit().map_err(|doubt| invalid(format!("the markers only pin joints, and {doubt}")))?,
        false => from_markers(view, markers, budget)?,
    };
    for (&joint, &marker) in &markers.pins {
        let place =
            in_flesh(view, Some(marker), &joint.to_string(), fit.joints.get(&joint).map(|own| own.z))?;
        fit.joints.insert(joint, place);
    }
    let is_too_short = |bone: &&Bone| {
        bone.joint.part().limb_end().is_some()
            && bone.start.distance(bone.end) < MOST_MISS * view.height() / 2.0
    };
    match fit.bones().iter().find(is_too_short) {
        Some(bone) => Err(invalid(format!("{} would have no length", bone.joint))),
        None => Ok(fit),
    }
}

fn from_markers(view: &View, markers: &Markers, budget: &Budget) -> Result<Fit> {
    let (height, unaided) = (view.height(), view.fit().ok());
    let (groin, chin) =
        (in_flesh(view, markers.groin, "groin", None)?, in_flesh(view, markers.chin, "chin", None)?);
    if chin.y - groin.y < 2.0 * MOST_MISS * height {
        return Err(invalid("the chin is not above the groin".to_owned()));
    }
    // The chin is at the front of the head, and the spine is not.
    let on_spine = |share: f64, above: f64| {
        let place = groin.lerp(chin, share);
        let depths = runs_at(&view.solid, groin.lerp(chin, above).truncate());
        place.with_z(best_by(depths, |depth| depth.thickness()).map_or(place.z, |depth| depth.middle()))
    };
    let shoulders = on_spine(SHOULDERS, SHOULDERS);
    let head = on_spine(HEAD, HEAD.midpoint(SHOULDERS) + CHIN_DROP / 10.0);
    let usual = unaided
        .as_ref()
        .map(|fit| fit.joints[&Part::Head.into()])
        .filter(|usual| usual.distance(head) < AGREES * height);
    let head = usual.map_or(head, |usual| head.with_z(usual.z));
    let pelvis = groin.with_y(hip_over(groin.y, shoulders.y)).with_z(on_spine(0.0, 0.15).z);

    let limbs = |side: Side| -> Result<(Arm, Leg)> {
        let on = |side: Side, pair: &[Option<Marker>; 2], name: &str, near: Option<f64>| {
            let mirrored =
                pair[side.opposite() as usize].map(|marker| marker.changed(|point| point.with_x(-point.x)));
            in_flesh(view, pair[side as usize].or(mirrored), &format!("{side:?} {name}").to_lowercase(), near)
        };
        let elbow = on(side, &markers.elbows, "elbow", Some(shoulders.z))?;
        let (wrist, knee) =
            (on(side, &markers.wrists, "wrist", None)?, on(side, &markers.knees, "knee", Some(height))?);
        let other_knee = on(side.opposite(), &markers.knees, "knee", Some(height))?;
        if elbow.distance(wrist) < MOST_MISS * height || knee.distance(pelvis) < MOST_MISS * height {
            return Err(invalid(format!("two markers of the {side:?} side are in one place").to_lowercase()));
        }
        let agreed = |part: Part, place: DVec3| {
            unaided.as_ref().filter(|fit| fit.joints[&part.into()].distance(place) < AGREES * height)
        };
        if agreed(Part::LowerArm(side), wrist).and(agreed(Part::Hand(side), elbow)).is_some() {
            return Err(invalid("the elbow and the wrist are swapped".to_owned()));
        } else if knee.y > groin.y.midpoint(chin.y) {
            return Err(invalid("a knee is as high as the chest".to_owned()));
        }
        let arm = match agreed(Part::LowerArm(side), elbow).and(agreed(Part::Hand(side), wrist)) {
            Some(fit) => Arm {
                shoulder: fit.joints[&Part::UpperArm(side).into()],
                elbow,
                wrist,
                tip: fit.hand_tips[side as usize],
            },
            None => arm(view, side, [shoulders, elbow, wrist], budget)?,
        };
        let mut leg = leg(view, side, [pelvis, groin, knee, other_knee], budget)?;
        if let Some(fit) = agreed(Part::LowerLeg(side), knee) {
            [leg.ankle, leg.ball, leg.tip] =
                [Part::Foot, Part::Toes, Part::ToesTip].map(|part| fit.joints[&part(side).into()]);
        } else if let Some(robed) = robed(view, side, groin.y, shoulders.y) {
            [leg.ankle, leg.ball, leg.tip] = robed.map(|point| point.with_x(knee.x));
        }
        Ok((arm, leg))
    };
    let (left, right) = (limbs(Side::Left)?, limbs(Side::Right)?);
    if left.0.elbow.x < right.0.elbow.x && left.1.knee.x < right.1.knee.x {
        return Err(invalid(
            "left and right are swapped: they are the body's own, so its left is on the picture's right"
                .to_owned(),
        ));
    }
    Ok(trunk::assemble(&view.halves[0], [left.0, right.0], [left.1, right.1], head, height))
}

/// The foot of a body that stands straight in a robe, through which a walk from the knee would go anywhere.
fn robed(view: &View, side: Side, groin: f64, shoulder: f64) -> Option<[DVec3; 3]> {
    let column = Column::of(&view.halves[side as usize], view.height());
    let is_hidden = view.stance.symmetry > super::PLAIN_SYMMETRY
        && (column.crotch(shoulder).is_err() || column.check_foot(view.height()).is_err());
    let leg = column.leg(hip_over(groin, shoulder), groin, shoulder).ok().filter(|_| is_hidden)?;
    Some([leg.ankle, leg.ball, leg.tip])
}

fn runs_at(solid: &Solid, point: DVec2) -> impl Iterator<Item = super::silhouette::Depth> + '_ {
    let cell = solid.cell_at(point.extend(0.0).as_vec3());
    runs(solid, cell.x, cell.y)
}

/// Where a marker lies. Of several layers of flesh behind one another, that nearest to the depth `near`, or else the thickest.
fn in_flesh(view: &View, marker: Option<Marker>, name: &str, near: Option<f64>) -> Result<DVec3> {
    let (solid, cell) = (&view.solid, f64::from(view.solid.cell));
    let marker = marker.ok_or_else(|| invalid(format!("there is no marker for the {name}")))?;
    let (point, depth) = match marker {
        Marker::Front(point) => (point, None),
        Marker::At(point) => (point.truncate(), Some(point.z)),
    };
    let reach = (MOST_MISS * view.height() / cell) as i32;
    let mut around: Vec<DVec2> = (-reach..=reach)
        .flat_map(|x| (-reach..=reach).map(move |y| DVec2::new(x.into(), y.into()) * cell))
        .collect();
    around.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let flesh = around.iter().find_map(|off| {
        let is_near = |run: &super::silhouette::Depth| {
            depth.is_none_or(|z| (z - run.middle()).abs() < run.thickness() / 2.0 + MOST_MISS * view.height())
        };
        let runs: Vec<_> = runs_at(solid, point + off).filter(is_near).collect();
        let thickest = runs.iter().map(|run| run.thickness()).reduce(f64::max)?;
        // A sheet of cloth or hair in front of a limb is not that limb.
        best_by(runs.into_iter().filter(|run| run.thickness() > thickest / 3.0), |run| {
            near.map_or(run.thickness(), |z| -(run.middle() - z).abs())
        })
    });
    let flesh = flesh.ok_or_else(|| invalid(format!("the marker for the {name} is not on the body")))?;
    // A limb that points at the viewer is much deeper than it is wide, and the joint is at one end of it.
    let half = &view.halves[usize::from(point.x < 0.0)];
    let across = |way: DVec2| {
        half.reach(point.with_x(point.x.abs()), way) + half.reach(point.with_x(point.x.abs()), -way)
    };
    let radius = (across(DVec2::X).min(across(DVec2::Y)) / 2.0 + cell).min(THICKEST_JOINT * view.height());
    let end = near
        .filter(|_| flesh.thickness() > END_ON * radius)
        .map(|z| z.clamp(flesh.back + radius, flesh.front - radius));
    Ok(point.extend(depth.or(end).unwrap_or(flesh.middle())))
}

fn arm(view: &View, side: Side, [shoulders, elbow, wrist]: [DVec3; 3], budget: &Budget) -> Result<Arm> {
    let (half, forearm) = (&view.halves[side as usize], elbow.distance(wrist));
    // Level with the other one: an upper arm's length from the elbow, but inside the outline.
    let out = |point: DVec3| (point.x - shoulders.x) * side.sign();
    let across =
        ((UPPER_ARM * forearm).powi(2) - (elbow - shoulders).with_x(0.0).length_squared()).max(0.0).sqrt();
    let outline = half.reach(DVec2::Y * shoulders.y, DVec2::X) - shoulders.x * side.sign();
    let reach = (out(elbow) - across).max(0.65 * outline.min(out(elbow))).min(0.75 * outline).max(half.cell);
    let hand = beyond(&view.solid, &[elbow], wrist, LONGEST_HAND * forearm, budget)?;
    let tip = hand.last().copied().unwrap_or(wrist + (wrist - elbow) / 2.0);
    Ok(Arm { shoulder: shoulders + DVec3::X * side.sign() * reach, elbow, wrist, tip })
}

fn leg(
    view: &View,
    side: Side,
    [pelvis, groin, knee, other_knee]: [DVec3; 4],
    budget: &Budget,
) -> Result<Leg> {
    let half = &view.halves[side as usize];
    // Half way to the outline, which a hand beside the thigh must not widen.
    let width = half
        .reach(DVec2::Y * pelvis.y, DVec2::X)
        .min((2.0 * (pelvis.y - groin.y)).max(2.0 * knee.x.abs()))
        .max(2.0 * half.cell);
    let hip = pelvis + DVec3::X * side.sign() * width / 2.0;
    let thigh = hip.distance(knee);
    let line = beyond(&view.solid, &[hip, other_knee], knee, 2.5 * thigh, budget)?;
    let at = |share: f64| {
        line.get((share * (line.len() as f64 - 1.0)).round() as usize)
            .copied()
            .unwrap_or(knee - DVec3::Y * share * thigh)
    };
    let shin = line.iter().take_while(|point| point.distance(knee) < SHIN * thigh).count();
    let ankle = (shin as f64 / line.len() as f64).min(LOWEST_ANKLE);
    Ok(Leg { hip, knee, ankle: at(ankle), ball: at(0.37 * ankle + 0.63), tip: at(0.96) })
}
