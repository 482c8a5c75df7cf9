//! Moves motion from one humanoid to another. Internal to rcsf.
