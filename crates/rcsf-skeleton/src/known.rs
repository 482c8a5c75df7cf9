//! The rigs that we know by their joints' names, one table each in `data/`.
//!
//! A table lists a rig's own names, less any prefix that all of them share, beside the RCSF joint that
//! each stands for. The names are the rigs' own; the pairing is model-labelled.

use crate::Joint;

/// A family of rigs that share their joints' names.
#[derive(Clone, Copy, Debug)]
pub struct KnownRig {
    /// Such as `mixamo`.
    pub name: &'static str,
    table: &'static str,
}

macro_rules! known_rigs {
    ($($name:literal)*) => {
        &[$(KnownRig { name: $name, table: include_str!(concat!("../data/", $name, ".csv")) }),*]
    };
}

impl KnownRig {
    /// Every known rig. Where two fit a file equally well, the earlier is the more common.
    pub const ALL: &[KnownRig] = known_rigs! {
        "mixamo" "ue4" "ue5" "vrm" "vrm0" "unity" "godot" "character-creator" "biped" "rigify" "makehuman"
        "genesis8" "genesis9" "mmd" "smpl" "smplx" "hanim" "asf" "cmu-bvh" "biovision" "xsens" "lafan1"
        "bandai-namco" "poser" "humanik" "bento"
    };

    /// What the rig's own tools put before every name, where that alone tells it from similar rigs.
    pub fn prefix(&self) -> Option<&'static str> {
        (self.name == "mixamo").then_some("mixamorig")
    }

    /// The rig of this name.
    pub fn named(name: &str) -> Option<&'static KnownRig> {
        Self::ALL.iter().find(|rig| rig.name == name)
    }

    /// The rig's own name for each of its joints that has an RCSF role, parents first.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.rows().map(|(name, _)| name)
    }

    /// The same names, each with its RCSF joint.
    pub fn joints(&self) -> impl Iterator<Item = (&'static str, Joint)> + use<> {
        self.rows().filter_map(|(name, role)| Some((name, role.parse().ok()?)))
    }

    fn rows(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.table.lines().skip(1).filter_map(|row| row.split_once(','))
    }
}
