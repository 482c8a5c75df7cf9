//! A body as data, and edits to it. Metres, +Y up, facing +Z, left at +X, in a T-pose on the floor at 0.

use glam::{DAffine3, DVec3, dvec3};

use super::flesh::Shape::{self, Ball, Bare, Palm, Sole, Tube};
use super::{Motion, Pose};

/// The word for each side, and its sign of X.
pub const SIDES: [(&str, f64); 2] = [("Left", 1.0), ("Right", -1.0)];
/// The fingers apart from the thumb.
pub const FINGERS: [&str; 4] = ["Index", "Middle", "Ring", "Pinky"];
/// Each limb bone, and the joint that it ends at.
pub const LIMB_BONES: [(&str, &str); 4] = [
    ("LeftUpperArm", "LeftLowerArm"),
    ("LeftLowerArm", "LeftHand"),
    ("LeftUpperLeg", "LeftLowerLeg"),
    ("LeftLowerLeg", "LeftFoot"),
];

/// Label, parent, position, shape and its radius. A row for the left side stands for the right too.
const BODY: [(&str, &str, [f64; 3], Shape, f64); 16] = [
    ("Hips", "", [0.0, 1.0, 0.0], Tube, 0.13),
    ("Spine", "Hips", [0.0, 1.1, 0.0], Tube, 0.12),
    ("Chest", "Spine", [0.0, 1.3, 0.0], Tube, 0.13),
    ("Neck", "Chest", [0.0, 1.5, 0.0], Tube, 0.05),
    ("Head", "Neck", [0.0, 1.6, 0.0], Ball, 0.1),
    ("LeftShoulder", "Chest", [0.05, 1.45, 0.0], Tube, 0.045),
    ("LeftUpperArm", "LeftShoulder", [0.18, 1.45, 0.0], Tube, 0.045),
    ("LeftLowerArm", "LeftUpperArm", [0.46, 1.45, -0.01], Tube, 0.035),
    ("LeftHand", "LeftLowerArm", [0.72, 1.45, 0.0], Palm, 0.04),
    ("LeftThumbMetacarpal", "LeftHand", [0.745, 1.44, 0.03], Tube, 0.01),
    ("LeftThumbProximal", "LeftThumbMetacarpal", [0.77, 1.44, 0.055], Tube, 0.01),
    ("LeftThumbDistal", "LeftThumbProximal", [0.79, 1.44, 0.075], Tube, 0.01),
    ("LeftUpperLeg", "Hips", [0.1, 0.95, 0.0], Tube, 0.07),
    ("LeftLowerLeg", "LeftUpperLeg", [0.1, 0.52, 0.01], Tube, 0.05),
    ("LeftFoot", "LeftLowerLeg", [0.1, 0.08, 0.0], Sole, 0.045),
    ("LeftToes", "LeftFoot", [0.1, 0.02, 0.13], Sole, 0.045),
];
/// The reach of the bones that do not end at their first child.
const TIPS: [(&str, [f64; 3]); 4] = [
    ("Head", [0.0, 0.2, 0.0]),
    ("LeftHand", [0.085, 0.0, 0.0]),
    ("LeftThumbDistal", [0.018, 0.0, 0.018]),
    ("LeftToes", [0.0, 0.0, 0.07]),
];
/// The left hand's knuckles, in the order of [`FINGERS`].
const KNUCKLES: [[f64; 3]; 4] =
    [[0.81, 1.45, 0.025], [0.813, 1.45, 0.005], [0.808, 1.45, -0.015], [0.80, 1.45, -0.035]];
/// Each joint of a finger, and its bone's length.
const PHALANGES: [(&str, f64); 3] = [("Proximal", 0.04), ("Intermediate", 0.025), ("Distal", 0.02)];

#[derive(Clone)]
pub(super) struct Bone {
    pub label: String,
    /// The bone that carries it. Empty for the top one.
    pub parent: String,
    /// Its parent in the file, if that is another.
    pub hung_from: Option<String>,
    pub at: DVec3,
    /// From `at` to its far end, unless that is its first child.
    pub tip: Option<DVec3>,
    pub shape: Shape,
    pub radius: f64,
    /// Whether the skin lists it.
    pub is_joint: bool,
}

/// A body. An edit that names a `Left…` joint is mirrored on the right.
#[derive(Clone, Default)]
pub struct Toy {
    pub(super) bones: Vec<Bone>,
    pub(super) bind: Pose,
    pub(super) rest: Option<Pose>,
    pub(super) motions: Vec<Motion>,
    pub(super) meshless: bool,
}

/// The sides that a label stands for: how to respell labels for each, and the factor for its positions.
fn sides(label: &str) -> impl Iterator<Item = (impl Fn(&str) -> String, DVec3)> {
    let count = if label.starts_with("Left") { 2 } else { 1 };
    let side = |(word, sign)| (move |label: &str| label.replacen("Left", word, 1), dvec3(sign, 1.0, 1.0));
    SIDES.into_iter().take(count).map(side)
}

impl Toy {
    /// A 1.8 m humanoid with clavicles, toes and five digits of three joints.
    pub fn new() -> Self {
        let mut toy = Self::default();
        for (label, parent, at, shape, radius) in BODY {
            toy = toy.with_shape(label, parent, at.into(), shape, radius);
        }
        for (finger, knuckle) in FINGERS.into_iter().zip(KNUCKLES) {
            let (mut parent, mut at) = ("LeftHand".to_owned(), DVec3::from(knuckle));
            for (segment, length) in PHALANGES {
                let label = format!("Left{finger}{segment}");
                toy = toy.with_bone(&label, &parent, at, 0.008);
                (parent, at) = (label, at + DVec3::X * length);
            }
            toy = toy.with_tip(&parent, DVec3::X * PHALANGES[2].1);
        }
        TIPS.into_iter().fold(toy, |toy, (label, tip)| toy.with_tip(label, tip.into()))
    }

    /// Where a joint is in the T-pose.
    pub fn at(&self, label: &str) -> DVec3 {
        self.bones[self.index(label)].at
    }

    /// The far end of a joint's bone in the T-pose.
    pub fn end(&self, label: &str) -> DVec3 {
        let bone = &self.bones[self.index(label)];
        let child = self.bones.iter().find(|child| child.parent == label).map(|child| child.at);
        let onward = || bone.at + (bone.at - self.at(&bone.parent)) / 2.0;
        bone.tip.map(|tip| bone.at + tip).or(child).unwrap_or_else(onward)
    }

    /// Adds a joint that carries a tube.
    pub fn with_bone(self, label: &str, parent: &str, at: DVec3, radius: f64) -> Self {
        self.with_shape(label, parent, at, Tube, radius)
    }

    /// Adds a joint that moves no skin.
    pub fn with_marker(self, label: &str, parent: &str, at: DVec3) -> Self {
        self.with_shape(label, parent, at, Bare, 0.0)
    }

    /// Adds joints `{stem}1`, `{stem}2` and so on, each under the last and carrying a tube.
    pub fn with_chain(mut self, stem: &str, parent: &str, points: &[[f64; 3]], radius: f64) -> Self {
        let mut parent = parent.to_owned();
        for (number, &at) in (1..).zip(points) {
            let label = format!("{stem}{number}");
            self = self.with_bone(&label, &parent, at.into(), radius);
            parent = label;
        }
        self
    }

    /// Adds a joint named `Root` on the floor, above everything.
    pub fn with_root(mut self) -> Self {
        self.bones
            .iter_mut()
            .filter(|bone| bone.parent.is_empty())
            .for_each(|top| top.parent = "Root".into());
        self.with_marker("Root", "", DVec3::ZERO)
    }

    /// Puts a joint `share` of the way from the parent of `child` to `child`.
    pub fn with_joint_before(mut self, child: &str, label: &str, share: f64) -> Self {
        for (spell, _) in sides(child) {
            let index = self.index(&spell(child));
            let parent = self.bones[self.index(&self.bones[index].parent)].clone();
            let at = parent.at.lerp(self.bones[index].at, share);
            let shape = if parent.shape == Tube { Tube } else { Bare };
            let bone =
                Bone { label: spell(label), parent: parent.label.clone(), at, tip: None, shape, ..parent };
            self.bones[index].parent = spell(label);
            self.bones.insert(index, bone);
        }
        self
    }

    /// Removes the joints whose labels hold `word`. Their children go to their parents.
    pub fn without(mut self, word: &str) -> Self {
        assert!(self.bones.iter().any(|bone| bone.label.contains(word)), "no label holds {word}");
        while let Some(index) = self.bones.iter().position(|bone| bone.label.contains(word)) {
            let gone = self.bones.remove(index);
            let children = self.bones.iter_mut().filter(|bone| bone.parent == gone.label);
            children.for_each(|child| child.parent = gone.parent.clone());
        }
        self
    }

    /// Has another joint carry this one.
    pub fn reparented(self, label: &str, parent: &str) -> Self {
        self.edit(label, |bone, spell, _| bone.parent = spell(parent))
    }

    /// Gives a joint another parent in the file, where keys make it move as before.
    pub fn hung_from(self, label: &str, parent: &str) -> Self {
        self.edit(label, |bone, spell, _| bone.hung_from = Some(spell(parent)))
    }

    /// Makes a joint a plain node, which the skin does not list.
    pub fn with_plain_node(self, label: &str) -> Self {
        self.edit(label, |bone, _, _| (bone.is_joint, bone.shape) = (false, Bare))
    }

    /// Sets the reach of a bone, from its joint.
    pub fn with_tip(self, label: &str, tip: DVec3) -> Self {
        self.edit(label, |bone, _, mirror| bone.tip = Some(tip * mirror))
    }

    /// Sets the radius of a joint's flesh.
    pub fn with_radius(self, label: &str, radius: f64) -> Self {
        self.edit(label, |bone, _, _| bone.radius = radius)
    }

    /// Moves one joint, and none of its descendants.
    pub fn moved(self, label: &str, by: DVec3) -> Self {
        self.edit(label, |bone, _, mirror| bone.at += by * mirror)
    }

    /// Makes the bone that ends at a joint `factor` times as long. The body stays on the floor.
    pub fn stretched(mut self, label: &str, factor: f64) -> Self {
        let ankle = |toy: &Self| toy.bones.iter().find(|bone| bone.label == "LeftFoot").map(|bone| bone.at.y);
        let before = ankle(&self);
        for (spell, _) in sides(label) {
            let label = spell(label);
            let by = (self.at(&label) - self.at(&self.bones[self.index(&label)].parent)) * (factor - 1.0);
            for index in 0..self.bones.len() {
                if self.lineage(index).any(|above| self.bones[above].label == label) {
                    self.bones[index].at += by;
                }
            }
        }
        let lift = before.zip(ankle(&self)).map_or(0.0, |(before, after)| before - after);
        self.bones.iter_mut().filter(|bone| bone.label != "Root").for_each(|bone| bone.at.y += lift);
        self
    }

    /// The whole body at another size.
    pub fn scaled(mut self, factor: f64) -> Self {
        for bone in &mut self.bones {
            (bone.at, bone.radius) = (bone.at * factor, bone.radius * factor);
            bone.tip = bone.tip.map(|tip| tip * factor);
        }
        self
    }

    /// Models the skin in a pose, in which the joints have the world's axes and, by default, rest.
    pub fn bound_in(self, bind: Pose) -> Self {
        Self { bind, ..self }
    }

    /// Leaves the nodes in another pose than the skin was modelled in.
    pub fn resting_in(self, rest: Pose) -> Self {
        Self { rest: Some(rest), ..self }
    }

    /// Nodes alone, with no mesh or skin.
    pub fn meshless(self) -> Self {
        Self { meshless: true, ..self }
    }

    /// Adds a clip.
    pub fn playing(mut self, motion: Motion) -> Self {
        self.motions.push(motion);
        self
    }

    fn with_shape(mut self, label: &str, parent: &str, at: DVec3, shape: Shape, radius: f64) -> Self {
        for (spell, mirror) in sides(label) {
            let (label, parent, at) = (spell(label), spell(parent), at * mirror);
            self.bones.push(Bone {
                label,
                parent,
                hung_from: None,
                at,
                tip: None,
                shape,
                radius,
                is_joint: true,
            });
        }
        self
    }

    fn edit(mut self, label: &str, change: impl Fn(&mut Bone, &dyn Fn(&str) -> String, DVec3)) -> Self {
        for (spell, mirror) in sides(label) {
            let index = self.index(&spell(label));
            change(&mut self.bones[index], &spell, mirror);
        }
        self
    }

    pub(super) fn find(&self, label: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.label == label)
    }

    fn index(&self, label: &str) -> usize {
        self.find(label).unwrap_or_else(|| panic!("the toy has no {label:?}"))
    }

    fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.find(&self.bones[index].parent))
    }

    /// Each bone's world matrix in a pose. In the T-pose, each has the world's axes.
    pub(super) fn world(&self, pose: &Pose) -> Vec<DAffine3> {
        let parents: Vec<_> = self.bones.iter().map(|bone| self.find(&bone.parent)).collect();
        let local = |(bone, parent): (&Bone, &Option<usize>)| {
            let (turn, shift) = pose.of(&bone.label);
            let origin = parent.map_or(DVec3::ZERO, |parent| self.bones[parent].at);
            DAffine3::from_rotation_translation(turn, bone.at - origin + shift)
        };
        let locals: Vec<DAffine3> = self.bones.iter().zip(&parents).map(local).collect();
        let lineage = |index| std::iter::successors(Some(index), |&index: &usize| parents[index]);
        let world = |index| lineage(index).fold(DAffine3::IDENTITY, |below, above| locals[above] * below);
        (0..locals.len()).map(world).collect()
    }
}
