//! Packing of a Humanoid. Searching again would not do, since one that settled its file's unit was found in the old unit.

use crate::posing::{LimbNodes, Posed};
use crate::{Evidence, Flesh, Follower, Humanoid, JointMap, Match, RestKind, RestPose};

rcsf_scene::pack_structs! {
    Humanoid { joints, roles, followers, family, hierarchy, flesh, posed }
    Match { node, confidence, evidence }
    Follower { node, leader, offset }
    Flesh { points, share, deforms }
    Posed { hips, is_whole, limbs, tree, doubles, modelled, bound, t_pose, stage, rest }
    LimbNodes { joints, end }
    RestPose { kind, arm_droop, sole_height }
    JointMap { joints, pairs }
}

rcsf_scene::pack_enums! {
    Evidence { Map, Declared, KnownRig, Name, Structure, Symmetry, Skin, Motion }
    RestKind { TPose, APose, ArmsDown, Posed, NoPose }
}
