//! Infers the unit and up axis of a file that does not declare them, and converts it.

use glam::DVec3;
use rcsf_scene::{Asset, Axis, Code, Hierarchy, Mesh, Placement, Report, Result, Target};
use rcsf_skeleton::Part;

use crate::geometry::{best_by, bounds};
use crate::{Humanoid, LimbKind};

const UNIT_ASSUMED: Code = Code::assumed("unit");
const UP_ASSUMED: Code = Code::assumed("up-axis");
const REST_REPLACED: Code = Code::changed("rest-pose-replaced");

/// In metres. Only captures have it.
const CMU_UNIT: f64 = 0.0254 / 0.45;
/// Units that files come in: a name, the metres in one, and the logarithm of how common it is.
const UNITS: [(&str, f64, f64); 7] = [
    ("centimetres", 0.01, 0.0),
    ("metres", 1.0, 0.0),
    ("inches", 0.0254, -1.5),
    ("millimetres", 0.001, -1.5),
    ("CMU's units of 5.64 cm", CMU_UNIT, -2.0),
    ("decimetres", 0.1, -2.0),
    ("feet", 0.3048, -4.0),
];
/// Metres from the soles to the head joint of an average adult.
const HEAD_HEIGHT: f64 = 1.55;
/// How widely that height spreads, as a logarithm, for human proportions and for a cartoon's.
const HEIGHT_SPREAD: [f64; 2] = [0.12, 0.6];
/// Leg over head height. Adults measure over 0.5.
const SHORTEST_HUMAN_LEG: f64 = 0.44;
/// A unit that scores less than this fits no better than none, and the body is scaled to an adult's size.
const WORST_FIT: f64 = -5.0;
/// Metres in a unit that is made to fit. Outside this the size is a fault, and is left as it is.
const FITTED_UNITS: std::ops::Range<f64> = 1e-9..1e9;
/// A skeleton that is no humanoid and is longer than this many units is taken to be in centimetres.
const LONGEST_IN_METRES: f64 = 10.0;
/// Metres in an average adult's height or span, and how widely characters spread about that, as a logarithm.
const MESH_SIZE: (f64, f64) = (1.75, 0.5);
/// The same for a hand, from the wrist to its farthest joint.
const HAND_SIZE: (f64, f64) = (0.18, 0.3);
/// Of +Y and +Z, one is a standing body's height and the other its depth. +Z is up if it is this many times as long.
const TALLER_THAN_DEEP: f64 = 1.5;

pub fn settle(asset: &mut Asset, humanoid: Option<&mut Humanoid>, report: &mut Report) -> Result<()> {
    if asset.space.unit.is_some() && asset.space.up.is_some() {
        return Ok(());
    }
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let bare_mesh = bare_mesh_extent(asset, &hierarchy);
    let unit = asset.space.unit.is_none().then(|| {
        let (unit, reason) = match (humanoid.as_deref(), bare_mesh) {
            (Some(humanoid), _) if humanoid.is_whole() => unit_by_height(humanoid),
            (Some(hands), _) => unit_of_hand(hands),
            (None, Some(extent)) => unit_of_mesh(extent),
            (None, None) => unit_by_extent(asset, &hierarchy),
        };
        report.add(UNIT_ASSUMED, format!("{reason}; --unit corrects this"));
        unit
    });
    let up = asset.space.up.is_none().then(|| {
        let up = match (humanoid.as_deref(), bare_mesh) {
            (Some(humanoid), _) => Axis::nearest(humanoid.stage().rotation * DVec3::Y),
            (None, Some(extent)) if extent.z > TALLER_THAN_DEEP * extent.y => Axis::Z,
            _ => Axis::Y,
        };
        report.add(UP_ASSUMED, format!("{up} is up; --up corrects this"));
        up
    });
    let (turn, scale) = asset.settle_space(&hierarchy, unit, up);
    if let Some(humanoid) = humanoid {
        humanoid.convert_space(turn, scale);
        if humanoid.is_whole() {
            stand_up(asset, humanoid, report);
        }
    }
    Ok(())
}

fn unit_by_height(humanoid: &Humanoid) -> (f64, String) {
    let height = humanoid.node(Part::Head).map_or(0.0, |head| humanoid.t_pose()[head].position.y);
    let height = height.max(humanoid.limb_length(LimbKind::Leg));
    let spread =
        HEIGHT_SPREAD[usize::from(humanoid.limb_length(LimbKind::Leg) < SHORTEST_HUMAN_LEG * height)];
    fitting_unit(&UNITS, height, (HEAD_HEIGHT, spread), |metres| format!("puts the head {metres:.2} m up"))
}

fn unit_of_hand(hands: &Humanoid) -> (f64, String) {
    let (pose, wrist) = (hands.t_pose(), hands.hips());
    let reaches =
        hands.tree().subtree(wrist).iter().map(|&node| pose[node].position.distance(pose[wrist].position));
    fitting_unit(&UNITS, reaches.fold(0.0, f64::max), HAND_SIZE, |metres| {
        format!("makes the hand {metres:.2} m long")
    })
}

/// A bare mesh is taken for a person, since that is what rcsf is given.
fn unit_of_mesh(extent: DVec3) -> (f64, String) {
    let units: Vec<_> = UNITS.into_iter().filter(|unit| unit.1 != CMU_UNIT).collect();
    fitting_unit(&units, extent.max_element(), MESH_SIZE, |metres| {
        format!("makes the mesh {metres:.2} m long")
    })
}

/// The unit in which `length` is most like its `usual` metres, and the reason. `outcome` words the length in metres.
fn fitting_unit(
    units: &[(&str, f64, f64)],
    length: f64,
    (usual, spread): (f64, f64),
    outcome: fn(f64) -> String,
) -> (f64, String) {
    let fit = |&&(_, unit, common): &&(&str, f64, f64)| {
        common - 0.5 * ((length * unit / usual).ln() / spread).powi(2)
    };
    match best_by(units, fit).filter(|best| fit(best) > WORST_FIT) {
        Some(&(name, unit, _)) => (unit, format!("lengths are in {name}, which {}", outcome(length * unit))),
        None => {
            let unit = Some(usual / length).filter(|unit| FITTED_UNITS.contains(unit)).unwrap_or(1.0);
            (unit, format!("no usual unit fits, so one unit is {unit:.4} m, which gives an adult's height"))
        }
    }
}

/// The size of the box round its meshes, if it has some and no joints.
fn bare_mesh_extent(asset: &Asset, hierarchy: &Hierarchy) -> Option<DVec3> {
    if asset.joint_flags().contains(&true) {
        return None;
    }
    let of_mesh =
        |mesh: &Mesh| bounds(mesh.distinct_vertices().flat_map(|list| &list.positions).map(|p| p.as_dvec3()));
    let boxes: Vec<_> = asset.meshes.iter().map(of_mesh).collect();
    let world = hierarchy.world(&asset.rest_pose().locals);
    let shown = asset.nodes.iter().zip(world).filter_map(|(node, world)| Some((boxes[node.mesh?]?, world)));
    let corners = shown.flat_map(|(ends, world)| {
        (0..8)
            .map(move |i| world.transform_point3(DVec3::new(ends[i % 2].x, ends[i / 2 % 2].y, ends[i / 4].z)))
    });
    bounds(corners).map(|[least, most]| most - least)
}

fn unit_by_extent(asset: &Asset, hierarchy: &Hierarchy) -> (f64, String) {
    let world = hierarchy.placements(&asset.rest_pose().locals);
    let positions = || world.iter().map(|placement| placement.position);
    let extent = positions().reduce(DVec3::max).unwrap_or_default()
        - positions().reduce(DVec3::min).unwrap_or_default();
    let (name, unit, _) = UNITS[usize::from(extent.max_element() <= LONGEST_IN_METRES)];
    (unit, format!("lengths are in {name}, judged by the skeleton's size alone"))
}

/// A capture's zero pose is often sunk to the hips, lying down, or no body at all. Where every clip
/// overrides a joint anyway, its rest is moved to the standing body, which changes no motion.
fn stand_up(asset: &mut Asset, humanoid: &mut Humanoid, report: &mut Report) {
    let Some(clip) = asset.clips.first().filter(|_| asset.clips.len() == 1 && asset.meshes.is_empty()) else {
        return;
    };
    let (mut turned, mut moved) = (vec![false; asset.nodes.len()], vec![false; asset.nodes.len()]);
    for track in &clip.tracks {
        match track.target {
            Target::Rotation(node) => turned[node] = true,
            Target::Translation(node) => moved[node] = true,
            _ => {}
        }
    }
    let keeps_zero_pose = humanoid.rest_pose().sole_height.is_some();
    let pose = if keeps_zero_pose { humanoid.modelled_pose() } else { humanoid.t_pose() };
    let (hierarchy, hips) = (humanoid.hierarchy(), humanoid.hips());
    let mut world = vec![Placement::IDENTITY; asset.nodes.len()];
    for &node in hierarchy.order() {
        let parent = hierarchy.parent(node).map_or(Placement::IDENTITY, |parent| world[parent]);
        let (wanted, rest) = (parent.relative(&(humanoid.stage() * pose[node])), &mut asset.nodes[node].rest);
        if turned[node] && !keeps_zero_pose && hierarchy.contains(hips, node) {
            rest.set_placement_rotation(wanted.rotation.normalize());
        }
        if moved[node] && node == hips {
            rest.translation = wanted.position;
        }
        world[node] = parent * rest.placement();
    }
    if !keeps_zero_pose {
        report.add(
            REST_REPLACED,
            "its zero pose is not a standing body, so the computed T-pose is its rest pose",
        );
    }
}
