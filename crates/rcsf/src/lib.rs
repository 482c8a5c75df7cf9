//! Humanoid interchange: recognises any humanoid rig and retargets motion onto it, with no set-up.
