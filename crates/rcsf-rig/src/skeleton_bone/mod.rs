//! Makes an Asset meet `KHR_skeleton_bone`.
