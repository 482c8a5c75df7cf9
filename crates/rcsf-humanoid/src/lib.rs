//! Finds the humanoid in a rig, and its T-pose. Internal to rcsf.
