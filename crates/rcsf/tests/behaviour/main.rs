//! What users see of rcsf, through its public API, on bodies and clips that the tests make.

mod kit;

mod batches;
mod body_contact;
mod bvh;
mod clips;
mod compare;
mod converting;
mod disguises;
mod feet;
mod formats;
mod hands;
mod identifying;
mod ik_joints;
mod limits;
mod live;
mod looping;
mod loose_parts;
mod maps;
mod mirror;
mod morphs;
mod nameless;
mod options;
mod other_bodies;
mod positions;
mod rest_poses;
mod rigging;
mod root_motion;
mod skeleton_bone;
mod skins;
mod spaces;
mod tracked_hands;
mod transfer;
mod twist;
mod validating;
mod vrm;
