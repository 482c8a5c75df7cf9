//! Builds skeletons and skins. Internal to rcsf.
