//! `KHR_skeleton_bone`.
