//! Where each row lies on the character in the T-pose, above all the rows that it lacks.

use glam::DVec3;
use rcsf_humanoid::LimbKind;
use rcsf_humanoid::geometry::{best_by, fraction_along};
use rcsf_scene::NodeId;
use rcsf_skeleton::{Joint, JointKind, Part, Standard};

use super::pairing::Pairing;
use super::subject::Subject;

/// Along an axis that holds less than this share of a bone, the standard's body says nothing of a joint's place.
const LEAST_SPAN: f64 = 0.25;
/// A head, hand or foot is taken to be within this factor of its usual size for the limbs, whatever it wears.
const MOST_OUTSIZE: f64 = 4.0;

/// For each row, its place in body space.
pub(super) fn places(subject: &Subject<'_>, table: &Standard, pairing: &Pairing) -> Vec<DVec3> {
    let (body, nominal) = (subject.rig.body, &pairing.nominal.places);
    let mut known: Vec<Option<DVec3>> =
        pairing.nodes.iter().map(|node| node.map(|node| subject.t_pose[node].position)).collect();
    for (kind, side) in LimbKind::with_sides() {
        let end = body.limb_points(kind, side, &subject.t_pose)[2];
        table.row(kind.parts(side)[2]).inspect(|&row| known[row] = known[row].or(Some(end)));
    }
    let onward = onward_rows(table, &known);
    let (scale, hips) = (subject.size / pairing.nominal.size, table.row(Part::Hips));

    let mut places: Vec<DVec3> = Vec::new();
    for (row, joint) in table.joints.iter().enumerate() {
        let anchor = table.lineage(row).find(|&above| known[above].is_some());
        let anchor = anchor.filter(|&above| {
            table.joints[above].role.is_some() || table.lineage(above).any(|top| Some(top) == hips)
        });
        let twisted = joint
            .role
            .filter(|role| role.twist().is_some())
            .and_then(|role| table.row(role.part().limb_end()?));
        let ends = twisted.map_or(onward[row].clone(), |end| vec![end]);
        let mean = |place: &dyn Fn(usize) -> Option<DVec3>| {
            Some(ends.iter().map(|&end| place(end)).sum::<Option<DVec3>>()? / ends.len() as f64)
        };
        let marked = joint.follows.and_then(|leader| known[table.row(leader)?]);
        let is_above_body = joint.kind != JointKind::Joint
            && hips.is_some_and(|hips| table.lineage(hips).any(|above| above == row));
        places.push(
            match (known[row].or(marked), anchor.and_then(|anchor| Some((anchor, known[anchor]?)))) {
                _ if is_above_body && !pairing.is_its_own => nominal[row] * scale,
                _ if is_above_body => nominal[row],
                (Some(place), _) => place,
                (None, None) => nominal[row] * scale,
                (None, Some((anchor, start))) => match mean(&|end| known[end])
                    .zip(mean(&|end| Some(nominal[end])))
                    .filter(|_| !ends.is_empty())
                {
                    Some((end, nominal_end)) => {
                        start + (end - start) * shares(nominal[row], nominal[anchor], nominal_end)
                    }
                    None => {
                        let own = pairing.nodes[anchor].zip(table.joints[anchor].role);
                        let own = own.and_then(|(node, role)| {
                            Some(reach(subject, node, role)? / pairing.nominal.reach(role)?)
                        });
                        let scale =
                            own.map_or(scale, |own| own.clamp(scale / MOST_OUTSIZE, scale * MOST_OUTSIZE));
                        // A lid goes by its eye, and a finger by the one beside it.
                        let siblings =
                            (0..known.len()).filter(|&other| table.joints[other].parent == joint.parent);
                        let siblings = siblings.filter_map(|other| Some((other, known[other]?)));
                        let neighbours =
                            joint.parent.map(|parent| (parent, places[parent])).into_iter().chain(siblings);
                        let (nearest, from) =
                            best_by(neighbours, |near| -nominal[near.0].distance(nominal[row]))
                                .unwrap_or((anchor, start));
                        let place = from + (nominal[row] - nominal[nearest]) * scale;
                        place.with_y(place.y.max(start.y.min(0.0)))
                    }
                },
            },
        );
    }
    let start = |row: usize| table.joints[row].starts_at.and_then(|role| table.row(role)).unwrap_or(row);
    let mut places: Vec<DVec3> = (0..places.len()).map(|row| places[start(row)]).collect();
    if table.worn_in.is_some() {
        super::worn::place(subject, table, pairing, &mut places);
    }
    places
}

/// For each row, the first placed rows below it. Where the spine goes on, the limbs that branch off do not count.
fn onward_rows(table: &Standard, known: &[Option<DVec3>]) -> Vec<Vec<usize>> {
    let mut onward = vec![Vec::new(); known.len()];
    for (row, joint) in table.joints.iter().enumerate().rev() {
        let on_midline = |&row: &usize| table.joints[row].role.is_some_and(|role| role.side().is_none());
        if onward[row].iter().any(on_midline) {
            onward[row].retain(on_midline);
        }
        let is_in_line = joint.role.is_some_and(|role| role.twist().is_none());
        let found = if known[row].is_some() {
            Vec::from_iter(is_in_line.then_some(row))
        } else {
            onward[row].clone()
        };
        joint.parent.inspect(|&parent| onward[parent].extend(found));
    }
    onward
}

/// How far a point lies from `start` to `end` along each axis. A clavicle is all the way up and hardly out.
fn shares(point: DVec3, start: DVec3, end: DVec3) -> DVec3 {
    let (span, along) = (end - start, fraction_along(point, start, end));
    let is_telling = span.abs().cmpgt(DVec3::splat(LEAST_SPAN * span.length()));
    DVec3::select(is_telling, (point - start) / span, DVec3::splat(along)).clamp(DVec3::ZERO, DVec3::ONE)
}

/// How far along its bone the flesh of a joint and of the RCSF joints below it reaches.
fn reach(subject: &Subject<'_>, node: NodeId, role: Joint) -> Option<f64> {
    let (body, pose, along) = (subject.rig.body, &subject.t_pose, role.rest_rotation() * DVec3::Y);
    let joints = body.tree().subtree(node).iter().copied().filter(|&below| body.role(below).is_some());
    let points = joints.flat_map(|below| {
        body.flesh(below).points.iter().map(move |point| pose[below].point(point.as_dvec3()))
    });
    points.map(|point| (point - pose[node].position).dot(along)).reduce(f64::max)
}
