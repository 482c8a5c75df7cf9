//! The standards that come with rcsf, one table each in `data/standards`.
//!
//! The names and parents are the standards' own, and the pairing with RCSF joints is model-labelled.

use std::sync::OnceLock;

use glam::DQuat;

use super::{Standard, StandardJoint};
use crate::Joint;

macro_rules! tables {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../data/standards/", $name, ".toml")))),*]
    };
}

const TABLES: &[(&str, &str)] = &tables! {
    "rcsf" "vrm" "vrm0" "mixamo" "ue4" "ue5" "unity" "godot" "hanim1" "hanim2" "hanim3" "hanim4"
    "smpl" "smplh" "smplx" "usd" "bvh" "asf" "bento" "homeworldz" "steamvr" "openxr" "webxr"
};

/// Other names for a table. Level 2 is H-Anim's first that has a spine, clavicles and fingers.
const ALIASES: [(&str, &str); 7] = [
    ("unreal", "ue5"),
    ("vrm1", "vrm"),
    ("hanim", "hanim2"),
    ("hanim-loa1", "hanim1"),
    ("hanim-loa2", "hanim2"),
    ("hanim-loa3", "hanim3"),
    ("hanim-loa4", "hanim4"),
];

impl Standard {
    /// The name of every built-in standard.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLES.iter().map(|table| table.0)
    }

    /// The built-in standard of this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        static PARSED: [OnceLock<Standard>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        let name =
            ALIASES.iter().find(|alias| alias.0.eq_ignore_ascii_case(name)).map_or(name, |alias| alias.1);
        let index = TABLES.iter().position(|table| table.0.eq_ignore_ascii_case(name))?;
        Some(
            PARSED[index]
                .get_or_init(|| Self::parse(TABLES[index].1).expect("a test reads every built-in table")),
        )
    }

    /// For a standard that takes any name of the grammar: its rows with no role, and then these joints.
    #[must_use]
    pub fn with_grammar(&self, joints: impl IntoIterator<Item = Joint>) -> Self {
        let listed = self.joints.iter().take_while(|joint| joint.role.is_none());
        let mut standard = Self { joints: listed.cloned().collect(), ..self.clone() };
        let top = standard.joints.len().checked_sub(1);
        let joints: Vec<Joint> = joints.into_iter().collect();
        let present: std::collections::HashSet<Joint> = joints.iter().copied().collect();
        let parent = |joint: Joint| joint.parent_among(|other| present.contains(&other));
        let mut rows = std::collections::HashMap::new();
        for &joint in &joints {
            let lineage = std::iter::successors(Some(joint), |&joint| parent(joint));
            let unlisted: Vec<Joint> = lineage.take_while(|joint| !rows.contains_key(joint)).collect();
            for joint in unlisted.into_iter().rev() {
                rows.insert(joint, standard.joints.len());
                standard.joints.push(StandardJoint {
                    name: joint.to_string(),
                    parent: parent(joint).map(|parent| rows[&parent]).or(top),
                    role: Some(joint),
                    pose: DQuat::IDENTITY,
                    axes: joint.rest_rotation(),
                    ..StandardJoint::default()
                });
            }
        }
        standard
    }
}
