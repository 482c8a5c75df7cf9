//! The skeleton that poses play on, and the approximate one that stands in for a body model.

use glam::DVec3;
use rcsf_scene::{Asset, Node, NodeId, NodeKind, Transform};

use super::family::Family;

/// Our own average adult in a T-pose, in millimetres from the floor: the midline and the left side.
const PLACES: [(&str, [i16; 3]); 17] = [
    ("pelvis", [0, 950, 0]),
    ("spine1", [0, 1060, -10]),
    ("spine2", [0, 1190, -5]),
    ("spine3", [0, 1260, 0]),
    ("neck", [0, 1460, -20]),
    ("head", [0, 1560, 0]),
    ("jaw", [0, 1570, 20]),
    ("eye_smplhf", [32, 1615, 77]),
    ("hip", [80, 870, 0]),
    ("knee", [80, 480, 0]),
    ("ankle", [80, 70, 0]),
    ("foot", [80, 15, 125]),
    ("collar", [60, 1390, -20]),
    ("shoulder", [180, 1390, -20]),
    ("elbow", [445, 1390, -20]),
    ("wrist", [700, 1390, -20]),
    ("hand", [790, 1390, -20]),
];

/// Each left digit's first joint, and the step from one of its joints to the next.
const DIGITS: [(&str, [i16; 3], [i16; 3]); 5] = [
    ("index", [790, 1390, 5], [30, 0, 0]),
    ("middle", [794, 1390, -18], [32, 0, 0]),
    ("ring", [788, 1390, -40], [29, 0, 0]),
    ("pinky", [778, 1390, -60], [22, 0, 0]),
    ("thumb", [728, 1380, 5], [21, 0, 21]),
];

/// About how many metres the pelvis lies below a model's origin, for each [`Family`].
const PELVIS_DROP: [f64; 3] = [0.23, 0.23, 0.35];
/// A foot's lowest joint is at most this share of the leg above the floor. More means that the body floats.
const THICKEST_SOLE: f64 = 0.15;

/// A skeleton in the zero pose, in metres with +Y up, facing +Z.
pub(super) struct Body {
    pub family: Family,
    /// For each joint, with the floor at 0.
    pub places: Vec<DVec3>,
    /// Where the pelvis is when `trans` is zero.
    pub pelvis: DVec3,
    /// Its size over that of the body which `trans` is meant for.
    pub size: f64,
}

fn usual_place(name: &str) -> DVec3 {
    let part = name.trim_start_matches("left_").trim_start_matches("right_");
    let metres = |place: [i16; 3]| DVec3::from_array(place.map(f64::from)) / 1000.0;
    let on_a_digit = DIGITS.iter().find_map(|&(digit, first, step)| {
        let number: f64 = part.strip_prefix(digit)?.parse().ok()?;
        Some(metres(first) + metres(step) * (number - 1.0))
    });
    let place = on_a_digit.or(PLACES.iter().find(|row| row.0 == part).map(|row| metres(row.1)));
    let place = place.expect("every joint of the three tables has a place");
    if name.starts_with("right_") { place.with_x(-place.x) } else { place }
}

/// From the soles to the pelvis.
fn leg_height(places: &[DVec3]) -> f64 {
    let lowest = places.iter().map(|place| place.y).fold(f64::INFINITY, f64::min);
    let leg = places[0].y - lowest;
    leg + if (0.0..THICKEST_SOLE * leg).contains(&lowest) { lowest } else { 0.0 }
}

impl Body {
    pub fn approximate(family: Family) -> Self {
        let places = family.joints().iter().map(|joint| usual_place(&joint.name)).collect();
        Self { family, places, pelvis: DVec3::NEG_Y * PELVIS_DROP[family as usize], size: 1.0 }
    }

    /// A character's own skeleton. `None` if it has no legs under its pelvis.
    pub fn of_character(family: Family, places: Vec<DVec3>) -> Option<Self> {
        let usual = Self::approximate(family);
        let size = leg_height(&places) / leg_height(&usual.places);
        size.is_normal().then_some(Self { places, size, ..usual })
    }

    /// Gives an empty Asset the joints, so that each node's index is its row.
    pub fn add_to(&self, asset: &mut Asset) {
        for (joint, &place) in self.family.joints().iter().zip(&self.places) {
            let offset = place - joint.parent.map_or(DVec3::ZERO, |parent| self.places[parent]);
            let rest = Transform::from_translation(offset);
            let node = Node { name: joint.name.clone(), kind: NodeKind::Bone, rest, ..Node::default() };
            asset.add_node(node, joint.parent.map(NodeId));
        }
    }
}
