//! The stock skeleton: every joint that a mesh may be bound to, under each of its names.
//!
//! The figures in `data/bento-stock.csv` are those of `avatar_skeleton.xml` and `avatar_lad.xml` in Linden Lab's viewer.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rcsf_scene::Transform;

/// Every bone also answers to its name with this before it.
const BONE_PREFIX: &str = "avatar_";

/// What a joint is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StockKind {
    /// Animations turn it.
    Bone,
    /// A collision volume, which shape sliders and avatar physics change.
    Volume,
    /// An attachment point.
    Attachment,
}

/// One joint, in viewer space.
#[derive(Clone, Debug)]
pub struct StockJoint {
    /// The name that we write. An attachment point has `_` for each space.
    pub name: &'static str,
    /// Bone, volume or attachment point.
    pub kind: StockKind,
    /// The index of an earlier joint. `None` for the pelvis, and for attachment points that are not on the body.
    pub parent: Option<usize>,
    /// The set that the glTF uploader keeps or drops it with. Empty for an attachment point.
    pub group: &'static str,
    /// In its parent. A bone has no rotation or scale.
    pub rest: Transform,
    /// At rest, with the soles at height 0.
    pub world: DAffine3,
}

/// The joints, each after its parent. An index into them is also the row of the `bento` standard.
#[derive(Debug)]
pub struct Stock {
    /// 133 bones and 26 collision volumes, then 55 attachment points.
    pub joints: Vec<StockJoint>,
    /// No hash map, which in a static looks like a leak to a C program's valgrind.
    names: BTreeMap<String, usize>,
}

impl Stock {
    /// The index of `mPelvis`.
    pub const PELVIS: usize = 0;

    /// The one stock skeleton.
    pub fn get() -> &'static Self {
        static STOCK: OnceLock<Stock> = OnceLock::new();
        STOCK.get_or_init(|| {
            let mut stock = Self { joints: Vec::new(), names: BTreeMap::new() };
            for line in include_str!("../../data/bento-stock.csv").lines().skip(1) {
                stock.add(line).expect("a test reads the table");
            }
            stock
        })
    }

    fn add(&mut self, line: &'static str) -> Option<()> {
        let [name, kind, parent, group, alias, position, degrees, scale] =
            Vec::from_iter(line.split(',')).try_into().ok()?;
        let vector = |text: &str, usual: DVec3| {
            let numbers: Vec<f64> = text.split(' ').filter_map(|number| number.parse().ok()).collect();
            <[f64; 3]>::try_from(numbers).map_or(usual, DVec3::from)
        };
        let angles = vector(degrees, DVec3::ZERO).map(f64::to_radians);
        let rest = Transform {
            translation: vector(position, DVec3::ZERO),
            rotation: DQuat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x),
            scale: vector(scale, DVec3::ONE),
        };
        let kinds =
            [("bone", StockKind::Bone), ("volume", StockKind::Volume), ("attachment", StockKind::Attachment)];
        let (kind, parent) = (kinds.iter().find(|row| row.0 == kind)?.1, self.find(parent));
        let prefixed = if kind == StockKind::Bone { format!("{BONE_PREFIX}{name}") } else { String::new() };
        let names = [name.to_owned(), alias.to_owned(), prefixed].into_iter().filter(|name| !name.is_empty());
        self.names.extend(names.map(|name| (name, self.joints.len())));
        let world = parent.map_or(DAffine3::IDENTITY, |parent| self.joints[parent].world) * rest.to_affine();
        self.joints.push(StockJoint { name, kind, parent, group, rest, world });
        Some(())
    }

    /// The joint that has this name or alias. Letter case matters: `chest`, `CHEST` and `Chest` are three joints.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }

    /// The index of a joint that the code names.
    ///
    /// # Panics
    /// If there is none. Names from files go to [`Stock::find`].
    pub fn index(&self, name: &str) -> usize {
        self.names[name]
    }

    /// Every name and alias, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// The joints that hang from the pelvis, which come first.
    pub fn on_the_body(&self) -> &[StockJoint] {
        &self.joints[..=self.joints.iter().rposition(|joint| joint.parent.is_some()).unwrap_or_default()]
    }

    /// A joint, its parent, and so on up.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// Every joint's matrix at rest, given each one's position in its parent.
    pub fn world(&self, positions: &[DVec3]) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::new();
        for (joint, &translation) in self.joints.iter().zip(positions) {
            let local = Transform { translation, ..joint.rest }.to_affine();
            world.push(joint.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }

    /// Every joint's stock position in its parent.
    pub fn positions(&self) -> Vec<DVec3> {
        self.joints.iter().map(|joint| joint.rest.translation).collect()
    }

    /// The pelvis offset that stands a body on the ground as the stock one stands, given its joints' positions with
    /// its soles at height 0.
    pub fn pelvis_offset(&self, positions: &[DVec3]) -> f64 {
        // A viewer takes the height from the left leg alone, and counts the hip's offset upwards.
        let sunk = |positions: &[DVec3]| {
            let [hip, knee, ankle, foot] = ["mHipLeft", "mKneeLeft", "mAnkleLeft", "mFootLeft"]
                .map(|name| positions[self.index(name)].z);
            positions[Self::PELVIS].z - (hip - knee - ankle - foot)
        };
        sunk(positions) - sunk(&self.positions())
    }
}
